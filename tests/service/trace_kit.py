"""Traced views whose radiance can be worked out on paper."""

from props import LAMBERT, lens

CHROME = {"metallic": 1, "roughness": 0}
GLASS = {"transmission": 1, "roughness": 0}
EVEN = [1, 1, 1]
SPOT = lens(4, 4, fov_y=1)  # its pixels all see one point


def glowing(light, **fields):
    return LAMBERT | {"color": [0, 0, 0], "emissive": light} | fields


def request(scene, camera, *outputs, effects=None, **trace):
    """Without the default lighting, a tone map or the denoiser, unless told otherwise."""
    return {
        "scene": {"lights": {}} | scene,
        "camera": camera,
        "outputs": dict.fromkeys(outputs or ["hdr"], "raw"),
        "effects": {"tone_map": "none"} | (effects or {}),
        "quality": "traced",
        "trace": {"denoise": False} | trace,
    }


def traced(ff, *arguments, **settings):
    return ff.frames(request(*arguments, **settings))[0]


def radiance(ff, nodes, *lights, camera=SPOT, samples=1024, trace=None, **scene):
    """The mean over the picture, for each channel."""
    scene |= {"nodes": nodes, "lights": {f"light{at}": light for at, light in enumerate(lights)}}
    return traced(ff, scene, camera, samples=samples, **trace or {})["hdr"].mean(axis=(0, 1))
