"""Playing what rulesets, abilities and maps add."""

import random
import re
import tomllib

import pytest

import affray
from affray.engine import Option
from affray.engine.bots import BOTS
from affray.engine.kit.registry import RULESETS
from affray.regression.extract import extract
from tests import dungeons
from tests.cli.play.table import LOG, declared, duel, greatswords, logged, play, run


class Brawl(affray.Ruleset, frozen=True):
    name, revision = "brawl", 1
    declares = {
        "style": Option("How you hit.", ("jab", "hook")),
        "effort": Option("Spend breath on it.", (1, 2), clashes=("feint",)),
        "feint": Option("Draw its guard."),
    }
    actions = {"taunt": "Call someone names."}
    help = {"style.jab": "Fast.", "style.hook": "Slow, and costs a breath."}

    def check(self, state, actor, weapon, declaration):
        if declaration.action == "taunt" and not declaration.targets:
            raise affray.Refused("bad_target", "taunt someone")

    def play_round(self, table):
        yield from ()


class Bare(affray.Ruleset, frozen=True):
    name, revision = "bare", 1
    declares = {"power": Option("", values=()), "style": Option("", values=())}

    def play_round(self, table):
        yield from ()


@pytest.fixture
def plug_ins(monkeypatch):
    for ruleset in Brawl, Bare:
        monkeypatch.setitem(RULESETS, ruleset.name, {1: ruleset})


def flowed(shown):
    return " ".join(shown.split())


ORC = {"targets": ["orc"]}


@pytest.mark.parametrize(
    ("ruleset", "lines", "meant"),
    [
        ("brawl", ["hook"], ORC | {"style": "hook"}),
        ("brawl", ["orc effort 2"], ORC | {"options": {"effort": 2}}),
        ("brawl", ["orc effort", "1"], ORC | {"options": {"effort": 1}}),
        ("brawl", ["feint"], ORC | {"options": {"feint": True}}),
        ("brawl", ["taunt orc"], ORC | {"action": "taunt"}),
        ("brawl", ["taunt", "1"], ORC | {"action": "taunt"}),
        ("bare", ["orc power"], ORC | {"options": {"power": True}}),
        ("bare", ["orc style wild"], ORC | {"style": "wild"}),
        ("classic", ["charge"], ORC | {"options": {"charge": True}}),
    ],
)
def test_a_plug_ins_own_words(plug_ins, ruleset, lines, meant):
    play(duel(), *lines, options=f"--ruleset {ruleset}")
    assert declared() == [meant]


def test_each_word_has_its_line_once_and_again_on_request(plug_ins):
    first, second, asked = map(flowed, play(duel("brawl"), "hold", "menu").split(">")[:3])
    lines = [
        "taunt Call someone names.",
        "hook Slow, and costs a breath.",
        "guard. Not with effort.",
    ]
    assert [(line in first, line in second, line in asked) for line in lines] == [
        (True, False, True)
    ] * 3
    assert "jab (fast)" in second
    assert "recover" not in first


def test_a_sweep_shows_its_penalty():
    assert "Up to 4. Name several in reach to sweep: every roll is at −2" in flowed(
        play(greatswords())
    )


def test_a_plug_ins_bot(monkeypatch):
    monkeypatch.setitem(BOTS, "coward", lambda view, request: affray.Declaration("retreat"))
    play(duel(), "hold", options="--bot raiders=coward")
    assert declared("orc") == [{"action": "retreat"}]


def test_a_log_keeps_its_ruleset():
    play(duel())
    assert "drop --ruleset" in run(f"play {LOG} --ruleset classic").output


def crypt(**more):
    """Mira and Bo are in a room with two orcs, and each has a door behind it."""
    spells = {"fireball": 1, "hold": 1, "cure": 2, "bless": 1, "last_stand": True}
    mira = {"id": "mira", "side": "party", "hp": 9, "abilities": spells, "at": [1, 1]}
    bo = {"id": "bo", "side": "party", "hp": 9, "at": [1, 2], "abilities": "splinter"}
    orc = {"id": "orc", "name": "Orc", "count": 2, "side": "foes", "hp": 9, "at": [2, 2]}
    return {
        "ruleset": "classic",
        "packs": ["basic"],
        "seed": 1,
        "ground": {"rows": ["######", "+....#", "#....+", "######"]},
        "combatants": [mira | {"items": {"healing_potion": 2}}, bo | {"items": "shield"}, orc],
    } | more


def as_mira(*lines):
    return play(crypt(), "as mira", *lines)


@pytest.mark.parametrize(
    ("lines", "meant"),
    [
        (["fireball orc 2"], {"ability": "fireball", "targets": ["orc-2"]}),
        (["cast fireball at 4 2 careful"], {"ability": "fireball", "to": [4, 2], "careful": True}),
        (["fireball", "at 4 1"], {"ability": "fireball", "to": [4, 1]}),
        (["use hold", "2"], {"ability": "hold", "targets": ["orc-2"]}),
        (["hold"], {"action": "hold"}),
        (["bless"], {"ability": "bless"}),
        (["drink a healing potion", "mira"], {"ability": "healing_potion", "targets": ["mira"]}),
        (["use", "cure on bo"], {"ability": "cure", "targets": ["bo"]}),
        (["orc-1 stay"], {"targets": ["orc-1"], "stay": True}),
        (["open the door at 5 1"], {"action": "open", "to": [5, 1]}),
        (["open", "1"], {"action": "open", "to": [0, 2]}),
    ],
)
def test_abilities_items_and_doors(lines, meant):
    as_mira(*lines)
    assert declared("mira") == [meant]


