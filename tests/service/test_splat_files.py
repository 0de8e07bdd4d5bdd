"""Files of Gaussian splats, and rays that meet splats."""

import gzip

import numpy as np
import pytest
from model_kit import ply
from numpy.testing import assert_allclose
from props import archive, lens, panel
from splat_kit import (
    Picture,
    as_ply,
    as_splat,
    as_spz,
    axes_of,
    compressed_elements,
    disc,
    one,
    scattered,
    training_columns,
)

CLOUD = scattered(60)


def picture(ff, asset, camera=None):
    scene = {"nodes": {"s": {"asset": asset["id"]}}}
    return ff.draw(scene, camera or lens(), "color", background="#000000")["color"][..., :3]


def refusal(ff, name, content):
    return ff.request("POST", f"/v1/assets?name={name}", content).problem(422)["detail"]


@pytest.mark.parametrize("version", [1, 2, 3, 4])
@pytest.mark.parametrize("degree", [0, 3])
def test_each_version_of_spz(ff, version, degree):
    cloud = scattered(60, degree)
    cloud.sizes = np.exp(np.rint(16 * np.log(cloud.sizes)) / 16)
    cloud.centres = cloud.centres.astype("f2").astype(float)
    asset = ff.upload("", as_spz(cloud, version))
    assert (asset["splats"], asset["triangles"], asset["warnings"]) == (60, 0, [])
    assert np.abs(picture(ff, asset) - Picture(cloud).over(0)).mean() < 0.4


@pytest.mark.parametrize("name", ["", "room.SPLAT", "room.zip"])
def test_a_splat_file_is_known_by_its_name_or_its_content(ff, name):
    content = as_splat(CLOUD[: 50 + len(name)])
    asset = ff.upload(
        name, archive({"a.splat": content, "b.txt": ""}) if "zip" in name else content
    )
    assert np.abs(picture(ff, asset) - Picture(CLOUD[: 50 + len(name)]).over(0)).mean() < 0.4


@pytest.mark.parametrize("encoding", ["ascii", "binary_big_endian"])
def test_a_plys_properties_come_in_any_order_and_far_off_doubles_keep_their_detail(ff, encoding):
    cloud = scattered(60, degree=1)
    columns = training_columns(cloud)
    columns["x"] = columns["x"] + 4e6
    vertex = {f"double {name}": columns[name].tolist() for name in sorted(columns)}
    asset = ff.upload("scan.ply", ply({"camera": {"float f": [1]}, "vertex": vertex}, encoding))
    camera = lens(eye=[4e6, 0, 0], target=[4e6, 0, -1])
    assert_allclose(picture(ff, asset, camera), Picture(cloud).over(0), atol=1.5)


def test_flat_splats_and_plain_colours(ff):
    cloud = CLOUD[:]
    cloud.sizes = cloud.sizes * [1, 1, 1e-7]
    changes = dict.fromkeys(["scale_2", "f_dc_0", "f_dc_1", "f_dc_2"])
    content = as_ply(cloud, **changes, **dict(zip(["red", "green", "blue"], cloud.colors.T)))
    assert_allclose(picture(ff, ff.upload("", content)), Picture(cloud).over(0), atol=1.5)


def test_what_is_left_out_is_named(ff):
    cloud = scattered(60, degree=4)
    cloud.centres[0, 1] = cloud.sizes[1, 0] = cloud.rest[2, 1, 4] = np.nan
    asset = ff.upload("", as_ply(cloud))
    assert "above degree 3" in asset["warnings"][0] and "3 of the 60" in asset["warnings"][1]
    cloud.rest = cloud.rest[..., :15]
    assert_allclose(picture(ff, asset), Picture(cloud[3:]).over(0), atol=1.5)


def test_bounds_hold_the_splats_but_for_strays(ff):
    assert_allclose(ff.upload("", as_ply(one([1, 2, 3], 0.5)))["bounds"], [[0, 1, 2], [2, 3, 4]])
    bounds = ff.upload("", as_ply(scattered(500) + one([0, 80, 0], 0.1) + disc(3, [1, 1, 1])))[
        "bounds"
    ]
    assert_allclose(bounds, [[-2.8, -2.3, -4.3], [2.8, 2.3, -1.7]], atol=0.25)


