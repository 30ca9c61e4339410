from click.testing import CliRunner

from sparring.cli import main


def sparring(*arguments, fails=False):
    """Run a command in this process, and return what it printed. A failure must be a message, not a traceback."""
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output
