import gc
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from affray.hosting import GM, Host
from bench import fairness, load


@pytest.fixture(autouse=True)
def _thawed():
    """The benchmarks freeze the collector, which hides objects from later tests."""
    yield
    gc.unfreeze()


def test_a_short_run_plays_counts_and_audits():
    options = "--store sqlite --fights 100 --connections 4 --streams 2 --seconds 0.25 --rate 80"
    done = CliRunner().invoke(load.main, [*options.split(), "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    result = json.loads(done.output)
    assert (result["fights"], result["paced"]["commands"], result["failed_logs"]) == (100, 20, [])
    # Before the clock starts, every four fights get 0 + 1 + 2 + 3 commands.
    assert result["acknowledged"] == 150 + 20 + result["flat_out"]["commands"]


def test_its_audit_catches_a_lost_command_and_a_changed_one():
    with Host("memory:") as host:
        fight = host.create(load.SCENARIO).fight
        for number, (side, actor, _) in enumerate(load.TURNS[:2]):
            host.send(fight, side, {"type": "declare", "actor": actor, "id": str(number)})
        lines = host.export(fight, GM)
    assert load.is_whole(lines, 2)
    assert not load.is_whole(lines[:-1], 2)
    assert not load.is_whole([*lines[:-1], lines[-1].replace(b"orc", b"bob")], 2)


def test_it_compares_itself_with_another_checkout():
    options = "--store sqlite --fights 40 --connections 1 --seconds 0.2 --rate 10 --json --against"
    done = CliRunner().invoke(load.main, [*options.split(), str(Path(load.__file__).parents[1])])
    assert done.exit_code == 0, done.output
    beside = json.loads(done.output)["comparison"]
    assert beside["ratios"] == [beside["ours"] / beside["theirs"]]

    done = CliRunner().invoke(load.main, ["--against", "no-such-thing"])
    assert "no-such-thing is no checkout or revision" in done.output


def test_a_short_run_of_the_fairness_benchmark_answers_every_read():
    done = CliRunner().invoke(
        fairness.main, ["--short", "10", "--long", "2", "--maze", "12", "--idle", "3", "--json"]
    )
    assert done.exit_code == 0, done.output
    assert [json.loads(line)["answered"] for line in done.output.splitlines()] == [
        45,
        5,
        45,
        3,
        1,
        1,
    ]
