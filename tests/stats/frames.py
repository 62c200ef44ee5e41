"""Input frames for the statistics, from plain lists."""

import numpy as np
import pandas as pd

from reviewapp.core.scale import Scale


def scale_of(labels, metric="nominal", passing=()):
    return Scale(tuple(map(str, labels)), metric, frozenset(map(str, passing)))


def label_frame(by_item, cases=None):
    """One list of ratings per item. A position is a reviewer, and None is no rating."""
    rows = [
        (item, item if cases is None else cases[item], f"r{reviewer:03}", str(value))
        for item, ratings in enumerate(by_item)
        for reviewer, value in enumerate(ratings)
        if value is not None
    ]
    return pd.DataFrame(rows, columns=["item", "case", "reviewer", "value"])


def grader_frame(pairs, cases=None):
    frame = pd.DataFrame([(str(human), str(grader)) for human, grader in pairs], columns=["reference", "outcome"])
    return frame.assign(case=range(len(frame)) if cases is None else cases)


def draw_frame(by_stratum):
    """For each stratum, how many rows have each (reference, outcome)."""
    rows = [(name, *pair) for name, counts in by_stratum.items() for pair, n in counts.items() for _ in range(n)]
    return pd.DataFrame(rows, columns=["stratum", "reference", "outcome"]).assign(case=range(len(rows)))


def row_weights(rows, sizes):
    return (rows["stratum"].map(sizes) / rows.groupby("stratum")["stratum"].transform("size")).to_numpy()


def bounds(figure):
    return figure["low"], figure["high"]


def table_pairs(matrix, labels):
    return [(labels[row], labels[column]) for (row, column), count in np.ndenumerate(matrix) for _ in range(count)]


def noisy_ratings(random, labels, items, raters, missing=0.0):
    """Each rater copies a true label 60% of the time and otherwise guesses."""
    guesses = random.integers(len(labels), size=(items, raters))
    codes = np.where(random.random(guesses.shape) < 0.6, random.integers(len(labels), size=(items, 1)), guesses)
    return np.where(random.random(guesses.shape) < missing, None, np.array(labels, dtype=object)[codes]).tolist()
