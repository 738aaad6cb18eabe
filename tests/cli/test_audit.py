"""`audit`, `diff` and `whatif`."""

import json
import shutil
from pathlib import Path

import pytest

from affray.events.receipts import HostKey
from affray.scenarios.samples import sample_log
from tests.cli.terminal import affray
from tests.fights import fought, hosted
from tests.logs import forged, line_of


def write(name, lines):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(b"".join(lines))


@pytest.fixture(autouse=True)
def lines():
    shutil.copy(sample_log("fighter"), "good.jsonl")
    lines = Path("good.jsonl").read_bytes().splitlines(keepends=True)
    write("bad.jsonl", forged(lines, line_of(lines, "damaged"), amount=7))
    return lines


def test_a_sound_log_gets_a_whole_report(lines):
    done = affray("audit good.jsonl")
    assert (done.exit_code, done.stderr) == (0, "")
    assert done.stdout.startswith("good.jsonl: sound and complete\n")
    for words in "Shown", "Not shown", "6 rolls had faces entered", json.loads(lines[-1])["hash"]:
        assert words in done.stdout


def test_one_line_still_says_what_is_taken_on_trust():
    fight = hosted(1)
    fight.gm(rewind=1)
    write("again.jsonl", fought(fight, 1).lines)
    shown = affray("audit again.jsonl --brief").stdout
    assert shown == "again.jsonl: sound, but not complete (2 foreseeable rolls, 1 GM act)\n"


def test_a_forged_log_shows_what_was_recorded_and_what_the_rules_give(lines):
    done = affray("audit bad.jsonl")
    verdict, recorded, expected, *_ = done.stdout.splitlines()
    assert done.exit_code == 1
    assert f"unsound at line {line_of(lines, 'damaged')}:" in verdict
    assert '"amount":7' in recorded
    assert '"amount":3' in expected


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_is_searched_past_bad_files(lines, jobs):
    write("logs/a.jsonl", [b"not a log"])
    shutil.copy("bad.jsonl", "logs/b.jsonl")
    write("logs/deep/c.JSONL", lines[:9])
    write("logs/notes.txt", [b"no log"])
    write("logs/.private/d.jsonl", [b"no log"])
    done = affray(f"audit logs good.jsonl good.jsonl gone.jsonl --json --jobs {jobs}")
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(Path(r["file"]).name, r["sound"], r["complete"], r["line"]) for r in reports] == [
        ("a.jsonl", None, None, None),
        ("b.jsonl", False, False, line_of(lines, "damaged")),
        ("c.JSONL", True, False, None),
        ("good.jsonl", True, True, None),
        ("gone.jsonl", None, None, None),
    ]
    assert reports[3]["findings"][0]["topic"] == "dice"
    assert (done.exit_code, done.stderr.count("Error: ")) == (2, 2)


def test_a_cluster_gives_the_same_reports():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        done = affray(f"audit . --json --scheduler {cluster.scheduler_address}")
    assert (done.exit_code, done.stdout) == (1, affray("audit . --json -j 1").stdout)


def test_several_logs_get_a_line_each():
    done = affray("audit . -j 1")
    assert done.exit_code == 1
    assert done.stdout.splitlines()[1:] == [
        "good.jsonl: sound and complete (6 entered rolls)",
        "2 logs: 1 sound, 1 unsound",
    ]
    assert affray("audit . -j 1 --full").stdout.count("Not shown") == 2


@pytest.mark.parametrize(
    "words",
    [
        ["empty"],
        [""],
        ["a\0"],
        ["good.jsonl", "--head", "ab"],
        ["good.jsonl", "--receipt", "bad.jsonl"],
    ],
)
def test_unusable_input_gets_one_error(words):
    Path("empty").mkdir()
    done = affray(["audit", *words])
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_a_receipt_or_a_head_catches_a_cut(lines):
    HostKey.generate().save("host.key")
    affray("receipt good.jsonl --key host.key -o receipt.json")
    write("cut.jsonl", lines[:20])
    assert affray("audit cut.jsonl").exit_code == 0
    for kept in "--receipt receipt.json", f"--head {json.loads(lines[-1])['hash']}":
        assert affray(f"audit good.jsonl {kept}").exit_code == 0
        done = affray(f"audit cut.jsonl {kept} --json")
        assert (done.exit_code, json.loads(done.stdout)["line"]) == (1, 21)


