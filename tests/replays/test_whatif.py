import random
import tomllib

import pytest
from msgspec.structs import replace

import affray
from affray.events.commands import Act, Choose
from affray.regression.extract import extract
from affray.replays.whatif import compare
from affray.scenarios.samples import sample_log
from tests import dungeons
from tests.fights import DUEL, fought, hosted, played, playing
from tests.logs import forged, line_of, plain
from tests.plugins.packages import own_rulesets

# Ayla (CR 3, AC 15, cap 8) rolls 14, 14 while defending, and 20. The orc (CR 1, AC 14, 11 hp,
# cap 6) rolls 18, 16 and 16. She wins in round 3, with 8 of her 14 hp.
FIGHTER = sample_log("fighter")


def hit_points(result):
    return {who: one["hp"] for who, one in result["combatants"].items()}


def faces(lines):
    return [event["faces"] for event in plain(lines) if event["type"] == "rolled"]


def riposte_missed():
    """Ayla's 2 is five steps under the orc's dodge of 17, and the orc lets its reaction go."""
    fight = affray.Fight.start(
        {
            "ruleset": "steps",
            "combatants": [
                {k: v for k, v in one.items() if k != "ac"} for one in DUEL["combatants"]
            ],
        },
        dice="entered",
    )
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc", defense="dodge")
    fight.roll("ayla", [2])
    fight.roll("orc", [17])
    fight.choose("orc", "none")
    return fight


@pytest.mark.parametrize("number", range(40))
def test_with_no_change_nothing_differs(number):
    found = affray.whatif(played(number).lines)
    assert (found.difference, found.new_rolls, found.misfits, found.improvised) == (None, (), (), 0)
    assert found.now == found.was


@pytest.mark.parametrize("number", range(40))
def test_any_branch_passes_the_audit(number):
    rng = random.Random(number)
    fight = next(iter(playing(number)))
    lines = played(number).lines
    length = rng.choice([len(lines), rng.randint(1, len(lines))])
    stats = {rng.choice(fight.state.ids): {"hp": rng.choice([1, 50]), "speed": 10}}
    found = affray.whatif(lines[:length], stats=stats, bots="random")
    report = affray.audit(found.branch.lines)
    assert report.sound
    assert report.complete or length < len(lines)
    assert report.rolls.entered == report.rolls.verified == 0


@pytest.mark.parametrize(
    ("who", "changed"),
    [("rat", ["rat-1", "rat-2"]), ("Vermin", ["bat", "rat-1", "rat-2"]), ("old  fang", ["bat"])],
)
def test_a_stat_is_changed_for_the_same_combatants_as_in_a_simulation(who, changed):
    roster = [
        {"id": "ayla", "side": "party", "hp": 9},
        {"id": "bat", "name": "Old Fang", "side": "vermin", "hp": 9},
        {"id": "rat", "count": 2, "side": "vermin", "hp": 9},
    ]
    scenario, stats = {"ruleset": "greatswords", "combatants": roster}, {who: {"hp": 1}}
    branch = affray.whatif(affray.Fight.start(scenario).lines, stats=stats).branch
    for fight in branch, affray.play_trial(scenario, 1, seed=1, stats=stats):
        assert sorted(one.id for one in fight.state.start.roster if one.hp == 1) == changed


def test_each_side_may_have_a_bot_of_its_own():
    def runs(view, request):
        return affray.Declaration("retreat")

    # With 50 hp the orc outlasts the log's three rounds.
    found = affray.whatif(FIGHTER, stats={"orc": {"hp": 50}}, bots={"raiders": runs})
    improvised = [e for e in found.branch.events if e.type == "declare" and e.by == "bot"]
    assert {e.actor for e in improvised if e.declaration.action == "retreat"} == {"orc"}
    assert "ayla" in {e.actor for e in improvised}


