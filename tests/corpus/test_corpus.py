"""The frozen logs. If one of these tests fails, mend the engine: a log here is never made again.

A new event type or rule id needs a new log, with a line of its own in frozen.json.
"""

import ast
import json
import re
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import get_args

import pytest

import affray
import affray.engine
from affray.engine.commands.gm import KINDS, kind_of
from affray.engine.kit.options import is_bundled
from affray.engine.kit.registry import every_ruleset
from affray.events.codec import AnyEvent, chain
from affray.events.commands import Act, Source, Start
from affray.events.consequences import Rolled
from affray.regression.extract import extract
from affray.replays.folding import read_log
from affray.replays.gist import sums_of

HERE = Path(__file__).parent
FROZEN = json.loads((HERE / "frozen.json").read_bytes())
NOT_CITED = {"C10", "C13"}  # refusals leave no event, and our rulesets have their own retreats


@cache
def events(kind=object):
    logs = (read_log(HERE / name) for name in FROZEN)
    return [event for log in logs for _, _, event in log if isinstance(event, kind)]


def rule_ids_in_the_engine():
    """Those that an event can cite: titles and refusals name others too."""
    everything = Path(affray.engine.__file__).parent.rglob("*.py")
    sources = (one for one in everything if one.stem not in ("telling", "tracing", "declarations"))
    nodes = (node for source in sources for node in ast.walk(ast.parse(source.read_bytes())))
    texts = {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
    return {text for text in texts if re.fullmatch("[ACGKMS][0-9]+h?", text)} - NOT_CITED


def test_the_logs_are_the_ones_that_were_frozen():
    hashes = {log.name: sha256(log.read_bytes()).hexdigest() for log in HERE.glob("*-*")}
    assert hashes == {name: frozen["sha256"] for name, frozen in FROZEN.items()}


@pytest.mark.parametrize("name", [name for name in FROZEN if "result" in FROZEN[name]])
def test_a_frozen_log_means_what_it_did(name):
    log = HERE / name
    report = affray.audit(log)
    assert (report.sound, report.complete) == (True, True)
    assert b"".join(chain(event for _, _, event in read_log(log))) == log.read_bytes()
    result = affray.replay(log).result()
    hp = {who: figures["hp"] for who, figures in result["combatants"].items()}
    assert [result["winner"], result["rounds"], hp] == FROZEN[name]["result"]
    assert f"rounds = {result['rounds']}\n" in extract(log)


@pytest.mark.parametrize("copy", sorted(HERE.glob("*.copy")), ids=lambda path: path.stem)
def test_a_frozen_copy_is_still_what_its_side_may_know_of_the_whole(copy):
    whole = copy.with_suffix(".jsonl")
    report = affray.audit(copy)
    assert (report.sound, report.copy, report.complete) == (True, True, False)
    assert affray.audit(whole, copy=copy).sound


def test_every_event_type_is_covered():
    of_a_plug_in = [event for _, _, event in read_log(HERE.parent / "plugins/skirmish-1.jsonl")]
    assert set(map(type, events() + of_a_plug_in)) == set(get_args(AnyEvent))


def test_every_rule_id_is_covered():
    cited = {event.rule for event in events() if hasattr(event, "rule")}
    terms = [
        term
        for event in events()
        for field in sums_of(type(event))
        for term in getattr(event, field)
    ]
    assert cited | {rule for _, _, rule in terms} == rule_ids_in_the_engine()


def test_every_revision_dice_source_and_gm_act_is_covered():
    revisions = {(one.name, one.revision) for one in every_ruleset() if is_bundled(one)}
    assert {(start.ruleset, start.revision) for start in events(Start)} == revisions
    assert {roll.source for roll in events(Rolled)} == set(get_args(Source))
    assert set(map(kind_of, events(Act))) == set(KINDS)
