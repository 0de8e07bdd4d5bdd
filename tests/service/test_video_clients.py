"""Videos from the command line, from captures and from Python."""

import farframe
import numpy as np
import pytest
from commandline import CONFLICT, INPUT, PARTIAL, USAGE, FailingProxy, Shell, brick
from gltf_kit import square
from video_kit import BOX, SIZE, around, decode, grey, probe, psnr

CONTAINERS = pytest.mark.parametrize("container", ["mp4", "webm"])
SMALL = ["--size", "96x64", "--background", "white"]


@pytest.fixture
def shell(tmp_path, ff):
    shell = Shell(tmp_path, ff)
    shell.write("brick.stl", brick(high=(4, 2, 1)))
    return shell


@pytest.fixture
def client(ff):
    with farframe.Client(ff.url) as client:
        yield client


def walker(seconds):
    """A square that moves to the right for so long."""
    model = square()
    times = model.accessor([0, seconds], min=[0], max=[seconds])
    sampler = {"input": times, "output": model.accessor([[0, 0, 0], [3, 0, 0]])}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    model.add("animations", samplers=[sampler], channels=[channel])
    return model.glb()


@CONTAINERS
def test_render_makes_a_turntable_from_the_azimuth(shell, container):
    name = f"Spin é.{container.upper()}"
    shell.run("render", "brick.stl", *SMALL, "-o", name, "--frames=4", "--fps=8", "--azimuth=10")
    shell.run("render", "brick.stl", *SMALL, "-o", "second.png", "--azimuth=100")
    pictures = decode(shell.folder / name)
    assert len(pictures) == 4 and probe(shell.folder / name)["duration"] == 0.5
    assert psnr(pictures[1], shell.array("second.png")) > 32 > psnr(pictures[0], pictures[1])


def test_a_request_keeps_its_views_and_each_name_gets_a_file(shell):
    views = [{"name": name} | grey(level) for level in (40, 160) for name in ("left", "right")]
    shell.write("r.json", {"scene": {}, "camera": SIZE, "views": views})
    shell.run("render", "r.json", "-o", "out/{name}.mp4", "--depth", "out/{view:01}.npy")
    assert list(shell.tree()) == ["0.npy", "1.npy", "2.npy", "3.npy", "left.mp4", "right.mp4"]
    np.testing.assert_allclose(
        decode(shell.folder / "out/right.mp4")[:, 0, 0, 0], [40, 160], atol=3
    )


def test_a_lost_connection_does_not_shorten_a_video(shell, ff):
    shell.write("box.json", BOX)
    words = ["render", "box.json", *SMALL, "--frames=20", "--format=mp4", "-o", "-"]
    with FailingProxy(ff, cuts=[4000]) as proxy:
        retried = shell.run(*words, "-s", proxy.url)
    assert "lost the connection" in retried.err and retried.stdout == shell.run(*words).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "a.png", "--frames=3"], "is for a video"),
        (["-o", "a.mp4", "--eye=0,0,9", "--target=0,0,0"], "on an orbit"),
        (["-o", "a.h264"], ".mp4 .webm"),
        (["--depth", "a.mp4"], "--depth cannot"),
    ],
)
def test_flags_that_make_no_video_are_refused(shell, words, message):
    assert message in shell.run("render", "brick.stl", *words, status=USAGE).err


@CONTAINERS
def test_a_capture_writes_the_same_video_in_shards(shell, container):
    script = {"model": "brick.stl", "turntable": {"frames": 5}, "camera": SIZE, "fps": 10}
    script |= {"animation": {"file": f"spin.{container}"}, "outputs": {"color": "png"}}
    shell.capture(script | grey(255))
    video = shell.folder / f"out/spin.{container}"
    assert probe(video)["duration"] == 0.5
    for frame, picture in zip(range(5), decode(video), strict=True):
        assert psnr(picture, shell.array(f"out/00000{frame}.color.png")) > 32
    for shard in ("1/2", "0/2"):
        shell.capture(script | grey(255), "--shard", shard, "-o", "parts")
    assert shell.tree("parts") == shell.tree()


