"""Accessors, primitive modes, nodes and compressed meshes, as they come out in a picture."""

import ctypes
import ctypes.util
import subprocess

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from gltf_kit import (
    QUARTERS,
    SQUARE,
    SQUARE_BOX,
    SQUARE_INDICES,
    Model,
    quarters,
    refusal,
    show,
    square,
    textured_square,
    upload,
)
from props import centre, extent

pytestmark = ON_BOTH_BACKENDS


def assert_square(frame, depth=2):
    hit = frame["depth"] > 0
    assert extent(hit) == SQUARE_BOX and hit.sum() == 21 * 21
    assert frame["depth"][hit] == pytest.approx(depth, rel=1e-3)


def test_the_description_tells_what_the_model_holds(ff):
    model = Model()
    lid = model.node(model.primitive(material=model.unlit(name="paint")), name="lid", root=False)
    model.node(children=[lid], translation=[10, 0, 0], scale=[2, 2, 2])
    model.node(mesh=0, name="Rückwand")
    asset = upload(ff, model)
    assert (asset["kind"], asset["triangles"], asset["warnings"]) == ("model", 4, [])
    assert sorted(asset["parts"]) == ["Rückwand", "lid", "node_1"]
    assert asset["materials"] == ["paint"]
    assert np.allclose(asset["bounds"], [[-1.05, -2.1, -4], [12.1, 2.1, -2]])


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4"])
def test_index_types(ff, dtype):
    model = Model()
    model.node(model.primitive(indices=model.accessor(SQUARE_INDICES, dtype)))
    assert_square(show(ff, model, "depth"))


@pytest.mark.parametrize(
    ("mode", "order"), [(4, SQUARE_INDICES), (5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])]
)
@pytest.mark.parametrize("indexed", [True, False])
def test_lists_strips_and_fans_all_face_forward(ff, mode, order, indexed):
    positions, indices = (SQUARE, order) if indexed else (SQUARE[order], None)
    assert_square(show(ff, square(positions=positions, indices=indices, mode=mode), "depth"))


@pytest.mark.parametrize(
    ("mode", "sides"), [(0, [0, 0, 0, 0]), (1, [1, 0, 1, 0]), (2, [1, 1, 1, 1]), (3, [1, 1, 1, 0])]
)
def test_points_lines_loops_and_strips(ff, mode, sides):
    model = square(positions=np.round(SQUARE), indices=None, mode=mode)
    hit = show(ff, model, "depth", point_size=3, line_width=3)["depth"] > 0
    assert hit[[25, 15, 5, 15], [20, 30, 20, 10]].tolist() == sides  # bottom, right, top, left
    assert not centre(hit)
    assert mode != 0 or hit[5:26:20, 10:31:20].all()


def test_interleaved_attributes(ff):
    model = Model()
    rows = np.hstack([np.tile([0.6, 0, 0.8], (4, 1)), np.full((4, 1), 9), SQUARE])
    shared = {"componentType": 5126, "count": 4, "type": "VEC3"}
    shared["bufferView"] = model.view(rows.astype("f4").tobytes(), byteStride=28)
    positions = model.add("accessors", byteOffset=16, **shared)
    model.node(model.primitive(positions, NORMAL=model.add("accessors", **shared)))
    frame = show(ff, model, "depth", "normal")
    assert_square(frame)
    assert centre(frame["normal"]) == pytest.approx([0.6, 0, 0.8], abs=3e-3)


def test_without_normals_shading_is_flat(ff):
    slope = SQUARE + SQUARE[:, :1] * [0, 0, -0.75]
    frame = show(ff, square(positions=slope), "normal")
    assert centre(frame["normal"]) == pytest.approx([0.6, 0, 0.8], abs=3e-3)


