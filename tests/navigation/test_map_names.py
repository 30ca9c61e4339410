"""What a map is called, and what its file is called in an error."""

import gzip

import pytest

from sparring.errors import SparringError
from sparring.navigation.maps import load_map
from tests.navigation.game_files import Floor, area_json, quake_aas

HALL = [Floor(0, 128, onto=(2,)), Floor(128, 256, onto=(1,))]


@pytest.mark.parametrize("suffix", [".nav.json.gz", ".NAV.JSON", ".json.gz", ".json", ".nav"])
def test_a_map_is_named_without_its_files_suffixes(tmp_path, suffix):
    path = tmp_path / f"de_hall.v2{suffix}"
    path.write_bytes(gzip.compress(area_json(HALL)) if suffix.endswith(".gz") else area_json(HALL))
    assert load_map(str(path)).name == "de_hall.v2"


def test_another_engine_is_refused_for_any_games_file(tmp_path):
    (tmp_path / "hall.aas").write_bytes(quake_aas(HALL))
    with pytest.raises(SparringError, match="a game's navigation file has `engine=source`"):
        load_map(f"{tmp_path / 'hall.aas'}?engine=unity")
