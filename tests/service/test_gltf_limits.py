"""Wrong indices, offsets and counts, and each limit at N and N + 1."""

import struct

import numpy as np
import pytest
from gltf_kit import SQUARE, Model, refusal, square, textured_square, upload
from harness import Daemon
from props import archive, encode_image

PRIMITIVE = "/meshes/0/primitives/0"
# In a textured square: where, the wrong value, and what the refusal must say.
FAULTS = [
    ("/scene", 1, "/scene is 1"),
    ("/scenes/0/nodes/0", 1, "/scenes/0/nodes/0 is 1"),
    ("/nodes/0/mesh", -1, "/nodes/0/mesh is -1"),
    ("/nodes/0/skin", 0, "/nodes/0/skin is 0"),
    ("/nodes/0/camera", 0.5, "/nodes/0/camera is 0.5"),
    ("/nodes/0/children", [0], "cycle"),
    ("/nodes", [{"children": [2]}, {"children": [2]}, {}], "two parents"),
    ("/nodes/0/matrix", [1, 0], "16 numbers"),
    ("/nodes/0/scale", [1e300] * 3, "too large"),
    (f"{PRIMITIVE}/mode", 7, "mode 7"),
    (f"{PRIMITIVE}/material", 1, "material is 1"),
    (f"{PRIMITIVE}/indices", 3, "indices is 3"),
    (f"{PRIMITIVE}/attributes/POSITION", 1, "3 components"),
    ("/accessors/0/count", 3, "vertex index 3"),
    ("/accessors/0/count", 5, "needs 60 bytes"),
    ("/accessors/0/count", 2**32 - 1, "/accessors/0 has a count"),
    ("/accessors/0/count", 2**32, "whole number"),
    ("/accessors/0/byteOffset", 1, "needs 49 bytes"),
    ("/accessors/0/componentType", 5130, "5130"),
    ("/accessors/0", {"componentType": 5126, "type": "VEC3", "count": 10**8}, "no bufferView"),
    ("/accessors/1/count", 3, "3 values for 4 vertices"),
    ("/bufferViews/1/byteStride", 8, "byteStride of 8"),
    ("/bufferViews/1/byteStride", 16, "needs 60 bytes"),
    ("/bufferViews/1/byteOffset", 2**32 - 1, "/bufferViews/1 ends at"),
    ("/bufferViews/1/buffer", 1, "buffer is 1"),
    ("/buffers", [{"byteLength": 10**6}], "cut short"),
    ("/textures/0/source", 1, "source is 1"),
    ("/textures/0/sampler", 1, "sampler is 1"),
    ("/images/0/bufferView", 4, "bufferView is 4"),
    ("/materials/0/alphaMode", "GLASS", "GLASS"),
    (
        "/accessors/0/sparse",
        {
            "count": 1,
            "indices": {"bufferView": 0, "componentType": 5121},
            "values": {"bufferView": 1},
        },
        "replaces element 137",
    ),
]


