"""Poses and lenses from COLMAP's models, NeRF's files and folders of matrices."""

import json
import struct

import numpy as np
import pytest
from commandline import INPUT, Shell

POSE = np.array([[0, 0, 1, 1.5], [0, 1, 0, -2], [-1, 0, 0, 3], [0, 0, 0, 1]])
HEADER = "# Image list with two lines of data per image:\n"
HEADER += "#   IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME\n"
IMAGES = [
    (1, 0.5**0.5, 0, 0.5**0.5, 0, 1.5, -2, 3, 7, "day 1/r10.jpg"),
    (2, 1, *[0] * 6, 7, "day 1/r9.jpg"),
]
POINT = np.array([0.8, -0.45, 1])
RADIUS = np.hypot(*POINT[:2])
ANGLE = np.arctan(RADIUS)


@pytest.fixture
def shell(tmp_path, ff):
    return Shell(tmp_path, ff)


def read(shell, poses):
    lines = shell.views({"scene": {}, "poses": poses})
    return {line.get("name", line["frame"]): line["view"]["camera"] for line in lines}


def text(matrix, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in matrix)


def images_text(observations):
    return "".join(text([image]) + observations for image in IMAGES)


def images_binary():
    point = struct.pack("<Q2dq", 1, 4, 5, -1)
    records = [
        struct.pack("<I7dI", *each[:9]) + each[9].encode() + b"\0" + point for each in IMAGES
    ]
    return struct.pack("<Q", len(records)) + b"".join(records)


def where_it_lands(shell, poses):
    """The pixel that looks most nearly at POINT, with fractions, from a camera at the origin."""
    wall = {"shape": "quad", "position": [0, 0, 1], "angles": [0, 180, 0], "scale": 9}
    script = {"scene": {"nodes": {"wall": wall}}, "poses": poses, "outputs": {"position": "npy"}}
    shell.capture(script)
    seen = shell.array("out/000000.position.npy")[..., :2]
    y, x = np.unravel_index(np.linalg.norm(seen - POINT[:2], axis=2).argmin(), seen.shape[:2])
    slopes = np.c_[seen[y, x + 1] - seen[y, x - 1], seen[y + 1, x] - seen[y - 1, x]] / 2
    return [x, y] + np.linalg.solve(slopes, POINT[:2] - seen[y, x])


@pytest.mark.parametrize(
    "name, images, path",
    [
        ("images.txt", HEADER + images_text("\n"), "images.txt"),
        ("images.txt", "\ufeff" + images_text("1 2 -1 " * 4 + "\n").replace("\n", "\r\n"), "."),
        ("images.txt", images_text(""), "cameras.txt"),
        ("scan/sparse/0/images.bin", images_binary(), "scan"),
    ],
)
def test_colmap_models_bring_their_cameras(shell, name, images, path):
    cameras = struct.pack("<QIIQQ4d", 1, 7, 2, 80, 60, 50, 40, 20, 0.1)
    lines = "# CAMERA_ID\n3 NEWFANGLED 1 1\n7 SIMPLE_RADIAL 80 60 50 40 20 0.1\n"
    shell.write(name, images)
    shell.write(name.replace("images", "cameras"), cameras if name.endswith("bin") else lines)
    found = read(shell, path)
    assert list(found) == ["r9", "r10"] and found["r10"]["world_to_camera"] == pytest.approx(POSE)
    assert found["r9"] == {
        "world_to_camera": np.eye(4).tolist(),
        "axes": "opencv",
        "width": 80,
        "height": 60,
        "intrinsics": {"fx": 50, "fy": 50, "cx": 39.5, "cy": 19.5},
        "distortion": [0.1, 0, 0, 0, 0],
    }


