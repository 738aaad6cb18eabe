import pytest

from affray.bestiary import parse_bestiary, read_bestiary
from affray.events.errors import BadInput
from affray.events.limits import MAX_SCENARIO_BYTES

# One monster in every form: AC 13, 2 Hit Dice, 30 ft a round, two claws and a bite, morale 8.
FORMS = {
    "semicolons": 'Mudling: AC 6; MV 9"; HD 2; hp 9; #AT 3; D 1-3/1-3/1-6; ML 8; AL N; XP 20.',
    "in a sentence": 'Mudling (AC 6; MV 9"; HD 2; #AT 3; D 1-3/1-3/1-6; ML 8) sleeps here.',
    "counted": 'Mudling (3): AC 6; MV 9"; HD 2; hp 9 each; #AT 3; D 1-3/1-3/1-6; ML 8',
    "wrapped": 'Mudling: AC 6; MV 9"; HD 2; #AT 3; D 1-3/1-3/\n1-6; AL N;\nML 8',
    "commas": "Mudling - AC 13, HD 2, #At 2 claws, 1 bite, Dam 1d3, 1d6, Mv 30', Ml 8",
    "spaces": "Mudling AC 13 HD 2 MV 30' Att 2 claws (1d3), bite (1d6) ML 8",
    "lower case": "Mudling: ac 13; hd 2; attacks 3; damage 1d3/1d3/1d6; move 30; morale 8",
    "bold": "- **Mudling:** **AC** 6 [13], **HD** 2* (9hp), **Att** 2 × claw (1d3), "
    "1 × bite (1d6), **MV** 90’ (30’), **ML** 8",
    "terse": "**Mudling**: AC6[13],HD2*,2×claw(1d3)+bite(1d6)/rock(2d6),THAC0 18[+1],MV90',F2,"
    "ML8,N,XP20,1d6/2d4,D; swims",
    "name above": "Mudling\nHD 2; AC 6[13]; Atk 2 claws (1d3), bite (1d6); Move 9; Morale 8",
    "labels": "Mudling\nArmor Class: 13\nHit Dice: 2\nNo. of Attacks: 2 claws,\n1 bite\n"
    "Damage: 1d3 claw, 1d6 bite\nMovement: 30'\nMorale: 8\n\nMudlings live in mud.",
    "named": "Name: Mudling\r\nAC:\t13\r\nHD:\t2\r\nDamage:\t1d3/1d3/1d6\r\nMove: 30\r\nML: 8",
    "two columns": "Mudling\nArmor Class: 6    No. Appearing: 1-6\nHit Dice: 2    THAC0: 18\n"
    "Move: 90'    Morale: 8\nAttacks: 3    Treasure Type: D\nDamage: 1-3/1-3/1-6",
    "bullets": "# Fen\n\n## Mudling\n\n*Small beast*\n\n### Stats\n- **Armor Class:** 13\n"
    "- **Hit Dice:** 2\n- **Damage:** 1d3/1d3/1d6\n- **Move:** 30'\n- **Morale:** 8",
    "page": "# Mudling\n\nLumps of living mud\n\n---\n\n| Armour Class | 6 [13] |\n| --- | --- |\n"
    '| Hit Dice | 2 (9hp) |\n| Attacks | 2 × claw (1d3), 1 × [bite](/a_(b) "c") (1d6) |\n'
    "| Movement | 90’ (30’) |\n| Morale | 8 |\n\n- **Attacks:** Never by day.\n"
    "- **King:** AC 2, HD 5, Att 1 × bite (1d8).",
}

PAGE = """\
# Bog folk

- **Hide:** Only harmed by silver or magic.
- **Armour:** Never worn.

## Contents

- [1 Bogle](#Bogle)

## Bogle

| AC | 12 |
|---|---|
| HD | 1 |
| Damage | 1d4 |

### Powers

- Regenerates

## Bog hag

| AC | 14 |
|---|---|
| HD | 3 |
| Damage | 1d8 |

# Heron

| AC | 11 |
|---|---|
| HD | 1 |
| Damage | 1d3 |
"""


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("between", [None, "\n", "\n\n"])
def test_every_form_gives_the_same_monster(text, between):
    names = ["Mudling"] if between is None else ["Mudling", "Newt"]
    pasted = (between or "").join(text.replace("Mudling", name) for name in names)
    rows = parse_bestiary(pasted).rows
    assert [(one.name, one.ac, one.cr, one.hp, one.speed, one.morale) for one in rows] == [
        (name, 13, 2, 9, 30, 8) for name in names
    ]
    assert all((one.damage, one.routine) == (12, ("1d3", "1d3", "1d6")) for one in rows)


