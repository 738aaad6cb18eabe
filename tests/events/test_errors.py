import pickle

import pytest

from affray.events.errors import (
    BadInput,
    MissingExtra,
    Refused,
    UnsoundLog,
    import_extra,
    located,
    quoted,
    suggest,
)
from affray.events.text import inert


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (BadInput("too low"), "bad_input", "too low"),
        (BadInput("too low", "a\x1b.hp", "x\n.toml"), "bad_input", r"x\n.toml: a\x1b.hp: too low"),
        (UnsoundLog("torn", 3, "x.jsonl"), "unsound_log", "x.jsonl: line 3: torn"),
        (Refused("too_far", "Bob\a is far"), "too_far", r"Bob\x07 is far"),
    ],
)
def test_errors_keep_code_and_message_between_processes(error, code, message):
    for one in error, pickle.loads(pickle.dumps(error)):
        assert (one.code, str(one)) == (code, message)


def test_places_nest_until_a_file_is_named():
    with (
        pytest.raises(BadInput, match=r"^inner: combatants\.2\.hp: low$"),
        located("unrelated", "outer"),
        located("combatants", "inner"),
        located("2"),
    ):
        raise BadInput("low", "hp")
    with (
        pytest.raises(UnsoundLog, match=r"^inner: line 2"),
        located(file="outer"),
        located(file="inner"),
    ):
        raise UnsoundLog("torn", 2)


def test_a_missing_extra_gives_the_install_line():
    assert import_extra("pickle", "unused") is pickle
    with pytest.raises(MissingExtra, match=r'needs absent_module, .* pip install "\.\[sign\]"'):
        import_extra("absent_module.part", "sign")


def test_quoted_is_short_and_inert():
    assert quoted("a\x1b") == r"'a\x1b'"
    assert quoted("x" * 1000) == "'" + "x" * 58 + "…"
    assert quoted(1 << 100_000) == "a value too large to show"


def test_suggestions():
    assert suggest("GOBLN", ["Goblin", "troll"]) == "; did you mean 'Goblin'?"
    assert suggest("x", ["troll", "ayla"]) == "; choose from 'ayla', 'troll'"
    assert suggest("x", map(str, range(10, 40))).endswith("'34', …")
    assert suggest("x", []) == "; there is none to choose from"


@pytest.mark.parametrize(
    ("word", "known", "meant"),
    [
        ("Armor Class", ["ac", "class"], "'ac'"),
        ("team", ["items", "side"], "'side'"),
        ("north-east", ["n", "ne", "e"], "'ne'"),
        ("ph", ["hp", "id"], "'hp'"),
        ("goblin", ["goblin-2", "goblin-10", "goblin-1"], "'goblin-1' or 'goblin-2'"),
        ("ORC", ["Orc", "orc"], "'Orc' or 'orc'"),
    ],
)
def test_a_suggestion_knows_other_games_words_and_names_each_that_ties(word, known, meant):
    assert suggest(word, known) == f"; did you mean {meant}?"


@pytest.mark.parametrize("name", ["Åsa", "鬼", "שרה", "👩\u200d🚀", "a\xa0b", "[red]:x:", "a\\b"])
def test_names_in_any_script_are_left_alone(name):
    assert inert(name) == name


def test_whatever_a_terminal_would_obey_is_spelt_out():
    active = "\x1b[2J\r\n\t\0\x7f\x9b\u2028\u202e\u2066\ud800"
    assert inert(active) == r"\x1b[2J\r\n\t\x00\x7f\x9b\u2028\u202e\u2066\ud800"
