"""farframe render: subjects, flags, files, and the side files of models."""

import hashlib
import json
import os
import shutil

import numpy as np
import pytest
from commandline import FAILURE, INPUT, Shell, brick
from gltf_kit import QUARTERS, textured_square
from model_kit import radiance
from props import archive, centre, decode_image, encode_image, flat, lens, panel
from relay import Relay

RED = [[[255, 0, 0]]]
FACING = ["--eye", "0.5,0.5,3", "--target", "0.5,0.5,0", "--size", "21x15"]
PLATE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1 4/1\n"


@pytest.fixture
def shell(tmp_path, ff):
    shell = Shell(tmp_path, ff)
    shell.write("brick.stl", brick())
    return shell


def test_each_output_goes_to_its_file_in_the_format_of_its_name(shell):
    files = "-o new/c.JPG --depth d.npy --distance d.png --id i.tif --normal n.png --hdr h.exr"
    shell.run("render", "brick.stl", *FACING, *files.split(), "--metadata", "m.json")
    assert centre(shell.array("d.npy")) == pytest.approx(2)
    assert centre(shell.array("d.png")) == 2000
    assert centre(shell.array("i.tif")) == 1
    assert shell.array("new/c.JPG").shape == (15, 21, 3)
    assert shell.array("n.png").dtype == np.uint8
    assert shell.tree(".")["h.exr"][:4] == b"v/1\x01"
    assert shell.json("m.json")["objects"][0]["node"] == "model"
    shell.run("render", "brick.stl", *FACING, "--depth", "p.png", "--preview")
    assert shell.array("p.png").ndim == 3


def test_with_no_name_the_picture_never_replaces_a_texture(shell):
    shell.write("brick.png", b"a texture")
    shell.run("render", "brick.stl", "--size", "8")
    assert shell.tree(".")["brick.png"] == b"a texture"
    assert shell.array("brick-render.png").shape == (8, 8, 4)


def test_standard_output_gets_the_picture_alone(shell):
    result = shell.run("render", "brick.stl", "--size", "8", "-o", "-", "--format", "webp")
    assert decode_image(result.stdout).shape == (8, 8, 4) and result.stdout[8:12] == b"WEBP"


@pytest.mark.parametrize(
    "flags, eye",
    [
        ("--azimuth -90 --elevation 0 --radius 4", [-3.5, 0.5, 0.5]),
        ("--azimuth 0 --elevation 0 --radius 4 --up z", [0.5, -3.5, 0.5]),
        ("--azimuth 0 --elevation 0 --radius 4 --target 1,2,3", [1, 2, 7]),
        ("--azimuth 0 --elevation 0 --radius 4 --unit 2", [1, 1, 5]),
    ],
)
def test_camera_flags(shell, flags, eye):
    lens_flags = ["--size", "8x6", "--intrinsics", "10,11,3,2", "--metadata", "m.json"]
    shell.run("render", "brick.stl", *flags.split(), *lens_flags)
    header = shell.json("m.json")
    assert np.array(header["camera_to_world"])[:3, 3] == pytest.approx(eye)
    assert header["intrinsics"] == {"fx": 10, "fy": 11, "cx": 3, "cy": 2}


def test_look_flags_and_merge_upload_their_files(shell):
    shell.write("sky.hdr", radiance(np.full((8, 16, 3), [0, 1, 0], "f4")))
    shell.write("red.png", encode_image(RED))
    merge = {"patch": {"nodes": {"model": {"material": flat("#ffffff", texture="red.png")}}}}
    look = ["--environment", "sky.hdr", "--background", "environment", "--tone-map", "none"]
    shell.run("render", "brick.stl", *FACING, *look, "--merge", json.dumps(merge), "-o", "a.png")
    assert centre(shell.array("a.png")).tolist() == [255, 0, 0, 255]
    assert shell.array("a.png")[0, 0].tolist() == [0, 255, 0, 255]
    shell.run("render", "brick.stl", *FACING, "--background", "102030", "-o", "a.png")
    assert shell.array("a.png")[0, 0].tolist() == [16, 32, 48, 255]


def test_a_scene_file_names_assets_by_paths_from_itself(shell):
    shell.write("a b/maps/é.png", encode_image(RED))
    node = {"asset": "../brick.stl", "material": flat("#ffffff", texture="maps\\é.png")}
    scene = json.dumps({"$schema": "scene.schema.json", "nodes": {"n": node}})
    shell.run("render", shell.write("a b/S.JSON", "\ufeff" + scene), *FACING)
    assert centre(shell.array("S-render.png")).tolist() == [255, 0, 0, 255]


def test_a_request_keeps_its_outputs_and_numbers_its_views(shell):
    views = [{"camera": {"eye": [0, 0, z]}} for z in (0, 1)]
    request = {"scene": {"nodes": {"p": panel(2)}}, "camera": lens(), "views": views}
    request |= {"outputs": {"color": "webp", "depth": {"format": "png", "scale": 10}}}
    request |= {"tag": {"image": "not a file"}}
    shell.run("render", shell.write("r.json", request))
    assert centre(shell.array("r-render.depth-000001.png")) == 30
    assert shell.array("r-render-000000.webp").shape[:2] == (31, 41)
    shell.run("render", "-", "--depth", "d/{view:02}.png", stdin=json.dumps(request).encode())
    assert {name: centre(decode_image(file)) for name, file in shell.tree("d").items()} == {
        "00.png": 20,
        "01.png": 30,
    }


