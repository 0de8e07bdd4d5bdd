"""Drake's glTF render-server protocol."""

import numpy as np
import pytest
from gltf_kit import SQUARE_UVS, Model
from props import decode_image
from puppet import until

# Three metres above the ground of a Z-up world, looking down, on a parent of its own.
HEIGHT = 3
LENS = {"width": 40, "height": 30, "focal_x": 30, "focal_y": 15, "center_x": 9.5, "center_y": 19.5}
FORM = LENS | {"near": 0.01, "far": 10, "fov_x": 1, "fov_y": 1, "scene_sha256": "?", "submit": "R"}
FORM_TYPE = "multipart/form-data; boundary=cut"


def world(*tiles):
    """Each tile is (x, y, z, colour) of a one-metre square's corner."""
    model = Model()
    for x, y, z, color in tiles:
        corners = [[x, y, z], [x + 1, y, z], [x + 1, y + 1, z], [x, y + 1, z]]
        material = model.add("materials", pbrMetallicRoughness={"baseColorFactor": color})
        model.node(model.primitive(corners, [0, 1, 2, 0, 2, 3], material=material))
    lens = model.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1, "zfar": 2})
    camera = model.node(name="Camera Node", camera=lens, translation=[0, 0, 1], root=False)
    model.node(children=[camera], translation=[0, 0, HEIGHT - 1])
    return model.gltf()


def form(scene, image_type, **changes):
    fields = FORM | {"image_type": image_type} | changes
    part = '--cut\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n'
    body = "".join(f"{part.format(k, '')}{v}\r\n" for k, v in fields.items() if v is not None)
    body += part.format("scene", '; filename="0.gltf"\r\nContent-Type: model/gltf+json')
    return body.encode() + scene + b"\r\n--cut--\r\n"


def post(ff, scene, image_type, **changes):
    body = form(scene, image_type, **changes)
    return ff.request("POST", "/render", body, {"Content-Type": FORM_TYPE})


RED = world((0, 0, 0, [1, 0, 0, 1]))


def test_depth_uses_the_forms_intrinsics_and_marks_what_is_out_of_range(ff):
    expected = np.full((30, 40), np.inf)
    expected[15:20, 10:20] = HEIGHT
    for low, high, value in [(0.1, 9, HEIGHT), (3.1, 9, 0), (0.1, 2.9, np.inf)]:
        depth = decode_image(post(ff, RED, "depth", min_depth=low, max_depth=high).ok().body)
        np.testing.assert_allclose(depth, np.where(expected == HEIGHT, value, np.inf), rtol=1e-5)


def test_every_label_comes_back_exactly_on_white(ff):
    labels = np.array([[[n, 255 - n, 0] for n in range(y * 16, y * 16 + 16)] for y in range(16)])
    tiles = [(x, -y - 1, 0, [*labels[y, x] / 255, 0.5]) for y in range(16) for x in range(16)]
    lens = {"focal_x": HEIGHT, "focal_y": HEIGHT, "center_x": -0.5, "center_y": -0.5}
    image = decode_image(post(ff, world(*tiles), "label", **lens).ok().body)
    expected = np.full((30, 40, 4), 255)
    expected[:16, :16, :3] = labels
    np.testing.assert_array_equal(image, expected)


EXTENSIONS = {
    "unlit": {},
    "pbrSpecularGlossiness": {"diffuseFactor": [0, 0, 1, 1]},
    "transmission": {"transmissionFactor": 1},
    "emissive_strength": {"emissiveStrength": 5},
    "sheen": {"sheenColorFactor": [1, 1, 1]},
    "clearcoat": {"clearcoatFactor": 1},
}


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_label_is_the_factor_alone_and_has_a_depth_however_it_is_painted(ff, extension):
    model = Model()
    core = {
        "baseColorFactor": [5 / 255, 1 / 255, 0, 0.1],
        "baseColorTexture": {"index": model.texture()},
    }
    material = model.add(
        "materials",
        pbrMetallicRoughness=core,
        emissiveFactor=[1, 1, 1],
        alphaMode="BLEND",
        extensions={f"KHR_materials_{extension}": EXTENSIONS[extension]},
    )
    paint = {"TEXCOORD_0": SQUARE_UVS, "COLOR_0": [[0.5, 0, 1]] * 4, "material": material}
    model.node(model.primitive(**paint))
    lens = model.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1})
    model.node(name="Camera Node", camera=lens, translation=[0, 0, HEIGHT])
    label, depth = (decode_image(post(ff, model.gltf(), k).ok().body) for k in ("label", "depth"))
    hit = np.isfinite(depth)
    assert hit.any() and (label[hit] == [5, 1, 0, 255]).all() and (label[~hit] == 255).all()


def test_colour_is_lit_opaque_and_repeatable(ff):
    body = post(ff, RED, "color").ok().body
    image = decode_image(body).astype(int)
    assert image[17, 15, 0] > image[17, 15, 1] + 50 and (image[..., 3] == 255).all()
    assert post(ff, RED, "color").body == body


def test_scenes_leave_nothing_in_the_store(ff):
    def files():
        return {path for path in ff.data_dir.rglob("*") if path.is_file()}

    before = files()
    post(ff, world((5, 5, 0, [0, 1, 0, 1])), "depth").ok()
    until(lambda: files() <= before)


@pytest.mark.parametrize(
    "scene, changes, words",
    [
        (RED, {"image_type": "heat"}, "heat"),
        (RED, {"focal_x": None}, "focal_x"),
        (RED, {"width": "wide"}, "width"),
        (RED, {"far": 0.001}, "far"),
        (RED.replace(b"Camera Node", b"Other Thing"), {}, "Camera Node"),
        (RED[:-9], {}, "line 1"),
    ],
    ids=["type", "absent", "number", "range", "camera", "cut"],
)
def test_a_bad_request_is_a_400_that_names_the_cause(ff, scene, changes, words):
    assert words in post(ff, scene, **{"image_type": "color"} | changes).problem(400)["detail"]


def test_a_body_that_is_no_form_is_refused(ff):
    assert "multipart" in ff.request("POST", "/render", RED).problem(400)["detail"]


@pytest.mark.parametrize("count, status", [(64, 200), (65, 400)])
def test_a_form_has_at_most_64_fields(ff, count, status):
    extras = {f"extra{index}": 1 for index in range(count - len(FORM) - 2)}
    assert post(ff, RED, "depth", **extras).status == status
