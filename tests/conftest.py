import os
from pathlib import Path

import pytest
from hypothesis import settings

from sparring_bench.server import local_server

if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # each worker has one core, and PyTorch's threads spin

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def url():
    """A real server process with both bundled models, shared by every test that leaves it as it found it."""
    with local_server("--model", "compact", "--model", "paper") as (address, _):
        yield address


@pytest.fixture(scope="session")
def quakeworld():
    folder = Path(os.environ.get("SPARRING_DATA", Path(__file__).parents[2] / "shared" / "data")) / "quakeworld"
    if not folder.is_dir():
        pytest.skip(f"the QuakeWorld tables are not at {folder}; SPARRING_DATA names their parent folder")
    return folder
