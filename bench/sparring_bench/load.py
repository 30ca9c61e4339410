"""An open-loop load: every match ticks on its own schedule, whether or not replies keep up.

Latency counts from a tick's scheduled time, so a server that stalls cannot hide it by slowing its clients down.
"""

import gc
import heapq
import math
import select
import selectors
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from random import Random
from time import monotonic, process_time
from typing import Any

import numpy as np

from sparring import _core
from sparring.errors import SparringError
from sparring_bench.links import Link, open_link
from sparring_bench.match import Match, Tally
from sparring_bench.script import Load, Script

Results = dict[str, Any]
"""By the names that `sparring bench --help` lists."""
Meter = Callable[[], dict[str, float]]
"""Reads a server's counters, by their names in `/metrics`."""

SETTLE_S = 1.0
METER_LEAD_S = 0.3
"""The server is first read this long before the measured time, so that the reading delays no measured tick."""
_REVIEW_S, _RETRY_S = 0.05, 0.0002
_SELECT_LIMIT = 1024


class Schedule:
    """Plays `warm_ticks` and then `ticks` measured ticks of every match, in one thread."""

    def __init__(
        self, matches: list[Match], tick_rate: float, spread_s: float, warm_ticks: int, ticks: int, spin: bool = False
    ) -> None:
        self._spin, self.spun_s = spin, 0.0
        """The time that it has spent polling in vain."""
        self._matches, self._tick_s = matches, 1 / tick_rate
        self._warm_ticks, self._all_ticks = warm_ticks, warm_ticks + ticks
        self._selector = selectors.DefaultSelector()
        self._blocked: set[Link] = set()
        for match in matches:
            match.link.socket.setblocking(False)
            self._selector.register(match.link.socket, selectors.EVENT_READ, match)
        start_s = monotonic() + 0.01
        self.measured_from_s = start_s + warm_ticks / tick_rate
        self._due = sorted((start_s + match.rng.random() * spread_s, at, 0) for at, match in enumerate(matches))

    def play(self, until_s: float = math.inf, hopeless: Callable[[], bool] = lambda: False) -> None:
        due, review_s = self._due, 0.0
        while due and (now_s := monotonic()) < until_s:
            due_s, at, played = due[0]
            if due_s <= now_s:
                match = self._matches[at]
                match.send_tick(due_s, now_s, played >= self._warm_ticks)
                if match.link.unsent:
                    self._blocked.add(match.link)
                if played + 1 < self._all_ticks:
                    heapq.heapreplace(due, (due_s + self._tick_s, at, played + 1))
                else:
                    heapq.heappop(due)
            elif not self._spin:
                self._listen(due_s - now_s)
            elif not self._listen(0):
                self.spun_s += monotonic() - now_s
            if now_s > review_s:
                review_s = now_s + _REVIEW_S
                self._listen(0)  # a generator that is always behind would otherwise never read
                if hopeless():
                    return

    def settle(self) -> None:
        """Wait for the replies that are still owed."""
        give_up_s = monotonic() + SETTLE_S
        while any(match.waiting for match in self._matches) and (left_s := give_up_s - monotonic()) > 0:
            self._listen(left_s)

    def overdue(self) -> int:
        """Measured ticks that are unanswered and already late."""
        late_s = monotonic() - self._tick_s
        return sum(measured and due_s < late_s for match in self._matches for _, due_s, measured in match.waiting)

    def close(self) -> None:
        self._selector.close()

    def _listen(self, timeout_s: float) -> bool:
        """Returns whether anything came."""
        if self._blocked:
            for link in self._blocked:
                link.flush()
            self._blocked, timeout_s = {link for link in self._blocked if link.unsent}, min(timeout_s, _RETRY_S)
        # epoll rounds a timeout up to whole milliseconds, which would be charged to the server. select does not.
        if timeout_s and hasattr(self._selector, "fileno") and self._selector.fileno() < _SELECT_LIMIT:
            if not select.select([self._selector.fileno()], [], [], timeout_s)[0]:
                return False
            timeout_s = 0
        ready = self._selector.select(timeout_s)
        for key, _ in ready:
            for message in key.data.link.receive():
                key.data.take_reply(message, monotonic())
        return bool(ready)


