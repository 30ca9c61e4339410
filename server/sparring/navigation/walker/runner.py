"""A walker, ready to be asked: its ONNX calls, and whose style and what pace a bot takes."""

import zlib

import numpy as np

from sparring import _core
from sparring.errors import SparringError
from sparring.navigation.walker.bundle import GRAPH, Walker
from sparring.onnx_session import open_session

FULL_BATCH = 256
TACTICAL = "tactical"
MIDDLING_URGENCY, BRISK_URGENCY = 0.5, 0.8


class WalkRunner:
    def __init__(self, walker: Walker) -> None:
        self.manifest, self.habits, self.batch = walker.manifest, walker.habits, _core.WalkBatch()
        self._styles = {player: style for style, player in enumerate(walker.manifest.players, 1)}
        trial = {name: np.zeros((1, *rows.shape[1:]), rows.dtype) for name, rows in self.batch.questions().items()}
        try:
            self._session = open_session(walker.graph, 1)
            self._session.run(["bins"], trial | {"style": np.array([len(self._styles)])})
        except Exception as error:  # onnxruntime's errors have no common class
            raise SparringError(f"{walker.folder / GRAPH}: the walker does not run: {error}") from error

    def run_for(self, navigation: _core.Navigation) -> None:
        """Before each of its ticks. All matches' questions are answered together, once one needs its answers."""
        if navigation.is_waiting() or len(self.batch) >= FULL_BATCH:
            self.batch.answer(self._session.run(["bins"], self.batch.questions())[0])

    def style(self, identity: str, seed: int | None) -> int:
        """That of the player of this name. Another identity borrows one: always the same, unless it has a seed."""
        if identity in self._styles or not self._styles:
            return self._styles.get(identity, 0)
        return 1 + zlib.crc32(f"{identity} {seed}".encode()) % len(self._styles)

    def usual_urgency(self, identity: str) -> float:
        """People in a tactical shooter take their time. Bots modelled on other games' players mostly run."""
        return MIDDLING_URGENCY if identity == TACTICAL or identity in self._styles else BRISK_URGENCY

    def full_m_s(self, top_m_s: float) -> float:
        """For a body faster or slower than any that it learned from, all of its speeds are scaled."""
        return min(max(self.manifest.full_m_s, top_m_s), top_m_s / self.manifest.slowest_top_speed)
