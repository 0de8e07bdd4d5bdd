"""Tokens, signed URLs, origins and hosts."""

import base64
import hmac
import json
import time

import pytest
from harness import Daemon, Service
from sockets import TEXT, Connection, Socket, fragment, handshake, rpc

WRITE, READ = "w-7f3a91c2e5", "r-0b64d8aa17"
FRIEND, STRANGER = "https://friend.test", "https://stranger.test"
TINY = {"scene": {}, "camera": {"width": 1, "height": 1}}
PICTURE = "/v1/render?expires={}&height=1&request=%7B%22scene%22%3A%7B%7D%7D&width=1"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "write token").write_text(f"\ufeff{WRITE}\r\n", "utf-8")
    (folder / "read").write_text(READ)
    flags = [f"--token-file={folder}/write token", f"--read-token-file={folder}/read"]
    flags += [f"--allow-origin={FRIEND}/", "--workers=1", "--log-level=debug"]
    with open(folder / "log", "w") as log, Daemon(folder / "store", *flags, stderr=log) as daemon:
        yield daemon
    text = (folder / "log").read_text()
    assert "unauthorized" in text and WRITE not in text and READ not in text and "sig=" not in text


def signed(token, seconds, url=PICTURE):
    url = url.format(int(time.time()) + seconds)
    return f"{url}&sig={hmac.digest(token.encode(), url.encode(), 'sha256').hex()}"


def test_each_route_needs_the_role_that_it_should(guarded):
    paths = Service(guarded.port, READ).request("GET", "/v1/openapi.json").json()["paths"]
    public = {"/healthz", "/readyz", "/", "/viewer/{file}"}
    for path, method in [(p, m.upper()) for p in paths for m in paths[p]]:
        nobody, wrong, reader, writer = (
            Service(guarded.port, token).request(method, path).status
            for token in (None, WRITE[:-1], READ, WRITE)
        )
        assert (wrong == 401) == (path not in public)
        assert nobody == wrong or path == "/v1/stream"
        assert (reader == 403) == (method != "GET" and not path.endswith(("/render", "/batch")))
        assert writer not in (401, 403)
    assert guarded.request("GET", "/nowhere").headers["WWW-Authenticate"].startswith("Bearer")


def test_only_drake_may_send_the_token_as_a_password(guarded):
    def status(path, password):
        basic = base64.b64encode(f"drake:{password}".encode()).decode()
        return guarded.request("POST", path, b"", {"Authorization": f"Basic {basic}"}).status

    assert status("/render", READ) == 400
    assert status("/render", READ + "x") == status("/v1/render", READ) == 401


def test_a_signature_stands_for_the_token_for_one_url_until_it_expires(guarded):
    for token in (READ, WRITE):
        caching = guarded.request("GET", signed(token, 600)).ok().headers["Cache-Control"]
        assert caching.startswith("public") and 0 < int(caching.split("=")[1]) <= 600
    url = signed(READ, 600)
    path, query = url.split("?")
    respelled = "&".join(reversed(query.replace("%3A", ":").split("&")))
    assert guarded.request("GET", f"{path}?{respelled}").status == 200
    for bad in (
        signed("other", 600),
        signed(READ, -2),
        url.replace("width=1", "width=2"),
        url.replace("expires=", "expires=1"),
        url + "&format=jpeg",
        url[:-1],
        signed(READ, 600, "/v1/scenes?expires={}"),
    ):
        assert guarded.request("GET", bad).problem(401)
    assert guarded.request("POST", url, TINY).problem(401)


def test_what_took_a_token_is_not_for_shared_caches(guarded):
    reply = Service(guarded.port, READ).request("GET", PICTURE.format(0)).ok()
    assert reply.headers["Cache-Control"].startswith("private")


def test_a_socket_does_nothing_until_it_has_a_token(guarded):
    with Socket(guarded) as client:
        assert client.refusal("render", **TINY)["status"] == 401
        assert client.call("auth", token=READ) == {"read_only": True}
        assert client.call("render", tag="x" * 5000, **TINY)
        assert client.call("scene.put", name="own", scene={}, ephemeral=True)
        assert client.refusal("scene.put", name="own", scene={})["status"] == 403
    with Socket(guarded, f"Authorization: Bearer {WRITE}") as client:
        assert client.call("scene.put", name="stored", scene={})
    with Socket(guarded) as client:
        assert client.refusal("auth", token="guess")["status"] == 401
        assert client.close_code() == 1008


