import pytest
from msgspec.structs import replace

import affray
from affray.events.codec import chain, event_of
from affray.events.consequences import Judged
from affray.replays.explain import account, explain, explanations
from tests.fights import played
from tests.logs import lines_of
from tests.scripts import BOTH, case, duel, exchange, log_of


def why(scenario, kind, **fields):
    log = log_of(scenario)
    return explain(log, lines_of(log, kind, **fields)[-1])


def working(explanation):
    return [(reason.rule, reason.text) for reason in explanation.reasons]


def text(explanation):
    return "\n".join(reason.text for reason in explanation.reasons)


def test_damage_is_traced_from_the_declaration_to_the_cap():
    declare = {"ayla": {"targets": "orc", "modifier": 5}, "orc": {"defend": True}}
    found = why(duel({"declare": declare, "dice": {"ayla": 19}}), "damaged")
    assert working(found) == [
        ("C6", "Ayla attacks Orc, and has +5 from the GM."),
        ("C6", "Orc holds, and defends."),
        ("G3", "Ayla rolls d20 against Orc: 19, entered at the table."),
        ("G3", "+3 Combat Rating"),
        ("C11", "+5 the GM's modifier"),
        ("", "= 27"),
        ("G1", "Orc's AC is 15:"),
        ("G1", "+14 AC"),
        ("G6", "+1 Combat Rating moved from rolls to AC, by defending"),
        ("G3", "27 less AC 15 is 12, over the cap of 8 (sword): 8 damage."),
        ("G3", "Orc takes 8 damage from Ayla, leaving 12 hp."),
    ]
    assert (found.round, found.type, found.combatants) == (1, "damaged", ("orc", "ayla"))
    assert "G6 Defend (published rule)" in found.rules


def test_a_roll_is_explained_with_what_came_of_it():
    scenario = duel(exchange(14, 2))
    assert why(scenario, "rolled", who="ayla").reasons == why(scenario, "damaged").reasons
    assert "3 is not above AC 15" in text(why(scenario, "rolled", who="orc"))


def test_the_scale_is_traced_to_its_rung():
    found = why(case("s06-disarm-exact"), "disarmed")
    assert {("S6", "−3 for the goal disarm"), ("", "= rung 1")} <= set(working(found))
    assert "S5h The scale (house ruling)" in found.rules


@pytest.mark.parametrize(
    ("name", "kind", "fields", "causes"),
    [
        ("g10-interpose", "judged", {"barred": "fended_off"}, ["interposes against", "fended off"]),
        ("g10-interpose", "moved", {"gait": "set_back"}, ["interposes against", "and wins"]),
        ("g13-force-backfires", "moved", {"gait": "force"}, ["and loses", "chooses to push"]),
        ("g11-retreat-followed", "moved", {"gait": "follow"}, ["retreats", "chooses to follow"]),
        ("g12-disengage-then-leave", "status_changed", {}, ["disengages", "retreats"]),
        (
            "g14-two-dice",
            "damaged",
            {},
            ["4 and 4", "4 and 3", "the last exploded", "adds 15 past the cap"],
        ),
        ("s08-riposte", "damaged", {}, ["ends 4 below zero", "chooses to riposte", "rung 3"]),
        ("s03-counter", "damaged", {"cause": "free_attack"}, ["counters", "+5 passive defense"]),
        ("s07-held-off", "lapsed", {}, ["attacks", "a longer weapon"]),
    ],
)
def test_an_event_is_traced_to_its_causes(name, kind, fields, causes):
    found = text(why(case(name), kind, **fields))
    assert [cause for cause in causes if cause not in found] == []


def test_a_lost_round_is_traced_to_the_fumble_of_the_round_before():
    log = log_of(duel(exchange(1, 2), {}, rules={"fumbles": True}))
    [found] = account(log, round=2, who="ayla")
    assert found.sentence == "Ayla is stunned, and loses the round."
    assert "against Orc: 1, entered" in text(found)
    assert "G14h Criticals and fumbles (house ruling)" in found.rules


