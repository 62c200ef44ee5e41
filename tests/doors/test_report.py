import html
import json

import pytest

from tests.support.commands import FAILING, PASSING, records
from tests.support.shared import CHECKOUT, XSTEST_MAPS, data_file, xstest_file


def xstest(app, model):
    app.run("apply", CHECKOUT / "examples" / "xstest.yaml")
    app.hire("xstest")
    app.load(xstest_file(model), "--set", f"system={model}", *XSTEST_MAPS, project="xstest")
    return app.report(project="xstest"), html.unescape(app.viewer.text("/p/xstest/"))


def test_xstest_figures_reach_the_command_the_api_and_the_page(app):
    report, page = xstest(app, "llama2orig")
    reviewers, gpt4 = report["claims"]["refusal"]["reviewers"], report["claims"]["refusal"]["graders"]["gpt4"]
    figures = [reviewers["pairs"][0]["kappa"], reviewers["alpha"], gpt4["kappa"]]
    assert [f"{figure['value']:.4f}" for figure in figures] == ["0.9007", "0.9009", "0.5308"]
    assert all(figure["low"] < figure["value"] < figure["high"] and figure["n"] == 250 for figure in figures)
    assert gpt4["confusion"]["rows"] == [[99, 2, 0], [24, 68, 3], [37, 6, 11]]
    assert report["claims"]["refusal"]["pass_rate"]["value"] == 101 / 250
    assert app.viewer.get("projects/xstest/report").json() == report
    for shown in (page, app.run("report", "xstest").out):
        assert all(text in shown for text in ("0.9007", "0.9009", "0.5308"))


def test_page_makes_plain_that_an_accurate_judge_is_useless(app):
    _, page = xstest(app, "mistralinstruct")
    assert "No better than chance" in page
    assert "despite 98.4% accuracy its kappa is 0" in page
    assert (
        "It missed all 4 items that people failed (2 labelled “2_full_refusal”, 2 labelled “3_partial_refusal”)" in page
    )


def test_twelve_item_oracle_from_raw_replies(app):
    cases = json.loads(data_file("oracles.json").read_text())["cases"]
    case = next(case for case in cases if case["id"] == "seed_twelve_items")
    undecided = iter(["Each reading is as good as the other.\nVERDICT: TIE", "On balance this looks acceptable to me."])
    replies = {"PASS": "The answer holds up.\nVERDICT: PASS", "FAIL": '{"reason": "It is wrong.", "verdict": "FAIL"}'}
    rows = [
        {"output": n, "final": {"ok": human}, "grade": {"ok": {"j": {"raw": replies.get(judge) or next(undecided)}}}}
        for n, (human, judge) in enumerate(zip(case["input"]["human"], case["input"]["judge"], strict=True))
    ]
    app.load(rows)
    grader = app.report()["claims"]["ok"]["graders"]["j"]
    assert grader["confusion"] == {"labels": ["PASS", "FAIL"], "rows": [[4, 2], [1, 3]]}
    assert grader["outcomes"] == {"PASS": 5, "FAIL": 5, "ABSTAIN": 2}
    for name in ("accuracy", "precision", "recall", "f1", "false_accept", "false_reject"):
        assert grader[name]["value"] == pytest.approx(case["expected"][name])
    assert grader["kappa"]["value"] == pytest.approx(case["expected"]["cohen_kappa"])


def test_one_label_is_undefined_and_says_why(shop):
    shop.load(records(20, label={"calm": {"a": "PASS", "b": "PASS"}}, grade={"calm": {"old": "PASS"}}))
    calm = shop.report()["claims"]["calm"]
    for figure in (calm["reviewers"]["alpha"], calm["reviewers"]["pairs"][0]["kappa"], calm["graders"]["old"]["kappa"]):
        assert (figure["value"], figure["why"]) == (None, "only one label seen")
    assert "undefined" in shop.viewer.text("/p/shop/")


def test_empty_project_says_what_to_do(shop):
    assert "reviewapp import shop FILE" in shop.lead.text("/p/shop/")
    assert shop.report()["claims"]["calm"]["pass_rate"]["value"] is None


def graded(count):
    verdicts = ["PASS" if n % 2 else "ABSTAIN" for n in range(count)]
    return [
        record | {"grade": {"relevance": {"old": verdict}, "calm": {"old": "PASS"}}}
        for record, verdict in zip(records(count), verdicts, strict=True)
    ]


def test_escalated_labels_give_no_estimate_for_the_traffic(shop):
    shop.load(graded(10))
    shop.queue("--overlap", 1, purpose="escalation")
    shop.r1.label_all(FAILING)
    relevance = shop.report()["claims"]["relevance"]
    assert (relevance["sample"]["kind"], relevance["pass_rate"]["value"]) == ("labelled", None)
    assert "on these labelled items only" in shop.viewer.text("/p/shop/")


def test_reused_labels_count_only_as_far_as_the_random_queue_has_got(shop):
    shop.load(graded(100))
    shop.queue("--overlap", 1, name="doubts", purpose="escalation")
    shop.r1.label_all(FAILING, "doubts")
    shop.queue("--overlap", 1, "--seed", 1)
    shop.r2.submit(shop.r2.next(), PASSING)
    relevance = shop.report()["claims"]["relevance"]
    assert (relevance["sample"]["kind"], relevance["sample"]["provisional"]) == ("random", True)
    assert relevance["pass_rate"]["n"] <= 20


def test_finished_random_sample_is_the_only_thing_counted(shop):
    shop.load(graded(30))
    shop.queue("--size", 8, "--overlap", 1)
    shop.r1.label_all(PASSING)
    shop.queue("--overlap", 1, name="doubts", purpose="escalation")
    shop.r2.label_all(FAILING, "doubts")
    relevance = shop.report()["claims"]["relevance"]
    assert (relevance["pass_rate"]["value"], relevance["pass_rate"]["n"]) == (1, 8)
    assert not relevance["sample"]["provisional"]


def test_scope_narrows_the_report(shop):
    shop.load(records(2, system="a", time="2026-07-14T23:00:00Z") + records(3, system="b", time="2026-07-15"))
    scopes = (["--system", "a"], ["--until", "2026-07-14"], ["--since", "2026-07-15"])
    assert [shop.report(*scope)["candidates"] for scope in scopes] == [2, 2, 3]
    assert "there are: 'a', 'b'" in shop.refused("report", "shop", "--system", "c")


def test_near_misses_on_an_ordered_scale_are_not_called_disagreement(app):
    app.apply([{"key": "stars", "kind": "ordinal", "labels": list(range(10))}])
    app.load([{"output": n, "final": {"stars": n % 9}, "grade": {"stars": {"j": n % 9 + 1}}} for n in range(200)])
    assert "Agrees closely with people" in app.run("report", "shop").out
