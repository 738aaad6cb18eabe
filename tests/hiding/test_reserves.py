"""C14: those who wait in reserve. And the GM's private acts."""

import copy
import tomllib

import pytest
from click.testing import CliRunner

import affray
from affray.cli import main
from affray.events.codec import event_of
from affray.regression.extract import extract
from tests.fights import SECRET
from tests.hiding.ambushes import cave, clash, copy_for
from tests.hosting.tables import refused


def ambush(reserve, ruleset="greatswords", **wolf):
    return cave(
        ruleset, (), {"id": "wolf", "side": "monsters", "hp": 6, "reserve": reserve, **wolf}
    )


def hold(fight, rounds=1):
    for _ in range(rounds):
        for request in list(fight.pending):
            fight.default(request)
    return fight


def test_one_enters_as_its_round_opens_and_declares_in_it():
    fight = hold(affray.Fight.start(ambush(3), seed=1))
    assert "wolf" not in fight.state.combatants
    assert b"wolf" not in b"".join(copy_for(fight.lines, "monsters"))
    hold(fight)
    assert [request.actor for request in fight.pending] == ["ayla", "ogre", "wolf"]
    assert fight.state.combatants["wolf"].at == fight.state.combatants["ogre"].at
    report = affray.audit(fight.lines)
    assert (report.sound, report.reserves, report.gm) == (True, ("wolf",), [])


def test_the_gm_calls_in_a_group_early_or_when_it_has_no_round():
    fight = affray.Fight.start(ambush(True, count=2), seed=1)
    with refused("bad_act"):
        fight.gm(add={"id": "wolf-1", "side": "monsters", "hp": 1})
    with refused("unknown_combatant"):
        fight.declare("ayla", targets=["wolf-1"])
    hold(fight, 3).gm(enter="wolf")
    assert fight.state.sides["monsters"] == ["ogre", "wolf-1", "wolf-2"]
    with refused("bad_target"):
        fight.gm(enter="wolf")
    with refused("bad_act"):
        fight.gm(add={"id": "bat", "side": "monsters", "hp": 1, "reserve": True})


def test_a_rewind_sends_it_back_to_enter_again():
    fight = hold(affray.Fight.start(ambush(2), seed=1), 2)
    fight.gm(target="wolf", damage=2)
    fight.gm(rewind=2)
    assert fight.state.combatants["wolf"].hp == 6
    fight.gm(rewind=1)
    assert "wolf" not in fight.state.combatants
    assert "wolf" in hold(fight).state.combatants
    assert affray.audit(fight.lines).sound


def test_a_round_in_which_one_entered_resumes_at_a_pause():
    fight = hold(affray.Fight.start(ambush(2), dice="entered"))
    fight.declare("ayla", targets=["wolf"]), fight.declare("ogre")
    fight.declare("wolf", targets=["ayla"]), fight.roll("ayla", 19)
    twins = [fight, copy.copy(fight), affray.Fight.resume(fight.lines)]
    for twin in twins:
        twin.roll("wolf", 2)
    assert twins[0].lines == twins[1].lines == twins[2].lines
    assert fight.state.combatants["wolf"].status == "down"


def test_it_steps_aside_from_an_enemy_on_its_square():
    fight = hold(affray.Fight.start(ambush(2, at=[0, 0]), seed=1))
    assert fight.state.combatants["wolf"].at == (0, 1)


def test_a_reserve_that_waits_for_the_gm_does_not_keep_its_side_in_the_fight():
    fight = affray.Fight.start(ambush(True), seed=1)
    fight.gm(target="ogre", damage=731)
    assert fight.state.winner == "party"


def test_a_fight_needs_two_sides_that_are_there():
    with pytest.raises(affray.BadInput, match="two sides"):
        affray.Fight.start(cave(ogre={"reserve": 2}))


def test_a_misspelt_hidden_side_is_refused():
    with pytest.raises(affray.BadInput, match=r"hidden: there is no side 'monstres'.*'monsters'"):
        affray.load_scenario(cave(hidden=["monstres"]))
    assert affray.load_scenario(cave(hidden="Monsters")).hidden == ("monsters",)


def test_a_duel_is_refused_while_a_third_is_due():
    with pytest.raises(affray.AffrayError, match="wolf will enter"):
        affray.duel_odds(ambush(2))


def test_an_expectation_of_one_who_never_entered_fails_plainly():
    scenario = ambush(True) | {
        "rounds": [{}],
        "expect": {"combatants": {"wolf": {"hp": 6}}},
        "seed": 1,
    }
    assert "wolf" in "".join(affray.run(scenario).report())


def test_a_fight_with_secrets_is_extracted_and_branched():
    fight = clash(affray.Fight.start(ambush(3, "classic"), dice="committed", secret=SECRET), 2)
    fight.gm(roll="1d20", private=True)
    hold(fight, 2)
    scenario = tomllib.loads(extract(fight.lines))
    assert (scenario["hidden"], scenario["combatants"][2]["reserve"]) == (["monsters"], 3)
    branch = affray.whatif(fight.lines, stats={"ayla": {"ac": 20}}).branch
    assert affray.audit(branch.lines).sound
    private = [
        [e.faces for e in one.events if getattr(e, "source", 0) == "private"]
        for one in (fight, branch)
    ]
    assert private[0] == private[1] != []


def test_only_a_note_or_a_roll_is_private():
    with refused("bad_act"):
        affray.Fight.start(cave()).gm(target="ogre", damage=1, private=True)


def test_a_log_has_one_blind():
    fight = affray.Fight.start(cave(), dice="committed")
    with refused("bad_act"):
        fight.send(affray.events.Act("GM", roll="1d6", private=True, by="gm", blind="luckier"))


def test_a_revealed_round_key_does_not_give_a_private_roll():
    """Two logs with one key for the round, and other blinds."""
    faces = set()
    for blind in "one", "other":
        fight = affray.Fight.start(cave(hidden=[]), dice="committed", secret=SECRET)
        _, rolled = fight.send(
            affray.events.Act("GM", roll="5d100", private=True, by="gm", blind=blind)
        )
        faces.add(rolled.faces)
        report = affray.audit(clash(fight).lines)
        assert (report.sound, report.rolls.private) == (True, 1)
    assert len(faces) == 2


@pytest.mark.parametrize("who", ["wolf", "pack"])
def test_play_takes_a_bot_for_one_in_reserve(tmp_path, who):
    log = tmp_path / "log.jsonl"
    affray.Fight.start(ambush(2, side="pack"), seed=1).save(log)
    flags = ["play", str(log), "--bot", "monsters", "--bot", who]
    result = CliRunner().invoke(main, flags, input="hold\nhold\nquit\n")
    assert result.exit_code == 0, result.output
    events = map(event_of, log.read_bytes().splitlines(keepends=True))
    assert {one.by for one in events if one.type == "declare" and one.actor == "wolf"} == {"bot"}
