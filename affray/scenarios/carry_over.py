"""A roster that starts from the end of an earlier fight."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from affray.engine.abilities.carrying import uses_left
from affray.engine.commands.groups import group_words, members
from affray.engine.commands.opening import options_of
from affray.engine.commands.roster import enlist
from affray.engine.fold import evolve, first_state
from affray.engine.hiding.meta import RevealedLog
from affray.engine.kit.options import Rules
from affray.engine.kit.registry import rules_of
from affray.engine.state import Combatant, State
from affray.events.commands import Earlier, Rest, Start
from affray.events.consequences import Joined
from affray.events.errors import BadInput, UnsoundLog, located, quoted, suggest
from affray.events.lenient import convert
from affray.events.limits import MAX_COMBATANTS, MAX_ROUNDS, MAX_SPEED, Name, Place, Text
from affray.events.log import LogReader, LogSource
from affray.events.sheets import Sheet
from affray.scenarios.beside import beside
from affray.scenarios.packs import TABLES
from affray.scenarios.roster import for_ruleset
from affray.scenarios.spelling import Speller, known_name, referred

_NOT_CARRIED = ("ground", "zones", *TABLES)  # the tables are carried entry by entry
_FULL_REST = Rest(heal=True, uses=True, conditions=True)


class CarryOver(Struct, frozen=True):
    """Whom to `take` from the log, if not its winners, and where they stand: all, or by id.

    A `rest` of true heals all who stand, gives back their uses, and ends their conditions.
    """

    from_: Text = field(default="", name="from")
    take: Annotated[tuple[Name, ...], Meta(max_length=MAX_COMBATANTS)] = ()
    at: Place | dict[Name, Place] | None = None
    rest: bool | Rest = False


class _End(NamedTuple):
    """A fight's last state, the sheet with which each `entered`, and its head without `meta`."""

    state: State
    entered: dict[str, Sheet]
    revealed: str | None


class Carried(NamedTuple):
    """`start` is the earlier fight's first line."""

    sheets: tuple[Sheet, ...]
    earlier: Earlier
    start: Start

    def options_for(self, ruleset: type[Rules]) -> dict[str, Any]:
        """The rule options that the table chose. Under another ruleset, only the common ones."""
        rules = rules_of(self.start)
        chosen = options_of(rules)
        defaults = options_of(rules.resolve({"common_revision": rules.common_revision}))
        shared = (ruleset if ruleset.name == rules.name else Rules).__struct_fields__
        return {
            option: chosen[option]
            for option in shared
            if option in chosen
            and option not in _NOT_CARRIED
            and chosen[option] != defaults.get(option)
        }


def carried_over(written: object, file: str, log: LogSource | None) -> Carried:
    """From `log`, or else from the one that a scenario in a `file` names."""
    with located("carry_over"):
        wish = convert({"from": written} if isinstance(written, str) else written, CarryOver)
        if log is None and not (file and wish.from_):
            raise BadInput(
                'name the earlier log, as in from = "first.jsonl". Only a scenario in a file may; '
                "otherwise give the log, or a host the fight's id, as `carry_over=`"
            )
        reader = LogReader(beside(file, wish.from_) if log is None else log)
        state = (end := _folded(reader)).state
        if not state.ended:
            raise BadInput(f"that fight has not ended: it is in round {state.round}", "from")
        taken = _taken(state, wish.take)
        squares = _squares(taken, wish.at)
    rest = _FULL_REST if wish.rest is True else wish.rest or None
    sheets = tuple(
        replace(_between_fights(end, who, rest), at=squares.get(who.id)) for who in taken
    )
    ids = tuple(who.id for who in taken)
    earlier = Earlier(reader.head, reader.length, ids, state.start.fight, end.revealed, rest)
    return Carried(sheets, earlier, state.start)


def _folded(reader: LogReader, length: int | None = None) -> _End:
    entries = islice(reader, length)
    try:
        _, _, start = first = next(entries)
        assert isinstance(start, Start)
        state, revealed = first_state(start), RevealedLog()
        entered = {sheet.id: sheet for sheet in start.roster}
        for _, line, event in chain([first], entries):
            evolve(state, event)
            revealed.take(line, event)
            if isinstance(event, Joined):
                entered[event.sheet.id] = event.sheet
        return _End(state, entered, revealed.own_head)
    except BadInput:
        raise
    except (LookupError, ValueError, AssertionError) as error:
        problem = "this event does not fit the fight before it; audit the log"
        raise UnsoundLog(problem, reader.length, reader.name) from error


def _taken(state: State, words: Sequence[str]) -> list[Combatant]:
    everyone = list(state.combatants.values())
    if not words and state.winner is None:
        raise BadInput("that fight was a draw, so say whom to `take`: sides, groups or ids")
    ids = set() if words else {who.id for who in everyone if (who.home or who.side) == state.winner}
    for word in words:
        with located("take"):
            name = known_name(word, group_words(everyone), "combatant, group or side")
        ids |= {who.id for who in members(everyone, name)}
    # Not those who are gone for good, or were summoned for that fight.
    return [
        who for who in everyone if who.id in ids and who.max_hp and not (who.fate or who.summoner)
    ]


