"""Which earlier lines of a log led to an event. It matches events up, and plays no rule."""

from collections.abc import Callable, Iterator
from typing import Any

from affray.engine.round.actions import ACTIONS, action_of
from affray.engine.state import State
from affray.engine.telling.ledger import Entry, Found, Ledger
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.commands import Event
from affray.replays.explain import abilities
from affray.replays.explain.attempts import Attempts
from affray.replays.story.words import Wording, owners

# Bookkeeping, which is near half of a log and has nothing to explain.
UNCAUSED = {did.PhaseChanged, did.DeclarationsAsked, did.RollAsked, asks.Roll, did.TurnBegan}


class Tracer(Ledger):
    """A ledger that links each line with its causes. `state` is the fight's, as it is folded."""

    def __init__(self, state: State, wording: Wording) -> None:
        super().__init__(state.rules.effects, wording.teller.lasting)
        self.state, self.wording = state, wording
        self.attempts = Attempts()
        # By victim and source, the blows that have been adjusted and have yet to land.
        self.adjusted: dict[tuple[str, str], list[Entry]] = {}

    def enter(self, line: int, event: Event) -> Entry:
        """File the next line."""
        if type(event) in UNCAUSED:
            if isinstance(event, did.PhaseChanged) and event.phase == "declare":
                self.attempts, self.adjusted = Attempts(), {}
            return self.file(line, event, ())
        entry = self.file(line, event, tuple(filter(None, self._causes(event))))
        for cause in entry.causes:
            if cause.round == entry.round and _comes_to(cause.event, event):
                cause.sequel = entry
        if isinstance(event, did.DamageAdjusted):
            self.adjusted.setdefault((event.who, event.source), []).append(entry)
        elif isinstance(event, did.Damaged):
            self.add(entry, "dealt", event.source)
        elif getattr(event, "ability", ""):
            abilities.file(self, entry)
        elif step := self._step(event):
            self.attempts.add(entry, *step)
        return entry

    def _step(self, event: Event) -> tuple[str, str, str] | None:
        """Who takes a step of an attempt, for what, and against whom."""
        if isinstance(event, did.Rolled) and event.who and event.purpose != "initiative":
            return event.who, event.purpose, event.against
        if isinstance(event, did.Fact):
            return event.who, event.kind, event.against
        asked = self.now(did.ChoiceAsked) if isinstance(event, asks.Choose) else None
        if asked and not asked.event.ability:
            return asked.event.actor, asked.event.purpose, asked.event.against
        return None

    def _causes(self, event: Any) -> Found:
        kind, rule = type(event), getattr(event, "rule", "")
        if kind is not did.Lapsed and (rule in ("C12", "M9") or _is_conceded(event)):
            dice = self.now(did.Rolled, "") if kind in (did.Damaged, did.Healed) else None
            return self.command, dice if _is_after(dice, self.command) else None
        always = _ALWAYS[kind](self, event) if kind in _ALWAYS else ()
        return *always, *self.particular(event)

    def particular(self, event: Any) -> Found:
        """By the first that knows of it: an adjustment, an ability, the ruleset, or the rest."""
        if isinstance(event, did.Damaged) and (last := self.adjustment(event, event.amount)):
            return (last,)
        if isinstance(event, did.DamageAdjusted):
            return _adjusted(self, event)
        if isinstance(event, did.ChoiceAsked) and event.ability:
            return _offered(self, event)
        if getattr(event, "ability", ""):
            return abilities.causes(self, self.state, event)
        return self.by_rules(event)

    def by_rules(self, event: Event) -> Found:
        if (found := self.wording.teller_for(event).causes(self, event)) is not None:
            return found
        return _OTHERWISE[type(event)](self, event) if type(event) in _OTHERWISE else ()

    def adjustment(self, blow: Any, amount: int) -> Entry | None:
        """The one that left this blow at `amount`. It is found once."""
        waiting = self.adjusted.get((blow.who, blow.source), [])
        found = next((one for one in waiting if one.event.amount == amount), None)
        if found:
            waiting.remove(found)
        return found


def _is_conceded(event: Event) -> bool:
    return isinstance(event, did.StatusChanged) and event.rule == "C9"


def _is_after(entry: Entry | None, other: Entry | None) -> bool:
    return entry is not None and (other is None or entry.line > other.line)


def _comes_to(cause: Event, event: Event) -> bool:
    """Whether to ask about `cause` is to ask about `event` too."""
    if isinstance(cause, did.Rolled | did.Fact):
        return True
    is_verdict = type(cause) in owners() or isinstance(cause, did.DamageAdjusted)
    return is_verdict and isinstance(event, did.Damaged | did.DamageAdjusted)


