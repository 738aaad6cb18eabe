"""The small parts of a sentence: names, lists, sums and squares."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Protocol

from affray.engine import ground
from affray.engine.dice.notation import parse_dice, working
from affray.engine.kit.options import INSTANT_EFFECTS
from affray.engine.state import Combatant, State
from affray.events.consequences import Rolled, Square, Term
from affray.events.errors import BadInput

Remark = tuple[str, str]  # a text and its rule id

COMPASS = {
    "n": "north",
    "ne": "north-east",
    "e": "east",
    "se": "south-east",
    "s": "south",
    "sw": "south-west",
    "w": "west",
    "nw": "north-west",
}

_STATS = {"ac": "AC", "cr": "CR", "max_hp": "maximum hp"}
_CONDITIONS = {
    "blind": "blinded",
    "grapple": "grappled",
    "hobble": "hobbled",
    "maim": "maimed",
    "stun": "stunned",
    "unbalance": "unbalanced",
}
_ADJECTIVE = re.compile(
    r"[a-z]{2,}([^e]ed|[a-z]ing|less)|asleep|afraid|held|prone|stung|unconscious"
)
_BLANK = re.compile(r"\{(\w+)\}")


class Names(Protocol):
    """What to call each combatant, and the ruleset's `phrases`, as `Teller` describes them."""

    phrases: Mapping[str, str]

    def __call__(self, who: str) -> str: ...


def name_of(state: State, who: str) -> str:
    """A combatant's name. Any other word, such as a side, is given back as it is."""
    return state.combatants[who].name if who in state.combatants else who


def filled(template: str, /, **parts: object) -> str:
    """Unlike `format`, this leaves alone any braces that it has no part for."""
    return _BLANK.sub(lambda found: str(parts.get(found[1], found[0])), template)


def plain(word: str) -> str:
    """`magic_missile` is magic missile."""
    return " ".join(filter(None, word.split("_"))) or word


def worded(word: object) -> str:
    """An answer or an option's value: `ne` is north-east, and `let_go` is let go."""
    return COMPASS.get(str(word)) or plain(str(word))


def listed(words: Iterable[str], last: str = "and") -> str:
    *others, final = list(words) or ["nobody"]
    return f"{', '.join(others)} {last} {final}" if others else final


def some(ids: Sequence[str], name: Names, most: int = 4) -> str:
    """The first few by name, and how many more."""
    more = [f"{len(ids) - most:,} more"] if len(ids) > most else []
    return listed([*map(name, islice(ids, most)), *more])


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def number(amount: int) -> str:
    return str(amount).replace("-", "−")


def signed(amount: int) -> str:
    return f"{amount:+}".replace("-", "−") if amount else "0"


def square(at: Square) -> str:
    return f"[{at[0]}, {at[1]}]"


def stat_name(stat: str) -> str:
    return _STATS.get(stat) or plain(stat)


def die_name(dice: int | str | tuple[int | str, ...]) -> str:
    """`1d8` is a d8. A routine's dice are parted by slashes."""
    if isinstance(dice, tuple):
        return "/".join(map(die_name, dice))
    return dice[1:] if isinstance(dice, str) and dice.startswith("1d") else str(dice)


def afflicted(effect: str) -> str:
    """A condition as it follows "is", such as "stunned"."""
    if _ADJECTIVE.fullmatch(effect):
        return effect
    return _CONDITIONS.get(effect, f"under “{plain(effect)}”")


def inflict(effect: str) -> str:
    """An effect as it follows "tries to". A scenario's own may not be a verb, so it is quoted."""
    is_verb = effect in _CONDITIONS or effect in INSTANT_EFFECTS
    return effect if is_verb else f"inflict “{plain(effect)}”"


def damage_of(amount: int | str, kinds: tuple[str, ...]) -> str:
    return f"{amount} {listed(map(plain, kinds))} damage" if kinds else f"{amount} damage"


def lasting(rounds: int | str | None) -> str:
    if not rounds:
        return ""
    return f" for {counted(rounds, 'round') if isinstance(rounds, int) else f'{rounds} rounds'}"


def _added(terms: Iterable[Term], name: Names) -> str:
    def label(what: str, rule: str) -> str:
        return name.phrases.get(f"label.{rule}.{what}", "" if what == "dice" else stat_name(what))

    return "".join(
        f" {'−' if amount < 0 else '+'} {abs(amount)} {label(what, rule)}".rstrip()
        for what, amount, rule in terms
    )


def shown(roll: Rolled) -> str:
    """Its faces as they are put together, as in "3 + 4" or "5 - 2", with any multiplier."""
    try:
        dice = parse_dice(roll.dice)
    except BadInput:  # a forgery
        dice = None
    if dice is None or not dice.can_show(roll.faces):
        return " + ".join(map(str, roll.faces))
    return working(dice, roll.faces)


def worked(roll: Rolled, name: Names) -> str:
    """A roll with its working, as in "15 + 3 CR = 18"."""
    parts = shown(roll) + _added(roll.terms, name)
    return parts if parts == str(roll.total) else f"{parts} = {number(roll.total)}"


def made_of(total: int, terms: Sequence[Term], name: Names) -> str:
    """A figure with its parts, if it has several, as in "18 (15 + 3 blessed)"."""
    if len(terms) < 2:
        return number(total)
    return f"{number(total)} ({number(terms[0][1])}{_added(terms[1:], name)})"


def term_rows(terms: Sequence[Term], name: Names) -> Iterator[Remark]:
    """A sum's parts, a row for each, as an explanation shows them."""
    for what, amount, rule in terms:
        usual = "the dice's own modifier" if what == "dice" else stat_name(what)
        if rule == "M5":
            usual = f"{'AC' if terms[0][0] == 'ac' else 'defense'}, {usual}"
        yield f"{signed(amount)} {name.phrases.get(f'term.{rule}.{what}', usual)}", rule


def gap(who: Combatant, other: Combatant, name: Names) -> Remark:
    """How far apart two are, beside how far the first can strike."""
    weapon, apart = who.weapon, ground.distance(who.at, other.at)
    limit = f"range is {weapon.range}" if weapon.range else f"reach is {weapon.reach}"
    whose = f"{name(who.id)}'s {limit} ft ({weapon.name})"
    return f"{name(other.id)} is {apart} ft away, and {whose}.", "C2"
