"""farframe batch, and the benchmark of batches."""

import json

import numpy as np
import pytest
from batch_kit import random_poses, stacks
from commandline import INPUT, USAGE, Shell
from props import lens, panel

SCENE = {"nodes": {"wall": panel(6), "box": {"shape": "box"}, "cone": {"shape": "cone"}}}
REQUEST = {"scene": SCENE, "camera": lens()}
POSES = random_poses(1, 40, 2)
TABLE = ["--nodes", "box,cone", "--poses", "poses.npy"]


@pytest.fixture
def shell(tmp_path, ff):
    shell = Shell(tmp_path, ff)
    shell.write("request.json", REQUEST)
    np.save(tmp_path / "poses.npy", POSES)
    return shell


@pytest.mark.parametrize("poses", [POSES.astype("f4"), np.asfortranarray(POSES)])
def test_each_output_is_one_array_of_all_rows(shell, ff, poses):
    np.save(shell.folder / "poses.npy", poses)
    shell.run("batch", "request.json", *TABLE, "--outputs", "color,depth")
    outputs = {"color": "raw", "depth": "raw"}
    (expected,) = stacks(ff, REQUEST | {"nodes": ["box", "cone"], "outputs": outputs}, poses)
    written = {path.stem: np.load(path) for path in (shell.folder / "batch").iterdir()}
    assert written.keys() == expected.keys()
    assert all(np.array_equal(written[name], expected[name]) for name in expected)


def test_views_give_their_names_or_numbers_to_the_files(shell):
    views = [{"name": name, "outputs": {"id": "raw"}} for name in ("wrist", "twin", "twin", "0")]
    shell.run("batch", "request.json", *TABLE, "--merge", json.dumps({"views": views}), "-o", "o")
    assert {path.name for path in shell.folder.glob("**/*id.npy")} == {
        "wrist.id.npy",
        "1.id.npy",
        "2.id.npy",
        "3.id.npy",
    }


@pytest.mark.parametrize(
    "poses, words",
    [
        (POSES[:, :1], "40 rows of 7 numbers, but --nodes needs 14"),
        (POSES.astype("f2"), "32 or 64 bits"),
        (np.where(np.arange(40)[:, None, None] == 31, np.inf, POSES), "in row 31"),
    ],
)
def test_a_bad_table_is_named_and_nothing_is_written(shell, poses, words):
    np.save(shell.folder / "poses.npy", poses)
    assert words in shell.run("batch", "request.json", *TABLE, status=INPUT).err
    assert "together" in shell.run("batch", "request.json", *TABLE[:2], status=USAGE).err
    assert not (shell.folder / "batch").exists()


def test_bench_measures_a_batch_with_and_without_drawing(tmp_path):
    brief = ["--only", "batch", "--seconds", "0.001", "--size", "4", "--json"]
    report = json.loads(Shell(tmp_path).run("bench", *brief).out)
    rates = report["batch"]
    assert rates["cost_ratio"] == rates["still_per_second"] / rates["moving_per_second"]
    assert report["batch_without_drawing"]["moving_worker_microseconds"] > 0
