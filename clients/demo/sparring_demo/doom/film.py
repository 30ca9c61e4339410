"""A GIF of the busiest stretch of a match."""

from collections import deque
from pathlib import Path

from PIL import Image

from sparring_demo.doom.game import TICK_RATE, Deathmatch

SECONDS, TICKS_A_FRAME, SIZE = 12, 2, (320, 240)
FRAME_MS = round(1000 * TICKS_A_FRAME / TICK_RATE, -1)
"""A GIF counts in hundredths of a second."""


class Film:
    """Keeps the SECONDS in which the bot's score rose most, so that a long match needs no more memory than a short."""

    def __init__(self) -> None:
        self._recent: deque[tuple[int, Image.Image]] = deque(maxlen=SECONDS * TICK_RATE // TICKS_A_FRAME)
        self._best: list[Image.Image] = []
        self._best_gain = 0

    def watch(self, tick: int, game: Deathmatch) -> None:
        if tick % TICKS_A_FRAME:
            return
        frags = game.scores()[0].frags
        self._recent.append((frags, Image.fromarray(game.screen()).resize(SIZE)))
        gain = frags - self._recent[0][0]
        # On a tie the later stretch wins, so that the film runs on past the frag that made it the best.
        if gain >= self._best_gain or len(self._best) < len(self._recent):
            self._best, self._best_gain = [frame for _, frame in self._recent], gain

    def save(self, path: Path) -> None:
        first, *rest = self._best
        first.save(path, "GIF", save_all=True, append_images=rest, duration=FRAME_MS, loop=0)
