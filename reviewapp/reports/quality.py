"""How good the systems are: pass rates by graders and by people, why outputs fail, and which system is better."""

from typing import Any

import numpy as np
import pandas as pd

from reviewapp.core import stats
from reviewapp.core.scale import TIE, A, B, Scale
from reviewapp.core.stats.figure import NO_PASS_LINE, Figure, undefined
from reviewapp.core.stats.rates import rate
from reviewapp.reports.population import current
from reviewapp.reports.samples import Sample

MAX_SYSTEMS = 8
MAX_REASONS = 20
MAX_PERIODS = 26
NO_REASON, OTHER_REASONS = "(none given)", "(others)"
_NOT_RANDOM = "the labelled items are not a random sample"


def main_systems(subjects: pd.DataFrame) -> dict[str, pd.Index]:
    """The subjects of each system, for those with the most."""
    counts = subjects["system"].value_counts()
    names = sorted(counts.index[counts > 0], key=lambda name: (-counts[name], name))[:MAX_SYSTEMS]
    return {name: subjects.index[subjects["system"] == name] for name in names}


def grader_pass_rate(subjects: pd.DataFrame, outcomes: pd.Series, scale: Scale) -> Figure:
    if not scale.passing:
        return undefined(NO_PASS_LINE)
    said = outcomes.reindex(subjects.index)
    answered = said.isin(scale.labels)
    return rate(said[answered].isin(scale.passing), subjects["case"][answered], "no grader gave a verdict")


def corrected(sample: Sample, outcomes: pd.Series, scale: Scale) -> dict[str, Any]:
    """`outcomes` are the deciding grader's. They narrow the interval, but people's labels set the level."""
    found = stats.corrected_pass_rate(sample.graded(outcomes), scale, sample.sizes, sample.traffic(outcomes))
    if sample.describes_traffic or found["pass_rate"]["value"] is None:
        return found
    withheld = undefined(_NOT_RANDOM, found["pass_rate"]["n"])
    return found | dict.fromkeys(("pass_rate", "if_all_fail", "if_all_pass"), withheld)


def pass_rates(
    subjects: pd.DataFrame, sample: Sample, outcomes: pd.Series, scale: Scale, compared: tuple[str, ...]
) -> dict[str, Any]:
    report = corrected(sample, outcomes, scale)
    if not scale.passing:
        return {"pass_rate": report["pass_rate"]}
    report["grader_pass_rate"] = grader_pass_rate(current(subjects), outcomes, scale)
    if sample.not_covered:
        report["grader_pass_rate_where_covered"] = grader_pass_rate(sample.covered(subjects), outcomes, scale)
    report["trend"] = _trend(current(subjects), outcomes, scale)
    if len(systems := main_systems(subjects)) > 1:
        report["systems"] = {
            name: {
                "grader_pass_rate": grader_pass_rate(current(subjects.loc[index]), outcomes, scale),
                "pass_rate": corrected(sample.within(index), outcomes, scale)["pass_rate"],
            }
            for name, index in systems.items()
        }
        report["comparison"] = _comparison(subjects, sample, outcomes, scale, *(compared or list(systems)[:2]))
    return report


def projection(measured: Sample, all_outcomes: pd.Series, outcomes: pd.Series, scale: Scale) -> Figure:
    """For traffic without labels, from the grader's error rates on other traffic."""
    passed = int(outcomes.isin(scale.passing).sum())
    failed = int(outcomes.isin(scale.labels).sum()) - passed
    design = measured.sizes, measured.traffic(all_outcomes)
    return stats.projected_pass_rate(measured.graded(all_outcomes), scale, passed, failed, *design)["projection"]


def _comparison(
    subjects: pd.DataFrame, sample: Sample, outcomes: pd.Series, scale: Scale, first: str, second: str
) -> dict[str, Any]:
    """On the cases that both have answered, so that neither gains from easier questions."""
    # Graders and people are compared on the same traffic, unless the sample lacks one of the systems.
    covered = sample.covered(subjects)
    subjects = covered if {first, second} <= set(covered["system"].unique()) else current(subjects)
    cases = np.intersect1d(*(subjects["case"][subjects["system"] == name] for name in (first, second)))
    shared = subjects[subjects["case"].isin(cases) & subjects["system"].isin([first, second])]
    by_grader = shared.assign(outcome=outcomes.reindex(shared.index).astype("str"))
    sample = sample.within(shared.index)
    if not len(cases):
        by_people = undefined("no case has an output from both systems")
    elif sample.kind == "all":
        by_people = stats.paired_difference(sample.rows.assign(outcome=sample.rows["reference"]), scale, first, second)[
            "difference"
        ]
    elif sample.kind == "random":
        parts = {name: sample.within(shared.index[shared["system"] == name]) for name in (first, second)}
        sizes = {name: part.sizes or {} for name, part in parts.items()}
        traffic = {name: part.traffic(outcomes) or {} for name, part in parts.items()}
        by_people = stats.corrected_difference(sample.graded(outcomes), scale, first, second, sizes, traffic)
    else:
        by_people = undefined(_NOT_RANDOM if sample.labelled else "no item has a human reference")
    by_graders = stats.paired_difference(by_grader, scale, first, second)["difference"]
    return {"first": first, "second": second, "cases": len(cases), "by_grader": by_graders, "by_people": by_people}


