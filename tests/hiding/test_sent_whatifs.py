"""A what-if that is sent without `meta` does not get it back from its parent."""

from click.testing import CliRunner

import affray
from affray.cli import main
from affray.replays.posts import for_sending
from affray.replays.whatif import compare
from tests.hiding.ambushes import cave, clash


def test_a_comparison_with_the_parent_quotes_no_meta(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fight = clash(affray.Fight.start(cave("classic", {"meta": {"plot": "a spy"}}), seed=1))
    fight.gm(end=True)
    fight.save("log.jsonl")
    CliRunner().invoke(
        main, ["whatif", "log.jsonl", "-o", "branch.jsonl", "--stat", "ayla", "hp=5"]
    )
    sent = for_sending("branch.jsonl", None)
    assert compare(sent, "log.jsonl").changes == ("ayla has hp = 5 (was 900)",)
