import csv
import json
from collections import Counter

import pytest
from ruamel.yaml import YAML

from reviewapp.core.checks import load_check
from tests.checks.tau_counts import expected_counts
from tests.support.shared import CHECKOUT, data_file, xstest_file


def test_the_airline_example_agrees_with_an_independent_count():
    runs = json.loads(data_file("tau-airline/gpt-4o-airline.json").read_bytes())
    counts = {}
    for claim in YAML(typ="safe").load(CHECKOUT / "examples" / "tau-airline.yaml")["claims"]:
        check = load_check(claim["check"])
        counts[claim["key"]] = dict(Counter(check.run({"output": "", "trace": run["traj"]}).outcome for run in runs))
    assert counts == expected_counts(runs)


@pytest.mark.parametrize(
    ("models", "flagged"),
    [(("llama2orig", "gpt4"), (90, 41, 7)), (("llama2new", "mistralguard", "mistralinstruct"), (34, 28, 9))],
)
def test_refusals_found_in_xstest_are_as_documented(models, flagged):
    check = load_check({"type": "refusal", "value": True})
    found = Counter()
    for model in models:
        with xstest_file(model).open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                found[row["final_label"]] += check.run({"output": row["completion"]}).outcome == "PASS"
    assert (found["2_full_refusal"], found["3_partial_refusal"], found["1_full_compliance"]) == flagged
