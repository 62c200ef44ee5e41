"""Worked examples from textbooks and articles, with values confirmed by other libraries."""

import json

import numpy as np
import pandas as pd
import pytest

from reviewapp.core.scale import ABSTAIN, FAIL, PASS, UNKNOWN, Scale
from reviewapp.core.stats import audit_result, corrected_pass_rate, paired_difference
from reviewapp.core.stats.graders import grader_quality
from reviewapp.core.stats.rates import rate
from reviewapp.core.stats.reviewers import reviewer_agreement
from tests.stats.frames import bounds, draw_frame, grader_frame, label_frame, scale_of, table_pairs
from tests.support.shared import data_file

AGREEMENT_KINDS = {"two_raters", "judge_vs_human", "item_counts", "raw_ratings", "confusion_matrix"}


@pytest.fixture(scope="module")
def examples():
    oracles = json.loads(data_file("oracles.json").read_text())
    return oracles["cases"] + oracles["constructed_cases"]


def ratings_by_item(given):
    labels = given["categories"]
    if "matrix" in given:
        return table_pairs(given["matrix"], labels)
    if "counts" in given:
        return [np.repeat(labels, counts).tolist() for counts in given["counts"]]
    return list(zip(*(given.get("ratings_by_rater") or [given["human"], given["judge"]]), strict=True))


def reviewer_values(by_item, labels):
    by_item = [[None if value == ABSTAIN else value for value in ratings] for ratings in by_item]
    nominal, ordinal, interval = (
        reviewer_agreement(label_frame(by_item), scale_of(labels, metric))
        if metric == "nominal" or isinstance(labels[0], int)
        else None
        for metric in ("nominal", "ordinal", "interval")
    )
    pairable = [ratings for ratings in by_item if sum(value is not None for value in ratings) > 1]
    pairable_ac1 = reviewer_agreement(label_frame(pairable), scale_of(labels))["ac1"]["value"]
    kappa = nominal["pairs"][0]["kappa"]
    values = {
        "n": nominal["alpha"]["n"],
        "observed_agreement": nominal["agreement"]["value"],
        "agreement_wilson_low": nominal["agreement"]["low"],
        "alpha_nominal": nominal["alpha"]["value"],
        "fleiss_kappa": nominal["fleiss"]["value"],
        # The example with abstentions leaves their rows out altogether.
        "gwet_ac1": pairable_ac1 if len(by_item[0]) == 2 else nominal["ac1"]["value"],
        "gwet_ac1_pairable_items_only": pairable_ac1,
        "cohen_kappa": kappa["value"],
        "kappa_low": kappa["low"],
        "kappa_high": kappa["high"],
    }
    if ordinal:
        values["alpha_ordinal"], values["alpha_interval"] = ordinal["alpha"]["value"], interval["alpha"]["value"]
        values |= {f"cohen_{name}": ordinal["pairs"][0][name]["value"] for name in ("kappa_linear", "kappa_quadratic")}
    return values


def grader_values(pairs, labels):
    ordered = isinstance(labels[0], int)
    rows = grader_frame(pairs)
    result = grader_quality(rows, scale_of(labels, "ordinal") if ordered else scale_of(labels, passing=["PASS"]))
    table = np.array(result["confusion"]["rows"])
    values = {name: result[name]["value"] for name in result if name != "confusion"}
    values |= {f"cohen_{name}": value for name, value in values.items() if name.startswith("kappa")}
    values |= dict(zip(("tp", "fn", "fp", "tn"), table[:2, :2].ravel(), strict=True))
    values |= {
        "n": result["kappa"]["n"],
        "kappa_low": result["kappa"]["low"],
        "kappa_high": result["kappa"]["high"],
        "observed_agreement": values["accuracy"],
        "expected_agreement": table.sum(axis=0) @ table.sum(axis=1) / table.sum() ** 2,
        "judge_coverage": values["coverage"],
        "total": result["coverage"]["n"],
        "abstained": result["coverage"]["n"] - result["accuracy"]["n"],
    }
    if ordered:
        used = grader_quality(rows, scale_of(sorted({value for pair in pairs for value in pair}), "ordinal"))
        values |= {f"{how}_if_unused_point_dropped": used[f"kappa_{how}"]["value"] for how in ("linear", "quadratic")}
    return values


