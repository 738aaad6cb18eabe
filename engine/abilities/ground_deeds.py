"""Deeds that move someone, bring someone, or lie on the ground (A6, A12, A13)."""

from collections.abc import Collection, Iterable
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec.structs import replace

from affray.engine import ground
from affray.engine.abilities.kinds import Kind, OnlyTriggered, Outcome, Prospect, burden, mean
from affray.engine.dice.notation import parse_dice, worth
from affray.engine.kit.options import Events, Rules
from affray.engine.round.hit_dice import with_hit_dice
from affray.engine.state import Combatant, State
from affray.engine.telling.words import lasting, plain
from affray.events.abilities import Creature, Deed
from affray.events.commands import Event
from affray.events.consequences import FOR_GOOD, Joined, Lapsed, Moved, Square, ZoneChanged
from affray.events.errors import BadInput
from affray.events.limits import MAX_COMBATANTS, MAX_HP
from affray.events.sheets import Sheet, Weapon

if TYPE_CHECKING:
    from affray.engine.abilities.landing import Wave

MOST_SUMMONED = 1_000  # in one fight
MOST_ZONES = 10_000  # at one time


def _lapsed(wave: "Wave", outcome: Outcome, what: str, why: Any) -> Lapsed:
    lapse = outcome.blame.lapsed(what, why, outcome.victim)
    return wave.table.link(replace(lapse, ability=outcome.ability), *outcome.because)


class Push(Kind):
    key = "push"

    def land(self, wave: "Wave", outcome: Outcome) -> Events:
        state, victim = wave.table.state, outcome.victim
        if victim.stands:
            source = state.combatants[outcome.blame.source]
            way, steps = self.course(outcome.deed, victim, source)
            move = ground.stride(state, victim, way, steps, "push", outcome.blame.rule, source.id)
            yield wave.table.link(move, *outcome.because)

    def course(self, deed: Deed, victim: Combatant, source: Combatant) -> tuple[str, int]:
        return ground.straight_back(victim, source), deed.push // ground.SQUARE

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        return 1

    def words(self, deed: Deed, target: str) -> str:
        return f"a {self.key} of {deed.push or deed.pull} ft for {target}"


class Pull(Push):
    key = "pull"

    def course(self, deed: Deed, victim: Combatant, source: Combatant) -> tuple[str, int]:
        feet = min(deed.pull, ground.distance(victim.at, source.at) - ground.SQUARE)
        return ground.toward(victim.at, source.at), feet // ground.SQUARE


class Teleport(OnlyTriggered):
    """Bots judge it by where it leads. A ruled action cannot have it, for lack of a square."""

    key, only_when = "teleport", ("used",)

    def land(self, wave: "Wave", outcome: Outcome) -> Events:
        victim = outcome.victim
        to = _room_near(wave.table.state, outcome.squares[0], victim.side)
        if not to:
            yield _lapsed(wave, outcome, "use", "no_room")
        elif victim.stands and victim.at != outcome.squares[0]:
            steps = ground.distance(victim.at, to) // ground.SQUARE
            move = Moved(victim.id, "place", victim.at, to, steps, outcome.blame.rule)
            yield wave.table.link(move, *outcome.because)


def _room_near(state: State, at: Square, side: str) -> Square | None:
    if state.map:
        return ground.nearest_free(state, at, side)
    near = (at, *(ground.beside(at, way) for way in ground.DIRECTIONS))
    return next((one for one in near if not ground.is_blocked(state, one, side)), None)


class Halt(OnlyTriggered):
    key, only_when = "halt", ("enters",)

    def land(self, wave: "Wave", outcome: Outcome) -> Events:
        if outcome.victim.stands:
            wave.table.halted.add(outcome.victim.id)
            halt = Lapsed(outcome.victim.id, "walk", "halted", "A13", ability=outcome.ability)
            yield wave.table.link(halt, *outcome.because)


class Attack(Kind):
    """It is only queued here. The ruleset plays it once this step is over."""

    key = "attack"

    def land(self, wave: "Wave", outcome: Outcome) -> Iterable[Event]:
        wave.table.further.append(outcome)
        return ()

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        return worth(prospect.me.weapon) / 4 * (prospect.who.side != prospect.me.side)

    def words(self, deed: Deed, target: str) -> str:
        return f"a further attack on {target if deed.attack == 'target' else 'the nearest enemy'}"


