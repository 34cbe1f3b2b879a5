"""Random generators for the differential tests. `KALENDS_SEEDS=5000` makes a long run."""

import os
from random import Random

import pytest

each_seed = pytest.mark.parametrize("seed", range(int(os.environ.get("KALENDS_SEEDS", "20"))))


def draws(seed, count):
    """`count` independent generators, so that one input's draws do not shift the next one's."""
    return (Random(f"{seed}/{index}") for index in range(count))


def some(random, values, most=3):
    values = list(values)
    return random.sample(values, random.randint(1, min(most, len(values))))