def test_a_failure_names_the_cause_and_leaves_old_files_alone(shell):
    shell.write("a.png", b"old")
    shell.write("bad.glb", b"glTF, but not really")
    shell.write("empty.obj", b"")
    shell.write("typo.json", {"nodes": {"n": {"shap": "box"}}})
    shell.write("lost.json", {"nodes": {"n": {"asset": "lost.glb"}}})
    shell.write("cut.json", '{"nodes":\n')
    before = shell.tree(".")
    for name, cause in [
        ("absent.glb", "cannot read absent.glb"),
        ("bad.glb", "bad.glb: "),
        ("empty.obj", "empty.obj: "),
        ("typo.json", "/nodes/n/shap"),
        ("lost.json", "cannot read lost.glb"),
        ("cut.json", "line 2"),
    ]:
        assert cause in shell.run("render", name, "-o", "a.png", status=INPUT).err
    blocked = ["render", "brick.stl", "--size", "8", "-o", "a.png", "--depth", "a.png/d.npy"]
    assert "a.png" in shell.run(*blocked, status=FAILURE).err
    assert shell.tree(".") == before and not list(shell.folder.glob(".*"))


def test_control_characters_do_not_reach_the_terminal(shell):
    assert "\x1b" not in shell.run("render", "\x1b[2J.glb", status=INPUT).err


def test_a_gltf_travels_with_its_buffer_and_texture(shell):
    model = textured_square(uri="My%20Maps/Paint.PNG")
    shell.write("m/model.gltf", model.gltf(uri="../data.bin"))
    shell.write("data.bin", bytes(model.binary))
    shell.write("m/my maps/paint.png", encode_image(QUARTERS))
    camera = ["--eye", "0,0,0", "--target", "0,0,-1", "--size", "41x31"]
    camera += ["--intrinsics", "20,20,20,15"]
    result = shell.run("render", "m", *camera, "--root", ".", "-o", "a.png")
    assert "warning" not in result.err
    assert shell.array("a.png")[10:21:10, 15:26:10, :3].tolist() == QUARTERS


@pytest.mark.parametrize(
    "written, saved",
    [
        ("maps/red one.png", "maps/red one.png"),
        ("-s 1 1 1 Maps\\RED.png", "maps/red.png"),
        ("C:\\Users\\me\\red.png", "red.png"),
        ("red.png", "textures/red.png"),
        ("../shared/red.png", "../shared/red.png"),
    ],
)
def test_an_obj_travels_with_its_textures(shell, written, saved):
    shell.write("m/plate.obj", "mtllib my plate.mtl\r\n" + PLATE)
    shell.write("m/my plate.mtl", f"newmtl paint\r\nKd 1 1 1\r\nmap_Kd {written}\r\n")
    shell.write(f"m/{saved}", encode_image(RED))
    result = shell.run("render", "m/plate.obj", *FACING, "--root", ".", "--albedo", "a.npy")
    assert "warning" not in result.err
    assert centre(shell.array("a.npy")) == pytest.approx([1, 0, 0], abs=0.01)


def test_a_missing_texture_warns_and_unrelated_files_stay_here(shell, ff):
    shell.write("m/plate.obj", "mtllib plate.mtl\n" + PLATE)
    shell.write("m/plate.mtl", "newmtl paint\nmap_Kd gone.png\nmap_bump ../notes.txt\n")
    shell.write("notes.txt", "private words")
    shell.write("m/diary.txt", "private words")
    with Relay(ff) as relay:
        assert "gone.png" in shell.run("upload", "m/plate.obj", "-s", relay.url).err
    assert b"newmtl" in relay.sent and b"private words" not in relay.sent


def test_what_the_server_has_is_not_sent_again(shell, ff):
    shell.write("m/plate.obj", "# sent once\nmtllib plate.mtl\n" + PLATE)
    shell.write("m/plate.mtl", "newmtl paint\n")
    shutil.copytree(shell.folder / "m", shell.folder / "moved")
    os.utime(shell.folder / "moved/plate.mtl", (10**9, 10**9))
    with Relay(ff) as relay:
        ids = shell.run("upload", "m/plate.obj", "moved/plate.obj", "-s", relay.url).out.split()
    assert len(ids) == 2 and ids[0] == ids[1]
    assert relay.sent.count(b"# sent once") == 1
    shell.run("render", ids[0], *FACING, "--depth", "d.npy")
    assert centre(shell.array("d.npy")) == pytest.approx(3)


def test_a_zip_of_several_models_needs_an_entry(shell):
    both = archive({"a.stl": brick(), "b.stl": brick(high=(2, 2, 2))})
    assert "b.stl" in shell.run("upload", shell.write("two.zip", both), status=INPUT).err
    for _ in range(2):
        result = shell.run("upload", "two.zip", "--entry", "b.stl", "--json", "--verbose")
    assert "POST" not in result.err
    message = f"{hashlib.sha256(both).hexdigest()}\nb.stl".encode()
    assert json.loads(result.out)["id"] == hashlib.sha256(message).hexdigest()
    assert json.loads(result.out)["bounds"] == [[0, 0, 0], [2, 2, 2]]
