"""A run's losses, as TensorBoard's event files in its folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

FOLDER = "curves"
FLUSH_S = 10


class Curves:
    def __init__(self, writer: SummaryWriter) -> None:
        self._writer = writer

    def add(self, step: int, play: str, losses: Mapping[str, float]) -> None:
        """`play` is what they were measured on."""
        for name, loss in losses.items():
            self._writer.add_scalar(f"{play}/{name}", loss, step)

    def flush(self) -> None:
        """Before a checkpoint, so that a resumed run leaves no gap."""
        self._writer.flush()


@contextmanager
def open_curves(run_folder: Path, steps_done: int) -> Iterator[Curves]:
    """An interrupted run may have written past its checkpoint. TensorBoard is told to drop those points."""
    purge_step = steps_done + 1 if steps_done else 0
    with SummaryWriter(str(run_folder / FOLDER), purge_step=purge_step, flush_secs=FLUSH_S) as writer:
        yield Curves(writer)
