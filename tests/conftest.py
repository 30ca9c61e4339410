import os

import pytest
from hypothesis import settings

from sparring.local import local_server
from tests.support.data import data_folder
from tests.support.seeds import SEED

if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # each worker has one core, and PyTorch's threads spin

settings.register_profile("seeded", derandomize=not SEED, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if SEED:
        config.option.hypothesis_seed = SEED


@pytest.fixture(scope="session")
def url():
    """A real server process with both bundled models, shared by every test that leaves it as it found it."""
    with local_server("--model", "compact", "--model", "paper") as (address, _):
        yield address


@pytest.fixture(scope="session")
def counterstrike():
    return data_folder("counterstrike", "the Counter-Strike tables")


@pytest.fixture(scope="session")
def quakeworld():
    return data_folder("quakeworld", "the QuakeWorld tables")
