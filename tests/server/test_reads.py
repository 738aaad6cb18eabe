"""Explanations, pages and logs, which are made apart from other fights' commands."""

import asyncio
import os
import socket
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from threading import Event

import msgspec
import psutil
import pytest

import affray
from affray.engine.kit.registry import RULESETS
from affray.engine.rulesets.greatswords import Greatswords
from affray.hosting import GM, Host
from affray.server import downloads, reads, turns, worker
from affray.server.turns import Turns
from affray.server.worker import ProcessWorker, Worker
from tests.server.clients import bearer, client, create, duel, problem
from tests.server.running import serving


def log_of(rounds, scenario=None):
    fight = affray.Fight.start(scenario or duel(), seed=1)
    for _ in range(rounds):
        fight.declare("ayla", targets=["orc"])
        fight.declare("orc", targets=["ayla"])
    return list(fight.lines)


def explained(lines, line):
    return msgspec.json.encode(affray.explain(lines, line))


class Held:
    """A job that runs until it is let go."""

    def __init__(self):
        self.started, self.go = Event(), Event()

    def __call__(self, worker):
        self.started.set()
        assert self.go.wait(30)


def test_fights_take_turns():
    queue, order, held = Turns(1, Worker), [], Held()
    queue.submit("greedy", held)
    assert held.started.wait(30)
    asked = ["greedy", "greedy", "greedy", "modest", "other", "modest"]
    done = [queue.submit(fight, lambda _, fight=fight: order.append(fight)) for fight in asked]
    held.go.set()
    for future in done:
        future.result(30)
    assert order == ["modest", "other", "greedy", "modest", "greedy", "greedy"]


def test_a_fight_holds_one_worker_and_a_bounded_part_of_the_queue(monkeypatch):
    monkeypatch.setattr(turns, "MAX_WAITING_EACH", 2)
    monkeypatch.setattr(turns, "MAX_WAITING", 3)
    queue, first, second = Turns(2, Worker), Held(), Held()
    queue.submit("greedy", first)
    assert first.started.wait(30)
    waiting = [queue.submit("greedy", Held()) for _ in range(2)]
    with pytest.raises(affray.Refused, match="this fight has all"):
        queue.submit("greedy", Held())
    queue.submit("modest", second)
    assert second.started.wait(30)
    waiting.append(queue.submit("third", Held()))
    with pytest.raises(affray.Refused, match="the server has all"):
        queue.submit("fourth", Held())

    queue.refuse_waiting()
    first.go.set()
    second.go.set()
    assert [future.exception(30).code for future in waiting] == ["busy"] * 3


def test_an_idle_worker_is_stopped_and_another_takes_its_place(monkeypatch):
    monkeypatch.setattr(turns, "IDLE_SECONDS", 0.01)
    closed = Event()

    class Watched(Worker):
        def close(self):
            closed.set()

    queue = Turns(1, Watched)
    first = queue.submit("one", lambda worker: worker).result(30)
    assert closed.wait(30)
    assert queue.submit("one", lambda worker: worker).result(30) is not first


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_reads_go_on_in_a_fork_and_never_run_the_main_module_again(tmp_path):
    program = tmp_path / "game.py"
    program.write_text(
        "import asyncio, os\n"
        "from affray.hosting import GM\n"
        "from affray.scenarios.samples import sample_log\n"
        "from affray.server import reads as module\n"
        "lines = sample_log('troll').read_bytes().splitlines(keepends=True)\n"
        "module.lines_to_explain = lambda host, fight, who: lines\n"
        "print('started', flush=True)\n"
        "reads = module.Reads(None, 2)\n"
        "def ask(line):\n"
        "    print(asyncio.run(reads.explanation('troll', GM, line))[:9].decode(), flush=True)\n"
        "ask(1)\n"
        "if os.fork():\n"
        "    os.wait(), ask(3)\n"
        "else:\n"
        "    ask(2)\n"
    )
    done = subprocess.run([sys.executable, program], capture_output=True, text=True, timeout=100)
    assert done.stdout.split() == ["started", '{"line":1', '{"line":2', '{"line":3'], done.stderr


