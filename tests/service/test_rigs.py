"""Views with their own outputs and names."""

import io
import json
import zipfile

import farframe
import numpy as np
import pytest
from commandline import INPUT, Shell
from props import lens, panel

SCENE = {"nodes": {"wall": panel(2, id=7)}}
VIEWS = [
    {"name": "front"},
    {"name": "depth_0", "outputs": {"depth": "png", "id": "npy"}},
    {"name": "roof.lidar", "camera": {"elevations": [0, 5]}, "outputs": {"distance": "npy"}},
    {"name": "floor", "query": {"points": [0, 0, 1]}, "outputs": {"distance": "npy"}},
]
RIG = {"scene": SCENE, "camera": lens(), "outputs": {"color": "webp"}, "views": VIEWS}


def test_a_zip_has_each_views_own_files(ff):
    reply = zipfile.ZipFile(io.BytesIO(ff.request("POST", "/v1/render", RIG).ok().body))
    files = ["color.webp json", "depth.png id.npy json", "distance.npy json", "distance.npy json"]
    wanted = [f"{at:06}.{each}" for at, names in enumerate(files) for each in names.split()]
    assert reply.namelist() == wanted and reply.testzip() is None
    headers = [json.loads(reply.read(name)) for name in wanted if name.endswith("json")]
    assert [each["name"] for each in headers] == [view["name"] for view in VIEWS]
    assert ["objects" in each for each in headers] == [False, True, False, False]
    assert np.load(io.BytesIO(reply.read("000003.distance.npy"))).tolist() == [[3]]


def test_one_view_with_one_output_of_its_own_is_that_file(ff):
    reply = ff.request("POST", "/v1/render", RIG | {"views": [{"outputs": {"depth": "npy"}}]}).ok()
    assert np.load(io.BytesIO(reply.body)).shape == (31, 41)


def test_flow_leads_to_the_next_view_of_the_same_name(ff):
    def view(name, x):
        return {"name": name, "camera": {"eye": [x, 0, 0], "target": [x, 0, -1]}}

    views = [view("left", 0), view("right", 1), view("left", 0.1), view("right", 1.3)]
    frames = ff.frames(RIG | {"views": views, "outputs": {"flow": "raw"}})
    across = [frame["flow"][15, 20, 0] for frame in frames]
    np.testing.assert_allclose(across, [-1, -3, np.nan, np.nan], atol=1e-4)


def test_a_stream_from_python(ff):
    views = [{"name": "a", "outputs": "depth"}, {"outputs": ["id", "class"]}, VIEWS[3]]
    with (
        farframe.Client(ff.url) as client,
        client.stream(SCENE, camera=lens(), views=views) as live,
    ):
        state = live.step(patch={"nodes": {"wall": {"position": [0, 0, -5]}}})
        assert live.pick(3, 3)["id"] == 7
    assert [(frame.name, *frame) for frame in state] == [
        ("a", "depth"),
        (None, "id", "class"),
        ("floor", "distance"),
    ]
    assert state[2]["distance"][0, 0] == 6


def test_a_batch_scans_and_queries_each_row(ff):
    poses = [[[0, 0, -depth, 0, 0, 0, 1]] for depth in (2, 5, 3)]
    views = [view | {"outputs": {"distance": "raw"}} for view in VIEWS[2:]]
    with farframe.Client(ff.url) as client:
        with client.batch(SCENE, nodes=["wall"], camera=lens(), views=views) as batch:
            scans, answers = batch.render(np.array(poses))
    assert scans["distance"].shape == (3, 2, 41)
    assert scans["distance"][:, 0, 20] == pytest.approx([2, 5, 3])
    assert answers["distance"].ravel().tolist() == [3, 6, 4]


@pytest.mark.parametrize(
    "words, files",
    [
        (
            [],
            "rig-render-{front.webp,depth_0.depth.png,depth_0.id.npy,roof.lidar.distance.npy,floor.distance.npy}",
        ),
        (
            ["-o", "{name}.jpg", "--distance={name}.tiff"],
            "{front.jpg,front.tiff,rig-render-depth_0.depth.png,rig-render-depth_0.id.npy,roof.lidar.tiff,floor.tiff}",
        ),
    ],
)
def test_the_command_line_names_files_by_their_views(ff, tmp_path, words, files):
    shell = Shell(tmp_path, ff)
    shell.run("render", shell.write("rig.json", RIG), *words)
    stem, ends = files[:-1].split("{")
    assert set(shell.tree(".")) == {"rig.json"} | {stem + end for end in ends.split(",")}


def test_views_of_one_name_do_not_overwrite_each_other(ff, tmp_path):
    shell = Shell(tmp_path, ff)
    shell.run("render", shell.write("r.json", RIG | {"views": VIEWS[:1] * 2}), "-o", "o/{name}.png")
    assert list(shell.tree("o")) == ["front-000000.png", "front-000001.png"]


def test_a_capture_writes_each_views_own_files(ff, tmp_path):
    shell = Shell(tmp_path, ff)
    shell.capture(RIG | {"files": "{name}/{output}.{ext}"})
    files = "front/color.webp depth_0/depth.png depth_0/id.npy roof.lidar/distance.npy"
    assert set(shell.tree()) == {*files.split(), "floor/distance.npy", "report.json"}
    for change, words in [
        ({"views": VIEWS + [{"outputs": {"depth": "npy"}}]}, "/views/4/outputs/depth"),
        ({"animation": True}, "/views/1/outputs"),
        ({"views": VIEWS * 2, "files": "{name}.{output}.{ext}"}, "several files"),
    ]:
        assert words in shell.capture(RIG | change, "--overwrite", status=INPUT).err


def test_a_captures_flow_reaches_past_the_frames_that_it_draws_together(ff, tmp_path):
    places = {"left": 0.1, "right": 0.3}
    views = [
        {"name": name, "camera": {"eye": [step * x, 0, 0], "target": [step * x, 0, -1]}}
        for step in range(260)
        for name, x in places.items()
    ]
    shell = Shell(tmp_path, ff)
    shell.capture(RIG | {"camera": lens(1, 1), "views": views, "outputs": {"flow": "npy"}})
    across = [shell.array(f"out/{frame:06}.flow.npy")[0, 0, 0] for frame in range(518)]
    np.testing.assert_allclose(across, [-1, -3] * 259, atol=1e-3)


@pytest.mark.parametrize(
    "view, pointer",
    [
        ({"name": "../up"}, "/views/1/name"),
        ({"name": "a" * 65}, "/views/1/name"),
        ({"outputs": {}}, "/views/1/outputs"),
        ({"outputs": {"depth": "jpeg"}}, "/views/1/outputs/depth"),
        ({"outputs": {"window_depth": "raw"}}, "/camera/far"),
        ({"camera": {"elevations": [0]}}, "/outputs/color"),
        ({"camera": {}, "query": {}}, "/views/1/query"),
    ],
)
def test_a_bad_view_is_named(ff, view, pointer):
    problem = ff.request("POST", "/v1/render", RIG | {"views": [{}, view]}).problem(422)
    assert problem["pointer"] == pointer
