"""The load benchmark: `python -m bench.load`, from the root of a clone.

For each store it starts `affray serve` on loopback, with its default limits, and opens the fights:
two against two in greatswords, with committed dice and a deadline. Every command is a declaration
with an id, a request and a salt, sent with its seat's token. Every fourth plays a round.

It then measures twice. *Paced*, commands fall due at a fixed rate, and each one's latency runs
from when it fell due, so a server that stalls cannot hide by slowing its clients. *Flat out*, each
connection sends its next command as soon as the last is answered.

With --against, a server of another checkout runs too. The two take turns flat out, a second each,
so that a machine whose speed drifts treats them alike. Their ratio is the median over those pairs.

Last, it kills the server with SIGKILL, opens the store, audits every log, and checks that each
acknowledged command is there exactly once. The exit status is 1 if any of that fails.
"""

import asyncio
import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from contextlib import ExitStack, suppress
from itertools import count
from math import ceil
from pathlib import Path
from typing import NamedTuple

import click
import msgspec
import psutil

import affray
from affray.cli.output import json_option, print_json
from affray.events.codec import event_of
from affray.events.commands import Declare
from affray.hosting import GM, Host
from tests.postgres import store_url
from tests.server.running import OPERATOR, serving

# A side, its combatant, and that one's target.
TURNS = [
    ("party", "ayla", "orc"),
    ("raiders", "orc", "bob"),
    ("party", "bob", "ogre"),
    ("raiders", "ogre", "ayla"),
]
SWORD = {"name": "sword", "damage": "1d8"}
SCENARIO = {
    "ruleset": "greatswords",
    "rules": {"criticals": True, "max_rounds": 0},
    # So many hit points that every fight stays open.
    "combatants": [
        {"id": actor, "side": side, "hp": 100_000, "ac": 13, "cr": 3, "weapons": [SWORD]}
        for side, actor, _ in TURNS
    ],
}
REQUEST = (
    b"%b HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %b\r\n"
    b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%b"
)


class Pace(msgspec.Struct):
    """One measurement. Times are in milliseconds; CPU is the server's own, for each command."""

    commands: int
    per_second: float
    p50: float
    p90: float
    p99: float
    worst: float
    server_cpu: float


class Comparison(msgspec.Struct):
    """CPU milliseconds for each command, flat out. `ratios` are ours to theirs, pair by pair."""

    against: str
    ours: float
    theirs: float
    ratio: float
    ratios: list[float]


class Result(msgspec.Struct):
    store: str
    fights: int
    connections: int
    streams: int
    paced: Pace
    flat_out: Pace
    server_mib: float
    acknowledged: int
    failed_logs: list[str]
    comparison: Comparison | None


class Connection(asyncio.Protocol):
    """Just enough HTTP. A library's client would take more of the cores than the server does."""

    def connection_made(self, transport):
        self.transport, self.unread, self.answer = transport, b"", None

    def connection_lost(self, error):
        if self.answer and not self.answer.done():
            self.answer.set_exception(click.ClickException("the server closed a connection"))

    def data_received(self, data):
        if self.answer.done():
            return  # the rest of a stream
        self.unread += data
        head, ended, body = self.unread.partition(b"\r\n\r\n")
        length = head.partition(b"content-length: ")[2].partition(b"\r")[0]
        if ended and len(body) >= int(length or 0):
            self.unread = b""
            if head[9:10] == b"2":
                self.answer.set_result(body)
            else:
                self.answer.set_exception(click.ClickException(f"the server said {body.decode()}"))

    def ask(self, route, token, body=None):
        data = b"" if body is None else msgspec.json.encode(body)
        self.answer = asyncio.get_running_loop().create_future()
        self.transport.write(REQUEST % (route.encode(), token.encode(), len(data), data))
        return self.answer


class Table:
    """One fight's players. Its commands have the ids 0, 1, 2 and so on."""

    def __init__(self, tokens):
        self.fight, self.tokens, self.acknowledged, self.request = tokens["fight"], tokens, 0, None

    async def play(self, connection):
        side, actor, target = TURNS[self.acknowledged % len(TURNS)]
        command = {
            "type": "declare",
            "id": str(self.acknowledged),
            "request": self.request,
            "actor": actor,
            "declaration": {"targets": [target]},
            "salt": os.urandom(16).hex(),
        }
        route = f"POST /fights/{self.fight}/commands"
        answer = await connection.ask(route, self.tokens["seats"][side], command)
        self.request = msgspec.json.decode(answer)["request"]
        self.acknowledged += 1


