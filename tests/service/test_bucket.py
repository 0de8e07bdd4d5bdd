"""A store in a bucket of a real S3 server: races, lost replies, outages, keys and copies."""

import json
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from bucket_kit import KEY, Gateway, GatewayRequest
from commandline import Shell
from gltf_kit import square, upload
from harness import BIN, ROOT, Daemon, assert_busy
from props import centre, lens, panel
from puppet import metric, until, worker_pids

SCENE = "/v1/scenes/s"


@pytest.fixture
def gateway(minio):
    with Gateway(minio) as opened:
        yield opened


@pytest.fixture
def pair(bucket, gateway):
    """A daemon behind the gateway, and one that is not."""
    with bucket.daemon(gateway) as near, bucket.daemon() as other:
        yield near, other


def nodes(ff):
    return ff.request("GET", SCENE).ok().json()["nodes"]


def depth(ff, scene):
    return centre(ff.draw(scene, lens(), "depth")["depth"])


def showing(model):
    return {"nodes": {"model": {"asset": model}}}


def refusal(bucket, *flags, **variables):
    command = [BIN / "farframed", "--listen=127.0.0.1:0", f"--data-dir={bucket.folder / 'cache'}"]
    command += flags or [f"--store={bucket.url}"]
    result = subprocess.run(
        command, env=bucket.variables() | variables, capture_output=True, text=True
    )
    assert result.returncode == 1
    return result.stderr


def test_concurrent_patches_all_land_and_outlive_every_daemon(bucket, pair):
    model = upload(pair[0], square())["id"]
    pair[1].request("PUT", SCENE, showing(model)).ok()

    def add(number):
        patch = {"nodes": {f"n{number}": {}, "pad": {"mesh": {"positions": [number] * 9000}}}}
        pair[number % 2].request("PATCH", SCENE, patch).ok()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, range(30)))
    assert sum(metric(ff, "scene_compactions_total") for ff in pair) > 0
    for ff in pair:
        ff.kill()
        assert list(ff.data_dir.glob("assets/*")) == list(ff.data_dir.glob("scenes/*")) == []
    with bucket.daemon() as fresh:
        assert len(nodes(fresh)) == 32 and depth(fresh, "s") == pytest.approx(2)
    assert bucket.keys("claims") == []


def test_what_is_deleted_is_gone_for_all_and_can_come_back(bucket, pair):
    first, second = pair
    for _ in range(2):
        reply = first.request("POST", "/v1/assets?name=a.glb", square().glb())
        model = reply.json()["id"]
        assert (reply.status, second.request("POST", "/v1/assets", square().glb()).status) == (
            201,
            200,
        )
        assert second.request("GET", "/v1/assets").json()["assets"] == [reply.json()]
        assert second.request("PUT", SCENE, showing(model), {"If-None-Match": "*"}).status == 201
        first.request("PUT", SCENE, {}, {"If-None-Match": "*"}).problem(412)
        first.request("DELETE", f"/v1/assets/{model}").problem(409)
        assert depth(first, "s") == pytest.approx(2)
        second.request("DELETE", SCENE).ok()
        second.request("DELETE", f"/v1/assets/{model}").ok()
        for path in (SCENE, f"/v1/assets/{model}"):
            first.request("GET", path).problem(404)
            first.request("DELETE", path).problem(404)
        first.request("PUT", SCENE, showing(model)).problem(422)
        assert first.request("GET", "/v1/scenes").json() == {"scenes": [], "next": None}
        assert bucket.keys("uploads") == []


@pytest.mark.parametrize("meanwhile", [None, "PATCH", "PUT"])
def test_a_write_whose_reply_is_lost_is_read_back_and_not_repeated(gateway, pair, meanwhile):
    near, other = pair
    revision = near.request("PUT", SCENE, {"nodes": {"a": {"id": 1}}}).ok().headers["ETag"]

    def lose_reply(request):
        request.pass_on()
        if meanwhile:
            other.request(meanwhile, SCENE, {"nodes": {"a": {"id": 3}}}).ok()

    gateway.once("PUT", "/scenes/s", lose_reply)
    near.request("PATCH", SCENE, {"nodes": {"a": {"id": 2}}}, {"If-Match": revision}).ok()
    assert nodes(near) == nodes(other) == {"a": {"id": 3 if meanwhile else 2}}


