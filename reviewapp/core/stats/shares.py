"""Shares of categories, such as failure reasons or wins, ties and losses."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reviewapp.core.stats.codes import MISSING, label_codes
from reviewapp.core.stats.design import Design, Tally
from reviewapp.core.stats.dirichlet import summarise_share
from reviewapp.core.stats.figure import Figure
from reviewapp.core.stats.strata import Sizes

_NOTHING = "no item is in any category"


def category_shares(rows: pd.DataFrame, categories: Sequence[str], sizes: Sizes | None = None) -> dict[str, Figure]:
    """Each category's share among the rows that have one. Columns: case, category and, with `sizes`, stratum.

    Give every resolved row of the draw, with no category where none applies: a stratum's weight depends on them all.
    """
    count = len(categories)
    design = Design(rows, label_codes(rows["category"], categories, count), sizes)
    kind_of = np.append(np.arange(count), MISSING)[:, None]
    if not design.weighted:
        tally = Tally(design, kind_of, count)
        return {
            name: tally.rate([kind], [other for other in range(count) if other != kind], _NOTHING)
            for kind, name in enumerate(categories)
        }
    # Each share gets half a pseudo-item for it and half against it, however many categories there are.
    membership = np.vstack([np.eye(count), np.ones(count), np.zeros(count)])
    terms = np.column_stack([np.ones(count + 2), membership])
    whole, *parts = design.sums(kind_of, lambda kinds: terms[kinds], np.append(np.zeros(count), [0.5, 0.5]))
    n = int(np.count_nonzero(design.labels < count))
    return {name: summarise_share(part, whole, n, _NOTHING) for name, part in zip(categories, parts, strict=True)}
