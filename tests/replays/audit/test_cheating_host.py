"""Each way for a host to cheat is caught, at the line where it shows."""

import hashlib

import pytest
from msgspec.structs import replace

import affray
from affray.engine.dice.sources import CommittedDice
from affray.events.receipts import HostKey
from tests.fights import DUEL, SECRET, fought, hosted
from tests.logs import forged, hashed, line_of, plain


def caught(lines, line, words, **kept):
    report = affray.audit(lines, **kept)
    assert (report.sound, report.complete, report.line) == (False, False, line)
    assert words in report.problem
    assert report.findings()[0].standing == "failed"
    return report


def cheating(monkeypatch, rounds=3, **methods):
    """The log of a host that runs an altered engine, so that all its arithmetic adds up."""
    with monkeypatch.context() as patch:
        for name, method in methods.items():
            patch.setattr(CommittedDice, name, method)
        return hosted(rounds).lines


def test_an_honest_host_has_every_roll_verified():
    report = affray.audit(hosted(3).lines)
    assert report.sound
    assert (report.rolls.verified, report.rolls.unrevealed, report.salts) == (6, 0, 6)


def test_a_key_changed_after_commitment(monkeypatch):
    honest = CommittedDice.round_key
    lines = cheating(
        monkeypatch,
        commitment=lambda dice_source, number: hashlib.sha256(
            honest(dice_source, number)
        ).hexdigest(),
        round_key=lambda dice_source, number: (
            b"k" * 32 if number == 2 else honest(dice_source, number)
        ),
    )
    report = caught(lines, line_of(lines, "revealed", 2), "not the key that the host committed to")
    assert (report.rolls.verified, report.rolls.unrevealed) == (2, 2)


def test_a_key_of_another_round_revealed():
    lines = hosted().lines
    later = plain(lines)[line_of(lines, "revealed", 3) - 1]
    line = line_of(lines, "revealed", 2)
    caught(forged(lines, line, key=later["key"]), line, "not the key")


def test_a_key_never_revealed():
    lines = hosted().lines
    events, line = plain(lines), line_of(lines, "revealed", 2)
    del events[line - 1]
    caught(hashed(events), line, "must reveal its key for round 2")


def test_a_commitment_made_after_the_declarations():
    lines = hosted().lines
    events, line = plain(lines), line_of(lines, "committed", 2)
    events.insert(line_of(lines, "mixed", 2) - 2, events.pop(line - 1))
    caught(hashed(events), line, "must commit to a key for round 2")


def test_a_key_used_twice(monkeypatch):
    lines = cheating(monkeypatch, round_key=lambda dice_source, number: b"k" * 32)
    caught(lines, line_of(lines, "committed", 2), "the key of round 1 again")


def test_a_commitment_swapped_under_cover_of_a_rewind():
    fight = hosted(1)
    fight.gm(rewind=2)
    line = line_of(fight.lines, "committed", 3)
    assert affray.audit(fight.lines).sound
    caught(forged(fight.lines, line, commitment="0" * 64), line, "`commitment`")


def test_a_face_changed(monkeypatch):
    honest = CommittedDice.throw

    def throw(dice_source, state, who, *rest):
        (face,), source = honest(dice_source, state, who, *rest)
        return (face % 20 + 1 if (state.round, who) == (2, "orc") else face,), source

    lines = cheating(monkeypatch, throw=throw)
    report = caught(lines, line_of(lines, "rolled", 4), "`faces`")
    assert report.recorded.faces == (report.expected.faces[0] % 20 + 1,)


def test_a_face_passed_off_as_entered(monkeypatch):
    lines = cheating(monkeypatch, throw=lambda *_: ((20,), "entered"))
    caught(lines, line_of(lines, "rolled"), '`source` "entered" where the rules give "committed"')


def test_a_face_entered_by_a_command():
    lines = hosted().lines
    events, line = plain(lines), line_of(lines, "declare", 2)
    events.insert(line - 1, {"type": "roll", "actor": "orc", "faces": [20], "by": "gm"})
    caught(hashed(events), line, "takes no entered faces")


def test_entered_faces_allowed_in_the_first_line():
    caught(forged(hosted().lines, 1, dice=["committed", "entered"]), 1, "no proper start")


def test_where_faces_may_be_entered_each_is_counted():
    fight = affray.Fight.start(DUEL, dice="entered", seed=1)
    fight.declare("ayla", targets=["orc"])
    fight.declare("orc", targets=["ayla"])
    fight.roll("ayla")
    fight.roll("orc", [20])
    report = affray.audit(fight.lines)
    assert (report.sound, report.rolls.seeded, report.rolls.entered) == (True, 1, 1)


def test_a_hidden_reroll(monkeypatch):
    honest = CommittedDice.throw

    def throw(dice_source, state, who, purpose, against, dice, die):
        return honest(dice_source, state, who, purpose, against, dice, die + (who == "orc"))

    lines = cheating(monkeypatch, throw=throw)
    caught(lines, line_of(lines, "rolled", 2), "`faces`")


def test_a_reroll_left_in_the_log():
    lines = hosted().lines
    events, line = plain(lines), line_of(lines, "rolled", 2)
    events.insert(line, events[line - 1] | {"faces": [20], "total": 20})
    caught(hashed(events), line + 1, "`rolled` is recorded, where the rules give `phase_changed`")