def test_play_alone_lasts_as_long_as_each_models_clip(shell):
    shell.write("models/long.glb", walker(1.1))
    shell.write("models/short.glb", walker(0.25))
    shell.write("models/torn.glb", b"glTF")
    script = {"models": "models", "play": True, "fps": 10, "camera": SIZE}
    script["animation"] = {"file": "{model}.mp4"}
    shell.capture(script, "--shard", "0/2")
    shell.capture(script, "--shard", "1/2", status=PARTIAL)
    lengths = [len(decode(shell.folder / f"out/{name}.mp4")) for name in ("long", "short")]
    listed = [model["frames"] for model in shell.json("out/report.json")["models"]]
    assert lengths == listed[:2] == [11, 3]
    late = {"model": "models/long.glb", "play": True, "node": {"animation": {"time": 0.6}}}
    assert len(shell.views(late)) == 12


def test_a_shorter_clip_leaves_no_frames_of_the_longer_one(shell):
    script = {"model": "walk.glb", "play": True, "fps": 10, "camera": SIZE}
    filmed = script | {"animation": {"file": "walk.mp4"}}
    shell.write("walk.glb", walker(0.4))
    shell.capture(script)
    shell.capture(filmed, "-o", "film")
    shell.write("walk.glb", walker(0.2))
    shell.capture(script, status=CONFLICT)
    shell.capture(script, "--overwrite")
    shell.capture(filmed, "-o", "film", "--resume")
    assert (
        len(list(shell.folder.glob("out/*.png")))
        == len(decode(shell.folder / "film/walk.mp4"))
        == 2
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"animation": {"file": "a.mp4", "lossless": True}}, "/animation/lossless"),
        ({"animation": {"file": "a.webp", "bitrate": 100_000}}, "/animation/bitrate"),
        ({"animation": {"file": "a.webm"}, "fps": 0.01}, "at least 0.1"),
        ({"outputs": {"color": "mp4"}}, '"animation"'),
        ({"animation": {"file": "a.mp4"}, "camera": {"width": 4100, "height": 2}}, "4096"),
        ({"animation": {"file": "a.mp4"}, "views": [{}, {"camera": {"width": 8}}]}, "began at"),
    ],
)
def test_scripts_that_make_no_video_are_refused(shell, fields, message):
    script = {"model": "brick.stl", "camera": SIZE} | fields
    assert message in shell.capture(script, status=INPUT).err
    assert not list(shell.folder.glob("out/a.*"))


def test_python_writes_the_same_turntable_as_the_command_line(shell, client):
    camera = SIZE | {"orbit": {"fit": "tight"}}
    shell.write("r.json", {"scene": BOX, "camera": camera})
    shell.run("render", "r.json", "-o", "cli.webm", "--frames=7", "--fps=14")
    client.video(BOX, shell.folder / "py.webm", camera=camera, views=7, fps=14)
    assert (shell.folder / "py.webm").read_bytes() == (shell.folder / "cli.webm").read_bytes()


def test_python_keeps_the_old_file_when_a_video_fails(client, tmp_path):
    client.video(BOX, tmp_path / "a.mp4", camera=SIZE, views=iter(around(3)))
    with pytest.raises(farframe.Problem, match="began at"):
        client.video(BOX, tmp_path / "a.mp4", camera=SIZE, views=[{}, {"camera": {"width": 8}}])
    with pytest.raises(ValueError, match="mp4"):
        client.video(BOX, tmp_path / "a.gif")
    with pytest.raises(OSError, match="none/a.mp4"):
        client.video(BOX, tmp_path / "none/a.mp4")
    assert list(tmp_path.iterdir()) == [tmp_path / "a.mp4"] and len(decode(tmp_path / "a.mp4")) == 3


def test_a_step_that_passes_over_frames_gives_a_key_frame(client, tmp_path):
    with client.stream(BOX, camera=SIZE, outputs={"color": "h264"}) as stream:
        stream.receive()
        assert stream.step(**grey(10))[0].needs_previous
        stream.update(**grey(20))
        stream.pick(0, 0)
        (frame,) = stream.step(**grey(150))
    frame.save("color", tmp_path / "one.h264")
    assert (
        not frame.needs_previous and abs(int(decode(tmp_path / "one.h264")[0, 0, 0, 0]) - 150) < 4
    )
