"""Real cameras' calibrations, held to OpenCV's own projections."""

import cv2
import farframe
import numpy as np
import pytest
from commandline import INPUT, Shell
from optics import pixel_grid
from props import lens, panel

WIDTH, HEIGHT = 64, 48
K = np.array([[41.0, 0, 30.2], [0, 43, 25.1], [0, 0, 1]])
TERMS = [0.5, -2.6, 4e-3, -3e-3, 1.5, 0.38, -2.42, 1.43, 0.01, -4e-3, -8e-3, 3e-3, 0.05, -0.08]
BARREL = [-0.2, 0.06, 4e-3, -3e-3, -4e-3]
FISHEYE = [0.04, -0.01, 0.003, -0.001]
ROOM = {"nodes": {"room": {"shape": "box", "scale": 8, "material": {"double_sided": True}}}}
IN_CAMERA = {"position": {"format": "raw", "frame": "camera"}, "depth": "raw"}
STILL = np.zeros(3)


def calibrated(**fields):
    return lens(WIDTH, HEIGHT, **{"intrinsics": K.tolist()} | fields)


def refusal(ff, camera):
    return ff.request("POST", "/v1/render", {"scene": {}, "camera": camera}).problem(422)


@pytest.mark.parametrize("terms", [BARREL[:4], BARREL, TERMS[:8], TERMS[:12], TERMS], ids=len)
def test_each_pixel_shows_what_opencv_projects_onto_it(ff, terms):
    camera = calibrated(distortion=terms)
    moved = {"camera": {"eye": [0.1, 0, 0], "target": [0.1, 0, -1]}}
    request = {"scene": ROOM, "camera": camera, "outputs": IN_CAMERA | {"flow": "raw"}}
    frame, _ = ff.frames(request | {"views": [{}, moved]})
    assert frame["depth"].all() and frame.header["distortion"] == terms + [0] * (len(terms) == 4)
    for shift, flow in ((STILL, 0), (np.array([-0.1, 0, 0]), frame["flow"])):
        points = frame["position"].reshape(-1, 3).astype(float)
        pixels, _ = cv2.projectPoints(points, STILL, shift, K, np.array(terms))
        assert (
            np.abs(pixels.reshape(HEIGHT, WIDTH, 2) - pixel_grid(frame.header) - flow).max() < 1e-3
        )


def test_a_fisheye_is_opencvs_and_sees_past_a_half_turn(ff):
    short = K / [[2], [2], [1]] + [[0, 0, 15], [0, 0, 12], [0, 0, 0]]
    camera = calibrated(type="opencv_fisheye", intrinsics=short.tolist(), distortion=FISHEYE)
    (frame,) = ff.frames({"scene": ROOM, "camera": camera, "outputs": IN_CAMERA})
    ahead = frame["position"][..., 2] > 0.01
    points = frame["position"][ahead][None].astype(float)
    pixels, _ = cv2.fisheye.projectPoints(points, STILL, STILL, short, np.array(FISHEYE))
    assert np.abs(pixels[0] - pixel_grid(frame.header)[ahead]).max() < 1e-3
    assert ahead.mean() > 0.8 and frame["position"][..., 2].min() < -0.5
    assert (frame.header["lens"], frame.header["distortion"]) == ("opencv_fisheye", FISHEYE)


@pytest.mark.parametrize(
    "fields",
    [
        {"distortion": TERMS},
        {"distortion": FISHEYE, "type": "opencv_fisheye"},
        {"intrinsics": None, "elevations": [20, -35, 3], "sweep": 200},
    ],
    ids=["pinhole", "fisheye", "lidar"],
)
def test_python_unprojects_through_each_lens(ff, fields):
    with farframe.Client(ff.url) as client:
        frame = client.render(ROOM, camera=calibrated(**fields), outputs=["depth", "position"])
    np.testing.assert_allclose(frame.points(), frame["position"], atol=1e-5)


def test_the_forms_that_tools_give_are_one_camera(ff):
    named = {"fx": 41, "fy": 43, "cx": 30.2, "cy": 25.1}
    forms = [(named, BARREL), (K.tolist(), [BARREL]), (K.ravel().tolist(), np.c_[BARREL].tolist())]
    headers = [
        ff.draw(ROOM, calibrated(intrinsics=k, distortion=d), "depth").header for k, d in forms
    ]
    assert [(each["intrinsics"], each["distortion"]) for each in headers] == [(named, BARREL)] * 3


