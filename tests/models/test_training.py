import dataclasses
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from sparring.aim.bundle import load_bundle
from sparring.aim.features import FEATURES, squash_turn
from sparring.protocol import columns as c
from sparring.protocol.messages import Controls
from sparring_models.evaluation import ghost
from sparring_models.evaluation.controllers import Served
from sparring_models.evaluation.drills import run_drills
from sparring_models.evaluation.metrics import habits
from sparring_models.network import Network
from sparring_models.recordings.load import in_split, load_recordings
from sparring_models.recordings.parquet import write_parquet
from sparring_models.recordings.quakeworld import read_matches
from sparring_models.training import checkpoint
from sparring_models.training.clips import ClipSource
from sparring_models.training.config import PLAIN, Variety
from sparring_models.training.objective import divergence, predict
from sparring_models.training.playable import playable
from sparring_models.training.prepare import UNPRESSED_LOGIT
from sparring_models.training.roster import make_roster
from sparring_models.training.trainer import Trainer
from tests.release.frozen import FIXTURES
from tests.support.command import sparring
from tests.support.players import episode, with_mouse
from tests.support.seeds import shifted

QUICK = ("--steps", 20, "--batch", 2, "--device", "cpu")


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    path = tmp_path_factory.mktemp("recordings") / "play.parquet"
    episodes = [episode(player, 2, seed) for player in ("crawler", "runner") for seed in range(12)]
    write_parquet(path, [*episodes, episode("sniper", split="validation")])
    return path


