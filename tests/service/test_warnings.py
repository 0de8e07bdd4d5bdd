"""A view's warnings: that they are true, and that they reach whoever asked for the picture."""

from urllib.parse import unquote

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from commandline import Shell
from model_kit import radiance
from props import archive, encode_image, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

CORNERS = "v -1 -1 -2\nv 1 -1 -2\nv 0 1 -2\nvt 0 0\n"
LINE = {"mesh": {"mode": "lines", "positions": [-1, 0.02, -2, 1, 0.02, -2]}}


def lacking(*textures):
    """A zipped OBJ with a triangle for each of these textures, none of which is in the zip."""
    faces = "".join(f"usemtl m{n}\nf 1/1 2/1 3/1\n" for n in range(len(textures)))
    materials = "".join(f"newmtl m{n}\nmap_Kd {name}\n" for n, name in enumerate(textures))
    files = {"m.obj": f"mtllib m.mtl\n{CORNERS}{faces}", "m.mtl": materials}
    return archive({name: text.encode() for name, text in files.items()})


def missing(node, texture):
    return f'node "{node}": the texture {texture} is missing from the upload'


def of_frame(ff, nodes, outputs=("color",), camera=None, **effects):
    return ff.draw({"nodes": nodes}, camera or lens(), *outputs, **effects).header["warnings"]


def of_file(ff, nodes, **fields):
    request = {"scene": {"nodes": nodes}, "camera": lens(), **fields}
    return ff.request("POST", "/v1/render", request).ok().headers.get_all("Farframe-Warning", [])


def test_a_picture_has_a_header_for_each_of_its_assets_warnings(ff):
    textures = [f"wood{n}.png" for n in range(12)]
    asset = ff.upload("m.zip", lacking(*textures))["id"]
    reply = ff.request("GET", f"/v1/render?asset={asset}&width=32&height=32").ok()
    assert reply.headers.get_all("Farframe-Warning") == [missing("model", t) for t in textures]


def test_a_models_warnings_come_once_and_follow_patches(ff):
    oak, elm = (ff.upload("m.zip", lacking(name))["id"] for name in ("oak.png", "elm.png"))
    nodes = {"a": {"asset": oak}, "b": {"asset": oak}, "wall": panel(3)}
    patches = [{}, {"b": {"asset": elm}}, {"a": {"visible": False}, "b": {"visible": False}}]
    views = [{"patch": {"nodes": patch}} for patch in patches]
    frames = ff.frames({"scene": {"nodes": nodes}, "camera": lens(), "views": views})
    assert [frame.header["warnings"] for frame in frames] == [
        [missing("a", "oak.png")],
        [missing("a", "oak.png"), missing("b", "elm.png")],
        [],
    ]


@pytest.mark.parametrize("name", ["sky.hdr", "sky.png"])
def test_a_stretched_panorama_is_named(ff, name):
    pixels = np.ones((8, 8, 3), "f4")
    sky = ff.upload(name, radiance(pixels) if name == "sky.hdr" else encode_image(pixels * 99))
    scene = {"nodes": {"wall": panel(2)}, "environment": {"asset": sky["id"]}}
    (warning,) = ff.draw(scene, lens(), "color").header["warnings"]
    assert warning.startswith("environment: ") and "stretched" in warning


@pytest.mark.parametrize("picture", ["atlas.png?size=16", "skybox/px.png?size=4"])
def test_a_baked_picture_has_its_panoramas_warnings(ff, picture):
    for width in (8, 16):
        sky = ff.upload("sky.hdr", radiance(np.ones((8, width, 3), "f4")))
        headers = ff.request("GET", f"/v1/assets/{sky['id']}/{picture}").ok().headers
        assert headers.get_all("Farframe-Warning", []) == sky["warnings"]
        assert len(sky["warnings"]) == (width == 8)


def test_an_encoders_warning_is_a_header_too(ff):
    outputs = {"depth": {"format": "png", "scale": 1000}}
    (warning,) = of_file(ff, {"wall": panel(70)}, outputs=outputs)
    assert "too far" in warning


def test_headers_are_ascii_and_cut_between_characters(ff):
    asset = ff.upload("m.zip", lacking("50%é.png", "木" * 70 + ".png"))["id"]
    node = "a\r\nSet-Cookie: b"
    whole, cut = headers = of_file(ff, {node: {"asset": asset}})
    assert all(header.isascii() and header.isprintable() for header in headers)
    assert unquote(whole) == missing(node, "50%é.png")
    assert unquote(cut, errors="strict").endswith("木...") and len(cut) < 420


def test_warnings_that_do_not_fit_are_counted(ff):
    nodes = {
        side: {"asset": ff.upload("m.zip", lacking(*(f"{side}{n}.png" for n in range(60))))["id"]}
        for side in "ab"
    }
    *listed, rest = of_frame(ff, nodes)
    assert len(listed) == 100 and rest.startswith("20 more")
    *headers, rest = of_file(ff, nodes)
    assert headers == listed[: len(headers)] and rest.startswith(f"{101 - len(headers)} more")
    assert 3000 < sum(len(f"Farframe-Warning: {header}\r\n") for header in headers) <= 3072


@pytest.mark.parametrize("node", [LINE, panel(2), panel(2, 0.5)], ids=["line", "wall", "tile"])
def test_what_has_the_backgrounds_colour_is_no_empty_picture(ff, node):
    nodes = {"white": node | {"material": flat("#ffffff")}}
    frame = ff.draw({"nodes": nodes}, lens(), "color", background="#ffffff")
    assert (frame["color"] == 255).all() and frame.header["warnings"] == []


def test_a_shadow_from_out_of_view_is_no_empty_picture(ff):
    scene = {"nodes": {"ball": {"shape": "sphere"}}}
    camera = lens(eye=[0, -0.45, 0.3], target=[0, -9, 0.2])
    frame = ff.draw(scene, camera, "color", "depth", ground_shadow=True)
    assert frame["color"].any() and not frame["depth"].any() and frame.header["warnings"] == []


def test_a_panorama_is_no_empty_picture(ff):
    assert of_frame(ff, {}, background="environment") == []
    (warning,) = of_frame(ff, {"behind": panel(-2)}, background="environment")
    assert "only its background" in warning
    assert "is empty" in of_frame(ff, {}, ["depth"], background="environment")[0]


@pytest.mark.parametrize("text", ["a\tb", "a\r\nb", "\ufeffa\u200d\u00adb\ufe0f", "e\u0301"])
def test_characters_that_need_no_glyph_are_not_missing(ff, text):
    assert of_frame(ff, {"note": {"text": text, "space": "pixel", "scale": 12}}) == []


def test_the_command_shows_an_assets_warning_once(ff, tmp_path):
    shell = Shell(tmp_path, ff)
    shell.write("m.zip", lacking("ash.png"))
    assert shell.run("render", "m.zip", "--size", "8").err.count("ash.png") == 1
    shell.run("scene", "put", "ashen", shell.write("s.json", {"nodes": {"n": {"asset": "m.zip"}}}))
    assert missing("n", "ash.png") in shell.run("render", "--scene", "ashen", "--size", "8").err
    shell.run("scene", "delete", "ashen")
