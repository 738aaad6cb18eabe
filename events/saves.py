"""The five saving throws, by the names that the books give them."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches

from affray.events.errors import BadInput, quoted
from affray.events.lenient import loose_key

# Each with a pattern for its names.
SAVES = {
    "death": "d|death(?: rays?)?|poisons?",
    "wands": "w|(?:magic )?wands?",
    "paralysis": "p|paralysis|paraly[sz](?:e|ation)|petrify|petrification|(?:turn to )?stone",
    "breath": "b|(?:dragon )?breath(?: attacks?| weapons?)?",
    "spells": "s|spells?|rods?|staves|staffs?",
}
ANY = "any"
_USUAL = (*SAVES, "poison", "petrify", "petrification")


def book_saves(written: str) -> set[str]:
    """The saves that a name such as `Death/Poison` or `vs. dragon breath` stands for, if any."""
    text = " ".join(re.sub(r"[_-]", " ", written.casefold()).split())
    names = re.split(
        r" ?(?:[/,&] ?(?:or )?| or | and )", re.sub(r"^(?:save )?(?:vs\.? )?", "", text)
    )
    kinds = {
        next((kind for kind, pattern in SAVES.items() if re.fullmatch(pattern, name)), "")
        for name in names
    } - {""}
    # Rods and staves go with wands where those are named beside them.
    return kinds - {"spells"} if "wands" in kinds and "spell" not in text else kinds


def settled_saves(written: Mapping[str, int], asked: Collection[str]) -> dict[str, int]:
    """A sheet's saves under the names that abilities ask for. Raises BadInput."""
    own = {loose_key(kind).removesuffix("s") for kind in asked if kind not in SAVES}
    saves = {name: n for name, n in written.items() if loose_key(name).removesuffix("s") in own}
    named_by = dict(zip(saves, saves, strict=True))
    for name, target in [(name, n) for name, n in written.items() if name not in saves]:
        if not (kinds := book_saves(name)):
            refuse_near_miss(name)
            kinds = {ANY if loose_key(name) in (ANY, "all") else name}
        for kind in sorted(kinds):
            if saves.setdefault(kind, target) != target:
                both = f"{quoted(named_by[kind])} and {quoted(name)}"
                raise BadInput(f"{both} are both the save {quoted(kind)}; keep one")
            named_by[kind] = name
    # The table's own `poison` and the pack's `death` stand in for each other.
    for kind in sorted(asked):
        alike = (n for name, n in saves.items() if book_saves(name) & book_saves(kind))
        if (
            loose_key(kind) not in map(loose_key, saves)
            and (found := next(alike, None)) is not None
        ):
            saves[kind] = found
    return saves


def refuse_near_miss(name: str) -> None:
    if near := get_close_matches(name.strip().casefold(), _USUAL, 1, 0.8):
        raise BadInput(f"{quoted(name)} is no known save; did you mean {quoted(near[0])}?")
