"""The load generator's bookkeeping. Speed itself is never asserted."""

import json
import threading
import time

import msgpack
import pytest
from websockets.sync.server import serve

from sparring.local import local_server
from sparring_bench.load import run_load
from sparring_bench.script import Load
from tests.support.command import sparring


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """The last replies are waited for, however slow the machine is."""
    monkeypatch.setattr("sparring_bench.load.SETTLE_S", 60)


def test_bench_starts_a_server_and_accounts_for_every_tick(tmp_path):
    table = sparring(
        "bench", "--matches", 2, "--bots", 3, "--tick-rate", 30, "--seconds", 1, "--json", tmp_path / "out.json"
    )
    results = json.loads((tmp_path / "out.json").read_text())
    assert "p99_9_ms" in table
    assert (results["ticks"], results["errors"]) == (60, 0)
    assert 0 < results["p50_ms"] <= results["p99_ms"] <= results["p99_9_ms"]
    assert 3 <= results["mean_batch_size"] <= 6
    assert results["server_memory_mb"] > 10


def test_bench_loses_ticks_on_the_way_to_a_given_server(url):
    results = json.loads(
        sparring("bench", "--url", url, "--matches", 1, "--tick-rate", 100, "--seconds", 1, "--loss", 0.5, "--json")
    )
    assert 30 < results["ticks"] < 70


def test_a_refused_load_says_why(url):
    assert "unknown_model" in sparring("bench", "--url", url, "--model", "huge", fails=True)


def test_packed_columns_are_served_too(url):
    results = json.loads(sparring("bench", "--url", url, "--matches", 1, "--seconds", 0.25, "--packed", "--json"))
    assert (results["ticks"], results["errors"], results["unanswered"]) == (16, 0, 0)


def test_a_load_of_fighters_is_served_on_a_map_of_its_own():
    results = json.loads(sparring("bench", "--fighters", "--matches", 1, "--seconds", 0.25, "--json"))
    assert (results["ticks"], results["errors"], results["unanswered"]) == (16, 0, 0)


def test_with_no_matches_given_bench_finds_a_confirmed_capacity_and_plots_it(tmp_path):
    with local_server("--max-bots", "2") as (url, _):
        options = ["--bots", 1, "--tick-rate", 30, "--seconds", 0.2, "--plot", tmp_path / "load.png", "--json"]
        printed = sparring("bench", "--url", url, *options)
    (search,) = json.loads(printed[printed.index("{") :])["searches"]
    assert {trial["bots"] for trial in search["trials"]} <= {1, 2}
    confirmed = [trial["bots"] for trial in search["trials"] if trial["confirming"] and trial["passed"]]
    assert search["capacity_bots"] == max(confirmed, default=0)
    assert (tmp_path / "load.png").read_bytes().startswith(b"\x89PNG")


def test_a_server_that_stalls_is_charged_from_the_scheduled_time_and_the_run_gives_up():
    def answer_late(socket):
        for message in map(msgpack.unpackb, socket):
            if message["type"] == "tick":
                time.sleep(0.03)
                socket.send(msgpack.packb(message | {"type": "actions", "errors": []}))
            else:
                socket.send(msgpack.packb({"type": "welcome", "model": {"frame_rate": 30}}))

    with serve(answer_late, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        results = run_load(url, Load(tick_rate=100, seconds=10), warm_up_s=0, give_up_share=0.01)
    assert 10 < results["ticks"] < 500
    assert results["missed_share"] == 1
    assert results["p99_ms"] > 200


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--url", "localhost:8765"], "not a URL of the form"),
        (["--matches", 1, "--plot", "load.png"], "no --plot"),
        (["--model", "paper", "soak"], "--model comes before `soak`"),
    ],
)
def test_a_mistaken_command_says_why(arguments, cause):
    assert cause in sparring("bench", *arguments, fails=True)
