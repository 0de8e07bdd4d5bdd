"""FBX and Collada: units, axes, hierarchy, textures, skins and animation."""

import base64

import numpy as np
import pytest
from model_kit import COLORS, PICTURE, PLATE, PLATE_BOX, quarter_values, refused, view
from numpy.testing import assert_allclose
from props import archive, centre, extent

UVS = [0, 0, 1, 0, 1, 1, 0, 1]
Z_UP_PLATE = PLATE[:, [0, 2, 1]] * [1, -1, 1]
IDENTITY = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"


def listed(values, separator=" "):
    return separator.join(map(str, np.ravel(values)))


def source(name, values, parameters, kind="float"):
    array = "Name_array" if kind == "name" else "float_array"
    count = len(values.split())
    stride = 16 if kind == "float4x4" else len(parameters.split())
    described = "".join(f'<param name="{each}" type="{kind}"/>' for each in parameters.split())
    return f"""<source id="{name}"><{array} id="{name}-a" count="{count}">{values}</{array}>
      <technique_common><accessor source="#{name}-a" count="{count // stride}" stride="{stride}">
      {described}</accessor></technique_common></source>"""


SKIN = f"""<library_controllers><controller id="skinned"><skin source="#plate">
  <bind_shape_matrix>{IDENTITY}</bind_shape_matrix>
  {source("joints", "bone", "JOINT", "name")}{source("weights", "1", "WEIGHT")}
  {source("binds", IDENTITY, "TRANSFORM", "float4x4")}
  <joints><input semantic="JOINT" source="#joints"/>
    <input semantic="INV_BIND_MATRIX" source="#binds"/></joints>
  <vertex_weights count="4"><input semantic="JOINT" source="#joints" offset="0"/>
    <input semantic="WEIGHT" source="#weights" offset="1"/>
    <vcount>1 1 1 1</vcount><v>0 0 0 0 0 0 0 0</v></vertex_weights>
  </skin></controller></library_controllers>
  <library_animations><animation id="walk">
  {source("times", "0 2", "TIME")}{source("places", "0 0 -1 0 0 -5", "X Y Z")}
  <sampler id="keys"><input semantic="INPUT" source="#times"/>
    <input semantic="OUTPUT" source="#places"/></sampler>
  <channel source="#keys" target="bone/move"/></animation></library_animations>"""


def collada(corners=PLATE, asset="", diffuse="<color> 1 0.5 0 1 </color>", skinned=False):
    instance, url = (
        ("instance_controller", "skinned") if skinned else ("instance_geometry", "plate")
    )
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>{asset}</asset>
<library_images><image id="picture"><init_from>file:///C:/my%20maps/p.png</init_from></image>
</library_images>
<library_effects><effect id="look"><profile_COMMON><technique sid="common"><lambert>
  <diffuse>{diffuse}</diffuse></lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#look"/></material>
