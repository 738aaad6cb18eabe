"""Each kind of deed has its words, and its worth to a bot."""

import pytest

import affray
from affray.engine.abilities.deeds import kind_of
from affray.engine.abilities.kinds import Prospect
from affray.events.abilities import Deed


@pytest.mark.parametrize(
    ("deed", "words", "harm"),
    [
        (Deed(damage="2d4", kind=("fire",)), "2d4 fire damage to orc", 5),
        (Deed(damage="speed"), "speed damage to orc", 7),
        (Deed(slay=True), "the slaying of orc", 7),
        (Deed(heal=9), "9 hp of healing for orc", -3),
        (Deed(effect="stun", rounds=2), "stun on orc for 2 rounds", 3),
        (Deed(effect="disarm"), "disarm on orc", 2),
        (Deed(lift="grapple"), "an end to grapple on orc", -1),
        (Deed(drain="ac", by=2), "a drain of 2 from orc's AC", 2),
        (Deed(prevent="all"), "nothing for orc", 0),
    ],
)
def test_its_words_and_its_harm_to_one_with_7_of_10_hit_points(deed, words, harm):
    combatants = [
        {"id": "ayla", "side": "party", "hp": 9},
        {"id": "orc", "side": "foes", "hp": 7, "max_hp": 10, "conditions": {"grapple": 1}},
    ]
    rules = {"effects": {"grapple": {"attack": 0, "defense": 0, "immobile": True}}}
    scenario = {"ruleset": "classic", "rules": rules, "combatants": combatants}
    state = affray.Fight.start(scenario, seed=1).state
    kind = kind_of(deed)
    assert kind.words(deed, "orc") == words
    assert kind.harm(deed, Prospect(state, *state.combatants.values(), ordered=True)) == harm
