"""A real S3 server on loopback, and a gateway before it that loses, holds or changes requests."""

import contextlib
import http.client
import http.server
import itertools
import os
import re
import shutil
import socket
import subprocess
import threading

import pytest
from harness import PATIENCE, ROOT, Daemon
from puppet import until

MINIO = shutil.which("minio", path=f"{ROOT}/build/minio/bin:{os.environ['PATH']}")
KEY = "only-for-tests"
NUMBERS = itertools.count()


class Minio:
    def __init__(self, folder):
        self.folder, self.process = folder, None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def start(self):
        """Also after `kill`, with what it held."""
        variables = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": KEY, "HOME": str(self.folder)}
        variables |= {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}
        command = [MINIO, "server", "--quiet", "--address", f"127.0.0.1:{self.port}"]
        command += [self.folder / "data"]
        self.process = subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL)
        until(lambda: self.call("PUT", "first")[0] in (200, 409) or self.process.poll() is not None)
        assert self.process.poll() is None

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def call(self, method, path, body=b""):
        """Returns the status and the body."""
        command = ["curl", "-s", "--noproxy", "*", "-X", method, "-w", "%{http_code}"]
        command += ["--aws-sigv4", "aws:amz:us-east-1:s3", "-u", f"{KEY}:{KEY}"]
        command += ["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
        command += ["--data-binary", "@-"] if body else []
        command += [f"http://127.0.0.1:{self.port}/{path}"]
        reply = subprocess.run(command, input=body, capture_output=True, check=False).stdout
        return int(reply[-3:]), reply[:-3]


@contextlib.contextmanager
def minio_server(folder):
    if not MINIO:
        pytest.skip("minio is not on PATH; scripts/test installs it where there is micromamba")
    server = Minio(folder)
    try:
        server.start()
        yield server
    finally:
        server.kill()


class Bucket:
    """An empty one. Its store has a prefix that needs escaping in a URL and in XML."""

    def __init__(self, server, folder):
        self.server, self.folder, self.name = server, folder, f"bucket-{next(NUMBERS)}"
        self.url = f"s3://{self.name}/R&D+é 1/farm"
        self.path = f"{self.name}/R%26D%2B%C3%A9%201/farm"
        assert server.call("PUT", self.name)[0] == 200

    def variables(self, port=None):
        kept = {k: v for k, v in os.environ.items() if not k.startswith("AWS_")}
        own = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": KEY, "no_proxy": "127.0.0.1"}
        return kept | own | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port or self.server.port}"}

    def daemon(self, gateway=None, **changes):
        """Each has a data directory of its own."""
        variables = self.variables(gateway and gateway.port) | changes
        cache = self.folder / f"cache-{next(NUMBERS)}"
        return Daemon(cache, "--workers=1", f"--store={self.url}", env=variables)

    def keys(self, folder):
        listing = self.server.call("GET", f"{self.name}?list-type=2")[1].decode()
        return re.findall(f"<Key>[^<]*/farm/{folder}/([^<]*)</Key>", listing)


class Gateway(http.server.ThreadingHTTPServer):
    """Use in a `with` block. `rule(request)` gives the reply, or None to hang up."""

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), GatewayRequest)
        self.target, self.port, self.rule = server.port, self.server_port, GatewayRequest.pass_on
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def once(self, method, part_of_path, rule):
        """Applies the rule to the next such request."""

        def choose(request):
            if request.command != method or part_of_path not in request.path:
                return request.pass_on()
            self.rule = GatewayRequest.pass_on
            return rule(request)

        self.rule = choose


class GatewayRequest(http.server.BaseHTTPRequestHandler):
    def pass_on(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.target, timeout=PATIENCE)
        with contextlib.closing(connection):
            connection.request(self.command, self.path, self.body, dict(self.headers))
            reply = connection.getresponse()
            return reply.status, dict(reply.headers), reply.read()

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if reply := self.server.rule(self):
            status, headers, body = reply
            self.send_response_only(status)
            headers.pop("Transfer-Encoding", None)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve  # noqa: N815

    def log_message(self, *_):
        pass
