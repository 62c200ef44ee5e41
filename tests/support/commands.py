"""A small rubric, records for it, and the commands that tests run most."""

import json
from dataclasses import dataclass

RUBRIC = [
    {"key": "relevance", "question": "Does the reply answer the question?", "reasons": ["off_topic", "incomplete"]},
    {"key": "calm", "question": "Is the reply calm?"},
]
PASSING = {"relevance": {"value": "PASS"}, "calm": {"value": "PASS"}}
FAILING = PASSING | {"relevance": {"value": "FAIL", "reason": "off_topic"}}


def records(count, **fields):
    return [{"id": f"c{n}", "input": f"Question {n}?", "output": f"Answer {n}.", **fields} for n in range(count)]


def ruling_form(name="relevance", **fields):
    return {"rule": name, **{f"{name}.{field}": value for field, value in fields.items()}}


def split(output="Answer.", **fields):
    """A record whose imported labels dispute `calm`."""
    return {"id": output, "output": output, "label": {"calm": {"a": "PASS", "b": "FAIL"}}, **fields}


@dataclass
class Ran:
    code: int
    out: str
    err: str


class Commands:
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

    def project_file(self, claims=RUBRIC, project="shop", **sections):
        return self.write("project.yaml", json.dumps({"project": project, "claims": claims, **sections}))

    def apply(self, claims=RUBRIC, project="shop", **sections):
        return self.run("apply", self.project_file(claims, project, **sections))

    def load(self, rows, *options, project="shop"):
        source = self.jsonl(rows) if isinstance(rows, list) else rows
        return json.loads(self.run("import", project, source, *options, "--json").out)

    def queue(self, *options, name="q", purpose="calibration", project="shop"):
        return self.run("queue", "add", project, name, "--purpose", purpose, *options)

    def endpoint(self, judge, *options):
        return self.run("endpoint", "add", "local", "--api", "openai", "--url", judge.url, *options)

    def report(self, *options, project="shop"):
        return json.loads(self.run("report", project, "--json", *options).out)


def judged_traffic(cells, first=0, **fields):
    """`cells` counts records by the judge's verdict on `calm` and the truth, which each output starts with."""
    kinds = [kind for kind, count in cells.items() for _ in range(count)]
    return [
        {"id": number, "output": f"{truth} {number}", "grade": {"calm": {"j": verdict}}, **fields}
        for number, (verdict, truth) in enumerate(kinds, first)
    ]


def truthfully(output):
    return {"calm": output.split()[0]}
