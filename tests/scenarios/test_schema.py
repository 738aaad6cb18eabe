import sys
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import affray
from affray.engine.kit.registry import RULESETS
from affray.events import lenient
from affray.scenarios import load_scenario
from affray.scenarios.samples import SAMPLES, sample_path
from affray.scenarios.schema import scenario_schema

FILES = [*map(sample_path, SAMPLES), *sorted(Path(__file__).parents[1].glob("cases/*.toml"))]
ORC = {"id": "orc", "side": "raiders", "hp": 5}
AYLA = {"id": "ayla", "side": "party", "hp": 5}
# It has the tables that no sample or case has.
SCRIPTED = {
    "ruleset": "steps",
    "rules": {"effects": {"dazed": {"attack": -1}}, "styles": {"wild": {"roll": -4, "size": 2}}},
    "combatants": [ORC, AYLA],
    "rounds": [
        {
            "gm": [{"add": {"id": "wolf", "side": "raiders", "hp": 3}}],
            "interrupt": [{"after": ["orc"], "note": "thunder"}],
            "rule": {"orc": [{"target": "ayla", "damage": 1}]},
            "expect": {"combatants": {"orc": {"hp": 5}}},
        }
    ],
}


def read(file):
    return tomllib.loads(file.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def validator():
    Draft202012Validator.check_schema(scenario_schema())
    return Draft202012Validator(scenario_schema())


def test_every_sample_and_case_fits(validator):
    assert len(FILES) > 50
    assert [file.name for file in FILES if not validator.is_valid(read(file))] == []
    validator.validate(SCRIPTED)


@pytest.mark.parametrize(
    "change",
    [
        {"ruleset": "chess"},
        {"revision": 99},
        {"sede": 1},
        {"bot": "genius"},
        {"rules": {"criticals": True}},
        {"rules": {"effects": {"dazed": {"atack": -1}}}},
        {"combatants": [ORC | {"doge": 12}, AYLA]},
        {"combatants": [ORC | {"hp": -1}, AYLA]},
        {"combatants": [{"id": "orc", "side": "raiders"}, AYLA]},
        {"combatants": [ORC | {"weapons": [{"name": "axe"}]}, AYLA]},
        {"rounds": [{"declare": {"orc": {"tragets": ["ayla"]}}}]},
        {"rounds": [{"expect": {"refused": "bad_target"}}]},
        {"expect": {"outcome": "lost"}},
    ],
    ids=str,
)
def test_it_refuses_what_the_reader_does(validator, change):
    with pytest.raises(affray.BadInput):
        load_scenario(SCRIPTED | change)
    assert not validator.is_valid(SCRIPTED | change)


def test_a_combatant_may_carry_another_rulesets_stats(validator):
    scenario = {"ruleset": "greatswords", "combatants": [ORC | {"ac": 12, "dodge": 2}, AYLA]}
    load_scenario(scenario)
    validator.validate(scenario)


def test_a_monster_of_a_bestiary_needs_only_its_side(validator):
    orcs = {"from": "Orc", "side": "raiders", "count": 3}
    validator.validate({"ruleset": "greatswords", "bestiary": "monsters.csv", "combatants": [orcs]})


def test_a_ruleset_of_your_own_is_in_it(monkeypatch):
    class Slugfest(affray.Ruleset, frozen=True):
        name, revision, stats = "slug-fest", 1, {"guard": 10}
        gloves: bool = False

    monkeypatch.setitem(RULESETS, Slugfest.name, {1: Slugfest})
    fits = Draft202012Validator(scenario_schema()).is_valid
    scenario = {
        "ruleset": "slug-fest",
        "rules": {"gloves": True},
        "combatants": [ORC | {"guard": 9}],
    }
    assert fits(scenario)
    assert not fits(scenario | {"ruleset": "steps"})


def tables_in(value, place=()):
    if isinstance(value, dict):
        yield place, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from tables_in(item, (*place, key))


def unknown_keys(errors, place):
    """What the schema says of keys that it does not know at this place, in any of its branches."""
    for error in errors:
        if error.validator == "additionalProperties" and tuple(error.absolute_path) == place:
            yield error.message
        yield from unknown_keys(error.context, place)


def test_it_has_every_key_that_the_reader_takes(monkeypatch):
    """The reader names the keys of each table as it reads it, to `keyed`."""
    keyed, taken = lenient.keyed, []

    def spy(value, known):
        taken.append((value, frozenset(known)))
        return keyed(value, known)

    for name, module in list(sys.modules.items()):
        if name.startswith("affray.") and vars(module).get("keyed") is keyed:
            monkeypatch.setattr(module, "keyed", spy)
    schema, seen = scenario_schema(), set()
    for document, source in (SCRIPTED, SCRIPTED), *((read(file), file) for file in FILES):
        taken.clear()
        load_scenario(source)
        own = {"$ref": f"#/$defs/{document['ruleset'].title()}Scenario", "$defs": schema["$defs"]}
        for place, table in list(tables_in(document)):
            known = next((keys for value, keys in taken if table and value == table), None)
            if known and (document["ruleset"], known) not in seen:
                seen.add((document["ruleset"], known))
                absent = dict.fromkeys({*known, "no_such_key"} - table.keys())
                table |= absent
                said = set(unknown_keys(Draft202012Validator(own).iter_errors(document), place))
                for key in absent:
                    del table[key]
                assert said == {
                    "Additional properties are not allowed ('no_such_key' was unexpected)"
                }, place
    assert len(seen) >= 20
