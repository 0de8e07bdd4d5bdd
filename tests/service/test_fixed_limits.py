"""The limits that no option changes, at N and past it."""

import pytest
from gltf_kit import Model
from props import lens


def render(ff, **fields):
    request = {"scene": {}, "camera": lens(2, 2), "outputs": {"depth": "npy"}} | fields
    return ff.request("POST", "/v1/render", request)


@pytest.mark.parametrize(
    "field, most, make",
    [
        ("tag", 1 << 20, lambda size: "x" * (size - 2)),
        ("insets", 64, lambda count: [{"viewport": [0, 0, 1, 1]}] * count),
        ("pick", 65536, lambda count: [[0, 0]] * count),
    ],
)
def test_the_length_of_a_field(ff, field, most, make):
    render(ff, **{field: make(most)}).ok()
    problem = render(ff, **{field: make(most + 1)}).problem(422)
    assert problem["pointer"] == f"/{field}" and str(most) in problem["detail"]


def test_lights_with_those_of_every_copy_of_a_model(ff):
    model = Model(extensions={"KHR_lights_punctual": {"lights": [{"type": "point"}]}})
    for _ in range(256):
        model.node(extensions={"KHR_lights_punctual": {"light": 0}})
    asset = ff.upload("lamps.glb", model.glb())["id"]
    scene = {"nodes": {f"{n}": {"asset": asset} for n in range(256)}}
    render(ff, scene=scene, outputs={"color": "png"}).ok()
    scene["lights"] = {"last": {"type": "point"}}
    problem = render(ff, scene=scene, outputs={"color": "png"}).problem(422)
    assert "65536 lights" in problem["detail"]


def test_meshes_with_every_instance(ff):
    model = Model()
    primitive = model.primitive()
    for _ in range(2048):
        model.node(primitive)
    asset = ff.upload("heap.glb", model.glb())["id"]
    nodes = {"heaps": {"asset": asset, "position": [0, 0, 100], "instances": [{}] * 2048}}
    render(ff, scene={"nodes": nodes}).ok()
    nodes["last"] = {"shape": "box"}
    assert "4194304 meshes" in render(ff, scene={"nodes": nodes}).problem(422)["detail"]


def test_what_the_views_patches_touch_of_the_scene(ff):
    """Removing a whole section counts as touching all of the scene."""
    scene = {"nodes": {"cloud": {"mesh": {"positions": [0.5] * 300000, "mode": "points"}}}}
    most = (1 << 30) // (len("0.5,") * 300000)
    views = [{"patch": {"lights": None}}] * most
    render(ff, scene=scene, views=views[:-1], camera=lens(1, 1)).ok()
    problem = render(ff, scene=scene, views=views + views[:1]).problem(422)
    assert problem["code"] == "over_limit" and "split the request" in problem["detail"]
