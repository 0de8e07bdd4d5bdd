"""Pose files, as people and their tools write them."""

import json
import math

import numpy as np
import pytest
from commandline import INPUT, Shell
from props import centre, panel

# A quarter turn about Y at (1.5, -2, 3), and no turn at (0.25, 0, 0).
POSES = [
    [[0, 0, 1, 1.5], [0, 1, 0, -2], [-1, 0, 0, 3], [0, 0, 0, 1]],
    [[1, 0, 0, 0.25], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]],
]
CSV = "x,y,z,qx,qy,qz,qw\n1.5,-2,3,0,0.7071,0,0.7071\n0.25,0,0,0,0,0,1\n"
TUM = "17.50 1.5 -2 3 0 0.7071 0 0.7071\n17.60 0.25 0 0 0 0 0 1\n"
EUROC = "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], "
EUROC += "q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z []"
NERF = {"frames": [{"file_path": f"./a/r_{i}.png", "transform_matrix": POSES[i]} for i in (0, 1)]}


@pytest.fixture
def shell(tmp_path, ff):
    return Shell(tmp_path, ff)


def read(shell, name, content, camera=None, **settings):
    poses = {"file": shell.write(name, content)} | settings
    lines = shell.views({"scene": {}, "poses": poses, "camera": camera})
    return [line["view"]["camera"] | {"name": line.get("name")} for line in lines]


def rows(matrices, separator):
    return "".join(separator.join(map(str, np.ravel(matrix))) + "\n" for matrix in matrices)


