"""A ruleset with `play(table, pause)`. Release 1.0.0 made the log, with the example it had."""

import re
from pathlib import Path

import pytest

import affray
from tests.plugins.packages import Site, own_rulesets

LOG = Path(__file__).with_name("slugfest-1.0.0.jsonl")
OLD = """
import affray

class Slugfest(affray.Ruleset, frozen=True):
    name, revision, stats = "slugfest", 1, {"guard": 10}

    def play(self, table, pause):
        yield table.enter("resolve")
"""


@pytest.mark.parametrize("source", [OLD, "from affray.engine import Blame" + OLD])
def test_it_points_to_the_changelog_and_its_logs_are_still_told(source, tmp_path):
    site = Site(tmp_path)
    site.add("plugin_old", source, ("affray.rulesets", "slugfest", "Slugfest"))
    assert "changelog" in site.affray(f"audit {LOG}", status=2)
    assert "Victory for" in site.affray(f"replay {LOG}")


def test_options_that_are_only_named_point_there_too():
    class Old(affray.Ruleset, frozen=True):
        name, revision, options = "old", 1, ("force",)

    with pytest.raises(affray.BadInput, match=r"`declares`.*changelog"):
        affray.register(Old)


def test_the_changelogs_port_audits_its_logs():
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    (port,) = [
        code for code in re.findall("```python\n(.*?)```", changelog, re.S) if "Slug" in code
    ]
    with own_rulesets():
        exec(port, {"__name__": "slugfest"})
        report = affray.audit(LOG)
    assert (report.sound, report.complete) == (True, True)
