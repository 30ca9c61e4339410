"""Whatever the last release offered is still offered. docs/stability.md makes the promise."""

import json
from pathlib import Path

import pytest

from tests.release import interface

RELEASED = json.loads((Path(__file__).parents[1] / "fixtures" / "release" / "interface.json").read_text())


def test_every_released_command_flag_and_variable_is_still_there():
    assert not {*RELEASED["flags"]} - {*interface.flags()}


@pytest.mark.parametrize(("key", "options"), [("metrics", []), ("workers' metrics", ["--workers", "2"])])
def test_every_released_series_is_still_reported(key, options):
    assert not {*RELEASED[key]} - {*interface.metrics(*options)}


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_a_released_signature_has_gained_only_optional_parameters(name):
    released, now = RELEASED["signatures"][name], interface.signatures()[name]
    assert now[: len(released)] == released
    assert not [added for added in now[len(released) :] if added.endswith("= required")]
