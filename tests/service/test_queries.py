"""Rays and nearest surfaces, through each client."""

import base64
import io

import farframe
import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from commandline import INPUT, USAGE, Shell
from props import encode_image, panel

BOX = {"nodes": {"box": {"shape": "box", "scale": 2, "id": 5, "class": 3}}}


@pytest.fixture
def client(ff):
    with farframe.Client(ff.url) as client:
        yield client


def packed(values, kind="float32"):
    return {kind: base64.b64encode(np.array(values, kind).tobytes()).decode()}


def moved(scene, place):
    return {"nodes": {"box": scene["nodes"]["box"] | {"position": place}}}


@ON_BOTH_BACKENDS
@pytest.mark.parametrize("centre", [0, 5e6])
def test_rays_meet_a_box_from_outside_and_inside(client, centre):
    rng = np.random.default_rng(1)
    origins, directions = rng.uniform(-2, 2, (40, 50, 3)), rng.normal(size=(50, 3))
    hits = client.cast(moved(BOX, [centre] * 3), origins + centre, directions)
    along = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    slabs = np.sort([(side - origins) / along for side in (-1, 1)], axis=0)
    enters, leaves = slabs[0].max(axis=2), slabs[1].min(axis=2)
    wanted = np.where(
        (enters < leaves) & (leaves > 0), np.where(enters > 0, enters, leaves), np.inf
    )
    np.testing.assert_allclose(hits.distance, wanted, atol=1e-6)
    points = hits.position[hits.hit] - centre
    np.testing.assert_allclose(hits.normal[hits.hit], np.trunc(points * 1.000001), atol=1e-6)
    assert (hits.id == 5 * hits.hit).all() and (hits.label == 3 * hits.hit).all()
    assert np.isnan(hits.position[~hits.hit]).all() and hits.nodes == {5: "box"}


@pytest.mark.parametrize("scale", [[2, 2, 2], [-1, 3, 0.5]])
def test_the_nearest_point_of_a_box(client, scale):
    points, half = np.random.default_rng(2).uniform(-2, 2, (500, 3)), np.abs(scale) / 2
    found = client.nearest({"nodes": {"box": {"shape": "box", "scale": scale}}}, points, far=1)
    gaps = np.abs(points) - half
    signed = np.linalg.norm(np.maximum(gaps, 0), axis=1) + np.minimum(gaps.max(axis=1), 0)
    np.testing.assert_allclose(found.distance, np.where(signed < 1, abs(signed), np.inf), atol=1e-6)
    side = np.sum((points - found.position) * found.normal, axis=1)
    assert ((side < -1e-9) == (signed < 0))[found.hit].all()


def test_the_nearest_point_of_a_vast_uneven_box(client):
    half = np.array([[5000, 200, 300], [5000, 250, 200]])
    points = np.random.default_rng(3).uniform(-1, 1, (300, 3)) * [4000, 900, 900]
    boxes = [{"shape": "box", "scale": 2 * each} for each in half]
    found = client.nearest({"nodes": dict(zip("ab", boxes))}, points, far=400)
    gaps = np.abs(points[:, None]) - half
    each = np.linalg.norm(np.maximum(gaps, 0), axis=2) - np.minimum(gaps.max(axis=2), 0)
    np.testing.assert_allclose(
        found.distance, np.where(each < 400, each, np.inf).min(axis=1), rtol=1e-6
    )


@pytest.mark.parametrize(
    "scale", [0, 1e-30, 1e-9, 1e15, [0, 0, 1], [1e15, 1e-15, 1], [1e-20, 1, 1]]
)
def test_a_node_of_an_extreme_size_leaves_the_others_alone(ff, client, scale):
    scene = {
        "nodes": BOX["nodes"] | {"odd": {"shape": "box", "scale": scale, "position": [0, 9, 0]}}
    }
    origins = [[0.5, 0, 3], [0, 9, 1e15], [0, 9, 1]]
    assert client.cast(scene, origins, [0, 0, -1]).distance[0] == 2
    assert client.nearest(scene, origins).distance[0] == 2
    camera = {"width": 9, "elevations": [0], "eye": [0, 9, 1e15], "target": [0, 9, 0]}
    assert np.isfinite(ff.draw(scene, camera, "depth")["depth"]).all()


def test_near_far_and_a_ray_from_very_far(client):
    def distance(origin, **limits):
        return client.cast(BOX, origin, np.negative(origin), **limits).distance

    assert [distance([0, 0, 3], near=2.5), distance([0, 0, 3], far=1.9)] == [4, np.inf]
    hit = client.cast(BOX, [0.999, 0, 1e9], [0, 0, -1])
    assert hit.id == 5 and client.cast(BOX, [1.001, 0, 1e9], [0, 0, -1]).id == 0
    assert (
        not client.nearest({}, [[0, 0, 0]]).hit.any() and not client.cast({}, [0] * 3, [1] * 3).hit
    )


def test_what_a_query_passes_through(client):
    holed = client.upload(encode_image([[[9, 9, 9, 0], [9, 9, 9, 255]]]), name="a.png").id
    nodes = {
        "label": panel(0.5, space="view"),
        "ghost": panel(1, material={"color": [1, 1, 1, 0.2], "alpha_mode": "blend"}),
        "fence": panel(2, 4, material={"texture": holed, "alpha_mode": "mask"}),
        "wall": panel(3, group="walls"),
    }
    origins = [[-1, 0, 0], [1, 0, 0]]
    assert client.cast({"nodes": nodes}, origins, [0, 0, -1]).distance.tolist() == [3, 2]
    assert client.nearest({"nodes": nodes}, origins, groups=["walls"]).distance.tolist() == [3, 3]