def test_users_text_stays_inert():
    fight = hosted(0)
    fight.gm(author="[bold]\x1b[2J", note="x", reason="\nline 1: sound")
    write("odd.jsonl", fight.lines)
    write("worse.jsonl", forged(fight.lines, len(fight.lines), note=None, target="\x1b[2J\x9b"))
    write("other.jsonl", forged(fight.lines, len(fight.lines), note="\x9b2J"))
    for words in "audit odd.jsonl", "audit worse.jsonl", "diff odd.jsonl other.jsonl":
        shown = affray(words).stdout
        assert "[bold]" in shown
        assert not {"\x1b", "\x9b"} & set(shown)
        assert "\nline 1" not in shown


def test_diff(lines):
    assert affray("diff good.jsonl good.jsonl").exit_code == 0
    done = affray("diff good.jsonl bad.jsonl")
    assert done.exit_code == 1
    assert f"bad.jsonl, line {line_of(lines, 'damaged')}:" in done.stdout
    assert "amount: A has 3, B has 7" in done.stdout
    write("cut.jsonl", lines[:20])
    assert "cut.jsonl ends after line 20" in affray("diff good.jsonl cut.jsonl").stdout
    assert json.loads(affray("diff cut.jsonl good.jsonl --json").stdout)["relation"] == "prefix"
    assert affray("diff good.jsonl gone.jsonl").exit_code == 2


def test_whatif_takes_a_bot_for_one_side():
    def branch(options):
        assert affray(f"whatif good.jsonl --stat orc hp=99 -o b --force {options}").exit_code == 0
        return Path("b").read_bytes()

    assert branch("--bot raiders=random") == branch("--bot orc=random") != branch("")


def test_whatif_shows_both_endings_and_writes_a_branch():
    done = affray("whatif good.jsonl --stat ayla ac=17 -o branch.jsonl")
    assert done.exit_code == 0
    assert "The first difference is in round 1" in done.stdout
    assert ["Ayla", "8", "hp", "12", "hp"] in map(str.split, done.stdout.splitlines())
    assert "proves nothing about fairness" in affray("audit branch.jsonl").stdout
    assert affray("whatif good.jsonl --stat ayla ac=9 -o branch.jsonl").exit_code == 2
    assert affray("whatif good.jsonl --stat ayla ac=9 -o branch.jsonl --force").exit_code == 0


def test_whatif_never_replaces_its_parent(lines):
    assert affray("whatif good.jsonl --rule fumbles=yes -o good.jsonl --force").exit_code == 2
    assert Path("good.jsonl").read_bytes() == b"".join(lines)


@pytest.mark.parametrize(
    "fields",
    [
        "targets=orc defend=true",
        "Targets = [orc], defend = yes",
        'targets = ["orc"], defend = true',
        '{ targets = ["orc"], defend = true }',
    ],
)
def test_a_declaration_may_be_typed_in_several_ways(fields):
    done = affray(["whatif", "good.jsonl", "--declare", "1", "ayla", fields, "--json"])
    assert json.loads(done.stdout)["difference"]["now"]["total"] == 14


@pytest.mark.parametrize(
    "words", ["", "--rule criticals", "--stat orc ac=1 --stat orc ac=2", "--declare 1 ayla orc"]
)
def test_whatif_refuses_what_it_cannot_read(words):
    assert affray(f"whatif good.jsonl {words}").exit_code == 2


def test_a_what_if_never_passes_for_the_fight_itself():
    affray("whatif good.jsonl --stat ayla ac=17 -o branch.jsonl")
    assert "complete (a what-if)\n" in affray("audit branch.jsonl").stdout


def test_whatif_does_not_set_a_roll_against_a_change_of_phase():
    done = affray("whatif good.jsonl --declare 1 orc action=hold")
    assert "now  Nothing happens there." in done.stdout
