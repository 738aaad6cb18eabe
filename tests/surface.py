"""The public surface, a line for each thing. `python -m tests.surface` adds new ones to its record.

Nothing is ever taken out of surface.txt: each line is a promise to users.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path
from typing import get_args, get_type_hints

import click
from msgspec import Struct
from starlette.testclient import TestClient

from affray.cli import main
from affray.events.codec import AnyEvent
from affray.events.commands import Event
from affray.hosting import Host
from affray.server import create_app
from affray.server.errors import CODES

ROOT = Path(__file__).parents[1]
RECORD = Path(__file__).with_name("surface.txt")
MODULES = ("affray", "affray.engine", "affray.hosting", "affray.server", "affray.testing")
# These classes have further members for the project's own use. Only the ones named are public.
ONLY = {
    "Fight": "start resume save pending over state events head secret result menu check "
    "declare seal choose roll rule concede gm default",
    "State": "combatants rules phase round rounds outcome winner start declaration result copy",
    "Scenario": "ruleset combatants rules revision seed bot bots meta expect",
    "Run": "fight mismatches refusal report",
    "Table": "state enter declared roll choose check_end roll_attack attack_terms defense_terms "
    "wound blow outcomes land heal inflict set_stat tell take_turn walk attack act end_step "
    "can_attack sees push flee afresh",
    "Combatant": "id name side hp max_hp speed at stats weapon weapons items tags abilities status "
    "conditions stands can_act in_fight",
    "Claims": "totals_only hp_only_fells rounds_are_alike squares_are_alike bystanders_are_idle",
    "OldSchool": "stats classes",
    "Outcome": "victim",
    "Host": "check close create export fights identify invite menu receipt send subscribe tick "
    "view label finalize results delete delete_matching backup health metrics registry reveal "
    "proof explain preview",
    "BotView": "combatants enemies is_legal menu pick round rules",
}
# These are set on an instance or a subclass, and so are looked for in the class's source.
SET = {
    "Fight": "lines",
    "Host": "aio store",
    "Table": "state",
    "BotView": "me",
    "Ruleset": "name revision stats",
    "Store": "name",
    "BadInput": "file place problem",
    "UnsoundLog": "file line problem",
    "Refused": "message",
}
NOT = {
    "Audit": "fail",
    "Blame": "lapsed",
    "Declaration": "spare_keys_go_in",
    "Filter": "terms bounds matches",
    "HostKey": "derive",
    "Receipt": "message",
    "Situation": "map",
    "Store": "check_outside",
    "ManagedStore": "check_outside",
} | dict.fromkeys(
    ("Ruleset", "Greatswords", "Steps"),
    "checks_own_options effect_names holds_off is_converted kind_stats reserved_words resolve "
    "settled takes_whole_monsters tables teller",
)


def names():
    return {module: import_module(module).__all__ for module in MODULES}


def commands():
    context = click.Context(main)
    return {
        name: [
            flag
            for option in main.get_command(context, name).params
            if isinstance(option, click.Option)
            for flag in (*option.opts, *option.secondary_opts)
        ]
        for name in main.list_commands(context)
    }


def routes():
    with Host("memory:") as host, TestClient(create_app(host)) as client:
        paths = client.get("/openapi.json").json()["paths"]
    return [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]


def error_codes():
    sources = [
        *ROOT.glob("e*/**/*.py"),
        *ROOT.glob("replays/**/*.py"),
        *ROOT.glob("affray/**/*.py"),
    ]
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    raised = re.findall(r'(?:Refused\(\s*|    code = )"([a-z_]+)"', text)
    return sorted({*raised, *(code for codes in CODES.values() for code in codes)})


def _callable(name, function):
    """A parameter that may be given by position is promised its place as well as its name."""
    yield name
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(given, 1):
        where = f" at {place}" if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{name}({parameter.name}{where})"


def _class(name, cls):
    yield name
    if cls.__name__ in ("Host", "Limits"):
        yield from _callable(name, cls)
    own = [base for base in cls.__mro__ if base.__module__.startswith("affray")]
    members = {member for base in own for member in vars(base) if not member.startswith("_")}
    members |= getattr(cls, "__abstractmethods__", set())  # a user's subclass must write these
    only, private = (set(table.get(cls.__name__, "").split()) for table in (ONLY, NOT))
    public = only or members - private
    for member in public:
        value = getattr(cls, member, None)
        if inspect.isfunction(value) or inspect.ismethod(value):
            yield from _callable(f"{name}.{member}", value)
        elif member in members:
            yield f"{name}.{member}"
    for member in SET.get(cls.__name__, "").split():
        source = "".join(map(inspect.getsource, own))
        if re.search(rf"self\.{member}( =|:) |^    {member}: ", source, re.MULTILINE):
            yield f"{name}.{member}"


def _returned(path, hint, documented, within=()):
    """The fields that the manual names, of a result whose class has no public name."""
    for part in get_args(hint):
        yield from _returned(path, part, documented, within)
    if not inspect.isclass(hint) or not issubclass(hint, Struct) or hint in within:
        return
    if issubclass(hint, Event) or any(
        getattr(import_module(m), hint.__name__, None) is hint for m in MODULES
    ):
        return
    for field, kind in get_type_hints(hint).items():
        if field in documented:
            yield f"{path}.{field}"
            yield from _returned(f"{path}.{field}", kind, documented, (*within, hint))


def _python():
    manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    documented = set(re.findall(r"[`.](\w+)", manual))
    for module, exported in names().items():
        for name in exported:
            value = getattr(import_module(module), name)
            if inspect.isclass(value):
                yield from _class(f"{module}.{name}", value)
            elif inspect.isfunction(value):
                yield from _callable(f"{module}.{name}", value)
                returns = value.__annotations__.get("return")
                yield from _returned(f"{module}.{name}()", returns, documented)
            else:
                yield f"{module}.{name}"
    for event in get_args(AnyEvent):
        yield f"affray.events.{event.__name__}: {event.__struct_config__.tag}"
        yield from (f"affray.events.{event.__name__}.{field}" for field in event.__struct_fields__)


def surface():
    return {
        *_python(),
        *(
            f"$ affray {name} {flag}".strip()
            for name, flags in commands().items()
            for flag in ["", *flags]
        ),
        *routes(),
        *(f"error {code}" for code in error_codes()),
    }


def recorded():
    return set(RECORD.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    RECORD.write_text("\n".join(sorted(recorded() | surface())) + "\n", encoding="utf-8")
