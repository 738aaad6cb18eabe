import json
import os
import pickle
import random
import threading
import tracemalloc

import pytest

import affray
from affray.events.commands import Forfeit
from affray.replays.rerun import revealed
from tests.fights import DUEL, fought, hosted, played
from tests.logs import bodies, forged, hashed, line_of, plain, rehash

COMMANDS = {"start", "declare", "seal", "forfeit", "proceed", "choose", "roll", "rule", "gm"}


def told(lines):
    return "\n".join(map(str, affray.audit(lines).findings()))


@pytest.fixture
def lines():
    fight = hosted(2, dice="seed", secret=None, seed=3)
    fight.gm(end=True)
    return fight.lines


@pytest.mark.parametrize("number", range(40))
def test_a_legal_fight_is_sound_and_each_roll_is_counted_once(number):
    fight = played(number)
    report = affray.audit(fight.lines)
    assert (report.sound, report.complete, report.line, report.problem) == (True, True, None, None)
    assert (report.length, report.head) == (len(fight.lines), fight.head)
    kinds = [event["type"] for event in plain(fight.lines)]
    counts = [getattr(report.rolls, kind) for kind in report.rolls.__struct_fields__]
    assert sum(counts) == kinds.count("rolled")
    assert report.rolls.unrevealed == 0
    assert {entry.line for entry in report.gm} >= {n for n, k in enumerate(kinds, 1) if k == "gm"}
    assert all(finding.text.endswith(".") for finding in report.findings())
    assert pickle.loads(pickle.dumps(report)) == report


@pytest.mark.parametrize("dice", ["seed", "entered", "committed"])
def test_a_log_cut_anywhere_is_sound_but_not_complete(dice):
    fight = hosted(2, dice=dice, **({} if dice == "committed" else {"secret": None, "seed": 1}))
    fight.gm(rewind=2)
    fought(fight, 1).gm(end=True)
    events = plain(fight.lines)
    for length in range(1, len(events)):
        report = affray.audit(fight.lines[:length])
        assert (report.sound, report.complete, report.line) == (True, False, None)
        assert report.mid_command == (events[length]["type"] not in COMMANDS)


def test_the_round_in_play_is_not_yet_revealed():
    lines = hosted(2).lines
    cut = lines[: line_of(lines, "revealed", 2) - 1]
    report = affray.audit(cut)
    assert (report.sound, report.rolls.verified, report.rolls.unrevealed) == (True, 2, 2)
    assert "2 rolls cannot be checked: the key is not yet revealed" in told(cut)


def test_a_live_log_that_grows_during_the_audit_is_not_called_forged(monkeypatch):
    lines = hosted(2).lines
    earlier = revealed.read_log(lines[: line_of(lines, "revealed", 2) - 1])
    monkeypatch.setattr(revealed, "read_log", lambda source: earlier)
    report = affray.audit(lines)
    assert (report.sound, report.rolls.unrevealed) == (True, 2)


def test_a_changed_amount_is_shown_beside_the_right_one(lines):
    line = line_of(lines, "damaged")
    amount = plain(lines)[line - 1]["amount"]
    report = affray.audit(forged(lines, line, amount=amount + 1))
    assert (report.sound, report.line, report.failed) == (False, line, "rules")
    assert (report.recorded.amount, report.expected.amount) == (amount + 1, amount)
    assert report.problem == f"`damaged` has `amount` {amount + 1} where the rules give {amount}"
    assert not report


def _altered(rng, value):
    match value:
        case dict() | list() if value:
            copy = value.copy()
            key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
            copy[key] = _altered(rng, value[key])
            return copy
        case bool():
            return rng.choice([not value, int(value)])
        case int():
            return rng.choice([value + 1, -1 - value, 2**53 + value, 10**30, str(value)])
    return rng.choice([other for other in ("a", "b", "", "hold", None, [1], 0) if other != value])


@pytest.mark.parametrize("number", range(12))
def test_any_one_tampering_with_a_consequence_is_caught_there(number):
    rng, events = random.Random(number), plain(played(number).lines)
    # A commitment is the host's own to choose, and fails only when its key comes out.
    places = [i for i, e in enumerate(events[:-1]) if e["type"] not in {*COMMANDS, "committed"}]
    for at in rng.sample(places, min(len(places), 8)):
        before, event, after = events[:at], events[at], events[at + 1 :]
        for tampered, line in (
            ([*before, _altered(rng, event), *after], at + 1),
            ([*before, *after], at + 1),
            ([*before, event, event, *after], at + 2),
            ([*before, after[0], event, *after[1:]], at + 1),
        ):
            assert affray.audit(hashed(tampered)).line == line


