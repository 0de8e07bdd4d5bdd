"""Daemons with a chosen back end."""

import pytest
from harness import Daemon

DEVICES = {"cpu": "software", "gl": "0"}

# As a file's `pytestmark`, or on a test: its `backend` and `ff` are each back end in turn.
ON_BOTH_BACKENDS = pytest.mark.parametrize("backend", DEVICES, indirect=True, scope="module")


class BackendDaemon(Daemon):
    """Entering it asserts that every worker has that back end."""

    def __init__(self, data_dir, backend, *flags, **popen):
        self.backend = backend
        super().__init__(data_dir, f"--device={DEVICES[backend]}", *flags, **popen)

    def workers(self):
        return self.request("GET", "/v1/info").ok().json()["workers"]

    def __enter__(self):
        found = {worker["backend"] for worker in self.workers()}
        if found != {self.backend}:
            self.kill()
        assert found == {self.backend}
        return self
