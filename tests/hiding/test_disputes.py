"""What a GM and a player are told when they hand a command the wrong file, or a changed one."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import affray
from affray.cli import main
from affray.events.codec import event_of
from affray.replays.diff import fields_apart
from tests.hiding.ambushes import cave, clash, copy_for


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, **logs):
        for name, lines in logs.items():
            Path(name).write_bytes(b"".join(lines))
        return CliRunner().invoke(main, command.split())

    return run


def played(name="cave", **extra):
    return clash(affray.Fight.start(cave(**extra), dice="committed", fight_id=name), 2)


@pytest.mark.parametrize("side", ["party", "spectator"])
def test_a_hidden_sides_copy_is_not_told_to_others(run, side):
    theirs = copy_for(played().lines, "monsters")
    assert "of 731 hp" in run("replay log --rounds 1 --as monsters", log=theirs).output
    result = run(f"replay log --rounds 1 --as {side}")
    assert result.exit_code == 2
    assert "this is the copy of monsters" in result.output


def test_a_copy_of_another_fight_is_named_as_that():
    report = affray.audit(played("cave").lines, copy=copy_for(played("bridge").lines, "party"))
    assert (report.failed, report.line) == ("copy", 1)
    assert report.problem == "the saved copy is of the fight 'bridge', and the log is of 'cave'"


@pytest.mark.parametrize("roller", ["ayla", "ogre"])
def test_a_face_edited_in_a_copy_is_shown_beside_the_true_one(roller):
    lines = copy_for(played().lines, "party")
    marks = b'"faces"', b'"who":"%s"' % roller.encode()
    index = next(n for n, line in enumerate(lines) if all(mark in line for mark in marks))
    true = event_of(lines[index])
    [face] = true.shown["faces"] if true.type == "partial" else true.faces
    other = face % 20 + 1
    lines[index] = lines[index].replace(b'"faces":[%d]' % face, b'"faces":[%d]' % other)
    report = affray.audit(lines)
    assert (report.failed, report.line) == ("chain", index + 1)
    assert f"`faces` [{other}] where the rules give [{face}]" in report.problem
    assert not fields_apart(report.expected, true)


def test_an_audit_marks_the_acts_that_the_player_was_not_shown():
    fight = played()
    fight.gm(set={"ac": 19}, target="ogre")
    fight.gm(note="hush", private=True)
    fight.gm(note="the wind howls")
    report = affray.audit(fight.lines, copy=copy_for(fight.lines, "party"))
    acts = [one.text for one in report.findings() if one.text.startswith("Line")]
    assert ["kept from the player" in text for text in acts] == [True, True, False]


def test_a_diff_of_a_copy_and_its_log_points_to_the_audit(run):
    lines = played().lines
    result = run("diff copy log", copy=copy_for(lines, "party"), log=lines)
    assert result.exit_code == 1
    assert "affray audit LOG --copy COPY" in result.output


def test_a_page_is_not_taken_for_a_scenario(run):
    run("replay log --html page.html", log=played().lines)
    result = run("audit page.html")
    assert result.exit_code == 2
    assert "verify.html" in result.output
