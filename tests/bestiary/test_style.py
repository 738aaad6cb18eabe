import pytest

from affray.bestiary import parse_bestiary
from affray.events.errors import BadInput


def figures(*blocks, style=None):
    text = "\n".join(f"Rat: {block}; HD 1; D 1d3" for block in blocks)
    return [(one.ac, one.speed) for one in parse_bestiary(text, style=style).rows]


@pytest.mark.parametrize(
    ("block", "ac", "speed"),
    [
        ("AC 6; MV 120'; THAC0 19", 13, 40),
        ("AC 10; MV 10'; THAC0 19", 9, 3),
        ("AC -2; MV 90; THAC0 9", 21, 30),
        ("AC 6; MV 12; THAC0 19", 13, 40),
        ('AC 6; MV 9"', 13, 30),
        ('AC 14; MV 9"', 14, 30),
        ("AC 6 [13]; MV 60'", 13, 20),
        ("AC 6; AAC 13; MV 60'", 13, 20),
        ("AC 6 [13]; MV 40'", 13, 40),
        ("AC 6 [13]; MV 9 m", 13, 30),
        ("AC 14; MV 60'", 14, 60),
    ],
)
def test_a_block_shows_its_own_style(block, ac, speed):
    assert figures(block, style=None) == [(ac, speed)]


@pytest.mark.parametrize(("move", "speed"), [("30'", 30), ("90' (30')", 30), ('9"', 30)])
def test_in_the_new_style_bare_feet_are_always_a_rounds(move, speed):
    assert figures(f"AC 6; MV {move}; THAC0 19", style="new") == [(13, speed)]


def test_where_nothing_shows_the_style_the_user_says_it():
    assert figures("AC 6; MV 60'", style=" Old") == [(13, 20)]
    assert figures("AC 6; MV 60'", style="old") == [(13, 20)]
    assert figures("AC 6; MV 60'", style="new") == [(6, 60)]
    assert "give the style as old" in parse_bestiary("Rat: AC 6; HD 1; D 1d3").rows[0].error
    with pytest.raises(BadInput, match="'older' is no style"):
        figures("AC 6", style="older")


def test_a_block_that_shows_none_follows_most_of_its_file():
    old = ["AC 7 [12]; MV 90'"] * 3
    assert figures(*old, "AC 7; MV 240'")[-1] == (12, 80)
    assert figures(*old, "AC 14; MV 60'")[-1] == (14, 60)


def test_a_wide_turn_among_turning_distances_is_no_round():
    others = ["AC 12; MV 40' (10')"] * 3
    assert figures(*others, "AC 12; MV 150' (50')")[-1] == (12, 150)
