"""The rules of a map, M1 to M9. Rows are written north first, and the bottom left is [0, 0]."""

import pytest

import affray
from affray.events.consequences import GroundChanged, Judged, Lapsed, Moved, Rolled
from tests.rules.table import (
    BOW,
    SPEAR,
    Played,
    attack,
    ayla,
    bo,
    classic,
    combatant,
    greatswords,
    move,
    orc,
    rat,
    refused,
    retreat,
    steps,
)

every = pytest.mark.parametrize("play", [greatswords, steps, classic], ids=lambda one: one.name)
ROOMS = "...#... ...+... ...#..."
DOORWAY = "...#... .../... ...#..."
LEDGE = " ######## ........"  # a place apart, for those who only keep a fight going


def start(play, rows, *roster, per_square=None, **rules):
    ground = {"rows": rows.split(), "per_square": per_square}
    return play.start(list(roster), ground=ground, **rules)


def played(fight, face=10, **declarations):
    """One round, in which every die shows `face` or its most, and each choice is the default."""
    number = fight.state.round
    while not fight.over and fight.state.round == number:
        request = fight.pending[0]
        if request.kind == "declare":
            fight.declare(request.actor, **declarations.get(request.actor, {}))
        elif request.kind == "roll":
            fight.roll(request.actor, [min(face, int(request.dice.partition("d")[2]))])
        else:
            fight.choose(request.actor, request.default)
    assert affray.audit(fight.lines).sound
    return Played(fight)


def lapses(result):
    return [(lapsed.who, lapsed.what, lapsed.why) for lapsed in result.events(Lapsed)]


def trail(result, who):
    moves = [one for one in result.events(Moved) if one.who == who and one.steps]
    return [square for one in moves for square in one.path or [one.to]]


def door(action, x, y):
    return {"action": action, "to": [x, y]}


# M1 The map


@pytest.mark.parametrize(
    "rows",
    [
        "\n    ..#\n    .+.  \n",
        "..#\r\n.+.\r\n",
        ["..# ", "\t.+.", ""],
        ["..#\xa0\n.+."],
    ],
)
def test_rows_as_people_type_them_give_the_same_log(rows):
    typed, clean = (
        greatswords.start([ayla(0, 0), orc(2, 0)], ground={"rows": one})
        for one in (rows, ["..#", ".+."])
    )
    assert typed.lines == clean.lines
    assert (clean.state.start.format, clean.state.map.mark((2, 1))) == (3, "#")


@pytest.mark.parametrize(
    ("rows", "at", "words"),
    [
        (["...", ".."], (2, 1), "row 2, column 3: this row has 2 squares, and row 1 has 3"),
        (["...", ".?."], (2, 1), "row 2, column 2: '?' is no mark"),
        (["...", "", "..."], (2, 0), "row 2, column 1"),
        (["..#", "..."], (2, 1), "[2, 1] (row 1, column 3) is a wall; move 'orc'"),
        (["...", "..+"], (2, 0), "[2, 0] (row 2, column 3) is a shut door"),
        (["...", "..."], (3, 0), "off the map, which runs from [0, 0] to [2, 1]"),
        (["...", "..."], (), "'orc' has no `at`"),
        ([], (2, 0), "one row or more"),
        (["." * 501], (2, 0), "the limit is 500 by 500"),
        (["..."] * 501, (2, 0), "the limit is 500 by 500"),
    ],
)
def test_a_bad_map_is_refused_with_the_place(rows, at, words):
    with pytest.raises(affray.BadInput) as error:
        greatswords.start([ayla(0, 0), orc(*at)], ground={"rows": rows})
    assert words in str(error.value)


def test_a_fight_with_no_map_says_nothing_of_one():
    fight = greatswords.start([ayla(), orc()])
    assert "ground" not in fight.state.start.rules
    assert "open" not in fight.pending[0].menu.actions
    with refused("unknown_option"):
        fight.declare("ayla", **door("open", 1, 1))
    with refused("bad_act"):
        fight.gm(open=[1, 1])


def test_the_largest_map_is_crossed_by_its_one_gap():
    rows = ["." * 500] * 249 + ["#" * 499 + "."] + ["." * 500] * 250
    fight = steps.start([ayla(0, 0), orc(0, 499)], ground={"rows": rows})
    assert played(fight, ayla=attack("orc")).at["ayla"] == [6, 6]


