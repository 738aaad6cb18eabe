"""Opposed rolls, in which the margin slides the damage die along a scale."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from affray.engine.commands.declarations import check_clashes, require_melee_weapon, require_offered
from affray.engine.dice.notation import largest, parse_dice
from affray.engine.hiding.disclosing import Discloses
from affray.engine.kit.oldschool import BASE_AC, RATED_BY, OldSchool, combat_rating
from affray.engine.kit.options import Events, Option, about, word_of
from affray.engine.kit.ruleset import Ruleset, Situation
from affray.engine.round.actions import attacked
from affray.engine.round.table import Table
from affray.engine.rulesets.steps import attack, odds, tactics, telling, turns
from affray.engine.state import Combatant, State
from affray.engine.telling.words import signed
from affray.events.commands import Declaration
from affray.events.consequences import ChoiceAsked, Square
from affray.events.errors import BadInput, Refused, located, quoted
from affray.events.lenient import convert, keyed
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
    sheet_only: ClassVar[tuple[str, ...]] = (*OldSchool.stats, *RATED_BY)
    declares: ClassVar[Mapping[str, Option]] = {
        "style": Option(
            "How you strike: it shifts your roll and your damage die.", (), default="strike"
        ),
        "goals": Option("What else the blow is to do. Each goal costs steps of damage.", ()),
        "defense": Option("How you meet attacks this round.", DEFENSES, (), default="dodge"),
    }
    titles: ClassVar[Mapping[str, str]] = telling.TITLES
    teller = telling.TELLER
    claims = odds.CLAIMS
    discloses = Discloses(rolls=True, choices=("reaction",), options=("style", "goals", "defense"))
    checks_own_options: ClassVar[bool] = True
    help: ClassVar[Mapping[str, str]] = {
        "attack": "Added to its attack rolls.",
        "dodge": "Added to its rolls to dodge.",
        "parry": "Added to its rolls to parry.",
        "initiative": "The highest takes its turn first.",
        "retreat": "Flee on your turn. On a map, getting away can take several rounds.",
        "held_off": "A longer weapon holds it off there. To attack, choose the goal Close.",
        "goals.close": "Step inside a longer weapon's reach. Until you do, it holds you off, and "
        "only an attack with this goal gets at it.",
        "defense.dodge": "Roll with your dodge. A good defense opens a reaction.",
        "defense.parry": "Roll with your parry, which takes a weapon in hand.",
        "defense.counter": "Make no roll, and strike back if you still stand and can reach.",
        "reaction.unbalance": "The attacker goes last next round.",
        "reaction.disarm": "The attacker drops its weapon.",
        "reaction.riposte": "Make a free attack at once.",
        "reaction.harm": "Do your weapon's base die of damage, with no roll to attack.",
        "reaction.none": "Let the chance pass.",
    }

    passive: Annotated[Stat, about("The defense of one who counters (S3).")] = 5
    step_size: Annotated[_Positive, about("How much of a margin makes a step (S4).")] = 3
    tie_rung: Annotated[Stat, about("The rung of a perfect tie (S5).")] = 1
    ladder: Annotated[
        tuple[Name, ...], Meta(max_length=MAX_LIST), about("Sizes of die, smallest first (S5).")
    ] = tuple(LADDER.split())
    styles: Annotated[dict[Name, Style], about("Each style's roll and size (S2).")] = {}
    goals: Annotated[dict[Name, Count], about("Each goal's cost in steps (S6).")] = {}
    reactions: Annotated[dict[Name, _Positive], about("Each reaction's depth (S8).")] = {}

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
        stats = keyed(sheet.stats, (*self.stats, *self.sheet_only))
        if converts := self.is_converted(stats, Steps.sheet_only):
            stats = _converted(stats) | stats
        weapons = [self._as_one_blow(one, converts) for one in sheet.weapons]
        for number, weapon in enumerate(weapons, 1):
            if weapon.damage not in self.ladder:
                raise BadInput(
                    f"{quoted(weapon.damage)} is no size on the ladder (S1h); "
                    f"choose from {', '.join(self.ladder[:20])}",
                    f"weapons.{number}.damage",
                )
        return super().enlist(replace(sheet, stats=stats, weapons=tuple(weapons)))

    def _as_one_blow(self, weapon: Weapon, converts: bool) -> Weapon:
        harmless = (1,) if weapon.is_harmless(0) else ()
        die = self._base_die(weapon, converts or bool(harmless))
        return replace(weapon, damage=die, harmless=harmless)

    def _base_die(self, weapon: Weapon, converts: bool) -> str:
        """Its size on the ladder. A routine, or another ruleset's dice, is rounded down to one."""
        dice, is_routine = largest(weapon), isinstance(weapon.damage, tuple)
        most = dice.maximum
        if is_routine and self.common_revision > 1:
            most = sum(parse_dice(blow).maximum for blow in weapon.routine)
        elif str(dice) in self.ladder or not (converts or is_routine):
            return str(dice)
        smaller = (size for size in self.ladder if parse_dice(size).maximum <= most)
        return [self.ladder[0], *smaller][-1]

    def help_for(self, option: str, value: object) -> str:
        if option == "style" and (style := self.styles.get(str(value))):
            roll, size = signed(style.roll), signed(style.size)
            return f"{roll} to the roll, and {size} in the size of the damage die."
        if option == "goals" and value in self.goals:
            return (
                f"Costs {self.goals[str(value)]} steps. {super().help_for(option, value)}".strip()
            )
        return super().help_for(option, value)

    def steps_in(self, margin: int) -> int:
        """Rounded away from zero (S4h)."""
        return -(-margin // self.step_size) if margin > 0 else margin // self.step_size

    def offers(self, actor: Combatant) -> dict[str, tuple[Any, ...]]:
        goals = tuple((goal,) for goal in self.goals)
        own = {"style": tuple(self.styles), "goals": goals, "defense": DEFENSES}
        return {name: own[name] for name in own if name in self.declares} | super().offers(actor)

    def check(
        self, state: State, actor: Combatant, weapon: Weapon, declaration: Declaration
    ) -> None:
        check_clashes(self, declaration)
        if len(attacked(declaration)) > self.most_targets(weapon):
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
                f"{actor.name} cannot parry with {weapon.name}: it is natural or a missile weapon"
            )
            raise Refused("needs_weapon", message + " (S3h)")

    def holds_off(self, state: State, who: Combatant, at: Square) -> bool:
        return turns.held_off(state, who, at)

    def tactics(self, situation: Situation) -> Iterable[Mapping[str, Any]]:
        return tactics.ideas(situation)

    def preference(self, state: State, asked: ChoiceAsked) -> str | None:
        return tactics.preference(state, asked)

    def further_attack(self, table: Table, who: Combatant, target: Combatant) -> Events:
        return attack.Exchange(self, table, who, target).play()

    def play_round(self, table: Table) -> Events:
        return turns.play(self, table)


def _converted(stats: Mapping[str, Any]) -> dict[str, int]:
    """What the stats of the usual game come to (S1h)."""
    ac, ability, magic = (
        convert(stats.get(stat, OldSchool.stats[stat]), Stat, stat)
        for stat in ("ac", "ability", "magic")
    )
    # One who has a defense of its own keeps just that.
    defenses = () if stats.keys() & {"dodge", "parry"} else ("dodge", "parry")
    return {"attack": combat_rating(stats) + ability + magic} | dict.fromkeys(
        defenses, ac - BASE_AC
    )


def _respelt(table: dict[str, int], known: tuple[str, ...], place: str) -> dict[str, int]:
    return dict(sorted((word_of(name, known, place), value) for name, value in table.items()))
