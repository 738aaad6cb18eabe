"""`affray play LINK`, as a process, against a server on loopback."""

import os
import select
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

import affray
from affray.client import Client
from tests.cli.play.table import run
from tests.server.clients import client, create, duel
from tests.server.running import serving

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")


@pytest.fixture(scope="module")
def http():
    with serving("memory:", "--rate", "0") as server, client(server.url) as http:
        yield http


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    for name in "HOME", "XDG_CONFIG_HOME":
        monkeypatch.setenv(name, str(tmp_path))


def link(table, seat="party"):
    return f"{table.http.base_url}#fight={table.id}&token={table.tokens[seat]}"


class Seat:
    def __init__(self, terminal, process):
        self.terminal, self.process, self._unread = terminal, process, ""

    def sees(self, wanted):
        """All that was shown up to that."""
        while wanted not in self._unread:
            assert select.select([self.terminal], [], [], 60)[0], self._unread
            self._unread += os.read(self.terminal, 4096).decode(errors="replace")
        before, _, self._unread = self._unread.partition(wanted)
        return before

    def types(self, line):
        os.write(self.terminal, f"{line}\n".encode())

    def proof(self, status=0):
        """Once it has left."""
        said = self.process.communicate(timeout=60)[1].decode()
        assert self.process.returncode == status, said
        return affray.audit(shlex.split(said.partition("affray audit")[2])[0])


@contextmanager
def seated(table):
    terminal, theirs = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "affray", "play", link(table)],
        stdin=theirs,
        stdout=theirs,
        stderr=subprocess.PIPE,
        env=os.environ | {"TERM": "dumb", "COLUMNS": "200"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield Seat(terminal, process)
        finally:
            process.kill()
            os.close(terminal)
            os.close(theirs)


def test_a_fight_against_a_hidden_bot_is_signed_and_checked_at_the_reveal(http):
    table = create(http, duel(hp=777), bots={"raiders": "sensible"}, hidden=["raiders"])
    with seated(table) as seat:
        assert "1 orc (unhurt" in seat.sees("ayla> ")
        seat.types("gm damage orc 5")
        assert "Refused" in seat.sees("ayla> ")
        seat.types("hold")
        seat.sees("Declarations for round 2")
        seat.sees("ayla> ")
        table.send("gm", "gm", target="orc", set={"max_hp": 800}).raise_for_status()
        seat.types("concede party")
        assert "provably fair to party" in seat.sees("Enter leaves")
        table.post("gm", "reveal").raise_for_status()
        assert "777" in seat.sees("/800")
        seat.types("")
        report = seat.proof()
    assert (report.complete, report.seats["party"].unsigned) == (True, 0)


@pytest.mark.parametrize("ending", ["quit", "SIGINT", "SIGHUP", "SIGTERM"])
def test_a_sealed_declaration_is_opened_on_leaving(http, ending):
    table = create(http)
    with seated(table) as seat:
        seat.sees("ayla> ")
        seat.types("attack orc")
        seat.sees("Waiting for orc")
        assert (list(table.view()["seals"]), table.view()["declarations"]) == (["ayla"], {})
        if number := getattr(signal, ending, 0):
            seat.process.send_signal(number)
        else:
            seat.types(ending)
        assert seat.proof(number and 128 + number).sound
    assert table.view()["declarations"]["ayla"]["targets"] == ["orc"]


def test_it_does_its_part_while_the_player_thinks_and_sends_no_stale_answer(http, tmp_path):
    table = create(http)
    with seated(table) as seat, Client(link(table, "raiders"), file=tmp_path / "orc") as orc:
        seat.sees("ayla> ")
        table.send("gm", "gm", roll="1d6").raise_for_status()
        orc.wait()
        seat.sees("The fight has moved on")
        seat.types("retreat")
        seat.sees("That was not sent")
        assert "The GM rolls" in seat.sees("ayla> ")
        table.send("gm", "declare", actor="ayla").raise_for_status()
        seat.sees("Given for the seat party by the GM")
    assert [one["event"]["type"] for one in table.view(after=0)["events"]].count("salt") == 2


def test_a_seeded_fight_is_told_to_its_end_though_its_lines_are_hidden_until_then(http):
    table = create(http, dice="seed", bots={"raiders": "sensible"})
    with seated(table) as seat:
        assert "dice from seed (hidden)" in seat.sees("ayla> ")
        seat.types("concede party")
        told = seat.sees("Enter leaves")
    assert "Victory for raiders" in told
    assert "The dice are not proved fair" in told


def test_faces_are_entered(http):
    table = create(http, dice="entered")
    with seated(table) as seat:
        seat.sees("ayla> ")
        table.send("raiders", "declare", actor="orc").raise_for_status()
        seat.types("attack")
        seat.sees("ayla's d20> ")
        seat.types("13")
        seat.sees("Declarations for round 2")
    events = (one["event"] for one in table.view(after=0)["events"])
    assert [one["faces"] for one in events if one["type"] == "roll"] == [[13]]


def test_a_link_takes_no_option_and_must_be_whole(http):
    assert "give only the link" in run(f"play {http.base_url} --bot party").output
    assert "give a seat's whole link" in run(f"play {http.base_url}#fight=a").output