def test_an_ability_by_its_number():
    number = re.search(r"(\d+) fireball ×1 +A 20 ft burst", as_mira())[1]
    LOG.unlink()
    assert "mira has no ability 'sleep'" in as_mira("sleep orc-1", f"{number} 1")
    assert declared("mira") == [{"ability": "fireball", "targets": ["orc-1"]}]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("damage orc 2d6 + 1 of fire", {"target": "orc", "damage": "2d6 + 1", "kind": ["fire"]}),
        ("heal (1d4+1)x2 to Party", {"target": "party", "heal": "(1d4+1)x2"}),
        ("roll d% needs 60 for bo", {"roll": "d%", "needs": 60, "target": "bo"}),
        ("set foes speed 10", {"target": "foes", "set": {"speed": 10}}),
        ("give bo 3 silver arrow", {"target": "bo", "give": "silver arrow", "count": 3}),
        ("give old key to party", {"target": "party", "give": "old key"}),
        ("take Healing Potion from mira", {"target": "mira", "take": "healing_potion"}),
        ("open 5 1", {"open": [5, 1]}),
        ("square 4 1 shut door", {"square": [4, 1], "mark": "+"}),
        ("square 4 1 #", {"square": [4, 1], "mark": "#"}),
        ("orders orc none", {"target": "orc", "orders": {}}),
        ("orders orc { keep_at = 30 }", {"target": "orc", "orders": {"keep_at": 30}}),
        (
            "orders foes hold 3 1, always charge and prefer mira retreat below 3 hp",
            {
                "target": "foes",
                "orders": {
                    "always": {"charge": True},
                    "hold": [3, 1],
                    "prefer": [{"who": ["mira"]}],
                    "retreat_below": 3,
                },
            },
        ),
    ],
)
def test_the_gms_newer_acts(typed, meant):
    play(crypt(), f"gm {typed} because so")
    assert logged("gm") == [{"by": "gm", "author": "GM", "reason": "so"} | meant]


def test_newcomers_are_numbered_on_and_one_who_left_comes_back():
    acts = "add 2 more orcs", "add orc", "remove orc", "add 2 rat side Foes hp 1"
    play(
        crypt(),
        "gm add wolf side foes hp 3 because",
        *(f"gm {act} because" for act in acts),
        "gm bring back",
        "2",
        "",
    )
    state = affray.replay(LOG)
    assert state.sides["foes"] == ["orc-2", "rat-1", "rat-2", "wolf"]
    assert (state.combatants["orc-5"].name, state.combatants["orc-5"].hp) == ("Orc 5", 9)


def test_the_gms_entered_dice_set_off_a_save():
    lines = [
        "gm damage mira 1d6+1d4+2 because a trap",
        "7 1",
        "gm damage mira 1d6+1d4+2 because a trap",
        "6 1",
        "as bo",
        "15",
    ]
    shown = play(crypt(), *lines, options="--dice entered")
    assert "cannot show [7, 1]" in shown
    assert "last stand: At 0 hit points" in shown
    assert "waits for mira's save roll" in shown
    assert (logged("damaged")[0]["amount"], affray.replay(LOG).combatants["mira"].hp) == (9, 1)


def test_an_optional_trigger_is_asked_in_its_own_words():
    # The party goes first, and holds. Then the first orc hits with 19, for 2.
    lines = ["hold", "hold", "bo", "hold", "6", "1", "19", "2", "yes"]
    shown = play(crypt(), *lines, options="--dice entered")
    assert "lose your shield in place of it" in flowed(shown)
    assert "1 yes   2 no (Enter)" in shown
    bo = affray.replay(LOG).combatants["bo"]
    assert (bo.hp, bo.items) == (9, ())


WORDS = """gm gm gm use fireball cure hold open shut at to of 1 2 3 9 17 2d6 orc orc-1 mira party
give take add roll orders square always prefer none wall damage faces because { look"""


@pytest.mark.parametrize("number", range(9))
def test_whatever_is_typed_the_log_stays_sound(number):
    rng = random.Random(number)
    lines = [" ".join(rng.choices(WORDS.split(), k=rng.randint(0, 4))) for _ in range(150)]
    lines[::5] = ["auto"] * 30
    options = f"--ruleset {dungeons.RULESETS[number % 3]} --dice {rng.choice(['seed', 'entered'])}"
    own_turns = {"rules": {"turns": "own"}} if number == 8 else {}
    play(crypt() | own_turns, *lines, options=options)
    assert logged("declare")


def test_a_reserve_and_a_private_roll_go_through_every_front_end():
    scenario = crypt()
    ogre = {"id": "ogre", "side": "foes", "hp": 9, "at": [4, 1], "reserve": True}
    scenario["combatants"] += [ogre, ogre | {"id": "rat", "at": [4, 2], "reserve": 3}]
    rounds = ["auto"] * 4 + ["gm enter Ogre because"] + ["auto"] * 12
    play(scenario, "gm private roll 2d6 because a noise", *rounds)
    assert [act.get("private") or act["enter"] for act in logged("gm")] == [True, "ogre"]
    same = affray.whatif(LOG)
    assert (same.difference, same.misfits, same.comparison.changes) == (None, (), ())
    for first in 1, 2:
        assert affray.run(tomllib.loads(extract(LOG, first)))
