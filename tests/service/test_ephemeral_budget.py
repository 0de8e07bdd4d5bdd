"""The summed budget of all sockets' ephemeral scenes and streams."""

from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import Daemon
from props import lens, panel
from puppet import cap_memory, metric, until
from sockets import Socket

MIB = 1 << 20
BUDGET = 16 * MIB
DEPTH = {"camera": lens(2, 2), "outputs": {"depth": "raw"}}


def ballast(mebibytes, name="ballast", letter="x"):
    """A node that takes so much memory: its text is kept as JSON and as a record."""
    return {"nodes": {name: panel(2, group=letter * int(mebibytes * MIB / 2))}}


def held(daemon):
    return metric(daemon, "ephemeral_bytes")


def refusal_of(answer):
    problem = answer["error"]["data"]
    assert "--max-ephemeral-bytes" in problem["detail"]
    return problem["status"]


def put(client, name, scene):
    return client.ask("scene.put", name=name, scene=scene, ephemeral=True)


@pytest.fixture(scope="module")
def budgeted(tmp_path_factory):
    flags = ["--workers=1", f"--max-ephemeral-bytes={BUDGET}"]
    with Daemon(tmp_path_factory.mktemp("budgeted"), *flags) as daemon:
        yield daemon


@pytest.fixture
def daemon(budgeted):
    yield budgeted
    until(lambda: held(budgeted) == 0)


def test_sockets_share_the_budget_and_get_back_what_is_deleted(daemon):
    with Socket(daemon) as one, Socket(daemon) as two:
        assert "result" in put(one, "a", ballast(10))
        assert 10 * MIB < held(daemon) < 11 * MIB
        assert refusal_of(put(two, "a", ballast(10))) == 503
        assert refusal_of(two.ask("stream.start", scene=ballast(10), **DEPTH)) == 503
        assert two.refusal("scene.get", name="a")["status"] == 404
        assert "result" in put(one, "a", ballast(12))
        one.call("scene.delete", name="a")
        assert "result" in put(two, "a", ballast(10))


def test_what_can_never_fit_is_a_422_and_changes_nothing(daemon):
    with Socket(daemon) as client:
        assert refusal_of(put(client, "a", ballast(17))) == 422
        revision = put(client, "a", ballast(9))["result"]["revision"]
        assert refusal_of(client.ask("scene.patch", name="a", patch=ballast(9, "more"))) == 422
        assert client.call("scene.get", name="a")["revision"] == revision


@pytest.mark.parametrize(
    "grown",
    [{"patch": ballast(8)}, {"scene": ballast(8)}, {"views": [{"patch": ballast(8)}]}],
    ids=["patch", "scene", "views"],
)
def test_a_stream_is_charged_for_its_updates_and_outlives_a_refusal(daemon, grown):
    with Socket(daemon) as client:
        put(client, "a", ballast(10))
        client.call("stream.start", scene={}, **DEPTH)
        client.frame()
        assert refusal_of(client.ask("stream.update", **grown)) == 503
        until(lambda: held(daemon) < 11 * MIB)  # a thread frees what was refused
        assert client.call("stream.update", tag=1) == {"update": 1}
        assert client.frame().header["tag"] == 1


def test_streams_of_one_scene_count_it_once_even_at_different_revisions(daemon):
    with Socket(daemon) as client:
        put(client, "a", ballast(10))
        for turn in range(16):
            client.call("stream.start", scene="a", window=1, **DEPTH)
            client.frame()
            client.call("scene.patch", name="a", patch={"nodes": {"moved": panel(turn + 1)}})
        assert held(daemon) < 11 * MIB


def test_old_revisions_that_stalled_streams_keep_are_counted(daemon):
    with Socket(daemon) as client:
        put(client, "a", ballast(5))
        for letter in "ab":
            client.call("stream.start", scene="a", window=1, **DEPTH)
            client.frame()
            client.call("scene.patch", name="a", patch=ballast(5, letter=letter))
        assert "error" in client.ask("scene.patch", name="a", patch=ballast(5, letter="c"))
        until(lambda: 15 * MIB < held(daemon) <= BUDGET)


def test_a_stream_whose_stored_scene_outgrows_the_budget_says_so_and_goes_on(daemon):
    daemon.request("PUT", "/v1/scenes/s", {}).ok()
    with Socket(daemon) as client:
        client.call("stream.start", scene="s", window=9, **DEPTH)
        client.frame()
        daemon.request("PUT", "/v1/scenes/s", ballast(17)).ok()
        assert "--max-ephemeral-bytes" in client.frame().header["error"]["detail"]
        daemon.request("PUT", "/v1/scenes/s", ballast(1)).ok()
        assert client.frame()["depth"].all()


def test_a_greedy_client_is_refused_before_a_capped_daemon_runs_out(tmp_path):
    """It asks for 800 MiB, in scenes and in streams, where the daemon may take 256 more."""
    many = {"nodes": {f"n{index}": {"position": [index, 0, 0]} for index in range(10_000)}}
    with (
        Daemon(tmp_path, "--workers=1", "--max-ephemeral-bytes=64M") as daemon,
        ExitStack() as sockets,
    ):
        if "san.so" in Path(f"/proc/{daemon.process.pid}/maps").read_text():
            pytest.skip("a sanitizer's shadow memory fits no cap")
        daemon.draw({}, lens(), "depth")
        cap_memory(daemon.process.pid, 256 * MIB)
        answers = []
        for _ in range(20):
            client = sockets.enter_context(Socket(daemon))
            for turn in range(5):
                answers.append(put(client, f"s{turn}", ballast(4) if turn % 2 else many))
                answers.append(client.ask("stream.start", scene=ballast(4), **DEPTH))
        refused = [refusal_of(answer) for answer in answers if "error" in answer]
        assert set(refused) == {503} and 8 <= len(answers) - len(refused) <= 20
        assert daemon.draw({"nodes": {"wall": panel(2)}}, lens(), "depth")["depth"].all()
