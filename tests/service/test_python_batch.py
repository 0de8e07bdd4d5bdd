"""Batches in Python, and the shared memory of a local daemon."""

import ctypes
import gc
import multiprocessing
import os
import pickle
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import farframe
import numpy as np
import pytest
from batch_kit import patch_of, random_poses
from harness import BIN, PATIENCE
from props import lens, panel

SCENE = {"nodes": {"wall": panel(6), "box": {"shape": "box"}, "cone": {"shape": "cone"}}}
NODES = ["box", "cone"]
OUTPUTS = ["color", "depth", "id"]


@pytest.fixture(scope="module")
def local():
    with farframe.local("--workers=2", program=BIN / "farframed") as client:
        yield client


@pytest.fixture(params=["tcp", "local"])
def client(request, ff, local):
    with farframe.Client(ff.url) as remote:
        yield local if request.param == "local" else remote


def written_bytes(client):
    return int(Path(f"/proc/{client.pid}/io").read_text().split("wchar:")[1].split()[0])


def address(array):
    return array.__array_interface__["data"][0]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_stacks_equal_frames_and_outlast_later_calls(client, dtype):
    tables = [random_poses(seed, 9, 2, dtype) for seed in range(8)]
    with client.batch(SCENE, nodes=NODES, camera=lens(), outputs=OUTPUTS) as batch:
        results = [batch.render(poses) for poses in tables]
    for poses, stack in zip(tables, results):
        alone = client.render(
            SCENE, camera=lens(), outputs=OUTPUTS, patch=patch_of(NODES, poses[8])
        )
        assert list(stack) == OUTPUTS and np.array_equal(stack.intrinsics[8], alone.intrinsics)
        for name, planes in stack.items():
            assert planes.flags.carray and np.array_equal(planes[8], alone[name])
    copy = pickle.loads(pickle.dumps(results[0]))
    assert np.array_equal(copy.camera_to_world, results[0].camera_to_world)


def test_each_of_several_views_has_a_stack(client):
    views = [
        {},
        {"camera": {"width": 7, "node": "cone", "axes": "opengl"}, "outputs": {"id": "raw"}},
    ]
    poses = random_poses(1, 5, 2)
    poses[:, 1, 3:] = 0, 0, 0, 1
    batch = client.batch(SCENE, nodes=NODES, camera=lens(), views=views, outputs="depth")
    front, riding = batch.render(poses.tolist())
    assert front["depth"].shape == (5, 31, 41) and riding["id"].shape == (5, 31, 7)
    assert np.array_equal(riding.camera_to_world[:, :3, 3], poses[:, 1, :3])


def test_mistakes_are_named_and_the_batch_goes_on(client):
    batch = client.batch(SCENE, nodes=NODES, camera=lens(), outputs="depth")
    poses = random_poses(2, 4, 2)
    with pytest.raises(ValueError, match="N×2×7 numbers, but these are 4×2×3"):
        batch.render(poses[..., :3])
    with pytest.raises(ValueError, match="joints must be N×0"):
        batch.render(poses, joints=np.zeros((4, 1)))
    with pytest.raises(farframe.Problem, match="row 2"):
        batch.render(np.where(np.arange(4)[:, None, None] == 2, np.nan, poses))
    for unordered in "box", set(NODES):
        with pytest.raises(TypeError, match="lists of names"):
            client.batch(SCENE, nodes=unordered)
    assert batch.render(poses[::-2])["depth"].shape == (2, 31, 41)


def test_no_rows_give_empty_stacks(client):
    stack = client.batch(SCENE, nodes=NODES, camera=lens()).render(np.empty((0, 2, 7)))
    assert stack["color"].shape == (0, 31, 41, 4) and stack["color"].dtype == np.uint8
    assert stack.camera_to_world.shape == (0, 4, 4)


def test_no_plane_of_a_local_daemon_crosses_the_socket(local):
    before = written_bytes(local)
    stack = local.batch(SCENE, nodes=NODES, camera=lens(256, 256)).render(random_poses(3, 8, 2))
    frames = list(
        local.frames(SCENE, views=[{"camera": lens(512, 256, fov_y=fov)} for fov in (9, 90)])
    )
    assert written_bytes(local) - before < 100_000 < stack["color"].nbytes
    assert (
        stack["color"].all(axis=0)[..., 3].all() and len({address(f["color"]) for f in frames}) == 2
    )


def test_memory_is_used_again_only_once_nothing_refers_to_it(local):
    batch = local.batch(SCENE, nodes=NODES, camera=lens(), outputs="depth")
    poses = random_poses(4, 3, 2)
    corner = batch.render(poses)["depth"][:, :2]
    place, descriptors = address(corner), len(os.listdir("/proc/self/fd"))
    kept = [batch.render(poses) for _ in range(20)]
    assert len({place, *(address(each["depth"]) for each in kept)}) == 21
    assert len(os.listdir("/proc/self/fd")) <= descriptors
    del corner
    assert address(batch.render(poses)["depth"]) == place


def test_a_loop_draws_into_the_same_memory_without_the_collector(local, request):
    gc.disable()
    request.addfinalizer(gc.enable)
    batch = local.batch(SCENE, nodes=NODES, camera=lens(), outputs="depth")
    assert len({address(batch.render(random_poses(4, 3, 2))["depth"]) for _ in range(9)}) == 1
    assert len({address(local.render(SCENE, camera=lens())["color"]) for _ in range(9)}) == 1


