"""The ways to draw give one picture: a GPU's, llvmpipe's alone, and llvmpipe's with the CPU."""

import numpy as np
import pytest
from gltf_kit import Model
from lighting_kit import bulb, grey_sky, sky_directions, sun
from props import LAMBERT, lens, panel

WRAPS = [10497, 33071, 33648]
FILTERS = [9728, 9729, 9984, 9985, 9986, 9987]
CPU_AND_GL = ["software", "software-gl"]
DATA = ["depth", "id", "primitive"]


def clutter(random, count=60):
    """Shapes of all sizes that cross each other, the near plane and the picture's edges."""
    nodes = {}
    for index in range(count):
        scale = np.exp(random.uniform(-3, 1.2, 3)) * random.choice([1, 1, -1], 3)
        nodes[f"n{index}"] = {
            "shape": random.choice(["quad", "box", "sphere", "cylinder", "cone"]),
            "position": random.uniform(-3, 3, 3).tolist(),
            "angles": (random.uniform(0, 360, 3) * (index % 3 > 0)).tolist(),
            "scale": scale.tolist(),
            "material": {"color": random.random(3).tolist(), "double_sided": index % 4 == 0},
        }
    nodes["twin"] = nodes["n1"] | {"material": {"color": [1, 0, 1]}}
    nodes["floor"] = {"shape": "box", "position": [0, -3, 0], "scale": [900, 0.1, 900]}
    return {"nodes": nodes, "lights": {"sun": {"type": "directional", "direction": [1, -3, 2]}}}


def views(random, count):
    return [
        {"camera": {"eye": random.uniform(-4, 4, 3).tolist(), "target": [0, 0, 0]}}
        for _ in range(count)
    ]


def render(daemon, scene, camera, poses, outputs):
    request = {"scene": scene, "camera": camera, "views": poses, "effects": {"antialias": "none"}}
    return daemon.frames(request | {"outputs": dict.fromkeys(outputs, "raw")})


def assert_alike(picture, reference, share):
    difference = np.abs(picture.astype(int) - reference).max(axis=2)
    assert np.mean(difference > 3) <= share
    np.testing.assert_array_equal(picture[..., 3], reference[..., 3])


def assert_same_surfaces(frame, reference):
    """Two rasterisers may round a corner apart, which gives a rare pixel to its neighbour."""
    agrees = np.isclose(frame["depth"], reference["depth"], rtol=1e-4, atol=0)
    for output in {"id", "primitive"} & reference.planes.keys():
        agrees &= frame[output] == reference[output]
    assert np.sum(~agrees) <= 2


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("outputs", [["color", "depth", "id"], ["depth"], ["color", *DATA]])
def test_culling_and_batching_change_no_pixel(paths, seed, outputs):
    random = np.random.default_rng(seed)
    lenses = [{"fov_y": 60}, {"fov_y": 130, "near": 0.5, "far": 6}, {"fov_y": 4}]
    lenses.append({"type": "orthographic", "view_height": 7})
    work = clutter(random), {"width": 97, "height": 70} | lenses[seed], views(random, 12), outputs
    frames = [render(paths[path], *work) for path in ("gpu", "software-gl", "software")]
    for gpu, plain, filled in zip(*frames):
        for output in outputs:
            np.testing.assert_array_equal(plain[output], gpu[output])
        assert_same_surfaces(filled, gpu)
        if "color" in outputs:
            assert_alike(filled["color"], gpu["color"], 0.01)
    assert np.mean([np.mean(frame["depth"] > 0) for frame in frames[0]]) > 0.2


def test_hidden_triangles_are_not_sent_to_a_software_device(paths):
    if "avx2" not in open("/proc/cpuinfo").read():
        pytest.skip("occlusion culling needs AVX2")
    balls = [{"position": [x, y, -9]} for x in range(-4, 5) for y in range(-4, 5)]
    scene = {"nodes": {"wall": panel(2, 9), "balls": {"shape": "sphere", "instances": balls}}}
    sent = {
        path: daemon.draw(scene, lens(), "depth").header["stats"]["triangles"]
        for path, daemon in paths.items()
    }
    assert sent["software"] < sent["gpu"] / 20