# M2 Room


@every
def test_three_can_strike_one_in_a_doorway_and_the_rest_queue(play):
    mob = [combatant(f"g{n}", "foes", 0, 1) for n in range(6)]
    fight = start(play, DOORWAY, ayla(3, 1, hp=99), *mob, per_square=1)
    result = played(fight, **{one["id"]: attack("ayla") for one in mob})
    squares = [tuple(result.at[one["id"]]) for one in mob]
    assert len(set(squares)) == 6
    assert {at for at in squares if at[0] >= 2} == {(2, 0), (2, 1), (2, 2)}
    assert sum(why == "queued" for _, _, why in lapses(result)) == 3


def test_friends_past_the_limit_start_on_the_nearest_free_squares():
    mob = [combatant(f"g{n}", "foes", 2, 0) for n in range(3)]
    fight = start(greatswords, "......", *mob, ayla(3, 0), rat(1, 0), per_square=2)
    assert [one.at[0] for one in fight.state.start.roster] == [2, 2, 1, 3, 1]
    with pytest.raises(affray.BadInput, match=r"no room for 'g2'.*row 1, column 3"):
        start(greatswords, "#.....", *mob, ayla(3, 0), per_square=1)


@every
def test_a_walker_passes_through_friends_and_over_the_fallen(play):
    fight = start(play, "." * 9, ayla(0, 0), bo(1, 0), rat(3, 0), orc(8, 0), per_square=1)
    fight.gm(target="rat", damage=20)
    assert trail(played(fight, ayla=move(3, 0)), "ayla") == [(1, 0), (2, 0), (3, 0)]


@every
def test_a_walker_stops_short_of_a_full_square(play):
    fight = start(play, "." * 12, ayla(0, 0), bo(6, 0), orc(11, 0), per_square=1)
    result = played(fight, ayla=move(8, 0))
    assert (result.at["ayla"], lapses(result)) == ([5, 0], [("ayla", "walk", "queued")])


def test_one_who_is_healed_under_another_stands_up_beside_it():
    fight = start(steps, "....", ayla(0, 0), bo(1, 0), orc(3, 0), per_square=1)
    fight.gm(target="bo", damage=20)
    fight.gm(target="orc", place=[1, 0])
    fight.gm(target="bo", heal=5)
    result = Played(fight)
    assert (result.at["bo"], result.status["bo"]) == ([2, 0], "standing")


# M3 Paths


@every
def test_a_walker_goes_round_a_wall_without_cutting_its_corners(play):
    fight = start(play, "...#. .#.#. .#.#.", ayla(0, 0), orc(4, 0))
    path = [(0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0)]
    assert trail(played(fight, ayla=move(2, 0)), "ayla") == path


def test_of_two_equal_ways_the_northern_is_taken():
    fight = start(steps, "...#. .#.#. ...#.", ayla(0, 1), orc(4, 0))
    assert trail(played(fight, ayla=move(2, 1)), "ayla") == [(0, 2), (1, 2), (2, 2), (2, 1)]


@every
def test_rough_ground_costs_double(play):
    fight = start(play, ".~~.=..." + LEDGE, ayla(0, 2), orc(0, 0))
    result = played(fight, ayla=move(7, 2))
    assert result.at["ayla"] == [3, 2]
    assert sum(one.cost or one.steps for one in result.events(Moved)) == 5


def test_the_slowest_can_still_enter_rough_ground():
    fight = start(steps, ".~~.....", ayla(0, 0, speed=5), orc(7, 0))
    assert played(fight, ayla=move(3, 0)).at["ayla"] == [1, 0]


@every
def test_one_with_no_path_stays_and_says_so(play):
    result = played(start(play, ROOMS, ayla(0, 1), orc(6, 1)), ayla=attack("orc"))
    assert result.at["ayla"] == [0, 1]
    assert lapses(result) == [("ayla", "walk", "no_path"), ("ayla", "attack", "too_far")]


