"""What the dashboard adds to the figures: slices, comparisons, the items behind them, and the printable file."""

import html
import json
import random
import re

import pytest

from tests.support import real_items
from tests.support.commands import RUBRIC, judged_traffic
from tests.support.shared import data_file

pytestmark = pytest.mark.any_database


def labelled(rows):
    return [row | {"label": {"calm": dict.fromkeys("ab", row["output"].split()[0])}} for row in rows]


def test_slices_by_tag_system_and_period_through_every_door(calm):
    english = judged_traffic({("PASS", "PASS"): 4}, system="a", tags={"Lang": "EN", "n": 1}, time="2026-07-01")
    french = judged_traffic({("PASS", "FAIL"): 2}, 10, system="b", tags={"lang": ["Français", "en-GB"], "n": 12})
    calm.load(labelled(english + french))
    slices = {"lang=en": 4, "lang=français": 2, "lang=en-gb": 2, "n=1": 4, "lang": 6}
    assert {tag: calm.report("--tag", tag)["candidates"] for tag in slices} == slices
    sliced = calm.viewer.get("projects/shop/report?tag=lang%3Den&system=a&until=2026-07-01").json()
    assert (sliced["candidates"], sliced["claims"]["calm"]["pass_rate"]["value"]) == (4, 1)
    assert "People would pass about 0%" in calm.viewer.text("/p/shop/?system=b")
    assert "No candidate has the tag" in calm.viewer.pages.get("/p/shop/?tag=lang=de").text
    assert calm.viewer.get("projects/shop/report?sytem=a").status_code == 400


def test_earlier_versions_are_shown_only_on_request(calm):
    calm.load(labelled(judged_traffic({("PASS", "PASS"): 3})))
    calm.apply([{"key": "calm", "question": "Reworded?"}])
    now, before = (calm.report(*options)["claims"]["calm"] for options in ((), ("--version", "calm=1")))
    assert (now["pass_rate"]["n"], before["pass_rate"]["n"], before["version"]) == (0, 3, 1)
    assert "calm=1, calm=2, graders" in calm.refused("report", "shop", "--version", "calm=3")


def test_two_systems_are_compared_on_the_cases_that_both_answered(calm):
    wordy = judged_traffic({("PASS", "FAIL"): 20, ("PASS", "PASS"): 20}, system="wordy")
    plain = judged_traffic({("PASS", "PASS"): 20, ("FAIL", "PASS"): 20, ("FAIL", "FAIL"): 30}, system="items")
    calm.load(labelled(wordy + plain))
    found = calm.report("--compare", "wordy", "--compare", "items")["claims"]["calm"]["comparison"]
    assert (found["cases"], found["by_grader"]["value"], found["by_people"]["value"]) == (40, 0.5, -0.5)
    assert "items is better, by about 50 points, although the graders prefer wordy" in calm.viewer.text("/p/shop/")


def test_whole_rubric_takes_checks_and_people_together(shop):
    shop.apply([{"key": "json", "hard": True, "check": {"type": "json"}}, RUBRIC[1]])
    outputs = [("{}", "PASS"), ("[]", "FAIL"), ("broken", "PASS"), ("1", "PASS")]
    shop.load([{"output": o, "grade": {"calm": {"j": "PASS"}}, "label": {"calm": {"a": said}}} for o, said in outputs])
    shop.run("grade", "shop")
    overall = shop.report()["overall"]
    assert (overall["grader_pass_rate"]["value"], overall["pass_rate"]["value"]) == (0.75, 0.5)


def test_failure_reasons_are_ranked_and_win_rates_ignore_which_system_was_a(shop):
    shop.apply([RUBRIC[0], {"key": "better", "kind": "pairwise"}])
    reasons = ["off_topic", "incomplete", "incomplete", ""]
    shop.load(
        [{"output": n, "label": {"relevance": {"a": {"value": "FAIL", "reason": r}}}} for n, r in enumerate(reasons)]
    )
    meetings = [("new", "old", "A"), ("old", "new", "B"), ("old", "new", "A"), ("new", "old", "TIE")]
    shop.load(
        [
            {"id": n, "system": a, "output": "x", "rival": {"system": b, "output": "y"}, "final": {"better": won}}
            for n, (a, b, won) in enumerate(meetings)
        ]
    )
    claims = shop.report()["claims"]
    ranked = [(row["reason"], row["share"]["value"]) for row in claims["relevance"]["reasons"]]
    assert ranked == [("incomplete", 0.5), ("(none given)", 0.25), ("off_topic", 0.25)]
    [meeting] = claims["better"]["win_rates"]
    assert (meeting["first"], [share["value"] for share in meeting["by_people"].values()]) == ("new", [0.5, 0.25, 0.25])
    assert "new beats old on 50%" in shop.viewer.text("/p/shop/")


