"""`classic`, logged and hashed, beside the bare `resolve_attack` of osrlib, in attacks a second.

osrlib needs Python 3.14. There: `pip install . osrlib`, and `python -m bench.osrlib_peer`.
"""

from statistics import median
from time import perf_counter

from osrlib.core.combat import COMBAT_STREAM, AttackContext, resolve_attack
from osrlib.core.monsters import MONSTER_SPAWN_STREAM, spawn_monster
from osrlib.core.rng import RngStreams
from osrlib.core.ruleset import Ruleset
from osrlib.data import load_equipment, load_monsters

from bench import work

ATTACKS = 2000


def theirs():
    streams, sword = RngStreams(master_seed=7), load_equipment().get("sword")
    spawn, orc = streams.get(MONSTER_SPAWN_STREAM), load_monsters().get("orc")
    pair = [spawn_monster(orc, id=name, stream=spawn) for name in ("red", "blue")]
    for one in pair:
        one.max_hp = one.current_hp = 10**9
    table = {"context": AttackContext(), "ruleset": Ruleset(), "stream": streams.get(COMBAT_STREAM)}
    for _ in range(ATTACKS // 2):
        resolve_attack(*pair, sword, **table)
        resolve_attack(*pair[::-1], sword, **table)


def ours(size):
    return lambda: work.played("classic", ATTACKS // size, size)


def seconds(job):
    started = perf_counter()
    job()
    return perf_counter() - started


if __name__ == "__main__":
    for title, size in ("a duel", 2), ("five against five", 10):
        pairs = [(seconds(ours(size)), seconds(theirs)) for _ in range(16)][1:]
        mine, peer = (ATTACKS / median(times) for times in zip(*pairs, strict=True))
        ratio = median(their / our for our, their in pairs)
        print(f"{title}: {mine:,.0f} attacks/s, beside {peer:,.0f}: {ratio:.2f} (target 1)")
