"""Image files of each format, depth and order, as images, textures and panoramas."""

import io
import zlib

import numpy as np
import pytest
from gltf_kit import data_uri, quarters, show, textured_square
from image_kit import bit_string, etc1s, exr, icc_profile, ktx2, solid_block, tiff, uastc
from model_kit import linear, radiance, refused, view
from numpy.testing import assert_allclose
from PIL import Image
from props import centre, encode_image, flat, lens, panel
from test_obj import painted

PIXELS = np.random.default_rng(1).integers(0, 256, (20, 18, 3), "u1")
GREY = PIXELS[..., :1]
LIGHT = linear(PIXELS)
ORANGE = np.full((8, 8, 3), [200, 100, 30], "u1")


def shown(ff, content, name="", **material):
    """The image as RGBA, drawn a texel to a pixel."""
    asset = ff.upload(name, content)
    assert asset["warnings"] == []
    width, height = asset["width"], asset["height"]
    node = panel(1, [width, height, 1], material=flat("#ffffff", texture=asset["id"], **material))
    camera = lens(width, height, type="orthographic", view_height=height)
    return ff.draw({"nodes": {"image": node}}, camera, "color")["color"].astype(int)


def saved(image, kind="TIFF", **options):
    with io.BytesIO() as file:
        image.save(file, kind, **options)
        return file.getvalue()


def mirrored_tga():
    content = bytearray(encode_image(PIXELS[:, ::-1], "TGA"))
    content[17] |= 0x10
    return bytes(content)


