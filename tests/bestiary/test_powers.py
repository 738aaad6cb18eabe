import json

import pytest

from affray.events.errors import BadInput

KINDS = ("death", "wands", "paralysis", "breath", "spells")
TABLE = """\
Name,AC,HD,Attacks,Damage,Morale,Saves,Special
Gaunt,13,2,"2 claws, 1 bite",1d3/1d3/1d6,9,D12 W13 P14 B15 S16,Paralysis; undead
Shade,15 (s),3,1 touch,Energy drain,12,,
Newt,11,1,1 bite,1d2,5,,
Newt,11,1,1 bite,1d2,8,,
"""


def test_the_fields_are_whole_unless_less_is_asked_for(read):
    weapon = {"name": "claws and bite", "damage": 3 + 3 + 6, "natural": True}
    plain = {"name": "Gaunt", "hp": 9, "ac": 13, "cr": 2, "speed": 30, "weapons": [weapon]}
    assert read(TABLE).fields("Gaunt", full=False) == plain
    assert read(TABLE).fields("Gaunt") == plain | {
        "weapons": [weapon | {"damage": ["1d3", "1d3", "1d6"]}],
        "hit_dice": "2",
        "morale": 9,
        "saves": dict(zip(KINDS, (12, 13, 14, 15, 16), strict=True)),
        "tags": ["undead"],
        "abilities": ["paralysis"],
    }


def test_a_monster_that_is_given_a_weapon_keeps_its_powers(read):
    fields = read(TABLE).fields("Shade", {"weapons": [{"name": "touch", "damage": 1}]}, full=True)
    assert fields["abilities"] == ["energy_drain", "silver_or_magic"]


def test_rows_that_differ_only_in_morale_need_a_number_only_in_full(read):
    assert read(TABLE).fields("Newt", full=False)["ac"] == 11
    with pytest.raises(BadInput, match="2 rows are named 'Newt'"):
        read(TABLE).fields("Newt", full=True)


@pytest.mark.parametrize(
    ("cell", "morale", "left_out"),
    [
        ("7", 7, ()),
        ("– 7 (9 by night) –", 7, ("morale (9 by night)",)),
        ("N/A", None, ()),
        ("9 to 12", None, ("morale 9 to 12",)),
        ("1d6+6", None, ("morale 1d6+6",)),
        ("14", None, ("morale 14",)),
        ("10%", None, ("morale 10%",)),
        ("7-Jan", None, ("morale (7-Jan)",)),
    ],
)
def test_morale(row, cell, morale, left_out):
    monster = row(Morale=cell)
    assert (monster.morale, monster.left_out) == (morale, left_out)


def test_saves_in_a_column_each(row):
    monster = row(Death="8", Wands="9", Paralysis="10", Breath="13", Spells="12")
    assert monster.saves == dict(zip(KINDS, (8, 9, 10, 13, 12), strict=True))
    assert (monster.abilities, monster.left_out) == ((), ())


def test_one_save_is_for_all(row):
    assert row(Save="16").saves == {"any": 16}


def test_morale_on_another_scale_is_left_out(read):
    rows = read("Name,AC,HD,Damage,ML\nRat,12,1,1d3,10\nOgre,14,4,2d6,16").rows
    assert [one.morale for one in rows] == [None, None]


@pytest.mark.parametrize(
    ("ac", "cell", "targets"),
    [
        ("12", "D8 W9 P10 B13 S12 (Dwarf 1)", (8, 9, 10, 13, 12)),
        ("12", "spells 9, breath 8, paralysis 7, wands 6, death 5", (5, 6, 7, 8, 9)),
        ("7 [12]", "F3", (12, 13, 14, 15, 16)),
        ("7 [12]", "Fighter: 4", (10, 11, 12, 13, 14)),
        ("7 [12]", "NH", (14, 15, 16, 17, 18)),
        ("12", "Fighter: 1 (as Hit Dice)", (12, 13, 14, 15, 17)),
        ("12", "F3", None),
        ("12", "Fighter: 1 (with Dwarf bonuses)", None),
        ("12", "Fighter: 4 to 8", None),
        ("7 [12]", "F30", None),
        ("7 [12]", "Cleric 2", None),
        ("12", "D12 W13 P14 B15", None),
    ],
)
def test_saves_are_right_or_left_out(row, ac, cell, targets):
    monster = row(AC=ac, Saves=cell)
    assert monster.saves == (targets and dict(zip(KINDS, targets, strict=True)))
    assert monster.left_out == (() if targets else (f"saves {cell.lower()}",))