class Load(NamedTuple):
    server: psutil.Process
    connections: list[Connection]
    tables: deque[Table]


async def connect(server):
    loop = asyncio.get_running_loop()
    return (await loop.create_connection(Connection, "127.0.0.1", server.port))[1]


async def open_tables(connections, fights):
    tables, numbers = deque(), iter(range(fights))

    async def work(connection):
        for number in numbers:
            new = {"scenario": SCENARIO, "time_limit": 3600}
            table = Table(msgspec.json.decode(await connection.ask("POST /fights", OPERATOR, new)))
            for _ in range(number % len(TURNS)):  # so that their rounds do not all end together
                await table.play(connection)
            tables.append(table)

    await asyncio.gather(*map(work, connections))
    return tables


async def measure(load, seconds, rate=None):
    server, connections, tables = load
    latencies, numbers, clock = [], count(), time.perf_counter
    cpu, start = sum(server.cpu_times()[:2]), clock()

    async def work(connection):
        while (due := start + next(numbers) / rate if rate else clock()) < start + seconds:
            if due > clock():
                await asyncio.sleep(due - clock())
            due = min(due, clock())  # a timer may fire a little early
            table = tables.popleft()
            await table.play(connection)
            latencies.append((clock() - due) * 1000)
            tables.append(table)

    await asyncio.gather(*map(work, connections))
    elapsed, cpu = max(clock() - start, seconds), sum(server.cpu_times()[:2]) - cpu
    done = len(latencies)
    latencies.sort()
    ranks = (latencies[ceil(done * percent / 100) - 1] for percent in (50, 90, 99, 100))
    return Pace(done, done / elapsed, *ranks, cpu * 1000 / done)


async def open_load(held, server, fights, connections, streams):
    async def kept():
        connection = await connect(server)
        held.callback(connection.transport.abort)
        return connection

    pool = [await kept() for _ in range(connections)]
    tables = await open_tables(pool, fights)
    for table in list(tables)[:streams]:
        await (await kept()).ask(f"GET /fights/{table.fight}/stream", table.tokens["spectator"])
    gc.freeze()  # the generator's own pauses would count against the server
    return Load(psutil.Process(server.process.pid), pool, tables)


async def compare(against, ours, theirs, seconds):
    async def turn(load):
        """Its CPU includes the views that are still being sent after the last answer."""
        before = sum(load.server.cpu_times()[:2])
        commands = (await measure(load, min(seconds, 1))).commands
        await asyncio.sleep(0.1)
        return (sum(load.server.cpu_times()[:2]) - before) * 1000 / commands

    pairs = [(await turn(ours), await turn(theirs)) for _ in range(ceil(seconds))]
    ratios = [one / other for one, other in pairs]
    medians = map(statistics.median, (*zip(*pairs, strict=True), ratios))
    return Comparison(against, *medians, ratios)


async def drive(server, size, seconds, rate, against=None, other=None):
    with ExitStack() as held:
        load = await open_load(held, server, *size)
        paced, flat_out = await measure(load, seconds, rate), await measure(load, seconds)
        memory = load.server.memory_info().rss / (1 << 20)
        beside = None
        if other:
            theirs = await open_load(held, other, *size)
            await measure(theirs, min(seconds, 2))  # ours is warm already
            beside = await compare(against, load, theirs, seconds)
    return load.tables, paced, flat_out, memory, beside


def is_whole(lines, acknowledged):
    """Whether a log is sound, and holds each acknowledged command once and no other."""
    if not affray.audit(lines).sound:
        return False
    ids = [event.id for event in map(event_of, lines) if isinstance(event, Declare)]
    return ids == [str(number) for number in range(acknowledged)]


def checkout_of(against, folder):
    """A folder that holds another Affray: the one named, or a clone at that revision."""
    if Path(against, "affray").is_dir():
        return Path(against).resolve()
    clone, root = Path(folder, "checkout"), Path(__file__).parents[1]

    def git(*arguments):
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
        if done.returncode:
            raise click.UsageError(f"{against} is no checkout or revision: {done.stderr.strip()}")
        return done.stdout.strip()

    commit = git("rev-parse", "--verify", f"{against}^{{commit}}")
    git("clone", "--shared", "--no-checkout", root, clone)
    git("-C", clone, "checkout", commit)
    return clone


