"""Scenes, made from seeds, that between them use every part of a back end."""

import hashlib

import numpy as np
from gltf_kit import Model
from lighting_kit import bulb, sky_directions, sun
from model_kit import radiance
from props import encode_image, flat

WRAPS = [10497, 33071, 33648]
FILTERS = [9728, 9729, 9984, 9985, 9986, 9987]

SUN = sun([-1, -2, -1])
LAMP = bulb([1, 2.5, 1], intensity=15)
SPOT = LAMP | {"type": "spot", "direction": [-1, -2.5, -1], "inner_angle": 15, "outer_angle": 40}
SHADOWS = {"shadows": True}
FISHEYE = {"fx": 60, "fy": 60, "cx": 50, "cy": 40}
ZIGZAG = [-2, 0, 1.5, -1, 1, 1.5, -1, 1, 1.5, 1.5, 0.3, 1.8]


def lit(*lights):
    lights = {f"light{at}": light for at, light in enumerate(lights)}
    return {"patch": {"lights": lights, "ambient": [0.1, 0.15, 0.2]}}


def ball(**material):
    return {"patch": {"nodes": {"ball": {"material": material}}}}


def strokes(mode, **fields):
    mesh = {"mode": mode, "positions": ZIGZAG}
    return {"patch": {"nodes": {"strokes": {"mesh": mesh, "material": flat("#ff2000")} | fields}}}


def asset_id(content):
    return hashlib.sha256(content).hexdigest()


RAMP = np.dstack([*np.mgrid[:256:16, :256:16], np.full((16, 16), 90)])
RAMP_PNG = encode_image(RAMP)
HOLES_PNG = encode_image(np.dstack([RAMP, np.kron(np.eye(2), np.full((8, 8), 255))]))
SKY_HDR = radiance(np.exp(2 * sky_directions() @ [0.5, 0.6, -0.6])[..., None] * [0.3, 0.25, 0.2])
FILES = {"ramp.png": RAMP_PNG, "holes.png": HOLES_PNG, "sky.hdr": SKY_HDR}
SKY = {"asset": asset_id(SKY_HDR), "rotation": 40}
CUT_OUT = ball(texture=asset_id(HOLES_PNG), alpha_mode="mask", double_sided=True)

# What each changes in the request of `still_life`.
LOOKS = {
    "studio": {},
    "sky": {"patch": {"environment": SKY}, "effects": {"background": "environment"}},
    "suns": lit(*(sun([x, -1, -1], color=[0.2, 0.1 * x + 0.3, 0.1]) for x in range(-2, 4))),
    "lamps": lit(LAMP | {"range": 5}, bulb([-2, 0, 2], attenuation=[0.5, 0.3, 0.1]), SPOT),
    "sun shadow": lit(SUN | SHADOWS),
    "lamp shadow": lit(LAMP | SHADOWS),
    "spot shadow": lit(SPOT | SHADOWS),
    "wide sun": lit(SUN | SHADOWS | {"angle": 15}),
    "area light": lit(LAMP | SHADOWS | {"type": "area", "size": [1.5, 1]}),
    "cut-out": {"patch": lit(SUN | SHADOWS)["patch"] | CUT_OUT["patch"]},
    "blended": ball(color=[0.1, 0.9, 0.3, 0.4], double_sided=True),
    "glass": ball(color="#ffffff", transmission=1, roughness=0.2, thickness=0.5),
    "phong": {"patch": lit(SUN)["patch"] | ball(model="phong")["patch"]},
    "unlit": ball(model="unlit"),
    "coated": ball(clearcoat=1, sheen_color=[0.5, 0.5, 1], iridescence=1),
    "brushed": ball(metallic=1, anisotropy=0.8),
    "text": {"patch": {"nodes": {"sign": {"text": "Hello,\nworld", "position": [-1, 0.5, 1.2]}}}},
    "lines": strokes("lines", line_width=3),
    "points": strokes("points", point_size=7),
    "orthographic": {"camera": {"type": "orthographic", "view_height": 4}},
    "fisheye": {"camera": {"type": "fisheye", "intrinsics": FISHEYE}},
    "panorama": {"camera": {"type": "equirectangular"}},
    "backdrop": {"effects": {"background": {"image": asset_id(RAMP_PNG)}}},
    "aces": {"effects": {"tone_map": "aces", "exposure": 2, "background": "#20406080"}},
    "hard edges": {"effects": {"antialias": "none"}},
    "antialias high": {"effects": {"antialias": "high"}},
    "bloom": {"effects": {"bloom": {"threshold": 0.4}}},
    "outline": {"effects": {"outline": True}},
    "occlusion": {"effects": {"ambient_occlusion": True}},
    "ground shadow": {"patch": {"nodes": {"floor": None}}, "effects": {"ground_shadow": True}},
    "wireframe": {"effects": {"wireframe": True, "background": "#ffffff"}},
    "best": lit(SUN | SHADOWS) | {"quality": "best"},
}


