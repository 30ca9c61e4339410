"""Whether a model passes, from a study's figures."""

from typing import Any, Literal, NamedTuple

from sparring_models.evaluation.bar import BARS, ENOUGH_FIGHTS
from sparring_models.evaluation.controllers import SCRIPTED

Doubt = Literal["no_recordings", "few_fights", "learned", "one_player", "weak_judge", "no_keys"]


class Decision(NamedTuple):
    result: Literal["pass", "fail", "undecided"]
    narrow: bool = False
    """Whether the other result lies within the intervals."""
    doubt: Doubt | None = None
    """Why it is undecided."""


def decide(figures: dict[str, Any]) -> Decision:
    """A clear miss fails, however little play there is. Anything else needs enough play, and play that is new."""
    if not figures["bar"]:
        return Decision("undecided", doubt="few_fights" if figures["judges"] else "no_recordings")
    checks = figures["bar"]["contestants"][figures["model"]]["checks"]
    missed = [check for name, check in checks.items() if not check["met"] and not known_by_mouse(figures, name)]
    if any(check["clear"] for check in missed):
        return Decision("fail")
    if min(check["clips"] for check in checks.values()) < ENOUGH_FIGHTS:
        return Decision("undecided", doubt="few_fights")
    if missed:
        return Decision("fail", narrow=True)
    doubts: dict[Doubt, bool] = {
        "learned": figures["learned"][figures["model"]] == "yes",
        "one_player": not checks["view"]["met"],
        "weak_judge": figures["bar"]["contestants"][SCRIPTED]["checks"]["view"]["met"],
        "no_keys": len(checks) < len(BARS),
    }
    if any(doubts.values()):
        return Decision("undecided", doubt=next(doubt for doubt, holds in doubts.items() if holds))
    return Decision("pass", narrow=not all(check["clear"] for check in checks.values()))


def known_by_mouse(figures: dict[str, Any], check: str) -> bool:
    """With one player, the view's judge has met them, and so catches any bot or person who has another mouse."""
    alone = figures["judges"]["clips"]["fight"]["players"] == 1
    own_mouse = figures["as_players"] or figures["identity"] in figures["judges"]["players"]
    return check == "view" and alone and not own_mouse
