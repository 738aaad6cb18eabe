"""A bot that is slow, `async` or broken delays no command."""

import asyncio
import queue
import threading
import time

import pytest

import affray
from affray.hosting import Host, thinking

HOLD = {"type": "declare", "actor": "ayla", "declaration": {"action": "hold"}}
ATTACK = affray.Declaration(targets=("ayla",))


def orcs_declarations(host):
    events = affray.Fight.resume(host.export("f", affray.hosting.GM)).events
    return [one for one in events if one.type == "declare" and one.actor == "orc"]


def started(host):
    host.create("fighter", fight="f", bots={"raiders": "own"}, dice="seed", seed="s")
    return host


def ticked(host):
    while not host.tick():
        time.sleep(0.01)


def test_a_command_is_answered_while_the_bot_thinks_of_the_fight_as_it_was():
    go, seen = threading.Event(), queue.Queue()

    def slow(view, request):
        assert go.wait(60)
        seen.put(view.me.hp)
        return ATTACK

    with Host("memory:", timer=False, bots={"own": slow}) as host:
        was = affray.replay(started(host).export("f", affray.hosting.GM)).combatants["orc"].hp
        host.send("f", affray.hosting.GM, {"type": "gm", "damage": 1, "target": "orc"})
        assert host.send("f", "party", HOLD).round == 1
        assert (host.tick(), orcs_declarations(host)) == ([], [])
        go.set()
        ticked(host)
        assert orcs_declarations(host)[0].declaration == ATTACK
        assert {was, was - 1} == {seen.get(timeout=60), seen.get(timeout=60)}


def test_a_quick_bot_answers_with_the_command(monkeypatch):
    monkeypatch.setattr(thinking, "QUICK_SECONDS", 60)

    async def quick(view, request):
        return ATTACK

    with Host("memory:", timer=False, bots={"own": quick}) as host:
        assert started(host).send("f", "party", HOLD).round == 2


def test_an_async_bot_runs_on_the_applications_loop(monkeypatch):
    monkeypatch.setattr(thinking, "QUICK_SECONDS", 60)
    loops = []

    async def remote(view, request):
        loops.append(asyncio.get_running_loop())
        return ATTACK

    async def main():
        with Host("memory:", timer=False, bots={"own": remote}) as host:
            await host.aio.create("fighter", bots={"raiders": "own"})
        return [asyncio.get_running_loop()]

    assert asyncio.run(main()) == loops


def test_a_bot_that_never_answers_holds_and_is_not_told_as_late(monkeypatch):
    monkeypatch.setattr(thinking, "LONGEST_SECONDS", 0)
    never = threading.Event()
    with Host("memory:", timer=False, bots={"own": lambda *_: never.wait(60)}) as host:
        (held,) = orcs_declarations(started(host))
    never.set()
    assert (held.by, affray.sentence(held)) == ("bot", "orc holds.")


@pytest.mark.parametrize("stop", [asyncio.CancelledError, SystemExit])
def test_a_bot_that_is_cancelled_or_exits_holds_at_once(monkeypatch, stop):
    monkeypatch.setattr(thinking, "QUICK_SECONDS", 10)

    async def stopped(view, request):
        raise stop

    with Host("memory:", timer=False, bots={"own": stopped}) as host:
        (held,) = orcs_declarations(started(host))
    assert affray.sentence(held) == "orc holds."


def test_a_bot_of_ones_own_can_fall_back_on_sensible(monkeypatch):
    monkeypatch.setattr(thinking, "QUICK_SECONDS", 60)
    with Host("memory:", timer=False, bots={"own": lambda *ask: affray.sensible(*ask)}) as host:
        assert orcs_declarations(started(host))[0].declaration.targets == ("ayla",)
