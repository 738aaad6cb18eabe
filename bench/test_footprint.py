"""Memory, and the time to start."""

import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

import affray
from bench import work

# Linux only. Unlike `getrusage`, this starts afresh in a new program, whatever its parent used.
PEAK = "print(*(row.split()[1] for row in open('/proc/self/status') if 'VmHWM' in row))"


def python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def million(tmp_path_factory):
    fight = work.played("greatswords", 14_000, size=20)
    assert len(fight.lines) > 1_000_000
    path = tmp_path_factory.mktemp("long") / "million.jsonl"
    fight.save(path)
    return path, len(fight.lines)


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")
@pytest.mark.parametrize("check", ["replay(log).rounds", "audit(log).sound"])
def test_streaming(figure, million, check):
    path, events = million
    peak = int(python(f"import affray; log = {str(path)!r}; assert affray.{check}; {PEAK}"))
    figure(f"{check.partition('(')[0]} of {events:,} events", f"{peak / 1000:.0f} MB (target 100)")


def beyond_its_log(make, count):
    """A fight's memory, in kB."""
    make()
    tracemalloc.start()
    fights = [make() for _ in range(count)]
    used, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    logs = sum(sys.getsizeof(line) for fight in fights for line in fight.lines)
    assert used > logs
    return (used - logs) / count / 1000


@pytest.mark.parametrize("ruleset", work.RULESETS)
def test_an_open_duel(figure, ruleset):
    size = beyond_its_log(lambda: work.played(ruleset, 5), 500)
    figure(f"{ruleset}: an open duel, beyond its log", f"{size:.1f} kB (target 20)")


def test_an_open_fight_with_a_pack(figure):
    size = beyond_its_log(lambda: affray.Fight.start("crypt"), 100)
    figure("an open crypt, beyond its log", f"{size:.1f} kB")


def test_help(beside):
    command = [Path(sys.executable).with_name("affray"), "--help"]
    ran, _ = beside(
        "affray --help, beside importing its three libraries",
        lambda: subprocess.run(command, capture_output=True),
        lambda: python("import msgspec, transitions, click"),
        "<= 1.5",
    )
    assert b"audit" in ran.stdout
