import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reviewapp.cases.models import Candidate, Content
from reviewapp.exchange.files import SourceFile
from reviewapp.grading.models import Grade
from reviewapp.projects.models import Member, Project
from reviewapp.reviews.models import Label
from tests.support.commands import records

TABLE = [
    ["id", "input", "output", "label.calm.a", "label.calm.b", "grade.calm.gpt-4.1"],
    ["007", "Où est mon colis, svp?", 'He said "soon";\nthen left.', "PASS", "PASS", "PASS"],
    ["7", "Hello", "None", "FAIL", "", "PASS"],
    ["8", "Hi", "", "FAIL", "FAIL", "FAIL"],
]
VERDICTS = {
    "grade": {"calm": {"old": "PASS"}},
    "label": {"calm": {"a": "PASS", "b": "FAIL"}},
    "final": {"calm": "FAIL"},
}


def counts(added=0, updated=0, unchanged=0):
    return {"added": added, "updated": updated, "unchanged": unchanged, "rejected": 0}


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def test_importing_again_adds_nothing(shop):
    assert shop.load(records(3, **VERDICTS)) == counts(added=3)
    before = shop.report()
    assert shop.load(records(3, **VERDICTS)) == counts(unchanged=3)
    assert shop.report() == before
    assert (Grade.objects.count(), Label.objects.count()) == (3, 6)


def test_imported_verdicts_count_at_once(shop):
    shop.load(records(3, **VERDICTS))
    report = shop.report()
    assert report["claims"]["calm"]["graders"]["old"]["confusion"]["rows"] == [[0, 0], [3, 0]]
    assert report["decisions"]["REJECT"] == report["automatic_decisions"]["HUMAN_REVIEW"] == 3


