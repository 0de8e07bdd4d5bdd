import contextlib
import re

import pytest
from backends import BackendDaemon
from browsers import Chromium, Firefox
from bucket_kit import Bucket, minio_server
from puppet import metric
from viewer_kit import address_of, tiles


def shared_daemon(tmp_path_factory, backend):
    with BackendDaemon(tmp_path_factory.mktemp("store"), backend) as daemon:
        yield daemon
        assert metric(daemon, "import_crashes_total") == 0


@pytest.fixture(scope="session")
def cpu(tmp_path_factory):
    yield from shared_daemon(tmp_path_factory, "cpu")


@pytest.fixture(scope="session")
def gl(tmp_path_factory):
    yield from shared_daemon(tmp_path_factory, "gl")


@pytest.fixture(scope="module", autouse=True)
def backend(request):
    """The name that ON_BOTH_BACKENDS gives, or else cpu."""
    return getattr(request, "param", "cpu")


@pytest.fixture(scope="module")
def ff(request, backend):
    """That back end's one daemon, for all the tests that leave it as they found it."""
    return request.getfixturevalue(backend)


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with minio_server(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture
def bucket(minio, tmp_path):
    return Bucket(minio, tmp_path)


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    with contextlib.closing(Chromium(tmp_path_factory.mktemp("chromium"))) as browser:
        yield browser


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    with contextlib.closing(Firefox(tmp_path_factory.mktemp("firefox"))) as browser:
        yield browser


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    """No script of the page may fail, and its policy may block nothing."""
    browser = request.getfixturevalue(request.param)
    yield browser
    complaints = browser.complaints()
    browser.visit("about:blank")
    assert [each for each in complaints if not re.search("Failed to load|WebSocket", each)] == []


@pytest.fixture
def page(ff, browser):
    """The viewer, with the tiles."""
    return browser.open(address_of(ff, "tiles.glb", tiles()))


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write