def upload(daemons, name, content):
    """The asset's id, which is the same on each."""
    (asset,) = {daemon.upload(name, content)["id"] for daemon in daemons}
    return asset


def still_life(daemons, look, width=200, height=150):
    """A request for a textured sheet, a ball and a box on a floor, in the look of that name."""
    look = LOOKS[look]
    for name, content in FILES.items():
        upload(daemons, name, content)
    sheet = upload(daemons, "sheet.glb", rippled_sheet(np.random.default_rng(0), 0).glb())
    nodes = {
        "floor": {"shape": "box", "position": [0, -1.05, 0], "scale": [6, 0.1, 6]},
        "sheet": {"asset": sheet, "position": [-0.8, 0, -0.5], "angles": [-10, 20, 0]},
        "ball": {"shape": "sphere", "position": [1.1, -0.2, 0.6], "scale": 1.5},
        "box": {"shape": "box", "position": [-0.6, -0.7, 1.3], "scale": 0.6, "angles": [0, 35, 0]},
    }
    nodes["floor"]["material"] = {"color": "#909090"}
    nodes["ball"]["material"] = {"color": "#c06030", "roughness": 0.4}
    camera = {"width": width, "height": height, "eye": [2, 1.7, 4], "target": [0, -0.2, 0]}
    request = {"scene": {"nodes": nodes}, "camera": camera | look.get("camera", {})}
    return look | request | {"outputs": dict.fromkeys(["color", "depth", "id"], "raw")}


def clutter(random, count=60):
    """Shapes of all sizes that cross each other, the near plane and the picture's edges."""
    nodes = {}
    for index in range(count):
        scale = np.exp(random.uniform(-3, 1.2, 3)) * random.choice([1, 1, -1], 3)
        nodes[f"n{index}"] = {
            "shape": random.choice(["quad", "box", "sphere", "cylinder", "cone"]),
            "position": random.uniform(-3, 3, 3).tolist(),
            "angles": (random.uniform(0, 360, 3) * (index % 3 > 0)).tolist(),
            "scale": scale.tolist(),
            "material": {"color": random.random(3).tolist(), "double_sided": index % 4 == 0},
        }
    nodes["twin"] = nodes["n1"] | {"material": {"color": [1, 0, 1]}}
    nodes["floor"] = {"shape": "box", "position": [0, -3, 0], "scale": [900, 0.1, 900]}
    return {"nodes": nodes, "lights": {"sun": {"type": "directional", "direction": [1, -3, 2]}}}


def views(random, count):
    return [
        {"camera": {"eye": random.uniform(-4, 4, 3).tolist(), "target": [0, 0, 0]}}
        for _ in range(count)
    ]


def rippled_sheet(random, seed):
    """A model with every core map, whose attributes and samplers vary with the seed."""
    side = 18
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, side)] * 2))
    corner = np.array([y * side + x for y in range(side - 1) for x in range(side - 1)])
    attributes = {"TEXCOORD_0": np.c_[u, v] * [1.7, -1.3 if seed % 2 else 1.3]}
    slope = np.c_[np.ones_like(u), 0 * u, 0.6 * np.cos(3 * u)]
    slope /= np.linalg.norm(slope, axis=1, keepdims=True)
    if seed % 3:
        attributes["NORMAL"] = np.cross(slope, [0, 1, 0])
    if seed % 3 == 2:
        attributes["TANGENT"] = np.c_[slope, np.full_like(u, -1 if seed % 2 else 1)]
        attributes["COLOR_0"] = random.uniform(0.5, 1, (side * side, 3))

    model = Model(extensionsUsed=["KHR_texture_transform"])
    moved = {"KHR_texture_transform": {"rotation": 0.3 * seed, "offset": [0.2, 0]}}

    def texture(low, high, size=(16, 16)):
        sampler = {"wrapS": WRAPS[seed % 3], "wrapT": WRAPS[seed // 2 % 3]}
        sampler |= {"minFilter": FILTERS[-1 - seed], "magFilter": FILTERS[seed != 3]}
        pixels = random.integers(low, high, (*size, 3))
        return {"index": model.texture(pixels, **sampler), "extensions": moved}

    material = model.add(
        "materials",
        pbrMetallicRoughness={
            "baseColorTexture": texture(90, 200, (24, 10)),
            "metallicRoughnessTexture": texture(150, 220),
        },
        normalTexture=texture([150, 60, 220], [200, 110, 256]),
        occlusionTexture=texture(140, 256) | {"strength": 0.8},
        emissiveTexture=texture(0, 120, (4, 4)),
        emissiveFactor=[0.1, 0.3, 0.2],
        doubleSided=True,
    )
    indices = (corner[:, None] + [0, 1, side + 1, 0, side + 1, side]).ravel()
    positions = np.c_[u, v, 0.2 * np.sin(3 * u)]
    model.node(model.primitive(positions, indices, material=material, **attributes))
    return model
