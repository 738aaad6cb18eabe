"""Race writers on each durable store, kill one again and again, fail over, and check the result.

Run it from the root of a clone: python -m bench.soak
"""

import json
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count, pairwise
from pathlib import Path

import click

import affray
from affray.events.codec import event_of
from affray.events.stores import open_store
from affray.hosting import GM, Host, Result, StoreUnavailable
from tests.postgres import DURABLE, SHARED, Pair, store_url

SCENARIO = {
    "ruleset": "steps",
    "rules": {"max_rounds": 10_000},
    "combatants": [
        {"id": side, "side": side, "hp": 100_000, "weapons": [{"name": "axe", "damage": "d8"}]}
        for side in ("red", "blue")
    ],
}
THREADS = 4  # in a writer that is to be killed, so that it dies inside shared commits too
KILLS_A_FIGHT = 10

# A fork of a clean process starts at once, and inherits no connection.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["affray.hosting", "click", "psycopg", "tests.postgres"])


class Ledger:
    """What the clients sent and were told, in a file that outlives them."""

    def __init__(self, path):
        self.path = Path(path)
        self.path.touch()

    def note(self, *fields):
        with self.path.open("ab", buffering=0) as file:
            file.write(b"\n" + json.dumps(fields).encode() + b"\n")

    def last_words(self):
        """For each command's id: "sent", "accepted" or "refused", its fight, seat and content.

        What was made "final", "deleted" or "read" from the feed has an id of its own.
        """
        whole = [line for line in self.path.read_bytes().split(b"\n") if line.endswith(b"}]")]
        return {fields[-1]["id"]: fields for fields in map(json.loads, whole)}

    def having(self, word):
        return [fields[1:] for fields in self.last_words().values() if fields[0] == word]


def send(host, ledger, fight, seat, command):
    ledger.note("sent", fight, seat, command)
    try:
        host.send(fight, seat or GM, command)
    except affray.Refused as refusal:
        if refusal.code != "stale":
            raise
        ledger.note("refused", fight, seat, command)
    else:
        ledger.note("accepted", fight, seat, command)


def finish(host, ledger, rng):
    """Start a fight, end it and make it final; sometimes delete it. Then read the feed."""
    automatic = rng.random() < 0.5
    fight = host.create(SCENARIO, labels={"soak": "short"}, auto_finalize=automatic).fight
    host.send(fight, GM, {"type": "concede", "side": "red"})
    if not automatic:
        host.finalize(fight)
    ledger.note("final", fight, None, {"id": f"final {fight}"})
    if rng.random() < 0.3:
        host.delete(fight)
        ledger.note("deleted", fight, None, {"id": f"deleted {fight}"})
    for result in host.results(limit=1_000_000)[-3:]:
        ledger.note("read", result.fight, result.cursor, {"id": f"read {os.urandom(8).hex()}"})


def write(host, ledger, fights, commands=None):
    """Answer what the fights wait for, or add a note. With no number of `commands`, never stop."""
    rng = random.Random()
    for _ in count() if commands is None else range(commands):
        if rng.random() < 0.15:
            finish(host, ledger, rng)
        fight = rng.choice(fights)
        request = rng.choice(host.view(fight, GM, None).pending)
        seat, command = request.actor, {"actor": request.actor, "request": request.id}
        if rng.random() < 0.2:
            seat, command = None, {"type": "gm", "note": "it rains"}
        elif request.kind == "choose":
            command |= {"type": "choose", "answer": request.default}
        else:
            attack = {"targets": ["red" if seat == "blue" else "blue"]}
            command |= {"type": "declare", "declaration": attack, "salt": os.urandom(8).hex()}
        send(host, ledger, fight, seat, command | {"id": os.urandom(8).hex()})


def new_fights(url, number):
    with Host(url, timer=False) as host:
        return [host.create(SCENARIO).fight for _ in range(number)]


def racer(url, ledger, fights, commands, start):
    with Host(url, timer=False) as host:
        start.wait(300)
        write(host, ledger, fights, commands)


def race(url, ledger, *, writers, commands, shared):
    """Writers are processes, or hosts on threads where one process holds the store."""
    fights = new_fights(url, 2)
    start = processes.Barrier(writers)
    if not shared:
        with open_store(url) as store, ThreadPoolExecutor(writers) as pool:
            list(pool.map(lambda _: racer(store, ledger, fights, commands, start), range(writers)))
        return
    arguments = (url, ledger, fights, commands, start)
    racers = [processes.Process(target=racer, args=arguments) for _ in range(writers)]
    for process in racers:
        process.start()
    for process in racers:
        process.join()
    if any(process.exitcode for process in racers):
        raise RuntimeError("a writer failed")


def victim(url, ledger, fights, unanswered):
    def write_or_die():
        try:
            write(host, ledger, fights)
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)

    host = Host(url)
    for sent in unanswered:
        send(host, ledger, *sent)
    with ThreadPoolExecutor(THREADS) as pool:
        for _ in range(THREADS):
            pool.submit(write_or_die)


