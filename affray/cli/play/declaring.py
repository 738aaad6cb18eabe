"""A declaration from typed words and menu numbers. Whether it is legal is the fight's to say."""

from typing import Any, NamedTuple

from affray.cli.play.words import MOST_LISTED, Words, callings, table_of
from affray.engine.actions import ACTIONS
from affray.engine.ground import distance
from affray.engine.ruleset import ruleset_of
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration, Deed, Deeds
from affray.events.errors import BadInput, quoted
from affray.events.lenient import convert, loose
from affray.replays.story.words import COMPASS

DIRECTIONS = {word: short for short, word in COMPASS.items()} | table_of(COMPASS)

_DEEDS = ("damage", "heal", "effect")
_SYNONYMS = {"sweep": "attack", "wait": "hold", "pass": "hold", "flee": "retreat"}


class Part(NamedTuple):
    """One field of a declaration. With no `value`, that is read from the words that follow."""

    field: str
    value: Any = None


def enemies_of(state: State, actor: Combatant) -> list[Combatant]:
    """The nearest first."""
    sides = (ids for side, ids in state.sides.items() if side != actor.side)
    enemies = (state.combatants[who] for ids in sides for who in ids)
    return sorted(enemies, key=lambda enemy: (distance(actor.at, enemy.at), enemy.id))


def vocabulary(state: State, actor: Combatant) -> list[dict[str, Part]]:
    """The words of a declaration, legal now or not. Where two are alike, the earlier table wins."""
    keywords = {action: Part("action", action) for action in ACTIONS}
    keywords |= {word: keywords[action] for word, action in _SYNONYMS.items()}
    keywords |= {field: Part(field) for field in ("weapon", "item", "note", "modifier")}
    values: dict[str, Part] = {}
    for option, offered in ruleset_of(state).offers(actor).items():
        keywords[option] = Part(option, True if offered == (True,) else None)
        if option == "direction":
            values |= {word: Part(option, way) for word, way in DIRECTIONS.items()}
        elif option != "on_critical":  # which has the same words as `maneuver`
            values |= {word: Part(option, word) for word in _words_of(offered)}
    if "defend" in keywords:
        keywords["defend"] = Part("defend")
    if "goals" in keywords:
        keywords["goal"] = keywords["goals"]
    targets = {name: Part("targets", who) for name, who in callings(state).items()}
    weapons = {
        weapon.name: Part("weapon", weapon.name) for weapon in (actor.weapon, *actor.weapons)
    }
    return [keywords, targets, values, weapons]


def _words_of(offered: tuple[Any, ...]) -> list[str]:
    entries = (value[0] if isinstance(value, tuple) else value for value in offered)
    return [entry for entry in entries if isinstance(entry, str)]


