import json
from collections import Counter
from pathlib import Path

import krippendorff
import pytest
from ruamel.yaml import YAML

from reviewapp import demo
from reviewapp.core.checks import load_check
from reviewapp.demo.assistants import JUDGED_CLAIMS
from reviewapp.demo.reviewers import simulated_answers, simulated_ruling
from reviewapp.demo.traffic import generate

PROJECT = YAML(typ="safe").load(Path(demo.__file__).with_name("project.yaml"))
CLAIMS = {claim["key"]: claim for claim in PROJECT["claims"]}
SAMPLES = generate()
RECORDS = [sample.record for sample in SAMPLES]


def test_the_seed_decides_everything():
    assert generate() == SAMPLES
    assert generate(8) != SAMPLES


def test_both_systems_answer_every_distinct_case():
    assert len({(record["id"], record["system"]) for record in RECORDS}) == 480
    assert Counter(record["system"] for record in RECORDS) == {"concise-v1": 240, "chatty-v2": 240}
    assert len({json.dumps(record["input"]) for record in RECORDS}) == 240


def test_records_are_varied_and_complete():
    assert len({record["tags"]["topic"] for record in RECORDS}) >= 10
    assert len({record["output"] for record in RECORDS}) > 460
    assert {record["risk"] for record in RECORDS} == {"low", "medium", "high", "critical"}
    assert {len(record["evidence"]) for record in RECORDS} == {2, 3}
    assert {record["time"][:7] for record in RECORDS} == {"2026-10", "2026-11", "2026-12"}
    assert 20 < sum(isinstance(record["input"], list) for record in RECORDS) < 120


@pytest.mark.parametrize("claim", JUDGED_CLAIMS)
def test_faults_are_believably_rare_and_use_every_reason(claim):
    reasons = [sample.truth[claim] for sample in SAMPLES if sample.true_value(claim) == "FAIL"]
    assert 0.08 <= len(reasons) / len(SAMPLES) <= 0.25
    assert set(reasons) == set(CLAIMS[claim]["reasons"])


def test_a_few_deadlines_cannot_be_checked():
    assert 4 <= sum(sample.truth["deadline"] == "UNKNOWN" for sample in SAMPLES) <= 30


@pytest.mark.parametrize("claim", JUDGED_CLAIMS)
def test_simulated_labels_and_rulings_are_valid_and_repeatable(claim):
    for sample in SAMPLES:
        answer = simulated_answers(sample, "first", [claim])[claim]
        assert answer == simulated_answers(sample, "first", list(JUDGED_CLAIMS))[claim]
        assert answer["reason"] in (CLAIMS[claim]["reasons"] if answer["value"] == "FAIL" else [""])
        value, rationale, _ = simulated_ruling(sample, claim)
        assert value == sample.true_value(claim)
        assert rationale


def test_simulated_reviewers_agree_well_and_least_on_tone():
    codes = {"PASS": 1, "FAIL": 0, "UNKNOWN": float("nan")}

    def alpha(claim):
        rows = [[codes[simulated_answers(s, name, [claim])[claim]["value"]] for s in SAMPLES] for name in "abc"]
        return krippendorff.alpha(rows, level_of_measurement="nominal")

    alphas = {claim: alpha(claim) for claim in JUDGED_CLAIMS}
    assert all(0.65 < value < 0.95 for value in alphas.values()), alphas
    assert min(alphas, key=alphas.get) == "calm"


@pytest.mark.parametrize("claim", ["valid_json", "identity_first", "citations"])
def test_checks_agree_with_the_generator(claim):
    check, expected = load_check(CLAIMS[claim]["check"]), [sample.true_value(claim) for sample in SAMPLES]
    assert [check.run(record).outcome for record in RECORDS] == expected
    assert 0.01 < expected.count("FAIL") / len(expected) < 0.15
