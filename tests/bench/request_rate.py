"""The fixed cost of a render: 1x1 pictures of an empty scene against /healthz, on one connection.

    /usr/bin/python3 tests/bench/request_rate.py [--seconds 2]

Fails if a render's rate is under a twentieth of the probe's.
"""

import argparse
import sys
import time

from rig import Line, fresh_daemon

LEAST_RATIO = 1 / 20


def rate(line, message, seconds):
    line.exchange(message)
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        line.exchange(message)
        count += 1
    return count / elapsed


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=2, help="for each kind of request")
    seconds = parser.parse_args().seconds
    request = {"scene": {"nodes": {}}, "camera": {"width": 1, "height": 1}}
    renders = {
        "colour as PNG": request,
        "raw depth": request | {"outputs": {"depth": "raw"}},
        "stored scene": request | {"scene": "empty"},
    }
    with fresh_daemon() as daemon:
        daemon.request("PUT", "/v1/scenes/empty", request["scene"]).ok()
        line = Line(daemon)
        probes = rate(line, Line.message("GET", "/healthz"), seconds)
        print(f"{'/healthz':14} {probes:8.0f} a second")
        worst = 1
        for name, body in renders.items():
            rendered = rate(line, Line.message("POST", "/v1/render", body), seconds)
            print(f"{name:14} {rendered:8.0f} a second, 1/{probes / rendered:.1f} of /healthz")
            worst = min(worst, rendered / probes)
    return worst < LEAST_RATIO


if __name__ == "__main__":
    sys.exit(main())
