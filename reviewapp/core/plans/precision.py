"""The precision that a plan can be expected to buy, before anything is labelled."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import ndtri

from reviewapp.core.plans.allocation import allocate_for_precision
from reviewapp.core.plans.strata import Stratum

_WIDEST = 0.5


def preview(strata: Mapping[str, Stratum], allocation: Mapping[str, int]) -> dict[str, float | None]:
    """Half-widths of the 95% intervals once the drawn and the allocated items are labelled, and the failures seen.

    A half-width is None where a stratum would have no labels. False accept is that of the strata's verdicts, and
    needs both kinds.
    """
    names = sorted(name for name, stratum in strata.items() if stratum.size)
    sizes = np.array([strata[name].size for name in names], dtype=float)
    labels = np.array([strata[name].drawn + allocation.get(name, 0) for name in names])
    fail_shares = np.array([1 - strata[name].pass_share for name in names])
    result = {"pass_rate": None, "false_accept": None, "failures": float(labels @ fail_shares)}
    if not names or not labels.all():
        return result

    # The delta method, on each stratum's failures. Their variance comes from the labels and from the stratum's size.
    failures = sizes * fail_shares
    within = sizes**2 * fail_shares * (1 - fail_shares) / (labels + 2)
    between = sizes @ (fail_shares - failures.sum() / sizes.sum()) ** 2
    result["pass_rate"] = _half_width((within.sum() + between) / sizes.sum() ** 2)
    accepted, rejected = (np.array([strata[name].verdict is side for name in names]) for side in (True, False))
    if accepted.any() and rejected.any():
        missed, caught, variances = failures @ accepted, failures @ rejected, within + failures * fail_shares
        variance = caught**2 * (variances @ accepted) + missed**2 * (variances @ rejected)
        result["false_accept"] = _half_width(variance / (missed + caught) ** 4)
    return result


def next_labels(strata: Mapping[str, Stratum], count: int = 50) -> dict[str, Any]:
    """Where `count` more labels help most, with the preview before and after them."""
    allocation = allocate_for_precision(strata, count)
    return {"allocation": allocation, "before": preview(strata, {}), "after": preview(strata, allocation)}


def _half_width(variance: float) -> float:
    return min(float(ndtri(0.975) * np.sqrt(variance)), _WIDEST)
