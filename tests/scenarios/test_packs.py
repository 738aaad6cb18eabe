from hashlib import sha256
from pathlib import Path

import pytest

import affray
from affray.scenarios import packs
from tests.rules.table import ayla, orc

HEAD = """ruleset = "steps"
packs = ["basic", "ours.toml"]
combatants = [
    { id = "ayla", side = "party", hp = 9, abilities = "zap" },
    { id = "orc", side = "foes", hp = 9 },
]
"""


def load(folder, pack, more=""):
    (folder / "ours.toml").write_text(pack, encoding="utf-8")
    (folder / "fight.toml").write_text(HEAD + more, encoding="utf-8")
    return affray.load_scenario(folder / "fight.toml")


def test_the_pack_of_the_first_revision_never_changes():
    text = Path(packs.__file__).with_name("basic-1.toml").read_text(encoding="utf-8")
    assert sha256(text.partition("\n")[2].encode()).hexdigest()[:16] == "c5a4716547479533"


def test_packs_are_copied_into_the_log_which_then_stands_alone(tmp_path):
    pack = (
        "[abilities.zap]\nRange = 30\ndoes = { damage = '2D4' }\n[abilities.fireball]\nrange = 60"
    )
    fight = affray.Fight.start(load(tmp_path, pack, "[abilities.zap]\nrange = 40"), seed=1)
    (tmp_path / "ours.toml").unlink()
    affray.play_out(fight)
    written = fight.state.start.rules["abilities"]
    assert written["zap"] == {"range": 40, "does": [{"damage": "2d4"}]}
    assert (written["fireball"]["range"], written["fireball"]["area"]) == (60, {"burst": 20})
    assert (fight.state.start.format, affray.audit(fight.lines).complete) == (3, True)


