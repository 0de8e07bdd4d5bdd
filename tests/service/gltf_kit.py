"""Builds glTF files for tests."""

import base64
import json
import struct

import numpy as np
from props import encode_image, lens

COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}

# Counter-clockwise from the bottom left. Through `lens()` it covers the pixels of SQUARE_BOX.
SQUARE = np.array([[-1.05, -1.05, -2], [1.05, -1.05, -2], [1.05, 1.05, -2], [-1.05, 1.05, -2]])
SQUARE_BOX = [10, 5, 21, 21]
SQUARE_INDICES = [0, 1, 2, 0, 2, 3]
SQUARE_UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], float)

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]
QUARTERS = [[RED, GREEN], [BLUE, WHITE]]
NEAREST = {"magFilter": 9728, "minFilter": 9728}


def data_uri(content, media_type="application/octet-stream"):
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


class Model:
    """`document` is the JSON and `binary` the one buffer. Most methods return the new index."""

    def __init__(self, **fields):
        self.document = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]} | fields
        self.binary = bytearray()

    def add(self, table, **fields):
        self.document.setdefault(table, []).append(fields)
        return len(self.document[table]) - 1

    def view(self, content, **fields):
        start = len(self.binary)
        self.binary += content + bytes(-len(content) % 4)
        return self.add(
            "bufferViews", buffer=0, byteOffset=start, byteLength=len(content), **fields
        )

    def accessor(self, values, dtype="f4", **fields):
        """An integer is taken as an accessor that exists already."""
        if isinstance(values, int):
            return values
        array = np.array(values, dtype).reshape(len(values), -1)
        return self.add(
            "accessors",
            bufferView=self.view(array.tobytes()),
            componentType=COMPONENT_TYPES[dtype],
            count=len(array),
            type=TYPES[array.shape[1]],
            **fields,
        )

    def primitive(self, positions=SQUARE, indices=SQUARE_INDICES, **fields):
        """Fields in capitals are attributes."""
        attributes = {"POSITION": positions} | {k: v for k, v in fields.items() if k.isupper()}
        primitive = {key: value for key, value in fields.items() if not key.isupper()}
        primitive["attributes"] = {k: self.accessor(v) for k, v in attributes.items()}
        if indices is not None:
            primitive["indices"] = self.accessor(indices, "u2")
        return primitive

    def node(self, *primitives, root=True, **fields):
        if primitives:
            fields["mesh"] = self.add("meshes", primitives=list(primitives))
        index = self.add("nodes", **fields)
        if root:
            self.document["scenes"][0]["nodes"].append(index)
        return index

    def texture(self, pixels=QUARTERS, uri=None, **sampler):
        image = {"uri": uri} if uri else {"bufferView": self.view(encode_image(pixels))}
        sampler = self.add("samplers", **NEAREST | sampler)
        return self.add("textures", source=self.add("images", **image), sampler=sampler)

    def unlit(self, color=(1, 1, 1, 1), texture=None, **fields):
        """`texture` is a textureInfo."""
        core = {"baseColorFactor": list(color)} | ({"baseColorTexture": texture} if texture else {})
        extensions = {"KHR_materials_unlit": {}}
        return self.add("materials", pbrMetallicRoughness=core, extensions=extensions, **fields)

    def json(self, **buffer):
        buffers = [{"byteLength": len(self.binary)} | buffer]
        return json.dumps({"buffers": buffers} | self.document, ensure_ascii=False).encode()

    def gltf(self, uri=None):
        return self.json(uri=uri or data_uri(self.binary))

    def glb(self, padding=b" "):
        text = self.json()
        text += padding * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def square(**fields):
    model = Model()
    model.node(model.primitive(**fields))
    return model


def textured_square(uri=None):
    model = Model()
    material = model.unlit(texture={"index": model.texture(uri=uri)})
    model.node(model.primitive(TEXCOORD_0=SQUARE_UVS, material=material))
    return model


def upload(ff, model):
    return ff.upload("model.glb", model.glb())


def show(ff, asset, *outputs, **node):
    """Draws a model, or an uploaded asset's description, through `lens()`."""
    asset = upload(ff, asset) if isinstance(asset, Model) else asset
    return ff.draw({"nodes": {"model": {"asset": asset["id"]} | node}}, lens(), *outputs)


def quarters(frame):
    """The colours within the four quarters of SQUARE, laid out as QUARTERS."""
    return frame["color"][10:21:10, 15:26:10, :3].tolist()


def refusal(ff, content, query="name=model.glb"):
    content = content.glb() if isinstance(content, Model) else content
    return ff.request("POST", f"/v1/assets?{query}", content).problem(422)
