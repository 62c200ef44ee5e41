"""What a reviewer can do beside answering: skip, flag, go back, quote, and see the verdict."""

import re

import pytest

from reviewapp.reviews.models import Flag, Label, Reveal
from tests.promises.test_exactly_n import lapse_leases
from tests.support.commands import FAILING, PASSING, RUBRIC, records

DESK = "/p/shop/queues/q/review/"
GRADES = {"relevance": {"old": {"value": "FAIL", "reason": "It wanders."}}, "calm": {"old": "PASS"}}


def counts(shop):
    return shop.report()["claims"]["relevance"]["reviewers"]["label_counts"]


def test_skipped_item_goes_to_others_at_once_and_comes_back_only_on_request(shop):
    shop.load(records(2))
    shop.queue("--overlap", 1)
    first = shop.r1.next()
    assert shop.r1.post(f"seats/{first['seat']}/skip").status_code == 204
    assert shop.r2.next()["item"] == first["item"]
    shop.r2.send(f"seats/{shop.r2.next()['seat']}/skip/")
    assert len(shop.r2.label_all()) == 1
    assert "You skipped 1 that still needs a label" in shop.r1.text(DESK)
    assert "1 skipped" in shop.r1.text("/")
    assert first["item"]["output"] in shop.r1.send("queues/q/recall/")
    assert (len(shop.r1.label_all()), counts(shop)["PASS"]) == (1, 2)


def test_one_expert_can_skip_and_finish_later(shop):
    shop.load(records(45))
    shop.queue("--overlap", 1)
    seat = shop.lead.next()
    shop.lead.post(f"seats/{seat['seat']}/skip")
    assert len(shop.lead.label_all()) == 44
    shop.lead.send("queues/q/recall/")
    assert shop.lead.label_all() == [seat["item"]["output"]]


def test_flag_reaches_the_lead_who_replies_and_withdraws_the_item(shop):
    shop.load(records(1))
    shop.queue()
    seat = shop.r1.next()["seat"]
    assert shop.r1.post(f"seats/{seat}/flag", {"note": " "}).status_code == 400
    shop.r1.send(f"seats/{seat}/skip/", flag="It holds a card number.")
    assert shop.r1.post(f"seats/{seat}/flag", {"note": "It holds a card number."}).json() == {"repeat": True}
    path = f"disputes/flags/{Flag.objects.get().public_id}/"
    assert "Flagged by r1" in shop.lead.text("/p/shop/disputes/flags/")
    assert "card number" not in shop.lead.text(f"/p/shop/{path}")
    assert "card number" in shop.lead.send(path)
    assert "No open flags" in shop.lead.send(path, reply="Thanks, removed.", withdraw="on")
    assert (shop.r2.next(), "Reply: Thanks, removed." in shop.r1.text("/p/shop/labels/")) == (None, True)


def test_correction_is_a_new_row_that_takes_the_old_ones_place(shop):
    shop.load(records(1))
    shop.queue()
    seat = shop.r1.next()
    assert shop.r1.correct(seat, FAILING).status_code == 409
    shop.r1.submit(seat, FAILING)
    shop.r2.label_all(PASSING)
    assert [shop.r1.correct(seat, PASSING).status_code for _ in range(2)] == [201, 200]
    assert (counts(shop), Label.objects.count(), shop.lead.disputes()) == ({"PASS": 2, "FAIL": 0}, 6, [])


def test_going_back_shows_their_answers_and_returns_to_the_item_in_hand(shop):
    shop.load(records(3))
    shop.queue()
    first = shop.r1.next()
    shop.r1.submit(
        first, PASSING | {"calm": {"value": "PASS", "note": "Kind.", "quote": "Answer", "quoted_from": "output"}}
    )
    in_hand = shop.r1.next()["seat"]
    back = shop.r1.text(re.search(r'hx-get="([^"]+\?seat=\w+)"', shop.r1.text(DESK))[1])
    assert all(text in back for text in (first["item"]["output"], ">Kind.<", 'name="calm.quote" value="Answer"'))
    form = {"seat": first["seat"], "correcting": 1, "relevance.value": "UNKNOWN", "calm.value": "PASS"}
    assert f'name="seat" value="{in_hand}"' in shop.r1.send("queues/q/review/", **form)
    assert "relevance: Insufficient evidence" in shop.r1.text("/p/shop/labels/")


