"""The recorded play and the meshes, which lie outside the repository."""

import os
from pathlib import Path

from tests.support.tools import lacking

DATA = Path(os.environ.get("SPARRING_DATA", Path(__file__).parents[3] / "shared" / "data"))


def data_folder(name, content):
    if not (DATA / name).is_dir():
        lacking(f"{content} are not at {DATA / name}; SPARRING_DATA names their parent folder")
    return DATA / name
