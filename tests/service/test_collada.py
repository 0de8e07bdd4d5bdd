"""Collada's kinds of faces, transparency, texture sets, controllers, curves, cameras and lights."""

import numpy as np
import pytest
from model_kit import COLORS, PICTURE, PLATE, PLATE_BOX, quarter_values, refused, view
from numpy.testing import assert_allclose
from props import archive, centre, encode_image, extent, lens
from test_fbx_collada import IDENTITY, UVS, listed, source

VERTEX = '<input semantic="VERTEX" source="#points" offset="0"/>'
BOUND = """<bind_material><technique_common><instance_material symbol="slot" target="#paint">
    <bind_vertex_input semantic="UV" input_semantic="TEXCOORD" input_set="7"/>
    </instance_material></technique_common></bind_material>"""
INSTANCE = f'<instance_geometry url="#plate">{BOUND}</instance_geometry>'


def uv_input(name, number):
    return f'<input semantic="TEXCOORD" source="#{name}" offset="0" set="{number}"/>'


FIRST_SET = uv_input("uvs", 0)


def faces(lists="<p>0 1 2 3</p>", kind="polygons", inputs=FIRST_SET):
    return f'<{kind} material="slot">{VERTEX}{inputs}{lists}</{kind}>'


def geometry(name, corners, content=""):
    return f"""<geometry id="{name}"><mesh>{source(f"{name}-xyz", listed(corners), "X Y Z")}
        <vertices id="points"><input semantic="POSITION" source="#{name}-xyz"/></vertices>
        {content}</mesh></geometry>"""


def document(content=None, corners=PLATE, shader="", nodes=None, more=""):
    uvs = source("uvs", listed(UVS), "S T") + source("flipped", listed(1 - np.array(UVS)), "S T")
    return f"""<COLLADA version="1.4.1">
    <library_images><image id="picture"><init_from>p.png</init_from></image>
      <image id="inline"><data>{PICTURE.hex()}</data></image></library_images>
    <library_effects><effect id="look"><profile_COMMON>
      <newparam sid="tint"><float4>0 1 0.5 1</float4></newparam>
      <technique><lambert>{shader}</lambert></technique></profile_COMMON></effect></library_effects>
    <library_materials><material id="paint"><instance_effect url="#look"/></material>
    </library_materials>
    <library_geometries>{geometry("plate", corners, uvs + (content or faces()))}
      {geometry("far", PLATE * [1, 1, 3])}</library_geometries>{more}
    <library_visual_scenes><visual_scene id="scene">{nodes or f'<node id="door">{INSTANCE}</node>'}
    </visual_scene></library_visual_scenes></COLLADA>""".encode()


def depth(ff, asset, **node):
    return view(ff, asset, "depth", **node)["depth"]


@pytest.mark.parametrize(
    "kind, lists",
    [
        ("triangles", "<p>0 1 2 0 2 3</p>"),
        ("polylist", "<vcount>3 3</vcount><p>0 1 2 0 2 3</p>"),
        ("tristrips", "<p>0 1 3 2</p>"),
        ("trifans", "<p>0 1 2 3</p>"),
    ],
)
def test_each_kind_of_faces(ff, kind, lists):
    frame = view(ff, ff.upload("", document(faces(lists, kind))), "depth", "normal")
    assert np.count_nonzero(frame["depth"]) == 21 * 21 and extent(frame["depth"] > 0) == PLATE_BOX


@pytest.mark.parametrize("seed", range(5))
def test_a_polygon_with_holes(ff, seed):
    random = np.random.default_rng(seed)
    cells = random.permutation([(x, y) for x in (-6, 0, 6) for y in (-6, 0, 6)])[: 1 + 2 * seed]
    square = np.sign(PLATE) * [0.15, 0.15, 2]
    holes = [
        np.roll(square, seed, 0)[:: random.choice([1, -1])] + [x / 10, y / 10, 0] for x, y in cells
    ]
    rings = "".join(f"<h>{listed(4 * at + np.arange(4, 8))}</h>" for at in range(len(holes)))
    content = faces(f"<ph><p>0 1 2 3</p>{rings}</ph>", inputs="")
    expected = np.zeros((31, 41), bool)
    expected[5:26, 10:31] = True
    for x, y in cells:
        expected[14 - y : 17 - y, 19 + x : 22 + x] = False
    assert np.array_equal(
        depth(ff, ff.upload("", document(content, np.vstack([PLATE, *holes])))) > 0, expected
    )


TEXTURED = '<diffuse><texture texture="inline" texcoord="UV"/></diffuse>'


