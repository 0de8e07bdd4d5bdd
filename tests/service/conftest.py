import os

import pytest
from harness import Daemon
from puppet import metric


@pytest.fixture(scope="session")
def ff(tmp_path_factory):
    """One daemon for all the tests that leave it as they found it."""
    with Daemon(tmp_path_factory.mktemp("store")) as daemon:
        yield daemon
        assert metric(daemon, "import_crashes_total") == 0


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """A daemon for each FARFRAME_DRAW_PATH, on one store."""
    store = tmp_path_factory.mktemp("paths")

    def start(path):
        return Daemon(store, "--workers=1", env=os.environ | {"FARFRAME_DRAW_PATH": path})

    with start("gpu") as gpu, start("software-gl") as plain, start("software") as filled:
        yield {"gpu": gpu, "software-gl": plain, "software": filled}
