"""Claims that apply to each element of a list, and to pairs, from import to ruling."""

import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewapp.core.elements import sentences
from reviewapp.reviews.models import Decision, Label, Lease, Ruling
from tests.support.commands import ruling_form
from tests.support.judging import JUDGED, grade, outcomes

EACH = {"key": "supported", "question": "Is it supported?", "each": "output.statements"}
BETTER = {"key": "better", "kind": "pairwise", "question": "Which is better?"}


def statements(*texts, **fields):
    return {"id": "c1", "output": {"statements": list(texts)}, **fields}


def pairs(count, **fields):
    rival = {"system": "second", "output": "Theirs"}
    return [
        {"id": n, "input": f"Q{n}", "system": "first", "output": "Ours", "rival": rival, **fields} for n in range(count)
    ]


def prefer(text):
    return lambda shown_first: {"better": "A" if shown_first == text else "B"}


def final():
    return list(Decision.objects.order_by("candidate").values_list("final", flat=True))


def test_each_element_is_labelled_disputed_and_ruled_on_its_own(shop):
    shop.apply([EACH])
    shop.load([statements("Sky is blue.", "Grass is red.")])
    shop.queue()
    seat = shop.r1.next()
    assert seat["claims"][0]["elements"] == ["Sky is blue.", "Grass is red."]
    assert "needs a list of 2 answers" in shop.r1.submit(seat, {"supported": "PASS"}).text
    assert list(shop.r1.submit(seat, {"supported": ["PASS", "?"]}).json()["fields"]) == ["supported.2"]
    shop.r1.label_all({"supported": ["PASS", "PASS"]})
    shop.r2.label_all({"supported": ["PASS", {"value": "FAIL"}]})
    [dispute] = shop.lead.disputes()
    assert (dispute["element"], final()) == ("Grass is red.", ["HUMAN_REVIEW"])
    shop.lead.send(f"disputes/{dispute['id']}/", **ruling_form("supported.2", value="FAIL", rationale="It is green."))
    report = shop.report()["claims"]["supported"]
    assert (final(), report["pass_rate"]["value"], report["reviewers"]["agreement"]["n"]) == (["REJECT"], 0.5, 2)


def test_imported_verdicts_are_lists_in_element_order(shop):
    shop.apply([EACH])
    verdicts = {
        "grade": {"supported": {"old": ["PASS", "FAIL", "PASS"]}},
        "label": {"supported": {"a": ["PASS", None, "FAIL"]}},
    }
    assert shop.load([statements("a", "b", "c", **verdicts)])["added"] == 1
    assert shop.report()["claims"]["supported"]["graders"]["old"]["confusion"]["rows"] == [[1, 0], [1, 0]]
    assert shop.load([statements("a", "b", "c", **verdicts)])["unchanged"] == 1
    short = shop.jsonl([statements("a", "b", **verdicts)])
    assert "needs a list of 2 verdicts" in shop.refused("import", "shop", short)


def test_labels_stay_with_the_checklist_item_that_was_labelled(shop):
    shop.apply([EACH | {"each": "meta.checklist"}])
    record = {"id": "c1", "output": "Hello."}
    shop.load([record | {"meta": {"checklist": ["Greets", "Signs off"]}}])
    shop.queue("--overlap", 1)
    seat = shop.r1.next()
    shop.load([record | {"meta": {"checklist": ["Greets", "Apologises"]}}])
    shop.r1.submit(seat, {"supported": ["PASS", "FAIL"]})
    assert Label.objects.get(value="FAIL").subject.element == "Signs off"
    assert final() == ["HUMAN_REVIEW"]
    shop.load([record | {"meta": {"checklist": ["Greets", "Signs off"]}}])
    assert final() == ["REJECT"]


def test_check_runs_on_each_element_and_a_missing_list_is_never_a_pass(shop):
    check = {"type": "contains", "value_from": "element"}
    shop.apply([{"key": "mentions", "each": "meta.needed", "check": check}])
    lists = [
        {"needed": ["refund"]},
        {"needed": ["refund", "apology"]},
        {},
        {"needed": ["refund"] * 201},
        {"needed": []},
    ]
    shop.load([{"id": n, "output": "A refund.", "meta": meta} for n, meta in enumerate(lists)])
    shop.run("grade", "shop")
    assert final() == ["ACCEPT", "REJECT", "HUMAN_REVIEW", "HUMAN_REVIEW"]
    assert "no list to go through" in shop.r1.text("/p/shop/queues/incoming-mentions/review/")
    shop.r1.label_all({"mentions": ["PASS"]}, "incoming-mentions")
    assert final()[2:] == ["ACCEPT", "ACCEPT"]


