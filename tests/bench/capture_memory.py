"""Whether a capture's memory stays flat: 50,000 views against a tenth as many.

    /usr/bin/python3 tests/bench/capture_memory.py [--views N]

Each run writes a COCO dataset of tiny random views, with random materials, through a fresh daemon.
Memory is the peak resident size, read while the client runs. Fails if the client's grows by more
than a tenth.
"""

import argparse
import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "service"))
from harness import BIN  # noqa: E402
from rig import fresh_daemon, memory_of  # noqa: E402

MOST_GROWTH = 1.1
SCRIPT = {
    "scene": {"nodes": {"box": {"shape": "box", "class": 1}}, "ambient": [1, 1, 1]},
    "camera": {"width": 16, "height": 16},
    "effects": {"antialias": "none"},
    "randomize": {"materials": True},
    "dataset": "coco",
}


def measure(views):
    """The peak MiB of the client, the daemon and the largest worker."""
    with fresh_daemon() as daemon, tempfile.TemporaryDirectory() as folder:
        Path(folder, "script.json").write_text(json.dumps(SCRIPT | {"random": {"frames": views}}))
        command = [BIN / "farframe", "capture", "script.json", "-q", "-o", "out", "-s", daemon.url]
        # A child's own account of its peak would include the memory of this process.
        with subprocess.Popen(command, cwd=folder) as client:
            while client.poll() is None:
                with contextlib.suppress(IndexError):  # it has just ended
                    peak = memory_of(client.pid, "VmHWM")
                time.sleep(0.01)
        assert client.returncode == 0
        assert len(json.loads(Path(folder, "out/annotations.json").read_text())["images"]) == views
        workers = daemon.request("GET", "/v1/info").json()["workers"]
        worker_peak = max(memory_of(worker["pid"], "VmHWM") for worker in workers)
        return peak, memory_of(daemon.process.pid, "VmHWM"), worker_peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--views", type=int, default=50_000)
    views = parser.parse_args().views
    few, many = measure(views // 10), measure(views)
    print(f"{'peak MiB':8} {views // 10:>8} {views:>8}   ratio")
    for name, before, after in zip(["client", "daemon", "worker"], few, many):
        print(f"{name:8} {before:8.1f} {after:8.1f} {after / before:7.2f}")
    return many[0] / few[0] > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(int(main()))
