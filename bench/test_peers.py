"""Play, fold and audit, each beside a peer on the same events."""

import itertools

import pytest

import affray
from bench import peers, work

pytestmark = pytest.mark.parametrize("ruleset", work.RULESETS)


@pytest.fixture
def duel(ruleset):
    return work.long_duel(ruleset)


@pytest.fixture
def log(duel, tmp_path):
    duel.save(tmp_path / "duel.jsonl")
    return tmp_path / "duel.jsonl"


@pytest.fixture
def rebuild(duel, tmp_path):
    """eventsourcing rebuilding its aggregate from SQLite."""
    app = peers.application(tmp_path / "peer.db")
    saved = peers.save(app, [list(itertools.chain(*peers.by_command(duel.lines)))])
    return lambda: app.repository.get(saved)


def test_replay(beside, ruleset, duel, log, rebuild):
    title = f"{ruleset}: replay, beside eventsourcing"
    state, rebuilt = beside(
        title, lambda: affray.replay(log), rebuild, ">= 10", count=len(duel.lines)
    )
    assert rebuilt.hp == {who.id: who.hp for who in state.combatants.values()}


def test_replay_beside_a_bare_loop(beside, ruleset, duel, log):
    assert beside(
        f"{ruleset}: replay, beside a bare loop",
        lambda: affray.replay(log),
        lambda: peers.bare_loop(log),
        ">= 0.5",
        count=len(duel.lines),
    ) == (duel.state, duel.head)


def test_play(beside, ruleset, duel):
    commands = peers.by_command(duel.lines)
    fight, _ = beside(
        f"{ruleset}: live play, beside eventsourcing",
        lambda: work.played(ruleset, duel.state.rounds),
        lambda: peers.save(peers.application(), commands),
        ">= 3",
        count=len(duel.lines),
    )
    assert fight.head == duel.head


def test_audit(beside, ruleset, duel, log, rebuild):
    title = f"{ruleset}: audit, beside eventsourcing's replay"
    report, _ = beside(title, lambda: affray.audit(log), rebuild, ">= 3", count=len(duel.lines))
    assert report.sound
