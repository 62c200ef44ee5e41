"""Draws by purpose, and the weights that they give the report."""

from collections import Counter

import pytest

from reviewapp.reviews.models import Item, Queue
from tests.support.commands import judged_traffic, truthfully

# 90% truly pass. The judge accepts 30% of the failures, and rejects 5% of the passes.
TRAFFIC = {("PASS", "PASS"): 1710, ("FAIL", "PASS"): 90, ("PASS", "FAIL"): 60, ("FAIL", "FAIL"): 140}
HTMX = {"HX-Request": "true"}


def drawn(name="q"):
    return Counter(Item.objects.filter(queue__name=name).values_list("stratum__name", flat=True))


def label_by_import(app, rows, name="q"):
    """Quicker than seat by seat. The labels take the queue's seats."""
    ids = set(Item.objects.filter(queue__name=name).values_list("candidate__case__source_id", flat=True))
    app.load([row | {"label": {"calm": {"a": row["output"].split()[0]}}} for row in rows if row["id"] in ids])


def holds(figure, truth):
    return figure["low"] <= truth <= figure["high"]


def claim(app, *options):
    return app.report(*options)["claims"]["calm"]


def test_sample_is_stratified_by_decision_and_its_figures_are_weighted_back(calm):
    calm.load(rows := judged_traffic(TRAFFIC))
    calm.queue("--size", 400, "--overlap", 1, "--seed", 1)
    assert drawn() == {"ACCEPT": 300, "REJECT": 100}
    assert set(Item.objects.values_list("stratum__size", "probability")) == {(1770, 300 / 1770), (230, 100 / 230)}
    label_by_import(calm, rows)
    report = claim(calm)
    judge = report["graders"]["j"]
    (both_pass, wrongly_failed), (wrongly_passed, both_fail) = judge["confusion"]["rows"]
    missed, caught = 1770 * wrongly_passed / 300, 230 * both_fail / 100
    assert judge["false_accept"]["value"] == pytest.approx(missed / (missed + caught))
    assert report["pass_rate"]["value"] == pytest.approx(1 - (missed + caught) / 2000)
    assert (holds(judge["false_accept"], 0.3), holds(judge["false_reject"], 0.05), holds(report["pass_rate"], 0.9)) == (
        True,
    ) * 3
    assert not holds(judge["false_reject"], wrongly_failed / (both_pass + wrongly_failed))
    assert report["grader_pass_rate"]["value"] == 1770 / 2000
    assert "of what people fail" in calm.viewer.text("/p/shop/")