@pytest.mark.parametrize("backed", [True, False])
def test_sparse_values_replace_the_data_or_zeros(ff, backed):
    model = Model()
    places = [1, 3] if backed else [0, 1, 2, 3]
    sparse = {
        "count": len(places),
        "indices": {"bufferView": model.view(bytes(places)), "componentType": 5121},
        "values": {"bufferView": model.view(SQUARE[places].astype("f4").tobytes())},
    }
    positions = model.accessor(SQUARE * [[1], [7], [1], [7]], sparse=sparse)
    if not backed:
        del model.document["accessors"][positions]["bufferView"]
    model.node(model.primitive(positions))
    assert_square(show(ff, model, "depth"))


@pytest.mark.parametrize(
    ("dtype", "normalized", "unit"),
    [("i1", False, 1), ("i1", True, 127), ("i2", False, 1), ("i2", True, 32767)],
)
def test_quantised_positions(ff, dtype, normalized, unit):
    model = Model(extensionsRequired=["KHR_mesh_quantization"])
    positions = model.accessor(np.round(SQUARE * 20), dtype, normalized=normalized)
    model.node(model.primitive(positions), scale=[unit / 20] * 3)
    assert_square(show(ff, model, "depth"))


def test_a_matrix_is_column_major_and_children_inherit_it(ff):
    model = Model()
    child = model.node(model.primitive(), root=False, translation=[1, 0, 0])
    model.node(children=[child], matrix=[0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1])
    assert_square(show(ff, model, "depth"))


def test_a_mirrored_node_keeps_its_front(ff):
    model = Model()
    model.node(model.primitive(NORMAL=[[0, 0, 1]] * 4), scale=[-1, 1, 1])
    frame = show(ff, model, "depth", "normal")
    assert_square(frame)
    assert centre(frame["normal"]) == pytest.approx([0, 0, 1], abs=3e-3)


def test_only_the_chosen_scene_is_drawn(ff):
    model = Model(scene=1)
    model.node(model.primitive(SQUARE / 2))
    model.add("scenes", nodes=[model.node(model.primitive(), root=False)])
    assert_square(show(ff, model, "depth"))


def test_without_scenes_every_root_is_drawn(ff):
    model = square()
    del model.document["scenes"]
    assert_square(show(ff, model, "depth"))


def test_a_deep_chain_of_nodes(ff):
    model = Model()
    link = model.node(model.primitive(SQUARE + [0, 0, 2]), root=False)
    for level in range(1, 8193):
        link = model.node(children=[link], translation=[0, 0, -1 / 4096], root=level == 8192)
    assert_square(show(ff, model, "depth"))


def test_triangles_are_numbered_through_a_mesh(ff):
    model = Model()
    model.node(model.primitive(indices=[0, 1, 2]), model.primitive(indices=[0, 2, 3]))
    assert show(ff, model, "primitive")["primitive"][[20, 10], [25, 15]].tolist() == [0, 1]


def test_gpu_instances(ff):
    model = Model(extensionsRequired=["EXT_mesh_gpu_instancing"])
    attributes = {
        "TRANSLATION": model.accessor([[-1, 0, -2], [2, 0, -4]]),
        "ROTATION": model.accessor([[0, 0, 0, 1], [0, 0, 0.5**0.5, 0.5**0.5]]),
        "SCALE": model.accessor([[0.5, 0.1, 1], [1, 0.2, 1]]),
    }
    extensions = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    model.node(model.primitive(SQUARE + [0, 0, 2]), extensions=extensions)
    asset = upload(ff, model)
    depth = show(ff, asset, "depth")["depth"]
    assert asset["triangles"] == 4
    assert extent(np.isclose(depth, 2)) == [5, 14, 11, 3]
    assert extent(np.isclose(depth, 4)) == [29, 10, 3, 11]


def test_a_triangle_with_a_lost_vertex_is_left_out(ff):
    asset = upload(ff, square(positions=SQUARE * [[1], [1], [1], [np.nan]]))
    assert asset["triangles"] == 1 and "not a number" in asset["warnings"][0]
    assert (show(ff, asset, "depth")["depth"][[20, 10], [25, 15]] > 0).tolist() == [True, False]


