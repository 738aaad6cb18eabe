"""What people type gives the same fight as the manual's spelling."""

import pytest

import affray
from affray.events.documents import parse_document
from affray.scenarios import load_scenario

BOW = {"name": "bow", "damage": "1d6", "range": 60, "ammo": "arrow"}


def scenario(ann=(), **top):
    combatants = [
        {"id": "ann", "side": "party", "hp": 9, "at": [1, 1], **dict(ann)},
        {"id": "orc", "side": "foes", "hp": 9, "at": [2, 1]},
    ]
    return {"ruleset": "classic", "packs": ["basic"], "seed": 1, "combatants": combatants, **top}


def setup(ann=(), **top):
    return load_scenario(scenario(ann, **top)).setup


def weapon(**fields):
    return {"weapons": [{"name": "knife", "damage": "1d4", **fields}]}


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        *(
            ({"saves": {name: 8}}, {"saves": {"death": 8}})
            for name in ("poison", "death ray", "Death/Poison", "D", "vs. Death Ray or Poison")
        ),
        ({"saves": {"Dragon Breath": 8, "all": 9}}, {"saves": {"breath": 8, "any": 9}}),
        ({"saves": {"Rods, Staves or Spells": 8}}, {"saves": {"spells": 8}}),
        ({"saves": {"rod/staff/wand": 8}}, {"saves": {"wands": 8}}),
        ({"saves": {"paralysis/poison": 8}}, {"saves": {"death": 8, "paralysis": 8}}),
        ({"tags": "undead, evil"}, {"tags": ["undead", "evil"]}),
        ({"tags": ["undead, evil", "Elven"]}, {"tags": ["undead", "evil", "elf"]}),
        (weapon(tags="Silvered, blade"), weapon(tags=["silver", "blade"])),
        ({"abilities": "sleep, cure"}, {"abilities": ["sleep", "cure"]}),
        *(
            ({"weapons": [BOW], "items": [item]}, {"weapons": [BOW], "items": {"arrow": 20}})
            for item in ("20 arrows", "20 x Arrow", "Arrows (20)", "arrows x20")
        ),
        ({"speed": "60 ft"}, {"speed": 60}),
        ({"speed": "60’"}, {"speed": 60}),
        (weapon(range="60'"), weapon(range=60)),
        ({"conditions": {"blind": "1 round"}}, {"conditions": {"blind": 1}}),
        ({"abilities": {"sleep": "2/day"}}, {"abilities": {"sleep": 2}}),
        (weapon(damage="2-8"), weapon(damage="2d4")),
        (weapon(damage="2-7"), weapon(damage="1d6+1")),
        (weapon(damage="1-6"), weapon(damage="1d6")),
        (weapon(damage="1d2 + -1"), weapon(damage="1d2-1")),
        ({"at": "1, 2"}, {"at": [1, 2]}),
        ({"at": "(1,2)"}, {"at": [1, 2]}),
    ],
)
def test_a_combatant(typed, clean):
    assert setup(typed).roster == setup(clean).roster


def test_an_ability():
    def zap(feet, uses, rounds, damage, tag):
        does = [{"effect": "blind", "rounds": rounds}, {"damage": damage}]
        ability = {"range": feet, "area": {"burst": feet}, "uses": uses, "if": {"tag": tag}}
        return setup(abilities={"zap": ability | {"does": does}}).rules

    typed = zap("20 feet", "2 per day", "2d4 rounds", "2-8", "orc, elf")
    assert typed == zap(20, 2, "2d4", "2d4", ["orc", "elf"])


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"saves": {"deaht": 8}}, "saves.*did you mean 'death'"),
        ({"saves": {"poison": 8, "death": 9}}, "both the save 'death'"),
        ({"speed": "60 rounds"}, "speed.*whole number"),
        ({"conditions": {"blind": "1 turn"}}, "blind.*whole number"),
        (weapon(damage="6-1"), "does not rise"),
        ({"weapons": [BOW], "items": "5000 arrows"}, "limit is 1,000"),
    ],
)
def test_what_is_unclear_is_refused(typed, message):
    with pytest.raises(affray.BadInput, match=message):
        setup(typed)


def test_a_tables_own_words_stay():
    sting = {"save": {"kind": "poison"}, "if": {"tag": "elven"}, "does": [{"damage": 1}]}
    own = {"saves": {"poison": 8, "death": 9, "fear": 7}, "tags": "elven", "items": "10 ft pole"}
    ann, _ = setup(own, abilities={"sting": sting}).roster
    assert (ann.saves, ann.tags, ann.items) == (own["saves"], ("elven",), ("10 ft pole",))
    ann, _ = setup({"saves": {"death": 9}}, abilities={"sting": sting}).roster
    assert ann.saves["poison"] == 9


def test_a_scenario_that_pins_its_revision_plays_as_it_did():
    ann = {"saves": {"deaht": 8}, "tags": ["silvered"]}
    rules, (ann, _) = setup(ann, revision=1, ground={"rows": " ...\n...\n  ..."})
    assert (ann.saves, ann.tags) == ({"deaht": 8}, ("silvered",))
    assert rules.ground.rows == ("...",) * 3


def test_a_gms_items_are_logged_in_the_fights_words():
    fight = affray.Fight.start(scenario({"weapons": [BOW]}))
    act, *_ = fight.gm(give="20 Arrows", target="ann")
    fight.gm(take="Arrows", count=3, target="ann")
    assert (act.give, act.count) == ("arrow", 20)
    assert fight.state.combatants["ann"].items == ("arrow",) * 17
    with pytest.raises(affray.Refused, match="limit"):
        fight.gm(give="2000 arrows", target="ann")
    assert affray.audit(fight.lines).sound


@pytest.mark.parametrize(
    "rows",
    [
        "  ###\n###.#\n#...#\n#####",
        "\n      ###\n    ###.#\n    #...#\n    #####\n  ",
        ["    # # #", "# # # . #", "# . . . #", "# # # # #"],
        "\t\t#\t#\t#\n#\t#\t#\t.\t#\n#\t.\t.\t.\t#\n#\t#\t#\t#\t#",
        "  #\n   .\n ...\n#",
    ],
)
def test_spaces_in_a_map_are_gaps_or_rock(rows):
    found = setup(ground={"rows": rows}).rules.ground.rows
    assert [row.ljust(5, "#") for row in found] == ["#####", "###.#", "#...#", "#####"]


def test_a_map_whose_floor_is_spaces_is_refused():
    with pytest.raises(affray.BadInput, match="mark the floor"):
        setup(ground={"rows": "####\n#  #\n####"})


def test_a_blank_title():
    assert load_scenario(scenario(**parse_document("meta:\n  title:\n", "yaml"))).meta == {}


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("ruleset\xa0= 'classic'", "toml"),
        ('{"ruleset":\xa0"classic"}', "json"),
        ("ruleset:\xa0classic\nseed: 1", "yaml"),
        ("seed: 1\nruleset:\xa0classic\n", "yaml"),
        ("combatants:\n  - id:\xa0ann\n", "yaml"),
        ("combatants: [{id:\xa0ann, hp: 1}]", "yaml"),
    ],
)
def test_a_no_break_space_after_a_key_is_named(text, kind):
    with pytest.raises(affray.BadInput, match="no-break space"):
        parse_document(text, kind)
