"""What a match came to, by the game's own log and the module's trace."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sparring_demo.openarena.game import SERVED_PREFIX, TICK_RATE

_RUN_SPEED, _FULL_AXIS = 320, 127
_PLAYER = re.compile(r"\s*\d+:\d\d ?ClientUserinfoChanged: (\d+) n\\([^\\]*)\\t\\(\d)")
_KILL = re.compile(r"\s*\d+:\d\d ?Kill: (\d+) (\d+) \d+: .* by (\w+)$")
_HAZARDS = {f"MOD_{means}" for means in ("LAVA", "SLIME", "WATER", "FALLING", "CRUSH", "TRIGGER_HURT")}


@dataclass
class Score:
    kills: int = 0
    deaths: int = 0
    accidents: int = 0
    """Deaths by lava, falls and the like, whether or not they were pushed, or by their own weapon."""


def read_scores(log: Path) -> dict[str, Score]:
    """By name. To kill a teammate is no kill."""
    scores: dict[str, Score] = defaultdict(Score)
    names, teams = {}, {}
    for line in log.read_text(encoding="ascii", errors="replace").splitlines():
        if player := _PLAYER.match(line):
            names[player[1]], teams[player[1]] = re.sub(r"\^\w|[^ -~]", "", player[2]), player[3]
            scores.setdefault(names[player[1]], Score())
        elif kill := _KILL.match(line):
            killer, victim, means = kill.groups()
            scores[names[victim]].deaths += 1
            by_other = killer != victim and killer in names
            if means in _HAZARDS or not by_other:
                scores[names[victim]].accidents += 1
            if by_other and (teams[killer] == "0" or teams[killer] != teams[victim]):
                scores[names[killer]].kills += 1
    return dict(scores)


def total(scores: dict[str, Score], served: bool) -> Score:
    side = [score for name, score in scores.items() if name.startswith(SERVED_PREFIX) == served]
    return Score(*(sum(getattr(score, field) for score in side) for field in ("kills", "deaths", "accidents")))


def scoreboard(scores: dict[str, Score]) -> str:
    rows = sorted(scores.items(), key=lambda row: -row[1].kills)
    rows += [("All served bots", total(scores, served=True)), ("All others", total(scores, served=False))]
    lines = [f"{name:<18}{score.kills:>6}{score.deaths:>8}{score.accidents:>11}" for name, score in rows]
    return "\n".join([f"{'':<18}{'Kills':>6}{'Deaths':>8}{'Accidents':>11}", *lines])


def pushing_share(trace: Path) -> float:
    """Of the frames in which a bot was served: those in which it stood on the ground and asked for at least half speed,
    but moved that way at under a quarter of what it asked for, and was not speeding up."""
    rows = np.atleast_1d(np.genfromtxt(trace, delimiter=",", names=True, invalid_raise=False))
    rows = rows[np.lexsort((rows["time_ms"], rows["client"]))]
    before, now, after = rows[:-2], rows[1:-1], rows[2:]
    counted = (now["served"] > 0) & (after["time_ms"] - before["time_ms"] == 2000 / TICK_RATE)
    way = np.radians(after["yaw"]) - np.arctan2(now["right"], now["forward"])
    asked = np.maximum(abs(now["forward"]), abs(now["right"])) / _FULL_AXIS
    had, has = (
        ((end["x"] - start["x"]) * np.cos(way) + (end["y"] - start["y"]) * np.sin(way)) * TICK_RATE / _RUN_SPEED
        for start, end in ((before, now), (now, after))
    )
    pushing = (now["on_ground"] > 0) & (asked >= 0.5) & (has < asked / 4) & (has - had < 0.05)
    return float((pushing & counted).sum() / max(counted.sum(), 1))
