"""A seat for each player: changed in mid-fight, given by a scenario, and carried over."""

import pytest

import affray
from affray.hosting import GM, Seat
from tests.hosting.tables import refused

PARTY = [{"id": name, "side": "party", "hp": 5} for name in ("ayla", "bo", "cy")]
ORCS = {"id": "orc", "count": 2, "side": "foes", "hp": 5}
SCENARIO = {"ruleset": "greatswords", "combatants": [*PARTY, ORCS]}


def held(host, fight):
    return {id: who.seat for id, who in host.view(fight, GM).combatants.items()}


def test_a_character_moves_to_another_seat_and_the_links_last(host):
    made = host.create(SCENARIO)
    fight = made.fight
    tokens = host.seat(fight, {"ann": {"combatants": ["ayla", "bo"]}, "max": Seat((), ("cy",))})
    assert host.seat(fight, {"max": {"combatants": ["cy", "bo"]}}) == {}
    assert [*held(host, fight).values()] == ["ann", "max", "max", "foes", "foes"]
    for name, token in (tokens | made.seats).items():
        assert host.identify(fight, token) == name
    with refused("not_yours"):
        host.send(fight, "ann", {"type": "concede", "side": "party"})
    assert host.view(fight, "ann").seats == {}


def test_a_seat_that_is_removed_emptied_or_given_another_side_loses_its_link(host):
    seats = {
        name: {"combatants": [who]} for name, who in zip("abc", ("ayla", "bo", "cy"), strict=True)
    }
    made = host.create(SCENARIO, seats=seats)
    with host.subscribe(made.fight, "a") as views:
        views.get(0)
        tokens = host.seat(made.fight, {"a": None, "c": {"combatants": ["bo", "orc-1"]}})
        with refused("bad_token"):
            views.get(0)
    assert [*host.view(made.fight, GM).seats] == [*tokens] == ["c"]
    for token in made.seats.values():
        with refused("bad_token"):
            host.identify(made.fight, token)


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"nobody": None}, "unknown_seat"),
        ({"ann": {"combatants": ["alya"]}}, "bad_input"),
        ({"a": {"combatants": ["bo"]}, "b": {"combatants": ["bo"]}}, "bad_input"),
    ],
)
def test_a_slip_changes_no_seat(host, changes, code):
    fight = host.create(SCENARIO).fight
    with pytest.raises((affray.Refused, affray.BadInput), match="seat") as raised:
        host.seat(fight, changes)
    assert raised.value.code == code
    assert [*host.view(fight, GM).seats] == ["party", "foes"]


def test_a_scenario_seats_ids_groups_and_sides_and_whoever_is_left_has_its_sides_seat(host):
    made = host.create(SCENARIO | {"seats": {"Ann": "AYLA", "Max": ["orc"]}})
    assert [*held(host, made.fight).values()] == ["Ann", "party", "party", "Max", "Max"]
    assert [*made.seats] == ["Ann", "Max", "party"]
    made = host.create(SCENARIO | {"seats": {"Ann": {"combatants": "bo"}, "Max": "party"}})
    assert [*held(host, made.fight).values()] == ["Max", "Ann", "Max", "foes", "foes"]


@pytest.mark.parametrize(
    ("seats", "words"),
    [
        ({"Ann": "alya"}, "seats.Ann: .* did you mean 'ayla'"),
        ({"Ann": "orc", "Max": "orc-2"}, "seats.Max: .*'orc-2' is in the seat 'Ann' too"),
    ],
)
def test_a_slip_in_a_scenarios_seats_is_told_as_it_is_read(seats, words):
    with pytest.raises(affray.BadInput, match=words):
        affray.load_scenario(SCENARIO | {"seats": seats})


def test_seats_last_through_carry_over_unless_the_sequel_gives_others(host):
    first = host.create(SCENARIO | {"seats": {"Ann": ["ayla", "bo"], "Max": "orc-1"}}).fight
    host.seat(first, {"Zoe": {"combatants": ["cy"]}})
    host.send(first, GM, {"type": "gm", "end": True, "winner": "party"})
    host.finalize(first)
    made = host.create(SCENARIO | {"combatants": [ORCS], "seats": {"Kim": "bo"}}, carry_over=first)
    assert [*held(host, made.fight).values()] == ["Ann", "Kim", "Zoe", "foes", "foes"]
    assert "Max" not in made.seats  # whose orc was another


def test_a_player_whose_character_is_charmed_learns_nothing_of_the_hidden_side(host):
    lure = {"range": 60, "does": [{"effect": "charmed", "rounds": 5}]}
    witch = {"id": "witch", "side": "foes", "hp": 17, "abilities": ["lure"]}
    more = {"packs": ["basic"], "abilities": {"lure": lure}, "seats": {"Ann": "ayla"}}
    scenario = SCENARIO | more | {"combatants": [*PARTY, witch], "hidden": ["foes"]}
    fight = host.create(scenario, dice="seed").fight
    for actor in "ayla", "bo", "cy", "witch":
        declared = {"ability": "lure", "targets": ["ayla"]} if actor == "witch" else {}
        host.send(fight, GM, {"type": "declare", "actor": actor, "declaration": declared})
    assert held(host, fight)["ayla"] == "foes"
    assert host.view(fight, "Ann").combatants["witch"].hp is None
