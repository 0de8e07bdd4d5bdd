"""A store in a bucket of a real S3 server: races, lost replies, outages, keys and copies."""

import json
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from bucket_kit import KEY, Gateway, GatewayRequest
from commandline import Shell
from gltf_kit import square, upload
from harness import BIN, PATIENCE, ROOT, Daemon, assert_busy
from props import centre, lens, panel
from puppet import metric, until, worker_pids
from sockets import Socket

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


def complaint(status, code):
    return status, {}, f"<Error><Code>{code}</Code></Error>".encode()


def refusal(bucket, *flags, **variables):
    command = [BIN / "farframed", "--listen=127.0.0.1:0", f"--data-dir={bucket.folder / 'cache'}"]
    command += flags or [f"--store={bucket.url}"]
    result = subprocess.run(
        command,
        env=bucket.variables() | variables,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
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


def test_a_write_whose_reply_never_comes_is_read_back_too(gateway, pair):
    near, other = pair
    answered = threading.Event()
    gateway.once("PUT", "/scenes/s", lambda put: put.pass_on() and answered.wait(PATIENCE) and None)
    reply = near.request("PUT", SCENE, {"nodes": {"a": {}}}, {"If-None-Match": "*"})
    answered.set()
    assert reply.status == 201 and nodes(other) == {"a": {}}


def test_a_write_lands_after_more_others_than_an_object_remembers(gateway, pair):
    near, other = pair
    other.request("PUT", SCENE, {}).ok()
    for number in range(64):
        other.request("PATCH", SCENE, {"nodes": {"count": {"id": number + 1}}}).ok()

    def forget(request):
        status, headers, body = request.pass_on()
        assert len(headers["x-amz-meta-note"]) == 64 * 16
        return status, headers | {"x-amz-meta-note": "0" * 64 * 16}, body

    def overtake(request):
        other.request("PATCH", SCENE, {"nodes": {"count": None}}).ok()
        gateway.once("HEAD", "/scenes/s", forget)
        return request.pass_on()

    gateway.once("PUT", "/scenes/s", overtake)
    near.request("PATCH", SCENE, {"nodes": {"late": {}}}).ok()
    assert nodes(other) == {"late": {}}


def test_trouble_with_one_object_is_no_outage(gateway, pair):
    near, other = pair
    other.request("PUT", SCENE, {}).ok()
    gateway.once("PUT", "/scenes/s", lambda _: complaint(409, "ConditionalRequestConflict"))
    near.request("PATCH", SCENE, {"nodes": {"a": {}}}).ok()
    for status, code, expected in [
        (409, "ConditionalRequestConflict", 503),
        (500, "InternalError", 503),
        (400, "EntityTooLarge", 413),
    ]:
        gateway.rule = lambda request, status=status, code=code: (
            complaint(status, code) if request.command == "PUT" else request.pass_on()
        )
        detail = near.request("PUT", "/v1/scenes/bad", {}).problem(expected)["detail"]
        assert code in detail and ("may or may not" in detail) == (status == 500)
        assert nodes(near) == {"a": {}}

    gateway.rule = lambda _: (404, {}, b"a proxy without its server")
    near.request("GET", SCENE).problem(503)


def test_renders_that_come_together_share_a_look_at_their_scene(gateway, pair):
    near, other = pair
    other.request("PUT", SCENE, {"nodes": {"wall": panel(2)}}).ok()
    looks, arrived = [], threading.Event()

    def count(request):
        looks.append(request.pass_on())
        assert arrived.wait(PATIENCE)
        return looks[-1]

    gateway.rule = count
    with ThreadPoolExecutor(6) as pool:
        first = pool.submit(depth, near, "s")
        until(lambda: looks)
        other.request("PATCH", SCENE, {"nodes": {"wall": panel(3)}}).ok()
        later = [pool.submit(depth, near, "s") for _ in range(5)]
        until(lambda: metric(near, "tasks") == 6)
        time.sleep(0.2)  # for threads that have only just started
        arrived.set()
        assert [one.result() for one in [first, *later]] == pytest.approx([2] + [3] * 5)
    assert len(looks) == 2


def test_the_bucket_is_asked_no_more_than_it_must_be(gateway, pair):
    near, other = pair
    model = upload(near, square())["id"]
    near.request("PUT", SCENE, showing(model)).ok()
    asked = []
    gateway.rule = lambda request: asked.append(request.command) or request.pass_on()

    def moved(x):
        return {"nodes": {"model": {"position": [x, 0, 0]}}}

    near.request("PATCH", SCENE, moved(1)).ok()
    near.request("GET", f"/v1/render?asset={model}&width=8&height=8").ok()
    assert asked == ["GET", "PUT", "HEAD"]
    near.request("DELETE", SCENE).ok()

    with Socket(near) as client:
        client.call("scene.put", name="own", scene=showing(model), ephemeral=True)
        asked.clear()
        start = time.monotonic()
        for x in range(20):
            client.call("scene.patch", name="own", patch=moved(x))
        assert len(asked) <= 1 + time.monotonic() - start
        other.request("DELETE", f"/v1/assets/{model}").ok()
        until(
            lambda: "error" in client.ask("scene.patch", name="own", patch=moved(time.time() % 1))
        )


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


def test_a_mark_that_arrives_twice_cannot_undo_a_use_of_the_asset(gateway, pair):
    near, other = pair
    model = upload(near, square())["id"]

    def hold_a_copy(mark):
        def use_and_repeat(request):
            reply = request.pass_on()
            other.request("PUT", SCENE, showing(model)).ok()
            mark.pass_on()
            return reply

        gateway.once("GET", "scenes%2F", use_and_repeat)
        return mark.pass_on()

    gateway.once("PUT", "/assets/", hold_a_copy)
    near.request("DELETE", f"/v1/assets/{model}").problem(409)
    assert depth(other, "s") == pytest.approx(2)


def test_two_deletions_of_an_asset_do_not_undo_each_other(bucket, gateway, pair):
    near, other = pair
    model = upload(near, square())["id"]
    with Gateway(bucket.server) as second, bucket.daemon(second) as rival:
        second.rule = lambda request: (
            complaint(403, "AccessDenied") if "list-type" in request.path else request.pass_on()
        )

        def begin_again(request):
            if "list-type" in request.path:
                rival.request("DELETE", f"/v1/assets/{model}").problem(503)
            return request.pass_on()

        gateway.rule = begin_again
        near.request("DELETE", f"/v1/assets/{model}").ok()
    other.request("GET", f"/v1/assets/{model}").problem(404)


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


def with_sparse_pages(minio):
    """Pages of two objects, each after an empty one, as a bucket with many old versions gives."""

    def rule(request):
        reply = request.pass_on()
        if "list-type" not in request.path:
            return reply
        assert reply[0] != 403, "the signature covers the token"
        token = parse_qs(urlsplit(request.path).query).get("continuation-token", [""])[0]
        if token.startswith("+/="):
            path = bytes.fromhex(token[3:]).decode().replace("&prefix", "&max-keys=2&prefix")
            return 200, {}, minio.call("GET", path[1:])[1]
        more = f"<NextContinuationToken>+/={request.path.encode().hex()}</NextContinuationToken>"
        page = f"<ListBucketResult><IsTruncated>true</IsTruncated>{more}</ListBucketResult>"
        return 200, {}, page.encode()

    return rule


def test_listings_go_through_every_page_of_the_bucket(minio, gateway, pair):
    near, other = pair
    model = upload(other, square())["id"]
    for name in ["A", "a", "a.b", "b", "c", "d", "e", "f"]:
        other.request("PUT", f"/v1/scenes/{name}", showing(model) if name == "f" else {}).ok()
    for name in "bc":
        other.request("DELETE", f"/v1/scenes/{name}").ok()
    gateway.rule = with_sparse_pages(minio)
    near.request("DELETE", f"/v1/assets/{model}").problem(409)
    for limit in (1, 4, 100):
        names, after = [], ""
        while after is not None:
            page = near.request("GET", f"/v1/scenes?limit={limit}&after={after}").ok().json()
            names, after = names + [scene["name"] for scene in page["scenes"]], page["next"]
        assert names == ["A", "a", "a.b", "d", "e", "f"]

    gateway.rule = GatewayRequest.pass_on
    for after in ("..", "a\x01", "a~", "a/../b", "a" * 2000, "é"):
        page = near.request("GET", f"/v1/scenes?limit=2&after={quote(after)}").ok().json()
        assert [scene["name"] for scene in page["scenes"]] == [n for n in names if n > after][:2]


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
    through = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{gateway.port}"}
    gateway.once("PUT", "/format", lambda _: complaint(501, "NotImplemented"))
    assert "conditional PUT" in refusal(bucket, **through)
    gateway.rule = lambda _: (301, {"x-amz-bucket-region": "eu-west-1"}, b"")
    assert "is in eu-west-1, and AWS_REGION is us-east-1" in refusal(bucket, **through)
    gateway.rule = lambda request: (
        complaint(403, "AccessDenied") if (reply := request.pass_on())[0] == 404 else reply
    )
    assert "s3:ListBucket" in refusal(bucket, **through)
    assert bucket.server.call("PUT", f"{bucket.path}/format", b"farframe store 2\n")[0] == 200
    assert "format 2" in refusal(bucket)


def lent_keys(lifetime):
    end = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + lifetime))
    keys = f"<AccessKeyId>{KEY}</AccessKeyId><SecretAccessKey>{KEY}</SecretAccessKey>"
    return 200, {}, f"<Credentials>{keys}<Expiration>{end}</Expiration></Credentials>".encode()