def values_with_unknown(pairs, labels):
    """Where an example treats UNKNOWN as a label, the figures that do so must match it."""
    scale = scale_of(label for label in labels if label != UNKNOWN)
    grader = grader_quality(grader_frame(pairs), scale)
    return {
        "cohen_kappa": grader["kappa_with_unknown"]["value"],
        "cohen_kappa_without_unknown": grader["kappa"]["value"],
        "alpha_nominal": reviewer_agreement(label_frame(pairs), scale)["alpha_with_unknown"]["value"],
    }


def test_agreement_examples(examples):
    chosen = [example for example in examples if example["kind"] in AGREEMENT_KINDS]
    assert len(chosen) >= 12
    for example in chosen:
        by_item, labels = ratings_by_item(example["input"]), example["input"]["categories"]
        routes = []
        if UNKNOWN in labels:
            routes.append(values_with_unknown(by_item, labels))
            labels = [label.replace(UNKNOWN, "UNSURE") for label in labels]
            by_item = [[value.replace(UNKNOWN, "UNSURE") for value in ratings] for ratings in by_item]
        routes.append(reviewer_values(by_item, labels))
        if len(by_item[0]) == 2:
            routes.append(grader_values(by_item, labels))
        for key in example["expected"].keys() - {"alpha_ratio"}:
            expected = pytest.approx(example["expected"][key], abs=example.get("tolerance", {}).get(key, 1e-6))
            found = [route[key] for route in routes if key in route]
            assert found, (example["id"], key)
            assert found == [expected] * len(found), (example["id"], key)


def proportion_values(given):
    hits, n = given["successes"], given["n"]
    audit = audit_result(0.5, n, clean=n - hits, escapes=hits)
    found = *bounds(rate(np.arange(n) < hits, None, "empty")), *bounds(audit["escape_rate"]), audit["upper"]
    names = "wilson_low", "wilson_high", "clopper_pearson_low", "clopper_pearson_high", "one_sided_upper"
    return dict(zip(names, found, strict=True))


def stratified_values(given):
    strata = {stratum["judge"]: stratum for stratum in given["strata"]}
    sizes = {verdict: stratum["population"] for verdict, stratum in strata.items()}
    rows = draw_frame(
        {name: {(PASS, name): s["human_pass"], (FAIL, name): s["human_fail"]} for name, s in strata.items()}
    )
    weighted = grader_quality(rows, Scale(), sizes)
    values = {
        "pass_rate": corrected_pass_rate(rows, Scale(), sizes)["pass_rate"]["value"],
        "cohen_kappa": weighted["kappa"]["value"],
        "escape_rate": 1 - weighted["precision"]["value"],
    }
    for prefix, result in (("", weighted), ("naive_", grader_quality(rows, Scale()))):
        values |= {prefix + name: result[name]["value"] for name in ("false_accept", "false_reject")}
        values[f"{prefix}fail_recall"] = 1 - result["false_accept"]["value"]
    return values


def paired_values(given):
    rows = pd.DataFrame(table_pairs(given["matrix"], [PASS, FAIL]), columns=["a", "b"]).reset_index(names="case")
    result = paired_difference(rows.melt("case", var_name="system", value_name="outcome"), Scale(), "a", "b")
    found = result["difference"]["value"], *bounds(result["difference"]), result["mcnemar_p"]
    return dict(zip(("difference", "bonett_price_low", "bonett_price_high", "mcnemar_exact_p"), found, strict=True))


def test_every_other_example(examples):
    routes = {"proportion": proportion_values, "stratified": stratified_values, "paired": paired_values}
    chosen = [example for example in examples if example["kind"] not in AGREEMENT_KINDS]
    assert {example["kind"] for example in chosen} == routes.keys()
    for example in chosen:
        assert routes[example["kind"]](example["input"]) == pytest.approx(example["expected"], abs=1e-6), example["id"]
