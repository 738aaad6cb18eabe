"""What holds for every fight, shown on random legal ones with GM acts, seals and all dice."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

import affray
from affray.engine.fold import evolve, first_state
from affray.events.codec import event_of
from affray.events.commands import Command
from affray.events.consequences import Rolled
from affray.replays.folding import states
from tests.fights import played, playing, random_scenario

each_fight = pytest.mark.parametrize("number", range(40))


@each_fight
def test_folding_gives_the_live_state_after_every_command(number):
    folded, done = None, 0
    for fight in playing(number):
        for line in fight.lines[done:]:
            folded = folded or first_state(event_of(line))
            evolve(folded, event_of(line))
        done = len(fight.lines)
        assert folded == fight.state
    assert affray.replay(fight.lines) == fight.state


@each_fight
def test_resuming_after_any_command_gives_the_same_bytes(number):
    fight = played(number)
    commands = [(at, event) for at, event in enumerate(fight.events) if isinstance(event, Command)]
    for at, command in commands[1:]:
        resumed = affray.Fight.resume(fight.lines[:at], secret=fight.secret)
        if len(resumed.lines) == at:  # else nobody could declare, and it has gone on by itself
            resumed.send(command)
        assert len(resumed.lines) > at
        assert resumed.lines == fight.lines[: len(resumed.lines)]


@each_fight
def test_a_log_cut_inside_a_command_resumes_with_that_command_finished(number):
    fight = played(number)
    for at in random.Random(number).sample(range(1, len(fight.lines)), 5):
        resumed = affray.Fight.resume(fight.lines[:at], secret=fight.secret)
        assert len(resumed.lines) >= at
        assert resumed.lines == fight.lines[: len(resumed.lines)]
        assert resumed.pending or resumed.over


def test_the_bytes_do_not_depend_on_the_hash_seed():
    program = "from tests.fights import played\nfor n in range(60): print(played(n).head)"
    heads = [played(number).head for number in range(60)]
    for hash_seed in ("1", "2"):
        ran = subprocess.run(
            [sys.executable, "-c", program],
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
            check=True,
        )
        assert ran.stdout.split() == heads


@each_fight
def test_every_fight_ends_within_its_rounds_and_in_a_possible_state(number):
    for fight in playing(number + 1000):
        state = fight.state
        assert state.round <= state.rules.max_rounds
        assert bool(fight.pending) != fight.over
        for who in state.combatants.values():
            assert 0 <= who.hp <= who.max_hp
            assert who.status == "fled" or (who.status == "down") == (who.hp == 0)
            assert who.stands or not who.conditions
            assert who.slot not in who.dropped
        standing = {who.side for who in state.combatants.values() if who.stands}
        assert len(standing) > 1 or fight.over
    assert fight.over


@each_fight
def test_no_die_is_labelled_twice_in_a_round(number):
    labels = [
        (state.round, event.who, event.purpose, event.against, event.die + offset)
        for _, event, state in states(played(number, gm=False).lines)
        if isinstance(event, Rolled)
        for offset in range(len(event.faces))
    ]
    assert len(set(labels)) == len(labels)


@each_fight
def test_the_order_of_a_placed_roster_decides_nothing(number):
    scenario = random_scenario(random.Random(number))
    roster = [one | {"at": [n, n % 2]} for n, one in enumerate(scenario["combatants"])]
    fights = [
        affray.Fight.start(scenario | {"combatants": order}, seed=number)
        for order in (roster, roster[::-1])
    ]
    for fight in fights:
        affray.play_out(fight, "random")
    assert fights[0].events[1:] == fights[1].events[1:]
