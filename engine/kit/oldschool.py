"""The stats of the usual game, which several rulesets take, so that one roster plays under each."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from msgspec import Meta
from msgspec.structs import replace

from affray.engine.kit.options import about, word_of
from affray.engine.kit.ruleset import Ruleset
from affray.events.errors import BadInput, quoted
from affray.events.lenient import convert, keyed
from affray.events.limits import MAX_STAT, Count, Name, Stat
from affray.events.sheets import Sheet

Share = tuple[Count, Annotated[int, Meta(ge=1, le=MAX_STAT)]]
Stats = Mapping[str, int | str]

CLASSES = {"fighter": (1, 1), "cleric": (2, 3), "thief": (2, 3), "mage": (1, 2)}
RATED_BY = ("hit_dice", "class", "level")
BASE_AC = 10
_OPPOSED = ("attack", "dodge", "parry")

_HIT_DICE = re.compile(r"\+?([0-9]{0,6})(?:\.[0-9]+|/([1-9][0-9]{0,5}))?(?:\+[0-9]{1,6}|-1)?\**")


class OldSchool(Ruleset, frozen=True):
    """A base for rulesets with an ascending AC, and a Combat Rating from level or Hit Dice."""

    stats: ClassVar[Mapping[str, int]] = dict(ac=BASE_AC, shield=0, cr=0, ability=0, magic=0)  # noqa: C408
    sheet_only: ClassVar[tuple[str, ...]] = (*RATED_BY, "attack_bonus", *_OPPOSED)
    kind_stats: ClassVar[tuple[str, ...]] = ("magic",)
    help: ClassVar[Mapping[str, str]] = {
        "ac": "Armor Class. It ascends from 10, and includes any shield.",
        "shield": "How much of its AC comes from a shield.",
        "cr": "Combat Rating: its skill, from class and level or from Hit Dice.",
        "ability": "The modifier of its strength, or of its aim.",
        "magic": "A magic bonus. Above 0, its blows count as magic.",
    }

    classes: Annotated[
        dict[Name, Share], about("The part of its level that a class has as its CR.")
    ] = {}

    @classmethod
    def tables(cls) -> dict[str, Mapping[str, Any]]:
        return super().tables() | {"classes": CLASSES}

    def enlist(self, sheet: Sheet) -> Sheet:
        """A sheet written for `steps` has its `attack` as CR, and its better defense in its AC."""
        stats = keyed(sheet.stats, (*self.stats, *self.sheet_only))
        convert(stats.get("shield", 0), Count, "shield")
        if self.is_converted(stats, _OPPOSED):
            if defenses := [convert(stats[k], Stat, k) for k in ("dodge", "parry") if k in stats]:
                stats.setdefault("ac", BASE_AC + max(defenses))
            if "attack" in stats and not stats.keys() & {"cr", *RATED_BY}:
                stats["cr"] = max(convert(stats["attack"], Stat, "attack"), 0)
        if "attack_bonus" in stats and not stats.keys() & {"cr", *RATED_BY}:
            stats["cr"] = max(convert(stats["attack_bonus"], Stat, "attack_bonus"), 0)
        stats["cr"] = combat_rating(stats, self.classes)
        return super().enlist(replace(sheet, stats=stats))


def combat_rating(stats: Stats, classes: Mapping[str, Share] = CLASSES) -> int:
    if "cr" in stats:
        return convert(stats["cr"], Count, "cr")
    if "hit_dice" in stats:
        found = _HIT_DICE.fullmatch("".join(str(stats["hit_dice"]).split()))
        if not found or not (found[1] or found[0].startswith(".")):
            problem = f"{quoted(stats['hit_dice'])} is not a number such as 3, 4+1 or 1/2"
            raise BadInput(problem + "; give one, or give `cr`", "hit_dice")
        return int(found[1] or 0) // int(found[2] or 1)
    if "class" not in stats:
        return 0
    share, whole = classes[word_of(str(stats["class"]), classes, "class")]
    return convert(convert(stats.get("level", 0), Count, "level") * share // whole, Count, "cr")
