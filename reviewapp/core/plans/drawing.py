"""Drawing a stratified sample, in the order in which it is to be reviewed."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from reviewapp.core.sampling import BLOCK_SIZE


def draw_stratified(
    frame: pd.DataFrame, allocation: Mapping[str, int], seed: int, drawn: Collection[object] = ()
) -> pd.DataFrame:
    """The chosen rows of `frame` (columns item and stratum) in order, with their rank and probability.

    Every prefix is a simple random sample within each stratum, and holds the strata in the planned proportions.
    To extend a draw, give the same frame and the items `drawn` so far. The new ranks follow theirs, and a stratum's
    probability, which counts both, replaces the earlier one.
    """
    random = np.random.default_rng([seed, len(drawn)])
    by_item = np.argsort(frame["item"].to_numpy(), kind="stable")
    codes, names = pd.factorize(frame["stratum"], sort=True)
    codes, free = codes[by_item], ~frame["item"].isin(drawn).to_numpy()[by_item]
    code_of = {name: code for code, name in enumerate(names)}
    chosen, positions, probabilities = [np.empty(0, dtype=np.intp)], [np.empty(0)], [np.empty(0)]
    for name, count in sorted(allocation.items()):
        if not count:
            continue
        inside = codes == code_of.get(name)
        left, size = by_item[inside & free], np.count_nonzero(inside)
        if count > len(left):
            raise ValueError(f"stratum {name!r} has {len(left)} items left, not {count}")
        chosen.append(random.choice(left, count, replace=False))
        # Each item falls anywhere in its own stretch of the queue: evenly spread, yet with no rhythm to learn.
        positions.append((np.arange(count) + random.random(count)) / count)
        # A stratum without labels withholds every estimate, so even a small one has an item near the start.
        positions[-1][0] *= min(1, count * BLOCK_SIZE / sum(allocation.values()))
        probabilities.append(np.full(count, (size - len(left) + count) / size))
    order = np.argsort(np.concatenate(positions))
    sample = frame.iloc[np.concatenate(chosen)[order]].reset_index(drop=True)
    return sample.assign(rank=len(drawn) + np.arange(len(order)), probability=np.concatenate(probabilities)[order])
