"""A table of poses gives the views that patches give, stacked."""

import os

import numpy as np
import pytest
from backends import BackendDaemon
from batch_kit import frame, join, patch_of, post, random_poses, stacks, with_table
from harness import split_frames
from props import flat, lens, panel
from puppet import Theatre, metric
from sockets import BINARY, Socket, fragment, rpc

SUN = {"type": "directional", "direction": [1, -1, -2], "intensity": 3, "shadows": True}
NODES = {
    "wall": panel(7, side=20),
    "box": {"shape": "box", "scale": [1, 0.5, -0.7], "angles": [10, 20, 30]},
    "rider": {"shape": "cone", "parent": "box", "position": [1, 0, 0]},
    "pair": {"shape": "box", "instances": [{}, {"position": [1, 1, 0], "id": 40}]},
    "skewed": {"shape": "cone", "matrix": [[2, 1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]},
    "sign": {"shape": "quad", "space": "billboard"},
    "head": {},
}
MOVED = ["box", "pair", "skewed", "sign", "head"]
OUTPUTS = dict.fromkeys(["color", "depth", "normal", "id"], "raw")
SMALL = {"scene": {"nodes": NODES}, "camera": lens(5, 3), "nodes": ["box", "pair"]}


@pytest.fixture(scope="module", params=["cpu", "gl"])
def drawer(request, cpu, tmp_path_factory):
    """Under another name llvmpipe is taken for a GPU, whose views finish after nodes move on."""
    if request.param == "cpu":
        yield cpu
        return
    variables = os.environ | {"force_gl_renderer": "A card"}
    with BackendDaemon(tmp_path_factory.mktemp("store"), "gl", env=variables) as daemon:
        assert not daemon.workers()[0]["software"]
        yield daemon


def assert_same_as_alone(ff, request, names, table):
    batch = stacks(ff, request | {"nodes": names}, table)
    views = request.get("views", [{}])
    for row, view in np.ndindex(len(table), len(views)):
        (alone,) = ff.frames(
            request | {"views": [views[view]], "patch": patch_of(names, table[row])}
        )
        assert set(batch[view]) == {*alone.planes, "camera_to_world", "intrinsics"}
        for name, plane in alone.planes.items():
            assert batch[view][name][row].tobytes() == plane.tobytes(), (row, view, name)
        assert batch[view]["camera_to_world"][row].tolist() == alone.header["camera_to_world"]
        assert batch[view]["intrinsics"][row, 1, 2] == alone.header["intrinsics"]["cy"]
    return batch


@pytest.mark.parametrize("dtype", ["<f4", "<f8"])
def test_each_row_equals_its_views_alone_and_leaves_the_scene_as_it_was(drawer, dtype):
    drawer.request("PUT", "/v1/scenes/batch", {"nodes": NODES, "lights": {"sun": SUN}}).ok()
    request = {"scene": "batch", "camera": lens(), "outputs": OUTPUTS}
    (before,) = drawer.frames(request)
    table = random_poses(1, 7, len(MOVED), dtype)
    table[:, -1, 2:] = 0, 0, 0.1, 0, 1
    table[4, 0] = table[3, 0]
    riding = {"node": "head", "axes": "opengl", "width": 23, "height": 9}
    views = [{}, {"camera": riding, "outputs": {"depth": "raw", "outline": "raw"}}]
    front, _ = assert_same_as_alone(drawer, request | {"views": views}, MOVED, table)
    assert front["color"].shape == (7, 31, 41, 4) and (front["id"][0] != front["id"][1]).any()
    (after,) = drawer.frames(request)
    assert all(np.array_equal(before[name], after[name]) for name in OUTPUTS)


@pytest.mark.parametrize("overlay", [{}, {"mark": {"shape": "quad", "space": "pixel", "scale": 9}}])
def test_a_vast_floor_and_an_overlay_may_move_too(drawer, overlay):
    # The plank's box is wide enough for its depths to be refined only when it is turned.
    nodes = {"floor": panel(0, side=5000), "plank": panel(0, side=34, material=flat("#ff0000"))}
    table = random_poses(2, 12, 2 + len(overlay))
    table[:, :2, 3:] = table[:, :2, 3:] * [0.1, 0.1, 1, 0] + [0, 0, 0, 1]
    table[::2, 1, 2:] = -0.2, 0, 0, 0, 1
    table[1::2, 1, 2] = -0.3
    table[:, 2:, :2] += 10
    request = {"scene": {"nodes": nodes | overlay}, "camera": lens(), "outputs": OUTPUTS}
    assert_same_as_alone(drawer, request, [*nodes, *overlay], table)


def test_views_whose_patches_place_nodes_equal_requests_with_those_patches(drawer):
    shear = [[1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 1, -3], [0, 0, 0, 1]]
    changes = [
        {"box": {"position": [0, 1, -3]}, "skewed": {"position": [1, 0, -4]}},
        {"box": {"matrix": shear}, "skewed": {"matrix": shear}},
        {},
        {"box": {"position": [0, 0, -3], "angles": None}},
        {"box": {"position": [0, 0, -4], "scale": [1, -2, 1]}, "pair": {}},
        {"rider": {"position": [0, 0, 5], "visible": True}, "wall": {"angles": [0, 30, 0]}},
        {"wall": {"scale": 5000}, "sign": {"position": [1, 1, -2]}},
        {"wall": {"rotation": [0, 0.1, 0, 1]}},
    ]
    request = {
        "scene": {"nodes": NODES, "lights": {"sun": SUN}},
        "camera": lens(),
        "outputs": OUTPUTS,
    }
    views = [{"patch": {"nodes": nodes}} for nodes in changes]
    for view, together in zip(views, drawer.frames(request | {"views": views})):
        (alone,) = drawer.frames(request | view)
        assert all(np.array_equal(alone[name], together[name]) for name in OUTPUTS), view
        assert alone.header["objects"] == together.header["objects"]
    wrong = [{"patch": {"nodes": {"box": {"rotation": [0, 0, 0, 0]}}}}]
    problem = drawer.request("POST", "/v1/render", request | {"views": wrong}).problem(422)
    assert problem["pointer"] == "/views/0/patch/nodes/box/rotation"


def test_many_rows_come_in_few_frames_with_each_warning_once(ff):
    table = random_poses(3, 2000, 2, "<f4")
    request = SMALL | {"camera": lens(5, 3, target=[0, 0, 1], near=9), "tag": 7}
    frames = split_frames(post(ff, request, table).ok().body)
    assert len(frames) < 1000 and join(frames)[0]["color"].shape == (2000, 3, 5, 4)
    assert all(len(each.header["warnings"]) == 1 and each.header["tag"] == 7 for each in frames)


def test_a_socket_takes_a_batch_as_a_binary_message(ff):
    table = random_poses(4, 9, 2)
    with Socket(ff) as socket:
        socket.call("scene.put", name="own", scene=SMALL["scene"], ephemeral=True)
        params, payload = with_table(SMALL | {"scene": "own"}, table)
        socket.send(fragment(BINARY, frame(rpc("batch", 5, **params), payload)))
        assert socket.text()["result"] == {"views": 9}
        assert {each.header["request"] for each in socket.frames} == {5}
        assert np.array_equal(join(socket.frames)[0]["color"], stacks(ff, SMALL, table)[0]["color"])
        assert "0 bytes" in socket.refusal("batch", **params)["detail"]


@pytest.mark.parametrize(
    "column, value, words",
    [
        (1, np.nan, 'in row 11, the y of "pair" is not finite'),
        (6, -np.inf, 'in row 11, the qw of "pair" is not finite'),
        (0, 1e30, "too large"),
        (slice(3, 7), 0, "quaternion"),
    ],
)
def test_a_bad_pose_is_named(ff, column, value, words):
    table = random_poses(5, 16, 2, "<f4")
    table[11, 1, column] = value
    problem = post(ff, SMALL, table).problem(422)
    assert words in problem["detail"] and problem["pointer"] == "/poses/11/1"


@pytest.mark.parametrize(
    "change, pointer, words",
    [
        ({"nodes": ["box", "pear"]}, "/nodes/1", '"pair"'),
        ({"nodes": ["box", "box"]}, "/nodes/1", "twice"),
        ({"nodes": ["box"]}, "/rows", "has 336 bytes, but 3 rows of 7 numbers of 8 bytes have 168"),
        ({"joints": [{"node": "box", "names": ["a"]}]}, "/joints/0/node", "no model"),
        ({"outputs": {"color": "png"}}, "/outputs/color", "raw"),
        ({"views": [{}, {"outputs": {"flow": "raw"}}]}, "/views/1/outputs/flow", "flow"),
        ({"views": [{}, {"patch": {}}]}, "/views/1/patch", "patch"),
        ({"views": [{}] * 65}, "/views", "64"),
        ({"pick": [[0, 0]]}, "/pick", "JSON"),
        ({"annotations": True}, "/annotations", "JSON"),
    ],
)
def test_what_a_batch_cannot_be_is_refused(ff, change, pointer, words):
    problem = post(ff, SMALL | change, random_poses(6, 3, 2)).problem(422)
    assert problem["pointer"] == pointer and words in problem["detail"]


def test_rows_count_as_views_and_the_body_must_be_one_frame(ff):
    still = {"scene": {}, "rows": 50001, "views": [{}, {}]}
    assert ff.request("POST", "/v1/batch", frame(still)).problem(422)["code"] == "over_limit"
    for body in b"", b'{"scene": {}, "rows": 1}', frame(still)[:-1], frame(still) + b" ":
        assert ff.request("POST", "/v1/batch", body).problem(400)["code"] == "bad_request"


@pytest.mark.parametrize("device", ["software", "0"])
def test_rows_stay_in_order_through_a_crash_and_scant_credit(tmp_path, device):
    table = np.zeros((300, 1, 7))
    table[:, 0, 0], table[:, 0, 6] = np.arange(300), 1
    request = {
        "scene": {"nodes": {"crash once": {}}},
        "nodes": ["crash once"],
        "camera": lens(4, 4),
        "views": [{"camera": {"eye": [mark, 0, 0]}} for mark in (0, 1000, 2000)],
        "outputs": {"depth": "raw"},
    }
    with Theatre(tmp_path, "--max-connection-credit=400K", workers=2, device=device) as theatre:
        for index, view in enumerate(stacks(theatre, request, table)):
            assert (view["depth"] == 1000 * index + table[:, :, :1]).all()
        theatre.wait_until_idle()
        assert metric(theatre, "worker_restarts_total") == 1
