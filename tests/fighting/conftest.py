import pytest

from sparring.local import local_server
from tests.fighting.levels import LEVELS
from tests.navigation.levels import obj_text


@pytest.fixture(params=[30, pytest.param(64, marks=pytest.mark.slow)], ids="{} Hz".format)
def rate(request):
    return request.param


@pytest.fixture(scope="session")
def map_url(tmp_path_factory):
    """A server with every one of LEVELS."""
    folder, options = tmp_path_factory.mktemp("levels"), []
    for name, rooms in LEVELS.items():
        (folder / f"{name}.obj").write_text(obj_text(rooms))
        options += ["--map", f"{folder / name}.obj?engine=godot"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        with local_server(*options) as (address, _):
            yield address
