"""Maps that are vast, scattered or finely cut get a result or a refusal, in bounded memory."""

import subprocess
import sys

import numpy as np
import pytest

from sparring.navigation.maps import load_map
from tests.navigation.levels import obj_text, room
from tests.support.data import data_folder

FLOOR = room(0, 0, 20, 20)
CAPPED_LOAD = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
from sparring.errors import SparringError
from sparring.navigation.maps import load_map
try:
    level = load_map(sys.argv[1])
    print(f"loaded at {level.frame.units_per_metre:g} a metre")
except SparringError as error:
    print(error)
"""


def tiles(size, pitch):
    return [room(20 + x * pitch, y * pitch, 20 + x * pitch + size, y * pitch + size) for x, y in np.ndindex(100, 100)]


def disc(dent):
    angles = np.linspace(0, 2 * np.pi, 10_001)[:-1]
    radii = 20 - dent * (np.arange(len(angles)) % 2)
    return "", np.column_stack([radii * np.cos(angles), radii * np.sin(angles), 0 * angles])


CASES = {
    "a stray face": (lambda: [FLOOR, room(1e5, 1e5, 1e5 + 2, 1e5 + 2)], "loaded at 1 "),
    "a face far overhead": (lambda: [FLOOR, room(0, 0, 2, 2, 1e5)], "loaded at 1 "),
    "a stray wall": (lambda: [FLOOR, ("", [(1e5, 0, 0), (1e5, 9, 0), (1e5, 9, 3)])], "loaded at 1 "),
    "a stray vertex": (lambda: [FLOOR, ("", [(0, 0, 0), (20, 0, 0), (0, -1e5, 0)])], "face is 100,000 m across"),
    "tiny tiles": (lambda: [FLOOR, *tiles(0.01, 0.01)], "loaded at 1 "),
    "specks": (lambda: [FLOOR, *tiles(0.05, 1)], "loaded at 1 "),
    "stepping stones": (lambda: tiles(0.5, 1), "separate patches of floor"),
    "a pile": (lambda: [FLOOR, *tiles(0.02, 0.0013)], "piled up"),
    "a tower": (lambda: [room(0, 0, 3, 3, 3 * storey) for storey in range(10_000)], "too detailed"),
    "a disc": (lambda: [disc(0)], "loaded at 1 "),
    "a star": (lambda: [disc(10)], "has 10,000 corners"),
    "a long diagonal": (lambda: [("", [(0, 0, 0), (3000, 3000, 0), (3000, 3003, 0), (0, 3, 0)])], "loaded at 1 "),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
@pytest.mark.parametrize("case", CASES)
def test_an_odd_file_gets_a_result_or_a_refusal_within_2_gb(tmp_path, monkeypatch, case):
    rooms, outcome = CASES[case]
    (tmp_path / "odd.obj").write_text(obj_text(rooms()))
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread reserves address space
    command = [sys.executable, "-W", "error", "-c", CAPPED_LOAD, tmp_path / "odd.obj"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert outcome in done.stdout, done.stderr


def test_a_stray_face_leaves_sight_on_the_rest_as_it_was(load):
    rooms = [room(0, 0, 20, 4), room(0, 4, 4, 20)]
    alone, strayed = load(rooms).patches, load([*rooms, room(1e5, 1e5, 1e5 + 4, 1e5 + 4)]).patches
    assert strayed.sight[np.ix_(*[strayed.points[:, 0] < 99] * 2)].sum() == alone.sight.sum() < alone.sight.size


@pytest.mark.slow
def test_a_town_of_500_m_loads_in_metres_with_wider_cells():
    level = load_map(str(data_folder("maps", "other people's maps") / "floors_City.obj"))
    assert level.frame.units_per_metre == 1
    assert len(level.cells.points) <= 150_000
    assert len(level.patches.points) <= 4000
    assert np.isfinite(level.cells.toward(np.array([0]), level.cells.length_m)[0]).all()
