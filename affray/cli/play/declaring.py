"""A declaration from typed words and menu numbers. Whether it is legal is the fight's to say."""

from typing import Any

from affray.cli.combatants import hit_points
from affray.cli.play.deeds import DEEDS, read_deeds
from affray.cli.play.vocabulary import OwnOption, Part, labels, own_options, vocabulary
from affray.cli.play.words import MOST_LISTED, Words, ids_by_name, table_of
from affray.engine.abilities.aiming import whom_of
from affray.engine.commands.requests import Menu, is_legal, menu_for
from affray.engine.ground import DOOR_ACTIONS, distance
from affray.engine.state import Combatant, State
from affray.engine.telling.words import plain, square, worded
from affray.events.commands import Declaration
from affray.events.consequences import Square
from affray.events.errors import BadInput, quoted
from affray.events.lenient import convert, loose
from affray.replays.story.words import Cast


def enemies_of(state: State, actor: Combatant) -> list[Combatant]:
    """The nearest first."""
    enemies = (who for who in state.combatants.values() if who.in_fight and who.side != actor.side)
    return sorted(enemies, key=lambda enemy: (distance(actor.at, enemy.at), enemy.id))


class Draft:
    """A declaration as it is being read. `entries` are the menu's, in the order of its numbers."""

    def __init__(self, state: State, menu: Menu, entries: list[Part], words: Words) -> None:
        self._state, self._menu, self._actor = state, menu, state.combatants[menu.actor]
        self._entries, self._words = entries, words
        self._known = vocabulary(state, self._actor)
        self._options = own_options(state, self._actor)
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
        if not fields.keys() & {"targets", "to"} and self._aim():
            return self.read()
        if fields.get("action") in ("attack", "use"):
            del fields["action"]  # which its targets or its ability imply
        return convert(fields, Declaration)

    def _aim(self) -> bool:
        """Ask for a target or a square if the action needs one. True if one was added."""
        state, fields = self._state, self._fields
        declares = state.rules.declares
        of_attacks = (name for name, one in declares.items() if one.actions == ("attack",))
        is_attack = fields.keys() & {"modifier", "stay", *of_attacks}
        action = fields.get("action", "attack" if is_attack else "")
        if "ability" in fields:
            return self._aim_ability(fields["ability"])
        if action == "attack" or (action in state.rules.actions and self._needs_a_target()):
            fields["targets"] = [self._target()]
        elif action in state.rules.actions and self._needs(to=self._actor.at):
            fields["to"] = self._goal()
        return bool(fields.keys() & {"targets", "to"})

    def _needs_a_target(self) -> bool:
        return any(self._needs(targets=(who,)) for who in (*self._menu.targets, *self._state.ids))

    def _needs(self, **part: Any) -> bool:
        """Whether the action is illegal alone, and legal with this part."""
        state, who, alone = self._state, self._actor.id, Declaration(self._fields["action"])
        return not is_legal(state, who, alone) and is_legal(state, who, alone.having(**part))

    def _aim_ability(self, name: str) -> bool:
        state, words, fields = self._state, self._words, self._fields
        weapon = fields.get("weapon")
        menu = menu_for(state, self._actor.id, weapon) if weapon else self._menu
        if not (usable := menu.abilities.get(name)) or not usable.range or not usable.targets:
            return False
        if len(usable.targets) == 1:
            fields["targets"] = list(usable.targets)
            return True
        likely = [state.combatants[who] for who in usable.targets]
        if whom_of(state.rules.abilities[name]) != "allies":
            likely.sort(
                key=lambda who: (who.side == self._actor.side, distance(self._actor.at, who.at))
            )
        cast = Cast(state)
        listed: dict[str, Any] = {
            f"{cast(who.id)} ({hit_points(who)})": who.id for who in likely[: MOST_LISTED * 3]
        }
        question = "At whom? (or a square: at X Y)" if usable.area else "On whom?"
        names = ids_by_name(state) | ({"at": "", "to": ""} if usable.area else {})
        if who := words.pick(question, "combatant", names, listed):
            fields["targets"] = [who]
        else:
            fields["to"] = words.square("At which square?")
        while usable.max_targets > 1 and words.at_number:
            fields["targets"].append(words.take_entry(list(listed.values())))
        return True

    def _next_part(self) -> Part | None:
        words = self._words
        if part := words.take(*self._known):
            return part
        if words.skip("with"):
            words.skip("the")
            # Weapons come first here, since one may be called as a combatant is.
            return words.take(self._known.weapons, *self._known)
        if words.skip("to", "at"):
            is_aimed = (
                "ability" in self._fields or self._fields.get("action") in self._state.rules.actions
            )
            return Part("to", words.square()) if is_aimed and words.at_square else None
        if not words.skip("and", "the", "then", "on", "a"):
            known = (word for table in self._known for word in table)
            words.reject("word", known, "`menu` shows what can be declared")
        return None

    def _add(self, part: Part) -> None:
        field, fields = part.field, self._fields
        value = self._value_for(field) if part.value is None else part.value
        if field == "targets" or (field in self._options and self._options[field].takes_several):
            fields.setdefault(field, []).append(value)
        elif fields.setdefault(field, value) != value:
            both = " and ".join(quoted(worded(one)) for one in (fields[field], value))
            raise BadInput(f"a declaration has one {plain(field)}, and this gives {both}; keep one")
        elif field == "action":
            self._complete(value)
        # Straight after what an option goes with, its word comes before a name spelt the same.
        for name, option in self._state.rules.declares.items():
            is_next = field == option.follows or (field == "action" and value in option.actions)
            if option.follows and is_next and (word := self._words.take(self._options[name].words)):
                self._add(Part(name, word))

    def _complete(self, action: str) -> None:
        words, fields = self._words, self._fields
        if action == "attack":
            # Here a name comes before a keyword or a menu number that is spelt the same.
            while target := words.take(self._known.targets):
                self._add(target)
        elif action == "use" and "ability" not in fields:
            self._add(Part("ability"))
        elif action == "move":
            fields["to"] = self._goal()
        elif action == "other":
            note = words.text(self._at_deeds) if words else words.ask_text("Doing what?")
            fields["note"] = note
            if words.skip("does"):
                fields["does"] = read_deeds(self._state, words)
        elif action in DOOR_ACTIONS and action not in self._state.rules.actions:
            fields["to"] = read_door(words, action, self._menu.doors.get(action, ()))

    def _at_deeds(self) -> bool:
        return loose(self._words.peek()) == "does" and loose(self._words.peek(1)) in DEEDS

    def _goal(self) -> Square:
        words, state = self._words, self._state
        words.skip("to", "toward", "towards")
        if not words.at_number and (who := words.take(ids_by_name(state))):
            return state.combatants[who].at
        return words.square("To which square?")

    def _target(self) -> str:
        enemies = enemies_of(self._state, self._actor)
        if len(enemies) == 1 and self._fields.get("action", "attack") == "attack":
            return enemies[0].id
        return self._words.combatant("Against whom?", self._state, enemies[:MOST_LISTED])

    def _value_for(self, field: str) -> Any:
        words, state = self._words, self._state
        match field:
            case "modifier":
                return words.number("How much does the GM add to the roll?")
            case "note":
                return words.text() if words else words.ask_text("The note?")
            case "weapon":
                return words.pick("Which weapon?", field, table_of(self._known.weapons))
            case "ability":
                if not self._known.abilities:
                    raise BadInput(f"{self._actor.name} has no ability or item to use")
                words.skip("a", "the")
                known, usable = table_of(state.rules.abilities), table_of(self._menu.abilities)
                return words.pick("Use what?", field, known, usable)
            case "item":
                items = (item for enemy in enemies_of(state, self._actor) for item in enemy.items)
                return words.pick("Which item?", field, table_of(items))
        return read_value(words, self._options[field])


def read_value(words: Words, option: OwnOption) -> Any:
    """What follows the name of one of the ruleset's options."""
    name = option.name.removesuffix("s") if option.takes_several else option.name
    if option.takes_number and words.at_number:
        return words.number()
    if option.is_flag:
        return words.take(option.words) or True
    if option.words:
        listed = {word: value for value, word in labels(option.words).items()}
        return words.pick(f"Which {plain(name)}?", plain(name), option.words, listed)
    if option.takes_number:
        offered = f" ({', '.join(map(str, option.values[:MOST_LISTED]))})" if option.values else ""
        return words.number(f"How much {plain(name)}?{offered}")
    return words.word(f"Which {plain(name)}?")


def read_door(words: Words, action: str, doors: tuple[Square, ...]) -> Square:
    """Its square, or the only one, or one from a list."""
    for fillers in ("the", "a"), ("door",), ("at",):
        words.skip(*fillers)
    if words.at_square:
        return words.square()
    if not doors:
        raise BadInput(f"there is no door to {action}")
    if len(doors) == 1:
        return doors[0]
    words.finish(f"say which door first, as in `{action} {doors[0][0]} {doors[0][1]}`")
    return words.pick("Which door?", "door", {f"at {square(at)}": at for at in doors})
