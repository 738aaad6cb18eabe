import pytest

import affray
from affray.replays.samples import SAMPLES, sample_log, sample_path
from affray.replays.script import play_script


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_plays_to_the_bytes_of_its_shipped_log(name):
    scenario = affray.load_scenario(sample_path(name))
    fight = play_script(scenario)
    affray.play_out(fight, scenario.casting())
    assert b"".join(fight.lines) == sample_log(name).read_bytes()
    assert fight.state.outcome == "won"
