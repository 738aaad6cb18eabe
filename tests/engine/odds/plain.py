"""Odds found the slow way, with entered dice and commands, and none of the odds' own code."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import product

import affray
from affray.engine.commands.decide import perform
from affray.engine.commands.requests import default_for, first_request
from affray.engine.dice.notation import parse_dice, sides_of
from affray.engine.dice.sources import DiceSource
from affray.engine.odds import round_odds
from affray.engine.odds.plans import commands_for
from affray.engine.round.live_table import LiveTable
from affray.events.commands import Declaration, Roll

ATTACKS = {"a": Declaration(targets=("b",)), "b": Declaration(targets=("a",))}


def played(state, commands, dice_source=None):
    table, events = LiveTable(state, dice_source or DiceSource(b"")), []
    for command in commands:
        events += perform(table, command)
    while (request := first_request(state)) and request.kind == "choose":
        events += perform(table, default_for(state, request))
    return events


def every_round(state, commands, chance=Fraction(1), before=()):
    state = state.copy()
    events = [*before, *played(state, commands)]
    request = first_request(state)
    if not request or request.kind != "roll":
        yield chance, events, state
        return
    throws = list(product(*(range(1, n + 1) for n in sides_of(parse_dice(request.dice)))))
    for faces in throws:
        roll = Roll(request.actor, faces, by="gm")
        yield from every_round(state, [roll], chance / len(throws), events)


def check_round(scenario, plans):
    state = affray.Fight.start(scenario, dice="entered").state
    odds = round_odds(state, plans)
    damage, effects = defaultdict(Counter), defaultdict(Counter)
    for chance, events, _ in every_round(state, commands_for(state, plans)):
        taken = Counter()
        for event in events:
            if event.type == "damaged":
                taken[event.who] += event.amount
        for who in odds.combatants.keys() | taken:
            damage[who][taken[who]] += chance
        for who, effect in set(filter(None, map(effect_of, events))):
            effects[who][effect] += chance
    assert {who: one.damage for who, one in odds.combatants.items()} == damage
    assert {who: one.effects for who, one in odds.combatants.items() if one.effects} == effects


def effect_of(event):
    names = {"disarmed": "disarm", "robbed": "snatch", "disengaged": "disengaged"}
    moves = {"force": "forced", "set_back": "set_back", "close": "closed"}
    name = {
        "condition_gained": lambda: event.effect,
        "status_changed": lambda: event.status,
        "moved": lambda: event.steps and moves.get(event.gait),
        "judged": lambda: event.barred == "fended_off" and "fended_off",
    }.get(event.type, lambda: names.get(event.type))()
    return name and (event.who, name)


def check_short_duel(scenario, plans=ATTACKS):
    """One that its round limit keeps small enough to play to every end."""
    start = affray.Fight.start(scenario, dice="entered").state
    ends, going = Counter(), [(start, Fraction(1))]
    while going:
        later = {}
        for state, so_far in going:
            for chance, _, after in every_round(state, commands_for(state, plans)):
                if after.ended:
                    ends[after.winner] += so_far * chance
                else:
                    key = repr([after.combatants, after.shaken])
                    later[key] = after, later.get(key, (None, 0))[1] + so_far * chance
        going = list(later.values())
    odds = affray.duel_odds(start, declare=plans)
    assert (Counter({**odds.win, None: odds.draw}), odds.left_out) == (ends, 0)
