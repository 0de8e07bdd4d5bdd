"""A capture plays a table of joints."""

import numpy as np
import pytest
from commandline import CONFLICT, INPUT, Shell
from urdf_kit import ARM

SMALL = {"width": 24, "height": 24}
ROWS = [{"turn": 0, "slide": 0.5}, {"turn": np.pi / 2, "slide": 0.25}]
ROSTOPIC = (
    "%time,field.header.seq,field.header.frame_id,field.name0,field.name1,"
    "field.position0,field.position1,field.velocity0"
)
PLOTJUGGLER = "__time,/js/header/stamp,/js/turn/position,/js/turn/velocity,/js/slide/position"


@pytest.fixture
def shell(ff, tmp_path):
    shell = Shell(tmp_path, ff)
    shell.write("arm.urdf", ARM)
    return shell


def script(shell, table, settings=None, **fields):
    trajectory = {"file": shell.write("joints.csv", table)} | (settings or {})
    return {"model": "arm.urdf", "trajectory": trajectory, "camera": SMALL} | fields


def played(shell, *arguments, **fields):
    lines = shell.views(script(shell, *arguments, **fields))
    return [line["view"]["patch"]["nodes"]["model"]["joints"] for line in lines]


@pytest.mark.parametrize(
    "table, settings",
    [
        ("turn,slide\n0,0.5\n1.5707963,0.25", {}),
        ('\ufeffTime;"turn (deg)";slide [mm]\r\n0;0;500\r\n;;\r\n0,5;90,0;250\r\n', {}),
        ("# made by hand\n# turn slide\n0 5e-1\n# later\n1.5707963 2.5e-1\n", {}),
        (",turn,slide\n,deg,cm\n0,0,50\n1,90,25\n", {}),
        ("7\t0\t0.5\n7\t90\t0.25\n", {"columns": ["", "turn [deg]", "slide"]}),
        ("q1,q2\n0,0.5\n1.5707963,0.25", {"columns": ["turn", "slide"]}),
        ("turn,speed,slide\n0,n/a,0.5\n1.5707963,,0.25", {"joints": ["slide", "turn"]}),
        ("Run one,\n,\nturn,slide\n-,mm\n0,500\n1.5707963,250", {}),
        ("sep=;\nturn;slide\n0;0,5\n1,5707963;0,25", {}),
        (ROSTOPIC + "\n7,0,,turn,slide,0,0.5,9\n8,1,,turn,slide,1.5707963,0.25,9\n", {}),
        (PLOTJUGGLER + "\n7.5,7.4,0,9,0.5\n7.6,7.5,1.5707963,9,0.25\n", {}),
        ("turn,slide\n0,0.5\n9,9\n1.5707963,0.25\n9,9", {"every": 2}),
    ],
)
def test_a_frame_shows_each_row(shell, table, settings):
    assert played(shell, table, settings) == [pytest.approx(row) for row in ROWS]


def test_fps_samples_the_tables_times(shell):
    rows = played(shell, "time [ms],slide\n5000,0\n5500,1\n6000,0.5", fps=4)
    assert [row["slide"] for row in rows] == pytest.approx([0, 0.5, 1, 0.75, 0.5])


def test_a_cameras_motion_spans_the_trajectory(shell):
    rows = played(shell, "slide\n0\n1\n2\n3\n4", turntable={"frames": 3})
    assert [row["slide"] for row in rows] == [0, 2, 4]


def test_the_camera_stands_still_and_holds_the_whole_motion(shell):
    shell.capture(script(shell, "turn\n0\n3\n", metadata=True))
    first, last = (shell.json(f"out/00000{frame}.metadata.json") for frame in (0, 1))
    assert first["camera_to_world"] == last["camera_to_world"]
    assert first["warnings"] == last["warnings"] == []
    shell.capture(script(shell, "turn\n0\n2\n", metadata=True), status=CONFLICT)


def test_a_lidar_on_a_link_writes_distances(shell):
    """Its one ray goes along the arm from the base, to the near side of the hand."""
    lidar = {"type": "lidar", "width": 1, "elevations": [0], "node": "mount", "axes": "opencv"}
    mount = {"node": "robot", "part": "arm", "angles": [0, 90, 0]}
    scene = {"nodes": {"robot": {"asset": "arm.urdf"}, "mount": mount}}
    trajectory = {"file": shell.write("joints.csv", "turn,slide\n0,0\n1,0.5"), "node": "robot"}
    shell.capture({"scene": scene, "trajectory": trajectory, "camera": lidar})
    distances = [shell.array(f"out/00000{frame}.distance.npy").item() for frame in (0, 1)]
    assert distances == pytest.approx([0.9, 1.4])


@pytest.mark.parametrize("noise", [True, {"depth": 0.01, "seed": 3}])
def test_a_still_camera_has_new_noise_in_each_frame(shell, noise):
    camera = SMALL | {"eye": [1, 0, 0.3], "target": [1, 0, 0], "up": [0, 1, 0], "fov_y": 20}
    still = script(shell, "turn\n0\n0", camera=camera, outputs={"depth": "npy"})
    shell.capture(still | {"effects": {"noise": noise}})
    first, second = (shell.array(f"out/00000{frame}.depth.npy").ravel() for frame in (0, 1))
    assert first.mean() == pytest.approx(0.2, abs=0.001)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.15
    assert not any("effects" in line["view"] for line in shell.views(still))


@pytest.mark.parametrize(
    "table, settings, words",
    [
        ("turn,slid\n0,1", {}, 'no joint named "slid"; the nearest is "slide"'),
        ("turn,slide\n0,1\n0,nan", {}, 'joints.csv: line 3: "nan" under "slide"'),
        ("turn,slide\n0,1\n#DIV/0!,1\n0,1", {}, 'line 3: "#DIV/0!" under "turn"'),
        ("turn,slide\n#N/A,#N/A\n0,1", {}, 'line 2: "#N/A" under "turn"'),
        (ROSTOPIC + "\n7,0,,turn,slide,0,0,9\n8,1,,slide,turn,0,0,9", {}, "line 3: the message"),
        ("turn,slide\n0,1,2", {}, "line 2: 3 values"),
        ("t,turn\n1,0\n0,0", {}, "line 3: the time goes backwards"),
        ("turn,turn\n0,0", {}, 'two columns are named "turn"'),
        ("0,1\n", {}, "no header"),
        ("turn\n", {}, "no rows"),
        ("turn\n0", {"joints": ["trun"]}, 'the nearest is "turn"'),
        ("turn\n0", {"node": "robot"}, 'the node "robot"'),
    ],
)
def test_a_mistake_is_told_before_anything_is_written(shell, table, settings, words):
    assert words in shell.capture(script(shell, table, settings), status=INPUT).err
    assert shell.tree() == {}