def rippled_sheet(random, seed):
    """A model with every core map, whose attributes and samplers vary with the seed."""
    side = 18
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, side)] * 2))
    corner = np.array([y * side + x for y in range(side - 1) for x in range(side - 1)])
    attributes = {"TEXCOORD_0": np.c_[u, v] * [1.7, -1.3 if seed % 2 else 1.3]}
    slope = np.c_[np.ones_like(u), 0 * u, 0.6 * np.cos(3 * u)]
    slope /= np.linalg.norm(slope, axis=1, keepdims=True)
    if seed % 3:
        attributes["NORMAL"] = np.cross(slope, [0, 1, 0])
    if seed % 3 == 2:
        attributes["TANGENT"] = np.c_[slope, np.full_like(u, -1 if seed % 2 else 1)]
        attributes["COLOR_0"] = random.uniform(0.5, 1, (side * side, 3))

    model = Model(extensionsUsed=["KHR_texture_transform"])
    moved = {"KHR_texture_transform": {"rotation": 0.3 * seed, "offset": [0.2, 0]}}

    def texture(low, high, size=(16, 16)):
        sampler = {"wrapS": WRAPS[seed % 3], "wrapT": WRAPS[seed // 2 % 3]}
        sampler |= {"minFilter": FILTERS[-1 - seed], "magFilter": FILTERS[seed != 3]}
        pixels = random.integers(low, high, (*size, 3))
        return {"index": model.texture(pixels, **sampler), "extensions": moved}

    material = model.add(
        "materials",
        pbrMetallicRoughness={
            "baseColorTexture": texture(90, 200, (24, 10)),
            "metallicRoughnessTexture": texture(150, 220),
        },
        normalTexture=texture([150, 60, 220], [200, 110, 256]),
        occlusionTexture=texture(140, 256) | {"strength": 0.8},
        emissiveTexture=texture(0, 120, (4, 4)),
        emissiveFactor=[0.1, 0.3, 0.2],
        doubleSided=True,
    )
    indices = (corner[:, None] + [0, 1, side + 1, 0, side + 1, side]).ravel()
    positions = np.c_[u, v, 0.2 * np.sin(3 * u)]
    model.node(model.primitive(positions, indices, material=material, **attributes))
    return model


@pytest.mark.parametrize("seed", range(6))
def test_the_cpu_fills_the_g_buffer_as_the_shader_does(paths, seed):
    asset = paths["software"].upload(
        "sheet.glb", rippled_sheet(np.random.default_rng(seed), seed).glb()
    )
    copies = [{"position": [-1.3, 0, 0]}, {"position": [1.3, 0, 0], "scale": [-1.2, 1.5, 2]}]
    lights = {
        "front": {"type": "directional", "direction": [1, -1, -1], "intensity": 3},
        "back": {"type": "point", "position": [1, 2, -2], "intensity": 30},
    }
    scene = {"nodes": {"sheet": {"asset": asset["id"], "instances": copies}}, "lights": lights}
    camera = {"width": 150, "height": 90}
    camera |= {"type": "orthographic", "view_height": 3} if seed == 4 else {}
    poses = [{"camera": {"eye": [1, 0.5, z], "target": [0, 0, 0]}} for z in (3.5, -3.5, 9)]
    work = scene | {"ambient": [0.3] * 3}, camera, poses, ["color", "normal", "albedo"]
    for filled, drawn in zip(render(paths["software"], *work), render(paths["software-gl"], *work)):
        for output in ("normal", "albedo"):
            assert np.mean(np.abs(filled[output] - drawn[output]).max(axis=2) > 0.02) < 0.02
        assert drawn["color"][..., 3].mean() > 10
        assert_alike(filled["color"], drawn["color"], 0.02)


SPOT = {"type": "spot", "direction": [0, -1, -3], "inner_angle": 10, "outer_angle": 35}
LIGHTS = {
    "studio": [],
    "suns": [sun([x, -1, -1], color=[0.2, 0.1 * x + 0.3, 0.1]) for x in range(-2, 4)],
    "lamps": [
        bulb([1, 1, 2], range=3.5, color=[1, 0.5, 0.2]),
        bulb([-2, 0, 1], attenuation=[0.5, 0.3, 0.1]),
        bulb([0, 1, 3], intensity=30) | SPOT,
    ],
    "setups": [sun([1, -1, -1]), sun([-1, 0, -1], setup="odd"), bulb([0, 0, 2], setup="odd")],
}


@pytest.mark.parametrize("lights", [*LIGHTS, "sky"])
def test_the_cpu_lights_as_the_shader_does(paths, lights):
    random = np.random.default_rng(5)
    nodes = {}
    for at in range(12):
        material = {"color": random.random(3).tolist(), "metallic": at % 3 / 2}
        material |= {"roughness": 0.15 + at / 13, "specular": int(at % 4 > 0)}
        material |= {"emissive": [0.1 * (at % 2), 0, 0]}
        nodes[f"ball{at}"] = {"shape": "sphere", "position": [at % 4 - 1.5, at // 4 - 1, 0]}
        nodes[f"ball{at}"] |= {"material": material}
        if lights == "setups" and at % 2:
            nodes[f"ball{at}"]["light_setup"] = "odd"
    scene = {"nodes": nodes}
    if lights == "sky":
        levels = np.exp(2 * sky_directions() @ [0.5, 0.6, -0.6])
        scene["environment"] = grey_sky(paths["software"], levels) | {"rotation": 40}
    elif LIGHTS[lights]:
        scene["lights"] = {f"l{at}": light for at, light in enumerate(LIGHTS[lights])}
        scene["ambient"] = [0.05, 0.1, 0.15]
    camera = lens(120, 90, fov_y=50, eye=[1, 0.7, 4], target=[0, 0, 0])

    def both(output, **effects):
        return [paths[path].draw(scene, camera, output, **effects)[output] for path in CPU_AND_GL]

    ours, shaders = both("hdr")
    assert np.mean(shaders.max(axis=2) > 0.02) > 0.25
    assert np.mean(np.isclose(ours, shaders, rtol=0.02, atol=0.002)) > 0.999
    for effects in ({"exposure": 2}, {"tone_map": "neutral", "exposure": 3}, {"antialias": "high"}):
        assert_alike(*both("color", background="#20406080", **effects), 0.002)


@pytest.mark.parametrize("path", ["gpu", "software"])
def test_every_short_range_light_reaches_its_pixels(paths, path):
    random = np.random.default_rng(7)
    places = random.uniform([-4, -0.9, -14], [4, 0, -1], (200, 3))
    ranges = random.uniform(0.3, 2, len(places))
    lights = {
        f"l{index}": {"type": "point", "position": place.tolist(), "range": reach, "intensity": 0.1}
        for index, (place, reach) in enumerate(zip(places, ranges))
    }
    tiles = [{"position": [x, -z, 0]} for x in range(-8, 9) for z in range(-16, 0)]
    floor = panel(0, 1, y=-1, angles=[-90, 0, 0], material=LAMBERT, instances=tiles)
    scene = {"nodes": {"floor": floor}, "lights": lights}
    frame = paths[path].draw(scene, lens(120, 90, fov_y=60), "hdr", "position", "depth")
    hit = frame["depth"] > 0
    offsets = places - frame["position"][hit][:, None]
    distances = np.linalg.norm(offsets, axis=2)
    fades = np.clip(1 - (distances / ranges) ** 4, 0, 1)
    expected = (0.1 / np.pi * fades * offsets[..., 1] / distances**3).sum(axis=1)
    assert np.mean(expected > 0.01) > 0.5
    np.testing.assert_allclose(frame["hdr"][hit][:, 0], expected, rtol=0.01, atol=1e-3)


@pytest.mark.parametrize("path", CPU_AND_GL)
@pytest.mark.parametrize("scale", [1e-15, 1e10, 1e14])
def test_the_size_of_a_scene_does_not_change_its_shading(paths, path, scale):
    def draw(size):
        ball = {"shape": "sphere", "scale": [size, -2 * size, size], "angles": [20, 30, 40]}
        camera = {"width": 50, "height": 40, "near": size / 100}
        return paths[path].draw({"nodes": {"ball": ball}}, camera, "hdr", "normal", "albedo")

    scaled, plain = draw(scale), draw(1)
    for output in ("hdr", "normal", "albedo"):
        np.testing.assert_allclose(scaled[output], plain[output], rtol=0.01, atol=1e-3)


@pytest.mark.parametrize("path", ["gpu", *CPU_AND_GL])
@pytest.mark.parametrize("shape", ["box", "sphere"])
def test_no_way_of_shading_reflects_more_light_than_arrives(paths, path, shape):
    material = LAMBERT | {"color": [3, 1, 0.5]}
    scene = {"nodes": {"it": {"shape": shape, "material": material}}, "ambient": [0.5] * 3}
    hdr = paths[path].draw(scene, {"width": 21, "height": 21}, "hdr")["hdr"]
    np.testing.assert_allclose(hdr[10, 10], [0.5, 0.5, 0.25], rtol=0.01)


@pytest.mark.parametrize("path", ["gpu", "software"])
def test_a_coarse_round_mesh_in_the_g_buffer_has_a_smooth_terminator(paths, path):
    turns = np.radians(np.arange(10, 370, 45)).repeat(2)
    normals = np.c_[np.sin(turns), 0 * turns, np.cos(turns)]
    positions = normals + np.tile([[0, 1, 0], [0, -1, 0]], (8, 1))
    indices = (np.arange(0, 16, 2)[:, None] + [0, 1, 2, 2, 1, 3]) % 16
    mesh = {"positions": positions, "normals": normals, "indices": indices}
    prism = {"mesh": {key: array.ravel().tolist() for key, array in mesh.items()}}
    nodes = {"prism": prism | {"material": LAMBERT}, "core": {"shape": "sphere"}}

    def shine(shadows):
        lights = {"sun": sun([-1, 0, -0.05], shadows=shadows), "lamp": bulb([0, 0, 0], range=0.1)}
        camera = lens(eye=[0, 0, 3], fov_y=30)
        return paths[path].draw({"nodes": nodes, "lights": lights}, camera, "hdr")["hdr"]

    np.testing.assert_allclose(shine(True), shine(False), atol=0.02)


@pytest.mark.parametrize("path", CPU_AND_GL)
def test_triangles_without_area_give_unit_normals_and_finite_albedo(paths, path):
    random = np.random.default_rng(0)
    count = 20000
    lines = random.normal(size=(count, 1, 3)) * [[0], [0.2], [0.08]]
    positions = random.uniform(-1, 1, (count, 1, 3)) + lines
    mesh = {"positions": positions.ravel().tolist(), "colors": random.random(9 * count).tolist()}
    scene = {"nodes": {"dust": {"mesh": mesh, "material": {"double_sided": True}}}}
    frame = paths[path].draw(scene, {}, "normal", "albedo", "id")
    assert np.count_nonzero(frame["id"]) > 100
    np.testing.assert_allclose(np.linalg.norm(frame["normal"], axis=2), frame["id"], atol=1e-4)
    assert np.isfinite(frame["albedo"]).all() and frame["albedo"].min() == 0
