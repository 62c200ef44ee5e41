"""Drawing a sample, and the order in which each reviewer meets it."""

import hashlib
import random

# Items are served block by block, so a half-finished queue is still a random sample with its overlap complete.
BLOCK_SIZE = 20
MAX_OVERLAP = 50


def draw(frame: list[int], size: int | None, seed: int) -> list[int]:
    """A simple random sample, in random rank order."""
    return random.Random(seed).sample(frame, len(frame) if size is None else min(size, len(frame)))


def personal_order(seed: int, person: int, thing: int) -> bytes:
    """A sort key that shuffles things differently for each person, and the same way each time."""
    return hashlib.blake2b(f"{seed}:{person}:{thing}".encode(), digest_size=8).digest()
