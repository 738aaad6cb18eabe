import pytest

from affray.events.errors import BadInput

TABLE = """\
Name,AC,HD,Attacks,Damage,Move
Mudling,14 (12),1-1,1 spear,1d6 or by weapon,20' Swim 35'
"Heron, Giant*",15 (m),3,1 beak,1d8,40'
Eel,12,2,1 bite,1d4,30'
Wisp,18,1,1 touch,Confusion,60'
eel,12,4,1 bite,1d8,30'
Newt,11,1,1 bite,1,10'
Newt,11,1,1 bite,1,10'
"""


def test_fields_are_those_of_a_combatant(read):
    assert read(TABLE).fields(" mud LING ", full=False) == {
        "name": "Mudling",
        "hp": 3,
        "ac": 14,
        "cr": 1,
        "speed": 20,
        "weapons": [{"name": "spear", "damage": "1d6", "natural": False}],
    }


@pytest.mark.parametrize("name", ["Heron, Giant*", "heron,giant"])
def test_a_star_is_no_part_of_a_name(read, name):
    assert read(TABLE).fields(name)["name"] == "Heron, Giant"


def test_rows_that_share_a_name_are_taken_by_number(read):
    bestiary = read(TABLE)
    assert [bestiary.fields(name)["cr"] for name in ("Eel #1", "EEL#2")] == [2, 4]
    assert bestiary.references()[2:5] == ["Eel #1", "Wisp", "eel #2"]


def test_a_row_given_twice_needs_no_number(read):
    assert read(TABLE).fields("Newt")["hp"] == 4


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Mudlign", "did you mean 'Mudling'"),
        ("Giant Heron", r"did you mean 'Heron, Giant\*'"),
        ("", "there is no ''"),
        ("Wisp", r"line 5\) cannot be read: Damage 'Confusion' gives no dice"),
        ("Eel", r"'Eel #1' \(line 4, CR 2, 9 hp\), 'eel #2' \(line 6, CR 4, 18 hp\)"),
        ("Eel #3", "2 rows are named 'Eel'"),
        ("Eel #0", "2 rows are named 'Eel'"),
    ],
)
def test_a_name_that_gives_no_monster(read, name, message):
    with pytest.raises(BadInput, match=message):
        read(TABLE).fields(name)


def test_an_override_stands_in_for_a_cell_that_cannot_be_read(read):
    weapons = [{"name": "touch", "damage": 2}]
    fields = read(TABLE).fields("Wisp", {"weapons": weapons, "hp": 9}, full=False)
    assert fields == {"name": "Wisp", "hp": 9, "ac": 18, "cr": 1, "speed": 60, "weapons": weapons}
    with pytest.raises(BadInput, match="Damage 'Confusion'"):
        read(TABLE).fields("Wisp", {"ac": 12, "hp": 9})


@pytest.mark.parametrize(
    ("moves", "speeds"),
    [
        (["9", "12", "15", "6 (fly 18)", "30'"], [30, 40, 50, 20, 30]),
        (["7.5", "9", "12"], [25, 30, 40]),
        (["30", "40", "20", "6", "12"], [30, 40, 20, 6, 12]),
        (["30", "60", "15", "3"], [30, 60, 15, 3]),
    ],
)
def test_bare_moves_that_come_in_threes_are_not_feet(read, moves, speeds):
    rows = [f"Mudling,12,1,1d6,{move}" for move in moves]
    table = read("\n".join(["Name,AC,HD,Damage,Move", *rows]))
    assert [one.speed for one in table.rows] == speeds


def test_a_head_with_a_choice_of_attacks(row):
    read = row(Attacks="2 x claw (1d2), 1 x newt: (bite (2d4) or breath (2d6))", Damage=None)
    assert (read.damage, read.left_out) == (12, ("breath (2d6)",))