@pytest.mark.parametrize("number", range(12))
def test_a_tampered_command_is_judged_and_never_crashes(number):
    rng, events = random.Random(number), plain(played(number).lines)
    for at in rng.choices([i for i, e in enumerate(events) if e["type"] in COMMANDS][1:], k=20):
        report = affray.audit(hashed([*events[:at], _altered(rng, events[at]), *events[at + 1 :]]))
        assert report.sound or report.line > at
        assert report.findings()


def test_a_change_that_is_not_hashed_again_breaks_the_chain(lines):
    line = line_of(lines, "judged")
    lines[line - 1] = lines[line - 1].replace(b'"ac":11', b'"ac":12')
    report = affray.audit(lines)
    assert (report.sound, report.line, report.failed) == (False, line, "chain")
    assert report.length == line - 1


def test_a_forgery_comes_before_later_damage():
    lines = hosted().lines
    line = line_of(lines, "rolled")
    assert affray.audit([*forged(lines, line, faces=[0]), b"torn"]).line == line


def test_events_after_the_end_are_unsound(lines):
    events = plain(lines)
    for extra, words in (events[-1], "the fight is over"), (events[0], "fight_over"):
        report = affray.audit(hashed([*events, extra]))
        assert report.line == len(events) + 1
        assert words in report.problem


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("start", b'"by":"gm"', b'"by":"bot","by":"gm"'),
        ("start", b'"walking":true', b'"walking":1'),
        ("declare", b'"actor":', b'"actor":"orc","actor":'),
        ("damaged", b'"amount":', b'"amount":99,"amount":'),
        ("phase_changed", b'"round":1', b'"round":true'),
        ("phase_changed", b'"round":1', b'"round":1.0'),
        ("judged", b'"rule":', b'"bonus":5,"rule":'),
    ],
)
def test_json_that_programs_could_read_differently_is_unsound(lines, kind, old, new):
    line, parts = line_of(lines, kind), bodies(lines)
    assert old in parts[line - 1]
    parts[line - 1] = parts[line - 1].replace(old, new)
    assert affray.audit(rehash(parts)).line == line


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda lines: b"".join(lines).replace(b"\n", b"\r\n"),
        lambda lines: b"".join(lines).decode().encode("utf-16"),
        lambda lines: b"\xef\xbb\xbf" + b"\n".join(lines),
        lambda lines: "\n".join(json.dumps(json.loads(x), sort_keys=True) for x in lines).encode(),
        lambda lines: "\n".join(json.dumps(json.loads(x), indent=2) for x in lines).encode(),
        lambda lines: b"".join(rehash(json.dumps(event).encode() for event in plain(lines))),
        lambda lines: b"".join(forged(lines, line_of(lines, "rolled"), die=0)),
    ],
)
def test_a_reformatted_log_is_not_called_forged(tmp_path, rewrite):
    fight = hosted(2)
    fight.gm(rewind=1)
    (path := tmp_path / "log").write_bytes(rewrite(fought(fight, 1).lines))
    report = affray.audit(path)
    assert (report.sound, report.reformatted, report.rolls.verified) == (True, True, 4)
    assert not affray.audit(fight.lines).reformatted


def test_line_numbers_are_an_editors(lines):
    line = line_of(lines, "damaged")
    assert affray.audit([b"\n", b"\n", *forged(lines, line, hp=0)]).line == line + 2


@pytest.mark.parametrize("change", [{"format": 4}, {"revision": 99}, {"ruleset": "chess"}])
def test_a_newer_log_is_unusable_and_not_unsound(lines, change):
    with pytest.raises(affray.BadInput):
        affray.audit(forged(lines, 1, **change))


@pytest.mark.parametrize("source", [[], [b"hp = 3\n"], 7, None, b"{}", iter(["text"]), "no such"])
def test_what_is_no_log_is_unusable(source):
    with pytest.raises(affray.BadInput):
        affray.audit(source)


@pytest.mark.parametrize("kept", [{"head": "abc"}, {"head": ""}, {"head": []}, {"receipt": 3}])
def test_what_is_no_head_or_receipt_is_unusable(lines, kept):
    with pytest.raises(affray.BadInput):
        affray.audit(lines, **kept)


