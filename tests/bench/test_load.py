"""The load generator's bookkeeping. Speed itself is never asserted."""

import json

from tests.support.command import sparring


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