@pytest.mark.parametrize(
    "name, content",
    [
        ("p.csv", CSV),
        ("P.CSV", "\ufeff" + CSV.upper().replace("\n", "\r\n").rstrip()),
        ("p.csv", CSV.replace("\n", "\r")),
        ("p.csv", CSV.replace(",", ";").replace(".", ",")),
        ("p.tsv", CSV.replace(",", "\t").replace(".", ",")),
        ("p.csv", CSV.replace(",", " , ").replace("-", "\u2212")),
        ("p.csv", "Camera poses, run 2\n,,\n\n" + CSV.replace("\n", ",,\n,,,\n")),
        ("p.csv", "sep=;\n" + CSV.replace(",", ";")),
        ("p.csv", "".join('"' + line.replace(",", '","') + '"\n' for line in CSV.split())),
        ("p.csv", CSV.replace("0.7071\n", "0.7071\nx,y,z,qx,qy,qz,qw\n# a note\n")),
        ("p.csv", "note," + CSV.replace("\n1", '\n"a,\n""b""",1').replace("\n0", "\n,0")),
        (
            "p.csv",
            "QW,q_y,Qz,qx,Z (mm),y [cm],pos.x\n.7071,.7071,0,0,3e3,-200,+1.5\n1,0,0,0,0,0,.25",
        ),
        ("p.csv", EUROC + "\n5,1.5,-2,3,0.7071,0,0.7071,0\n6,0.25,0,0,1,0,0,0\n"),
        (
            "p.csv",
            "r11,r12,r13,tx,r21,r22,r23,ty,r31,r32,r33,tz\n" + rows([p[:3] for p in POSES], ","),
        ),
        ("p.csv", CSV.replace("\n1.5", '\nmm,m,m,-,-,-,-\n"1,500.0"').replace("0.25", "250")),
        ("p.tsv", CSV.replace(",", "\t").replace("1.5", "1.500").replace(".", ",")),
        ("p.csv", "".join(f"{n},{row}\n" for n, row in zip(["id", 1, 2], CSV.split())) + "Total,2"),
        ("tum.txt", "# x y z are in metres\n" + TUM),
        ("tum.txt", "# t x y z qx qy qz qw in the world\n" + TUM),
        ("p.csv", rows(POSES, ",")),
        ("kitti.txt", rows([pose[:3] for pose in POSES], " ")),
        ("tum.txt", TUM),
        (
            "tum.txt",
            "# ground truth\n# timestamp tx ty tz qx qy qz qw\n" + TUM.replace(" ", " \t "),
        ),
        ("tum.txt", "# timestamp tx ty tz qx qy qz qw\n" + TUM.replace(" ", ",")),
    ],
)
def test_tables_give_the_same_poses(shell, name, content):
    cameras = read(shell, name, content)
    assert [camera["camera_to_world"] for camera in cameras] == pytest.approx(np.array(POSES))
    assert cameras[0]["axes"] == "opencv"


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("p.csv", "", "no poses"),
        ("p.csv", CSV.split()[0], "no poses"),
        ("p.csv", CSV.encode("utf-16"), "UTF-16"),
        ("p.csv", TUM.replace(" ", ","), "line 1: 8 values under no header"),
        ("p.csv", CSV.replace("qw", "qq"), "line 1: the header has only some of qx"),
        ("p.csv", "x,y,z,roll,pitch,yaw\n1,2,3,4,5,6\n", "qx, qy, qz, qw"),
        ("p.csv", CSV.replace("y,z", "y,X", 1), '"X" repeats column 1'),
        ("p.csv", CSV.replace("x", "x (ft)", 1), "x (ft)"),
        ("p.csv", CSV.replace("0.25", ""), "line 3: column 1 is empty"),
        ("p.csv", CSV.replace("0.25", "NaN"), 'line 3: "NaN" in column 1'),
        ("p.csv", CSV.replace("0.25", "0,25"), "line 3: 8 values"),
        ("p.csv", CSV.replace("1.5", '"1,500"'), "thousands separator"),
        ("p.csv", CSV.replace(",", ";").replace(".7", ",7"), "thousands separator"),
        ("p.csv", CSV.replace("0,0,1", "0,0,2"), "line 3: the quaternion's length is 2"),
        ("p.csv", rows(np.transpose(POSES, (0, 2, 1)), ","), "row by row"),
        ("p.csv", rows([np.diag([1, 1, -1, 1])], ","), "left-handed"),
        ("t.txt", TUM.replace("17.60 ", ""), "line 2: 7 values"),
        ("t.txt", TUM.replace("17.50 1.5 -2 3 0 0.7071", "17.50 a b c d e"), "line 1"),
        ("t.json", "{}", '"frames"'),
        ("t.json", json.dumps({"frames": [{}]}), "/frames/0/transform_matrix"),
        ("t.json", json.dumps(NERF | {"camera_model": "VR180_L"}), "VR180_L cannot be drawn"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_place(shell, name, content, cause):
    error = shell.capture({"scene": {}, "poses": shell.write(name, content)}, status=INPUT).err
    assert name in error and cause in error


def test_the_script_says_what_the_file_does_not(shell):
    settings = {"columns": ["frame", "x", "y", "z", "qx", "qy", "qz", "qw"], "unit": 2, "every": 2}
    settings |= {"axes": "opengl", "transform": "world_to_camera"}
    cameras = read(shell, "p.csv", "n a b c d e f g\n" + TUM + TUM[:33], **settings)
    assert [(camera["name"], camera["axes"]) for camera in cameras] == [("17.50", "opengl")] * 2
    assert np.array(cameras[0]["world_to_camera"])[:3, 3].tolist() == [3, -4, 6]


def test_rows_may_look_at_a_point_or_lie_on_an_orbit(shell):
    table = "name,x,y,z,target_x,target_y,target_z,fov,mood\n../top.png,0,5,0,0,0,1,30,calm\n"
    camera = {"name": "top", "eye": [0, 5, 0], "target": [0, 0, 1], "fov_y": 30}
    assert read(shell, "p.csv", table) == [camera]
    assert '"mood" is not used' in shell.capture(shell.json("script.json"), "--dry-run").err
    (camera,) = read(shell, "p.csv", f"azimuth (rad),elevation\n{math.pi},20\n")
    assert camera["orbit"] == pytest.approx({"azimuth": 180, "elevation": 20})


def test_nerf_files_bring_their_lens_unless_the_script_has_one(shell):
    first, _ = read(shell, "t.json", NERF | {"camera_angle_x": math.pi / 2})
    assert first == {"name": "r_0", "camera_to_world": POSES[0], "axes": "opengl", "fov_x": 90}
    calibrated = NERF | {"w": 80, "h": 60, "fl_x": 100, "fl_y": 90, "cx": 40, "cy": 20, "k1": 0.1}
    first, _ = read(shell, "t.json", calibrated, {"width": 40})
    assert first["intrinsics"] == {"fx": 50, "fy": 45, "cx": 19.5, "cy": 9.5}
    assert (first["height"], first["distortion"]) == (30, [0.1, 0, 0, 0, 0])
    first, _ = read(shell, "t.json", calibrated, {"fov_y": 20})
    assert first.keys() == {"name", "camera_to_world", "axes"}


def test_a_trajectory_is_rendered_under_its_timestamps(shell):
    scene = {"nodes": {"wall": panel(-7, angles=[0, 180, 0])}}
    script = {
        "scene": scene,
        "poses": shell.write("t.txt", "1.10 0 0 0 0 0 0 1\n1.20 0 0 2 0 0 0 1"),
    }
    script |= {"camera": {"width": 5, "height": 5}, "outputs": {"depth": "png"}}
    shell.capture(script | {"files": "{output}/{name}.{ext}"})
    assert [centre(shell.array(f"out/depth/{t}.png")) for t in ("1.10", "1.20")] == [7000, 5000]
    shell.write("t.txt", "1.10 0 0 0 0 0 0 1\n" * 2)
    assert "1.10.png" in shell.capture(script | {"files": "{name}.png"}, status=INPUT).err
