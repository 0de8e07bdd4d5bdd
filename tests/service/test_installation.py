"""What `cmake --install` makes, used away from the checkout and from where it was installed."""

import gzip
import json
import subprocess

import pytest
from harness import BIN, PATIENCE
from props import centre, decode_image, encode_image


def run(*command, **options):
    return subprocess.check_output(command, timeout=PATIENCE, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installation")
    run("cmake", "--install", BIN.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved hère")


def test_a_moved_installation_imports_and_renders_through_a_link(prefix, tmp_path):
    (tmp_path / "farframe").symlink_to(prefix / "bin/farframe")
    (tmp_path / "teal.png").write_bytes(encode_image([[[0, 128, 128]]]))
    ball = {"shape": "sphere", "material": {"model": "unlit", "texture": "teal.png"}}
    (tmp_path / "scene.json").write_text(json.dumps({"nodes": {"ball": ball}}))
    place = {"cwd": tmp_path, "env": {"TMPDIR": tmp_path}}
    words = ["render", "scene.json", "--size=32x32", "--tone-map=none", "-o", "-"]
    assert list(centre(decode_image(run("./farframe", *words, **place)))[:3]) == [0, 128, 128]
    assert b"libexec/farframe" in run("./farframe", "doctor", **place)


def test_only_what_users_start_is_on_the_path_and_each_has_its_manual(prefix):
    programs = sorted(path.name for path in (prefix / "bin").iterdir())
    assert programs == ["farframe", "farframed"]
    for program in programs:
        page = gzip.decompress((prefix / f"share/man/man1/{program}.1.gz").read_bytes())
        assert page.startswith(f".TH {program.upper()} 1".encode())
        script = prefix / "share/bash-completion/completions" / program
        assert run("bash", "-c", f'source "$0" && complete -p {program}', script)
    assert (prefix / "share/zsh/vendor-completions/_farframe").read_text().startswith("#compdef")
