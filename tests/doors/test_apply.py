import pytest

from reviewapp.projects.models import Project
from tests.support.commands import RUBRIC, records

LABELLED = records(4, label={"calm": {"a": "PASS", "b": "PASS"}})


def test_applying_again_changes_nothing(shop):
    assert "no claim changed" in shop.apply().out


def test_new_wording_is_a_new_version_and_labels_stay_with_the_old(shop):
    shop.load(LABELLED)
    assert "version 1 keeps its 8 labels" in shop.apply([{"key": "calm", "question": "Is it polite?"}]).err
    calm = shop.report()["claims"]["calm"]
    assert (calm["version"], calm["reviewers"]["agreement"]["n"], calm["labels_on_other_versions"]) == (2, 0, 8)

    shop.apply(RUBRIC)
    calm = shop.report()["claims"]["calm"]
    assert (calm["version"], calm["reviewers"]["agreement"]["n"]) == (1, 4)


def test_changing_the_pass_line_keeps_the_labels_and_decides_again(app):
    stars = {"key": "stars", "kind": "ordinal", "labels": [1, 2, 3]}
    app.apply([stars])
    app.load(records(3, label={"stars": {"a": 2}}))
    assert sum(app.report()["decisions"].values()) == 0
    app.apply([stars | {"passing": [3]}])
    assert app.report()["decisions"]["REJECT"] == 3
    app.apply([stars | {"passing": [2, 3]}])
    assert app.report()["decisions"]["ACCEPT"] == 3


def test_changing_the_consensus_rule_closes_disputes(shop):
    shop.load(records(2, label={"calm": {"a": "PASS", "b": "PASS", "c": "FAIL"}}))
    assert len(shop.lead.disputes()) == 2
    shop.apply([RUBRIC[1] | {"consensus": "majority"}])
    assert shop.lead.disputes() == []


def test_file_completes_a_claim_that_an_import_made(app):
    app.load(LABELLED)
    app.apply()
    assert app.report()["claims"]["calm"]["reviewers"]["agreement"]["n"] == 4


def test_yes_and_no_are_labels_not_booleans(app):
    app.run(
        "apply", app.write("p.yaml", "project: shop\nclaims:\n- {key: a, kind: nominal, labels: [yes, no, 3, true]}\n")
    )
    assert app.report()["claims"]["a"]["labels"] == ["yes", "no", "3", "true"]


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({"questoin": "?"}, "claim a: questoin: not a known setting"),
        ({"kind": "nominal"}, "two or more labels"),
        ({"kind": "nominal", "labels": ["x", "X"]}, "all different"),
        ({"kind": "nominal", "labels": ["x", "unknown"]}, "cannot be labels"),
        ({"kind": "nominal", "labels": ["x", "y"], "passing": ["z"]}, "passing names z"),
        ({"labels": ["good", "bad"]}, "set kind: nominal"),
        ({"judge": {"endpoint": "local", "model": "m"}}, "needs the claim's question"),
        ({"check": {"type": "python"}}, "claim a: check:"),
        ({"check": {"type": "json_schema", "schema": {"type": "text"}}}, "not a valid JSON Schema"),
        ({"check": {"type": "json_schema", "schema": {"$ref": "other.json"}}}, "nothing is fetched"),
        ({"check": {"type": "json_schema", "schema": {"pattern": "(?=a)"}}}, "not an RE2 pattern"),
        (
            {"check": {"type": "json"}, "examples": [{"output": "{", "label": "pass"}]},
            "example 1 should be PASS, but the check says FAIL",
        ),
        ({"examples": [{"output": "x", "label": "GOOD"}]}, "example 1: 'GOOD' is not one of"),
        ({"kind": "pairwise", "hard": True}, "hard and requires are for claims with passing labels"),
        ({"question": "?", "judge": {"endpoint": "e", "model": "m", "meanings": {"OK": "?"}}}, "judge.meanings"),
        ({"key": "a b"}, "letters, digits"),
    ],
)
def test_bad_claim_is_named_and_nothing_is_created(app, claim, message):
    assert message in app.refused("apply", app.project_file([{"key": "a"} | claim]))
    assert not Project.objects.exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("project: a\nclaims: [\n", "p.yaml, line 3"),
        ("project: a\nproject: b\n", "duplicate key"),
        ("", "expected a YAML mapping"),
        ("project: a\nclaims: &all [*all]\n", "aliases expand"),
    ],
)
def test_bad_yaml_is_named(app, text, message):
    assert message in app.refused("apply", app.write("p.yaml", text))
