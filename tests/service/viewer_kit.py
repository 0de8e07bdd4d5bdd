"""Models for the viewer's tests, and what to look for in its pictures."""

import numpy as np
import pytest
from gltf_kit import QUARTERS, SQUARE, Model
from props import extent

MARKUP = "<img src=x>'\"$(false)"
PURPLE_SKY = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes([128, 0, 128, 128]) * 8
IN_CHROMIUM = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def tiles():
    """A red square whose name looks like markup, and a smaller one to its right."""
    model = Model()
    paint = model.add("materials", pbrMetallicRoughness={"baseColorFactor": [0.6, 0.02, 0.02, 1]})
    model.document["materials"][paint]["pbrMetallicRoughness"]["metallicFactor"] = 0
    model.node(model.primitive(material=paint), name=MARKUP)
    model.node(model.primitive(SQUARE * [0.2, 1, 1] + [1.5, 0, 0], material=paint), name="side")
    return model.glb()


def address_of(ff, name, content):
    return f"{ff.url}/#asset={ff.upload(name, content)['id']}"


def red(picture):
    return picture[..., 0] - picture[..., 1] > 40


def centre_and_height(picture):
    x, y, width, height = extent(red(picture))
    return np.array([x + width / 2, y + height / 2]), height


def shows_quarters(picture, tolerance=12):
    errors = [np.abs(picture - rgb).max(axis=2) for rgb in sum(QUARTERS, [])]
    return all(np.mean(error < tolerance) > 0.01 for error in errors)


def value(page, name):
    return page.script("return find(`#panel [name='${arguments[0]}']`).value", name)
