"""The OpenAPI document and the JSON Schemas, as a validator sees them."""

import re

import pytest
from gltf_kit import square
from harness import ROOT
from jsonschema import Draft202012Validator, RefResolver
from props import HEADLIGHT, encode_image, flat, lens, panel

SCENE = {
    "nodes": {"p": panel(2, material="red", id=3), "child": {"parent": "p", "shape": "cone"}},
    "materials": {"red": flat("#ff0000")},
    "lights": {"sun": HEADLIGHT},
}


@pytest.fixture(scope="module")
def api(ff):
    return ff.request("GET", "/v1/openapi.json").ok().json()


def references(value):
    if isinstance(value, dict) and "$ref" in value:
        yield value["$ref"]
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from references(item)


def operations(api):
    return [(m, path, one) for path, item in api["paths"].items() for m, one in item.items()]


def test_every_schema_is_sound_and_every_reference_leads_somewhere(api):
    assert api["openapi"] == "3.1.0"
    Draft202012Validator.check_schema({"$defs": api["components"]["schemas"]})
    resolver = RefResolver.from_schema(api)
    assert all(resolver.resolve(target) for target in set(references(api)))


def test_every_operation_exists_and_is_in_the_manual(ff, api):
    manual = (ROOT / "docs/api.md").read_text()
    assert len({one["operationId"] for _, _, one in operations(api)}) == len(operations(api))
    for method, path, operation in operations(api):
        in_path = [one["name"] for one in operation["parameters"] if one["in"] == "path"]
        assert in_path == re.findall(r"{(\w+)}", path) and path in manual
        allowed = ff.request("OPTIONS", re.sub(r"{\w+}", "x", path)).headers["Allow"]
        assert method.upper() in allowed
    assert [c for c in api["components"]["schemas"]["ErrorCode"]["enum"] if c not in manual] == []


def test_real_replies_fit_their_schemas(ff, api):
    for method, path, body in [
        ("post", "/v1/assets", square().glb()),
        ("post", "/v1/assets", encode_image([[[9, 9, 9]]])),
        ("post", "/v1/assets", b"neither"),
        ("get", "/v1/assets", None),
        ("put", "/v1/scenes/{name}", SCENE),
        ("patch", "/v1/scenes/{name}", {"nodes": {"child": None}}),
        ("get", "/v1/scenes/{name}", None),
        ("get", "/v1/scenes", None),
        ("get", "/v1/info", None),
    ]:
        reply = ff.request(method.upper(), path.format(name="schemas"), body)
        responses = api["paths"][path][method]["responses"]
        content = responses.get(str(reply.status), responses["default"])["content"]
        schema = content[reply.headers["Content-Type"]]["schema"]
        Draft202012Validator(schema, RefResolver.from_schema(api)).validate(reply.json())


@pytest.mark.parametrize(
    "change, good",
    [
        ({}, True),
        ({"views": [{"patch": {"nodes": {"child": None}}, "camera": {"width": 2}}]}, True),
        ({"outputs": {"depth": {"format": "png", "scale": 10}}, "effects": {"bloom": True}}, True),
        ({"camera": lens(fov_y=180)}, False),
        ({"camera": lens(orbit={})}, False),
        ({"outputs": {"depht": "raw"}}, False),
        ({"scene": {"nodes": {"p": {"shape": "box", "text": "both"}}}}, False),
        ({"scene": {"nodes": {"p": {"position": [1, 2]}}}}, False),
        ({"scene": {"materials": {"m": {"color": "red"}}}}, False),
    ],
)
def test_the_schemas_and_the_daemon_agree(ff, change, good):
    request = {"scene": SCENE, "camera": lens()} | change
    of_request, of_scene = (
        Draft202012Validator(ff.request("GET", f"/v1/schemas/{name}.json").json())
        for name in ("request", "scene")
    )
    assert ff.request("POST", "/v1/render", request).status == (200 if good else 422)
    assert of_request.is_valid(request) == good
    assert of_scene.is_valid(request["scene"]) == ("scene" not in change)
