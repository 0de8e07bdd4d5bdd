"""The daemon as a process: options, shutdown, logs and metrics."""

import fcntl
import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import IncompleteRead

import pytest
from harness import BIN, PATIENCE, ROOT, Daemon
from prometheus_client.parser import text_string_to_metric_families
from puppet import Theatre, is_running, job, metric, until, view
from sockets import Connection, Socket, head, rpc


def run(*flags, **variables):
    command = [BIN / "farframed", *flags]
    environment = os.environ | variables
    return subprocess.run(
        command, capture_output=True, text=True, env=environment, timeout=PATIENCE
    )


def test_help_manual_completion_and_docs_have_every_option():
    flags = set(re.findall(r"^  (--[a-z-]+)", run("--help").stdout, re.M))
    manual = run("--manual").stdout.replace("\\-", "-")
    docs = (ROOT / "docs/operations.md").read_text()
    assert len(flags) > 40 and [f for f in flags if f not in manual or f"`{f}" not in docs] == []

    def complete(word, previous):
        script = f'{run("--completion").stdout}_farframed x "$1" "$2"; echo "${{COMPREPLY[@]}}"'
        return set(subprocess.check_output(["bash", "-c", script, "", word, previous]).split())

    assert complete("--", "x") == {flag.encode() for flag in flags}
    assert complete("w", "--log-level") == {b"warning"} and complete("", "--workers") == set()


