import pytest

from tests.models.walks import write_halls


@pytest.fixture(scope="module")
def halls(tmp_path_factory):
    """The value for --map. Prepared maps stay out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
        yield write_halls(tmp_path_factory.mktemp("halls"), "unreal")
