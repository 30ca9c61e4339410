import pytest

from sparring.navigation.maps import load_map
from tests.navigation.levels import obj_text, town
from tests.support.data import data_folder


@pytest.fixture(scope="module", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
        yield


@pytest.fixture(scope="module")
def town_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("town") / "town.obj"
    path.write_text(obj_text(town()))
    return path


@pytest.fixture(scope="module")
def level(town_file):
    return load_map(f"{town_file}?engine=godot")


@pytest.fixture
def load(tmp_path):
    """A map from rooms, OBJ text or a .nav file's bytes."""

    def load(content, settings="engine=godot"):
        if isinstance(content, bytes):
            (tmp_path / "made.nav").write_bytes(content)
            return load_map(str(tmp_path / "made.nav"))
        (tmp_path / "made.obj").write_bytes((content if isinstance(content, str) else obj_text(content)).encode())
        return load_map(f"{tmp_path / 'made.obj'}?{settings}")

    return load


@pytest.fixture(scope="session")
def nav_folder():
    return data_folder("nav", "the Counter-Strike meshes")
