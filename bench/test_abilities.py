"""What abilities cost, and what rewinds do."""

from functools import partial

import pytest

import affray
from affray.replays.fight import Fight
from bench import work


def _given_again(start, commands):
    """The commands of a log, without the time that bots took to think of them."""
    fight = Fight.open(start)
    for command in commands:
        fight.send(command, proceed=False)
    return fight


def _again(fight):
    start, *commands = (event for event in fight.events if hasattr(event, "by"))
    return partial(_given_again, start, commands)


@pytest.fixture(scope="module")
def pair():
    """`crypt`, and a plain duel of about as many events."""
    crypt = affray.Fight.start("crypt")
    affray.play_out(crypt)
    duel = work.played("classic", 1)
    while len(duel.lines) < len(crypt.lines):
        work.play(duel, 1)
    return crypt, duel


def test_crypt_plays(beside, pair):
    crypt, duel = pair
    title = "crypt: live play, beside a plain duel"
    played, _ = beside(title, _again(crypt), _again(duel), ">= 0.5", count=len(crypt.lines))
    assert played.head == crypt.head


def test_crypt_audits(beside, pair):
    audits = [partial(affray.audit, fight.lines) for fight in pair]
    title = "crypt: audit, beside a plain duel"
    assert all(beside(title, *audits, ">= 0.5", count=len(pair[0].lines)))


@pytest.mark.parametrize("ruleset", work.RULESETS)
def test_triggers_in_a_crowd(beside, ruleset):
    def crowd(size):
        scenario = work.scripted(ruleset, size, "line", 3) | {"packs": ["basic"]}
        powers = {"abilities": ["lingering_poison", "regeneration", "last_stand"], "morale": 8}
        return scenario | {"combatants": [one | powers for one in scenario["combatants"]]}

    runs = [partial(affray.run, crowd(size)) for size in (1000, 100)]
    title = f"{ruleset}: 1,000 with triggers, beside 100"
    assert beside(title, *runs, "<= 12", rounds=7)[0].fight.state.rounds == 3


@pytest.mark.parametrize("ruleset", work.RULESETS)
def test_zones_and_triggers_in_a_crowd(beside, ruleset):
    """Each pair walks together over a trap of its own, under a silence."""

    def crowd(size):
        powers = {"hp": 500, "abilities": ["cleave", "slow_healing", "ring_of_protection", "rot"]}
        everyone, zones, declared = [], [], {}
        for row in range(size // 2):
            for side, other, x in ("a", "b", 0), ("b", "a", 6):
                everyone.append({"id": f"{side}{row}", "side": side, "at": [x, 3 * row]} | powers)
                declared[f"{side}{row}"] = {"targets": f"{other}{row}"}
            zones.append({"effect": "trap", "at": [2, 3 * row]})
            zones.append({"effect": "silenced", "at": [1, 3 * row], "to": [5, 3 * row]})
        rest = {"zones": zones, "rounds": [{"declare": declared}] * 3, "seed": 1}
        return {"ruleset": ruleset, "packs": ["basic"], "combatants": everyone} | rest

    runs = [partial(affray.run, crowd(size)) for size in (1000, 100)]
    title = f"{ruleset}: 1,000 with zones and triggers, beside 100"
    assert beside(title, *runs, "<= 12", rounds=5)[0].fight.state.rounds == 3


def _rewound(times):
    fight = work.played("greatswords", 1)
    for _ in range(times):
        work.play(fight, 2).gm(rewind=fight.state.round - 1)
    return fight


def test_rewinds_play(beside):
    title = "1,000 rewinds played, beside 100"
    many, _ = beside(title, lambda: _rewound(1000), lambda: _rewound(100), "<= 15", rounds=5)
    assert many.state.round == 1002


def test_rewinds_audit(beside):
    audits = [partial(affray.audit, _rewound(times).lines) for times in (1000, 100)]
    assert all(beside("1,000 rewinds audited, beside 100", *audits, "<= 15", rounds=5))