@pytest.mark.parametrize(
    "model, terms, radius",
    [
        (
            "FULL_OPENCV",
            "0.2 0 0 0 0 0.1 0 0",
            RADIUS * (1 + 0.2 * RADIUS**2) / (1 + 0.1 * RADIUS**2),
        ),
        ("OPENCV_FISHEYE", "0.1 0 0 0.05", ANGLE + 0.1 * ANGLE**3 + 0.05 * ANGLE**9),
        ("THIN_PRISM_FISHEYE", "0.1 0 0 0 0.05 0 0 0", ANGLE + 0.1 * ANGLE**3 + 0.05 * ANGLE**7),
        ("FOV", "0.9", np.arctan(2 * RADIUS * np.tan(0.45)) / 0.9),
        ("DIVISION", "-0.2", (1 - (1 + 0.8 * RADIUS**2) ** 0.5) / (-0.4 * RADIUS)),
        ("EUCM", "0.6 1.1", RADIUS / (0.6 * (1.1 * RADIUS**2 + 1) ** 0.5 + 0.4)),
    ],
)
def test_a_point_lands_where_colmaps_model_puts_it(shell, model, terms, radius):
    shell.write("cameras.txt", f"1 {model} 120 90 55 50 60 45 {terms}\n")
    poses = shell.write("images.txt", "1 1 0 0 0 0 0 0 1 a.jpg\n\n")
    expected = POINT[:2] / RADIUS * radius * [55, 50] + [59.5, 44.5]
    assert where_it_lands(shell, poses) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(
    "lens, expected",
    [
        (
            {"is_fisheye": True, "k4": 0.1},
            POINT[:2] / RADIUS * (ANGLE + 0.1 * ANGLE**9) * [55, 50] + [50, 40],
        ),
        (
            {"distortion_params": [0, 0, 0.1, 0, 0, 0]},
            POINT[:2] * (1 + 0.1 * RADIUS**6) * [55, 50] + [50, 40],
        ),
        ({"camera_model": "ORTHOPHOTO"}, POINT[:2] * [55, 50] + [50, 40]),
        (
            {"camera_model": "EQUIRECTANGULAR", "w": 180},
            np.degrees([np.arctan(0.8), np.arctan(-0.45 / 1.64**0.5)]) / 2 + [90, 45],
        ),
    ],
)
def test_a_point_lands_where_nerfs_camera_model_puts_it(shell, lens, expected):
    frames = [{"transform_matrix": np.diag([1, -1, -1, 1]).tolist()}]
    base = {"w": 120, "h": 90, "fl_x": 55, "fl_y": 50, "cx": 50, "cy": 40, "frames": frames}
    landed = where_it_lands(shell, shell.write("transforms.json", base | lens))
    assert landed == pytest.approx(expected - 0.5, abs=0.05)


def test_a_fisheye_dataset_is_read_back_as_it_was_written(shell):
    lens = {"type": "opencv_fisheye", "distortion": [0.1, 0.02, 0.003, 0.004]}
    lens |= {"width": 8, "height": 6, "intrinsics": {"fx": 4, "fy": 5, "cx": 3, "cy": 2}}
    shell.capture({"scene": {}, "camera": lens, "dataset": "nerf"})
    assert read(shell, "out/transforms.json")["000000"].items() >= lens.items()
    script = {"scene": {}, "camera": {"distortion": [0.1] * 8}, "dataset": "nerf"}
    assert "five coefficients" in shell.capture(script, status=INPUT).err


@pytest.mark.parametrize(
    "content, count",
    [
        (text(POSE), 1),
        ("\ufeff# frame 3\r\n" + text(POSE[:3], ", ").replace("\n", "\r\n"), 1),
        (f"{POSE}\n\n{POSE}", 2),
        (text(POSE[:3], "\t") * 4, 4),
        (("0 0 1\n" + text(POSE)) * 2, 2),
    ],
)
def test_matrices_may_have_a_row_to_a_line(shell, content, count):
    cameras = read(shell, shell.write("pose.txt", content)).values()
    assert [camera["camera_to_world"] for camera in cameras] == [POSE.tolist()] * count


def test_a_folder_has_a_matrix_in_each_file(shell):
    shell.write("run/camera-intrinsics.txt", text(np.eye(3)))
    shell.write("run/10.pose.txt", text(POSE))
    shell.write("run/9.pose.TXT", text([np.eye(4).ravel()]))
    shell.write("run/11.pose.txt", text(np.full((4, 4), -np.inf)))
    found = {name: camera["camera_to_world"] for name, camera in read(shell, "run").items()}
    assert list(found.items()) == [("9", np.eye(4).tolist()), ("10", POSE.tolist())]
    assert "11.pose.txt" in shell.capture(shell.json("script.json"), "--dry-run").err


@pytest.mark.parametrize(
    "files, cause",
    [
        ({"a.txt": text(POSE.T)}, "a.txt: line 1: the matrix's last row"),
        ({"a.txt": text(POSE[:2])}, "a.txt: line 3"),
        ({"a.txt": text(POSE) * 2}, "several poses"),
        ({"a.png": ""}, "no poses"),
        ({"images.bin": images_binary()[:-1]}, "images.bin: the file is cut short"),
        ({"images.txt": HEADER + "1 1 0 0 0 0 0 0 1\n"}, "images.txt: line 3"),
        ({"images.txt": images_text("\n"), "cameras.txt": "1 FISHEYE 9 9 1 1 1 1"}, "no camera 7"),
        ({"images.txt": images_text("\n"), "cameras.txt": "7 PINHOLE 9 9 1 1 1"}, "4 parameters"),
        (
            {
                "images.txt": images_text("\n"),
                "cameras.txt": "7 FISHEYE624 90 90 50 50 45 45" + " 0.1" * 12,
            },
            "pixels off",
        ),
        ({"a.csv": "IMAGE_ID,QW,QX,QY,QZ,TX,TY,TZ\n1,1,0,0,0,1,2,3\n"}, '"transform"'),
        ({"a.csv": json.dumps([1, 2])}, "a.csv"),
    ],
)
def test_what_cannot_be_read_as_it_is_meant_is_refused(shell, files, cause):
    for name, content in files.items():
        shell.write(f"run/{name}", content)
    assert cause in shell.capture({"scene": {}, "poses": "run"}, status=INPUT).err