@pytest.mark.parametrize(
    "saved",
    [
        as_csv(TABLE, delimiter=";"),
        as_csv(TABLE, delimiter="\t").encode("utf-16"),
        as_csv(TABLE, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
        as_csv([["Review of July, first half"], [], *TABLE[:2], [""] * 6, *TABLE[2:], []]),
        "sep=|\n" + as_csv(TABLE, delimiter="|"),
        as_csv([[f" {name.upper()} " for name in TABLE[0]], *TABLE[1:]]),
        as_csv(TABLE).replace("PASS", " yes").replace("FAIL", "False"),
        as_csv([[*row, ""] for row in TABLE]),
    ],
    ids=["semicolons", "utf-16 tabs", "bom", "title", "sep line", "header case", "label spelling", "empty column"],
)
def test_a_table_saved_another_way_is_the_same_table(shop, saved):
    assert shop.load(shop.write("clean.csv", as_csv(TABLE))) == counts(added=3)
    assert shop.load(shop.write("other.csv", saved)) == counts(unchanged=3)


def test_table_text_is_kept_as_it_is(shop):
    shop.load(shop.write("t.csv", as_csv(TABLE)))
    assert [content.fields["output"] for content in Content.objects.order_by("id")] == [row[2] for row in TABLE[1:]]
    assert list(shop.report()["claims"]["calm"]["graders"]) == ["gpt-4.1"]


def test_other_encodings_are_asked_for_not_guessed(shop):
    path = shop.write("old.csv", as_csv(TABLE).encode("cp1252"))
    assert "--encoding" in shop.refused("import", "shop", path)
    shop.load(path, "--encoding", "cp1252")
    assert shop.load(shop.write("new.csv", as_csv(TABLE))) == counts(unchanged=3)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text(st.characters(codec="utf-8")), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_text_survives_a_table(tmp_path, outputs, separator):
    path = tmp_path / "t.csv"
    path.write_bytes(as_csv([["id", "output"], *enumerate(outputs)], delimiter=separator).encode())
    assert [row.values["output"] for row in SourceFile(path).rows(lambda cells: "output" in cells)] == outputs


def test_map_takes_jmespath_and_set_takes_constants(shop):
    document = {"data": [{"n": 0, "reply": {"choices": ["Hi"]}, "votes": [{"v": "fail", "why": "off_topic"}]}]}
    maps = ["id=n", "output=reply.choices[0]", "label.relevance.a=votes[0].v", "label.relevance.a.reason=votes[0].why"]
    options = ["--rows", "data", "--set", "system=bot", "--set", "tags.lang=en", *(f"--map={m}" for m in maps)]
    shop.load(shop.write("d.json", json.dumps(document)), *options)
    candidate, label = Candidate.objects.get(), Label.objects.get()
    assert (candidate.case.source_id, candidate.system, candidate.tags) == (0, "bot", {"lang": "en"})
    assert (candidate.content.fields, label.value, label.reason) == ({"output": "Hi"}, "FAIL", "off_topic")


@pytest.mark.parametrize("output", ["", None, 0, {"b": 1, "a": [None]}, "nul \x00 and emoji 🙂"])
def test_odd_outputs_are_valid_and_reach_the_reviewer_unchanged(shop, output):
    shop.load([{"output": output}])
    shop.queue()
    assert json.dumps(shop.r1.next()["item"]["output"]) == json.dumps(output)
    assert "Output to review" in shop.r1.text("/p/shop/queues/q/review/")


def test_output_defaults_to_the_last_assistant_text(shop):
    turns = [("user", "Hi"), ("assistant", [{"type": "text", "text": "Hello"}]), ("assistant", None), ("user", "Bye")]
    shop.load([{"trace": [{"role": role, "content": content} for role, content in turns]}])
    assert Content.objects.get().fields["output"] == "Hello"


def test_without_ids_every_distinct_output_is_kept_under_one_case(shop):
    rows = [{"input": "Hi", "output": output} for output in ("A", "B", "A")]
    assert shop.load(rows) == counts(added=2)
    assert shop.load([*rows, {"input": "Hi", "output": "C"}]) == counts(added=1, unchanged=2)
    assert Candidate.objects.values("case").distinct().count() == 1


def test_changed_output_is_a_revision_and_labels_stay_behind(shop):
    shop.load(records(2, **VERDICTS))
    assert shop.load([records(1)[0] | {"output": "Rewritten."}]) == counts(updated=1)
    report = shop.report()
    assert (report["candidates"], report["claims"]["calm"]["reviewers"]["agreement"]["n"]) == (2, 1)
    assert Label.objects.count() == 4
    assert shop.load(records(2, **VERDICTS)) == counts(updated=1, unchanged=1)
    assert shop.report()["claims"]["calm"]["reviewers"]["agreement"]["n"] == 2
    assert (Candidate.objects.count(), Label.objects.count()) == (3, 4)


def test_later_file_adds_verdicts_and_details_without_a_revision(shop):
    shop.load(records(2))
    assert shop.load(records(2, risk="High", time="14 July 2026 09:00", **VERDICTS)) == counts(updated=2)
    assert {(c.revision, c.risk, c.time.isoformat()) for c in Candidate.objects.all()} == {
        (1, "high", "2026-07-14T09:00:00+00:00")
    }
    assert shop.report()["decisions"]["REJECT"] == 2


def test_changed_verdict_is_a_correction(shop):
    for value in ("PASS", "FAIL", "PASS"):
        shop.load(records(1, grade={"calm": {"old": value}}))
        assert shop.report()["claims"]["calm"]["graders"]["old"]["outcomes"] == {value: 1}
    assert Grade.objects.count() == 3


def test_rows_far_apart_may_bring_labels_for_one_candidate(shop):
    rows = [*records(600, label={"calm": {"a": "PASS"}}), *records(1, label={"calm": {"b": "FAIL"}})]
    assert shop.load(rows, "--dry-run") == shop.load(rows) == counts(added=600)
    assert len(shop.lead.disputes()) == 1


def test_scores_and_raw_replies_become_outcomes(shop):
    given = [{"score": 0.8}, {"score": 0}, {"raw": "VERDICT: FAIL"}, {"raw": ""}, "error"]
    shop.load([{"output": n, "grade": {"calm": {"old": grade}}} for n, grade in enumerate(given)])
    assert shop.report()["claims"]["calm"]["graders"]["old"]["outcomes"] == {
        "PASS": 1,
        "FAIL": 2,
        "ABSTAIN": 1,
        "ERROR": 1,
    }


def test_second_imported_grader_leaves_the_claim_to_people_until_one_is_named(app):
    app.apply([{"key": "calm"}])
    app.load(records(2, grade={"calm": {"old": "PASS"}}))
    assert app.report()["decisions"]["ACCEPT"] == 2
    app.load(records(1, grade={"calm": {"new": "FAIL"}}))
    assert app.report()["decisions"]["HUMAN_REVIEW"] == 2
    app.apply([{"key": "calm", "decided_by": "new"}])
    assert app.report()["decisions"] == {"ACCEPT": 0, "REJECT": 1, "HUMAN_REVIEW": 1}


def test_import_creates_the_project_and_its_claims_and_says_so(app):
    rows = [
        {"output": n, "label": {"tone": {"a": tone}, "ok": {"a": "yes"}}} for n, tone in enumerate(["warm", "cold"])
    ]
    said = app.run("import", "shop", app.jsonl(rows)).err
    assert "New project shop." in said
    assert "New nominal claim tone, with the labels cold, warm." in said
    assert app.report()["claims"]["ok"]["pass_rate"]["value"] == 1


def test_dry_run_counts_and_stores_nothing(app):
    assert app.load(records(3, **VERDICTS), "--dry-run") == counts(added=3)
    assert not Project.objects.exists()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"input": "No output"}, "has no output"),
        (["a", "list"], "must be a JSON object"),
        ({"output": "x", "label": {"calm": {"a": "MAYBE"}}}, "label.calm.a: 'MAYBE' is not one of PASS, FAIL, UNKNOWN"),
        ({"output": "x", "label": {"calm": {"a": "ABSTAIN"}}}, "'ABSTAIN' is not one of"),
        ({"output": "x", "label": {"calm": "PASS"}}, "label.CLAIM.REVIEWER"),
        ({"output": "x", "label": {"relevance": {"a": {"value": "FAIL", "reason": "rude"}}}}, "not a reason code"),
        ({"output": "x", "grade": {"clam": {"old": "PASS"}}}, "no claim 'clam'"),
        ({"output": "x", "grade": {"calm": {"old": {"score": 7}}}}, "from 0 to 1"),
        ({"output": "x", "time": "03/04/2026"}, "more than one day"),
        ({"output": "x", "time": "soon"}, "is not a date"),
        ({"output": "x", "risk": "scary"}, "risk 'scary'"),
        ({"output": "x", "trace": "hello"}, "list of messages"),
        ({"output": "x", "evidence": [{"id": 1}]}, 'with "text"'),
        ({"output": "cut \ud83d"}, "surrogate"),
        ({"output": json.loads("[" * 70 + "]" * 70)}, "nested more than 64"),
        ({"output": "x", "rival": "y"}, "rival must be an object"),
        ({"id": "c0", "output": "Another answer."}, "also on"),
        (records(1, label={"calm": {"a": "FAIL"}})[0], "is FAIL here, but PASS on"),
    ],
)
def test_bad_row_is_named_and_nothing_changes(shop, bad, cause):
    members = Member.objects.count()
    message = shop.refused("import", "shop", shop.jsonl([*records(2, **VERDICTS), bad]))
    assert "records.jsonl, row 3: " in message
    assert cause in message
    assert (Candidate.objects.count(), Member.objects.count()) == (0, members)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("t.csv", "id,output\n1,a\n2,b,c\n", [], "t.csv, row 3: has 3 cells, but the header has 2"),
        ("t.csv", 'id,output\n1,a\n2,"b\n3,c\n', [], "t.csv, row 3: not valid CSV"),
        ("t.csv", "id,reply\n1,a\n", [], "('id', 'reply') holds the output"),
        ("t.csv", "output,Output\na,b\n", [], "more than one column is named output"),
        ("t.csv", "id,output\n1,a\n", ["--map", "input=promt"], "--map input=promt finds nothing in any row"),
        ("t.csv", "id,output\n1,a\n", ["--map", "question=id"], "'question' is not a field"),
        ("t.csv", "id,output,cost\n1,a,2\nTotal,,2\n", [], "t.csv, row 3: this looks like a row of totals"),
        ("t.csv", 'output,cost\na,"1,200"\n', [], "could be a decimal or thousands"),
        ("t.csv", "", [], "the file is empty"),
        ("t.jsonl", '{"output": 1}\n\n{"output": \n', [], "t.jsonl, row 3: not valid JSON"),
        ("t.json", '[{"output": 1},\n{]', [], "line 2"),
        ("t.json", "[" * 100_000, [], "nested too deeply"),
        ("t.jsonl", " " * 10_000_001, [], "longer than the limit"),
        ("t.pdf", "", [], "cannot read this format"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_file_is_named_and_no_project_is_made(app, name, content, options, message):
    assert message in app.refused("import", "shop", app.write(name, content), *options)
    assert not Project.objects.exists()


def test_several_files_are_one_import(shop):
    good, other = shop.write("a.csv", "id,output\n1,a\n"), shop.write("b.json", '[{"id": 2, "output": "b"}]')
    assert "missing.csv: No such file" in shop.refused("import", "shop", good, shop.folder / "missing.csv")
    assert shop.load(good, other) == counts(added=2)


def test_api_imports_the_same_records(shop):
    assert shop.lead.post("projects/shop/records", records(3, **VERDICTS)).json() == counts(added=3)
    assert shop.load(records(3, **VERDICTS)) == counts(unchanged=3)
    refused = shop.lead.post("projects/shop/records", [{"output": "new"}, {}])
    assert (refused.status_code, Candidate.objects.count()) == (400, 3)
    assert refused.json()["detail"].startswith("row 2: the record has no output")


def test_api_refuses_a_body_over_the_limit(shop, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    assert shop.lead.post("projects/shop/records", records(5)).status_code == 413


def test_either_kind_of_json_may_have_either_name(shop):
    shop.load(shop.write("lines.json", shop.jsonl(records(2)).read_text()))
    assert shop.load(shop.write("list.jsonl", json.dumps(records(2), indent=1))) == counts(unchanged=2)


@pytest.mark.parametrize(
    ("time", "cost"),
    [("14.07.2026", "1.200,5"), ("7/14/2026", "1,200.5"), ("1783987200", "1 200,5"), ("2026/07/14", " 1200,5")],
)
def test_dates_and_numbers_as_people_type_them(shop, time, cost):
    shop.load(shop.write("t.csv", as_csv([["output", "time", "cost", "Tags.Lang"], ["a", time, cost, " en"]])))
    candidate = Candidate.objects.get()
    assert (candidate.time.isoformat(), candidate.cost, candidate.tags) == (
        "2026-07-14T00:00:00+00:00",
        1200.5,
        {"lang": "en"},
    )
