"""Abilities, the GM's newer acts and the map, as they are told and explained."""

import re

import pytest

import affray
from affray.cli.telling import tell
from affray.replays.explain import account, explain, explanations
from tests import dungeons
from tests.logs import lines_of
from tests.scripts import duel

RULESETS = ["greatswords", "steps", "classic"]
WOLF = {"id": "wolf", "name": "Wolf", "side": "foes", "hp": 9, "ac": 10, "at": [1, 0]}
# Faces by purpose. Whoever attacks does well, and whoever defends or saves does badly.
FACES = {"combat": 18, "attack": 18, "defense": 10, "save": 2, "morale": 6}


def start(ruleset="classic", ayla=(), orc=(), more=(), **keys):
    ayla, orc = {"at": [0, 0], **dict(ayla)}, {"at": [1, 0], **dict(orc)}
    scenario = duel(ayla=ayla, orc=orc, ruleset=ruleset, packs=["basic"], **keys)
    scenario["combatants"] += more
    scenario.pop("rounds", None)
    return affray.Fight.start(scenario, dice="entered")


def play(fight, answer="none", faces=(), **declared):
    """One round. Any other die shows 2."""
    number, faces = fight.state.round, FACES | dict(faces)
    while not fight.over and fight.state.round == number:
        request = fight.pending[0]
        if request.kind == "declare":
            fight.declare(request.actor, **declared.get(request.actor, {}))
        elif request.kind == "roll":
            count = int(request.dice.partition("d")[0])
            fight.roll(request.actor, [faces.get(fight.state.asked.purpose, 2)] * count)
        else:
            fight.choose(request.actor, answer)
    return fight.lines


def why(log, kind, **fields):
    return "\n".join(r.text for r in explain(log, lines_of(log, kind, **fields)[-1]).reasons)


def story(log, capsys):
    tell(log)
    return capsys.readouterr().out


def in_order(text, *parts):
    assert re.search(".*".join(map(re.escape, parts)), text, re.DOTALL), text


BITE = {"orc": {"targets": ["ayla"]}}
STRIKE = {"ayla": {"targets": ["orc"]}}


@pytest.mark.parametrize("ruleset", RULESETS)
def test_why_am_i_paralysed(ruleset):
    fight = start(ruleset, ayla={"saves": {"paralysis": 13}}, orc={"abilities": ["paralysis"]})
    play(fight, **BITE)
    [found] = account(play(fight), round=2, who="ayla", kinds=["skipped"])
    in_order(
        "\n".join(reason.text for reason in found.reasons),
        "Orc attacks Ayla.",
        "Ayla: 18, entered",
        "damage from Orc",
        "“One whom it hits is paralysed for 2d4 turns, unless it saves.",
        "to save against Orc's paralysis: 2,",
        "2, needing 13: not saved.",
        "2 and 2",
        "Ayla is paralysed by Orc's paralysis, for the rest of the fight.",
        "Ayla is paralysed, and loses the round.",
    )
    assert "A5 Saves (Affray's own rule)" in found.rules


def test_one_who_is_spared_is_told_why(capsys):
    log = play(start(ayla={"tags": ["elf"]}, orc={"abilities": ["paralysis"]}), **BITE)
    assert "Orc's paralysis does not affect Ayla." in story(log, capsys)
    in_order(why(log, "lapsed"), "damage from Orc", "are spared", "Ayla has the tag elf")


@pytest.mark.parametrize("ruleset", RULESETS)
def test_a_blow_that_is_doubled_and_then_halved(ruleset):
    double = {"when": "attacks", "does": [{"multiply": 2}]}
    blade = {"weapons": [{"name": "sword", "damage": 8, "tags": ["blade"]}]}
    ayla, orc = {"abilities": ["fury"], **blade}, {"abilities": ["blade_resistance"]}
    log = play(start(ruleset, ayla, orc, abilities={"fury": double}), **STRIKE)
    blow = {"greatswords": 18 + 3 - 14, "steps": 2, "classic": 2}[ruleset]
    in_order(
        why(log, "damaged"),
        "Orc: 18, entered",
        f"Ayla's fury makes {blow} damage to Orc into {blow * 2}.",
        "“Blades do it half damage.”",
        f"Orc's blade resistance cuts {blow * 2} damage from Ayla to {blow}.",
        f"Orc takes {blow} damage from Ayla",
    )


