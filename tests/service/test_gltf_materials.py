"""Textures, samplers, colours and material extensions, as they come out in a picture."""

import math

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from gltf_kit import (
    BLUE,
    GREEN,
    QUARTERS,
    RED,
    SQUARE,
    SQUARE_UVS,
    WHITE,
    Model,
    data_uri,
    quarters,
    show,
    textured_square,
    upload,
)
from image_kit import solid_block, uastc
from props import HEADLIGHT, centre, decode_image, encode_image, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS


def mapped(info=None, sampler=None, **attributes):
    model = Model()
    material = model.unlit(texture={"index": model.texture(**sampler or {})} | (info or {}))
    model.node(model.primitive(material=material, **{"TEXCOORD_0": SQUARE_UVS} | attributes))
    return model


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_a_texture_stands_upright(ff, kind):
    pixels = np.repeat(np.repeat(QUARTERS, 16, axis=0), 16, axis=1)
    model = textured_square(data_uri(encode_image(pixels, kind, quality=95), "image/png"))
    assert np.allclose(quarters(show(ff, model, "color")), QUARTERS, atol=6)


@pytest.mark.parametrize(
    ("wrap", "row"), [(10497, [RED, GREEN]), (33071, [GREEN, GREEN]), (33648, [GREEN, RED])]
)
def test_wrap_modes(ff, wrap, row):
    model = mapped(sampler={"wrapS": wrap}, TEXCOORD_0=SQUARE_UVS + 1)
    assert quarters(show(ff, model, "color"))[0] == row


def test_linear_magnification_mixes_light(ff):
    model = mapped(sampler={"magFilter": 9729})
    assert centre(show(ff, model, "color")["color"])[:3] == pytest.approx([188] * 3, abs=3)


def test_mip_levels_average_light(ff):
    checks = np.dstack([np.indices((128, 128)).sum(axis=0) % 2 * 255] * 3)
    model = mapped(sampler={"pixels": checks, "minFilter": 9987, "magFilter": 9729})
    assert np.allclose(quarters(show(ff, model, "color")), 188, atol=2)


@pytest.mark.parametrize("number", [1, 3])
def test_a_map_takes_its_own_set_of_coordinates(ff, number):
    model = mapped({"texCoord": number}, **{f"TEXCOORD_{number}": 1 - SQUARE_UVS})
    assert quarters(show(ff, model, "color")) == [[WHITE, BLUE], [GREEN, RED]]


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ({"offset": [0.5, 0]}, [[GREEN, RED], [WHITE, BLUE]]),
        ({"scale": [1, 0.5]}, [[RED, GREEN], [RED, GREEN]]),
        ({"rotation": math.pi / 2}, [[BLUE, RED], [WHITE, GREEN]]),
        ({"rotation": math.pi / 2, "scale": [0.5, 1]}, [[BLUE, BLUE], [WHITE, WHITE]]),
        ({"texCoord": 1}, [[WHITE, BLUE], [GREEN, RED]]),
    ],
)
def test_texture_transform(ff, transform, expected):
    model = mapped({"extensions": {"KHR_texture_transform": transform}}, TEXCOORD_1=1 - SQUARE_UVS)
    assert quarters(show(ff, model, "color")) == expected


@pytest.mark.parametrize(
    ("dtype", "color"), [("f4", [1, 0.2, 0]), ("u1", [255, 51, 0, 255]), ("u2", [65535, 13107, 0])]
)
def test_vertex_colours_are_linear_and_multiply_the_factor(ff, dtype, color):
    model = Model()
    colors = model.accessor([color] * 4, dtype, normalized=dtype != "f4")
    model.node(model.primitive(COLOR_0=colors, material=model.unlit([0.5, 1, 1, 1])))
    assert centre(show(ff, model, "color")["color"]) == pytest.approx([188, 124, 0, 255], abs=1)


