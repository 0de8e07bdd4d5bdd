"""A daemon of the caller's own."""

from __future__ import annotations

import os
import secrets
import shutil
import subprocess
import tempfile
import threading
import weakref
from concurrent.futures import Future
from contextlib import ExitStack
from typing import IO

from .client import Client

_ANNOUNCEMENT = "listening on "
_STOP_SECONDS = 5
# These would replace the daemon's fresh token, or let others in.
_UNWANTED = ("FARFRAME_TOKEN_FILE", "FARFRAME_READ_TOKEN_FILE", "FARFRAME_READ_TOKEN")


class LocalClient(Client):
    """A client whose daemon stops when it is closed or collected, or when this process ends."""

    def __init__(self, url: str, token: str, pid: int, cleanup: ExitStack) -> None:
        super().__init__(url, token)
        self.pid = pid
        # Streams share the transport, so they keep the daemon alive too.
        self._stop = weakref.finalize(self._transport, _clean_up, cleanup, os.getpid())

    def close(self) -> None:
        super().close()
        self._stop()


def _clean_up(cleanup: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # not a forked copy, such as a data loader's worker
        cleanup.close()


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.terminate()
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()


def _start_sweeper(folder: str) -> subprocess.Popen[bytes]:
    """It removes the folder when its input ends, which the daemon holds: even after a crash."""
    command = ["/bin/sh", "-c", 'read -r _; command -p rm -rf -- "$0"', folder]
    silent = subprocess.DEVNULL
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=silent, stderr=silent, start_new_session=True
    )


def _spawn(
    command: list[str], token: str, lifeline: IO[bytes], log: IO[bytes]
) -> subprocess.Popen[bytes]:
    """Linux takes the thread that started a process for its parent, so that thread has to last."""
    started: Future[subprocess.Popen[bytes]] = Future()
    environment = {name: value for name, value in os.environ.items() if name not in _UNWANTED}

    def be_parent() -> None:
        try:
            process = subprocess.Popen(
                command,
                stdin=lifeline,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment | {"FARFRAME_TOKEN": token},
                start_new_session=True,  # Ctrl-C at a prompt is not meant for it
            )
        except Exception as failure:
            started.set_exception(failure)
        else:
            started.set_result(process)
            process.wait()

    threading.Thread(target=be_parent, name="farframed's parent", daemon=True).start()
    return started.result()


def _await_url(process: subprocess.Popen[bytes], log: IO[bytes]) -> str:
    assert process.stdout
    line = os.fsdecode(process.stdout.readline())
    if not line.startswith(_ANNOUNCEMENT):
        log.seek(0)
        raise RuntimeError(f"the daemon did not start: {log.read().decode(errors='replace')}")
    return line.removeprefix(_ANNOUNCEMENT).strip()


def local(
    *flags: str,
    data_dir: str | os.PathLike[str] | None = None,
    program: str | os.PathLike[str] | None = None,
) -> LocalClient:
    """Starts `program`, or the farframed on PATH, on a Unix socket and with the further `flags`.

    Without `data_dir`, uploads and scenes go to a temporary folder that is removed at the end.
    """
    program = program or "farframed"
    if not shutil.which(program):
        raise FileNotFoundError(f"cannot find {program}: add its folder to PATH, or pass program=")
    token = secrets.token_hex()
    command = [os.fspath(program), "--exit-with-parent", "--log-level=error"]
    with ExitStack() as cleanup:
        folder = tempfile.mkdtemp(prefix="farframe-")
        lifeline = cleanup.enter_context(_start_sweeper(folder)).stdin
        assert lifeline
        store = f"{folder}/store" if data_dir is None else os.fspath(data_dir)
        command += [f"--listen=unix:{folder}/socket", f"--data-dir={store}", *flags]
        log = cleanup.enter_context(tempfile.TemporaryFile())
        with lifeline:
            process = _spawn(command, token, lifeline, log)
        cleanup.callback(_stop, process)
        client = LocalClient(_await_url(process, log), token, process.pid, cleanup.pop_all())
    return client
