"""The diagnosis, on invented play."""

from dataclasses import replace

import numpy as np
import pytest

from sparring.protocol import columns as c
from sparring_models.doctor.diagnose import diagnose
from sparring_models.doctor.report import report
from sparring_models.recordings.episode import Declared
from tests.doctor.games import CASES, SOURCE, UNITY, UNREAL, Case, invented_play

OPTIONAL = ("velocity", "target_height", "move_forward", "move_right", "fire")
CORRECT = CASES["a correct unreal game"]


def examine(case, play=None, without=()):
    return diagnose(case.episodes([play or invented_play()], without), case.hello)


@pytest.mark.parametrize("hills", [True, False], ids=["hills", "level"])
@pytest.mark.parametrize("name", CASES)
def test_each_mistake_is_named_with_its_cure(name, hills):
    for seed in range(3):
        diagnosis = examine(CASES[name], invented_play(seed, hills=hills))
        assert CASES[name].met_by(diagnosis), report(diagnosis)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.fix])
def test_the_prescribed_hello_then_looks_right(name):
    assert examine(replace(CASES[name], hello=examine(CASES[name]).hello)).verdict == "right"


@pytest.mark.parametrize(
    "name",
    [
        "a correct godot game",
        "yaw negated",
        "radians for degrees",
        "degrees for radians",
        "centimetres for metres",
        "metres for centimetres",
    ],
)
def test_the_required_columns_are_enough(name):
    diagnosis = examine(CASES[name], without=OPTIONAL)
    assert CASES[name].met_by(diagnosis), report(diagnosis)


def test_with_no_strafing_a_wrong_pitch_sign_gets_the_mirrored_engine_and_the_other_cure_too():
    diagnosis = examine(CASES["pitch negated"], without=["move_right"])
    assert diagnosis.hello == Declared("source", 100)
    assert "stay with unreal and do this instead: Send pitch as `-pitch`" in report(diagnosis)


def test_a_stated_scale_survives_a_change_of_engine():
    assert examine(Case("source", Declared("unreal", 32), units=32)).hello == Declared("source", 32)


def test_angles_may_run_from_zero_to_a_full_turn():
    whole_turns = dict.fromkeys(("yaw", "pitch"), lambda angle: angle % 360)
    assert examine(Case("unity", UNITY, slips=whole_turns)).verdict == "right"
    radians = dict.fromkeys(("yaw", "pitch"), lambda angle: np.radians(angle % 360))
    assert CASES["radians for degrees"].met_by(examine(Case("unity", UNITY, slips=radians)))


@pytest.mark.parametrize("name", ["a correct unreal game", "yaw negated", "pitch negated"])
@pytest.mark.parametrize(
    ("play", "advice"),
    [({"seconds": 2}, "too little play"), ({"facing": 0}, "face more directions")],
    ids=["short", "one way"],
)
def test_uninformative_play_is_neither_passed_nor_blamed(name, play, advice):
    diagnosis = examine(CASES[name], invented_play(**play))
    assert diagnosis.verdict == "undecided"
    assert advice in report(diagnosis)


def test_aiming_at_heads_on_level_ground_does_not_show_the_pitch_sign():
    diagnosis = examine(CORRECT, invented_play(seconds=300, hills=False, aim_lift=0.42))
    assert (diagnosis.verdict, diagnosis.topics("unknown")) == ("undecided", {"pitch sign"})


def test_a_recording_of_one_row_or_of_no_targets_is_undecided():
    time_s, states = invented_play()
    assert examine(CORRECT, (time_s[:1], states[:1])).verdict == "undecided"
    states[:, c.TARGET_ID] = -1
    assert examine(CORRECT, (time_s, states)).verdict == "undecided"


def test_a_target_in_other_coordinates_than_the_eye_is_reported():
    time_s, states = invented_play(seconds=90)
    states[:, c.TARGET] += [3000, 2000, 0]
    diagnosis = examine(CORRECT, (time_s, states))
    assert "aim" in diagnosis.topics("wrong")
    assert "world positions" in report(diagnosis)


def test_pitch_measured_from_the_vertical_is_reported():
    assert examine(Case("source", SOURCE, slips={"pitch": lambda pitch: pitch + 90})).topics("wrong") == {"pitch range"}


def test_velocity_along_other_axes_is_reported():
    diagnosis = examine(
        Case("unreal", UNREAL, slips={"velocity": lambda velocity: velocity[:, [1, 0, 2]] * [1, -1, 1]})
    )
    assert diagnosis.changes == ["Send velocity along the world's axes, as the positions are, or leave it out."]


def test_a_target_at_the_feet_is_reported_when_the_player_aims_high():
    case = Case("unity", UNITY, slips={"target": lambda target: target - [0, 0.9, 0]})
    assert examine(case, invented_play(aim_lift=0.3)).changes == [
        "Send the middle of the body as target, not its feet."
    ]


def test_x_up_needs_a_change_of_code():
    rolled = dict.fromkeys(("eye", "target", "velocity"), lambda vectors: np.roll(vectors, 1, axis=1))
    diagnosis = examine(Case("unreal", UNREAL, slips=rolled))
    assert (diagnosis.topics("wrong"), diagnosis.hello) == ({"axes"}, UNREAL)
    assert "so that Y or Z is up" in report(diagnosis)
