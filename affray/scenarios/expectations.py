"""What a scenario expects of a fight, and where a result differs from it."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

from affray.engine.abilities.occasions import same_word
from affray.events.consequences import Status
from affray.events.errors import BadInput, located, nearest, quoted, suggest
from affray.events.lenient import convert, keyed, loose, loose_key, spelt
from affray.events.limits import MAX_COMBATANTS, Count, Name, Place, Word
from affray.events.text import inert
from affray.scenarios.spelling import known_name

# Those of C10, and those that a script's GM acts can meet.
Refusal = Literal[
    "unknown_combatant",
    "cannot_act",
    "bad_target",
    "too_many_targets",
    "out_of_reach",
    "needs_weapon",
    "bad_defend",
    "in_melee",
    "immobile",
    "conflicting_options",
    "gm_only",
    "unknown_option",
    "used_up",
    "forbidden",
    "bad_act",
    "bad_faces",
    "fight_over",
    "not_asked",
    "malformed",
]

FIGHT_FIGURES: dict[str, Any] = {
    "outcome": Literal["ongoing", "won", "draw"],
    "winner": Word | None,
    "rounds": int,
    "combatants": Annotated[dict[Name, Any], Meta(max_length=MAX_COMBATANTS)],
}
COMBATANT_FIGURES: dict[str, Any] = {
    "hp": int,
    "status": Status,
    "at": Place,
    "weapon": Name,
    "conditions": list[Name],
    "items": dict[Name, Count] | list[Name],  # how many of some, or all of them
    "uses": dict[Name, Count],  # those left, of some abilities
}
_NOBODY = ("", "none", "null")  # TOML has no null


class Mismatch(Struct, frozen=True):
    """A figure that is not as expected: the fight's own or, with `who`, a combatant's.

    `round` is the place in the script of the round whose `expect` this is, if it is a round's.
    """

    figure: str
    expected: Any
    found: Any
    who: str = ""
    round: int | None = None

    @property
    def place(self) -> str:
        within = f"rounds.{self.round}." if self.round else ""
        return f"{within}expect.{f'combatants.{self.who}.' if self.who else ''}{self.figure}"

    def __str__(self) -> str:
        expected, found = _shown(self.expected), _shown(self.found)
        if self.figure == "refused":
            found = f"the refusal was {found}" if self.found else "nothing was refused"
        elif self.figure == "uses" and self.found and None in self.found.values():
            uncounted = next(name for name, left in self.found.items() if left is None)
            found = f"{self.who} has no counted ability {quoted(uncounted)}"
        elif self.who and self.found is None:
            found = f"{self.who} is not in the fight"
        else:
            found = f"the rules give {found}"
            if self.figure == "hp" and self.expected < 0:
                found += " (hit points stop at 0, C1)"
        return inert(f"{self.place}: expected {expected}, but {found}")


def _shown(value: object) -> str:
    return "none" if value is None else json.dumps(value, ensure_ascii=False)


def read_expect(given: object, ids: Collection[str], *, refusable: bool = True) -> dict[str, Any]:
    """An `expect` table, spelt as a result is. Raises BadInput for what no result could hold."""
    with located("expect"):
        expect = _figures(given, FIGHT_FIGURES | ({"refused": Name} if refusable else {}))
        if "refused" in expect:
            expect["refused"] = _code(expect["refused"])
        if "combatants" in expect:
            with located("combatants"):
                expect["combatants"] = _combatants(expect["combatants"], ids)
        return expect


def _code(written: str) -> str:
    """A plug-in may have codes of its own, but one that is close to ours is a typo."""
    ours = get_args(Refusal)
    if (code := spelt(written, ours)) not in ours and nearest(code, ours):
        raise BadInput(f"{quoted(written)} is not on offer{suggest(written, ours)}", "refused")
    return code


def _figures(given: object, kinds: Mapping[str, Any]) -> dict[str, Any]:
    figures = {key: convert(value, kinds[key], key) for key, value in keyed(given, kinds).items()}
    return figures | {"at": list(figures["at"])} if "at" in figures else figures


def _combatants(given: Mapping[str, object], ids: Collection[str]) -> dict[str, Any]:
    table = {}
    for reference, figures in given.items():
        if (who := known_name(reference, ids, "combatant")) in table:
            raise BadInput(f"{quoted(who)} is given twice; keep one")
        with located(who):
            table[who] = _figures(figures, COMBATANT_FIGURES)
    return table


def compare(
    expect: Mapping[str, Any],
    result: Mapping[str, Any],
    *,
    ids: Collection[str] | None = None,
    round: int | None = None,
) -> list[Mismatch]:
    """Every figure that differs, the combatants' first. `result` may hold a `refused` code.

    `ids` are those that `expect` may name, if there are more than the result has.
    """
    expect = read_expect(expect, result["combatants"] if ids is None else ids)
    return [
        Mismatch(figure, expected, found, who, round)
        for who, figure, expected, found in _pairs(expect, result)
        if not _agrees(figure, expected, found)
    ]


def _pairs(
    expect: Mapping[str, Any], result: Mapping[str, Any]
) -> Iterator[tuple[str, str, Any, Any]]:
    if "refused" in expect:
        yield "", "refused", expect["refused"], result.get("refused")
    for who, figures in expect.get("combatants", {}).items():
        for figure, expected in figures.items():
            yield who, figure, expected, _found(result["combatants"].get(who), figure, expected)
    for figure, expected in expect.items():
        if figure not in ("refused", "combatants"):
            yield "", figure, expected, result[figure]


def _found(figures: Mapping[str, Any] | None, figure: str, expected: Any) -> Any:
    """The result's figure. Of a table of counts, only the entries that are expected."""
    if figures is None or not isinstance(expected, Mapping):
        return figures and figures.get(figure)
    if figure == "items":
        counts = Counter(map(loose_key, figures["items"]))
        return {item: counts[same_word(loose_key(item), counts)] for item in expected}
    uses = figures.get("uses", {})
    return {name: uses.get(spelt(name, uses)) for name in expected}


def _agrees(figure: str, expected: Any, found: Any) -> bool:
    if expected is None or found is None:
        return figure == "winner" and found is None and loose(expected or "") in _NOBODY
    if figure == "conditions":
        return sorted(map(loose_key, expected)) == sorted(map(loose_key, found))
    if figure == "items" and isinstance(expected, list):
        held = [*map(loose_key, found)]
        return [same_word(loose_key(item), set(held)) for item in expected] == held
    if isinstance(expected, str):
        return loose(expected) == loose(found)
    return bool(expected == found)