def _adjusted(book: Tracer, change: did.DamageAdjusted) -> Found:
    if change.how == "saved":
        return abilities.outcome(book, book.state, change, abilities.use_behind(book, change))
    bearer = change.source if change.how == "multiplied" else change.who
    use = book.now("used", bearer, change.ability)
    if earlier := book.adjustment(change, change.was):
        return use, earlier
    return use, *_coming_blow(book, change)


def _offered(book: Tracer, asked: did.ChoiceAsked) -> Found:
    """The blow for which an optional ability is offered, whether it has landed or not."""
    who, other, amount = asked.actor, asked.against, asked.amount
    if not amount:
        return ()
    ability = book.state.rules.abilities.get(asked.ability)
    if ability and "about_to_be_wounded" not in ability.when:
        return (book.now(did.Damaged, *((other, who) if "wounds" in ability.when else (who,))),)
    waiting = [one for one in book.adjusted.get((who, other), ()) if one.event.amount == amount]
    unchanged = did.DamageAdjusted(who, other, "prevented", amount, amount, "", asked.rule)
    return waiting[:1] or _coming_blow(book, unchanged)


def _coming_blow(book: Tracer, change: did.DamageAdjusted) -> Found:
    """A blow that has yet to land names no cause, so it is its source's latest doing."""
    source, victim = change.source, change.who
    use = book.now("aimed by", source, victim)
    rolls = [one for one in book.each(did.Rolled, source, victim) if not one.event.ability]
    if use and use.event.when != "attacks" and _is_after(use, rolls[-1] if rolls else None):
        return abilities.outcome(book, book.state, change, use)
    if book.state.declaration(source).action == "other":
        return _ruled(book, source, victim, "damage")
    return book.by_rules(change)


def _ruled(book: Ledger, source: str, victim: str, purpose: str) -> Found:
    dice = [one for one in book.rolls(source, purpose, victim) if one.event.rule == "C11"]
    return book.plan(source), book.now(asks.Rule, source), *dice


def _blow(book: Tracer, blow: Any) -> Found:
    source, victim, cause = getattr(blow, "source", ""), blow.who, getattr(blow, "cause", "")
    if cause == "ruled":
        purposes: dict[type, str] = {did.Damaged: "damage", did.Healed: "healing"}
        return _ruled(book, source, victim, purposes.get(type(blow), "duration"))
    if isinstance(blow, did.DamageAdjusted):  # one with no ability is only being offered
        return book.attempts.behind(source, victim, "", blow.was, lands=bool(blow.ability))
    amount = getattr(blow, "amount", None)
    steps = book.attempts.behind(source, victim, blow.rule, amount, lands=amount is not None)
    doer = source or victim
    is_own_action = action_of(book.state.declaration(doer)) not in ACTIONS
    plan = book.plan(doer) if doer != victim or is_own_action else None
    return plan, *steps, *book.behind(victim, [(cause, 0, "")])


def _roll_terms(book: Tracer, roll: did.Rolled) -> Found:
    if roll.ability:
        return ()
    return *book.behind(roll.who, roll.terms), *book.behind(roll.against, roll.needs)


def _step(book: Tracer, event: did.Rolled | did.Fact) -> Found:
    is_roll = isinstance(event, did.Rolled)
    word = event.purpose if isinstance(event, did.Rolled) else event.kind
    if word == "initiative":
        return ()
    if event.rule == "C11":
        return book.plan(event.who), book.now(asks.Rule, event.who)
    weapon = book.past(did.Wielded, event.who) if word == "damage" else None
    previous = book.attempts.previous(event.who, word, event.against, is_roll)
    return book.plan(event.who), previous, weapon


def _move(book: Tracer, move: did.Moved) -> Found:
    if move.gait in ("walk", "flee"):
        return (book.plan(move.who),)
    if move.gait == "aside":
        change, rise = book.now(did.GroundChanged), book.now(did.StatusChanged, move.who)
        return (change if _is_after(change, rise) else rise,)
    return book.attempts.behind(move.other, move.who, move.rule, lands=False)


def _lapse(book: Tracer, lapse: did.Lapsed) -> Iterator[Entry | None]:
    who, target = lapse.who, lapse.target
    if lapse.why in ("unaffected", "trigger_limit"):
        return
    if lapse.rule == "C12":
        yield book.command
    elif lapse.rule == "C11":
        yield book.now(asks.Rule, who)
    yield book.plan(who)
    if lapse.why == "not_standing":
        yield book.last(did.StatusChanged, who)
    elif lapse.why == "helpless":
        yield from (book.gained(who, name) for name, does in book.effects.items() if does.helpless)
    elif lapse.why == "target_gone":
        yield book.past(did.StatusChanged, target)
    elif lapse.why == "used_up" and who in book.state.combatants:
        yield book.past("item", who, book.state.combatants[who].weapon.ammo)
    elif lapse.why in ("natural_weapon", "already_disarmed", "weapon_dropped"):
        yield book.past(did.Disarmed, target or who)
    elif lapse.why in ("no_door", "occupied"):
        yield book.past("square", book.state.declaration(who).to)
    elif lapse.why in _NOT_THERE:
        yield book.walk(who)
        yield from (one for one in book.each(did.Lapsed, who) if one.event.what == "walk")
        yield from book.conditions(who, "immobile")


