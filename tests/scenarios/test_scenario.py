"""Scenarios as people save and type them, and as they get them wrong."""

import json
import re
import tomllib
from pathlib import Path

import pytest
import yaml

import affray
from affray.scenarios.spelling import referred
from tests.scripts import duel, play_script

CLEAN = """\
ruleset = "greatswords"
seed = 7
rules.criticals = true

[[combatants]]
id = "ayla"
name = "Åyla 鬼"
side = "party"
hp = 12
ac = 14
cr = 3
weapons = [{ name = "sword", damage = "1d8" }, { name = "mace", damage = "1d6+1" }]

[[combatants]]
id = "goblin"
count = 2
side = "raiders"
hp = 4
weapons = [{ name = "knife", damage = 4 }]

[[rounds]]
gm = [{ set = { ac = 15 }, target = "ayla" }]
declare.ayla = { targets = ["goblin-1", "goblin-2"], on_critical = "disarm" }
declare.goblin-1 = { action = "attack", targets = ["ayla"], weapon = "knife" }
dice = { ayla = [15, 4], goblin-1 = [17] }
"""
DATA = tomllib.loads(CLEAN)
TEXTS = {
    "toml": CLEAN,
    "json": json.dumps(DATA, indent=1, ensure_ascii=False),
    "yaml": yaml.safe_dump(DATA, allow_unicode=True),
}
LOG = play_script(affray.load_scenario(DATA)).lines


@pytest.fixture
def play(tmp_path):
    def play(content, name="fight.toml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return affray.run(tmp_path / name).fight

    return play


def edited(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new, 1)


def test_the_clean_file():
    # 15 + 3 - 2 is 6 over AC 10, and 4 + 3 - 2 is under it. 17 is 2 over the AC that the GM set.
    everyone = affray.replay(LOG).result()["combatants"]
    assert {who: one["hp"] for who, one in everyone.items()} == {
        "ayla": 10,
        "goblin-1": 0,
        "goblin-2": 4,
    }


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize(
    "save",
    [
        pytest.param(str.encode, id="plain"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="BOM"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-16"), id="UTF-16"),
        pytest.param(lambda text: text.encode("utf-16-be"), id="UTF-16 with no BOM"),
        pytest.param(lambda text: ("\n" + text.replace("\n", "\n  \n")).encode(), id="blank lines"),
        pytest.param(lambda text: f"```text\n{text}\n```\n".encode(), id="fenced"),
    ],
)
def test_however_it_was_saved(play, kind, save):
    assert play(save(TEXTS[kind]), f"fight.{kind}").lines == LOG
    assert play(save(TEXTS[kind]), "fight.txt").lines == LOG


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('ruleset = "greatswords"', '" RuleSet" = " GreatSwords "'),
        ("seed = 7", 'seed = "7"'),
        ("seed = 7", "seed = 7.0"),
        ("rules.criticals = true", 'RULES.Criticals = "Yes"'),
        ("hp = 12", 'HP = 12\n"Max HP" = "12"'),
        ("ac = 14", '"ac " = "14"'),
        ("cr = 3", 'cr = "+3"'),
        ("cr = 3", 'Class = " Fighter"\nlevel = "3"'),
        ("cr = 3", "hit_dice = 3.5"),
        ('"1d8"', '"1D8"'),
        ('"1d8"', '"d8"'),
        ('"1d6+1"', '"1d6 + 1"'),
        ('[{ name = "knife", damage = 4 }]', '{ Name = "knife", damage = "4" }'),
        ("count = 2", 'count = "2"'),
        ('[{ set = { ac = 15 }, target = "ayla" }]', '{ Set = { AC = "15" }, target = " AYLA" }'),
        ("declare.ayla", 'declare." Ayla"'),
        ('["goblin-1", "goblin-2"]', '["Goblin-1", " goblin - 2"]'),
        ('"disarm"', '" Disarm"'),
        (
            '"attack", targets = ["ayla"], weapon = "knife"',
            '"ATTACK", targets = "Ayla", weapon = "Knife"',
        ),
        ("ayla = [15, 4], goblin-1 = [17]", 'AYLA = ["15", "+4"], Goblin-1 = 17'),
    ],
)
def test_however_it_was_typed(play, old, new):
    assert play(edited(old, new)).lines == LOG


