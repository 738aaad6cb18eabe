"""The odds of one round: what befalls each combatant, under given declarations."""

from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from affray.engine.commands.declarations import check_declaration, combatant
from affray.engine.kit.claims import Claims, claims_of
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.odds.abilities import abilities_matter, whose_hp_only_fells
from affray.engine.odds.budget import Budget
from affray.engine.odds.crowd import thinned
from affray.engine.odds.openings import at_round_start, round_opened
from affray.engine.odds.plans import Default, Plans, Policy
from affray.engine.odds.playing import ALL_HP, CHECKED, Blow, Notes, Path
from affray.engine.odds.tree import UNLIKELIEST, Branch, Node, Question, Tree
from affray.engine.odds.watching import HpMatters
from affray.engine.round.conditions import can_declare
from affray.engine.state import State
from affray.events import consequences as did
from affray.events.commands import Declaration, Event


class Prospect(Struct, frozen=True):
    """What may befall one combatant, each with its chance.

    `damage` counts whole blows. `effects` has the effects of the rules by name, `down` and `fled`,
    and any that its ruleset adds, such as `fended_off`.
    """

    damage: dict[int, Fraction]
    effects: dict[str, Fraction]

    def expected(self, most: int | None = None) -> Fraction:
        """The mean damage, counting no more than `most`."""
        amounts = (
            (amount if most is None else min(amount, most), p) for amount, p in self.damage.items()
        )
        return sum((amount * chance for amount, chance in amounts), Fraction())


class RoundOdds(Struct, frozen=True):
    """`combatants` has those who declare or are touched. `left_out` is from exploding dice.

    `defaults` has the choices that may come up, with the answers that were taken.
    """

    declarations: dict[str, Declaration]
    combatants: dict[str, Prospect]
    left_out: Fraction
    defaults: tuple[Default, ...] = ()


class _Story(NamedTuple):
    """What has befallen everyone so far."""

    damage: frozenset[tuple[str, int]] = frozenset()
    effects: frozenset[tuple[str, str]] = frozenset()


_Stories = dict[tuple[Node, _Story], Fraction]


def checked(state: State, plans: Plans) -> dict[str, Declaration]:
    """The plans, if each is legal now. One who loses this round may have a plan for later."""
    for who, plan in plans.items():
        actor = combatant(state, who)
        if can_declare(state, actor) or not actor.stands:
            check_declaration(state, who, plan, "gm")
    return dict(plans)


def round_odds(
    state: State,
    plans: Plans,
    rarest: int = UNLIKELIEST,
    claims: Claims | None = None,
    budget: Budget | None = None,
    rolled: Path = (),
) -> RoundOdds:
    """The odds of the round that `state` has opened. Whoever has no plan holds."""
    state = at_round_start(state)
    declarations, claims = checked(state, plans), claims or claims_of(state.rules)
    note = partial(_note, ruleset_of(state).claims)
    question = Question(
        Policy(declarations),
        claims,
        budget or Budget(),
        horizon=1,
        note=note,
        is_one_round=True,
        rarest=rarest,
        rolled=rolled,
    )
    if claims.hp_only_fells and (unfellable := whose_hp_only_fells(state, plans)):
        with suppress(HpMatters):
            return _odds(state, question._replace(unfellable=unfellable))
    return _odds(state, question)


def _odds(state: State, question: Question) -> RoundOdds:
    plans = question.policy.plans
    # On own turns, any enemy who is yet to act may hold up a retreat (C13).
    may_be_held_up = not state.rules.blind_declarations and any(
        plan.action == "retreat" for plan in plans.values()
    )
    is_plain = bool(question.unfellable) and not (
        state.map or may_be_held_up or abilities_matter(state, plans)
    )
    claims = question.claims.for_round(state, plans) if is_plain else question.claims
    question = question._replace(claims=claims)
    # A bystander may have made one of the rolls that are known.
    may_thin = is_plain and claims.bystanders_are_idle and not question.rolled
    start = round_opened(thinned(state, plans) if may_thin else state)
    named = dict.fromkeys([*plans, *(target for one in plans.values() for target in one.targets)])
    others = [deed.target for plan in plans.values() for deed in plan.does]
    together = None
    if not (is_plain and claims.outcomes_are_independent(state, plans.values())):
        together = _stories(start, question)
        told = {story for _, story in together}
        touched = {who for story in told for who, _ in story.damage | story.effects}
        others += sorted(touched)
    prospects, left_out = {}, Fraction()
    for who in named | dict.fromkeys(others):
        stories = _stories(start, question._replace(only=who)) if together is None else together
        question.budget.spend(len(stories) / 50)
        prospect = _prospect(who, stories)
        left_out = max(left_out, 1 - sum(prospect.damage.values(), Fraction()))
        if who in named or is_touched(prospect):
            prospects[who] = prospect
    question.policy.check_followed(state)
    return RoundOdds(dict(plans), prospects, left_out, tuple(sorted(question.policy.defaults)))


def is_touched(prospect: Prospect) -> bool:
    return any(prospect.damage) or bool(prospect.effects)


def _prospect(who: str, stories: _Stories) -> Prospect:
    damage, effects = defaultdict[int, Fraction](Fraction), defaultdict[str, Fraction](Fraction)
    for (_, story), chance in stories.items():
        damage[dict(story.damage).get(who, 0)] += chance
        for victim, effect in story.effects:
            if victim == who:
                effects[effect] += chance
    return Prospect(dict(sorted(damage.items())), dict(sorted(effects.items())))


def _note(claims: Claims, event: Event) -> Hashable:
    if isinstance(event, did.ConditionGained):
        return event.who, event.effect
    if isinstance(event, did.StatusChanged):
        return event.who, event.status
    if isinstance(event, did.Disarmed | did.Robbed):
        return event.who, "disarm" if isinstance(event, did.Disarmed) else "snatch"
    return claims.effect_of(event)


def _stories(start: State, question: Question) -> _Stories:
    tree = Tree(start, question)
    hp = {who.id: who.hp for who in start.combatants.values() if who.id in question.unfellable}

    def advance(node: Node, branch: Branch, story: _Story) -> tuple[Node, _Story]:
        if not branch.notes:
            return branch.node, story
        # The tree leaves hit points out, so they come back here, one fall at a time.
        place = 0
        while place := _next_fall(story, branch.notes, hp, place):
            branch = tree.felled(node, branch, place)
        return branch.node, _continued(story, branch.notes, hp)

    return tree.spread(tree.root, _Story(), advance, lambda node: not node.played.wanted)


def _next_fall(story: _Story, notes: Notes, hp: dict[str, int], after: int) -> int:
    """The number of the next note that takes someone's last hit point, or 0."""
    taken = dict(story.damage)
    for number, note in enumerate(notes, 1):
        if type(note) is Blow and note.who in hp:
            before = taken.get(note.who, 0)
            taken[note.who] = before + note.amount
            if number > after and before < hp[note.who] <= before + note.amount < ALL_HP:
                return number
    return 0


def _continued(story: _Story, notes: Notes, hp: dict[str, int]) -> _Story:
    left: dict[str, int] = {}  # when it is slain, perhaps by several at once
    damage, effects = dict(story.damage), story.effects
    for note in notes:
        if type(note) is Blow:
            amount, taken = note.amount, damage.get(note.who, 0)
            if amount == ALL_HP:
                amount = left.setdefault(note.who, hp[note.who] - taken)
            damage[note.who] = taken + amount
        elif note != CHECKED:
            effects |= {note}
    return _Story(frozenset(damage.items()), effects)
