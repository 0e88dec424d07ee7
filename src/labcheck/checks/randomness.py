"""Make code that sets no seed draw the same numbers on every run."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from numpy.random import bit_generator

from .. import lesson

_entropy = random.Random(0)  # in place of the system's, so each new generator still differs
_plain_seed, _plain_shared_seed = random.Random.seed, random.seed


def _seed(self: random.Random, a: Any = None, version: int = 2) -> None:
    _plain_seed(self, _entropy.getrandbits(64) if a is None else a, version)


def _shared_seed(a: Any = None, version: int = 2) -> None:
    _plain_shared_seed(_entropy.getrandbits(64) if a is None else a, version)


REPLACEMENTS: list[tuple[object, str, object]] = [
    (bit_generator, "randbits", _entropy.getrandbits),
    (random.Random, "seed", _seed),
    (random, "seed", _shared_seed),
]


def fix_randomness() -> None:
    for owner, name, replacement in REPLACEMENTS:
        setattr(owner, name, replacement)
    _entropy.seed(1)
    random.seed(0)
    np.random.seed(0)


@contextmanager
def same_randomness() -> Iterator[None]:
    """Inside the block, an answer's unseeded draws do not depend on what ran before it."""
    with ExitStack() as afterwards:
        afterwards.callback(random.setstate, random.getstate())
        afterwards.callback(np.random.set_state, np.random.get_state())
        for owner, name, _ in REPLACEMENTS:
            afterwards.callback(setattr, owner, name, getattr(owner, name))
        fix_randomness()
        if lesson.current.fix_their_randomness:
            lesson.current.fix_their_randomness()
        yield
