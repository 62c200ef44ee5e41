"""How far the people who labelled a claim agree."""

from typing import Any

import pandas as pd

from reviewapp.core import stats
from reviewapp.projects.models import ClaimVersion, Project
from reviewapp.reports.samples import Sample, only_hand_picked
from reviewapp.reviews.models import Label, Ruling
from reviewapp.storage.frames import read_frame


def read_labels(project: Project, claim: ClaimVersion, subjects: pd.DataFrame) -> pd.DataFrame:
    """Each person's last blind label, earliest first. `fair` is false where it was not assigned by chance."""
    rows = Label.objects.filter(claim=claim).counted(project).order_by("id")
    labels = read_frame(
        rows,
        item=("subject", "int64"),
        reviewer=("member__name", "str"),
        value=("value", "str"),
        reason=("reason", "str"),
        extra=("extra", "bool"),
    )
    picked = labels["item"].isin(list(rows.filter(only_hand_picked(claim)).values_list("subject", flat=True)))
    labels = labels.assign(fair=~(labels["extra"] | picked))
    return labels.join(subjects[["case", "system"]], on="item", how="inner")


def read_rulings(project: Project, claim: ClaimVersion) -> pd.DataFrame:
    rows = Ruling.objects.filter(claim=claim, blind=True).in_force(project.published_batch)
    return read_frame(rows, item=("subject", "int64"), value=("value", "str"), reason=("reason", "str"))


def reviewers_report(
    claim: ClaimVersion, labels: pd.DataFrame, rulings: pd.DataFrame, sample: Sample
) -> dict[str, Any]:
    labels = labels[labels["fair"]]
    report = stats.reviewer_agreement(labels, claim.scale)
    report["each"] = stats.reviewer_profiles(labels, claim.scale, rulings)
    if (sizes := sample.sizes) and len(sizes) > 1 and report["agreement"]["n"]:
        drawn = labels.join(sample.rows["stratum"], on="item", how="inner")
        report["alpha_on_traffic"] = stats.weighted_agreement(drawn, claim.scale, sizes)["alpha"]
    return report
