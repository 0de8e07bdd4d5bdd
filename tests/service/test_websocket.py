"""RFC 6455 and the JSON-RPC envelope."""

import json

import pytest
import websocket
from harness import PATIENCE
from sockets import (
    BINARY,
    CLOSE,
    CONTINUATION,
    PING,
    PONG,
    TEXT,
    Connection,
    Socket,
    fragment,
    handshake,
    rpc,
)

AUTH = rpc("auth", "é€😀", token="any")


@pytest.fixture
def client(ff):
    with Socket(ff) as socket:
        yield socket


def test_a_stock_client_connects_pings_and_closes(ff):
    url = f"ws://127.0.0.1:{ff.port}/v1/stream"
    stock = websocket.create_connection(url, PATIENCE, http_no_proxy=["127.0.0.1"])
    stock.ping("there?")
    assert stock.recv_data(control_frame=True) == (PONG, b"there?")
    stock.send(json.dumps(AUTH))
    assert json.loads(stock.recv())["result"] == {"read_only": False}
    stock.close()


def test_a_bad_handshake_is_an_http_error(ff):
    assert "WebSocket" in ff.request("GET", "/v1/stream").problem(400)["detail"]
    with Connection(ff, handshake(version=8) + handshake(key="short")) as client:
        assert client.reply().headers["Sec-WebSocket-Version"] == "13"
        assert "Key" in client.reply().problem(400)["detail"]


def test_a_message_may_follow_the_handshake_at_once(ff):
    with Connection(ff, handshake() + fragment(PING, b"x")) as client:
        assert client.reply().status == 101 and client.file.read(3) == b"\x8a\x01x"


def test_fragments_may_split_characters_and_have_pings_between_them(client):
    text = json.dumps(AUTH, ensure_ascii=False).encode()
    for at, byte in enumerate(text):
        piece = fragment(CONTINUATION if at else TEXT, bytes([byte]), final=False)
        assert client.send(piece + fragment(PING, b"p" * 125)).receive() == (PONG, b"p" * 125)
    assert client.send(fragment(PONG) + fragment(CONTINUATION)).text()["id"] == "é€😀"


@pytest.mark.parametrize("size", [125, 126, 65535, 65536])
def test_every_form_of_length_is_read_and_written(client, size):
    assert "result" in client.send(fragment(TEXT, json.dumps(AUTH).encode().ljust(size))).text()
    scene = {
        "nodes": {"t": {"text": "x" * (size // 20)}, **{f"{n:9}": {} for n in range(size // 15)}}
    }
    client.call("scene.put", name="s", scene=scene, ephemeral=True)
    assert client.call("scene.get", name="s")["scene"] == scene


@pytest.mark.parametrize(
    "data, code",
    [
        (fragment(TEXT, b"{}", masked=False), 1002),
        (fragment(TEXT, b"{}", reserved=4), 1002),
        (fragment(3), 1002),
        (fragment(11), 1002),
        (fragment(CONTINUATION, b"{}"), 1002),
        (fragment(TEXT, b"{", final=False) + fragment(TEXT, b"}"), 1002),
        (fragment(PING, final=False), 1002),
        (fragment(PING, bytes(126)), 1002),
        (fragment(BINARY, b"{}"), 1003),
        (fragment(TEXT, b'"\xc0\xaf"'), 1007),
        (fragment(TEXT, b'"\xe2\x82'), 1007),
        (fragment(TEXT, b"\xed\xa0\x80 and more to come", final=False), 1007),
        (fragment(CLOSE), 1000),
        (fragment(CLOSE, b"\x0b\xb8bye"), 3000),
        (fragment(CLOSE, b"\x03"), 1002),
        (fragment(CLOSE, b"\x03\xed"), 1002),
        (fragment(CLOSE, b"\x03\xe8\xff"), 1007),
    ],
)
def test_the_close_code_says_which_rule_was_broken(client, data, code):
    assert client.send(data).close_code() == code


@pytest.mark.parametrize(
    "message, code, echoed",
    [
        (b"{", -32700, None),
        (b"[]", -32600, None),
        (b"7", -32600, None),
        ({"method": "auth", "id": 1}, -32600, 1),
        (rpc("auth", {"an": "object"}), -32600, None),
        (rpc("auth", "i" * 257), -32600, None),
        (rpc("stream.updat", "i" * 256), -32601, "i" * 256),
        (rpc("render", 2**60 + 1) | {"params": [1]}, -32602, 2**60 + 1),
        (rpc("scene.get", 1, nmae="s"), -32602, 1),
        (rpc("stream.stop", 1), -32000, 1),
    ],
)
def test_an_error_has_its_code_and_a_problem_and_leaves_the_socket_open(
    client, message, code, echoed
):
    text = message if isinstance(message, bytes) else json.dumps(message).encode()
    answer = client.send(fragment(TEXT, text)).text()
    assert (answer["id"], answer["error"]["code"]) == (echoed, code)
    assert answer["error"]["message"] == answer["error"]["data"]["detail"]
    assert client.call("auth", token="any")


@pytest.mark.parametrize("camera", ['{"near": 1, "near": 2}', '{"near": 1e999}'])
def test_a_value_that_strict_json_refuses_is_answered_under_its_calls_id(client, camera):
    text = json.dumps(rpc("render", "mine", scene={}, camera="?")).replace('"?"', camera)
    answer = client.send(fragment(TEXT, text.encode())).text()
    assert (answer["id"], answer["error"]["code"]) == ("mine", -32602)
    assert answer["error"]["data"]["pointer"] == "/camera/near"


def test_a_notification_is_heard_of_only_if_it_fails(client):
    message = client.post(rpc("auth", token="any"), rpc("stream.ack", seq=1)).text()
    assert "id" not in message and message["method"] == "error"
    assert message["params"]["method"] == "stream.ack"
    assert message["params"]["problem"]["code"] == "not_found"


def test_a_batch_has_one_answer_after_its_frames(client):
    render = rpc("render", "r", scene={}, camera={"width": 1, "height": 1})
    answers = client.post([render, rpc("auth", token="any"), rpc("what", "w"), AUTH]).text()
    assert {one["id"]: "result" in one for one in answers} == {"r": True, "w": False, "é€😀": True}
    assert [frame.header["request"] for frame in client.frames] == ["r"]