@pytest.mark.parametrize(
    ("ability", "message"),
    [
        ("range = 30", r"zap\.does: say what it does"),
        ("does = { damage = 'lots' }", r"zap\.does\.1\.damage: 'lots' is not dice or a figure"),
        ("does = { damage = 1, heal = 1 }", r"zap\.does\.1: a deed is exactly one of"),
        ("does = { effect = 'asleap' }", r"does\.1\.effect: .*did you mean 'asleep'"),
        ("does = { drain = 'cr' }", r"does\.1\.drain: 'cr' is not on offer"),
        ("does = { prevent = 'all' }", 'prevent: this needs when = "about_to_be_wounded"'),
        ("does = { heal = 1, rounds = 2 }", r"rounds: this goes with `effect`"),
        ("when = 'wound'\ndoes = { heal = 1 }", r"zap\.when\.1: .*did you mean 'wounds'"),
        ("when = ['used', 'falls']\ndoes = { heal = 1 }", "used or triggered, not both"),
        ("optional = true\ndoes = { heal = 1 }", "only a trigger is optional"),
        ("when = 'round_ends'\nwhom = 'other'\ndoes = { heal = 1 }", "no other party"),
        ("when = 'wounds'\nrange = 5\ndoes = { heal = 1 }", "test `distance` instead"),
        ("whom = 'other'\ndoes = { heal = 1 }", "only a trigger has another party"),
        ("area = { burst = 5, cone = 5 }\ndoes = { heal = 1 }", "one of burst, cone"),
        ("area = { cone = 5 }\nrange = 9\ndoes = { heal = 1 }", "as far as it is long"),
        ("area = { burst = 5 }\ntargets = 2\ndoes = { heal = 1 }", "all who are there"),
        ("area = { burst = 5 }\nwhom = 'self'\ndoes = { heal = 1 }", "an area takes in"),
        ("if = {}\ndoes = { heal = 1 }", r"zap\.if\.1: this tests nothing"),
        ("unless = { at_most = { hd = 4 } }\ndoes = { heal = 1 }", r"unless\.1\.at_most: 'hd'"),
        ("range = 3\ndoes = { heal = 1 }", r"zap\.range: this is in feet"),
        ("area = { burst = 3 }\ndoes = { heal = 1 }", r"zap\.area: this is in feet"),
        ("if = { kind = 'undead' }\ndoes = { heal = 1 }", r"if\.1: only a trigger has a blow"),
        ("when = 'round_ends'\ndoes = { heal = 'damage' }", "'damage' is not dice or a figure"),
        ("damage = '1d6'", "`damage` goes in one of `does`"),
        ("does = { damage = '1-d' }", r"damage: '1-d' is not dice"),
        ("does = { effect = 'stun', duration = 2 }", "did you mean 'rounds'"),
        ("area = { radius = 20 }\ndoes = { heal = 1 }", "did you mean 'burst'"),
        ("svae = { kind = 'spells' }\ndoes = { heal = 1 }", "did you mean 'save'"),
    ],
)
def test_a_wrong_pack_is_told_with_its_file_place_and_cause(tmp_path, ability, message):
    with pytest.raises(affray.BadInput, match=rf"ours\.toml: abilities\..*{message}"):
        load(tmp_path, f"[abilities.zap]\n{ability}")


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"packs": "basci"}, r"packs\.1: there is no pack 'basci'; did you mean 'basic'"),
        ({"map": {}}, "did you mean 'ground'"),
        ({"combatants": [ayla(spells="sleep"), orc()]}, "did you mean 'abilities'"),
        ({"packs": "ours.toml"}, "only a scenario in a file may read a pack"),
        ({"packs": [{"rules": {"passive": 1}}]}, r"packs\.1\.rules: unknown key 'passive'"),
        ({"packs": [{"abilities": {"zap": {}}}]}, r"packs\.1\.abilities\.zap\.does"),
        ({"revision": 1, "combatants": [ayla(abilities="sleep"), orc()]}, "name its pack"),
        ({"revision": 1, "combatants": [ayla(morale=7), orc()]}, r"ayla\.morale: this needs"),
        ({"packs": "basic", "combatants": [ayla(abilities="slep"), orc()]}, "mean 'sleep'"),
        ({"combatants": [ayla(conditions="stunned"), orc()]}, r"ayla\.conditions: .*'stun'"),
    ],
)
def test_mistakes_in_a_scenario(scenario, message):
    with pytest.raises(affray.BadInput, match=message):
        affray.load_scenario({"ruleset": "steps", "combatants": [ayla(), orc()]} | scenario)


@pytest.mark.parametrize(
    ("ruleset", "more", "is_whole"),
    [
        ("greatswords", "", True),
        ("greatswords", "revision = 1", False),
        ("greatswords", 'revision = 1\npacks = ["basic"]', True),
        ("classic", "revision = 1", True),
    ],
)
def test_a_monster_is_whole_but_under_the_first_common_rules(tmp_path, ruleset, more, is_whole):
    (tmp_path / "monsters.csv").write_text(
        "Name,AC,HD,Attacks,Damage,Move,Morale,Special\n"
        "Lurker,14,2,2 claws + 1 bite,1d3 claw + 1d6 bite,30',9,paralysis\n"
    )
    (tmp_path / "fight.toml").write_text(
        f'ruleset = "{ruleset}"\nbestiary = "monsters.csv"\n{more}\n'
        'combatants = [{ from = "Lurker", side = "foes" }, { id = "ayla", side = "party", hp = 9 }]'
    )
    lurker = affray.load_scenario(tmp_path / "fight.toml").setup.roster[0]
    whole = (9, ("paralysis",), ("1d3", "1d3", "1d6"))
    assert (lurker.morale, lurker.abilities, lurker.weapons[0].damage) == (
        whole if is_whole else (None, (), 12)
    )
    under_steps = affray.load_scenario(tmp_path / "fight.toml", ruleset="steps").setup.roster[0]
    assert under_steps.weapons[0].damage == ("1d6" if more else "1d12")  # 3 + 3 + 6
    assert under_steps.stats == {"attack": 2, "dodge": 4, "parry": 4, "initiative": 0}