PALETTE = Image.fromarray(PIXELS).quantize(16)
FORMS = {
    "tiff": (tiff(PIXELS), PIXELS),
    "lzw": (encode_image(PIXELS, "TIFF", compression="tiff_lzw"), PIXELS),
    "16 bits, big-endian": (tiff(PIXELS.astype("u2") * 257, order=">"), PIXELS),
    "32 bits": (tiff(PIXELS.astype("u4") * 0x1010101), PIXELS),
    "planes of tiles": (tiff(PIXELS, planar=True, tile=16), PIXELS),
    "halves": (tiff(LIGHT.astype("f2")), PIXELS),
    "planes of floats": (tiff(LIGHT.astype("f4"), planar=True), PIXELS),
    "doubles": (tiff(LIGHT), PIXELS),
    "bottom first": (tiff(PIXELS[::-1], tags={274: [4]}), PIXELS),
    "on its side": (tiff(np.rot90(PIXELS), tags={274: [6]}), PIXELS),
    "white is zero": (tiff(255 - GREY, 0), GREY.repeat(3, 2)),
    "inks": (tiff(np.dstack([255 - PIXELS, 0 * GREY]), 5), PIXELS),
    "palette": (saved(PALETTE), PALETTE.convert("RGB")),
    "palette, turned": (saved(PALETTE, tiffinfo={274: 3}), PALETTE.convert("RGB").rotate(180)),
    "ycbcr": (saved(Image.fromarray(ORANGE).convert("YCbCr"), compression="jpeg"), ORANGE),
    "16-bit png": (
        saved(Image.fromarray(GREY[..., 0].astype("u2") * 257), "PNG"),
        GREY.repeat(3, 2),
    ),
    "tga from the right": (mirrored_tga(), PIXELS),
    "ktx2": (ktx2(zlib.compress(PIXELS.tobytes()), 18, 20, vulkan=29, packing=3), PIXELS),
    "ktx2 of halves": (ktx2(LIGHT.astype("f2").tobytes(), 18, 20, vulkan=90), PIXELS),
    "ktx2, turned": (
        ktx2(
            PIXELS[::-1, :, ::-1].tobytes(),
            18,
            20,
            vulkan=29,
            values={"KTXorientation": "ru", "KTXswizzle": "bgr1"},
        ),
        PIXELS,
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_depth_and_order_gives_the_same_picture(ff, form):
    content, expected = FORMS[form]
    name = "a.tga" if "tga" in form else ""
    assert_allclose(
        shown(ff, content, name)[..., :3], np.array(expected), atol=2 if form == "ycbcr" else 1
    )


@pytest.mark.parametrize("kind, color", [(1, [80, 40, 20]), (2, [200, 100, 50])])
def test_a_tiffs_alpha_may_be_multiplied_in(ff, kind, color):
    content = tiff(np.full((4, 4, 4), [*color, 102], "u1"), tags={338: [kind]})
    assert_allclose(centre(shown(ff, content, alpha_mode="blend")), [200, 100, 50, 102], atol=1)


def flat_exr(**values):
    return exr({name: np.full((4, 4), value) for name, value in values.items()})


def test_an_exr_is_light_as_a_colour_and_numbers_as_data(ff):
    files = {"c.exr": flat_exr(R=0.125, G=0.25, B=0, A=0.5), "n.exr": flat_exr(R=0.8, G=0.5, B=0.9)}
    asset = painted(ff, "Kd 1 1 1\nKs 0 0 0\nNs 1\nmap_Kd c.exr\nnorm n.exr\nmap_Ke n.exr", files)
    light = {"type": "directional", "direction": [-0.6, 0, -0.8], "intensity": np.pi}
    scene = {"nodes": {"model": {"asset": asset["id"]}}, "lights": {"key": light}}
    assert_allclose(centre(ff.draw(scene, lens(), "hdr")["hdr"]), [1.05, 1, 0.9], atol=0.015)


@pytest.mark.parametrize("name", ["a.exr", "a.hdr"])
def test_an_exr_or_hdr_file_on_its_own_is_a_texture(ff, name):
    light = np.array([0.125, 0.25, 0.5])
    files = {
        "a.exr": flat_exr(**dict(zip("RGB", light))),
        "a.hdr": radiance(np.tile(light, (4, 4, 1))),
    }
    asset = ff.upload(name, files[name])["id"]
    for node in (
        panel(1, material=flat("#ffffff", texture=asset)),
        {"image": asset, "position": [0, 0, -1]},
    ):
        assert_allclose(
            centre(ff.draw({"nodes": {"a": node}}, lens(), "hdr")["hdr"]), light, atol=0.006
        )


SKY = np.array([[[2, 0.5, 0.25]], [[0.125, 0.25, 1]]], "f4").repeat(16, 0).repeat(64, 1)
PLANES = dict(zip("RGB", SKY.transpose(2, 0, 1)))
TO_XYZ = [[0.4124, 0.2126, 0.0193], [0.3576, 0.7152, 0.1192], [0.1805, 0.0722, 0.9505]]
PANORAMAS = {
    "exr from the bottom": exr(PLANES, origin=(-7, 5), upwards=True),
    "exr with layers": exr(
        {f"View.Albedo.{name}": 0 * plane for name, plane in PLANES.items()}
        | {f"View.Combined.{name}": plane for name, plane in PLANES.items()}
    ),
    "exr with other primaries": exr(
        dict(zip("BRG", PLANES.values())),
        primaries=[0.3, 0.6, 0.15, 0.06, 0.64, 0.33, 0.3127, 0.329],
    ),
    "tiff": tiff(SKY),
    "hdr in columns": radiance(np.rot90(SKY, -1)).replace(b"-Y 64 +X", b"+X 64 +Y"),
    "hdr of xyz": radiance(SKY @ TO_XYZ).replace(b"rgbe", b"xyze"),
}


@pytest.mark.parametrize("form", PANORAMAS)
def test_a_panorama_keeps_its_light(ff, form):
    scene = {"nodes": {}, "environment": {"asset": ff.upload("", PANORAMAS[form])["id"]}}
    hdr = ff.draw(scene, lens(), "hdr", background="environment")["hdr"]
    assert_allclose(hdr[[1, -2], 20], SKY[[0, -1], 0], atol=0.02)


SWAPPED = icc_profile(1, swapped=True)
PROFILED = {
    "png": encode_image(ORANGE, icc_profile=SWAPPED),
    "jpeg": encode_image(ORANGE, "JPEG", quality=100, icc_profile=SWAPPED + bytes(70000)),
    "webp": encode_image(ORANGE, "WEBP", lossless=True, icc_profile=SWAPPED),
    "tiff": tiff(ORANGE.astype("u2") * 257, tags={34675: SWAPPED}),
}


@pytest.mark.parametrize("form", PROFILED)
def test_a_colour_profile_applies(ff, form):
    asset = painted(ff, "map_Kd image", {"image": PROFILED[form]})
    assert_allclose(centre(view(ff, asset, "albedo")["albedo"]) * 255, [30, 200, 100], atol=2)


def test_a_grey_profile_applies(ff):
    content = encode_image(np.full((4, 4), 51), icc_profile=icc_profile(1, grey=True))
    assert_allclose(linear(centre(shown(ff, content))), [0.2, 0.2, 0.2, 1], atol=0.005)


def test_a_profile_is_ignored_in_gltf_and_in_data(ff):
    assert quarters(show(ff, textured_square(data_uri(PROFILED["png"])), "color"))[0][0] == [
        200,
        100,
        30,
    ]
    mask = encode_image(np.full((4, 4, 3), 100), icc_profile=SWAPPED)  # as a colour it would be 168
    assert not view(ff, painted(ff, "map_d mask", {"mask": mask}), "depth")["depth"].any()


def test_a_damaged_profile_is_a_warning(ff):
    (warning,) = ff.upload("a.tif", tiff(ORANGE, tags={34675: SWAPPED[:100]}))["warnings"]
    assert "a.tif" in warning and "colour profile" in warning


HALVES = np.tile([0, 0, 1, 1], 4)


# The first bit of the endpoints, as the specification's summary of the modes has it.
@pytest.mark.parametrize(
    "code, start, end_bits, channels, weight_bits, planes, subsets",
    [
        (0x35, 21, 8, 3, 2, 1, 1),
        (0x1D, 25, 4, 3, 3, 1, 2),
        (0x0B, 20, 8, 3, 3, 1, 1),
        (0x0F, 33, 4, 4, 2, 1, 2),
        (0x1F, 30, 8, 4, 1, 2, 1),
        (0x0D, 28, 8, 4, 2, 1, 1),
        (0x05, 30, 8, 2, 4, 1, 1),
        (0x15, 34, 8, 2, 2, 1, 2),
        (0x25, 29, 8, 2, 2, 2, 1),
        (0x09, 19, 5, 3, 5, 1, 1),
    ],
)
def test_uastc_blocks_of_plain_bits(
    ff, code, start, end_bits, channels, weight_bits, planes, subsets
):
    random = np.random.default_rng(code)
    ends = random.integers(2 ** (end_bits - 1), 2**end_bits, (subsets, channels, 2))
    members = HALVES * (subsets - 1)
    anchors = np.isin(np.arange(16), [0, 2][:subsets])
    weights = random.integers(0, 2**weight_bits, (16, planes)) >> anchors[:, None]
    fields = [(code, start), *((end, end_bits) for end in ends.ravel())]
    fields += [
        (weight, weight_bits - int(anchors[at // planes]))
        for at, weight in enumerate(weights.ravel())
    ]
    shares = weights[:, [0] * channels] / (2**weight_bits - 1)
    shares[:, 1 if channels == 2 else 0] = weights[:, -1] / (2**weight_bits - 1)
    low, high = ends[members].transpose(2, 0, 1) * 255 / (2**end_bits - 1)
    expected = np.c_[low + shares * (high - low), np.full(16, 255)]
    expected = expected[:, [0, 0, 0, 1] if channels == 2 else [0, 1, 2, 3]]
    picture = shown(ff, uastc([bit_string(fields, 16)]), alpha_mode="blend")
    assert_allclose(picture.reshape(16, 4), expected, atol=4)


# An endpoint's digit and bits, and its value in the specification's tables.
@pytest.mark.parametrize(
    "code, start, count, base, digit_bits, end_bits, digit, bits, value",
    [
        (0x01, 19, 6, 3, [8, 2], 6, 2, 9, 237),
        (0x03, 24, 18, 3, [8, 8, 8, 5], 2, 1, 2, 92),
        (0x13, 25, 12, 5, [7] * 4, 3, 4, 2, 58),
        (0x1B, 22, 6, 5, [7] * 2, 5, 3, 19, 179),
        (0x07, 25, 12, 5, [7] * 4, 3, 2, 5, 177),
        (0x02, 20, 8, 3, [8, 5], 4, 1, 9, 185),
        (0x00, 21, 8, 3, [8, 5], 4, 2, 7, 196),
        (0x06, 20, 8, 3, [8, 5], 6, 1, 20, 41),
    ],
)
def test_uastc_blocks_with_digits(
    ff, code, start, count, base, digit_bits, end_bits, digit, bits, value
):
    group = 5 if base == 3 else 3
    fields = [(code, start)]
    for at, size in enumerate(digit_bits):
        fields.append(
            (sum(digit * base**place for place in range(min(group, count - group * at))), size)
        )
    block = bit_string([*fields, *[(bits, end_bits)] * count], 16)
    assert_allclose(shown(ff, uastc([block]))[..., :3], value, atol=0)


def test_a_solid_uastc_block_and_a_reserved_one(ff):
    picture = shown(ff, uastc([solid_block([10, 20, 30, 255]), bit_string([(0x45, 7)], 16)]))
    assert picture[2, [1, 6], :3].tolist() == [[10, 20, 30], [255, 0, 255]]


ETC1S = etc1s(
    [(31, 16, 0, 1), (4, 8, 12, 7), (24, 24, 24, 0)],
    [[0b11100100] * 4, [0, 0x55, 0xAA, 0xFF]],
    [(0, 0), (1, 1), (0, 1)],
    [(2, 0)] * 3,
)


def test_etc1s_with_alpha(ff):
    picture = shown(ff, ETC1S, alpha_mode="blend")
    near, far = np.array([[-17, -5, 5, 17], [-183, -47, 47, 183]])[..., None]
    assert_allclose(picture[0, :4, :3], np.clip([255, 132, 0] + near, 0, 255), atol=1)
    assert_allclose(picture[:, 5, :3], np.clip([33, 66, 99] + far, 0, 255), atol=1)
    assert_allclose(picture[:, 9, :3], picture[0, :4, :3], atol=1)
    assert_allclose(picture[1, :4, 3], [190, 196, 200, 206], atol=1)


@pytest.mark.parametrize(
    "content, cause",
    [
        (tiff(PIXELS)[:500], "TIFF"),
        (tiff(PIXELS, tile=16, tags={322: [1 << 20], 323: [1 << 10]}), "TIFF"),
        (flat_exr(R=1)[:-9], "EXR"),
        (flat_exr(U=1, V=1), "no R or Y channel"),
        (ETC1S[:-1], "cut short"),
        (uastc([bytes(16)], faces=6), "cube map"),
        (ktx2(bytes(16), 4, 4, vulkan=145), "vkFormat is 145"),
        (b"\xabKTX 11\xbb\r\n\x1a\n", "KTX 1"),
    ],
    ids=range(8),
)
def test_a_bad_image_is_refused_with_its_cause(ff, content, cause):
    assert cause in refused(ff, "a", content)
