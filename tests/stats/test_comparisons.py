import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp
from statsmodels.stats.contingency_tables import mcnemar

from reviewapp.core import stats
from reviewapp.core.scale import ERROR, FAIL, PASS, Scale
from tests.stats.frames import bounds, table_pairs


def two_systems(pairs, cases=None):
    wide = pd.DataFrame(pairs, columns=["old", "new"]).assign(case=range(len(pairs)) if cases is None else cases)
    return wide.melt("case", var_name="system", value_name="outcome")


@pytest.mark.parametrize("table", [[[30, 2], [9, 4]], [[5, 3], [3, 5]], [[8, 0], [0, 2]]])
def test_mcnemar_leaves_out_cases_that_lack_a_verdict(table):
    rows = two_systems([*table_pairs(table, [PASS, FAIL]), (PASS, ERROR), (None, FAIL)])
    result = stats.paired_difference(rows, Scale(), "old", "new")
    assert result["mcnemar_p"] == pytest.approx(mcnemar(table).pvalue)
    assert (result["first_better"], result["second_better"]) == (table[0][1], table[1][0])
    assert result["difference"]["n"] == np.sum(table)


def test_repeats_are_averaged_within_their_case():
    passed = np.random.default_rng(0).random((30, 3, 2)) < [0.8, 0.6]
    rows = two_systems(np.where(passed, PASS, FAIL).reshape(-1, 2), np.arange(90) // 3)
    result = stats.paired_difference(rows, Scale(), "old", "new")
    differences = passed.mean(axis=1) @ [1, -1]
    assert bounds(result["difference"]) == pytest.approx(ttest_1samp(differences, 0).confidence_interval())
    assert (result["difference"]["n"], result["mcnemar_p"]) == (30, None)


def test_repeats_that_never_differ_still_leave_doubt():
    low, high = bounds(
        stats.paired_difference(two_systems([(PASS, PASS)] * 20, [*range(10)] * 2), Scale(), "old", "new")["difference"]
    )
    assert low < -0.1 < 0.1 < high


def test_corrected_difference_weights_each_system_and_gains_from_shared_cases():
    rows = two_systems(table_pairs([[60, 3], [7, 30]], [PASS, FAIL])).rename(columns={"outcome": "reference"})
    rows["stratum"] = np.where(rows["case"] % 4 == 0, "a", "b")
    sizes = {"old": {"a": 900, "b": 400}, "new": {"a": 700, "b": 500}}
    old, new = (stats.corrected_pass_rate(rows[rows["system"] == name], Scale(), sizes[name]) for name in sizes)
    paired = stats.corrected_difference(rows, Scale(), "old", "new", sizes)
    unpaired = stats.corrected_difference(rows.assign(case=range(200)), Scale(), "old", "new", sizes)
    assert paired["value"] == pytest.approx(old["pass_rate"]["value"] - new["pass_rate"]["value"])
    widths = [np.diff(bounds(result["pass_rate"])).item() for result in (old, new)]
    assert np.diff(bounds(unpaired)).item() == pytest.approx(np.hypot(*widths), rel=0.07)
    assert np.diff(bounds(paired)) < 0.7 * np.diff(bounds(unpaired))
    sizes["new"]["c"] = 5
    assert stats.corrected_difference(rows, Scale(), "old", "new", sizes)["why"].endswith("“new / c”")
