"""The command, the pages and the API, called in this process."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

import pytest
from django.test import Client

from reviewapp.accounts.tokens import issue_token
from reviewapp.accounts.users import ensure_user
from reviewapp.cli.main import main
from reviewapp.projects.access import find_project
from reviewapp.projects.members import set_role

RUBRIC = [
    {"key": "relevance", "question": "Does the reply answer the question?", "reasons": ["off_topic", "incomplete"]},
    {"key": "calm", "question": "Is the reply calm?"},
]
PASSING = {"relevance": {"value": "PASS"}, "calm": {"value": "PASS"}}
FAILING = PASSING | {"relevance": {"value": "FAIL", "reason": "off_topic"}}
CAST = {"lead": "lead", "r1": "reviewer", "r2": "reviewer", "r3": "reviewer", "auditor": "auditor", "viewer": "viewer"}


def records(count, **fields):
    return [{"id": f"c{n}", "input": f"Question {n}?", "output": f"Answer {n}.", **fields} for n in range(count)]


@dataclass
class Ran:
    code: int
    out: str
    err: str


class Files:
    """What both kinds of installation do through the command. Subclasses give `folder` and `attempt`."""

    def run(self, *arguments, **options):
        ran = self.attempt(*arguments, **options)
        assert ran.code == 0, ran.err
        return ran

    def refused(self, *arguments):
        ran = self.attempt(*arguments)
        assert (ran.code, ran.out) == (2, ""), ran
        return ran.err

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def jsonl(self, rows):
        return self.write("records.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    def project_file(self, claims=RUBRIC, project="shop"):
        return self.write("project.yaml", json.dumps({"project": project, "claims": claims}))

    def apply(self, claims=RUBRIC, project="shop"):
        return self.run("apply", self.project_file(claims, project))

    def load(self, rows, *options, project="shop"):
        source = self.jsonl(rows) if isinstance(rows, list) else rows
        return json.loads(self.run("import", project, source, *options, "--json").out)

    def queue(self, *options, name="q", purpose="calibration", project="shop"):
        return self.run("queue", "add", project, name, "--purpose", purpose, *options)

    def endpoint(self, judge, *options):
        return self.run("endpoint", "add", "local", "--api", "openai", "--url", judge.url, *options)

    def report(self, *options, project="shop"):
        return json.loads(self.run("report", project, "--json", *options).out)


class App(Files):
    def __init__(self, folder):
        self.folder = folder

    def attempt(self, *arguments, stdin=""):
        out, err = io.StringIO(), io.StringIO()
        process = patch.multiple(sys, argv=["reviewapp", *map(str, arguments)], stdin=io.StringIO(stdin))
        with process, redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code or 0, out.getvalue(), err.getvalue())

    def hire(self, project="shop"):
        for name, role in CAST.items():
            setattr(self, name, Person(name, role, project))


class Person:
    def __init__(self, name, role, project):
        self.user, self.project = ensure_user(name), project
        set_role(find_project(project), self.user, role)
        self.pages = Client()
        self.pages.force_login(self.user)
        self.api = Client(headers={"Authorization": f"Bearer {issue_token(self.user)}"})

    def get(self, path):
        return self.api.get(f"/api/v1/{path}")

    def post(self, path, body=None):
        return self.api.post(f"/api/v1/{path}", json.dumps(body or {}), content_type="application/json")

    def text(self, path):
        response = self.pages.get(path)
        assert response.status_code == 200, response
        return response.text

    def next(self, queue="q"):
        response = self.post(f"projects/{self.project}/queues/{queue}/next")
        assert response.status_code in (200, 204), response.text
        return response.json() if response.status_code == 200 else None

    def submit(self, seat, labels=PASSING):
        return self.post(f"seats/{seat['seat']}/labels", {"labels": labels})

    def label_all(self, labels=PASSING, queue="q"):
        """Returns the outputs, in the order in which they came."""
        outputs = []
        while seat := self.next(queue):
            outputs.append(seat["item"]["output"])
            response = self.submit(seat, labels(outputs[-1]) if callable(labels) else labels)
            assert response.status_code == 201, response.text
        return outputs

    def disputes(self):
        return self.get(f"projects/{self.project}/disputes").json()["results"]

    def rule(self, dispute, value="FAIL", rationale="It is about something else.", **more):
        return self.post(f"disputes/{dispute['id']}/ruling", {"value": value, "rationale": rationale, **more})
