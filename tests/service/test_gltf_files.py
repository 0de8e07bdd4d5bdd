"""Files and zips as they really arrive."""

import hashlib
import json
import unicodedata
import zipfile

import pytest
from gltf_kit import BLUE, QUARTERS, quarters, refusal, show, square, textured_square
from props import archive, encode_image

PICTURE = encode_image(QUARTERS)
DECOY = encode_image([[BLUE]])


def assert_textured(ff, asset):
    assert asset["warnings"] == [] and quarters(show(ff, asset, "color")) == QUARTERS


def as_windows_saves_it(text):
    return b"\xef\xbb\xbf" + json.dumps(json.loads(text), indent=2).replace("\n", "\r\n").encode()


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.gltf", lambda model: model.gltf()),
        ("A.GLTF", lambda model: as_windows_saves_it(model.gltf())),
        ("misnamed.obj", lambda model: model.glb()),
        ("zeros.glb", lambda model: model.glb(padding=b"\0") + bytes(3)),
        ("stored.zip", lambda model: archive({"Stühle/A B.GLB": model.glb()}, zipfile.ZIP_STORED)),
    ],
)
def test_containers(ff, name, save):
    assert_textured(ff, ff.upload(name, save(textured_square())))


@pytest.mark.parametrize(
    ("uri", "entry"),
    [
        ("maps/oak.png", "top/model/maps/oak.png"),
        ("./../maps/oak.png", "top/maps/oak.png"),
        ("maps\\oak.png", "top/model/maps/oak.png"),
        ("maps/oak.png", "top\\model\\maps\\oak.png"),
        ("Maps/OAK.PNG", "top/model/maps/oak.png"),
        ("old%20%C3%A9rable.png", "top/model/old érable.png"),
        ("50%25.png", "top/model/50%25.png"),
        ("Érable.png", unicodedata.normalize("NFD", "top/model/érable.png")),
        ("C:\\Users\\me\\maps\\oak.png", "top/maps/oak.png"),
    ],
)
def test_a_texture_is_found_however_its_path_is_spelled(ff, uri, entry):
    model = textured_square(uri)
    files = {
        "top/": b"",
        "top/.DS_Store": b"\0",
        "__MACOSX/top/model/._a.gltf": b"\0\5\x16\7",
        "top/model/._a.gltf": b"\0\5\x16\7",
        "top/model/a.gltf": model.gltf("A%20data.BIN"),
        "top/model/a data.bin": model.binary,
        "oak.png": DECOY,
        entry: PICTURE,
        "top/other/oak.png": DECOY,
    }
    assert_textured(ff, ff.upload("a.zip", archive(files)))


def test_the_exact_spelling_wins(ff):
    files = {"a.gltf": textured_square("Oak.png").gltf(), "Oak.png": PICTURE, "oak.png": DECOY}
    assert_textured(ff, ff.upload("a.zip", archive(files)))


def test_entry_chooses_among_models(ff):
    body = archive({"set/one.glb": square(indices=[0, 1, 2]).glb(), "set/Two.glb": square().glb()})
    assert "set/one.glb, set/Two.glb" in refusal(ff, body)["detail"]
    assert "three.glb" in refusal(ff, body, "entry=three.glb")["detail"]
    for entry, triangles in [("set/one.glb", 1), ("two.glb", 2)]:
        asset = ff.request("POST", f"/v1/assets?entry={entry}", body).ok().json()
        named = f"{hashlib.sha256(body).hexdigest()}\n{entry}"
        assert asset["id"] == hashlib.sha256(named.encode()).hexdigest()
        assert asset["triangles"] == triangles


def test_no_path_leaves_the_upload(ff, tmp_path):
    model = square()
    outside = tmp_path / "outside.bin"
    outside.write_bytes(model.binary)
    (tmp_path / "outside.png").write_bytes(PICTURE)
    for uri in [str(outside), outside.as_uri(), "../" * 20 + str(outside), f"{ff.url}/healthz"]:
        for body in [model.gltf(uri), archive({"a.gltf": model.gltf(uri)})]:
            assert "missing" in refusal(ff, body)["detail"]
    asset = ff.upload("a.gltf", textured_square(str(tmp_path / "outside.png")).gltf())
    assert "outside.png is missing" in asset["warnings"][0]


def test_an_entrys_name_is_only_a_name(ff, tmp_path):
    name = "../" * 20 + str(tmp_path / "escaped.glb")
    assert ff.upload("a.zip", archive({name: square().glb()}))["triangles"] == 2
    assert list(tmp_path.iterdir()) == []


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


STORED = archive({"a.glb": square().glb()}, zipfile.ZIP_STORED)
FLAGS = STORED.rindex(b"PK\1\2") + 8
UNREADABLE = {
    "empty": b"",
    "none of the formats": b"\1\2\3 nothing that is known",
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
    "web page": b"\n\n<!doctype HTML>\n<html></html>",
    "only glTF 2": b'{"asset": {"version": "1.0"}}',
    "line 2, column 3": b'{"asset": {"version": "2.0"},\n  }',
    "send a zip": square().gltf("data.bin"),
    "cut short": STORED[:-30],
    "a.glb in the zip is damaged": flipped(STORED, 100),
    "password": flipped(STORED, FLAGS),
    "zip is empty": archive({"folder/": b""}),
    "no model, only: a.txt, b.txt": archive({"a.txt": b"a", "b.txt": b"b"}),
    "zip inside a zip": archive({"inner.zip": STORED}),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_file_is_told_why(ff, cause):
    assert cause in refusal(ff, UNREADABLE[cause], "name=upload")["detail"]