def test_judge_is_asked_once_for_each_sentence(app, judge):
    def script(request):
        return json.dumps(
            {"reason": "", "verdict": "FAIL" if re.search(r"<<<element \w+>>>\\nBad", json.dumps(request)) else "PASS"}
        )

    judge.script = script
    app.apply([JUDGED | {"each": "output"}])
    app.load([{"output": "Good one. Bad one. Good again."}, {"output": 4}])
    grade(app)
    assert (outcomes(app), final()) == ({"PASS": 2, "FAIL": 1, "UNKNOWN": 1}, ["REJECT", "HUMAN_REVIEW"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Dr. Li paid $3.50, e.g. in cash. It worked [1]. Why?",
            ["Dr. Li paid $3.50, e.g. in cash.", "It worked [1].", "Why?"],
        ),
        ("Steps:\n1. Open it. [2] Wait.\n- Close it", ["Steps:", "Open it. [2]", "Wait.", "Close it"]),
        ("Some: 1. Snap it! 2. Go far. It costs 5. Yes.", ["Some: 1. Snap it!", "Go far.", "It costs 5.", "Yes."]),
        ("```\na. B.\n```\n---\n可以。不行！", ["```\na. B.\n```", "可以。", "不行！"]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


@given(st.text("aB .!?\n`-[]。"))
def test_sentences_keep_every_letter(text):
    assert re.sub("[^aB]", "", "".join(sentences(text))) == re.sub("[^aB]", "", text)


def test_pair_is_stored_in_the_records_terms_whichever_side_came_first(shop):
    shop.apply([BETTER])
    shop.load(pairs(20))
    assert "20 of 20 pairs" in shop.queue("--seed", 1).out
    assert set(shop.r1.label_all(prefer("Theirs"))) == set(shop.r2.label_all(prefer("Theirs"))) == {"Ours", "Theirs"}
    assert set(Label.objects.values_list("value", flat=True)) == {"B"}
    assert (shop.lead.disputes(), shop.report()["claims"]["better"]["sample"]["description"]) == ([], "all 20 pairs")


def test_quotes_corrections_and_rulings_follow_the_sides_as_shown(shop):
    shop.apply([BETTER])
    shop.load(pairs(12, label={"better": {"earlier": "A"}}))
    shop.queue("--seed", 1)
    while seat := shop.r1.next():
        side, source = ("A", "output") if seat["item"]["output"] == "Theirs" else ("B", "rival")
        shop.r1.submit(seat, {"better": "TIE"})
        shop.r1.correct(seat, {"better": {"value": side, "quote": "Theirs", "quoted_from": source}})
        assert re.search(rf'value="{side}"[^>]* checked', shop.r1.text(f"/p/shop/queues/q/review/?seat={seat['seat']}"))
    assert set(Label.objects.exclude(quote="").values_list("value", "quoted_from")) == {("B", "rival")}

    orders = set()
    for dispute in shop.lead.disputes():
        page = shop.lead.text(f"/p/shop/disputes/{dispute['id']}/")
        orders.add(side := "A" if page.index("Theirs") < page.index("Ours") else "B")
        assert f'data-quoted-from="{"output" if side == "A" else "rival"}"' in page
        shop.lead.send(f"disputes/{dispute['id']}/", **ruling_form("better", value=side, rationale="It is theirs."))
    assert (orders, Counter(Ruling.objects.values_list("value", flat=True))) == ({"A", "B"}, {"B": 12})


def test_both_sides_of_a_pair_are_withheld_and_seeing_either_costs_the_seat(shop):
    shop.apply([BETTER])
    shop.load(pairs(1))
    shop.queue()
    assert "2 candidates are left out" in shop.lead.text("/p/shop/candidates/")
    shop.r1.next()
    shop.lead.send(f"candidates/{Lease.objects.get().rival_id}/")
    assert shop.lead.next() is None


def test_pair_leaves_the_queue_when_either_side_is_replaced(shop):
    shop.apply([BETTER])
    shop.load(pairs(1))
    shop.queue()
    shop.load([{"id": 0, "input": "Q0", "system": "second", "output": "Revised"}])
    assert shop.r1.next() is None


def test_pairs_and_single_outputs_need_queues_of_their_own(shop):
    shop.apply([BETTER, {"key": "calm"}])
    shop.load(pairs(1))
    mixed = ("queue", "add", "shop", "q", "--purpose", "calibration", "--claim", "better", "--claim", "calm")
    assert "queue of their own" in shop.refused(*mixed)
    shop.queue()
    shop.queue("--claim", "better", name="pairs")
    assert ("rival" in shop.r1.next()["item"], "rival" in shop.r1.next("pairs")["item"]) == (False, True)
