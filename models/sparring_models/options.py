"""What the commands that make and measure models have in common."""

from pathlib import Path

import click

EXISTING = click.Path(exists=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
