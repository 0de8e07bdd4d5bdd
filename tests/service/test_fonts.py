"""Uploaded fonts, and text set in them."""

from pathlib import Path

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