@pytest.mark.skipif(not hasattr(os, "fork"), reason="gunicorn needs a fork")
def test_reads_work_in_an_application_mounted_under_gunicorn(tmp_path):
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "HOME": str(tmp_path)}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        words = f"-m gunicorn --preload -w 2 -k asgi -b fd://{listener.fileno()} game:app".split()
        (tmp_path / "game.py").write_text(
            "from starlette.applications import Starlette\n"
            "from starlette.routing import Mount\n"
            "from affray.hosting import Host\n"
            "from affray.server import create_app\n"
            "host = Host('sqlite:shared.db?shared=true')\n"
            "print(host.create('troll', fight='cave').gm, flush=True)\n"
            "app = Starlette(routes=[Mount('/combat', create_app(host))])\n"
        )
        given = {"cwd": tmp_path, "env": env, "pass_fds": [listener.fileno()], "text": True}
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/combat/fights/cave/"
        with subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, **given) as server:
            try:
                with client(url) as http:
                    http.headers.update(bearer(server.stdout.readline().strip()))
                    assert http.get("explanation?line=1").json()["type"] == "start"
                    assert http.get("replay").text.rstrip().endswith("</html>")
            finally:
                server.terminate()


@pytest.fixture(scope="module")
def process():
    with closing(ProcessWorker()) as process:
        yield process


def test_a_process_follows_a_log_that_grows_shrinks_or_is_another(process):
    long = log_of(60)
    for lines in long[:30], long, long[:20], log_of(2, duel(hp=7)), long:
        assert process.run(worker.explanation, lines, len(lines)) == explained(lines, len(lines))
    with pytest.raises(affray.BadInput, match="no event at line 21"):
        process.run(worker.explanation, long[:20], 21)


def test_a_ruleset_that_only_the_application_knows_is_explained(process, monkeypatch):
    class Homebrew(Greatswords, frozen=True):
        name = "homebrew"

    monkeypatch.setitem(RULESETS, "homebrew", {Homebrew.revision: Homebrew})
    lines = log_of(1, duel() | {"ruleset": "homebrew"})
    assert process.run(worker.explanation, lines, 9) == explained(lines, 9)


def test_a_worker_that_dies_is_replaced_and_none_outlives_the_server():
    with serving() as server, client(server.url) as http:
        table = create(http)
        table.play_round()
        assert table.get("gm", "explanation", line=1).json()["type"] == "start"
        [first] = psutil.Process(server.process.pid).children()
        first.kill()
        while first.status() != psutil.STATUS_ZOMBIE:
            pass
        assert table.get("gm", "explanation", line=2).json()["line"] == 2
        assert problem(table.get("gm", "explanation", line=9999)) == (400, "bad_input")
        [second] = psutil.Process(server.process.pid).children()
        server.process.kill()
        with suppress(psutil.NoSuchProcess):
            while second.status() != psutil.STATUS_ZOMBIE:
                psutil.wait_procs([second], 0.05)
        assert server.stderr == ""


def test_a_remembered_explanation_gives_way_to_a_rewind(table):
    table.play_round()
    line = next(e["line"] for e in table.view()["events"] if e["event"]["type"] == "rolled")
    assert table.get("gm", "explanation", line=line).json()["undone_by"] is None
    rewind = table.view()["length"] + 1
    table.send("gm", "gm", rewind=1).raise_for_status()
    assert table.get("gm", "explanation", line=line).json()["undone_by"] == rewind


def test_pages_that_are_being_sent_are_shared_and_bounded(monkeypatch):
    monkeypatch.setattr(reads, "MAX_PAGES_EACH", 1)

    async def ask(host):
        made, fight = reads.Reads(host, 0), host.create(duel()).fight
        first = await made.page(fight)
        assert await made.page(fight) is first
        host.send(fight, GM, {"type": "gm", "note": "a new version"})
        with pytest.raises(affray.Refused, match="earlier pages"):
            await made.page(fight)
        other = host.create(duel()).fight
        await made.page(other)
        monkeypatch.setattr(reads, "MAX_PAGE_BYTES", len(first.html))
        with pytest.raises(affray.Refused, match="all the pages"):
            await made.page(host.create(duel()).fight)
        del first
        assert b"a new version" in (await made.page(fight)).html

    with Host("memory:", timer=False) as host:
        asyncio.run(ask(host))


def test_a_download_comes_whole_in_pieces_and_a_stalled_one_is_dropped(monkeypatch):
    monkeypatch.setattr(downloads, "PIECE_BYTES", 1000)
    monkeypatch.setattr(downloads, "STALLED_SECONDS", 0.05)
    lines = log_of(5)

    async def received(most):
        pieces, never = [], asyncio.Event().wait

        async def send(message):
            if len(pieces) == most:
                await never()
            pieces.append(message.get("body", b""))

        download = downloads.log_download(lines, "x.jsonl")
        await download({"type": "http"}, never, send)
        return pieces

    assert b"".join(asyncio.run(received(None))) == b"".join(lines)
    assert len(asyncio.run(received(3))) == 3
