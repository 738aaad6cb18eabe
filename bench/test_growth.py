"""How the cost grows with the length and the size of a fight."""

import pytest

import affray
from affray.replays.script import play_script
from bench import work

pytestmark = pytest.mark.parametrize("ruleset", work.RULESETS)
grounds = pytest.mark.parametrize("ground", ["none", "line"])


def tenfold(report, title, small):
    report.ratio(f"{title}, ×10", f"{title}, {small * 10}", f"{title}, {small}", "<= 12")


@pytest.mark.parametrize("rounds", [200, 2000])
def test_rounds(report, ruleset, rounds):
    title = f"{ruleset}: scripted rounds"
    scenario = work.scripted(ruleset, 2, "none", rounds)
    fight = report.time(f"{title}, {rounds}", lambda: play_script(affray.load_scenario(scenario)))
    assert fight.state.rounds == rounds
    tenfold(report, title, 200)


@grounds
@pytest.mark.parametrize("size", [100, 1000])
def test_combatants(report, ruleset, ground, size):
    title = f"{ruleset}: scripted combatants, ground {ground}"
    scenario = work.scripted(ruleset, size, ground, 3)
    fight = report.time(f"{title}, {size}", lambda: play_script(affray.load_scenario(scenario)))
    assert fight.state.rounds == 3
    tenfold(report, title, 100)


@grounds
@pytest.mark.parametrize("size", [100, 1000])
def test_bots(report, ruleset, ground, size):
    title = f"{ruleset}: bots, ground {ground}"
    scenario = work.armies(ruleset, size, ground, hp=20) | {"rules": {"max_rounds": 3}}

    def play():
        fight = affray.Fight.start(scenario, seed=1)
        affray.play_out(fight)
        return fight

    assert report.time(f"{title}, {size}", play, rounds=5).state.rounds == 3
    tenfold(report, title, 100)


@pytest.mark.parametrize("first", [5, 5000])
def test_a_late_round(report, ruleset, first):
    title = f"{ruleset}: 50 rounds from round"
    lines = work.played(ruleset, first - 1).lines
    fight = report.time(
        f"{title} {first}",
        lambda fight: work.play(fight, 50),
        setup=lambda: affray.Fight.resume(lines),
    )
    assert fight.state.round == first + 50
    report.ratio(f"{title} 5,000 / from round 5", f"{title} 5000", f"{title} 5", "<= 1.2")
