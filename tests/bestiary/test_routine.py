import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from affray.bestiary import Monster
from affray.engine.dice.notation import parse_dice


@pytest.mark.parametrize(
    ("attacks", "damage", "expected"),
    [
        # One attack keeps its dice.
        ("1 weapon", "1d6 or by weapon", "1d6"),
        ("1 weapon", "By weapon or 1D6", "1d6"),
        ("1", "2d4 + 1", "2d4+1"),
        ("1 bite", "1d6−1", "1d6-1"),
        ("1 bite", "3", 3),
        ("1", "2 d 6", "2d6"),
        ("1 bite", "1d6 poison", "1d6"),
        ("1 bite", "1 + poison", 1),
        ("1 slam", "5 (1d6 + 2) bludgeoning", "1d6+2"),
        ("+3", "d8", "1d8"),
        ("1 special", "2d6", "2d6"),
        ("1 breath", "2d6 breath", "2d6"),
        (None, "1-6", "1d6"),
        (None, "2–8", "2d4"),
        (None, "2-7", "1d6+1"),
        # Several are the sum of their maximums.
        ("2 claws, 1 bite", "1d4 claw, 1d6 bite", 4 + 4 + 6),
        ("2 claws, 1 bite", "1d6 bite, 1d4 claw", 4 + 4 + 6),
        ("two claws and a bite", "claw 1d4; bite: 1d6", 4 + 4 + 6),
        ("2 claws + 1 bite", "1d4 claw + 1d6 bite", 4 + 4 + 6),
        ("2 claws + bite", "1d4, 1d6", 4 + 4 + 6),
        ("2 claws + 1 lash", "1d4, 1d6", 4 + 4 + 6),
        ("2 claws/1 bite", "1d4/1d4/1d8", 4 + 4 + 8),
        ("2 claws/bite", "1d4/1d8", 4 + 4 + 8),
        ("claw/claw/bite", "1-3/1-3/1-6", 3 + 3 + 6),
        ("claw/claw/bite", "1d3 claw, 1d6 bite", 3 + 3 + 6),
        ("2 claws, 1 bite", "1d4 each", 4 + 4 + 4),
        ("3", "1d4/1d4/1d8", 4 + 4 + 8),
        ("3", "1d4 (x2)/1d8", 4 + 4 + 8),
        ("3", "2 claws 1d4, bite 1d8", 4 + 4 + 8),
        ("3 (2 claws, 1 bite)", "1d4/1d8", 4 + 4 + 8),
        ("2", "1d6+1", 7 + 7),
        ("2", "1d4 claw, 1d6 bite", 4 + 6),
        ("2 claws", "1d4 left claw, 1d6 right claw", 4 + 6),
        ("7 bites", "1d8 per bite", 7 * 8),
        ("2 hooves, 1 weapon", "1d4 hoof, 1d8 or by weapon", 4 + 4 + 8),
        ("2 claws, 1 stinger", "1d8 claw, 1d4 + poison sting", 8 + 8 + 4),
        ("1 wolf bite, 1 adder bite", "1d4 adder bite, 1d8 wolf bite", 8 + 4),
        (None, "1d4/1d4/1d8", 4 + 4 + 8),
        (None, "1d4 claw, 1d6 bite", 4 + 6),
        (None, "2 × 1d4, 1d8", 4 + 4 + 8),
        (None, "2 claws (1d4), bite (1d8)", 4 + 4 + 8),
        (None, "2 claws 1-4, bite 1-8", 4 + 4 + 8),
        (None, "1d4x2", 4 + 4),
        ("2 x claw (1d4), 1 x bite (1d6)", None, 4 + 4 + 6),
        ("2 × claw (1d4 + paralysis), 1 × bite (1d6+1)", None, 4 + 4 + 7),
        ("2x claw (1d4) + 1x bite (1d6)", None, 4 + 4 + 6),
        ("2 claws (1d4 each), bite (1d6)", None, 4 + 4 + 6),
        ("claws (2) (1d4), bite (1d6)", None, 4 + 4 + 6),
        ("2 × talon (1), 1 × beak (2)", None, 1 + 1 + 2),
        ("2 claws +3 (1d4+1), bite +1 (1d6)", None, 5 + 5 + 6),
        ("3 (1d4/1d4/1d8)", None, 4 + 4 + 8),
        ("2 claws/1 bite (1d4/1d4/1d8)", None, 4 + 4 + 8),
        ("2 claws, 1 bite", "1d4 claw, 1d6 fangs", 4 + 4 + 6),
        ("2 claws, 1 bite", "1d4x2 claw, 1d6 bite", 4 + 4 + 6),
        ("five bites", "1d6", 5 * 6),
        ("a pair of claws", "1d6", 6 + 6),
        (None, "1d6*2", 6 + 6),
        ("2 claws/1 bite + breath", "1-4/1-4/3-18", 4 + 4 + 18),
        ("2 claws, 1 bite + hug", "1d4/1d6/2d8", 4 + 4 + 6),
        ("2 (1d6)", None, 6 + 6),
        ("1 × weapon (1d6 or by weapon)", None, "1d6"),
        ("Bite +4 (1d6 + 2)", None, "1d6+2"),
        ("1d8", None, "1d8"),
        ("2 or 4 × weapon (1d6)", None, 6 + 6),
        ("2 × claw (1d2), ram: 2 × butt (1d4)", None, 2 + 2 + 4 + 4),
        ("2 claws + 2 hind claws", "1d2 claw, 1d3 hind claw", 2 + 2 + 3 + 3),
        # Dice may be multiplied, but a number of attacks may also be said twice.
        ("1 × bite (1d6 × 10)", None, 60),
        ("1 × bite (1d6 × 3)", None, 18),
        ("2 × claw (1d4), 1 × bite (1d6 × 10)", None, 4 + 4 + 60),
        ("1", "1d6 x 10", 60),
        ("10 tentacles", "1d4 x 10", 40),
        ("2 × claw (1d4 x 2)", None, 4 + 4),
        ("1 ram", "d%", "1d100"),
        ("1 ram", "2d6+1d4+3", 12 + 4 + 3),
        ("2 × ram (2d6+1+1d4)", None, 2 * (13 + 4)),
        ("1 ram", "2d6+1d4 fire", "2d6"),
        ("1 ram", "2d6+1d4/round", "2d6"),
        # What a list, a spanning cell or a lost line break does to the words changes nothing.
        ("– 2 claws, 1 bite –", "1d6 claw, 1d10 bite", 6 + 6 + 10),
        ("1 weapon", "1d8, by weapon", "1d8"),
        ("1 weapon", "by weapon, 1d4", "1d4"),
        ("1 weapon + special", "1d6, by weapon", "1d6"),
        ("2 hooves, 1 weapon", "1d4 hoof, 1d8, by weapon +1", 4 + 4 + 8),
        ("1 weapon or 1 bite", "1d4, by weapon, 1d3 bite", "1d4"),
        ("1 bite or 2 horns or by weapon", "1d6, 1d8, by weapon", "1d6"),
        ("2 claws, 1 biteor 3 quills", "1d4 claw, 1d8 bite, 1d6 quill", 4 + 4 + 8),
        ("1 kick or 1 butt", "1d4 kick2d4 butt", "1d4"),
        ("1 axe", "1d8+1axe", "1d8+1"),
        ("2 <b>claws</b>", "<i>1d4</i>&nbsp;claw", 4 + 4),
        # Of alternatives, the first.
        ("[1 × gore (1d6), 1 × bite] or 1 × weapon (1d6+2)", None, "1d6"),
        ("[1 × gore (1d6), 1 × bite (1d4)] or 1 × weapon (1d6+2)", None, 6 + 4),
        ("1 punch, 1 weapon or 1 trample", "1d6 punch, by weapon, 3d6 trample", "1d6"),
        ("1 tail or 1 tail + bite", "1d6 tail, 1d10 bite", "1d6"),
        ("2 claws or 1 claw and 1 spear", "1d4 claw, 1d6 spear", 4 + 4),
        ("2 bites or 1 bite + poison", "1d10 bite, 1d4 bite + poison", 10 + 10),
        ("1 gaze (2d8), 1 tongue (grab) or 1 kick (1d6)", None, "1d6"),
        ("1 dive or 2 claws + 1 bite", "1d3 claw, 1d4 bite", 3 + 3 + 4),
        ("1 butt or 1 trample", "1d4 butt, 2d8 trample", "1d4"),
        ("1 butt or 1 trample", "1d4, 2d8", "1d4"),
        ("1 butt or 1 trample", "1d4 or 2d8", "1d4"),
        ("1 horn/head butt", "1d4 butt", "1d4"),
        ("1 tongue or 1 bite", "tongue grab or 1d8 bite", "1d8"),
        ("1 breath or 1 bite", "4d6 breath, 1d8 bite", "1d8"),
        ("2 claws, 1 bite or breath, 1 tail", "1d4 claw, 2d6 or breath, 1d8 tail", 4 + 4 + 12 + 8),
        ("2 claws/1 bite or breath/1 tail", "1d4/1d4/2d6 or breath/1d8", 4 + 4 + 12 + 8),
        ("1 bite, 1 sting or 2 talons, 1 sting", "1d8 bite, 1d4 sting, 1d6 talon", 8 + 4),
        ("1 weapon or 2 claws/1 bite", "1d8 or 1d4/1d4/1d6", "1d8"),
        ("1 weapon, or 2 claws, 1 bite", "1d8 weapon, 1d4 claw, 1d6 bite", "1d8"),
        ("3 or 1", "1d3/1d3/1d6 or 1d10", 3 + 3 + 6),
        ("1 to 4 thorns", "1d6", "1d6"),
        ("1d4 thorns", "1d6", "1d6"),
        ("1-4 thorns (1d6)", None, "1d6"),
        ("1d4 × thorn (1d6)", None, "1d6"),
        ("[2 × claw (1d4), 1 × bite (2d8)] or breath", None, 4 + 4 + 16),
        ("1 × gore (1d8) or [2 × claw (1d4), 1 × bite (1d6)]", None, "1d8"),
        ("1 × spear (1d6) or 1 × sling (1d4)", None, "1d6"),
        # What is not a blow adds nothing.
        ("1 bite, 1 breath", "1d6 bite, 3d6 breath", "1d6"),
        ("1 bite, 1 gaze", "1d6/special", "1d6"),
        ("1 bite, 1 gaze", "1d6", "1d6"),
        ("1 touch", "1d4 + 1 point Strength loss", "1d4"),
        ("1 touch", "1d4 + 1 level", "1d4"),
        ("1 touch", "1d4 + 1 pt. CON loss", "1d4"),
        ("1 bite", "1d4 + 2HP/round", "1d4"),
        ("1 bite", "1d4+2/round", "1d4"),
        ("1 bite + hold", "1d4 + hold", "1d4"),
        ("1 fist", "2d6 + 1d6 fire", "2d6"),
        ("2 claws, 1 bite + hug", "1d4/1d4/1d6/2d8", 4 + 4 + 6),
        ("2 claws + 1 hug", "1d4 claw, 2d8 hug", 4 + 4),
        ("1 × bite (1d6), 1 × gaze (petrification)", None, "1d6"),
        ("1 × bite (1d6), 1 × touch (sleep for 2d4 turns)", None, "1d6"),
    ],
)
def test_damage(row, attacks, damage, expected):
    assert row(Attacks=attacks, Damage=damage).damage == expected