def test_an_upload_whose_reply_is_lost_is_still_its_own(bucket, gateway, pair):
    gateway.once("PUT", "/assets/", lambda request: request.pass_on() and None)
    reply = pair[0].request("POST", "/v1/assets", square().glb())
    assert reply.status == 201 and len(bucket.keys("uploads")) == 1
    assert depth(pair[1], showing(reply.json()["id"])) == pytest.approx(2)


def test_a_slow_write_cannot_name_an_asset_that_was_deleted_meanwhile(gateway, pair):
    near, other = pair
    for existing in (False, True):
        model = upload(near, square())["id"]
        if existing:
            other.request("PUT", SCENE, {"nodes": {"old": {}}}).ok()

        def delete_first(request, model=model):
            other.request("DELETE", f"/v1/assets/{model}").ok()
            return request.pass_on()

        gateway.once("PUT", "/scenes/s", delete_first)
        assert (
            near.request("PUT", SCENE, showing(model)).problem(422)["code"] == "unknown_reference"
        )
        assert other.request("GET", SCENE).status == (200 if existing else 404)
    near.request("PATCH", SCENE, {"nodes": {"new": {}}}).ok()
    assert nodes(other) == {"old": {}, "new": {}}


def test_a_slow_deletion_cannot_take_an_asset_that_came_into_use_meanwhile(gateway, pair):
    near, other = pair
    model = upload(near, square())["id"]

    def use_after_the_listing(request):
        reply = request.pass_on()
        other.request("PUT", SCENE, showing(model)).ok()
        return reply

    gateway.once("GET", "scenes%2F", use_after_the_listing)
    near.request("DELETE", f"/v1/assets/{model}").problem(409)
    assert depth(other, "s") == pytest.approx(2)


def test_the_end_of_a_deletion_spares_a_new_upload_of_the_same_file(bucket, gateway, pair):
    near, other = pair
    model = upload(near, square())["id"]
    gateway.once(
        "DELETE", "/uploads/", lambda request: upload(other, square()) and request.pass_on()
    )
    near.request("DELETE", f"/v1/assets/{model}").ok()
    with bucket.daemon() as fresh:
        assert depth(fresh, showing(model)) == pytest.approx(2)


def test_while_the_bucket_is_away_writes_get_503_and_what_is_cached_renders(gateway, pair):
    ff = pair[0]
    model = upload(ff, square())["id"]
    ff.request("PUT", SCENE, showing(model)).ok()
    gateway.once("GET", "/scenes/s", lambda _: (503, {}, b""))
    assert nodes(ff) == showing(model)["nodes"], "one failure is retried"

    gateway.rule = lambda _: None
    for call in [
        ("PATCH", SCENE, {"nodes": {"wall": panel(1)}}),
        ("GET", SCENE),
        ("GET", "/v1/assets"),
        ("POST", "/v1/assets", square().gltf()),
        ("DELETE", f"/v1/assets/{model}"),
        ("POST", "/v1/render", {"scene": "unseen"}),
    ]:
        assert_busy(ff.request(*call), "cannot be reached")
    assert depth(ff, "s") == depth(ff, showing(model)) == pytest.approx(2)

    gateway.rule = GatewayRequest.pass_on
    until(lambda: ff.request("GET", SCENE).status == 200)
    assert nodes(ff) == showing(model)["nodes"]


def test_listings_go_through_every_page_of_the_bucket(gateway, pair):
    def two_a_page(request):
        status, headers, body = request.pass_on()
        for surplus in re.findall(b"<Contents>.*?</Contents>", body)[2:]:
            body = body.replace(surplus, b"").replace(b"<IsTruncated>false", b"<IsTruncated>true")
        return (
            status,
            headers | {"Content-Length": len(body)} if "list-type" in request.path else headers,
            body,
        )

    near, other = pair
    for name in ["A", "a", "a.b", "b", "c", "d", "e", "f"]:
        other.request("PUT", f"/v1/scenes/{name}", {}).ok()
    for name in "bc":
        other.request("DELETE", f"/v1/scenes/{name}").ok()
    gateway.rule = two_a_page
    for limit in (1, 2, 4, 100):
        names, after = [], ""
        while after is not None:
            page = near.request("GET", f"/v1/scenes?limit={limit}&after={after}").ok().json()
            names, after = names + [scene["name"] for scene in page["scenes"]], page["next"]
        assert names == ["A", "a", "a.b", "d", "e", "f"]