def test_a_socket_without_a_token_takes_4096_bytes(guarded):
    message = json.dumps(rpc("render", 1)).encode()
    with Socket(guarded) as client:
        assert "error" in client.send(fragment(TEXT, message.ljust(4096))).text()
        assert client.send(fragment(TEXT, message.ljust(4097))).close_code() == 1009


def test_an_allowed_origin_gets_cors(guarded):
    asking = {"Origin": FRIEND, "Access-Control-Request-Method": "PATCH"}
    preflight = guarded.request("OPTIONS", "/v1/scenes/a", headers=asking).ok().headers
    assert preflight["Access-Control-Allow-Origin"] == FRIEND
    assert "PATCH" in preflight["Access-Control-Allow-Methods"]
    assert "Authorization" in preflight["Access-Control-Allow-Headers"]
    refusal = guarded.request("GET", "/v1/scenes", headers={"Origin": FRIEND}).headers
    assert (refusal["Access-Control-Allow-Origin"], refusal["Vary"]) == (FRIEND, "Origin")


@pytest.mark.parametrize("origin", [STRANGER, FRIEND + ".evil.test", "null", "http://127.0.0.1:1"])
def test_a_foreign_origin_is_refused_even_with_a_token(ff, guarded, origin):
    for service in (ff, Service(guarded.port, WRITE)):
        reply = service.request("POST", "/v1/render", TINY, {"Origin": origin})
        assert reply.problem(403) and "Access-Control-Allow-Origin" not in reply.headers
        with Connection(service, handshake(f"Origin: {origin}")) as client:
            assert client.reply().problem(403)


def test_a_daemons_own_page_may_call_it(ff):
    assert ff.request("GET", "/v1/info", headers={"Origin": ff.url}).status == 200


def test_a_foreign_host_is_refused_where_no_token_protects(ff, guarded):
    def statuses(service, *hosts):
        return {service.request("GET", "/v1/info", headers={"Host": h}).status for h in hosts}

    assert statuses(ff, "LOCALHOST:1", "app.localhost", "[::1]:7373", "127.0.0.2") == {200}
    assert statuses(ff, "rebound.test", "localhost.test", "127.0.0.1.test", "h" * 300) == {403}
    assert statuses(Service(guarded.port, READ), "render.test") == {200}


IMAGE = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors", "Sec-Fetch-Dest": "image"}
LINK = IMAGE | {"Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document", "Sec-Fetch-User": "?1"}


def test_without_a_token_only_allowed_sites_and_people_start_a_render(tmp_path):
    cases = [
        (IMAGE, 403),
        (IMAGE | {"Referer": f"{STRANGER}/"}, 403),
        (IMAGE | {"Referer": f"{FRIEND}.stranger.test/"}, 403),
        (IMAGE | {"Referer": f"{STRANGER}/{FRIEND}"}, 403),
        (IMAGE | {"Referer": f"{FRIEND}/shop?page=2"}, 200),
        (IMAGE | {"Sec-Fetch-Mode": "cors", "Origin": FRIEND}, 200),
        (IMAGE | {"Sec-Fetch-Site": "same-origin"}, 200),
        (IMAGE | {"Sec-Fetch-Site": "same-site"}, 200),
        (LINK, 200),
        (LINK | {"Sec-Fetch-Dest": "iframe"}, 403),
        ({name: value for name, value in LINK.items() if name != "Sec-Fetch-User"}, 403),
    ]
    url = PICTURE.replace("expires={}&", "")
    with Daemon(tmp_path, "--workers=1", f"--allow-origin={FRIEND}") as daemon:
        for headers, status in cases:
            assert daemon.request("GET", url, None, headers).status == status, headers
        assert "--allow-origin" in daemon.request("GET", url, None, IMAGE).problem(403)["detail"]


def test_a_signed_picture_is_for_any_site(guarded):
    guarded.request("GET", signed(READ, 600), None, IMAGE).ok()
