"""Which pixels a triangle gets, and what is interpolated for them."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from numpy.testing import assert_allclose, assert_array_equal
from props import encode_image, grid, lens, panel

pytestmark = ON_BOTH_BACKENDS


@pytest.mark.parametrize("seed", range(6))
def test_a_closed_room_has_no_cracks_and_exact_walls(ff, seed):
    random = np.random.default_rng(seed)
    error = 2e-5 if ff.backend == "cpu" else 2e-4  # a device moves corners to its own grid
    half = np.exp(random.uniform(-0.5, 6, 3))
    inside = {"material": {"double_sided": True}, "scale": (2 * half).tolist()}
    camera = {"width": 211, "height": 150, "fov_y": [20, 70, 140][seed % 3], "near": 0.01}
    eyes = random.uniform(-1, 1, (10, 3)) * (half - 0.3)
    views = [
        {"camera": {"eye": eye.tolist(), "target": random.normal(size=3).tolist()}} for eye in eyes
    ]
    request = {"camera": camera, "views": views, "outputs": {"depth": "raw", "position": "raw"}}
    for frame in ff.frames(request | {"scene": {"nodes": {"room": inside | {"shape": "box"}}}}):
        assert frame["depth"].all()
        beyond = (np.abs(frame["position"]) - half).max(axis=2)
        assert np.quantile(np.abs(beyond), 0.999) < error * half.max()
    ball = inside | {"shape": "sphere", "scale": (4 * half).tolist()}
    for frame in ff.frames(request | {"scene": {"nodes": {"ball": ball}}}):
        assert frame["depth"].all()


def test_near_and_far_cut_a_floor_where_they_should(ff):
    floor = panel(0, 2000, y=-1, angles=[-90, 0, 0])
    depth = ff.draw({"nodes": {"floor": floor}}, lens(near=1.5, far=9), "depth")["depth"]
    expected = 20 / np.maximum(np.arange(31) - 15, 1e-9)
    expected[(expected < 1.5) | (expected > 9)] = 0
    assert_allclose(depth, np.broadcast_to(expected[:, None], depth.shape), rtol=1e-6)


@pytest.mark.parametrize(
    "effects",
    [
        {},
        {"antialias": "fast"},
        {"antialias": "high"},
        {"ambient_occlusion": True, "outline": True},
    ],
)
@pytest.mark.parametrize("material", [{}, {"clearcoat": 1}, {"model": "unlit"}])
def test_depth_and_ids_do_not_depend_on_the_colour(ff, effects, material):
    balls = {
        "shape": "sphere",
        "instances": [{"position": [x, 0.1 * x, -3]} for x in (-1, -0.3, 1)],
    }
    scene = {
        "nodes": {"balls": balls | {"material": material}, "wall": panel(4, 3, angles=[9, 30, 0])}
    }
    camera = lens(90, 70, fov_y=50)
    both = ff.draw(scene, camera, "color", "depth", "id", "primitive", **effects)
    assert np.mean((both["color"][..., 3] > 127) == (both["depth"] > 0)) > 0.98
    for output in ("depth", "id", "primitive"):
        assert_array_equal(both[output], ff.draw(scene, camera, output)[output])


@pytest.mark.parametrize("output", ["color", "depth", "id"])
def test_only_a_picture_that_shows_nothing_is_called_empty(ff, output):
    def warnings(scale):
        ball = {"shape": "sphere", "position": [0.05, 0.05, -2], "scale": scale}
        return ff.draw({"nodes": {"ball": ball}}, lens(), output).header.get("warnings", [])

    assert not warnings(1)
    assert "empty" in warnings(0.01)[0]


@pytest.mark.parametrize("x, y", [(-1, -3), (3, -1), (1, 3), (-3, 1)])
def test_a_speck_in_any_one_sample_is_not_called_empty(ff, x, y):
    eighth = 0.1 / 8  # of a pixel, at a depth of 2
    speck = {"shape": "sphere", "position": [x * eighth, y * eighth, -2], "scale": 4 * eighth}
    frame = ff.draw({"nodes": {"speck": speck}}, lens(), "color", antialias="high")
    assert frame["color"][..., 3].sum() == 64
    assert not frame.header.get("warnings")


@pytest.mark.parametrize("cells", [1, 4])
def test_what_hides_part_of_a_cut_out_leaves_the_rest_alone(ff, cells):
    """Every pixel's centre lies between two texels, where the alpha is the cut-off."""
    pixels = np.full((60, 60, 4), 255)
    pixels[:, ::2, 3] = 0
    material = {"texture": ff.upload("bars.png", encode_image(pixels))["id"], "alpha_mode": "mask"}
    mesh = grid(cells, 6, 2)
    mesh["uvs"] = (np.reshape(mesh["positions"], (-1, 3))[:, :2] / 6).ravel().tolist()
    nodes = {"bars": {"mesh": mesh, "material": material}}
    whole, hidden = (
        ff.draw({"nodes": nodes | more}, lens(71, 71), "depth")["depth"]
        for more in ({}, {"cover": panel(1, 4, y=2.32)})
    )
    assert whole.any()
    assert_array_equal(whole[hidden != 1], hidden[hidden != 1])


