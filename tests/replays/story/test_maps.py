import affray
from affray.replays.story.maps import draw_map


def drawn(rows, *combatants):
    scenario = {"ruleset": "classic", "ground": {"rows": rows}, "combatants": list(combatants)}
    return draw_map(affray.Fight.start(scenario).state)


def one(name, side, at, **more):
    return {"id": name, "side": side, "hp": 5, "at": at, **more}


def test_north_is_up_and_the_legend_has_everyone_and_each_mark():
    party = one("ayla", "party", [1, 1]), one("ayr", "party", [0, 0]), one("bo", "party", [0, 0])
    assert drawn(["#.+.", "..~>"], *party, one("orc 2", "foes", [3, 1])) == [
        "  1 ###Ay  + O2",
        "  0 **  .  ~  >",
        "     0  1  2  3",
        "Ar ayr, Ay ayla, Bo bo, O2 orc 2, ** at [0, 0] Ar and Bo, + shut door,",
        "~ rough, > way out",
    ]


def test_a_fight_with_no_map():
    combatants = [one("a", "party", [0, 0]), one("b", "foes", [1, 0])]
    assert (
        draw_map(affray.Fight.start({"ruleset": "classic", "combatants": combatants}).state) == []
    )


def test_of_a_large_map_the_part_where_most_stand_is_drawn():
    near = one("ayla", "party", [400, 300]), one("orc", "foes", [402, 301])
    rows = drawn(["." * 500] * 500, *near, one("scout", "party", [0, 0]))
    assert len(rows) == 24 + 2
    assert "Ay" in next(row for row in rows if row.startswith("300 "))
    assert rows[-1] == "Ay ayla, Or orc, 1 more beyond this part of the map"


def test_a_crowd_goes_by_its_sides_and_a_name_stays_text():
    rows = drawn([".."], one("a", "red\x1b", [0, 0], count=70), one("b", "blue", [1, 0]))
    assert rows == ["  0 Re Bl", "     0  1", r"Bl blue, Re red\x1b"]


def test_an_accented_letter_counts_in_a_label_however_it_is_saved():
    for name in "\u00c5sa", "A\u030asa":
        assert drawn([".."], one(name, "red", [0, 0]), one("bo", "blue", [1, 0]))[0] == "  0 As Bo"
