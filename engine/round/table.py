"""The table at which a ruleset plays its round: dice, choices, damage and the common actions.

Every method that can make an event is used with `yield from`.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from affray.engine import ground
from affray.engine.abilities.amounts import worked_out
from affray.engine.abilities.carrying import kinds_of
from affray.engine.abilities.changes import attacks_of, defense_changes
from affray.engine.abilities.checking import checked_deed
from affray.engine.abilities.kinds import Outcome
from affray.engine.abilities.landing import land, land_together
from affray.engine.abilities.moments import check_morale, end_of_round, start_of_round
from affray.engine.abilities.occasions import Occasion, Swing
from affray.engine.abilities.striking import wind_up
from affray.engine.abilities.table import AbilityTable
from affray.engine.abilities.using import ground_under, use
from affray.engine.dice.notation import AnyDice
from affray.engine.dice.sources import DiceSource
from affray.engine.ground.reach import enemies_near
from affray.engine.kit.options import Events, is_bundled
from affray.engine.round import effects
from affray.engine.round.actions import (
    action_of,
    actions_in,
    attacked,
    cannot_run,
    goal_of,
    hindrance,
    lapsed_attack,
    overtakes,
    unable,
    works_door,
)
from affray.engine.round.asking import Playing, Someone, id_of
from affray.engine.round.causes import Causes
from affray.engine.round.conditions import attack_terms, can_declare, defense_terms
from affray.engine.round.effects import Blame, recover, restock
from affray.engine.round.phases import advance
from affray.engine.round.readying import loss_of_turn, ruling, switch
from affray.engine.state import Combatant, State
from affray.events.abilities import Deed
from affray.events.commands import Declaration, Declare, Rule
from affray.events.consequences import (
    Compelled,
    Fact,
    Hindrance,
    Lapsed,
    Remembered,
    Rolled,
    Square,
    StatSet,
    StatusChanged,
    Term,
    TurnAsked,
)
from affray.events.errors import AffrayError, quoted, suggest
from affray.events.limits import MAX_STAT

Plan = tuple[Combatant, Declaration]
Strike = Callable[["Table", Combatant, Combatant], Any]  # a generator, for one attack on a target


_NO_SWING: tuple[Swing, Sequence[Outcome]] = Swing(), ()
MOST_FURTHER = 100  # attacks in one chain


class Table(AbilityTable):
    """`state` is always current: each event is folded before the rule that made it goes on."""

    def __init__(self, state: State, dice_source: DiceSource) -> None:
        super().__init__(state, dice_source)
        self.plans: list[Plan] = []
        self.has_reserves = state.start.format > 1 and any(s.reserve for s in state.start.roster)
        self.is_bundled = is_bundled(type(state.rules))
        self._forget_round()

    def open_contest(self) -> Iterable[Any]:
        """What is set off once all have declared, and before anyone acts."""
        if not self.has_content:
            return ()
        self.forget_deeds()
        return start_of_round(self)

    def end_round(self) -> Events:
        yield from end_of_round(self)
        yield from self.end_step()

    def begin_contest(self) -> None:
        state = self.state
        self._forget_round()
        self.plans = [
            (state.combatants[who], declare.declaration)
            for who, declare in sorted(state.this_round.declares.items())
        ]

    def _forget_round(self) -> None:
        self.acted: set[str] = set()  # whose ruled action, ability or retreat has been seen to
        self.moved: set[str] = set()  # who has had its walk or its flight
        self.fleeing: list[tuple[Combatant, str]] = []  # at the round's end, and by which rule
        self.rulings: dict[str, Rule] = {}  # the commands, as causes
        # Of each attack that is rolled and has yet to land, by its maker and its target.
        self._swings: dict[tuple[str, str], tuple[Swing, Sequence[Outcome]]] = {}
        self._blows = 0  # rolled so far, of the routine that is under way
        self._strike: Strike | None = None  # the ruleset's, as `attack` was last given it
        self._hurried: set[str] = set()  # whose number of attacks has been seen to
        self._attackers: dict[str, list[Combatant]] | None = None
        self._turns: dict[str, int] = {}  # how often each has been asked to declare on its turn

    def declared(self) -> Sequence[Plan]:
        """Those who declared at the round's opening, standing or not, in id order."""
        return self.plans

    def combatants(self) -> list[Combatant]:
        """All who are in the fight: standing, dying or to rise again. In id order."""
        everyone = map(self.state.combatants.__getitem__, self.state.ids)
        return [who for who in everyone if who.in_fight]

    # Turns

    def ask(
        self, who: Combatant, purpose: str = "", actions: Iterable[str] = ()
    ) -> Playing[Declaration]:
        """Have it declare now, in place of any earlier declaration (C15).

        With `actions`, it may declare only one of those, or hold. One that cannot declare is not
        asked: it holds, or retreats if a condition makes it.
        """
        state, actions = self.state, (actions,) if isinstance(actions, str) else tuple(actions)
        for action in actions:
            if action not in (known := actions_in(state)):
                raise self._unknown("action", action, known)
        number = self._turns.get(who.id, 0) + 1
        if can_declare(state, who):
            stage = advance(state, state.phase, "ask")
            yield from self.wait_for(TurnAsked(0, who.id, purpose, actions, number))
            advance(state, stage, "act")
        self._turns[who.id] = number
        declare = state.this_round.declares.get(who.id)
        if declare and can_declare(state, who):
            self.acted.discard(who.id)
            self.moved.discard(who.id)
            self.rulings.pop(who.id, None)
            if declare.declaration.action == "other":
                yield from ruling(state, who, declare.declaration)
            if declare.declaration.weapon:
                yield from switch(who, declare.declaration.weapon)
        elif loss := loss_of_turn(state, who):
            is_first = number == 1 and not state.rules.blind_declarations
            if not declare if isinstance(loss, Compelled) else declare or is_first:
                yield loss  # once, however often it is asked
        return state.declaration(who.id)

    def wait_for(self, asked: TurnAsked) -> Events:
        """Until it has declared, or the GM has seen to it that it cannot."""
        state = self.state
        while not isinstance(self._take_answer(), Declare):
            if not can_declare(state, state.combatants[asked.actor]):
                return
            yield replace(asked, request=state.request + 1)

    def take_turn(self, who: Combatant, strike: Strike, rule: str = "C13") -> Events:
        """Walk, and then attack with `strike(table, who, target)` or take a common action."""
        if why := unable(who):
            yield Lapsed(who.id, "turn", why, "C6")
            return
        yield from self.walk(who)
        yield from self.attack(who, strike)
        yield from self.act(who, rule)
        yield from self.end_step()

    def walk(self, who: Combatant, halted: Callable[[Square], bool] | None = None) -> Playing[int]:
        """Toward what it declared, until it is `halted` on a square (C5). Gives the feet."""
        state = self.state
        if not (goal := goal_of(state, who, state.declaration(who.id))):
            return 0
        if not who.stands and state.rules.common_revision > 1:  # struck down as it set out
            return 0
        self.moved.add(who.id)
        before = self.walked.get(who.id, 0)
        feet = ground.SQUARE * (yield from ground.walk(state, who, goal, halted))
        return self.walked.get(who.id, 0) - before if who.id in self.halted else feet

    def push(
        self,
        who: Combatant,
        way: Combatant | str,
        squares: int = 1,
        rule: str = "",
        *,
        because: Causes | None = None,
    ) -> Playing[int]:
        """Straight back from someone, or in a direction such as "ne". Gives the squares moved."""
        direction = way if isinstance(way, str) else ground.straight_back(who, way)
        other = "" if isinstance(way, str) else way.id
        pushed = ground.stride(self.state, who, direction, squares, "push", rule, other)
        self.causes = because
        yield pushed
        return pushed.steps

    def sees(self, who: Combatant, other: Combatant) -> bool:
        """Whether there is a clear line between them, as there always is with no map (M4)."""
        return ground.clear_line(self.state, who.at, other.at)

    def attack(self, who: Combatant, strike: Strike) -> Events:
        """Strike each target that it declared, or say why not."""
        state, linker, self._strike = self.state, self.linker, strike
        for name in attacked(state.declaration(who.id)):
            target, times = state.combatants[name], 1
            if "always" in state.moments:
                self._hurried.add(who.id)
                times = attacks_of(state, who, target)
            while times:
                if linker:
                    linker.strikes.append((who.id, len(linker.events)))
                self._blows = 0
                yield from self.afresh(self._attack, who, target, strike)
                if linker:
                    linker.strikes.pop()
                times = times - 1 if times > 1 and self.can_attack(who, target) else 0

    def _further_attacks(self) -> Events:
        """Those that abilities have brought, and any that they bring in turn (A14)."""
        state = self.state
        strike = getattr(state.rules, "further_attack", None) or self._strike
        for _ in range(MOST_FURTHER + len(self.further) - 1):
            if not self.further:
                return
            owed = self.further.pop(0)
            who, target = state.combatants[owed.blame.source], self._target_of(owed)
            if target and strike:
                self._blows = 0
                yield self.link(Fact(
                    "further_attack", who.id, "{who} makes a further attack, on {against}.", "A14",
                    target.id,
                ), *owed.because)  # fmt: skip
                yield from self.afresh(self._attack, who, target, strike)
            elif target:
                yield self._not_made(owed, "no_further_attack")
        if self.further:
            yield self._not_made(self.further[0], "trigger_limit")
            self.further.clear()

    def _target_of(self, owed: Outcome) -> Combatant | None:
        state, who = self.state, self.state.combatants[owed.blame.source]
        targets = [owed.victim] if owed.victim is not who else []
        if owed.deed.attack == "nearest":
            near = enemies_near(state, who.side, who.at, who.weapon.range or who.weapon.reach)
            targets = [state.combatants[name] for name in near]
        able = (target for target in targets if self.can_attack(who, target))
        return min(able, key=lambda one: (ground.distance(who.at, one.at), one.id), default=None)

    def _not_made(self, owed: Outcome, why: Hindrance) -> Lapsed:
        lapse = Lapsed(owed.blame.source, "use", why, "A14", ability=owed.ability)
        return self.link(lapse, *owed.because)

    def _attack(self, who: Combatant, target: Combatant, strike: Strike) -> Any:
        if why := hindrance(self.state, who, target):
            return self.lapse(lapsed_attack(who, why, target.id))
        return strike(self, who, target)

    def lapse(self, lapsed: Lapsed) -> Playing[None]:
        yield lapsed

    def can_attack(self, who: Combatant, target: Combatant) -> bool:
        return hindrance(self.state, who, target) is None

    def act(self, who: Combatant, rule: str = "C13") -> Events:
        """Any common action but an attack or a move. One who retreats flees, by `rule`."""
        declared = self.state.declaration(who.id)
        action = action_of(declared)
        if who.id in self.acted or action in ("attack", "hold") or not who.can_act:
            return
        if action == "recover":
            yield recover(who)
        elif action == "retreat":
            yield from self._retreat(who, rule)
        elif declared.to and works_door(self.state, declared):
            self.acted.add(who.id)
            yield from self.link_all(ground.work_door(self.state, who, action, declared.to), (who,))
        else:
            outcomes = yield from self.outcomes(who)
            for step in [outcomes] if action == "use" else [[one] for one in outcomes]:
                yield from land(self, step)

    def _retreat(self, who: Combatant, rule: str) -> Events:
        self.acted.add(who.id)
        if cannot_run(self.state, who):
            yield Lapsed(who.id, "retreat", "immobile", "C7")
        elif self.is_pursued(who):
            self.fleeing.append((who, rule))
        else:
            yield from self.flee(who, rule)

    def flee(self, who: Combatant, rule: str) -> Events:
        """Out of the fight at once or, on a map, toward the nearest way out (M7)."""
        self.moved.add(who.id)
        return self.link_all(ground.flee(self.state, who, rule), (who,))

    def end_flights(self) -> Events:
        """Those whose flight was put off are gone, if they still can be (C13)."""
        for who, rule in self.fleeing:
            if who.stands and cannot_run(self.state, who):
                yield Lapsed(who.id, "retreat", "immobile", "C7")
            elif who.stands:
                yield from self.flee(who, rule)

    def is_pursued(self, who: Combatant) -> bool:
        """Whether its flight must wait for the round's attacks on it (C13)."""
        if not self.state.rules.pursuit:
            return False
        if not self.state.rules.blind_declarations:  # so any enemy whose turn is to come may
            enemies = (one for one in self.combatants() if one.side != who.side)
            return any(one.id not in self._turns and overtakes(one, who) for one in enemies)
        if self._attackers is None:
            self._attackers = {}
            for attacker, declared in self.plans:
                for name in attacked(declared):
                    self._attackers.setdefault(name, []).append(attacker)
        return any(overtakes(attacker, who) for attacker in self._attackers.get(who.id, ()))

    def outcomes(self, who: Combatant) -> Playing[list[Outcome]]:
        """What its ability or ruled action does, with all its dice rolled, for `land`."""
        state = self.state
        declared, outcomes = state.declaration(who.id), []
        if not (declared.ability or declared.action == "other") or not who.can_act:
            return []
        self.acted.add(who.id)
        if declared.ability:
            return (yield from use(self, who, declared))
        ruling = self.rulings.get(who.id)
        for written in state.this_round.rulings.get(who.id) or declared.does:
            victim, occasion = state.combatants[written.target], Occasion("used", who)
            deed = checked_deed(state.rules, written)
            deed, why = yield from worked_out(self, deed, occasion, victim, (who, ruling), "C11")
            blame, squares = (
                Blame(who.id, "ruled", "C11"),
                ground_under(state, deed, occasion, victim),
            )
            outcomes.append(Outcome(victim, deed, blame, because=why, squares=squares))
        return outcomes

    def end_step(self) -> Iterable[Any]:
        """After a turn, or blows that land together: the end (C9), further attacks, and morale."""
        self.check_end()
        return self._after_step() if self.further or self.state.rules.abilities else ()

    def _after_step(self) -> Events:
        if self.further:
            yield from self._further_attacks()
            self.check_end()
        if self.state.rules.abilities:
            yield from check_morale(self)
        self.check_end()

    # Attacks and damage

    def attack_terms(self, who: Combatant, target: Combatant, rule: str) -> list[Term]:
        """What its conditions add to its attack, and the GM's `modifier`."""
        terms = attack_terms(self.state, who, rule)
        modifier = self.state.declaration(who.id).modifier
        return [*terms, ("modifier", modifier, "C11")] if modifier else terms

    def defense_terms(self, target: Combatant, attacker: Combatant, rule: str) -> list[Term]:
        """What its conditions add to its defense, and cover (M5)."""
        terms = defense_terms(self.state, target, rule) if target.conditions else []
        if "always" in self.state.moments:
            terms += defense_changes(self.state, target, attacker)
        return terms + ground.cover_terms(self.state, attacker, target) if self.state.map else terms

    def roll_attack(
        self,
        who: Combatant,
        purpose: str,
        target: Combatant,
        dice: AnyDice | str | int,
        terms: Iterable[Term] = (),
        rule: str = "",
        **test: Any,
    ) -> Playing[Rolled]:
        """As `roll`, for the roll that opens an attack. Abilities and ammunition come into it."""
        if self.has_content or who.weapon.ammo:
            return self._roll_attack(who, purpose, target, dice, list(terms), rule, test)
        return self.roll(who, purpose, target, dice, terms, rule, **test)

    def _roll_attack(
        self,
        who: Combatant,
        purpose: str,
        target: Combatant,
        dice: AnyDice | str | int,
        terms: list[Term],
        rule: str,
        test: dict[str, Any],
    ) -> Playing[Rolled]:
        state, weapon, needs = self.state, who.weapon, tuple(test.get("needs", ()))
        test["needs"] = needs
        blow = self._blows + 1 if state.rules.plays_routines else 0
        wound_up = yield from wind_up(self, who, target, blow)
        if wound_up.decider:
            wound_up.decide(test)
        if wound_up.because:
            led_up = self._or_led_up(test.get("because"), who, target)
            test["because"] = (*led_up, *wound_up.because)
        roll = yield from self.roll(
            who, purpose, target, dice, terms + wound_up.terms, rule, **test
        )
        self._blows += 1
        self._swings[who.id, target.id] = wound_up.rolled(roll, needs), wound_up.multipliers
        if weapon.ammo in who.items:
            yield self.link(restock(who, weapon.ammo, -1, "C2"), roll)
        if wound_up.others:
            yield from land(self, wound_up.others)
        is_new = "always" in state.moments and who.id not in self._hurried
        if is_new and target.id in attacked(state.declaration(who.id)):
            self._hurried.add(who.id)
            again = Outcome(target, Deed(attack="target"), Blame(who.id, "", "A10"), because=(who,))
            self.further += [again] * (attacks_of(state, who, target) - 1)
        return roll

    def damage_terms(self, who: Combatant, target: Combatant) -> Sequence[Term]:
        """What changes the damage of the attack just rolled. Unless it is asked, `blow` adds it."""
        if not (self._swings and (rolled := self._swings.get((who.id, target.id)))):
            return ()
        if terms := rolled[0].terms:
            self._swings[who.id, target.id] = replace(rolled[0], terms=()), rolled[1]
        return terms

    def is_sure(self, who: str, target: str) -> bool:
        """Whether an ability has made that attack a hit, so that even a `blow` of 0 does 1."""
        return (who, target) in self._swings and self._swings[who, target][0].decided == "hit"

    def is_harmless(self, who: Combatant) -> bool:
        """Whether the blow that it has just rolled does no damage. A hit is still a `wound`."""
        return who.weapon.is_harmless(self._blows if self.state.rules.plays_routines else 0)

    def _or_led_up(self, because: Causes | None, doer: Someone, other: Combatant) -> Causes:
        """The causes that were named, or else what has led up to now."""
        if because is None and self.linker:
            return (self.linker.led_up(id_of(doer) or other.id, other.id),)
        return because or ()

    def blow(
        self,
        victim: Combatant,
        amount: int,
        source: Combatant | None = None,
        rule: str = "",
        cause: str = "attack",
        *,
        because: Causes | None = None,
    ) -> Outcome:
        """Damage for `land`. From a `source` other than its victim, it is done with a weapon."""
        blame, amount = Blame(id_of(source), cause, rule), max(amount, 0)
        because = because or self._or_led_up(because, source, victim)
        if source is None or source is victim:
            return Outcome(victim, Deed(damage=amount), blame, because=because)
        swing, multipliers = self._swings.pop((source.id, victim.id), _NO_SWING)
        if swing.natural and swing.margin is None:
            swing = replace(swing, margin=amount)
        amount = amount or int(swing.decided == "hit")
        deed = Deed(damage=amount, kind=kinds_of(self.state, source, source.weapon))
        return Outcome(victim, deed, blame, "", source.weapon, multipliers, because, swing)

    def land(self, outcomes: Sequence[Outcome]) -> Events:
        """Blows and other outcomes, all together, so that two may fell each other."""
        if not self.has_content and all(map(_is_plain_blow, outcomes)):
            blows = [(x.victim, int(x.deed.damage or 0), x.blame, x.because) for x in outcomes]
            return self._wound(*blows)
        return (
            land_together(self, outcomes)
            if "always" in self.state.moments
            else land(self, outcomes)
        )

    def wound(
        self,
        victim: Combatant,
        amount: int,
        source: Combatant | None = None,
        rule: str = "",
        cause: str = "attack",
        *,
        because: Causes | None = None,
    ) -> Events:
        """Land one `blow`."""
        if self.has_content or (source and source.weapon.tags):
            return land(self, [self.blow(victim, amount, source, rule, cause, because=because)])
        return self._wound((victim, amount, Blame(id_of(source), cause, rule), because))

    def _wound(self, *blows: tuple[Combatant, int, Blame, Causes | None]) -> Events:
        """All that `land` would do, where no ability can come into it."""
        wounds: dict[str, Causes] = {}
        for victim, amount, blame, because in blows:
            if amount > 0:
                self.causes = because
                yield (wound := effects.damage(victim, amount, blame))
                wounds[victim.id] = (*wounds.get(victim.id, ()), wound)
        for name in sorted(wounds):
            if not (victim := self.state.combatants[name]).hp:
                yield from self.link_all(effects.fall(self.state, victim), wounds[name])

    def slay(self, who: Combatant, rule: str, *, because: Causes | None = None) -> Events:
        """One who is dying is out of the fight."""
        if who.dying:
            self.causes = because
            yield StatusChanged(who.id, "down", rule, fate="dead")

    def heal(
        self,
        patient: Combatant,
        amount: int,
        source: Someone,
        rule: str,
        cause: str,
        *,
        because: Causes | None = None,
    ) -> Events:
        deed, blame = Deed(heal=max(amount, 0)), Blame(id_of(source), cause, rule)
        because = self._or_led_up(because, source, patient)
        return land(self, [Outcome(patient, deed, blame, because=because)])

    def inflict(
        self,
        victim: Combatant,
        effect: str,
        source: Someone,
        rule: str,
        cause: str = "attack",
        rounds: int | None = None,
        *,
        because: Causes | None = None,
    ) -> Events:
        if effect not in (known := self.state.rules.effect_names()):
            raise self._unknown("effect", effect, known)
        blame, because = Blame(id_of(source), cause, rule), self._or_led_up(because, source, victim)
        return self.link_all(effects.inflict(self.state, victim, effect, blame, rounds), because)

    # A ruleset's own

    def set_stat(
        self, who: Combatant, stat: str, value: int, rule: str, *, because: Causes | None = None
    ) -> Events:
        """A change that the story tells, and that lasts into a later fight."""
        if stat not in who.stats:
            raise self._unknown("stat", stat, who.stats)
        if abs(value) > MAX_STAT:
            raise AffrayError(f"{who.id}'s {stat} would be {value:,}, which is past ±{MAX_STAT:,}")
        if value != who.stats[stat]:
            self.causes = because
            yield StatSet(who.id, stat, who.stats[stat], value, rule)

    def remember(self, who: Combatant | None, name: str, value: int) -> Events:
        """Keep a value, untold, in `who.memory`, or with no `who` in `state.memory`."""
        if value != (who or self.state).memory.get(name):
            yield Remembered(id_of(who), name, value)

    def _unknown(self, what: str, word: str, known: Collection[str]) -> AffrayError:
        name = self.state.rules.name
        return AffrayError(f"the ruleset {name} has no {what} {quoted(word)}{suggest(word, known)}")

    def tell(
        self,
        kind: str,
        who: Someone,
        text: str,
        rule: str,
        against: Someone = None,
        *,
        because: Causes | None = None,
        **values: Any,
    ) -> Playing[Fact]:
        """Put a `Fact` on the record."""
        self.causes = because
        yield (fact := Fact(kind, id_of(who), text, rule, id_of(against), values))
        return fact


def _is_plain_blow(outcome: Outcome) -> bool:
    return bool(outcome.deed.damage) and not (outcome.deed.kind or outcome.ability)
