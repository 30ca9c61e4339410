"""What a run says of itself: its curves, and whether its bots came closer to their players."""

import json
import shutil

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from sparring.aim.bundle import load_bundle
from sparring.protocol.messages import Controls
from sparring_models import replays
from sparring_models.closeness import Yardstick
from sparring_models.evaluation.controllers import Served
from sparring_models.recordings.episode import by_player
from sparring_models.recordings.fingerprint import was_learned
from sparring_models.recordings.load import load_recordings
from sparring_models.recordings.parquet import write_parquet
from sparring_models.recordings.quakeworld import read_matches
from sparring_models.training import checkpoint
from sparring_models.training.holdout import divide
from sparring_models.training.trainer import Trainer
from sparring_models.training.verdict import FILE, Verdict
from sparring_models.walking.run import read_run as read_walk_run
from tests.models.walks import crossings
from tests.release.frozen import FIXTURES
from tests.support.command import sparring
from tests.support.players import episode


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    path = tmp_path_factory.mktemp("recordings") / "play.parquet"
    played = [episode("runner", 1.6, seed) for seed in range(24)]
    write_parquet(path, [*played, episode("crawler", 2), episode("sniper", 2), episode("judged", split="validation")])
    return path


@pytest.fixture(scope="module")
def idle_run(recordings, tmp_path_factory):
    """It learns nothing. Returns its folder, and what it said."""
    folder = tmp_path_factory.mktemp("idle")
    options = ("--from", "compact", "--steps", 1, "--batch", 2, "--learning-rate", 1e-9)
    return folder, sparring("train", recordings, "--out", folder, "--player", "runner", "--player", "sniper", *options)


def curves(folder):
    events = EventAccumulator(str(folder / "curves")).Reload()
    return {tag: [(each.step, each.value) for each in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


def test_only_the_chosen_players_are_trained_on_and_one_with_little_play_is_warned_of(idle_run):
    folder, said = idle_run
    assert [*checkpoint.read_run(folder).labels] == ["runner", "sniper"]
    assert "crawler" not in said
    assert "warning: 'sniper' has too little play" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--player", "Runner"], "--player: 'Runner' is not one of the players"),
        (["--player", "judged"], "is in the validation split"),
        (["--player", "runner", "--hold-out", "runner"], "also given to --hold-out"),
    ],
)
def test_a_player_who_cannot_be_trained_on_is_refused(options, cause, recordings, tmp_path):
    assert cause in sparring("train", recordings, "--out", tmp_path / "run", *options, fails=True)
    assert not (tmp_path / "run").exists()


def test_a_run_that_learned_nothing_is_not_called_closer(idle_run):
    folder, said = idle_run
    players = Verdict.model_validate_json((folder / FILE).read_bytes()).players
    assert players["runner"].fights == 6
    assert players["runner"].change.outcome != "closer"
    assert players["runner"].gap_after > 0.95 * players["runner"].gap_before
    assert players["sniper"].change is None
    assert "'sniper': cannot tell" in said


def test_the_play_that_is_held_out_is_not_learned_from(idle_run, recordings):
    run = checkpoint.read_run(idle_run[0])
    training, held_out = divide(by_player(load_recordings([recordings]))["runner"], run.validation_share)
    assert (len(training), len(held_out)) == (18, 6)
    assert run.rows == 18 * 48 + 60
    assert was_learned(run, training + held_out) == [True] * 18 + [False] * 6


def test_a_run_that_crashed_past_its_checkpoint_resumes_to_the_same_curves(recordings, tmp_path, monkeypatch):
    whole, crashed = tmp_path / "whole", tmp_path / "crashed"
    options = ("--player", "runner", "--steps", 30, "--batch", 2, "--device", "cpu")

    def crash(trainer, train=Trainer.train):
        train(trainer, until_step=10)
        shutil.copy(crashed / checkpoint.CHECKPOINT, tmp_path)
        train(trainer, until_step=20)
        shutil.copy(tmp_path / checkpoint.CHECKPOINT, crashed)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "train", crash)
        sparring("train", recordings, "--out", crashed, *options)
    sparring("train", recordings, "--out", whole, *options)
    sparring("train", recordings, "--out", crashed, "--resume", "--device", "cpu")
    expected = curves(whole)
    assert curves(crashed) == expected
    assert [step for step, _ in expected["training/turn"]] == [10, 20, 30]
    (first, before), *_, (last, after) = expected["held_out/keys"]
    assert (first, last) == (0, 30)
    assert after < before


def test_a_walker_is_trained_on_the_chosen_players_and_writes_curves_too(halls, tmp_path):
    walks = crossings("ann", 4) + crossings("ann", 2, 50, split="validation") + crossings("bob", 2, 20)
    write_parquet(tmp_path / "walks.parquet", walks)
    options = (tmp_path / "walks.parquet", "--walk", "--map", halls, "--out", tmp_path / "run", "--from", "walker")
    assert "--player: 'cy'" in sparring("train", *options, "--player", "cy", fails=True)
    sparring("train", *options, "--player", "ann", "--steps", 2, "--batch", 16)
    assert read_walk_run(tmp_path / "run")[0].left_out == ["bob"]
    written = curves(tmp_path / "run")
    assert [step for tag in ("training/turn", "held_out/swerve") for step, _ in written[tag]] == [2, 2]


def test_the_first_formats_verdict_still_opens():
    saved = (FIXTURES / "verdict-v1.json").read_text()
    verdict = Verdict.model_validate_json(saved)
    assert verdict.model_dump(mode="json") == json.loads(saved)
    assert "'ada': closer. The gap changed by -30% (95% interval -45% to -15%)" in "\n".join(verdict.lines())


@pytest.fixture(scope="module")
def strangers(quakeworld):
    """The network of `compact` never learned from them."""
    played = [each for _, match in read_matches(quakeworld) for each in match if each.player in ("qw05", "qw15")]
    return by_player(played)


@pytest.mark.slow
def test_by_the_gap_a_real_player_is_closer_to_their_own_style_than_to_anothers(strangers):
    bundle = load_bundle("compact")
    for player, other in (("qw05", "qw15"), ("qw15", "qw05")):
        fights = replays.find_fights(strangers[player], 100)
        yardstick = Yardstick(fights)
        own, others = (yardstick.misfit(Served(bundle, Controls(identity=name)), fights, 2) for name in (player, other))
        assert replays.interval_95(own.share_closed(others, replays.resample(fights.count)), fights.count)[0] > 0


@pytest.mark.slow
def test_a_player_whom_the_base_model_is_far_from_is_called_closer(tmp_path):
    write_parquet(tmp_path / "play.parquet", [episode("runner", 3, seed) for seed in range(40)])
    options = ("--from", "compact", "--steps", 80, "--batch", 8, "--learning-rate", 2e-3)
    assert "'runner': closer" in sparring("train", tmp_path / "play.parquet", "--out", tmp_path / "run", *options)
    weights = (tmp_path / "run" / checkpoint.CHECKPOINT).read_bytes()
    assert "'runner': closer" in sparring("train", tmp_path / "play.parquet", "--out", tmp_path / "run", "--resume")
    assert (tmp_path / "run" / checkpoint.CHECKPOINT).read_bytes() == weights
