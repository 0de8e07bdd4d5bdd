"""The rasteriser on the CPU, which scenes of 512 triangles or more get in place of llvmpipe's."""

import numpy as np
import pytest
from gltf_kit import Model
from numpy.testing import assert_allclose, assert_array_equal
from props import encode_image, lens, panel

# Out of every test's sight, to make up the triangles.
BALLAST = {"ballast": {"shape": "sphere", "position": [0, 0, 5000], "scale": 0.001}}


@pytest.fixture(scope="module")
def cpu(paths):
    return paths["software"]


def grid(cells, side, depth):
    """A square of `cells` by `cells` quads, as an inline mesh."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-side, side, cells + 1) / 2] * 2))
    corner = np.array([row * (cells + 1) + at for row in range(cells) for at in range(cells)])
    indices = corner[:, None] + [0, 1, cells + 2, 0, cells + 2, cells + 1]
    positions = np.c_[x, y, np.full_like(x, -depth)]
    return {"positions": positions.ravel().tolist(), "indices": indices.ravel().tolist()}


@pytest.mark.parametrize("cells", [2, 32])
@pytest.mark.parametrize("scale", [[1, 1, 1], [-1, 1, 1]])
def test_centres_on_edges_go_where_the_device_puts_them(paths, cells, scale):
    scene = {"nodes": BALLAST | {"grid": {"mesh": grid(cells, 8, 1), "scale": scale}}}
    camera = lens(141, 141, intrinsics={"fx": 16, "fy": 16, "cx": 70, "cy": 70})
    ours, devices = (
        paths[path].draw(scene, camera, "primitive", "depth") for path in ("software", "gpu")
    )
    assert np.count_nonzero(ours["depth"]) == 128 * 128
    assert_array_equal(ours["depth"] > 0, devices["depth"] > 0)
    assert_array_equal(ours["primitive"], devices["primitive"])


@pytest.mark.parametrize("seed", range(6))
def test_a_closed_room_has_no_cracks_and_exact_walls(cpu, seed):
    random = np.random.default_rng(seed)
    half = np.exp(random.uniform(-0.5, 6, 3))
    inside = {"material": {"double_sided": True}, "scale": (2 * half).tolist()}
    camera = {"width": 211, "height": 150, "fov_y": [20, 70, 140][seed % 3], "near": 0.01}
    eyes = random.uniform(-1, 1, (10, 3)) * (half - 0.3)
    views = [
        {"camera": {"eye": eye.tolist(), "target": random.normal(size=3).tolist()}} for eye in eyes
    ]
    request = {"camera": camera, "views": views, "outputs": {"depth": "raw", "position": "raw"}}
    for frame in cpu.frames(
        request | {"scene": {"nodes": BALLAST | {"room": inside | {"shape": "box"}}}}
    ):
        assert frame["depth"].all()
        beyond = (np.abs(frame["position"]) - half).max(axis=2)
        assert np.quantile(np.abs(beyond), 0.999) < 2e-5 * half.max()
    ball = inside | {"shape": "sphere", "scale": (4 * half).tolist()}
    for frame in cpu.frames(request | {"scene": {"nodes": {"ball": ball}}}):
        assert frame["depth"].all()


def test_near_and_far_cut_a_floor_where_they_should(cpu):
    floor = panel(0, 2000, y=-1, angles=[-90, 0, 0])
    depth = cpu.draw({"nodes": BALLAST | {"floor": floor}}, lens(near=1.5, far=9), "depth")["depth"]
    expected = 20 / np.maximum(np.arange(31) - 15, 1e-9)
    expected[(expected < 1.5) | (expected > 9)] = 0
    assert_allclose(depth, np.broadcast_to(expected[:, None], depth.shape), rtol=1e-6)


def test_of_surfaces_at_one_depth_the_same_shows_as_on_the_device(paths):
    nodes = {"a": {"mesh": grid(20, 3, 2)}, "b": panel(2, 2, x=1), "c": {"mesh": grid(9, 2, 2)}}
    nodes["c"] |= {"position": [-1.03, 0.03, 0], "material": {"roughness": 0.2}}
    camera = lens(intrinsics={"fx": 20, "fy": 20, "cx": 20.4, "cy": 15.4})
    ours, devices = (
        paths[path].draw({"nodes": nodes}, camera, "id") for path in ("software", "gpu")
    )
    assert len(np.unique(ours["id"])) == 4
    assert_array_equal(ours["id"], devices["id"])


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
def test_depth_and_ids_do_not_depend_on_the_colour(cpu, effects, material):
    balls = {
        "shape": "sphere",
        "instances": [{"position": [x, 0.1 * x, -3]} for x in (-1, -0.3, 1)],
    }
    scene = {
        "nodes": {"balls": balls | {"material": material}, "wall": panel(4, 3, angles=[9, 30, 0])}
    }
    camera = lens(90, 70, fov_y=50)
    both = cpu.draw(scene, camera, "color", "depth", "id", "primitive", **effects)
    assert np.mean((both["color"][..., 3] > 127) == (both["depth"] > 0)) > 0.98
    for output in ("depth", "id", "primitive"):
        assert_array_equal(both[output], cpu.draw(scene, camera, output)[output])


@pytest.mark.parametrize(
    "material", [{"model": "phong", "diffuse": [0.9, 0.5, 0.2]}, {"model": "unlit"}]
)
def test_normals_and_albedo_of_other_models_are_the_shaders(paths, material):
    nodes = {"ball": {"shape": "sphere", "position": [0, 0, -2], "scale": [1, -2, 1]}}
    nodes["sheet"] = {"mesh": grid(3, 3, 0), "position": [0, 0, -3], "angles": [10, 160, 0]}
    for node in nodes.values():
        node["material"] = material | {"color": [0.3, 0.6, 0.9], "double_sided": True}
    camera = lens(90, 70, fov_y=60, eye=[1, 1, 0], target=[0, 0, -2])
    ours, devices = (
        paths[path].draw({"nodes": nodes}, camera, "normal", "albedo")
        for path in ("software", "gpu")
    )
    for output in ("normal", "albedo"):
        assert ours[output].any(axis=2).mean() > 0.3
        assert np.sum(np.abs(ours[output] - devices[output]).max(axis=2) > 1e-3) <= 2


@pytest.mark.parametrize("vertex_alpha", [False, True])
def test_cut_outs_have_the_holes_that_the_shader_gives_them(paths, vertex_alpha):
    pixels = np.full((8, 8, 4), 255)
    pixels[..., 3] = np.random.default_rng(3).integers(0, 256, (8, 8))
    model = Model()
    texture = {"index": model.texture(pixels, magFilter=9729, minFilter=9987)}
    core = {"baseColorTexture": texture, "baseColorFactor": [1, 1, 1, 0.9]}
    material = model.add("materials", pbrMetallicRoughness=core, alphaMode="MASK", alphaCutoff=0.4)
    mesh = grid(20, 3, 0)
    positions = np.reshape(mesh["positions"], (-1, 3))
    attributes = {"TEXCOORD_0": positions[:, :2] / 2}
    if vertex_alpha:
        attributes["COLOR_0"] = np.c_[np.ones_like(positions), 0.75 + positions[:, 0] / 6]
    model.node(model.primitive(positions, mesh["indices"], material=material, **attributes))
    fence = {"asset": paths["software"].upload("fence.glb", model.glb())["id"]}
    scene = {"nodes": {"fence": fence | {"position": [0, 0, -2], "angles": [20, 35, 0]}}}
    ours, devices = (
        paths[path].draw(scene, lens(160, 120, fov_y=50), "depth", "color")
        for path in ("software", "gpu")
    )
    assert 0.2 < np.mean(ours["depth"] > 0) < 0.7
    assert np.mean((ours["depth"] > 0) != (devices["depth"] > 0)) < 0.005
    assert_array_equal(ours["color"][..., 3] > 0, ours["depth"] > 0)


@pytest.mark.parametrize("output", ["color", "depth", "id"])
def test_only_a_picture_that_shows_nothing_is_called_empty(cpu, output):
    def warnings(scale):
        ball = {"shape": "sphere", "position": [0.05, 0.05, -2], "scale": scale}
        return cpu.draw({"nodes": {"ball": ball}}, lens(), output).header.get("warnings", [])

    assert not warnings(1)
    assert "empty" in warnings(0.01)[0]


@pytest.mark.parametrize("x, y", [(-1, -3), (3, -1), (1, 3), (-3, 1)])
def test_a_speck_in_any_one_sample_is_not_called_empty(cpu, x, y):
    eighth = 0.1 / 8  # of a pixel, at a depth of 2
    speck = {"shape": "sphere", "position": [x * eighth, y * eighth, -2], "scale": 4 * eighth}
    frame = cpu.draw({"nodes": {"speck": speck}}, lens(), "color", antialias="high")
    assert frame["color"][..., 3].sum() == 64
    assert not frame.header.get("warnings")


@pytest.mark.parametrize("cells", [1, 4])
def test_what_hides_part_of_a_cut_out_leaves_the_rest_alone(cpu, cells):
    """Every pixel's centre lies between two texels, where the alpha is the cut-off."""
    pixels = np.full((60, 60, 4), 255)
    pixels[:, ::2, 3] = 0
    material = {"texture": cpu.upload("bars.png", encode_image(pixels))["id"], "alpha_mode": "mask"}
    mesh = grid(cells, 6, 2)
    mesh["uvs"] = (np.reshape(mesh["positions"], (-1, 3))[:, :2] / 6).ravel().tolist()
    nodes = BALLAST | {"bars": {"mesh": mesh, "material": material}}
    whole, hidden = (
        cpu.draw({"nodes": nodes | more}, lens(71, 71), "depth")["depth"]
        for more in ({}, {"cover": panel(1, 4, y=2.32)})
    )
    assert whole.any()
    assert_array_equal(whole[hidden != 1], hidden[hidden != 1])


