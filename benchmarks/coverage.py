"""python -m benchmarks.coverage [STUDIES] prints how often the 95% intervals hold the truth, and the labels saved.

Each study makes new traffic, then plans, draws and estimates with the functions that the product uses.
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reviewapp.core import plans, stats
from reviewapp.core.decision import ACCEPT, HUMAN_REVIEW, REJECT
from reviewapp.core.scale import ABSTAIN, FAIL, PASS

STUDIES = 500
TRAFFIC, LABELS = 10_000, 200
PASS_RATES = (0.7, 0.8, 0.9)
KAPPA, SECOND_KAPPA = 0.6, 0.7
SCALE = stats.Scale()
OUTCOMES, DECISIONS = np.array([PASS, FAIL, ABSTAIN]), (ACCEPT, REJECT, HUMAN_REVIEW)
VERDICTS = {ACCEPT: True, REJECT: False, HUMAN_REVIEW: None}


@dataclass(frozen=True)
class Setting:
    """The first claim is measured. With several, each judge abstains on 3% and strata are the joint decision."""

    pass_rate: float
    claims: int = 1
    finished: float = 1
    kappa: float = KAPPA
    traffic: int = TRAFFIC

    def truth(self, kappa):
        return {"kappa": kappa, "false_accept": (1 - kappa) * self.pass_rate}


class Study:
    """Each row is a candidate. Codes follow OUTCOMES and DECISIONS."""

    def __init__(self, setting, random):
        shape = setting.claims, setting.traffic
        pass_rates = np.array([setting.pass_rate, 0.9, 0.85])[: setting.claims, None]

        def judge(human, kappa):
            """Copies the human with chance kappa, else guesses at their rate, so its true kappa is that chance."""
            guesses = random.random(human.shape) > pass_rates[: len(human)]
            return np.where(random.random(human.shape) < kappa, human, guesses).astype(int)

        human = random.random(shape) > pass_rates
        verdicts = judge(human, setting.kappa)
        if setting.claims > 1:
            verdicts[random.random(shape) < 0.03] = 2
        self.human, self.judges = human[0].astype(int), (verdicts[0], judge(human[:1], SECOND_KAPPA)[0])
        self.decisions = np.where((verdicts == 1).any(axis=0), 1, verdicts.max(axis=0))
        self.sizes = dict(zip(DECISIONS, np.bincount(self.decisions, minlength=3).tolist(), strict=True))
        strata = {name: plans.Stratum(size, VERDICTS[name]) for name, size in self.sizes.items()}
        frame = pd.DataFrame(
            {"item": range(setting.traffic), "stratum": pd.Categorical.from_codes(self.decisions, DECISIONS)}
        )
        sample = plans.draw_stratified(frame, plans.allocate_for_precision(strata, LABELS), random.integers(2**32))
        self.reached = sample["item"].to_numpy()[: int(LABELS * setting.finished)]

    def rows(self, judge):
        strata = np.array(DECISIONS)[self.decisions[self.reached]]
        references, outcomes = OUTCOMES[self.human[self.reached]], OUTCOMES[self.judges[judge][self.reached]]
        return pd.DataFrame({"case": self.reached, "stratum": strata, "reference": references, "outcome": outcomes})

    def traffic(self):
        counts = np.bincount(self.decisions * 3 + self.judges[0], minlength=9).reshape(3, 3).tolist()
        return {name: dict(zip(OUTCOMES, row, strict=True)) for name, row in zip(DECISIONS, counts, strict=True)}


def coverage(setting, studies, *, weighted=True):
    """The share of studies in which each interval holds the truth. An undefined figure holds nothing."""
    random = np.random.default_rng([int(100 * setting.pass_rate), setting.claims, int(100 * setting.finished)])
    held = []
    for _ in range(studies):
        study = Study(setting, random)
        rows, sizes, traffic = study.rows(0), study.sizes if weighted else None, study.traffic()
        own = stats.grader_quality(rows, SCALE, sizes, traffic)
        # The second judge has graded the labelled items only.
        second = stats.grader_quality(study.rows(1), SCALE, sizes)
        figures = {
            "pass_rate": (stats.corrected_pass_rate(rows, SCALE, sizes, traffic)["pass_rate"], setting.pass_rate),
            **{name: (own[name], true) for name, true in setting.truth(setting.kappa).items()},
            **{f"second_{name}": (second[name], true) for name, true in setting.truth(SECOND_KAPPA).items()},
        }
        held.append({name: _holds(figure, true) for name, (figure, true) in figures.items()})
    return pd.DataFrame(held).mean()


def labels_saved(setting, studies):
    """Against a random sample that people label alone, to reach the same mean squared error in the pass rate."""
    random = np.random.default_rng(int(100 * setting.kappa))
    estimates = []
    for _ in range(studies):
        study = Study(setting, random)
        estimates.append(stats.corrected_pass_rate(study.rows(0), SCALE, study.sizes)["pass_rate"]["value"])
    human_only = setting.pass_rate * (1 - setting.pass_rate) / LABELS
    return 1 - np.mean((np.array(estimates) - setting.pass_rate) ** 2) / human_only


def _holds(figure, truth):
    return figure["value"] is not None and figure["low"] <= truth <= figure["high"]


def main(studies=STUDIES):
    print("| Passing | Claims | Labels | Pass rate | Kappa | False accept | Second judge: kappa | Its false accept |")
    print("|---" * 8 + "|")
    settings = [Setting(rate, claims, done) for rate in PASS_RATES for claims in (1, 3) for done in (1, 0.5)]
    for setting in settings:
        cells = " | ".join(f"{100 * share:.1f}" for share in coverage(setting, studies))
        labels = LABELS if setting.finished == 1 else f"first {int(LABELS * setting.finished)}"
        print(f"| {setting.pass_rate:.0%} | {setting.claims} | {labels} | {cells} |", flush=True)
    for kappa in (0.6, 0.8):
        saved = labels_saved(Setting(0.9, kappa=kappa), 3 * studies)
        print(f"Labels saved at 90% pass and judge kappa {kappa}: {saved:.0%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
