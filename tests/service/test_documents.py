"""Scenes and requests as text: how they are read, written back, limited and described."""

import json
import random
import struct

import jsonschema
import pytest
from harness import ROOT, Daemon
from props import centre, lens, panel
from puppet import memory_bytes


def compact(document):
    return json.dumps(document, separators=(",", ":"), ensure_ascii=False)


def test_a_scene_comes_back_with_its_order_and_every_bit_of_its_numbers(ff):
    chance = random.Random(5)
    doubles = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(300)]
    positions = [number for number in doubles if abs(number) < 1e15][:90]
    scene = {
        "up": "z",
        "nodes": {
            'zèbre "1"\n😀': {"position": [5000000.123456789, 0.1 + 0.2, -0.0]},
            "a/b": {"mesh": {"positions": positions, "mode": "points"}, "id": 4294967295},
        },
    }
    ff.request("PUT", "/v1/scenes/exact", scene).ok()
    ff.request("PATCH", "/v1/scenes/exact", {"nodes": {"a/b": {"id": 1}}}).ok()
    scene["nodes"]["a/b"]["id"] = 1
    assert compact(ff.request("GET", "/v1/scenes/exact").ok().json()) == compact(scene)
    ff.request("DELETE", "/v1/scenes/exact").ok()


@pytest.mark.parametrize("media_type", ["text/plain", "application/x-www-form-urlencoded"])
def test_a_file_from_a_windows_editor_is_read_like_a_clean_one(ff, media_type):
    request = {"scene": {"nodes": {"é": panel(2)}}, "camera": lens(), "outputs": {"depth": "npy"}}
    saved = json.dumps(request, indent="\t", ensure_ascii=False).replace("\n", "\r\n") + "\r\n"
    reply = ff.request(
        "POST", "/v1/render", saved.encode("utf-8-sig"), {"Content-Type": media_type}
    )
    assert reply.ok().body == ff.request("POST", "/v1/render", request).ok().body


@pytest.mark.parametrize(
    "body, status, code, pointer, words",
    [
        (b'{"nodes": {},\n}', 400, "invalid_json", "", "line 2, column 1"),
        ("{}".encode("utf-16"), 400, "invalid_json", "", "UTF-8"),
        (b'{"nodes":{"a":{},"a":{}}}', 422, "repeated_field", "/nodes/a", "twice"),
        (b'{"nodes":{"a":{"shap":"box"}}}', 422, "unknown_field", "/nodes/a/shap", '"shape"'),
        (b'{"ambient":[1e999,0,0]}', 422, "invalid_value", "/ambient/0", "large"),
    ],
)
def test_a_refused_scene_is_not_stored(ff, body, status, code, pointer, words):
    problem = ff.request("PUT", "/v1/scenes/refused", body).problem(status)
    assert (problem["code"], problem["pointer"]) == (code, pointer) and words in problem["detail"]
    ff.request("GET", "/v1/scenes/refused").problem(404)


def test_a_document_may_name_its_schema_for_an_editor(ff):
    scene = {"$schema": "scene.json", "nodes": {"wall": panel(2)}}
    request = {"$schema": "request.json", "scene": scene, "camera": lens()}
    assert centre(ff.frames(request | {"outputs": {"depth": "raw"}})[0]["depth"]) == pytest.approx(
        2
    )


def test_the_end_of_a_long_chain_of_parents_is_drawn(ff):
    count = 30000
    nodes = {f"n{at}": {"parent": f"n{at + 1}", "position": [0, 0, -1e-4]} for at in range(count)}
    nodes |= {f"n{count}": {}, "wall": panel(1, parent="n0")}
    assert centre(ff.draw({"nodes": nodes}, lens(), "depth")["depth"]) == pytest.approx(4)


def peak_memory(daemon):
    return memory_bytes(daemon.process.pid, "VmHWM")


def repeated(item, count):
    return ",".join([item] * count)


def named(item, count):
    return ",".join(f'"{at}":{item}' for at in range(count))


