"""The combat of Goblins & Greatswords: one d20 decides both success and damage."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta
from msgspec.structs import replace

from affray.engine.dice.notation import most_damage
from affray.engine.hiding.disclosing import Discloses
from affray.engine.kit.oldschool import OldSchool
from affray.engine.kit.options import NONE, Events, Option, about, word_of
from affray.engine.kit.ruleset import Situation
from affray.engine.round.table import Table
from affray.engine.rulesets.greatswords import (
    aftermath,
    contest,
    declarations,
    odds,
    resolve,
    stats,
    tactics,
    telling,
)
from affray.engine.state import Combatant, State
from affray.events.commands import Declaration
from affray.events.consequences import ChoiceAsked, Term
from affray.events.limits import MAX_LIST, Name
from affray.events.sheets import Weapon


class Greatswords(OldSchool, frozen=True):
    name: ClassVar[str] = "greatswords"
    revision: ClassVar[int] = 1
    declares: ClassVar[Mapping[str, Option]] = declarations.OPTIONS
    titles: ClassVar[Mapping[str, str]] = telling.TITLES
    teller = telling.TELLER
    claims = odds.CLAIMS
    discloses = Discloses(
        rolls=True,
        choices=("force", "follow"),
        options=(
            *("defend", "beleaguer", "interpose", "disengage", "force"),
            *("maneuver", "on_critical", "direction"),
        ),
    )
    checks_own_options: ClassVar[bool] = True
    help: ClassVar[Mapping[str, str]] = {
        **OldSchool.help,
        "retreat": "In melee, run: attacks on you get +2 and ignore your shield. Otherwise, or "
        "just after disengaging, flee for good.",
        "targets": "Name several in reach to sweep: every roll is at −2 for each beyond the first.",
        "follow.follow": "Run after it, and stay in melee.",
        "follow.stay": "Let it go.",
        "force.none": "Leave the loser where it stands.",
    }

    split_defense: Annotated[bool, about("One may defend with a part of its CR (G6).")] = False
    criticals: Annotated[bool, about("A natural 20 adds the damage die (G14).")] = False
    exploding: Annotated[bool, about("A critical's die is rolled on at its maximum (G14).")] = False
    fumbles: Annotated[bool, about("A natural 1 brings a mishap (G14).")] = False
    fumble_effect: Annotated[Name, about("The effect that a fumbler suffers (G14).")] = "stun"
    maneuvers: Annotated[
        tuple[Name, ...], Meta(max_length=MAX_LIST), about("What a maneuver can inflict (G13).")
    ] = ("grapple",)

    def settled(self) -> Self:
        effects = self.effect_names()
        mishaps = [NONE, *(effect for effect in effects if effect != "snatch")]
        maneuvers = [word_of(maneuver, effects, "maneuvers") for maneuver in self.maneuvers]
        return replace(
            self,
            fumble_effect=word_of(self.fumble_effect, mishaps, "fumble_effect"),
            maneuvers=tuple(dict.fromkeys(maneuvers)),
        )

    def most_targets(self, weapon: Weapon) -> int:
        return 1 if weapon.range else max(most_damage(weapon) // 2, 1)

    def combat_terms(
        self, state: State, actor: Combatant, declaration: Declaration, target: Combatant
    ) -> list[Term]:
        """What is added to the d20 of a combat roll (G3)."""
        position = contest.position_terms(state, actor, declaration, target)
        return stats.roll_terms(state, actor, declaration) + position

    def offers(self, actor: Combatant) -> dict[str, tuple[Any, ...]]:
        parts = range(1, min(actor.stats["cr"], MAX_LIST)) if self.split_defense else ()
        varying = {
            "defend": (True, *parts),
            "maneuver": self.maneuvers,
            "on_critical": self.effect_names(),
        }
        return {
            name: varying.get(name, option.values)
            for name, option in self.declares.items()
            if name in varying or option.values
        }

    def check(
        self, state: State, actor: Combatant, weapon: Weapon, declaration: Declaration
    ) -> None:
        declarations.check(self, state, actor, weapon, declaration)

    def tactics(self, situation: Situation) -> Iterable[Mapping[str, Any]]:
        return tactics.ideas(self, situation)

    def preference(self, state: State, asked: ChoiceAsked) -> str | None:
        return tactics.preference(state, asked)

    def further_attack(self, table: Table, who: Combatant, target: Combatant) -> Events:
        return resolve.further_attack(self, table, who, target)

    def play_round(self, table: Table) -> Events:
        walked, attacks, challengers = yield from contest.play(self, table)
        contests = yield from resolve.play(self, table, attacks, challengers)
        yield from aftermath.play(table, walked, contests)
