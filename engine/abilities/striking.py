"""How abilities and conditions change an attack roll (A6, A7, A10)."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.abilities.carrying import kinds_of
from affray.engine.abilities.changes import has_changes, slowed_by, terms_for
from affray.engine.abilities.deeds import Modifier, kind_of
from affray.engine.abilities.kinds import Outcome
from affray.engine.abilities.occasions import Occasion, Swing
from affray.engine.abilities.table import AbilityTable
from affray.engine.abilities.upkeep import break_ties
from affray.engine.abilities.using import triggered
from affray.engine.round.asking import Playing
from affray.engine.round.causes import Causes
from affray.engine.round.effects import Blame
from affray.engine.state import Combatant
from affray.events.abilities import Deed
from affray.events.consequences import Rolled, Term

DECIDED = "A14"  # the rule of a roll's `needs`, where an ability has settled what comes of it
SURE_BONUS = 4  # for a sure hit, where a roll is not set against a number
_OF_THE_ROLL = frozenset({"attacks", "attacked", "always"})


class WindUp(Struct, frozen=True):
    """All that is known of an attack before its roll."""

    swing: Swing
    terms: list[Term]
    because: Causes
    multipliers: list[Outcome]
    others: list[Outcome]  # which land after the roll
    decider: Outcome | None

    def decide(self, test: dict[str, Any]) -> None:
        """Change what the roll is set against, if an ability has settled it."""
        if self.decider and test.get("needs"):
            hits = self.decider.deed.decide == "hit"
            test.update(needs=[(self.decider.ability, 0, DECIDED)], succeeds=lambda *_: hits)
        elif self.decider and self.swing.decided == "hit":
            self.terms.append((self.decider.ability, SURE_BONUS, DECIDED))

    def rolled(self, roll: Rolled, needs: Sequence[Term]) -> Swing:
        margin = roll.total - sum([term[1] for term in needs]) if needs else None
        return replace(self.swing, natural=sum(roll.faces), margin=margin)


def wind_up(table: AbilityTable, who: Combatant, target: Combatant, blow: int) -> Playing[WindUp]:
    state, weapon = table.state, who.weapon
    if who.id in state.ties or who.id in state.zoned:
        yield from break_ties(table, who, "attacks", who)
    swing = Swing(blow, table.walked.get(who.id, 0))
    if _OF_THE_ROLL.isdisjoint(state.moments):
        return WindUp(swing, [], (), [], [], None)
    kinds = kinds_of(state, who, weapon)
    occasion = Occasion("attacks", who, target, 0, kinds, weapon, (who,), swing)
    outcomes = (yield from triggered(table, occasion)) if "attacks" in state.moments else []
    is_changed = has_changes(state, who)
    if is_changed and (slowing := slowed_by(state, occasion)):
        outcomes.append(Outcome(target, Deed(decide="miss"), Blame(who.id, "", "A10"), slowing))
    is_missed = outcomes and any(one.deed.decide == "miss" for one in outcomes)
    if "attacked" in state.moments and target.stands and not is_missed:
        outcomes += yield from triggered(
            table, Occasion("attacked", target, who, 0, kinds, weapon, (who,), swing)
        )
    terms: list[Term] = []
    if is_changed:
        terms = terms_for(state, "attack", occasion)
        swing = replace(swing, terms=terms_for(state, "damage", occasion))
    if not outcomes:
        return WindUp(swing, terms, (), [], [], None)
    bonuses = [one for one in outcomes if one.deed.bonus]
    terms += [(one.ability, one.deed.bonus or 0, "A6") for one in bonuses]
    # A miss prevails over a hit.
    deciders = [one for one in outcomes if one.deed.decide]
    decider = max(deciders, key=lambda one: one.deed.decide == "miss", default=None)
    return WindUp(
        replace(swing, decided=decider.deed.decide if decider else None),
        terms,
        tuple([cause for one in (*bonuses, decider) if one for cause in one.because]),
        [one for one in outcomes if one.deed.multiply],
        [one for one in outcomes if not isinstance(kind_of(one.deed), Modifier)],
        decider,
    )
