"""`python -m tests.fuzz TARGET SECONDS` fuzzes one parser with atheris."""

import hashlib
import importlib
import os
import pkgutil
import random
import signal
import sys
import time
import traceback
from pathlib import Path

import atheris
import click

with atheris.instrument_imports(include=["affray"], exclude=["affray.server", "affray.testing"]):
    import affray
    from tests.fuzz.mutations import Words
    from tests.fuzz.targets import TARGETS

    for module in pkgutil.walk_packages(affray.__path__, "affray."):
        if module.name.startswith(("affray.cli.", "affray.replays.")):
            importlib.import_module(module.name)

HANG_SECONDS = 10
LONGEST_INPUT = 1 << 16


class Hang(BaseException):
    """Not an Exception, so that nothing under test can swallow it."""


def _hang(*_):
    raise Hang(f"one input took {HANG_SECONDS} seconds")


def fault_of(target, data):
    signal.signal(signal.SIGPROF, _hang)
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    try:
        target.run(data)
    except affray.AffrayError as error:
        str(error)
    except (Exception, Hang) as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def keep(fault, data, folder):
    """Write the first input that fails in each place, with its traceback beside it."""
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(fault.__traceback__)]
    place = frames[:5] if isinstance(fault, Hang) else frames[-2:]
    path = folder / f"{type(fault).__name__}-{hashlib.sha256(str(place).encode()).hexdigest()[:8]}"
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        told = "".join(traceback.format_exception(fault))
        path.with_suffix(".txt").write_text(told, "utf-8", "backslashreplace")
    return path


@click.command()
@click.argument("name", metavar="TARGET", type=click.Choice(list(TARGETS)))
@click.argument("seconds", type=click.IntRange(1), default=180)
@click.option("--folder", default="build/fuzz", help="Where inputs and faults are kept.")
def fuzz(name, seconds, folder):
    """Fuzz TARGET for SECONDS of processor time. The exit status is 1 if it finds a fault."""
    target, home = TARGETS[name], Path(folder, name).resolve()
    for part in "inputs", "faults":
        (home / part).mkdir(parents=True, exist_ok=True)
    seeds = target.seeds()
    for number, seed in enumerate(seeds):
        (home / "inputs" / f"seed-{number}").write_bytes(seed)
    mutator, faults, runs, began = target.mutator(seeds), set(), 0, time.process_time()

    def mutate(data, room, seed):
        rng = random.Random(seed)
        if isinstance(mutator, Words) and rng.random() < 0.5:
            return atheris.Mutate(data, room)
        changed = mutator.mutate(data or seeds[0], rng)
        return changed if len(changed) <= room else data

    def run(data):
        nonlocal runs
        runs += 1
        if fault := fault_of(target, data or seeds[0]):
            faults.add(keep(fault, data, home / "faults"))
        if (spent := time.process_time() - began) >= seconds:
            print(f"{name}: {runs:,} runs in {spent:.0f} s, {len(faults)} faults")
            print(*sorted(faults), sep="\n", flush=True)
            os._exit(bool(faults))  # libFuzzer never returns, and would call an exit a crash

    options = [f"-max_len={LONGEST_INPUT}", "-verbosity=0", "-cross_over=0", str(home / "inputs")]
    atheris.Setup(
        [sys.argv[0], f"-artifact_prefix={home}/faults/", *options], run, custom_mutator=mutate
    )
    atheris.Fuzz()


fuzz()
