"""`tactician` against `sensible` in mirror matches: python -m bench.mirror --help

Each roster is drawn from the seed and its number, and is played twice on the same dice, with the
sides swapped. `tactician` was tuned on the seed "tuning" alone.
"""

import argparse
import random
import time
from collections import Counter
from functools import partial
from typing import Any

import affray
from affray.analysis.simulation.figures import rate
from affray.engine.bots import Bot, play_table
from affray.engine.bots.tactician import BUDGET, tactician
from affray.engine.dice.sources import DiceSource, seed_key
from affray.engine.round.live_table import LiveTable

RULESETS = ("greatswords", "steps", "classic")
SIDES = ("red", "blue")
WEAPONS: list[list[dict[str, Any]]] = [
    [{"name": "sword", "damage": "1d8"}],
    [{"name": "mace", "damage": "1d6"}],
    [{"name": "great axe", "damage": "1d10"}],
    [{"name": "spear", "damage": "1d6", "reach": 10}],
    [{"name": "bow", "damage": "1d6", "range": 120}, {"name": "knife", "damage": "1d4"}],
    [{"name": "dagger", "damage": "1d4"}],
]
SPELLS = ("magic_missile", "sleep", "fireball", "cure", "bless", "hold")
TRAITS = ("backstab", "last_stand", "lingering_poison", "paralysis", "drain")
ITEMS = ("healing_potion", "burning_oil")


def mirror(ruleset: str, rng: random.Random, *, plain: bool) -> dict[str, Any]:
    """Two or three a side, from 10 to 60 ft apart. Unless it is `plain`, each has abilities."""
    gap, combatants = rng.randint(1, 6), []
    for number in range(rng.randint(2, 3)):
        sheet = {
            "hp": rng.randint(8, 24),
            "ac": rng.randint(11, 16),
            "cr": rng.randint(1, 5),
            "weapons": rng.choice(WEAPONS),
        }
        if not plain:
            spells = {name: rng.randint(1, 2) for name in rng.sample(SPELLS, rng.randint(0, 2))}
            traits = rng.sample(TRAITS, 0 if spells else 1)
            sheet["abilities"] = spells | dict.fromkeys(traits, True)
            sheet["items"] = rng.sample(ITEMS, rng.randint(0, 1))
        x, y = gap + rng.randint(0, 2), number
        for side, way in zip(SIDES, (-1, 1), strict=True):
            combatants.append(sheet | {"id": f"{side}{number}", "side": side, "at": [way * x, y]})
    return {"ruleset": ruleset, "packs": [] if plain else ["basic"], "combatants": combatants}


class Match:
    """The results so far under one ruleset. The cost is beside `sensible` against itself."""

    def __init__(self, ruleset: str, *, plain: bool) -> None:
        self.ruleset, self.plain = ruleset, plain
        self.results, self.seconds = Counter[str](), [0.0, 0.0]

    def play_pair(self, seed: str, bot: Bot) -> None:
        roster = mirror(self.ruleset, random.Random(f"{seed}/{self.ruleset}"), plain=self.plain)
        opened = affray.Fight.start(roster, seed=seed).state
        for side in SIDES:
            for index, bots in enumerate((None, {side: bot})):
                table = LiveTable(opened.copy(), DiceSource(seed_key(seed)))
                began = time.process_time()
                play_table(table, bots)
                self.seconds[index] += time.process_time() - began
            winner = table.state.winner
            self.results["won" if winner == side else "lost" if winner else "drawn"] += 1

    def __str__(self) -> str:
        won, lost, drawn = (self.results[one] for one in ("won", "lost", "drawn"))
        share, (usual, spent) = rate(won, won + lost or 1), self.seconds
        return (
            f"{self.ruleset}, {'plain' if self.plain else 'with abilities'}: won {won}, lost "
            f"{lost}, drew {drawn}: {share.value:.1%} ({share.low:.1%} to {share.high:.1%}) of "
            f"the decided, at {spent / usual:.0f} times the cost ({spent:.0f} s)"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rulesets", nargs="*", default=RULESETS)
    parser.add_argument("--fights", type=int, default=1000, help="with abilities, for each ruleset")
    parser.add_argument("--plain", type=int, default=200, help="with none")
    parser.add_argument("--seed", default="fresh")
    parser.add_argument("--budget", type=int, default=BUDGET)
    given = parser.parse_args()
    bot, wanted = partial(tactician, budget=given.budget), {False: given.fights, True: given.plain}
    matches = [
        Match(one, plain=plain) for plain in wanted if wanted[plain] for one in given.rulesets
    ]
    for percent in range(5, 101, 5):
        for match in matches:
            while (played := match.results.total()) < wanted[match.plain] * percent / 100:
                match.play_pair(f"{given.seed}/{played // 2}", bot)
        print(f"After {percent}%:", *matches, sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
