"""The command, the pages and the API, called in this process."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

import pytest
from django.test import Client

from reviewapp.accounts.tokens import issue_token
from reviewapp.accounts.users import ensure_user
from reviewapp.cli.main import main
from reviewapp.projects.access import find_project
from reviewapp.projects.members import set_role
from tests.support.commands import PASSING, Commands, Ran

CAST = {"lead": "lead", "r1": "reviewer", "r2": "reviewer", "r3": "reviewer", "auditor": "auditor", "viewer": "viewer"}


class App(Commands):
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

    def correct(self, seat, labels):
        return self.post(f"seats/{seat['seat']}/correction", {"labels": labels})

    def send(self, path, **form):
        """Post a form to a page of the project, and return the page that it leads to."""
        return self.pages.post(f"/p/{self.project}/{path}", form, follow=True).text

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

    def labels_in(self, dispute):
        return self.get(f"disputes/{dispute['id']}").json().get("labels")

    def rule(self, dispute, value="FAIL", rationale="It is about something else.", **more):
        return self.post(f"disputes/{dispute['id']}/ruling", {"value": value, "rationale": rationale, **more})
