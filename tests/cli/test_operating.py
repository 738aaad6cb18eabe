import json
import os
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from affray.cli import main
from affray.hosting import GM, Host
from affray.scenarios.samples import sample_log
from tests.hosting.tables import duel


def affray(*words, given=None):
    return CliRunner().invoke(main, list(map(str, words)), given, catch_exceptions=False)


def first_words(*words):
    return [line.split()[0] for line in affray(*words).stdout.splitlines()]


@pytest.fixture(autouse=True)
def _stored():
    with Host(clock=lambda: 86_400_000) as host:
        host.create(duel(meta={"title": "Ford\x1b[2J"}), fight="old", labels={"account": "ann"})
        host.send("old", GM, {"type": "concede", "side": "raiders"})
    with Host() as host:
        host.create(duel(), fight="new", labels={"account": "max"})


def test_from_listing_to_deletion():
    listed = affray("fights", "--label", "account=ann").stdout
    assert listed.startswith("old  1970-01-02 00:00Z  greatswords  won by party  Ford")
    assert "\x1b" not in listed
    assert first_words("fights", "--older-than", "30d") == ["old"]
    assert affray("finalize", "new").exit_code == 2
    assert affray("finalize", "old").stdout.startswith("old is final")
    assert first_words("fights", "--not-final") == ["new"]
    assert affray("results").stdout == "1  old  won by party  0 rounds  account=ann\n"
    assert affray("delete", "--final", "--export", "attic").stdout == "Deleted old\n"
    assert json.loads(affray("results", "--json").stdout) == {"cursor": 1, "fight": "old"}
    affray("import", "attic/old.jsonl", "--private", "attic/old.private", "--id", "back")
    assert first_words("fights", "--final") == ["back"]


def test_a_sweep_waits_for_a_program_that_reads_the_results_as_json():
    with Host("affray.db", timer=False) as host:
        host.send("new", GM, {"type": "gm", "end": True})
    assert affray("finalize", "old", "new").exit_code == 0
    assert json.loads(affray("results", "--after", "1", "--json").stdout)["fight"] == "new"
    assert affray("results", "--after", "2").exit_code == 0  # someone looks further on
    assert affray("delete", "--final").stdout == "Deleted old\n"
    assert affray("results", "--after", "2", "--json").stdout == ""
    assert affray("delete", "--final").stdout == "Deleted new\n"


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["nobody"],
        ["old", "--label", "account=max"],
        ["--label", "account"],
        ["--label", "account=ann", "--label", "account=max"],
        ["--older-than", "30"],
        ["--older-than", "1M"],
        ["--outcome", "lost"],
    ],
)
def test_a_doubtful_delete_deletes_nothing(words):
    assert affray("delete", *words).exit_code == 2
    assert first_words("fights") == ["new", "old"]


def test_backup_and_export_while_the_default_store_is_held():
    with Host() as host:
        host.create(duel(), fight="live")
        assert affray("export", "live").stdout_bytes == b"".join(host.export("live", GM))
        assert affray("backup", "copy.db").exit_code == 0
        assert affray("backup", "affray.db", "--force").exit_code == 2
        assert affray("restore", "copy.db", "--store", "folder").exit_code == 0
        assert first_words("fights", "--store", "folder") == ["live", "new", "old"]


def test_a_torn_last_line_is_left_out_on_request():
    whole = sample_log("troll").read_bytes()
    Path("torn.jsonl").write_bytes(whole[:-20])
    refused = affray("import", "torn.jsonl")
    assert (refused.exit_code, "--drop-torn" in refused.stderr) == (1, True)
    Path("holed.jsonl").write_bytes(whole[:-20].replace(b"\n", b"\nx", 1))
    assert "--drop-torn" not in affray("import", "holed.jsonl").stderr
    assert "cut short" in affray("import", "torn.jsonl", "--drop-torn", "--id", "t").stderr
    assert affray("export", "t").stdout_bytes == whole


def test_over_stdio():
    calls = [
        {"op": "label", "fight": "old", "labels": {"guild": "owls"}},
        {"op": "finalize", "fight": "old"},
        {"op": "results"},
        {"op": "fights", "final": False},
        {"op": "backup", "path": "copy.db"},
        {"op": "delete_matching", "labels": {"guild": "owls"}},
        {"op": "delete", "fight": "new"},
        {"op": "health"},
        {"op": "metrics"},
    ]
    done = affray("stdio", given="\n".join(map(json.dumps, calls)))
    labels, final, [result], [ongoing], _, deleted, _, _, metrics = (
        json.loads(line)["result"] for line in done.stdout.splitlines()
    )
    assert labels == result["labels"] == {"account": "ann", "guild": "owls"}
    assert (final["head"], ongoing["fight"], deleted) == (result["head"], "new", ["old"])
    assert "affray_open_fights 0.0" in metrics
    assert first_words("fights", "--store", "copy.db") == ["new", "old"]


