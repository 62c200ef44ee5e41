"""Proportions with Wilson intervals, widened where several rows share a case."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

from reviewapp.core.stats.codes import Ints, id_codes
from reviewapp.core.stats.figure import Figure, defined, undefined


def rate(successes: ArrayLike, cases: ArrayLike | None, why_empty: str) -> Figure:
    """The share of true values. `cases` names each row's case; None means that rows are independent."""
    succeeded = np.asarray(successes, dtype=bool)
    n = len(succeeded)
    if not n:
        return undefined(why_empty)
    share = int(succeeded.sum()) / n
    case_of_row = np.arange(n) if cases is None else id_codes(cases)
    case_count = int(case_of_row.max()) + 1
    if case_count == n:
        low, high = _wilson(share, n, ndtri(0.975))
    elif case_count == 1:
        # One case says nothing about how much cases differ.
        low, high = 0.0, 1.0
    else:
        low, high = _wilson(share, _effective_size(succeeded, case_of_row), stdtrit(case_count - 1, 0.975))
    return defined(share, low, high, n)


def _wilson(share: float, size: float, quantile: float) -> tuple[float, float]:
    added = quantile**2 / size
    centre = share + added / 2
    margin = math.sqrt(added * (share * (1 - share) + added / 4))
    return max(0.0, (centre - margin) / (1 + added)), min(1.0, (centre + margin) / (1 + added))


def _effective_size(succeeded: NDArray[np.bool_], case_of_row: Ints) -> float:
    """How many independent rows would pin the share down as well as these do."""
    sizes = np.bincount(case_of_row)
    hits = np.bincount(case_of_row[succeeded], minlength=len(sizes))
    n, total, case_count = len(succeeded), int(hits.sum()), len(sizes)
    # Σ(n·hits − total·size)² in whole numbers, so that zero is exact and the order of cases cannot matter.
    spread = n**2 * int(hits @ hits) - 2 * n * total * int(hits @ sizes) + total**2 * int(sizes @ sizes)
    if not spread:
        return case_count
    variance = case_count / (case_count - 1) * spread / n**4
    return min(n, total * (n - total) / n**2 / variance)
