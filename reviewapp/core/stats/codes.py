"""Labels and ids as small integers, so that counting needs no loop over rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from reviewapp.core.scale import NON_LABELS, SKIPPED, UNKNOWN, Scale

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

MISSING = -1
PASSING, FAILING, NEITHER = range(3)


def label_codes(values: pd.Series, names: Sequence[str], missing: int | None = None) -> Ints:
    """Each value's position in `names`. A missing value is refused unless `missing` gives its code."""
    codes, seen = pd.factorize(values, use_na_sentinel=missing is not None)
    positions = {name: position for position, name in enumerate(names)}
    if strays := [value for value in seen if value not in positions]:
        raise ValueError(f"{values.name} {strays[0]!r} is not one of {', '.join(names)}")
    return np.array([*(positions[value] for value in seen), missing or 0], dtype=np.intp)[codes]


def reference_codes(rows: pd.DataFrame, scale: Scale) -> Ints:
    """The scale's labels, then UNKNOWN. An unresolved row is MISSING."""
    return label_codes(rows["reference"], with_unknown(scale).labels, MISSING)


def outcome_names(scale: Scale) -> tuple[str, ...]:
    return (*scale.labels, *NON_LABELS)


def outcome_codes(rows: pd.DataFrame, scale: Scale) -> Ints:
    """A row that the grader has not seen counts as SKIPPED."""
    names = outcome_names(scale)
    return label_codes(rows["outcome"], names, names.index(SKIPPED))


def sides(names: Sequence[str], scale: Scale) -> Ints:
    """Whether each name is a PASSING label, a FAILING one, or NEITHER."""
    return np.array([{True: PASSING, False: FAILING, None: NEITHER}[scale.passes(name)] for name in names])


def id_codes(ids: ArrayLike) -> Ints:
    """Number the distinct ids from 0 without gaps. A missing id equals no other."""
    codes, seen = pd.factorize(ids if isinstance(ids, np.ndarray) else pd.Series(ids))
    missing = np.flatnonzero(codes < 0)
    codes[missing] = len(seen) + np.arange(len(missing))
    return codes


def with_unknown(scale: Scale) -> Scale:
    """UNKNOWN as one more label. It has no place in an order, so the result is nominal."""
    return Scale((*scale.labels, UNKNOWN), "nominal", frozenset())
