"""Blends and random styles."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.aim.bundle import load_bundle
from sparring.aim.styles import Styles
from sparring.local import local_server
from tests.release.frozen import FIXTURES
from tests.support.duel import CROWD, duel
from tests.support.wire import match, tick

MANIFEST = load_bundle("compact").manifest
STYLES = Styles(MANIFEST)
VECTORS = {identity.name: np.array(identity.style.vector) for identity in MANIFEST.identities}
PLAYERS = [identity.name for identity in MANIFEST.identities if not identity.members]


def views(url, identity, **options):
    return duel(url, rate=30, bots=4, seconds=1, controls={"identity": identity}, **options).views


@given(st.dictionaries(st.sampled_from(PLAYERS), st.floats(1e-300, 1e308), min_size=1, max_size=8))
def test_a_blend_is_the_weighted_mean_of_its_parts(weights):
    shares = np.array([*weights.values()]) / max(weights.values())
    mean = np.average([VECTORS[name] for name in weights], axis=0, weights=shares)
    assert STYLES.style(weights, 0).vector == pytest.approx(mean, abs=1e-5)


def test_random_styles_all_differ_and_spread_as_the_players_that_they_are_drawn_from():
    drawn = np.array([STYLES.style("random", seed).vector for seed in range(1000)])
    players = np.array([VECTORS[name] for name in MANIFEST.random_from])
    assert len(np.unique(drawn, axis=0)) == len(drawn)
    assert drawn.mean(axis=0) == pytest.approx(players.mean(axis=0), abs=0.2 * players.std(axis=0).max())
    assert drawn.std(axis=0) / players.std(axis=0) == pytest.approx(1, abs=0.25)


def test_neither_the_scale_nor_the_order_of_a_blends_weights_matters(url):
    blend = views(url, {"qw04": 0.75, "tactical": 0.25})
    assert (views(url, {"tactical": 1, "qw04": 3, "qw01": 0}) == blend).all()
    assert (views(url, {"qw04": 2}) == views(url, "qw04")).all()
    assert (views(url, "qw04") != blend).any()


def test_a_blend_plays_between_its_parts(url):
    identities = "qw04", {"qw04": 0.5, "tactical": 0.5}, "tactical"
    played = [duel(url, rate=30, bots=CROWD, controls={"identity": each}) for each in identities]
    heights, speeds = zip(*((np.median(e.views[45:, :, 1]), np.abs(e.turns[45:]).mean()) for e in played), strict=True)
    assert heights[0] < heights[1] < heights[2]
    assert speeds[0] > speeds[1] > speeds[2]
    assert played[1].acquired >= 0.9


def test_a_lobby_of_random_styles_can_aim_and_each_follows_from_its_seed(url):
    assert duel(url, bots=CROWD, controls={"identity": "random"}).acquired >= 0.85

    def configured(wire, number, message):
        if number == 0:
            wire.ask({"type": "configure", "bots": [{"id": bot, "identity": "random"} for bot in message["id"]]})

    assert (views(url, "low", each_tick=configured) == views(url, "random")).all()


@pytest.mark.parametrize(
    ("identity", "cause"),
    [
        ({}, "needs a weight above 0"),
        ({"high": 0}, "needs a weight above 0"),
        ({"high": -1, "low": 2}, "greater than or equal to 0"),
        ({"high": float("nan")}, "finite"),
        ({"high": "most"}, "number"),
        (dict.fromkeys(PLAYERS[:9], 1), "at most 8"),
        (["high"], "string"),
    ],
)
def test_a_malformed_blend_is_refused_with_its_cause(url, identity, cause):
    with match(url) as wire:
        reply = wire.ask({"type": "spawn", "bots": [{"id": 1, "identity": identity}]})
    assert reply["code"] == "bad_message"
    assert "bots.0.identity" in reply["message"]
    assert cause in reply["message"]


def test_a_blend_with_a_stranger_is_refused_for_that_bot_alone(url):
    with match(url) as wire:
        assert "styles" in wire.welcome["features"]
        reply = wire.spawn(
            {"id": 1, "identity": {"high": 1, "nobody": 1}}, {"id": 2, "identity": {"random": 1, "low": 1}}
        )
        assert wire.ask(tick(0, [2]))["id"] == reply["ids"] == [2]
    [fault] = reply["errors"]
    assert fault["code"] == "unknown_identity"
    assert "'nobody' is not one of high, low, tactical" in fault["message"]


def test_a_model_from_before_styles_says_that_it_has_none():
    with local_server("--model", str(FIXTURES / "bundle-v1")) as (address, _), match(address) as wire:
        assert "styles" not in wire.welcome["features"]
        blend, random = wire.spawn({"id": 1, "identity": {"high": 1}}, {"id": 2, "identity": "random"})["errors"]
    assert blend["code"] == random["code"] == "unknown_identity"
    assert "has no style space" in blend["message"]