def _trend(subjects: pd.DataFrame, outcomes: pd.Series, scale: Scale) -> dict[str, Any] | None:
    """The grader's pass rate in the shortest periods of which there are not too many."""
    days = pd.DatetimeIndex(pd.to_datetime(subjects["day"].cat.categories, format="%Y-%m-%d").as_unit("s"))
    codes = subjects["day"].cat.codes.to_numpy()
    used = days[np.unique(codes[codes >= 0])]
    if len(used) < 2 or not outcomes.isin(scale.labels).any():
        return None
    units = {"day": "D", "week": "W", "month": "M", "year": "Y"}
    spans = {unit: (used.max().to_period(code) - used.min().to_period(code)).n for unit, code in units.items()}
    unit = next((unit for unit, span in spans.items() if span < MAX_PERIODS), "year")
    starts = np.array([*days.to_period(units[unit]).start_time.strftime("%Y-%m-%d"), None])[codes]
    periods = [
        {"start": start, "grader_pass_rate": grader_pass_rate(part, outcomes, scale)}
        for start, part in subjects.groupby(starts)
    ]
    return {"unit": unit, "periods": periods[-MAX_PERIODS:]}


def failure_reasons(sample: Sample, scale: Scale, given: pd.DataFrame) -> list[dict[str, Any]]:
    """Each reason's share of the failures, largest first. `given` has item, value and reason, best source first."""
    rows = sample.rows[sample.rows["reference"].notna()]
    failing = [label for label in scale.labels if scale.passes(label) is False]
    reasons = reason_for_each(given, failing).reindex(rows.index)[rows["reference"].isin(failing)]
    if reasons.isna().all():
        return []
    counts = reasons.fillna(NO_REASON).value_counts()
    commonest = sorted(counts.index, key=lambda name: (-counts[name], name))[:MAX_REASONS]
    category = reasons.fillna(NO_REASON).where(lambda names: names.isin(commonest), OTHER_REASONS)
    shares = stats.category_shares(rows.assign(category=category), sorted(set(category)), sample.sizes)
    ranked = sorted(shares, key=lambda name: (-(shares[name]["value"] or 0), name))
    return [{"reason": name, "count": int((category == name).sum()), "share": shares[name]} for name in ranked]


def reason_for_each(given: pd.DataFrame, failing: list[str]) -> pd.Series:
    usable = given[given["value"].isin(failing) & (given["reason"] != "")]
    return usable.drop_duplicates("item").set_index("item")["reason"]


def win_rates(subjects: pd.DataFrame, sample: Sample, outcomes: pd.Series) -> list[dict[str, Any]]:
    """For each two systems that meet, whichever of them was A."""
    own, rival = subjects["system"].astype("str"), subjects["rival_system"].astype("str")
    turned = own > rival
    meetings = pd.DataFrame({"first": own.mask(turned, rival), "second": rival.mask(turned, own)})
    sizes = meetings.value_counts()

    def shares(rows: pd.DataFrame, values: pd.Series, sizes: Any) -> dict[str, Figure]:
        results = values.map({A: "wins", TIE: "ties", B: "losses"})
        results = results.mask(turned.reindex(rows.index), results.replace({"wins": "losses", "losses": "wins"}))
        return stats.category_shares(rows.assign(category=results), ["wins", "ties", "losses"], sizes)

    found = []
    for first, second in sorted(sizes.index, key=lambda names: (-sizes[names], names))[:MAX_SYSTEMS]:
        pairs = subjects[(meetings["first"] == first) & (meetings["second"] == second)]
        part, pairs = sample.within(pairs.index), current(pairs)
        rows = part.rows[part.rows["reference"].notna()]
        found.append(
            {
                **{"first": first, "second": second, "pairs": len(pairs)},
                "by_people": shares(rows, rows["reference"], part.sizes),
                "by_grader": shares(pairs, outcomes.reindex(pairs.index).astype("str"), None),
            }
        )
    return found
