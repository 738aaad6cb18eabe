"""The combat of Goblins & Greatswords: one d20 decides both success and damage."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta
from msgspec.structs import replace

from affray.engine.greatswords import aftermath, contest, declarations, resolve, stats
from affray.engine.ground import DIRECTIONS
from affray.engine.ruleset import NONE, Events, Pause, Ruleset, word_of
from affray.engine.state import Combatant, State
from affray.engine.table import Table
from affray.events.commands import Declaration
from affray.events.consequences import Term
from affray.events.limits import MAX_LIST, MAX_STAT, Count, Name
from affray.events.sheets import Sheet, Weapon

_Share = tuple[Count, Annotated[int, Meta(ge=1, le=MAX_STAT)]]

# A round's parts in order, each with the purpose of the roll or choice at which it can pause.
_PARTS = (
    ("", contest.take_ground),
    ("combat", contest.combat_rolls),
    ("resist", contest.resisting_rolls),
    ("", resolve.contests),
    ("critical", resolve.judge_rolls),
    ("", resolve.land),
    ("", aftermath.set_back),
    ("force", aftermath.force),
    ("", aftermath.disengage),
    ("", aftermath.run),
    ("follow", aftermath.follow),
    ("", aftermath.recover_weapons),
)
_PAUSES = {purpose: index for index, (purpose, _) in enumerate(_PARTS) if purpose}


class Greatswords(Ruleset, frozen=True):
    name: ClassVar[str] = "greatswords"
    revision: ClassVar[int] = 1
    stats: ClassVar[Mapping[str, int]] = {"ac": 10, "shield": 0, "cr": 0, "ability": 0, "magic": 0}
    sheet_only: ClassVar[tuple[str, ...]] = ("hit_dice", "class", "level")
    attack_options: ClassVar[tuple[str, ...]] = (
        "beleaguer",
        "interpose",
        "disengage",
        "force",
        "maneuver",
        "on_critical",
    )
    options: ClassVar[tuple[str, ...]] = ("defend", *attack_options, "direction")

    split_defense: bool = False
    criticals: bool = False
    exploding: bool = False
    fumbles: bool = False
    fumble_effect: Name = "stun"
    maneuvers: Annotated[tuple[Name, ...], Meta(max_length=MAX_LIST)] = ("grapple",)
    classes: dict[Name, _Share] = {}

    @classmethod
    def tables(cls) -> dict[str, Mapping[str, Any]]:
        return super().tables() | {"classes": stats.CLASSES}

    def settled(self) -> Self:
        effects = self.effect_names()
        mishaps = [NONE, *(effect for effect in effects if effect != "snatch")]
        maneuvers = [word_of(maneuver, effects, "maneuvers") for maneuver in self.maneuvers]
        return replace(
            self,
            fumble_effect=word_of(self.fumble_effect, mishaps, "fumble_effect"),
            maneuvers=tuple(dict.fromkeys(maneuvers)),
        )

    def enlist(self, sheet: Sheet) -> Sheet:
        return super().enlist(stats.rated(self, sheet))

    def most_targets(self, weapon: Weapon) -> int:
        return 1 if weapon.range else max(stats.cap_of(weapon) // 2, 1)

    def combat_terms(
        self, state: State, actor: Combatant, declaration: Declaration, target: Combatant
    ) -> list[Term]:
        """What is added to the d20 of a combat roll (G3)."""
        tactics = contest.tactics(state, actor, declaration, target)
        return stats.roll_terms(state, actor, declaration) + tactics

    def offers(self, actor: Combatant) -> dict[str, tuple[Any, ...]]:
        parts = range(1, min(actor.stats["cr"], MAX_LIST)) if self.split_defense else ()
        return {
            "defend": (True, *parts),
            **dict.fromkeys(("beleaguer", "interpose", "disengage", "force"), (True,)),
            "maneuver": self.maneuvers,
            "on_critical": self.effect_names(),
            "direction": tuple(DIRECTIONS),
        }

    def check(
        self, state: State, actor: Combatant, weapon: Weapon, declaration: Declaration
    ) -> None:
        declarations.check(self, state, actor, weapon, declaration)

    def play(self, table: Table, pause: Pause | None) -> Events:
        for _, part in _PARTS[_PAUSES[pause.purpose] if pause else 0 :]:
            yield from part(self, table, pause)
            pause = None
