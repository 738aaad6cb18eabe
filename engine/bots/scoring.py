"""How well a side stands, for a bot that compares rollouts.

This is Lanchester's square law: a side's strength is the damage that it deals in a round, times
the hit points that it has to deal it with. The weights follow a fit to who went on to win, in
fights between `sensible` bots.
"""

from affray.engine.abilities.carrying import item_spent, regeneration, uses_left
from affray.engine.abilities.deeds import kind_of
from affray.engine.abilities.kinds import Prospect, mean
from affray.engine.dice.notation import worth
from affray.engine.ground import SQUARE
from affray.engine.kit.options import Condition
from affray.engine.state import Combatant, State
from affray.events.abilities import Ability, Deed
from affray.events.sheets import Weapon

LANDS = 0.25  # about how much of a weapon's worth an attack does
_OVERKILL = 3  # hit points of the last blow that are wasted on anyone who stands
_AHEAD = 3  # rounds, for which uses and lingering wounds count
_KEPT = 0.1  # of the harm that a use does beyond an attack's, what it adds to each round's damage
_UNDRUNK = 0.5  # of a healing that is kept, what counts as hit points
_A_POINT = 0.12  # of attack or defense, as a share of the damage
_REACH = 1.3  # what a long weapon multiplies its damage by
_ROUSED = 0.4  # how much counts of a condition that a friend is there to end
_UNAIDED = 0.6  # and with no such friend: a wound may still end it


class Scorer:
    """For one side, and for states that follow from this one."""

    def __init__(self, state: State, side: str) -> None:
        self._side = side
        self._scarce: dict[str, list[tuple[str, Ability, float, float]]] = {}
        self._stings: dict[str, float] = {}  # what its abilities add to a round's damage
        self._regenerators: set[str] = set()
        present = [who for who in state.combatants.values() if who.stands]
        for who in state.combatants.values() if state.rules.abilities else ():
            foe = next((one for one in present if one.side != who.side), who)
            self._weigh_abilities(state, who, foe)
            if regeneration(state, who):
                self._regenerators.add(who.id)

    def _weigh_abilities(self, state: State, who: Combatant, foe: Combatant) -> None:
        for name in dict.fromkeys((*who.abilities, *who.items, *who.weapon.abilities)):
            if not (ability := state.rules.abilities.get(name)):
                continue
            prospect = Prospect(state, who, foe, True)
            heals = sum(mean(deed.heal, who) for deed in ability.does)
            harm = sum(
                abs(kind.harm(deed, prospect))
                * _lasting(state.rules.effects.get(deed.effect or ""))
                for deed in ability.does
                if (kind := kind_of(deed)) and not deed.heal
            )
            harm *= (1.5 if ability.area else 1) * (0.6 if ability.save else 1)
            if _uses(who, name, ability) is not None:
                deals = _KEPT * max((harm or heals or 8) - heals - _damage(who.weapon), 0)
                self._scarce.setdefault(who.id, []).append((name, ability, deals, _UNDRUNK * heals))
            elif "wounds" in ability.when or "hits" in ability.when:
                self._stings[who.id] = self._stings.get(who.id, 0) + _KEPT * harm

    def __call__(self, state: State) -> float:
        """About the chance that it wins, less the chance that it loses."""
        if state.ended:
            return 0 if state.winner is None else 1 if state.winner == self._side else -1
        damage, hp, own = [0.0, 0.0], [0.0, 0.0], [0.0, 0.0]
        for who in state.combatants.values():
            if who.status == "standing" or who.rises:
                deals, has = self._measure(state, who)
                is_foe = who.side != self._side
                damage[is_foe] += deals
                hp[is_foe] += has
                own[is_foe] += deals * has  # each deals damage until it falls itself
        ours, theirs = ((damage[one] * hp[one] + own[one]) ** 2 for one in (0, 1))
        return (ours - theirs) / (ours + theirs or 1)

    def _measure(self, state: State, who: Combatant) -> tuple[float, float]:
        """Its damage in a round, and its hit points, as they will be over the next few rounds."""
        deals = _damage(who.weapon)
        for slot, weapon in enumerate(who.weapons if who.slot or who.weapons[1:] else ()):
            deals = max(deals, _damage(weapon) * (0.6 if slot in who.dropped else 1))
        deals = max(deals, LANDS) + self._stings.get(who.id, 0)
        hp = who.hp + _OVERKILL if who.stands else 1.0
        if who.id in self._regenerators:
            hp += (who.max_hp - who.scars) / 3
        for name, ability, harms, heals in self._scarce.get(who.id, ()):
            uses = min(_uses(who, name, ability) or 0, _AHEAD)
            deals, hp = deals + uses * harms, hp + uses * heals
        for name, (_, last) in who.conditions.items():
            does, rounds = state.rules.effects[name], max(last - state.round + 1, 0)
            share = rounds / (rounds + 2)  # of the rest of the fight
            if does.remedies:
                allies = (state.combatants[one] for one in state.sides.get(who.side, ()))
                share *= _ROUSED if any(ally.can_act for ally in allies) else _UNAIDED
            deals *= max(1 + _A_POINT * does.attack * share, 0.2)
            hp *= max(1 + _A_POINT * does.defense * share, 0.2)
            for change in does.changes:
                if change.figure == "damage" and isinstance(change.by, int):
                    deals = max(deals + 2 * LANDS * change.by * share, LANDS)
            is_out = does.helpless or does.flees
            if is_out or does.skip or does.turns_on or "attack" in does.forbids:
                deals *= 1 - 0.95 * share
            if is_out:  # it shields nobody, since it can be left till last
                hp *= 1 - 0.9 * share
            for deed in each_round(state, does):
                hp = max(hp - mean(deed.damage, who) * min(rounds, _AHEAD), 1)
        return deals if who.stands else deals / 3, hp


def _damage(weapon: Weapon) -> float:
    return LANDS * worth(weapon) * (_REACH if weapon.reach > SQUARE else 1)


def _lasting(condition: Condition | None) -> float:
    return _UNAIDED if condition and condition.remedies else 1


def each_round(state: State, condition: Condition) -> list[Deed]:
    """What it does at the end of a round. The rules keep that among its abilities."""
    abilities = filter(None, map(state.rules.abilities.get, condition.abilities))
    return [deed for one in abilities if "round_ends" in one.when for deed in one.does]


def _uses(who: Combatant, name: str, ability: Ability) -> int | None:
    if ability.spends or (name not in who.abilities and name not in who.weapon.abilities):
        return who.items.count(item_spent(who, name, ability) or name)
    return uses_left(who, name, ability)
