"""The manual's SQL views, on every log of the corpus, against what the engine makes of them."""

import shutil

import duckdb
import pytest

from affray.events.consequences import Damaged
from affray.replays.folding import read_log, replay
from affray.replays.standing import standing_events
from tests.docs.test_console import BLOCK, ROOT
from tests.pages import ambush

PAGE = (ROOT / "docs" / "simulation.md").read_text(encoding="utf-8")
[VIEWS] = [block["body"] for block in BLOCK.finditer(PAGE) if block["kind"] == "sql"]
LOGS = sorted((ROOT / "tests" / "corpus").glob("*.jsonl"))


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "a.jsonl").write_bytes(b"".join(ambush.PROOF))
    with duckdb.connect() as connection:
        yield connection.execute(VIEWS)


def rows(db, query):
    return db.sql(query).fetchall()


def test_a_proof_is_named_by_its_id_and_its_receipt_is_no_line(db):
    assert rows(db, "SELECT fight, count(*) FROM lines GROUP BY 1") == [("f1", len(ambush.COPY))]


def test_the_views_have_what_stands_after_rewinds(db):
    undone = 0
    for log in LOGS:
        shutil.copy(log, "logs/a.jsonl")
        events, state = [event for _, _, event in read_log(log)], replay(log)
        blows = [
            (line, number, event.source, event.who, event.amount)
            for number, standing in standing_events(events).items()
            for line, event in standing
            if isinstance(event, Damaged)
        ]
        assert rows(db, "SELECT line, round, source, target, amount FROM blows ORDER BY 1") == blows
        end = state.ended
        ending = [(end.winner, end.rounds, end.why)] if end else []
        assert rows(db, "SELECT winner, rounds, why FROM endings") == ending
        sides = {who.id: who.side for who in state.combatants.values()}
        sides |= {sheet.id: sheet.side for sheet in state.start.roster}
        assert sorted(rows(db, "SELECT who, side FROM combatants")) == sorted(sides.items())
        undone += sum(isinstance(event, Damaged) for event in events) - len(blows)
    assert undone


def test_a_rewind_reaches_no_other_fight(db):
    rewound, plain = "steps-committed-1.jsonl", "steps-seed-1.jsonl"
    for name in rewound, plain:
        shutil.copy(LOGS[0].with_name(name), "logs")
    whole = "SELECT count(*) FROM {} WHERE fight LIKE '%" + plain + "'"
    length = len(LOGS[0].with_name(plain).read_bytes().splitlines())
    assert rows(db, whole.format("events")) == [(length,)]