def test_python_splits_a_large_query_and_takes_an_empty_one(client):
    heights = np.linspace(2, 9, 140_000)
    hits = client.cast(BOX, heights[:, None] * [0, 1, 0], [0, -1, 0])
    np.testing.assert_allclose(hits.distance, heights - 1, rtol=1e-6)
    assert client.nearest(BOX, np.empty((0, 3))).position.shape == (0, 3)
    with pytest.raises(ValueError, match="points"):
        client.nearest(BOX, [[1, 2]])


@pytest.mark.parametrize("form", [list, packed, lambda values: packed(values, "float64")])
def test_over_http_the_default_is_an_array_of_distances(ff, form):
    query = {"origins": [0, 0, 3], "directions": form([[0, 0, -2], [0, 0, 1]])}
    reply = ff.request("POST", "/v1/render", {"scene": BOX, "query": query}).ok()
    assert np.load(io.BytesIO(reply.body)).tolist() == [[2, np.inf]]


def test_a_stream_answers_again_when_the_scene_or_the_query_changes(client):
    with client.stream(BOX, query={"points": [[0, 0, 4]]}, outputs="distance") as stream:
        changes = [
            {"patch": moved(BOX, [0, 0, 1])},
            {"query": {"origins": [0, 5, 1], "directions": [0, -1, 0]}},
        ]
        assert [stream.step(**change)[0]["distance"][0, 0] for change in changes] == [2, 4]
        with pytest.raises(farframe.Problem, match="query"):
            stream.pick(0, 0)


RAY = {"origins": [0, 0, 0], "directions": [0, 0, 1]}


@pytest.mark.parametrize(
    "query, place, words",
    [
        ({}, "origins", '"points"'),
        ({"origins": [0, 0, 0]}, "directions", "needs"),
        (RAY | {"points": [0, 0, 0]}, "points", "alternatives"),
        (
            {"origins": [[0] * 3] * 2, "directions": [[1] * 3] * 3},
            "directions",
            '2 "origins" but 3',
        ),
        (RAY | {"directions": [[1, 0, 0], [0, 0, 0]]}, "directions", "direction 1 has no length"),
        (RAY | {"near": 2, "far": 1}, "far", "more than"),
        ({"points": []}, "points", "empty"),
        ({"points": [[0, 0, 0], [1, 2]]}, "points/1", "3"),
        ({"points": packed([1, 2, 3, 4])}, "points/float32", "16 bytes"),
        ({"points": packed([1, 2, 3, 4, np.nan, 6])}, "points/float32", "vector 1"),
        ({"points": {"float64": "AAA*"}}, "points/float64", "base64"),
        ({"points": packed(np.zeros((2**20 + 1, 3)))}, "points/float32", "up to 1048576"),
    ],
)
def test_a_bad_query_is_named(ff, query, place, words):
    problem = ff.request("POST", "/v1/render", {"scene": BOX, "query": query}).problem(422)
    assert problem["pointer"] == f"/query/{place}" and words in problem["detail"]


@pytest.mark.parametrize("outputs", [{"depth": "raw"}, {"distance": "png"}])
def test_a_query_is_no_picture(ff, outputs):
    request = {"scene": BOX, "query": RAY, "outputs": outputs}
    problem = ff.request("POST", "/v1/render", request).problem(422)
    assert problem["pointer"] == f"/outputs/{next(iter(outputs))}"


@pytest.fixture
def shell(ff, tmp_path):
    shell = Shell(tmp_path, ff)
    shell.write("box.json", BOX)
    return shell


def test_the_command_line_prints_a_table(shell):
    rays = "\ufeffx;y;z\r\n0;0;-0,5\r\n# away\r\n0 1 0\r\n".encode()
    printed = shell.run("query", "box.json", "--origins=0.5,0,3", "--directions=-", stdin=rays).out
    assert printed.splitlines() == [
        "distance,x,y,z,nx,ny,nz,id,class",
        "2,0.5,0,1,0,0,1,5,3",
        "inf,nan,nan,nan,0,0,0,0,0",
    ]


@pytest.mark.parametrize(
    "count, kind, order", [(140_000, "f8", "C"), (3, "f4", "F"), (2, "i8", "C")]
)
def test_the_command_line_reads_and_writes_arrays(shell, count, kind, order):
    points = np.array(np.outer(np.arange(count) + 2, [0, 1, 0]), kind, order=order)
    np.save(shell.folder / "p.npy", points)
    shell.run("query", "box.json", "--points=p.npy", "-o", "found.npy")
    assert (
        shell.array("found.npy")[:, [0, 2, 7]] == np.c_[points[:, 1] - 1, [[1, 5]] * count]
    ).all()


@pytest.mark.parametrize(
    "words, status, cause",
    [
        (["--origins=0,0,0"], USAGE, "--directions"),
        (["--points=1,2"], USAGE, "X,Y,Z"),
        (["--points=bad.csv"], INPUT, "bad.csv: line 2"),
        (["--points=flat.npy"], INPUT, "rows of 3"),
        (["--origins=0,0,0", "--directions=0,0,0"], INPUT, "no length"),
    ],
)
def test_the_command_line_writes_nothing_for_a_bad_query(shell, words, status, cause):
    shell.write("bad.csv", "1,2,3\n4,five,6\n")
    np.save(shell.folder / "flat.npy", np.zeros((4, 2)))
    assert cause in shell.run("query", "box.json", *words, "-o", "a.csv", status=status).err
    assert not (shell.folder / "a.csv").exists()
