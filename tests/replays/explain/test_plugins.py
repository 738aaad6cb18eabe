"""A ruleset with no Teller is told and explained, and the same whether it is installed or not."""

import json
import re
from contextlib import nullcontext

import pytest

import affray
from affray.cli.telling import tell
from affray.replays.explain import explain, explanations
from tests.logs import forged, lines_of
from tests.replays.plugin import Housebound, Tavern, brawl, installed
from tests.scripts import case, duel, log_of

with installed(Tavern):
    LOG = brawl()


@pytest.fixture(params=["installed", "missing"])
def either_way(request):
    with installed(Tavern) if request.param == "installed" else nullcontext():
        yield


def rows(log, kind, nth=-1, **fields):
    found = explain(log, lines_of(log, kind, **fields)[nth])
    return [reason.text for reason in found.reasons if not reason.text.startswith("Of ")]


def test_its_story(either_way, capsys):
    tell(LOG)
    assert re.findall(r"^ +\d+  (.+)", capsys.readouterr().out, re.MULTILINE) == [
        "hero takes the action “drink”.",
        "troll attacks hero (stance: low).",
        "hero rolls 3 on d4 for swig.",
        "hero gets 3 hp of healing from ale, and has 93.",
        "troll rolls 12 for punch against hero, against guard 12: a success.",
        "hero rolls 1 on d6 for duck against troll.",
        "troll rolls (3 + 4) × 10 = 70 on 2d6x10 for heft against hero.",
        "troll roars 3 times.",
        "hero takes 70 damage from troll's punch, leaving 23 hp.",
        "troll takes 2 damage from poison, leaving 28 hp.",
        "hero attacks troll.",
        "troll holds.",
        "hero rolls 9 for punch against troll, against guard 10: a failure.",
        "troll takes 2 damage from poison, leaving 26 hp.",
    ]


def test_a_blow_is_traced_to_the_rolls_and_facts_before_it(either_way):
    assert rows(LOG, "damaged", cause="punch") == [
        "troll attacks hero (stance: low).",
        "troll rolls d20 for punch against hero: 12, entered at the table.",
        "12, against guard 12: a success.",
        "hero rolls d6 for duck against troll: 1, entered at the table.",
        "troll rolls 2d6x10 for heft against hero: 3 and 4, entered at the table.",
        "= (3 + 4) × 10",
        "= 70",
        "troll roars 3 times.",
        "hero takes 70 damage from troll's punch, leaving 23 hp.",
        "Lines 5, 13, 16, 19 and 20 led up to this. The log does not name its exact causes.",
    ]
    assert rows(LOG, "rolled", 0, purpose="punch") == rows(LOG, "damaged", cause="punch")


def test_a_roll_against_nobody_goes_with_its_own_outcome_and_no_other(either_way):
    assert rows(LOG, "healed") == [
        "hero takes the action “drink”.",
        "hero rolls d4 for swig: 3, entered at the table.",
        "hero gets 3 hp of healing from ale, and has 93.",
        "Lines 4 and 9 led up to this. The log does not name its exact causes.",
    ]
    assert rows(LOG, "damaged") == ["troll takes 2 damage from poison, leaving 26 hp."]


def test_its_help_and_titles_are_used_where_it_is_installed_and_no_other_rulesets_are():
    line = lines_of(LOG, "healed")[0]
    assert "S1" in explain(LOG, line).rules
    with installed(Tavern):
        found = explain(LOG, line)
    assert "S1 Swigs (tavern rule)" in found.rules
    assert "Of drink: “Regain a d4.”" in [reason.text for reason in found.reasons]


def test_a_missing_subclass_is_explained_as_its_base_is():
    scenario = affray.load_scenario(case("g10-interpose"))
    log = log_of(scenario)
    with installed(Housebound):
        renamed = forged(log, 1, ruleset="housebound")
        assert affray.audit(renamed).sound
    assert explanations(renamed)[1:] == explanations(log)[1:]


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def test_its_page_says_that_it_could_not_be_audited():
    page = affray.replay_page(LOG)
    data = data_of(page)
    assert "verdict: not audited: the ruleset &#x27;tavern&#x27; is not installed" in page
    assert (data["audit"]["audited"], len(data["lines"])) == (False, len(LOG))
    with installed(Tavern):
        assert data_of(affray.replay_page(LOG))["audit"]["audited"]


def test_a_broken_chain_shows_on_its_page_all_the_same():
    line = lines_of(LOG, "healed")[0]
    broken = [*LOG[: line - 1], LOG[line - 1].replace(b'"hp":93', b'"hp":99'), *LOG[line:]]
    audit = data_of(affray.replay_page(broken))["audit"]
    assert (audit["sound"], audit["line"]) == (False, line)


def classic(dice, ayla=(), **more):
    declare = {"ayla": {"targets": "orc"}, "orc": {"targets": "ayla"}}
    return log_of(duel({"declare": declare, "dice": dice}, ayla=ayla, ruleset="classic", **more))


def test_classic_hits_and_misses(capsys):
    log = classic({"ayla": [6, 14, 5], "orc": [1, 13]})
    tell(log)
    story = capsys.readouterr().out
    assert "Ayla rolls 14 + 3 CR = 17 to attack Orc, against AC 14: a hit." in story
    assert "Orc rolls 13 + 1 CR = 14 to attack Ayla, against AC 15: a miss." in story
    assert "K2 To hit (classic rule)" in explain(log, lines_of(log, "damaged")[0]).rules


def test_a_natural_roll_that_goes_against_the_figures_says_so():
    log = classic({"ayla": [6, 1], "orc": [1, 20, 2]}, ayla={"cr": 19, "ac": 30})
    assert "20, against AC 14: a miss, on a natural 1." in rows(log, "rolled", 0, purpose="attack")
    assert "21, against AC 30: a hit, on a natural 20." in rows(log, "damaged")


def test_blows_that_land_together_are_each_traced_to_their_own_rolls():
    claws = {"weapons": [{"name": "claws", "damage": ["d4", "d4", "d6"]}]}
    log = classic({"ayla": [3, 15, 2, 4, 16, 5], "orc": [3, 2]}, ayla=claws)
    for nth, (attack, damage) in enumerate([(15, 2), (16, 5)]):
        faces = re.findall(r": (\d+), entered", "\n".join(rows(log, "damaged", nth)))
        assert faces == [str(attack), str(damage)]