def test_a_stat():
    found = affray.whatif(FIGHTER, stats={"Ayla": {"AC": "17"}})
    assert found.change == "Ayla has ac = 17"
    first = found.difference
    assert (first.round, first.was.damage, first.now.damage) == (1, 4, 2)
    assert (hit_points(found.was), hit_points(found.now)) == (
        {"ayla": 8, "orc": 0},
        {"ayla": 12, "orc": 0},
    )
    assert (found.new_rolls, found.misfits, found.improvised) == ((), (), 0)


def test_a_weapon_and_a_fight_that_goes_on():
    found = affray.whatif(FIGHTER, stats={"ayla": {"damage": 4}})
    assert (found.difference.was.cap, found.difference.now.cap) == (8, 4)
    assert found.now["outcome"] != "ongoing"
    assert min(new.round for new in found.new_rolls) == 4
    assert found.improvised >= 2


def test_a_fight_that_ends_sooner():
    found = affray.whatif(FIGHTER, stats={"orc": {"hp": 3}})
    assert (found.now["rounds"], hit_points(found.now)) == (1, {"ayla": 10, "orc": 0})
    assert found.branch.state.combatants["orc"].max_hp == 3


def test_a_declaration():
    found = affray.whatif(FIGHTER, declare={2: {"ayla": {"targets": "ORC"}}})
    assert (found.difference.round, found.difference.now.total) == (2, 17)
    assert hit_points(found.now) == {"ayla": 6, "orc": 0}


def test_a_rule_option_and_the_roll_that_it_adds():
    found = affray.whatif(FIGHTER, rules={"criticals": True})
    assert found.difference.round == 3
    assert [(new.round, new.roll.purpose) for new in found.new_rolls] == [(3, "critical")]
    assert found.branch.events[found.new_rolls[0].line - 1] == found.new_rolls[0].roll


def test_a_choice():
    found = affray.whatif(riposte_missed().lines, choose={1: {"orc": "Riposte"}})
    assert found.new_rolls[0].roll.purpose == "free_attack"
    assert (found.misfits, found.now["outcome"], found.now["rounds"]) == ((), "ongoing", 1)


def test_a_choice_that_is_no_longer_asked():
    lines = riposte_missed().lines
    (misfit,) = affray.whatif(lines, stats={"ayla": {"attack": 14}}).misfits
    assert (misfit.line, misfit.command) == (
        line_of(lines, "choose"),
        Choose("orc", "none", by="gm"),
    )


@pytest.mark.parametrize("sealed", [False, True])
def test_a_command_that_no_longer_fits_is_named_and_a_bot_steps_in(sealed):
    wolf = {"id": "wolf", "side": "raiders", "hp": 50}
    scenario = DUEL | {"combatants": [*DUEL["combatants"], wolf]}
    fight = hosted(0, scenario, sealed=sealed)
    fight.gm(damage=10, target="orc")
    for move in [fight.seal, fight.declare] if sealed else [fight.declare]:
        move("ayla", targets=["orc"], salt="a")
        move("orc", salt="b")
        move("wolf", salt="c")
    found = affray.whatif(fight.lines, stats={"orc": {"hp": 10}})
    assert [(one.line, one.why) for one in found.misfits] == [
        (line_of(fight.lines, "declare", 1), "orc cannot be attacked: it is down (C1)"),
        (line_of(fight.lines, "declare", 2), "orc cannot act: it is down (C1)"),
    ]
    assert found.improvised == 1


@pytest.mark.parametrize("sealed", [False, True])
def test_committed_dice_keep_their_faces_though_the_salts_change(sealed):
    parent = hosted(3, sealed=sealed, host_key="a" * 64)
    found = affray.whatif(parent.lines, declare={2: {"ayla": {"targets": "orc", "defend": True}}})
    assert faces(found.branch.lines) == faces(parent.lines)
    start = found.branch.state.start
    assert (start.parent.head, start.parent.length) == (parent.head, len(parent.lines))
    assert (start.parent.fight, start.fight, start.host_key) == ("f1", "", None)
    report = affray.audit(found.branch.lines)
    assert (report.sound, report.rolls.borrowed, report.parent) == (True, 6, parent.head)
    assert any("proves nothing about fairness" in finding.text for finding in report.findings())


