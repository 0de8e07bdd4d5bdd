"""HTTP/1.1 itself: framing, keep-alive, methods and malformed requests."""

import gzip
import hashlib
import json
import subprocess

import numpy as np
import pytest
from props import encode_image, lens, panel
from sockets import Connection, head

REQUEST = json.dumps({"scene": {"nodes": {"p": panel(3)}}, "camera": lens(1, 1)}).encode()
DEPTH = REQUEST[:-1] + b', "outputs": {"depth": "raw"}}'


def depth_of(reply):
    return np.frombuffer(reply.ok().body, "<f4").tolist()


def chunked(*chunks):
    return b"".join(b"%x;note=1\r\n%s\r\n" % (len(one), one) for one in chunks) + b"0\r\n\r\n"


def test_pipelined_requests_are_answered_in_order(ff):
    render = head("POST /v1/render", f"Content-Length: {len(DEPTH)}") + DEPTH
    with Connection(ff, (render + head("GET /healthz") + head("GET /nowhere")) * 20) as client:
        for _ in range(20):
            assert depth_of(client.reply()) == pytest.approx([3])
            assert client.reply().body == b"ok\n"
            assert client.reply().problem(404)["code"] == "not_found"


def test_a_chunked_request_may_arrive_byte_by_byte(ff):
    request = head("POST /v1/render", "Transfer-Encoding: chunked") + chunked(DEPTH[:7], DEPTH[7:])
    with Connection(ff) as client:
        for byte in request:
            client.send(bytes([byte]))
        assert depth_of(client.reply()) == pytest.approx([3])
        assert client.send(head("GET /readyz")).reply().status == 200


def test_a_chunked_upload_of_megabytes_arrives_whole(ff):
    image = encode_image(np.random.default_rng(1).integers(0, 256, (900, 900, 4)), compress_level=0)
    chunks = [image[at : at + 70001] for at in range(0, len(image), 70001)]
    start = head("POST /v1/assets?name=noise.png", "Transfer-Encoding: chunked")
    with Connection(ff, start + chunked(*chunks)) as client:
        reply = client.reply()
    assert (reply.status, reply.json()["id"]) == (201, hashlib.sha256(image).hexdigest())
    assert ff.request("DELETE", reply.headers["Location"]).status == 204


def test_a_body_is_asked_for_only_when_it_is_wanted(ff):
    expect = "Expect: 100-continue"
    with Connection(ff, head("POST /v1/render", expect, f"Content-Length: {len(DEPTH)}")) as client:
        assert client.file.read(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
        assert depth_of(client.send(DEPTH).reply()) == pytest.approx([3])
        client.send(head("POST /v1/assets", expect, f"Content-Length: {2**40}"))
        assert client.file.readline().startswith(b"HTTP/1.1 413")


def test_an_unwanted_body_is_skipped_or_ends_the_connection(ff):
    with Connection(ff, head("POST /nowhere", "Content-Length: 5") + b"hello") as client:
        assert client.reply().status == 404
        assert client.send(head("GET /healthz")).reply().status == 200
        client.send(head("POST /nowhere", "Content-Length: 4000000") + bytes(4000000))
        assert client.reply().headers["Connection"] == "close" and client.is_over()


def test_an_offer_to_switch_to_http_2_is_ignored(ff):
    offer = ["Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAMAAABk"]
    with Connection(ff, head("GET /healthz", *offer)) as client:
        assert client.reply().status == 200
        client.send(head("POST /v1/render", *offer, f"Content-Length: {len(DEPTH)}") + DEPTH)
        assert depth_of(client.reply()) == pytest.approx([3])


def test_http_1_0_gets_a_streamed_reply_without_chunks(ff):
    body = DEPTH[:-1] + b', "views": [{}, {}]}'
    start = b"POST /v1/render HTTP/1.0\r\nContent-Length: %d\r\n\r\n" % len(body)
    with Connection(ff, start + body) as client:
        reply = client.reply()
    assert "Transfer-Encoding" not in reply.headers and reply.body.startswith(b"PK\3\4")


def test_head_has_the_headers_of_get_and_no_body(ff):
    with Connection(ff, head("HEAD /v1/openapi.json") + head("GET /v1/openapi.json")) as client:
        length = client.reply("HEAD").headers["Content-Length"]
        assert len(client.reply().ok().body) == int(length)


def test_a_wrong_method_is_told_the_right_ones(ff):
    reply = ff.request("POST", "/v1/scenes/a", {})
    assert reply.problem(405) and reply.headers["Allow"] == "GET, HEAD, PUT, PATCH, DELETE"


@pytest.mark.parametrize(
    "request_bytes",
    [
        head("POST /v1/render", "Content-Length: 5", "Transfer-Encoding: chunked"),
        head("POST /v1/render", "Transfer-Encoding: chunked", "Content-Length: 5"),
        head("POST /v1/render", "Content-Length: 5", "Content-Length: 6"),
        head("POST /v1/render", "Content-Length: -1"),
        head("POST /v1/render", f"Content-Length: {2**64}"),
        head("POST /v1/render", "Content-Length : 5"),
        head("POST /v1/render", "Transfer-Encoding: gzip, chunked"),
        head("POST /v1/render", "Transfer-Encoding: chunked") + b"zz\r\n",
        head("GET /healthz", "X: a\rContent-Length: 5"),
        head("GET /healthz", "Host: localhost"),
        head("GET /v1/scenes/%zz"),
        head("GET /v1/scenes/a%00"),
        b"GET /healthz HTTP/1.1\r\n\r\n",
        b"\x16\x03\x01\x02\x00\x01\x00",
    ],
)
def test_what_could_be_framed_in_two_ways_is_refused_and_ends_the_connection(ff, request_bytes):
    with Connection(ff, request_bytes + head("GET /healthz")) as client:
        assert client.reply().problem(400)["code"] == "bad_request" and client.is_over()


@pytest.mark.parametrize("body", [b"", b"scene=1", b'{"scene": {}} {}', b'{"scene": "\xff"}'])
def test_a_body_that_is_not_json_is_a_400(ff, body):
    assert ff.request("POST", "/v1/render", body).problem(400)["code"] == "invalid_json"


@pytest.mark.parametrize("path", ["/v1/render", "/v1/assets"])
def test_a_packed_body_is_told_why_it_is_not_read(ff, path):
    reply = ff.request("POST", path, gzip.compress(b"{}"), {"Content-Encoding": "gzip"})
    assert 'Content-Encoding "gzip"' in reply.problem(400)["detail"]


def test_curl_works_as_people_type_it(ff, tmp_path):
    def curl(*arguments):
        command = ["curl", "--silent", "--noproxy", "*", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout

    (tmp_path / "request.json").write_bytes(b"\xef\xbb\xbf" + DEPTH.replace(b", ", b",\r\n"))
    (tmp_path / "a.png").write_bytes(encode_image([[[1, 2, 3]]]))
    assert len(curl("-d", "@request.json", f"{ff.url}/v1/render")) == 4
    upload = curl("--data-binary", "@a.png", f"{ff.url}/v1/assets?name=café.PNG")
    assert json.loads(upload)["kind"] == "image"
    assert b"--data-binary" in curl("-F", "file=@a.png", f"{ff.url}/v1/assets")