def test_a_forked_process_keeps_its_arrays(local):
    batch = local.batch(SCENE, nodes=NODES, camera=lens(), outputs="depth")
    depth = batch.render(random_poses(5, 3, 2))["depth"]
    expected, (wait, go) = depth.copy(), os.pipe()
    if (child := os.fork()) == 0:
        os.close(go)
        os.read(wait, 1)
        os._exit(int((depth != expected).any()))
    del depth
    batch.render(random_poses(6, 3, 2))
    os.close(wait)
    os.close(go)
    assert os.waitpid(child, 0)[1] == 0


def test_forked_processes_and_their_parent_each_get_their_own_replies(client):
    batch = client.batch(SCENE, nodes=NODES, camera=lens(), outputs="depth")
    expected = [batch.render(random_poses(seed, 3, 2))["depth"].copy() for seed in range(3)]

    def repeat(seed):
        for _ in range(20):
            assert np.array_equal(batch.render(random_poses(seed, 3, 2))["depth"], expected[seed])

    forking = multiprocessing.get_context("fork")
    children = [forking.Process(target=repeat, args=[seed], daemon=True) for seed in (1, 2)]
    for child in children:
        child.start()
    repeat(0)
    for child in children:
        child.join(PATIENCE)
        assert child.exitcode == 0


def test_a_closed_batch_keeps_only_the_pages_of_arrays_that_live(local):
    with local.batch(SCENE, nodes=NODES, camera=lens(256, 256), outputs="depth") as batch:
        kept, spare, late = (batch.render(random_poses(5, 4, 2))["depth"] for _ in range(3))
        places = [address(each) for each in (kept, spare, late)]
        del spare
    del late
    assert [any(ctypes.string_at(place, kept.nbytes)) for place in places] == [True, False, False]


def test_memory_is_not_lent_again_after_a_try_that_got_no_answer(tmp_path):
    def serve(listener, answer):
        with listener.accept()[0] as connection:
            text, descriptors, *_ = socket.recv_fds(connection, 4096, 1)
            while not text.endswith(b"}"):
                text += connection.recv(4096)
            connection.sendall(answer)
        for descriptor in descriptors:
            os.close(descriptor)
        return len(descriptors), re.search(rb"Farframe-Memory: (\d+)", text)[1]

    empty = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(1) as pool:
        listener.settimeout(PATIENCE)
        listener.bind(str(tmp_path / "s"))
        listener.listen()
        tries = pool.map(serve, [listener] * 3, [b"", empty, empty])
        with farframe.Client(f"unix:{tmp_path}/s") as ff:
            assert [*ff.frames(SCENE), *ff.frames(SCENE)] == []
        lost, again, later = tries
    assert (lost[0], again[0], later[0]) == (1, 0, 1) and later[1] != lost[1]


def test_joints_equal_patches_and_carry_their_riders(client):
    links = "".join(
        f"""<link name="{name}"><visual><origin xyz="0.5 0 0"/>
            <geometry><box size="1 0.3 0.3"/></geometry></visual></link>"""
        for name in "abcd"
    )
    joints = "".join(
        f"""<joint name="{child}" type="continuous"><parent link="{parent}"/><child link="{child}"/>
            <origin xyz="0.7 0 0"/><axis xyz="0 1 1"/></joint>"""
        for parent, child in ("ab", "bc", "cd")
    )
    robot = client.upload(f'<robot name="r">{links}{joints}</robot>'.encode(), name="r.urdf")
    nodes = {
        "arm": {"asset": robot.id, "joints": {"c": 0.5, "d": 1}},
        "twin": {"asset": robot.id, "position": [-1, 0, -3]},
        "tool": {"shape": "cone", "parent": "arm", "part": "d"},
    }
    client.put_scene("arms", {"nodes": nodes})
    view = {"camera": lens(), "outputs": OUTPUTS}
    before = client.render("arms", **view)
    poses, angles = random_poses(7, 6, 1), np.random.default_rng(8).uniform(-2, 2, (6, 3))
    angles[3] = angles[2]
    batch = client.batch("arms", nodes=["arm"], joints={"arm": ["d", "b"], "twin": ["c"]}, **view)
    stack = batch.render(poses, joints={"twin": angles[:, 2:], "arm": angles[:, :2]})
    assert np.array_equal(stack["id"], batch.render(poses, joints=angles)["id"])
    for row, (d, b, c) in enumerate(angles):
        patch = patch_of(["arm"], poses[row])
        patch["nodes"]["arm"]["joints"] = {"d": d, "b": b}
        patch["nodes"]["twin"] = {"joints": {"c": c}}
        alone = client.render("arms", patch=patch, **view)
        assert all(np.array_equal(alone[name], stack[name][row]) for name in OUTPUTS)
    assert np.array_equal(before["depth"], client.render("arms", **view)["depth"])
    angles[4, 2] = np.inf
    with pytest.raises(farframe.Problem, match='row 4, the joint "c" of "twin"'):
        batch.render(poses, joints=angles)
    with pytest.raises(farframe.Problem, match="/joints/0/names/0"):
        client.batch("arms", joints={"arm": ["elbow"]}).render(joints=[[0]])