def test_score_based_judge_gets_a_threshold_curve(calm):
    rows = [(0.1, "FAIL"), (0.4, "FAIL"), (0.6, "FAIL"), (0.7, "PASS"), (0.9, "PASS")]
    calm.load([{"output": s, "grade": {"calm": {"j": {"score": s}}}, "final": {"calm": said}} for s, said in rows])
    curve = calm.report()["claims"]["calm"]["graders"]["j"]["threshold_curve"]
    errors = {point["threshold"]: point["false_accept"]["value"] for point in curve["points"]}
    assert (curve["auc"]["value"], errors[0.5], errors[0.7]) == (1, pytest.approx(1 / 3), 0)
    assert "in use: 0.5" in calm.viewer.text("/p/shop/")


def test_every_high_risk_error_is_listed_unless_it_would_unblind(calm):
    cells = {("PASS", "FAIL"): 2, ("FAIL", "PASS"): 1, ("PASS", "PASS"): 1}
    calm.load(labelled(judged_traffic(cells, risk="high") + judged_traffic(cells, 10, risk="low")))
    errors = [(error["id"], error["error"]) for error in calm.report()["high_risk_errors"]]
    assert errors == [(0, "false_accept"), (1, "false_accept"), (2, "false_reject")]
    calm.queue("--overlap", 3)
    seen = calm.auditor.get("projects/shop/report").json()
    assert (seen["high_risk_errors"], seen["high_risk_errors_withheld"]) == ([], 3)
    assert "0 items of calm" in calm.lead.text("/p/shop/claims/calm/items/")


def test_every_link_from_a_figure_leads_to_its_items(calm):
    cells = {("PASS", "FAIL"): 2, ("FAIL", "PASS"): 3, ("PASS", "PASS"): 5, ("FAIL", "FAIL"): 7}
    calm.load(labelled(judged_traffic(cells, system="s")))
    page = calm.lead.text("/p/shop/")
    links = {text: html.unescape(link) for link, text in re.findall(r'href="(claims/[^"]+)">(?:<b>)?([^<]+)', page)}
    counts = {
        text: int(re.search(r"<h1>(\d+) item", calm.lead.text(f"/p/shop/{link}"))[1]) for text, link in links.items()
    }
    expected = {
        "False accepts": 2,
        "False rejects": 3,
        "All of its misses": 5,
        "Same label": 17,
        "7": 7,
        "Insufficient evidence": 0,
    }
    assert counts.items() >= expected.items()
    assert (
        "FAIL 0" in calm.lead.text(f"/p/shop/{links['False accepts']}"),
        "FAIL 0" in calm.viewer.text(f"/p/shop/{links['False accepts']}"),
    ) == (True, False)


def test_disagreement_says_to_fix_the_rubric_and_the_backlog_is_by_risk(calm):
    votes = [{"a": "PASS", "b": "FAIL"}, {"a": "FAIL", "b": "PASS"}] * 15
    rows = judged_traffic({("PASS", "PASS"): 30}, risk="high")
    calm.load([row | {"label": {"calm": given}} for row, given in zip(rows, votes, strict=True)])
    calm.load(judged_traffic({("ERROR", "PASS"): 2}, 100))
    assert [(row["risk"], row["reviews"], row["disputes"]) for row in calm.report()["backlog"]] == [
        ("high", 0, 30),
        (None, 2, 0),
    ]
    assert all(
        text in calm.viewer.text("/p/shop/") for text in ("Fix the rubric before the judge", "Rule on 30 disputes")
    )


def test_printable_file_stands_alone(calm):
    calm.load(judged_traffic({("PASS", "PASS"): 20, ("FAIL", "FAIL"): 10}, system="<script>x</script>"))
    calm.queue("--size", 12, "--overlap", 1, "--seed", 7)
    calm.r1.label_all(lambda output: {"calm": output[:4]})
    calm.run("report", "shop", "--html", target := calm.folder / "report.html")
    document = target.read_text()
    wanted = (
        "Can we trust the judge?",
        "with seed 7",
        "REJECT: 6 of 10",
        "calm, version 1",
        "Dirichlet",
        "@media print",
    )
    assert [text for text in wanted if text not in document] == []
    assert re.findall(r'<script|<link|<img|<form|url\(|href="[^#]', document) == []
    assert "with seed 7" in calm.viewer.text("/p/shop/report.html")
    assert "cannot be written" in calm.refused("report", "shop", "--html", calm.folder / "no" / "such.html")


def alphas(app, keys):
    claims = app.report()["claims"]
    return [round(claims[key]["reviewers"]["alpha"]["value"], 4) for key in keys]


