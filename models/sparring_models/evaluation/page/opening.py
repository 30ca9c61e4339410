"""The first screen, in plain words: the verdict, which model is better, what gives the bot away, and the caveats."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from scipy.stats import fisher_exact

from sparring_models.evaluation.bar import BARS, DRILL_BARS, ENOUGH_FIGHTS, JUDGED_BARS, PLENTY_OF_FIGHTS, THIN
from sparring_models.evaluation.controllers import SCRIPTED
from sparring_models.evaluation.decision import Doubt, known_by_mouse
from sparring_models.evaluation.page import tells
from sparring_models.evaluation.page.names import ASPECTS, CHECKS, JUDGES, KINDS, TOPICS, limits
from sparring_models.evaluation.page.parts import TIMES, amount, counted, listed
from sparring_models.evaluation.verdicts import PEOPLE

Figures = dict[str, Any]

HEADLINES = {
    "pass": "Passes the bar for human-like play",
    "fail": "Does not pass the bar for human-like play",
    "undecided": "Too little evidence to say if it passes",
}
THE_BAR = (
    "To pass, a judge that is shown the bot beside a person may spot it "
    f"{limits(JUDGED_BARS['view'], '%')} of the time by its aim, and {amount(JUDGED_BARS['keys'].most, '%')} by its "
    f"keys (50% is guessing). Its aim error and turning energy must be {limits(BARS['error'], TIMES)} people's."
)
DOUBTS: dict[Doubt, str] = {
    "no_recordings": "No recordings were given, so there are no human figures, and this report cannot say whether the "
    "bot passes for a person or what gives it away. It shows only how well the bot aims and fights.",
    "few_fights": f"A verdict takes {ENOUGH_FIGHTS} fights that the model never learned from, since a judge with "
    "fewer is easy to fool. Record more play, at one tick rate and with the keys.",
    "learned": "That does not count as a pass, since it was trained on this play. Evaluate it on recordings "
    "that were kept out of its training.",
    "one_player": "With one player, the judge may just know their mouse. Add another player's recordings.",
    "weak_judge": "But a scripted bot gets past the same judge, so it shows nothing. Add more players' recordings.",
    "no_keys": "But the recordings lack the movement keys or the trigger, so that check could not be made.",
}


class Opening(NamedTuple):
    playing_as: str
    headline: str
    reason: str
    findings: dict[str, list[str]]
    """Sentences, under each heading that has any."""


def opening(figures: Figures) -> Opening:
    verdict = figures["verdict"]
    reason = [*_standing(figures), *([DOUBTS[verdict["doubt"]]] if verdict["doubt"] else [])]
    findings = {
        "Which model is better": [*_rankings(figures)],
        "What gives it away": [*_giveaways(figures)],
        "Caveats": [*_caveats(figures)],
    }
    headline = HEADLINES[verdict["result"]]
    if verdict["narrow"]:
        headline += ", narrowly" if verdict["result"] == "pass" else ", but comes close"
    playing_as = "each player's own identity" if figures["as_players"] else figures["identity"]
    return Opening(playing_as, headline, " ".join(reason), {title: lines for title, lines in findings.items() if lines})


def _checks(figures: Figures) -> dict[str, Any]:
    return figures["bar"]["contestants"][figures["model"]]["checks"] if figures["bar"] else {}


def _standing(figures: Figures) -> Iterator[str]:
    if not (checks := _checks(figures)):
        return
    fights = figures["judges"]["clips"]["fight"]
    missed = [TOPICS[name] for name, check in checks.items() if not check["met"]]
    yield (
        f"In {counted(fights['clips'], 'fight')} by {counted(fights['players'], 'player')}, it meets the bar in "
        f"{len(checks) - len(missed)} of {len(checks)} checks"
        + (f", and misses it in {listed(missed)}." if missed else ".")
    )
    if figures["verdict"]["narrow"]:
        close = [TOPICS[name] for name, check in checks.items() if not check["clear"]]
        yield f"Other fights could tip it the other way in {listed(close)}."


def _rankings(figures: Figures) -> Iterator[str]:
    rivals = [name for name in figures["gym"] if name not in (figures["model"], SCRIPTED)]
    if figures["bar"]:
        for comparison, alike in groupby(rivals, figures["bar"]["comparisons"].get):
            yield _likeness(figures, listed([*alike]), comparison)
    else:
        yield "Which is more like a person cannot be judged here."
        yield from (_strength(figures, rival) for rival in rivals)
    if not figures["compared_with"]:
        yield "Those are simpler models, for scale. Name another with --baseline."


def _likeness(figures: Figures, rival: str, comparison: dict[str, list[str]]) -> str:
    model = figures["model"]
    closer, further = (listed([TOPICS[check] for check in comparison[side]]) for side in ("closer", "further"))
    if closer and further:
        return f"Neither is better in all: {model} is more like people than {rival} in {closer}, and less in {further}."
    if closer:
        return f"{model} is better than {rival}: it is more like people in {closer}."
    if further:
        return f"{model} is worse than {rival}: it is less like people in {further}."
    fights = figures["judges"]["clips"]["fight"]["clips"]
    if fights < THIN:
        return f"Too few fights to rank {model} against {rival}: it takes {THIN}."
    doubt = f" Only a large one would show in {fights} fights." if fights < PLENTY_OF_FIGHTS else ""
    return f"No clear difference between {model} and {rival}.{doubt}"


def _strength(figures: Figures, rival: str) -> str:
    matches, rates = figures["matches"], {name: figures["gym"][name]["win_rate"] for name in (figures["model"], rival)}
    stronger, weaker = sorted(rates, key=lambda name: -rates[name])
    shares = f"{amount(rates[stronger], '%')} and {amount(rates[weaker], '%')} of {counted(matches, 'gym match')}"
    if fisher_exact([[round(rate * matches), round((1 - rate) * matches)] for rate in rates.values()]).pvalue < 0.05:
        return f"{stronger} is stronger than {weaker}, which need not be more human: they win {shares}."
    return f"No clear difference in strength between {stronger} and {weaker}: they win {shares}."


def _giveaways(figures: Figures) -> Iterator[str]:
    """The missed checks first. A judge that only guessed has nothing to tell."""
    checks, found = _checks(figures), []
    words = {"error": ("aims too well", "aims too loosely"), "energy": ("turns too gently", "turns too hard")}
    for name, check in sorted(checks.items(), key=lambda item: item[1]["met"]):
        if name in words and not check["met"]:
            times = amount(check["value"], CHECKS[name].unit)
            found.append(f"It {words[name][check['value'] > 1]}: its {TOPICS[name]} is {times} people's.")
        elif name in JUDGED_BARS and check["interval_95"][0] > 0.5:
            rate_hz = figures["judges"]["clips"]["fight"]["rate_hz"]
            found += [tells.describe(tell, rate_hz) for tell in check["tells"][:2]] or [
                f"No one habit in {TOPICS[name]}: the judge adds up small differences."
            ]
    yield from found or ["Nothing that these checks could find in these fights."] * bool(checks)


def _caveats(figures: Figures) -> Iterator[str]:
    if figures["judges"]:
        yield from _provenance(figures)
        yield from _harder_judges(figures)
    for name, check in _checks(figures).items():
        if not check["met"] and known_by_mouse(figures, name):
            yield "There is one player, so the judge of aim knows their mouse, and would spot another person too."
        elif not check["met"] and (people := people_score(figures, name)) and not BARS[name].admits(people["auc"]):
            yield f"Other people miss the bar on {TOPICS[name]} too, so it is a hard one for these recordings."
    if figures["verdict"]["result"] == "pass" and _checks(figures)["view"]["clips"] < PLENTY_OF_FIGHTS:
        yield f"A judge is lenient with under {PLENTY_OF_FIGHTS} fights to learn from. More play is a harder test."
    drills = figures["drills"][figures["model"]]
    if missed := sum(not bar.admits(drills[name]) for name, bar in DRILL_BARS.items()):
        yield f"In the aiming drills, it misses {missed} of the {len(DRILL_BARS)} bars for a skilled bot."
    if figures["matches"] < THIN:
        yield f"The gym and the drills had only {counted(figures['matches'], 'bot')} each, so their figures are thin."
    if figures["judges"]:
        yield (
            "The judges are programs, and see only aim, trigger, jump and movement keys: not routes, tactics or other "
            "buttons. To ask people, run sparring demo spot."
        )
    else:
        yield "The gym and the drills are simulations, and not your game."


def people_score(figures: Figures, check: str) -> Figures | None:
    """What the judge of this check makes of other people."""
    fights = figures["judges"]["clips"]["fight"]
    judge = "new_players" if check == "view" and fights["players"] > 1 else "statistics"
    score: Figures | None = fights["contestants"].get(PEOPLE, {}).get(check, {}).get(judge)
    return score


def _provenance(figures: Figures) -> Iterator[str]:
    learned = figures["learned"]
    if learned[figures["model"]] == "yes":
        yield (
            "The model may have learned these fights, which flatters it. It was trained on these recordings, and "
            "they hold too little other play to judge."
        )
    elif learned[figures["model"]] == "unknown":
        yield "This bundle does not list its training play. The figures hold if you kept these recordings out of it."
    for rival in figures["compared_with"]:
        if learned[rival] == "yes":
            yield f"{rival} was trained on these recordings, which favours it."


def _harder_judges(figures: Figures) -> Iterator[str]:
    """The one that sets the bot furthest apart from other people, of those that clearly do."""
    gaps = [
        (gap, ours["auc"], theirs["auc"], kind, aspect, judge)
        for kind, clips in figures["judges"]["clips"].items()
        for aspect in ASPECTS
        for judge in JUDGES
        if (ours := clips["contestants"][figures["model"]].get(aspect, {}).get(judge))
        and (theirs := clips["contestants"].get(PEOPLE, {}).get(aspect, {}).get(judge))
        and (gap := ours["interval_95"][0] - max(theirs["interval_95"][1], 0.5)) > 0
    ]
    if gaps:
        _, auc, peoples, kind, aspect, judge = max(gaps)
        yield (
            f"It still stands out more than a stranger does. By {ASPECTS[aspect]} in {KINDS[kind]}, {JUDGES[judge]} "
            f"spots it {amount(auc, '%')} of the time, and other people {amount(peoples, '%')}."
        )
