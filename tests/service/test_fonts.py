"""Uploaded fonts, and text set in them."""

import struct
from pathlib import Path

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from model_kit import refused
from props import extent, lens

pytestmark = ON_BOTH_BACKENDS

MONOSPACED = next(Path("/usr/share/fonts").rglob("DejaVuSansMono.ttf")).read_bytes()


def ink_width(ff, text, **fields):
    node = {"text": text, "space": "window_pixel", "scale": 20} | fields
    color = ff.draw({"nodes": {"label": node}}, lens(160, 40), "color")["color"]
    return extent(color[..., 3] > 60)[2]


def test_text_is_set_in_the_uploaded_font(ff):
    font = ff.upload("", MONOSPACED)
    assert font["kind"] == "font"
    for fields, advance in ({}, 0.278), ({"font": font["id"]}, 0.602):
        growth = ink_width(ff, "i" * 11, **fields) - ink_width(ff, "i", **fields)
        assert growth == pytest.approx(10 * 20 * advance, abs=1.5)


def test_a_damaged_font_is_refused(ff):
    assert "font" in refused(ff, "a.ttf", MONOSPACED[:2000])


SPACE, HYPHEN, LETTER_I = (ord(character) - 29 for character in " -I")  # the glyphs' numbers


def with_tables(**extra):
    """The monospaced font with further tables."""
    (count,) = struct.unpack_from(">H", MONOSPACED, 4)
    entries = [struct.unpack_from(">4s4xII", MONOSPACED, 12 + 16 * at) for at in range(count)]
    tables = {tag: MONOSPACED[start : start + size] for tag, start, size in entries}
    tables |= {tag.ljust(4).encode(): table for tag, table in extra.items()}
    head, body = struct.pack(">4sH6x", MONOSPACED[:4], len(tables)), b""
    for tag, table in sorted(tables.items()):
        head += struct.pack(">4s4xII", tag, 12 + 16 * len(tables) + len(body), len(table))
        body += table + bytes(-len(table) % 4)
    return head + body


RED_AND_BLUE = struct.pack(">4HIH", 0, 2, 1, 2, 14, 0) + bytes([0, 0, 255, 255, 255, 0, 0, 255])


def set_text(ff, text, font):
    node = {"text": text, "font": ff.upload("", font)["id"], "space": "window_pixel", "scale": 100}
    return ff.draw({"nodes": {"label": node}}, lens(200, 120), "color")


def test_a_glyph_of_coloured_layers_has_its_colours(ff):
    layers = struct.pack(">4H", LETTER_I, 0, HYPHEN, 1)
    colr = struct.pack(">2H2IH3H", 0, 1, 14, 20, 2, SPACE, 0, 2) + layers
    frame = set_text(ff, " H", with_tables(COLR=colr, CPAL=RED_AND_BLUE))
    assert frame.header["warnings"] == []
    color = frame["color"]
    red, blue = (np.all(color == rgba, axis=2) for rgba in ([255, 0, 0, 255], [0, 0, 255, 255]))
    stem, dash = (set_text(ff, text, MONOSPACED)["color"][..., 3] for text in "I-")
    assert blue[dash == 255].all() and blue.any()
    assert red[(stem == 255) & (dash == 0)].all() and red.any()
    assert not color[:, :60][color[:, :60, 3] > 0][:, 1].any()  # no white lent to the edges
    assert np.all(color[:, 60:][color[:, 60:, 3] > 0][:, :3] == 255)


EMPTY_SVG, EMPTY_COLR_1 = struct.pack(">HI6x", 0, 10), struct.pack(">H32x", 1)


@pytest.mark.parametrize("table", [{"SVG": EMPTY_SVG}, {"COLR": EMPTY_COLR_1}], ids=["svg", "colr"])
def test_a_colour_glyph_with_no_outline_is_named(ff, table):
    blanks = " \u00a0\u200d"
    assert set_text(ff, blanks + "H\ufe0f", with_tables(**table)).header["warnings"] == []
    font = with_tables(glyf=bytes(len(MONOSPACED)), **table)
    warnings = " ".join(set_text(ff, blanks + "H\u4e00", font).header["warnings"])
    assert "U+0048 is left blank" in warnings and "no glyph for U+4E00" in warnings