@pytest.mark.parametrize("ruleset", RULESETS)
def test_a_shield_that_is_lost_in_place_of_a_blow(ruleset, capsys):
    fight = start(ruleset, ayla={"abilities": ["splinter"], "items": ["shield"]})
    log = play(fight, "use", **BITE)
    in_order(
        story(log, capsys),
        "Ayla chooses to use splinter, for",
        "Ayla uses up 1 shield, and has none left.",
        "Ayla's splinter stops all",
    )
    in_order(why(log, "damage_adjusted"), "Ayla: 18, entered", "whether to use splinter", "stops")


def test_each_in_a_burst_is_traced_to_its_own_save_and_the_one_roll():
    far = {"at": [9, 0]}
    fight = start(
        ayla={"abilities": ["fireball"]}, orc=far, more=[WOLF | far | {"saves": {"any": 9}}]
    )
    log = play(fight, faces={"save": 10}, ayla={"ability": "fireball", "targets": ["orc"]})
    wolf = why(log, "damaged", who="wolf")
    in_order(wolf, "catches Orc and Wolf (no uses left)", "10, needing 9: saved", "= 10", "to 5.")
    assert "Orc rolls" not in wolf
    in_order(why(log, "damaged", who="orc"), "not saved", "10 damage from Ayla's fireball")


def test_a_resistance_to_a_spell_is_traced_to_the_spell():
    ward = {"when": "about_to_be_wounded", "does": [{"prevent": 1}]}
    fight = start(
        ayla={"abilities": ["magic_missile"]}, orc={"abilities": ["ward"]}, abilities={"ward": ward}
    )
    log = play(fight, ayla={"ability": "magic_missile", "targets": ["orc"]})
    in_order(why(log, "damaged"), "never misses", "= 3", "cuts 3 damage from Ayla to 2", "takes 2")


def test_a_troll_falls_rises_and_is_burnt(capsys):
    fight = start(orc={"hp": 2, "abilities": ["regeneration"]}, ayla={"items": ["burning_oil"]})
    for declared in STRIKE, {}, {}, {"ayla": {"ability": "burning_oil", "targets": ["orc"]}}:
        log = play(fight, **declared)
    in_order(
        story(log, capsys),
        "Orc goes down, but will rise at the end of round 3.",
        "down until the end of round 3",
        "Orc regenerates up to 3 hp, and has 2.",
        "Orc rises again.",
        "Orc takes 2 damage from Ayla's burning oil",
        "Orc cannot regenerate 2 of its damage.",
        "Orc goes down.",
    )
    assert "it rises after 2 rounds" in why(log, "status_changed", rises=3)
    in_order(why(log, "scarred"), "It counts as fire.", "not from fire or acid")


def test_lingering_poison_is_traced_back_to_the_bite():
    fight = start(orc={"abilities": ["lingering_poison"]})
    play(fight, **BITE)
    told = why(play(fight), "damaged", ability="poisoned")
    in_order(told, "damage from Orc", "not saved", "is poisoned", "takes 2 damage from poison,")


def test_a_flight_is_traced_to_the_roll_that_its_side_shared(capsys):
    wolves = [WOLF | {"id": f"wolf{n}", "name": f"Wolf {n}", "morale": 7} for n in (1, 2)]
    fight = start(orc={"hp": 1}, more=wolves)
    play(fight, **STRIKE)
    log = play(fight)
    in_order(
        story(log, capsys),
        "The first loss for foes: 1 of 3.",
        "Wolf 1 rolls 6 + 6 = 12 on 2d6 for morale, needing 7 or less: it breaks.",
        "Wolf 2 is fleeing from a failure of morale, for the rest of the fight.",
        "Wolf 2 is fleeing, and must retreat.",
    )
    fled = why(log, "status_changed", who="wolf2")
    in_order(fled, "Orc goes down", "Wolf 1 rolls 2d6", "share this roll", "must retreat", "flees")