</library_materials>
<library_geometries><geometry id="plate"><mesh>
  {source("corners", listed(corners), "X Y Z")}{source("uvs", listed(UVS), "S T")}
  <vertices id="points"><input semantic="POSITION" source="#corners"/></vertices>
  <polylist count="1" material="slot"><input semantic="VERTEX" source="#points" offset="0"/>
    <input semantic="TEXCOORD" source="#uvs" offset="0" set="0"/>
    <vcount>4</vcount><p>0 1 2 3</p></polylist></mesh></geometry></library_geometries>
{SKIN if skinned else ""}
<library_visual_scenes><visual_scene id="scene">
  <node id="bone" sid="bone" type="JOINT"><translate sid="move">0 0 -1</translate></node>
  <node id="door"><{instance} url="#{url}"><bind_material><technique_common>
    <instance_material symbol="slot" target="#paint"/></technique_common></bind_material>
  </{instance}></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>""".encode()


def fbx(corners=PLATE * 100, settings=None, embedded=None):
    rows = "\n".join(
        f'P: "{name}", "{"double" if name.startswith("Unit") else "int"}", "", "",{value}'
        for name, value in (settings or {}).items()
    )
    objects = connections = ""
    if embedded:
        objects = f"""Texture: 4, "Texture::t", "" {{\nRelativeFilename: "maps\\p.png"\n}}
            Video: 5, "Video::v", "Clip" {{\nRelativeFilename: "maps\\p.png"
            Content: ,\n"{base64.b64encode(embedded).decode()}"\n}}"""
        connections = 'C: "OP",4,3, "DiffuseColor"\nC: "OO",5,4'
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension:  {{\nFBXHeaderVersion: 1003\nFBXVersion: 7400\n}}
GlobalSettings:  {{\nProperties70:  {{\n{rows}\n}}\n}}
Objects:  {{
  Geometry: 1, "Geometry::", "Mesh" {{
    Vertices: *12 {{\na: {listed(corners, ",")}\n}}
    PolygonVertexIndex: *4 {{\na: 0,1,2,-4\n}}
    LayerElementUV: 0 {{
      MappingInformationType: "ByPolygonVertex"\nReferenceInformationType: "Direct"
      UV: *8 {{\na: {listed(UVS, ",")}\n}}\n}}
    LayerElementMaterial: 0 {{
      MappingInformationType: "AllSame"\nReferenceInformationType: "IndexToDirect"
      Materials: *1 {{\na: 0\n}}\n}}
    Layer: 0 {{
      LayerElement:  {{\nType: "LayerElementUV"\nTypedIndex: 0\n}}
      LayerElement:  {{\nType: "LayerElementMaterial"\nTypedIndex: 0\n}}\n}}\n}}
  Model: 2, "Model::door", "Mesh" {{\nVersion: 232\n}}
  Material: 3, "Material::paint", "" {{
    Properties70:  {{\nP: "DiffuseColor", "Color", "", "A",1,0.5,0\n}}\n}}
  {objects}
}}
Connections:  {{\nC: "OO",2,0\nC: "OO",1,2\nC: "OO",3,2\n{connections}\n}}
""".encode()


Z_UP_METRES = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1, "UnitScaleFactor": 100}
FILES = {
    "collada": collada(),
    "collada from windows": b"\xef\xbb\xbf" + collada().replace(b"\n", b"\r\n"),
    "collada in utf-16": collada().decode().encode("utf-16"),
    "collada with a bare ampersand": collada(asset="<title>Salt & pepper</title>"),
    "collada in centimetres with z up": collada(
        Z_UP_PLATE * 100, '<unit meter="0.01"/><up_axis>Z_UP</up_axis>'
    ),
    "fbx in centimetres": fbx(),
    "fbx in metres with z up": fbx(Z_UP_PLATE, Z_UP_METRES),
}


@pytest.mark.parametrize("form", FILES)
def test_the_declared_unit_and_axes_are_applied(ff, form):
    asset = ff.upload("", FILES[form])
    assert (asset["triangles"], asset["warnings"]) == (2, [])
    assert_allclose(asset["bounds"], [PLATE[0], PLATE[2]], atol=1e-5)
    frame = view(ff, asset, "id", "albedo", parts={"door": {"id": 9}})
    assert extent(frame["id"] == 9) == PLATE_BOX
    assert_allclose(centre(frame["albedo"]), [1, 0.5, 0], atol=0.01)


def test_textures_beside_the_file_and_inside_it(ff):
    textured = collada(diffuse='<texture texture="picture" texcoord="UV"/>')
    for content in archive({"a.DAE": textured, "images/P.png": PICTURE}), fbx(embedded=PICTURE):
        asset = ff.upload("", content)
        assert asset["warnings"] == []
        assert_allclose(quarter_values(view(ff, asset, "albedo")["albedo"]), COLORS, atol=0.01)
    assert "p.png" in ff.upload("a.dae", textured)["warnings"][0]


def test_a_skin_follows_its_bone_at_rest_and_in_an_animation(ff):
    asset = ff.upload("a.dae", collada(skinned=True))
    assert centre(view(ff, asset, "depth")["depth"]) == pytest.approx(3)
    moved = view(ff, asset, "depth", animation={"index": 0, "time": 1})
    assert centre(moved["depth"]) == pytest.approx(5)


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.dae", collada()[:900], "Collada"),
        ("a.fbx", b"Kaydara FBX Binary   \x1a " + b" " * 40, "saved as text"),
        ("a.fbx", fbx().replace(b"7400", b"6100"), "version"),
        ("a.fbx", b"Kaydara FBX Binary  \0\x1a\0", "FBX"),
    ],
    ids=range(4),
)
def test_a_bad_file_is_refused_with_its_cause(ff, name, content, cause):
    assert cause in refused(ff, name, content)
