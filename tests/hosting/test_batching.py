"""`host.aio.send` stores small commands together, and answers each as `send` would."""

import asyncio
from threading import Event

import pytest

import affray
from affray.hosting import GM, Host, StoreUnavailable
from affray.hosting.threads import THREADS

DUEL = {
    "ruleset": "greatswords",
    "combatants": [{"id": side, "side": side, "hp": 999} for side in ("red", "blue")],
}


def declare(side, **more):
    return {"type": "declare", "actor": side, **more}


@pytest.fixture
def host(tmp_path):
    with Host(f"sqlite:{tmp_path}/fights.db", timer=False) as host:
        yield host


def together(host, *sent):
    async def send_all():
        calls = (
            host.aio.send(fight, who, command, token=token) for fight, who, command, token in sent
        )
        return await asyncio.gather(*calls, return_exceptions=True)

    return [getattr(one, "code", None) or one.round for one in asyncio.run(send_all())]


def declared(host, fight):
    with Host(host.store, timer=False) as fresh:
        lines = fresh.export(fight, GM)
    assert lines == host.export(fight, GM)
    assert affray.audit(lines).sound
    return sum(b'"type":"declare"' in line for line in lines)


def test_commands_share_one_write_and_each_gets_its_own_answer(host, monkeypatch):
    fights = [host.create(DUEL).fight for _ in range(7)]
    host.send(fights[1], "blue", declare("blue"))
    host.send(fights[4], "red", declare("red", id="again"))
    with Host(host.store, timer=False) as rival:
        rival.send(fights[5], "blue", declare("blue"))
    writes, append_all = [], host.store.append_all
    monkeypatch.setattr(
        host.store, "append_all", lambda all_: writes.append(all_) or append_all(all_)
    )
    answers = together(
        host,
        (fights[0], "red", declare("red"), None),
        (fights[1], "red", declare("red"), None),
        (fights[2], "red", declare("blue"), None),
        (fights[3], "red", declare("red"), "a revoked token"),
        (fights[4], "red", declare("red", id="again"), None),
        (fights[5], "red", declare("red"), None),
        (fights[6], "red", declare("red", id="twice"), None),
        (fights[6], "red", declare("red", id="twice"), None),
        ("nowhere", "red", declare("red"), None),
    )
    assert answers == [1, 2, "not_yours", "bad_token", 1, 2, 1, 1, "unknown_fight"]
    assert [[fight for fight, *_ in one] for one in writes] == [[fights[n] for n in (0, 1, 5, 6)]]
    assert [declared(host, fight) for fight in fights] == [1, 2, 0, 0, 1, 2, 1]


@pytest.mark.parametrize("lands", [False, True])
def test_a_failed_write_fails_its_whole_batch_and_a_retry_lands_once(host, monkeypatch, lands):
    sent = [(host.create(DUEL).fight, "red", declare("red", id="one"), None) for _ in range(3)]
    append_all = host.store.append_all

    def fail(writes):
        append_all(writes if lands else [])
        raise StoreUnavailable("the connection is lost")

    with monkeypatch.context() as patched:
        patched.setattr(host.store, "append_all", fail)
        assert together(host, *sent) == ["store_unavailable"] * 3
    assert [declared(host, fight) for fight, *_ in sent] == [lands] * 3
    assert together(host, *sent) == [1] * 3
    assert [declared(host, fight) for fight, *_ in sent] == [1] * 3


def test_a_closed_host_says_so(host):
    sent = [(host.create(DUEL).fight, "red", declare("red"), None) for _ in range(2)]
    host.close()
    assert together(host, *sent) == ["store_unavailable"] * 2


def test_a_subclass_sees_every_command(tmp_path):
    class Strict(Host):
        def send(self, fight, who, command, *, token=None):
            raise affray.Refused("banned", "this account may not play")

    with Strict(f"sqlite:{tmp_path}/fights.db") as host:
        assert together(host, (host.create(DUEL).fight, "red", declare("red"), None)) == ["banned"]


def test_one_fights_reads_cannot_take_every_thread(host, monkeypatch):
    slow, other = host.create(DUEL).fight, host.create(DUEL).fight
    freed, read = Event(), host.store.read
    monkeypatch.setattr(
        host.store,
        "read",
        lambda fight, after: (fight != slow or freed.wait()) and read(fight, after),
    )

    async def ask():
        flood = asyncio.gather(*(host.aio.view(slow, GM) for _ in range(2 * THREADS)))
        await asyncio.sleep(0)
        try:
            return await asyncio.wait_for(host.aio.view(other, GM), 30)
        finally:
            freed.set()
            await flood

    assert asyncio.run(ask()).fight == other
