"""A survivor is carried over once."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

import affray
from affray.hosting import GM, export_fight, import_fight
from affray.hosting.calls import Calls
from tests.hosting.tables import refused

ORC = {"id": "orc", "side": "foes", "hp": 5}


def sequel(*take):
    return {"ruleset": "classic", "combatants": [ORC], "carry_over": {"take": take}}


@pytest.fixture(autouse=True)
def first(host):
    party = [{"id": name, "side": "party", "hp": 5} for name in ("ann", "bob")]
    host.create({"ruleset": "classic", "combatants": [*party, ORC]}, fight="first", dice="seed")
    host.send("first", GM, {"type": "gm", "end": True, "winner": "party"})
    host.finalize("first")


def test_twice_only_if_it_is_asked_for(host, other):
    host.create(sequel(), fight="second", carry_over="first")
    with pytest.raises(affray.Refused, match=r"'ann' .* into the fight 'second'"):
        other.create(sequel(), fight="third", carry_over="first")
    other.create(sequel(), fight="third", carry_over="first", carry_over_again=True)
    assert [one.fight for one in host.fights()] == ["first", "second", "third"]


def test_deleting_the_sequel_frees_them_once(host):
    host.delete(host.create(sequel(), carry_over="first").fight)
    host.create(sequel(), carry_over="first")
    with refused("already_carried"):
        host.create(sequel(), carry_over="first")


def test_a_party_may_split(host):
    host.create(sequel("ann"), carry_over="first")
    host.create(sequel("bob"), carry_over="first")
    with refused("already_carried"):
        host.create(sequel("bob"), carry_over="first")


def test_an_imported_copy_has_the_same_survivors(host):
    host.create(sequel(), carry_over="first")
    import_fight(host.store, export_fight(host.store, "first")[0], fight="copy")
    host.send("copy", GM, {"type": "gm", "note": "to change its head"})
    host.finalize("copy")
    with refused("already_carried"):
        host.create(sequel(), carry_over="copy")


def test_one_of_many_racers_gets_them(host, other):
    def race(racer):
        with suppress(affray.Refused):
            racer.create(sequel(), carry_over="first")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(race, [host, other] * 4))
    assert len(host.fights()) == 2


def test_through_stdio(host):
    call, answers = {"op": "create", "scenario": sequel(), "carry_over": "first"}, []
    with closing(Calls(host, answers.append)) as calls:
        for again in False, False, True:
            calls.answer(json.dumps(call | {"carry_over_again": again}).encode())
    codes = [one["error"].code if "error" in one else None for one in answers]
    assert codes == [None, "already_carried", None]
