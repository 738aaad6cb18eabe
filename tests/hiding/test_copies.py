"""A player's copy: what it has, what it lacks, and that it can be read."""

import random
from contextlib import suppress
from typing import get_args

import msgspec
import pytest
from msgspec.structs import replace

import affray
from affray.cli.telling import tell
from affray.engine.bots import command_for, find_bot
from affray.engine.commands.gm import KINDS
from affray.engine.hiding import copying, parts
from affray.engine.hiding.fields import ACTS_ON_FIGURES, FIELDS, OPEN_ACTS
from affray.engine.hiding.sight import state_seen
from affray.events import consequences as did
from affray.events.causes import CAUSE_FIELDS
from affray.events.codec import AnyEvent, event_of
from affray.events.commands import Start
from affray.events.disclosure import disclosed
from affray.replays.explain import explanations
from tests.fights import SECRET
from tests.hiding.ambushes import but_for_commitments, cave, clash, copy_for

SECRET_ACTS = [
    {"note": "hush", "private": True},
    {"roll": "1d20", "private": True},
    {"target": "monsters", "give": "pebble", "reason": "hush"},
]


def open_act(rng, state):
    who = state.combatants[rng.choice(state.ids)]
    shade = {
        "id": f"shade{rng.randrange(9)}",
        "side": who.side,
        "hp": 6,
        "items": ["healing_potion"],
    }
    return rng.choice(
        [
            {"target": who.id, "damage": rng.choice([2, "1d6"])},
            {"target": who.id, "heal": 3},
            {"target": who.id, "effect": rng.choice(["disarm", "stun", "asleep", "burning"])},
            {"target": who.id, "set": {"hp": rng.randint(0, 3)}},
            {"target": who.id, "give": "healing_potion"},
            {"target": who.id, "remove": True},
            {"add": shade},
            {"enter": "lurker"},
            {"roll": "2d6", "needs": 7},
            {"rewind": rng.randint(1, state.round)},
        ]
    )


def random_fight(number, *, with_secret_acts=False):
    """The secret acts change nothing that is played."""
    rng, secretly = random.Random(number), random.Random(f"secretly {number}")
    ruleset = ["classic", "greatswords", "steps"][number % 3]
    scenario = affray.load_scenario(["lair", "crypt"][number % 4 == 3], ruleset=ruleset)
    last = scenario.combatants[-1]
    waiting = [replace(last, id="lurker", reserve=True), replace(last, id="latecomer", reserve=2)]
    scenario = replace(scenario, hidden=("monsters",), combatants=(*scenario.combatants, *waiting))
    dice = {"dice": "committed", "secret": SECRET} if number % 2 else {"seed": number}
    fight = affray.Fight.start(scenario, **dice)
    for step in range(70):
        is_secret = with_secret_acts and (not step or secretly.random() < 0.2)
        acts = [secretly.choice(SECRET_ACTS)] * is_secret
        for act in acts + [open_act(rng, fight.state)] * (rng.random() < 0.15):
            with suppress(affray.Refused):
                fight.gm(**act)
        if fight.over:
            break
        bot = find_bot(rng.choice(["sensible", "random"]))
        fight.send(command_for(bot, fight.state, bytes(32), fight.pending[0]))
    return fight


def looks(state):
    everyone = state.combatants.values()
    return {
        who.id: replace(who, meta={}, memory={}, items=tuple(sorted(who.items))) for who in everyone
    }


@pytest.mark.parametrize("number", range(12))
def test_a_copy_of_a_random_fight(number, capsys):
    fight, twin = random_fight(number), random_fight(number, with_secret_acts=True)
    copy = copy_for(twin.lines, "party")
    assert len(twin.lines) > len(fight.lines)
    assert but_for_commitments(copy) == but_for_commitments(copy_for(fight.lines, "party"))

    report = affray.audit(copy)
    assert (report.sound, report.copy, report.complete) == (True, True, False), report.verdict
    assert not [one for one in report.findings() if "--" in one.text]  # a page shows them too
    assert affray.audit(twin.lines, copy=copy).sound
    assert looks(affray.replay(copy)) == looks(state_seen(twin.state, ["party"]))
    assert len(explanations(copy)) == len(copy)
    tell(copy)
    assert "hush" not in capsys.readouterr().out


def test_each_event_field_and_act_has_been_thought_about():
    """What is not listed is withheld. That is safe, but is seldom what its author meant."""
    assert set(FIELDS) == set(get_args(AnyEvent)) - {Start, did.Partial, did.Outlined, did.Learned}
    not_copied = {"blind", "binds", "private", *CAUSE_FIELDS}
    for kind, (public, figures) in FIELDS.items():
        assert set(kind.__struct_fields__) - {*public, *figures} <= not_copied
    assert {*OPEN_ACTS, *ACTS_ON_FIGURES, "add"} == set(KINDS)


def test_an_event_or_a_field_that_is_not_listed_is_withheld(monkeypatch):
    scenario = cave(ogre={"at": [3, 0]})
    scenario["combatants"][0]["at"] = [0, 0]
    fight = clash(affray.Fight.start(scenario, dice="committed"))
    monkeypatch.delitem(FIELDS, did.Mixed)
    monkeypatch.setitem(FIELDS, did.Moved, disclosed("who gait origin to steps rule"))
    monkeypatch.setattr(parts, "_cutter", parts._cutter.__wrapped__)
    monkeypatch.setattr(copying, "always_whole", parts.always_whole.__wrapped__)
    copy = copy_for(fight.lines)
    assert {event.other for event in fight.events if event.type == "moved"} == {"ayla", "ogre"}
    assert {event.other for event in map(event_of, copy) if event.type == "moved"} == {""}
    assert b"mixed" in b"".join(fight.lines)
    assert b"mixed" not in b"".join(copy)