@pytest.mark.parametrize(
    ("attacks", "damage", "cause"),
    [
        ("1 touch", "", "gives no dice"),
        ("", "-", "it has no damage"),
        ("1 touch", "Rust", "Damage 'Rust' gives no dice"),
        ("1 touch", "1d4 Strength", "gives no dice"),
        ("1 touch", "Poison 2", "gives no dice"),
        ("1 touch", "stuns for 1d4 rds", "gives no dice"),
        ("1 touch", "ages 1d6 years", "gives no dice"),
        ("1", "1d6 x 3", "does not pair off"),
        ("1 stab", "1d6 per HD", "depends on the monster's size"),
        ("1 bite", "2 x 1d6 bite", "another number of attacks"),
        ("2 claws, 1 bite + hug", "1d6/1d6/2d8", "in two ways"),
        ("0", "1d6", "gives no dice"),
        ("1 weapon", "by weapon +1", "leaves the damage to a weapon"),
        ("2 claws, 1 weapon", "1d4 claw, by weapon", "leaves the damage to a weapon"),
        ("2 claws, 1 bite", "1d4 claw", "no damage for '1 bite'"),
        ("2 claws, 1 bite", "1d4 claw, 3d6 breath", "no damage for '1 bite'"),
        ("2", "1d6 bite 1d4 tail", "several dice"),
        ("1 bite 1 tail", "1d6 bite, 1d4 tail", "runs two attacks together"),
        ("3 (1d4/1d8)", None, "Attacks '3 (1d4/1d8)' does not pair off"),
        ("2 claws, 1 bite", "1d4", "does not pair off"),
        ("3", "1d4/1d8", "does not pair off"),
        ("3 bites", "1d4 rat bite, 1d8 dog bite", "2 kinds of damage"),
        ("2 x claw (1d4), 1 x bite", None, "no damage for '1 x bite'"),
        ("3", None, "gives no dice"),
        ("1", "1d", "not dice"),
        ("2", "1d4/1dx", "not dice"),
        ("1", "1d0", "impossible dice"),
        ("1", "1d4-5", "never comes to 1"),
        ("1", "6-1", "does not rise"),
        ("1", "Jan-06", "is a date"),
        ("1", "1d6 (fire", "bracket"),
        ("1.5", "1d6", "not a number of attacks"),
        ("9999999999", "1d6/1d6", "does not pair off"),
        ("9999999999", "1d6", "more than 100 attacks"),
    ],
)
def test_damage_that_cannot_be_read(row, attacks, damage, cause):
    assert cause in row(Attacks=attacks, Damage=damage).error


