"""A studio's loop: record people through the server, fine-tune, and serve them back."""

import numpy as np
import pytest

from sparring.local import local_server, read_metrics
from sparring.protocol import columns as c
from sparring_models.recordings.load import load_recordings
from sparring_models.recordings.table import RecordingError
from tests.support.command import sparring
from tests.support.duel import CROWD, duel
from tests.support.players import HABITS, RATE, as_tick, play
from tests.support.seeds import shifted
from tests.support.wire import eventually, match, tick


def record(url, seconds, seed=0):
    """Sends every tick without waiting, so that most are merged. Returns (people, ticks, WIDTH)."""
    played = np.array([play(player, seconds, seed + index) for index, player in enumerate(HABITS)])
    with match(url, engine="source", units_per_metre=1, tick_rate=RATE) as wire:
        assert "record" in wire.welcome["features"]
        wire.spawn(*({"id": index, "player": player} for index, player in enumerate(HABITS)))
        for number, rows in enumerate(played.swapaxes(0, 1)):
            wire.send(as_tick(number, rows))
        while (reply := wire.receive())["tick"] < played.shape[1] - 1:
            assert reply["id"] == reply["errors"] == []
    return played


@pytest.mark.slow
def test_each_fine_tuned_identity_keeps_its_own_habit_and_the_old_ones_still_aim(tmp_path):
    with local_server("--record", tmp_path / "play") as (url, _):
        for seed in range(0, 36, 3):
            record(url, 20, seed)
    sparring(
        "train", tmp_path / "play", "--from", "compact", "--out", tmp_path / "studio", "--steps", 200, "--batch", 12
    )
    sparring("export", tmp_path / "studio")

    with local_server("--model", tmp_path / "studio" / "bundle") as (url, _):
        with match(url) as wire:
            assert wire.welcome["model"]["buttons"] == list(c.BUTTONS)
            names = np.repeat([*HABITS, "high"], 40)
            wire.spawn(*({"id": bot, "seed": shifted(bot), "identity": str(name)} for bot, name in enumerate(names)))
            replies = [wire.ask(tick(number, range(160), yaw=[37] * 160, pitch=[-3] * 160)) for number in range(300)]
        for identity in (*HABITS, "high"):
            for player, button in HABITS.items():
                held = np.array([reply[button] for reply in replies])[:, names == identity].mean()
                if player == identity:
                    assert held > 0.6, (identity, button)
                else:
                    assert held < 0.15, (identity, button)
            played = duel(url, rate=30, bots=2 * CROWD, controls={"identity": identity})
            assert played.acquired >= 0.9
            assert played.held_error < 7


def test_every_tick_is_on_disk_within_seconds_and_survives_a_kill(tmp_path):
    with local_server("--record", tmp_path) as (url, server):
        played = record(url, 5)
        eventually(lambda: read_metrics(url)["sparring_recorded_rows_total"] == 3 * 150)
        server.kill()
    for episode, states in zip(load_recordings([tmp_path]), played, strict=True):
        np.testing.assert_allclose(episode.states[:, 1:], states[:, 1:], atol=1e-9)

    [journal] = tmp_path.iterdir()
    journal.write_bytes(journal.read_bytes()[:-100])
    assert [len(episode.time_s) for episode in load_recordings([tmp_path])] == [149] * 3
    journal.write_bytes(b"\xc1" + journal.read_bytes())
    with pytest.raises(RecordingError, match="damaged"):
        load_recordings([tmp_path])


def test_people_and_bots_share_a_tick_and_each_spawn_starts_an_episode(tmp_path):
    with local_server("--record", tmp_path) as (url, _), match(url) as wire:
        for number in range(2):
            wire.spawn({"id": 1, "player": "../<ada>\n"}, 2)
            assert wire.ask(tick(number, [1, 2]))["id"] == [2]
    assert [episode.player for episode in load_recordings([tmp_path])] == ["../<ada>\n"] * 2


def test_a_full_folder_pauses_recording_and_deletes_nothing(tmp_path):
    with local_server("--record", tmp_path, "--record-max-mb", "0.1") as (url, _):
        record(url, 2)
        eventually(lambda: read_metrics(url)["sparring_recorded_rows_total"] == 180)
        record(url, 10)
        eventually(lambda: read_metrics(url)["sparring_unrecorded_rows_total"] > 0)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 100_000
    assert [len(episode.time_s) for episode in load_recordings([tmp_path])].count(60) >= 3
