from tests.cli.terminal import cli, result_of, saved
from tests.logs import lines_of
from tests.scripts import duel, exchange, log_of


def test_explain():
    log = log_of(duel(exchange(1, 19), rules={"fumbles": True}))
    [line] = lines_of(log, "damaged")
    shown = cli("explain", saved(log), "--line", line).stdout
    assert shown.startswith(f"Round 1, line {line}: Ayla takes 5 damage from Orc, leaving 15 hp.\n")
    assert "G3    Combat roll (published rule)" in shown
    assert result_of("explain", saved(log), "--line", line)["reasons"][0]["rule"] == "C6"
    shown = cli("explain", saved(log), "--round", 1, "--who", "AYLA").stdout
    assert "G14h  Criticals and fumbles (house ruling)" in shown
    assert (
        "fight.jsonl: there is no combatant"
        in cli("explain", saved(log), "--who", "x", status=2).stderr
    )
    cli("explain", saved(log), status=2)
    cli("explain", saved(log), "--line", 1, "--round", 1, status=2)
