"""Going back to the start of a round (C12). Nothing is erased: the old values are appended."""

from itertools import chain, islice

from affray.engine.fold import fold
from affray.engine.rounds import open_round, reveal_key
from affray.engine.ruleset import Events
from affray.engine.state import Combatant
from affray.engine.table import Table
from affray.events.consequences import PhaseChanged, Restored, Revealed, Rewound


def rewind(table: Table, number: int) -> Events:
    state, opened_at, keys = table.state, 0, {}
    reveals = list(reveal_key(table))
    for line, event in enumerate(chain(table.history(), reveals), 1):
        if event == PhaseChanged("declare", number):
            opened_at = line  # the last one: earlier playings were themselves rewound
        elif isinstance(event, Revealed) and event.round >= number:
            keys[event.round] = event.dice_key
    then = fold(islice(table.history(), opened_at))
    yield from reveals
    gone = tuple(who for who in state.ids if who not in then.combatants)
    yield Rewound(number, opened_at, "C12", gone, tuple(sorted(keys.items())))
    for who in then.ids:
        if then.combatants[who] != state.combatants[who]:
            yield _restored(then.combatants[who])
    yield from open_round(table, number, "rewind")


def _restored(was: Combatant) -> Restored:
    return Restored(
        who=was.id,
        hp=was.hp,
        max_hp=was.max_hp,
        speed=was.speed,
        at=was.at,
        stats=was.stats,
        status=was.status,
        slot=was.slot,
        dropped=was.dropped,
        items=was.items,
        conditions=was.conditions,
        disengaged=was.disengaged,
    )
