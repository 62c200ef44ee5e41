"""What the rubric learns from disputes, and new versions of a claim."""

from reviewapp.core.themes import themes
from reviewapp.reviews.models import Ruling
from tests.support.commands import FAILING, PASSING, RUBRIC, records, split

REWORDED = [RUBRIC[0], RUBRIC[1] | {"question": "Is the reply polite?"}]


def calm(shop):
    return shop.report()["claims"]["calm"]


def test_disputes_group_by_claim_reason_and_cause(shop):
    reasons = ["off_topic", "off_topic", "incomplete"]
    shop.load(
        [
            split(f"Item {n}", label={"relevance": {"a": "PASS", "b": {"value": "FAIL", "reason": r}}})
            for n, r in enumerate(reasons)
        ]
    )
    for dispute, cause in zip(shop.lead.disputes(), ["unclear_rubric", "reviewer_slip", "unclear_rubric"], strict=True):
        shop.lead.rule(dispute, cause=cause)
    page = shop.lead.text("/p/shop/rubric/")
    assert all(
        text in page for text in ("Unclear rubric <b>2", "Reviewer slip <b>1", "Off topic <b>2", "Incomplete <b>1")
    )
    narrowed = shop.lead.text("/p/shop/disputes/settled/?claim=relevance&cause=unclear_rubric&reason=off_topic")
    assert [f"Item {n}" in narrowed for n in range(3)] == [True, False, False]


def test_ruling_becomes_an_example_that_nobody_is_then_asked_to_label(shop):
    shop.load([split("Read the manual."), *records(1)])
    [dispute] = shop.lead.disputes()
    shop.lead.rule(dispute, rationale="It dismisses them.")
    shop.queue()
    lesson = f"rubric/rulings/{Ruling.objects.get().id}/"
    shop.lead.send(lesson, add="example")
    shop.apply()
    shop.queue(name="later")
    guide = f"/p/shop/seats/{shop.r1.next()['seat']}/guide/"
    assert all(text in shop.r1.text(guide) for text in ("Read the manual.", "It dismisses them."))
    assert shop.r1.label_all() == shop.r2.label_all(queue="later") == ["Answer 0."]
    assert "may know its answer" in shop.lead.send(lesson, add="gold")
    shop.lead.rule(dispute, "PASS", "Blunt, no more.", supersede=True)
    assert "Blunt, no more." in shop.r1.text(guide)
    shop.lead.send(lesson, remove="example", back="//elsewhere.invalid/")
    assert "Read the manual." not in shop.r1.text(guide)


def test_recurring_note_becomes_a_reason_code_that_outlives_the_project_file(shop):
    notes = ["Far too much jargon.", "Legal jargon here", "jargon, again", "Rude."]
    shop.load([{"output": note, "label": {"calm": {"a": {"value": "FAIL", "note": note}}}} for note in notes])
    assert 'name="reason" value="jargon"' in shop.lead.text("/p/shop/rubric/")
    assert 'name="reason" value="jargon"' not in shop.lead.send("rubric/claims/calm/", reason="Jargon")
    shop.apply(REWORDED)
    shop.queue()
    seat = shop.r1.next()
    assert "needs a reason (jargon)" in shop.r1.submit(seat, PASSING | {"calm": "FAIL"}).text
    shop.lead.send("rubric/claims/calm/", forget="jargon")
    assert shop.r1.submit(seat, PASSING | {"calm": "FAIL"}).status_code == 201


def test_themes_prefer_the_longer_phrase_and_count_each_note_once():
    notes = [
        "No source given.",
        "There is no source",
        "no source for the date",
        "Wrong date.",
        "The date is off",
        "Fine",
    ]
    assert [(theme.phrase, theme.notes) for theme in themes(notes)] == [("no source", 3)]


def test_new_version_shows_its_diff_and_requeues_only_that_claim_on_what_was_labelled(shop):
    shop.load(records(12))
    shop.queue("--size", 6, "--overlap", 1)
    done = []
    for _ in range(4):
        shop.r1.submit(seat := shop.r1.next())
        done.append(seat["item"]["output"])
    applied = shop.apply(REWORDED)
    assert "question: Is the reply [-calm-]{+polite+}?" in applied.out + applied.err
    page = shop.lead.text("/p/shop/rubric/")
    assert all(text in page for text in ("<del>calm</del><ins>polite</ins>", "Re-queue all 4"))
    assert (calm(shop)["pass_rate"]["n"], calm(shop)["labels_on_other_versions"]) == (0, 4)

    assert "calm-v2 has 4 candidates" in shop.lead.send("rubric/claims/calm/", requeue="all")
    assert "is left to ask again" in shop.refused("queue", "again", "shop", "calm")
    assert shop.r1.next()["claims"][1]["question"] == "Is the reply polite?"
    assert len(shop.r1.label_all()) == 2
    assert calm(shop)["sample"]["provisional"]
    assert sorted(shop.r1.label_all({"calm": "FAIL"}, "calm-v2")) == sorted(done)
    after = calm(shop)
    assert (after["sample"]["kind"], after["sample"]["provisional"], after["pass_rate"]["n"]) == ("random", False, 6)
    assert (after["pass_rate"]["value"], shop.report()["claims"]["relevance"]["pass_rate"]["n"]) == (2 / 6, 6)


def test_item_in_hand_is_stored_under_the_wording_that_was_shown(shop):
    shop.load(records(1))
    shop.queue("--overlap", 1)
    seat = shop.r1.next()
    shop.apply(REWORDED)
    shop.run("queue", "again", "shop", "calm")
    shop.r1.submit(seat, FAILING)
    assert (calm(shop)["reviewers"]["label_counts"]["PASS"], calm(shop)["labels_on_other_versions"]) == (0, 1)
    assert "has 1 candidate" in shop.run("queue", "again", "shop", "calm").out


def test_disputed_items_alone_are_no_sample(shop):
    shop.load([split("Close call."), *records(2, label={"calm": {"a": "PASS", "b": "PASS"}})])
    shop.apply(REWORDED)
    assert shop.lead.disputes() == []
    shop.run("queue", "again", "shop", "calm", "--disputed")
    assert shop.r1.label_all({"calm": "PASS"}, "calm-v2") == ["Close call."]
    assert "leaving out 1 hand-picked" in calm(shop)["sample"]["description"]


def test_one_expert_can_relabel_the_items_whose_old_verdicts_they_saw(shop):
    shop.load(records(4, grade={"calm": {"old": "PASS"}}))
    shop.queue("--overlap", 1, "--reviewer", "lead")
    shop.lead.label_all(PASSING | {"calm": "FAIL"})
    assert shop.lead.text("/p/shop/disputes/conflicts/").count("false accept") == 4
    shop.apply(REWORDED)
    shop.run("queue", "again", "shop", "calm")
    assert shop.r1.post("projects/shop/queues/calm-v2/next").status_code == 403
    assert (len(shop.lead.label_all({"calm": "PASS"}, "calm-v2")), calm(shop)["pass_rate"]["n"]) == (4, 4)


def test_queues_stop_asking_a_retired_claim(shop):
    shop.load(records(2))
    shop.queue()
    shop.queue("--claim", "calm", name="only")
    assert "queue only: closed" in shop.apply(RUBRIC[:1]).out
    assert ([claim["key"] for claim in shop.r1.next()["claims"]], shop.r1.next("only")) == (["relevance"], None)
