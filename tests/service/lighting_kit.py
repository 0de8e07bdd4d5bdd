"""Lights, skies and reference formulas for the tests of shading."""

import math

import numpy as np
from model_kit import radiance
from props import LAMBERT, lens, panel

WALL_DEPTH = 2


def sun(direction, **fields):
    return {"type": "directional", "direction": direction, "intensity": math.pi} | fields


def bulb(position, **fields):
    return {"type": "point", "position": position, "intensity": math.pi} | fields


def wall(**material):
    return panel(WALL_DEPTH, material=material or LAMBERT)


def wall_points():
    """Where each pixel of `lens()` meets `wall()`."""
    row, column = np.mgrid[:31, :41]
    return np.dstack([(column - 20) / 20, (15 - row) / 20, -np.ones(row.shape)]) * WALL_DEPTH


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def shine(ff, nodes, *lights, camera=None, **scene):
    """The radiance of a scene that has these lights and no others."""
    scene |= {"nodes": nodes, "lights": {f"light{at}": light for at, light in enumerate(lights)}}
    return ff.draw(scene, camera or lens(), "hdr")["hdr"]


def best(ff, scene, camera, output="hdr", **effects):
    request = {"scene": scene, "camera": camera, "outputs": {output: "raw"}, "quality": "best"}
    return ff.frames(request | {"effects": {"tone_map": "none"} | effects})[0][output]


def sky_directions(width=128):
    v, u = (np.mgrid[: width // 2, :width] + 0.5) / width
    azimuth, elevation = 2 * np.pi * (u - 0.5), np.pi * (0.5 - 2 * v)
    level = np.cos(elevation)
    return np.dstack([level * np.cos(azimuth), np.sin(elevation), level * np.sin(azimuth)])


def grey_sky(ff, levels):
    """An environment with a radiance for each of `sky_directions()`, or one for all."""
    pixels = np.broadcast_to(np.asarray(levels, float)[..., None], sky_directions().shape)
    return {"asset": ff.upload("sky.hdr", radiance(pixels))["id"]}


def ggx(to_light, to_eye, alphas):
    """A perfect reflector's BRDF times the light's cosine, for a surface that faces +Z."""
    stretch = np.array([*alphas, 1])
    slope = unit(to_light + to_eye) / stretch
    spread = 1 / (math.pi * stretch.prod() * (slope**2).sum(-1) ** 2)
    rise = np.maximum(to_light[..., 2], 0)
    masking = rise * np.linalg.norm(to_eye * stretch, axis=-1)
    masking = masking + to_eye[..., 2] * np.linalg.norm(to_light * stretch, axis=-1)
    return spread * rise / (2 * masking)


def srgb(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def neutral(light):
    """Khronos PBR Neutral, for one colour."""
    least = light.min()
    light = light - (least - 6.25 * least**2 if least <= 0.08 else 0.04)
    peak = light.max()
    if peak <= 0.76:
        return light
    pressed = 1 - 0.24**2 / (peak - 0.52)
    kept = 1 / (0.15 * (peak - pressed) + 1)
    return kept * light * pressed / peak + (1 - kept) * pressed
