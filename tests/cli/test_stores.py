import json
import os
import stat
from pathlib import Path

import pytest
from click.testing import CliRunner

from affray import audit
from affray.cli import main
from affray.hosting import GM, Host
from affray.scenarios.samples import sample_log
from tests.hosting.tables import attack, duel, play_round, refused
from tests.postgres import DURABLE, store_url


def affray(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def tokens():
    """The default store holds the fight `a`, in the middle of its second round."""
    with Host(clock=lambda: 1000) as host:
        tokens = host.create(duel(), fight="a", time_limit=3600)
        play_round(host, "a")
        host.send("a", "party", attack("ayla", id="1"))
    return tokens


@pytest.mark.parametrize("kind", DURABLE)
def test_a_log_comes_back_as_the_same_bytes(kind, tmp_path):
    with store_url(kind, tmp_path) as url:
        imported = affray("import", sample_log("brawl"), "--store", url, "--json")
        fight = json.loads(imported.stdout)["fight"]
        exported = affray("export", fight, "--store", url)
        assert exported.stdout_bytes == sample_log("brawl").read_bytes()
        assert affray("export", "--store", url).stdout == f"{fight}  ended\n"


def test_a_fight_moves_with_its_private_file(tokens):
    assert affray("export", "a", "-o", "a.jsonl", "--private", "a.key").exit_code == 0
    assert os.name != "posix" or stat.S_IMODE(Path("a.key").stat().st_mode) == 0o600
    assert "still work" in affray("import", "a.jsonl", "--private", "a.key", "--store", "b").stdout
    with Host(clock=lambda: 1000) as old, Host("b", clock=lambda: 1000) as new:
        new.tick()  # which starts its clock
        assert new.view("a", new.identify("a", tokens.seats["raiders"])) == old.view("a", "raiders")
        with refused("id_reused"):
            new.send("a", "party", attack("ayla", id="1", salt="other"))
        assert new.send("a", "raiders", attack("orc")).round == 3
    assert audit("b/a.jsonl").sound


def test_without_its_secret_a_committed_fight_can_only_be_read():
    affray("export", "a", "-o", "a.jsonl")
    new = json.loads(affray("import", "a.jsonl", "--id", "copy", "--json").stdout)
    with Host() as host:
        view = host.view("copy", host.identify("copy", new["seats"]["raiders"]))
        assert (view.round, view.declarations) == (2, {})
        with refused("read_only"):
            host.send("copy", "raiders", attack("orc"))


def test_a_log_cut_inside_a_command_is_finished_and_played_on():
    lines = sample_log("troll").read_bytes().splitlines(keepends=True)
    Path("cut.jsonl").write_bytes(b"".join(lines[:7]))
    assert "seat party" in affray("import", "cut.jsonl", "--id", "cut").stdout
    with Host() as host:
        stored = host.export("cut", GM)
        assert (len(stored) > 7, stored) == (True, lines[: len(stored)])
        assert host.view("cut", GM).pending


def test_import_refuses_what_is_bad_and_goes_on_to_the_rest():
    affray("export", "a", "-o", "a.jsonl", "--private", "a.key")
    Path("forged.jsonl").write_bytes(Path("a.jsonl").read_bytes().replace(b"party", b"parti"))
    for words, status, problem in [
        (["forged.jsonl", "--id", "x"], 1, "forged.jsonl: line 1"),
        (["a.jsonl"], 2, "already in the store"),
        (["a.jsonl", "--id", "Not An Id"], 2, "cannot be a stored fight's id"),
        (["a.jsonl", "--id", "x", "--private", "a.jsonl"], 2, "private file is not one"),
        ([sample_log("troll"), "--private", "a.key"], 2, "of another log"),
        (["missing.jsonl", sample_log("troll")], 2, "no such file"),
    ]:
        done = affray("import", *words)
        assert (done.exit_code, problem in done.stderr) == (status, True), done.stderr
    assert len(affray("export").stdout.splitlines()) == 2


@pytest.mark.parametrize("url", ["new.db", "file:new"])
def test_an_import_that_fails_makes_no_store(url):
    Path("bad.jsonl").write_bytes(sample_log("troll").read_bytes().replace(b"party", b"parti"))
    for words in ["missing.jsonl"], ["bad.jsonl"], [sample_log("troll"), "--id", "Not An Id"]:
        assert affray("import", *words, "--store", url).exit_code
    assert not list(Path().glob("new*"))


@pytest.mark.skipif(os.name != "posix", reason="only POSIX has these modes")
def test_an_archived_fight_is_as_private_as_its_store():
    assert affray("delete", "a", "--export", "attic").exit_code == 0
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in Path("attic").iterdir()}
    assert modes == {"a.jsonl": 0o600, "a.private": 0o600}


def test_export_replaces_nothing_and_makes_no_store():
    Path("mine").write_text("precious")
    for words in [
        ["a", "-o", "mine"],
        ["a", "--private", "mine"],
        ["a", "-o", "x", "--private", "./x", "--force"],
        ["nobody"],
        ["-o", "x"],
        ["--all"],
        ["--store", "typo.db"],
    ]:
        assert affray("export", *words).exit_code == 2
    assert sorted(path.name for path in Path().iterdir()) == ["affray.db", "mine"]
    assert Path("mine").read_text() == "precious"


def test_export_all():
    affray("import", sample_log("troll"), "--id", "b")
    assert affray("export", "--all", "-o", "logs").exit_code == 0
    assert [audit(f"logs/{name}.jsonl").complete for name in "ab"] == [False, True]