@pytest.mark.parametrize("veiled", [False, True])
@pytest.mark.parametrize(
    "insets", [[], [{"type": "orthographic", "viewport": [0, 0, 1, 1], "far": 0.1}]]
)
def test_an_object_in_the_open_has_the_mask_of_its_id(ff, veiled, insets):
    pixels = np.random.default_rng(1).integers(0, 256, (64, 64, 4))
    texture = ff.upload("noise.png", encode_image(pixels))["id"]
    common = {"material": {"texture": texture, "alpha_mode": "mask"}, "angles": [20, 30, 0]}
    nodes = {
        "ball": common | {"shape": "sphere", "position": [-1, 0, -3], "scale": 1.5},
        "quad": common | panel(3, 1.5, x=1),
    }
    if veiled:
        nodes["veil"] = panel(-1, 1, material={"color": [1, 1, 1, 0.5]})
    request = {"scene": {"nodes": nodes}, "camera": lens(320, 240, fov_y=60), "insets": insets}
    (frame,) = ff.frames(request | {"outputs": {"id": "raw"}, "annotations": True})
    for entry in frame.header["objects"][:2]:
        runs = entry["full_mask"]["counts"]
        mask = np.repeat(np.arange(len(runs)) % 2, runs).reshape(320, 240).T
        assert mask.sum() > 2000
        assert_array_equal(mask, frame["id"] == entry["id"])


@pytest.mark.parametrize("height", [0, 1e-7, 1e-5])
def test_a_floor_seen_edge_on_keeps_its_colour(ff, height):
    material = {"color": [0.5, 0.4, 0.3], "double_sided": True}
    floor = {"mesh": grid(30, 8, 0), "angles": [-90, 0, 0], "material": material}
    views = [
        {"camera": {"eye": [x, height, z], "target": [0, height, 0], "up": [roll, 1, 0]}}
        for x, z, roll in np.random.default_rng(0).uniform(-5, 5, (40, 3)).tolist()
    ]
    request = {"scene": {"nodes": {"floor": floor}}, "camera": {"width": 201, "height": 151}}
    frames = ff.frames(request | {"views": views, "outputs": {"albedo": "raw", "id": "raw"}})
    seen = np.concatenate([frame["albedo"][frame["id"] > 0] for frame in frames])
    assert_array_equal(np.unique(seen, axis=0), np.float32([material["color"]]))


def test_the_part_of_a_large_mesh_that_is_in_view_keeps_its_elements_and_colours(ff):
    side = 140
    cells = np.stack(np.meshgrid(range(side), range(side), [-20]), axis=-1).reshape(-1, 1, 3)
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 0, 0], [1, 1, 0], [0, 1, 0]])
    colors = np.random.default_rng(0).integers(0, 2, (2 * side * side, 3))
    mesh = {"positions": (cells + square).ravel().tolist()}
    mesh["colors"] = colors.repeat(3, axis=0).ravel().tolist()
    camera = lens(eye=[70.75, 70.25, 0], target=[70.75, 70.25, -1])
    frame = ff.draw({"nodes": {"grid": {"mesh": mesh}}}, camera, "albedo", "primitive")
    assert frame.header["stats"]["triangles"] < len(colors) / 4
    rows, columns = np.mgrid[85:54:-1, 50:91]
    assert (frame["primitive"] == 2 * (rows * side + columns)).all()
    assert np.abs(frame["albedo"] - colors[frame["primitive"]]).max() < 1e-3


def test_meshes_with_and_without_colours_share_a_material(ff):
    plain = {"mesh": grid(1, 1, 2), "material": {"color": [0.5, 1, 1]}}
    tinted = plain | {"mesh": plain["mesh"] | {"colors": [1, 0.2, 0.7] * 4}, "position": [1, 0, 0]}
    nodes = {"plain": plain, "tinted": tinted}
    albedo = ff.draw({"nodes": nodes}, lens(), "albedo")["albedo"]
    assert_allclose(albedo[15, [20, 30]], [[0.5, 1, 1], [0.5, 0.2, 0.7]], rtol=1e-5)