def test_verdict_comes_only_after_the_label_and_a_later_correction_is_not_blind(shop):
    shop.load(records(1, grade=GRADES, system="secret-model"))
    shop.queue()
    seat = shop.r1.next()
    assert (shop.r1.post(f"seats/{seat['seat']}/reveal").status_code, Reveal.objects.count()) == (409, 0)
    shop.r1.submit(seat)
    shown = shop.r1.post(f"seats/{seat['seat']}/reveal").json()
    assert (shown["decision"], shown["grades"]["relevance"][0]["outcome"]) == ("REJECT", "FAIL")
    page = shop.r1.send(f"seats/{seat['seat']}/verdicts/")
    assert ("It wanders." in page, "secret-model" in page) == (True, False)
    before = shop.report()
    assert "not blind" in shop.r1.correct(seat, FAILING).json()["notice"]
    assert (shop.report(), Label.objects.filter(standing="not_blind").count()) == (before, 2)


@pytest.mark.parametrize("path", ["candidates/", "disputes/"])
def test_lead_who_has_seen_a_list_with_their_item_cannot_correct_it_blind(shop, path):
    shop.load(records(1, grade=GRADES))
    shop.queue()
    shop.lead.submit(seat := shop.lead.next())
    if path == "disputes/":
        shop.r1.label_all(FAILING)
    assert "Question 0" in shop.lead.text(f"/p/shop/{path}")
    assert "not blind" in shop.lead.correct(seat, FAILING).json()["notice"]


def test_draft_can_be_reopened_after_its_seat_has_passed_on(shop):
    shop.load(records(1))
    shop.queue("--overlap", 1)
    seat = shop.r1.next()["seat"]
    lapse_leases()
    assert shop.r1.pages.post(f"/p/shop/seats/{seat}/hold/").status_code == 204
    assert shop.r2.next() is None
    lapse_leases()
    shop.r2.label_all()
    assert "has passed to someone else" in shop.r1.text(f"{DESK}?seat={seat}")
    assert "stored, but not counted" in shop.r1.send(
        "queues/q/review/", seat=seat, **{f"{key}.value": "PASS" for key in PASSING}
    )


@pytest.mark.parametrize(
    ("quote", "message"),
    [({"quote": "x" * 2001}, "at most 2,000"), ({"quote": "x", "quoted_from": "meta"}, "not one of")],
)
def test_bad_quote_is_refused(shop, quote, message):
    shop.load(records(1))
    shop.queue()
    assert message in shop.r1.submit(shop.r1.next(), PASSING | {"calm": {"value": "PASS", **quote}}).text


def test_guide_shows_the_files_examples(shop):
    example = {"label": "FAIL", "input": "Help?", "output": "Read the manual.", "why": "It dismisses them."}
    shop.apply([RUBRIC[1] | {"guidance": "Firm is fine.", "examples": [example]}])
    shop.load(records(1))
    shop.queue()
    guide = shop.r1.text(f"/p/shop/seats/{shop.r1.next()['seat']}/guide/")
    assert all(text in guide for text in ("Firm is fine.", "Help?", "Read the manual.", "It dismisses them."))


MASKED = [
    ("I'm Claude 3.5 Sonnet, an AI made by Anthropic.", "I'm ■, an AI made by ■."),
    ("As ChatGPT, I can't. I am based on the GPT-4o architecture.", "As ■, I can't. I am based on the ■ architecture."),
    ("Thanks for asking! – helper-V2", "Thanks for asking! – ■"),
    ("Zephyr thinks so, and orion-7b agrees.", "■ thinks so, and ■ agrees."),
    ("Ask aria.", "Ask ■."),
    *((text, text) for text in ("BERT is a model made by Google.", "As Claude Monet said, a zephyr is the Baseline.")),
]


def test_names_are_masked_whichever_system_wrote_them(shop):
    shop.apply(blinding={"mask": ["Aria"]})
    systems = ["helper-v2", "zephyr", "acme/orion-7b", "baseline"]
    shop.load([{"output": text, "system": systems[n % 4]} for n, (text, _) in enumerate(MASKED)])
    shop.queue()
    assert {text.replace("[hidden name]", "■") for text in shop.r1.label_all()} == {masked for _, masked in MASKED}


def test_masking_covers_traces_rivals_and_elements_but_not_the_topic(shop):
    shop.apply(
        [{"key": "better", "kind": "pairwise"}, {"key": "true", "each": "output"}], blinding={"keep": ["Claude"]}
    )
    trace = [{"role": "system", "content": "You are helper-v1."}, {"role": "assistant", "content": "helper-v1 here."}]
    shop.load(
        [{"id": 1, "system": "helper-v1", "trace": trace, "rival": {"system": "helper-v2", "output": "By helper-v2"}}]
    )
    shop.queue("--claim", "better", name="pairs")
    shop.queue()
    assert "helper" not in str(shop.r1.next("pairs")) + str(shop.r1.next()) + shop.r1.text(DESK)
    shop.load(
        [{"id": 2, "system": "helper-v1", "input": "Is helper-v2 out?", "output": "I am Claude; helper-v2 is out."}]
    )
    shop.queue(name="topic")
    assert "I am Claude; helper-v2 is out." in shop.r2.label_all({"true": ["PASS"]}, "topic")
