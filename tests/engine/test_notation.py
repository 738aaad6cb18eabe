import pytest

from affray.engine.notation import parse_dice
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
        *[(text, "is not dice") for text in ("", "d", "1-6", "1d6+", "1d6+1d4", "1 0d6", "1d6.5")],
        ("9" * 5000, "is not dice"),
        ("0d6", "from 1 to 100 dice"),
        ("101d6", "from 1 to 100 dice"),
        (0, "faces"),
        (-4, "faces"),
        ("d10001", "faces"),
        ("1d4-4", "maximum"),
        ("1d4+2000000", "maximum"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_not_dice(written, message):
    with pytest.raises(BadInput, match=message):
        parse_dice(written)