def frame_s(tick_rate: float) -> float:
    """The time between a bot's steps of the model: a whole number of ticks."""
    return _core.frame_stride(1 / tick_rate) / tick_rate


@contextmanager
def joined(url: str, load: Load, token: str | None, tally: Tally) -> Iterator[tuple[list[Match], dict[str, Any]]]:
    """The load's matches with their bots spawned, and the server's welcome. A lost connection is a SparringError."""
    Script(load, Random(0))  # the first may take longer to make than a server waits for a hello
    try:
        with ExitStack() as stack:
            matches = []
            for number in range(load.matches):
                matches.append(stack.enter_context(closing(Match(open_link(url), load, number, tally))))
                welcome = matches[-1].join(token)
            yield matches, welcome
    except (OSError, ValueError) as error:
        raise SparringError(f"{url}: {error}") from error


def run_load(
    url: str,
    load: Load,
    token: str | None = None,
    meter: Meter = dict,
    warm_up_s: float | None = None,
    give_up_share: float = 1.0,
    spin: bool = False,
) -> Results:
    """The warm-up fills the model's windows unless it is given. The run ends early once it has missed more than
    `give_up_share` of all the ticks that it was to measure.

    `spin` polls in place of sleeping, for a generator with a core of its own. A virtual machine can take milliseconds
    to wake a core, which would be charged to the server.
    """

    def sample(plan: Schedule) -> dict[str, float]:
        return meter() | {"wall_s": monotonic(), "own_cpu_s": process_time() - plan.spun_s}

    tally, ticks = Tally(), max(1, round(load.seconds * load.tick_rate))
    allowed = give_up_share * ticks * load.matches * (1 - load.loss)
    with joined(url, load, token, tally) as (matches, welcome), ThreadPoolExecutor(1) as reader:
        # Matches are spread over a model frame and not a tick, or at 128 Hz all would step on the same tick in four.
        spread_s = frame_s(load.tick_rate)
        if warm_up_s is None:
            warm_up_s = (welcome["model"]["window"] + 1) * spread_s
        gc.freeze()  # a full collection over everything imported would take several ticks
        warm_ticks = math.ceil(warm_up_s * load.tick_rate)
        with closing(Schedule(matches, load.tick_rate, spread_s, warm_ticks, ticks, spin)) as plan:
            plan.play(until_s=plan.measured_from_s - METER_LEAD_S)
            before = reader.submit(sample, plan)
            plan.play(hopeless=lambda: give_up_share < 1 and tally.late + plan.overdue() > allowed)
            plan.settle()
        gc.unfreeze()
        return _results(tally, before.result(), sample(plan))


def _results(tally: Tally, before: dict[str, float], after: dict[str, float]) -> Results:
    def rate(name: str, per: str = "wall_s", scale: float = 1) -> float | None:
        known = name in after and per in after and after[per] > before[per]
        return scale * (after[name] - before[name]) / (after[per] - before[per]) if known else None

    def percentile_ms(times_s: Any, percent: float) -> float | None:
        return 1000 * float(np.percentile(times_s, percent)) if times_s else None

    ticks = len(tally.send_delays_s)
    unanswered = ticks - len(tally.latencies_s)
    memory = after.get("process_resident_memory_bytes")
    return {
        "ticks": ticks,
        "p50_ms": percentile_ms(tally.latencies_s, 50),
        "p99_ms": percentile_ms(tally.latencies_s, 99),
        "p99_9_ms": percentile_ms(tally.latencies_s, 99.9),
        "missed_deadlines": tally.late + unanswered,
        "missed_share": (tally.late + unanswered) / ticks if ticks else 1.0,
        "skipped": tally.skipped,
        "unanswered": unanswered,
        "errors": tally.errors,
        "mean_batch_size": rate("sparring_batch_size_sum", per="sparring_batch_size_count"),
        "server_cpu_cores": rate("process_cpu_seconds_total"),
        "server_us_per_bot_frame": rate("process_cpu_seconds_total", per="sparring_batch_size_sum", scale=1e6),
        "onnx_share": rate("sparring_onnx_seconds_sum", per="process_cpu_seconds_total"),
        "server_memory_mb": memory and memory / 1e6,
        "generator_cpu_cores": rate("own_cpu_s"),
        "generator_delay_p99_ms": percentile_ms(tally.send_delays_s, 99),
    }
