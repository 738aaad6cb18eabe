"""Mistakes in how a ruleset describes itself, which are refused when it is registered."""

from collections.abc import Iterator, Mapping

from affray.engine.commands.declarations import COMMON
from affray.engine.hiding.disclosing import Discloses
from affray.engine.kit.claims import Claims
from affray.engine.kit.options import Option
from affray.engine.kit.ruleset import Ruleset
from affray.engine.round.actions import ACTIONS, MAP_ACTIONS
from affray.events.errors import quoted, suggest

_UPGRADE = "as Affray's changelog shows under 2.0.0"
_TABLES = {
    "stats": (int, 'a whole number, as in {"guard": 10}; use 0 and 1 for no and yes'),
    "declares": (Option, 'an Option, as in {"power": Option("Hit harder.")}'),
    "actions": (str, 'a line of help, as in {"quaff": "Drink a potion."}'),
    "help": (str, "a line of help"),
    "titles": (str, "a title"),
}
_PARTS = {"claims": Claims, "discloses": Discloses}


def slips(ruleset: type[Ruleset]) -> Iterator[str]:
    """A message for each mistake. Take only the first, as each check relies on those before it."""
    if hasattr(ruleset, "play"):
        yield f"`play(table, pause)` is no longer played: write `play_round`, {_UPGRADE}"
    if isinstance(getattr(ruleset, "options", None), tuple):
        yield f"`options` is no longer read: describe each in `declares`, {_UPGRADE}"
    for member in ("name", "revision", "blind_declarations", "melee_holds", *_TABLES, *_PARTS):
        if member in ruleset.__struct_fields__:
            yield f"an annotation makes `{member}` an option in [rules]; write `{member} = …`"
    for member, kind in _PARTS.items():
        if not isinstance(getattr(ruleset, member), kind):
            yield f"`{member}` must be a {kind.__name__}(…)"
    for member, (each, wanted) in _TABLES.items():
        if member == "stats" and ruleset.enlist is not Ruleset.enlist:
            continue  # it may make numbers of anything
        table = getattr(ruleset, member)
        if not isinstance(table, Mapping) or any(
            not isinstance(value, each) or isinstance(value, bool) for value in table.values()
        ):
            yield f"`{member}` must be a dict that gives each name {wanted}"
    for stat in {"id", "side", "hp"}.intersection(ruleset.stats):
        yield f"every combatant has `{stat}` already; take it out of `stats`"
    for name, option in ruleset.declares.items():
        yield from _option_slips(ruleset, name, option)


def _option_slips(ruleset: type[Ruleset], name: str, option: Option) -> Iterator[str]:
    if name in (*COMMON, "options"):
        yield f"every declaration has `{name}` already; give the option another name"
    for part in ("values", "actions", "clashes"):
        if isinstance(words := getattr(option, part), str):
            yield f"the `{part}` of `{name}` must be a tuple, as in ({words!r},)"
    actions = (*ACTIONS, *MAP_ACTIONS, *ruleset.actions)
    # A subclass may drop an option with which an inherited one clashes.
    options = [one for kind in ruleset.__mro__ for one in getattr(kind, "declares", ())]
    for named, known in [
        (option.actions, actions),
        (option.clashes, (*options, *actions, *COMMON)),
    ]:
        for word in named:
            if word not in known:
                yield f"`{name}` names {quoted(word)}, which is unknown{suggest(word, known)}"