@pytest.fixture(scope="module")
def run(recordings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert "validation loss" in sparring("train", recordings, "--out", folder, *QUICK)
    return folder


@torch.no_grad()
def predicted(folder, batch):
    settings = checkpoint.read_run(folder)
    network = Network(settings.architecture, len(settings.identities))
    checkpoint.load_checkpoint(folder, network)
    return predict(network.eval(), batch)


def weights(folder):
    return (folder / checkpoint.CHECKPOINT).read_bytes()


def test_the_validation_split_teaches_nothing(run):
    settings = checkpoint.read_run(run)
    assert [identity.name for identity in settings.identities] == ["crawler", "runner"]
    assert settings.buttons == ("fire", "crouch", "sprint")
    assert settings.rows == 24 * 60


def test_an_interrupted_run_resumes_to_the_very_same_weights(run, recordings, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "train", lambda self, train=Trainer.train: train(self, until_step=10))
        sparring("train", recordings, "--out", tmp_path, *QUICK)
    assert Trainer(tmp_path, in_split(load_recordings([recordings]), "train"), torch.device("cpu")).step == 10
    sparring("train", recordings, "--out", tmp_path, "--resume", "--device", "cpu")
    assert weights(tmp_path) == weights(run)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the process's mappings from /proc")
def test_a_checkpoint_that_was_read_is_not_left_mapped_which_on_windows_would_lock_it(tmp_path):
    path = tmp_path / checkpoint.CHECKPOINT
    checkpoint.write_tensors(path, {"weights": torch.ones(100_000)})
    tensors = checkpoint.read_tensors(path)
    assert str(path) not in Path("/proc/self/maps").read_text()
    assert tensors["weights"].sum() == 100_000


def test_another_seed_gives_other_weights(run, recordings, tmp_path):
    sparring("train", recordings, "--out", tmp_path, "--seed", 1, *QUICK)
    assert weights(tmp_path) != weights(run)


def test_a_run_is_never_overwritten_or_resumed_on_other_play(run, recordings, tmp_path):
    assert "already holds a run" in sparring("train", recordings, "--out", run, fails=True)
    write_parquet(tmp_path / "other.parquet", [episode("runner")])
    assert "other recordings" in sparring("train", tmp_path, "--out", run, "--resume", fails=True)


def test_only_a_bundle_with_weights_can_be_fine_tuned(recordings, tmp_path):
    assert "no weights.safetensors" in sparring("train", recordings, "--from", "paper", "--out", tmp_path, fails=True)


def test_a_pupil_moves_toward_its_teacher_who_must_know_the_same_players(run, recordings, tmp_path):
    sparring("export", run)
    sparring("train", recordings, "--out", tmp_path / "pupil", "--teacher", run / "bundle", "--seed", 1, *QUICK)
    sparring("train", recordings, "--out", tmp_path / "alone", "--seed", 1, *QUICK)
    clips = ClipSource([episode("runner")], checkpoint.read_run(run)).draw(20, np.random.default_rng(0))
    batch = {name: torch.from_numpy(values) for name, values in clips._asdict().items()}
    taught = predicted(run, batch)
    assert abs(divergence(batch, taught, taught)) < 1e-5
    pupil, alone = (divergence(batch, predicted(tmp_path / name, batch), taught) for name in ("pupil", "alone"))
    assert 0 < pupil < alone / 2
    assert "same identities" in sparring("train", recordings, "--out", tmp_path, "--teacher", "compact", fails=True)


def test_the_papers_recipe_learns_to_aim(recordings, tmp_path):
    sparring("train", recordings, "--out", tmp_path, "--recipe", "mse", "--no-identity", "--steps", 150, "--batch", 8)
    assert "from the float network" in sparring("export", tmp_path, "--name", "plain")
    bundle = load_bundle(tmp_path / "bundle")
    assert [identity.name for identity in bundle.manifest.identities] == ["anyone"]
    assert run_drills(Served(bundle), 20, shifted(0))["standing_acquired"] > 0.5


def test_a_frames_label_is_the_next_frames_turn_and_buttons(run):
    settings = checkpoint.read_run(run).model_copy(update={"variety": PLAIN})
    clips = ClipSource([episode("runner", 20)], settings).draw(100, np.random.default_rng(shifted(0)))
    learned = clips.weight[:, :-1] > 0
    following = clips.features[:, 1:][learned]
    assert learned.mean() > 0.8
    assert squash_turn(clips.turn_deg[:, :-1][learned]) == pytest.approx(following[:, :2], abs=1e-5)
    assert (clips.inputs[:, :-1, -1][learned] == following[:, FEATURES.index("sprint")]).all()


@pytest.mark.parametrize("rate", [20, 30, 64, 77, 128, 240])
def test_at_any_recorded_rate_a_frames_steps_are_whole_counts_that_add_up_to_its_turn(run, rate):
    settings = checkpoint.read_run(run).model_copy(update={"variety": Variety(spliced=0)})
    played = with_mouse(episode("runner", 20 * rate / 30), rate, count_deg=0.07)
    clips = ClipSource([played], settings).draw(200, np.random.default_rng(shifted(0)))
    counts = clips.step_deg / clips.count_deg[:, :, None]
    assert np.nanmax(np.abs(counts - np.rint(counts))) < 1e-3
    assert {*np.isfinite(counts[:, 0, :, 0]).sum(axis=1)} == {1, 2, 3}
    misfit = np.abs(np.nanmean(clips.step_deg, axis=2) - clips.turn_deg)[clips.weight > 0]
    assert np.percentile(misfit, 95) < 0.01  # the rest follow a dropped tick


def test_a_trigger_that_was_not_recorded_is_not_learned(run):
    played = episode("runner")
    played.states[:, c.FIRED], played.states[:, c.FIRE] = played.states[:, c.FIRE], np.nan
    clips = ClipSource([played], checkpoint.read_run(run)).draw(20, np.random.default_rng(0))
    assert np.isnan(clips.inputs[..., 2]).all()
    assert clips.features[..., FEATURES.index("fire")].any()


def test_a_held_out_player_gets_a_style_later_and_never_changes_the_network(recordings, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    sparring("train", recordings, "--out", first, "--hold-out", "runner", *QUICK)
    sparring("train", recordings, "--out", first, "--resume")
    sparring("export", first)
    sparring("train", recordings, "--out", second, "--from", first / "bundle", "--styles-only", *QUICK)
    sparring("export", second)
    before, after = (load_bundle(each / "bundle").manifest.identities for each in (first, second))
    assert [(each.name, each.held_out) for each in after] == [("crawler", False), ("runner", True)]
    assert after[0].style.vector == pytest.approx(before[0].style.vector, abs=1e-3)
    assert after[1].style.vector != pytest.approx(before[0].style.vector, abs=0.01)
    old, new = (checkpoint.read_tensors(each / "bundle" / "weights.safetensors") for each in (first, second))
    changed = {name for name in old if not old[name].equal(new[name])} - {"identity_buttons", "identity_style"}
    for name in changed:  # the newcomer's button is only cut off from the network
        assert {*new[name][old[name] != new[name]].tolist()} <= {0, UNPRESSED_LOGIT}
        assert (old[name] != new[name]).float().mean() < 0.05


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--hold-out", "Runner"], "'Runner' is not one of the players"),
        (["--hold-out", "runner", "--hold-out", "crawler"], "no player is left"),
        (["--styles-only"], "needs --from"),
        (["--styles-only", "--from", FIXTURES / "bundle-v1"], "has a style space"),
    ],
)
def test_a_run_with_nobody_to_learn_from_is_refused(options, cause, recordings, tmp_path):
    assert cause in sparring("train", recordings, "--out", tmp_path, *options, fails=True)


