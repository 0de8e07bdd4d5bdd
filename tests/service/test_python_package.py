"""The Python package as it is installed, and the daemon that it can start."""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import farframe
import pytest
from harness import BIN, PATIENCE, ROOT
from props import lens, panel
from puppet import is_running, until

PROGRAM = BIN / "farframed"


def test_the_wheel_builds_offline_and_renders_once_installed(tmp_path):
    def pip(command, *arguments):
        offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--quiet"]
        subprocess.run([sys.executable, "-m", "pip", command, *offline, *arguments], check=True)

    shutil.copytree(ROOT / "clients/python", tmp_path / "source")
    pip("wheel", "--wheel-dir", tmp_path, tmp_path / "source")
    (wheel,) = tmp_path.glob("farframe-*-py3-none-any.whl")
    pip("install", "--no-compile", "--target", tmp_path / "site", wheel)
    assert (tmp_path / "site/farframe/py.typed").exists()

    # It ends without closing anything, and its daemon must not outlive it.
    program = f"""
import farframe, os
ff = farframe.local("--workers=1")
frame = ff.render({{"nodes": {{"wall": {panel(3)}}}}}, camera={lens()}, outputs="depth")
print(farframe.__file__, ff.pid, round(frame["depth"].mean()), sep="\\n", flush=True)
os._exit(0)"""
    (scratch := tmp_path / "scratch").mkdir()
    places = {"PYTHONPATH": str(tmp_path / "site"), "PATH": str(BIN), "TMPDIR": str(scratch)}
    printed = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | places, text=True, timeout=PATIENCE
    )
    module, pid, depth = printed.splitlines()
    assert module.startswith(str(tmp_path / "site")) and depth == "3"
    until(lambda: not is_running(int(pid)) and not list(scratch.iterdir()))


def test_a_local_daemon_is_private_outlives_its_thread_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with ThreadPoolExecutor() as pool:
        started = pool.submit(farframe.local, "--workers=1", program=PROGRAM)
    with started.result() as ff:
        assert ff.render({"nodes": {"wall": panel(3)}}, camera=lens(), outputs="id")["id"].all()
        with pytest.raises(farframe.Problem, match="401"):
            farframe.Client(ff.url, token="").info()
    assert not is_running(ff.pid) and list(tmp_path.iterdir()) == []
    with pytest.raises(ConnectionError, match=ff.url):
        ff.info()


def test_a_data_directory_is_kept(tmp_path):
    with farframe.local("--workers=1", program=PROGRAM, data_dir=tmp_path) as ff:
        ff.put_scene("kept", {})
    with farframe.local("--workers=1", program=PROGRAM, data_dir=tmp_path) as ff:
        assert list(ff.scenes()) == ["kept"]


def test_a_daemon_that_cannot_start_says_why(tmp_path):
    with pytest.raises(RuntimeError, match="--wrokers"):
        farframe.local("--wrokers=1", program=PROGRAM)
    with pytest.raises(FileNotFoundError, match="PATH"):
        farframe.local(program=tmp_path / "absent")
