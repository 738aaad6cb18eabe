"""Going back to the start of a round (C12). Nothing is erased: the old values are appended."""

from msgspec.structs import replace

from affray.engine.abilities.ground_deeds import ended
from affray.engine.kit.options import Events
from affray.engine.round.course import open_round, reveal_key
from affray.engine.round.live_table import LiveTable
from affray.engine.round.phases import advance, stage_of
from affray.events.causes import CAUSE_FIELDS, without_causes
from affray.events.consequences import GroundChanged, Restored, Rewound, SideChanged

_RESTORED = [name for name in Restored.__struct_fields__ if name not in ("who", *CAUSE_FIELDS)]


def rewind(table: LiveTable, number: int) -> Events:
    state = table.state
    stage = stage_of(state)
    line, changed, then = table.past.opening(number)
    keys = {played: key for played, key in table.past.keys.items() if played >= number}
    for revealed in reveal_key(table):
        keys[revealed.round] = revealed.dice_key
        yield revealed
    gone = tuple(sorted(who for who, was in changed.items() if not was))
    reused = tuple(sorted(keys.items()))
    rewound = Rewound(number, line, "C12", gone, reused, then.shaken_before, then.memory_before)
    yield replace(rewound, faces=tuple(one for one in table.past.faces if one.round >= number))
    if state.map and then.map_before:
        for at in state.map.differences(then.map_before):
            yield GroundChanged(at, state.map.mark(at), then.map_before.mark(at), "C12")
    for zone in sorted(state.zones.keys() | then.zones_before.keys()):
        if (old := then.zones_before.get(zone)) != state.zones.get(zone):
            back = without_causes(old) if old else ended(state.zones[zone])
            yield replace(back, rule="C12")
    for who in sorted(changed):
        was, now = changed[who], state.combatants.get(who)
        if was and now and was.charmer != now.charmer:
            yield SideChanged(who, now.side, was.side, "C12", was.charmer)
        if was and was != now:
            yield Restored(who, **{name: getattr(was, name) for name in _RESTORED})
    yield from open_round(table, number, advance(state, stage, "rewind"))
