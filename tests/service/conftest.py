import pytest
from backends import BackendDaemon
from bucket_kit import Bucket, minio_server
from puppet import metric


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