@pytest.mark.parametrize("veiled", [False, True])
@pytest.mark.parametrize(
    "insets", [[], [{"type": "orthographic", "viewport": [0, 0, 1, 1], "far": 0.1}]]
)
def test_an_object_in_the_open_has_the_mask_of_its_id(cpu, veiled, insets):
    """Alone, the quad has too few triangles for the CPU; with a veil, the scene is not for it."""
    pixels = np.random.default_rng(1).integers(0, 256, (64, 64, 4))
    texture = cpu.upload("noise.png", encode_image(pixels))["id"]
    common = {"material": {"texture": texture, "alpha_mode": "mask"}, "angles": [20, 30, 0]}
    nodes = {
        "ball": common | {"shape": "sphere", "position": [-1, 0, -3], "scale": 1.5},
        "quad": common | panel(3, 1.5, x=1),
    }
    if veiled:
        nodes["veil"] = panel(-1, 1, material={"color": [1, 1, 1, 0.5]})
    request = {"scene": {"nodes": nodes}, "camera": lens(320, 240, fov_y=60), "insets": insets}
    (frame,) = cpu.frames(request | {"outputs": {"id": "raw"}, "annotations": True})
    for entry in frame.header["objects"][:2]:
        runs = entry["full_mask"]["counts"]
        mask = np.repeat(np.arange(len(runs)) % 2, runs).reshape(320, 240).T
        assert mask.sum() > 2000
        assert_array_equal(mask, frame["id"] == entry["id"])


