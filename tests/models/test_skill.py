import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from sparring.aim.bundle import load_bundle
from sparring.aim.features import FRAME_RATE
from sparring.arrays import bearing_deg
from sparring.protocol import columns as c
from sparring.protocol.messages import Controls
from sparring_models.evaluation.controllers import Served
from sparring_models.evaluation.gym import play_gym
from sparring_models.recordings.episode import Episode, find_engagements
from sparring_models.recordings.parquet import write_parquet
from sparring_models.skill import fit_skill
from sparring_models.training.roster import make_roster
from sparring_models.training.styles import with_styles
from tests.support.command import sparring
from tests.support.players import episode
from tests.support.seeds import shifted

SKILLS = {"weak": 0.2, "strong": 0.8}


def bots_play(name, skill, matches):
    trace = play_gym(Served(load_bundle("compact"), Controls(skill=skill)), matches, shifted(0)).trace
    played = []
    for number, (states, live) in enumerate(zip(trace.states, trace.live, strict=True)):
        time_s = np.arange(live.sum()) / FRAME_RATE
        played.append(
            Episode(f"{name}{number}", name, "train", time_s, states[live], find_engagements(time_s, states[live]))
        )
    return played


def aiming_off(name, error_deg):
    """A person whose view stays this far from the target."""
    played = [episode(name, 3, seed) for seed in range(6)]
    for each in played:
        states = each.states
        states[:, c.VIEW] = bearing_deg(states[:, c.TARGET] - states[:, c.EYE]) + np.array([error_deg, 0])
    return played


@pytest.fixture(scope="module")
def bots():
    return {name: bots_play(name, skill, 40) for name, skill in SKILLS.items()}


@pytest.mark.parametrize("name", SKILLS)
def test_a_bots_own_skill_is_recovered_from_its_play(bots, name):
    fit = fit_skill(bots[name], load_bundle("compact"))
    assert fit.skill == pytest.approx(SKILLS[name], abs=0.15)
    assert fit.interval_95[0] < fit.skill < fit.interval_95[1]
    assert not fit.beyond


def test_a_player_gets_the_same_identity_alone_as_among_better_and_worse_ones(bots):
    def identity(played):
        return next(each for each in with_styles(make_roster(played, True), played).identities if each.name == "weak")

    own = bots["weak"][:6]
    alone = identity(own)
    assert identity(own + bots["strong"][:6] + aiming_off("wild", 60)) == alone
    assert alone.style.looseness[0] == 1
    assert alone.skill == fit_skill(own, load_bundle("compact")).skill


@pytest.fixture(scope="module")
def extremes(tmp_path_factory):
    path = tmp_path_factory.mktemp("extremes") / "play.parquet"
    idle = replace(episode("idle"), engagement=np.full(120, -1))
    idle.states[:, c.FIRE] = 0
    write_parquet(path, [*aiming_off("wild", 60), *aiming_off("exact", 0.01), idle])
    return path


def test_the_command_says_who_is_off_the_scale_and_needs_no_torch(extremes):
    program = "import sys, sparring.cli; sparring.cli.main(standalone_mode=False); assert 'torch' not in sys.modules"
    command = [sys.executable, "-c", program, "fit-skill", extremes, "--no-check"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.search(r"'exact': skill 1\.00 \(6 fights, 95% interval .*Off the scale: the player aims better", said)
    assert re.search(r"'wild': skill 0\.00 .*Off the scale: the player aims worse", said)
    assert "'idle': cannot tell" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--player", "Wild"], "'Wild' is not one of the recorded players"),
        (["--player", "idle"], "no fight has"),
        (["--identity", "nobody"], "is not one of high"),
    ],
)
def test_a_skill_that_cannot_be_fitted_is_refused(extremes, options, cause):
    assert cause in sparring("fit-skill", extremes, "--no-check", *options, fails=True)
