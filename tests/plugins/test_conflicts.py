"""Other installed packages: rivals for one name, and those that are broken."""

import pytest

TWIN = """
from affray import register
from slugfest import Slugfest

%s
class Twin(Slugfest, frozen=True):
    name = "twin"

def bot(view, request):
    pass
"""
THRICE = """
from affray import BadInput
from affray.engine.bots import find_bot
from affray.engine.kit.registry import find_ruleset

for _ in range(3):
    try:
        print(%s("twin"))
    except BadInput as error:
        print(error)
"""


@pytest.mark.parametrize(
    ("finder", "decorator"), [("find_ruleset", ""), ("find_ruleset", "@register"), ("find_bot", "")]
)
def test_a_name_that_two_packages_offer_is_refused_every_time(site, finder, decorator):
    offers = [("affray.rulesets", "twin", "Twin"), ("affray.bots", "twin", "bot")]
    for package in "plugin_a", "plugin_b":
        site.add(package, TWIN % decorator, *offers)
    said = site.python("-c", THRICE % finder)
    assert said.count("plugin_a and plugin_b each offer it, so keep one") == 3


@pytest.mark.parametrize("content", [b"[console_scripts]\nno equals sign\n", b"[x]\n\xff = y\n"])
def test_an_unrelated_package_may_have_malformed_entry_points(site, content):
    site.add("unrelated", "")
    (site.home / ".site/unrelated-1.dist-info/entry_points.txt").write_bytes(content)
    assert "malformed" not in site.affray("run bout.toml -o again.jsonl")
    assert (site.home / "again.jsonl").read_bytes() == (site.home / "bout.jsonl").read_bytes()


def test_a_plug_in_with_malformed_entry_points_is_named(bare):
    bare.add("plugin_slip", "")
    written = bare.home / ".site/plugin_slip-1.dist-info/entry_points.txt"
    written.write_text("[affray.rulesets]\nslugfest\n")
    assert "plugin_slip has a malformed entry_points.txt" in bare.affray("run bout.toml", status=2)
