"""The product as users run it: real processes, a real worker, and a database of its own."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg
import redis

from tests.support.commands import Commands, Ran

PASSWORD = "a password for tests"


def wait_until(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)
    return result


class Installation(Commands):
    def __init__(self, folder, command=(sys.executable, "-m", "reviewapp")):
        self.folder, self.command, self.home = folder, list(command), folder / "home"
        self.server_url = os.environ.get("TEST_DATABASE_URL", "")
        self.database = f"test_reviewapp_{uuid.uuid4().hex}"
        self.env = os.environ | {"REVIEWAPP_HOME": str(self.home)}
        self.processes = []
        if self.server_url:
            self._on_server(f"CREATE DATABASE {self.database}")
            self.env["DATABASE_URL"] = urlsplit(self.server_url)._replace(path=f"/{self.database}").geturl()
        if broker := os.environ.get("TEST_REDIS_URL"):
            number = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
            self.env["REDIS_URL"] = urlsplit(broker)._replace(path=f"/{number}").geturl()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self.processes:
            self.kill(process)
        if self.server_url:
            self._on_server(f"DROP DATABASE {self.database} WITH (FORCE)")

    def _on_server(self, statement):
        with psycopg.connect(self.server_url, autocommit=True) as connection:
            connection.execute(statement)

    def attempt(self, *arguments, stdin=""):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, cwd=self.folder, input=stdin, capture_output=True, text=True)
        return Ran(done.returncode, done.stdout, done.stderr)

    def start(self, *arguments):
        """In a process group of its own, as a shell would start it."""
        self.log = self.folder / f"process-{len(self.processes)}.log"
        with self.log.open("w") as log:
            command = [*self.command, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log, process_group=0)
        self.processes.append(process)
        return process

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def serve(self, command="serve"):
        self.server = self.start(command, "--port", 0)

        def address():
            assert self.server.poll() is None, self.log.read_text()
            return re.search(r"http://127\.0\.0\.1:\d+", self.log.read_text())

        self.url = wait_until(address, "the server is ready")[0]
        return self.url

    def children(self):
        """The server's processes, as {id: command line}."""
        listing = subprocess.run(["ps", "-A", "-ww", "-o", "pid=,pgid=,stat=,args="], capture_output=True, text=True)
        rows = (line.split(None, 3) for line in listing.stdout.splitlines())
        return {int(pid): args for pid, group, state, args in rows if int(group) == self.server.pid and state[0] != "Z"}

    def empty_broker(self):
        if self.env["REDIS_URL"]:
            redis.Redis.from_url(self.env["REDIS_URL"]).flushdb()
        for message in Path(self.home, "broker", "data_folder_in").glob("*"):
            message.unlink(missing_ok=True)

    def sql(self, query):
        embedded = self.home / "reviewapp.sqlite3"
        with closing(psycopg.connect(self.env["DATABASE_URL"]) if self.server_url else sqlite3.connect(embedded)) as db:
            return db.execute(query).fetchall()

    def count(self, table):
        return self.sql(f"SELECT COUNT(*) FROM {table}")[0][0]

    def add_user(self, name, role, project="shop"):
        self.run("user", "add", name, "--project", project, "--role", role, "--password-stdin", stdin=PASSWORD + "\n")

    def api(self, name):
        headers = {"Authorization": f"Bearer {self.run('token', name).out.strip()}"}
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=60, trust_env=False)
