"""Single reviewers against the rest, and agreement weighted by a draw."""

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from reviewapp.core import stats
from reviewapp.core.scale import FAIL, PASS, UNKNOWN, Scale
from tests.stats.frames import label_frame, noisy_ratings, scale_of

pytestmark = pytest.mark.filterwarnings("error")


def test_each_reviewer_against_the_other_labels_of_their_items():
    by_item = noisy_ratings(np.random.default_rng(0), [0, 1, 2, UNKNOWN], 80, 4, missing=0.3)
    labels = label_frame(by_item)
    usable = labels[labels["value"] != UNKNOWN]
    profiles = stats.reviewer_profiles(labels, scale_of(range(3), "ordinal"))
    assert [profile["reviewer"] for profile in profiles] == ["r000", "r001", "r002", "r003"]
    for profile in profiles:
        own = usable["reviewer"] == profile["reviewer"]
        pairs = usable[own].merge(usable[~own], on="item")
        mine, theirs, weight = pairs["value_x"], pairs["value_y"], 1 / pairs.groupby("item")["item"].transform("size")
        others = profile["with_others"]
        assert others["agreement"]["value"] == pytest.approx(np.average(mine == theirs, weights=weight))
        assert others["agreement"]["n"] == pairs["item"].nunique()
        for name, how in (("kappa", None), ("kappa_quadratic", "quadratic")):
            assert others[name]["value"] == pytest.approx(
                cohen_kappa_score(mine, theirs, weights=how, sample_weight=weight)
            )
        assert profile["unknown_rate"]["value"] == pytest.approx(1 - own.sum() / profile["labels"])


def test_reviewers_against_rulings():
    labels = label_frame([[PASS, FAIL], [FAIL, PASS], [PASS, UNKNOWN], [PASS, PASS], [FAIL, PASS]])
    rulings = pd.DataFrame({"item": [0, 1, 2, 4], "value": [PASS, FAIL, FAIL, UNKNOWN]})
    first, second = stats.reviewer_profiles(labels, Scale(), rulings)
    assert first["with_rulings"]["agreement"] == stats.rate([True, True, False], None, "")
    assert second["with_rulings"]["agreement"] == stats.rate([False, False], None, "")
    assert first["with_others"]["agreement"] == stats.reviewer_agreement(labels, Scale())["agreement"]
    assert stats.reviewer_profiles(label_frame([]), Scale(), rulings[:0]) == []


@pytest.mark.parametrize("metric", ["nominal", "ordinal"])
def test_weighted_agreement_is_that_of_the_traffic_it_stands_for(metric):
    common = noisy_ratings(np.random.default_rng(1), [0, 0, 0, 1, 2, UNKNOWN], 300, 3)
    rare = np.random.default_rng(2).integers(3, size=(300, 3)).tolist()
    labels = label_frame(common + rare)
    labels["stratum"] = np.where(labels["item"] < 300, "common", "rare")
    scale, sizes = scale_of(range(3), metric), {"common": 2700, "rare": 300}
    traffic = np.array(
        [[None if value == UNKNOWN else value for value in item] for item in common * 9 + rare], dtype=float
    )
    alpha = stats.weighted_agreement(labels, scale, sizes)["alpha"]
    assert alpha["value"] == pytest.approx(krippendorff.alpha(traffic.T, level_of_measurement=metric), abs=0.001)
    assert stats.reviewer_agreement(labels, scale)["alpha"]["value"] < alpha["low"]
    assert "“new”" in stats.weighted_agreement(labels, scale, sizes | {"new": 5})["alpha"]["why"]
    assert stats.weighted_agreement(labels[:0], scale, sizes)["alpha"]["why"] == "no item has two labels"
