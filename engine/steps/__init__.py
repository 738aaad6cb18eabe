"""Opposed rolls, in which the margin slides the damage die along a scale."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from affray.engine.declarations import require_melee_weapon, require_offered
from affray.engine.notation import parse_dice
from affray.engine.ruleset import Events, Pause, Ruleset, word_of
from affray.engine.state import Combatant, State
from affray.engine.steps import attack, turns
from affray.engine.table import Table
from affray.events.commands import Declaration
from affray.events.errors import BadInput, Refused, located, quoted
from affray.events.limits import MAX_LIST, MAX_STAT, Count, Name, Stat
from affray.events.sheets import Sheet, Weapon

_Positive = Annotated[int, Meta(ge=1, le=MAX_STAT)]


class Style(Struct, frozen=True):
    roll: Stat
    size: Stat


DEFENSES = ("dodge", "parry", "counter")
STYLES = {"strike": Style(0, 0), "heavy": Style(-2, 1), "quick": Style(2, -1)}
GOALS = {"disarm": 3, "stun": 4, "maim": 2, "hobble": 2, "close": 2}
REACTIONS = {"unbalance": 2, "disarm": 3, "riposte": 4, "harm": 5}
LADDER = "1d2 1d4 1d6 1d8 1d10 1d12 2d8 2d10 2d12 3d10 3d12 4d10 4d12"


class Steps(Ruleset, frozen=True):
    name: ClassVar[str] = "steps"
    revision: ClassVar[int] = 1
    stats: ClassVar[Mapping[str, int]] = {"attack": 0, "dodge": 0, "parry": 0, "initiative": 0}
    attack_options: ClassVar[tuple[str, ...]] = ("style", "goals")
    options: ClassVar[tuple[str, ...]] = (*attack_options, "defense")

    passive: Stat = 5
    step_size: _Positive = 3
    tie_rung: Stat = 1
    ladder: Annotated[tuple[Name, ...], Meta(max_length=MAX_LIST)] = tuple(LADDER.split())
    styles: dict[Name, Style] = {}
    goals: dict[Name, Count] = {}
    reactions: dict[Name, _Positive] = {}

    @classmethod
    def tables(cls) -> dict[str, Mapping[str, Any]]:
        return super().tables() | {"styles": STYLES, "goals": GOALS, "reactions": REACTIONS}

    def reserved_words(self) -> tuple[str, ...]:
        return ("close", "riposte", "harm")

    def settled(self) -> Self:
        with located("ladder"):
            ladder = tuple(str(parse_dice(size)) for size in self.ladder)
            if not ladder or len(set(ladder)) < len(ladder):
                raise BadInput("give one size or more, each once, from the smallest up")
        goals = (*self.effect_names(), "close")
        reactions = (*self.effect_names(), "riposte", "harm")
        return replace(
            self,
            ladder=ladder,
            goals=_respelt(self.goals, goals, "goals"),
            reactions=_respelt(self.reactions, reactions, "reactions"),
        )

    def enlist(self, sheet: Sheet) -> Sheet:
        weapons = [replace(one, damage=str(parse_dice(one.damage))) for one in sheet.weapons]
        for number, weapon in enumerate(weapons, 1):
            if weapon.damage not in self.ladder:
                raise BadInput(
                    f"{quoted(weapon.damage)} is no size on the ladder (S1h); "
                    f"choose from {', '.join(self.ladder[:20])}",
                    f"weapons.{number}.damage",
                )
        return super().enlist(replace(sheet, weapons=tuple(weapons)))

    def steps_in(self, margin: int) -> int:
        """Rounded away from zero (S4h)."""
        return -(-margin // self.step_size) if margin > 0 else margin // self.step_size

    def offers(self, actor: Combatant) -> dict[str, tuple[Any, ...]]:
        goals = tuple((goal,) for goal in self.goals)
        return {"style": tuple(self.styles), "goals": goals, "defense": DEFENSES}

    def check(
        self, state: State, actor: Combatant, weapon: Weapon, declaration: Declaration
    ) -> None:
        if len(declaration.targets) > self.most_targets(weapon):
            raise Refused("too_many_targets", "an attack has one target (S2h)")
        if declaration.style:
            require_offered("style", declaration.style, self.styles)
        for goal in declaration.goals:
            require_offered("goal", goal, self.goals)
            if declaration.goals.count(goal) > 1:
                raise Refused("unknown_option", f"the goal {quoted(goal)} is named twice (C10)")
            if goal == "close":
                require_melee_weapon(weapon, "close")
        if declaration.defense:
            require_offered("defense", declaration.defense, DEFENSES)
        if declaration.defense == "parry" and not attack.can_parry(weapon):
            message = (
                f"{actor.id} cannot parry with {weapon.name}: it is natural or a missile weapon"
            )
            raise Refused("needs_weapon", message + " (S3h)")

    def play(self, table: Table, pause: Pause | None) -> Events:
        return turns.play(self, table, pause)


def _respelt(table: dict[str, int], known: tuple[str, ...], place: str) -> dict[str, int]:
    return dict(sorted((word_of(name, known, place), value) for name, value in table.items()))
