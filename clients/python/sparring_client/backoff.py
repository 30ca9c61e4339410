"""How long to wait before each attempt to connect."""

QUICK_WAITS_S = (0.05, *[0.1] * 11)
"""About a second of attempts, in which a load balancer notices that a replica has gone."""
FIRST_WAIT_S, LONGEST_WAIT_S = 0.25, 5.0


class Backoff:
    def __init__(self, quick_waits_s: tuple[float, ...] = (), *, planned: bool = False) -> None:
        self.planned = planned
        """The server asked for this move, and the quick attempts have not run out."""
        self._quick_waits_s, self._wait_s = list(quick_waits_s), FIRST_WAIT_S

    def next_wait_s(self) -> float:
        """Before jitter, which keeps a fleet of matches from returning at once."""
        if self._quick_waits_s:
            return self._quick_waits_s.pop(0)
        wait_s, self._wait_s, self.planned = self._wait_s, min(2 * self._wait_s, LONGEST_WAIT_S), False
        return wait_s
