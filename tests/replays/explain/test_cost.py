"""An explanation reads no more than it needs, and still knows what a rewind has undone."""

import json
import random

import pytest

import affray
from affray.events import log as reading
from affray.replays.explain import explain, explanations
from tests.fights import DUEL, fought
from tests.logs import lines_of, plain


def rewound(seed):
    rng, fight = random.Random(seed), affray.Fight.start(DUEL, seed=seed)
    for _ in range(6):
        fought(fight, rng.randint(0, 2) if fight.state.round < 5 else 0)
        fight.gm(note='"rewind": 1')
        fight.gm(rewind=rng.randint(max(fight.state.round - 2, 1), fight.state.round))
    return fight.lines


def undone(log):
    """By the rule itself: a rewind undoes all since that round last opened."""
    by, opened = {}, {}
    for line, event in enumerate(plain(log), 1):
        if event.get("phase") == "declare":
            opened[event["round"]] = line
        elif "rewind" in event:
            by = dict.fromkeys(range(opened[event["rewind"]] + 1, line), line) | by
    return [by.get(line) for line in range(1, len(log) + 1)]


@pytest.mark.parametrize("seed", range(3))
def test_each_line_is_undone_by_the_first_rewind_past_it(seed):
    log = rewound(seed)
    assert [one.undone_by for one in explanations(log)] == undone(log)
    assert [explain(iter(log), line + 1).undone_by for line in range(len(log))] == undone(log)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_rewind_is_found_in_a_log_that_an_editor_has_saved(indent):
    fight = fought(affray.Fight.start(DUEL, seed=1), 3)
    fight.gm(rewind=1)
    events = [json.dumps(json.loads(line), indent=indent) for line in fight.lines]
    saved = "\r\n".join(events).encode().splitlines(keepends=True)
    expected = explanations(saved)[4]
    assert expected.undone_by
    assert explain(saved, expected.line) == expected


def test_nothing_after_its_round_is_decoded(monkeypatch):
    log, decoded = fought(affray.Fight.start(DUEL, seed=1), 5).lines, []
    decode = reading.decode
    monkeypatch.setattr(reading, "decode", lambda body: decoded.append(body) or decode(body))
    explain(log, 5)
    assert len(decoded) == lines_of(log, "phase_changed", phase="declare")[1]
