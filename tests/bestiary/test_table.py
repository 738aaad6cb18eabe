import json

import pytest

from affray.bestiary import read_bestiary
from affray.events.errors import BadInput

TABLE = """\
Name,Armor Class,Hit Dice,No. of Attacks,Damage,Movement
Mudling,14 (12),1-1,1 spear,1d6 or by weapon,20’
"Bête, Marsh",15,3*,"2 claws, 1 bite","1d4 claw, 1d6 bite",40' (10')
"""
SEMICOLONS = """\
name;ac;HD;#AT;DMG;mv
Mudling;14 (12);1-1;1 spear;1d6 or by weapon;20’
Bête, Marsh;15;3*;2 claws, 1 bite;1d4 claw, 1d6 bite;40' (10')
"""
HEADER, FIRST, SECOND = TABLE.splitlines(keepends=True)
READ = [("Mudling", 14, 1, 3, "1d6", 20), ("Bête, Marsh", 15, 3, 13, 14, 40)]

MUDLING = {"ac": 14, "hit_dice": "1-1", "damage": "1d6", "speed": 20.0}
BEAST = {"armorClass": 15, "HD": 3, "attacks": ["2 claws (1d4)", "bite (1d6)"], "move": "40'"}
LISTED = [{"name": "Mudling"} | MUDLING, {"Name": "Bête, Marsh"} | BEAST]
KEYED = {"Mudling": MUDLING, "Bête, Marsh": BEAST}
NESTED = {
    "name": "Bête, Marsh",
    "ac": {"value": 15, "from": "hide"},
    "hp": None,
    "hd": 3,
    "speed": {"swim": 60, "walk": 40},
    "attacks": [{"name": "claw", "count": 2, "damage": "1d4"}, {"name": "bite", "damage": 6}],
}


def figures(bestiary):
    return [(row.name, row.ac, row.cr, row.hp, row.damage, row.speed) for row in bestiary.rows]


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.encode("utf-8-sig"),
        TABLE.encode("cp1252"),
        TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace(',"', ', "'),
        TABLE.replace("Armor Class", " ARMOUR  CLASS (AC) "),
        f"```csv\n{TABLE}```\n",
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        "".join(f"| {line.replace(';', ' | ')} |\n" for line in SEMICOLONS.splitlines()),
        "Monsters, by name, of the fen\n\n" + SEMICOLONS,
        '"The fen,,,\n' + TABLE,
        HEADER + "---,---\n" + FIRST + "\n,,,,,\n# page two\n" + HEADER + SECOND,
        HEADER + FIRST + "\nMove,Damage,HD,AC,Monster\n" + '40,1d8/1d6,3,15,"Bête, Marsh"',
        "".join(f",{line},\n" for line in TABLE.splitlines()),
    ],
)
def test_tables_as_they_are_saved(read, content):
    assert figures(read(content)) == READ


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(LISTED),
        json.dumps(KEYED),
        f"```json\n{json.dumps(KEYED)}\n```\n",
        json.dumps({"title": "The fen", "authors": ["us"], "monsters": LISTED}),
        json.dumps({"name": "The fen", "meta": {"name": "v2"}, "data": {"monsters": KEYED}}),
        json.dumps({"small": LISTED[:1], "large": LISTED[1:]}),
        json.dumps([LISTED[0], NESTED]),
        "\n".join(map(json.dumps, LISTED)),
        json.dumps([line.split(";") for line in SEMICOLONS.splitlines()]),
    ],
)
@pytest.mark.parametrize("name", ["monsters.json", "monsters.txt"])
def test_json_in_its_usual_shapes(read, text, name):
    assert figures(read(text, name)) == READ


def test_json_loses_no_entry(read):
    block = json.dumps(MUDLING)
    rows = read(f'{{"Imp": {block}, "Imp": {block}, "Wisp": {{"ac": 12}}}}', "m.json").rows
    assert [row.name for row in rows] == ["Imp", "Imp", "Wisp"]
    assert "no Hit Dice" in rows[2].error
    rows = read(f'[{block}, 7, {{"name": "Imp", "ac": 12, "ac": 13}}]', "m.json").rows
    assert [row.error for row in rows] == [
        "it has no name; add one",
        "it is not an object with stats",
        "'ac' is given twice; keep one",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Eel, Giant,12,2,1 bite,1d6,30'\n", "7 cells under 6 headings"),
        ("\"Eel,12,2,1 bite,1d6,30'\n", "never closed"),
        ("Undead\n", "a name and no stats"),
        ("Eel,12,2\n", "no damage"),
        ("Eel," + "x" * 200_000 + "\n", "too long"),
    ],
    ids=range(5),
)
def test_a_bad_row_does_not_stop_the_others(read, line, cause):
    first, bad, second = read(HEADER + FIRST + line + SECOND).rows
    assert (first.hp, second.hp) == (3, 13)
    assert cause in bad.error
    assert (bad.place, second.place) == ("line 3", "line 4")


def test_a_cell_may_span_lines(read):
    first, second = read(
        HEADER + 'Eel,12,2,"1 bite\n1 tail","1d6 bite\n1d4 tail",30\n' + FIRST
    ).rows
    assert (first.damage, second.place) == (6 + 4, "line 5")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "m.csv", "the file is empty"),
        (HEADER, "m.csv", "no stat blocks"),
        (FIRST, "m.csv", "there is no header"),
        ("Title\nName,HD,Damage\n", "m.csv", "line 2: the header lacks 'Armor Class'"),
        ("Name,AC,HD,HD,Damage\n", "m.csv", "line 1: 'HD' is given twice"),
        (b"PK\x03\x04\x00\x00\xff", "m.xlsx", "save the sheet as CSV"),
        ('[{"name": }]', "m.json", "line 1, column 11: this is not valid JSON"),
        ("[" * 100_000, "m.json", "nested too deeply"),
        ("[]", "m.json", "no stat blocks"),
        ("7", "m.json", "no stat blocks"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_used(read, content, name, message):
    with pytest.raises(BadInput, match=message) as caught:
        read(content, name)
    assert caught.value.file.endswith(name)


def test_a_missing_file(tmp_path):
    with pytest.raises(BadInput, match="no such file"):
        read_bestiary(tmp_path / "none.csv")
