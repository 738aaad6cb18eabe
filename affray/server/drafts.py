"""A scenario as the lobby edits it: plain JSON that stands alone, from files and back to one."""

import os
import re
import tomllib
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from affray.engine.commands.groups import stem_of
from affray.engine.commands.opening import options_of
from affray.events.errors import BadInput, UnsoundLog, quoted
from affray.events.files import using
from affray.events.limits import MAX_SCENARIO_BYTES
from affray.events.sheets import Sheet
from affray.regression.checking.search import has_key
from affray.regression.extract.layout import options
from affray.regression.extract.toml import assignment
from affray.replays.logfiles import is_log
from affray.scenarios import Scenario, load_scenario
from affray.scenarios.beside import confined
from affray.scenarios.roster import numbered

Table = dict[str, Any]


class Draft(Struct, frozen=True):
    """`scenario` names no file. `notes` say what of the original a hosted fight does not use."""

    scenario: Table
    notes: list[str]


def draft_of(scenario: Scenario) -> Draft:
    rules = scenario.setup.rules
    written = options(type(rules), options_of(rules), is_pinned=scenario.revision is not None)
    draft: Table = tomllib.loads("\n".join(written))
    if ground := draft.get("rules", {}).pop("ground", None):
        draft["ground"] = ground
    kept = "ruleset", "revision", "seed", "bot", "meta", "sealed", "hidden"
    draft |= {key: value for key in kept if (value := getattr(scenario, key))}
    draft["combatants"] = list(_entries(scenario.combatants, scenario.bots))
    unused = {
        "Its script of `rounds` is not played here.": scenario.rounds,
        "Its `expect` is for `affray test`, and is not checked here.": scenario.expect,
        "Those whom it carries over are copied in. The new log will not name the earlier one, as "
        "it does for a fight that ended on this server.": scenario.follows,
    }
    return Draft(draft, [note for note, applies in unused.items() if applies])


def _entries(sheets: Sequence[Sheet], bots: Mapping[str, str]) -> Iterator[Table]:
    """Those that a `count` made are counted again."""
    for (stem, bot), run in groupby(sheets, lambda one: (stem_of(one.id), bots.get(one.id))):
        alike = list(run)
        model = replace(alike[0], id=stem, name=alike[0].name.removesuffix(" 1"))
        is_counted = stem and numbered(model, len(alike)) == alike
        for sheet in [model] if is_counted else alike:
            fields: Table = to_builtins(sheet)
            more = {"count": is_counted and len(alike), "bot": bot}
            stats = fields.pop("stats", {})
            yield fields | stats | {key: value for key, value in more.items() if value}


@contextmanager
def uploaded(files: Mapping[str, bytes]) -> Iterator[Path]:
    """A folder of these gzipped files. An error names them as their owner does."""
    room = MAX_SCENARIO_BYTES
    with TemporaryDirectory(prefix="affray-upload-") as folder, confined():
        try:
            for name, packed in files.items():
                if not re.fullmatch(r"[^/\\:\0]*[^/\\:\0.]", name):
                    raise BadInput(f"{quoted(name)} is not a file's name")
                content = _unzipped(name, packed, room)
                room -= len(content)
                with using(path := Path(folder, name)):
                    path.write_bytes(content)
            yield Path(folder)
        except (BadInput, UnsoundLog) as error:
            message = str(error).replace(folder + os.sep, "").replace(folder, "the pages")
            raise BadInput(message) from None


def _unzipped(name: str, packed: bytes, room: int) -> bytes:
    reader = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        content = reader.decompress(packed, room + 1)
    except zlib.error:
        content = b""
    if len(content) > room:
        raise BadInput(f"these files are larger than the limit of {MAX_SCENARIO_BYTES >> 20} MiB")
    if not reader.eof:
        raise BadInput(f"{quoted(name)} did not come whole, and gzipped")
    return content


def read_upload(files: Mapping[str, bytes]) -> Draft:
    """The one scenario among some files, which may name the others."""
    with uploaded(files) as folder:
        paths = sorted(folder.iterdir())
        scenarios = paths if len(paths) == 1 else list(filter(_is_scenario, paths))
        if not scenarios:
            raise BadInput("none of these files is a scenario, which has a `ruleset`")
        if len(scenarios) > 1:
            names = " and ".join(quoted(path.name) for path in scenarios)
            raise BadInput(f"{names} are each a scenario; keep one")
        return draft_of(load_scenario(scenarios[0]))


def _is_scenario(path: Path) -> bool:
    return not is_log(path) and has_key(path, "ruleset")


def as_toml(scenario: Table) -> str:
    def table(header: str, entries: Table) -> Iterator[str]:
        yield from ("", header)
        for key, value in entries.items():
            if key == "rows" and header == "[ground]":
                rows = (assignment("row", value=row).removeprefix("row = ") for row in value)
                yield from ("rows = [", *(f"    {row}," for row in rows), "]")
            elif key in ("abilities", "effects") and header == "[rules]":
                yield from (assignment(key, name, value=one) for name, one in value.items())
            else:
                yield assignment(key, value=value)

    rest = dict(scenario)
    tables = [(f"[{key}]", rest.pop(key, None)) for key in ("rules", "carry_over", "ground")]
    tables += [("[[combatants]]", entry) for entry in rest.pop("combatants", ())]
    lines = [assignment(key, value=value) for key, value in rest.items()]
    lines += [line for header, entries in tables if entries for line in table(header, entries)]
    return "\n".join([*lines, ""])
