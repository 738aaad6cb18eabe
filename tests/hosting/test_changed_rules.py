"""A plug-in that has changed with no new revision."""

import pytest

import affray
from affray.engine.kit.registry import RULESETS
from affray.hosting import GM, Host
from tests.hosting.tables import attack, play_round, refused

INSTALLED = {}
DUEL = {
    "ruleset": "patched",
    "combatants": [
        {"id": "ayla", "side": "party", "hp": 20},
        {"id": "orc", "side": "raiders", "hp": 20},
    ],
}


class Patched(affray.Ruleset, frozen=True):
    name = "patched"
    revision = 1

    def play_round(self, table):
        for who, _ in table.declared():
            yield from table.take_turn(who, self.strike)

    def strike(self, table, who, target):
        yield from table.wound(target, INSTALLED["damage"], who, "X1")


@pytest.fixture
def fight(host, monkeypatch):
    INSTALLED["damage"] = 5
    monkeypatch.setitem(RULESETS, "patched", {1: Patched})
    fight = host.create(DUEL).fight
    play_round(host, fight)
    return fight


def test_the_fight_can_be_read_and_goes_on_only_under_its_own_rules(host, other, fight, caplog):
    INSTALLED["damage"] = 8
    with pytest.raises(affray.Refused, match="'patched', revision 1, do not give round 1"):
        other.send(fight, "party", attack("ayla"))
    assert "`amount` 5 where the rules give 8" in caplog.text
    assert other.view(fight, GM).combatants["orc"].hp == 15
    assert other.export(fight, GM) == host.export(fight, GM)
    INSTALLED["damage"] = 5
    with Host(host.store, timer=False) as mended:
        assert play_round(mended, fight).round == 3


@pytest.mark.parametrize("method", ["finalize", "reveal"])
def test_it_gives_no_result(host, other, fight, method):
    host.send(fight, GM, {"type": "gm", "end": True, "winner": "party"})
    INSTALLED["damage"] = 8
    with refused("rules_changed"):
        getattr(other, method)(fight)
    assert other.results() == []


def test_no_deadline_adds_to_it(host, other, fight, clock):
    host.send(fight, GM, {"type": "clock", "time_limit": 1})
    lines = host.export(fight, GM)
    INSTALLED["damage"] = 8
    clock.now += 1000
    assert (other.tick(), other.export(fight, GM)) == ([], lines)


def test_what_a_host_with_other_rules_has_added_is_checked_too(host, other, fight):
    other.send(fight, "party", attack("ayla"))
    INSTALLED["damage"] = 8
    other.send(fight, "raiders", attack("orc"))
    INSTALLED["damage"] = 5
    with refused("rules_changed"):
        host.send(fight, "party", attack("ayla"))
