"""What a worker keeps from view to view saves work, and changes no picture."""

import random
from pathlib import Path

import numpy as np
from backends import ON_BOTH_BACKENDS, BackendDaemon
from puppet import Theatre, job, memory_bytes, view, worker_pids

pytestmark = ON_BOTH_BACKENDS

CAMERA = {"width": 64, "height": 48, "eye": [0, 0, 0], "target": [0, 0, -1], "fov_y": 60}


def test_a_worker_is_confined(ff):
    for pid in worker_pids(ff):
        is_sanitized = "san.so" in Path(f"/proc/{pid}/maps").read_text()
        own = Path(f"/proc/{ff.process.pid}/status").read_text().split("Seccomp_filters:")[1]
        for thread in Path(f"/proc/{pid}/task").iterdir():
            filters = (thread / "status").read_text().split("Seccomp_filters:")[1]
            assert int(filters.split()[0]) == int(own.split()[0]) + (not is_sanitized)


def test_patched_materials_look_as_in_a_new_scene(ff):
    dice = random.Random(3)
    nodes = {
        f"n{at}": {"shape": "sphere", "position": [at - 2.5, 0, -5], "material": "abc"[at % 3]}
        for at in range(6)
    }
    nodes["floor"] = {"shape": "box", "position": [0, -1, -5], "scale": [9, 0.1, 4]}
    sun = {"type": "directional", "direction": [0, -1, -0.2], "intensity": 3, "shadows": True}
    scene = {"nodes": nodes, "materials": {name: {} for name in "abc"}, "lights": {"sun": sun}}
    choices = {
        "roughness": [0.2, 0.4, 0.7],
        "metallic": [0, 1],
        "color": [[1, 0, 0], [0, 1, 0], [0, 0, 1, 0.5]],
    }
    request = {"camera": CAMERA, "outputs": {"color": "raw"}}
    patches = []
    for _ in range(24):
        field, name = dice.choice(list(choices)), dice.choice("abc")
        before = patches[-1] if patches else {"materials": scene["materials"], "nodes": nodes}
        change = {name: before["materials"][name] | {field: dice.choice(choices[field])}}
        moved = {"n0": nodes["n0"] | {"material": name}} if dice.random() < 0.2 else {}
        patches.append(
            {"materials": before["materials"] | change, "nodes": before["nodes"] | moved}
        )
    frames = ff.frames(request | {"scene": scene, "views": [{"patch": p} for p in patches]})
    for at, (patch, frame) in enumerate(zip(patches, frames)):
        renamed = {f"{name} {at}": node for name, node in patch["nodes"].items()}
        (fresh,) = ff.frames(request | {"scene": scene | patch | {"nodes": renamed}})
        assert np.array_equal(frame["color"], fresh["color"]), at


def crowd_of_labels(count):
    return {f"t{at}": {"text": f"label {at}", "position": [0, at, -90]} for at in range(count)}


def test_among_many_labels_one_that_is_seen_large_stays_sharp(ff):
    camera = CAMERA | {"width": 160, "height": 120}
    behind = {name: node | {"position": [0, 0, 9]} for name, node in crowd_of_labels(150).items()}
    flat = {"text": "R", "space": "pixel", "scale": 100}
    for large in ({"text": "R", "position": [0, 0, -1]}, flat):
        alone = ff.draw({"nodes": {"large": large}}, camera, "color")["color"]
        among = ff.draw({"nodes": behind | {"large": large}}, camera, "color")["color"]
        assert alone[..., 3].max() == 255
        assert np.abs(alone[..., 3].astype(int) - among[..., 3]).max() <= 12


def test_labels_look_the_same_whatever_was_drawn_before(ff):
    far, near = {}, {"camera": {"eye": [0, 0, -89], "target": [0, 0, -90]}}
    request = {"scene": {"nodes": crowd_of_labels(150)}, "camera": CAMERA | {"fov_y": 10}}
    frames = ff.frames(request | {"views": [far, near] * 3, "outputs": {"color": "raw"}})
    assert frames[0]["color"].any() and frames[1]["color"].any()
    assert all(np.array_equal(frames[at]["color"], frames[at % 2]["color"]) for at in range(6))


def test_small_labels_take_little_memory(tmp_path, backend):
    with BackendDaemon(tmp_path, backend, "--workers=1") as ff:
        (pid,) = worker_pids(ff)
        sizes = []
        for count in (1, 200):
            ff.draw({"nodes": crowd_of_labels(count)}, CAMERA, "color")
            sizes.append(memory_bytes(pid, "VmRSS"))
        if "san.so" not in Path(f"/proc/{pid}/maps").read_text():
            assert sizes[1] - sizes[0] < 20 << 20


def test_scenes_in_turn_stay_right_within_a_small_budget(tmp_path, backend):
    device = {"cpu": "software", "gl": "0"}[backend]
    with Theatre(tmp_path, "--max-worker-memory=40K", device=device) as ff:
        for at in range(12):
            ff.request("PUT", f"/v1/scenes/s{at}", {"nodes": {f"of {at}": {}}}).ok()
        for at in random.Random(1).choices(range(12), k=100):
            (frame,) = ff.frames(job(view(1), scene=f"s{at}"))
            assert frame.header["warnings"] == [f"of {at}"]
