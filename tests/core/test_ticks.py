"""Reading, merging and timing ticks. A plain Python statement of each rule is the reference."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring import _core
from sparring.protocol import columns as c
from sparring.protocol.engines import Convention
from sparring.protocol.tick import repack
from tests.support.wire import tick

CANONICAL = _core.Convention((0, 1, 2), (1, 1, 1), (1, 1), 1)
NUMBERS = st.floats() | st.integers(-2, 2) | st.sampled_from([1e9, 1e9 + 1, 1.001, 1.002, 2**31 - 1, 2**31, 1e-9, 0.5])


def read(message, convention=CANONICAL):
    each = _core.Tick()
    each.read(repack(message), convention, 1000)
    return each


@pytest.mark.parametrize("column", [column for name, column in c.COLUMNS.items() if name != "id"], ids=lambda c: c.name)
@given(value=NUMBERS, axis=st.integers(0, 2), has_target=st.booleans())
def test_a_value_faults_its_own_bot_exactly_when_it_is_out_of_range(column, value, axis, has_target):
    good, entry = 1, value
    if column.kind == "vector":
        good, entry = [1, 1, 1], [value if each == axis else 1 for each in range(3)]
    got = read(tick(0, [7, 8], target_id=[1, 1 if has_target else -1]) | {column.name: [good, entry]})
    in_range = column.low <= value <= column.high and (column.kind in ("number", "vector") or value == int(value))
    valid = in_range or (not has_target and c.ABOUT_TARGET[column.start])
    assert got.states[:, c.ID].tolist() == ([7, 8] if valid else [7])
    assert [fault[:2] for fault in got.faults] == ([] if valid else [(8, column.name)])


def test_each_column_lands_in_cells_of_its_own():
    assert [cell for column in c.COLUMNS.values() for cell in range(c.WIDTH)[column.cells]] == list(range(c.WIDTH))
    for name, column in c.COLUMNS.items():
        if not column.required:
            [state] = read(tick(0, [1], **{name: [[1, 1, 1] if column.kind == "vector" else 1]})).states
            [bare] = read(tick(0, [1])).states
            assert np.flatnonzero(np.isnan(bare) & (state == 1)).tolist() == list(range(c.WIDTH)[column.cells])


@pytest.mark.parametrize("name", c.COLUMNS)
@given(packed=st.binary(max_size=30))
def test_a_bin_is_read_only_at_its_exact_length(name, packed):
    size = 1 if c.COLUMNS[name].kind == "boolean" else 4 * c.COLUMNS[name].width
    if len(packed) != 2 * size:
        with pytest.raises(_core.BadMessageError, match=name):
            read(tick(0, [1, 2]) | {name: packed})
    elif name != "id":
        got = read(tick(0, [1, 2]) | {name: packed})
        assert len(got.states) + len(got.faults) == 2


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("tick", bad) for bad in (-1, 2**53 + 1, 10**400, 0.5, math.nan, math.inf, True, None, "1", [1])),
        *(("applied_tick", bad) for bad in (-2, 5, 6, 0.5, False, -(10**400))),
        *(("time", bad) for bad in (math.nan, -math.inf, 1e13, True, "0")),
        *(("type", bad) for bad in ("Tick", b"tick", None, "\ud800")),
        *(("id", bad) for bad in ([1, 1], [-1, 2], [True, 2], 7, None)),
        *(("id", [bad, 2]) for bad in (2**63, -(2**63) - 1, 2.0**53, math.nan, 0.5)),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_a_bad_header_or_id_refuses_the_message_by_name(key, value):
    with pytest.raises(_core.BadMessageError, match=f"^{key}: "):
        read(tick(5, [1, 2]) | {key: value})


def test_the_ends_of_each_range_are_accepted():
    assert read(tick(2**53, [2**31 - 1, 0], time=-1e12, applied_tick=-1.0)).number == 2**53
    assert read(tick(7.0, [], time=None, applied_tick=None)).states.shape == (0, c.WIDTH)


def test_a_refused_message_leaves_nothing_in_the_next():
    each = read(tick(0, [1, 2], yaw=[math.nan, 0], fired=[True, True]))
    with pytest.raises(_core.BadMessageError):
        each.read(repack(tick(1, [1, 2, 3], pitch=[0])), CANONICAL, 1000)
    each.read(repack(tick(2, [4])), CANONICAL, 1000)
    np.testing.assert_array_equal(each.states, read(tick(2, [4])).states)
    assert each.faults == []


def test_converting_a_table_is_converting_a_message():
    message = tick(0, [1], yaw=[400.0], pitch=[1.0], velocity=[[1, 2, 3]], target_height=[2], recoil_pitch=[0.1])
    convention = Convention("godot", 4)
    whole_turns_kept = read(message).states
    whole_turns_kept[:, c.YAW] = 400
    np.testing.assert_array_equal(convention.canonical(whole_turns_kept), read(message, convention.core).states)


BOTS = st.dictionaries(st.integers(0, 5), st.tuples(st.booleans(), st.booleans()))


@given(st.lists(BOTS, min_size=1, max_size=5))
def test_merging_keeps_each_bots_newest_state_and_every_event(ticks):
    merged, served, at_fault = None, {}, set()
    for number, bots in enumerate(ticks):
        yaws, shots = [number if valid else math.nan for valid, _ in bots.values()], [s for _, s in bots.values()]
        newer = read(tick(number, bots, yaw=yaws, fired=shots))
        if merged:
            newer.merge(merged)
        merged = newer
        for bot, (valid, fired) in bots.items():
            _, fired_before = served.pop(bot, (0, False))
            at_fault.discard(bot)
            if valid:
                served[bot] = (number, fired or fired_before)
            else:
                at_fault.add(bot)
    assert (merged.number, merged.skipped) == (len(ticks) - 1, len(ticks) - 1)
    assert sorted(merged.states[:, [c.ID, c.YAW, c.FIRED]].tolist()) == sorted([b, *s] for b, s in served.items())
    assert sorted(fault[0] for fault in merged.faults) == sorted(at_fault)


def test_faults_that_nobody_reads_do_not_pile_up():
    merged = read(tick(0, []))
    for number in range(1, 20):
        newer = read(tick(number, range(100 * number, 100 * number + 100), yaw=[math.nan] * 100))
        newer.merge(merged)
        merged = newer
    assert len(merged.faults) == 100 + 256


@pytest.mark.parametrize(
    ("ticks_and_applied", "lags"),
    [
        ([(0, None), (1, None), (5, None)], [0, 0, 0]),
        ([(0, None), (4, 0), (8, 4)], [0, 0, 0]),  # a gap is not lag
        ([(0, -1), (1, -1), (2, -1), (3, 0), (4, 1)], [0, 1, 2, 2, 2]),
        ([(0, -1), (1, -1), (2, -1), (4, 1), (5, 2), (6, 2), (7, 4)], [0, 1, 2, 2, 2, 2, 2]),  # tick 3 was dropped
        ([(0, None), (1, 0), (9, 0), (10, 9)], [0, 0, 4, 0]),  # no more than the plan holds
    ],
)
def test_lag_is_read_from_applied_tick(ticks_and_applied, lags):
    clock, ticks = _core.GameClock(1 / 30, 4), [read(tick(n, [], applied_tick=a)) for n, a in ticks_and_applied]
    for each in ticks:
        clock.advance(each)
        clock.answer(each)
    assert [each.lag for each in ticks] == lags


@pytest.mark.parametrize(("rate", "stride"), [(10, 1), (30, 1), (44, 1), (46, 2), (64, 2), (128, 4), (1000, 33)])
def test_a_frame_is_the_whole_number_of_ticks_nearest_a_thirtieth_of_a_second(rate, stride):
    assert _core.frame_stride(1 / rate) == stride
