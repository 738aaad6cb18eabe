from datetime import date
from typing import Any

import pytest

from affray.events.commands import Declaration, Giver
from affray.events.errors import BadInput
from affray.events.lenient import convert, keyed, spelt
from affray.events.limits import Digest, Labels, Name, Place, Stat
from affray.events.sheets import Sheet, Weapon

AYLA = {"id": "ayla", "side": "party", "hp": 12}


@pytest.mark.parametrize(
    ("typed", "kind", "meant"),
    [
        *[(typed, int, 3) for typed in (3, 3.0, "3", " +3 ", "+ 3", "003", "3.0", "３")],
        ("−2", Stat, -2),
        (7, Name, "7"),
        (" Ayla ", Name, " Ayla "),
        (" YES", bool, True),
        ("off", bool, False),
        (" GM ", Giver, "gm"),
        ("no", bool | Stat, False),
        ("1", bool | Stat, 1),
        ("4", int | Name, 4),
        ("1d8", int | Name, "1d8"),
        (None, Place | None, None),
        (["1", -2], Place | None, (1, -2)),
        ("one", tuple[Name, ...], ("one",)),
        (("1", 2), list[int], [1, 2]),
        ({1: 2}, Labels, {"1": "2"}),
        ([1.5], Any, [1.5]),
        ({" Targets": "orc", "ON critical": None}, Declaration, Declaration(targets=("orc",))),
        (AYLA | {"Max HP": "14"}, Sheet, Sheet("ayla", "party", 12, 14)),
        (Weapon("axe", "6"), Weapon, Weapon("axe", 6)),
    ],
)
def test_values_as_people_type_them(typed, kind, meant):
    assert repr(convert(typed, kind)) == repr(meant)


@pytest.mark.parametrize(
    ("typed", "kind", "message"),
    [
        *[(typed, int, "expected a whole number") for typed in (True, 1.5, "1e3", "1.000", "")],
        (float("nan"), int, "expected a whole number"),
        (None, int, "found nothing"),
        ({}, int, "found a table"),
        (2**53, int, "9007199254740992 is out of range"),
        pytest.param(1 << 100_000, int, "this number is out of range", id="huge"),
        pytest.param(1 << 100_000, Name, "put it in quotes", id="huge as text"),
        (10**7, Stat | Name, "out of range"),
        (date(2020, 1, 2), Name, "put it in quotes"),
        (" ", Name, "cannot be empty"),
        ("x" * 201, Name, "limit is 200"),
        ("\ud800", Name, "half of a Unicode character"),
        ("a" * 63 + "\n", Digest, "text that matches"),
        (1, bool, "true or false"),
        (1, Giver, "expected bot or default or gm or seat"),
        ("seet", Giver, "did you mean 'seat'"),
        ([1, 2, 3], Place, "a list of 2, but found a list of 3"),
        ({1: "a", "1": "b"}, Labels, "given twice"),
        (dict.fromkeys(range(1001), ""), Labels, "limit is 1,000"),
        ("ayla", Sheet, "expected a table"),
        ({"id": "ayla"}, Sheet, "'side' is missing"),
        (AYLA | {"HP": 3}, Sheet, "'hp' is given twice"),
        (AYLA | {"sped": 3}, Sheet, "did you mean 'speed'"),
        (Sheet("ayla", "party", -1), Sheet, "hp: -1 is out of range"),
    ],
)
def test_what_does_not_fit_is_explained(typed, kind, message):
    with pytest.raises(BadInput, match=message):
        convert(typed, kind)


def test_an_error_names_its_place_counting_from_one():
    weapons = [{"name": "axe", "damage": 6}, {"name": "bow", "damage": 6, "range": "far"}]
    with pytest.raises(BadInput) as caught:
        convert(AYLA | {"weapons": weapons}, Sheet, "ayla")
    assert caught.value.place == "ayla.weapons.2.range"


def test_a_spelling_is_mended_only_where_one_word_fits():
    assert spelt("Max-HP", ["max_hp", "hp"]) == "max_hp"
    assert spelt("ORC", ["orc", "Orc"]) == "ORC"
    assert keyed({"H P": "1"}, ["hp"]) == {"hp": "1"}
