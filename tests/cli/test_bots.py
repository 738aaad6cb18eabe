import pytest

from affray.cli.bots import read_wish, recast
from affray.events.errors import BadInput

SIDES = {"ayla": "party", "random": "party", "a=b": "raiders"}


@pytest.mark.parametrize(
    ("wish", "meant"),
    [
        ("Party = Random", ("party", "random")),
        ("party", ("party", "")),
        ("Sensible", ("", "sensible")),
        ("all", ("", "")),
        ("ALL=random", ("", "random")),
        ("random", ("random", "")),  # an id comes before a bot's name
        ("a=b", ("a=b", "")),
        ("a=b=random", ("a=b", "random")),
    ],
)
def test_either_half_of_a_wish_will_do(wish, meant):
    assert read_wish(wish, SIDES) == meant


@pytest.mark.parametrize(
    ("wish", "said"),
    [
        ("sensibel", "did you mean 'sensible'"),
        ("alya=random", "no side or combatant 'alya'; did you mean 'ayla'"),
        ("party=clever", "'clever' is not on offer"),
        ("", "choose from 'all', 'party', 'raiders', 'random', 'sensible'"),
    ],
)
def test_a_wish_that_fits_nothing(wish, said):
    with pytest.raises(BadInput, match=said):
        read_wish(wish, SIDES)


def test_a_wish_for_a_side_replaces_those_for_its_members():
    given = {"ayla": "random", "a=b": "random"}
    assert recast(given, SIDES, ["party=sensible"]) == {"a=b": "random", "party": "sensible"}
