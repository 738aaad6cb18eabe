"""The Python sessions in the README and the manual are run, a page at a time, as doctests."""

import doctest

import pytest

from tests.docs.test_console import BLOCK, PAGES, write_file
from tests.plugins.packages import own_rulesets


@own_rulesets()
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```pycon" in page.read_text(encoding="utf-8")],
    ids=lambda page: page.stem,
)
def test_a_page_prints_what_it_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    sessions = []
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        write_file(block, tmp_path)
        if block["kind"] == "pycon":
            sessions.append(block["body"])
    test = doctest.DocTestParser().get_doctest("\n".join(sessions), {}, page.name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(test)
    assert attempted
    assert not failed
