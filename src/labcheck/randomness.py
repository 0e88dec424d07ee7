"""Make code that sets no seed draw the same numbers on every run."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.random import bit_generator

from . import lesson


def fix_randomness() -> None:
    random.seed(0)
    np.random.seed(0)
    # Where `default_rng()` and `RandomState()` get their entropy. Each still gets a new seed.
    vars(bit_generator)["randbits"] = random.Random(0).getrandbits


@contextmanager
def same_randomness() -> Iterator[None]:
    """Inside the block, an answer's unseeded draws do not depend on what ran before it."""
    before = random.getstate(), np.random.get_state(), vars(bit_generator)["randbits"]
    fix_randomness()
    if lesson.current.fix_their_randomness:
        lesson.current.fix_their_randomness()
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])
        vars(bit_generator)["randbits"] = before[2]
