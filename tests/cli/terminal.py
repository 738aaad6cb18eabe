"""Running a command in the current folder, on files made there."""

import json
from pathlib import Path

from click.testing import CliRunner

from affray.cli import main


def affray(words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def cli(*words, status=0, terminal=False):
    env = {"FORCE_COLOR": "1" if terminal else None, "TTY_COMPATIBLE": None, "NO_COLOR": None}
    env |= {"COLUMNS": "60", "TERM": "xterm"}
    result = CliRunner().invoke(main, list(map(str, words)), env=env, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def written(scenario):
    Path("fight.json").write_text(json.dumps(scenario), encoding="utf-8")
    return "fight.json"


def saved(lines):
    Path("fight.jsonl").write_bytes(b"".join(lines))
    return "fight.jsonl"


def told(scenario):
    return cli("run", written(scenario)).stdout


def result_of(*words, **options):
    return json.loads(cli(*words, "--json", **options).stdout)