def test_a_page_gives_its_introduction_to_the_blocks_below_it():
    assert [(one.name, one.place, one.abilities) for one in parse_bestiary(PAGE).rows] == [
        ("Bogle", "line 10", ("regeneration", "silver_or_magic")),
        ("Bog hag", "line 21", ("silver_or_magic",)),
        ("Heron", "line 28", ()),
    ]


def test_spaces_that_do_not_break_are_spaces():
    assert parse_bestiary(PAGE.replace(" ", "\xa0")).rows == parse_bestiary(PAGE).rows


def test_lines_take_nothing_from_their_heading_but_say_so():
    (newt,) = parse_bestiary("## Wyrms\nHide: only silver or magic\nNewt: AC 12; HD 1; D 1d3").rows
    assert (newt.abilities, newt.left_out) == ((), ("the text under Wyrms",))


def test_words_after_the_figures_are_left_out_and_change_none():
    (mage,) = parse_bestiary("Mage: AC 12; HD 1; hp 3, 5; D 1d4; spells: sleep; damage 3d6").rows
    assert (mage.hp, mage.damage) == (3, "1d4")
    assert mage.left_out == ("hit points 5", "spells: sleep; damage 3d6")


@pytest.mark.parametrize(
    ("attacks", "damage"),
    [("claw(1d3)/claw(1d3)/bite(1d6)", 12), ("club(1d6)/rock(2d6)", "1d6")],
)
def test_a_slash_between_unlabelled_attacks(attacks, damage):
    assert parse_bestiary(f"Ogre: AC12,HD2,{attacks},MV30'").rows[0].damage == damage


def test_a_slash_is_an_or_where_other_lines_join_attacks_with_a_plus():
    crab = "Crab: AC12,HD2,claw(1d3)/bite(1d6),MV30'"
    assert "may mean 'and' or 'or'" in parse_bestiary(crab).rows[0].error
    assert parse_bestiary(f"{crab}\nCat: AC12,HD1,claw(1d2)+bite(1d3)").rows[0].damage == "1d3"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Armor Class: 11\nHit Dice: 1\nDamage: 1d8", "no name"),
        ("Wisp: AC 18; HD 1; MV 50'", "no damage"),
        ("Wisp: comes in two sizes, HD 2 and HD 4", "no Armor Class"),
        ("# Ant\n| AC | 12 | 14 |\n| HD | 1 | 2 |\n| Damage | 1d4 | 1d6 |", "several monsters"),
    ],
)
def test_a_block_that_cannot_be_read_is_kept_with_its_cause(text, cause):
    (row,) = parse_bestiary(text).rows
    assert cause in row.error


def test_a_block_without_a_name_does_not_run_into_the_one_before():
    rat, other = parse_bestiary("Rat\nAC: 12\nHD: 1\nDamage: 1d3\nAC: 15\nHD: 4\nMove: 60'").rows
    assert (rat.speed, other.place) == (30, "line 5")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("Dear diary, no monsters today.", "no stat block"),
        pytest.param("x" * (MAX_SCENARIO_BYTES + 1), "larger than the limit", id="large"),
    ],
)
def test_text_that_is_no_bestiary(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_bestiary(text)


def test_pasted_text_may_be_a_table():
    for text in (
        "\ufeffName\tAC\tHD\tDamage\r\nRat\t12\t1\t1d3",
        '{"Rat": {"ac": 12, "hd": 1, "damage": "1d3"}}',
    ):
        assert parse_bestiary(text).fields("rat")["ac"] == 12


def test_a_folder_is_its_markdown_pages(tmp_path):
    with pytest.raises(BadInput, match="no Markdown page"):
        read_bestiary(tmp_path)
    pages = {"b.md": PAGE, "a.MD": FORMS["page"], "c.md": "\0", "index.md": "# All", "d.txt": PAGE}
    for name, text in pages.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert [one.place for one in read_bestiary(tmp_path).rows] == [
        "a.MD, line 1",
        "b.md, line 10",
        "b.md, line 21",
        "b.md, line 28",
        "c.md",
    ]
