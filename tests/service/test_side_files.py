"""Which files travel with a model, and that every client gives them one id."""

import io
import json
import warnings
import zipfile

import farframe
import pytest
from commandline import INPUT, PARTIAL, USAGE, Shell, brick
from farframe.bundle import open_bundle
from gltf_kit import QUARTERS, textured_square
from props import encode_image
from relay import Relay

PLATE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n"
PICTURE = encode_image(QUARTERS)


@pytest.fixture
def shell(tmp_path, ff):
    return Shell(tmp_path, ff)


@pytest.fixture
def secret(shell):
    """The content of private/photo.png, which no other test has sent."""
    content = PICTURE + bytes(shell.folder)
    shell.write("private/photo.png", content)
    shell.write("m/plate.obj", f"# {shell.folder}\nmtllib plate.mtl\n{PLATE}")
    shell.write("m/plate.mtl", "newmtl paint\nmap_Kd ../private/photo.png\n")
    return content


def python_upload(url, path, **options):
    """The asset, and all that was warned of."""
    with farframe.Client(url) as client, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return client.upload(path, **options), " ".join(str(each.message) for each in caught)


WAYS_OUT = {
    "../private/photo.png": {},
    "..\\PRIVATE\\photo.png": {},
    "%2E%2E/private/photo.png": {},
    "{top}/private/photo.png": {},
    "file://{top}/private/photo.png": {},
    "link.png": {"m/link.png": "private/photo.png"},
    "maps/photo.png": {"m/maps": "private"},
    "photo.png": {"textures": "private"},
    "../m-too/photo.png": {"m-too": "private"},
}


@pytest.mark.parametrize("named", WAYS_OUT)
@pytest.mark.parametrize("client", ["command", "python"])
def test_a_file_outside_the_models_folder_needs_a_root(shell, ff, secret, named, client):
    shell.write("m/plate.mtl", f"newmtl paint\nmap_Kd {named.format(top=shell.folder)}\n")
    for link, target in WAYS_OUT[named].items():
        (shell.folder / link).symlink_to(shell.folder / target)
    (shell.folder / "other").mkdir()
    for root in (None, "other", "private"):
        with Relay(ff) as relay:
            if client == "python":
                options = {"root": shell.folder / root} if root else {}
                said = python_upload(relay.url, shell.folder / "m/plate.obj", **options)[1]
            else:
                flags = ["--root", root] if root else []
                said = shell.run("upload", "m/plate.obj", "-s", relay.url, *flags).err
        assert (secret in relay.sent) == (root == "private")
        assert ("--root" in said and "private/photo.png" in said) == (root != "private")


def test_links_within_the_folder_and_to_the_folder_are_followed(shell, secret):
    shell.write("m/plate.mtl", "newmtl paint\nmap_Kd link.png\n")
    (shell.folder / "m/link.png").symlink_to(shell.folder / shell.write("m/a/b.png", PICTURE))
    (shell.folder / "alias").symlink_to("m")
    assert shell.run("upload", "alias/plate.obj").err == ""


@pytest.mark.parametrize(
    "words",
    [
        "render m/plate.obj --size 4",
        "render scene.json --size 4",
        "sign m/plate.obj --token-file token",
        "view m/plate.obj --no-open",
        "scene put rooted scene.json",
        "capture script.json",
        "bench m/plate.obj --only requests --seconds 0.001",
    ],
)
def test_every_command_that_uploads_keeps_the_rule(shell, ff, secret, words):
    shell.write("token", "any")
    shell.write("scene.json", {"nodes": {"n": {"asset": "m/plate.obj"}}})
    shell.write("script.json", {"model": "m/plate.obj", "camera": {"width": 4, "height": 4}})
    with Relay(ff) as relay:
        shell.variables["FARFRAME_SERVER"] = relay.url
        flags = ["-o", "narrow"] * words.startswith("capture")
        assert "--root" in shell.run(*words.split(), *flags).err and secret not in relay.sent
        assert "--root" not in shell.run(*words.split(), "--root", ".").err and secret in relay.sent
    ff.request("DELETE", "/v1/scenes/rooted")