@pytest.mark.parametrize(
    ("cells", "abilities"),
    [
        ({"Damage": "1d4 + paralysis"}, ["paralysis"]),
        ({"Attacks": "2 claws", "Damage": "1d4 claw, all plus paralysis"}, ["paralysis"]),
        ({"Attacks": "1 bite + poison"}, ["poison"]),
        ({"Damage": "1d6 + energy drain (1 level)"}, ["energy_drain"]),
        ({"Special": "Poison (save or die); regenerates"}, ["poison", "regeneration"]),
        ({"Special": "poison 1d4 a round"}, ["lingering_poison"]),
        ({"Special": "breathes fire"}, ["fire_breath"]),
        ({"Breath weapon": "A cone of fire."}, ["fire_breath"]),
        ({"SD": "silver or magic weapons to hit"}, ["silver_or_magic"]),
        ({"Special": "half damage from edged weapons"}, ["blade_resistance"]),
        ({"Description": "Like a troll, it regenerates."}, ["regeneration"]),
        ({"Special": "only harmed by magic"}, ["only_magic"]),
        ({"AC": "15 (m)"}, ["only_magic"]),
        ({"SD": "+1 or better weapon to hit"}, ["only_magic"]),
        ({"Special": "only silver/magic harms"}, ["silver_or_magic"]),
        ({"Hide": "Only harmed by fire-based attacks."}, ["only_fire"]),
        ({"Hide": "Only harmed by fire or magic, and that does half."}, ["mummy_toughness"]),
        ({"Special": "immune fire/elec"}, ["fire_immunity", "lightning_immunity"]),
        ({"Hide": "Unharmed by gas, or cold."}, ["cold_immunity"]),
        ({"Regeneration": "While it lives, it heals 1 hit point a round."}, ["slow_healing"]),
        ({"Damage": "1d4 + paralysis", "Paralysis": "For 2d4 turns."}, ["crawler_paralysis"]),
        ({"Damage": "1d4 + energy drain (2 levels)"}, ["double_energy_drain"]),
        ({"Damage": "1d4 + poison", "Poison": "Kills in 1 turn."}, ["slow_poison"]),
        ({"Damage": "1d6 + petrification"}, ["petrifying_touch"]),
        # The name is there, but the power is another.
        ({"Attacks": "1 bite or 1 sting", "Damage": "1d6 bite, 1d4 + poison sting"}, []),
        ({"Damage": "1d4 + poison (sleep)"}, []),
        ({"Damage": "1d4 + poison", "Description": "Its poison makes one sick for a day."}, []),
        ({"Damage": "1d4 + blood drain"}, []),
        ({"Special": "Not immune to fire. It isn't immune to normal weapons"}, []),
        ({"Special": "immune to poison, paralysing gaze, no regeneration"}, []),
        ({"Special": "only harmed by cold iron or magic"}, []),
        ({"Special": "+2 or better weapon to hit"}, []),
        ({"Special": "not immune to normal weapons"}, []),
        ({"Special": "immune to all spells except magic missile"}, []),
        ({"Fire immunity": "Unharmed by non-magical fire."}, []),
        ({"Paralysing wail": "All who hear it freeze."}, []),
        ({"Paralyse with terror": "Anyone seeing it must save."}, []),
        ({"Damage": "1d4 + paralysis", "Paralysis": "It lasts 1d4 rounds."}, []),
        ({"Damage": "1d4 + energy drain (1d4 levels)"}, []),
        ({"Regeneration": "It heals 2hp a round."}, []),
        ({"Special": "half damage from blunt weapons"}, []),
        ({"Breath weapon": "A line of fire."}, []),
        ({"Attacks": "1 bite or 1 breath", "Damage": "1d6, 3d6 breath", "SA": "cone of fire"}, []),
        ({"Description": "Unlike a troll, it never regenerates."}, []),
        ({"Poison": "no"}, []),
        ({"Paralysis": "14"}, []),
        ({"Special": "immune to sleep, paralysis, poison"}, []),
        ({"Special": "+2 vs charm, paralysis; poison"}, ["poison"]),
    ],
)
def test_a_power_is_mapped_only_where_it_fits(row, cells, abilities):
    monster = row(**cells)
    assert list(monster.abilities) == abilities
    assert [note for note in monster.notes if "ability" in note] == [
        f"the ability {ability.replace('_', ' ')} is assumed" for ability in abilities
    ]


@pytest.mark.parametrize(
    ("cells", "undead"),
    [
        ({"Type": "Undead"}, True),
        ({"category": "Undead"}, True),
        ({"Special": "undead immunities"}, True),
        ({"Description": "It moans. Like all undead, it fears priests."}, True),
        ({"Special": "turns undead"}, False),
        ({"Description": "It hunts the undead."}, False),
    ],
)
def test_undead_where_the_block_says_so(row, cells, undead):
    assert row(**cells).tags == (("undead",) if undead else ())


