"""Hosts that are behind, on a store that fails and lets a rival in at the worst moments."""

import random
from collections import Counter
from contextlib import ExitStack, suppress

import pytest

import affray
from affray.events.codec import event_of
from affray.events.stores.memory import MemoryStore
from affray.hosting import GM, SPECTATOR, Host, StoreUnavailable
from tests.fights import random_act, random_scenario
from tests.hosting.tables import SALT


class UnluckyStore(MemoryStore):
    def __init__(self, rng):
        super().__init__()
        self.rng, self.odds, self.rival = rng, 0, None

    def fail(self):
        if self.rng.random() < self.odds:
            raise StoreUnavailable("the connection is lost")

    def read(self, fight, after=0):
        self.fail()
        return super().read(fight, after)

    def append(self, fight, version, entry):
        self.fail()
        if self.rng.random() < 2 * self.odds:
            self.rival()
        super().append(fight, version, entry)
        self.fail()


def any_command(host, rng):
    view = host.view("f", GM, None)
    if not view.pending or rng.random() < 0.15:
        act = random_act(rng, affray.replay(host.export("f", GM)))
        if "add" in act:
            act["add"] |= act["add"].pop("stats")
        return {"type": "gm", **act}
    request = rng.choice(view.pending)
    command = {"type": request.kind, "actor": request.actor, "request": request.id}
    match request.kind:
        case "declare":
            targets = host.menu("f", GM, request.actor).targets[:1]
            return command | {"declaration": {"targets": targets}, "salt": SALT}
        case "choose":
            return command | {"answer": request.options[0]}
        case "seal" | "open":
            return command | {"type": "forfeit"}
    return command


@pytest.mark.parametrize("number", range(10))
def test_every_answer_is_true_whatever_fails(clock, number):
    rng = random.Random(number)
    store, accepted, sent, busy = UnluckyStore(rng), {}, [], []

    def act():
        if not (idle := [host for host in hosts if host not in busy]):
            return
        busy.append(host := rng.choice(idle))
        with suppress(StoreUnavailable, affray.Refused):
            if (luck := rng.random()) < 0.3:
                clock.now += 1000
                host.tick()
            elif luck < 0.35:
                host.invite("f", SPECTATOR)
            else:
                if luck > 0.55 or not sent:
                    sent.append(any_command(onlooker, rng) | {"id": str(rng.random())})
                command = rng.choice(sent[-3:])
                answer = host.send("f", GM, command)
                assert accepted.setdefault(command["id"], answer) == answer
        busy.pop()

    with ExitStack() as stack:
        onlooker, *hosts = (
            stack.enter_context(Host(store, clock=clock, timer=False, cache=cache))
            for cache in (1, 1, 1, 0)
        )
        options = {"sealed": number % 3 == 0, "bots": {"red": "random"}, "time_limit": 1}
        hosts[0].create(random_scenario(rng), fight="f", **options)
        store.odds, store.rival = 0.1, act
        for _ in range(60):
            act()
        store.odds = 0
        log = [line for entry in store.read("f") for line in entry.lines]
        assert affray.audit(log).sound
        assert all(host.export("f", GM) == log for host in hosts)
        assert all(host.view("f", "blue") == onlooker.view("f", "blue") for host in hosts)
    stored = Counter(getattr(event_of(line), "id", "") for line in log)
    assert accepted.keys() <= stored.keys()
    assert {stored[command["id"]] for command in sent} <= {0, 1}
