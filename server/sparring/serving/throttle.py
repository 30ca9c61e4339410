"""A connection's allowance of messages."""

BURST_S, MIN_BURST = 2.5, 1500


def burst_size(rate: float) -> int:
    """At any rate, room for a game to catch up by 1,000 ticks."""
    return max(round(rate * BURST_S), MIN_BURST)


class Throttle:
    """A token bucket."""

    def __init__(self, rate: float, now_s: float) -> None:
        self._rate, self._burst = rate, burst_size(rate)
        self._tokens, self._filled_s = float(self._burst), now_s

    def allows(self, now_s: float) -> bool:
        self._tokens = min(self._tokens + (now_s - self._filled_s) * self._rate, self._burst)
        self._filled_s = now_s
        allowed = self._tokens >= 1
        self._tokens -= allowed
        return allowed