@pytest.mark.parametrize(
    ("cells", "poisoned"),
    [
        ({"Attacks": "2 x pincer (1d4), 1 x barb (1d3 + poison)", "Damage": None}, "--x"),
        ({"Attacks": "2 claws, 1 sting", "Damage": "1d4 claw, 1d6 + poison sting"}, "--x"),
        ({"Attacks": "2 claws + poison, 1 bite", "Damage": "1d4/1d4/1d6"}, "xx-"),
        ({"Attacks": "1 bite, 1 sting", "Damage": "1d4/1d6", "SA": "poison sting"}, "-x"),
        ({"Attacks": "1 bite, 1 sting", "Damage": "1d4/1d6", "Poison": "Its bite kills."}, "x-"),
        ({"Attacks": "1 bite, 1 sting", "Damage": "1d4/1d6", "SA": "poison"}, ""),
    ],
)
def test_a_power_goes_to_the_blow_that_has_it(row, cells, poisoned):
    monster = row(**cells)
    assert monster.abilities == ()
    assert monster.blow_abilities == tuple(("poison",) * (mark == "x") for mark in poisoned)


@pytest.mark.parametrize(
    ("cells", "routine", "ability"),
    [
        ({"Attacks": "1 x touch (energy drain)"}, (0,), "energy_drain"),
        ({"Attacks": "3 x feeler (paralysis)"}, (0, 0, 0), "paralysis"),
        ({"Attacks": "3 feelers", "Damage": "paralysis"}, (0, 0, 0), "paralysis"),
        ({"Attacks": "bite (poison)", "Poison": "Sick, at half speed."}, (0,), "sickening_poison"),
    ],
)
def test_a_blow_may_carry_only_a_power(row, cells, routine, ability):
    monster = row(**{"Damage": None} | cells)
    assert (monster.routine, monster.abilities) == (routine, (ability,))


def test_a_harmless_blow_with_no_known_power_is_refused(row):
    assert "no ability fits" in row(Damage=None, Attacks="bite (poison)", Poison="Sleep.").error


def test_a_monster_with_a_head_for_each_hit_die(row):
    heads = "For every 8hp of damage, one head is disabled."
    cells = {"HD": "4 to 9 (8hp per HD)", "Attacks": "4 to 9 x bite (1d8)", "Damage": None}
    monster = row(**cells, Heads=heads)
    assert (monster.hp, monster.routine, monster.abilities) == (32, ("1d8",) * 4, ("hydra_heads",))


def test_a_shared_description_gives_a_power_only_to_the_monster_it_names(read):
    block = {"ac": 12, "hd": 1, "damage": "1d4", "text": "A husk takes half damage from blades."}
    rows = read(json.dumps({"Husk": block, "Grub": block})).rows
    assert [one.abilities for one in rows] == [("blade_resistance",), ()]


def test_every_other_cell_that_bears_on_a_fight_is_listed(row):
    cells = {"Special": "Sings", "Sight": "60'", "Lore": "x" * 61, "Desc": "Wet.", "XP": "9"}
    assert row(**cells).left_out == ("Sings", "Sight: 60'", "Lore", "its description")


def test_a_range_of_sizes_is_read_at_the_first_if_each_size_has_its_figures(row):
    cells = {"AC": "13 to 15", "HD": "2* to 4*", "Attacks": "1 bite", "Damage": "1d4, 1d6, 1d8"}
    monster = row(**cells, XP="2 HD 75; 3 HD 145; 4 HD 240", Saves="Fighter: 2 to 4")
    assert (monster.ac, monster.cr, monster.hp, monster.damage) == (13, 2, 9, "1d4")
    assert monster.saves["death"] == 11
    assert monster.left_out == ("the sizes after the first in Hit Dice 2* to 4*",)
    assert "not one number" in row(**cells).error


@pytest.mark.parametrize(
    "end", ["AL Chaotic. Undead.", "AL C, Undead", "TT B. Undead.", "SV NM. Undead"]
)
def test_what_follows_the_last_field_is_read(read, end):
    block = f"Gaunt: AC 6 [13], HD 2, Att 1 x bite (1d6), THAC0 18, {end}"
    assert read(block, "gaunt.txt").fields("Gaunt", full=True)["tags"] == ["undead"]


def test_one_that_is_said_not_to_be_undead_is_not(read):
    table = "Name,AC,HD,Damage,Description\nShade,12,2,1d4,Shades are not undead.\n"
    assert not read(table).fields("Shade", full=True).get("tags")
