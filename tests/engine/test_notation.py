import pytest

from affray.engine.dice.notation import parse_dice, shown
from affray.events.errors import BadInput


@pytest.mark.parametrize(
    ("written", "plain", "maximum"),
    [
        (6, "1d6", 6),
        ("6", "1d6", 6),
        ("+6", "1d6", 6),
        ("d20", "1d20", 20),
        ("1D8", "1d8", 8),
        (" 2 d 4\xa0+  1 ", "2d4+1", 9),
        ("3d6−2", "3d6-2", 16),
        ("1d6 – 1", "1d6-1", 5),
        ("1d6+0", "1d6", 6),
        ("２ｄ６", "2d6", 12),
        ("100d10000", "100d10000", 1_000_000),
    ],
)
def test_dice_as_people_write_them(written, plain, maximum):
    dice = parse_dice(written)
    assert (str(dice), dice.maximum) == (plain, maximum)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        *[(text, "is not dice") for text in ("", "d", "1-6-8", "1d6+", "3+1d4", "1 0d6", "1d6.5")],
        ("9" * 5000, "is not dice"),
        ("0d6", "from 1 to 100 dice"),
        ("101d6", "from 1 to 100 dice"),
        (0, "faces"),
        (-4, "faces"),
        ("d10001", "faces"),
        ("60d6+41d4", "from 1 to 100 dice"),
        ("2d6+1x10", "not clear what"),
        ("1d4+2000000000", "no more than"),
        ("1d4x0", "no more than"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_not_dice(written, message):
    with pytest.raises(BadInput, match=message):
        parse_dice(written)


@pytest.mark.parametrize(
    ("written", "plain", "faces", "total", "maximum"),
    [
        ("2d6 + 1d4 + 3", "2d6+1d4+3", (6, 5, 4), 18, 19),
        ("2d6×10", "2d6x10", (3, 4), 70, 120),
        ("(1d4+1) * 10", "1d4x10+10", (2,), 30, 50),
        ("D%", "1d100", (100,), 100, 100),
        ("1d8 − 1d4", "1d8-1d4", (2, 4), -2, 7),
        ("1d4-10", "1d4-10", (1,), -9, -6),
        ("1d4+2000000", "1d4+2000000", (1,), 2_000_001, 2_000_004),
    ],
)
def test_dice_as_tables_write_them(written, plain, faces, total, maximum):
    dice = parse_dice(written)
    assert (str(dice), shown(dice, faces) + dice.modifier, dice.maximum) == (plain, total, maximum)
    assert parse_dice(plain) == dice
    assert dice.can_show(faces)
    assert not dice.can_show((*faces[:-1], 101))
