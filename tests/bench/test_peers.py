"""The peers do the same job as the server, on the same weights. None of this needs Ray or Mosec."""

import json
from collections import Counter
from contextlib import closing
from dataclasses import replace
from random import Random

import msgpack
import numpy as np
import onnx
import psutil
import pytest

from sparring.aim.bundle import load_bundle
from sparring.aim.runner import open_session
from sparring.errors import SparringError
from sparring_bench import compare, limit, window
from sparring_bench.links import open_link
from sparring_bench.peers.adapter import Games
from sparring_bench.peers.launch import PEERS, peer_server
from sparring_bench.script import Load, Script
from tests.support.command import sparring


def play(ask, ticks=6):
    script = Script(Load(bots=3), Random(0))
    ask(script.hello())
    ask(script.spawn())
    replies = []
    for _ in range(ticks):
        reply = ask(script.next_tick())
        assert script.take_reply(reply)
        replies.append(msgpack.unpackb(reply))
    return [{name: value for name, value in each.items() if name not in ("skipped", "server_ms")} for each in replies]


def play_at(url):
    link = open_link(url)

    def ask(message):
        link.send(message)
        return next(filter(None, iter(link.receive, None)))[0]

    with closing(link.socket):
        return play(ask)


def test_the_plain_peer_answers_exactly_as_the_server_does_and_is_gone_afterwards(url):
    before = set(psutil.Process().children(recursive=True))
    with peer_server(PEERS["fastapi"], "compact") as peer:
        theirs = play_at(peer.url)
        assert peer.meter()["process_cpu_seconds_total"] > 0
    assert theirs == play_at(url)
    assert any(theirs[-1]["yaw"])
    assert set(psutil.Process().children(recursive=True)) <= before


def test_a_batch_gives_each_match_the_replies_that_it_would_get_alone():
    alone, batched, other = Games("compact"), Games("compact"), Script(Load(bots=5), Random(1))
    others = iter([other.hello(), other.spawn(), *(other.next_tick() for _ in range(6))])
    together = play(lambda message: batched.answer([("other", next(others)), ("ours", message)])[1])
    assert together == play(lambda message: alone.answer([("ours", message)])[0])


def test_the_recomputing_peer_plays(tmp_path):
    graph = tmp_path / "window.onnx"
    graph.write_bytes(window.window_graph(load_bundle("compact")))
    games = Games("compact", window_graph=graph)
    views = np.array([reply["yaw"] for reply in play(lambda message: games.answer([(0, message)])[0])])
    assert np.isfinite(views).all()
    assert views.any()


def test_weights_read_back_from_the_step_graph_are_checked_against_its_outputs(monkeypatch):
    assert window.window_graph(load_bundle("paper"))
    compact = load_bundle("compact")
    without_weights = replace(compact, manifest=compact.manifest.model_copy(update={"sha256": {}}))
    assert window.window_graph(without_weights)
    monkeypatch.setattr(window, "_dequantise", lambda bundle, network: None)
    with pytest.raises(SparringError, match="from the step graph's"):
        window.window_graph(without_weights)


def test_the_limit_holds_the_products_with_weights_and_none_of_attention(monkeypatch):
    graphs, paper = [], load_bundle("paper")
    monkeypatch.setattr(limit, "open_session", lambda graph, threads: graphs.append(graph) or open_session(graph, 1))
    limit.weight_products(paper, bots=2)()
    kinds = Counter(node.op_type for node in onnx.load_from_string(graphs[-1]).graph.node)
    assert kinds == {"MatMulIntegerToFloat": 4 * paper.manifest.architecture.layers, "Gemm": 4}


def test_a_missing_peer_is_named_and_earlier_results_are_kept_only_when_asked(tmp_path, monkeypatch):
    monkeypatch.setattr(compare, "find_spec", lambda package: None)
    monkeypatch.setattr(compare.step, "ROUND_S", 0.01)
    options = ["bench", "compare", "--model", "compact", "--out", tmp_path, "--server"]
    assert "needs an earlier run's results" in sparring(*options, "ray", "--append", fails=True)
    assert "Ray Serve with `compact` skipped: ray is not installed" in sparring(*options, "ray")
    sparring(*options, "mosec", "--append")
    saved = json.loads((tmp_path / "compare.json").read_text())
    assert (len(saved["runs"]), len(saved["notes"])) == (2, 2)
    assert saved["limits"]["compact"]["us_per_bot_frame"] > 0


def test_the_table_sets_sparring_against_the_best_peer():
    found = [("Sparring", 30, 900), ("Ray", 30, 100), ("Mosec", 30, 300), ("Sparring", 128, 50), ("Ray", 128, 0)]
    searches = [
        {"server": server, "model": "compact", "tick_rate": rate, "capacity_bots": bots, "limited_by": "the server"}
        for server, rate, bots in found
    ]
    searches[0]["limited_by"] = "the generator"
    lines = compare.capacity_table(searches, {"compact": {"us_per_bot_frame": 10}}).splitlines()
    assert lines[2:7] == [
        "| Sparring | 900 (limited by the generator) | 50 |",
        "| Ray | 100 | 0 |",
        "| Mosec | 300 | not run |",
        "| The limit | 3,333 | 3,125 |",
        "| Sparring against the best peer | 3 | no peer holds a match |",
    ]


def test_the_table_gives_the_median_round_and_counts_no_release_of_ours_as_a_peer():
    found = {"Sparring": [900, 100, 1000], "Sparring old": [400, 450, 500], "Mosec": [300, 300, 200]}
    searches = [
        {"server": server, "model": "compact", "tick_rate": 30, "capacity_bots": bots, "limited_by": "the server"}
        for server, rounds in found.items()
        for bots in rounds
    ]
    lines = compare.capacity_table(searches, {"compact": {"us_per_bot_frame": 10}}).splitlines()
    assert lines[2] == "| Sparring | 900 (100 to 1,000) |"
    assert lines[-2:] == ["| Sparring against the best peer | 3 |", "| Sparring against Sparring old | 2 |"]


@pytest.mark.parametrize("packed", [False, True])
def test_the_generator_follows_a_reply_unread_as_it_would_if_it_unpacked_it(packed):
    games, (quick, slow) = Games("compact"), (Script(Load(bots=20, packed=packed), Random(0)) for _ in range(2))
    games.answer([(0, quick.hello())])
    games.answer([(0, quick.spawn())])
    for _ in range(300):
        message = quick.next_tick()
        assert message == slow.next_tick()
        [reply] = games.answer([(0, message)])
        assert quick.take_reply(reply)
        slow.follow(msgpack.unpackb(reply))
