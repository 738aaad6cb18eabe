"""What `replay_page` takes and refuses. No browser is needed."""

import re

import pytest

from affray import BadInput, Fight
from affray.replays.page import content, replay_page
from affray.replays.page.comparing import SentPage
from affray.scenarios.samples import sample_log, sample_path
from tests.logs import bodies, rehash

TROLL = sample_log("troll")
LINES = TROLL.read_bytes().splitlines(keepends=True)


def test_lines_give_the_same_page_however_they_come():
    page = replay_page(LINES)
    assert replay_page(iter(LINES)) == page
    assert content.content_of([line.rstrip() for line in LINES]).restored == TROLL.read_bytes()


def test_a_page_names_its_file_but_not_the_folder():
    page = replay_page(TROLL)
    assert '"name":"troll.jsonl"' in page
    assert TROLL.parent.name not in page


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (sample_path("troll"), "troll.toml: this is not a log"),
        (TROLL.with_name("absent.jsonl"), "absent.jsonl"),
        (TROLL.parent, "folder"),
        ([], "this is empty"),
        (["text"], "its lines in bytes"),
        (None, "its lines in bytes"),
        (rehash([re.sub(rb'"format":\d+', b'"format":99', bodies(LINES)[0])]), "upgrade Affray"),
    ],
)
def test_what_is_no_usable_log_is_refused(source, problem):
    with pytest.raises(BadInput, match=problem):
        replay_page(source)


@pytest.mark.parametrize("source", [TROLL, LINES])
def test_a_log_too_large_for_a_page_is_refused(source, monkeypatch):
    monkeypatch.setattr("affray.replays.page.lines.MAX_PAGE_LOG_BYTES", TROLL.stat().st_size - 1)
    with pytest.raises(BadInput, match="a page holds a log of up to"):
        replay_page(source)


def test_the_page_of_a_fight_that_goes_on_keeps_its_secrets_unless_it_is_the_gm_s():
    roster = [{"id": "ayla", "side": "party", "hp": 5}, {"id": "ogre", "side": "foes", "hp": 731}]
    lines = Fight.start({"ruleset": "classic", "hidden": ["foes"], "combatants": roster}).lines
    logs = [SentPage(replay_page(lines, side=side)).log for side in (None, "party", "gm")]
    assert [b'"hp":731' in log for log in logs] == [False, False, True]
