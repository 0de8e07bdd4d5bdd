"""URDF files: their visuals, the way to their meshes, and their faults."""

import farframe
import numpy as np
import pytest
from commandline import INPUT, USAGE, Shell, brick
from model_kit import PICTURE, linear, refused
from numpy.testing import assert_allclose
from props import archive, centre, decode_image, extent
from urdf_kit import ARM, CUBE, OVERHEAD, joint, link, mesh, robot

RED = '<material name="red"><color rgba="1 0 0 1"/></material>'
PLATE = "mtllib plate.mtl\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0.25 0.75\nusemtl own\nf 1/1 2/1 3/1\n"
COLLADA = """<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.5"/><up_axis>%s_UP</up_axis></asset><library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">2 0 0 0 4 0 0 0 6</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles></mesh></geometry>
</library_geometries><library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""  # noqa: E501


def upload(ff, text, files=None):
    return ff.upload("r.zip", archive({"r/urdf/r.urdf": text} | (files or {})))


def albedo(ff, asset):
    return centre(ff.draw({"nodes": {"r": {"asset": asset["id"]}}}, OVERHEAD, "albedo")["albedo"])


@pytest.mark.parametrize(
    "geometry, origin, reach",
    [
        ('<box size="2 4 6"/>', "", [1, 2, 3]),
        ('<box size="2 4 6"/>', '<origin rpy="1.5707963268 0 1.5707963268"/>', [3, 1, 2]),
        ('<sphere radius=" 2 "/>', "", [2, 2, 2]),
        ('<cylinder radius="1" length="6"/>', "", [1, 1, 3]),
        (mesh("package://r/meshes/cube.stl", "2 -4 6"), "", [1, 2, 3]),
    ],
)
def test_a_visual_has_its_size(ff, geometry, origin, reach):
    asset = upload(ff, robot(link("a", geometry, origin)), {"r/meshes/cube.stl": CUBE})
    assert_allclose(asset["bounds"], [np.negative(reach), reach], atol=1e-6)
    assert asset["warnings"] == [] and asset["parts"] == ["a"]


@pytest.mark.parametrize("axis", "XYZ")
def test_colladas_unit_counts_and_its_up_axis_does_not(ff, axis):
    asset = upload(ff, robot(link("a", mesh("a.dae"))), {"r/urdf/a.dae": COLLADA % axis})
    assert_allclose(asset["bounds"], [[0, 0, 0], [1, 2, 3]], atol=1e-6)


def test_a_lamp_left_in_a_mesh_gets_no_warning(ff):
    lamps = """<library_lights><light id="l"><technique_common><point><color>1 1 1</color>
    <constant_attenuation>1</constant_attenuation></point></technique_common></light>
    </library_lights><library_geometries>"""
    lit = (COLLADA % "Z").replace("<library_geometries>", lamps)
    lit = lit.replace("</node>", '</node><node id="lamp"><instance_light url="#l"/></node>')
    assert ff.upload("a.dae", lit.encode())["warnings"]
    assert upload(ff, robot(link("a", mesh("a.dae"))), {"r/urdf/a.dae": lit})["warnings"] == []


@pytest.mark.parametrize(
    "material, color",
    [
        ('<material name="red"/>', [1, 0, 0]),
        ('<material name="red"><color rgba="0.2 0.4 0.6 1"/></material>', linear([51, 102, 153])),
        ('<material><color rgba="51 102 153 255"/></material>', linear([51, 102, 153])),
        ("", [0.6] * 3),
    ],
)
def test_a_visuals_material_colours_a_mesh_that_has_none(ff, material, color):
    text = robot(link("a", mesh("cube.stl"), material), RED)
    asset = upload(ff, text, {"r/urdf/cube.stl": CUBE})
    assert_allclose(albedo(ff, asset), color, atol=0.005)
    assert len(asset["materials"]) == 1


def test_a_meshs_own_material_wins_and_its_files_are_found_from_its_folder(ff):
    files = {"r/meshes/plate.obj": PLATE, "r/meshes/plate.mtl": "newmtl own\nKd 0 1 0"}
    files["r/urdf/plate.mtl"] = "newmtl own\nKd 0 0 1"
    asset = upload(ff, robot(link("a", mesh("package://r/meshes/plate.obj"), RED)), files)
    assert_allclose(albedo(ff, asset), [0, 1, 0], atol=0.005)
    assert asset["materials"] == ["own"]


def test_a_materials_texture_is_found_in_the_package(ff):
    material = '<material name="m"><texture filename="package://r/maps/m.png"/></material>'
    files = {"r/urdf/plate.obj": PLATE.replace("usemtl own\n", "").split("\n", 1)[1]}
    asset = upload(
        ff, robot(link("a", mesh("plate.obj"), material)), files | {"r/maps/m.png": PICTURE}
    )
    assert_allclose(albedo(ff, asset), [1, 0, 0], atol=0.005)


@pytest.mark.parametrize("package, side", [("r", 1), ("renamed", 1), ("other", 2)])
def test_a_package_is_the_folder_of_its_name_or_else_the_robots(ff, package, side):
    files = {"r/meshes/a.stl": brick(), "other/meshes/a.stl": brick(high=[2] * 3)}
    files["r/a/meshes/a.stl"] = brick(high=[3] * 3)
    asset = upload(ff, robot(link("a", mesh(f"package://{package}/meshes/a.stl"))), files)
    assert asset["bounds"][1] == [side] * 3


def test_what_is_not_drawn_cannot_spoil_a_file(ff):
    text = """\ufeff\r\n<!-- made -- by hand --><?xml version="1.0"?>
    <robot xmlns:xacro="http://www.ros.org/wiki/xacro"><link name="bras &amp; épaule">
    <inertial><mass/></inertial><visual><geometry><capsule/></geometry></visual>
    <collision><geometry><mesh filename="absent.stl"/></geometry></collision>
    <visual><geometry><box size="2 2 2"/></geometry><material name="none"/></visual></link>
    <link name="b"/><gazebo><link name="$(no)"/></gazebo><joint name="j" type="floating">
    <parent link="bras &amp; épaule"/><child link="b"/></joint></robot>"""
    asset = ff.upload("ROBOT.XML", text.encode())
    assert asset["bounds"] == [[-1] * 3, [1] * 3] and asset["parts"] == ["bras & épaule", "b"]
    visual, material, floating = asset["warnings"]
    assert "line 4" in visual and '"none"' in material and "floating" in floating


def test_a_joint_that_mimics_no_joint_moves_on_its_own(ff):
    follower = joint("j", "revolute", "a", "b", '<mimic joint="k"/>')
    asset = upload(ff, robot(link("a", '<sphere radius="1"/>'), link("b"), follower))
    assert "mimic" not in asset["joints"][0] and 'mimics "k"' in asset["warnings"][0]


LINKS = [link(name) for name in "abc"]
AB, BC = joint("ab", "fixed", "a", "b"), joint("bc", "fixed", "b", "c")
FAULTS = {
    '"cb" on line 6 of the URDF file closes a cycle': [BC, joint("cb", "fixed", "c", "b")],
    'closes a cycle: "b" is the child of "cb"': [AB, BC, joint("cb", "fixed", "c", "b")],
    'the child link "d", which does not exist': [joint("j", "fixed", "a", "d")],
    "Two root links": [AB],
    "an axis with no direction": [BC, joint("j", "revolute", "a", "b", '<axis xyz="0 0 0"/>')],
    "mimics itself": [BC, joint("j", "revolute", "a", "b", '<mimic joint="j"/>')],
    "[j]": [BC, joint("j", "fixed", "a", "b", '<origin xyz="1 2"/>')],
    "line 5 of the URDF file is not XML": ["<joint></link>"],
    "`xacro": ['<xacro:include filename="more.xacro"/>'],
    '"${side}_arm" on line 5': ['<link name="${side}_arm"/>'],
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_faulty_tree_is_refused(ff, words):
    assert words in refused(ff, "r.urdf", robot(*LINKS, *FAULTS[words]).encode())


@pytest.mark.parametrize(
    "geometry, words",
    [
        (mesh("package://r/gone.stl"), 'package://r/gone.stl of the link "a" is missing'),
        (mesh("map.png"), 'map.png of the link "a": it is not a model'),
        (mesh("r.urdf"), "it is a robot itself"),
        ('<box size="1 1"/>', "Link [a]"),
        ('<box size="1e300 1 1"/>', "line 2 of the URDF file is too large"),
    ],
)
def test_a_faulty_visual_is_refused(ff, geometry, words):
    files = {"r.urdf": robot(link("a", geometry)), "map.png": PICTURE}
    assert words in refused(ff, "r.zip", archive(files))


def test_a_zip_of_macros_gets_the_command(ff):
    files = {"r.urdf.xacro": robot("<xacro:arm/>"), "meshes/a.stl": CUBE}
    assert 'xacro "r.urdf.xacro" -o robot.urdf' in refused(ff, "r.zip", archive(files))


@pytest.fixture
def shell(ff, tmp_path, monkeypatch):
    for variable in ("ROS_PACKAGE_PATH", "AMENT_PREFIX_PATH"):
        monkeypatch.delenv(variable, raising=False)
    return Shell(tmp_path, ff)


def gathered(ff, shell, path, root=None):
    """What Python uploads, which must be what the command line does."""
    printed = shell.run("upload", path, *(["--root", root] if root else [])).out
    with farframe.Client(ff.url) as client:
        asset = client.upload(shell.folder / path, root=root and shell.folder / root)
    assert asset.id in printed and asset.warnings == []
    return asset


@pytest.mark.parametrize("folder, marker", [("urdf", "notes.txt"), ("a/b", "package.xml")])
def test_the_clients_gather_a_packages_visual_meshes(ff, shell, folder, marker):
    unused = f"<collision><geometry>{mesh('package://r/meshes/hull.stl')}</geometry></collision>"
    visual = link("a", mesh("package://r/meshes/the plate.obj")).replace(
        "</link>", unused + "</link>"
    )
    shell.write(f"r-main/{folder}/r.urdf", robot(visual, f"<!-- {mesh('../meshes/hull.stl')} -->"))
    shell.write(f"r-main/{marker}", "")
    shell.write("r-main/meshes/the plate.obj", PLATE)
    shell.write("r-main/meshes/plate.mtl", "newmtl own\nmap_Kd ../maps/m.png")
    shell.write("r-main/maps/m.png", PICTURE)
    asset = gathered(ff, shell, f"r-main/{folder}/r.urdf")
    assert_allclose(albedo(ff, asset.description), [1, 0, 0], atol=0.005)
    shell.write("r-main/meshes/hull.stl", CUBE)
    assert gathered(ff, shell, f"r-main/{folder}/r.urdf").id == asset.id
    assert asset.id in shell.run("upload", "r-main").out


def test_another_package_is_sent_from_the_root_or_from_ross_paths(ff, shell, monkeypatch):
    path = shell.write("share/r/r.urdf", robot(link("a", mesh("package:///hand/meshes/a.stl"))))
    shell.write("share/hand/meshes/a.stl", CUBE)
    error = shell.run("upload", path, status=INPUT).err
    assert "--root" in error and "is missing" in error
    assert gathered(ff, shell, path, "share").triangles == 12
    for variable, value in [("ROS_PACKAGE_PATH", "share"), ("AMENT_PREFIX_PATH", "")]:
        with monkeypatch.context() as patch:
            patch.setenv(variable, f"/nowhere:{shell.folder / value}")
            assert gathered(ff, Shell(shell.folder, ff), path).triangles == 12


def test_a_lone_robot_stands_upright(ff, shell):
    path = shell.write("r.urdf", robot(link("a", '<box size="0.1 0.1 1"/>')))
    shell.run("render", path, "--size", "32", "-o", "cli.png")
    shell.capture({"model": path, "camera": {"width": 32, "height": 32}})
    asset = gathered(ff, shell, path)
    reply = ff.request("GET", f"/v1/render?asset={asset.id}&width=32&height=32").ok()
    pictures = [
        shell.array("cli.png"),
        shell.array("out/000000.color.png"),
        decode_image(reply.body),
    ]
    for picture in pictures:
        *_, width, height = extent(picture[..., 3] > 0)
        assert height > 3 * width


def test_the_command_line_sets_joints_and_looks_through_a_link(shell):
    words = ["render", shell.write("r.urdf", ARM), "--camera", "finger", "--size", "4"]
    shell.run(*words, "--joints", "turn=3.14159265,slide=0.25", "--metadata", "m.json")
    pose = np.array(shell.json("m.json")["camera_to_world"])
    assert_allclose(pose[:3, 2:], [[0, -1.25], [0, -1], [1, 0]], atol=1e-6)
    assert "'turn:1'" in shell.run(*words, "--joints", "turn:1", status=USAGE).err
