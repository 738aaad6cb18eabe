"""docs/basic.md is made from the pack. `python -m tests.docs.test_basic_page` writes it again."""

import re
import textwrap
from pathlib import Path

from affray.scenarios import packs

PAGE = Path(__file__).parents[2] / "docs" / "basic.md"
HEAD = """# The pack `basic`

Name it as `packs = ["basic"]`. A turn is 60 rounds, and a spell has one use unless a sheet gives
more. Words in code type are tags, conditions or figures that an entry reads. Its
[source](../affray/scenarios/packs/basic.toml) shows each in [the vocabulary](abilities.md).
"""


def page():
    pack, lines = packs.shipped_pack("basic"), [HEAD.rstrip()]
    source = Path(packs.__file__).with_name("basic.toml").read_text(encoding="utf-8")
    # The abilities after this heading go on no sheet.
    for_sheets = source[: source.index("# What conditions and zones give")]
    for heading, name in re.findall(r"\n\n# (.+)\n|\[abilities\.(\w+)\]", for_sheets):
        if heading:
            lines.append(f"\n## {heading}\n\n| ability | |\n|---|---|")
        else:
            lines.append(f"| `{name}` | {pack['abilities'][name]['about']} |")
    effects = ", ".join(f"`{name}`" for name in pack["effects"])
    lines.append("\n## Conditions and zones\n")
    lines.append(textwrap.fill(f"The source says what each of these does: {effects}.", 100))
    return "\n".join(lines) + "\n"


def test_the_page_says_what_the_pack_does():
    assert PAGE.read_text(encoding="utf-8") == page()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