@pytest.mark.parametrize(
    "flags, variables, status, words",
    [
        (["--wokers=1"], {}, 2, "--workers"),
        (["--workers"], {}, 2, "needs a value"),
        (["--max-views", "-1"], {}, 2, "--max-views"),
        (["--max-views=0"], {}, 2, "positive"),
        (["--idle-timeout=soon"], {}, 2, "soon"),
        ([], {"FARFRAME_MAX_NODES": "1.5"}, 2, "FARFRAME_MAX_NODES"),
        (["--log-level=loud"], {}, 2, "loud"),
        (["--listen=7373"], {}, 1, "HOST:PORT"),
        (["--listen=0.0.0.0:0"], {}, 1, "--insecure"),
        (["--token-file=/nowhere/token"], {}, 1, "/nowhere/token"),
        ([], {"FARFRAME_TOKEN": " "}, 1, "empty"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, flags, variables, status, words):
    result = run(f"--data-dir={tmp_path}", "--listen=127.0.0.1:0", *flags, **variables)
    assert (result.returncode, result.stdout) == (status, "") and words in result.stderr


def test_a_port_in_use_is_named(ff, tmp_path):
    result = run(f"--data-dir={tmp_path}", f"--listen=127.0.0.1:{ff.port}")
    assert result.returncode == 1 and f"{ff.port}: address already in use" in result.stderr


def test_variables_set_options_and_flags_win(tmp_path):
    variables = {
        "FARFRAME_MAX_VIEWS": "5",
        "FARFRAME_MAX_JSON_BYTES": "2MiB",
        "FARFRAME_WORKERS": "1",
        "FARFRAME_ALLOW_HOST": "one.test, two.test",
    }
    with Daemon(tmp_path, "--max-views", "6", env=os.environ | variables) as daemon:
        info = daemon.request("GET", "/v1/info", headers={"Host": "two.test:80"}).json()
    assert (info["limits"]["views"], info["limits"]["json_bytes"]) == (6, 2 << 20)
    assert len(info["workers"]) == 1


def test_sigterm_finishes_running_work_and_refuses_new_work(tmp_path):
    with Theatre(tmp_path) as daemon, Socket(daemon) as busy, Socket(daemon) as watching:
        watching.call("stream.start", **job(view(9)))
        watching.frame()
        pending = daemon.start(job(view(1, "wait"), view(2)))
        busy.post(rpc("render", 1, **job(view(3, "wait"))))
        until(lambda: metric(daemon, "queued_requests") == 2)
        with Connection(daemon):
            daemon.process.terminate()
            assert watching.close_code() == 1001
            assert daemon.request("GET", "/readyz").problem(503)
            assert daemon.request("GET", "/healthz").status == 200
            assert daemon.request("POST", "/v1/render", job(view(4))).headers["Retry-After"]
            daemon.go()
            assert pending.marks() == [1, 2]
            assert busy.text()["result"] == {"views": 1} and busy.close_code() == 1001
            assert daemon.process.wait(PATIENCE) == 0


def test_during_the_drain_delay_only_readiness_fails_and_a_second_signal_ends_it(tmp_path):
    with Theatre(tmp_path, "--drain-delay=1000") as daemon:
        daemon.process.send_signal(signal.SIGINT)
        until(lambda: daemon.request("GET", "/readyz").status == 503)
        assert daemon.play(job(view(1))) == [1]


def test_the_drain_timeout_ends_whatever_is_left(tmp_path):
    with Theatre(tmp_path, "--drain-timeout=0.1") as daemon, Socket(daemon) as client:
        client.call("stream.start", **job(view(1, "wait")))
        client.post(rpc("render", 9, **job(view(2))))
        pending = daemon.start(job(view(3)))
        with Connection(daemon, head("POST /v1/assets", "Content-Length: 9") + b"half"):
            until(lambda: metric(daemon, "queued_requests") + metric(daemon, "uploads") == 4)
            daemon.process.terminate()
            assert daemon.process.wait(PATIENCE) == 0
        pending.hang_up()


def test_it_can_end_with_its_parent_but_not_with_a_thread_of_that(tmp_path):
    with ThreadPoolExecutor(1) as thread:
        daemon = thread.submit(Theatre, tmp_path, "--exit-with-parent").result()
    with daemon:
        assert daemon.play(job(view(1))) == [1] and daemon.request("GET", "/readyz").ok()
    parent = (
        "import subprocess, sys; child = subprocess.Popen(sys.argv[1:], stdout=-1);"
        "child.stdout.readline(); print(child.pid)"
    )
    flags = ["--exit-with-parent", "--listen=127.0.0.1:0", f"--data-dir={daemon.data_dir}"]
    command = [sys.executable, "-c", parent, BIN / "farframed", "--private", *flags]
    pid = int(subprocess.check_output(command))
    until(lambda: not is_running(pid))


def test_logs_are_json_lines_in_which_users_text_stays_text(tmp_path):
    nasty = '/%0A{"level":"x"}%1B%FF%0D%0AX-Injected:%201'
    with open(tmp_path / "stderr", "w") as log, Theatre(tmp_path, stderr=log) as daemon:
        named = daemon.request("GET", "/v1/info", headers={"X-Request-Id": "proxy-7"})
        refused = daemon.request("GET", nasty, headers={"X-Request-Id": 'a"b'})
        daemon.request("GET", "/healthz")
    assert named.headers["X-Request-Id"] == "proxy-7" and "X-Injected" not in refused.headers
    lines = [json.loads(line) for line in (tmp_path / "stderr").read_text().splitlines()]
    requests = {line["request_id"]: line for line in lines if line["message"] == "request"}
    assert requests.keys() == {"proxy-7", refused.headers["X-Request-Id"]}
    assert requests["proxy-7"]["sent_bytes"] == len(named.body)
    line = requests[refused.headers["X-Request-Id"]]
    assert (line["status"], line["code"]) == (404, "not_found") and line["path"].startswith("/\n{")


def test_the_log_tells_a_reply_that_failed_midway_from_a_client_that_left(tmp_path):
    with open(tmp_path / "stderr", "w") as log, Theatre(tmp_path, stderr=log) as daemon:
        with pytest.raises((ConnectionResetError, IncompleteRead)):
            daemon.request("POST", "/v1/render", job(view(1), view(2, "refuse")))
        pending = daemon.start(job(view(3, "wait")))
        daemon.worker_of(3)
        pending.hang_up()
    lines = [json.loads(line) for line in (tmp_path / "stderr").read_text().splitlines()]
    assert [line["status"] for line in lines if line["message"] == "request"] == [422, 499]


def test_a_value_that_fits_its_second_form_leaves_no_error_in_the_log(tmp_path):
    with open(tmp_path / "stderr", "w") as log, Theatre(tmp_path, stderr=log) as daemon:
        daemon.request(
            "POST", "/v1/render", job(view(1)) | {"effects": {"background": "#102030"}}
        ).ok()
    assert '"code"' not in (tmp_path / "stderr").read_text()


def test_a_log_that_nobody_reads_stops_nothing(tmp_path):
    with Theatre(tmp_path, stderr=subprocess.PIPE) as daemon, daemon.process.stderr as log:
        count = fcntl.fcntl(log, fcntl.F_GETPIPE_SZ) // 100
        with Connection(daemon) as client:
            for _ in range(count):
                client.send(head("GET /v1/info")).reply().ok()
        assert metric(daemon, "log_lines_dropped_total") > 0


def test_metrics_parse_count_requests_and_are_all_documented(ff):
    def scrape():
        text = ff.request("GET", "/metrics").body.decode()
        assert "private-name" not in text
        samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
        return text, {(sample.name, *sample.labels.values()): sample.value for sample in samples}

    missed = ("farframe_http_requests_total", "getScene", "404")
    drawn = ("farframe_stage_seconds_count", "render")
    _, before = scrape()
    ff.request("GET", "/v1/scenes/private-name")
    ff.request("POST", "/v1/render", job(view(1), view(2))).ok()
    text, after = scrape()
    assert (after[missed] - before.get(missed, 0), after[drawn] - before[drawn]) == (1, 2)
    docs = (ROOT / "docs/operations.md").read_text()
    assert [n for n in re.findall(r"# TYPE farframe_(\w+)", text) if f"`{n}`" not in docs] == []
