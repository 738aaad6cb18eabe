import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affray.events import log
from affray.events.errors import BadInput, UnsoundLog
from affray.events.limits import MAX_COMBATANTS, MAX_LINE_BYTES
from affray.events.log import LogReader, check_line
from tests import logs

LINES = logs.lines()
DATA = b"".join(LINES)


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "fight.jsonl").write_bytes(data)
        return tmp_path / "fight.jsonl"

    return save


def dumped(**how):
    return "".join(json.dumps(json.loads(line), **how) + "\n" for line in LINES).encode()


def forged(number, old, new):
    bodies = logs.bodies(LINES)
    assert old in bodies[number - 1]
    bodies[number - 1] = bodies[number - 1].replace(old, new)
    return logs.rehash(bodies)


def unsound(source):
    """The lines read before the error, and the error."""
    read = []
    with pytest.raises(UnsoundLog) as caught:
        read.extend(line for _, line, _ in LogReader(source))
    return read, caught.value


def test_a_clean_log_from_a_path_or_its_lines(saved):
    for source, name in (saved(DATA), str(saved(DATA))), (LINES, ""):
        reader = LogReader(source)
        for _ in range(2):
            assert list(reader) == list(zip([1, 2, 3, 4], LINES, logs.events(), strict=True))
            assert (reader.length, reader.head) == (4, json.loads(LINES[-1])["hash"])
            assert (reader.name, reader.reformatted) == (name, False)


def test_text_that_looks_like_a_float_is_left_alone():
    lines = logs.lines(meta={"version": 'a \\" 1.0'})
    assert [line for _, line, _ in LogReader(line.rstrip() for line in lines)] == lines


def test_lines_are_taken_only_as_they_are_wanted():
    source = iter(LINES)
    next(iter(LogReader(source)))
    assert list(source) == LINES[1:]


