"""A game's own buttons, from a person's ticks to a bot's replies, and how all learned buttons are pressed and held."""

from dataclasses import replace

import numpy as np
import pytest

from sparring.aim.bundle import load_bundle
from sparring.errors import SparringError
from sparring.local import local_server
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode, runs
from sparring_models.recordings.load import load_recordings
from sparring_models.recordings.parquet import write_parquet
from sparring_models.training.presses import all_buttons, fit_presses
from tests.support.bundles import with_buttons
from tests.support.command import sparring
from tests.support.players import episode
from tests.support.seeds import shifted
from tests.support.wire import match, tick

RATE, SIGHT_S = 60, 4


def spells(rng, rows, up_s, down_s):
    """Held and let go in turn, for times that vary by a quarter."""
    ends = np.cumsum(np.tile([up_s, down_s], rows // 10) * rng.lognormal(-0.03, 0.25, rows // 10 * 2))
    return np.searchsorted(ends, np.arange(rows) / RATE) % 2 == 1


def person(player, seed, crouch_s, seconds=60):
    """An enemy comes and goes. They crouch by the clock, dash now and then, and reload once the enemy has gone."""
    rng, rows = np.random.default_rng(shifted(seed)), seconds * RATE
    states = np.tile(episode("hopper", 10, seed).states, (rows // 300, 1))
    time_s = np.arange(rows) / RATE
    states[:, c.VISIBLE] = time_s // SIGHT_S % 2 == 0
    states[:, c.FIRE] *= states[:, c.VISIBLE]
    states[:, c.COLUMNS["crouch"].start] = spells(rng, rows, *crouch_s) if crouch_s else 0
    since_lost = time_s % (2 * SIGHT_S) - SIGHT_S - rng.exponential(0.4, rows).repeat(2 * SIGHT_S * RATE)[:rows]
    buttons = {"dash": spells(rng, rows, 2.9, 0.1), "reload": (since_lost > 0) & (since_lost < 0.15)}
    return Episode(f"{player}-{seed}", player, "train", time_s, states, np.full(rows, -1), buttons=buttons)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """Ada crouches 56 times a minute, Bo 15 times and for long, and Cy never. The network learns next to nothing."""
    folder = tmp_path_factory.mktemp("buttons")
    habits = {"ada": (0.72, 0.35), "bo": (1, 3), "cy": None}
    write_parquet(
        folder / "play.parquet", [person(name, seed, habit) for name, habit in habits.items() for seed in range(6)]
    )
    options = "--from", "compact", "--steps", 1, "--batch", 2
    sparring("train", folder / "play.parquet", "--out", folder / "run", *options)
    sparring("export", folder / "run")
    with local_server("--model", folder / "run" / "bundle") as (url, _):
        yield url


def held_by(url, bots, rate=30, seconds=40):
    """Each button's (bots, ticks), while an enemy comes, is shot at, and goes."""
    ids = range(len(bots))
    with match(url, tick_rate=rate) as wire:
        assert not wire.spawn(*({"id": id_, "seed": shifted(id_)} | bots[id_] for id_ in ids))["errors"]
        in_sight = [[number / rate // SIGHT_S % 2 == 0] * len(ids) for number in range(seconds * rate)]
        replies = [wire.ask(tick(number, ids, visible=seen, fire=seen)) for number, seen in enumerate(in_sight)]
        return {name: np.array([reply[name] for reply in replies]).T for name in wire.welcome["model"]["buttons"]}


def holds_s(held, rate):
    return np.concatenate([np.diff(runs(each))[:, 0] for each in held]) / rate


@pytest.mark.parametrize("rate", [20, 64])
def test_each_identity_presses_and_holds_as_its_player_did_at_any_tick_rate(url, rate):
    names = np.repeat(["ada", "bo", "cy", "high"], [12, 24, 2, 2])
    held = held_by(url, [{"identity": str(name)} for name in names], rate)
    assert list(held) == ["fire", "crouch", "jump", "dash", "reload"]
    for player, button, per_minute, hold_s in [
        ("ada", "crouch", 56, 0.35),
        ("bo", "crouch", 15, 3),
        ("bo", "dash", 20, 0.1),
    ]:
        theirs = held[button][names == player]
        holds = holds_s(theirs, rate)
        assert len(holds) / (theirs.size / rate / 60) == pytest.approx(per_minute, rel=0.15), (player, button)
        assert np.median(holds) == pytest.approx(hold_s, rel=0.2), (player, button)
        assert holds.std() < 0.5 * holds.mean(), "with no memory of how long it had been held, they would be equal"
    assert not held["crouch"][names == "cy"].any()
    assert not any(held[button][names == "high"].any() for button in ("crouch", "dash", "reload"))

    reloads_s = np.concatenate([runs(each)[:, 0] for each in held["reload"][names == "bo"]]) / rate
    assert len(reloads_s) / 24 == pytest.approx(5, rel=0.3)
    assert np.mean((reloads_s - SIGHT_S) % (2 * SIGHT_S) < 2) > 0.85, "it is when the enemy has just gone"


def test_a_blend_presses_as_one_of_its_parts_and_thresholds_take_the_games_names(url):
    blends = [{"identity": {"ada": 1, "cy": 1}}] * 40
    tuned = [{"identity": "ada", "thresholds": {"dash": threshold}} for threshold in (0, 1, 0.5, 0.02)]
    held = held_by(url, [*blends, *tuned, {"identity": "high", "thresholds": {"dash": 0}}], seconds=12)
    presses = np.array([len(runs(each)) for each in held["crouch"][:40]])
    assert 7 <= (presses == 0).sum() <= 33
    assert presses[presses > 0].min() >= 7
    always, never, usual, eager, stranger = held["dash"][40:].mean(axis=1)
    assert (always, never, stranger) == (1, 0, 1)
    assert eager > 2 * usual


def test_packed_replies_have_the_games_buttons_and_a_seed_repeats_them(tmp_path):
    with local_server("--model", with_buttons(tmp_path)) as (url, _):
        played = []
        for packed in (False, True):
            with match(url, packed_replies=packed) as wire:
                assert "buttons" in wire.welcome["features"]
                wire.spawn(1, 2)
                played.append([[*map(bool, wire.ask(tick(number, [1, 2]))["dash"])] for number in range(300)])
                refused = wire.spawn({"id": 3, "thresholds": {"melee": 0.5}})["errors"]
                assert "no melee button, only fire, jump, reload, dash" in refused[0]["message"]
    assert played[0] == played[1]
    assert np.any(played[0])


def test_a_persons_own_buttons_are_recorded_and_bad_ones_refused(tmp_path):
    sixteen = [f"b{number}" for number in range(16)]
    with local_server("--record", tmp_path) as (url, _), match(url) as wire:
        wire.spawn({"id": 1, "player": "ada"}, 2, {"id": 3, "player": "bo"})
        for number, held in enumerate([[], ["reload"], ["dash", "reload"], None]):
            more = {} if held is None else {"buttons": [held, ["ignored"], []]}
            assert wire.ask(tick(number, [1, 2, 3], **more))["errors"] == []
        for buttons, cause in [
            ([["Reload"], [], []], "'Reload' cannot be"),
            ([["crouch"], [], []], "has a key of that name"),
            ([["errors"], [], []], "has a key of that name"),
            ([[7], [], []], "cannot be"),
            ([["a" * 33], [], []], "up to 32"),
            ([[], []], "for each entry of id"),
            (b"\0\0\0", "must be a list"),
            (["reload", [], []], "each entry must be a list"),
            ([sixteen, [], ["more"]], "at most 16"),
        ]:
            reply = wire.ask(tick(4, [1, 2, 3], buttons=buttons))
            assert reply["code"] == "bad_message"
            assert cause in reply["message"]
        [fault] = wire.ask(tick(4, [1, 2, 3], buttons=[["dash"], [], sixteen[:15]]))["errors"]
        assert (fault["id"], fault["code"]) == (3, "invalid_value")
    ada, bo = load_recordings([tmp_path])
    assert {name: held.tolist() for name, held in ada.buttons.items()} == {
        "reload": [False, True, True, False, False],
        "dash": [False, False, True, False, True],
    }
    assert (len(bo.time_s), dict(bo.buttons)) == (4, {})


@pytest.mark.parametrize("rows", [1, 2, 3, 200])
def test_any_pattern_of_presses_can_be_fitted(rows):
    rng, played = np.random.default_rng(shifted(rows)), episode("hopper", 7)
    for held in (np.ones(rows), np.arange(rows) == rows - 1, np.arange(rows) % 2 == 0, rng.random(rows) < 0.5):
        time_s = np.sort(rng.integers(0, rows, rows)) / 30
        cut = replace(played, time_s=time_s, states=played.states[:rows], buttons={"dash": held > 0})
        assert bool(fit_presses([cut], "dash")) == held.any()


def test_a_base_models_buttons_keep_their_places_and_a_seventeenth_is_refused():
    assert all_buttons(["fire", "zoom"], {"fire", "dash", "crouch"}) == ("fire", "crouch", "zoom", "dash")
    with pytest.raises(SparringError, match="at most 16"):
        all_buttons(["zoom"], {f"b{number}" for number in range(16)})


def test_a_fine_tuned_model_can_be_fine_tuned_again_and_keeps_its_buttons(tmp_path):
    write_parquet(tmp_path / "play.parquet", [person("ada", 0, (1, 1), seconds=20)])
    options = "--from", with_buttons(tmp_path / "base"), "--styles-only", "--steps", 1, "--batch", 2
    sparring("train", tmp_path / "play.parquet", "--out", tmp_path / "run", *options)
    sparring("export", tmp_path / "run")
    manifest, base = load_bundle(tmp_path / "run" / "bundle").manifest, load_bundle(tmp_path / "base").manifest
    assert manifest.buttons == ("fire", "crouch", "jump", "reload", "dash")
    assert manifest.identities[3].presses == base.identities[3].presses | {"crouch": None}
    assert all(manifest.identities[-1].presses[name] for name in ("crouch", "reload", "dash"))
