"""Labels and ids as small integers, so that counting needs no loop over rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from reviewapp.core.scale import UNKNOWN, Scale

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]


def label_codes(values: pd.Series, names: Sequence[str]) -> Ints:
    """Each value's position in `names`."""
    codes, seen = pd.factorize(values, use_na_sentinel=False)
    positions = {name: position for position, name in enumerate(names)}
    if strays := [value for value in seen if value not in positions]:
        raise ValueError(f"{values.name} {strays[0]!r} is not one of {', '.join(names)}")
    return np.array([positions[value] for value in seen], dtype=np.intp)[codes]


def id_codes(ids: ArrayLike) -> Ints:
    """Number the distinct ids from 0 without gaps. A missing id equals no other."""
    codes, seen = pd.factorize(ids if isinstance(ids, np.ndarray) else pd.Series(ids))
    missing = np.flatnonzero(codes < 0)
    codes[missing] = len(seen) + np.arange(len(missing))
    return codes


def with_unknown(scale: Scale) -> Scale:
    """UNKNOWN as one more label. It has no place in an order, so the result is nominal."""
    return Scale((*scale.labels, UNKNOWN), "nominal", frozenset())
