"""Long work is never silent, even where stderr is no terminal."""

import io
import sys
import threading

import pytest
from click.testing import CliRunner

import affray
from affray.cli import main, progress
from affray.scenarios.samples import sample_log


class Heard(io.StringIO):
    def __init__(self):
        super().__init__()
        self.spoken = threading.Event()

    def flush(self):
        self.spoken.set()


def test_short_work_says_nothing(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_FIRST_LINE", 600)
    with progress.progress("Playing", 3) as advance:
        advance(3)
    assert capsys.readouterr().err == ""


def test_long_work_says_how_far_it_has_come(monkeypatch):
    monkeypatch.setattr(progress, "_FIRST_LINE", 0.01)
    monkeypatch.setattr(sys, "stderr", heard := Heard())
    with progress.progress("Playing", 2000) as advance:
        advance(1200)
        while "Playing: 1,200 of 2,000 (" not in heard.getvalue():
            assert heard.spoken.wait(60)
            heard.spoken.clear()


LOG = str(sample_log("troll"))


@pytest.mark.parametrize(
    ("words", "slow", "said"),
    [
        (["run", "brawl"], "affray.regression.run.run_script", "Playing: round 1 of at most 100"),
        (["odds", "fighter", "--rank"], "affray.analysis.odds.rank_options", "Ranking"),
        (["odds", "fighter", "--duel"], "affray.analysis.odds.duel_odds", "Working out"),
        (["odds", "fighter"], "affray.analysis.odds.round_odds", "Working out"),
        (["whatif", LOG, "--rule", "passive=1"], "affray.replays.whatif.whatif", "Playing"),
        (["explain", LOG, "--line", "9"], "affray.replays.explain.explain", "Reading"),
        (["extract", LOG], "affray.cli.extract.scenario_of", "Extracting"),
        (["diff", LOG, LOG], "affray.replays.diff.diff", "Comparing"),
        (["replay", LOG, "--json"], "affray.replays.folding.replay", "Reading"),
        (["luck", LOG], "affray.replays.luck.luck", "Weighing: 0 of 1"),
        (["audit", LOG], "affray.cli.audit.audit_all", "Auditing"),
    ],
)
def test_a_command_speaks_while_its_work_goes_on(monkeypatch, words, slow, said):
    heard = Heard()

    def work(*args, **options):
        heard.spoken.clear()
        assert heard.spoken.wait(60)
        raise affray.BadInput("that is long enough")

    monkeypatch.setattr(progress, "_FIRST_LINE", 0.01)
    monkeypatch.setattr(progress, "sys", type("Streams", (), {"stderr": heard}))
    monkeypatch.setattr(slow, work)
    assert "long enough" in CliRunner().invoke(main, words, catch_exceptions=False).stderr
    assert heard.getvalue().splitlines()[-1].startswith(said)
