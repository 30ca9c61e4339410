"""Play from a game that connects."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from sparring.errors import SparringError
from sparring.local import local_server, read_metrics
from sparring_models.recordings.journal import journal_pieces
from sparring_models.recordings.options import Logs
from sparring_models.recordings.piece import Piece

POLL_S = 0.25


def listen(options: Sequence[str], logs: Logs, say: Callable[[str], None]) -> list[Piece]:
    """Run a recording server with these options until a game has sent a person's play and left, or until Ctrl-C."""
    with tempfile.TemporaryDirectory(prefix="sparring-doctor-") as folder:
        with local_server(*options, "--record", folder) as (url, server), contextlib.suppress(KeyboardInterrupt):
            say(f"Connect your game to {url} and spawn yourself with `player`.")
            say("Fight for two minutes, facing many ways and at several heights. Then disconnect, or press Ctrl-C.")
            while not _game_has_left(url):
                if server.poll() is not None:
                    raise SparringError("the server stopped")
                time.sleep(POLL_S)
        pieces = [piece for path in sorted(Path(folder).iterdir()) for piece in journal_pieces(path, logs)]
    if not pieces:
        raise SparringError('no play came: spawn a person, as {"id": 1, "player": "me"}, and send that id in ticks')
    return pieces


def _game_has_left(url: str) -> bool:
    try:
        metrics = read_metrics(url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:"))
    except OSError:  # it is starting or stopping
        return False
    return metrics["sparring_recorded_rows_total"] > 0 and not metrics["sparring_connections"]
