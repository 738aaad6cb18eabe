"""`npm run check` lints every script but the older ones, and tsc checks only those that ask."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_every_script_that_is_linted_is_type_checked_too():
    config = (ROOT / "biome.jsonc").read_text(encoding="utf-8")
    older = {
        ROOT / folder / f"{name}.js"
        for folder, names in re.findall(r'"!(.+)/\{(.+)\}\.js"', config)
        for name in names.split(",")
    }
    folders = ["affray/server/static", "replays", "verify"]
    scripts = {path for folder in folders for path in (ROOT / folder).rglob("*.js")}
    checked = {path for path in scripts if path.read_bytes().startswith(b"// @ts-check")}
    assert scripts - checked == older
