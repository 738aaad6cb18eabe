"""Hit Dice as abilities read them, from a sheet's `hit_dice` or `level` (A4)."""

import re

from msgspec.structs import replace

from affray.engine.kit.options import Rules
from affray.events.lenient import spelt
from affray.events.limits import MAX_STAT
from affray.events.sheets import Sheet

_HIT_DICE = re.compile(r"\+?(\d{0,6})(?:\.\d+|/([1-9]\d{0,5}))?([-+]\d{1,6})?\**", re.ASCII)


def with_hit_dice(rules: Rules, sheet: Sheet) -> Sheet:
    """They are kept among its `figures`, since a ruleset keeps only its own stats."""
    given = {spelt(name, ("hit_dice", "level")): value for name, value in sheet.stats.items()}
    written = "".join(str(given.get("hit_dice", given.get("level", ""))).split())
    found = _HIT_DICE.fullmatch(written.replace("½", "1/2").replace("−", "-"))
    if not (written and found and rules.abilities) or rules.common_revision == 1:
        return sheet
    figures = {"hit_dice": min(int(found[1] or 0) // int(found[2] or 1), MAX_STAT)}
    if found[3]:
        figures["hit_dice_plus"] = int(found[3])
    stats, others = sheet.stats, {k: n for k, n in sheet.figures.items() if k != "hit_dice_plus"}
    if "hit_dice" not in (*rules.stats, *rules.sheet_only):
        stats = {name: value for name, value in stats.items() if name != "hit_dice"}
    return replace(sheet, stats=stats, figures=others | figures)