def test_strata_stay_as_drawn_when_the_judge_changes_its_mind(calm):
    calm.load(rows := judged_traffic({kind: count // 5 for kind, count in TRAFFIC.items()}))
    calm.queue("--size", 100, "--overlap", 1, "--seed", 1)
    label_by_import(calm, rows)
    before = claim(calm)
    calm.load([row | {"grade": {"calm": {"j": "PASS"}}} for row in rows])
    after = claim(calm)
    assert (after["sample"]["strata"], after["graders"]["j"]["false_accept"]["value"]) == (
        before["sample"]["strata"],
        1,
    )
    assert after["pass_rate"]["value"] == pytest.approx(before["pass_rate"]["value"])


def test_strata_by_a_claims_verdict_and_a_tag(calm):
    cells = {("PASS", "PASS"): 40, ("FAIL", "FAIL"): 15, ("ERROR", "PASS"): 2}
    calm.load(judged_traffic(cells, tags={"lang": "EN"}) + judged_traffic(cells, 100, tags={"lang": "fr"}))
    calm.queue("--size", 60, "--strata", "calm", "--by-tag", "Lang")
    assert set(drawn()) == {
        f"{v} / {lang}" for v in ("calm passed", "calm failed", "no verdict") for lang in ("en", "fr")
    }
    assert "no candidate has the tag 'tone'" in calm.refused(
        "queue", "add", "shop", "x", "--purpose", "calibration", "--by-tag", "tone"
    )


def test_estimate_is_withheld_until_every_stratum_has_a_label_and_ignores_labels_reused_further_on(calm):
    calm.load(rows := judged_traffic({("PASS", "PASS"): 150, ("FAIL", "FAIL"): 50}))
    calm.load([row | {"label": {"calm": {"a": "FAIL"}}} for row in rows[150:]])
    calm.queue("--size", 100, "--overlap", 1, "--seed", 1)
    assert claim(calm)["pass_rate"]["value"] is None
    for _ in range(30):
        calm.r1.submit(seat := calm.r1.next(), truthfully(seat["item"]["output"]))
    report = claim(calm)
    assert (report["pass_rate"]["value"], report["sample"]["provisional"]) == (pytest.approx(0.75), True)
    assert 20 <= report["pass_rate"]["n"] <= 45


def test_labels_made_for_other_reasons_do_not_pass_for_a_random_sample(calm):
    calm.load(rows := judged_traffic({("PASS", "PASS"): 15, ("PASS", "FAIL"): 5}))
    calm.load([row | {"label": {"calm": {"a": "FAIL"}}} for row in rows[15:]])
    calm.queue("--overlap", 1, "--seed", 2)
    calm.r1.submit(calm.r1.next(), {"calm": "PASS"})
    assert claim(calm)["pass_rate"]["value"] is None


def test_open_disputes_and_insufficient_evidence_give_bounds(calm):
    labels = [{"a": "PASS"}] * 6 + [{"a": "FAIL"}] * 2 + [{"a": "UNKNOWN"}, {"a": "PASS", "b": "FAIL"}]
    calm.load([{"output": n, "label": {"calm": given}} for n, given in enumerate(labels)])
    report = claim(calm)
    assert [report[name]["value"] for name in ("pass_rate", "if_all_fail", "if_all_pass")] == [0.75, 0.6, 0.8]
    assert (report["sample"]["provisional"], "If the doubtful all fail" in calm.viewer.text("/p/shop/")) == (True, True)


def test_extension_keeps_the_frame_and_updates_the_probabilities(calm):
    calm.load(rows := judged_traffic({("PASS", "PASS"): 80, ("FAIL", "FAIL"): 20}))
    calm.queue("--size", 24, "--overlap", 1)
    label_by_import(calm, rows)
    assert "Add 50 to q" in calm.lead.text("/p/shop/")
    calm.load(judged_traffic({("PASS", "FAIL"): 30}, 1000))
    assert "50 items added" in calm.lead.send("queues/q/extend/", size=50)
    assert Item.objects.filter(queue__name="q").values("candidate").distinct().count() == 74
    assert all(i.probability == drawn()[i.stratum.name] / i.stratum.size for i in Item.objects.filter(queue__name="q"))
    assert "Added 26." in calm.run("queue", "extend", "shop", "q", "--size", 500).out
    assert "already holds all" in calm.refused("queue", "extend", "shop", "q", "--size", 1)
    assert "does not cover 30 of the 130" in claim(calm)["sample"]["description"]


def test_draws_on_other_traffic_add_up_and_overlapping_ones_are_never_pooled(calm):
    july = judged_traffic({("PASS", "PASS"): 90}, time="2026-07-10")
    august = judged_traffic({("PASS", "FAIL"): 30}, 100, time="2026-08-10")
    calm.load(july)
    calm.queue("--size", 10, "--overlap", 1, name="first")
    calm.queue("--size", 5, "--overlap", 1, name="again")
    calm.load(august)
    calm.queue("--size", 10, "--overlap", 1, "--uncovered")
    for name in ("first", "again", "q"):
        label_by_import(calm, july + august, name)
    report = claim(calm)
    assert (report["sample"]["draws"], report["pass_rate"]["n"]) == (["first", "q"], 20)
    assert (report["pass_rate"]["value"], claim(calm, "--since", "2026-08-01")["pass_rate"]["value"]) == (
        pytest.approx(0.75),
        0,
    )


def test_unlabelled_period_gets_only_a_marked_projection(calm):
    cells = {("PASS", "PASS"): 40, ("FAIL", "FAIL"): 36, ("PASS", "FAIL"): 4}
    calm.load(old := judged_traffic(cells, time="2026-07-10"))
    calm.queue("--overlap", 1)
    label_by_import(calm, old)
    calm.load(judged_traffic({("PASS", "PASS"): 55, ("FAIL", "FAIL"): 45}, 100, time="2026-08-10"))
    later = claim(calm, "--since", "2026-08-01")
    assert (later["pass_rate"]["value"], later["projection"]["value"]) == (None, pytest.approx(0.5))
    assert "A projection only" in calm.viewer.text("/p/shop/?since=2026-08-01")


def test_discovery_favours_rare_and_new_slices_and_estimates_nothing(calm):
    def topic(name, count, first):
        return judged_traffic({("PASS", "PASS"): count}, first, tags={"topic": name})

    calm.load(topic("billing", 200, 0) + topic("legal", 4, 300) + topic("new", 100, 400))
    calm.load([topic("billing", 1, 0)[0] | {"label": {"calm": {"a": "PASS"}}}])
    calm.queue("--size", 24, "--overlap", 1, purpose="discovery")
    assert drawn() == {"topic=billing": 5, "topic=legal": 4, "topic=new": 15}
    calm.r1.label_all(truthfully)
    assert (claim(calm)["sample"]["kind"], claim(calm)["pass_rate"]["value"]) == ("labelled", None)


@pytest.mark.parametrize("together", [True, False])
def test_imported_labels_describe_the_traffic_only_if_declared_random(calm, together):
    rows = judged_traffic({("PASS", "PASS"): 30, ("FAIL", "FAIL"): 10})
    labelled = [row | {"label": {"calm": {"a": row["output"][:4]}}} for row in rows[::4]]
    calm.load(rows)
    source = [*labelled, *(row for n, row in enumerate(rows) if n % 4)] if together else labelled
    calm.load(source)
    assert "not a random sample" in claim(calm)["pass_rate"]["why"]
    assert "on these labelled items only" in calm.viewer.text("/p/shop/")
    assert "a random sample of 40" in calm.run("import", "shop", calm.jsonl(source), "--random-sample").err
    report = claim(calm)
    assert (report["pass_rate"]["value"], report["pass_rate"]["n"]) == (pytest.approx(0.75), 10)
    assert ("declared random" in report["sample"]["description"], calm.r1.text("/").count("Review")) == (True, 0)


def test_form_and_command_preview_the_strata_and_precision_without_drawing(calm):
    calm.load(judged_traffic({("PASS", "PASS"): 90, ("FAIL", "FAIL"): 10}))
    form = {"name": "q", "purpose": "calibration", "overlap": 1}

    def preview(**more):
        return calm.lead.pages.post("/p/shop/draw/", form | more, headers=HTMX).text

    small, large = preview(size=20), preview(size=80)
    assert all(
        text in small for text in ("It draws 20 of 100", "Accepted</th><td>90</td><td>10", "false accepts to within")
    )
    assert small.split("±")[1] != large.split("±")[1]
    assert "No candidate has the system" in preview(system="nobody")
    assert "It would draw 20 of 100" in calm.queue("--size", 20, "--dry-run").out
    assert not Queue.objects.filter(name="q").exists()


def test_fixing_the_outputs_that_a_sample_found_does_not_flatter_the_rest(calm):
    calm.load(rows := judged_traffic({("PASS", "PASS"): 240, ("PASS", "FAIL"): 80, ("FAIL", "FAIL"): 80}))
    calm.queue("--size", 100, "--overlap", 1, "--seed", 1)
    label_by_import(calm, rows)
    before = claim(calm)
    sampled = set(Item.objects.values_list("candidate__case__source_id", flat=True))
    fixes = [row | {"output": "PASS now"} for row in rows[240:320] if row["id"] in sampled]
    calm.load(fixes)
    after = claim(calm)
    assert (after["pass_rate"], after["graders"]["j"]["false_accept"]) == (
        before["pass_rate"],
        before["graders"]["j"]["false_accept"],
    )
    assert (after["grader_pass_rate"]["n"], after["sample"]["not_covered"]) == (400, len(fixes))
    assert f"before {len(fixes)} candidates in it changed" in after["sample"]["description"]
    assert calm.lead.text("/p/shop/claims/calm/items/?error=any").count("false accept<") == len(fixes)
    calm.load([row | {"output": "PASS, all new"} for row in rows])
    assert claim(calm)["pass_rate"]["value"] is None


def test_sample_of_part_of_the_traffic_is_not_called_the_traffic(calm):
    calm.load(july := judged_traffic({("PASS", "PASS"): 50}))
    calm.queue("--size", 20, "--overlap", 1)
    label_by_import(calm, july)
    calm.load(judged_traffic({("FAIL", "FAIL"): 150}, 100))
    page = calm.viewer.text("/p/shop/")
    for words in ("100% of the part sampled", "covers only 25%", "The graders pass 100%", "Sample the rest"):
        assert words in page
    calm.queue("--size", 50, "--overlap", 1, "--uncovered", name="rest")
    calm.r1.submit(calm.r1.next("rest"), {"calm": "FAIL"})
    assert claim(calm)["sample"]["draws"] == ["q"]


def test_whole_rubric_rests_on_a_draw_that_asks_every_claim(shop):
    shop.apply([{"key": "calm"}, {"key": "right"}])
    shop.load([{"output": n, "grade": {"calm": {"j": "PASS"}, "right": {"j": "PASS"}}} for n in range(60)])
    shop.queue("--size", 12, "--overlap", 1, "--claim", "calm", name="one")
    shop.r1.label_all({"calm": "PASS"}, "one")
    assert shop.report()["overall"]["pass_rate"]["value"] is None
    shop.queue("--size", 8, "--overlap", 1)
    shop.r2.label_all({"calm": "PASS", "right": "PASS"})
    overall = shop.report()["overall"]
    assert (overall["sample"]["draws"], overall["pass_rate"]["n"]) == (["q"], 8)