def test_a_roll_that_was_not_made_comes_from_the_rounds_own_key():
    fight = hosted(0)
    fight.declare("ayla", salt="ayla 1")
    fight.declare("orc", salt="orc 1")
    attack = {"ayla": {"targets": "orc"}, "orc": {"targets": "ayla"}}
    found = affray.whatif(fight.lines, declare={1: attack})
    assert [list(new.roll.faces) for new in found.new_rolls] == faces(hosted(1).lines)


def test_faces_not_yet_revealed_are_lent():
    lines = hosted(2).lines
    cut = lines[: line_of(lines, "revealed", 2) - 1]
    assert faces(affray.whatif(cut, stats={"orc": {"ac": 5}}).branch.lines) == faces(cut)


def test_only_the_last_playing_of_a_round_counts():
    fight = hosted(2)
    fight.gm(damage=5, target="orc")
    fight.gm(rewind=2)
    found = affray.whatif(fought(fight, 1).lines)
    assert found.now == fight.result()
    assert not any(isinstance(event, Act) for event in found.branch.events)


def test_a_branch_can_be_branched_resumed_and_made_again(tmp_path):
    first = affray.whatif(FIGHTER, stats={"orc": {"ac": 16}})
    assert affray.whatif(FIGHTER, stats={"orc": {"ac": 16}}).branch.lines == first.branch.lines
    first.branch.save(path := tmp_path / "branch.jsonl")
    assert affray.Fight.resume(path).result() == first.now
    back = affray.whatif(path, stats={"orc": {"ac": 14}})
    assert back.now == first.was
    assert back.branch.state.start.parent.head == first.branch.head


def test_one_who_joined_later_can_be_changed():
    fight = hosted(0)
    fight.gm(add={"id": "wolf", "side": "raiders", "hp": 5})
    assert hit_points(affray.whatif(fight.lines, stats={"wolf": {"hp": 9}}).now)["wolf"] == 9


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"rules": {"critical": True}}, "did you mean 'criticals'"),
        ({"rules": {"max_rounds": -1}}, "out of range"),
        ({"stats": {"alya": {"ac": 1}}}, "did you mean 'ayla'"),
        ({"stats": {"ayla": {"dodge": 1}}}, "unknown key 'dodge'"),
        ({"stats": {"ayla": {"hp": 0}}}, "out of range"),
        ({"stats": {"ayla": {"ac": "high"}}}, "whole number"),
        ({"stats": {"ayla": {"damage": "much"}}}, "not dice"),
        ({"stats": {"ayla": 3}}, "a table"),
        ({"declare": {1: {"ayla": {"targets": "ayla"}}}}, "cannot attack itself"),
        ({"declare": {9: {"ayla": {}}}}, "stops in round 3"),
        ({"choose": {1: {"ayla": "follow"}}}, "offered no choice"),
        ({"bots": "clever"}, "not on offer"),
    ],
)
def test_a_change_that_cannot_be_made(change, words):
    with pytest.raises(affray.BadInput, match=words):
        affray.whatif(FIGHTER, **change)


def test_a_seed_rolls_only_what_is_new():
    one, other = (affray.whatif(FIGHTER, stats={"orc": {"hp": 40}}, seed=s) for s in (1, 2))
    assert faces(one.branch.lines)[:6] == faces(other.branch.lines)[:6]
    assert faces(one.branch.lines) != faces(other.branch.lines)
    with pytest.raises(affray.BadInput, match="has a seed"):
        affray.whatif(one.branch.lines, seed=3)


def test_a_forged_log_has_no_what_if():
    lines = hosted().lines
    with pytest.raises(affray.UnsoundLog) as raised:
        affray.whatif(forged(lines, line_of(lines, "judged"), ac=1))
    assert raised.value.line == line_of(lines, "judged")


def test_a_combatant_may_be_called_by_its_name():
    ayla, orc = DUEL["combatants"]
    lines = hosted(1, DUEL | {"combatants": [ayla, orc | {"name": "Old Grish"}]}).lines
    assert affray.whatif(lines, stats={"old grish": {"hp": 1}}).change == "Old Grish has hp = 1"