@pytest.mark.parametrize(
    ("fields", "light"),
    [
        ({}, 1),
        ({"alphaMode": "MASK"}, 0),
        ({"alphaMode": "MASK", "alphaCutoff": 0.2}, 1),
        ({"alphaMode": "BLEND"}, 0.25),
    ],
)
def test_alpha_modes(ff, fields, light):
    model = Model()
    model.node(model.primitive(material=model.unlit([1, 1, 1, 0.25], **fields)))
    nodes = {
        "model": {"asset": upload(ff, model)["id"]},
        "wall": panel(5, material=flat("#000000")),
    }
    frame = ff.draw({"nodes": nodes}, lens(), "hdr")
    assert centre(frame["hdr"]) == pytest.approx([light] * 3, abs=0.01)


@pytest.mark.parametrize("both", [False, True])
def test_a_back_is_drawn_only_if_double_sided(ff, both):
    model = Model()
    model.node(model.primitive(SQUARE[::-1], material=model.unlit(doubleSided=both)))
    assert (centre(show(ff, model, "depth")["depth"]) > 0) == both


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({}, [0.48, 0.6, 0.64]),
        ({"TANGENT": [[1, 0, 0, 1]] * 4}, [0.48, 0.6, 0.64]),
        ({"TANGENT": [[1, 0, 0, -1]] * 4}, [0.48, -0.6, 0.64]),
    ],
)
def test_a_normal_map_with_and_without_tangents(ff, attributes, expected):
    model = Model()
    material = model.add("materials", normalTexture={"index": model.texture([[[189, 204, 209]]])})
    attributes = attributes | {"NORMAL": [[0, 0, 1]] * 4, "TEXCOORD_0": SQUARE_UVS}
    model.node(model.primitive(material=material, **attributes))
    assert centre(show(ff, model, "normal")["normal"]) == pytest.approx(expected, abs=0.01)


def lit(ff, model):
    scene = {"nodes": {"model": {"asset": upload(ff, model)["id"]}}, "lights": {"head": HEADLIGHT}}
    return centre(ff.draw(scene, lens(), "hdr")["hdr"])


def test_materials_that_share_a_roughness_map_keep_their_own_occlusion(ff):
    model = Model()
    finish = {"index": model.texture([[[9, 255, 0]]])}
    levels = [51, 204, 51]
    maps = {level: {"index": model.texture([[[level, 0, 255]]])} for level in set(levels)}
    for at, level in enumerate(levels):
        material = model.add(
            "materials",
            pbrMetallicRoughness={"metallicRoughnessTexture": finish},
            occlusionTexture=maps[level],
            extensions={"KHR_materials_specular": {"specularFactor": 0}},
        )
        square = model.primitive(TEXCOORD_0=SQUARE_UVS, material=material)
        model.node(square, translation=[100 * at, 0, 0])
    asset = upload(ff, model)["id"]
    for at, level in enumerate(levels):
        nodes = {"model": {"asset": asset, "position": [-100 * at, 0, 0]}}
        seen = ff.draw({"nodes": nodes, "ambient": [1, 1, 1]}, lens(), "hdr")["hdr"]
        assert centre(seen) == pytest.approx([level / 255] * 3, abs=0.01)


def test_one_image_is_light_in_one_map_and_data_in_another(ff):
    model = Model()
    info = {"index": model.texture([[[188, 255, 0]]])}  # as data: rough, and no metal
    material = model.add(
        "materials",
        pbrMetallicRoughness={"baseColorTexture": info, "metallicRoughnessTexture": info},
        emissiveFactor=[0, 0.5, 1],
        emissiveTexture=info,
        extensions={
            "KHR_materials_specular": {"specularFactor": 0},
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
        },
    )
    model.node(model.primitive(TEXCOORD_0=SQUARE_UVS, material=material))
    assert lit(ff, model) == pytest.approx([0.503, 1 + 2, 0], abs=0.03)