def test_bookkeeping_stays_quiet(capsys):
    bow = {"name": "bow", "damage": 6, "range": 60, "ammo": "arrow"}
    ayla = {"weapons": [bow], "items": ["arrow"] * 2, "abilities": ["cure"]}
    fight = start(ayla=ayla, orc={"hp": 1}, more=[WOLF])
    log = play(fight, **STRIKE)
    assert all(lines_of(log, kind) for kind in ("shaken", "items_changed"))
    assert not re.search("arrow|loss|lost", story(log, capsys))
    log = play(fight, ayla={"targets": ["wolf"]})
    assert "Ayla uses up 1 arrow, and has none left." in story(log, capsys)


def test_triggers_that_feed_each_other_end_and_it_says_so(capsys):
    thorns = {"when": "wounded", "whom": "other", "does": [{"damage": 1}]}
    both = {"abilities": ["thorns"], "hp": 99}
    log = play(start(ayla=both, orc=both, abilities={"thorns": thorns}), **STRIKE)
    assert "set each other off up to the limit, so thorns and all" in story(log, capsys)
    assert "at most 16 waves" in why(log, "lapsed")


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (
            {"roll": "2d6-1d4+3", "faces": [5, 6, 2], "needs": 13, "target": "ayla"},
            "calls for a roll of 2d6-1d4+3 for Ayla, needing 13. The GM rolls 5 + 6 − 2 + 3 = 12 "
            "on 2d6-1d4 for Ayla, needing 13: a failure.",
        ),
        (
            {"damage": "1d6", "faces": [4], "kind": "fire", "target": "foes"},
            "deals 1d6 fire damage to foes. The GM rolls 4 on d6 for damage. "
            "Orc takes 4 damage from the GM, leaving 16 hp.",
        ),
        (
            {"give": "healing_potion", "count": 2, "target": "ayla"},
            "gives Ayla 2 × healing potion. Ayla gains 2 × healing potion, and has 2.",
        ),
        (
            {"take": "key", "target": "ayla"},
            "takes 1 key from Ayla. Ayla loses 1 key, and has none left.",
        ),
        (
            {"set": {"shield": 0}, "target": "ayla"},
            "sets Ayla's shield to 0. Ayla's shield goes from 1 to 0, and by that AC is unchanged.",
        ),
        (
            {
                "orders": {"hold": [2, 0], "prefer": [{"tag": "elf"}], "retreat_below": 4},
                "target": "orc",
            },
            "orders Orc to hold [2, 0]; prefer a target (elf); retreat below 4 hp.",
        ),
    ],
)
def test_the_gms_acts(act, words, capsys):
    fight = start(ayla={"shield": 1, "items": ["key"]})
    fight.gm(**act)
    told = re.findall(r"^ +\d+  (.+)", story(fight.lines, capsys), re.MULTILINE)
    assert " ".join(told) == f"The GM {words}"


def test_the_gms_damage_is_traced_to_its_dice_and_one_brought_back_is_told(capsys):
    fight = start(more=[WOLF])
    fight.gm(damage="1d6", faces=[4], target="orc")
    fight.gm(remove=True, target="wolf")
    fight.gm(bring_back=True, target="wolf")
    in_order(why(fight.lines, "damaged"), "deals 1d6", "The GM rolls d6 for damage to Orc: 4")
    in_order(story(fight.lines, capsys), "The GM brings back Wolf.", "Wolf is back in the fight.")


BOW = {"weapons": [{"name": "bow", "damage": 6, "range": 90}]}


def on_map(row, ruleset="classic", ayla=(), per_square=None, more=()):
    """One corridor, with Ayla at its west end and the orc at its east."""
    ground = {"rows": [row]} | ({"per_square": per_square} if per_square else {})
    return start(ruleset, ayla, {"at": [len(row) - 1, 0]}, more, ground=ground)


@pytest.mark.parametrize("ruleset", RULESETS)
def test_no_clear_line_and_no_path(ruleset):
    log = play(on_map("..+..", ruleset, BOW), **STRIKE)
    in_order(
        why(log, "lapsed", what="attack"),
        "Ayla finds no path to Orc.",
        "Walls or shut doors bar every way",
        "there is no clear line to Orc.",
        "between Ayla at [0, 0] and [4, 0]",
    )


@pytest.mark.parametrize("ruleset", RULESETS)
def test_cover(ruleset):
    log = play(on_map("...=.", ruleset, BOW), **STRIKE)
    assert f"+2 {'defense' if ruleset == 'steps' else 'AC'}, cover" in why(log, "damaged")