def test_a_private_daemon_needs_no_root(shell, secret):
    del shell.variables["FARFRAME_SERVER"]
    assert "warning" not in shell.run("render", "m/plate.obj", "--size", "16").err


def test_a_root_must_be_a_folder_and_gives_up_no_documents(shell, ff, secret):
    assert "'absent'" in shell.run("upload", "m/plate.obj", "--root", "absent", status=USAGE).err
    with pytest.raises(NotADirectoryError, match="absent"):
        python_upload(ff.url, shell.folder / "m/plate.obj", root="absent")
    shell.write("m/plate.mtl", f"newmtl paint\nmap_Kd ../{shell.write('key.pem', secret)}\n")
    with Relay(ff) as relay:
        shell.run("upload", "m/plate.obj", "--root", ".", "-s", relay.url)
        python_upload(relay.url, shell.folder / "m/plate.obj", root=shell.folder)
    assert secret not in relay.sent


def test_a_link_does_not_take_a_folders_model_from_elsewhere(shell, ff):
    hidden = brick(high=(1, 2, 7)).replace(b"solid", b"solid " + bytes(shell.folder), 1)
    (shell.folder / "models").mkdir()
    (shell.folder / "models/a.stl").symlink_to(shell.folder / shell.write("hidden.stl", hidden))
    script = {"models": "models", "camera": {"width": 4, "height": 4}}
    with Relay(ff) as relay:
        assert "--root" in shell.run("upload", "models", "-s", relay.url, status=INPUT).err
        shell.write("models/b.stl", brick())
        assert "--root" in shell.capture(script, "-s", relay.url, status=PARTIAL).err
        assert "--root" in python_upload(relay.url, shell.folder / "models")[1]
        assert hidden not in relay.sent
        shell.run("upload", "models/a.stl", "-s", relay.url)
        assert hidden in relay.sent


def gltf(texture, buffer):
    model = textured_square(texture)
    return {"m/z.gltf": model.gltf(buffer), f"m/{buffer}": bytes(model.binary)}


def obj(library, texture, saved="plate.mtl"):
    return {"m/plate.obj": library + PLATE, f"m/{saved}": f"newmtl paint\r\nmap_Kd {texture}\r\n"}


MODELS = {
    "gltf": gltf("Maps/b%20c.PNG", "a.bin") | {"m/maps/b c.png": PICTURE},
    "accents": gltf("Café.png", "木.bin") | {"m/images/cafe\u0301.png": PICTURE},
    "order": gltf("a/b.png", "a-b.bin") | {"m/a/b.png": PICTURE},
    "empty file": gltf("a.png", "a.bin") | {"m/a.png": b""},
    "above": gltf("a.png", "../a.bin") | {"textures/a.png": PICTURE},
    "glb": {"m/model.vrm": textured_square("a.png").glb(), "m/a.png": PICTURE},
    "obj": obj("mtllib my p.mtl\n", "-s 1 1 1 C:\\x\\a b.png", "my p.mtl") | {"m/a b.png": PICTURE},
    "unnamed library": obj("", "a.png") | {"m/a.png": PICTURE},
    "library below": obj("mtllib l/p.mtl\n", "../a.png", "l/p.mtl") | {"m/a.png": PICTURE},
}


@pytest.mark.parametrize("case", MODELS)
def test_the_command_and_python_give_a_model_one_id(shell, ff, case):
    model, *_ = [shell.write(name, content) for name, content in MODELS[case].items()]
    described = json.loads(shell.run("upload", model, "--root", ".", "--json").out)
    asset, _ = python_upload(ff.url, shell.folder / model, root=shell.folder)
    assert asset.id == described["id"]
    with open_bundle(shell.folder / model, shell.folder) as body:
        body.seek(0)
        assert len(zipfile.ZipFile(io.BytesIO(body.read())).namelist()) == len(MODELS[case])


def test_the_file_that_is_named_wins_over_a_namesake(shell, ff):
    files = gltf("my%20maps/a.png", "a.bin") | {"m/my maps/a.png": PICTURE, "m/a.png": b"other"}
    model, *_ = [shell.write(name, content) for name, content in files.items()]
    asset, said = python_upload(ff.url, shell.folder / model)
    assert said == "" and shell.run("upload", model).out.strip() == asset.id
