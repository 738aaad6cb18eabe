import json
import re
import shlex
from pathlib import Path

import affray
from tests.cli.terminal import cli


def test_the_demo_can_be_run_again_and_its_suggestions_work():
    shown = cli("demo").stdout
    assert cli("demo").stdout == shown
    assert shown.count("sound and complete") == 2
    assert "The greatswords rules" in shown
    assert "The steps rules" in shown
    tries = re.findall(r"^  affray (?!play)(.*)", shown, re.MULTILINE)
    assert len(tries) == 4
    for command in tries:
        cli(*shlex.split(command, comments=True))


def test_the_demo_replaces_nothing_unasked():
    cli("demo")
    mine = Path("affray-demo/troll.toml")
    mine.write_text("mine")
    assert "affray-demo-2" in cli("demo").stdout
    assert "--force" in cli("demo", "-o", "affray-demo", status=2).stderr
    assert mine.read_text() == "mine"
    cli("demo", "--force")
    assert mine.read_text() != "mine"


def test_the_demo_where_nothing_can_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    fights = [json.loads(line) for line in cli("demo", "--json", "--seed", 3).stdout.splitlines()]
    assert [Path(fight["log"]).parent.parent for fight in fights] == [tmp_path] * 2
    assert affray.replay(fights[1]["log"]).start.seed == "3"
