"""Capacity: the most bots at which 99% of ticks are answered within one tick.

Short probes only steer the search. What it reports is a load that passed a longer run on full windows.
"""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from time import monotonic

from sparring_bench.load import Meter, Results, joined, run_load
from sparring_bench.match import Tally
from sparring_bench.script import Load

MISSED_SHARE = 0.01
PROBE_S, PROBE_WARM_UP_S, PROBE_GIVE_UP_SHARE = 1.0, 0.3, 0.05
NAVIGATING_WARM_UP_S = 2.0
"""Every bot of a load gets its first order at once, and a shorter probe would measure only their searches."""
RESOLUTION = 1 / 16
CURVE_SHARES = (0.1, 0.4, 0.7)
BUSY_GENERATOR_CORES, SLOW_GENERATOR_TICKS = 0.9, 0.25
STOLEN_CORES, STOLEN_ATTEMPTS = 0.03, 8

Run = Callable[[str, Load, bool], Results]
"""Runs a load on the server with this setting, as a confirming run or as a probe."""


@dataclass(frozen=True)
class Target:
    """A server under test."""

    urls: Mapping[str, str]
    """By setting, the likeliest best first. A server with nothing to tune has one, named ""."""
    meter: Meter
    token: str | None = None
    spin: bool = False
    """Whether the generator has a core to itself."""

    @property
    def url(self) -> str:
        return next(iter(self.urls.values()))

    def measure(self, load: Load) -> Results:
        return run_load(self.url, load, self.token, self.meter, spin=self.spin)

    def run(self, setting: str, load: Load, confirming: bool) -> Results:
        """A load that fails while a virtual machine's host holds its cores back says nothing of the server."""
        for _ in range(STOLEN_ATTEMPTS):
            started_s, stolen_before_s = monotonic(), _stolen_s()
            results = self._run_once(self.urls[setting], load, confirming)
            results["stolen_cores"] = (_stolen_s() - stolen_before_s) / (monotonic() - started_s)
            if results["missed_share"] <= MISSED_SHARE or results["stolen_cores"] <= STOLEN_CORES:
                break
        return results

    def _run_once(self, url: str, load: Load, confirming: bool) -> Results:
        run = partial(run_load, url, token=self.token, spin=self.spin)
        if confirming:
            return run(load, meter=self.meter, give_up_share=MISSED_SHARE)
        probe = replace(load, seconds=min(PROBE_S, load.seconds))
        warm_up_s = NAVIGATING_WARM_UP_S if load.navigate else PROBE_WARM_UP_S
        return run(probe, warm_up_s=warm_up_s, give_up_share=PROBE_GIVE_UP_SHARE)


@dataclass
class Search:
    run: Run
    load: Load
    most_matches: int
    trials: list[Results] = field(default_factory=list)

    def find(self, settings: list[str], estimate: int, curve: bool = False) -> Results:
        """Start from `estimate` matches. With `curve`, also probe lighter loads, for a plot."""
        best, *others = settings
        matches = self._climb(best, 0, estimate)
        for setting in others:
            # A setting takes over by holding a load that the best so far could not.
            harder = _next_up(matches)
            if harder <= self.most_matches and self._try(setting, harder)["passed"]:
                best, matches = setting, self._climb(setting, harder, _next_up(harder))
        confirmed = self._confirm(best, matches)
        matches = confirmed["matches"] if confirmed else 0
        if curve:
            for lighter in sorted({round(share * matches) for share in CURVE_SHARES} - {0}):
                if not any(0.75 < trial["matches"] / lighter < 1.25 for trial in self._with(best)):
                    self._try(best, lighter)
        return {
            "tick_rate": self.load.tick_rate,
            "capacity_bots": matches * self.load.bots,
            "limited_by": self._limit(best, matches),
            "setting": best,
            "confirmed": confirmed,
            "trials": self.trials,
        }

    def _climb(self, setting: str, held: int, matches: int) -> int:
        """The most matches that pass a probe, given that `held` do. The load above them must fail twice."""
        failures: Counter[int] = Counter()
        while held < self.most_matches:
            matches = min(max(matches, 1), self.most_matches)
            trial = self._try(setting, matches)
            if trial["passed"]:
                held = matches
            else:
                failures[matches] += 1
            above = min((count for count in failures if count > held), default=None)
            if above is None:
                headroom = 1000 / self.load.tick_rate / trial["p99_ms"]
                matches = max(_next_up(held), int(held * min(max(headroom**0.7, 1.15), 4)))
            elif above > _next_up(held):
                matches = (held + above) // 2 if held or len(failures) > 1 else above * 3 // 4
            elif failures[above] < 2:
                matches = above
            else:
                break
        return held

    def _confirm(self, setting: str, matches: int) -> Results | None:
        """The first failure is forgiven, as it may be the machine's. Each later one lowers the load by more."""
        failures = 0
        while matches > 0:
            trial = self._try(setting, matches, confirming=True)
            if trial["passed"]:
                return trial
            if failures:
                matches -= max(1, int(matches * min(failures * RESOLUTION, 0.5)))
            failures += 1
        return None

    def _try(self, setting: str, matches: int, confirming: bool = False) -> Results:
        results = self.run(setting, replace(self.load, matches=matches), confirming)
        passed = results["missed_share"] <= MISSED_SHARE and not results["errors"]
        about = {"matches": matches, "bots": matches * self.load.bots, "setting": setting, "confirming": confirming}
        self.trials.append(about | {"passed": passed} | results)
        return self.trials[-1]

    def _with(self, setting: str) -> list[Results]:
        return [trial for trial in self.trials if trial["setting"] == setting]

    def _limit(self, setting: str, matches: int) -> str:
        """What failed at the next load up."""
        failed = [trial for trial in self._with(setting) if trial["matches"] > matches and not trial["passed"]]
        if not failed:
            return "the server's limits"
        nearest = min(trial["matches"] for trial in failed)
        slow_ms = SLOW_GENERATOR_TICKS * 1000 / self.load.tick_rate
        generator = all(
            trial["generator_cpu_cores"] > BUSY_GENERATOR_CORES or (trial["generator_delay_p99_ms"] or 0) > slow_ms
            for trial in failed
            if trial["matches"] == nearest
        )
        return "the generator" if generator else "the server"


def find_capacity(target: Target, load: Load, earlier: Results | None = None, curve: bool = False) -> Results:
    """`earlier` is this server's capacity at some tick rate. The search starts from it, and with its setting."""
    with joined(target.url, replace(load, matches=1), target.token, Tally()) as (_, welcome):
        limits = welcome["limits"]
    most = limits["max_bots"] // load.bots
    settings, estimate = list(target.urls), 1
    if earlier:
        settings.sort(key=lambda setting: setting != earlier["setting"])
        estimate = int(earlier["capacity_bots"] / load.bots * earlier["tick_rate"] / load.tick_rate)
    return Search(target.run, load, min(most, limits.get("max_connections", most))).find(settings, estimate, curve)


def _stolen_s() -> float:
    """The time for which a hypervisor has kept this machine's cores from running. Only Linux tells."""
    stat = Path("/proc/stat")
    return int(stat.read_text().split(maxsplit=9)[8]) / os.sysconf("SC_CLK_TCK") if stat.exists() else 0.0


def _next_up(matches: int) -> int:
    return matches + max(1, int(matches * RESOLUTION))
