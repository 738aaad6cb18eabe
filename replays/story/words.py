"""The small parts of a sentence: names, lists, sums and squares."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from affray.engine.state import State
from affray.events.consequences import Rolled, Square, Term
from affray.events.lenient import loose
from affray.scenarios.spelling import referred

Names = Callable[[str], str]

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

# A term is called by its own word, but for these. The rule tells them from a condition so named.
_LABELS = {
    ("cr", "G3"): "CR",
    ("ac", "G1"): "",
    ("defend", "G6"): "defending",
    ("retreat", "G11"): "on a runner",
    ("modifier", "C11"): "from the GM",
    ("dice", "G14"): "",
    ("dice", "S5h"): "",
    ("dice", "S8h"): "",
    ("passive", "S3h"): "",
}
_STATS = {"ac": "AC", "cr": "CR", "max_hp": "maximum hp"}


class Cast:
    """What to call each combatant: its name, with its id where another has that name too."""

    def __init__(self, state: State) -> None:
        self._names: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        for who in state.combatants.values():
            self.enter(who.id, who.name)

    def enter(self, who: str, name: str) -> None:
        if who in self._names:  # it joined in a round that was rewound
            self._uses[self._names[who]] -= 1
        self._names[who] = called(who, name)
        self._uses[self._names[who]] += 1

    @property
    def ids(self) -> Collection[str]:
        return self._names.keys()

    def find(self, reference: str) -> str:
        """The id that someone means by an id or a name, or else `reference` unchanged."""
        if (who := referred(reference, self.ids)) in self.ids:
            return who
        named = [who for who, name in self._names.items() if loose(name) == loose(reference)]
        return named[0] if len(named) == 1 else reference

    def __call__(self, who: str) -> str:
        name = self._names.get(who, who)
        return f"{name} ({who})" if self._uses[name] > 1 else name


def called(who: str, name: str) -> str:
    return name if name.strip() else who


def listed(words: Iterable[str], last: str = "and") -> str:
    *others, final = list(words) or ["nobody"]
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def number(amount: int) -> str:
    return str(amount).replace("-", "−")


def signed(amount: int) -> str:
    return f"{amount:+}".replace("-", "−") if amount else "0"


def square(at: Square) -> str:
    return f"[{at[0]}, {at[1]}]"


def stat_name(stat: str) -> str:
    return _STATS.get(stat, stat)


def die_name(dice: int | str) -> str:
    """`1d8` is a d8."""
    return dice[1:] if isinstance(dice, str) and dice.startswith("1d") else str(dice)


def _added(terms: Iterable[Term]) -> str:
    return "".join(
        f" {'−' if amount < 0 else '+'} {abs(amount)} {_LABELS.get((what, rule), what)}".rstrip()
        for what, amount, rule in terms
    )


def worked(roll: Rolled) -> str:
    """A roll with its working, as in "15 + 3 CR = 18"."""
    parts = " + ".join(map(str, roll.faces)) + _added(roll.terms)
    return parts if parts == str(roll.total) else f"{parts} = {number(roll.total)}"


def made_of(total: int, terms: Sequence[Term]) -> str:
    """A figure with its parts, if it has several, as in "18 (15 + 3 defending)"."""
    if len(terms) < 2:
        return number(total)
    return f"{number(total)} ({number(terms[0][1])}{_added(terms[1:])})"
