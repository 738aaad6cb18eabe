"""The console examples in the README and the manual are run, and print what they show.

A page's blocks run in order, in one empty folder, each `$ ` line in a shell of its own.

- A command exits with 0, unless it ends with a comment such as `# exit status 1`.
- What stands under a command is its whole output, but for spacing. `…` stands for any text. Where
  no output is shown, none is checked.
- `<!-- file: NAME -->` before any fenced block writes that block to NAME.
- `<!-- append: NAME -->` adds it to the end of NAME, after two blank lines.
- `pip install FOLDER` installs with no network, and for that page alone.
- `<!-- not run: WHY -->` before a console block skips it.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.needs import need

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"^(?:<!-- (?P<marker>file|append|not run): (?P<about>[^\n]+) -->\n+)?"
    r"```(?P<kind>\w*)\n(?P<body>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n?", re.MULTILINE)


def examples(block):
    """Each command, with the output shown under it."""
    before, *parts = COMMAND.split(block)
    assert not before.strip(), f"a console block begins with a `$ ` line:\n{block}"
    return list(zip(parts[::2], parts[1::2], strict=True))


def is_shown(shown, printed):
    first, *rest = (" ".join(part.split()) for part in shown.split("…"))
    text = " ".join(printed.split())
    if not rest:
        return text == first
    *middle, last = rest
    at = len(first)
    for part in middle:
        if (at := text.find(part, at)) < 0:
            return False
        at += len(part)
    return text.startswith(first) and text[at:].endswith(last)


def write_file(block, folder):
    if block["marker"] in ("file", "append"):
        path = folder / block["about"]
        before = f"{path.read_text(encoding='utf-8')}\n\n" if block["marker"] == "append" else ""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(before + block["body"], encoding="utf-8")


def installing_in(site):
    """Variables with which pip installs there, offline, and Python finds what it has installed."""
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    on = ["NO_INDEX", "NO_DEPS", "NO_CACHE_DIR", "UPGRADE", "DISABLE_PIP_VERSION_CHECK"]
    pip = {f"PIP_{name}": "1" for name in on} | {"PIP_NO_BUILD_ISOLATION": "0"}  # 0 turns it off
    return pip | {"PIP_TARGET": str(site), "PYTHONPATH": path}


def run_page(text, folder):
    """Returns how many commands it ran."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
    env |= installing_in(folder / ".site")
    for forcing in ("FORCE_COLOR", "TTY_COMPATIBLE", "PYTEST_ADDOPTS"):
        env.pop(forcing, None)
    ran = 0
    for block in BLOCK.finditer(text):
        write_file(block, folder)
        if block["kind"] == "console" and not block["marker"]:
            for command, shown in examples(block["body"]):
                done = subprocess.run(
                    ["bash", "-c", command],
                    cwd=folder,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    encoding="utf-8",
                    timeout=300,
                )
                status = re.search(r"# exit status (\d+)\s*$", command)
                story = f"$ {command}\nexited with {done.returncode}, and printed:\n{done.stdout}"
                assert done.returncode == (int(status[1]) if status else 0), story
                assert not shown.strip() or is_shown(shown, done.stdout), (
                    f"{story}\nbut the page shows:\n{shown}"
                )
                ran += 1
    return ran


@pytest.fixture
def bash():
    need(shutil.which("bash"), "bash")


@pytest.mark.usefixtures("bash")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```console" in page.read_text(encoding="utf-8")],
    ids=lambda page: page.stem,
)
def test_a_page_prints_what_it_shows(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    found = [block for block in BLOCK.finditer(text) if block["kind"] == "console"]
    assert len(found) == text.count("```console"), "a console block is indented or left open"
    run_page(text, tmp_path)


@pytest.mark.parametrize(
    ("shown", "matches"),
    [
        ("one\ntwo   three", True),
        ("one\n…", True),
        ("…\nthree", True),
        ("o…two…", True),
        ("one", False),
        ("two\n…", False),
        ("…three…one…", False),
        ("one two three…three", False),
    ],
)
def test_only_an_ellipsis_leaves_anything_out(shown, matches):
    assert is_shown(shown, "one\n\n  two three\n") is matches


@pytest.mark.usefixtures("bash")
@pytest.mark.parametrize("block", ["$ false", "$ true  # exit status 1", "$ echo one\ntwo"])
def test_a_wrong_example_fails(block, tmp_path):
    with pytest.raises(AssertionError, match="exited with"):
        run_page(f"```console\n{block}\n```\n", tmp_path)


@pytest.mark.usefixtures("bash")
def test_the_markers(tmp_path):
    page = (
        "<!-- file: in/a.txt -->\n```text\nhello\n```\n"
        "<!-- not run: it would fail -->\n```console\n$ false\n```\n"
        "```console\n$ cat \\\n  in/a.txt\nhello\n$ false  # exit status 1\n```\n"
    )
    assert run_page(page, tmp_path) == 2