def test_specular_glossiness_wins_over_its_fallback(ff):
    model = Model(extensionsRequired=["KHR_materials_pbrSpecularGlossiness"])
    fields = {"diffuseFactor": [0.2, 0.4, 0.6, 1], "specularFactor": [0] * 3, "glossinessFactor": 0}
    material = model.add(
        "materials",
        pbrMetallicRoughness={"baseColorFactor": [1, 0, 0, 1]},
        extensions={"KHR_materials_pbrSpecularGlossiness": fields},
    )
    model.node(model.primitive(material=material))
    assert lit(ff, model) == pytest.approx([0.2, 0.4, 0.6], abs=0.02)


def test_variants(ff):
    model = Model(extensions={"KHR_materials_variants": {"variants": [{"name": n} for n in "abc"]}})
    mappings = [{"material": model.unlit([0, 1, 0, 1]), "variants": [0, 2]}]
    extensions = {"KHR_materials_variants": {"mappings": mappings}}
    model.node(model.primitive(material=model.unlit([1, 0, 0, 1]), extensions=extensions))
    asset = upload(ff, model)
    assert asset["variants"] == ["a", "b", "c"]
    for node, color in [({}, RED), ({"variant": "b"}, RED), ({"variant": "c"}, GREEN)]:
        assert centre(show(ff, asset, "color", **node)["color"])[:3].tolist() == color
    url = f"/v1/render?asset={asset['id']}&width=9&height=9&azimuth=0&elevation=0&variant="
    assert centre(decode_image(ff.request("GET", url + "c").ok().body))[:3].tolist() == GREEN
    assert ff.request("GET", url + "d").problem(422)["pointer"].endswith("/variant")


def test_a_webp_source_wins_over_its_fallback(ff):
    model = textured_square()
    source = model.add("images", uri=data_uri(encode_image([[GREEN]], "WEBP", lossless=True)))
    model.document["extensionsRequired"] = ["EXT_texture_webp"]
    model.document["textures"][0]["extensions"] = {"EXT_texture_webp": {"source": source}}
    assert quarters(show(ff, model, "color")) == [[GREEN] * 2] * 2


def test_ktx2_is_used_where_there_is_no_other_source(ff):
    model = textured_square()
    source = model.add("images", uri=data_uri(uastc([solid_block([*GREEN, 255])])))
    model.document["extensionsRequired"] = ["KHR_texture_basisu"]
    model.document["textures"][0]["extensions"] = {"KHR_texture_basisu": {"source": source}}
    assert quarters(show(ff, model, "color")) == QUARTERS
    del model.document["textures"][0]["source"]
    asset = upload(ff, model)
    assert asset["warnings"] == []
    assert quarters(show(ff, asset, "color")) == [[GREEN] * 2] * 2


@pytest.mark.parametrize(
    ("uri", "named"),
    [
        ("maps/oak.png", "maps/oak.png"),
        (data_uri(b"no image"), "/images/0"),
        (data_uri(encode_image(QUARTERS)[:50]), "/images/0"),
        ("data:image/png;base64,!", "/images/0"),
    ],
    ids=["missing", "unknown", "cut", "malformed"],
)
def test_an_unusable_texture_is_a_warning(ff, uri, named):
    asset = upload(ff, textured_square(uri))
    assert len(asset["warnings"]) == 1 and named in asset["warnings"][0]
    assert quarters(show(ff, asset, "color")) == [[WHITE] * 2] * 2


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TGA"])
def test_an_image_is_an_asset(ff, kind):
    asset = ff.upload(f"picture.{kind}", encode_image(np.full((3, 5, 3), [200, 100, 50]), kind))
    assert (asset["kind"], asset["width"], asset["height"]) == ("image", 5, 3)
    scene = {"nodes": {"wall": panel(2, material=flat("#ffffff", texture=asset["id"]))}}
    assert centre(ff.draw(scene, lens(), "color")["color"])[:3] == pytest.approx(
        [200, 100, 50], abs=3
    )
