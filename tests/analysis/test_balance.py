import json
from pathlib import Path
from statistics import stdev

import pytest
from click.testing import CliRunner

import affray
from affray.analysis.simulation import balance
from affray.cli import main
from affray.cli.sweeps import read_share, read_sweep
from affray.scenarios.variants import variant
from tests.duels import attacker, duel

MIRA = {"id": "mira", "side": "party", "hp": 5, "abilities": {"zap": 1}, "items": ["rope"]}
# Mira's one zap always does 7, and with it spent nobody can hurt anybody.
ZAP = {
    "ruleset": "classic",
    "packs": ["basic"],
    "seed": 1,
    "rules": {"max_rounds": 3},
    "abilities": {"zap": {"range": 100, "does": [{"damage": 7}]}},
    "combatants": [
        MIRA | {"speed": 0, "at": [0, 0]},
        {"id": "rat", "count": 1, "side": "vermin", "hp": 10, "speed": 0, "at": [9, 0]},
    ],
}


def zapper(view, request):
    return (
        affray.Declaration(ability="zap", targets=("rat-1",))
        if request.actor == "mira" and view.round == 1
        else affray.Declaration()
    )


@pytest.mark.parametrize(
    ("name", "low", "high"), [("rat.hp", 7, 8), ("rules.abilities.zap.does.1.damage", 9, 10)]
)
def test_a_certain_outcome_is_pinned_between_neighbours(name, low, high):
    found = balance(ZAP, name, 12, bots=zapper)
    assert (found.low, found.high, found.reached) == (low, high, True)
    assert {found.rates[low].value, found.rates[high].value} == {0, 1}


def test_twins_balance_where_they_are_alike():
    twins = duel("greatswords", {"hp": 4}, {"hp": 4, "ac": 17}, max_rounds=50)
    twins["combatants"][0]["weapons"][0]["reach"] = 5
    even = affray.simulate(twins, 200, seed=1, bots=attacker, stats={"b": {"ac": 10}})
    found = balance(twins, "b.ac", 200, seed=1, bots=attacker, share=even.win_rates["red"].value)
    assert found.low < 10 < found.high
    assert (found.value, found.rate) == (10, even.win_rates["red"])


def test_a_hopeless_search_tries_only_the_ends():
    found = balance(ZAP, "mira.hp", 12, bots=zapper)  # the zap never fells the rat
    assert (list(found.rates), found.reached) == ([1, 5, 8 * 5], False)


def test_a_share_out_of_reach_is_said_to_be():
    found = balance(ZAP, "rat.hp", 12, side="Vermin", within=(1, 20), bots=zapper)
    assert (found.side, found.reached, found.low, found.high) == ("vermin", False, None, None)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("rat.cont", {}, "did you mean 'count'"),
        ("rta.count", {}, "did you mean 'rat'"),
        ("rules.walking", {}, "no whole number"),
        ("rat.morale", {}, "give a range"),
        ("rat.count", {"share": 50}, "between 0 and 1"),
        ("rat.count", {"within": (0, 3)}, "out of range"),
    ],
)
def test_what_cannot_be_balanced(name, options, message):
    with pytest.raises(affray.BadInput, match=message):
        balance(ZAP, name, 1, **options)


def test_a_table_of_a_sheet_changes_just_the_keys_given():
    changes = {
        "abilities": {"Cure": 2},
        "uses": {"zap": 3},
        "items": {"arrow": 2},
        "saves": 9,
        "morale": 8,
        "orders": {"keep_at": 30},
    }
    changed = variant(ZAP, stats={"mira": changes})
    mira = variant(changed, stats={"party": {"orders": {"retreat_below": 2}}}).setup.roster[0]
    assert (mira.abilities, mira.uses) == (("cure", "zap"), {"cure": 2, "zap": 3})
    assert (mira.items, mira.saves, mira.morale) == (("rope", "arrow", "arrow"), {"any": 9}, 8)
    assert (mira.orders.keep_at, mira.orders.retreat_below) == (30, 2)
    mira = variant(changed, stats={"mira": {"orders": "none", "morale": "none"}}).setup.roster[0]
    assert (mira.orders, mira.morale) == (None, None)


def test_the_swing_is_the_deviation_of_the_trials_margins():
    pair = duel("greatswords", {"hp": 10}, {"hp": 20})
    run = affray.simulate(pair, 20, seed=1, ruleset="classic")
    ends = [affray.play_trial(pair, n, seed=1, ruleset="classic").state for n in range(1, 21)]
    margins = [10 * end.combatants["a"].hp - 5 * end.combatants["b"].hp for end in ends]
    assert (ends[0].rules.name, run.changes) == ("classic", {"ruleset": "classic"})
    assert run.margin.mean.value == pytest.approx(sum(margins) / 20)
    assert run.margin.swing.value == pytest.approx(stdev(margins))
    assert run.rounds.deviation.value == pytest.approx(stdev(end.rounds for end in ends))


@pytest.mark.parametrize(
    ("sweep", "name", "values"),
    [
        ("a=b.hp = 1..3, 9", "a=b.hp", [1, 2, 3, 9]),
        ("a.at=[0, 1],[2,3]", "a.at", [[0, 1], [2, 3]]),
        (
            "a.orders=none,{hold=[1,2], keep_at=5}",
            "a.orders",
            ["none", {"hold": [1, 2], "keep_at": 5}],
        ),
        ('ground.rows.2="#..#","#,,#"', "ground.rows.2", ["#..#", "#,,#"]),
    ],
)
def test_the_values_of_a_sweep(sweep, name, values):
    assert read_sweep(sweep) == (name, values)


def test_a_share():
    assert {read_share(one) for one in ("75%", "75", "0.75", " .75 ", "75 %")} == {0.75}


def simulate(tmp_path, *words):
    Path(path := tmp_path / "zap.json").write_text(json.dumps(ZAP))
    done = CliRunner().invoke(main, ["simulate", str(path), "-n", "12", "--jobs", "1", *words])
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.mark.parametrize(
    ("sweep", "wins"),
    [
        ("abilities.zap.does.1.damage=9,10", [0, 12]),
        ("mira.uses.zap=1..2", [0, 12]),
        ("ruleset=greatswords,classic", [0, 0]),
    ],
)
def test_sweeps(tmp_path, sweep, wins):
    runs = map(json.loads, simulate(tmp_path, "--sweep", sweep, "--json").splitlines())
    assert [run["wins"]["party"] for run in runs] == wins


def test_orders_are_swept_as_whole_tables(tmp_path):
    sweep = "mira.orders={},{use=[{ability='zap', if={at_least={round=9}}}]}"
    shown = simulate(tmp_path, "--sweep", sweep, "--stat", "rat", "hp=7", "--json")
    runs = [json.loads(line) for line in shown.splitlines()]
    assert [run["wins"]["party"] for run in runs] == [12, 0]
    assert runs[0]["changes"] == {"rat.hp": 7, "mira.orders": "as written"}


def test_the_command_says_how_sure_it_is(tmp_path):
    shown = simulate(tmp_path, "--balance", "rat.hp", "--share", "75%")
    assert "Nearest to 75% is rat.hp = 7" in shown
    assert "lies between 7 and 8." in shown
