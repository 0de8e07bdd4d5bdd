"""Every lens puts every surface where its formula says."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from optics import LENSES, in_camera, pixel_grid, pose, project, random_lens, rotation, transform
from props import LAMBERT, encode_image, extent, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

WIDTH, HEIGHT = 96, 64
PANORAMA = lens(128, 64, type="equirectangular")
FISHEYE = lens(65, 65, type="fisheye", intrinsics={"fx": 12, "fy": 12, "cx": 32, "cy": 32})


def scattered_boxes(rng, centre):
    """Poses by id. The first is a room around all the others."""
    boxes = {1: pose(rotation(rng), centre, [30, 34, 38])}
    for number in range(2, 30):
        place = rotation(rng)[0] * rng.uniform(3, 8)
        boxes[number * 1000] = pose(rotation(rng), centre + place, rng.uniform(0.8, 2.5, 3))
    return boxes


def scene_of(boxes):
    return {
        "nodes": {
            f"box{number}": {
                "shape": "box",
                "matrix": matrix.tolist(),
                "id": number,
                "material": {"double_sided": True},
            }
            for number, matrix in boxes.items()
        }
    }


@pytest.mark.parametrize("kind", LENSES)
@pytest.mark.parametrize("seed", range(4))
def test_depth_back_projects_onto_the_surface_that_the_id_names(ff, kind, seed):
    rng = np.random.default_rng([seed, LENSES.index(kind)])
    centre = rng.normal(size=3) * (5e6 if seed % 2 else 1)
    boxes = scattered_boxes(rng, centre)
    poses = [pose(rotation(rng), centre + rng.uniform(-0.5, 0.5, 3)) for _ in range(3)]
    cameras = [
        random_lens(rng, kind, WIDTH, HEIGHT) | {"camera_to_world": at.tolist(), "axes": "opencv"}
        for at in poses
    ]
    outputs = {"depth": "raw", "distance": "raw", "id": "raw"}
    outputs["position"] = {"format": "raw", "frame": "camera"}
    views = [{"camera": camera} for camera in cameras]
    for frame in ff.frames({"scene": scene_of(boxes), "views": views, "outputs": outputs}):
        header, hit = frame.header, frame["id"] > 0
        assert hit.mean() > 0.5 and np.array_equal(hit, frame["depth"] > 0)
        points, ids = frame["position"][hit].astype(float), frame["id"][hit]
        assert np.abs(project(header, points) - pixel_grid(header)[hit]).max() < 1e-3
        along_ray = points[:, 2] if kind == "orthographic" else np.linalg.norm(points, axis=1)
        along_axis = along_ray if kind in ("fisheye", "equirectangular") else points[:, 2]
        assert np.allclose(frame["depth"][hit], along_axis, rtol=1e-6)
        assert np.allclose(frame["distance"][hit], along_ray, rtol=1e-6)

        off_surface = np.zeros(len(ids))
        for number in np.unique(ids):
            to_box = np.linalg.solve(boxes[number], header["camera_to_world"])
            sides = np.linalg.norm(boxes[number][:3, :3], axis=0)
            outside = (np.abs(transform(to_box, points[ids == number])) - 0.5) * sides
            off_surface[ids == number] = np.abs(outside.max(axis=1))
        focal = min(header["intrinsics"]["fx"], header["intrinsics"]["fy"])
        in_pixels = off_surface * focal / (1 if kind == "orthographic" else along_ray)
        # Only at an object's edges may a resampled pixel lie beside it.
        assert np.quantile(in_pixels, 0.995) < 0.01
        assert in_pixels.max() < (0.01 if kind in ("pinhole", "orthographic") else 2)


@pytest.mark.parametrize("kind", LENSES)
def test_flow_leads_to_the_same_surface_point(ff, kind):
    rng = np.random.default_rng(LENSES.index(kind))
    boxes = scattered_boxes(rng, np.zeros(3))
    nudge = pose(np.linalg.qr(np.eye(3) + rng.normal(size=(3, 3)) / 50)[0], [0.1, -0.05, 0.02])
    nudge[:3, :3] *= np.sign(np.diag(nudge)[:3])
    moved = {number: at @ nudge if number > 1 else at for number, at in boxes.items()}
    camera = random_lens(rng, kind, WIDTH, HEIGHT) | {"axes": "opencv"}
    start = pose(rotation(rng), [0, 0, 0])
    views = [
        {"camera": {"camera_to_world": start.tolist()}},
        {"camera": {"camera_to_world": (start @ nudge).tolist()}, "patch": scene_of(moved)},
    ]
    outputs = dict.fromkeys(["flow", "position", "id"], "raw")
    request = {"scene": scene_of(boxes), "camera": camera, "views": views, "outputs": outputs}
    first, last = ff.frames(request)
    assert np.array_equal(np.isnan(last["flow"]).all(axis=2), last["id"] > 0)
    known = np.isfinite(first["flow"]).all(axis=2) & (first["id"] > 0)
    for number in np.unique(first["id"][first["id"] > 0]):
        mine = (first["id"] == number) & known
        later = transform(moved[number] @ np.linalg.inv(boxes[number]), first["position"][mine])
        expected = project(last.header, in_camera(last.header, later))
        assert np.allclose(
            pixel_grid(first.header)[mine] + first["flow"][mine], expected, atol=0.01
        )
    assert known.sum() > 0.9 * (first["id"] > 0).sum()


@pytest.mark.parametrize("antialias", ["none", "fast", "high"])
def test_a_panorama_has_no_seams(ff, antialias):
    room = {"shape": "box", "scale": 4, "angles": [10, 20, 30]}
    room["material"] = flat("#3080c0", double_sided=True)
    frame = ff.draw({"nodes": {"room": room}}, PANORAMA, "color", "hdr", antialias=antialias)
    assert (frame["color"] == [0x30, 0x80, 0xC0, 255]).all()
    assert np.ptp(frame["hdr"], axis=(0, 1)).max() < 1e-3


def test_a_cameras_light_stays_put_from_face_to_face(ff):
    ball = {"shape": "sphere", "scale": 6, "material": LAMBERT | {"double_sided": True}}
    lamp = {"type": "point", "position": [0.5, 0.3, 1], "intensity": 9, "relative_to": "camera"}
    scene = {"nodes": {"ball": ball}, "lights": {"lamp": lamp}}
    frame = ff.draw(scene, PANORAMA, "hdr", "position", antialias="fast")
    to_lamp = lamp["position"] - frame["position"]
    facing = (to_lamp * -frame["position"] / 3).sum(axis=2)
    expected = 9 / np.pi * facing / np.linalg.norm(to_lamp, axis=2) ** 3
    assert np.allclose(frame["hdr"][..., 0], expected, rtol=0.02)


@pytest.mark.parametrize("kind", ["distorted", "fisheye", "equirectangular"])
def test_a_curved_picture_has_the_silhouette_that_rays_would_find(ff, kind):
    camera = lens() | random_lens(np.random.default_rng(9), kind, WIDTH, HEIGHT)
    if kind == "equirectangular":
        del camera["intrinsics"]
    card = panel(1, 1.3, x=0.4, angles=[0, 0, 20], id=2)
    room = {"shape": "box", "scale": 8, "material": {"double_sided": True}}
    directions = ff.draw({"nodes": {"room": room}}, camera, "position")["position"]
    ids = ff.draw({"nodes": {"card": card}}, camera, "id")["id"]
    on_plane = directions[..., :2] / np.maximum(-directions[..., 2:], 1e-9) - [0.4, 0]
    turned = (on_plane @ [1, 1j]) * np.exp(-1j * np.radians(20))
    inside = (np.maximum(abs(turned.real), abs(turned.imag)) < 0.65) & (directions[..., 2] < 0)
    assert inside.sum() > 200 and ((ids == 2) != inside).sum() <= 3


def test_data_does_not_depend_on_smoothing(ff):
    scene = scene_of(scattered_boxes(np.random.default_rng(1), np.zeros(3)))
    outputs = ("color", "id", "depth", "normal")
    plain, smooth = (ff.draw(scene, FISHEYE, *outputs, antialias=how) for how in ("none", "fast"))
    assert (plain["id"] != smooth["id"]).mean() < 0.002
    assert (np.abs(plain["depth"] - smooth["depth"]) > 1e-4).mean() < 0.002


def test_outside_a_fisheyes_circle_is_background(ff):
    room = {"shape": "box", "scale": 4, "material": flat("#ffffff", double_sided=True)}
    frame = ff.draw({"nodes": {"room": room}}, FISHEYE, "color", "id", background="#0000ff")
    radius = np.linalg.norm(pixel_grid(frame.header) - 32, axis=2) / 12
    inside = radius <= 1 / np.sqrt(2 * 0.59 - 1)
    assert np.array_equal(frame["id"] > 0, inside)
    assert (frame["color"][~inside] == [0, 0, 255, 255]).all()


def test_distortion_does_not_fold_back(ff):
    """With k1 = -0.3 alone, no point lands further out than 0.703 focal lengths."""
    frame = ff.draw({"nodes": {"wall": panel(2)}}, lens(distortion=[-0.3, 0, 0, 0]), "depth")
    radius = np.linalg.norm(pixel_grid(frame.header) - [20, 15], axis=2) / 20
    assert np.allclose(frame["depth"][radius < 0.69], 2)
    assert not frame["depth"][radius > 0.71].any()


@pytest.mark.parametrize("background", ["#00ff00", "environment"])
def test_a_wide_lenses_far_is_a_distance(ff, background):
    nodes = {"room": {"shape": "box", "scale": 4, "material": flat("#ff0000", double_sided=True)}}
    whole = ff.draw({"nodes": nodes}, PANORAMA, "distance")["distance"]
    effects = {"background": background, "antialias": "fast"}
    cut = ff.draw({"nodes": nodes}, PANORAMA | {"far": 2.5}, "distance", "color", **effects)
    bare = ff.draw({"nodes": {}}, PANORAMA, "color", **effects)
    assert np.allclose(cut["distance"], np.where(whole <= 2.5, whole, 0))
    assert np.abs(cut["color"].astype(int) - bare["color"])[whole > 2.5].max() <= 1


def test_a_background_image_is_not_bent(ff):
    pixels = np.random.default_rng(2).integers(0, 256, (65, 65, 3))
    image = ff.upload("noise.png", encode_image(pixels))["id"]
    scene = {"nodes": {"card": panel(1, 1, material=flat("#ffffff"))}}
    frame = ff.draw(scene, FISHEYE, "color", "id", background={"image": image})
    assert np.array_equal(frame["color"][..., :3], np.where(frame["id"][..., None], 255, pixels))


def test_points_keep_their_size_in_a_curved_picture(ff):
    dot = {"mesh": {"mode": "points", "positions": [0, 0, -2]}, "point_size": 9}
    frame = ff.draw({"nodes": {"dot": dot}}, lens(distortion=[0.01, 0, 0, 0]), "depth")
    assert np.allclose(extent(frame["depth"] > 0), [16, 11, 9, 9], atol=1)


def test_crops_of_a_panorama_join(ff):
    scene = scene_of(scattered_boxes(np.random.default_rng(3), np.zeros(3)))
    whole = ff.draw(scene, PANORAMA, "distance")["distance"]
    crops = ([0, 0, 1, 0.5], [0, 0.5, 1, 1])
    halves = [ff.draw(scene, PANORAMA | {"height": 32, "crop": c}, "distance") for c in crops]
    assert np.isclose(np.vstack([h["distance"] for h in halves]), whole, rtol=1e-4).mean() > 0.9