@pytest.mark.parametrize(
    "words",
    [
        "export old -o affray.db",
        "export old -o affray.db-wal",
        "export old -o old.jsonl --private affray.db",
        "export old --store folder -o folder/new.jsonl",
        "export old --store folder --private folder/.private/new.journal",
        "backup folder/new.jsonl --store folder",
    ],
)
def test_no_output_replaces_a_part_of_its_store(words):
    affray("backup", "copy.db")
    affray("restore", "copy.db", "--store", "folder")
    log = affray("export", "new").stdout
    refused = affray(*words.split(), "--force")
    assert (refused.exit_code, "part of the store" in refused.stderr) == (2, True)
    assert affray("export", "new").stdout == log
    assert affray("export", "new", "--store", "folder").stdout == log


@pytest.mark.parametrize("store", ["fights.db", "shared.db", "fights"])
def test_reading_a_store_of_schema_1_leaves_it_for_its_release(store):
    with tarfile.open(Path(__file__).parents[1] / "events/stores/schema1.tar.gz") as archive:
        archive.extractall("old", filter="data")

    def files():
        return {path: path.read_bytes() for path in Path("old").rglob("*") if path.is_file()}

    before, url = files(), f"old/{store}"
    assert first_words("fights", "--store", url) == ["con", "won"]
    assert affray("export", "won", "--store", url).exit_code == 0
    assert affray("results", "--store", url).exit_code == 0
    assert affray("backup", "copy.db", "--store", url).exit_code == 0
    backup = url if store.endswith(".db") else "copy.db"
    assert affray("restore", backup, "--store", "restored").exit_code == 0
    assert first_words("fights", "--store", "restored") == ["con", "won"]
    assert files() == before


def test_an_option_of_sqlite_does_not_name_a_new_folder():
    refused = affray("stdio", "--store", "file:fights?shared=true", given="")
    assert "always shared" in refused.stderr
    assert not list(Path().glob("fights*"))


def test_a_refused_fight_is_named_and_the_rest_go_on():
    done = affray("finalize", "new", "old")
    assert (done.exit_code, done.stdout[:12]) == (2, "old is final")
    assert done.stderr.startswith("Error: new: ")
    done = affray("delete", "nobody", "old")
    assert (done.exit_code, done.stdout) == (2, "Deleted old\n")


def test_a_damaged_fight_does_not_stop_the_archiving_of_others():
    affray("backup", "copy.db")
    affray("restore", "copy.db", "--store", "folder")
    log = Path("folder/new.jsonl")
    log.write_bytes(log.read_bytes().split(b"\n", 1)[1])
    done = affray("delete", "--ruleset", "greatswords", "--export", "attic", "--store", "folder")
    assert (done.exit_code, done.stdout) == (1, "Deleted old\n")
    assert first_words("fights", "--store", "folder") == ["new"]


def test_by_age_alone_only_final_fights_are_deleted():
    assert "No final fight matches" in affray("delete", "--older-than", "30d").stderr
    affray("finalize", "old")
    assert affray("delete", "--older-than", "0s").stdout == "Deleted old\n"
    assert affray("delete", "--older-than", "0s", "--not-final").stdout == "Deleted new\n"


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
def test_only_its_owner_can_read_what_is_written_from_a_store():
    affray("export", "new", "-o", "new.jsonl")
    affray("export", "--all", "-o", "all")
    affray("backup", "copy.db")
    for name in "new.jsonl", "all/old.jsonl", "copy.db":
        assert Path(name).stat().st_mode & 0o777 == 0o600


def test_an_erasure_that_finds_nothing_says_so():
    done = affray("delete", "--label", "account=Ann")
    assert (done.exit_code, done.stdout, done.stderr[:16]) == (0, "", "No fight matches")


def test_an_archived_log_is_imported_with_the_private_file_beside_it():
    affray("delete", "old", "--export", "attic")
    assert "Its tokens still work" in affray("import", "attic/old.jsonl", "--id", "back").stdout
    assert "back" in affray("fights", "--label", "account=ann").stdout
    whole = affray("import", "attic/old.jsonl", "--id", "whole", "--private", "attic/old.private")
    assert (whole.exit_code, whole.stderr) == (0, "")