def never_jumping(played):
    states = played.states.copy()
    states[:, c.JUMP] = 0
    return dataclasses.replace(played, states=states)


@pytest.mark.slow
def test_training_ends_by_bringing_a_lone_players_pace_and_jumps_toward_theirs(quakeworld, tmp_path, monkeypatch):
    """A match that is played back faster than any bot turns, and without its jumps."""
    _, played = next(read_matches(quakeworld))
    played = [never_jumping(dataclasses.replace(e, player="quick", time_s=e.time_s / 1.25)) for e in played]
    write_parquet(tmp_path / "play.parquet", played)
    train = ("train", tmp_path / "play.parquet", "--out", tmp_path / "run")
    fights = ghost.opening(ghost.find_clips(played * 40).human)

    def speed_and_jumps():
        bot = Served(playable(tmp_path / "run", checkpoint.CHECKPOINT), Controls(identity="quick"))
        trace = ghost.replay(bot, fights, shifted(0))
        return np.abs(trace.turn_deg).mean(), habits(trace)["jump_per_min"]

    with monkeypatch.context() as patch:
        patch.setattr("sparring_models.training.commands.fit_paces", lambda *_: [])
        sparring(*train, "--from", "compact", "--styles-only", "--steps", 30, "--batch", 6, "--validation-share", 0)
    speed_before, jumps_before = speed_and_jumps()
    assert "fitted how fast" in sparring(*train, "--resume")
    speed, jumps = speed_and_jumps()
    assert 1.01 * speed_before < speed < np.abs(fights.turn_deg).mean() * 1.1
    assert jumps < jumps_before / 3
    assert "fitted how fast" not in sparring(*train, "--resume")


def test_a_bundle_from_before_styles_is_still_fine_tuned(recordings, tmp_path):
    sparring("train", recordings, "--out", tmp_path, "--from", FIXTURES / "bundle-v1", *QUICK)
    sparring("export", tmp_path)
    manifest = load_bundle(tmp_path / "bundle").manifest
    assert (manifest.format, manifest.identities[-1].name) == (4, "runner")


def test_players_whose_recordings_name_a_group_are_not_ranked_with_the_others():
    episodes = [episode("a"), episode("b"), dataclasses.replace(episode("c"), group="tactical")]
    for kills, played in enumerate(episodes):
        played.states[:kills, c.KILL], played.states[0, c.DIED] = 1, 1
    assert make_roster(episodes, groups=True).labels == {"a": ("a", "low"), "b": ("b", "high"), "c": ("c", "tactical")}


def test_skill_groups_are_the_better_and_worse_half_by_win_rate():
    def player(name, kills):
        played = dataclasses.replace(episode("runner"), player=name)
        played.states[:kills, c.KILL], played.states[:5, c.DIED] = 1, 1
        return played

    episodes = [player("a", 1), player("b", 9), player("c", 3), player("d", 6), episode("unrated")]
    groups = {name: labels[1:] for name, labels in make_roster(episodes, groups=True).labels.items()}
    assert groups == {"a": ("low",), "b": ("high",), "c": ("low",), "d": ("high",), "unrated": ()}
    assert [identity.name for identity in make_roster(episodes, groups=False).identities] == [*"abcd", "unrated"]