@pytest.mark.parametrize("height", [0, 1e-7, 1e-5])
def test_a_floor_seen_edge_on_keeps_its_colour(cpu, height):
    material = {"color": [0.5, 0.4, 0.3], "double_sided": True}
    floor = {"mesh": grid(30, 8, 0), "angles": [-90, 0, 0], "material": material}
    views = [
        {"camera": {"eye": [x, height, z], "target": [0, height, 0], "up": [roll, 1, 0]}}
        for x, z, roll in np.random.default_rng(0).uniform(-5, 5, (40, 3)).tolist()
    ]
    request = {"scene": {"nodes": {"floor": floor}}, "camera": {"width": 201, "height": 151}}
    frames = cpu.frames(request | {"views": views, "outputs": {"albedo": "raw", "id": "raw"}})
    seen = np.concatenate([frame["albedo"][frame["id"] > 0] for frame in frames])
    assert_array_equal(np.unique(seen, axis=0), np.float32([material["color"]]))


def test_slivers_keep_their_normals_and_have_no_negative_colour(cpu):
    random = np.random.default_rng(0)
    count = 10000
    lines = random.normal(size=(count, 1, 3)) * [[0], [0.2], [0.08]]
    positions = random.uniform(-1, 1, (count, 1, 3)) + lines
    positions += random.normal(scale=1e-5, size=positions.shape)
    mesh = {"positions": positions.ravel().tolist(), "colors": random.random(9 * count).tolist()}
    mesh["normals"] = [0, 0, 1] * 3 * count
    frame = cpu.draw({"nodes": {"dust": {"mesh": mesh}}}, {}, "normal", "albedo", "id")
    normals = frame["normal"][frame["id"] > 0]
    assert len(normals) > 30 and normals[:, 2].min() > 0.9
    assert frame["albedo"].min() == 0


def test_meshes_with_and_without_colours_share_a_material(cpu):
    plain = {"mesh": grid(1, 1, 2), "material": {"color": [0.5, 1, 1]}}
    tinted = plain | {"mesh": plain["mesh"] | {"colors": [1, 0.2, 0.7] * 4}, "position": [1, 0, 0]}
    nodes = BALLAST | {"plain": plain, "tinted": tinted}
    albedo = cpu.draw({"nodes": nodes}, lens(), "albedo")["albedo"]
    assert_allclose(albedo[15, [20, 30]], [[0.5, 1, 1], [0.5, 0.2, 0.7]], rtol=1e-5)
