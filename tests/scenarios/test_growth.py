"""What a `count` or a side's orders multiply grows with the job, or is refused."""

import pytest

import affray
from affray.events import lenient


def crowd(count, **more):
    orcs = {"id": "orc", "side": "raiders", "hp": 3, "count": count}
    hero = {"id": "ayla", "side": "party", "hp": 9}
    return {"ruleset": "classic", "combatants": [orcs, hero], **more}


def test_orders_that_many_share_are_read_once(monkeypatch):
    read, reads = lenient._struct, []
    monkeypatch.setattr(lenient, "_struct", lambda *given: reads.append(1) or read(*given))
    orders = {"raiders": {"prefer": [{"tag": f"tag{number}"} for number in range(100)]}}
    scenario = affray.load_scenario(crowd(200, orders=orders))
    assert len(scenario.setup.roster[199].orders.prefer) == 100
    assert len(reads) < 200 * 10


def test_orders_that_would_not_fit_a_line_of_the_log_are_refused():
    orders = {"raiders": {"prefer": [{"tag": "x" * 200}] * 100}}
    with pytest.raises(affray.BadInput, match=r"orders: .* limit of 16 MiB"):
        affray.load_scenario(crowd(1000, orders=orders))
