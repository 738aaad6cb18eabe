"""Random fights, passed between two hosts, with bots, deadlines and a meddling GM."""

import random
from contextlib import suppress

import pytest

import affray
from affray.hosting import GM, SPECTATOR, Host
from tests.fights import random_act, random_scenario
from tests.hosting.tables import SALT


def answer(host, fight, request, rng):
    actor = request.actor
    seat = host.view(fight, GM, None).combatants[actor].seat or GM
    hold = {"type": "declare", "actor": actor, "salt": SALT}
    match request.kind:
        case "seal":
            seal = host.check(fight, seat, hold).seal
            host.send(fight, seat, {"type": "seal", "actor": actor, "seal": seal})
        case "declare":
            attack = {"targets": [rng.choice(host.menu(fight, seat, actor).targets)]}
            declaration = rng.choice([attack, attack, {"action": "other"}])
            host.send(fight, seat, hold | {"declaration": declaration})
        case "open":
            host.send(fight, seat, hold)
        case "choose":
            host.send(fight, seat, {"type": "choose", "actor": actor, "answer": request.options[0]})
        case _:
            host.send(fight, GM, {"type": request.kind, "actor": actor})


@pytest.mark.parametrize("number", range(12))
def test_hosts_agree_and_the_public_log_only_grows(host, clock, number):
    rng = random.Random(number)
    dice = rng.choice(["committed", "committed", "seed", "entered"])
    options = {"dice": dice, "seed": None if dice == "committed" else number, "time_limit": 1}
    fight = host.create(random_scenario(rng), sealed=rng.random() < 0.4, **options).fight
    subscription, told = host.subscribe(fight, SPECTATOR), []
    with Host(host.store, clock=clock, timer=False, cache=number % 2) as other:
        for _ in range(40):
            either, luck = rng.choice([host, other]), rng.random()
            view = either.view(fight, GM, None)
            if luck < 0.2 or not view.pending:
                act = random_act(rng, affray.replay(either.export(fight, GM)))
                if "add" in act:
                    act["add"] |= act["add"].pop("stats")
                with suppress(affray.Refused):
                    either.send(fight, GM, {"type": "gm", **act})
            elif luck < 0.3:
                target = rng.choice(["red", "blue", *view.combatants])
                bot = rng.choice(["random", "sensible", ""])
                either.send(fight, GM, {"type": "bot", "target": target, "bot": bot})
            elif luck < 0.45:
                clock.now += 1000
                assert either.tick() == [fight]
            else:
                with suppress(affray.Refused):
                    answer(either, fight, rng.choice(view.pending), rng)
            assert host.view(fight, "red", None) == other.view(fight, "red", None)
            told += seen.events if (seen := subscription.get(0)) else []
    assert [each.line for each in told] == [*range(1, len(told) + 1)]
    assert affray.audit(host.export(fight, GM)).sound