def test_a_web_identity_borrows_keys_and_renews_them(bucket, gateway):
    """The stand-in for STS lends the server's own keys, as if they had run out already."""
    asked = []

    def lend(request):
        if request.command != "POST":
            return request.pass_on()
        asked.append(parse_qs(request.body.decode()))
        return lent_keys(lifetime)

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


def test_calls_go_on_while_sts_is_slow_to_renew_the_keys(bucket, gateway):
    asked, served, started = [], threading.Event(), threading.Event()

    def lend(request):
        if request.command != "POST":
            return request.pass_on()
        if not started.is_set():
            return lent_keys(lifetime=0)
        asked.append(request)
        assert len(asked) == 1 or served.wait(PATIENCE)
        return lent_keys(lifetime=6)

    gateway.rule = lend
    (bucket.folder / "identity").write_text("token")
    identity = {"AWS_WEB_IDENTITY_TOKEN_FILE": str(bucket.folder / "identity"), "AWS_ROLE_ARN": "r"}
    with (
        bucket.daemon(gateway, AWS_ACCESS_KEY_ID="", **identity) as ff,
        ThreadPoolExecutor() as pool,
    ):
        started.set()
        renewal = pool.submit(until, lambda: ff.request("GET", SCENE).problem(404) and asked[1:])
        until(lambda: asked[1:])
        ff.request("GET", "/v1/scenes").ok()
        assert not renewal.done()
        served.set()
        renewal.result()