@pytest.mark.parametrize(("path", "value", "cause"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_fault_is_named(ff, path, value, cause):
    model = textured_square()
    *parents, last = [int(key) if key.isdigit() else key for key in path.split("/")[1:]]
    owner = model.document
    for key in parents:
        owner = owner[key]
    owner[last] = value
    problem = refusal(ff, model)
    assert problem["code"] == "bad_asset" and cause in problem["detail"]


def test_a_cut_file_is_refused(ff):
    whole = square().glb()
    for size in [4, 12, 20, len(whole) // 2, len(whole) - 1]:
        assert "cut short" in refusal(ff, whole[:size])["detail"]


def test_an_unknown_extension_is_a_warning_unless_required(ff):
    model = square()
    model.document["extensionsUsed"] = ["ACME_fur", "KHR_materials_sheen"]
    (warning,) = upload(ff, model)["warnings"]
    assert "ACME_fur" in warning
    model.document["extensionsRequired"] = model.document["extensionsUsed"]
    problem = refusal(ff, model)
    assert problem["code"] == "unsupported" and problem["detail"].endswith(": ACME_fur")


def declaring(size):
    """A zip whose one entry claims that size."""
    body = bytearray(archive({"a.glb": square().glb()}))
    struct.pack_into("<I", body, body.rindex(b"PK\1\2") + 24, size)
    return bytes(body)


def test_a_zip_bomb_is_not_unpacked(ff):
    assert "zip bomb" in refusal(ff, declaring(3 << 30))["detail"]


@pytest.mark.parametrize("change", [-1, 1])
def test_an_entry_must_have_its_declared_size(ff, change):
    assert "damaged" in refusal(ff, declaring(len(square().glb()) + change))["detail"]


def with_nodes(count):
    model = Model()
    for _ in range(count):
        model.node()
    return model.glb()


def with_lights(count):
    model = Model(extensions={"KHR_lights_punctual": {"lights": [{"type": "point"}]}})
    for _ in range(count):
        model.node(extensions={"KHR_lights_punctual": {"light": 0}})
    return model.glb()


def with_instances(count):
    model = Model()
    for share in (1, count - 1):
        attributes = {"TRANSLATION": model.accessor(np.zeros((share, 3)))}
        extensions = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        model.node(model.primitive(), extensions=extensions)
    return model.glb()


def with_strip(count):
    return square(positions=np.resize(SQUARE, (count + 2, 3)), indices=None, mode=5).glb()


def with_placed_triangles(count):
    model = square(indices=[0, 1, 2] * 10)
    model.node(mesh=0)
    model.node(model.primitive(indices=[0, 1, 2] * (count - 20)))
    return model.glb()


def with_texture(width, height):
    model = Model()
    material = model.unlit(texture={"index": model.texture(np.zeros((height, width, 3)))})
    model.node(model.primitive(material=material))
    return model.glb()


def with_unpacked_bytes(count):
    model = square().glb()
    return archive({"a.glb": model, "notes.txt": bytes(count - len(model))})


def with_decoded_bytes(count):
    """Each point takes twelve bytes of position, sixteen of colour and four of index."""
    points = -(-count // 32)
    return square(
        positions=np.zeros((points, 3)), COLOR_0=np.ones((points, 4)), indices=None, mode=0
    ).glb()


LIMITS = {
    "nodes": 6,
    "lights": 3,
    "instances": 5,
    "triangles": 500,
    "image_side": 40,
    "image_pixels": 32 * 31,
    "unpacked_bytes": 32 * 499,
}
AT_LIMIT = [
    ("nodes", with_nodes, "nodes"),
    ("lights", with_lights, "lights"),
    ("instances", with_instances, "instances"),
    ("triangles", with_placed_triangles, "triangles"),
    ("triangles", with_strip, "triangles"),
    ("image_side", lambda count: with_texture(count, 1), "40"),
    ("image_side", lambda count: encode_image(np.zeros((count, 1, 3))), "40"),
    ("image_pixels", lambda count: with_texture(32, -(-count // 32)), "992"),
    ("unpacked_bytes", with_unpacked_bytes, "unpacked_bytes"),
    ("unpacked_bytes", with_decoded_bytes, "unpacked_bytes"),
]


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    flags = [f"--max-{name.replace('_', '-')}={limit}" for name, limit in LIMITS.items()]
    with Daemon(tmp_path_factory.mktemp("strict"), "--workers=1", *flags) as daemon:
        yield daemon


@pytest.mark.parametrize(("name", "make", "cause"), AT_LIMIT, ids=[row[0] for row in AT_LIMIT])
def test_a_limit_may_be_reached_but_not_passed(strict, name, make, cause):
    strict.upload("upload", make(LIMITS[name]))
    problem = refusal(strict, make(LIMITS[name] + 1))
    assert problem["code"] == "over_limit" and cause in problem["detail"]
