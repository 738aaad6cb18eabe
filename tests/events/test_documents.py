import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affray.events.documents import parse_document, read_document
from affray.events.errors import BadInput, MissingExtra
from affray.events.limits import MAX_SCENARIO_BYTES
from tests import logs

MEANT = {"ruleset": "steps", "combatants": [{"id": "Åsa", "hp": 12, "natural": True}]}
TEXTS = {
    "toml": '# a: duel\nruleset = "steps"\n[[combatants]]\nid = "Åsa"\nhp = 12\nnatural = true\n',
    "json": '\n{"ruleset": "steps",\n"combatants": [{"id": "Åsa", "hp": 12, "natural": true}]}',
    "yaml": "# a = duel\nruleset: steps\ncombatants:\n- {id: Åsa, hp: 12, natural: true}\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["a.{}", "A.{}.TXT", "a", "upper"])
@pytest.mark.parametrize("kind", TEXTS)
def test_files_as_people_save_them(tmp_path, kind, name, encoding):
    path = tmp_path / (f"A.{kind.upper()}" if name == "upper" else name.format(kind))
    path.write_text(TEXTS[kind], encoding, newline="\r\n")
    assert read_document(path) == MEANT


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.jsonl", b"".join(logs.lines()), "is a log"),
        ("a.json", b"".join(logs.lines()), "is a log"),
        ("a", b"".join(logs.lines()), "is a log"),
        ("a.txt", b"Dear diary", "not TOML, JSON or YAML"),
        ("a", b"", "empty"),
        ("a.yml", b"# nothing\n", "empty"),
        ("a.toml", b"\x89PNG\r\n\x1a\n\0\0", "not text"),
    ],
    ids=range(7),
)
def test_what_is_no_scenario(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(BadInput, match=message) as caught:
        read_document(tmp_path / name)
    assert caught.value.file == str(tmp_path / name)


@pytest.mark.parametrize(
    ("kind", "text", "place", "mend"),
    [
        ("toml", "a = 1\nb = sword\n", "line 2, column 5", "quotes"),
        ("toml", "damage = 1d8\n", "line 1, column 11", '"1d8"'),
        ("toml", "a = [1,\n2", "line 2, column 2", "close the bracket"),
        ("toml", "a = 1\na = 2\n", "line 2, column 6", "twice"),
        ("toml", "[a]\n[a]\n", "line 2, column 3", "twice"),
        ("toml", "a = {b = 1, b = 2}\n", "line 1, column 18", "keep one"),
        ("json", '{"a": 1\n "b": 2}', "line 2, column 2", "comma"),
        ("json", "{'a': 1}", "line 1, column 2", "double quotes"),
        ("json", '{"a": {"b": "}\\"", "a": 1},\n "\\u0061": 2}', "line 2, column 2", "twice"),
        ("yaml", "a: 1\n b: 2\n", "line 2, column 3", "indent"),
        ("yaml", "a: 1\n'a': 2\n", "line 2, column 1", "twice"),
        ("yaml", "a: 1\n---\na: 2\n", "line 2, column 1", "second document"),
        ("yaml", "a: !!python/name:len x", "line 1, column 4", "tag"),
        ("yaml", "a: &x [*x]", "line 1, column 8", "anchor"),
        ("yaml", "[a]: 1", "line 1, column 1", "key must be text"),
        ("yaml", "<<: 1", "line 1, column 1", "merges tables"),
        ("yaml", "a: 1\nb: \x1b", "line 2", "control character"),
        ("yaml", "a: \ud800", "line 1", "control character"),
        ("xml", "<a/>", "", "not a kind"),
    ],
    ids=range(19),
)
def test_an_error_has_a_place_and_a_mend(kind, text, place, mend):
    with pytest.raises(BadInput, match=mend) as caught:
        parse_document(text, kind)
    assert caught.value.place == place


@pytest.mark.parametrize("depth", [33, 100_000])
def test_nesting_is_limited(depth):
    nested = "[" * depth + "]" * depth
    for kind, text in (
        ("json", nested),
        ("yaml", nested),
        ("toml", f"a = {nested}"),
        ("toml", "a." * depth + "a = 1"),
        ("toml", "x = {" + '"a".' * depth + "a = 1}"),
    ):
        with pytest.raises(BadInput, match="more than 32 deep"):
            parse_document(text, kind)


def test_the_deepest_nesting_allowed():
    nested = "[" * 32 + "1" + "]" * 32
    assert str(parse_document(nested, "json")) == str(parse_document(nested, "yaml")) == nested


def test_sizes_are_limited():
    with pytest.raises(BadInput, match="32 MiB"):
        parse_document(" " * (MAX_SCENARIO_BYTES + 1), "json")
    for kind, text in ("json", "9" * 5000), ("toml", "a = " + "9" * 5000):
        with pytest.raises(BadInput, match="digits"):
            parse_document(text, kind)


@pytest.mark.parametrize(
    "word",
    ["no", "n", "on", "True", "007", "0x1F", "1_000", "1e3", "1.10", "1:30", "2020-01-02", "+3"],
)
def test_yaml_words_stay_as_typed(word):
    assert parse_document(f"{word}: {word}", "yaml") == {word: word}


def test_yaml_keeps_the_values_that_json_has():
    text = "1: [-3, '3', !!str 3, false, null, '']\ntrue:\n---\n"
    assert parse_document(text, "yaml") == {"1": [-3, "3", "3", False, None, ""], "true": None}


def test_yaml_aliases_and_merges():
    read = parse_document("a: &a {hp: 1, at: [0]}\nb: {hp: 2, <<: [*a, {at: 9, ac: 3}]}", "yaml")
    assert read["b"] == {"hp": 2, "at": [0], "ac": 3}
    assert read["b"]["at"] is not read["a"]["at"]


def test_an_alias_bomb_is_refused():
    levels = [f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 9}]" for n in range(30)]
    with pytest.raises(BadInput, match="aliases repeat"):
        parse_document("\n".join(["k0: &k0 x", *levels]), "yaml")


def test_yaml_is_an_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "yaml", None)
    with pytest.raises(MissingExtra, match=r"\[yaml\]"):
        parse_document("a: 1", "yaml")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(sorted(TEXTS)), st.integers(0, 90), st.text("{}[]\"'\\:=,.&*!<?-#\n a1\0"))
def test_a_slip_raises_nothing_but_bad_input(kind, at, slip):
    with suppress(BadInput):
        parse_document(TEXTS[kind][:at] + slip + TEXTS[kind][at:], kind)
