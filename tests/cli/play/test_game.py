import os
import random
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import affray
from affray.cli import main
from affray.scenarios.samples import sample_log
from tests.cli.play.table import LOG, declared, duel, greatswords, logged, play, run
from tests.fights import random_scenario


@pytest.mark.parametrize("sample", ["troll", "brawl", "spear-wall"])
def test_bots_on_every_side_play_a_sample_as_run_does(sample):
    result = run(f"play {sample} --bot all")
    assert f"affray audit {sample}.jsonl" in result.stderr
    assert Path(f"{sample}.jsonl").read_bytes() == sample_log(sample).read_bytes()


def test_sides_change_hands():
    lines = ["auto", "bot raiders", "human orc", "bot party=random", "hold", "quit", "hold"]
    shown = play(duel(), *lines)
    assert [(one["actor"], one["by"]) for one in logged("declare")] == [
        ("ayla", "bot"),
        ("orc", "bot"),
        ("orc", "seat"),
        ("ayla", "bot"),
    ]
    assert shown.endswith("--bot party=random\n")


def test_pause_holds_each_round_of_bots():
    play(duel(), "", "look", "", options="--bot all --pause")
    assert affray.replay(LOG).round == 3


def test_the_field_is_shown():
    shown = play(
        greatswords(), "gm place w 2 1", "", "gm effect w maim", "", "look", "look raiders"
    )
    ground = shown.split("> look\n")[1]
    assert "1  · · C" in ground
    assert "0  A B ·" in ground
    assert "B [1, 0] goblin-1 and goblin-2" in ground
    assert "maimed through round 1" in " ".join(ground.split())
    assert "carries gold ring" in ground


def test_a_crowd_has_a_short_menu_and_is_reached_by_name():
    shown = play(duel(count=40), "orc 39")
    assert "and 28 more, by name" in shown
    assert declared() == [{"targets": ["orc-39"]}]


def test_a_long_fight_is_told_again_from_its_last_round():
    play(duel(), *["hold"] * 10)
    shown = run(f"play {LOG}").stdout
    assert ("Round 4" in shown, "Round 5" in shown) == (False, True)


def test_names_stay_inert():
    nasty = "[red]\x1b[2J\u202e\nx"
    weapons = [{"name": nasty, "damage": "d6"}, {"name": nasty + "2", "damage": "d6"}]
    scenario = duel(id=nasty, name=nasty + "!", side=nasty, items=[nasty], weapons=weapons)
    lines = ["look", "gm damage", "2", "1", "\x1b[1m", "gm end", "", "other \x1b[1m", "1", "x\x1b"]
    shown = play(scenario, *lines, "", "bot", "2", "look raiders")
    assert r"[red]\x1b[2J\u202e\nx" in shown
    assert not {"\x1b", "\u202e"} & set(shown)


def test_piped_input_may_come_from_windows_but_must_be_text():
    typed = b"\xef\xbb\xbfgm note caf\xc3\xa9\r\ngm note caf\xe9\r\n"
    shown = CliRunner().invoke(main, "play troll", input=typed).stdout
    assert "text; type it again" in shown
    assert [act["note"] for act in logged("gm", "troll.jsonl")] == ["café"]


WORDS = (
    "gm gm gm attack hold move retreat recover other does damage heal set place effect lift add "
    "remove note rewind because like side hp at weapon with item modifier defend force disengage "
    'maneuver on_critical direction heavy disarm parry stun as auto look human menu help " : -1 0'
)


@pytest.mark.parametrize("number", range(12))
def test_whatever_is_typed_the_log_stays_sound(number):
    rng = random.Random(number)
    scenario = random_scenario(rng)
    ids = [sheet.id for sheet in affray.load_scenario(scenario).combatants]
    words = [*WORDS.split(), *ids * 3, *map(str, [*range(1, 5)] * 4 + [*range(20)])]
    lines = [" ".join(rng.choices(words, k=rng.choice([0, 1, 1, 1, 2, 3, 5]))) for _ in range(150)]
    play(scenario, *lines, options=rng.choice(["", "--dice entered"]))
    assert logged("declare")


def read_until(terminal, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)
    return seen


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("ending", "status"), [("eof", 0), ("interrupt", 130), ("kill", -9)])
def test_leaving_a_terminal_any_way_leaves_a_log_to_go_on_from(ending, status):
    terminal, theirs = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "affray", "play", "troll", "--bot", "monsters"],
        stdin=theirs,
        stdout=theirs,
        stderr=subprocess.PIPE,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as game:
        try:
            read_until(terminal, b"Bob> ")
            os.write(terminal, b"attack troll\n")
            assert b"Round 1" in read_until(terminal, b"Bob> ")
            if ending == "eof":
                os.write(terminal, b"\x04")
            else:
                game.send_signal(signal.SIGINT if ending == "interrupt" else signal.SIGKILL)
                os.write(terminal, b"\n")  # readline misses a signal that comes as it prompts
            said = game.communicate(timeout=60)[1]
        finally:
            game.kill()
            os.close(terminal)
            os.close(theirs)
    assert game.returncode == status
    assert ending == "kill" or b"affray play troll.jsonl --bot monsters" in said
    assert affray.audit("troll.jsonl").sound
    assert "round 2" in run("play troll.jsonl").stdout


def test_why_explains_a_line_or_a_combatants_last_round():
    lines = ["why ayla", "attack", "why 4", "attack", "14", "2", "why 9", "why orc", "why 999"]
    shown = play(duel("greatswords"), *lines, options="--dice entered")
    assert "no round has been played yet" in shown
    assert "a declaration is told only once all are in" in shown
    assert shown.count("14 less AC 10 is 4, within the cap of 8") == 2
    assert "there is no event at line 999" in shown


def test_after_a_rewind_enter_gives_the_faces_that_were_entered():
    again = ["gm rewind 1 because the second was misread", "attack", "attack", "", "12"]
    shown = play(
        duel("greatswords"), "attack", "attack", "14", "2", *again, options="--dice entered"
    )
    assert "as before the rewind: 14" in shown
    faces = [(roll["faces"], roll["source"]) for roll in logged("rolled")]
    assert faces == [([face], "entered") for face in (14, 2, 14, 12)]


def test_quit_leaves_a_fight_that_is_over():
    play(duel(), "gm end draw because dusk", "quit", "gm note never read")
    assert len(logged("gm")) == 1