def benchmark(kind, folder, size, seconds, rate, other):
    """`size` counts fights, connections and streams. `other` is a checkout's name and folder."""
    with store_url(kind, tempfile.mkdtemp(dir=folder)) as url:
        with ExitStack() as held:
            server, beside = held.enter_context(serving(url)), ()
            if other:
                theirs = held.enter_context(store_url(kind, tempfile.mkdtemp(dir=folder)))
                beside = other[0], held.enter_context(serving(theirs, checkout=other[1]))
            with asyncio.Runner(loop_factory=fastest_loop) as runner:
                tables, *figures, comparison = runner.run(
                    drive(server, size, seconds, rate, *beside)
                )
            server.process.kill()
        with Host(url, timer=False, cache=1) as host:
            failed = [
                table.fight
                for table in tables
                if not is_whole(host.export(table.fight, GM), table.acknowledged)
            ]
    total = sum(table.acknowledged for table in tables)
    return Result(kind, len(tables), *size[1:], *figures, total, failed, comparison)


def fastest_loop():
    with suppress(ImportError):
        import uvloop

        return uvloop.new_event_loop()
    return asyncio.new_event_loop()


def sync_milliseconds(folder):
    """A durable command costs a sync, so the figures mean little without this one."""
    times = []
    with Path(folder, "sync").open("wb", buffering=0) as file:
        for _ in range(50):
            start = time.perf_counter()
            file.write(bytes(4096))
            os.fsync(file.fileno())
            times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def report(result):
    print(
        f"\n{result.store}: {result.fights:,} open fights, {result.connections} connections, "
        f"{result.streams:,} streams; the server used {result.server_mib:.0f} MiB"
    )
    headings = "commands/s", "p50 ms", "p90 ms", "p99 ms", "worst ms", "CPU ms each"
    print(f"{'':10}", *(f"{heading:>11}" for heading in headings))
    for name, pace in ("paced", result.paced), ("flat out", result.flat_out):
        times = (f"{time:11.1f}" for time in (pace.p50, pace.p90, pace.p99, pace.worst))
        print(f"  {name:8} {pace.per_second:11,.0f}", *times, f"{pace.server_cpu:11.2f}")
    if beside := result.comparison:
        print(
            f"  In turns with {beside.against}: {beside.ours:.2f} ms of CPU each beside "
            f"{beside.theirs:.2f}, a ratio of {beside.ratio:.2f} "
            f"({min(beside.ratios):.2f} to {max(beside.ratios):.2f})."
        )
    print(
        f"  After SIGKILL, {result.fights - len(result.failed_logs):,} of {result.fights:,} logs "
        f"are sound and hold each acknowledged command once ({result.acknowledged:,} in all).",
        flush=True,
    )


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option(
    "--store",
    "stores",
    type=click.Choice(["sqlite", "postgres", "sqlite-shared", "folder"]),
    multiple=True,
    default=["sqlite", "postgres"],
    help="Stores are made in TMPDIR. AFFRAY_TEST_POSTGRES names a PostgreSQL to use.",
)
@click.option("--fights", type=click.IntRange(1), default=1000)
@click.option("--connections", type=click.IntRange(1), default=32, help="For commands.")
@click.option("--streams", type=click.IntRange(0), default=0, help="Fights that are watched live.")
@click.option("--seconds", type=click.FloatRange(0.1), default=20, help="For each measurement.")
@click.option("--rate", type=click.IntRange(1), default=1000, help="Paced commands a second.")
@click.option("--against", metavar="FOLDER|REVISION", help="Another checkout, or a git revision.")
@json_option
def main(stores, fights, connections, streams, seconds, rate, against, as_json):
    if max(connections, streams) > fights:
        raise click.UsageError("give at least as many fights as connections, and as streams")
    failed = False
    with tempfile.TemporaryDirectory(prefix="affray-load-") as folder:
        if not as_json:
            print(f"{os.cpu_count()} cores; a sync takes {sync_milliseconds(folder):.2f} ms")
        other = against and (against, checkout_of(against, folder))
        for kind in stores:
            result = benchmark(kind, folder, (fights, connections, streams), seconds, rate, other)
            (print_json if as_json else report)(result)
            failed |= bool(result.failed_logs)
    sys.exit(failed)


if __name__ == "__main__":
    main()