@every
def test_an_enemy_in_the_only_door_is_walked_up_to(play):
    result = played(start(play, DOORWAY, ayla(0, 1), rat(3, 1), orc(6, 1)), ayla=attack("orc"))
    assert (result.at["ayla"], lapses(result)[0]) == ([2, 1], ("ayla", "walk", "blocked"))


def test_a_door_that_an_enemy_holds_is_gone_round():
    rows = "..../.... ....#.... ....#.... ....#.... ..../...."
    fight = start(steps, rows, ayla(0, 0, speed=60), rat(4, 0), orc(8, 0))
    assert (4, 4) in trail(played(fight, ayla=attack("orc")), "ayla")


def test_two_who_seek_each_other_round_a_pillar_meet():
    fight = start(greatswords, "..... .###. .###. .###. .....", ayla(0, 0), orc(4, 4))
    assert played(fight, ayla=attack("orc"), orc=attack("ayla")).rollers == ["ayla", "orc"]


def test_a_move_into_a_wall_or_off_the_map_is_refused():
    fight = start(steps, ROOMS, ayla(0, 1), orc(6, 1))
    for square in ((3, 0), (7, 0), (0, -1)):
        with refused("bad_target"):
            fight.declare("ayla", **move(*square))


# M4 Clear lines, and M5 Cover


@every
@pytest.mark.parametrize("weapon", [BOW, SPEAR], ids=["bow", "spear"])
def test_nothing_strikes_through_a_shut_door(play, weapon):
    fight = start(play, ROOMS, ayla(2, 1, weapons=[weapon]), orc(4, 1))
    assert fight.pending[0].menu.in_reach == ()
    assert ("ayla", "attack", "no_line") in lapses(played(fight, ayla=attack("orc")))
    fight.gm(open=[3, 1])
    assert fight.pending[0].menu.in_reach == ("orc",)


def test_nobody_is_in_melee_through_the_crack_between_two_walls():
    fight = start(steps, "#. .# .#", ayla(0, 1), orc(1, 2))
    assert played(fight, ayla=move(0, 0)).at["ayla"] == [0, 0]


@every
def test_a_spear_strikes_past_a_friend(play):
    fight = start(play, "....", ayla(0, 0, weapons=[SPEAR]), bo(2, 0), orc(3, 0), per_square=1)
    result = played(fight, ayla=attack("orc"))
    assert result.at["ayla"] == [1, 0]
    assert any((roll.who, roll.against) == ("ayla", "orc") for roll in result.events(Rolled))


@every
def test_an_archer_walks_only_until_it_has_a_line(play):
    fight = start(play, ".##### .##### ......", ayla(0, 2, weapons=[BOW]), orc(5, 0))
    result = played(fight, ayla=attack("orc"))
    assert (result.at["ayla"], lapses(result)) == ([0, 0], [])


@every
@pytest.mark.parametrize(
    ("row", "weapon", "covered"),
    [("...=.", BOW, True), ("....=", BOW, True), (".=...", BOW, False), ("...=.", SPEAR, False)],
)
def test_cover_helps_one_in_or_behind_it_against_missiles(play, row, weapon, covered):
    result = played(start(play, row, ayla(0, 0, weapons=[weapon]), orc(4, 0)), ayla=attack("orc"))
    sums = [one.armor for one in result.events(Judged)]
    sums += [one.needs + one.terms for one in result.events(Rolled)]
    assert sum(terms.count(("cover", 2, "M5")) for terms in sums) == covered


BLAST = {"blast": {"range": 60, "area": {"burst": 15}, "whom": "enemies", "does": [{"damage": 3}]}}


@every
def test_a_burst_stops_at_walls(play):
    roster = ayla(0, 1, abilities=["blast"]), rat(2, 2), orc(4, 1)
    fight = start(play, ROOMS, *roster, abilities=BLAST)
    result = played(fight, ayla={"ability": "blast", "to": [2, 1]})
    assert (result.hp["rat"], result.hp["orc"]) == (17, 20)
    result = played(fight, ayla={"ability": "blast", "to": [3, 1]})  # at the door itself
    assert (result.hp["rat"], result.hp["orc"]) == (14, 20)
    result = played(fight, ayla={"ability": "blast", "targets": ["orc"]})
    assert (result.hp["rat"], result.hp["orc"]) == (14, 20)


# M6 Doors


