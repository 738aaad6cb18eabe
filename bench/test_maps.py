"""What a map costs: bots in a dungeon beside the same on open ground, and more walkers."""

import random
from functools import partial

import pytest

import affray
from affray.events.consequences import Moved
from bench import work

pytestmark = pytest.mark.parametrize("ruleset", work.RULESETS)
SIZE, ROOM = 100, 10


def dungeon():
    """A hundred rooms with pillars and rubble. Each has one open door in each inner wall."""
    rng = random.Random(1)
    marks = {
        (x, y): rng.choices(".~#", (90, 6, 4))[0] if 1 < x % ROOM < 9 and 1 < y % ROOM < 9 else "."
        for x in range(SIZE)
        for y in range(SIZE)
    }
    marks |= {(x, y): "#" for x, y in marks if not (x % ROOM and y % ROOM)}
    for wall in range(ROOM, SIZE, ROOM):
        for corner in range(0, SIZE, ROOM):
            marks[wall, corner + rng.randrange(1, ROOM)] = "/"
            marks[corner + rng.randrange(1, ROOM), wall] = "/"
    return ["".join(marks[x, y] for x in range(SIZE)) for y in reversed(range(SIZE))]


def armies(ruleset, size, rounds, *, on_map=True, depth=30):
    """Each side is scattered over so many columns, at the west and at the east."""
    rng, rows = random.Random(2), dungeon()
    scenario = work.armies(ruleset, size)
    floor = [[x, y] for x in range(SIZE) for y in range(SIZE) if rows[-1 - y][x] == "."]
    squares = rng.sample([at for at in floor if at[0] < depth], size // 2)
    squares += rng.sample([at for at in floor if at[0] >= SIZE - depth], size // 2)
    for one, at in zip(scenario["combatants"], squares, strict=True):
        one["at"] = at
    ground = {"ground": {"rows": rows, "per_square": 1}} if on_map else {}
    return affray.load_scenario(scenario | ground | {"rules": {"max_rounds": rounds}})


def played(scenario):
    """From cold, as in a new process."""
    affray.engine.ground.search.search.cache_clear()
    fight = affray.Fight.start(scenario, seed=1)
    affray.play_out(fight)
    return fight


def steps_in(fight):
    return sum(event.steps for event in fight.events if isinstance(event, Moved))


@pytest.mark.parametrize(("doing", "rounds"), [("marching", 3), ("and fighting", 12)])
def test_a_dungeon(beside, ruleset, doing, rounds):
    runs = [partial(played, armies(ruleset, 200, rounds, on_map=on)) for on in (True, False)]
    title = f"{ruleset}: 200 bots in a dungeon, {doing}, beside a plain"
    assert steps_in(beside(title, *runs, "<= 3", rounds=5)[0]) > 200 * 3 * 4


@pytest.mark.parametrize("size", [200, 2000])
def test_more_walkers(beside, ruleset, size):
    runs = [partial(played, armies(ruleset, one, 3)) for one in (size, size // 10)]
    title = f"{ruleset}: {size:,} walkers in a dungeon, beside {size // 10}"
    assert steps_in(beside(title, *runs, "<= 12", rounds=3)[0]) > size * 3
