from affray.events.codec import BODY, HASH, chain, encode, event_of
from affray.events.commands import Proceed
from tests import logs


def test_lines_follow_the_documented_chain():
    assert logs.lines() == logs.rehash(map(encode, logs.events()))


def test_a_chain_goes_on_from_a_head():
    lines = logs.lines()
    assert chain(logs.events()[2:], lines[1][HASH]) == lines[2:]


def test_defaults_are_left_out():
    assert chain([Proceed(by="gm")])[0][BODY] == b'{"type":"proceed","by":"gm"}'


def test_the_order_of_a_table_does_not_change_the_bytes():
    assert logs.lines(meta={"a": "1", "b": "2"}) == logs.lines(meta={"b": "2", "a": "1"})


def test_events_come_back_with_their_types():
    events = [event_of(line) for line in logs.lines()]
    assert events == logs.events()
    assert [event.type for event in events] == ["start", "phase_changed", "declare", "proceed"]
