import pytest

from reviewapp.reviews.models import Ruling
from tests.support.commands import FAILING, PASSING, records, ruling_form


@pytest.fixture
def dispute(shop):
    grades = {"relevance": {"old": "PASS"}, "calm": {"old": "PASS"}}
    shop.load(records(1, evidence=[{"id": "d1", "text": "Returns take 14 days."}], grade=grades))
    shop.queue()
    shop.r1.label_all(PASSING)
    shop.r2.label_all(PASSING | {"relevance": FAILING["relevance"] | {"note": "It talks of shipping."}})
    [only] = shop.lead.disputes()
    return only


def test_lead_sees_the_evidence_and_both_labels_without_names(shop, dispute):
    assert dispute["claim"] == "relevance"
    assert [label["reviewer"] for label in shop.lead.labels_in(dispute)] == ["Reviewer 1", "Reviewer 2"]
    assert {label["value"] for label in shop.lead.labels_in(dispute)} == {"PASS", "FAIL"}
    page = shop.lead.text(f"/p/shop/disputes/{dispute['id']}/")
    assert all(text in page for text in ("Returns take 14 days.", "It talks of shipping.", "Off topic"))


def test_ruling_becomes_the_reference_and_leaves_agreement_alone(shop, dispute):
    before = shop.report()
    assert before["decisions"]["HUMAN_REVIEW"] == before["automatic_decisions"]["ACCEPT"] == 1
    assert before["claims"]["relevance"]["sample"]["provisional"]
    assert before["claims"]["relevance"]["graders"]["old"]["accuracy"]["n"] == 0

    assert shop.lead.rule(dispute, cause="reviewer_slip").status_code == 201
    after = shop.report()
    assert after["decisions"]["REJECT"] == after["automatic_decisions"]["ACCEPT"] == 1
    assert after["claims"]["relevance"]["graders"]["old"]["false_accept"]["value"] == 1
    was, now = (report["claims"]["relevance"]["reviewers"] for report in (before, after))
    assert [person["with_rulings"]["agreement"]["value"] for person in now["each"]] == [0, 1]
    assert now | {"each": None} == was | {"each": None}
    assert shop.lead.disputes() == []


@pytest.mark.parametrize(
    ("field", "value"), [("value", "MAYBE"), ("value", None), ("rationale", " "), ("rationale", 3), ("cause", "luck")]
)
def test_invalid_ruling_gets_400(shop, dispute, field, value):
    response = shop.lead.rule(dispute, **{field: value})
    assert (response.status_code, list(response.json()["fields"]), Ruling.objects.count()) == (400, [field], 0)


def test_ruling_from_the_page(shop, dispute):
    path = f"/p/shop/disputes/{dispute['id']}/"
    refused = shop.lead.pages.post(path, ruling_form(rationale="Keep this text."))
    assert refused.status_code == 400
    assert "Choose an answer" in refused.text
    assert "Keep this text." in refused.text
    done = shop.lead.pages.post(path, ruling_form(value="UNKNOWN", rationale="The policy is missing."), follow=True)
    assert "No open disputes" in done.text
    late = shop.lead.pages.post(path, ruling_form(value="PASS", rationale="Second thoughts."))
    assert late.status_code == 409
    assert "The policy is missing." in late.text
    assert "You wrote: Second thoughts." in late.text


def test_dispute_waits_for_all_the_labels_that_are_due(shop):
    shop.load(records(1))
    shop.queue("--overlap", 3)
    shop.r1.label_all(PASSING)
    shop.r2.label_all(FAILING)
    assert shop.lead.disputes() == []
    shop.r3.label_all(PASSING)
    assert len(shop.lead.labels_in(shop.lead.disputes()[0])) == 3


def test_list_is_paged(shop):
    shop.load(records(60, label={"calm": {"a": "PASS", "b": "UNKNOWN"}}))
    first = shop.lead.get("projects/shop/disputes").json()
    second = shop.lead.api.get(first["next"]).json()
    assert (len({dispute["id"] for dispute in first["results"] + second["results"]}), second["next"]) == (60, None)
    assert shop.lead.get("projects/shop/disputes?cursor=nonsense").status_code == 400


def test_no_file_undoes_a_ruling_or_a_label_made_here(shop, dispute):
    shop.lead.rule(dispute, "FAIL")
    before = shop.report()
    evidence = [{"id": "d1", "text": "Returns take 14 days."}]
    stale = records(1, evidence=evidence, final={"relevance": "PASS"}, label={"calm": {"R1": "FAIL"}})
    assert "Left out 2 verdicts" in shop.run("import", "shop", shop.jsonl(stale)).err
    assert shop.report() == before


def test_replaced_revision_is_not_asked_about_until_it_comes_back(shop):
    original = records(1, label={"calm": {"a": "PASS", "b": "FAIL"}})
    shop.load(original)
    shop.queue()
    assert "New content replaced 1 candidate" in shop.run("import", "shop", shop.jsonl(records(1, output="New."))).err
    assert (shop.lead.disputes(), shop.r1.next()) == ([], None)
    shop.load(original)
    assert (len(shop.lead.disputes()), shop.r1.label_all()) == (1, ["Answer 0."])
