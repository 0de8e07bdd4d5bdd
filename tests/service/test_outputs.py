"""The data outputs, and what a frame's header says about objects and picks."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from gltf_kit import SQUARE, Model, upload
from optics import pose, rotation
from props import centre, decode_image, extent, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

DATA = ["depth", "distance", "window_depth", "normal", "position", "albedo"]
DATA += ["id", "class", "material", "primitive", "flow"]
STILL_LIFE = {
    "ball": {"shape": "sphere", "position": [0.4, 0, -2], "class": 3},
    "card": panel(3, 2, x=-1, angles=[20, 30, 0], material={"color": [0.2, 0.4, 0.6]}),
}
# A left and a right triangle, which meet in the middle of `lens()`.
HALVES = {"positions": [-1, -1, -2, 0, -1, -2, 0, 1, -2, 0, -1, -2, 1, -1, -2, 0, 1, -2]}


def one(ff, nodes, outputs=("id",), camera=None, **request):
    request |= {"scene": {"nodes": nodes}, "camera": camera or lens()}
    return ff.frames(request | {"outputs": dict.fromkeys(outputs, "raw")})[0]


def decode_mask(mask):
    inside = np.arange(len(mask["counts"])) % 2 == 1
    return np.repeat(inside, mask["counts"]).reshape(mask["size"][::-1]).T


@pytest.mark.parametrize("camera", [lens(far=9), lens(far=9, type="equirectangular")], ids=str)
def test_an_output_is_the_same_alone_or_with_all_the_others(ff, camera):
    together = one(ff, STILL_LIFE, DATA, camera)
    for chosen in [[name] for name in DATA] + [
        ["distance", "window_depth"],
        ["class", "primitive"],
    ]:
        alone = one(ff, STILL_LIFE, chosen, camera)
        for name in chosen:
            assert np.array_equal(alone[name], together[name], equal_nan=True), chosen


def test_where_nothing_is_hit(ff):
    frame = one(ff, STILL_LIFE, DATA, lens(far=9))
    empty = frame["id"] == 0
    assert 0.5 < empty.mean() < 1
    for name in DATA:
        assert (
            frame[name][empty] == {"window_depth": 1, "primitive": 2**32 - 1}.get(name, 0)
        ).all()


@pytest.mark.parametrize("side", [40, 1e3, 1e6])
@pytest.mark.parametrize("kind", [{"fov_y": 45}, {"type": "orthographic", "view_height": 0.2}])
def test_depth_is_exact_on_a_floor_of_any_size(ff, side, kind):
    floor = {"shape": "quad", "angles": [-90, 0, 0], "scale": side}
    camera = lens(eye=[0.3, 0.5, 0.2], target=[1, 0, -0.4], **kind)
    small = {"scene": {"nodes": {"floor": floor | {"scale": 1}}}, "camera": camera}
    views = [{}, {"patch": {"nodes": {"floor": floor}}}]
    _, frame = ff.frames(small | {"views": views, "outputs": {"position": "raw"}})
    assert frame["position"].any(axis=2).all()
    assert np.abs(frame["position"][..., 1]).max() < 0.5e-5


def test_normals_and_positions_in_either_frame(ff):
    camera = lens(eye=[2, 1, 1], target=[0, 0, -2])
    world = one(ff, STILL_LIFE, ["normal", "position", "id", "albedo"], camera)
    outputs = dict.fromkeys(["normal", "position"], {"format": "raw", "frame": "camera"})
    (own,) = ff.frames({"scene": {"nodes": STILL_LIFE}, "camera": camera, "outputs": outputs})
    to_world, ball = np.array(world.header["camera_to_world"]), world["id"] == 1
    assert np.allclose(own["normal"] @ to_world[:3, :3].T, world["normal"], atol=1e-5)
    placed = own["position"][ball] @ to_world[:3, :3].T + to_world[:3, 3]
    assert np.allclose(placed, world["position"][ball], atol=1e-5)
    assert np.allclose(world["normal"][ball], (placed - [0.4, 0, -2]) * 2, atol=0.01)
    assert np.allclose(world["albedo"][world["id"] == 2], [0.2, 0.4, 0.6], atol=1e-3)


def test_window_depth(ff):
    nodes = {"wall": panel(3, angles=[20, 0, 0])}
    frame = one(ff, nodes, ["depth", "window_depth"], lens(near=1, far=11))
    a, b = frame.header["unprojection"]
    assert np.allclose(b / (frame["window_depth"] + a), frame["depth"], rtol=1e-5)
    parallel = one(
        ff, nodes, ["window_depth"], lens(type="orthographic", view_height=2, near=1, far=11)
    )
    assert centre(parallel["window_depth"]) == pytest.approx(0.2, rel=1e-4)
    assert "unprojection" not in parallel.header


def test_a_primitive_is_numbered_as_in_its_source(ff):
    """Enough triangles, shuffled, to be regrouped into clusters."""
    cells = np.random.default_rng(4).permutation([(x, y) for x in range(30) for y in range(20)])
    corners = cells[:, None] + [[-0.4, -0.4], [0, 0.5], [0.4, -0.4]]
    points = np.dstack([corners[..., 0] - 20, 15 - corners[..., 1], np.full((600, 3), -20)])
    mesh = {"positions": points.ravel().tolist(), "ids": np.repeat(range(100, 700), 3).tolist()}
    frame = one(ff, {"mesh": {"mesh": mesh}}, ["primitive", "id"])
    assert frame["primitive"][cells[:, 1], cells[:, 0]].tolist() == list(range(600))
    assert frame["id"][cells[:, 1], cells[:, 0]].tolist() == list(range(100, 700))


def test_a_vertex_id_of_0_leaves_the_nodes(ff):
    frame = one(ff, {"pair": {"mesh": HALVES | {"ids": [0, 0, 0, 1, 1, 1]}}})
    assert frame["id"][20, [18, 22]].tolist() == [2, 1]


def test_objects_count_the_id_plane(ff):
    copies = [{"position": [x, 0.5, 0], "id": 40 + x} for x in (-1, 0, 1)]
    nodes = STILL_LIFE | {"row": panel(1.4, 0.4, instances=copies), "unseen": panel(-1)}
    frame = one(ff, nodes, ["id", "class"])
    objects = frame.header["objects"]
    assert [entry["id"] for entry in objects] == [1, 2, 39, 40, 41]
    assert [entry["node"] for entry in objects] == ["ball", "card", "row", "row", "row"]
    for entry in objects:
        mine = frame["id"] == entry["id"]
        assert (entry["pixels"], entry["box"]) == (mine.sum(), extent(mine))
        assert (frame["class"][mine] == entry["class"]).all()


@pytest.mark.parametrize("camera", [lens(), lens(distortion=[0.1, 0, 0, 0])], ids=str)
def test_annotations_give_what_each_object_would_show_alone(ff, camera):
    nodes = {name: node | {"id": at} for at, (name, node) in enumerate(STILL_LIFE.items(), 1)}
    nodes |= {"covered": panel(9, 1, x=2, id=3), "behind": panel(-1, id=4), "all": panel(20, id=5)}
    frame = one(ff, nodes | {"off": panel(1, visible=False)}, ["depth"], camera, annotations=True)
    objects = frame.header["objects"]
    assert [entry["node"] for entry in objects] == list(nodes)
    assert [entry["pixels"] > 0 for entry in objects] == [True, True, False, False, True]
    for entry in objects:
        alone = one(ff, {"only": nodes[entry["node"]]}, camera=camera)["id"] > 0
        assert np.array_equal(decode_mask(entry["full_mask"]), alone)
        assert entry["full_pixels"] == alone.sum()
        assert entry["full_box"] == (extent(alone) if alone.any() else [0, 0, 0, 0])


def test_annotations_split_a_mesh_by_its_ids(ff):
    nodes = {"pair": {"mesh": HALVES | {"ids": [7, 7, 7, 8, 8, 8]}}}
    ids = one(ff, nodes)["id"]
    objects = one(ff, nodes | {"veil": panel(1, id=9)}, annotations=True).header["objects"]
    for entry in objects[:2]:
        assert entry["pixels"] == 0
        assert np.array_equal(decode_mask(entry["full_mask"]), ids == entry["id"])


def test_an_objects_pose_is_that_of_whatever_gave_its_id(ff):
    turn = rotation(np.random.default_rng(6))
    model = Model()
    model.node(model.primitive(), name="lid", translation=[0, 1, 0])
    nodes = {
        "cart": {"id": 1, "matrix": pose(turn, [1, 2, -9], [2, 3, 4]).tolist()},
        "wheel": {"shape": "box", "parent": "cart", "position": [1, 0, 0]},
        "row": panel(5, 2, instances=[{"position": [1, 0, 0], "id": 2}]),
        "chest": {"asset": upload(ff, model)["id"], "unit": 3, "parts": {"lid": {"id": 3}}},
    }
    cart, row, lid = one(ff, nodes, annotations=True).header["objects"]
    to_camera = np.diag([1, -1, -1, 1])
    assert (cart["node"], lid["node"], lid["part"]) == ("cart", "chest", "lid")
    assert np.allclose(cart["object_to_camera"], to_camera @ pose(turn, [1, 2, -9]))
    assert np.allclose(row["object_to_camera"], to_camera @ pose(np.eye(3), [2, 0, -5]))
    assert np.allclose(lid["object_to_camera"], to_camera @ pose(np.eye(3), [0, 3, 0]))


def test_split_annotations_tell_instances_and_classes_apart(ff):
    model = Model()
    for name, x in ("left", -2), ("right", 2):
        model.node(model.primitive(), name=name, translation=[x, 0, 0])
    pair = [{"position": [x, 0, 0]} for x in (-1, 1)]
    nodes = {
        "bench": {"asset": upload(ff, model)["id"], "position": [0, 3, -8], "id": 1, "class": 4},
        "row": panel(4, 1, id=2, instances=[pair[0], pair[1] | {"scale": [-1, 1, 1]}]),
        "cart": {"id": 3, "position": [0, -2, 0]},
        "wheels": panel(4, 1, parent="cart", instances=pair),
        "unseen": panel(-1),
    }
    nodes["bench"]["parts"] = {"right": {"class": 6}}
    frame = one(ff, nodes, ["id", "class"], annotations={"split": True, "visible_only": True})
    objects = frame.header["objects"]
    labels = [(entry["id"], entry["class"], entry.get("instance")) for entry in objects]
    assert labels == [(1, 4, None), (1, 6, None), (2, 0, 0), (2, 0, 1), (3, 0, None)]
    for entry in objects:
        mine = (frame["id"] == entry["id"]) & (frame["class"] == entry["class"])
        if "instance" in entry:
            mine &= (np.arange(41) > 20) == entry["instance"]
        assert np.array_equal(decode_mask(entry["mask"]), mine) and "full_mask" not in entry
        assert (entry["pixels"], entry["box"]) == (mine.sum(), extent(mine))
    to_camera = np.diag([1, -1, -1, 1])
    assert np.allclose(objects[2]["object_to_camera"], to_camera @ pose(np.eye(3), [-1, 0, -4]))
    mirrored = to_camera @ pose(np.eye(3), [1, 0, -4], [-1, 1, 1])
    assert np.allclose(objects[3]["scaled_to_camera"], mirrored)


def test_the_canvas_is_a_picture_three_times_as_wide_and_high(ff):
    nodes = {
        "corner": panel(2, 1.03, x=-2, y=1.5),
        "outside": {"shape": "sphere", "position": [4.1, -0.3, -2]},
        "floor": {"shape": "box", "position": [0, -1.03, 0], "scale": [3.1, 0.1, 9]},
        "all": panel(20),
        "behind": panel(-1),
    }
    for entry in one(ff, nodes, annotations={"canvas": True}).header["objects"]:
        alone = one(ff, {"only": nodes[entry["node"]]}, camera=lens(123, 93))["id"] > 0
        assert entry["canvas_pixels"] == alone.sum() and alone.any() == (entry["node"] != "behind")
        if alone.any():
            assert np.add(entry["canvas_box"], [41, 31, 0, 0]).tolist() == extent(alone)


def test_a_curved_lens_has_no_canvas(ff):
    request = {"scene": {}, "camera": lens(type="equirectangular"), "annotations": {"canvas": True}}
    reply = ff.request("POST", "/v1/render", request)
    assert reply.status == 422 and b"canvas" in reply.body


def test_picks(ff):
    model = Model()
    model.node(model.primitive(SQUARE * [0.2, 0.2, 1]), name="tile")
    copies = [{"position": [-1, 0, 0]}, {"position": [1, 0, 0], "id": 6}]
    nodes = {"floor": {"asset": upload(ff, model)["id"], "instances": copies}, "plain": panel(4, 1)}
    frame = one(ff, nodes, ["color"], pick=[[30, 15], [20, 15], [0, 0]])
    tile, plain, nothing = frame.header["picks"]
    assert [tile[key] for key in ("id", "node", "part", "instance")] == [6, "floor", "tile", 1]
    assert np.allclose([tile["position"], tile["normal"]], [[1, 0, -2], [0, 0, 1]], atol=1e-4)
    assert tile["distance"] == pytest.approx(5**0.5)
    assert (plain["part"], plain["instance"], nothing) == (None, None, None)


def flow_to(ff, nodes, patch, **camera):
    views = [{}, {"patch": {"nodes": patch}, "camera": camera}]
    return one(ff, nodes, ["flow"], views=views)["flow"]


def test_flow_follows_a_mesh_that_changes_shape(ff):
    stretched = (np.reshape(HALVES["positions"], (-1, 3)) * [2, 1, 1]).ravel().tolist()
    flow = flow_to(ff, {"pair": {"mesh": HALVES}}, {"pair": {"mesh": {"positions": stretched}}})
    assert np.allclose(flow[22, [16, 23]], [[-4, 0], [3, 0]], atol=1e-3)


def test_flow_follows_a_morph(ff):
    model = Model()
    target = {"POSITION": model.accessor([[0, 0.5, 0]] * 4)}
    model.node(model.primitive(targets=[target]), name="face")
    nodes = {"head": {"asset": upload(ff, model)["id"]}}
    flow = flow_to(ff, nodes, {"head": {"parts": {"face": {"weights": [1]}}}})
    assert np.allclose(centre(flow), [0, -5], atol=1e-3)


def test_flow_is_nan_where_the_next_view_lacks_the_point(ff):
    step = {"eye": [0.2, 0, 0], "target": [0.2, 0, -1]}
    cases = [
        (panel(2), {"card": None}, np.nan),
        (panel(2), {"card": {"visible": False}}, np.nan),
        (panel(2), {"card": {"shape": "sphere"}}, np.nan),
        (panel(2, instances=[{}]), {"card": {"instances": []}}, np.nan),
        (panel(2), {"card": {"material": {"color": "#ff0000"}}}, [-2, 0]),
        (panel(2, [9, 9, 0]), {"card": {"position": [0.5, 0, -2]}}, [3, 0]),
        (panel(2, space="view"), {}, [0, 0]),
        (panel(2), {"card": {"position": [0, 0, 2]}}, np.nan),
    ]
    for card, patch, expected in cases:
        flow = centre(flow_to(ff, {"card": card}, patch, **step))
        assert np.allclose(flow, expected, atol=1e-3, equal_nan=True), patch


def test_a_part_that_is_hidden_next_has_no_flow(ff):
    model = Model()
    model.node(model.primitive(), name="lid")
    nodes = {"chest": {"asset": upload(ff, model)["id"]}}
    flow = flow_to(ff, nodes, {"chest": {"parts": {"lid": {"visible": False}}}})
    assert np.isnan(centre(flow)).all()


def test_the_last_views_flow_is_unknown_where_something_is_hit(ff):
    frame = one(ff, STILL_LIFE, ["flow", "id"])
    hit = frame["id"] > 0
    assert 0 < hit.mean() < 1 and np.isnan(frame["flow"][hit]).all()
    assert not frame["flow"][~hit].any()
    request = {"scene": {"nodes": STILL_LIFE}, "camera": lens(), "outputs": {"flow": "preview"}}
    preview = decode_image(ff.frames(request)[0]["flow"])
    assert (preview[hit] == 0).all() and (preview[~hit] == 255).all()


@pytest.mark.parametrize("background", ["transparent", "#336699"])
@pytest.mark.parametrize("side, empty", [(0, True), (0.001, True), (0.2, False)])
def test_a_colour_picture_is_empty_if_nodes_in_view_cover_no_pixel(ff, background, side, empty):
    scene = {"nodes": {"speck": panel(2, side, x=1.05, y=-1.05)}}
    frame = ff.draw(scene, lens(), "color", background=background)
    assert any("is empty" in warning for warning in frame.header["warnings"]) == empty


def test_only_an_empty_picture_has_a_warning(ff):
    def warnings(nodes):
        return " ".join(one(ff, nodes, ["color"]).header["warnings"])

    assert "no visible 3D node" in warnings({})
    assert "camera's view" in warnings({"behind": panel(-2)})
    assert not warnings({"wall": panel(2)})
    assert not warnings({"note": {"text": "a", "space": "pixel", "material": flat("#000000")}})
    assert "camera's view" in warnings({"aside": panel(0, 5, x=99, space="pixel")})
    assert "U+4E2D" in warnings({"note": {"text": "中", "space": "pixel"}})
