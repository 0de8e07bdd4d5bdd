"""A capture into a folder that holds an earlier one."""

import shutil

import pytest
from commandline import CONFLICT, INPUT, PARTIAL, Shell, brick
from harness import PATIENCE

SMALL = {"width": 12, "height": 9}
SPIN = {"model": "shelf/a.stl", "turntable": {"frames": 2}, "camera": SMALL}
MANY = {"models": "shelf", "turntable": {"frames": 2}, "camera": SMALL}


@pytest.fixture
def shell(tmp_path, ff):
    shell = Shell(tmp_path, ff)
    shell.write("shelf/a.stl", brick())
    shell.write("shelf/b.stl", brick(high=(1, 3, 1)))
    return shell


def everything(shell):
    return {path: path.stat().st_mtime_ns for path in (shell.folder / "out").rglob("*")}


@pytest.mark.parametrize(
    "earlier, later",
    [
        (SPIN | {"turntable": {"frames": 4}}, SPIN),
        (SPIN | {"seed": 1}, SPIN),
        (SPIN | {"model": "shelf/b.stl", "animation": True}, SPIN | {"animation": True}),
        (MANY | {"dataset": "bop"}, SPIN),
        (MANY | {"dataset": "coco"}, SPIN),
        (MANY | {"dataset": "nerf"}, MANY | {"dataset": "nerf", "models": ["shelf/a.stl"]}),
    ],
    ids=["longer", "seed", "model", "bop", "coco", "fewer models"],
)
def test_it_is_refused_and_overwrite_leaves_only_the_new_and_the_users_files(shell, earlier, later):
    shell.capture(earlier)
    shell.capture(earlier)
    shell.write("out/000003.notes.png", "mine")
    before = everything(shell)
    for words in [], ["--resume"], ["--shard=1/2"]:
        assert "--overwrite" in shell.capture(later, *words, status=CONFLICT).err
    shell.capture(later, "--overwrite", "--dry-run")
    assert everything(shell) == before
    shell.capture(later, "--overwrite")
    shell.capture(later, "-o", "fresh")
    assert shell.tree() == shell.tree("fresh") | {"000003.notes.png": b"mine"}
    assert not (shell.folder / "out/train_pbr").exists()
    shell.capture(later)


def test_more_models_and_a_changed_model_are_the_same_capture(shell):
    shell.capture(MANY)
    shell.write("shelf/c.stl", brick())
    shell.write("shelf/a.stl", brick(high=(2, 1, 1)))
    assert "rendered 4 frames and kept 2" in shell.capture(MANY, "--resume").err


def test_a_frame_that_is_drawn_again_loses_the_files_that_it_no_longer_has(shell):
    def ply(*ids):
        head = "ply\nformat ascii 1.0\nelement vertex 3\n"
        head += "".join(f"property float {axis}\n" for axis in "xyz")
        head += f"element face {len(ids)}\nproperty list uchar int vertex_indices\n"
        head += "property int object_id\nend_header\n0 0 0\n1 0 0\n0 1 0\n"
        return head + "".join(f"3 0 1 2 {label}\n" for label in ids)

    for ids in (1, 2), (1,):
        shell.capture({"model": shell.write("m.ply", ply(*ids)), "camera": SMALL, "dataset": "bop"})
        assert len(shell.tree("out/train_pbr/000000/mask")) == len(ids)


def test_the_frames_of_a_model_that_broke_are_kept_and_still_recorded(shell):
    shell.capture(MANY)
    frames = shell.tree("out/b")
    shell.write("shelf/b.stl", "junk")
    shell.capture(MANY, status=PARTIAL)
    assert shell.tree("out/b") == frames and "error" in shell.json("out/report.json")["models"][1]
    shell.capture(SPIN, "--overwrite")
    assert not (shell.folder / "out/b").exists()


def test_a_capture_that_cannot_start_removes_nothing(shell):
    shell.capture(SPIN)
    before = shell.tree()
    shell.capture(SPIN | {"model": "absent.stl"}, "--overwrite", status=INPUT)
    assert shell.tree() == before


def test_shards_may_all_overwrite_at_once(shell):
    shell.capture(SPIN | {"turntable": {"frames": 60}})
    shell.capture(SPIN | {"turntable": {"frames": 40}}, "-o", "fresh")
    words = "capture", "script.json", "-o", "out", "--overwrite"
    for shard in [shell.start(*words, f"--shard={at}/4") for at in range(4)]:
        with shard:
            assert shard.wait(PATIENCE) == 0
    assert shell.tree() == shell.tree("fresh")


def test_without_its_records_a_capture_is_still_not_mixed_with_another(shell):
    shell.capture(MANY)
    shutil.rmtree(shell.folder / "out/.farframe")
    before = everything(shell)
    assert "records" in shell.capture(SPIN, "--overwrite", status=CONFLICT).err
    assert everything(shell) == before
    shell.capture(MANY)


def test_a_folder_emptied_of_its_visible_files_is_free(shell):
    shell.capture(SPIN | {"turntable": {"frames": 4}})
    for name in shell.tree():
        (shell.folder / "out" / name).unlink()
    shell.capture(SPIN)
    assert list(shell.tree()) == ["000000.color.png", "000001.color.png", "report.json"]


def test_a_record_removes_nothing_outside_the_folder(shell):
    shell.capture(SPIN)
    files = {"../shelf/b.stl": 1, str(shell.folder / "shelf/b.stl"): 1}
    shell.write("out/.farframe/frames/9.json", {"stamp": "other", "files": files})
    shell.capture(SPIN, "--overwrite")
    assert (shell.folder / "shelf/b.stl").exists()