@pytest.mark.parametrize(
    "inputs",
    [
        uv_input("uvs", 1),
        uv_input("uvs", 7) + uv_input("flipped", 1),
        uv_input("flipped", 0) + uv_input("uvs", 7),
    ],
)
def test_a_texture_reads_the_set_that_is_bound_or_else_the_first(ff, inputs):
    asset = ff.upload("", document(faces(inputs=inputs), shader=TEXTURED))
    assert_allclose(quarter_values(view(ff, asset, "albedo")["albedo"]), COLORS, atol=0.01)


def test_a_colour_may_be_a_parameter(ff):
    asset = ff.upload("", document(shader='<diffuse><param ref="tint"/></diffuse>'))
    assert_allclose(centre(view(ff, asset, "albedo")["albedo"]), [0, 1, 0.5], atol=0.01)


@pytest.mark.parametrize(
    "mode, alpha", [("A_ONE", 0.4), ("A_ZERO", 0.6), ("RGB_ZERO", 0.9), ("RGB_ONE", 0.1)]
)
def test_each_mode_of_transparency(ff, mode, alpha):
    shader = f"""<transparent opaque="{mode}"><color>0.2 0.2 0.2 0.8</color></transparent>
        <transparency><float>0.5</float></transparency>"""
    color = view(ff, ff.upload("", document(shader=shader)), "color")["color"]
    assert centre(color)[3] == pytest.approx(255 * alpha, abs=1)


@pytest.mark.parametrize(
    "mode, shown",
    [
        ("A_ONE", [1, 1, 0, 0]),
        ("A_ZERO", [0, 0, 1, 1]),
        ("RGB_ZERO", [0, 1, 0, 1]),
        ("RGB_ONE", [1, 0, 1, 0]),
    ],
)
def test_each_mode_of_a_transparent_texture(ff, mode, shown):
    texels = np.array([[[255] * 4, [0, 0, 0, 255]], [[255, 255, 255, 0], [0] * 4]])
    shader = f'<transparent opaque="{mode}"><texture texture="picture"/></transparent>'
    files = {
        "a.dae": document(shader=shader),
        "p.png": encode_image(texels.repeat(8, 0).repeat(8, 1)),
    }
    assert (quarter_values(depth(ff, ff.upload("", archive(files)))) > 0).ravel().tolist() == shown


def animation(target, values, times="0 2", parameters="X", kind="LINEAR", handles=()):
    sources = {"INPUT": (times, "TIME"), "OUTPUT": (values, parameters)}
    sources |= {"INTERPOLATION": (f"{kind} {kind}", "KIND", "name")}
    sources |= {name: (each, "X Y") for name, each in zip(["IN_TANGENT", "OUT_TANGENT"], handles)}
    inputs = "".join(f'<input semantic="{name}" source="#{name}"/>' for name in sources)
    return f"""<library_animations><animation id="act">
        {"".join(source(name, *each) for name, each in sources.items())}
        <sampler id="keys">{inputs}</sampler>
        <channel source="#keys" target="{target}"/></animation></library_animations>"""


MOVABLE = f"""<node id="door"><translate sid="move">0 0 0</translate>
    <rotate sid="turn">0 0 1 0</rotate><matrix sid="m">{IDENTITY}</matrix>{INSTANCE}</node>"""


@pytest.mark.parametrize(
    "keys, expected",
    [
        (animation("door/move.Z", "0 -4"), 3),
        (animation("door/move(2)", "0 -4", kind="STEP"), 2),
        (animation("door/m(3)(2)", "0 -4"), 3),
        (
            animation(
                "door/move.Z", "0 -4", kind="BEZIER", handles=["0 0 1.3333 -4", "0.6667 0 0 0"]
            ),
            2.625,
        ),
        (animation("door/visibility", "0 1", kind="STEP"), 0),
    ],
    ids=["linear", "step", "matrix", "bezier", "visibility"],
)
def test_a_curve_a_quarter_of_the_way(ff, keys, expected):
    asset = ff.upload("", document(nodes=MOVABLE, more=keys))
    assert asset["warnings"] == []
    assert centre(depth(ff, asset, animation={"index": 0, "time": 0.5})) == pytest.approx(
        expected, abs=0.005
    )


