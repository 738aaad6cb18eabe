"""Nothing outside a built-in ruleset's own files names it, or its rules, options or events."""

import re
from pathlib import Path
from typing import get_args

import pytest

from affray.engine.kit.options import is_bundled
from affray.engine.kit.registry import every_ruleset
from affray.events.codec import AnyEvent
from affray.replays.story.phrases import PHRASES

ROOT = Path(__file__).parents[1]
RULESETS = [ruleset for ruleset in every_ruleset() if is_bundled(ruleset)]
NAMES = sorted({ruleset.name for ruleset in RULESETS})

ALLOWED = (
    *(f"engine/rulesets/{name}/" for name in NAMES),
    *(f"events/{name}.py" for name in NAMES),
    "affray/scenarios/samples/",
    "engine/kit/registry.py",  # the registry's table
    "engine/__init__.py",  # the public names, for those who subclass one
    "events/commands.py",  # format 1 gave some options fields of their own,
    "events/consequences.py",  # and closed its lists of events and gaits
    "replays/page/parts/token.js",  # where "G12" is a goblin
    "engine/ground/walking.py",  # a gait of format 1
    "engine/fold.py",  # format 1 has a combatant remember that it disengaged,
    "replays/explain/origins.py",  # and an explanation looks that up
)

# These are everyday words too, and count only where they are used as the ruleset's.
EVERYDAY_OPTIONS = {"force", "style", "direction", "defense", "defend", "goals", "charge"}
EVERYDAY_NAMES = {"steps"}
EVERYDAY_PURPOSES = {"follow", "critical", "harm", "reaction", "combat", "resist"}


def own_words():
    """A pattern for each kind of word, from what the rulesets say of themselves."""
    options = {option for ruleset in RULESETS for option in ruleset.declares}
    rule_ids = {rule for ruleset in RULESETS for rule in ruleset.titles}
    events = [kind for kind in get_args(AnyEvent) if hasattr(kind, "told_by")]
    keys = {key for ruleset in RULESETS for key in ruleset.teller.phrases} - PHRASES.keys()
    asked = {key.partition(".")[2] for key in keys if key.startswith(("purpose.", "choice."))}
    asked -= options

    def any_of(words):
        return f"(?:{'|'.join(sorted(words))})"

    tags = {kind.__struct_config__.tag for kind in events}
    return [
        rf"(?i:\b{any_of({*NAMES} - EVERYDAY_NAMES)}\b)",
        rf"(?:rulesets|events)\.{any_of(NAMES)}\b|ruleset\W+{any_of(NAMES)}\b",
        rf"\b{any_of(rule_ids)}h?\b",
        rf"\b{any_of(options - EVERYDAY_OPTIONS | asked - EVERYDAY_PURPOSES)}\b",
        rf"\b(?:declared|declaration|plan)\.{any_of(options)}\b",
        rf"(?:did\.|events\.|import .*)\b{any_of(kind.__name__ for kind in events)}\b",
        rf"""["']{any_of(tags)}["']|purpose\W+(?:in\W+)?{any_of(asked)}\b""",
    ]


OWN_WORDS = re.compile("|".join(own_words()))


def naming():
    """Each file that has such words, with them."""
    found = {}
    for folder in ("affray", "engine", "events", "replays"):
        for path in (ROOT / folder).rglob("*"):
            name = path.relative_to(ROOT).as_posix()
            is_linked = path.resolve() != path
            if path.suffix in (".py", ".js", ".html") and not (
                is_linked or name.startswith(ALLOWED)
            ):
                found[name] = sorted({*OWN_WORDS.findall(path.read_text(encoding="utf-8"))})
    return {name: words for name, words in found.items() if words}


def test_no_front_end_or_page_names_a_ruleset_or_its_words():
    assert naming() == {}


@pytest.mark.parametrize(
    "slip",
    [
        'if state.rules.name == "greatswords":',
        'if (start.ruleset === "steps") {',
        "from affray.engine.rulesets.steps import Steps",
        "# as in G8h",
        'rule == "K2"',
        "if declared.force:",
        'case "interpose":',
        "isinstance(event, did.Judged)",
        'event.type === "measured"',
        'roll.purpose in ("combat", "damage")',
    ],
)
def test_the_check_sees(slip):
    assert OWN_WORDS.search(slip)


@pytest.mark.parametrize("line", ["move.steps", "--force", "node.style.left", "# by C5"])
def test_the_check_lets_pass(line):
    assert not OWN_WORDS.search(line)