def meshopt(function, array, *counts):
    library = ctypes.CDLL(ctypes.util.find_library("meshoptimizer"))
    library.meshopt_encodeIndexVersion(1)
    out, size = ctypes.create_string_buffer(1024), ctypes.c_size_t
    length = getattr(library, function)(out, size(len(out)), array.tobytes(), *map(size, counts))
    return out.raw[:length]


def compress_view(model, accessor, packed, **fields):
    """Moves the accessor's data to a fallback buffer, which the file does not hold."""
    views = model.document["bufferViews"]
    extension = views[model.view(packed)] | fields
    view = views[model.document["accessors"][accessor]["bufferView"]]
    view.update(buffer=1, extensions={"EXT_meshopt_compression": extension})
    fallback = {"byteLength": 1024, "extensions": {"EXT_meshopt_compression": {"fallback": True}}}
    model.document["buffers"] = [{"byteLength": len(model.binary)}, fallback]
    return extension


def meshopt_square(mode="TRIANGLES"):
    model = square(NORMAL=[[0, 0, 1]] * 4)
    model.document["extensionsRequired"] = ["EXT_meshopt_compression"]
    mantissas = np.round(SQUARE * 4096).astype("i4") & 0xFFFFFF
    packed = meshopt("meshopt_encodeVertexBuffer", mantissas | np.int32(-12 << 24), 4, 12)
    vertices = {"count": 4, "mode": "ATTRIBUTES"}
    extension = compress_view(model, 0, packed, byteStride=12, filter="EXPONENTIAL", **vertices)
    octahedral = np.array([[14043, 0, 32767, 0]] * 4, "i2")  # x is 3/7 of |x| + |z|
    packed = meshopt("meshopt_encodeVertexBuffer", octahedral, 4, 8)
    compress_view(model, 1, packed, byteStride=8, filter="OCTAHEDRAL", **vertices)
    model.document["accessors"][1].update(componentType=5122, normalized=True)
    model.document["bufferViews"][1]["byteStride"] = 8
    function = "meshopt_encodeIndex" + ("Buffer" if mode == "TRIANGLES" else "Sequence")
    packed = meshopt(function, np.array(SQUARE_INDICES, "u4"), 6)
    compress_view(model, 2, packed, byteStride=2, count=6, mode=mode)
    return model, extension


@pytest.mark.parametrize("mode", ["TRIANGLES", "INDICES"])
def test_meshopt(ff, mode):
    frame = show(ff, meshopt_square(mode)[0], "depth", "normal")
    assert_square(frame)
    assert centre(frame["normal"]) == pytest.approx([0.6, 0, 0.8], abs=3e-3)


