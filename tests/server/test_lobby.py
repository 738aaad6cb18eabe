"""The routes with which the lobby builds a fight."""

import gzip
import json
import tomllib
from base64 import b64encode

import pytest

import affray
from affray.scenarios.samples import SAMPLES
from tests.server.clients import bearer, duel, packed, problem
from tests.server.running import OPERATOR

GOBLIN = 'Goblin: AC 6; MV 6"; HD 1-1; hp 4; #AT 1; D 1-6; ML 7'
AYLA = 'ruleset = "classic"\ncombatants = [{ id = "ayla", side = "party", hp = 9 }, %s]\n'
FROM = AYLA % '{ from = "Goblin", side = "raiders", count = 2 }'


def upload(http, files, route="drafts", token=OPERATOR, **more):
    body = {"files": {name: packed(content) for name, content in files.items()}, **more}
    return http.post(route, json=body, headers=bearer(token))


def test_rulesets_and_packs_describe_themselves(http):
    classic = {one["name"]: one for one in http.get("rulesets").json()}["classic"]
    assert classic["stats"]["ac"]["default"] == 10
    assert classic["rules"]["critical_range"]["about"].startswith("The lowest natural roll")
    assert classic["declares"]["charge"]["values"] == [True]
    (basic,) = http.get("packs").json()
    assert "5d6" in basic["abilities"]["fireball"]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_samples_draft_and_its_file_start_the_same_fight_without_its_seed(http, name):
    draft = http.get(f"samples/{name}/draft").json()["scenario"]
    file = http.post("drafts/toml", json={"scenario": draft}, headers=bearer(OPERATOR)).text
    assert "seed" not in draft
    first, *others = (
        affray.Fight.start(source, seed=1).lines for source in (name, draft, tomllib.loads(file))
    )
    assert others == [first, first]


@pytest.mark.parametrize(
    "more",
    [
        {"seed": None, "rules": None, "ground": None},
        {"ground": {"rows": "#...#\n#...#\n", "per_square": None}},
        {"Ground": {"Rows": ["#...#"]}},
        {"rounds": [None, {"stop": None, "expect": {"winner": None}}]},
        {"meta": {"title": "\x1b[2J \u202e \"'\\"}, "rules": {"abilities": {}}},
    ],
)
def test_a_draft_in_any_shape_is_written_as_the_same_fight(http, more):
    combatants = [
        {"id": "ayla", "side": "party", "hp": 9, "at": [1, 0], "name": None},
        {"id": "orc", "side": "raiders", "hp": 9, "at": [2, 0]},
    ]
    draft = {"ruleset": "classic", "combatants": combatants} | more
    response = http.post("drafts/toml", json={"scenario": draft}, headers=bearer(OPERATOR))
    written = tomllib.loads(response.raise_for_status().text)
    assert affray.Fight.start(written, seed=1).lines == affray.Fight.start(draft, seed=1).lines
    assert response.text.replace("\n", "").isprintable()
    if "rounds" in more:
        assert written["rounds"] == [{}, {"expect": {"winner": "none"}}]


def test_every_member_of_a_gzip_file_is_read_and_none_may_be_cut_short(http):
    def read(zipped):
        body = {"files": {"two": b64encode(zipped).decode()}}
        return http.post("drafts/bestiary", json=body, headers=bearer(OPERATOR))

    both = gzip.compress(f"{GOBLIN}\n".encode()) + gzip.compress(f"Hob {GOBLIN}".encode())
    assert [one["name"] for one in read(both).json()] == ["Goblin", "Hob Goblin"]
    for damaged in both[:-9], both + b"junk", b"plain":
        assert "did not come whole" in read(damaged).json()["message"]


def test_a_scenario_is_read_with_the_files_that_it_names(http):
    pack = "[abilities.roar]\nabout = 'Loud.'\ndoes = [{ damage = 1 }]"
    named = 'bestiary = "..\\\\Books\\\\MONSTERS.txt"\npacks = ["ours.toml"]\n[[rounds]]'
    files = {"raid.toml": FROM + named, "monsters.txt": GOBLIN, "ours.toml": pack}
    draft = upload(http, files).json()
    goblins = draft["scenario"]["combatants"][1]
    assert (goblins["id"], goblins["count"], goblins["hp"]) == ("goblin", 2, 4)
    assert draft["scenario"]["rules"]["abilities"]["roar"]["about"] == "Loud."
    assert draft["notes"] == ["Its script of `rounds` is not played here."]


@pytest.mark.parametrize("name", ["day1.jsonl", "DAY1.JSONL", "day1.ndjson"])
def test_an_earlier_log_is_not_taken_for_a_second_scenario(http, name):
    earlier = affray.Fight.start(duel(hp=7), seed=1)
    earlier.gm(end=True, winner="party")
    wolf = '[[combatants]]\nid = "wolf"\nside = "wild"\nhp = 4'
    scenario = f'ruleset = "greatswords"\ncarry_over = "{name}"\n{wolf}'
    response = upload(http, {"day2.toml": scenario, name: b"".join(earlier.lines)})
    assert response.status_code == 200, response.text
    assert {one["hp"] for one in response.json()["scenario"]["combatants"]} == {7, 4}