@every
def test_a_door_is_walked_to_and_opened_and_shut(play):
    fight = start(play, ROOMS, ayla(0, 1), orc(6, 1))
    assert fight.pending[0].menu.doors == {"open": ((3, 1),)}
    with refused("bad_target"):
        fight.declare("ayla", **door("shut", 3, 1))
    assert played(fight, ayla=door("open", 3, 1)).at["ayla"] == [2, 1]
    assert "shut" in fight.pending[0].menu.actions
    assert played(fight, ayla=door("shut", 3, 1)).events(GroundChanged) == [
        GroundChanged((3, 1), "+", "/", "M6", "ayla"),
        GroundChanged((3, 1), "/", "+", "M6", "ayla"),
    ]


@every
def test_a_door_does_not_shut_on_one_who_stands_but_moves_a_body(play):
    fight = start(play, DOORWAY, ayla(4, 1), rat(3, 1), orc(0, 0))
    assert lapses(played(fight, ayla=door("shut", 3, 1))) == [("ayla", "shut", "occupied")]
    fight.gm(target="rat", damage=20)
    assert played(fight, ayla=door("shut", 3, 1)).at["rat"] == [2, 1]
    assert fight.state.map.mark((3, 1)) == "+"


# M7 Flight


@every
def test_a_runner_has_fled_only_at_a_way_out(play):
    fight = start(play, ">" + "." * 11, ayla(8, 0), orc(11, 0))
    result = played(fight, ayla=retreat())
    assert (result.at["ayla"], result.status["ayla"]) == ([2, 0], "standing")
    result = played(fight, ayla=retreat())
    assert (result.at["ayla"], result.status["ayla"], result.end[1]) == ([0, 0], "fled", "foes")


@every
@pytest.mark.parametrize("row", ["......", ">+....", ".....>"])
def test_with_no_way_out_a_runner_cowers(play, row):
    result = played(start(play, row, ayla(2, 0), orc(4, 0)), ayla=retreat())
    assert (result.at["ayla"], lapses(result)) == ([2, 0], [("ayla", "retreat", "no_way_out")])


@every
def test_one_who_must_flee_heads_out_past_a_friend_on_the_way_out(play):
    roster = ayla(3, 0, conditions={"afraid": 3}), bo(0, 0), orc(6, 0)
    fight = start(play, ">......", *roster, per_square=1, effects={"afraid": {"flees": True}})
    assert played(fight).status["ayla"] == "fled"


def test_a_run_from_melee_turns_the_corner_and_is_followed():
    rows = ">...... ######. ######. ######."
    result = played(start(greatswords, rows, ayla(6, 1), orc(6, 0)), ayla=retreat())
    assert (result.at["ayla"], result.at["orc"]) == ([2, 3], [3, 3])


def test_a_run_with_no_way_out_ends_at_the_wall():
    fight = start(greatswords, ".....", ayla(2, 0), orc(3, 0, speed=20))
    assert played(fight, ayla=retreat()).at["ayla"] == [0, 0]


@pytest.mark.parametrize(
    ("way", "revision", "x", "status"),
    [("w", 2, 0, "standing"), ("e", 2, 8, "fled"), ("w", 1, 8, "fled")],
)
def test_a_flight_goes_the_way_that_was_declared(way, revision, x, status):
    rows = "........>. .......... .........."
    fight = start(greatswords, rows, ayla(4, 2), orc(6, 0), common_revision=revision)
    result = played(fight, ayla=retreat(direction=way))
    assert (result.at["ayla"], result.status["ayla"]) == ([x, 2], status)


# M8 Pushes


def test_nobody_is_forced_into_a_wall_round_a_corner_or_onto_a_full_square():
    roster = ayla(2, 1, cr=5), orc(3, 1), rat(4, 1)
    result = played(
        start(greatswords, DOORWAY, *roster, per_square=1), ayla=attack("orc", force=True)
    )
    assert (result.choices, result.at["orc"]) == ([], [3, 1])
    result = played(start(greatswords, DOORWAY, *roster), ayla=attack("orc", force=True))
    assert (result.choices, result.at["orc"]) == ([("ayla", {"e", "none"}, "e")], [4, 1])