@pytest.mark.parametrize("who", ["Айла", "阿依拉", "عائلة", "🗡", " Ayla "])
def test_an_id_in_any_script_is_kept_as_written(play, who):
    text = json.dumps(DATA).replace('"ayla"', json.dumps(who))
    assert play(text, "fight.json").result()["combatants"][who]["hp"] == 10


def test_a_loose_reference_must_fit_one_id_alone():
    assert referred("ORC", ["orc", "ayla"]) == "orc"
    assert referred("ORC", ["orc", "Orc"]) == "ORC"
    assert referred("Orc", ["orc", "Orc"]) == "Orc"


def test_sides_that_differ_in_case_are_one():
    scenario = duel()
    scenario["combatants"].append({"id": "wolf", "side": " FOES", "hp": 3})
    assert affray.load_scenario(scenario).combatants[2].side == "foes"


@pytest.mark.parametrize(
    ("old", "new", "place", "mend"),
    [
        ("ruleset", "rulset", "", "did you mean 'ruleset'?"),
        ('ruleset = "greatswords"', "", "", "'ruleset' is missing; add it"),
        ('"greatswords"', '"greatsword"', "ruleset", "did you mean 'greatswords'?"),
        ("seed = 7", "revision = 99", "revision", "upgrade Affray"),
        ("criticals", "critical", "rules", "did you mean 'criticals'?"),
        ("hp = 12", "hpp = 12", "combatants.ayla", "did you mean 'hp'?"),
        ("hp = 12", "hp = 0", "combatants.ayla.hp", "give from 1 to"),
        ("hp = 12", "hp = 12.5", "combatants.ayla.hp", "a whole number"),
        ("hp = 12", "hp = 12\nhp = 3", "line 10", "keep one"),
        ("hp = 12", "hp = 12\nHP = 3", "combatants.ayla", "keep one"),
        ("hp = 12", "hp =\xa012", "line 9", "no-break space"),
        ("hp = 12", 'hp = 12\nbot = "randum"', "combatants.ayla.bot", "did you mean 'random'?"),
        ('id = "ayla"', 'id = "goblin-2"', "combatants", "'goblin-2' is given twice; rename one"),
        ('"party"', '"Raiders"', "combatants", "at least two sides"),
        ('"1d8"', '"1d"', "combatants.ayla.weapons.1.damage", "like 1d8"),
        ('"1d8"', '"1d8", reach = 0', "combatants.ayla.weapons.1.reach", "give 5 or more"),
        ('"1d8"', '"1d8", range = 0', "combatants.ayla.weapons.1.range", "give 5 or more"),
        ("ac = 15", "ac = 15, AC = 3", "rounds.1.gm.1.set", "keep one"),
        ('target = "ayla"', 'target = "alya"', "rounds.1.gm.1", "did you mean 'ayla'?"),
        ('[{ set = { ac = 15 }, target = "ayla" }]', "0", "rounds.1.gm.1", "a table"),
        ("declare.ayla", "declare.alya", "rounds.1.declare.alya", "did you mean 'ayla'?"),
        ('["ayla"]', '["alya"]', "rounds.1.declare.goblin-1", "did you mean 'ayla'?"),
        ('"attack"', '"atack"', "rounds.1.declare.goblin-1", "did you mean 'attack'?"),
        ("dice =", "declare.AYLA = {}\ndice =", "rounds.1.declare", "keep one"),
        ("[15, 4]", "[15]", "rounds.1.dice.ayla", "against goblin-2; add one"),
        ("[15, 4]", "[15, 4, 3]", "rounds.1.dice.ayla", "left over"),
        ("[15, 4]", "[21, 4]", "rounds.1.dice.ayla", "from 1 to 20"),
        # Limits
        ("count = 2", "count = 10_001", "combatants.goblin.count", "to 10,000"),
        ("count = 2", "count = 10_000", "combatants.goblin", "the limit is 10,000"),
        ("criticals = true", "max_rounds = 20_001", "rules.max_rounds", "to 20,000"),
        ("hp = 12", "hp = 12\nspeed = 1_001", "combatants.ayla.speed", "to 1,000"),
        ("ac = 14", "ac = 1_000_001", "combatants.ayla.ac", "to 1,000,000"),
        ('"1d8"', '"101d8"', "combatants.ayla.weapons.1.damage", "to 100 dice"),
        ('"1d8"', '"1d10001"', "combatants.ayla.weapons.1.damage", "to 10,000 faces"),
        ("Åyla 鬼", "x" * 201, "combatants.ayla.name", "the limit is 200"),
        ("seed = 7", "seed = " + "[" * 2000 + "]" * 2000, "", "32"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_names_the_file_the_place_and_the_mend(play, tmp_path, old, new, place, mend):
    with pytest.raises((affray.BadInput, affray.Refused)) as caught:
        play(edited(old, new))
    assert str(caught.value).startswith(f"{tmp_path / 'fight.toml'}: {place}")
    assert mend in str(caught.value)


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [("json", '"hp": 12', '"hp": 12, "hp": 3'), ("yaml", "hp: 12", "hp: 12\n  hp: 3")],
)
def test_a_repeated_key_is_refused_in_every_kind_of_file(play, kind, old, new):
    with pytest.raises(affray.BadInput, match=r"line \d+.*'hp' is given twice"):
        play(TEXTS[kind].replace(old, new), f"fight.{kind}")


def test_too_many_rounds():
    with pytest.raises(affray.BadInput, match="the limit is 20,000"):
        affray.load_scenario(duel(*[{}] * 20_001))


def test_a_thousand_combatants_and_ten_thousand_rounds_are_within_the_limits():
    scenario = affray.load_scenario(duel(*[{}] * 10_000, orc={"count": 999}))
    assert (len(scenario.combatants), len(scenario.rounds)) == (1_000, 10_000)


def _paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _paths(item, (*path, key))


@pytest.mark.parametrize(
    "junk", [None, True, -1, 1.5, "", "\ud800", [], [[]], {}, {1: 2}], ids=ascii
)
def test_junk_anywhere_is_played_or_refused_cleanly(junk):
    whole = DATA | {"expect": {"winner": "x", "combatants": {"ayla": {"hp": 1, "at": [0, 0]}}}}
    refused = 0
    for *path, last in filter(None, _paths(whole)):
        part = scenario = json.loads(json.dumps(whole))
        for key in path:
            part = part[key]
        part[last] = junk
        try:
            affray.run(scenario).report()
        except affray.AffrayError:
            refused += 1
    assert refused


class TestFromABestiary:
    manual = (Path(__file__).parents[2] / "docs" / "bestiaries.md").read_text(encoding="utf-8")
    examples = dict(re.findall(r"```(\w+)\n(.*?)```", manual, re.DOTALL))

    @pytest.fixture(autouse=True)
    def _table(self, tmp_path):
        (tmp_path / "monsters.csv").write_text(self.examples["csv"], encoding="utf-8")

    def test_the_example_in_the_manual_fights_and_its_log_needs_no_table(self, play, tmp_path):
        fight = play(self.examples["toml"])
        (tmp_path / "monsters.csv").unlink()
        assert affray.audit(fight.lines).complete
        everyone = fight.state.combatants
        assert list(everyone) == ["mudling-1", "mudling-2", "mudling-3", "fen-stalker"]
        mudling, stalker = everyone["mudling-2"], everyone["fen-stalker"]
        assert (mudling.name, mudling.max_hp, mudling.stats["ac"]) == ("Mudling 2", 3, 13)
        assert (stalker.max_hp, stalker.stats["cr"], stalker.weapon.damage) == (
            20,
            3,
            ("1d3", "1d3", "1d8"),
        )

    def test_hit_dice_override_the_rating_in_the_table(self, play):
        fight = play(self.examples["toml"].replace("hp = 20", "hit_dice = 7"))
        assert fight.state.combatants["fen-stalker"].stats["cr"] == 7

    @pytest.mark.parametrize(
        ("old", "new", "message"),
        [
            ('"Mudling"', '"Mudlin"', "combatants.1.from: .*did you mean 'Mudling'"),
            ('"Mudling"', '"Wisp"', "line 5.*gives no dice"),
            ('"monsters.csv"', '"other.csv"', "other.csv: there is no such file"),
            ('bestiary = "monsters.csv"', "", "name the table"),
        ],
    )
    def test_mistakes(self, play, old, new, message):
        with pytest.raises(affray.BadInput, match=message):
            play(self.examples["toml"].replace(old, new, 1))

    def test_a_dict_reads_no_file(self, tmp_path):
        scenario = tomllib.loads(self.examples["toml"]) | {
            "bestiary": str(tmp_path / "monsters.csv")
        }
        with pytest.raises(affray.BadInput, match="only a scenario in a file"):
            affray.load_scenario(scenario)


def test_typed_objects_are_read_as_a_file_is():
    sheets = [
        affray.Sheet(
            1, "Party", "5", stats={"hit_dice": 1.5}, weapons=[affray.Weapon("axe", "D6")]
        ),
        affray.Sheet(2, "party ", 5),
        {"id": "orc", "count": 2, "side": "foes", "hp": 3, "ac": 12},
    ]
    typed = affray.Scenario("Greatswords", sheets, rules=None, revision="1", rounds=[{}], seed=7)
    plain = [
        {"id": "1", "side": "Party", "hp": 5, "cr": 1, "weapons": {"name": "axe", "damage": "1d6"}},
        {"id": "2", "side": "Party", "hp": 5},
        sheets[2],
    ]
    document = {
        "ruleset": "greatswords",
        "revision": 1,
        "combatants": plain,
        "rounds": [{}],
        "seed": 7,
    }
    assert affray.run(typed).fight.lines == affray.run(document).fight.lines


@pytest.mark.parametrize(
    "field", ["combatants", "rules", "revision", "seed", "bot", "bots", "meta", "rounds", "expect"]
)
@pytest.mark.parametrize("wrong", [1.5, [object()], len])
def test_a_typed_scenario_with_a_wrong_field_is_bad_input(field, wrong):
    sheets = (affray.Sheet("a", "x", 5), affray.Sheet("b", "y", 5))
    with pytest.raises(affray.BadInput, match=field):
        affray.load_scenario(affray.Scenario("steps", **{"combatants": sheets, field: wrong}))


def test_a_count_cannot_swell_the_roster_past_what_a_log_can_hold():
    meta = dict.fromkeys(map(str, range(1000)), "x" * 4000)
    with pytest.raises(affray.BadInput, match=r"combatants\.orc: the roster is beyond the limit"):
        affray.load_scenario(duel(orc={"count": 9999, "meta": meta}))


def test_no_line_is_written_that_a_reader_would_refuse():
    meta = dict.fromkeys(map(str, range(1000)), "x" * 4000)
    with pytest.raises(affray.BadInput, match="16 MiB"):
        affray.Fight.start(duel(orc={"count": 4, "meta": meta}, meta=meta))
    fight = affray.Fight.start(duel())
    lines = list(fight.lines)
    escaped = dict.fromkeys(meta, "\0" * 4000)
    with pytest.raises(affray.Refused, match="16 MiB"):
        fight.gm(add=affray.Sheet("wolf", "foes", 3, meta=escaped))
    assert (fight.lines, fight.state) == (lines, affray.replay(lines))


def test_a_scenario_may_override_the_cell_of_a_bestiary_that_cannot_be_read(tmp_path):
    (tmp_path / "monsters.csv").write_text("Name,AC,HD,Damage\nShade,15,3,a chill\n")
    (tmp_path / "crypt.toml").write_text(
        'ruleset = "greatswords"\nbestiary = "monsters.csv"\ncombatants = [\n'
        '{ from = "Shade", side = "dead", weapons = { name = "touch", damage = 4 } },\n'
        '{ id = "ayla", side = "party", hp = 9 }]'
    )
    shade = affray.Fight.start(tmp_path / "crypt.toml").state.combatants["shade"]
    assert (shade.stats["ac"], shade.stats["cr"], shade.weapon.damage) == (15, 3, 4)