REFORMATTED = {
    "bom": b"\xef\xbb\xbf" + DATA,
    "crlf": DATA.replace(b"\n", b"\r\n"),
    "cr": DATA.replace(b"\n", b"\r"),
    "no final newline": DATA[:-1],
    "blank lines": b"\n" + DATA.replace(b"\n", b"\n \n"),
    "trailing spaces": DATA.replace(b"\n", b" \t\n"),
    "python": dumped(),
    "whole floats": DATA.replace(b":1,", b":1.0,").replace(b":2}", b":2.00}"),
    "sorted": dumped(sort_keys=True, separators=(",", ":"), ensure_ascii=False),
    "pretty": dumped(indent=2),
    "pretty crlf": dumped(indent="\t", sort_keys=True).replace(b"\n", b"\r\n"),
} | {code: DATA.decode().encode(code) for code in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")}


@pytest.mark.parametrize("chunk", [5, 1 << 18])
@pytest.mark.parametrize("form", REFORMATTED)
def test_a_reformatted_log_gives_the_same_lines(saved, monkeypatch, form, chunk):
    monkeypatch.setattr(log, "_CHUNK", chunk)
    reader = LogReader(saved(REFORMATTED[form]))
    assert [line for _, line, _ in reader] == LINES
    assert (reader.reformatted, reader.length) == (True, 4)


def test_line_numbers_are_an_editors(saved, monkeypatch):
    for chunk in range(4, 40):  # so that a chunk ends between some CR and its LF
        monkeypatch.setattr(log, "_CHUNK", chunk)
        path = saved(DATA.replace(b"\n", b"\r\n\r\n"))
        assert [number for number, _, _ in LogReader(path)] == [1, 3, 5, 7]
    pretty = dumped(indent=2)
    opening = [number for number, line in enumerate(pretty.split(b"\n"), 1) if line == b"{"]
    assert [number for number, _, _ in LogReader(saved(pretty))] == opening


@pytest.mark.parametrize(
    ("lines", "number", "cause"),
    [
        ([*LINES[:2], LINES[2].replace(b'"modifier":2', b'"modifier":3')], 3, "chain breaks"),
        ([*LINES[:2], LINES[2].replace(b'"modifier"', b'"bonus"')], 3, "chain breaks"),
        ([LINES[0].replace(b'"hp":12', b'"hp":13')], 1, "chain breaks"),
        ([LINES[0], *LINES[2:]], 2, "chain breaks"),
        ([*LINES[:2], *LINES[1:]], 3, "chain breaks"),
        ([*LINES, *LINES], 5, "chain breaks"),
        ([LINES[0][:90]], 1, "cut short"),
        ([*LINES[:3], LINES[3][:-2]], 4, "cut short"),
        ([*LINES, b"\0" * 100], 5, "damaged"),
        ([*LINES, b"\xff\n"], 5, "damaged"),
        ([*LINES, b"[]\n"], 5, "damaged"),
        ([*LINES, b"[" * 100_000], 5, "too deep"),
        ([*LINES, b"{\n", b'  "hash": "'], 5, "cut short"),
        ([LINES[0], LINES[1][:-1] + LINES[2]], 2, "damaged"),
        ([LINES[0], LINES[1].replace(b'"hash"', b'"hush"')], 2, "damaged"),
        ([LINES[0], LINES[1].replace(b"}\n", b',"note":1}\n')], 2, "damaged"),
        ([LINES[0], LINES[1].replace(b'"round":1', b'"round":2,"round":1')], 2, "twice"),
        ([LINES[0], LINES[1].replace(b'"round":1', b'"round":1.5')], 2, "whole number"),
        (forged(2, b'"round":1', b'"round":"one"'), 2, "no valid event"),
        (forged(4, b"proceed", b"dance"), 4, "no valid event"),
        (forged(4, b"}", b',"extra":1}'), 4, "no valid event"),
        (forged(3, "Åsa".encode(), b"\xff"), 3, "no valid event"),
        (forged(3, "Åsa".encode(), b"\\ud800"), 3, "no valid event"),
        (forged(1, b'"format":1', b'"format":0'), 1, "no known format"),
        (forged(1, b'"format":1', b'"format":true'), 1, "no known format"),
        (forged(1, b'"max_rounds":9', b'"max_rounds":9.5'), 1, "whole number"),
    ],
)
def test_damage_is_placed_after_the_good_lines(saved, lines, number, cause):
    path = saved(b"".join(lines))
    read, error = unsound(path)
    assert (read, error.line, error.file) == (lines[: number - 1], number, str(path))
    assert cause in error.problem


def test_a_log_in_windows_1252_is_not_guessed_at(saved):
    name = "Åsa".encode()
    first = next(number for number, line in enumerate(LINES, 1) if name in line)
    assert unsound(saved(DATA.replace(name, "Åsa".encode("cp1252"))))[1].line == first


def test_a_change_does_not_hide_behind_reformatting(saved):
    assert unsound(saved(dumped().replace(b'"modifier": 2', b'"modifier": 3')))[1].line == 3


def test_a_chain_over_unusual_bytes_is_yielded_as_hashed(saved):
    lines = forged(2, b'"round":1', b'"round": 1')
    spaced = [line.replace(b'"event":', b' "event": ') for line in lines]
    for source, reformatted in (lines, False), (spaced, True):
        reader = LogReader(source)
        assert [line for _, line, _ in reader] == lines
        assert reader.reformatted == reformatted


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0", "not a log"),
        (b"\0\0\0\x18ftyp\xd8", "not a log"),
        (b'ruleset = "steps"\n', "affray run"),
        (b'{\n  "ruleset": "steps"\n}\n', "affray run"),
        (b'{"hash":"","event":7}\n', "`start`"),
        (b"".join(LINES[1:]), "`start`"),
        (b"".join(forged(1, b'"format":1', b'"format":4,"new":1.5')), "upgrade"),
        (LINES[0].replace(b'"max_rounds":9', b'"x":' + b"[" * 40 + b"]" * 40), "nest"),
        (LINES[0].replace(b'"max_rounds":9', b'"x":' + b"[" * 200_000), "nest"),
        (LINES[0].replace(b'"roster":[', b'"roster":[' + b"{}," * MAX_COMBATANTS), "roster"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_usable_log_is_bad_input(saved, data, cause):
    path = saved(data)
    with pytest.raises(BadInput, match=cause) as caught:
        list(LogReader(path))
    assert caught.value.file == str(path)


def test_other_sources_are_bad_input(tmp_path):
    for source in tmp_path, tmp_path / "absent", DATA, DATA.decode().split("\n"), None:
        with pytest.raises(BadInput):
            list(LogReader(source))


def test_size_limits(saved, monkeypatch):
    long = [LINES[0], b"x" * (MAX_LINE_BYTES + 1)]
    for source in long, saved(b"".join(long)), [b"{\n", *[b" " * (1 << 20)] * 17]:
        with pytest.raises(BadInput, match="16 MiB"):
            list(LogReader(source))
    monkeypatch.setattr(log, "MAX_LOG_BYTES", len(DATA) - 1)
    with pytest.raises(BadInput, match="larger"):
        list(LogReader(LINES))
    with pytest.raises(BadInput, match="larger"):
        next(iter(LogReader(saved(DATA))))


def test_vet_sees_the_first_event_before_its_types_are_checked():
    def vet(start):
        raise BadInput(f"revision {start['revision']} with {start['novelty']}")

    with pytest.raises(BadInput, match="line 1: revision 2 with 5"):
        list(LogReader(forged(1, b'"revision":1', b'"revision":2,"novelty":5'), vet))


def test_check_line_allows_whole_numbers_below_2_to_the_53():
    check_line(b'{"a":[9007199254740991,-9007199254740991],"b":{"a":1}}', 1)
    for value in b"9007199254740992", b"-9007199254740992", b"9" * 5000, b"1e3", b"NaN":
        with pytest.raises(UnsoundLog, match=r"line 7: .* whole number"):
            check_line(b'{"a":%b}' % value, 7)
    with pytest.raises(UnsoundLog, match="twice"):
        check_line(b'{"a":{"b":1,"\\u0062":1}}', 1)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.integers(0, len(DATA)), st.integers(0, 3), st.binary(max_size=3))
def test_no_edit_yields_a_line_that_was_not_written(at, cut, added):
    read = []
    with suppress(BadInput, UnsoundLog):
        edited = (DATA[:at] + added + DATA[at + cut :]).splitlines(keepends=True)
        read.extend(line for _, line, _ in LogReader(edited))
    assert read == LINES[: len(read)]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_log_gathered_into_one_array_is_said_to_be_reformatted(saved, indent):
    array = json.dumps([json.loads(line) for line in LINES], indent=indent)
    with pytest.raises(BadInput, match=r"JSON array.*reformatted"):
        list(LogReader(saved(array.encode())))
