"""A scenario as the lobby edits it: plain JSON that stands alone, from files and back to one."""

import os
import re
import tomllib
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from gzip import BadGzipFile, GzipFile
from io import BytesIO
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
from affray.events.lenient import loose_key
from affray.events.limits import MAX_SCENARIO_BYTES
from affray.events.sheets import Sheet
from affray.regression.checking.search import has_key
from affray.regression.extract.layout import options
from affray.regression.extract.toml import assignment, column
from affray.replays.logfiles import is_log
from affray.scenarios import Scenario, load_scenario
from affray.scenarios.beside import confined
from affray.scenarios.roster import numbered
from affray.scenarios.seats import holders_of

Table = dict[str, Any]


class Draft(Struct, frozen=True):
    """`scenario` names no file. `notes` say what of the original is assumed, or is not used."""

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
    if scenario.seats:
        draft["seats"] = to_builtins(scenario.seats)
    draft["combatants"] = list(_entries(scenario))
    unused = {
        "Its script of `rounds` is not played here.": scenario.rounds,
        "Its `expect` is for `affray test`, and is not checked here.": scenario.expect,
        "Those whom it carries over are copied in. The new log will not name the earlier one, as "
        "it does for a fight that ended on this server.": scenario.follows,
    }
    return Draft(draft, [*scenario.notes, *(note for note, applies in unused.items() if applies)])


def _entries(scenario: Scenario) -> Iterator[Table]:
    """Those that a `count` made are counted again, if they have one player."""
    holders = holders_of(scenario.seats)

    def group_of(one: Sheet) -> tuple[str, str | None, str | None]:
        return stem_of(one.id), scenario.bots.get(one.id), holders.get(("combatant", one.id))

    for (stem, bot, _), run in groupby(scenario.combatants, group_of):
        alike = list(run)
        model = replace(alike[0], id=stem, name=alike[0].name.removesuffix(" 1"))
        is_counted = stem and numbered(model, len(alike)) == alike
        for sheet in [model] if is_counted else alike:
            fields: Table = to_builtins(sheet)
            more = {"count": is_counted and len(alike), "bot": bot}
            if dice := fields.pop("hp_dice", ""):
                fields["hp"] = dice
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
    try:
        content = GzipFile(fileobj=BytesIO(packed)).read(room + 1)
    except (BadGzipFile, EOFError, zlib.error):
        raise BadInput(f"{quoted(name)} did not come whole, and gzipped") from None
    if len(content) > room:
        raise BadInput(f"these files are larger than the limit of {MAX_SCENARIO_BYTES >> 20} MiB")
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
    """The file of a scenario that loads, in whichever of the shapes that it may be typed."""
    plain: list[str] = []
    headed: list[str] = []
    for key, value in _without_nulls(scenario).items():
        if key in ("rules", "carry_over", "ground", "seats") and isinstance(value, dict):
            headed += ("", f"[{key}]", *_lines(value))
        elif key == "combatants" and value and isinstance(value, list):
            headed += (line for one in value for line in ("", "[[combatants]]", *_lines(one)))
        else:
            plain.append(assignment(key, value=value))
    return "\n".join([*plain, *headed, ""])


def _lines(table: Table) -> Iterator[str]:
    for key, value in table.items():
        if key == "rows" and isinstance(value, list):
            yield column(key, entries=value)
        elif key in ("abilities", "effects") and value and isinstance(value, dict):
            yield from (assignment(key, name, value=one) for name, one in value.items())
        else:
            yield assignment(key, value=value)


def _without_nulls(value: Any) -> Any:
    """TOML has no null, which means "not given", an empty round, or an expected draw."""
    if isinstance(value, list):
        return [_without_nulls({} if one is None else one) for one in value]
    if not isinstance(value, dict):
        return value
    table = {key: _without_nulls(one) for key, one in value.items() if one is not None}
    for key, one in value.items():
        if loose_key(key) == "expect" and isinstance(one, dict):
            table[key] |= {figure: "none" for figure in one if one[figure] is None}
    return table
