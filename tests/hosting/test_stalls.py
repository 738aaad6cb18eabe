"""A fight whose rules take long, however small it looks, holds up no other."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

import affray
from affray.engine.kit.registry import RULESETS
from affray.hosting import GM, Host
from tests.hosting.tables import attack, duel

BEGUN, FREED = Event(), Event()


class Slow(affray.Ruleset, frozen=True):
    name = "slow"
    revision = 1

    def play_round(self, table):
        BEGUN.set()
        assert FREED.wait(60)
        yield from ()


@pytest.fixture
def host(tmp_path, clock, monkeypatch):
    monkeypatch.setitem(RULESETS, "slow", {1: Slow})
    BEGUN.clear()
    FREED.clear()
    with Host(f"sqlite:{tmp_path}/fights.db", clock=clock, timer=False) as host:
        sides = [{"id": "ayla", "side": "party", "hp": 5}, {"id": "orc", "side": "foes", "hp": 5}]
        host.create({"ruleset": "slow", "combatants": sides}, fight="slow", time_limit=1)
        host.send("slow", GM, attack("ayla"))
        for name in "before", "after":
            host.create(duel(), fight=name, time_limit=2)
        yield host
        FREED.set()


def test_a_command(host):
    async def send():
        before, slow, after = (
            asyncio.create_task(host.aio.send(name, GM, attack("orc")))
            for name in ("before", "slow", "after")
        )
        await asyncio.wait_for(asyncio.gather(before, after), 30)
        assert not slow.done()
        FREED.set()
        return await slow

    assert asyncio.run(send()).round == 2


def test_a_deadline(host, clock):
    clock.now += 2000
    with host.subscribe("after", GM) as views, ThreadPoolExecutor() as pool:
        views.get()
        ticked = pool.submit(host.tick)
        assert views.get(30).round == 2
        assert not ticked.done()
        FREED.set()
        assert ticked.result() == ["slow", "after", "before"]


def test_a_preview_does_not_hold_up_even_its_own_fight(host):
    with ThreadPoolExecutor() as pool:
        previewed = pool.submit(host.preview, "slow", GM, attack("orc"))
        assert BEGUN.wait(30)
        assert host.send("slow", GM, attack("ayla")).round == 1
        assert not previewed.done()
        FREED.set()


@pytest.mark.parametrize(("before", "after"), [(0.005, 0.0005), (0.002, 0.002)])
def test_a_host_has_threads_take_short_turns_unless_the_application_has_chosen(before, after):
    was = sys.getswitchinterval()
    sys.setswitchinterval(before)
    try:
        with Host("memory:", timer=False):
            assert sys.getswitchinterval() == pytest.approx(after)
    finally:
        sys.setswitchinterval(was)
