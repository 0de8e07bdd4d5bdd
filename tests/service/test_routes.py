"""What the routes of scenes, assets and pictures add to the store and the renderer."""

import json
from urllib.parse import quote

import numpy as np
import pytest
from gltf_kit import square
from props import decode_image, encode_image, flat, lens, panel


@pytest.fixture(scope="module")
def model(ff):
    return ff.upload("square.glb", square().glb())["id"]


def test_a_scene_goes_through_its_life(ff):
    path = "/v1/scenes/routes-life"
    created = ff.request("PUT", path, {"nodes": {"a": {}}})
    first = created.headers["ETag"]
    assert created.status == 201 and f'"{created.json()["revision"]}"' == first
    assert ff.request("GET", path, headers={"If-None-Match": f'"x", W/{first}'}).status == 304
    patched = ff.request("PATCH", path, {"nodes": {"b": {}}}, {"If-Match": first})
    assert patched.status == 200 and patched.headers["ETag"] != first
    for method, body in [("GET", None), ("PUT", {}), ("PATCH", {}), ("DELETE", None)]:
        assert ff.request(method, path, body, {"If-Match": first}).problem(412)
    read = ff.request("GET", path, headers={"If-None-Match": first})
    assert read.json() == {"nodes": {"a": {}, "b": {}}}
    assert read.headers["ETag"] == patched.headers["ETag"]
    assert ff.request("PUT", path, {}).status == 200
    assert ff.request("DELETE", path).status == 204
    for method, body in [("GET", None), ("PATCH", {}), ("DELETE", None)]:
        assert ff.request(method, path, body).problem(404)


def test_if_none_match_lets_a_put_create_but_not_replace(ff):
    path, only_new = "/v1/scenes/routes-once", {"If-None-Match": "*"}
    tag = ff.request("PUT", path, {"up": "z"}, only_new).ok().headers["ETag"]
    for method in "PUT", "PATCH", "DELETE":
        for condition in only_new, {"If-None-Match": tag}:
            assert ff.request(method, path, {}, condition).problem(412)
    assert ff.request("GET", path).json() == {"up": "z"}
    assert ff.request("DELETE", path, None, {"If-None-Match": '"another"'}).status == 204


def test_listings_are_paged(ff):
    for name in "abc":
        ff.request("PUT", f"/v1/scenes/zzz-{name}", {}).ok()
    page = ff.request("GET", "/v1/scenes?after=zzz&limit=2").json()
    assert page == {"scenes": [{"name": "zzz-a"}, {"name": "zzz-b"}], "next": "zzz-b"}
    assert ff.request("GET", "/v1/scenes?after=zzz-b").json()["next"] is None
    assert ff.request("GET", "/v1/assets?limit=1000").status == 200
    assert ff.request("GET", "/v1/assets?limit=1001").problem(422)["pointer"] == "/limit"


def test_an_environments_pictures_are_cacheable(ff):
    sky = ff.upload("sky.png", encode_image(np.full((16, 32, 3), 200)))["id"]
    atlas = "atlas.png?size=64&reflection_samples=16&ambient_samples=16"
    for name, side in [(atlas, 64), ("skybox/py.png", 8), ("skybox/nz.png?size=5", 5)]:
        reply = ff.request("GET", f"/v1/assets/{sky}/{name}").ok()
        assert decode_image(reply.body).shape == (side, side, 4)
        cached = {"If-None-Match": reply.headers["ETag"]}
        assert ff.request("GET", f"/v1/assets/{sky}/{name}", headers=cached).status == 304
    assert "px, nx" in ff.request("GET", f"/v1/assets/{sky}/skybox/up.png").problem(404)["detail"]
    assert (
        ff.request("GET", f"/v1/assets/{sky}/atlas.png?size=3").problem(422)["pointer"] == "/size"
    )


