"""Fights that a release left in mid-round, in each store, are played on to their end."""

import json

import msgspec
import pytest

import affray
from affray.hosting import GM, Host
from tests.differential import hosted
from tests.differential.test_release import release, run_under  # noqa: F401 (a fixture)
from tests.hosting.tables import Clock
from tests.postgres import DURABLE, store_url

LIMIT = hosted.SECONDS * 1000


@pytest.fixture(params=DURABLE)
def url(request, tmp_path):
    with store_url(request.param, tmp_path) as url:
        yield url


def test_a_store_is_played_on(release, url, tmp_path):  # noqa: F811
    left = json.loads(run_under(release, "tests.differential.hosted", url))
    clock = Clock()
    clock.now = hosted.NOW + 10 * LIMIT
    with Host(url, timer=False, clock=clock) as host:
        host.tick()
        assert [one.fight for one in host.fights()] == sorted(left)
        for fight, was in left.items():
            check_as_it_was_left(host, fight, was, deadline=clock.now + LIMIT)
            while host.view(fight, GM).round < 4:
                hosted.answer(host, fight)
        for _ in range(3):  # the last round is left to the deadlines
            clock.now += LIMIT
            host.tick()
        for fight, was in left.items():
            check_the_end(host, fight, was)
            (tmp_path / f"{fight}.jsonl").write_bytes(b"".join(host.export(fight, GM)))
        assert [(one.fight, one.rounds) for one in host.results()] == [(one, 4) for one in left]
    # Players who have not upgraded can still audit these fights.
    run_under(release, "affray", "audit", *tmp_path.glob("*.jsonl"))


def check_as_it_was_left(host, fight, was, deadline):
    seat, command, reply = was["last"]
    assert msgspec.to_builtins(host.send(fight, seat, command)) == reply
    view = host.view(fight, GM)
    assert [[one.kind, one.actor] for one in view.pending] == was["pending"]
    assert view.deadline == (None if fight == "rolling" else deadline)
    for token, log, receipt in was["kept"]:
        who = host.identify(fight, token)
        assert b"".join(host.export(fight, who)).decode() == log
        assert host.receipt(fight, who) == msgspec.convert(receipt, affray.Receipt)


def check_the_end(host, fight, was):
    whole = host.export(fight, GM)
    for token, log, receipt in was["kept"]:
        who = host.identify(fight, token)
        seen = host.export(fight, who)
        assert affray.audit(seen, receipt=msgspec.convert(receipt, affray.Receipt)).sound
        assert affray.audit(whole, copy=log.encode().splitlines(keepends=True)).sound
        if fight == "hidden":
            text = b"".join(seen).decode()
            assert (hosted.SECRET_NOTE in text) == (who == GM)
            assert (f'"hp":{hosted.SECRET_HP}' in text) == (who in (GM, "max"))
    host.finalize(fight)
