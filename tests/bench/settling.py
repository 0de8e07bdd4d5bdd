"""The processor time in which a pile of 12 objects comes to rest.

    /usr/bin/python3 tests/bench/settling.py [MODEL...]

A dry run drops ten piles of the models, each fitted to 10 cm, on a table in an area of 30 by 30 cm.
The time is the client's own, and includes reading the models and cutting them into convex pieces.
By default the models are the parts of the bin-picking example. Fails over a second a pile.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "service"))
from harness import BIN, ROOT  # noqa: E402
from rig import fresh_daemon  # noqa: E402

PILES = 10


def main():
    models = [str(Path(name).resolve()) for name in sys.argv[1:]]
    clutter = {"models": models or str(ROOT / "examples/bin_picking/parts"), "fit": 0.1}
    clutter |= {"count": 12, "area": [[-0.15, -0.15], [0.15, 0.15]]}
    table = {"shape": "box", "scale": [3, 0.1, 3], "position": [0, -0.05, 0]}
    script = {"scene": {"nodes": {"table": table}}, "clutter": clutter, "random": {"frames": PILES}}
    with fresh_daemon() as daemon:
        command = [BIN / "farframe", "capture", "-", "--dry-run", "--server", daemon.url]
        subprocess.run(
            command, input=json.dumps(script).encode(), stdout=subprocess.PIPE, check=True
        )
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = (usage.ru_utime + usage.ru_stime) / PILES
    print(f"{seconds:.2f} s a pile")
    return seconds > 1


if __name__ == "__main__":
    sys.exit(int(main()))
