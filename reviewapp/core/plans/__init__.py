"""Sampling plans: how many items to take from each stratum, what that buys, and the draw itself."""

from reviewapp.core.plans.allocation import allocate_for_discovery, allocate_for_precision, allocate_in_proportion
from reviewapp.core.plans.drawing import draw_stratified
from reviewapp.core.plans.precision import next_labels, preview
from reviewapp.core.plans.strata import Stratum, merge_strata

__all__ = [
    "Stratum",
    "allocate_for_discovery",
    "allocate_for_precision",
    "allocate_in_proportion",
    "draw_stratified",
    "merge_strata",
    "next_labels",
    "preview",
]
