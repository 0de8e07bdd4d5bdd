"""The time from stream.update to its frame, idle and beside a bulk job.

    /usr/bin/python3 tests/bench/stream_latency.py [--model FILE] [--size 640x480] [--updates 200]

The measure is the idle frames' own render and encode time. Fails if the median is over 1.2 times
that when idle, or 3 times that beside the job.
"""

import argparse
import json
import random
import socket
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from rig import Line, fresh_daemon, upload_model

# isort: split
from sockets import Connection, Socket, rpc

MOST_IDLE, MOST_BUSY = 1.2, 3
WARM_UP = 10
BULK_VIEWS = 50000
SHAPES = ["box", "sphere", "cylinder", "cone", "capsule"]


def shapes():
    nodes = {
        f"n{index}": {
            "shape": SHAPES[index % 5],
            "position": [index % 6 * 1.3, 0, index // 6 * 1.3],
        }
        for index in range(36)
    }
    return {"nodes": nodes}


def turned(azimuth):
    return {"camera": {"orbit": {"azimuth": azimuth}}}


@contextmanager
def bulk_job(daemon, request):
    """Keeps every worker busy, with a client that reads as fast as it can."""
    views = [turned(index / 7) for index in range(BULK_VIEWS)]
    with Connection(daemon, Line.message("POST", "/v1/render", request | {"views": views})) as job:
        assert job.socket.recv(1 << 20).startswith(b"HTTP/1.1 200")

        def read():
            with suppress(ConnectionResetError):
                while job.socket.recv(1 << 20):
                    pass

        reader = threading.Thread(target=read)
        reader.start()
        try:
            yield
            assert reader.is_alive(), "the bulk job ended too soon"
        finally:
            job.socket.shutdown(socket.SHUT_RDWR)
            reader.join()


def measure(daemon, request, updates):
    """Milliseconds of each update: until its frame, and in rendering and encoding."""
    chance, rows = random.Random(1), []
    with Socket(daemon) as client:
        client.call("stream.start", **request)
        seq = client.frame().header["seq"]
        for index in range(1, WARM_UP + updates + 1):
            time.sleep(chance.uniform(0, 0.02))  # so as not to fall in step with the bulk job
            start = time.perf_counter()
            client.post(rpc("stream.ack", seq=seq), rpc("stream.update", **turned(index * 3)))
            header = client.frame().header
            waited = (time.perf_counter() - start) * 1000
            assert header["update"] == index and "error" not in header, json.dumps(header)
            seq = header["seq"]
            rows.append((waited, header["stats"]["render_ms"] + header["stats"]["encode_ms"]))
    return np.array(rows[WARM_UP:]).T


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", type=Path, help="by default 36 shapes")
    parser.add_argument("--size", default="640x480")
    parser.add_argument("--updates", type=int, default=200)
    options = parser.parse_args()
    width, height = map(int, options.size.split("x"))
    camera = {"width": width, "height": height}
    request = {"scene": "live", "camera": camera, "outputs": {"color": "jpeg"}}
    with fresh_daemon() as daemon:
        scene = shapes()
        if options.model:
            scene = {"nodes": {"model": {"asset": upload_model(daemon, options.model)["id"]}}}
        daemon.request("PUT", "/v1/scenes/live", scene).ok()
        idle, work = measure(daemon, request, options.updates)
        with bulk_job(daemon, request):
            busy, _ = measure(daemon, request, options.updates)
    unit, missed = np.median(work), False
    print(f"{'render and encode':18} median {unit:7.2f} ms")
    for name, waits, most in [("idle", idle, MOST_IDLE), ("beside a bulk job", busy, MOST_BUSY)]:
        median, tail = np.percentile(waits, [50, 99])
        print(
            f"{name:18} median {median:7.2f} ms ({median / unit:.2f}x, at most {most}x), ", end=""
        )
        print(f"99th percentile {tail:.2f} ms")
        missed |= median > most * unit
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
