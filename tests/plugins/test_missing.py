"""A log whose plug-in is not installed, and plug-ins that are broken."""

import json

import pytest
from msgspec.structs import replace

from affray.events.codec import chain, event_of

RULESET = "import affray\nclass Rules(affray.Ruleset, frozen=True):\n    name, revision = {!r}, 1\n"


def test_a_log_tells_the_same_story_without_it(installed, bare):
    assert bare.affray("replay bout.jsonl") == (installed / "story.txt").read_text("utf-8")
    assert not bare.imports()


@pytest.mark.parametrize(
    "line",
    ["explain bout.jsonl --round 1", "replay bout.jsonl --html bout.html", "luck bout.jsonl"],
)
def test_what_only_reads_a_log_works(bare, line):
    assert "unsound" not in bare.affray(line)


@pytest.mark.parametrize(
    "line",
    [
        "audit bout.jsonl",
        "test bout.jsonl",
        "whatif bout.jsonl --rule heavy=1",
        "extract bout.jsonl",
        "odds bout.jsonl",
        "run bout.toml",
    ],
)
def test_what_plays_its_rules_exits_with_2_and_names_it(bare, line):
    shown = " ".join(bare.affray(line, status=2).split())
    assert "the ruleset 'slugfest' is not installed" in shown
    assert "unsound" not in shown


@pytest.mark.parametrize("name", ["plugin_idle", "plugin_idle:Idle", "plugin_idle.Idle"])
def test_a_log_that_names_a_module_does_not_import_it(site, name):
    start, *rest = map(event_of, (site.home / "bout.jsonl").read_bytes().splitlines(True))
    (site.home / "named.jsonl").write_bytes(b"".join(chain([replace(start, ruleset=name), *rest])))
    site.affray("replay named.jsonl")
    assert "not installed" in site.affray("audit named.jsonl", status=2)
    assert not site.imports()


def bout(site, ruleset):
    boxers = [{"id": side, "side": side, "hp": 5} for side in ("red", "blue")]
    (site.home / "other.json").write_text(json.dumps({"ruleset": ruleset, "combatants": boxers}))
    return " ".join(site.affray("run other.json", status=2).split())


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("import no_such_thing", ["'broken'", "plugin_broken:Rules", "no_such_thing"]),
        ("def (", ["'broken'", "SyntaxError"]),
        ("", ["'broken'", "no attribute 'Rules'"]),
        ("Rules = 7", ["not a subclass of affray.Ruleset"]),
        (RULESET.format("other"), ["'broken' calls itself 'other'"]),
        (RULESET.format("broken"), ["broken needs a method `play_round`"]),
    ],
    ids=["import", "syntax", "empty", "no ruleset", "misnamed", "no round"],
)
def test_a_broken_ruleset_is_an_error_in_words(bare, source, said):
    bare.add("plugin_broken", source, ("affray.rulesets", "broken", "Rules"))
    shown = bout(bare, "broken")
    assert [words for words in said if words not in shown] == [], shown


def test_two_packages_cannot_have_one_revision(bare):
    for module in "plugin_one", "plugin_two":
        bare.add(module, RULESET.format("twin"), ("affray.rulesets", "twin", "Rules"))
    assert "'twin' has a revision 1 already" in bout(bare, "twin")


@pytest.mark.parametrize(
    ("source", "said"), [("1 / 0", "ZeroDivisionError"), ("bot = 7", "function")]
)
def test_a_broken_bot_is_an_error_in_words(bare, source, said):
    bare.add("plugin_broken", source, ("affray.bots", "clumsy", "bot"))
    shown = bare.affray("run troll --bot clumsy", status=2)
    assert "'clumsy'" in shown
    assert said in shown


def test_a_log_of_a_broken_plugin_is_not_called_unsound(bare):
    bare.add("plugin_broken", "1 / 0", ("affray.rulesets", "slugfest", "Rules"))
    shown = bare.affray("audit bout.jsonl", status=2)
    assert "ZeroDivisionError" in shown
    assert "haymaker" in bare.affray("replay bout.jsonl")


def test_one_that_is_broken_does_not_stop_the_others(site):
    site.add("plugin_broken", "1 / 0", ("affray.rulesets", "broken", "Rules"))
    assert "sound" in site.affray("audit bout.jsonl")
