"""Whether one fight's heavy work holds up another: `python -m bench.fairness`.

It starts `affray serve` with its default limits, on a store that holds two long duels. Ten other
fights send commands in turn, one every 5 ms: first with the server otherwise idle, and then while
one seat of a long duel asks for everything at once, or seven combatants in a winding maze of 500
by 500 are previewed, or moved by a command or a deadline. The target is a worst wait of at most 50
times the idle median.
Memory is the peak of the server and its workers together.
"""

import asyncio
import gc
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle

import click
import msgspec
import psutil

from affray.cli.output import json_option, print_json
from affray.hosting import GM, Host
from bench.load import REQUEST, SCENARIO, connect, open_tables
from tests.server.running import serving

TARGET = 50
PAUSE_SECONDS = 0.005
DUEL = SCENARIO | {"combatants": SCENARIO["combatants"][:2]}


class Case(msgspec.Struct):
    """Times are in milliseconds, but for the `seconds` that the reads took in all."""

    case: str
    answered: int
    seconds: float
    idle_median: float
    idle_worst: float
    median: float
    worst: float
    ratio: float
    peak_mib: float


def long_duel(host, rounds):
    """The fight's id, a seat's token, and the length of its log."""
    tokens = host.create(DUEL)
    for _ in range(rounds):
        for side, actor, target in ("party", "ayla", "orc"), ("raiders", "orc", "ayla"):
            command = {"type": "declare", "actor": actor, "declaration": {"targets": [target]}}
            host.send(tokens.fight, side, command)
    return tokens.fight, tokens.seats["party"], len(host.export(tokens.fight, GM))


def maze(host, size, **options):
    """The id and GM's token of a fight in which six scouts are about to cross a winding maze."""
    corridor, wall = "." * size, "#" * (size - 1)
    pattern = [corridor, wall + ".", corridor, "." + wall]
    scenario = {
        "ruleset": "classic",
        "ground": {"rows": [pattern[y % 4] for y in reversed(range(size - 1))]},
        "combatants": [
            {"id": "scout", "side": "party", "hp": 5, "at": [0, 0], "count": 6},
            {"id": "orc", "side": "foes", "hp": 5, "at": [0, size - 2]},
        ],
    }
    tokens = host.create(scenario, **options)
    for number in range(1, 7):
        host.send(tokens.fight, GM, move(f"scout-{number}", number, size - 2))
    return tokens.fight, tokens.gm


def move(actor, x, y):
    return {"type": "declare", "actor": actor, "declaration": {"action": "move", "to": [x, y]}}


def maze_cases(host, size):
    (one, first), (other, second), (timed, third) = (
        maze(host, size, **options) for options in ({}, {}, {"time_limit": 1, "paused": True})
    )
    previews = [(f"{one}/preview", move("scout-1", x, size - 2)) for x in range(7, 10)]
    hold = {"type": "declare", "actor": "orc"}
    resume = {"type": "clock", "paused": False}
    return [
        ("3 previews in a maze", first, previews),
        ("a command in a maze", second, [(f"{other}/commands", hold)]),
        ("a deadline in a maze", third, [(f"{timed}/commands", resume)]),
    ]


def cases(folder, short, long, size):
    """Each case's name, token, and routes with their bodies.

    The store is made quickly in memory, and then copied.
    """
    with Host("memory:", timer=False) as host, Host(f"sqlite:{folder}/long.db") as stored:
        duels = [long_duel(host, rounds) for rounds in (short, long)]
        for fight, _, _ in duels:
            for version, entry in enumerate(host.store.read(fight)):
                stored.store.append(fight, version, entry)
        mazes = maze_cases(stored, size)
    (one, first, length), (other, second, _) = duels
    # Different lines, so that no cache helps.
    explanations = [(f"{one}/explanation?line={length - number}", None) for number in range(45)]
    return [
        (f"45 explanations of {short:,} rounds", first, explanations),
        (f"5 replay pages of {long:,} rounds", second, [(f"{other}/replay", None)] * 5),
        (f"45 logs of {long:,} rounds", second, [(f"{other}/log", None)] * 45),
        *mazes,
    ]


async def download(port, route, token, body=None):
    """Whether the answer was 200. Its body is read, and dropped."""
    method, data = ("POST", msgspec.json.encode(body)) if body else ("GET", b"")
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    request = REQUEST % (f"{method} /fights/{route}".encode(), token.encode(), len(data), data)
    writer.write(request.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
    status = await reader.readline()
    while await reader.read(1 << 16):
        await asyncio.sleep(0)  # or this process would make its own commands wait
    writer.close()
    return b" 200 " in status


async def work(server, route, token, body):
    """As `download`. A clock that is resumed is paused again once its deadline has been met."""
    answered = await download(server.port, route, token, body)
    if body and body["type"] == "clock":
        await asyncio.sleep(1.5)
        answered &= await download(server.port, route, token, body | {"paused": True})
    return answered


def memory_mib(process):
    total = 0
    for each in process, *process.children():
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total / (1 << 20)


async def measure(server, token, routes, idle_commands):
    connection, process = await connect(server), psutil.Process(server.process.pid)
    tables, peak = cycle(await open_tables([connection], 10)), 0.0
    # A fight in play is in memory already.
    await download(server.port, routes[0][0].partition("/")[0], token)
    gc.freeze()

    async def wait_of_one():
        await asyncio.sleep(PAUSE_SECONDS)
        start = time.perf_counter()
        await next(tables).play(connection)
        return (time.perf_counter() - start) * 1000

    idle = [await wait_of_one() for _ in range(idle_commands)]
    start, waits = time.perf_counter(), []
    reads = asyncio.gather(*(work(server, route, token, body) for route, body in routes))
    while not (waits and reads.done()):
        waits.append(await wait_of_one())
        if len(waits) % 5 == 1:
            peak = max(peak, memory_mib(process))
    connection.transport.abort()
    usual = statistics.median(idle)
    figures = usual, max(idle), statistics.median(waits), max(waits), max(waits) / usual, peak
    return sum(await reads), time.perf_counter() - start, *figures


def report(case):
    print(
        f"{case.case}: {case.answered} answered in {case.seconds:.1f} s, with a "
        f"peak of {case.peak_mib:.0f} MiB\n"
        f"  idle: median {case.idle_median:.1f} ms, worst {case.idle_worst:.1f}; "
        f"meanwhile: median {case.median:.1f} ms, worst {case.worst:.1f}, "
        f"which is {case.ratio:.0f} times the idle median (target {TARGET})",
        flush=True,
    )


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--short", type=click.IntRange(10), default=500, help="Rounds to explain.")
@click.option("--long", type=click.IntRange(1), default=5000, help="Rounds of a page or a log.")
@click.option("--idle", type=click.IntRange(1), default=300, help="Commands before the reads.")
@click.option("--maze", "size", type=click.IntRange(12), default=500, help="Its width and height.")
@json_option
def main(short, long, size, idle, as_json):
    failed = False
    with tempfile.TemporaryDirectory(prefix="affray-fairness-") as folder:
        for name, token, routes in cases(folder, short, long, size):
            with serving(f"sqlite:{folder}/long.db") as server:
                case = Case(name, *asyncio.run(measure(server, token, routes, idle)))
            (print_json if as_json else report)(case)
            failed |= case.answered < len(routes)
    sys.exit(failed)


if __name__ == "__main__":
    main()
