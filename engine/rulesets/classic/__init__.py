"""The usual game: sides take turns, and an attack rolls to hit and then for damage.

It is written with the public kit alone, and found by its entry point, as any plug-in is.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta
from msgspec.structs import replace

from affray import BadInput, Declaration, Refused, Sheet, State, Weapon
from affray.engine import (
    D20,
    Combatant,
    Dice,
    Discloses,
    Events,
    OldSchool,
    Option,
    Outcome,
    Playing,
    Situation,
    Table,
    about,
)
from affray.engine.rulesets.classic.odds import CLAIMS
from affray.events import Event, Fact, Rolled

D6 = Dice(1, 6)
RUN_UP = 20  # feet, for a charge


class Classic(OldSchool, frozen=True):
    name: ClassVar[str] = "classic"
    revision: ClassVar[int] = 1
    takes_whole_monsters: ClassVar[bool] = True
    plays_routines: ClassVar[bool] = True
    claims = CLAIMS
    discloses = Discloses(rolls=True, facts=("charge", "critical"), options=("charge",))
    declares: ClassVar[Mapping[str, Option]] = {
        "charge": Option("After a walk of 20 ft or more: +2 to hit, and −1 AC this round.")
    }
    help: ClassVar[Mapping[str, str]] = {
        **OldSchool.help,
        "retreat": "Flee on your turn. On a map, getting away can take several rounds.",
    }
    titles: ClassVar[Mapping[str, str]] = {
        "K1": "Initiative",
        "K2": "To hit",
        "K3": "Damage",
        "K4": "Charge",
        "K5": "Criticals",
        "K6": "Retreat",
    }

    added_options: ClassVar[tuple[str, ...]] = ("turns", "initiative")

    turns: Annotated[
        Literal["blind", "own"],
        about("Whether all declare blind as a round opens, or each on its own turn (K1)."),
    ] = "blind"
    initiative: Annotated[
        Literal["side", "individual"],
        about("Whether each side rolls initiative, or everyone (K1)."),
    ] = "side"
    # These two are repeated here so that they are on in revision 1 of the common rules too.
    longest_effect: Annotated[bool, about("A condition never ends sooner for a repeat.")] = True
    pursuit: Annotated[bool, about("Archers and the faster strike before one flees.")] = True
    criticals: Annotated[bool, about("Whether a high natural roll is a critical (K5).")] = False
    critical_range: Annotated[
        int, Meta(ge=2, le=20), about("The lowest natural roll that is a critical (K5).")
    ] = 20
    critical_multiplier: Annotated[
        int, Meta(ge=1, le=100), about("What a critical multiplies its damage by (K5).")
    ] = 2

    @property
    def blind_declarations(self) -> bool:  # type: ignore[override]
        return self.turns == "blind"

    def enlist(self, sheet: Sheet) -> Sheet:
        """An `attack_bonus` is its CR here. A CR is never below 0, so its weapons take the rest."""
        if isinstance(bonus := sheet.stats.get("attack_bonus"), int):
            weapons = (replace(one, bonus=one.bonus + min(bonus, 0)) for one in sheet.weapons)
            stats = sheet.stats | {"cr": max(bonus, 0)}
            sheet = replace(sheet, stats=stats, weapons=tuple(weapons))
        elif bonus is not None:
            raise BadInput("expected a whole number, such as 3", "attack_bonus")
        return super().enlist(sheet)

    def check(
        self, state: State, actor: Combatant, weapon: Weapon, declaration: Declaration
    ) -> None:
        if declaration.options and weapon.range and declaration.option("charge"):
            raise Refused(
                "needs_weapon", f"{weapon.name} is a missile weapon, and cannot charge (K4)"
            )

    def tactics(self, situation: Situation) -> Iterator[dict[str, Any]]:
        me, weapon, target = situation.me, situation.weapon, situation.target
        feet = 5 * max(abs(here - there) for here, there in zip(me.at, target.at, strict=True))
        if RUN_UP <= feet - weapon.reach <= me.speed:
            yield {"charge": True}

    def play_round(self, table: Table) -> Events:
        return _Round(self, table).play()

    def one_attack(
        self, table: Table, who: Combatant, target: Combatant, dice: int | str
    ) -> Playing[int]:
        """Play one attack outside a round, for `luck`. Gives its damage."""
        return _Round(self, table)._attack(who, target, dice)


class _Round:
    def __init__(self, rules: Classic, table: Table) -> None:
        self._rules, self._table = rules, table
        self._charges: dict[str, Fact] = {}
        self._held: list[Outcome] | None = None  # in a tie, the outcomes that will land together

    def play(self) -> Events:
        table, totals, groups = self._table, {}, dict[int, list[Combatant]]()
        if self._rules.turns == "own":
            acting = [who for who in table.combatants() if who.stands]
        else:
            acting = [who for who, _ in table.declared()]
        if self._rules.initiative == "individual":
            for who in acting:
                roll = yield from table.roll(who, "initiative", None, D6, rule="K1", because=())
                groups.setdefault(roll.total, []).append(who)
        else:
            for _, side in sorted([(ids[0], side) for side, ids in table.state.sides.items()]):
                totals[side] = yield from table.afresh(self._initiative, side)
            for who in acting:
                groups.setdefault(totals.get(who.side, 0), []).append(who)
        for total in sorted(groups, reverse=True):
            group = groups[total]
            if all(who.side == group[0].side for who in group):
                yield from self._in_turn(group)
            else:
                yield from self._together(group)

    def _initiative(self, side: str) -> Playing[int]:
        if not (standing := self._table.state.sides.get(side)):  # the GM has stepped in
            return 0
        rolling = self._table.roll(standing[0], "initiative", None, D6, rule="K1", because=())
        return (yield from rolling).total

    def _in_turn(self, group: list[Combatant]) -> Events:
        table = self._table
        for who in group:
            if self._rules.turns == "own":
                yield from table.ask(who)
            if who.can_act:
                yield from self._walk(who)
                yield from table.attack(who, self._routine)
                yield from table.act(who, "K6")
                yield from table.end_step()

    def _together(self, group: list[Combatant]) -> Events:
        table, self._held = self._table, []
        for who in group if self._rules.turns == "own" else ():
            yield from table.ask(who)
        group = [who for who in group if who.can_act]
        for who in group:
            yield from self._walk(who)
        for who in group:
            yield from table.attack(who, self._routine)
            self._held += yield from table.outcomes(who)
        held, self._held = self._held, None
        yield from table.land(held)
        table.check_end()
        for who in group:
            yield from table.act(who, "K6")
        yield from table.end_step()

    def _walk(self, who: Combatant) -> Events:
        table = self._table
        feet = yield from table.walk(who)
        if feet >= RUN_UP and table.state.declaration(who.id).option("charge"):
            self._charges[who.id] = yield from table.tell(
                "charge", who, "{who} charges, after {feet} ft.", "K4", because=(who,), feet=feet
            )

    def _routine(self, table: Table, who: Combatant, target: Combatant) -> Events:
        """An attack for each of its weapon's dice, until the target falls."""
        first, *others = who.weapon.routine
        dealt = yield from self._attack(who, target, first)
        for dice in others:
            # In a tie nobody has fallen yet, and only abilities could save it.
            is_doomed = self._held is not None and dealt >= target.hp
            is_doomed = is_doomed and not (target.abilities or self._rules.everyone)
            if is_doomed or not target.stands:
                break
            dealt += yield from table.afresh(self._attack, who, target, dice)

    def _attack(self, who: Combatant, target: Combatant, dice: int | str) -> Playing[int]:
        table, rules, stats = self._table, self._rules, who.stats
        if not table.can_attack(who, target):  # the GM has stepped in
            return 0
        bonuses = [("ability", stats["ability"], "K2"), ("magic", stats["magic"], "K2")]
        terms = [("cr", stats["cr"], "K2"), *bonuses, ("weapon", who.weapon.bonus, "K2")]
        terms += table.attack_terms(who, target, "K2")
        armor = [("ac", target.stats["ac"], "K2"), *table.defense_terms(target, who, "K2")]
        if own_charge := self._charges.get(who.id):
            terms.append(("charge", 2, "K4"))
        if their_charge := self._charges.get(target.id):
            armor.append(("charge", -1, "K4"))
        hit = yield from table.roll_attack(
            who, "attack", target, D20, terms, "K2", needs=armor, succeeds=_hits,
            because=(who, own_charge, their_charge) if self._charges else (who,),
        )  # fmt: skip
        if not hit.success:
            return 0
        if who.weapon.harmless and table.is_harmless(who):
            yield from self._deal(who, target, 1, hit)  # so that `hits` fires; the 1 is ignored
            return 0
        bonuses = [("ability", stats["ability"], "K3"), ("magic", stats["magic"], "K3")]
        if table.has_content:
            bonuses += table.damage_terms(who, target)
        roll = yield from table.roll(who, "damage", target, dice, bonuses, "K3", because=(hit,))
        amount = roll.total
        last: Rolled | Fact = roll  # what settled the amount
        if amount < 1:
            amount, text = 1, "{who}'s hit does 1 all the same."
            last = yield from table.tell("least", who, text, "K3", target, because=(last,))
        if rules.criticals and hit.faces[0] >= rules.critical_range:
            was, amount = amount, amount * rules.critical_multiplier
            text = "{who}'s natural {face} is a critical, so {was} damage becomes {amount}."
            last = yield from table.tell(
                "critical", who, text, "K5", target,
                because=(last,), face=hit.faces[0], was=was, amount=amount,
            )  # fmt: skip
        yield from self._deal(who, target, amount, last)
        return amount

    def _deal(
        self, who: Combatant, target: Combatant, amount: int, cause: Rolled | Fact
    ) -> Iterable[Event]:
        if self._held is None:
            return self._table.wound(target, amount, who, "K3", because=(cause,))
        self._held.append(self._table.blow(target, amount, who, "K3", because=(cause,)))
        return ()


def _hits(faces: tuple[int, ...], margin: int) -> bool:
    return faces == (20,) or (faces != (1,) and margin >= 0)
