"""The examples of the manual's page on embedding."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from starlette.testclient import TestClient

import affray
from affray.hosting import GM, Host
from tests.needs import need

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_told_a_whole_fight(output):
    with Host("fights.db") as host:
        [listing] = host.fights()
        report = affray.audit(host.export(listing.fight, GM))
        assert (report.sound, report.complete) == (True, True)
        assert len(output.splitlines()) == len(host.export(listing.fight, GM))


def test_the_manual_shows_the_first_whole():
    manual = (ROOT / "docs/embedding.md").read_text("utf-8")
    assert (EXAMPLES / "in_process.py").read_text("utf-8") in manual


def test_in_process(capsys):
    assert len((EXAMPLES / "in_process.py").read_text().splitlines()) < 20
    runpy.run_path(str(EXAMPLES / "in_process.py"))
    assert_told_a_whole_fight(capsys.readouterr().out)


def test_mounted():
    with TestClient(runpy.run_path(str(EXAMPLES / "mounted.py"))["app"]) as client:
        seat = client.post("/cave").json()
        assert client.get(seat["url"]).status_code == 401
        client.headers["Authorization"] = f"Bearer {seat['token']}"
        assert [request["actor"] for request in client.get(seat["url"]).json()["yours"]] == ["bob"]
        hold = {"type": "declare", "actor": "bob"}
        assert client.post(f"{seat['url']}/commands", json=hold).json()["request"] == 2


def test_node():
    node = need(shutil.which("node"), "Node")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [node, EXAMPLES / "stdio.mjs"],
        env=os.environ | {"PATH": path},
        capture_output=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert_told_a_whole_fight(done.stdout.decode())
