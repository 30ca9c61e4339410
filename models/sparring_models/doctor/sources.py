"""Where the play comes from: files, or a game that connects."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from sparring.errors import SparringError, needs_extra
from sparring.local import local_server, read_metrics
from sparring.protocol.engines import ENGINES
from sparring.protocol.journal import JOURNAL_SUFFIX
from sparring_models.recordings.episode import Episode
from sparring_models.recordings.journal import read_journal

POLL_S = 0.25


def read_files(paths: Sequence[Path]) -> list[Episode]:
    """Journals, which a plain server install writes, are read without any extra."""
    files = [file for path in paths for file in (sorted(path.rglob("[!.]*.*")) if path.is_dir() else [path])]
    episodes = []
    if all(file.suffix == JOURNAL_SUFFIX for file in files):
        episodes = [episode for file in dict.fromkeys(files) for episode in read_journal(file)]
        if not episodes:
            raise SparringError(f"{', '.join(map(str, paths))}: there is no recorded play here")
    else:
        with needs_extra("evaluate"):
            from sparring_models.recordings.load import load_recordings
        episodes = load_recordings(paths)
    if unknown := {episode.hello.engine for episode in episodes if episode.hello} - ENGINES.keys():
        raise SparringError(f"the journal names the engine {min(unknown)!r}, which this Sparring does not know")
    return episodes


def listen(options: Sequence[str], say: Callable[[str], None]) -> list[Episode]:
    """Run a recording server with these options until a game has sent a person's play and left, or until Ctrl-C."""
    with tempfile.TemporaryDirectory(prefix="sparring-doctor-") as folder:
        with local_server(*options, "--record", folder) as (url, server), contextlib.suppress(KeyboardInterrupt):
            say(f"Connect your game to {url} and spawn yourself with `player`.")
            say("Fight for two minutes, facing many ways and at several heights. Then disconnect, or press Ctrl-C.")
            while not _game_has_left(url):
                if server.poll() is not None:
                    raise SparringError("the server stopped")
                time.sleep(POLL_S)
        episodes = [episode for path in sorted(Path(folder).iterdir()) for episode in read_journal(path)]
    if not episodes:
        raise SparringError('no play came: spawn a person, as {"id": 1, "player": "me"}, and send that id in ticks')
    return episodes


def _game_has_left(url: str) -> bool:
    try:
        metrics = read_metrics(url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:"))
    except OSError:  # it is starting or stopping
        return False
    return metrics["sparring_recorded_rows_total"] > 0 and not metrics["sparring_connections"]