def compressed(cloud=CLOUD, color_ranges=True, **changes):
    return ply(compressed_elements(cloud, color_ranges) | changes, "binary_little_endian")


@pytest.mark.parametrize(
    "count, degree, color_ranges", [(60, 0, False), (256, 1, True), (257, 2, False), (600, 3, True)]
)
def test_a_compressed_ply(ff, count, degree, color_ranges):
    cloud = scattered(count, degree)
    cloud = cloud[np.argsort(cloud.centres[:, 0])]  # so that the chunks' ranges differ
    cloud.centres[:, 2] = np.linspace(-4, -2, count)  # so that rounding keeps their order
    cloud.rest = (np.floor(32 * cloud.rest) + 0.5) / 32
    cloud.colors = cloud.colors * (1.6 if color_ranges else 1)
    asset = ff.upload("", compressed(cloud, color_ranges))
    assert (asset["splats"], asset["warnings"]) == (count, [])
    assert_allclose(picture(ff, asset), Picture(cloud).over(0), atol=3)


def test_the_bits_of_a_compressed_splat(ff):
    ranges = compressed_elements(one([0, 0, 0], 1), color_ranges=False)["chunk"]
    ranges |= {"float max_x": [2.047], "float max_y": [1.023], "float min_z": [-4.047]}
    ranges |= {"float max_z": [-2], "float min_scale_y": [-9]}
    words = {
        "uint packed_position": [100 << 21 | 200 << 11 | 1047],  # 0.1, 0.2, -3
        "uint packed_rotation": [1023 << 20 | 512 << 10 | 512],  # a quarter turn about x
        "uint packed_scale": [0],  # thin along y
        "uint packed_color": [0xFF0000FF],
    }
    nodes = {"s": {"asset": ff.upload("", ply({"chunk": ranges, "vertex": words}))["id"]}}
    frame = ff.draw({"nodes": nodes}, lens(), "depth", "normal", "albedo")
    assert_allclose(frame["depth"][15, 20], 3, atol=1e-4)
    assert_allclose(frame["normal"][15, 20], [0, 0, 1], atol=0.01)
    assert_allclose(frame["albedo"][15, 20], [1, 0, 0], atol=0.01)
    found = answer(ff, nodes, {"points": [[0.1, 0.2, -3]]}, "distance")
    assert_allclose(found["distance"], 0, atol=1e-5)


def with_count(content, count):
    plain = gzip.decompress(content)
    return gzip.compress(plain[:8] + count.to_bytes(4, "little") + plain[12:])