def test_the_round_is_named_in_which_a_bot_took_over():
    assert affray.whatif(FIGHTER, stats={"orc": {"hp": 40}}).improvised_from == 4
    assert affray.whatif(FIGHTER, stats={"ayla": {"hp": 40}}).improvised_from is None


def test_an_answer_not_on_offer_is_met_with_those_that_are():
    with pytest.raises(affray.BadInput, match=r"it may choose riposte, disarm, unbalance or none"):
        affray.whatif(riposte_missed().lines, choose={1: {"orc": "harm"}})


@pytest.mark.parametrize("number", range(45))
def test_a_fight_with_abilities_is_the_same_unchanged_and_sound_when_changed(number):
    lines = dungeons.played(number).lines
    same = affray.whatif(lines)
    assert (same.difference, same.new_rolls, same.misfits, same.improvised) == (None, (), (), 0)
    assert (same.now, same.comparison.changes) == (same.was, ())
    found = affray.whatif(lines, stats={"a": {"hp": 3, "saves": 18}, "b": {"hp": 30}})
    assert affray.audit(found.branch.lines).sound
    assert replace(compare(found.branch.lines), checked=True) == compare(found.branch.lines, lines)
    assert len(found.comparison.changes) == 2


def missile():
    """Mira's dart rolls 4, for 5 damage. Brand keeps his shield against the orc's 6."""
    mira = {"id": "mira", "side": "party", "hp": 9, "abilities": {"magic_missile": 1}}
    brand = {"id": "brand", "side": "party", "hp": 9, "abilities": "splinter", "items": "shield"}
    orc = {"id": "orc", "side": "foes", "hp": 9, "weapons": [{"name": "axe", "damage": 6}]}
    declare = {"mira": {"ability": "magic_missile", "targets": "orc"}, "orc": {"targets": "brand"}}
    rounds = [{"declare": declare, "dice": {"brand": 6, "mira": 4, "orc": [1, 15, 6]}}]
    roster = [mira, brand, orc]
    scenario = {"ruleset": "classic", "packs": ["basic"], "combatants": roster, "rounds": rounds}
    return affray.run(scenario).fight.lines


def test_an_abilitys_figures_keep_its_entered_face():
    rules = {"abilities": {"magic_missile": {"does": {"1": {"damage": "1d6+3"}}}}}
    found = affray.whatif(missile(), rules=rules)
    assert (hit_points(found.was)["orc"], hit_points(found.now)["orc"]) == (4, 2)
    assert found.new_rolls == ()
    assert found.comparison.changes == (
        "the rules have abilities.magic_missile.does.1.damage = 1d6+3 (was 1d6+1)",
    )


@pytest.mark.parametrize("answer", ["use", "Splinter"])
def test_an_optional_ability_may_be_used_after_all(answer):
    found = affray.whatif(missile(), choose={1: {"brand": answer}})
    assert (hit_points(found.was)["brand"], hit_points(found.now)["brand"]) == (3, 9)
    assert found.comparison.changes == (
        "in round 1, brand chooses to use splinter (was: chooses not to use splinter)",
    )


def test_with_no_use_left_the_spell_does_not_fit():
    (misfit,) = affray.whatif(missile(), stats={"party": {"uses": {"magic missile": 0}}}).misfits
    assert "no use of magic missile left" in misfit.why
    with pytest.raises(affray.BadInput, match="no ability 'fireball'"):
        affray.whatif(missile(), stats={"mira": {"uses": {"fireball": 2}}})


def test_a_branch_carries_how_it_compares_and_its_parent_proves_it():
    found = affray.whatif(FIGHTER, stats={"orc": {"hp": 40}})
    alone, proved = compare(found.branch.lines), compare(found.branch.lines, FIGHTER)
    assert (alone.checked, proved.checked) == (False, True)
    assert replace(alone, checked=True) == proved
    assert proved.changes == ("Orc has hp = 40 (was 11)",)
    assert proved.was == "Victory for party after 3 rounds."
    assert (proved.parting.round, proved.improvised_from) == (1, 4)
    rolled = [n for n, event in enumerate(found.branch.events, 1) if event.type == "rolled"]
    assert list(proved.new_rolls) == rolled[6:]
    assert compare(FIGHTER) is None


