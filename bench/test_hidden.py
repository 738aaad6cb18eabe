"""A fight with a hidden side beside the same fight in the open, each with one watcher."""

import pytest

from affray.hosting import GM, Host
from bench import work

ROUNDS = 100


def watched_duel(host, ruleset, hidden):
    """The watcher is the seat from which the figures are hidden. It reads after every command."""
    fight = host.create(work.armies(ruleset), hidden=hidden).fight
    with host.subscribe(fight, "red") as stream:
        for _ in range(ROUNDS):
            for side in "red", "blue":
                attack = {"targets": [work.opponent(f"{side}-0")]}
                command = {"type": "declare", "actor": f"{side}-0", "declaration": attack}
                accepted = host.send(fight, side, command | {"salt": "5a17" * 8})
                view = stream.get(0)
            while accepted.phase != "declare":
                command = {"type": "choose", "actor": view.pending[0].actor, "answer": "none"}
                accepted = host.send(fight, GM, command)
                view = stream.get(0)
    return view


@pytest.mark.parametrize("store", ["sqlite", "memory"])
@pytest.mark.parametrize("ruleset", work.RULESETS)
def test_a_hidden_fight(beside, ruleset, store, tmp_path):
    with Host(tmp_path / "fights.db" if store == "sqlite" else "memory:", timer=False) as host:
        hidden, shown = beside(
            f"{ruleset}: watched commands, hidden beside open, {store}",
            lambda: watched_duel(host, ruleset, ["blue"]),
            lambda: watched_duel(host, ruleset, []),
            "<= 1.3",
        )
    assert (hidden.round, hidden.hidden, shown.hidden) == (ROUNDS + 1, ("blue",), ())