def test_a_reroll_by_rewinding_shows_the_same_faces_and_is_marked():
    fight = hosted(2)
    fight.gm(rewind=2)
    fight.declare("ayla", targets=["orc"], salt="another")
    fight.declare("orc", targets=["ayla"], salt="salt")
    faces = [e["faces"] for e in plain(fight.lines) if e["type"] == "rolled"]
    assert faces[2:4] == faces[4:6]
    report = affray.audit(fought(fight, 1).lines)
    assert (report.rolls.verified, report.rolls.foreseeable) == (6, 2)
    assert report.foreseeable_rounds == [2]


def test_a_rewind_that_brings_another_key():
    fight = hosted(2)
    fight.gm(rewind=2)
    line = line_of(fight.lines, "rewound")
    caught(forged(fight.lines, line, keys=[[2, "0" * 64]]), line, "`keys`")
    caught(forged(fight.lines, line, keys=[]), line, "`keys`")


def test_a_salt_changed_to_suit_the_dice():
    lines = hosted().lines
    caught(forged(lines, line_of(lines, "declare"), salt="x"), line_of(lines, "mixed"), "`salts`")


def test_a_dice_key_that_leaves_out_the_salts():
    lines = hosted().lines
    line = line_of(lines, "revealed")
    caught(forged(lines, line, dice_key=plain(lines)[line - 1]["key"]), line, "`dice_key`")


@pytest.mark.parametrize("change", [{"declaration": {"action": "hold"}}, {"salt": "another"}])
def test_a_declaration_changed_after_its_seal(change):
    lines = hosted(sealed=True).lines
    assert affray.audit(lines).seals_opened == 6
    line = line_of(lines, "declare", 3)
    caught(forged(lines, line, **change), line, "bad_seal")


def test_a_seal_posted_after_an_opening_was_seen():
    lines = hosted(sealed=True).lines
    events, line = plain(lines), line_of(lines, "declare", 2)
    events.insert(line - 1, events[line_of(lines, "seal", 2) - 1])
    caught(hashed(events), line, "not_asked")


def test_a_seal_carried_over_from_another_round():
    lines = hosted(sealed=True).lines
    events = plain(lines)
    for kind in "seal", "declare":
        events[line_of(lines, kind, 3) - 1] = events[line_of(lines, kind) - 1]
    caught(hashed(events), line_of(lines, "declare", 3), "bad_seal")


def test_an_attack_passed_off_as_a_default():
    lines = hosted().lines
    line = line_of(lines, "declare")
    caught(forged(lines, line, by="default"), line, "is not the default")


def test_a_face_that_the_die_lacks_is_caught_before_the_key_is_out():
    lines = hosted(1).lines
    line = line_of(lines, "rolled")
    caught(forged(lines[:line], line, faces=[21], total=21), line, "cannot show")


@pytest.fixture(scope="module")
def key():
    return HostKey.generate()


@pytest.fixture
def fight(key):
    return hosted(host_key=key.public)


@pytest.fixture
def receipt(key, fight):
    return key.sign("f1", len(fight.lines), fight.head)


def test_a_receipt_and_a_head_vouch_for_a_log_that_has_grown(key, fight, receipt):
    report = affray.audit(fought(fight, 1).lines, head=receipt.head, receipt=receipt)
    assert report.sound
    assert report.receipt_line == report.head_line == receipt.length < report.length
    assert report.signer == key.public
    later = report.length - receipt.length
    assert f"vouches for {later} later events" in report.findings()[-1].text


def test_a_log_cut_short(fight, receipt):
    for length in range(1, len(fight.lines)):
        cut = fight.lines[:length]
        assert affray.audit(cut).sound
        caught(cut, length + 1, "cut short", receipt=receipt)
        caught(cut, length + 1, "cut short", head=fight.head)


def test_a_log_written_afresh(key, fight, receipt):
    other = hosted(4, secret=SECRET[::-1], host_key=key.public).lines
    assert affray.audit(other).sound
    caught(other, receipt.length, "not the head that the host signed", receipt=receipt)
    caught(other, len(other) + 1, "replaced", head=fight.head)


def test_a_receipt_from_another_key(fight):
    receipt = HostKey.generate().sign("f1", len(fight.lines), fight.head)
    caught(fight.lines, 1, "signed by another key", receipt=receipt)


def test_a_receipt_for_another_fight(key, fight):
    caught(fight.lines, 1, "'f2'", receipt=key.sign("f2", len(fight.lines), fight.head))


def test_a_false_receipt_blames_no_line(fight, receipt):
    caught(fight.lines, None, "signature is false", receipt=replace(receipt, length=999))


def test_a_receipt_for_a_log_that_names_no_key_says_so(key):
    fight = hosted()
    report = affray.audit(fight.lines, receipt=key.sign("f1", len(fight.lines), fight.head))
    assert report.sound
    assert "The log names no key" in report.findings()[-1].text


def test_a_bad_line_comes_before_what_a_receipt_shows(fight, receipt):
    line = line_of(fight.lines, "judged")
    caught(forged(fight.lines, line, ac=1), line, "`ac`", receipt=receipt)