def test_a_branch_of_a_branch_names_every_change():
    first = affray.whatif(FIGHTER, stats={"orc": {"hp": 40}}).branch.lines
    second = affray.whatif(first, declare={2: {"ayla": {"targets": "orc"}}}).branch.lines
    third = affray.whatif(second, rules={"max_rounds": 2}).branch
    assert third.state.start.parent.change.count("; and then ") == 2
    told = "\n".join(compare(third.lines).lines())
    for part in (
        "The original fight: Victory for party after 3 rounds.",
        "Orc has hp = 40 (was 11)",
        "a bot made up commands from round 4",
        "in round 2, Ayla attacks Orc (was: attacks Orc, and defends)",
        "max_rounds = 2 (was 100)",
    ):
        assert part in told


def test_the_parent_shows_up_a_branch_that_lies():
    honest = affray.whatif(FIGHTER, stats={"ayla": {"ac": 17}}).branch.state.start
    lying = affray.whatif(FIGHTER, stats={"ayla": {"ac": 17}, "orc": {"hp": 3}}).branch.lines
    lines = forged(lying, 1, meta=honest.meta)
    assert compare(lines).changes == ("Ayla has ac = 17 (was 15)",)
    assert compare(lines, FIGHTER).changes[1] == "Orc has hp = 3 (was 11)"
    with pytest.raises(affray.BadInput, match="not the what-if's parent"):
        compare(lines, hosted().lines)


@pytest.mark.parametrize("meta", [{}, {"whatif": "[1, 2"}])
def test_a_branch_with_no_record_says_what_it_can(meta):
    lines = forged(affray.whatif(FIGHTER, rules={"criticals": True}).branch.lines, 1, meta=meta)
    found = compare(lines)
    assert (found.changes, found.was) == (("the rules have criticals = true",), "")
    assert len(found.new_rolls) == 1  # the only roll from the seed, as the parent had none


def test_a_bot_follows_other_orders_and_a_player_does_not():
    orders = {"ayla": {"orders": {"retreat_below": 99}}}
    by_bots = affray.run(DUEL, seed=1).fight.lines
    events = affray.whatif(by_bots, stats=orders).branch.events
    first = next(one for one in events if one.type == "declare" and one.actor == "ayla")
    assert first.declaration.action == "retreat" or first.declaration.disengage
    assert affray.whatif(hosted().lines, stats=orders).difference is None


@pytest.mark.parametrize("dice", ["seed", "entered", "committed"])
def test_the_gms_private_roll_keeps_its_faces(dice):
    fight = affray.Fight.start(DUEL, dice=dice)
    fight.gm(roll="9d100", private=True, **({"faces": [7] * 9} if dice == "entered" else {}))
    lines = fought(fight, 1).lines
    assert faces(affray.whatif(lines, stats={"orc": {"hp": 50}}).branch.lines) == faces(lines)
    assert faces(affray.run(tomllib.loads(extract(lines))).fight.lines) == faces(lines)


def test_a_first_difference_in_what_is_remembered_is_told():
    class Counting(affray.Ruleset, frozen=True):
        name, revision = "counting", 1

        def play_round(self, table):
            for who, declared in table.declared():
                yield from table.remember(who, "foes", len(declared.targets))

    roster = [{"id": name, "side": name, "hp": 1} for name in "ab"]
    with own_rulesets():
        affray.register(Counting)
        fight = affray.Fight.start({"ruleset": "counting", "combatants": roster})
        fight.declare("a", targets=["b"])
        fight.declare("b")
        parting = affray.whatif(
            fight.lines, declare={1: {"a": {"action": "hold"}}}
        ).comparison.parting
    assert (parting.was, parting.now) == tuple(f"The rules keep a's foes as {n}." for n in (1, 0))
