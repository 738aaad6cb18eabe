import random
import tomllib
from contextlib import suppress

import pytest
from msgspec.structs import replace

import affray
from affray.engine.bots import command_for, find_bot
from affray.engine.commands.requests import Request
from affray.events.codec import chain
from affray.events.commands import Declaration, Declare
from affray.events.consequences import Damaged, PhaseChanged
from affray.events.text import inert
from affray.regression.extract import extract
from affray.replays.folding import states
from tests import dungeons, fights
from tests.duels import duel
from tests.rules.table import (
    KNIFE,
    SPEAR,
    SWORD,
    attack,
    ayla,
    bo,
    greatswords,
    orc,
    rolls,
    steps,
    turn,
)


def meddled(number):
    """A random fight in which the GM is never still, and players change their minds."""
    rng = random.Random(-number)
    for fight in fights.playing(number):
        state = fight.state
        with suppress(affray.Refused):
            if rng.random() < 0.1 and len(fight.lines) < 300:
                fight.gm(**fights.random_act(rng, state))
            elif rng.random() < 0.2 and not fight.over:
                who = rng.choice(state.ids)
                if rng.random() < 0.3:
                    fight.send(Declare(who, Declaration("other"), by="seat"))
                elif who in (*state.this_round.declares, *state.this_round.seals):
                    fight.menu(who)
                    again = Request(state.request, "seal" if state.start.sealed else "declare", who)
                    fight.send(command_for(find_bot("random"), state, rng.randbytes(8), again))
    return fight


def replayed(lines, *rounds):
    """The extracted document and its fight, which must meet its `expect`."""
    document = tomllib.loads(extract(lines, *rounds))
    played = affray.run(document)
    assert played, played.report()
    assert document["expect"]["combatants"].keys() == played.fight.state.combatants.keys()
    return document, played.fight


def results_by_round(lines):
    """The result after each round that stands, read by folding alone."""
    results = {}
    for _, event, state in states(lines):
        if isinstance(event, PhaseChanged) and event.phase == "declare":
            results.setdefault(event.round - 1, state.result())
            results = {number: one for number, one in results.items() if number < event.round}
    return results | {state.round: state.result()}


@pytest.mark.parametrize("number", range(60))
def test_any_fight_plays_to_the_same_result(number):
    fight = meddled(number)
    assert replayed(fight.lines)[1].result() == fight.result()


@pytest.mark.parametrize("number", range(60, 100))
def test_any_rounds_play_to_the_same_figures(number):
    lines = meddled(number).lines
    results = results_by_round(lines)
    first, last = sorted(random.Random(number).choices(range(1, max(results) + 1), k=2))
    result = replayed(lines, first, last)[1].result()
    assert result | {"rounds": 0} == results[last] | {"rounds": 0}


@pytest.mark.parametrize("number", range(12))
def test_a_fight_that_is_still_going_stops_where_its_log_does(number):
    for step, fight in enumerate(fights.playing(number)):
        if step % 7 == 6 and fight.state.round > 1:
            assert replayed(fight.lines)[1].result() == fight.result()
        if step > 50:
            break


def test_the_random_fights_reach_every_part_of_a_script():
    texts = "".join(extract(meddled(number).lines) for number in range(30))
    for part in (
        "sealed = true",
        "{ after = [",
        "{ pause = 0",
        "{ pause = 2",
        "\nrule.",
        "rewound",
    ):
        assert part in texts