def test_a_picture_of_an_asset_is_the_render_of_the_same_request(ff, model):
    query = "width=30&height=20&azimuth=10&elevation=-5&background=102030&format=jpg"
    reply = ff.request("GET", f"/v1/render?asset={model}&{query}").ok()
    request = {
        "scene": {"nodes": {"model": {"asset": model}}},
        "camera": {"width": 30, "height": 20, "orbit": {"azimuth": 10, "elevation": -5}},
        "effects": {"background": "#102030"},
        "outputs": {"color": "jpeg"},
    }
    assert reply.body == ff.request("POST", "/v1/render", request).body
    assert reply.headers["Content-Type"] == "image/jpeg"
    assert reply.headers["Cache-Control"] == "public, max-age=86400"
    cached = {"If-None-Match": reply.headers["ETag"]}
    again = ff.request("GET", f"/v1/render?v=2&{query}&asset={model}", headers=cached)
    assert (again.status, again.headers["ETag"]) == (304, reply.headers["ETag"])
    assert ff.request("GET", f"/v1/render?asset={model}&width=31", headers=cached).status == 200


@pytest.mark.parametrize(
    "query, members",
    [
        ("background=White", {"effects": {"background": "#ffffff"}}),
        ("background=rebeccapurple", {"effects": {"background": "#663399"}}),
        ("background=%23f80", {"effects": {"background": "#ff8800"}}),
        ("ground_shadow=1", {"effects": {"ground_shadow": True}}),
        ("ground_shadow", {"effects": {"ground_shadow": True}}),
        ("ground_shadow=False", {}),
        ("quality=best", {"quality": "best"}),
        ("fit=tight&margin=0.2", {"camera": {"orbit": {"fit": "tight", "margin": 0.2}}}),
    ],
)
def test_a_urls_plain_parameters_are_the_requests_fields(ff, model, query, members):
    request = {"scene": {"nodes": {"model": {"asset": model}}}} | members
    request["camera"] = request.get("camera", {}) | {"width": 30, "height": 20}
    reply = ff.request("GET", f"/v1/render?asset={model}&width=30&height=20&{query}").ok()
    assert reply.body == ff.request("POST", "/v1/render", request).ok().body


def test_a_picture_of_a_scene_follows_its_revision(ff):
    url = "/v1/render?scene=routes-picture&width=3&request=" + quote(json.dumps({"camera": lens()}))
    tag = '"none"'
    for color, pixel in [("#ff0000", [255, 0, 0, 255]), ("#0000ff", [0, 0, 255, 255])]:
        scene = {"nodes": {"p": panel(1, material=flat(color))}}
        ff.request("PUT", "/v1/scenes/routes-picture", scene).ok()
        reply = ff.request("GET", url, headers={"If-None-Match": tag}).ok()
        assert decode_image(reply.body)[15].tolist() == [pixel] * 3
        assert reply.headers["Cache-Control"] == "no-cache"
        tag = reply.headers["ETag"]
        assert ff.request("GET", url, headers={"If-None-Match": tag}).status == 304


@pytest.mark.parametrize(
    "query, status, words",
    [
        ("", 422, "asset"),
        ("asset=" + "0" * 64, 404, "0000"),
        ("scene=routes-absent", 404, "routes-absent"),
        ("scene=a&asset=b", 422, "scene"),
        ("scene=a&widht=3", 422, "width"),
        ("scene=a&width=3px", 422, "3px"),
        ("scene=a&width=3&width=4", 422, "twice"),
        ("scene=a&variant=red", 422, "variant"),
        ("scene=a&ground_shadow=maybe", 422, "maybe"),
        ("request=[]", 422, "object"),
        ("request={", 400, "line 1"),
    ],
)
def test_a_wrong_picture_url_names_the_cause_and_is_not_cached(ff, query, status, words):
    reply = ff.request("GET", f"/v1/render?{query}")
    assert words in reply.problem(status)["detail"]
    assert reply.headers["Cache-Control"] == "no-store" and "ETag" not in reply.headers


def test_the_viewer_is_served_from_the_program_under_a_strict_policy(ff):
    page = ff.request("GET", "/").ok()
    assert page.headers["Content-Type"].startswith("text/html")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert ff.request("GET", "/", headers={"If-None-Match": page.headers["ETag"]}).status == 304
    assert ff.request("GET", "/viewer/..%2Findex.html").problem(404)
