import pytest

import affray
from affray.scenarios.samples import SAMPLES, sample_log, sample_path
from tests.scripts import play_script


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_plays_to_the_bytes_of_its_shipped_log(name):
    scenario = affray.load_scenario(sample_path(name))
    fight = play_script(scenario)
    affray.play_out(fight, scenario.casting())
    assert b"".join(fight.lines) == sample_log(name).read_bytes()
    assert fight.state.outcome == "won"


def test_python_takes_a_samples_name_unless_a_file_has_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert affray.load_scenario("troll") == affray.load_scenario(sample_path("troll"))
    assert affray.duel_odds("fighter") == affray.duel_odds(sample_path("fighter"))
    with pytest.raises(affray.BadInput, match="did you mean 'troll'"):
        affray.run("trol")
    (tmp_path / "troll").write_bytes(sample_path("fighter").read_bytes())
    assert affray.load_scenario("troll").ruleset == "greatswords"
