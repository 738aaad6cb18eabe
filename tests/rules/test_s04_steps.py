"""S4: a margin in steps."""

import pytest

from affray.events.consequences import Measured
from tests.rules.table import Played, ayla, orc, steps, unusable


def measure(margin, **rules):
    fight = steps.start([ayla(attack=margin), orc()], **rules)
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc")
    fight.roll("ayla", [10])
    fight.roll("orc", [10])
    return Played(fight).events(Measured)[0].steps


@pytest.mark.parametrize(
    ("margin", "count"), [(0, 0), (1, 1), (3, 1), (4, 2), (6, 2), (7, 3), (9, 3), (10, 4)]
)
def test_the_margin_over_3_rounded_away_from_zero(margin, count):
    assert (measure(margin), measure(-margin)) == (count, -count)


@pytest.mark.parametrize(
    ("size", "margin", "count"), [(1, 4, 4), (5, 5, 1), (5, 6, 2), (5, -6, -2), (5, 0, 0)]
)
def test_step_size(size, margin, count):
    assert measure(margin, step_size=size) == count


@pytest.mark.parametrize("size", [0, -3])
def test_a_step_has_a_size(size):
    with unusable("rules.step_size"):
        steps([ayla(), orc()], step_size=size)
