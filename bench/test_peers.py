"""Play, fold, audit and store, each beside a peer on the same events."""

import itertools

import pytest

import affray
from bench import peers, work

pytestmark = pytest.mark.parametrize("ruleset", work.RULESETS)


@pytest.fixture
def duel(ruleset):
    return work.long_duel(ruleset)


@pytest.fixture
def events(duel):
    return len(duel.lines), "events"


@pytest.fixture
def log(duel, tmp_path):
    duel.save(tmp_path / "duel.jsonl")
    return tmp_path / "duel.jsonl"


def test_replay(report, ruleset, duel, log, events):
    name = f"{ruleset}: replay"
    assert report.time(name, lambda: affray.replay(log), per=events, rounds=25) == duel.state
    report.ratio(f"{name} / eventsourcing", f"{ruleset}: eventsourcing replay", name, ">= 10")
    report.ratio(f"{name} / a bare loop", f"{ruleset}: bare loop", name, ">= 0.5")


def test_bare_loop(report, ruleset, duel, log, events):
    name = f"{ruleset}: bare loop"
    assert report.time(name, lambda: peers.bare_loop(log), per=events, rounds=25) == duel.head


def test_audit(report, ruleset, log, events):
    name = f"{ruleset}: audit"
    assert report.time(name, lambda: affray.audit(log), per=events).sound
    report.ratio(f"{name} / eventsourcing", f"{ruleset}: eventsourcing replay", name, ">= 2")


def test_eventsourcing_replay(report, ruleset, duel, events, tmp_path):
    app = peers.application(tmp_path / "peer.db")
    saved = peers.save(app, [list(itertools.chain(*peers.by_command(duel.lines)))])
    name = f"{ruleset}: eventsourcing replay"
    rebuilt = report.time(name, lambda: app.repository.get(saved), per=events)
    assert rebuilt.hp == {who.id: who.hp for who in duel.state.combatants.values()}


def test_play(report, ruleset, duel, events):
    name = f"{ruleset}: live play"
    fight = report.time(name, lambda: work.played(ruleset, duel.state.rounds), per=events)
    assert fight.head == duel.head
    report.ratio(f"{name} / eventsourcing", f"{ruleset}: eventsourcing save", name, ">= 2.5")


def test_eventsourcing_save(report, ruleset, duel, events):
    commands = peers.by_command(duel.lines)
    name = f"{ruleset}: eventsourcing save"
    assert report.time(name, lambda: peers.save(peers.application(), commands), per=events)
