"""Spot the bot: its replays, its rounds and its server."""

import json
import urllib.request
from contextlib import closing
from dataclasses import replace
from urllib.error import HTTPError

import numpy as np
import pytest

from sparring.aim.bundle import load_bundle
from sparring.protocol import columns as c
from sparring_demo.arena import is_duel
from sparring_demo.spot import quiz as quiz_module
from sparring_demo.spot.fights import find_fights
from sparring_demo.spot.guesses import read_questions
from sparring_demo.spot.quiz import Quiz, RefusalError
from sparring_demo.spot.replay import replay
from sparring_models.recordings.fingerprint import fingerprints
from tests.support import players
from tests.support.browser import demo
from tests.support.command import sparring
from tests.support.spot import write_journal

NO_EXTRAS = "import sys; sys.modules |= dict.fromkeys('jinja2 matplotlib onnx pyarrow sklearn torch tqdm'.split())"


@pytest.fixture(scope="module")
def bundle():
    return load_bundle("compact")


@pytest.fixture(scope="module")
def episodes():
    return [players.episode("ana", 2, seed) for seed in range(15)]


@pytest.fixture(scope="module")
def fights(episodes, bundle):
    return find_fights(episodes, 1, bundle.manifest)


def versions(episode, bundle):
    (fight,) = find_fights([episode], 3, bundle.manifest)
    return [replay(fight, aimer, bundle, None) for aimer in ("person", "bot")]


def differences(person, bot):
    assert {name: np.shape(values) for name, values in person.items()} == {name: np.shape(bot[name]) for name in bot}
    return {name for name in person if person[name] != bot[name]}


def changed(episode, cells, values, rows=slice(None)):
    states = episode.states.copy()
    states[rows, cells] = values
    return replace(episode, states=states)


def play_round(quiz, viewer):
    """Returns the fights shown, and the results."""
    reply, shown = quiz.start(viewer), []
    while "replay" in reply:
        assert set(reply) == {"fight", "number", "of", "replay"}
        shown.append(reply["fight"])
        reply = quiz.guess(viewer, reply["fight"], "bot")
    return shown, reply


def test_the_two_versions_differ_only_in_aim_and_trigger_and_are_rounded_alike(bundle):
    played = players.episode("ana")
    played = changed(played, c.VIEW, np.rint(played.states[:, c.VIEW] * 2) / 2)
    person, bot = versions(played, bundle)
    assert {"aim_centideg"} <= differences(person, bot) <= {"aim_centideg", "trigger", "on_target"}
    assert not np.any(np.array([person["aim_centideg"], bot["aim_centideg"]]) % 50)
    assert versions(changed(played, c.EVENTS, 1), bundle) == [person, bot]


@pytest.mark.parametrize("kind", ["recoil", "no trigger"])
def test_the_shots_are_the_persons_where_a_bots_would_differ_in_kind(bundle, kind):
    played = players.episode("ana")
    if kind == "recoil":
        played = changed(played, c.RECOIL, [0, 1] * (np.arange(120)[:, None] % 6))
    else:
        played = changed(changed(played, c.FIRE, np.nan), c.FIRED, np.arange(120) % 9 == 0)
    person, bot = versions(played, bundle)
    assert differences(person, bot) <= {"aim_centideg", "on_target"}
    assert any(bot["trigger"])
    assert not bot["bot_fires"]


def test_a_replay_has_one_target_who_is_mostly_in_sight_and_no_gap(bundle):
    played, middle = players.episode("ana"), slice(60, None)
    assert len(find_fights([played], 3, bundle.manifest)) == 1
    spoilt = [
        changed(played, c.TARGET_ID, 2, middle),
        changed(played, c.VISIBLE, 0, slice(30, None)),
        replace(played, time_s=played.time_s + 0.2 * (np.arange(120) > 60)),
        players.episode("ana", 3),
    ]
    assert find_fights(spoilt, 3, bundle.manifest) == []


def test_only_a_fighter_in_the_arena_is_drawn_there():
    duel = changed(changed(players.episode("ana"), c.EYE, (13, 3, 1.61)), c.TARGET_HEIGHT, 1.75)
    assert is_duel(duel.states)
    for eye in (0, 0, 1.61), (13, 3, 1.5), (20, 3, 1.61):
        assert not is_duel(changed(duel, c.EYE, eye, 5).states)


def test_rounds_are_balanced_and_show_no_fight_twice_and_learned_fights_last(episodes, bundle, tmp_path):
    manifest = bundle.manifest.model_copy(update={"learned_from": fingerprints(episodes[:5], {})})
    fights = find_fights([*episodes, *episodes], 1, manifest)
    quiz = Quiz(lambda: fights, bundle, None, 1, tmp_path / "guesses")
    assert [quiz.about()[name] for name in ("fights", "learned", "unknown")] == [15, 5, 0]
    (first, results), (second, last), (third, _) = (play_round(quiz, name) for name in ("Bo", "bo", "BO"))
    assert set(first) == {fight.id for fight in fights if not fight.learned}
    assert (len({*first, *second}), third) == (14, [])
    assert sorted(answer["shown"] for answer in results["answers"]) == ["bot"] * 5 + ["person"] * 5
    assert (results["more"], last["more"], last["viewer"]["right"], last["viewer"]["guesses"]) == (True, False, 7, 14)
    assert "learned from the fight in 4 of these" in last["viewer"]["details"][1]