class Draft:
    """A declaration as it is being read. `entries` are the menu's, in the order of its numbers."""

    def __init__(self, state: State, actor: Combatant, entries: list[Part], words: Words) -> None:
        self._state, self._actor = state, actor
        self._entries, self._words = entries, words
        self._tables = vocabulary(state, actor)
        self._fields: dict[str, Any] = {}

    def read(self) -> Declaration:
        words, fields = self._words, self._fields
        later: list[Part] = []
        while words or later:
            if not words:
                self._add(later.pop(0))
            elif words.at_number:
                part = words.take_entry(self._entries)
                # The next number is the menu's too, so what this entry lacks is asked for.
                if words.at_number and (part.value is None or part.field == "action"):
                    later.append(part)
                else:
                    self._add(part)
            elif named := self._next_part():
                self._add(named)
        declares = self._state.rules.declares
        of_attacks = (name for name, one in declares.items() if one.actions == ("attack",))
        needs_attack = fields.keys() & {"modifier", *of_attacks}
        if fields.get("action", needs_attack and "attack") == "attack" and "targets" not in fields:
            fields["targets"] = [self._target()]
            return self.read()
        if fields.get("action") == "attack":
            del fields["action"]  # the default, where there are targets
        return convert(fields, Declaration)

    def _next_part(self) -> Part | None:
        words = self._words
        if part := words.take(*self._tables):
            return part
        if words.skip("with"):
            words.skip("the")
            return words.take(*reversed(self._tables))  # a weapon may be called as a combatant is
        if not words.skip("and", "the", "then", "to", "on", "at"):
            words.reject("word", [word for table in self._tables for word in table])
        return None

    def _add(self, part: Part) -> None:
        field, fields = part.field, self._fields
        value = self._value_for(field) if part.value is None else part.value
        if field in ("targets", "goals"):
            fields.setdefault(field, []).append(value)
        elif fields.setdefault(field, value) != value:
            both = f"{quoted(fields[field])} and {quoted(value)}"
            raise BadInput(f"a declaration has one {field}, and this gives {both}; keep one")
        elif field == "action":
            self._follow(value)
        can_flee = field == "disengage" or part == Part("action", "retreat")
        if can_flee and "direction" in self._tables[0] and (way := self._words.take(DIRECTIONS)):
            self._add(Part("direction", way))

    def _follow(self, action: str) -> None:
        words, fields = self._words, self._fields
        if action == "attack":
            # Here a name comes before a keyword or a menu number that is spelt the same.
            while target := words.take(self._tables[1]):
                self._add(target)
        elif action == "move":
            fields["to"] = self._goal()
        elif action == "other":
            note = words.text(self._at_deeds) if words else words.ask_text("Doing what?")
            fields["note"] = note
            if words.skip("does"):
                fields["does"] = read_deeds(self._state, words)

    def _at_deeds(self) -> bool:
        return loose(self._words.peek()) == "does" and loose(self._words.peek(1)) in _DEEDS

    def _goal(self) -> tuple[int, int]:
        words, state = self._words, self._state
        words.skip("to", "toward", "towards")
        if not words.at_number and (who := words.take(callings(state))):
            return state.combatants[who].at
        return words.square("To which square?")

    def _target(self) -> str:
        enemies = enemies_of(self._state, self._actor)
        if len(enemies) == 1:
            return enemies[0].id
        return self._words.combatant("Against whom?", self._state, enemies[:MOST_LISTED])

    def _value_for(self, field: str) -> Any:
        words, state, actor = self._words, self._state, self._actor
        match field:
            case "defend":
                return words.number("") if words.at_number else True
            case "modifier":
                return words.number("How much does the GM add to the roll?")
            case "note":
                return words.text() if words else words.ask_text("The note?")
            case "weapon":
                return words.pick("Which weapon?", field, table_of(self._tables[3]))
            case "item":
                items = (item for enemy in enemies_of(state, actor) for item in enemy.items)
                return words.pick("Which item?", field, table_of(items))
            case "direction":
                return words.pick("Which way?", field, DIRECTIONS, table_of(COMPASS))
        what = {"on_critical": "effect", "goals": "goal"}.get(field, field)
        offered = _words_of(ruleset_of(state).offers(actor)[field])
        return words.pick(f"Which {what}?", what, table_of(offered))


def read_deeds(state: State, words: Words) -> Deeds:
    """What a ruled action does (C11), as in `damage orc 7, heal ayla 4, effect orc stun`."""
    deeds = []
    while words:
        kind = words.pick("", "deed", table_of(_DEEDS))
        deeds.append(convert(read_deed(state, words, kind), Deed))
        words.skip("and")
    return tuple(deeds)


def read_deed(state: State, words: Words, kind: str) -> dict[str, Any]:
    """A target with its damage, healing or effect, in either order."""
    effects = table_of(state.rules.effect_names())
    value: int | str | None = None
    if not (target := words.take(callings(state))):
        if kind == "effect":
            value = words.take(effects)
        elif words.at_number:
            value = words.number("")
        words.skip("to", "on")
        target = words.combatant("Whom?", state, present(state))
    if value is None:
        words.skip("by", "for")
        is_effect = kind == "effect"
        value = (
            words.pick("Which effect?", kind, effects) if is_effect else words.number("How much?")
        )
    return {"target": target, kind: value}


def present(state: State) -> list[Combatant]:
    return [who for who in state.combatants.values() if who.status != "fled"]