def with_tag(tag):
    return '{"scene":{},"camera":{"width":1,"height":1},"tag":' + tag + "}"


SCENE_LIMITS = {
    "nodes": lambda count: '{"nodes":{' + named("{}", count) + "}}",
    "lights": lambda count: '{"lights":{' + named('{"type":"point"}', count) + "}}",
    "instances": lambda count: '{"nodes":{"a":{"instances":[' + repeated("{}", count) + "]}}}",
}


def test_each_limit_allows_its_own_value_and_no_more(tmp_path):
    with Daemon(tmp_path, "--workers=1", "--max-instances=50000") as ff:
        limits = ff.request("GET", "/v1/info").json()["limits"]
        assert [limits[name] for name in SCENE_LIMITS] == [200000, 4096, 50000]

        before = peak_memory(ff)
        flood = with_tag("[" + repeated("0", limits["json_values"] - 5) + "]")
        assert "8000000 values" in ff.request("POST", "/v1/render", flood).problem(422)["detail"]
        assert peak_memory(ff) - before < 8 * len(flood)  # its tree would take 40 times its text

        nested = [with_tag("[" * depth + "]" * depth) for depth in (63, 64)]
        ff.request("POST", "/v1/render", nested[0]).ok()
        assert "64 levels" in ff.request("POST", "/v1/render", nested[1]).problem(422)["detail"]

        for name, scene in SCENE_LIMITS.items():
            problem = ff.request("PUT", "/v1/scenes/s", scene(limits[name] + 1)).problem(422)
            assert problem["code"] == "over_limit" and f"{limits[name]} {name}" in problem["detail"]
            ff.request("PUT", "/v1/scenes/s", scene(limits[name])).ok()


@pytest.fixture(scope="module")
def schema(ff):
    document = ff.request("GET", "/v1/schemas/scene.json").ok().json()
    jsonschema.Draft202012Validator.check_schema(document)
    return document


@pytest.mark.parametrize(
    "node, sound",
    [
        ({"shape": "box", "scale": [1, 2, 3], "angles": [0, 0, 0], "id": 4294967295}, True),
        ({"text": "x", "material": {"color": "#ff000080", "model": "phong"}, "scale": 2}, True),
        ({"instances": [{"color": [1, 1, 1]}], "mesh": {"positions": []}}, True),
        ({"shape": "box", "text": "x"}, False),
        ({"angles": [0, 0, 0], "rotation": [0, 0, 0, 1]}, False),
        ({"id": 4294967296}, False),
        ({"point_size": 0}, False),
        ({"position": [0, 0]}, False),
        ({"material": {"color": "red"}}, False),
        ({"mesh": {}}, False),
        ({"asset": "chair.glb"}, False),
        ({"colour": 1}, False),
    ],
)
def test_the_schema_agrees_with_the_daemon(ff, schema, node, sound):
    scene = {"nodes": {"a": node}}
    assert jsonschema.Draft202012Validator(schema).is_valid(scene) == sound
    reply = ff.request("POST", "/v1/render", {"scene": scene, "camera": lens(1, 1)})
    assert reply.status == (200 if sound else 422)


def test_the_manual_names_every_field_of_nodes_and_materials(schema):
    page = (ROOT / "docs/scenes.md").read_text()
    tables = [schema] + [schema["$defs"][name] for name in ("Node", "Part", "Mesh", "Material")]
    assert [key for table in tables for key in table["properties"] if f"`{key}`" not in page] == []


def test_the_manuals_example_takes_its_patch(ff):
    page = (ROOT / "docs/scenes.md").read_text()
    scene, patch = (
        json.loads(part.split("```json")[1].split("```")[0]) for part in page.split("## Patches")
    )
    (frame,) = ff.frames({"scene": scene, "patch": patch, "outputs": {"id": "raw"}})
    assert {found["node"] for found in frame.header["objects"]} == {"floor", "table", "vase"}