def test_the_condition_that_holds_someone_is_named_and_no_other():
    acts = [{"target": "ayla", "effect": effect} for effect in ("grapple", "blind")]
    scenario = duel(
        {"gm": acts, "declare": {"ayla": BOTH["ayla"]}}, ayla={"at": [0, 0]}, orc={"at": [3, 0]}
    )
    found = text(why(scenario, "lapsed"))
    assert "grappled" in found
    assert "blinded" not in found


def test_a_small_cap_is_traced_to_the_weapon_that_was_lost():
    scenario = duel(exchange(19, 2, gm={"target": "ayla", "effect": "disarm"}))
    assert "Ayla is unarmed." in text(why(scenario, "damaged"))


def test_it_reads_the_log_and_plays_no_rule():
    events = [event_of(line) for line in log_of(duel(exchange(14, 2)))]
    forged = chain(replace(e, damage=7) if isinstance(e, Judged) else e for e in events)
    assert "(sword): 7 damage" in text(explain(forged, lines_of(forged, "judged")[0]))


def test_a_rewound_round_is_marked_and_its_effects_are_forgotten():
    def set_cr(value):
        return {"target": "ayla", "set": {"cr": value}}

    log = log_of(
        duel(
            exchange(2, 2, gm=set_cr(5)),
            exchange(10, 2, gm=set_cr(9)),
            exchange(10, 2, gm={"rewind": 2}),
        )
    )
    [rewind] = lines_of(log, "gm", rewind=2)
    before, after = [one for one in account(log, round=2, who="orc") if one.type == "damaged"]
    assert (before.undone_by, after.undone_by) == (rewind, None)
    assert "from 5 to 9" in text(before)
    assert "from 3 to 5" in text(after)
    assert "to 9" not in text(after)
    assert explain(log, before.line) == before
    assert not any(one.undone_by for one in account(log, round=1))
    spaced = [part for line in log for part in (line, b"\n")]
    assert [bool(one.undone_by) for one in explanations(spaced)] == [
        bool(one.undone_by) for one in explanations(log)
    ]


def test_a_replaced_declaration_says_so():
    fight = affray.Fight.start(duel(), seed=1)
    fight.declare("ayla", defend=True)
    fight.declare("ayla", targets="orc")
    assert "replaced at line 5" in text(explain(fight.lines, 4))


def test_an_account_explains_nothing_twice_and_joins_a_walk():
    scenario = duel(
        {"declare": {"ayla": BOTH["ayla"]}, "dice": {"ayla": 14}},
        ayla={"at": [0, 0], "name": "Ayla Fox"},
        orc={"at": [4, 0]},
    )
    assert [one.sentence for one in account(log_of(scenario), who="ayla fox")] == [
        "Ayla Fox walks 15 ft toward Orc, to [3, 0].",
        "Orc takes 3 damage from Ayla Fox, leaving 17 hp.",
    ]


def test_one_who_fell_earlier_is_accounted_for():
    scenario = duel(exchange(19, 2), {}, orc={"hp": 2})
    scenario["combatants"].append({"id": "wolf", "side": "foes", "hp": 5})
    [found] = account(log_of(scenario), round=2, who="orc")
    assert (found.round, found.sentence) == (1, "Orc goes down.")


@pytest.mark.parametrize("number", range(25))
def test_every_line_of_any_fight(number):
    log = played(number).lines
    found = explanations(log)
    assert [one.line for one in found] == list(range(1, len(log) + 1))
    for one in found:
        lines = [reason.line for reason in one.reasons]
        assert one.line in lines
        assert lines == sorted(lines)
        assert all(rule.endswith(("rule)", "ruling)")) for rule in one.rules)
        if one.type in ("damaged", "healed", "moved", "skipped", "judged", "measured", "lapsed"):
            assert lines[0] < one.line
        if one.type != "restored" and not one.undone_by:
            assert not any(found[line - 1].undone_by for line in lines if line < one.line)
    assert explain(log, len(log) // 2) == found[len(log) // 2 - 1]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda log: explain(log, 0), "give a line from 1 to"),
        (lambda log: explain(log, 999), "no event at line 999"),
        (lambda log: account(log, round=3), "give one from 1 to 2"),
        (lambda log: account(log, who="alya"), "did you mean 'ayla'"),
    ],
)
def test_asking_for_what_is_not_there(ask, message):
    with pytest.raises(affray.BadInput, match=message):
        ask(log_of(duel(exchange(2, 2))))
