import re
import subprocess
import sys

import pytest

import affray
from tests import surface

MANUAL = {page.stem: page.read_text(encoding="utf-8") for page in surface.ROOT.glob("docs/*.md")}
REFERENCE = MANUAL["reference"]


def test_nothing_that_was_promised_has_gone():
    assert [promise for promise in surface.promised() if not surface.exists(*promise)] == []


@pytest.mark.parametrize(
    "owner", ["$ affray run", "GET", "error", "affray", "affray.Fight", "affray.diff().a"]
)
def test_a_name_that_has_gone_is_noticed(owner):
    assert not surface.exists(owner, "gone")


def row(first_cell):
    (found,) = re.findall(rf"^\| `{re.escape(first_cell)}[` ].*", REFERENCE, re.MULTILINE)
    return set(re.findall(r"`([^`]+)`", found))


@pytest.mark.parametrize(("module", "names"), surface.names().items())
def test_the_manual_lists_each_name(module, names):
    rows = [line for line in REFERENCE.splitlines() if line.startswith(f"| `{module}` |")]
    assert set(names) <= set(re.findall(r"`(\w+)`", "".join(rows)))


@pytest.mark.parametrize(("command", "flags"), surface.commands().items())
def test_the_manual_lists_each_command_with_exactly_its_flags(command, flags):
    assert {word for word in row(f"affray {command}") if word.startswith("-")} == set(flags)


def test_the_manual_lists_each_route_and_error_code():
    assert [route for route in surface.routes() if f"`{route}`" not in MANUAL["server"]] == []
    assert [code for code in surface.error_codes() if f"`{code}`" not in REFERENCE] == []


def test_every_link_in_the_manual_leads_somewhere():
    for page in [surface.ROOT / "README.md", *surface.ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w\- ]", "", h).lower().replace(" ", "-") for h in headings]
                assert anchor in anchors, f"{page.name} links to {file}#{anchor}"


def test_a_misspelt_name_is_an_attribute_error():
    for module in (affray, affray.events):
        for name in ("Fihgt", "rolled"):
            assert not hasattr(module, name)
    assert dir(affray) == affray.__all__


def test_the_whole_api_loads_no_extra_and_no_terminal_library():
    program = "import sys, affray\nfrom affray import *\nprint(*sys.modules)"
    ran = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    heavy = (
        "click rich starlette uvicorn psycopg cryptography yaml matplotlib dask distributed pytest"
    )
    assert "affray.engine" in ran.stdout.split()
    assert set(heavy.split()) & set(ran.stdout.split()) == set()
