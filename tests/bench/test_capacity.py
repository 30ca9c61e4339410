"""The search for capacity, against made-up servers whose capacity is known."""

from hypothesis import given
from hypothesis import strategies as st

from sparring_bench.capacity import RESOLUTION, Search
from sparring_bench.script import Load


def search(holds, estimate=1, settings=("",), generator_cpu_cores=0.2):
    def run(setting, load, confirming):
        passed = holds(setting, load.matches, confirming)
        return {
            "missed_share": 0.01 if passed else 0.011,
            "errors": 0,
            "p99_ms": 10 if passed else 50,
            "generator_cpu_cores": generator_cpu_cores,
            "generator_delay_p99_ms": 0.1,
        }

    return Search(run, Load(), most_matches=400).find(list(settings), estimate)


@given(capacity=st.integers(0, 399), estimate=st.integers(0, 500), noisy=st.integers(0, 12))
def test_one_noisy_run_anywhere_does_not_lower_the_capacity_found(capacity, estimate, noisy):
    runs = iter(range(1000))
    found = search(lambda _, matches, __: next(runs) != noisy and matches <= capacity, estimate)
    assert capacity / (1 + RESOLUTION) <= found["capacity_bots"] / 10 <= capacity
    assert len(found["trials"]) < 22


@given(probed=st.integers(1, 399), share=st.floats(0, 1))
def test_the_capacity_is_a_load_that_passed_its_confirming_run(probed, share):
    found = search(lambda _, matches, confirming: matches <= (probed * share if confirming else probed))
    assert found["capacity_bots"] <= 10 * probed * share
    confirmed = [trial["bots"] for trial in found["trials"] if trial["confirming"] and trial["passed"]]
    assert confirmed == ([found["capacity_bots"]] if found["capacity_bots"] else [])


def test_the_setting_that_holds_the_most_is_chosen():
    capacities = {"first": 0, "best": 9, "last": 5}
    found = search(lambda setting, matches, _: matches <= capacities[setting], settings=capacities)
    assert (found["setting"], found["capacity_bots"], found["limited_by"]) == ("best", 90, "the server")


def test_a_busy_generator_is_named_as_the_limit():
    assert search(lambda _, matches, __: matches <= 20, generator_cpu_cores=0.97)["limited_by"] == "the generator"