def test_a_player_sees_faces_damage_and_their_own_working():
    fight = affray.Fight.start(cave(), dice="entered")
    for who, foe in ("ayla", "ogre"), ("ogre", "ayla"):
        fight.declare(who, targets=[foe])
    fight.roll("ayla", 13), fight.roll("ogre", 11)
    events = [event_of(line) for line in copy_for(fight.lines, "party")]
    assert [affray.sentence(event) for event in events[-13:-3]] == [
        "ayla rolls 13 + 3 CR = 16 against ogre.",
        "ogre is to roll d20 against ayla.",
        "ogre's roll is entered as 11.",
        "ogre rolls 11 against ayla.",
        "Round 1 goes to resolve.",
        "ayla's 16 against ogre is successful, for 5 damage.",
        "ogre's roll against ayla's AC 12 is successful, for 3 damage.",
        "ogre takes 5 damage from ayla.",
        "ogre is hurt.",
        "ayla takes 3 damage from ogre, leaving 897 hp.",
    ]
    assert msgspec.to_builtins(events[0].copy.outlines) == (
        {"id": "ogre", "side": "monsters", "at": (1, 0), "status": "standing", "health": "unhurt"}
        | {"weapon": {"name": "club", "reach": 5}},
    )


def test_a_hidden_side_knows_its_own_figures_and_no_other_hidden_sides():
    wolf = {"id": "wolf", "side": "wild", "hp": 613}
    fight = affray.Fight.start(cave("greatswords", (), wolf, hidden=["monsters", "wild"]))
    everyone = affray.replay(copy_for(fight.lines, "monsters")).result()["combatants"]
    assert [everyone[who]["hp"] for who in ("ayla", "ogre", "wolf")] == [900, 731, None]


@pytest.mark.parametrize(
    ("hp", "health"), [(10, "unhurt"), (9, "hurt"), (6, "hurt"), (5, "badly hurt")]
)
def test_health_goes_by_halves(hp, health):
    fight = affray.Fight.start(cave(ogre={"hp": hp, "max_hp": 10}))
    assert event_of(copy_for(fight.lines)[0]).copy.outlines[0].health == health


def ruled(scenario, **deed):
    fight = affray.Fight.start(scenario, seed=1)
    fight.declare("ayla", action="other", does=[{"target": "ogre", **deed}])
    fight.declare("ogre")
    return copy_for(fight.lines, "party")


def test_a_theft_moves_the_item_and_shows_no_other():
    copy = ruled(cave(ogre={"items": ["crown", "diary"]}), effect="snatch")
    assert affray.replay(copy).combatants["ayla"].items == ("crown",)
    assert b"diary" not in b"".join(copy)


def test_a_stolen_potion_brings_its_rules_to_light():
    copy = ruled(cave(ogre={"items": ["healing_potion"]}, packs=["basic"]), effect="snatch")
    assert b"healing_potion" not in copy[0]
    assert list(affray.replay(copy).rules.abilities) == ["healing_potion"]


def test_an_ability_that_came_to_nothing_is_not_named():
    scenario = cave(ogre={"abilities": ["hold"], "at": [900, 0]}, packs=["basic"])
    scenario["combatants"][0]["at"] = [0, 0]
    fight = affray.Fight.start(scenario, seed=1)
    fight.declare("ayla"), fight.declare("ogre", ability="hold", targets=["ayla"])
    assert any(event.type == "lapsed" and event.ability == "hold" for event in fight.events)
    assert b"hold" not in b"".join(copy_for(fight.lines, "party"))


def test_slaying_does_not_count_out_the_hit_points():
    told = [affray.sentence(event_of(line)) for line in ruled(cave(), slay=True)]
    assert any(text.startswith("ogre takes a mortal blow") for text in told)
    assert "731" not in "".join(told)


def test_a_bot_sees_stand_ins_for_its_enemies_and_its_own_side_whole():
    seen = {}

    def spy(view, request):
        seen[view.me.id] = {who.id: (who.hp, who.hidden) for who in view.combatants.values()}
        return affray.Declaration()

    affray.play_out(affray.Fight.start(cave(rules={"max_rounds": 1})), spy)
    assert seen["ayla"] == {"ayla": (900, False), "ogre": (12, True)}
    assert seen["ogre"] == {"ayla": (900, False), "ogre": (731, False)}


def test_nothing_is_played_or_weighed_from_a_copy(tmp_path):
    fight = clash(affray.Fight.start(cave(), seed=1))
    path = tmp_path / "copy.jsonl"
    path.write_bytes(b"".join(copy_for(fight.lines, "party")))
    for use in affray.Fight.resume, affray.luck:
        with pytest.raises(affray.BadInput, match="a player's copy"):
            use(path)
    for source in path, state_seen(fight.state, ["party"]):
        with pytest.raises(affray.BadInput, match=r"hidden|copy"):
            affray.round_odds(source, "ayla")
