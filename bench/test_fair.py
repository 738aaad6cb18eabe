"""What protection costs a server, and an audit, beside the same duel with plain commands."""

from contextlib import ExitStack
from functools import partial
from statistics import median

import httpx2
import psutil
import pytest

import affray
from affray.client import Client
from bench import work
from tests.server.running import OPERATOR, serving

ROUNDS = 100
TURNS = 5


class PlainSeat:
    """The least that a program does: it reads a view, and answers it."""

    def __init__(self, url, fight, token):
        headers = {"Authorization": f"Bearer {token}"}
        self.http, self.url = httpx2.Client(headers=headers), f"{url}fights/{fight}"
        self.position, self.close = 0, self.http.close

    def view(self):
        self.position = self.http.get(self.url, params={"after": self.position}).json()["position"]

    def declare(self, actor, **declaration):
        command = {"type": "declare", "actor": actor, "declaration": declaration}
        self.http.post(f"{self.url}/commands", json=command).raise_for_status()


@pytest.fixture
def duels(tmp_path):
    """Starts a duel on a real server, and gives a function that plays on, and one for its log."""

    def start(is_protected, bots):
        new = {"scenario": work.armies("greatswords"), "bots": bots}
        made = httpx2.post(f"{server.url}fights", json=new, headers=operator).json()
        seats = {}
        for side, token in made["seats"].items():
            if side not in bots:
                file = tmp_path / f"{made['fight']}-{side}"
                kind = partial(Client, file=file) if is_protected else PlainSeat
                seats[f"{side}-0"] = kind(server.url, made["fight"], token)
                stack.callback(seats[f"{side}-0"].close)

        def play():
            for _ in range(ROUNDS):
                for actor, seat in seats.items():
                    seat.declare(actor, targets=[work.opponent(actor)])
                for seat in seats.values():
                    seat.view()

        def log():
            export = httpx2.get(f"{server.url}fights/{made['fight']}/export", headers=operator)
            return export.json()["log"].encode().splitlines(keepends=True)

        return play, log

    operator = {"Authorization": f"Bearer {OPERATOR}"}
    with ExitStack() as stack:
        server = stack.enter_context(serving(f"sqlite:{tmp_path / 'fights.db'}", "--rate", 0))
        start.server = psutil.Process(server.process.pid)
        yield start


@pytest.mark.parametrize("bots", [{}, {"blue": "sensible"}], ids=["two players", "against a bot"])
def test_protection(duels, bots, figure, beside):
    def seconds(play):
        before = sum(duels.server.cpu_times()[:2])
        play()
        return sum(duels.server.cpu_times()[:2]) - before

    (protected, signed), (plain, unsigned) = duels(True, bots), duels(False, bots)
    pairs = [(seconds(protected), seconds(plain)) for _ in range(TURNS)]
    ours, theirs = (median(times) / ROUNDS * 1000 for times in zip(*pairs, strict=True))
    ratio, who = median(one / other for one, other in pairs), "bot" if bots else "player"
    row = f"{ours:9.1f} ms{theirs:9.1f} ms{ratio:8.2f}  <= 2.5 {'MISSED' * (ratio > 2.5)}"
    figure(f"a round against a {who}: server time, protected beside plain", row)

    report, _ = beside(
        f"audit of a duel against a {who}, signed beside unsigned",
        partial(affray.audit, signed()),
        partial(affray.audit, unsigned()),
        ">= 0.33",
    )
    assert (report.sound, report.seats["red"].fair) == (True, ROUNDS * TURNS)
