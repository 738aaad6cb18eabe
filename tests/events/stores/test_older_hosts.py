"""A host of an earlier release, taken from git, goes on running while this one uses its store."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from affray import Refused, audit
from affray.cli import main
from affray.hosting import GM, Host, StoreUnavailable, import_fight
from tests.differential.test_release import release  # noqa: F401 (a fixture)
from tests.hosting.tables import duel
from tests.postgres import DURABLE

OLD_HOST = """
import json, sys
from affray.hosting import GM, Host

with Host(sys.argv[1], timer=False, clock=lambda: 1000) as host:
    for line in sys.stdin:
        fight, what = json.loads(line)
        if "type" in what:
            host.send(fight, GM, what)
        elif "follows" in what:
            host.finalize(earlier := what.pop("follows"))
            host.create(what, fight=fight, carry_over=earlier)
        else:
            host.create(what, fight=fight, time_limit=60)
        print("done", flush=True)
"""
NOTE = {"type": "gm", "note": "rain"}


@contextmanager
def old_host(folder, url):
    def send(fight, what):
        print(json.dumps([fight, what]), file=process.stdin, flush=True)
        assert process.stdout.readline() == "done\n"

    command, pipe = [sys.executable, "-E", "-c", OLD_HOST, url], subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as process:
        yield send


@pytest.mark.parametrize("url", DURABLE, indirect=True)
def test_all_that_an_older_host_writes_lands_and_is_read(release, url, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr("affray.events.stores.sqlite.OPEN_SECONDS", 0)
    has_schema_1 = not (release / "events/stores/database.py").exists()
    is_held = url.startswith("sqlite") and "shared" not in url.rpartition("/")[2]
    with old_host(release, url) as send:
        send("a", duel())
        for words in "fights", "results", "export a", f"backup {tmp_path}/backup.db":
            assert CliRunner().invoke(main, [*words.split(), "--store", url]).exit_code == 0
            send("a", NOTE)
        labels = {}
        if is_held or (has_schema_1 and not url.startswith("file")):
            if sys.platform == "linux" or "postgres" in url:
                with pytest.raises(StoreUnavailable, match="stop"):
                    Host(url, timer=False)
        else:
            with Host(url, timer=False, clock=lambda: 1000) as host:
                labels = host.label("a", {"account": "ann"})
        send("a", {"type": "gm", "end": True, "winner": "party"})
        send("b", duel(meta={"title": "Ford"}))
    with Host(url, timer=False, clock=lambda: 1000) as host:
        listed = [(one.fight, one.outcome, one.labels) for one in host.fights()]
        assert listed == [("a", "won", labels), ("b", "ongoing", {})]
        assert (host.store.due(60_999), host.store.due(61_000)) == ([], ["b"])
        log = host.export("a", GM)
        assert (audit(log).sound, b"".join(log).count(b'"note":"rain"')) == (True, 4)
        host.send("b", GM, NOTE)
        host.finalize("a")
        assert [result.cursor for result in host.results()] == [1]


def test_an_older_hosts_sequels_and_results_count(release, tmp_path):  # noqa: F811
    if not (release / "events/stores/database.py").exists():
        pytest.skip("1.0.0 had neither")
    url = f"file:{tmp_path}/fights"
    sequel = {"ruleset": "classic", "combatants": [{"id": "rat", "side": "vermin", "hp": 1}]}
    with old_host(release, url) as send:
        send("a", duel(meta={"title": "Ford", "plot": "a trap"}))
        send("a", {"type": "gm", "end": True, "winner": "party"})
        send("b", sequel | {"follows": "a"})
    with Host(url, timer=False) as host:
        with pytest.raises(Refused, match="into the fight 'b'"):
            host.create(sequel, carry_over="a")
        host.delete("b")
        host.create(sequel, carry_over="a")
        host.reveal("a")
        import_fight(host.store, host.export("a", "party"), fight="copy")
        host.finalize("copy")
        assert [result.fight for result in host.results()] == ["a"]
