"""Tests that need a program which not every machine has."""

import os
import shutil

import pytest


def lacking(reason):
    """Skip the test, except in CI, which installs everything and so must run everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    """The program's path."""
    return shutil.which(name) or lacking(f"{name} is not on PATH")
