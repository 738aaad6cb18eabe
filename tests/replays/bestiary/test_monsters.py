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
    assert read(TABLE).fields(" mud LING ") == {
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
