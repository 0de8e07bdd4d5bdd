"""Videos as ffmpeg reads them, and scenes to film."""

import json
import subprocess

import numpy as np

BALL = {"nodes": {"ball": {"shape": "sphere", "material": {"color": "#d04020"}}}}
BOX = {"nodes": {"box": {"shape": "box", "material": {"color": "#40a060"}}}}
SIZE = {"width": 96, "height": 64}


def probe(path):
    """What the one stream says of itself, with the file's `duration` and its `packets`."""
    words = "ffprobe -v error -of json -show_streams -show_format -show_packets".split()
    found = json.loads(subprocess.check_output([*words, path]))
    (stream,) = found["streams"]
    duration = float(found["format"].get("duration", 0))
    return stream | {"duration": duration, "packets": found["packets"]}


def decode(path, width=SIZE["width"], height=SIZE["height"], *before):
    """RGBA pictures. Only libvpx's decoder reads a WebM's alpha."""
    is_webm = path.read_bytes()[:4] == b"\x1aE\xdf\xa3"
    command = ["ffmpeg", "-v", "error", *before, *["-c:v", "libvpx-vp9"] * is_webm, "-i", path]
    command += "-fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int".split()
    command += "-f rawvideo -pix_fmt rgba -".split()
    done = subprocess.run(command, capture_output=True, check=True)
    assert not done.stderr, done.stderr
    return np.frombuffer(done.stdout, "u1").reshape(-1, height, width, 4)


def psnr(picture, truth):
    error = np.mean((picture[..., :3].astype("f4") - truth[..., :3]) ** 2)
    return 10 * np.log10(255**2 / max(error, 1e-9))


def around(count, step=6):
    return [{"camera": {"orbit": {"azimuth": step * index}}} for index in range(count)]


def grey(level):
    return {"effects": {"background": "#" + f"{level:02x}" * 3}}