_NOT_THERE = ("immobile", "too_far", "no_line", "no_path", "blocked", "queued")


def _status(book: Tracer, change: did.StatusChanged) -> Found:
    who = change.who
    if change.status == "standing":
        return (book.now(did.Healed, who),)
    if change.status == "fled":
        return book.plan(who), book.now(did.Moved, who) if change.rule == "M7" else None
    if book.command and getattr(book.command.event, "set", None):
        return (book.command,)
    if change.rule == "A9" and not change.rises:
        return book.now(did.Scarred, who), book.past(did.StatusChanged, who)
    drained = book.now(did.StatSet, who)
    saves = [one for one in book.each(did.Rolled, who, "") if one.event.purpose == "save"]
    last_blow = book.now(did.Damaged, who)
    return (
        *book.each(did.Damaged, who),
        *(one for one in (drained, *saves[-1:]) if _is_after(one, last_blow)),
    )


def _skip(book: Tracer, skip: did.Skipped | did.Compelled) -> Found:
    if skip.rule == "C1":
        return (book.last(did.StatusChanged, skip.who),)
    return (book.gained(skip.who, skip.why),)


def _loss(book: Tracer, lost: did.ConditionLost) -> Found:
    fell = book.past(did.StatusChanged, lost.who) if lost.why == "not_standing" else None
    return book.condition(lost.who, lost.effect), fell


def _last_to_go(book: Tracer, event: did.Ended | did.Shaken) -> Found:
    is_by_loss = isinstance(event, did.Shaken) or event.why == "last_standing"
    changes = book.each(did.StatusChanged) if is_by_loss else ()
    if isinstance(event, did.Shaken):
        everyone = book.state.combatants
        changes = [one for one in changes if everyone[one.event.who].side == event.side]
    return [one.alone() for one in changes[-1:]]


def _scar(book: Tracer, scar: did.Scarred) -> Found:
    healing = book.now(did.Healed, scar.who)
    if _is_after(healing, book.now(did.Damaged, scar.who)):
        return (healing,)
    return [one for one in book.each(did.Damaged, scar.who) if one.event.kinds]


_Finders = dict[type[Event], Callable[[Tracer, Any], Found]]

# Whatever the ruleset adds.
_ALWAYS: _Finders = {
    did.Rolled: _roll_terms,
    did.Lapsed: _lapse,
    did.StatusChanged: _status,
    did.Skipped: _skip,
    did.Compelled: _skip,
    did.ConditionLost: _loss,
    did.Scarred: _scar,
    did.Shaken: _last_to_go,
    did.Ended: _last_to_go,
    did.Wielded: lambda book, e: [
        book.now(did.Disarmed, e.who) if e.how == "fallback" else book.plan(e.who)
    ],
    did.Ordered: lambda book, e: [one for who in e.last for one in book.conditions(who, "last")],
    did.Unopened: lambda book, e: [book.now(asks.Seal, e.who), book.plan(e.who)],
    did.GroundChanged: lambda book, e: [book.plan(e.who), book.walk(e.who)],
    did.Restored: lambda book, e: [book.command],
    did.Outlined: lambda book, e: (
        [book.now(did.Damaged, e.outline.id)] if e.why == "health" else []
    ),
    asks.Declare: lambda book, e: [book.past("orders", e.actor)] if e.by == "bot" else [],
    asks.Choose: lambda book, e: [book.now(did.ChoiceAsked)],
    asks.Rule: lambda book, e: [book.plan(e.actor)],
}
# Unless the ruleset knows better.
_OTHERWISE: _Finders = {
    did.Rolled: _step,
    did.Fact: _step,
    **dict.fromkeys((did.Damaged, did.DamageAdjusted, did.Healed, did.StatSet), _blow),
    **dict.fromkeys((did.Disarmed, did.Robbed, did.ConditionGained), _blow),
    did.Moved: _move,
    did.ChoiceAsked: lambda book, e: book.attempts.behind(e.actor, e.against, e.rule, lands=False),
    did.ItemsChanged: lambda book, e: [book.plan(e.who)],
}