@pytest.mark.parametrize(
    "fields, words",
    [
        ({"intrinsics": np.zeros((3, 3)).tolist()}, "singular"),
        ({"intrinsics": K.T.tolist()}, "transposed"),
        ({"intrinsics": (K + [[0, 1, 0], [0] * 3, [0] * 3]).tolist()}, "skew"),
        ({"intrinsics": (K * [-1, 1, 1]).tolist()}, "negative"),
        ({"intrinsics": [41, 43, 30, 25]}, "9"),
        ({"distortion": [0] * 6}, "4, 5, 8, 12 or 14"),
        ({"distortion": BARREL, "type": "opencv_fisheye"}, "k1 to k4"),
        ({"intrinsics": None, "type": "opencv_fisheye"}, "required"),
        ({"camera_info": "left.yaml"}, "command line"),
    ],
)
def test_a_bad_calibration_is_named(ff, fields, words):
    problem = refusal(ff, calibrated(**fields))
    assert words in problem["detail"] and problem["pointer"] == f"/camera/{next(iter(fields))}"


FILE = """image_width: 64
image_height: 48
camera_name: gauche à l'avant
camera_matrix:
  rows: 3
  cols: 3
  data: [41., 0, 3.02e+01, 0, 43,
         25.1, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.2, 0.06, 0.004, -0.003, -0.004]}
"""
MESSAGE = """header: {frame_id: "left"}
height: 96
width: 140
distortion_model: "equidistant"
d: [0.04, -0.01, 0.003, -0.001]
k:
""" + "".join(f"- {each}\n" for each in (82, 0, 70.4, 0, 86, 50.2, 0, 0, 1))
MESSAGE += "binning_x: 2\nbinning_y: 2\nroi: {x_offset: 10, y_offset: 0, width: 128, height: 96}\n"


@pytest.fixture
def shell(ff, tmp_path):
    shell = Shell(tmp_path, ff)
    shell.write("wall.json", {"nodes": {"wall": panel(2)}})
    return shell


@pytest.mark.parametrize(
    "text, kind, terms",
    [
        (FILE, "perspective", BARREL),
        ("\ufeff" + FILE.replace("\n", "\r\n"), "perspective", BARREL),
        (
            "%YAML:1.0\n---\n" + FILE.replace("matrix:", "matrix: !!opencv-matrix"),
            "perspective",
            BARREL,
        ),
        (MESSAGE + "---\n" + MESSAGE * 200, "opencv_fisheye", FISHEYE),
    ],
    ids=["calibration", "from Windows", "from OpenCV", "messages"],
)
def test_the_command_line_reads_camera_info(shell, text, kind, terms):
    shell.write("côté gauche.YAML", text)
    shell.run("render", "wall.json", "--camera-info", "côté gauche.YAML", "--metadata", "m.json")
    header = shell.json("m.json")
    assert [header[key] for key in ("width", "height", "lens", "distortion")] == [
        64,
        48,
        kind,
        terms,
    ]
    assert header["intrinsics"] == pytest.approx({"fx": 41, "fy": 43, "cx": 30.2, "cy": 25.1})


def test_a_script_names_a_calibration_and_scales_it(shell):
    shell.write("left.yaml", FILE)
    camera = {"camera_info": "left.yaml", "width": 32}
    shell.capture({"scene": "wall.json", "camera": camera, "metadata": True})
    (name,) = (name for name in shell.tree() if "0000" in name and name.endswith(".json"))
    header = shell.json(f"out/{name}")
    assert header["height"] == 24 and header["distortion"] == BARREL
    assert header["intrinsics"] == pytest.approx({"fx": 20.5, "fy": 21.5, "cx": 14.85, "cy": 12.3})


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("[41.,", "[0,", "line 5: the camera matrix is singular"),
        ("25.1,", "x,", "line 8: the camera matrix has no number"),
        (", -0.003, -0.004", "", "line 10: the distortion has 3 coefficients"),
        ("plumb_bob", "kannala", '"kannala" is not plumb_bob'),
        ("image_width: 64", "", "no image_width"),
        ("camera_matrix", "matrix", "no camera_info"),
        ("0, 1]", "0, 1", "is not YAML"),
    ],
)
def test_a_bad_camera_info_names_its_line(shell, old, new, words):
    shell.write("bad.yaml", FILE.replace(old, new))
    result = shell.run("render", "wall.json", "--camera-info=bad.yaml", "-o", "a.png", status=INPUT)
    assert "bad.yaml" in result.err and words in result.err
    assert not (shell.folder / "a.png").exists()
