"""Uploads to release 1.0.0, whose importer named things otherwise and let some faults by.

The descriptions in tests/stores/1-models are that importer's. All but the points show a plate at a
depth of 2, and the Collada files move it to 6 in two seconds.
"""

import json
import shutil

import pytest
from harness import ROOT, Daemon
from model_kit import view
from props import centre, lens, panel

SAMPLE = ROOT / "tests/stores/1-models"
FOLDERS = {
    json.loads((folder / "origin.json").read_text())["name"]: folder
    for folder in (SAMPLE / "assets").iterdir()
}


def earlier(name):
    return json.loads((FOLDERS[name] / "description.json").read_text())


def described(ff, name):
    return ff.request("GET", f"/v1/assets/{FOLDERS[name].name}").ok().json()


@pytest.fixture(scope="module", params=["as stored", "once renewed"])
def old(tmp_path_factory, request):
    store = shutil.copytree(SAMPLE, tmp_path_factory.mktemp("earlier") / "store")
    if request.param == "once renewed":
        with Daemon(store, "--workers=1") as daemon:
            for name in FOLDERS:
                view(daemon, earlier(name), "depth")
        shutil.rmtree(store / "packs")
    with Daemon(store, "--workers=1") as daemon:
        yield daemon


@pytest.mark.parametrize("name", sorted(set(FOLDERS) - {"half-splats.ply"}))
def test_a_model_shows_what_it_showed_and_keeps_its_names(old, name):
    before = earlier(name)
    names = {
        "parts": {part: {"id": 7} for part in before["parts"]},
        "material_patch": {material: {"roughness": 1} for material in before["materials"]},
    }
    frame = view(old, before, "depth", "id", id=3, **names)
    assert centre(frame["depth"]) == pytest.approx(3 if name == "weights.dae" else 2)
    assert centre(frame["id"]) == (7 if before["parts"] else 1 if name == "ids.ply" else 3)
    after = described(old, name)
    assert after["joints"] == [] and "no longer" not in str(after["warnings"])
    assert (after["parts"], after["animations"]) == (before["parts"], before["animations"])
    assert set(before["materials"]) <= set(after["materials"])


@pytest.mark.parametrize(
    "name, animation, depth",
    [
        ("combined.dae", "combinedAnim_0", 5),
        ("separate.dae", "boneAction_doorAction", 5),
        ("separate.dae", "boneAction_boneAction", 2),
        ("clip.dae", "doorAction_doorAction", 5),
    ],
)
def test_an_animation_keeps_its_name_and_its_times(old, name, animation, depth):
    frame = view(old, earlier(name), "depth", animation={"name": animation, "time": 1.5})
    assert centre(frame["depth"]) == pytest.approx(depth)


@pytest.mark.parametrize(
    "name, fault", [("half-splats.ply", "f_dc_1"), ("weights.dae", "weights"), ("uvs.fbx", "UV")]
)
def test_a_fault_that_was_let_by_is_a_warning_but_refuses_a_new_upload(old, name, fault):
    assert view(old, earlier(name), "depth")["depth"].any()
    assert fault in str(described(old, name)["warnings"])
    content = (FOLDERS[name] / "upload").read_bytes() + b"\n"
    assert fault in str(old.request("POST", f"/v1/assets?name={name}", content).problem(422))


def test_uploading_again_renews_a_description_and_no_automatic_id_changes(tmp_path):
    def ids(ff):
        request = {"scene": "room", "camera": lens(), "outputs": {}, "annotations": True}
        return {entry["id"]: entry["node"] for entry in ff.frames(request)[0].header["objects"]}

    store = shutil.copytree(SAMPLE, tmp_path / "store")
    nodes = {"a": panel(9), "scan": {"asset": FOLDERS["ids.ply"].name}}
    with Daemon(store, "--workers=1") as ff:
        ff.request("PUT", "/v1/scenes/room", {"nodes": nodes}).ok()
        assert "ids" not in described(ff, "ids.ply")
        first = ids(ff)
        assert first[1] == "scan" and described(ff, "ids.ply")["ids"] == [1]
        renewed = ff.upload("spaces.obj", (FOLDERS["spaces.obj"] / "upload").read_bytes())
        assert renewed["joints"] == [] and renewed["parts"] == ["Front"]
    with Daemon(store, "--workers=1") as ff:
        assert ids(ff) == first
