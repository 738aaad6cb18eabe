"""Accepting a change of rules: logs are recorded again, and scenarios' `expect` is rewritten."""

import codecs
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from msgspec.structs import replace

from affray.events.documents import SUFFIXES, Kind, kind_of, parse_document
from affray.events.errors import AffrayError, BadInput
from affray.events.files import using, write_whole
from affray.events.lenient import keyed
from affray.regression.checking import Check, check, played_through, without_file
from affray.regression.checking.recording import record_again, why_kept
from affray.regression.checking.upgrade import Upgrade
from affray.replays.logfiles import is_log, mode_for
from affray.scenarios import SCENARIO_KEYS, Scenario, ScriptedRound, load_scenario
from affray.scenarios.expectations import COMBATANT_FIGURES, FIGHT_FIGURES, Mismatch
from affray.scenarios.spelling import referred

NOT_UPDATED = "not updated"


def update(file: str, upgrade: Upgrade | None = None) -> Check:
    """`check` a file, and rewrite it if it fails or would change. Its report says what was done."""
    checked = check(file, upgrade)
    if checked.status not in ("failed", "changed"):
        return checked
    try:
        done = _update_log(file, upgrade) if is_log(file) else _update_scenario(file, upgrade)
    except AffrayError as error:
        why = without_file(file, error)
        why = "this must be mended by hand" if why in checked.report[0] else why
        return replace(checked, report=(*checked.report, f"{NOT_UPDATED}: {why}"))
    return replace(checked, status="updated", report=(done,))


def _update_log(file: str, upgrade: Upgrade | None) -> str:
    recording = record_again(file, upgrade.of_start if upgrade else None)
    if why := why_kept(recording.was.start):
        raise BadInput(why)
    write_whole(file, recording.fight.lines, overwrite=True, mode=mode_for(recording.fight.lines))
    if first := recording.improvised_from:
        return f"recorded again; from round {first}, a bot gave the commands that the log lacked"
    return "recorded again"


def _update_scenario(file: str, upgrade: Upgrade | None) -> str:
    old = load_scenario(file)
    new = upgrade.of_scenario(old) if upgrade else old
    if upgrade and new.setup != Upgrade(upgrade.revision).of_scenario(old).setup:
        raise BadInput("a scenario names its own options and packs; change those, then update it")
    mismatches = played_through(new).mismatches
    mark, text = _read(file)
    kind = SUFFIXES.get(Path(file).suffix.lower()) or kind_of(text)
    document = parse_document(text, kind)
    if kind == "toml":  # again, now that it is known to be sound, with its comments and layout
        document = tomlkit.parse(text)
    _pin(document, old, new)
    for mismatch in mismatches:
        _accept(document, mismatch, new)
    write_whole(file, [mark, _written(document, kind, text).encode()], overwrite=True)
    return f"rewrote {', '.join(one.place for one in mismatches)}"


def _read(file: str) -> tuple[bytes, str]:
    """Its byte order mark, if it has one, and its text."""
    with using(file):
        data = Path(file).read_bytes()
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    try:
        return mark, data.decode("utf-8-sig")
    except ValueError:
        raise BadInput("only a file in UTF-8 can be rewritten; save it so") from None


def _written(document: Any, kind: Kind, old: str) -> str:
    """In the manner of the `old` text."""
    if kind == "toml":
        return tomlkit.dumps(document)
    if kind == "yaml":
        from affray.regression.yaml_editing import edited  # it needs the extra

        return edited(old, json.loads(json.dumps(document)))  # with lists for tuples
    margin = re.search(r"\n([ \t]+)", old)
    text = json.dumps(document, indent=margin and margin[1], ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n") if "\r\n" in old else text


def _pin(document: Any, old: Scenario, new: Scenario) -> None:
    was, now = old.setup.rules, new.setup.rules
    if was.revision != now.revision:
        document[_key(document, "revision", _among(SCENARIO_KEYS))] = now.revision
    # To pin a revision is to pin the first common rules too, unless it names others.
    if was.common_revision != now.common_revision or (old.revision is None and new.revision):
        rules = document.setdefault(_key(document, "rules", _among(SCENARIO_KEYS)), {})
        rules[_key(rules, "common_revision", _among(was.__struct_fields__))] = now.common_revision


def _accept(document: Any, mismatch: Mismatch, scenario: Scenario) -> None:
    """Put the figure that the rules give in place of the one that was expected."""
    top, figures = _among(SCENARIO_KEYS), _among((*FIGHT_FIGURES, "refused", *COMBATANT_FIGURES))
    if mismatch.round:
        scripted = document[_key(document, "rounds", top)][mismatch.round - 1]
        table = scripted[_key(scripted, "expect", _among(ScriptedRound.__struct_fields__))]
    else:
        table = document[_key(document, "expect", top)]
    if mismatch.who:
        table = table[_key(table, "combatants", figures)]
        table = table[_key(table, mismatch.who, lambda key: referred(key, scenario.ids))]
    key, found = _key(table, mismatch.figure, figures), mismatch.found
    if found is None and mismatch.figure != "winner":
        del table[key]
    elif isinstance(found, Mapping):
        for written, count in zip(list(table[key]), found.values(), strict=True):
            if count is None:
                del table[key][written]
            else:
                table[key][written] = count
    else:
        table[key] = "none" if found is None else found


def _among(known: tuple[str, ...]) -> Callable[[str], str]:
    return lambda key: next(iter(keyed({key: None}, known)))


def _key(table: Any, wanted: str, meaning: Callable[[str], str]) -> str:
    """`wanted`, as the file spells it."""
    return next((key for key in table if meaning(key) == wanted), wanted)