def test_a_wrong_set_up_is_refused_by_name(bucket, gateway):
    assert "NoSuchBucket" in refusal(bucket, "--store=s3://absent-bucket")
    assert "SignatureDoesNotMatch" in refusal(bucket, AWS_SECRET_ACCESS_KEY="wrong-secret")
    assert "AWS_ACCESS_KEY_ID" in refusal(bucket, AWS_ACCESS_KEY_ID="")
    for url in ("s3://", "s3://Upper/x", "s3://name/../x", "gs://name/x"):
        assert "s3://BUCKET/PREFIX" in refusal(bucket, f"--store={url}")
    gateway.rule = lambda request: (
        (200, {}, b"") if "If-Match" in request.headers else request.pass_on()
    )
    assert "ignores If-Match" in refusal(
        bucket, AWS_ENDPOINT_URL=f"http://127.0.0.1:{gateway.port}"
    )
    assert bucket.server.call("PUT", f"{bucket.path}/format", b"farframe store 2\n")[0] == 200
    assert "format 2" in refusal(bucket)


def test_a_web_identity_borrows_keys_and_renews_them(bucket, gateway):
    """The stand-in for STS lends the server's own keys, as if they had run out already."""
    asked = []

    def lend(request):
        if request.command != "POST":
            return request.pass_on()
        asked.append(parse_qs(request.body.decode()))
        end = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + lifetime))
        keys = f"<AccessKeyId>{KEY}</AccessKeyId><SecretAccessKey>{KEY}</SecretAccessKey>"
        return 200, {}, f"<Credentials>{keys}<Expiration>{end}</Expiration></Credentials>".encode()

    gateway.rule, lifetime, token = lend, 0, bucket.folder / "identity"
    token.write_text("first+token\n")
    identity = {"AWS_WEB_IDENTITY_TOKEN_FILE": str(token), "AWS_ROLE_ARN": "arn:aws:iam::1:role/r"}
    with bucket.daemon(gateway, AWS_ACCESS_KEY_ID="", **identity) as ff:
        assert asked[0]["WebIdentityToken"] == ["first+token"]
        assert asked[0]["RoleArn"] == [identity["AWS_ROLE_ARN"]]
        token.write_text("second")
        asked.clear()
        lifetime = 3600
        ff.request("PUT", SCENE, {"nodes": {"a": {}}}).ok()
        assert nodes(ff) == {"a": {}}
        assert [form["WebIdentityToken"] for form in asked] == [["second"]]
        assert b"AWS_" not in Path(f"/proc/{worker_pids(ff)[0]}/environ").read_bytes()


def test_a_store_of_format_1_goes_to_a_bucket_and_back_whole(bucket, tmp_path):
    expected = json.loads((ROOT / "tests/stores/1.json").read_text())
    shutil.copytree(ROOT / "tests/stores/1", tmp_path / "old")
    shell = Shell(tmp_path)
    shell.variables = bucket.variables()
    assert "assets copied: 4, scenes copied: 2" in shell.run("store", "copy", "old", bucket.url).out
    assert "already: 6" in shell.run("store", "copy", "old", bucket.url).out
    shell.run("store", "copy", bucket.url, "new")

    def contents(ff):
        replies = {name: ff.request("GET", f"/v1/scenes/{name}") for name in expected["scenes"]}
        scenes = {k: {"revision": v.headers["ETag"], "scene": v.json()} for k, v in replies.items()}
        assert scenes == expected["scenes"] and depth(ff, "hall") == pytest.approx(2)
        return [
            ff.request("GET", f"/v1/{path}").ok().json()
            for path in ("assets", "scenes/hall/numbered")
        ]

    with (
        Daemon(tmp_path / "old", "--workers=1") as old,
        Daemon(tmp_path / "new", "--workers=1") as new,
        bucket.daemon() as between,
    ):
        assert contents(old) == contents(between) == contents(new)
        between.request("PUT", "/v1/scenes/Hall", {}).ok()
        assert '"Hall"' in shell.run("store", "copy", "old", bucket.url, status=1).err
        assert between.request("GET", "/v1/scenes/Hall").json() == {}

    assert "no store at" in shell.run("store", "copy", "absent", bucket.url, status=1).err
    assert not (tmp_path / "absent").exists()
    next((tmp_path / "old/assets").glob("*/upload")).write_bytes(b"changed")
    assert "damaged" in shell.run("store", "copy", "old", "other", status=1).err