@pytest.mark.parametrize("in_bucket", [True, False])
def test_a_daemon_notices_that_a_scene_was_restored_and_patched_anew(bucket, tmp_path, in_bucket):
    place = bucket.url if in_bucket else tmp_path / "store"
    start = bucket.daemon if in_bucket else lambda: Daemon(place, "--workers=1")
    shell = Shell(tmp_path)
    shell.variables = bucket.variables()
    with start() as idle, start() as busy:
        busy.request("PUT", SCENE, {}).ok()
        shell.run("store", "copy", str(place), "backup")
        idle.request("PATCH", SCENE, {"nodes": {"a": {}}}).ok()
        busy.request("DELETE", SCENE).ok()
        shell.run("store", "copy", "backup", str(place))
        busy.request("PATCH", SCENE, {"nodes": {"b": {}}}).ok()
        assert nodes(idle) == {"b": {}}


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
        pane = expected["scenes"]["hall"]["scene"]["nodes"]["pane"]["asset"]
        assert between.request("GET", f"/v1/assets/{pane}").json()["joints"] == []  # renewed
        between.request("PUT", "/v1/scenes/Hall", {}).ok()
        assert '"Hall"' in shell.run("store", "copy", "old", bucket.url, status=1).err
        assert between.request("GET", "/v1/scenes/Hall").json() == {}

    assert "no store at" in shell.run("store", "copy", "absent", bucket.url, status=1).err
    assert not (tmp_path / "absent").exists()
    assert "s3://BUCKET" in shell.run("store", "copy", "old", "gs://name/x", status=1).err
    next((tmp_path / "new/assets").glob("*/upload")).unlink()
    assert "missing" in shell.run("store", "copy", "new", "partial", status=1).err
    next((tmp_path / "old/assets").glob("*/upload")).write_bytes(b"changed")
    assert "damaged" in shell.run("store", "copy", "old", "other", status=1).err