@pytest.mark.parametrize("key", ['bestiary = "%s"', 'packs = ["%s"]', 'carry_over = "%s"'])
def test_a_scenario_reads_no_file_that_did_not_come_with_it(http, tmp_path, key):
    (outside := tmp_path / "monsters.toml").write_text(GOBLIN)
    scenario = FROM if "bestiary" in key else AYLA % ""
    response = upload(http, {"raid.toml": scenario + key % outside.as_posix()})
    assert response.json()["message"].startswith("raid.toml: ")
    assert "choose that together with the scenario" in response.json()["message"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.txt": GOBLIN, "b.txt": GOBLIN}, "none of these files is a scenario"),
        ({"a.toml": FROM, "b.toml": FROM}, "'a.toml' and 'b.toml' are each a scenario"),
        ({"a.toml": 'ruleset = "classic', "b.txt": GOBLIN}, "a.toml: line 1"),
        ({"../a.toml": FROM}, "is not a file's name"),
        ({"..": FROM}, "is not a file's name"),
        ({"a.toml": bytes(80 << 20)}, "larger than the limit"),
    ],
    ids=["none", "two", "mistyped", "path", "dots", "huge"],
)
def test_files_that_will_not_do_are_refused_by_name(http, files, words):
    response = upload(http, files)
    assert problem(response) == (400, "bad_input")
    assert words in response.json()["message"]


def test_stat_blocks_are_read_with_their_faults(http):
    text = f"{GOBLIN}\nBlob: AC soft; HD 1; #AT 1; D 1-6"
    goblin, blob = upload(http, {"pasted": text}, "drafts/bestiary").json()
    assert (goblin["fields"]["hp"], goblin["fields"]["morale"], goblin["error"]) == (4, 7, "")
    assert (blob["fields"], "soft" in blob["error"]) == ({}, True)


def test_only_the_operator_reads_files_and_sees_any_fight(http, table):
    gm = table.tokens["gm"]
    for route in "drafts", "drafts/bestiary", "drafts/trial", "drafts/toml":
        assert problem(upload(http, {"a": GOBLIN}, route, gm)) == (401, "bad_token")
    assert problem(table.get("gm", "overview")) == (401, "bad_token")
    view = http.get(f"fights/{table.id}/overview", headers=bearer(OPERATOR)).json()
    assert (view["round"], view["events"], list(view["combatants"])) == (1, [], ["ayla", "orc"])


def trial(http, *combatants, **more):
    scenario = {"ruleset": "classic", "combatants": combatants, **more}
    return http.post("drafts/trial", json={"scenario": scenario}, headers=bearer(OPERATOR)).json()


CLERIC = {"id": "mira", "name": "Mira", "side": "party", "hp": 9, "class": "cleric", "level": 6}
STING = {"name": "sting", "damage": 1, "abilities": ["venom"]}
ORC = {"id": "orc", "name": "Orc", "side": "foes", "hp": 5}


def test_a_trial_has_derived_and_converted_figures_while_the_roster_is_unfinished(http):
    tried = trial(http, CLERIC | {"dodge": 3}, {"side": "party"})
    mira, blank = tried["combatants"]
    assert (mira["stats"]["cr"], mira["stats"]["ac"], blank) == (4, 13, None)
    assert tried["faults"] == [{"message": "this must be filled in", "path": ["id"], "who": 1}]


@pytest.mark.parametrize(
    ("mira", "more", "who", "path", "words"),
    [
        ({"weapons": [{"name": "mace"}]}, {}, 0, "weapons.1.damage", "must be filled in"),
        ({"at": [0, 0]}, {}, "orc", "at", "Orc has no square; give one to all or"),
        ({"id": "orc"}, {}, "orc", "id", "the id 'orc' is taken"),
        ({"abilities": ["sleep"], "hp": 0}, {}, 0, "hp", "out of range"),
        ({"weapons": [STING]}, {}, 0, "weapons.1.abilities", "tick the pack"),
        ({"side": "foes"}, {}, None, "combatants", "give someone another side"),
        ({}, {"rules": {"max_rounds": -1}}, None, "rules.max_rounds", "out of range"),
        ({}, {"ground": {"rows": ["..x"]}}, None, "ground.rows", "row 1, column 3"),
    ],
)
def test_a_trial_names_the_field_at_fault_in_players_words(http, mira, more, who, path, words):
    (fault,) = trial(http, CLERIC | mira, ORC, **more)["faults"]
    assert (fault["who"], ".".join(fault["path"])) == (who, path)
    assert words in fault["message"]


def test_a_trial_finds_no_fault_with_what_would_start(http):
    tried = trial(http, CLERIC | {"abilities": ["sleep"], "at": [0, 0]}, ORC | {"at": [3, 0]})
    assert (tried["faults"], tried["squares"]) == ([], {"mira": [0, 0], "orc": [3, 0]})


def test_a_draft_keeps_seats_and_dice_for_hit_points(http):
    orcs = ORC | {"count": 2, "hp": "1d8"}
    written = {"ruleset": "classic", "combatants": [CLERIC, orcs], "seats": {"Max": "orc-2"}}
    draft = upload(http, {"raid.json": json.dumps(written)}).json()["scenario"]
    assert draft["seats"] == {"Max": {"combatants": ["orc-2"]}}
    assert [one["hp"] for one in draft["combatants"]] == [9, "1d8", "1d8"]
    file = http.post("drafts/toml", json={"scenario": draft}, headers=bearer(OPERATOR)).text
    assert affray.load_scenario(tomllib.loads(file)) == affray.load_scenario(draft)