@pytest.mark.parametrize(
    ("attacks", "damage", "left_out"),
    [
        ("2 claws, 1 bite", "1d4 claw, 1d6 bite", ()),
        ("1 sting", "1d4 + poison sting", ("poison",)),
        ("1 bite or 1 breath", "1d6 bite, 3d6 breath", ("3d6 breath",)),
        ("1 bite, 1 gaze", "1d6 bite, petrifying gaze", ("petrifying gaze",)),
        ("1 × bite (1d6 + poison) or magic", None, ("poison", "magic")),
        ("1 bite or 1 weapon", "1d3 bite, 1d8 or by weapon", ("1d8 or by weapon",)),
        ("1 maul or 1 hurled log", "2d6 maul or 1d12 log", ("1d12 log",)),
        ("1 adder bite or 1 adder spit", "1d4", ("1 adder spit",)),
        ("1 horn/head butt", "1d4 butt", ()),
        ("up to 4", "1d6", ("all but 1 of 1 to 4",)),
        ("1 per head", "1d6", ("per head",)),
        ("bite +3 (1d6)", None, ("+3",)),
        ("1 wolf bite", "1d8 bite (wolf)", ()),
        ("1 sting per swarm", "1d3", ("per swarm",)),
        ("1 × bite (1d6 + drain (1 level))", None, ("drain (1 level)",)),
        ("1 to 4 thorns", "1d6", ("all but 1 of 1 to 4 thorns",)),
    ],
)
def test_what_is_left_out_is_said(row, attacks, damage, left_out):
    assert row(Attacks=attacks, Damage=damage).left_out == left_out


