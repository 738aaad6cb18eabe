"""Cheats that break no rule. The log is sound, so the report must point at them."""

import pytest

import affray
from affray.events.commands import Declaration, Declare
from tests.fights import FOES, fought, hosted
from tests.logs import forged, line_of, plain


def told(report, standing):
    return " ".join(str(one) for one in report.findings() if one.standing == standing)


@pytest.mark.parametrize("sealed", [False, True])
def test_a_reroll_by_rewinding_before_the_last_salt_is_logged(sealed):
    fight = hosted(1, sealed=sealed)
    for who, foe in FOES.items() if sealed else ():
        fight.seal(who, targets=[foe], salt="first try", by="seat")
    fight.declare("ayla", targets=["orc"], salt="first try", by="seat")
    fight.gm(rewind=2, reason="a slip of the hand")
    report = affray.audit(fought(fight, 1).lines)
    assert (report.sound, report.redrawn_rounds) == (True, [2])
    assert "drew new dice for round 2" in told(report, "unshown")


def test_a_rewind_that_draws_no_new_dice_is_not_said_to():
    fight = hosted(1)
    fight.gm(rewind=1)  # nobody has declared for round 2
    fight.declare("ayla", targets=["orc"], salt="again", by="seat")
    fight.gm(rewind=1)  # round 1 keeps its key
    assert affray.audit(fought(fight, 2).lines).redrawn_rounds == []


def test_a_key_chosen_to_suit_salts_that_never_change():
    fight = hosted(0)
    for orcs in "same", "same", "new":
        fight.declare("ayla", targets=["orc"], salt="lucky", by="seat")
        fight.declare("orc", targets=["ayla"], salt=orcs, by="seat")
    report = affray.audit(fight.lines)
    assert (report.repeated_salts, report.unsalted_rounds) == (3, [2])
    assert "No player's new salt went into round 2, so" in told(report, "unshown")


@pytest.mark.parametrize(("by", "giver"), [("gm", "the GM"), ("bot", "a bot")])
def test_a_players_declaration_replaced_by_someone_else(by, giver):
    fight = hosted(0)
    fight.declare("ayla", targets=["orc"], by="seat")
    fight.send(Declare("ayla", Declaration(), by=by))
    report = affray.audit(fight.lines)
    assert [entry.line for entry in report.taken_over] == [len(fight.lines)]
    assert f"{giver} took over from ayla's player: ayla holds." in told(report, "note")
    assert "did not step in" not in told(report, "shown")


def test_a_players_declaration_replaced_by_the_default():
    fight = hosted(0)
    fight.declare("ayla", targets=["orc"], by="seat")
    fight.declare("ayla", by="seat")
    report = affray.audit(forged(fight.lines, len(fight.lines), by="default"))
    assert (report.sound, report.line) == (False, len(fight.lines))


def test_a_gm_who_plays_only_the_monsters_takes_over_from_nobody():
    fight = hosted(0)
    for _ in range(2):
        fight.declare("ayla", targets=["orc"], by="seat")
        fight.declare("orc", targets=["ayla"])
    assert affray.audit(fight.lines).taken_over == []


def test_a_dropped_declaration_can_be_found_by_its_line():
    fight = hosted(1)
    fight.default(fight.pending[0])
    report = affray.audit(fight.lines)
    assert f"The default was taken at line {len(fight.lines)}," in told(report, "note")


def test_faces_made_up_in_a_round_whose_key_is_withheld():
    lines = hosted(1).lines
    line = line_of(lines, "rolled")
    face = plain(lines)[line - 1]["faces"][0] % 20 + 1
    report = affray.audit(forged(lines[:line], line, faces=[face], total=face))
    assert (report.sound, report.rolls.unrevealed) == (True, 1)
    assert "entered by hand" not in told(report, "shown")


def test_a_modifier_from_the_gm_is_listed_once():
    fight = hosted(1)
    fight.declare("ayla", targets=["orc"], modifier=2)
    report = affray.audit(fight.lines)
    assert ([entry.line for entry in report.gm], report.taken_over) == ([len(fight.lines)], [])