def test_a_head_may_be_pasted_carelessly(lines):
    assert affray.audit(lines, head=f" {json.loads(lines[4])['hash'].upper()}\n").head_line == 5


@pytest.fixture
def rewound():
    fight = hosted(2)
    fight.gm(rewind=1)
    return fought(fight, 3).lines


def test_an_iterator_is_audited_like_a_list(rewound):
    assert affray.audit(iter(rewound)) == affray.audit(rewound)
    assert affray.audit(line.rstrip() for line in rewound).rolls == affray.audit(rewound).rolls


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_a_pipe_is_audited_like_a_file(rewound, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[b"".join(rewound)], daemon=True).start()
    report = affray.audit(pipe)
    assert (report.sound, report.rolls.verified, report.rolls.foreseeable) == (True, 6, 4)


def test_a_longer_log_takes_no_more_memory(tmp_path):
    endless = [one | {"hp": 10**6} for one in DUEL["combatants"]]
    scenario = DUEL | {"combatants": endless, "rules": {"max_rounds": 0}}
    fight, peaks = affray.Fight.start(scenario, seed=1), []
    for _ in range(2):
        fought(fight, 400).save(tmp_path / "log")
        affray.audit(fight.lines[:50])  # imports and caches are no part of it
        tracemalloc.start()
        assert affray.audit(tmp_path / "log").sound
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] * 1.2


def test_everything_that_the_gm_did_is_listed():
    fight = hosted(0)
    fight.gm(author="Kim", damage=3, target="orc", reason="a trap")
    fight.declare("ayla", targets=["orc"], modifier=2)
    fight.declare("orc", action="other", note="a curse", by="seat")
    fight.rule("orc", [{"target": "ayla", "effect": "blind"}])
    fight.declare("ayla", action="other", does=[{"target": "ayla", "heal": 4}])
    kinds = [("gm", 1), ("declare", 1), ("rule", 1), ("declare", 3)]
    listed = [(entry.line, entry.round) for entry in affray.audit(fight.lines).gm]
    assert listed == list(zip([line_of(fight.lines, *k) for k in kinds], [1, 1, 1, 2], strict=True))
    for words in "Kim", "a trap", "2 from the GM", "blind", "4 hp of healing":
        assert words in told(fight.lines)
    assert "did not step in" not in told(fight.lines)


def test_defaults_replacements_and_missing_salts_are_counted():
    fight = hosted(1)
    fight.declare("ayla", salt="first thoughts")
    fight.declare("ayla", targets=["orc"])
    fight.default(fight.pending[0])
    fight.declare("ayla", salt="the host's own", by="bot")
    fight.declare("orc")
    report = affray.audit(fight.lines)
    assert (report.defaults, report.replaced, report.salts, report.empty_salts) == (1, 1, 3, 3)
    assert "No player's salt went into rounds 2, 3," in told(fight.lines)


def test_a_seal_never_opened_is_listed():
    fight = hosted(0, sealed=True)
    for who in "ayla", "orc":
        fight.seal(who, salt=who)
    fight.declare("ayla", salt="ayla")
    fight.send(Forfeit("orc", by="default"))
    report = affray.audit(fight.lines)
    assert [entry.line for entry in report.unopened] == [line_of(fight.lines, "unopened")]
    assert (report.seals_opened, report.defaults) == (1, 1)
    assert "orc's seal was never opened" in told(fight.lines)


def test_a_report_claims_no_more_than_was_shown():
    def shown(lines):
        return {f.topic for f in affray.audit(lines).findings() if f.standing == "shown"}

    assert shown(hosted(dice="entered", secret=None).lines) == {"chain", "rules", "gm"}
    assert shown(hosted(sealed=True).lines) == {"chain", "rules", "gm", "seals"}
    assert shown([hosted().lines[0][:-9]]) == set()


def test_nothing_is_said_of_the_dice_beyond_a_bad_line(lines):
    first = [event["type"] for event in plain(lines)].index("rolled")
    torn = [*lines[:first], lines[first].replace(b'"faces":[', b'"faces":[1'), *lines[first + 1 :]]
    assert f"No dice were rolled before line {first + 1}." in told(torn)
    assert "No dice were rolled." in told(lines[:2])
