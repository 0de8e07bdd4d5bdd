import pytest
from harness import Daemon


@pytest.fixture(scope="session")
def ff(tmp_path_factory):
    """One daemon for all the tests that leave it as they found it."""
    with Daemon(tmp_path_factory.mktemp("store")) as daemon:
        yield daemon
