import pytest

from affray import BadInput
from affray.bestiary import limits, parse_bestiary, read_bestiary

LINE = "Rat: AC 12; HD 1; D 1d3\n"
ENTRY = '{"name": "Rat", "ac": 12, "hd": 1, "damage": "1d3"}'
FORMS = {
    "lines": lambda count: LINE * count,
    "pages": lambda count: "# Rat\nAC: 12\nHD: 1\nDamage: 1d3\n\n" * count,
    "CSV": lambda count: "Name,AC,HD,Damage\n" + "Rat,12,1,1d3\n" * count,
    "JSON": lambda count: f"[{','.join([ENTRY] * count)}]",
    "JSON Lines": lambda count: f"{ENTRY}\n" * count,
}


@pytest.mark.parametrize("form", FORMS)
def test_stat_blocks_are_limited_in_every_form(monkeypatch, form):
    monkeypatch.setattr(limits, "MAX_BLOCKS", 3)
    assert len(parse_bestiary(FORMS[form](3)).rows) == 3
    with pytest.raises(BadInput, match="limit of 3 stat blocks"):
        parse_bestiary(FORMS[form](4))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LINE + "\n" * 100_000, "100,000 lines"),
        (LINE + "," * 1_000_000, "1,000,000 cells"),
        ("[" + "{}," * 500_000 + "{}]", "1,000,000 cells"),
    ],
    ids=["lines", "cells", "objects"],
)
def test_lines_and_cells_are_limited(text, words):
    with pytest.raises(BadInput, match=words):
        parse_bestiary(text)


@pytest.mark.parametrize("limit", ["MAX_BLOCKS", "MAX_LINES"])
def test_the_pages_of_a_folder_count_together(monkeypatch, tmp_path, limit):
    monkeypatch.setattr(limits, limit, 3)
    for name in "ab":
        (tmp_path / f"{name}.md").write_text(LINE * 2)
    with pytest.raises(BadInput, match="limit of 3"):
        read_bestiary(tmp_path)
