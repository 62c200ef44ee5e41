"""Whether a candidate passes the whole rubric, by the graders or by people's blind references."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reviewapp.core.decision import ACCEPT, REJECT, Standing, decide
from reviewapp.core.project_file import Policy
from reviewapp.core.scale import FAIL, PASS, UNKNOWN, Scale
from reviewapp.grading.graders import GradedClaim
from reviewapp.projects.models import ClaimVersion
from reviewapp.reports.population import Population, current
from reviewapp.reports.quality import pass_rates
from reviewapp.reports.samples import Sample, choose_sample, read_references

# In order, so that the least of a candidate's elements is the one that counts.
LACKING, FAILS, UNSURE, PASSES = range(4)


def standings(values: pd.Series, candidates: pd.Series, claim: ClaimVersion) -> pd.Series:
    """By candidate. Both series have a row for each of the claim's subjects."""
    known = np.select(
        [values.isna(), values.isin(claim.passing), values.isin(claim.labels)], [LACKING, PASSES, FAILS], UNSURE
    )
    by_candidate = pd.Series(known, candidates.to_numpy())
    return by_candidate.groupby(level=0).min() if claim.each else by_candidate


def verdicts(policy: Policy, by_claim: dict[ClaimVersion, pd.Series], candidates: pd.Index) -> pd.Series:
    """PASS, FAIL or UNKNOWN by the decision rule, without its escalations; nothing where any answer is lacking."""
    table = pd.DataFrame(
        {n: column.reindex(candidates, fill_value=PASSES) for n, column in enumerate(by_claim.values())}
    )
    weights, accept = (policy.score.weights, policy.score.accept) if policy.score else ({}, 1.0)

    def verdict(row: tuple[int, ...]) -> str | None:
        claims = [
            Standing(
                claim.key, {FAILS: False, PASSES: True}.get(state), "unknown", claim.hard, weights.get(claim.key, 0)
            )
            for claim, state in zip(by_claim, row, strict=True)
        ]
        return (
            None if LACKING in row else {ACCEPT: PASS, REJECT: FAIL}.get(decide(claims, (), accept).decision, UNKNOWN)
        )

    kinds = table.groupby(list(table.columns), sort=False).ngroup().to_numpy()
    outcomes = np.array([verdict(row) for row in table.drop_duplicates().itertuples(index=False)], dtype=object)
    return pd.Series(outcomes[kinds], candidates, "str")


def overall_report(
    policy: Policy,
    population: Population,
    claims: list[GradedClaim],
    samples: dict[str, Sample],
    compared: tuple[str, ...],
) -> dict[str, Any] | None:
    """Only where several claims decide. People's answers stand in for every grader but the checks."""
    deciding = [graded for graded in claims if graded.claim.passing]
    asked = [graded.claim for graded in deciding if not graded.checked]
    subjects = population.candidates()
    if len(deciding) < 2 or not asked or subjects.empty:
        return None
    by_graders, by_people = {}, {}
    for graded in deciding:
        claim, its_subjects = graded.claim, population.of_claim(graded.claim)
        outcomes = population.grades_on(its_subjects, graded.decider)["outcome"]
        by_graders[claim] = by_people[claim] = standings(outcomes, its_subjects["candidate"], claim)
        if not graded.checked:
            references = read_references(claim)["reference"].reindex(its_subjects.index)
            by_people[claim] = standings(references, its_subjects["candidate"], claim)
    candidates = pd.Index(subjects["candidate"])
    outcomes = verdicts(policy, by_graders, candidates).set_axis(subjects.index)
    # The narrowest of the claims' samples: only there can every claim have been answered.
    order = {"labelled": 0, "random": 1, "all": 2}
    claim = min(asked, key=lambda claim: (order[samples[claim.key].kind], bool(claim.each)))
    sample, its_subjects = samples[claim.key], population.of_claim(claim)
    unanswered = [other for other in asked if samples[other.key].kind != "all"]
    if any(other not in queue.asked for queue in sample.queues for other in unanswered):
        sample = choose_sample(claim, its_subjects, unanswered)
    sample = _of_candidates(sample, subjects, its_subjects)
    references = verdicts(policy, by_people, pd.Index(sample.rows["candidate"])).set_axis(sample.rows.index)
    sample = replace(sample, rows=sample.rows.assign(reference=references))
    return {"sample": sample.summary()} | pass_rates(subjects, sample, outcomes, Scale(), compared)


def _of_candidates(sample: Sample, wholes: pd.DataFrame, its_subjects: pd.DataFrame) -> Sample:
    """The same sample, with one row for each candidate in place of one for each element."""
    reached = sample.rows.drop_duplicates("candidate").set_index("candidate")[["source", "stratum"]]
    rows = wholes.join(reached, on="candidate", how="inner")
    if sample.frame is None:
        return replace(sample, rows=rows)
    strata = sample.frame.set_axis(its_subjects["candidate"].reindex(sample.frame.index))
    frame = strata[~strata.index.duplicated()].reindex(wholes["candidate"]).set_axis(wholes.index).dropna()
    return replace(sample, rows=rows, frame=frame, not_covered=len(current(wholes).index.difference(frame.index)))
