"""A GM's `add` with a large `count`."""

import pytest

import affray

DUEL = {
    "ruleset": "classic",
    "combatants": [
        {"id": "ayla", "side": "party", "hp": 9},
        {"id": "orc", "side": "raiders", "hp": 3},
    ],
}


def joined_by(count, **more):
    fight = affray.Fight.start(DUEL | more, seed=1)
    fight.gm(add={"id": "bat", "side": "raiders", "hp": 1, "count": count})
    return fight


def test_the_log_grows_in_step_with_the_count():
    few, many = (sum(map(len, joined_by(count).lines)) for count in (200, 800))
    assert many < 4.1 * few


@pytest.mark.parametrize("sealed", [False, True])
def test_everyone_is_asked_and_the_log_is_sound(sealed):
    fight = joined_by(110, sealed=sealed)
    assert set(fight.state.awaited) == {"ayla", "orc", *(f"bat-{n}" for n in range(1, 111))}
    assert affray.audit(fight.lines).verdict == "sound, but not complete"


def test_a_newcomer_who_cannot_declare_is_not_asked():
    fight = joined_by(110, packs=["basic"])
    fight.gm(add={"id": "rip", "side": "party", "hp": 1, "conditions": {"asleep": 5}})
    assert len(fight.state.awaited) == 112
    assert "rip" not in fight.state.awaited
