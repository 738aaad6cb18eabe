"""A store that has lost its last entries, as a standby that was behind has."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

import affray
from affray.hosting import GM, Host
from tests.hosting.tables import attack, logged, play_round, refused


@pytest.fixture
def host(clock, tmp_path):
    with Host(f"sqlite:{tmp_path}/fights.db?shared=true", clock=clock, timer=False) as host:
        yield host


@pytest.fixture
def lose(host, fight, tmp_path):
    def lose(count):
        version = host.store.versions([fight])[fight] - count
        with closing(sqlite3.connect(tmp_path / "fights.db")) as db, db:
            db.execute("DELETE FROM entries WHERE version > ?", [version])
            db.execute("UPDATE fights SET version = ?", [version])

    return lose


@pytest.mark.parametrize("is_awaited", [False, True])
def test_a_command_is_decided_again_on_what_the_store_has(host, other, fight, lose, is_awaited):
    host.send(fight, "party", attack("ayla", id="lost"))
    lose(1)
    other.send(fight, "party", attack("ayla", id="kept"))
    last = fight, "raiders", attack("orc", id="last")
    assert (asyncio.run(host.aio.send(*last)) if is_awaited else host.send(*last)).round == 2
    assert [one.id for one in logged(other, fight, "declare")] == ["kept", "last"]
    assert affray.audit(other.export(fight, GM)).sound


def test_a_retry_of_a_lost_command_lands_again(host, other, fight, lose):
    host.send(fight, "party", attack("ayla", id="one"))
    lose(1)
    host.send(fight, "party", attack("ayla", id="one"))
    assert [one.id for one in logged(other, fight, "declare")] == ["one"]


def test_views_and_receipts_have_nothing_that_is_lost(host, fight, lose):
    before = host.view(fight, GM), host.receipt(fight, GM)
    play_round(host, fight)
    lose(2)
    assert (host.view(fight, GM), host.receipt(fight, GM)) == before


def test_a_lost_token_is_refused_though_the_log_is_the_same(host, other, fight, lose):
    token = host.invite(fight, "party")
    lose(1)
    other.invite(fight, "party")
    with refused("bad_token"):
        host.send(fight, "party", attack("ayla"), token=token)


def test_a_subscription_starts_again_and_goes_on(host, lose, fight):
    with host.subscribe(fight, GM) as views:
        play_round(host, fight)
        assert views.get(0).round == 2
        lose(2)
        host.send(fight, "party", attack("ayla"))
        view = views.get(0)
        assert (view.round, view.events[0].line) == (1, 1)
        host.send(fight, "raiders", attack("orc"))
        assert views.get(0).events[0].line == view.position + 1