@pytest.mark.parametrize(
    ("attacks", "damage", "name", "natural"),
    [
        ("2 claws, 1 bite", "1d4/1d6", "claws and bite", True),
        ("1 weapon", "1d6 or by weapon", "weapon", False),
        ("1", "1d6 or by weapon", "weapon", False),
        ("1 battleaxe", "1d8", "battleaxe", False),
        ("1 spike", "1d8", "spike", True),
        ("2 hooves, 1 spear", "1d4/1d6", "hooves and spear", True),
        (None, "1d6", "attack", True),
        (None, "1d6 club", "club", False),
    ],
)
def test_only_arms_can_be_disarmed(row, attacks, damage, name, natural):
    monster = row(Attacks=attacks, Damage=damage)
    assert (monster.weapon, monster.natural) == (name, natural)


@pytest.mark.parametrize(
    ("attacks", "damage", "routine"),
    [
        ("1 bite", "2-8", ("2d4",)),
        ("1 × bite (1d6+1 × 10)", None, ("1d6x10+10",)),
        ("1 ram", "2d6+1d4+3", ("2d6+1d4+3",)),
        ("2 claws, 1 bite + hug", "1d6 bite, 1d3 claw, 2d8 hug", ("1d3", "1d3", "1d6")),
        ("1 × beak (1), 1 × kick (1d4)", None, (1, "1d4")),
        ("1 × claw (1d8), 1 × bite (1d6 × 10)", None, ("1d8", "1d6x10")),
    ],
)
def test_a_routine_has_the_dice_of_each_blow(row, attacks, damage, routine):
    assert row(Attacks=attacks, Damage=damage).routine == routine


@pytest.mark.parametrize(
    ("attacks", "feet"),
    [
        ("1 longbow", 210),
        ("2 short bows", 150),
        ("1 light crossbow", 240),
        ("1 sling or 1 club", 160),
        ("1 weapon (bow)", 150),
        ("1 longbow (70'/140'/200')", 200),
        ("1 sling (range 90)", 90),
        ("1 club or 1 sling", None),
        ("1 weapon (axe or bow)", None),
        ("1 elbow", None),
    ],
)
def test_bows_and_slings_have_a_range(row, attacks, feet):
    monster = row(Attacks=attacks)
    assert monster.range == feet
    assert monster.fields()["weapons"][0].get("range") == feet


WORDS = "1|2|0|1d4|d6|1-6|x|claw|bite|breath|weapon|or|and|+|,|/|(|)|[|]|*|.|-| | | |½|'|hp|٣|each"
cells = st.lists(st.sampled_from(WORDS.split("|")), max_size=9).map("".join)


@settings(
    max_examples=300, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(attacks=cells, damage=cells, other=cells, column=st.sampled_from(["AC", "HD", "HP", "Move"]))
def test_any_cells_give_a_usable_monster_or_a_cause(row, attacks, damage, other, column):
    for read in (row(Attacks=attacks, Damage=damage), row(**{column: other})):
        if isinstance(read, Monster):
            assert read.damage == 0 or parse_dice(read.damage).maximum >= 1
            assert read.hp >= 1
        else:
            assert read.error