def test_a_clip_of_two_whole_turns_between_two_keys(ff):
    clips = """<library_animation_clips><animation_clip name="spin" start="1" end="2">
        <instance_animation url="#act"/></animation_clip></library_animation_clips>"""
    keys = animation("door/turn.ANGLE", "0 1440") + clips
    asset = ff.upload("", document(shader=TEXTURED, nodes=MOVABLE, more=keys))
    assert asset["animations"] == [{"name": "spin", "duration": 1}]
    albedo = view(ff, asset, "albedo", animation={"name": "spin", "time": 0.125})["albedo"]
    assert_allclose(quarter_values(albedo), np.rot90(COLORS), atol=0.01)


def test_a_morph_under_a_skin_of_six_joints(ff):
    controllers = f"""<library_controllers><controller id="morphed"><morph source="#plate">
        {source("shapes", "far", "TARGET", "name")}{source("shares", "0.25", "WEIGHT")}
        <targets><input semantic="MORPH_TARGET" source="#shapes"/>
        <input semantic="MORPH_WEIGHT" source="#shares"/></targets></morph></controller>
        <controller id="skinned"><skin source="#morphed">
        {source("joints", "j0 j1 j2 j3 j4 j5", "JOINT", "name")}{source("weights", "1", "WEIGHT")}
        {source("binds", listed([IDENTITY] * 6), "TRANSFORM", "float4x4")}
        <joints><input semantic="JOINT" source="#joints"/>
        <input semantic="INV_BIND_MATRIX" source="#binds"/></joints>
        <vertex_weights><input semantic="JOINT" source="#joints" offset="0"/>
        <input semantic="WEIGHT" source="#weights" offset="1"/><vcount>6 6 6 6</vcount>
        <v>{"0 0 1 0 2 0 3 0 4 0 5 0 " * 4}</v></vertex_weights></skin></controller>
        </library_controllers>"""
    nodes = "".join(f'<node sid="j{at}"><translate>0 0 -{at}</translate></node>' for at in range(6))
    nodes += '<node><instance_controller url="#skinned"/></node>'
    asset = ff.upload("", document(nodes=nodes, more=controllers + animation("shares(0)", "0 1")))
    assert centre(depth(ff, asset)) == pytest.approx(2 + 1 + 2.5)
    assert centre(depth(ff, asset, animation={"index": 0, "time": 2})) == pytest.approx(2 + 4 + 2.5)


@pytest.mark.parametrize(
    "optics",
    [
        "<perspective><yfov>90</yfov></perspective>",
        "<perspective><xfov>126.87</xfov><aspect_ratio>2</aspect_ratio></perspective>",
        "<orthographic><ymag>2</ymag></orthographic>",
    ],
)
def test_a_camera_and_a_light(ff, optics):
    more = f"""<library_cameras><camera id="lens"><optics><technique_common>{optics}
        </technique_common></optics></camera></library_cameras><library_lights><light id="lamp">
        <technique_common><directional><color>1 0.5 0</color></directional></technique_common>
        </light></library_lights>"""
    nodes = f"""<node>{INSTANCE}</node><node id="eye"><lookat>0 0 -4 0 0 0 0 1 0</lookat>
        <instance_camera url="#lens"/><instance_light url="#lamp"/></node>"""
    asset = ff.upload("", document(nodes=nodes, more=more))
    scene = {"nodes": {"model": {"asset": asset["id"]}}, "lights": {}}
    frame = ff.draw(
        scene, {"node": "model", "part": "eye", "width": 40, "height": 40}, "hdr", "depth"
    )
    assert_allclose(extent(frame["depth"] > 0), [9.5, 9.5, 21, 21], atol=1)
    assert_allclose(centre(frame["hdr"]), [0.62, 0.31, 0], atol=0.03)


def test_far_off_positions_keep_their_detail(ff):
    offset = np.array([512345.678, 5412345.678, 300])
    asset = ff.upload("", document(corners=PLATE + offset))
    assert_allclose(asset["bounds"], [PLATE[0] + offset, PLATE[2] + offset], atol=1e-5, rtol=0)
    camera = lens(eye=offset.tolist(), target=(offset - [0, 0, 1]).tolist())
    assert extent(depth(ff, asset, camera=camera) > 0) == PLATE_BOX


@pytest.mark.parametrize(
    "content, cause",
    [
        (document(faces("<p>0 1 4</p>")), "vertex 4"),
        (document(faces("<vcount>4 4</vcount><p>0 1 2 3</p>", "polylist")), "cut short"),
        (document(nodes='<node id="a"><instance_node url="#a"/></node>'), "holds itself"),
        (document(corners=["x", 0, 0]), '"x"'),
    ],
    ids=range(4),
)
def test_a_bad_file_is_refused_with_its_cause(ff, content, cause):
    assert cause in refused(ff, "a.dae", content)