def test_mtrag_alphas_come_out_of_import_and_report(app):
    published = {"faithfulness": 0.47, "appropriateness": 0.0639, "naturalness": 0.3178, "completeness": 0.2635}
    app.apply([{"key": key, **real_items.SCALE} for key in published])
    maps = [f'--map=label.{key}.{rater}=ratings.{key}."{rater}".value' for key in published for rater in mtrag_raters()]
    app.load(real_items.mtrag_records(), *maps)
    assert alphas(app, published) == list(published.values())


def mtrag_raters():
    return {
        rater for record in real_items.mtrag_records() for rater in record["ratings"]["faithfulness"] if rater.isdigit()
    }


def test_recipes_alphas_come_out_of_import_and_report(app):
    published = {
        "grammar": 0.4151,
        "fluency": 0.4324,
        "verbosity": 0.3991,
        "structure": 0.3986,
        "success": 0.3627,
        "overall": 0.4351,
    }
    app.apply([{"key": key, "kind": "ordinal", "labels": [1, 2, 3, 4, 5, 6]} for key in published])

    def record(instance):
        """The raters are not known, so each rating gets a name of its own."""
        scores = {key: instance["annotations"][key]["individual_human_scores"] for key in published}
        labels = {
            key: {f"{instance['id']}-{n}": score for n, score in enumerate(given)} for key, given in scores.items()
        }
        return {"id": instance["id"], "output": instance["instance"], "label": labels}

    app.load(
        [
            record(each)
            for each in json.loads(data_file("recipes/meta_evaluation_recipes.json").read_text())["instances"]
        ]
    )
    assert alphas(app, published) == list(published.values())


@pytest.mark.parametrize("seed", [0, 1])
def test_any_mix_of_claims_draws_and_slices_gives_sound_figures(shop, seed):
    rng = random.Random(seed)
    scales = {"calm": ["PASS", "FAIL"], "stars": ["1", "2", "3"], "true": ["PASS", "FAIL"], "better": ["A", "B", "TIE"]}
    shop.apply(
        [
            {"key": "calm", "reasons": ["curt"]},
            {"key": "stars", "kind": "ordinal", "labels": [1, 2, 3], "passing": rng.choice([[], [2, 3]])},
            {"key": "true", "each": "meta.list"},
            {"key": "better", "kind": "pairwise"},
        ]
    )

    def verdict(key):
        return rng.choice([*scales[key] * 3, "UNKNOWN", "ERROR", None])

    def record(number):
        length = rng.randrange(3)
        grades = {
            key: {"j": [verdict(key) for _ in range(length)] if key == "true" else verdict(key)} for key in scales
        }
        details = {"risk": rng.choice(["", "high"]), "time": rng.choice(["", f"2026-0{rng.randint(1, 9)}-01"])}
        own = {"system": rng.choice(["", "a"]), "output": "x", "rival": {"system": "b", "output": "y"}, "grade": grades}
        return {"id": number, "tags": {"t": rng.choice("xy")}, "meta": {"list": ["e", "f"][:length]}, **own, **details}

    def answer(claim):
        value = rng.choice([*claim["labels"] * 3, "UNKNOWN"])
        return {"value": value, "reason": "curt" if (claim["key"], value) == ("calm", "FAIL") else ""}

    shop.load([record(number) for number in range(rng.choice([3, 25]))])
    for name, claims in (
        ("one", ()),
        ("two", ("--claim", "better")),
        ("three", ("--claim", "true", "--claim", "calm")),
    ):
        shop.queue(
            "--size", rng.choice([2, 12]), "--seed", seed, *claims, *rng.choice([(), ("--by-tag", "t")]), name=name
        )
        for person in [shop.r1, shop.r2] * rng.randint(0, 12):
            if seat := person.next(name):
                given = {
                    c["key"]: [answer(c) for _ in c["elements"]] if "elements" in c else answer(c)
                    for c in seat["claims"]
                }
                person.submit(seat, given)
    shop.load([record(0) | {"output": "Revised."}, record(100)])

    def figures(value):
        if isinstance(value, dict) and {"value", "low", "n"} <= value.keys():
            return [value]
        children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
        return [figure for child in children for figure in figures(child)]

    for query in ("", "system=b", "since=2026-05-01", "since=2030-01-01"):
        assert "Slice by" in shop.lead.text(f"/p/shop/?{query}")
        for figure in figures(shop.viewer.get(f"projects/shop/report?{query}").json()):
            assert figure["why"] if figure["value"] is None else figure["low"] <= figure["value"] <= figure["high"]
    assert shop.run("report", "shop").out.count("\n") > 10
