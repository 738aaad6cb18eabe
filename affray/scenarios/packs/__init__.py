"""Packs: abilities, effects and rule options that scenarios share."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from affray.engine.abilities.idleness import check_content
from affray.engine.commands.opening import remade
from affray.engine.kit.options import COMMON_REVISION, Rules
from affray.events.documents import read_document
from affray.events.errors import BadInput, located, quoted, suggest
from affray.events.lenient import convert, keyed, spelt
from affray.events.limits import MAX_LIST, MAX_PARTS, Name, Text
from affray.scenarios.beside import beside

PACKS = ("basic",)
TABLES = ("abilities", "effects")
PACK_KEYS = ("about", "rules", "everyone", *TABLES)

_Entries = Annotated[dict[Name, Any], Meta(max_length=MAX_LIST)]
_Named = Annotated[list[Any], Meta(max_length=MAX_PARTS)]


class Library:
    """A scenario's rule options as they are gathered. What comes later changes what came before."""

    def __init__(self, ruleset: type[Rules], file: str) -> None:
        self.options: dict[str, Any] = {}
        self._ruleset, self._file = ruleset, file
        self._origins: dict[str, tuple[str, str]] = {}  # by option: its file and place

    def add_scenario(self, given: Mapping[str, Any], *, is_pinned: bool) -> None:
        """Its packs, as its revision of the common rules had them, and then its own content."""
        with located("rules"):
            own = keyed(given.get("rules") or {}, self._ruleset.__struct_fields__)
        # A scenario that pins only its ruleset was written under the first common rules.
        revision = own.get("common_revision", 1 if is_pinned else COMMON_REVISION)
        unrevised = convert(revision, int, "rules.common_revision") == 1
        self.add_packs(given.get("packs", ()), unrevised=unrevised)
        self.add(given)
        if is_pinned:
            self.options.setdefault("common_revision", 1)

    def add_packs(self, packs: object, *, unrevised: bool = False) -> None:
        for number, pack in enumerate(convert(packs, _Named, "packs"), 1):
            place = f"packs.{number}"
            if isinstance(pack, Mapping):
                self._add_pack(pack, "", f"{place}.")
                continue
            name = convert(pack, Text, place)
            if (shipped := spelt(name, PACKS)) in PACKS:
                self._add_pack(shipped_pack(shipped, unrevised=unrevised), shipped, "")
            elif not Path(name).suffix:
                problem = f"there is no pack {quoted(name)}{suggest(name, PACKS)}"
                raise BadInput(f"{problem} A file is named with its ending", place)
            elif not self._file:
                problem = "only a scenario in a file may read a pack; give the pack itself here"
                raise BadInput(problem, place)
            else:
                path = beside(self._file, name)
                self._add_pack(read_document(path), str(path), "")

    def _add_pack(self, pack: object, file: str, place: str) -> None:
        with located(place.rstrip("."), file):
            given = keyed(pack, PACK_KEYS)
            convert(given.get("about") or "", Text, "about")
            with located("rules"):
                keyed(given.get("rules") or {}, Rules.__struct_fields__)  # common options only
            self.add(given, file, place)

    def add(self, given: Mapping[str, Any], file: str = "", place: str = "") -> None:
        """The `rules`, `abilities` and `effects` of a pack or a scenario."""
        with located("rules"):
            options = keyed(given.get("rules") or {}, self._ruleset.__struct_fields__)
        for option, value in options.items():
            if option not in TABLES:
                self.options[option] = value
                self._origins[option] = file, f"{place}rules.{option}"
        for option in given.keys() & {"ground", "zones", "everyone"}:
            self.options[option], self._origins[option] = given[option], (file, place + option)
        for table in TABLES:
            seen, earlier = set(), [*self.options.get(table, ())]
            for entries, where in (options.get(table), f"rules.{table}"), (given.get(table), table):
                for name, entry in convert(entries or {}, _Entries, where).items():
                    self._enter(table, name := spelt(name.strip(), earlier), entry)
                    if name in seen:
                        raise BadInput(f"{quoted(name)} is given twice; keep one", where)
                    seen.add(name)
                    self._origins[f"{table}.{name}"] = file, f"{place}{where}.{name}"

    def _enter(self, table: str, name: str, entry: object) -> None:
        entries = self.options.setdefault(table, {})
        if isinstance(old := entries.get(name), Mapping) and isinstance(entry, Mapping):
            entry = {**old, **{spelt(str(key), old): value for key, value in entry.items()}}
        entries[name] = entry

    def fill_in(self, tables: Mapping[str, Any]) -> None:
        """Add those of these abilities and effects whose names are not taken."""
        anew = remade(self.options.get("effects"))
        for table in TABLES:
            entries = {k: v for k, v in tables.get(table, {}).items() if k not in anew}
            self.options[table] = entries | self.options.get(table, {})

    def is_unrevised(self) -> bool:
        """Whether these options ask for the first revision of the common rules."""
        written = self.options.get("common_revision", COMMON_REVISION)
        return convert(written, int, "rules.common_revision") == 1

    def check(self) -> None:
        """Check the options. An error names the file and place in which the fault was written."""
        try:
            check_content(self._ruleset.resolve(self.options))
        except BadInput as error:
            within = (one for one in self._origins if f"{error.place}.".startswith(f"{one}."))
            if origin := max(within, key=len, default=""):
                error.file, place = self._origins[origin]
                error.place = place + error.place.removeprefix(origin)
            else:
                error.place = f"rules.{error.place}".rstrip(".")
            raise


@cache
def shipped_pack(name: str, *, unrevised: bool = False) -> dict[str, Any]:
    """Revision 1 of the common rules keeps the pack as it was then."""
    file = Path(__file__).with_name(f"{name}-1.toml" if unrevised else f"{name}.toml")
    return tomllib.loads(file.read_text("utf-8"))