@pytest.mark.parametrize("number", range(45))
def test_a_fight_with_abilities_plays_to_the_same_result_from_any_round(number):
    fight = dungeons.played(number)
    assert replayed(fight.lines)[1].result() == fight.result()
    result = replayed(fight.lines, fight.state.rounds // 2 + 1)[1].result()
    assert result | {"rounds": 0} == fight.result() | {"rounds": 0}


@pytest.mark.parametrize("number", range(30))
def test_it_stops_where_an_act_of_the_gm_waits_for_a_roll_or_choice(number):
    for fight in dungeons.playing(number):
        if fight.state.phase == "declare" and fight.pending[0].kind in ("roll", "choose"):
            document, again = replayed(fight.lines)
            assert document["rounds"][-1]["stop"] > 0
            assert again.result() == fight.result()
            assert replace(again.state.asked, request=0) == replace(fight.state.asked, request=0)


def test_a_pack_is_named_and_a_later_round_starts_with_what_is_left():
    mira = {"id": "mira", "side": "party", "hp": 9, "abilities": {"bless": 2}}
    roster = [mira | {"items": {"arrow": 20}}, {"id": "orc", "side": "foes", "hp": 9}]
    scenario = {"ruleset": "classic", "packs": ["basic"], "combatants": roster}
    fight = affray.Fight.start(scenario | {"abilities": {"cure": {"uses": 3}}}, seed=1)
    for declared in ({"ability": "bless"}, {}, {"targets": ["orc"], "charge": True}):
        fight.declare("mira", **declared)
        fight.declare("orc")
    document, _ = replayed(fight.lines, 3)
    assert (document["packs"], list(document["rules"]["abilities"])) == (["basic"], ["cure"])
    sheet = document["combatants"][0]
    # Blessed in round 1 for the next six, so from round 3 for five.
    assert (sheet["uses"], sheet["conditions"]) == ({"bless": 1}, {"blessed": 359})
    assert sheet["items"] == {"arrow": 20}
    assert document["rounds"][0]["declare"]["mira"] == {"targets": ["orc"], "charge": True}


def two_rounds():
    return greatswords(
        [ayla(cr=2), orc(hp=9)],
        turn(ayla=attack("orc", dice=[13])),
        turn(ayla=attack("orc", dice=[12]), orc=attack("ayla", dice=[11]))
        | {"gm": [{"heal": 1, "target": "orc", "reason": "a potion"}]},
        criticals=True,
    ).fight.lines


def test_it_reads_as_a_person_would_write_it():
    assert extract(two_rounds()).splitlines() == [
        "# Rounds 1 to 2 of a recorded fight.",
        'ruleset = "greatswords"',
        "revision = 1",
        "",
        "[rules]",
        "common_revision = 2",
        "criticals = true",
        "",
        "[[combatants]]",
        'id = "ayla"',
        'side = "party"',
        "hp = 20",
        "cr = 2",
        'weapons = [{ name = "sword", damage = "1d8" }]',
        "",
        "[[combatants]]",
        'id = "orc"',
        'side = "foes"',
        "hp = 9",
        'weapons = [{ name = "sword", damage = "1d8" }]',
        "",
        "[[rounds]]  # round 1, lines 2 to 13",
        'declare.ayla = { action = "attack", targets = ["orc"] }',
        "dice.ayla = [13]  # combat d20 v orc",
        "expect.combatants.orc = { hp = 4 }",
        "",
        "[[rounds]]  # round 2, lines 14 to 33",
        'gm = [{ heal = 1, target = "orc", reason = "a potion" }]',
        'declare.ayla = { action = "attack", targets = ["orc"] }',
        'declare.orc = { action = "attack", targets = ["ayla"] }',
        "dice.ayla = [12]  # combat d20 v orc",
        "dice.orc = [11]  # combat d20 v ayla",
        "expect.combatants.ayla = { hp = 19 }",
        "expect.combatants.orc = { hp = 1 }",
        "",
        "[expect]",
        'outcome = "ongoing"',
        "rounds = 2",
        'combatants.ayla = { hp = 19, status = "standing", at = [0, 0], weapon = "sword", '
        "conditions = [], items = [] }",
        'combatants.orc = { hp = 1, status = "standing", at = [1, 0], weapon = "sword", '
        "conditions = [], items = [] }",
    ]


def test_a_round_pins_the_hit_points_of_one_who_was_missed():
    fight = affray.Fight.start(duel("greatswords", {}, {"hp": 6}), dice="entered")
    for face in (10, 20):  # a miss by nothing, and then a blow that fells
        fight.declare("a", targets=["b"])
        fight.declare("b")
        fight.roll("a", [face])
    scenario = tomllib.loads(extract(fight.lines))
    assert affray.run(scenario)
    scenario["combatants"][0]["cr"] = 1
    assert not affray.run(scenario)


def test_a_later_round_starts_with_its_conditions_dropped_weapons_and_fallen():
    acts = [
        {"effect": "blind", "rounds": 3, "target": "ayla"},
        {"effect": "disarm", "target": "ayla"},
        {"damage": 20, "target": "bo"},
        {"place": [0, 0], "target": "orc"},
    ]
    played = greatswords(
        [ayla(weapons=[SWORD, KNIFE]), bo(), orc()],
        {"gm": acts},
        turn(ayla=attack("orc", dice=[20])),
        turn(ayla={"action": "recover"}),
    )
    document, fight = replayed(played.fight.lines, 2)
    assert len(document["rounds"]) == 2
    assert fight.result() == played.fight.result() | {"rounds": 2}
    assert fight.result()["combatants"]["orc"]["hp"] == 16  # 20 - 4 for blind - 10, up to a d4


def test_an_even_round_of_steps_keeps_its_order_of_turns():
    even = turn(ayla=attack("orc", dice=[10]), orc=attack("ayla", dice=[10]))
    played = steps([ayla(hp=1), orc(hp=1)], {}, even)
    document, fight = replayed(played.fight.lines, 2)
    assert document["rounds"][0] == {}
    assert fight.state.winner == "foes"


def test_it_begins_earlier_where_a_roster_cannot_set_the_stage():
    played = greatswords(
        [ayla(), orc(weapons=[SPEAR])],
        {},
        {},
        turn(ayla=attack("orc", disengage=True, dice=[9]), orc=rolls(2)),
        {"gm": [{"place": [0, 0], "target": "ayla"}]} | turn(ayla={"action": "retreat"}),
    )
    assert played.status["ayla"] == "fled"  # only as she disengaged the round before
    text = extract(played.fight.lines, 4)
    assert text.startswith("# Rounds 3 to 4 of a recorded fight.\n# Round 4 depends on more")
    assert replayed(played.fight.lines, 4)[1].state.winner == "foes"


def test_the_round_limit_moves_with_the_first_round():
    played = greatswords([ayla(), orc()], {}, {}, {}, max_rounds=3)
    assert replayed(played.fight.lines, 3)[1].state.outcome == "draw"


def test_declarations_that_are_still_hidden_stay_out():
    fight = affray.Fight.resume(two_rounds())
    fight.gm(damage=2, target="ayla")
    fight.declare("orc", action="other", note="the secret plan")
    assert "secret" not in extract(fight.lines)
    assert replayed(fight.lines)[1].result() == fight.result()


def test_a_log_cut_within_a_command_gives_its_whole_rounds():
    lines = two_rounds()[:-4]
    assert "cut short" in extract(lines)
    assert replayed(lines)[1].result()["combatants"]["orc"]["hp"] == 4


@pytest.mark.parametrize(
    "name", ["Åsa 鬼😀", 'a"b\\c', "a.b", "x\ny = 1", "\x1b[2J\x7f\x00", "\u202eabc\u2028", "7"]
)
def test_any_name_stays_text(name):
    first = {"gm": [{"note": name}]} | turn(**{name: attack("orc", dice=[13])})
    played = greatswords(
        [ayla() | {"id": name, "items": [name], "meta": {name: name}}, orc()], first
    )
    assert all(inert(line) == line for line in extract(played.fight.lines).split("\n"))
    assert replayed(played.fight.lines)[1].result() == played.fight.result()


def test_a_log_that_the_rules_do_not_give_is_not_made_a_test():
    events = affray.Fight.resume(two_rounds()).events
    forged = [replace(one, hp=2) if isinstance(one, Damaged) else one for one in events]
    with pytest.raises(affray.BadInput, match=r"round 1 has another result.*audit it"):
        extract(chain(forged))


@pytest.mark.parametrize(
    ("rounds", "problem"),
    [((3,), "no round 3; give from 1 to 2"), ((0, 1), "0 is out of range"), ((2, 1), "swap them")],
)
def test_rounds_that_it_lacks(rounds, problem):
    with pytest.raises(affray.BadInput, match=problem):
        extract(two_rounds(), *rounds)


def test_a_fight_that_has_not_begun():
    with pytest.raises(affray.BadInput, match="no round has been played"):
        extract(greatswords.start([ayla(), orc()]).lines)
