"""How far apart two labels are. The declared scale decides, unused labels included."""

import numpy as np

from reviewapp.core.scale import Scale
from reviewapp.core.stats.codes import Floats


def mismatches(scale: Scale) -> Floats:
    return 1 - np.eye(len(scale.labels))


def gaps(scale: Scale) -> Floats:
    """The difference between numerals on an interval scale, else the number of steps."""
    numerals = scale.metric == "interval"
    positions = np.array([float(label) if numerals else float(step) for step, label in enumerate(scale.labels)])
    return np.abs(positions[:, None] - positions)


def total_distance(first: Floats, distances: Floats, second: Floats) -> Floats:
    """The distance summed over every pairing of two sets of label counts, for each column."""
    return np.einsum("ld,ld->d", first, distances @ second)
