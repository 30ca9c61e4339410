"""Running the programs that read what is in deploy/."""

import os
import subprocess
from pathlib import Path

from tests.support.tools import program

DEPLOY = Path(__file__).parents[2] / "deploy"


def run(name, *arguments, fails=False, env=None):
    """What the program printed: its complaint, if it is meant to fail."""
    command = [program(name), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), timeout=120)
    assert bool(result.returncode) == fails, result.stdout + result.stderr
    return result.stderr if fails else result.stdout
