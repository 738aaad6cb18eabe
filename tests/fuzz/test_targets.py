"""The fuzz targets, without atheris."""

import random
from contextlib import suppress

import pytest

import affray
from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds_and_a_change_to_each_raise_only_documented_errors(name):
    target, rng = TARGETS[name], random.Random(0)
    seeds = target.seeds()
    assert seeds
    mutator = target.mutator(seeds)
    for seed in seeds:
        target.run(seed)
        with suppress(affray.AffrayError):
            target.run(mutator.mutate(seed, rng))