def test_triangles_without_area_give_unit_normals_and_finite_albedo(ff):
    random = np.random.default_rng(0)
    count = 20000
    lines = random.normal(size=(count, 1, 3)) * [[0], [0.2], [0.08]]
    positions = random.uniform(-1, 1, (count, 1, 3)) + lines
    mesh = {"positions": positions.ravel().tolist(), "colors": random.random(9 * count).tolist()}
    scene = {"nodes": {"dust": {"mesh": mesh, "material": {"double_sided": True}}}}
    frame = ff.draw(scene, {}, "normal", "albedo", "id")
    assert np.count_nonzero(frame["id"]) > 100
    np.testing.assert_allclose(np.linalg.norm(frame["normal"], axis=2), frame["id"], atol=1e-4)
    assert np.isfinite(frame["albedo"]).all() and frame["albedo"].min() == 0


@pytest.mark.parametrize("width", [1e-7, 1e-5, 1e-3])
def test_slivers_keep_their_normals_and_stay_within_their_vertices_colours(ff, width):
    random = np.random.default_rng(0)
    count = 10000
    lines = random.normal(size=(count, 1, 3)) * [[0], [0.2], [0.08]]
    positions = random.uniform(-1, 1, (count, 1, 3)) + lines
    positions += random.normal(scale=width, size=positions.shape)
    colors = random.uniform(0.2, 0.8, (count, 3, 3))
    mesh = {"positions": positions.ravel().tolist(), "colors": colors.ravel().tolist()}
    mesh["normals"] = [0, 0, 1] * 3 * count
    frame = ff.draw({"nodes": {"dust": {"mesh": mesh}}}, {}, "normal", "albedo", "id", "primitive")
    hit = frame["id"] > 0
    assert hit.sum() > 30 and frame["normal"][hit][:, 2].min() > 0.9
    corners = colors[frame["primitive"][hit]]
    assert (frame["albedo"][hit] > corners.min(axis=1) - 2e-3).all()
    assert (frame["albedo"][hit] < corners.max(axis=1) + 2e-3).all()


@pytest.mark.parametrize("steep", [False, True])
@pytest.mark.parametrize("width", [1, 4, 13, 301])
def test_a_line_is_as_wide_as_it_says_in_every_column(ff, width, steep):
    """At depth 20 a metre is a pixel. Most of the line lies outside the picture."""
    side = 401
    ends = np.array([[-9000, 900.15, -20], [9000, -899.85, -20]])
    mesh = {
        "mode": "lines",
        "positions": ends[:, [1, 0, 2] if steep else [0, 1, 2]].ravel().tolist(),
    }
    scene = {"nodes": {"line": {"mesh": mesh, "line_width": width}}}
    camera = lens(side, side, intrinsics={"fx": 20, "fy": 20, "cx": 200, "cy": 200})
    depth = ff.draw(scene, camera, "depth")["depth"]
    up, right = np.mgrid[200:-201:-1, -200:201]
    along, across = (up, right) if steep else (right, up)
    assert_allclose(depth, 20 * (np.abs(across - 0.15 + along / 10) < width / 2), rtol=1e-6)


def test_a_line_through_the_near_plane_has_its_depth_along_its_length(ff):
    mesh = {"mode": "lines", "positions": [0.02, -1, 50, 0.02, -1, -16]}
    depth = ff.draw({"nodes": {"rail": {"mesh": mesh, "line_width": 15}}}, lens(), "depth")["depth"]
    assert not depth[:17].any() and not depth[:, :13].any() and not depth[:, 29:].any()
    assert_allclose(depth[17:, 14:28].T, np.tile(20 / np.arange(2, 16), (14, 1)), rtol=2e-3)


@pytest.mark.parametrize("size", [5, 33, 601])
def test_a_point_is_a_square_of_its_size_even_if_its_centre_is_outside(ff, size):
    left = size // 2 - 1
    mesh = {"mode": "points", "positions": [-left, 0, -20]}
    camera = lens(9, 701, intrinsics={"fx": 20, "fy": 20, "cx": 0, "cy": 350})
    hit = ff.draw({"nodes": {"dot": {"mesh": mesh, "point_size": size}}}, camera, "depth")["depth"]
    rows, columns = np.mgrid[-350:351, :9]
    assert_array_equal(hit > 0, (np.abs(rows) <= size // 2) & (columns < 2))
