import json

import affray
from affray.replays.diff import Field
from tests.fights import fought, hosted
from tests.logs import forged, line_of


def test_formatting_makes_no_difference():
    lines = hosted().lines
    spaced = [b"\n", *(json.dumps(json.loads(line)).encode() for line in lines)]
    found = affray.diff(lines, spaced)
    assert (found.relation, found.shared) == ("same", len(lines))


def test_an_earlier_copy_is_a_prefix():
    fight = hosted(1)
    earlier = list(fight.lines)
    found = affray.diff(earlier, fought(fight, 1).lines)
    assert (found.relation, found.shared, found.round) == ("prefix", len(earlier), 2)
    assert (found.a.event, found.b.event.actor) == (None, "ayla")
    assert affray.diff(fight.lines, earlier).b.event is None


def test_two_tellings_part_at_their_first_different_value():
    lines = hosted().lines
    line = line_of(lines, "declare", 3)
    other = forged(lines, line, declaration={"targets": ["orc"], "defend": True})
    found = affray.diff(lines, other)
    assert (found.relation, found.shared, found.round) == ("parted", line - 1, 2)
    assert found.a.line == found.b.line == line
    assert found.fields == (Field("declaration.defend", False, True),)


def test_true_is_not_one():
    lines = hosted().lines
    line = line_of(lines, "declare")
    a, b = (forged(lines, line, declaration={"defend": value}) for value in (True, 1))
    assert [field.path for field in affray.diff(a, b).fields] == ["declaration.defend"]


def test_a_difference_in_the_roster_is_named():
    lines = hosted().lines
    roster = json.loads(lines[0])["event"]["roster"]
    roster[1]["stats"]["ac"] = 19
    found = affray.diff(lines, forged(lines, 1, roster=roster))
    assert (found.shared, found.fields) == (0, (Field("roster.2.stats.ac", 11, 19),))


def test_a_log_edited_by_hand_parts_where_its_chain_breaks():
    lines = hosted().lines
    line = line_of(lines, "judged")
    edited = [text.replace(b'"ac":11,"cap"', b'"ac":12,"cap"') for text in lines]
    found = affray.diff(lines, edited)
    assert (found.relation, found.b.line, found.a.damaged) == ("parted", line, "")
    assert "hash chain breaks" in found.b.damaged
    assert affray.diff(edited, edited).relation == "parted"
