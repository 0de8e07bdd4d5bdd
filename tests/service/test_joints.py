"""Joints place a robot's links, and cameras and nodes ride on those."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from numpy.testing import assert_allclose
from urdf_kit import ARM, BLOCK, OVERHEAD, joint, link, robot

QUARTER = np.pi / 2
LABELS = {"hand": {"id": 1}, "finger": {"id": 2}}


@pytest.fixture(scope="module")
def arm(ff):
    return ff.upload("arm.urdf", ARM.encode())


def place(frame, label):
    return frame["position"][frame["id"] == label].mean(axis=0)[:2]


def posed(arm, **joints):
    return {"asset": arm["id"], "parts": LABELS, "joints": joints}


def turned(joints):
    return {"patch": {"nodes": {"arm": {"joints": joints}}}}


def refusal(ff, nodes, **camera):
    request = {"scene": {"nodes": nodes}, "camera": camera}
    return ff.request("POST", "/v1/render", request).problem(422)


def test_the_asset_lists_its_joints(arm):
    mimic = {"joint": "slide", "multiplier": 2, "offset": 0.5}
    assert arm["joints"] == [
        {"name": "turn", "type": "continuous", "limits": None, "part": "arm"},
        {"name": "slide", "type": "prismatic", "limits": [-2, 3], "part": "hand"},
        {"name": "open", "type": "prismatic", "limits": [-2, 3], "part": "finger", "mimic": mimic},
    ]
    assert arm["parts"] == ["base", "arm", "hand", "finger"] and arm["up"] == "z"
    assert_allclose(arm["bounds"], [[0.9, -0.1, -0.1], [1.1, 0.6, 0.1]])


@ON_BOTH_BACKENDS
def test_views_patches_change_the_joints_that_they_name(ff, arm):
    changes = [{}, {"turn": QUARTER}, {"slide": None}, {"open": -1}, {}]
    request = {"scene": {"nodes": {"arm": posed(arm, slide=0.25)}}, "camera": OVERHEAD}
    request |= {"outputs": {"id": "raw", "position": "raw"}, "views": [*map(turned, changes)]}
    places = [[place(frame, 1), place(frame, 2)] for frame in ff.frames(request)]
    start = [[1.25, 0], [1.25, 1]]
    expected = [start, [[0, 1.25], [-1, 1.25]], [[1, 0], [1, 0.5]], [[1.25, 0], [1.25, -1]], start]
    assert_allclose(places, expected, atol=1e-4)


@ON_BOTH_BACKENDS
def test_a_moved_links_picture_does_not_depend_on_the_view_before(ff, arm):
    floor = {"shape": "quad", "scale": 9, "position": [0, 0, -0.5]}
    sun = {"type": "directional", "direction": [1, 1, -1], "shadows": True}
    scene = {"nodes": {"arm": posed(arm), "floor": floor}, "lights": {"sun": sun}, "up": "z"}
    request = {"scene": scene, "camera": OVERHEAD, "outputs": {"color": "raw"}}
    first, second = ff.frames(request | {"views": [{}, turned({"turn": 2})]})
    scene["nodes"] = {"another": posed(arm, turn=2), "floor": floor}
    (alone,) = ff.frames(request)
    assert (second["color"] == alone["color"]).all() and (first["color"] != alone["color"]).any()


def test_a_chain_of_mimic_joints_follows_the_first(ff):
    elements = [link("a"), link("b"), link("c"), link("d", BLOCK)]
    elements += [
        joint("x", "prismatic", "a", "b", '<mimic joint="y" multiplier="2" offset="0.1"/>'),
        joint("y", "prismatic", "b", "c", '<mimic joint="z" multiplier="-1" offset="0.3"/>'),
        joint("z", "prismatic", "c", "d"),
    ]
    node = {"asset": ff.upload("r.urdf", robot(*elements).encode())["id"], "joints": {"z": 0.1}}
    frame = ff.draw({"nodes": {"r": node}}, OVERHEAD, "id", "position")
    assert_allclose(place(frame, 1), [0.5 + 0.2 + 0.1, 0], atol=1e-4)


def test_flow_follows_joints_and_what_rides_on_them(ff, arm):
    tool = {"parent": "arm", "part": "finger", "shape": "box", "scale": 0.2, "id": 3}
    nodes = {"arm": posed(arm), "tool": tool | {"position": [-1, 0, 0]}}
    request = {"scene": {"nodes": nodes}, "camera": OVERHEAD}
    request |= {"outputs": {"id": "raw", "flow": "raw"}, "views": [{}, turned({"slide": 0.1})]}
    frame, _ = ff.frames(request)
    flows = [frame["flow"][frame["id"] == label].mean(axis=0) for label in (1, 2, 3)]
    assert_allclose(flows, [[2, 0], [2, -4], [2, -4]], atol=1e-3)


def test_a_pick_names_the_link(ff, arm):
    request = {"scene": {"nodes": {"arm": {"asset": arm["id"]}}}, "camera": OVERHEAD}
    (frame,) = ff.frames(request | {"pick": [[60, 30]]})
    assert frame.header["picks"][0]["part"] == "finger"


def test_a_rider_is_moved_by_the_parents_unit_and_first_instance_but_not_scaled(ff, arm):
    node = posed(arm, turn=QUARTER) | {"unit": 0.5, "instances": [{"position": [1, 0, 0]}]}
    tool = {"parent": "arm", "part": "hand", "shape": "box", "scale": 0.2, "position": [1, 0, 0]}
    frame = ff.draw({"nodes": {"arm": node, "tool": tool | {"id": 3}}}, OVERHEAD, "id", "position")
    assert_allclose(place(frame, 3), [1, 1.5], atol=1e-4)
    assert np.sum(frame["id"] == 3) == 16


@pytest.mark.parametrize("axes, sign", [("opencv", 1), ("opengl", -1)])
def test_a_camera_rides_on_a_link(ff, arm, axes, sign):
    camera = {"node": "arm", "part": "finger", "axes": axes, "width": 4, "height": 4}
    frame = ff.draw({"nodes": {"arm": posed(arm, turn=QUARTER)}}, camera, "depth")
    expected = [[0, -sign, 0, -0.5], [1, 0, 0, 1], [0, 0, sign, 0]]
    assert_allclose(frame.header["camera_to_world"][:3], expected, atol=1e-9)


def test_a_lidar_on_a_link_with_ros_axes_sweeps_the_level(ff, arm):
    """From the base, the hand is 1 m ahead, and the finger 0.5 m to the left of it."""
    lidar = {"type": "lidar", "width": 3, "sweep": 3 * np.degrees(np.arctan(0.5))}
    lidar |= {"elevations": [0], "node": "arm", "part": "arm", "axes": "ros"}
    frame = ff.draw({"nodes": {"arm": posed(arm, turn=QUARTER)}}, lidar, "distance", "id")
    assert frame["id"].tolist() == [[2, 1, 0]]
    assert_allclose(frame["distance"], [[0.9 * 1.25**0.5, 0.9, 0]], atol=1e-5)


def test_mistakes_are_told_with_their_place(ff, arm):
    problem = refusal(ff, {"arm": posed(arm, slid=1)})
    assert problem["pointer"] == "/scene/nodes/arm/joints/slid" and '"slide"' in problem["detail"]
    nodes = {"arm": posed(arm)}
    assert refusal(ff, nodes, node="arm", part="hand")["pointer"] == "/camera/axes"
    problem = refusal(ff, nodes | {"tool": {"parent": "arm", "part": "hnd"}})
    assert problem["pointer"] == "/scene/nodes/tool/part" and '"hand"' in problem["detail"]
    assert refusal(ff, {"tool": {"part": "hand"}})["pointer"] == "/scene/nodes/tool/parent"


def test_a_patch_cannot_take_the_link_from_under_a_rider(ff, arm):
    scene = {"nodes": {"arm": {"asset": arm["id"]}, "tool": {"parent": "arm", "part": "hand"}}}
    ff.request("PUT", "/v1/scenes/ridden", scene).ok()
    patch = {"nodes": {"arm": {"shape": "box"}}}
    problem = ff.request("PATCH", "/v1/scenes/ridden", patch).problem(422)
    ff.request("DELETE", "/v1/scenes/ridden").ok()
    assert problem["pointer"] == "/nodes/tool/part"


def test_a_rider_names_its_carrier_as_a_camera_does(ff, arm):
    tool = {"node": "arm", "part": "hand", "shape": "box", "scale": 0.2, "id": 3}
    nodes = {"arm": posed(arm, turn=QUARTER), "tool": tool | {"position": [0.5, 0, 0]}}
    views = [{}, {"patch": {"nodes": {"tool": {"parent": "arm", "part": "base"}}}}]
    request = {"scene": {"nodes": nodes}, "camera": OVERHEAD, "views": views}
    frames = ff.frames(request | {"outputs": {"id": "raw", "position": "raw"}})
    assert_allclose([place(frame, 3) for frame in frames], [[0, 1.5], [0.5, 0]], atol=1e-4)
    for wrong in ({"node": "amr"}, {"node": "tool"}):
        assert refusal(ff, nodes | {"tool": wrong})["pointer"] == "/scene/nodes/tool/node"
    assert "only one" in refusal(ff, nodes | {"tool": tool | {"parent": "arm"}})["detail"]
