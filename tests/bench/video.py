"""A live orbit as H.264 against the same orbit as JPEG, and the memory that a long file takes.

    /usr/bin/python3 tests/bench/video.py MODEL [--step 1] [--frames 90] [--jpeg 90]

Two streams of 1280x720 take turns at each pose, `--step` degrees apart. H.264 has the lowest
quality at which the orbit's PSNR in RGB is as high as JPEG's. For that, both have their chroma
interpolated. Latency runs from sending the update until the picture is decoded to RGB; it needs
Debian's python3-av. Fails if H.264 takes more than a fifth of the bytes or 1.5 times the median
latency, or if the daemon's peak memory for a file is over 1.2 times that for one a tenth as long.
"""

import argparse
import sys
import time
from pathlib import Path

import av
import cv2
import numpy as np
from rig import fresh_daemon, memory_of, upload_model

# isort: split
from sockets import Socket, rpc

MOST_BYTES, MOST_LATENCY, MOST_MEMORY = 0.2, 1.5, 1.2
SIZE = {"width": 1280, "height": 720}
# BT.709 in the limited range, from Y, U and V to blue, green and red.
TO_BGR = np.array([[1, 1.8556, 0], [1, -0.1873, -0.4681], [1, 0, 1.5748]]) * 255 / [219, 224, 224]


def exact_bgr(decoded):
    """PyAV's own conversion repeats the chroma and rounds coarsely, which costs up to 1 dB."""
    width, height = SIZE.values()
    planes = decoded.to_ndarray()
    chroma = [
        cv2.resize(half, (width, height)) for half in planes[height:].reshape(2, -1, width // 2)
    ]
    return cv2.transform(
        cv2.merge([planes[:height], *chroma]), np.c_[TO_BGR, -TO_BGR @ [16, 128, 128]]
    )


class Viewer:
    def __init__(self, daemon, request, color):
        self.socket = Socket(daemon)
        self.decoder = av.CodecContext.create("h264", "r")
        self.decoder.thread_count = 1
        self.request = request | {"outputs": {"color": color}}
        self.seq = self.bytes = 0
        self.seconds, self.errors = [], []

    def show(self, view, truth):
        start = time.perf_counter()
        if self.seq:
            self.socket.post([rpc("stream.ack", seq=self.seq), rpc("stream.update", **view)])
        else:
            self.socket.notify("stream.start", **self.request | {"camera": SIZE | view["camera"]})
        frame = self.socket.frame()
        is_h264 = frame.header["planes"][0]["format"] == "h264"
        if is_h264:
            (decoded,) = self.decoder.decode(av.Packet(frame["color"]))
            picture = decoded.to_ndarray(format="bgr24", src_colorspace="ITU709")
        else:
            picture = cv2.imdecode(np.frombuffer(frame["color"], "u1"), cv2.IMREAD_COLOR)
        self.seconds.append(time.perf_counter() - start)
        picture = exact_bgr(decoded) if is_h264 else picture
        self.errors.append(cv2.norm(picture, truth, cv2.NORM_L2SQR) / truth.size)
        self.seq = frame.header["seq"]
        self.bytes += len(frame["color"])

    @property
    def psnr(self):
        return 10 * np.log10(255**2 / np.mean(self.errors))


def race(daemon, request, views, truths, **qualities):
    viewers = [
        Viewer(daemon, request, {"format": name, "quality": quality})
        for name, quality in qualities.items()
    ]
    for view, truth in zip(views, truths):
        for viewer in viewers:
            viewer.show(view, truth)
    for viewer in viewers:
        viewer.socket.close()
    return viewers


def compare(daemon, request, views, jpeg_quality, first_quality):
    frames = (daemon.frames(request | {"camera": SIZE | view["camera"]})[0] for view in views)
    truths = [cv2.cvtColor(frame["color"], cv2.COLOR_RGBA2BGR) for frame in frames]
    tried, quality = {}, first_quality
    while quality not in tried and 0 < quality <= 100:
        jpeg, h264 = tried[quality] = race(
            daemon, request, views, truths, jpeg=jpeg_quality, h264=quality
        )
        quality += -1 if h264.psnr >= jpeg.psnr else 1
    quality = min(key for key, (jpeg, h264) in tried.items() if h264.psnr >= jpeg.psnr)
    jpeg, h264 = tried[quality]
    for name, viewer in (("jpeg", jpeg), (f"h264 of quality {quality}", h264)):
        print(
            f"{name}: {viewer.psnr:.2f} dB, {viewer.bytes / len(views) / 1000:.1f} kB a frame, "
            f"median latency {1000 * np.median(viewer.seconds):.1f} ms"
        )
    return h264.bytes / jpeg.bytes, np.median(h264.seconds) / np.median(jpeg.seconds)


def peak_memory(model, container, frames):
    views = [{"camera": {"orbit": {"azimuth": 7 * index % 360}}} for index in range(frames)]
    request = {"views": views, "camera": {"width": 480, "height": 480}}
    request["outputs"] = {"color": {"format": container, "quality": 100}}
    with fresh_daemon("--max-connection-credit=4M") as daemon:
        request["scene"] = scene_of(daemon, model)
        size = len(daemon.request("POST", "/v1/render", request).ok().body) / (1 << 20)
        peak = memory_of(daemon.process.pid, "VmHWM")
    print(f"{frames} frames, {size:.1f} MiB of {container}: the daemon peaks at {peak:.1f} MiB")
    return peak


def scene_of(daemon, model):
    return {"nodes": {"model": {"asset": upload_model(daemon, model)["id"]}}}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--step", type=float, default=1)
    parser.add_argument("--frames", type=int, default=90)
    parser.add_argument("--jpeg", type=int, default=90, help="its quality")
    parser.add_argument(
        "--h264", type=int, default=90, help="the quality at which the search starts"
    )
    parser.add_argument("--file-frames", type=int, default=800, help="0 leaves the files out")
    options = parser.parse_args()
    views = [{"camera": {"orbit": {"azimuth": options.step * at}}} for at in range(options.frames)]
    with fresh_daemon() as daemon:
        request = {"scene": scene_of(daemon, options.model), "outputs": {"color": "raw"}}
        request["effects"] = {"background": "#808890"}
        size, latency = compare(daemon, request, views, options.jpeg, options.h264)
    print(f"h264 takes {size:.3f} of the bytes, and {latency:.2f} times the latency")
    memory = 0
    for container in ("mp4", "webm") if options.file_frames else ():
        long, short = (
            peak_memory(options.model, container, options.file_frames // part) for part in (1, 10)
        )
        memory = max(memory, long / short)
    sys.exit(int(size > MOST_BYTES or latency > MOST_LATENCY or memory > MOST_MEMORY))


if __name__ == "__main__":
    main()
