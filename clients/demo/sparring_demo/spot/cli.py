"""`sparring demo spot` and `sparring demo guesses`."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sparring.cli import server_options
from sparring.errors import SparringError
from sparring.logs import log_to_stderr
from sparring.settings import Settings
from sparring_models.options import EXISTING
from sparring_models.recordings.options import Logs, log_options

if TYPE_CHECKING:
    from sparring_demo.spot.quiz import Quiz

GUESSES, SECONDS = "guesses.jsonl", 3.0

guesses_option = click.option(
    "--guesses", type=click.Path(dir_okay=False, path_type=Path), default=GUESSES,
    help="The file that Spot the bot adds its viewers' guesses to.",
)  # fmt: skip


@click.command()
@click.argument("recordings", type=EXISTING, nargs=-1, required=True)
@click.option(
    "--identity",
    help="Who the bot is.  [default: each fight's player, or else their group, or else the model's default]",
)
@click.option("--seconds", type=click.FloatRange(1, 10), default=SECONDS, help="The length of a replay.")
@guesses_option
@log_options
@server_options
def spot(
    recordings: tuple[Path, ...], identity: str | None, seconds: float, guesses: Path, logs: Logs, **options: Any
) -> None:
    """Ask people to tell a bot from the players in RECORDINGS.

    A viewer watches short first-person replays, in half of which the first --model aims in the person's place. For
    viewers on other machines or phones, add --host 0.0.0.0 and a --token.
    """
    from sparring.aim.bundle import load_bundle
    from sparring.aim.styles import Styles
    from sparring_demo.browser import serve_with_page
    from sparring_demo.spot.fights import find_fights
    from sparring_demo.spot.guesses import append, read_questions
    from sparring_demo.spot.quiz import FEWEST, Quiz

    log_to_stderr(options["log_format"])
    settings = Settings(**options)
    bundle = load_bundle(settings.models[0])
    if identity is not None:
        Styles(bundle.manifest).check(identity)
    if guesses.exists():
        read_questions(guesses)
    fights = find_fights(logs.read(recordings), seconds, bundle.manifest)
    quiz = Quiz(lambda: fights, bundle, identity, seconds, guesses)
    if (count := quiz.about()["fights"]) < FEWEST:
        raise SparringError(
            f"Spot the bot needs {FEWEST} fights, and these recordings have {count}. A fight has a shot, and one "
            f"target for over {seconds:g} s who is in sight for half of that. Record more play, or try fewer "
            "--seconds"
        )
    append(guesses, [])  # a file that cannot be written fails now, and not at the first viewer
    serve_with_page(settings, quiz, "spot")


def own_duels(settings: Settings, guesses: Path) -> "Quiz":
    """The quiz beside the duel, on whatever the server has recorded so far."""
    from sparring.aim.bundle import load_bundle
    from sparring_demo.spot.fights import Journals
    from sparring_demo.spot.quiz import Quiz

    bundle = load_bundle(settings.models[0])
    fights = Journals(settings.record, SECONDS, bundle.manifest).fights if settings.record else list
    return Quiz(fights, bundle, None, SECONDS, guesses)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path), default=GUESSES)
def guesses(file: Path) -> None:
    """Score the guesses that Spot the bot has saved in FILE, for everyone and for each viewer."""
    from sparring_demo.spot.guesses import Contest, Question, read_questions
    from sparring_demo.spot.score import score

    contests: dict[Contest, dict[str, list[Question]]] = defaultdict(lambda: defaultdict(list))
    for question in read_questions(file):
        if question.guess:
            contests[question.contest][question.viewer_key].append(question)
    if not contests:
        click.echo(f"{file} has no guesses yet.")
    for (model, version, identity, seconds), viewers in contests.items():
        everyone = score([question for theirs in viewers.values() for question in theirs])
        click.echo(f"{model} {version}{f' as {identity}' if identity else ''}, in replays of {seconds:g} s")
        for line in (f"Everyone: {everyone.figures}", everyone.verdict, *everyone.details):
            click.echo(f"  {line}")
        for theirs in viewers.values():
            own = score(theirs)
            click.echo(f"    {theirs[0].viewer}: {own.figures}. {own.verdict.partition(':')[0]}.")
