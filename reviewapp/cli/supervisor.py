"""Running the web server, the worker and the scheduler as one."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection

from reviewapp.cli.output import tell
from reviewapp.core.errors import BadInput

GRACE_SECONDS = 4
# A process that dies sooner than this is not started again: it would only die again.
STARTUP_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise BadInput(f"cannot listen on {host}:{port} ({cause}); choose another --host or --port") from error


def local_address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _commands(listener: socket.socket, web_workers: int) -> dict[str, list[str]]:
    # -P keeps the user's working folder off the import path.
    python = [sys.executable, "-P", "-m"]
    gunicorn = [*python, "gunicorn", "--config=python:reviewapp.config.gunicorn"]
    celery = [*python, "celery", "--app=reviewapp.config.celery", "--quiet"]
    return {
        "web server": [*gunicorn, f"--bind=fd://{listener.fileno()}", f"--workers={web_workers}"],
        "worker": [*celery, "worker", "--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"],
        "scheduler": [*celery, "beat"],
    }


def supervise(listener: socket.socket, web_workers: int, on_ready: Callable[[], None]) -> None:
    """Returns on Ctrl-C or SIGTERM, with every process stopped."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stopping.set())
    commands = _commands(listener, web_workers)

    def start(name: str) -> subprocess.Popen[bytes]:
        sockets = [listener.fileno()] if name == "web server" else []
        return subprocess.Popen(commands[name], stdin=subprocess.DEVNULL, pass_fds=sockets)

    running = {name: start(name) for name in commands}
    started = dict.fromkeys(commands, time.monotonic())
    ready = False
    try:
        while not stopping.wait(0.5 if ready else 0.05):
            if not ready and (ready := _answers(local_address(listener))):
                on_ready()
            for name, process in running.items():
                if process.poll() is None or stopping.is_set():
                    continue
                if process.returncode > 0 and time.monotonic() - started[name] < STARTUP_SECONDS:
                    tell(f"Error: the {name} could not start.")
                    sys.exit(1)
                tell(f"The {name} stopped; starting it again.")
                running[name], started[name] = start(name), time.monotonic()
    finally:
        # It has no work to finish, and prints a traceback if a second signal follows the terminal's Ctrl-C.
        running["scheduler"].kill()
        _stop(list(running.values()))


def _answers(address: str) -> bool:
    connection = HTTPConnection(address, timeout=0.5)
    try:
        connection.request("GET", "/healthz", headers={"Host": "localhost"})
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    """A worker killed in mid-call loses nothing: its pending rows return when their lease lapses."""
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
        process.kill()
        process.wait()
