"""Whether fine-tuning brought each player's bot closer to them, on fights that it never learned from.

The base model is given its best chance. Each of its identities plays with the person's measured skill, mouse and aim
point, so that only what was learned counts. Those that come closest in the training fights, and the style that the run
began with, then play the held-out fights, and the closest of them there is the one to beat. In case the person's
skill suits it badly, that one also plays with its own.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from sparring.aim.bundle import Bundle
from sparring.aim.manifest import Identity, Part
from sparring.arrays import Array
from sparring.protocol.messages import Controls
from sparring_models import replays
from sparring_models.closeness import Misfit, Yardstick
from sparring_models.evaluation.controllers import Served
from sparring_models.evaluation.progress import progress
from sparring_models.recordings.episode import Episode, by_player
from sparring_models.training import checkpoint
from sparring_models.training.config import Run
from sparring_models.training.playable import playable

FILE = "verdict.json"
MOST_CLIPS, REPLAYS, MOST_TIMES = 120, 240, 16
TRIALS = ((30, 6), (120, 2))
"""The base model's identities replay so many training clips, and so many of them go on."""
LEAST_SHARE = 0.01
"""An interval must clear zero by this much."""


class Change(Part):
    outcome: Literal["closer", "further", "cannot tell"]
    share_closed: float
    """Of the base model's gap to the player. It is negative where the gap grew."""
    interval_95: tuple[float, float]


class PlayerVerdict(Part):
    fights: int
    """Held out, as are the seconds."""
    seconds: float
    change: Change | None = None
    """None, as is the rest, where there are too few fights."""
    against: str | None = None
    """The base model's identity, or None for the mean of them all."""
    gap_before: float | None = None
    gap_after: float | None = None


class Verdict(Part):
    format: Literal[1] = 1
    base: str
    players: dict[str, PlayerVerdict]
    together: Change | None
    """The mean of the players who could be judged, if there are several."""

    def lines(self) -> Iterator[str]:
        yield f"Is each bot closer to its player than {self.base} was? Both replayed fights that were held out."
        for name, player in self.players.items():
            sample = f"{player.fights} fights, {player.seconds:.0f} s"
            if player.change:
                rival = f"as {player.against!r}" if player.against else "in its mean style"
                yield f"  {name!r}: {_in_words(player.change)}, against {self.base} {rival} ({sample})"
            else:
                yield (
                    f"  {name!r}: cannot tell. It takes {replays.FEWEST_FIGHTS} held-out fights, and {player.fights} "
                    "could be replayed: record more, or raise --validation-share"
                )
        if self.together:
            yield f"  on average: {_in_words(self.together)}"


def _in_words(change: Change) -> str:
    low, high = change.interval_95
    return (
        f"{change.outcome}. The gap changed by {-change.share_closed:+.0%} (95% interval {-high:+.0%} to {-low:+.0%})"
    )


def judge_run(folder: Path, training: Sequence[Episode], held_out: Sequence[Episode]) -> Verdict:
    """For a complete run that fine-tuned a model. It is also saved in the run's folder."""
    run, aside = checkpoint.read_run(folder), by_player(held_out)
    bundles: list[Bundle] = []
    players: dict[str, PlayerVerdict] = {}
    resampled: list[Array] = []
    for player, theirs in progress(by_player(training).items(), "judging"):
        known, judged = (replays.find_fights(part, MOST_CLIPS) for part in (theirs, aside.get(player, [])))
        if not (known and judged and judged.count >= replays.FEWEST_FIGHTS):
            fights, seconds = (judged.count, round(judged.seconds, 1)) if known and judged else (0, 0)
            players[player] = PlayerVerdict(fights=fights, seconds=seconds)
            continue
        bundles = bundles or [playable(folder, weights) for weights in (checkpoint.BASE, checkpoint.CHECKPOINT)]
        against, before, after = _compare(run, *bundles, player=player, known=known, judged=judged)
        shares = after.share_closed(before, replays.resample(judged.count, seed=len(resampled)))
        resampled.append(shares)
        players[player] = PlayerVerdict(
            fights=judged.count,
            seconds=round(judged.seconds, 1),
            change=_change(1 - after.gap / max(before.gap, 1e-6), shares, judged.count),
            against=against if against != player or player in run.base_identities else None,
            gap_before=round(before.gap, 3),
            gap_after=round(after.gap, 3),
        )
    verdict = Verdict(
        base=run.base_name or "the base model", players=players, together=_together([*players.values()], resampled)
    )
    (folder / FILE).write_text(verdict.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return verdict


def _compare(
    run: Run, base: Bundle, tuned: Bundle, *, player: str, known: replays.Fights, judged: replays.Fights
) -> tuple[str, Misfit, Misfit]:
    """The base model's best identity, its misfit, and that of the player's new bot."""
    own, yardstick = next(each for each in run.identities if each.name == player), Yardstick(known)
    identities = {each.name: each for each in base.manifest.identities}
    bots = {name: _as_measured(base, each, own) for name, each in identities.items()}
    rivals = [each.name for each in run.identities if each.name != player and not each.members]
    rivals = [name for name in rivals if name in run.base_identities or name not in run.labels]
    for clips, kept in TRIALS:
        trial = known.about(min(clips, 4 * len(known)))
        rivals = sorted(rivals, key=lambda name: yardstick.misfit(bots[name], trial, 1).gap)[:kept]
    times = min(-(-REPLAYS // len(judged)), MOST_TIMES)
    misfits = {name: yardstick.misfit(bots[name], judged, times) for name in (player, *rivals)}
    best = min(misfits, key=lambda name: misfits[name].gap)
    before = misfits[best]
    if best != player:
        plain = yardstick.misfit(_with_mouse(base, identities[best], own), judged, times)
        before = min(before, plain, key=lambda misfit: misfit.gap)
    return best, before, yardstick.misfit(Served(tuned, Controls(identity=player)), judged, times)


def _as_measured(base: Bundle, identity: Identity, own: Identity) -> Served:
    """A base model's identity, with all that was measured of the player and not learned."""
    measured = own.model_copy(update={"style": identity.style, "token": identity.token})
    style = own.style.model_dump(include={"mice", "looseness", "lift"}) if own.style else {}
    return replays.alone(base, measured, **style)


def _with_mouse(base: Bundle, identity: Identity, own: Identity) -> Served:
    return replays.alone(base, identity, mice=own.style and own.style.mice)


def _together(players: Sequence[PlayerVerdict], resampled: Sequence[Array]) -> Change | None:
    if len(resampled) < 2:
        return None
    shares = [player.change.share_closed for player in players if player.change]
    fights = sum(player.fights - 1 for player in players if player.change)
    return _change(float(np.mean(shares)), np.mean(resampled, axis=0), fights)


def _change(share: float, resampled: Array, fights: int) -> Change:
    low, high = replays.interval_95(resampled, fights)
    return Change(
        outcome="closer" if low > LEAST_SHARE else "further" if high < -LEAST_SHARE else "cannot tell",
        share_closed=round(share, 3),
        interval_95=(round(low, 3), round(high, 3)),
    )
