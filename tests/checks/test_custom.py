import json
import sqlite3
import tomllib

import pytest
from pydantic import ValidationError
from ruamel.yaml import YAML

from reviewapp.core.checks import Finding, load_check
from tests.support.shared import CHECKOUT

EXAMPLE = CHECKOUT / "examples" / "sql_check"
SETTINGS = YAML(typ="safe").load(EXAMPLE / "project.yaml")["claims"][0]["check"]
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(name, version, entries):
        folder = tmp_path / f"{name.replace('-', '_')}-{version}.dist-info"
        folder.mkdir()
        (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        lines = [f"{key} = {target}" for key, target in entries.items()]
        (folder / "entry_points.txt").write_text("\n".join(["[reviewapp.checks]", *lines]))
        monkeypatch.syspath_prepend(tmp_path)

    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    monkeypatch.syspath_prepend(EXAMPLE)
    install(project["name"], project["version"], project["entry-points"]["reviewapp.checks"])
    return install


def with_options(**options):
    return load_check(SETTINGS | {"options": SETTINGS["options"] | options})


def test_the_example_grades_its_records(install):
    check = load_check(SETTINGS)
    records = map(json.loads, (EXAMPLE / "records.jsonl").read_text().splitlines())
    assert [check.run(record).outcome for record in records] == ["PASS", "FAIL", "FAIL", "UNKNOWN"]
    assert check.implementation() == "reviewapp-sql-check 0.1.0"


@pytest.mark.parametrize(
    ("query", "options", "cause"),
    [
        ("DROP TABLE orders", {}, "not authorized"),
        ("ATTACH ':memory:' AS other", {}, "not authorized"),
        (ENDLESS.format("max(i)"), {}, "interrupted"),
        (ENDLESS.format("i"), {}, "more than 10,000 rows"),
        ("-- nothing", {}, "not a query"),
        (None, {}, "not a query"),
        ("SELECT DISTINCT customer FROM orders", {}, "returns 3 row(s)"),
        ("SELECT customer FROM orders ORDER BY id DESC", {"ordered": True}, "starting [('Cy',)"),
    ],
)
def test_queries_that_fail(install, query, options, cause):
    finding = with_options(**options).run({"output": query, "reference": "SELECT customer FROM orders"})
    assert finding.outcome == "FAIL"
    assert cause in finding.evidence


def test_setup_cannot_reach_the_disk(install, tmp_path):
    with pytest.raises(sqlite3.Error):
        with_options(setup=f"VACUUM INTO '{tmp_path}/copy.db'").run({"output": "SELECT 1", "reference": "SELECT 1"})
    assert not (tmp_path / "copy.db").exists()


@pytest.mark.parametrize(
    ("change", "entries", "message"),
    [
        ({"name": "json:loads"}, {}, "is installed; installed: .*same_rows"),
        ({"options": {}}, {}, "missing a required .*'setup'"),
        ({"options": {"setup": "", "sorted": True}}, {}, "unexpected keyword argument 'sorted'"),
        ({}, {"same_rows": "json:loads"}, "more than once"),
        ({"name": "broken"}, {"broken": "json:absent"}, "of other 1 cannot be loaded"),
    ],
)
def test_mistakes_are_refused_on_loading(install, change, entries, message):
    install("other", "1", entries)
    with pytest.raises(ValidationError, match=message):
        load_check(SETTINGS | change)


def test_a_function_must_return_a_finding_and_cannot_change_the_record(install, tmp_path):
    (tmp_path / "careless_checks.py").write_text(
        "from reviewapp.core.checks import Finding\n"
        "def take(record):\n    return Finding(record['output'].pop(), 'Taken.')\n"
    )
    install("careless", "1", {"take": "careless_checks:take"})
    check, record = load_check({"type": "custom", "name": "take"}), {"output": ["PASS"]}
    assert check.run(record) == check.run(record) == Finding("PASS", "Taken.")
    with pytest.raises(TypeError, match="must return a Finding"):
        check.run({"output": ["fine"]})
