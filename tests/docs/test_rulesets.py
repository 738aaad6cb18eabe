"""The page on rulesets builds the example package, and names the whole public kit."""

import affray.engine
from tests.docs.test_console import BLOCK, ROOT, write_file
from tests.plugins.packages import EXAMPLE

PAGE = (ROOT / "docs" / "rulesets.md").read_text(encoding="utf-8")


def test_its_steps_end_in_the_example(tmp_path):
    for block in BLOCK.finditer(PAGE):
        write_file(block, tmp_path)
    for name in "pyproject.toml", "slugfest.py":
        built, shipped = (folder / name for folder in (tmp_path / "slugfest", EXAMPLE))
        assert built.read_text(encoding="utf-8") == shipped.read_text(encoding="utf-8")


def test_it_names_all_of_the_kit():
    assert [name for name in affray.engine.__all__ if f"`{name}" not in PAGE] == []
