from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from reviewapp.core import plans, stats
from reviewapp.core.plans import Stratum
from reviewapp.core.scale import FAIL, PASS
from tests.stats.frames import bounds, draw_frame

STRATA = {"ACCEPT": Stratum(8800, True), "REJECT": Stratum(1200, False)}
FRAME = pd.DataFrame({"item": range(1000), "stratum": ["ACCEPT"] * 900 + ["REJECT"] * 100})


def test_proportional_allocation_has_a_floor_and_a_cap():
    assert plans.allocate_in_proportion(STRATA, 200) == {"ACCEPT": 176, "REJECT": 24}
    strata = STRATA | {"small": Stratum(50), "tiny": Stratum(3), "empty": Stratum(0)}
    assert list(plans.allocate_in_proportion(strata, 213).values()) == [176, 24, 10, 3, 0]


def test_without_a_pilot_rejects_get_a_quarter_or_their_share_of_the_traffic():
    assert plans.allocate_for_precision(STRATA, 200) == {"ACCEPT": 150, "REJECT": 50}
    assert plans.allocate_for_precision(STRATA | {"ACCEPT": Stratum(1800, True)}, 200) == {"ACCEPT": 120, "REJECT": 80}


def test_a_pilot_gives_neyman_allocation():
    strata = {"a": Stratum(9000, True, passes=9900, fails=100), "b": Stratum(1000, False, passes=5000, fails=5000)}
    weights = np.array([9000 * np.sqrt(0.99 * 0.01), 1000 * 0.5])
    assert list(plans.allocate_for_precision(strata, 300).values()) == pytest.approx(
        300 * weights / weights.sum(), abs=1
    )


def test_an_extension_fills_what_the_earlier_draw_left_short():
    strata = STRATA | {"REJECT": Stratum(1200, False, drawn=100)}
    assert plans.allocate_for_precision(strata, 60) == {"ACCEPT": 60, "REJECT": 0}
    assert plans.allocate_for_precision(strata, 400) == {"ACCEPT": 375, "REJECT": 25}


def test_discovery_favours_new_and_rare_slices():
    strata = {"common": Stratum(9000), "rare": Stratum(40), "new": Stratum(500)}
    assert plans.allocate_for_discovery(strata, 50, new={"new"}) == {"common": 10, "rare": 10, "new": 30}
    assert plans.allocate_for_discovery(strata, 2, new={"new"}) == {"common": 0, "rare": 1, "new": 1}


@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 20), st.sampled_from([True, False, None])), max_size=6),
    st.integers(0, 150),
)
def test_any_allocation_spends_its_budget_within_each_stratum(parts, count):
    strata = {f"s{n}": Stratum(left + drawn, verdict, drawn) for n, (left, drawn, verdict) in enumerate(parts)}
    for allocate in (plans.allocate_in_proportion, plans.allocate_for_precision, plans.allocate_for_discovery):
        added = allocate(strata, count)
        assert sum(added.values()) == min(count, sum(left for left, _, _ in parts))
        assert all(0 <= added[name] <= stratum.size - stratum.drawn for name, stratum in strata.items())
        assert added == allocate(dict(reversed(strata.items())), count)


def test_small_strata_merge_within_their_decision():
    sizes = {
        ("ACCEPT", "en"): 900,
        ("ACCEPT", "de"): 80,
        ("ACCEPT", "fr"): 9,
        ("REJECT", "en"): 70,
        ("REJECT", "de"): 5,
    }
    names = ["ACCEPT / en", "ACCEPT (the rest)", "ACCEPT (the rest)", "REJECT", "REJECT"]
    assert list(plans.merge_strata(sizes, 3).values()) == names
    assert [len(set(plans.merge_strata(sizes, most).values())) for most in range(1, 7)] == [2, 2, 3, 4, 5, 5]


def test_a_draw_depends_on_its_seed_and_not_on_the_frames_order():
    allocation = {"ACCEPT": 60, "REJECT": 20, "HUMAN_REVIEW": 0}
    sample = plans.draw_stratified(FRAME, allocation, 7)
    assert sample.equals(plans.draw_stratified(FRAME.sample(frac=1, random_state=0), allocation, 7))
    assert not sample.equals(plans.draw_stratified(FRAME, allocation, 8))
    assert sample["rank"].tolist() == list(range(80))
    assert dict(zip(sample["stratum"], sample["probability"], strict=True)) == {"ACCEPT": 60 / 900, "REJECT": 0.2}
    assert np.abs((sample["stratum"] == "REJECT").cumsum() - (sample["rank"] + 1) / 4).max() <= 1
    assert plans.draw_stratified(FRAME[:0], {}, 7).empty
    with pytest.raises(ValueError, match="'REJECT' has 100 items left, not 101"):
        plans.draw_stratified(FRAME, {"REJECT": 101}, 7)


def test_prefixes_and_extensions_give_each_item_of_a_stratum_the_same_chance():
    frame, reached = FRAME[880:910], []
    for seed in range(150):
        first = plans.draw_stratified(frame, {"ACCEPT": 4, "REJECT": 4}, seed)
        more = plans.draw_stratified(frame, {"ACCEPT": 6, "REJECT": 1}, seed, drawn=first["item"])
        assert not set(first["item"]) & set(more["item"])
        assert (more["rank"].iloc[0], set(more["probability"])) == (8, {0.5})
        reached += [*first["item"], *more["item"][:3]]
    counts = np.bincount(reached)
    assert min(chisquare(counts[880:900]).pvalue, chisquare(counts[900:]).pvalue) > 0.01


def test_the_preview_foretells_the_intervals_and_where_labels_help():
    counts = {"ACCEPT": {(PASS, PASS): 190, (FAIL, PASS): 10}, "REJECT": {(PASS, FAIL): 30, (FAIL, FAIL): 70}}
    rows, sizes = draw_frame(counts), {name: stratum.size for name, stratum in STRATA.items()}
    found = stats.corrected_pass_rate(rows, stats.Scale(), sizes) | stats.grader_quality(rows, stats.Scale(), sizes)
    expected = plans.preview(STRATA, {"ACCEPT": 200, "REJECT": 100})
    assert expected["failures"] == pytest.approx(80)
    for name in ("pass_rate", "false_accept"):
        assert expected[name] == pytest.approx(np.diff(bounds(found[name])).item() / 2, rel=0.08)
    assert plans.preview(STRATA, {"ACCEPT": 200})["pass_rate"] is None

    labelled = {name: replace(stratum, drawn=100) for name, stratum in STRATA.items()}
    advice = plans.next_labels(labelled, 50)
    assert advice["allocation"] == {"ACCEPT": 50, "REJECT": 0}
    elsewhere = plans.preview(labelled, {"ACCEPT": 25, "REJECT": 25})
    assert advice["after"]["pass_rate"] < elsewhere["pass_rate"] < advice["before"]["pass_rate"]