def _squares(taken: Sequence[Combatant], at: Place | dict[str, Place] | None) -> dict[str, Place]:
    ids = [who.id for who in taken]
    if not isinstance(at, dict):
        return dict.fromkeys(ids, at) if at else {}
    squares = {referred(who, ids): square for who, square in at.items()}
    for who in squares.keys() - ids:
        raise BadInput(f"{quoted(who)} is not carried over{suggest(who, ids)}", "at")
    return squares


def _between_fights(end: _End, who: Combatant, rest: Rest | None) -> Sheet:
    """As it is between fights. Nobody flees or is charmed, and dropped weapons are picked up."""
    state = end.state
    left = {
        name: last - state.rounds
        for name, (_, last) in who.conditions.items()
        if not (condition := state.rules.effects[name]).flees
        and not (condition.joins or condition.until or who.sources.get(name) == "")
        and who.hp
    }
    conditions = {name: min(rounds, MAX_ROUNDS) for name, rounds in left.items() if rounds > 0}
    sheet = replace(sheet_of(who), conditions=conditions, max_uses=_max_uses(end, who))
    return _rested(sheet, rest) if rest else sheet


def _max_uses(end: _End, who: Combatant) -> dict[str, int]:
    """The uses that it began with, of its own abilities that it has spent. An item stays spent."""
    entered, most = end.entered.get(who.id), {}
    began = entered.uses | entered.max_uses if entered else {}
    for name in who.abilities:
        ability = end.state.rules.abilities[name]
        full, left = began.get(name, ability.uses), uses_left(who, name, ability)
        if full is not None and left is not None and left < full:
            most[name] = full
    return most


def _rested(sheet: Sheet, rest: Rest) -> Sheet:
    if rest.heal and (rest.fallen or not sheet.down):
        most = sheet.max_hp or 0
        hp = most if rest.heal is True else min(most, sheet.hp + rest.heal)
        sheet = replace(sheet, hp=hp, down=not hp)
    if rest.uses:
        sheet = replace(sheet, uses=sheet.uses | sheet.max_uses, max_uses={})
    return replace(sheet, conditions={}) if rest.conditions else sheet


def sheet_of(who: Combatant) -> Sheet:
    """As it is now, but for its square, its orders, and its conditions and their changes."""

    def own(figures: Mapping[str, int]) -> dict[str, int]:
        return {name: value - who.boosts.get(name, 0) for name, value in figures.items()}

    hp, most, speed = own({"hp": who.hp, "max_hp": who.max_hp, "speed": who.speed}).values()
    return Sheet(
        id=who.id,
        side=who.home or who.side,
        hp=min(who.hp, max(min(hp, most), 1)),
        max_hp=max(most, 1) if who.boosts else most,
        name="" if who.name == who.id else who.name,
        speed=min(max(speed, 0), MAX_SPEED),
        stats={**own(who.stats)},
        figures=own(who.figures),
        weapons=who.weapons,
        items=who.items,
        meta=who.meta,
        tags=who.tags,
        abilities=who.abilities,
        uses=who.uses,
        saves=who.saves,
        morale=who.morale,
        down=not who.hp,
    )


def still_carried(
    follows: Earlier | None, was: Sequence[Sheet], now: Sequence[Sheet]
) -> Earlier | None:
    """The link to the earlier fight, without those whose sheets a variant has changed."""
    if not follows:
        return None
    before = {sheet.id: sheet for sheet in was}
    same = {sheet.id for sheet in now if sheet == before.get(sheet.id)}
    carried = tuple(who for who in follows.carried if who in same)
    return replace(follows, carried=carried) if carried else None


def fault_in_join(start: Start, earlier: LogSource) -> str:
    """Why a fight does not start where it says that the `earlier` one ended, if it does not."""
    assert start.follows
    reader = LogReader(earlier)
    state = (end := _folded(reader, start.follows.length)).state
    # A player's copy has heads of its own, so it is known by its fight's id.
    is_its_copy = (
        state.start.binds and not state.start.copy and state.start.fight == start.follows.fight
    )
    lacks_meta = is_its_copy or reader.head == start.follows.revealed
    if reader.head != start.follows.head and not lacks_meta:
        return "the earlier log does not have the head that this fight follows"
    if not state.ended:
        return "the earlier fight had not ended at the head that this one follows"
    rules, roster = rules_of(start), {sheet.id: sheet for sheet in start.roster}
    for name in start.follows.carried:
        if name not in state.combatants or name not in roster:
            return f"{quoted(name)} is carried over, and is not in both fights"
        sheet = roster[name]
        was = _between_fights(end, state.combatants[name], start.follows.rest)
        was = for_ruleset(type(rules), was if start.format > 2 else replace(was, max_uses={}))
        was = Speller(rules).sheet(was)
        try:
            was = replace(enlist(rules, was), at=sheet.at, orders=sheet.orders)
            if lacks_meta or not sheet.meta:  # players get none
                was = replace(was, meta=sheet.meta)
        except BadInput as error:
            return f"{name} cannot be carried over into these rules: {error}"
        for key in Sheet.__struct_fields__:
            if (then := getattr(was, key)) != (now := getattr(sheet, key)):
                ended, starts = quoted(then), quoted(now)
                return (
                    f"{name} ended the earlier fight with `{key}` {ended}, and starts with {starts}"
                )
    return ""
