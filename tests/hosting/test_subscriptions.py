import asyncio
import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from affray.hosting import GM, SPECTATOR, Host
from tests.hosting.tables import attack, duel, play_round, refused
from tests.postgres import SHARED, store_url

PATIENCE = 30


def lines(*views):
    return [told.line for view in views for told in view.events]


def test_one_that_lags_gets_every_event_once_and_can_resume(host, fight):
    subscription = host.subscribe(fight, "party")
    first = subscription.get()
    assert subscription.get(0.01) is None
    for _ in range(3):
        play_round(host, fight)
    second = subscription.get(0)
    assert (second.round, subscription.get(0)) == (4, None)
    assert lines(first, second) == [*range(1, len(host.export(fight, GM)) + 1)]
    assert host.subscribe(fight, "party", first.position).get() == second


def test_it_reads_on_through_a_long_log(host, fight, monkeypatch):
    monkeypatch.setattr("affray.hosting.views.PAGE", 3)
    play_round(host, fight)
    subscription = host.subscribe(fight, GM)
    views = iter(lambda: subscription.get(0), None)
    assert lines(*views) == [*range(1, len(host.export(fight, GM)) + 1)]


def test_a_replaced_declaration_is_no_news_to_the_other_side(host, fight):
    own, opposed = (host.subscribe(fight, seat) for seat in ("party", "raiders"))
    host.send(fight, "party", attack("ayla"))
    own.get(), opposed.get()
    host.send(fight, "party", {"type": "declare", "actor": "ayla"})
    assert (own.get(0).declarations["ayla"].targets, opposed.get(0)) == ((), None)


@pytest.mark.parametrize("kind", SHARED)
def test_it_hears_of_another_hosts_commands(kind, tmp_path):
    with store_url(kind, tmp_path) as url, Host(url) as one, Host(url) as another:
        fight = one.create(duel()).fight
        subscription = another.subscribe(fight, SPECTATOR)
        subscription.get()
        one.send(fight, "party", attack("ayla"))
        assert subscription.get(PATIENCE).combatants["ayla"].declared


def test_callbacks_that_fail_hang_or_command_harm_nobody(host, fight, caplog):
    release, failures, rounds = threading.Event(), queue.Queue(), queue.Queue()

    def failing(view):
        failures.put(view.round)
        raise ZeroDivisionError

    def commanding(view):
        if view.yours and view.round < 3:
            host.send(fight, "raiders", attack("orc", request=view.request))

    host.subscribe(fight, SPECTATOR, callback=failing)
    host.subscribe(fight, SPECTATOR, callback=lambda view: release.wait())
    host.subscribe(fight, "raiders", callback=commanding)
    host.subscribe(fight, SPECTATOR, callback=lambda view: rounds.put(view.round))
    failures.get(timeout=PATIENCE)
    for number in 1, 2:
        host.send(fight, "party", attack("ayla", request=number))
        for heard in rounds, failures:
            while heard.get(timeout=PATIENCE) <= number:
                pass
    release.set()
    assert "a subscriber's callback failed" in caplog.text


def test_closing_ends_a_reader_that_waits(host, fight):
    one, another = (host.subscribe(fight, GM) for _ in range(2))
    one.get(), another.get()
    with ThreadPoolExecutor(2) as pool:
        reading = [pool.submit(list, each) for each in (one, another)]
        one.close()
        assert (reading[0].result(PATIENCE), another.closed) == ([], False)
        host.close()
        assert reading[1].result(PATIENCE) == []


def test_it_is_refused_for_strangers_and_once_its_token_is_replaced(host, fight):
    with refused("unknown_fight"):
        host.subscribe("nowhere", GM)
    with refused("unknown_seat"):
        host.subscribe(fight, "pirates")
    subscription = host.subscribe(fight, "party")
    subscription.get()
    host.invite(fight, "party")
    with refused("bad_token"):
        subscription.get(0)


def test_async_reading_loses_nothing_to_timeouts_or_cancelling(host, fight):
    async def follow():
        subscription = await host.aio.subscribe(fight, SPECTATOR)
        cancelled = asyncio.create_task(subscription.aget())
        with host._cache.holding(fight):  # so that it is cancelled in the middle of looking
            await asyncio.sleep(0)
            cancelled.cancel()
            await asyncio.wait([cancelled])
        views = [await subscription.aget()]
        assert await subscription.aget(0.01) is None
        playing = asyncio.create_task(asyncio.to_thread(play_round, host, fight))
        async for view in subscription:
            views.append(view)
            if view.round == 2:
                subscription.close()
        await playing
        return views

    assert lines(*asyncio.run(follow())) == [*range(1, len(host.export(fight, GM)) + 1)]


def test_other_processes_are_heard_again_after_any_failure(host, other, fight, monkeypatch, caplog):
    monkeypatch.setattr("affray.hosting.subscriptions.RETRY_SECONDS", 0)
    watch, failures = host.store.watch, [OSError("lost")] * 3

    def failing(*arguments):
        if failures:
            raise failures.pop()
        return watch(*arguments)

    monkeypatch.setattr(host.store, "watch", failing)
    with host.subscribe(fight, GM) as views:
        views.get()
        other.send(fight, GM, {"type": "gm", "end": True})
        assert views.get(30).outcome == "draw"
    assert caplog.text.count("cannot hear") == 1
