import errno
import os
from pathlib import Path

import pytest

import affray
from affray.cli.play.logfile import LogFile
from affray.events.errors import BadInput
from tests.cli.play.table import LOG, declared, duel, play, run
from tests.logs import hashed, plain


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.fixture
def fight():
    return affray.Fight.start(duel())


@pytest.fixture
def log(fight):
    log = LogFile()
    log.create(fight, str(LOG))
    yield log
    log.close()


def test_a_fight_in_two_sittings_has_the_bytes_of_one():
    shown = play(
        duel("greatswords"), "orc defend", options="--bot raiders=random --author 'Dana S'"
    )
    again = shown.rpartition("To go on: affray ")[2]
    assert again == "play fight.jsonl --bot raiders=random --author 'Dana S'\n"
    assert run(again, "", "hold").exit_code == 0
    run("play fight.json --bot raiders=random -o whole", "orc defend", "", "hold")
    assert LOG.read_bytes() == Path("whole").read_bytes()
    assert len(declared()) == 3
    assert files() == ["fight.json", "fight.jsonl", "whole"]


def test_no_file_is_replaced():
    Path("troll.jsonl").write_text("mine")
    assert "troll-2.jsonl" in run("play troll").stderr
    refused = run("play troll -o troll.jsonl")
    assert (refused.exit_code, "this file exists" in refused.stderr) == (2, True)
    assert Path("troll.jsonl").read_text() == "mine"


def test_each_save_adds_to_the_same_file_and_syncs(fight, log, monkeypatch):
    inode, synced = LOG.stat().st_ino, []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(os.fstat(file).st_size))
    fight.declare("ayla")
    log.save(fight)
    assert LOG.read_bytes() == b"".join(fight.lines)
    assert (LOG.stat().st_ino, synced) == (inode, [LOG.stat().st_size])


def test_a_full_disk_leaves_a_good_log(fight, log, monkeypatch):
    def fail(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = LOG.read_bytes()
    fight.declare("ayla")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        with pytest.raises(BadInput, match="no space left on device, so the last command"):
            log.save(fight)
    assert LOG.read_bytes() == before
    log.save(fight)
    assert LOG.read_bytes() == b"".join(fight.lines)


def test_a_log_that_something_else_changed_is_left_to_it(fight, log):
    LOG.write_text("theirs")
    fight.declare("ayla")
    log.save(fight)
    assert LOG.read_text() == "theirs"
    assert Path("fight-2.jsonl").read_bytes() == b"".join(fight.lines)
    assert "fight-2.jsonl" in log.notices[0]


def test_two_terminals_cannot_play_one_log(log):
    Path("link.jsonl").symlink_to(LOG)
    for name in (LOG, "link.jsonl"):
        refused = run(f"play {name}")
        assert (refused.exit_code, "another terminal" in refused.stderr) == (2, True)
    log.close()
    assert run(f"play {LOG}").exit_code == 0


@pytest.mark.parametrize("cut", [2, 40])
def test_a_torn_last_line_is_set_aside(cut):
    play(duel(), "orc", "ayla")
    whole = LOG.read_bytes()
    LOG.write_bytes(whole[:-cut])
    assert "was cut short. It is now in fight.jsonl.torn" in run(f"play {LOG}").stdout
    assert Path("fight.jsonl.torn").read_bytes() == whole[:-cut].splitlines()[-1]
    assert LOG.read_bytes() == whole  # the rules give the rest of that command again


def test_a_missing_last_newline_is_no_tear():
    play(duel(), "orc")
    whole = LOG.read_bytes()
    LOG.write_bytes(whole[:-1])
    assert "cut short" not in run(f"play {LOG}").stdout
    assert LOG.read_bytes() == whole


def test_a_forged_log_is_not_played_on():
    play(duel(), "gm add imp like orc", "", "gm note it grins")
    events = plain(LOG.read_bytes().splitlines())
    line = [event["type"] for event in events].index("joined") + 1
    events[line - 1]["sheet"]["stats"] = {}
    LOG.write_bytes(forgery := b"".join(hashed(events)))
    result = run(f"play {LOG} --bot all")
    assert result.exit_code == 1
    assert f"{LOG}: line {line}: " in result.stderr
    assert LOG.read_bytes() == forgery


def test_other_damage_is_an_error_and_changes_nothing():
    play(duel(), "orc", "ayla")
    damaged = LOG.read_bytes().replace(b'"by":"seat"', b'"by":"bot"', 1)[:-9]
    LOG.write_bytes(damaged)
    result = run(f"play {LOG}")
    assert (result.exit_code, "line 4" in result.stderr) == (1, True)
    assert (LOG.read_bytes(), files()) == (damaged, ["fight.json", "fight.jsonl"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_log_saved_by_an_editor_goes_on_in_a_new_file(fight, encoding):
    saved = b"".join(fight.lines).decode().replace("\n", "\r\n").encode(encoding)
    Path("fight.txt").write_bytes(saved)
    assert "stays as it is" in run("play fight.txt", "hold", "hold").stdout
    assert Path("fight.txt").read_bytes() == saved
    assert affray.replay(LOG).round == 2


@pytest.mark.parametrize(("fight_id", "options"), [("hosted", ""), ("", "-o fight-2.jsonl")])
def test_going_on_in_a_copy(fight_id, options):
    affray.Fight.start(duel(), fight_id=fight_id).save(LOG)
    run(f"play {LOG} {options}", "hold", "hold")
    assert [affray.replay(name).round for name in (LOG, "fight-2.jsonl")] == [1, 2]


@pytest.mark.parametrize("how", [{"dice": "committed"}, {"sealed": True}])
def test_a_fight_with_secrets_cannot_go_on_here(how):
    affray.Fight.start(duel(), **how).save(LOG)
    result = run(f"play {LOG}")
    assert (result.exit_code, "only where it is hosted" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("trol", "did you mean 'troll'?"),
        ("gone.jsonl", "there is no such file"),
        (".", "this is a folder"),
        ("troll --bot monster", "did you mean 'monsters'?"),
        ("troll --bot monsters=clever", "'clever' is not on offer"),
        ("troll -o nowhere/log.jsonl", "there is no such file or folder"),
        ("troll --author ''", "--author"),
    ],
)
def test_unusable_input_writes_nothing(words, why):
    result = run(f"play {words}")
    assert (result.exit_code, why in result.stderr, files()) == (2, True, [])


def test_a_log_keeps_its_dice(fight):
    fight.save(LOG)
    assert "keeps its own dice" in run(f"play {LOG} --seed 3").stderr


@pytest.mark.parametrize(
    ("more", "lines"), [({"hidden": ["raiders"]}, []), ({}, ["gm private note a trap"])]
)
def test_only_its_owner_may_read_a_log_with_secrets(more, lines):
    play(duel() | more, *lines)
    assert LOG.stat().st_mode & 0o077 == 0