@pytest.mark.parametrize(
    "name, content, words",
    [
        ("a.ply", as_ply(CLOUD, rot_3=None), "lack the property rot_3"),
        ("a.ply", as_ply(scattered(3, degree=1), f_rest_8=None), "have 8 f_rest"),
        ("a.ply", as_ply(CLOUD, packed_position=CLOUD.opacities), "uint packed_position"),
        ("a.ply", compressed().replace(b"packed_scale", b"other"), "uint packed_scale"),
        ("a.ply", compressed().replace(b"max_g", b"other"), "float max_g"),
        ("a.ply", compressed(chunk={}), 'need 1 "chunk" elements, but it has 0'),
        ("a.ply", compressed(sh={"uchar f_rest_0": [0]}), 'need 60 "sh" elements, but it has 1'),
        ("a.ply", compressed(sh={"uchar f_rest_0": [0] * 60}), "have 1 f_rest"),
        ("a.ply", compressed(sh={f"int f_rest_{at}": [0] * 60 for at in range(9)}), "uchar"),
        ("a.ply", compressed()[:-9], "cut short"),
        (
            "a.ply",
            ply(compressed_elements(CLOUD))[:-1] + b"0000\n",
            "packed_color of PLY vertex 59",
        ),
        ("a.ply", as_ply(CLOUD)[:-9], "cut short"),
        ("a.splat", as_splat(CLOUD)[:-9], "cut short"),
        ("a.spz", as_spz(CLOUD, 3)[:-5], "cut short"),
        ("a.spz", as_spz(CLOUD, 4)[:-5], "cut short"),
        ("a.spz", as_spz(CLOUD, 5), "version 5"),
        ("a.spz", with_count(as_spz(CLOUD, 2), 61), "61 splats do not unpack"),
        ("a.spz", with_count(as_spz(CLOUD, 2), 1 << 31), "limit"),
        ("a.spz", with_count(as_spz(CLOUD, 2), 0), "no splats"),
        ("a.spz", gzip.compress(b"something else, and not an SPZ file"), "gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(ff, name, content, words):
    assert words in refusal(ff, name, content)


def answer(ff, nodes, query, *outputs):
    request = {"scene": {"nodes": nodes}, "query": query}
    (frame,) = ff.frames(request | {"outputs": dict.fromkeys(outputs, "raw")})
    return {name: frame[name][0] for name in outputs}


def distance_through(cloud, direction):
    """From the origin to where the blend becomes solid."""
    whiten = np.array([(axes_of(turn) / size).T for turn, size in zip(cloud.turns, cloud.sizes)])
    starts, steps = np.einsum("nij,nj->ni", whiten, -cloud.centres), whiten @ direction
    along = -(starts * steps).sum(axis=1) / (steps**2).sum(axis=1)
    alpha = cloud.opacities * np.exp(-((starts + along[:, None] * steps) ** 2).sum(axis=1) / 2)
    order = np.argsort(along)
    solid = np.cumprod(np.where(alpha < 1 / 255, 1, 1 - alpha)[order]) <= 0.5
    return along[order][solid.argmax()] if solid.any() else np.inf


def test_a_ray_stops_where_the_splats_along_it_become_solid(ff):
    cloud = scattered(700, sizes=(0.02, 0.15))
    nodes = {"s": {"asset": ff.upload("", as_ply(cloud))["id"], "scale": 2}}
    directions = np.random.default_rng(2).uniform((-1, -0.8, -1), (1, 0.8, -1), (40, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    found = answer(ff, nodes, {"origins": [0, 0, 0], "directions": directions.tolist()}, "distance")
    expected = 2 * np.array([distance_through(cloud, direction) for direction in directions])
    assert 5 < np.isfinite(expected).sum() < 40
    assert_allclose(found["distance"], expected, rtol=1e-4)


def test_the_nearest_surface_may_be_a_solid_splats_centre(ff):
    cloud = scattered(700)
    nodes = {"s": {"asset": ff.upload("", as_ply(cloud))["id"], "id": 5}, "wall": panel(9, id=6)}
    points = np.random.default_rng(3).uniform(-4, 4, (30, 3))
    found = answer(ff, nodes, {"points": [*points.tolist(), [0, 0, -8]]}, "distance", "id")
    distances = np.linalg.norm(points[:, None] - cloud.centres[cloud.opacities >= 0.5], axis=2)
    assert_allclose(found["distance"], [*distances.min(axis=1), 1], rtol=1e-5)
    assert found["id"].tolist() == [5] * 30 + [6]


def test_lidar_sees_splats_and_the_meshes_before_them(ff):
    wall = {"asset": ff.upload("", as_ply(disc(3, [1, 0, 0])))["id"], "id": 5}
    nodes = {"s": wall, "square": panel(2, side=1, id=6)}
    camera = {
        "type": "lidar",
        "width": 9,
        "elevations": [0],
        "eye": [0, 0, 0],
        "target": [0, 0, -1],
    }
    frame = ff.draw({"nodes": nodes}, camera, "distance", "id", "normal", "albedo")
    assert frame["id"][0].tolist() == [0, 0, 5, 5, 6, 5, 5, 0, 0]
    assert_allclose(frame["distance"][0, 3:5], [3 / np.cos(np.radians(40)), 2], rtol=1e-4)
    assert_allclose(
        [frame["normal"][0, 3], frame["albedo"][0, 3]], [[0, 0, 1], [1, 0, 0]], atol=1e-3
    )