def kill(url, ledger, *, kills):
    """Each writer first sends again what the last left unanswered. Returns how many those were."""
    rng, unanswered, retried = random.Random(), [], 0
    for number in range(kills):
        if number % KILLS_A_FIGHT == 0:
            fights = new_fights(url, THREADS)
        # One in five dies as it starts and recovers. The rest are some commands in, however slow.
        size = ledger.path.stat().st_size + (rng.randint(1, 8000) if number % 5 != 4 else 0)
        process = processes.Process(target=victim, args=(url, ledger, fights, unanswered))
        process.start()
        while ledger.path.stat().st_size < size and process.is_alive():
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.03))
        process.kill()
        process.join()
        if process.exitcode >= 0:
            raise RuntimeError("a writer failed before it was killed")
        unanswered = ledger.having("sent")
        retried += len(unanswered)
    with Host(url, timer=False) as host:
        for sent in unanswered:
            send(host, ledger, *sent)
    return retried


def fail_over(folder, *, writers, commands):
    """A standby that is behind takes over under running hosts. Counts what is lost, with faults.

    Only what was acknowledged while the standby was behind may be lost. Its notes are sent
    again at the end, and a reader of the feed must get every result or an error.
    """
    ledger, doomed = Ledger(folder / "failover"), Ledger(folder / "doomed")

    def race_on(ledger):
        with ThreadPoolExecutor(writers) as pool:
            list(pool.map(lambda host: write(host, ledger, fights, commands), hosts))

    with ExitStack() as stack:
        pair = Pair(stack)
        fights = new_fights(pair.url, writers)
        hosts = [stack.enter_context(Host(pair.url, timer=False)) for _ in range(writers)]
        race_on(ledger)
        pair.fall_behind()
        race_on(doomed)
        finish(hosts[0], doomed, random.Random())
        cursor = hosts[0].results(limit=1_000_000)[-1].cursor
        pair.fail_over()
        for host in hosts:
            with suppress(StoreUnavailable):  # its connection was to the old primary
                host.fights()
        race_on(ledger)
        lost = doomed.having("accepted")
        for number, (fight, seat, command) in enumerate(lost):
            if not seat:  # a note, which no later play makes stale
                send(hosts[number % writers], ledger, fight, seat, command)
        found = faults(pair.url, ledger, gaps=1)
        with suppress(affray.BadInput):
            hosts[0].results(cursor)
            found.append("the feed takes the cursor of a result that it has lost")
    return len(lost), found


def feed_faults(host, ledger, gaps):
    """Where the feed has a gap or a repeat, or differs from the fights or from what was read."""
    results = host.results(limit=1_000_000)
    feed = [(result.fight, result.cursor) for result in results]
    live = sorted(result.fight for result in results if isinstance(result, Result))
    final = [listing.fight for listing in host.fights(limit=1_000_000, final=True)]
    told = {word: {fight for fight, *_ in ledger.having(word)} for word in ("final", "deleted")}
    read = {(fight, cursor) for fight, cursor, _ in ledger.having("read")}
    checks = {
        "has a gap": sum(b != a + 1 for a, b in pairwise([0, *dict(feed).values()])) <= gaps,
        "has a fight twice": len(dict(feed)) == len(feed),
        "is not of the final fights": live == final,
        "lacks a fight that was acknowledged as final": told["final"] <= dict(feed).keys(),
        "has a fight that was acknowledged as deleted": told["deleted"].isdisjoint(live),
        "has changed since it was read": read <= set(feed),
    }
    return [f"the feed {problem}" for problem, holds in checks.items() if not holds]


def faults(url, ledger, gaps=0):
    """Each log that fails its audit, and each command stored more or less often than it should."""
    found, stored = [], Counter()
    with Host(url, timer=False) as host:
        found += feed_faults(host, ledger, gaps)
        for listing in host.fights(limit=1_000_000):
            lines = host.export(listing.fight, GM)
            if not (report := affray.audit(lines)).sound:
                found.append(f"{listing.fight}, line {report.line}: {report.problem}")
            stored.update(getattr(event_of(line), "id", "") for line in lines)
    for id_, (word, fight, *_) in ledger.last_words().items():
        if word in ("sent", "accepted", "refused") and stored[id_] != (
            1 if word == "accepted" else 0
        ):
            found.append(f"{fight}: {id_} was {word}, and is stored {stored[id_]} times")
    return found


@click.command(help=__doc__.partition("\n")[0])
@click.option("--store", "kinds", type=click.Choice(DURABLE), multiple=True, default=DURABLE)
@click.option("--kills", type=click.IntRange(0), default=200, show_default=True)
@click.option("--writers", type=click.IntRange(1), default=20, show_default=True)
def main(kinds, kills, writers):
    failed = False
    for kind in kinds:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            url, ledger = stack.enter_context(store_url(kind, folder)), Ledger(folder / "ledger")
            race(url, ledger, writers=writers, commands=25, shared=kind in SHARED)
            retried = kill(url, ledger, kills=kills)
            found = faults(url, ledger)
            print(
                f"{kind}: {writers} racing writers, {kills} kills, "
                f"{len(ledger.having('accepted')):,} commands acknowledged, "
                f"{len(ledger.having('final')):,} fights made final, "
                f"{retried} sent again after a kill, {len(found)} faults",
                *found,
                sep="\n  ",
                flush=True,
            )
            failed |= bool(found)
            if kind == "postgres":
                lost, found = fail_over(folder, writers=writers, commands=25)
                summary = f"{lost} commands that the standby lacked, {len(found)} faults"
                print(f"postgres: a failover under {writers} hosts, {summary}", *found, sep="\n  ")
                failed |= bool(found)
    sys.exit(failed)


if __name__ == "__main__":
    main()
