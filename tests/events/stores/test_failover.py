"""A real standby that is behind takes over."""

from contextlib import ExitStack, suppress

import pytest

import affray
from affray.hosting import GM, Host, StoreUnavailable
from tests.events.stores.test_restoring import paid, win
from tests.hosting.tables import duel
from tests.postgres import Pair


def note(host, fight, text):
    return host.send(fight, GM, {"type": "gm", "note": text, "id": text})


def notes(host, fight):
    log = b"".join(host.export(fight, GM))
    return [text for text in ("lost", "theirs", "later") if f'"{text}"'.encode() in log]


def test_after_a_failover_no_log_is_spoiled_and_no_result_is_missed():
    with ExitStack() as stack:
        pair = Pair(stack)
        first, second = (stack.enter_context(Host(pair.url, timer=False)) for _ in range(2))
        for fight in "split", "retry", "viewed", "labelled":
            first.create(duel(), fight=fight)
        pair.fall_behind()
        for fight in "split", "retry", "viewed":
            note(first, fight, "lost")
        first.label("labelled", {"lost": "yes"})
        win(first, "forgotten")
        [lost] = first.results()
        pair.fail_over()
        for host in first, second:
            with suppress(StoreUnavailable):  # its connection was to the old primary
                host.fights()

        for fight in "split", "viewed":
            note(second, fight, "theirs")
        second.label("labelled", {"theirs": "yes"})
        note(first, "split", "later")
        note(first, "retry", "lost")
        assert first.view("viewed", GM) == second.view("viewed", GM)
        assert first.label("labelled", {}) == {"theirs": "yes"}
        assert (notes(second, "split"), notes(second, "retry")) == (["theirs", "later"], ["lost"])
        assert affray.audit(second.export("split", GM)).sound

        for fight in "a", "b":
            win(second, fight)
        with pytest.raises(affray.BadInput, match="Read on from 0"):
            first.results(lost.cursor)
        assert paid(first) == ["a", "b"]
