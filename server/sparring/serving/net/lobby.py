"""Strangers: sockets that are yet to be welcomed. They wait in a line of their own, and there is room for so many."""

import sys
from collections.abc import Callable

from sparring.serving.metrics import Metrics
from sparring.serving.net.line import Line

MAX_STRANGERS = 1024


class Lobby:
    def __init__(self, line: Line, metrics: Metrics) -> None:
        self.line, self._metrics = line, metrics
        self._drops: dict[object, Callable[[], object]] = {}
        self._room = MAX_STRANGERS
        if sys.platform != "win32":
            import resource

            self._room = min(self._room, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4)

    def enter(self, stranger: object, drop: Callable[[], object]) -> None:
        """Make it the newest, at the cost of the oldest if there is no room. So a game with the token gets in."""
        self.leave(stranger)
        self._drops[stranger] = drop
        if len(self._drops) > self._room:
            self._metrics.refused("strangers")
            self._drops.pop(next(iter(self._drops)))()

    def leave(self, stranger: object) -> None:
        self._drops.pop(stranger, None)
