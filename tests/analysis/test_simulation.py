import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest

import affray
from affray.analysis.simulation.export import csv_of, plot_of
from affray.analysis.simulation.figures import rate
from affray.analysis.workers import executor
from affray.scenarios.samples import sample_path
from affray.scenarios.variants import variant
from tests.duels import attacker, duel, fighter

PAIR = duel("greatswords", {"hp": 8, "cr": 2}, {"hp": 6, "ac": 13})
BRAWL = sample_path("brawl")


@pytest.mark.parametrize(
    "scenario",
    [
        duel(
            "greatswords", {"hp": 8}, {"hp": 6, "cr": 2}, criticals=True, fumbles=True, max_rounds=4
        ),
        duel("steps", {"hp": 8, "initiative": 1}, {"hp": 6, "attack": 3}),
    ],
)
def test_it_agrees_with_the_exact_odds(scenario):
    odds, run = affray.duel_odds(scenario), affray.simulate(scenario, 2000, seed=1, bots=attacker)
    pairs = [(run.win_rates[side], odds.win[side]) for side in odds.win]
    for found, exact in [*pairs, (run.draw_rate, odds.draw), (run.rounds.mean, odds.rounds)]:
        assert abs(found.value - exact) <= found.high - found.low  # four deviations
    assert run.unfinished == pytest.approx(2000 * odds.unfinished, abs=70)


def test_the_figures_do_not_depend_on_the_workers():
    alone = affray.simulate(BRAWL, 30)
    with executor(2) as processes, ThreadPoolExecutor(3) as threads:
        assert affray.simulate(BRAWL, 30, executor=processes) == alone
        assert affray.simulate(BRAWL, 30, executor=threads) == alone


def test_a_dask_cluster_of_two_workers_gives_the_same_figures():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, scheduler_kwargs=scheduler, **options) as cluster,
        executor(scheduler=cluster.scheduler_address) as pool,
    ):
        assert affray.simulate(BRAWL, 30, executor=pool) == affray.simulate(BRAWL, 30)


@pytest.mark.parametrize("bots", [None, "random"])
def test_the_trials_written_out_are_the_ones_counted(bots):
    options = {"seed": "s", "bots": bots, "rules": {"tie_rung": 2}}
    run = affray.simulate(BRAWL, 6, **options)
    fights = [affray.play_trial(BRAWL, number, **options) for number in range(1, 7)]
    winners = [fight.state.winner for fight in fights]
    assert run.wins == {side: winners.count(side) for side in run.wins}
    assert run.first_wins == {side: winners.index(side) + 1 for side in winners if side}
    assert run.rounds.mean.value == sum(fight.state.rounds for fight in fights) / 6
    for who, fate in run.combatants.items():
        ends = [fight.state.combatants[who] for fight in fights]
        assert fate.mean_hp == sum(end.hp for end in ends) / 6
        assert fate.survival.value == sum(end.status != "down" for end in ends) / 6
    assert affray.audit(fights[0].lines).sound


def test_a_changed_scenario_rolls_the_same_dice():
    def first_faces(**changes):
        events = affray.play_trial(PAIR, 3, seed=1, **changes).events
        return [event.faces for event in events if event.type == "rolled"][:4]

    assert first_faces() == first_faces(stats={"b": {"ac": 19}}, rules={"max_rounds": 9})


def test_a_fresh_seed_is_reported_and_progress_adds_up():
    done = []
    run = affray.simulate(PAIR, 131, progress=done.append)
    assert run == affray.simulate(PAIR, 131, seed=run.seed)
    assert sum(done) == run.trials == sum(run.wins.values()) + run.draws == 131


@pytest.mark.parametrize(
    ("count", "trials", "low", "high"),
    [(50, 100, 0.4038, 0.5962), (0, 10, 0, 0.2775), (10, 10, 0.7225, 1)],
)
def test_wilsons_interval(count, trials, low, high):
    found = rate(count, trials)
    assert (found.low, found.high) == pytest.approx((low, high), abs=1e-4)


def test_stats_change_for_a_combatant_a_group_or_a_side():
    scenario = PAIR | {"combatants": [*PAIR["combatants"], fighter("rat", "blue", count=2)]}
    stats = {"Blue": {"ac": 11}, "rat": {"count": 3, "hp": 2}, "rat-3": {"damage": "1d4"}}
    roster = variant(scenario, stats=stats).setup.roster
    assert [(s.id, s.stats["ac"], s.max_hp, s.weapons[0].damage) for s in roster] == [
        ("a", 10, 8, 6),
        ("b", 11, 6, 6),
        ("rat-1", 11, 2, 6),
        ("rat-2", 11, 2, 6),
        ("rat-3", 11, 2, "1d4"),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trials": 0}, "trials"),
        ({"stats": {"z": {"ac": 1}}}, "stats.z: there is no such"),
        ({"stats": {"a": {"dodge": 1}}}, "stats.a: unknown key 'dodge'"),
        ({"stats": {"a": {"hp": 0}}}, "stats.a.hp"),
        ({"stats": {"a": {"damage": "big"}}}, "damage: 'big' is not dice"),
        ({"rules": {"critical": True}}, "did you mean 'criticals'"),
        ({"bots": "clever"}, "bot"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(affray.BadInput, match=message):
        affray.simulate(PAIR, **options)


def hostile():
    everyone = [fighter("=1+1", "+cmd"), fighter("@SUM(A1)", "-2"), fighter(" =$x^{$\n_", "-2")]
    scenario = PAIR | {"combatants": everyone}
    return [affray.simulate(scenario, 2, seed="=7", stats={"=1+1": {"magic": n}}) for n in (-1, 1)]


def test_cells_stay_text():
    header, *rows = csv.reader(io.StringIO(csv_of(hostile()).decode()))
    assert header[:3] == ["'=1+1.magic", "figure", "of"]
    assert [row[2] for row in rows[:6]] == ["'+cmd", "'-2", "", "", "'=1+1", "'@SUM(A1)"]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)


@pytest.mark.parametrize("swept", ["", "=1+1.magic"])
def test_names_stay_text_in_a_plot(swept):
    assert b"won by +cmd" in plot_of(hostile(), swept, "svg")


@pytest.mark.parametrize("hidden", [[], ["foes"]])
def test_each_trial_rolls_its_own_hit_points(hidden):
    """Both hold, so each ends with what it rolled."""
    roster = [{"id": "a", "side": "party", "hp": 1}, {"id": "b", "side": "foes", "hp": "1d1000"}]
    scenario = {"ruleset": "classic", "rules": {"max_rounds": 1}, "combatants": roster}
    scenario["hidden"] = hidden
    bots = lambda *_: affray.Declaration()  # noqa: E731
    trials = [affray.play_trial(scenario, number, seed=1, bots=bots) for number in (1, 2, 3, 4)]
    rolled = [fight.state.combatants["b"].hp for fight in trials]
    assert len(set(rolled)) > 1
    assert (
        affray.simulate(scenario, 4, seed=1, bots=bots).combatants["b"].mean_hp == sum(rolled) / 4
    )