def test_closing_needs_a_free_square():
    roster = ayla(0, 0, attack=15), bo(1, 0), orc(2, 0, weapons=[SPEAR])
    for limit, at in ((1, [0, 0]), (2, [1, 0])):
        fight = start(steps, "...", *roster, per_square=limit)
        assert played(fight, ayla=attack("orc", goals=["close"])).at["ayla"] == at


@pytest.fixture
def shoving(monkeypatch):
    class Shoving(affray.Ruleset, frozen=True):
        name, revision = "shoving", 1

        def play_round(self, table):
            first, second = (who for who, _ in table.declared())
            yield from table.push(second, first, 5, "X1")
            yield Moved(first.id, "force", first.at, (4, 0), 4, "X2")

    monkeypatch.setitem(affray.engine.kit.registry.RULESETS, "shoving", {1: Shoving})
    return type(steps)("shoving")


def test_a_plug_in_moves_nobody_into_a_wall(shoving):
    result = played(start(shoving, "..~.#.", ayla(0, 0), orc(1, 0)))
    assert result.at == {"ayla": [0, 0], "orc": [3, 0]}


@pytest.mark.parametrize(
    ("gait", "path", "revision", "end"),
    [
        ("walk", (), 2, [0, 0]),
        ("walk", ((1, 0), (2, 0)), 2, [0, 0]),
        ("walk", ((0, 1), (1, 1), (2, 1), (2, 0)), 2, [2, 0]),
        ("place", (), 2, [2, 0]),
        ("walk", (), 1, [2, 0]),
    ],
)
def test_a_plug_in_moves_nobody_through_a_wall(monkeypatch, gait, path, revision, end):
    class Dashing(affray.Ruleset, frozen=True):
        name, revision = "dashing", 1

        def play_round(self, table):
            yield Moved("ayla", gait, (0, 0), (2, 0), 4, "X1", path=path)

    monkeypatch.setitem(affray.engine.kit.registry.RULESETS, "dashing", {1: Dashing})
    roster = ayla(0, 0), orc(4, 0)
    fight = start(type(steps)("dashing"), "..... .#...", *roster, common_revision=revision)
    assert played(fight).at["ayla"] == end


# M9 The GM


def test_the_gm_changes_squares_and_a_rewind_puts_them_back():
    fight = start(steps, ROOMS, ayla(0, 1), orc(6, 1))
    fight.gm(open=[3, 1])
    played(fight)
    fight.gm(square=[1, 1], mark="Way out")
    fight.gm(square=[3, 0], mark="~")
    assert fight.state.map.rows == ("...#...", ".>./...", "...~...")
    fight.gm(rewind=2)
    assert fight.state.map.rows == tuple(DOORWAY.split())
    fight.gm(rewind=1)
    assert affray.replay(fight.lines).map.rows == tuple(ROOMS.split())
    assert affray.audit(fight.lines).sound


@pytest.mark.parametrize(
    "act",
    [
        {"square": [0, 1], "mark": "wall"},
        {"square": [0, 1], "mark": "+"},
        {"square": [1, 1], "mark": "lava"},
        {"square": [1, 1]},
        {"square": [7, 1], "mark": "."},
        {"open": [3, 0]},
        {"shut": [3, 1]},
        {"target": "ayla", "place": [3, 0]},
        {"target": "ayla", "place": [6, 1]},
        {"add": bo(3, 1)},
        {"add": bo(6, 1)},
        {"add": combatant("wolf", "wild")},
    ],
)
def test_the_gm_is_held_to_the_map(act):
    with refused("bad_act"):
        start(steps, ROOMS, ayla(0, 1), orc(6, 1)).gm(**act)


def test_those_whom_the_gm_places_adds_or_brings_back_are_given_room():
    fight = start(steps, "." * 9, ayla(0, 0), bo(1, 0), orc(8, 0), per_square=1)
    fight.gm(target="party", place=[4, 0])
    fight.gm(add=combatant("cat", "party", 4, 0))
    assert [Played(fight).at[who][0] for who in ("ayla", "bo", "cat")] == [4, 3, 5]
    fight.gm(target="bo", remove=True)
    fight.gm(square=[3, 0], mark="#")
    fight.gm(target="bo", bring_back=True)
    assert Played(fight).at["bo"] == [2, 0]