def meshopt_plane(deltas, control):
    """One byte of each element of a block. Its groups take each of their four widths in turn."""
    if control >= 2:
        return bytes(deltas) if control == 3 else b""
    groups = np.pad(deltas, (0, -len(deltas) % 16)).reshape(-1, 16).tolist()
    modes = [max(at % 4, 1 - control) for at in range(len(groups))]
    out = sum(mode << 2 * at for at, mode in enumerate(modes)).to_bytes(
        -(-len(modes) // 4), "little"
    )
    for group, mode in zip(groups, modes):
        bits = [0, 1, 2, 4, 8][control + mode]
        full = 2**bits - 1
        order = range(16) if bits == 1 else range(15, -1, -1)
        packed = sum(min(value, full) << bits * at for value, at in zip(group, order))
        out += packed.to_bytes(2 * bits, "little" if bits == 1 else "big")
        out += bytes(value for value in group if value >= full and bits < 8)
    return out


def meshopt_1(words, modes):
    """Version 1 of the stream of attributes. `words` has a column for each mode."""
    columns = []
    for column, mode in zip(words.T.copy(), modes):
        parts = column.view(["u1", "u2", "u4"][mode % 16]).reshape(len(column), -1)
        before = np.r_[parts[:1], parts[:-1]]
        if mode % 16 == 2:
            deltas = (parts ^ before) << mode // 16 | (parts ^ before) >> 32 - mode // 16
        else:
            steps = (parts - before).view(f"i{mode + 1}")
            deltas = steps << 1 ^ steps >> 8 * mode + 7
        columns.append(deltas.astype(parts.dtype).view("u1"))
    out = b"\xa1"
    for block in np.split(np.hstack(columns), range(256, len(words), 256)):
        controls = [[0, 1, 3][at % 3] if plane.any() else 2 for at, plane in enumerate(block.T)]
        out += bytes((np.reshape(controls, (-1, 4)) @ [1, 4, 16, 64]).tolist())
        out += b"".join(map(meshopt_plane, block.T, controls))
    return out + (words[0].tobytes() + bytes(modes)).rjust(24, b"\0")


@pytest.mark.parametrize("modes", [[0, 1, 0x52], [0x12, 0, 1]])
def test_meshopt_version_1_with_colours(ff, modes):
    positions = np.r_[np.random.default_rng(0).normal(size=(296, 3)), SQUARE].astype("f4")
    model = square(
        positions=positions, indices=np.add(SQUARE_INDICES, 296), COLOR_0=np.zeros((300, 4))
    )
    model.document["meshes"][0]["primitives"][0]["material"] = model.unlit()
    model.document["extensionsRequired"] = ["KHR_meshopt_compression"]
    vertices = {"count": 300, "mode": "ATTRIBUTES"}
    compress_view(model, 0, meshopt_1(positions.view("u4"), modes), byteStride=12, **vertices)
    ycocg = np.array([[30, -10, 20, 63]] * 300, "i1")  # (0, 50, 20) of 63
    compress_view(
        model, 1, meshopt_1(ycocg.view("u4"), [0]), byteStride=4, filter="COLOR", **vertices
    )
    model.document["accessors"][1].update(componentType=5121, normalized=True)
    for view in model.document["bufferViews"][:2]:
        view["extensions"] = {
            "KHR_meshopt_compression": view["extensions"]["EXT_meshopt_compression"]
        }
    frame = show(ff, model, "depth", "hdr")
    assert_square(frame)
    assert centre(frame["hdr"]) == pytest.approx([0, 50 / 63, 20 / 63], abs=3e-3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"byteStride": 6}, "byteStride"),
        ({"filter": "QUATERNION"}, "byteStride"),
        ({"byteLength": 20}, "cannot be decompressed"),
        ({"count": 2**32 - 1}, "unpacked_bytes"),
    ],
)
def test_bad_meshopt_data_is_refused(ff, change, cause):
    model, extension = meshopt_square()
    extension.update(change)
    assert cause in refusal(ff, model)["detail"]


def test_draco(ff, tmp_path):
    plain, packed = tmp_path / "plain.glb", tmp_path / "packed.glb"
    model = textured_square()
    model.document["images"][0]["mimeType"] = "image/png"
    plain.write_bytes(model.glb())
    subprocess.run(["draco_transcoder", "-i", plain, "-o", packed], check=True)
    assert b"KHR_draco_mesh_compression" in packed.read_bytes()
    frame = show(ff, ff.upload("packed.glb", packed.read_bytes()), "depth", "color")
    assert_square(frame)
    assert quarters(frame) == QUARTERS


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"not Draco at all", "no Draco mesh"),
        (b"DRACO\2\2\1\1\0\0\0\4\2", "cannot be decompressed"),
        (b"DRACO\2\2\1\1\0\0\0\4\x80\x80\x80\x20", "declares 67108864 triangles"),
    ],
)
def test_bad_draco_data_is_refused(ff, data, cause):
    model = Model()
    extension = {"bufferView": model.view(data), "attributes": {"POSITION": 0}}
    model.node(model.primitive(extensions={"KHR_draco_mesh_compression": extension}))
    assert cause in refusal(ff, model)["detail"]