def test_neither_a_replays_place_nor_its_fight_tells_its_answer(fights, bundle, tmp_path):
    quiz = Quiz(lambda: fights[:4], bundle, None, 1, tmp_path / "guesses")
    for viewer in range(30):
        quiz.start(str(viewer))
    dealt = read_questions(tmp_path / "guesses")
    assert len({(each.number, each.shown) for each in dealt}) == len({(each.fight, each.shown) for each in dealt}) == 8


def test_a_round_lapses_with_its_bot_and_only_what_was_shown_is_spent(fights, bundle, tmp_path):
    high, low = (Quiz(lambda: fights[:6], bundle, identity, 1, tmp_path / "guesses") for identity in ("high", "low"))
    guessed = high.start("Bo")["fight"]
    glimpsed = high.guess("Bo", guessed, "bot")["fight"]
    shown, results = play_round(low, "Bo")
    assert sorted([guessed, glimpsed, *shown]) == sorted(fight.id for fight in fights[:6])
    assert results["everyone"]["guesses"] == 4


def test_a_full_file_deals_no_round_but_lets_one_be_finished(fights, bundle, tmp_path, monkeypatch):
    monkeypatch.setattr(quiz_module, "MAX_FILE_BYTES", 100)
    quiz = Quiz(lambda: fights[:4], bundle, None, 1, tmp_path / "guesses")
    quiz.start("Bo")
    with pytest.raises(RefusalError, match="full"):
        quiz.start("Cy")
    assert play_round(quiz, "Bo")[1]["everyone"]["guesses"] == 4


def post(address, path, origin=None, **fields):
    headers = {"Origin": origin} if origin else {}
    request = urllib.request.Request(f"{address}spot/{path}", json.dumps({"token": "ö"} | fields).encode(), headers)
    try:
        response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120)
    except HTTPError as refusal:
        response = refusal
    with closing(response):
        return json.load(response) if response.status == 200 else response.status


def test_own_duels_need_no_extra_and_a_round_outlasts_a_restart_with_each_guess_counted_once(tmp_path):
    folder, file = tmp_path / "duels", tmp_path / "guesses.jsonl"
    options = "--token", "ö", "--guesses", file
    with demo("--record", folder, *options, prelude=NO_EXTRAS) as address:
        assert post(address, "about")["fights"] == 0
        write_journal(folder / "one.msgpack", range(4))
        (folder / "damaged.msgpack").write_text("not a journal")
        assert post(address, "about")["fights"] == 4
        assert [post(address, path, token="o", viewer="Bo") for path in ("about", "start")] == [401, 401]
        assert post(address, "start", "http://elsewhere.example", viewer="Bo") == 403
        assert {post(address, "start", viewer=name) for name in (" ", "x" * 41, "\x1b[2J", "\ud800", 7)} == {422}
        assert not file.exists()

        first = post(address, "start", viewer="Zoë")
        assert post(address, "guess", token=None, viewer="Zoë", fight=first["fight"], guess="bot") == 401
        second = post(address, "guess", viewer="Zoë", fight=first["fight"], guess="person")
        assert post(address, "guess", viewer="Zoë", fight=first["fight"], guess="bot") == second
    (folder / "damaged.msgpack").unlink()
    with demo("spot", folder, "--workers", 2, *options, prelude=NO_EXTRAS) as page:
        address = page.removesuffix("spot")
        reply = post(address, "start", viewer=" zoe\u0308 ")
        assert reply == second
        while "replay" in reply:
            reply = post(address, "guess", viewer="Zoë", fight=reply["fight"], guess="person")
    assert [answer["guess"] for answer in reply["answers"]] == ["person"] * 4
    assert "Zoë: 2 of 4 right: 50% (95% interval 7% to 93%)" in sparring("demo", "guesses", file)


def test_what_stops_the_command_is_named_before_it_serves(tmp_path):
    few, enough = write_journal(tmp_path / "few.msgpack", range(3)), write_journal(tmp_path / "all.msgpack", range(4))
    (tmp_path / "notes.txt").write_text("my notes\n")

    def refusal(*arguments):
        return sparring("demo", "spot", "--port", 0, *arguments, fails=True)

    assert "needs 4 fights, and these recordings have 3" in refusal(few)
    assert "'nobody' is not one of" in refusal(enough, "--identity", "nobody")
    assert "line 1: this is not a file of Spot the bot's" in refusal(enough, "--guesses", tmp_path / "notes.txt")
    assert "No such file or directory" in refusal(enough, "--guesses", tmp_path / "missing" / "guesses.jsonl")
    assert (tmp_path / "notes.txt").read_text() == "my notes\n"
