import pytest
from click.testing import CliRunner

import affray
from affray.bestiary import parse_bestiary
from affray.cli import main

FRONT_MATTER = """---
name: "Ash Drake"
ac: 17
hd: 7
attacks: '2 claws/1 bite or breath'
damage: >
  1d4/1d4/3d6 or 7d8
tags: [undead, evil]
---
# The drake

- **Hide:** Only harmed by magic.
"""


def only(text):
    (row,) = parse_bestiary(text).rows
    return row


@pytest.mark.parametrize(
    ("said", "bonus"),
    [
        ("HD 20; THAC0 6 [+13]", 13),
        ("HD 1; THAC0 19 [0]", 0),
        ("HD 1; THAC0 20", -1),
        ("HD 3; THAC0 By HD (17 [+2] to 13 [+6])", 2),
        ("HD 4+1; THAC0 by HD", 4),
        ("HD 12; THAC0 by HD", 9),
        ("HD 12 (+10)", 10),
        ("HD 3; AB +5", 5),
        ("HD 3; Atk bite +6 melee", 6),
        ("HD 3", 3),
    ],
)
def test_the_attack_bonus_decides_under_classic_and_hit_dice_elsewhere(said, bonus):
    row = only(f"Brute: AC 6 [13]; {said}; D 1d6")
    sides = [{"id": "ann", "side": "a", "hp": 5}, {**row.fields(full=True), "id": "b", "side": "b"}]

    def sheet(ruleset):
        return affray.load_scenario({"ruleset": ruleset, "combatants": sides}).setup.roster[1]

    assert sheet("classic").stats["cr"] + sheet("classic").weapons[0].bonus == bonus
    assert (sheet("greatswords").stats["cr"], sheet("greatswords").weapons[0].bonus) == (row.cr, 0)
    assert sheet("steps").stats["attack"] == row.cr


@pytest.mark.parametrize(
    ("attacks", "damage"),
    [
        ("sword (1d8) or +1 bow (1d6+1)", "1d8"),
        ("two-handed sword (1d10)", "1d10"),
        ("2 handed axe (1d10)", "1d10"),
        ("2 claws (1d4) 1 bite (1d6)", 4 + 4 + 6),
    ],
)
def test_attacks_in_one_line(attacks, damage):
    assert only(f"Rover: HD 2; AC 5[14]; Atk {attacks}; Move 12").damage == damage


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Groper: AC 13; HD 3; Atk 1d6 tentacles (special)", "Attacks"),
        ("Bruiser\nAC 12, HP 22, ATK 1 club +4 (1d10), MV near, S +4, D +0, LV 5", "Movement"),
        ("Brute: AC 6; HD 3; THAC0 17 [+5]; D 1d6", "disagree"),
    ],
)
def test_what_would_be_a_guess_is_refused(text, cause):
    assert cause in only(text).error


@pytest.mark.parametrize("end", ["ML 12. Undead.", "ML 12, undead", "ML 12, Chaotic; Undead"])
def test_a_word_after_the_last_figure(end):
    row = only(f"Rattler: AC 7 [12], HD 1 (4hp), Att 1 × axe (1d6), MV 60' (20'), {end}")
    assert (row.morale, row.tags) == (12, ("undead",))


def test_a_monster_with_no_attack_does_no_damage():
    row = only("Nag: AC 7 [12]; HD 3; Att none")
    assert (row.damage, row.left_out) == (0, ())


def test_a_bonus_on_each_attack():
    row = only("Imp: AC 14; HD 1d8; Atk bite +2 (1d3), claw +0 (1d2); MV 30'")
    assert row.attack_bonus == 2
    assert "Imp: its first attack's +2 is assumed for the others too" in row.caveats()


def test_front_matter_is_yaml():
    row = only(FRONT_MATTER)
    assert (row.name, row.routine) == ("Ash Drake", ("1d4", "1d4", "3d6"))
    assert (row.tags, row.abilities) == (("undead",), ("only_magic",))
    assert only(FRONT_MATTER.replace('name: "Ash Drake"\n', "")).name == "The drake"
    assert only("---\ncategory: Undead\n---\nRattler: AC 12; HD 1; D 1d6").tags == ("undead",)
    with pytest.raises(affray.BadInput, match=r"line 4.*YAML"):
        only(FRONT_MATTER.replace("hd: 7", "hd: 7: 8"))


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "fen.txt").write_text(
        "Asp: AC 12; HD 1; THAC0 17; Att bite (1d2 + poison); MV 90'; SA hypnotic sway\n"
        "Toad: AC 12; HD 1; D 1d2; SA croaks\n"
    )
    (path := tmp_path / "fen.toml").write_text(
        'ruleset = "classic"\nbestiary = "fen.txt"\n'
        'combatants = [{ id = "ann", side = "a", hp = 5 }, { from = "Asp", side = "b" }]\n'
    )
    return path


@pytest.mark.parametrize("command", [["run"], ["simulate", "-n", "2"], ["play", "-o", "x.jsonl"]])
def test_commands_say_what_is_assumed_and_left_out(scenario, command, monkeypatch):
    monkeypatch.chdir(scenario.parent)
    told = CliRunner().invoke(main, [*command, str(scenario)], input="").output
    assert "Asp: the ability poison is assumed" in told
    assert "Asp: left out: hypnotic sway\n" in told
    assert "croaks" not in told


def test_a_power_that_the_rules_lack_is_named_once(scenario):
    pinned = scenario.read_text().replace('"classic"', '"greatswords"\nrevision = 1')
    scenario.write_text(pinned)
    assert affray.load_scenario(scenario).notes == ("Asp: left out: poison; hypnotic sway",)


@pytest.mark.parametrize(("override", "cr"), [("", 2), ("cr = 5,", 5), ("hit_dice = 4,", 4)])
def test_an_override_wins_over_the_blocks_attack_bonus(scenario, override, cr):
    scenario.write_text(scenario.read_text().replace("from =", f"{override} from ="))
    assert affray.load_scenario(scenario).setup.roster[1].stats["cr"] == cr


@pytest.mark.parametrize(
    ("attacks", "saves", "is_hurt"),
    [("2 x claw (1d2), 1 x sting (1d2 + poison)", 1, True), ("1 x lash (paralysis)", 1, False)],
)
def test_only_the_blow_with_a_power_calls_for_a_save(attacks, saves, is_hurt):
    monster = only(f"Lurker: AC 12; HD 3; Att {attacks}").fields(full=True)
    ann = {"id": "ann", "side": "a", "hp": 60, "saves": 2}
    sides = [ann, {**monster, "id": "lurker", "side": "b"}]
    fight = affray.Fight.start({"ruleset": "classic", "combatants": sides}, dice="entered")
    fight.declare("ann", action="hold")
    fight.declare("lurker", targets=["ann"])
    asked = []
    while (request := fight.pending[0]).kind == "roll":
        asked.append(request.purpose)
        fight.roll(request.actor, [19 if request.dice == "1d20" else 1])
    assert asked.count("save") == saves
    assert (fight.state.combatants["ann"].hp < 60) == is_hurt
