"""Drawing a sample, and the order in which each reviewer meets it."""

import hashlib
import math
import random
from typing import TypeVar

T = TypeVar("T")

# Items are served block by block, so a half-finished queue is still a random sample with its overlap complete.
BLOCK_SIZE = 20
MAX_OVERLAP = 50


def draw(frame: list[T], size: int | None, seed: int) -> list[T]:
    """A simple random sample, in random rank order."""
    return random.Random(seed).sample(frame, len(frame) if size is None else min(size, len(frame)))


def overlaps(rank: int, share: float) -> bool:
    """Evenly spaced ranks, which are random items: so any stretch of the queue has its share of the overlap."""
    return math.ceil(round((rank + 1) * share, 9)) > math.ceil(round(rank * share, 9))


def chance(seed: int, person: int, thing: str) -> float:
    """Uniform from 0 to 1, independent between people and things, and the same each time."""
    return int.from_bytes(personal_order(seed, person, thing)) / 2**64


def personal_order(seed: int, person: int, thing: int | str) -> bytes:
    """A sort key that shuffles things differently for each person, and the same way each time."""
    return hashlib.blake2b(f"{seed}:{person}:{thing}".encode(), digest_size=8).digest()
