import pytest

import affray
from affray.scenarios.expectations import compare
from tests.scripts import CASES, duel, exchange

RESULT = {
    "outcome": "ongoing",
    "winner": None,
    "rounds": 2,
    "combatants": {
        "ayla": {
            "hp": 9,
            "status": "standing",
            "at": [0, 1],
            "weapon": "long sword",
            "conditions": ["blind", "maim"],
            "items": ["key", "map"],
        }
    },
}


def hp(**points):
    return {"combatants": {who: {"hp": value} for who, value in points.items()}}


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_worked_cases_hold(path):
    run = affray.run(path)
    assert (run.report(), bool(run.checked)) == ([], True)


def test_figures_may_be_typed_as_loosely_as_the_rest():
    ayla = {"HP": "+9", "status": " Standing", "at": ["0", 1.0], "Weapon": "Long Sword "}
    ayla |= {"conditions": ["Maim", "BLIND"], "items": ["KEY", "map"]}
    expect = {"Outcome": "ONGOING", "winner": "none", "rounds": "2", "combatants": {" Ayla": ayla}}
    assert compare(expect, RESULT) == []
    assert compare({"winner": None}, RESULT) == []


@pytest.mark.parametrize(
    "figure",
    [
        {"hp": -1},
        {"status": "down"},
        {"at": [1, 0]},
        {"weapon": "sword"},
        {"conditions": "blind"},
        {"conditions": []},
        {"items": ["map", "key"]},
    ],
    ids=str,
)
def test_each_figure_can_differ_and_lists_match_whole(figure):
    [wrong] = compare({"combatants": {"ayla": figure}}, RESULT)
    assert wrong.place == f"expect.combatants.ayla.{next(iter(figure))}"


def test_a_winner_is_not_nobody():
    assert compare({"winner": "party"}, RESULT)
    assert compare({"winner": None}, RESULT | {"winner": "party"})
    assert compare({"winner": "none"}, RESULT | {"winner": "party"})


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ({"winer": "party"}, "expect: unknown key 'winer'; did you mean 'winner'"),
        (hp(alya=1), "expect.combatants: there is no combatant 'alya'; did you mean 'ayla'"),
        ({"combatants": {"orc": {"hpp": 1}}}, "expect.combatants.orc: .*did you mean 'hp'"),
        ({"combatants": {"orc": {"status": "dwn"}}}, "did you mean 'down'"),
        ({"refused": "bad_taget"}, "did you mean 'bad_target'"),
        (hp(orc="lots"), "expect.combatants.orc.hp: expected a whole number"),
        (hp(orc=1, ORC=2), "'orc' is given twice"),
    ],
)
def test_what_no_result_could_hold_is_bad_input(expect, message):
    with pytest.raises(affray.BadInput, match=message):
        affray.load_scenario(duel(expect=expect))
    if "refused" not in expect:
        with pytest.raises(affray.BadInput, match=f"^rounds.1.*{message}"):
            affray.load_scenario(duel({"expect": expect}))


def test_the_first_wrong_round_stops_the_script_and_shows_what_came_since_the_last_right_one():
    run = affray.run(
        duel(
            exchange(12, 19, expect=hp(orc=19)),
            exchange(13, 19),
            exchange(14, 19, expect={"rounds": 9, **hp(orc=13)}),
            exchange(2, 2, expect=hp(orc=0)),
        )
    )
    first, *_, last = run.report()
    assert first == "rounds.3.expect.combatants.orc.hp: expected 13, but the rules give 14"
    assert last == "rounds.3.expect.rounds: expected 9, but the rules give 3"
    assert [found.sentence for found in run.evidence()] == [
        "Orc takes 2 damage from Ayla, leaving 17 hp.",
        "Orc takes 3 damage from Ayla, leaving 14 hp.",
    ]


def test_damage_that_the_table_gave_and_the_rules_do_not():
    report = "\n".join(affray.run(duel(exchange(11, 2, expect=hp(orc=19)))).report())
    assert "14 is not above AC 14, so the roll does 0 damage." in report


def test_one_who_joins_may_be_expected_but_is_not_there_before():
    wolf = {"gm": {"add": {"id": "wolf", "side": "foes", "hp": 5}}}
    assert not affray.run(duel({}, wolf, expect=hp(wolf=5))).mismatches
    [report] = affray.run(duel({"expect": hp(wolf=5)}, wolf)).report()[:1]
    assert report.endswith("expected 5, but wolf is not in the fight")


def test_refusals():
    illegal = {"declare": {"ayla": {"targets": "ayla"}}}
    assert not affray.run(duel(illegal, expect={"Refused": "Bad Target"})).mismatches
    other = affray.run(duel(illegal, expect={"refused": "immobile"})).report()
    assert other[0] == 'expect.refused: expected "immobile", but the refusal was "bad_target"'
    assert "Ayla cannot attack itself" in other[2]
    assert (
        affray.run(duel({}, expect={"refused": "immobile"}))
        .report()[0]
        .endswith("nothing was refused")
    )
    with pytest.raises(
        affray.Refused, match=r"rounds\.1\.declare\.ayla: Ayla cannot attack itself"
    ):
        affray.run(duel(illegal))


def test_bots_finish_only_after_the_script_has_been_checked():
    scenario = duel(exchange(14, 2), expect={"outcome": "ongoing", **hp(orc=17)})
    assert not affray.run(scenario).fight.over
    run = affray.run(scenario, finish=True)
    assert (run.fight.over, run.mismatches) == (True, ())


def test_a_run_is_true_only_if_every_figure_held():
    def run(hp):
        return affray.run(duel(exchange(14, 1, expect={"combatants": {"orc": {"hp": hp}}})))

    assert run(17)
    assert not run(16)
    assert run(-1).report()[0].endswith("the rules give 17 (hit points stop at 0, C1)")


def potion(**expect):
    """A trap fells Mira, who saves with 15 and stands. Then she drinks, for 1 + 2 + 2."""
    mira = {"id": "mira", "side": "party", "hp": 9, "items": {"healing_potion": 2, "arrow": 20}}
    mira["abilities"] = {"last_stand": 2, "sleep": True}
    scripted = {
        "gm": [{"damage": "1d8+1d4", "faces": [8, 1], "target": "party"}],
        "declare": {"mira": {"ability": "healing_potion"}},
        "dice": {"mira": [15, 6, 1, 2], "orc": 1},
    }
    roster = [mira, {"id": "orc", "side": "foes", "hp": 9}]
    scenario = {"ruleset": "classic", "packs": ["basic"], "combatants": roster}
    return affray.run(scenario | {"rounds": [scripted], "expect": {"combatants": {"mira": expect}}})


def test_uses_and_counts_of_items_can_be_expected():
    assert potion(hp=6, uses={"Last Stand": 1, "sleep": 1}, items={"healing potion": 1, "key": 0})


@pytest.mark.parametrize(
    ("expect", "told"),
    [
        ({"uses": {"last_stand": 2}}, ['give {"last_stand": 1}', "Round 1"]),
        ({"uses": {"cure": 1}}, ["mira has no counted ability 'cure'"]),
        ({"items": {"healing_potion": 2}}, ['give {"healing_potion": 1}', "Round 1"]),
    ],
)
def test_a_count_that_differs_is_told_with_its_cause(expect, told):
    report = "\n".join(potion(**expect).report())
    assert all(part in report for part in told), report
