"""A real daemon whose workers fail on cue; tests/puppet/puppet.c lists the cues."""

import contextlib
import http.client
import json
import os
import resource
import shutil
import signal
import time
from pathlib import Path

from harness import BIN, FRAMES_TYPE, PATIENCE, Daemon, split_frames


def until(condition):
    """Waits for a true value, and returns it."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return value


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


def memory_bytes(pid, field):
    """One of the kernel's figures for a process, such as VmRSS."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024


def worker_pids(daemon):
    return [worker["pid"] for worker in daemon.request("GET", "/v1/info").json()["workers"]]


@contextlib.contextmanager
def workers_held(nodes):
    """Meanwhile, a render stays on the node that took it."""
    pids = [pid for node in nodes for pid in worker_pids(node)]

    def send(number):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    try:
        yield lambda: send(signal.SIGSTOP)
    finally:
        send(signal.SIGCONT)


def metric(daemon, name):
    """The sum of its series."""
    lines = daemon.request("GET", "/metrics").ok().body.decode().splitlines()
    series = [line.split() for line in lines if line.startswith("farframe_")]
    return sum(float(value) for key, value in series if key.split("{")[0] == f"farframe_{name}")


def view(mark, *cues, seconds=0):
    """A view whose depth is `mark` everywhere."""
    patch = {"patch": {"nodes": {cue: {} for cue in cues}}} if cues else {}
    return {"camera": {"eye": [mark, seconds, 0]}} | patch


def job(*views, side=4, **fields):
    camera = {"width": side, "height": side, "eye": [0, 0, 0], "target": [0, 0, -1]}
    request = {"scene": {}, "camera": camera, "views": views, "outputs": {"depth": "raw"}}
    return request | fields


def marks(frames):
    """Each frame's mark, or the code of its error."""
    found = []
    for index, frame in enumerate(frames):
        assert frame.header["view"] == index
        if "error" in frame.header:
            found.append(frame.header["error"]["code"])
        else:
            assert frame["depth"].min() == frame["depth"].max()
            found.append(frame["depth"][0, 0])
    return found


class Pending:
    """A render request that has been sent, with nothing of its reply read."""

    def __init__(self, daemon, request):
        self.connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=PATIENCE)
        self.connection.request("POST", "/v1/render", json.dumps(request), {"Accept": FRAMES_TYPE})

    def marks(self):
        response = self.connection.getresponse()
        body = response.read()
        self.hang_up()
        assert response.status == 200, body
        return marks(split_frames(body))

    def hang_up(self):
        self.connection.close()


class Theatre(Daemon):
    """Without `spares`, a view that waits for its cue keeps later ones waiting."""

    def __init__(self, folder, *flags, workers=1, device="software", spares=False, **popen):
        self.folder = folder
        shutil.copy(BIN / "farframed", folder)
        (folder / "farframe-importer").symlink_to(BIN / "farframe-importer")
        (folder / "farframe-worker").symlink_to(BIN / "../tests/puppet-worker")
        chosen = [f"--device={device}", f"--workers={workers}"] if device else []
        chosen += [] if spares else ["--no-spare-workers"]
        super().__init__(
            folder / "store",
            *chosen,
            *flags,
            executable=folder / "farframed",
            env=os.environ | {"PUPPET_FOLDER": str(folder)},
            **popen,
        )

    def start(self, request):
        return Pending(self, request)

    def play(self, request):
        return self.start(request).marks()

    def log(self):
        """(pid, mark) of each view that a worker has started."""
        lines = (self.folder / "log").read_text().split("\n")[:-1]
        return [tuple(map(int, line.split())) for line in lines]

    def started(self):
        return [mark for _, mark in self.log()]

    def worker_of(self, mark):
        """Waits until that view has been started."""
        return until(lambda: [pid for pid, seen in self.log() if seen == mark])[-1]

    def threads_of(self, pid):
        """What a worker that waits may draw with; None before it has asked."""
        path = self.folder / f"{pid} threads"
        return int(path.read_text()) if path.exists() and path.stat().st_size else None

    def go(self):
        (self.folder / "go").touch()

    def wait_until_idle(self):
        until(lambda: metric(self, "queued_views") == metric(self, "frame_bytes") == 0)


def cap_memory(pid, more):
    cap = memory_bytes(pid, "VmData") + more
    resource.prlimit(pid, resource.RLIMIT_DATA, (cap, cap))