def test_queueing_and_rough_ground(capsys):
    squire = {"id": "squire", "side": "party", "hp": 5, "at": [3, 0]}
    log = play(on_map(".~...", per_square=1, more=[squire]), **STRIKE)
    in_order(
        why(log, "lapsed", what="attack"),
        "Ayla walks 10 ft toward Orc, to [2, 0] (rough going: 15 ft of its speed).",
        "Ayla queues, with no free square nearer to Orc.",
        "A square here has room for 1.",
    )
    told = story(log, capsys)
    assert "of its speed), and queues, with no free square nearer.\n" in told
    assert "too far" not in told


def test_a_walk_that_falls_short_is_one_beat(capsys):
    told = story(play(start(orc={"at": [9, 0]}), **STRIKE), capsys)
    assert "walks 30 ft toward Orc, to [6, 0], and is still too far away to attack." in told


def test_an_ability_that_is_declined_is_named_with_the_blow(capsys):
    log = play(start(ayla={"abilities": ["splinter"], "items": ["shield"]}), **BITE)
    assert "Ayla chooses not to use splinter, for 2 damage from Orc." in story(log, capsys)


def test_a_door_that_another_has_just_opened(capsys):
    opening = {"action": "open", "to": [1, 0]}
    log = play(on_map(".+."), ayla=opening, orc=opening)
    assert "Orc's try at the door comes to nothing: it is open already" in story(log, capsys)
    assert "Ayla opens the door at [1, 0]." in why(log, "lapsed")


def test_doors_and_changed_squares(capsys):
    fight = on_map("..+..")
    play(fight, ayla={"action": "open", "to": [2, 0]})
    fight.gm(square=[3, 0], mark="rough")
    fight.gm(shut=[2, 0])
    in_order(
        story(fight.lines, capsys),
        "  0 Ay  .  +  . Or\n",
        "Ayla goes to open the door at [2, 0].",
        "Ayla opens the door at [2, 0].",
        "  0  . Ay  /  . Or\n",
        "The GM makes the square [3, 0] rough ground.",
        "The GM shuts the door at [2, 0].",
        "  0  . Ay  +  ~ Or\n",
    )
    in_order(why(fight.lines, "ground_changed", who="ayla"), "goes to open", "walks 5 ft", "opens")
    changed = why(fight.lines, "ground_changed", mark="~")
    in_order(changed, "The GM makes", "The square [3, 0] goes from floor to rough ground.")


@pytest.mark.parametrize("number", range(9))
def test_every_line_of_any_fight_with_abilities(number, capsys):
    log = dungeons.played(number).lines
    found = explanations(log)
    texts = [story(log, capsys), *(reason.text for one in found for reason in one.reasons)]
    assert not re.search(r"None|[{}]|\w  [a-z]+ [a-z]+ \w+\.$| [.,]| 's", "\n".join(texts[1:]))
    for one in found:
        assert all(rule.endswith(")") for rule in one.rules)
        if one.type in ("damaged", "healed", "condition_gained", "damage_adjusted", "compelled"):
            assert one.reasons[0].line < one.line, one


def test_two_durations_in_one_step_are_each_told_with_their_own_roll(capsys):
    claws = [{"name": "claws", "damage": ["1d4", "1d4"], "natural": True}]
    ghoul = {"abilities": ["paralysis"], "weapons": claws}
    fight = start("classic", ayla={"hp": 50, "saves": 12}, orc=ghoul)
    fight.declare("ayla")
    fight.declare("orc", targets=["ayla"])
    durations = iter([[1, 2], [4, 4]])
    while fight.pending[0].kind == "roll":
        purpose = fight.state.asked.purpose
        fight.roll(
            fight.pending[0].actor,
            next(durations) if purpose == "duration" else [FACES.get(purpose, 2)],
        )
    first, second = lines_of(fight.lines, "condition_gained")
    rolls = lines_of(fight.lines, "rolled", purpose="duration")
    for line, roll, other in (first, *rolls), (second, *rolls[::-1]):
        cited = {reason.line for reason in explain(fight.lines, line).reasons}
        assert cited & {roll, other} == {roll}
    assert re.findall(r"2d4x60: \((\d \+ \d)", story(fight.lines, capsys)) == ["1 + 2", "4 + 4"]
