"""A survivor is carried over once."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

import affray
from affray.hosting import GM, Host, export_fight, import_fight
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


def test_a_sequel_that_is_moved_keeps_its_survivors(host):
    host.create(sequel(), fight="second", carry_over="first")
    with Host("memory:", timer=False) as new:
        for fight in "second", "first":
            log, private = export_fight(host.store, fight)
            import_fight(new.store, log, private=private)
        with refused("already_carried"):
            new.create(sequel(), carry_over="first")


def test_the_log_that_is_revealed_to_players_is_the_same_fight(host, tmp_path):
    secret = {"meta": {"plot": "a trap"}}
    combatants = [{"id": "ann", "side": "party", "hp": 5} | secret, ORC]
    host.create({"ruleset": "classic", "combatants": combatants} | secret, fight="cave")
    host.send("cave", GM, {"type": "gm", "end": True, "winner": "party"})
    host.reveal("cave")
    host.create(sequel(), carry_over="cave")
    (log := tmp_path / "cave.jsonl").write_bytes(b"".join(host.export("cave", "party")))
    import_fight(host.store, log, fight="copy")
    host.finalize("copy")
    assert [result.fight for result in host.results()] == ["first", "cave"]
    with refused("already_carried"):
        host.create(sequel(), carry_over="copy")
    with refused("already_carried"):
        host.create(affray.load_scenario(sequel(), carry_over=log))
