"""The manual's page on the log has every event and field, as the code has them."""

import re
from pathlib import Path
from typing import get_args

import pytest
from msgspec import inspect

from affray.events import commands, limits, outlines
from affray.events.causes import Caused
from affray.events.codec import AnyEvent
from affray.events.sheets import Sheet, Weapon
from affray.scenarios.samples import sample_log

PAGE = (Path(__file__).parents[2] / "docs" / "log-format.md").read_text(encoding="utf-8")
ROWS = {name.strip("`"): fields for name, fields in re.findall(r"^\| (.+?) \|(.*?)\|", PAGE, re.M)}
RECORDS = (Sheet, Weapon, commands.Declaration, commands.Deed, commands.Parent, commands.Lent)
RECORDS += (commands.Earlier, commands.Signed, outlines.Outline)
KINDS = {kind.__struct_config__.tag: kind for kind in get_args(AnyEvent)}
KINDS |= {kind.__name__.lower(): kind for kind in RECORDS}


@pytest.mark.parametrize("name", KINDS)
def test_each_field_is_listed_in_order_and_marked_if_optional(name):
    fields = inspect.type_info(KINDS[name]).fields
    shared = ROWS["any command"] if issubclass(KINDS[name], commands.Command) else ""
    shared += ROWS["any consequence"] if issubclass(KINDS[name], Caused) else ""
    listed = re.findall(r"`(.+?)`", ROWS[name] + shared)
    assert listed == [field.encode_name + ("" if field.required else "?") for field in fields]
    for field in fields:
        for word in getattr(field.type, "values", ()):
            assert not word or f"`{word}`" in PAGE


def test_no_event_is_listed_that_does_not_exist():
    assert set(re.findall(r"^\| `(\w+)` \|", PAGE, re.M)) <= KINDS.keys()


def test_the_limits_are_the_codes():
    figures = {
        "a log": limits.MAX_LOG_BYTES >> 30,
        "a line": limits.MAX_LINE_BYTES >> 20,
        "combatants": limits.MAX_COMBATANTS,
        "rounds": limits.MAX_ROUNDS,
        "nesting": limits.MAX_NESTING,
        "an id, a name or a salt": limits.MAX_NAME,
        "a note, a reason or a seed": limits.MAX_TEXT,
        "a roll": limits.MAX_DICE,
        "a die": limits.MAX_SIDES,
        "speed": limits.MAX_SPEED,
        "a stat": limits.MAX_STAT,
        "hit points, or a coordinate": limits.MAX_HP,
    }
    assert {what: int(ROWS[what].split()[0].replace(",", "")) for what in figures} == figures


def test_the_pages_own_lines_check_a_chain(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", PAGE, re.S)
    log = Path(sample_log("troll"))
    exec(code, {"path": log})
    (changed := tmp_path / "log").write_bytes(log.read_bytes().replace(b'"round":2', b'"round":3'))
    with pytest.raises(AssertionError):
        exec(code, {"path": changed})