class Summon(Kind):
    key, extras = "summon", ("count",)
    amounts: ClassVar = {"count": "number"}

    def land(self, wave: "Wave", outcome: Outcome) -> Events:
        table, creature, because = wave.table, outcome.deed.summon, outcome.because
        state, source = table.state, table.state.combatants[outcome.blame.source]
        assert creature
        near = outcome.squares[0] if outcome.squares else outcome.victim.at
        taken = {sheet.id for sheet in state.start.roster if sheet.reserve}
        ids = (f"{id_stem(creature)}-{number}" for number in count(1))
        free = (one for one in ids if one not in state.combatants and one not in taken)
        for _ in range(1 if outcome.deed.count is None else int(outcome.deed.count)):
            if state.summoned >= MOST_SUMMONED or len(state.ids) + len(taken) >= MAX_COMBATANTS:
                yield _lapsed(wave, outcome, "use", "trigger_limit")
                return
            hp, why = creature.hp, because
            if isinstance(hp, str):
                roll = yield from table.roll(
                    source, "hit_points", None, hp, (), "A12", ability=outcome.ability, because=why
                )
                hp, why = min(max(roll.total, 1), MAX_HP), (roll,)
            if not (at := _room_near(state, near, source.side)):
                yield _lapsed(wave, outcome, "use", "no_room")
                return
            try:
                sheet = _sheet_for(state.rules, creature, next(free), source.side, hp)
            except BadInput:  # a pack's creature may not suit a plug-in
                yield _lapsed(wave, outcome, "use", "unaffected")
                return
            yield table.link(Joined(replace(sheet, at=at), "A12", source.id), *why)

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        assert deed.summon
        _, me, who, _ = prospect
        strength = mean(deed.summon.hp, me) * mean(deed.count or 1, me)
        return -strength if who.side == me.side else strength

    def words(self, deed: Deed, target: str) -> str:
        assert deed.summon
        return f"{deed.count or 1} × {deed.summon.name}, summoned beside {target}"


def id_stem(creature: Creature) -> str:
    return "-".join(creature.name.casefold().split())[:100]


def _sheet_for(rules: Any, creature: Creature, id_: str, side: str, hp: int) -> Sheet:
    """A summoned creature's sheet. Stats that this ruleset lacks are dropped, so it suits any."""
    saves, known = creature.saves, (*rules.stats, *rules.sheet_only, "hit_dice")
    damage = creature.damage
    if not isinstance(damage, tuple):
        damage = str(parse_dice(damage))
    sheet = Sheet(
        id_, side, hp, hp, f"{creature.name} {id_.rpartition('-')[2]}", creature.speed,
        stats={name: value for name, value in creature.stats.items() if name in known},
        weapons=(Weapon("natural weapons", damage, reach=ground.SQUARE, natural=True),),
        tags=creature.tags, abilities=creature.abilities, morale=creature.morale,
        saves={"any": saves} if isinstance(saves, int) else saves, conditions=creature.conditions,
    )  # fmt: skip
    enlisted: Sheet = rules.enlist(with_hit_dice(rules, sheet))
    return enlisted


class Zone(Kind):
    key, extras = "zone", ("rounds", "area", "follows", "replaces")
    amounts: ClassVar = {"rounds": "duration"}

    def names(self, rules: Rules) -> Collection[str]:
        return rules.effects

    def land(self, wave: "Wave", outcome: Outcome) -> Events:
        table, (victim, deed, blame, name) = wave.table, outcome[:4]
        state, places = table.state, [outcome.squares]
        if deed.replaces:
            old = [one for one in zones_on(state, outcome.squares) if one.effect == deed.replaces]
            places = [zone.squares for zone in old]
            for zone in old:
                yield table.link(ended(zone, name), *outcome.because)
        last = state.round + int(deed.rounds) - table.is_opening if deed.rounds else FOR_GOOD
        for squares in filter(None, places):
            if len(state.zones) >= MOST_ZONES:
                yield _lapsed(wave, outcome, "use", "trigger_limit")
                return
            # The scenario's own zones have numbers below 0, since a player may not know of them.
            number, follows = max(max(state.zones, default=0), 0) + 1, victim.id * deed.follows
            zone = ZoneChanged(
                number, deed.zone or "", squares, last, "A13", blame.source, follows, name
            )
            yield table.link(zone, *outcome.because)

    def harm(self, deed: Deed, prospect: Prospect) -> float:
        state, _, who, _ = prospect
        there = {zone.effect for zone in zones_on(state, [who.at])}
        is_new = deed.zone not in there and (not deed.replaces or deed.replaces in there)
        return burden(prospect, deed.zone or "") * is_new

    def words(self, deed: Deed, target: str) -> str:
        return f"a zone of {plain(deed.zone or '')} around {target}{lasting(deed.rounds)}"


def zones_on(state: State, places: Iterable[Square | str]) -> list[ZoneChanged]:
    """The zones on these squares, and those that these combatants laid or are followed by."""
    numbers = {number for place in places for number in state.zoned.get(place, ())}
    return [state.zones[number] for number in sorted(numbers)]


def ended(zone: ZoneChanged, ability: str = "") -> ZoneChanged:
    return ZoneChanged(zone.zone, zone.effect, (), zone.last, "A13", ability=ability)
