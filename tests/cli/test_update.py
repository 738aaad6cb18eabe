"""`affray test` after a change of rules: grouped failures, --update, --pack and old revisions."""

import json
import tomllib
from pathlib import Path

import pytest

import affray as api
from affray.engine import Greatswords
from affray.events.causes import without_causes
from affray.events.codec import chain
from affray.hosting import GM, Host
from affray.regression.checking.departure import fight_departure
from tests.cli.terminal import affray

# A d20 that shows 11 does 1 damage against AC 10, and one that shows 12 does 2.
DUEL = """# A duel
ruleset = "greatswords"
combatants = [
  { id = "ayla", side = "party", hp = 9, weapons = [{ name = "axe", damage = 8 }] },
  { id = "orc", side = "foes", hp = 2 },
]
"""
SCRIPT = """
[[rounds]]  # the only one
declare.ayla.targets = ["orc"]
dice.ayla = [12]
expect.combatants.Orc = { HP = 1, status = "standing" }  # a graze

[expect]
winner   = "none"  # as yet
rounds = 1
"""
PACK = '[abilities.zap]\nrange = 30\ndoes = [{ damage = "%s" }]\n[abilities.idle]\ndoes.heal = 1'
ZAPPER = """ruleset = "greatswords"
packs = ["spells.toml"]
combatants = [
  { id = "mira", side = "party", hp = 9, abilities = ["zap"] },
  { id = "orc", side = "foes", hp = 15 },
]
"""


def write(name, text):
    Path(name).write_bytes(text.encode())


def two_blows(name, **how):
    write("duel.toml", DUEL)
    fight = api.Fight.start("duel.toml", dice="entered", **how)
    for _ in range(2):
        fight.declare("ayla", targets=["orc"])
        fight.declare("orc")
        fight.roll("ayla", [11])
    fight.save(name)


def change_combat_rolls(monkeypatch, by):
    terms = Greatswords.combat_terms
    monkeypatch.setattr(
        Greatswords, "combat_terms", lambda *args: [*terms(*args), ("luck", by, "G3")]
    )


def test_failures_are_grouped_by_cause_with_totals(monkeypatch):
    for number in range(5):
        two_blows(f"{number}.jsonl")
    change_combat_rolls(monkeypatch, 1)
    shown = affray("test .").stdout
    assert shown.startswith("G3 ")
    assert shown.splitlines()[0].endswith(": 5 fights failed")
    assert (shown.count(".jsonl: line"), shown.count("recorded:")) == (5, 2)
    assert "Of 5 fights played on: 0 with another winner, 0 longer, 5 shorter" in shown
    assert affray("test . -v").stdout.count("recorded:") == 5


def test_update_records_a_log_again_and_says_where_a_bot_finished_it(monkeypatch):
    two_blows("a.jsonl")
    change_combat_rolls(monkeypatch, -1)
    shown = affray("test a.jsonl --update")
    assert shown.exit_code == 0
    assert "a.jsonl: recorded again; from round 3, a bot" in shown.stdout
    assert api.audit("a.jsonl").verdict == "sound and complete"
    rolls = [one for one in api.Fight.resume("a.jsonl").events if one.type == "rolled"]
    assert [(one.faces, one.total) for one in rolls[:2]] == [((11,), 10)] * 2


def test_update_never_rewrites_a_hosted_fight(monkeypatch):
    with Host("memory:") as host:
        host.create(DUEL, fight="f", bots={"party": "sensible", "foes": "sensible"})
        log = b"".join(host.export("f", GM))
    Path("a.jsonl").write_bytes(log)
    change_combat_rolls(monkeypatch, 1)
    shown = affray("test a.jsonl --update")
    assert (shown.exit_code, Path("a.jsonl").read_bytes()) == (1, log)
    assert "not updated: a hosted fight's log" in shown.stdout


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_update_rewrites_expect_and_nothing_else(mark, newline):
    text = mark + (DUEL + SCRIPT).replace("\n", newline)
    write("a.toml", text)
    assert affray("test a.toml --update").exit_code == 0
    for old, new in ("HP = 1", "HP = 0"), ('"standing"', '"down"'), ('"none"', '"party"'):
        text = text.replace(old, new)
    assert Path("a.toml").read_bytes() == text.encode()
    assert affray("test a.toml --update").stdout == "1 passed\n"


def test_update_rewrites_counts_and_drops_a_refusal_that_no_longer_comes():
    stocked = DUEL.replace("hp = 2", "hp = 2, items = { arrow = 3 }") + "rounds = []\n"
    write(
        "a.toml", stocked + 'expect = { refused = "bad_target", combatants.orc.items.Arrows = 5 }'
    )
    assert affray("test a.toml --update").exit_code == 0
    assert affray("test a.toml").stdout == "1 passed\n"
    assert "items.Arrows = 3" in Path("a.toml").read_text()


@pytest.mark.parametrize(("indent", "newline"), [(None, "\n"), (4, "\n"), ("\t", "\r\n")])
def test_update_rewrites_json_with_its_own_indent(indent, newline):
    text = (json.dumps(tomllib.loads(DUEL + SCRIPT), indent=indent) + "\n").replace("\n", newline)
    write("a.json", text)
    assert affray("test a.json --update").exit_code == 0
    for old, new in ('"HP": 1', '"HP": 0'), ('"standing"', '"down"'), ('"none"', '"party"'):
        text = text.replace(old, new)
    assert Path("a.json").read_bytes() == text.encode()


YAML = """# A duel à deux
ruleset: greatswords
combatants:
- {id: ayla, side: party, hp: 9, weapons: [{name: axe, damage: 8}]}
- {id: orc, side: foes, hp: 2}
rounds:
- declare: {ayla: {targets: [orc]}}
  dice: {ayla: [12]}
  expect:
    combatants:
      Orc: {HP: 1, status: standing}  # a graze
      ayla:
        conditions:
        - stun
# And at last:
expect: {refused: bad_target, winner: none}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_update_rewrites_yaml_and_keeps_its_comments(newline):
    write("a.yaml", YAML.replace("\n", newline))
    assert affray("test a.yaml --update").exit_code == 0
    text = YAML.replace("HP: 1, status: standing", "HP: 0, status: down")
    text = text.replace("\n        - stun", " []")
    text = text.replace("refused: bad_target, winner: none", " winner: party")
    assert Path("a.yaml").read_bytes() == text.replace("\n", newline).encode()
    assert affray("test a.yaml").stdout == "1 passed\n"


def test_update_pins_a_revision_in_yaml():
    write("a.yaml", YAML + "revision: 1\n")
    assert affray("test a.yaml --revision latest --update").exit_code == 0
    rules, latest = (api.Fight.start(one).state.rules for one in ("a.yaml", tomllib.loads(DUEL)))
    assert (rules.revision, rules.common_revision) == (latest.revision, latest.common_revision)


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("a.toml", DUEL + SCRIPT.replace("[12]", "[12, 3]"), "must be mended by hand"),
        ("a.yaml", YAML.replace("hp: 2", "hp: &two 2").replace("HP: 1", "HP: *two"), "an alias"),
    ],
)
def test_what_cannot_be_updated_is_left_and_still_fails(name, text, why):
    write(name, text)
    shown = affray(f"test {name} --update")
    assert (shown.exit_code, Path(name).read_text()) == (1, text)
    assert why in shown.stdout


def test_an_edited_pack_is_previewed_and_accepted():
    write("spells.toml", PACK % "2d6")
    write("zap.toml", ZAPPER)
    fight = api.Fight.start("zap.toml", seed=1)
    fight.declare("mira", ability="zap", targets=["orc"])
    fight.declare("orc")
    fight.save("a.jsonl")
    write("new.toml", PACK % "20d6")
    assert affray("test a.jsonl --pack spells.toml").stdout == "1 unchanged\n"
    assert "1 with another winner" in affray("test a.jsonl --pack new.toml").stdout
    found = json.loads(affray("whatif a.jsonl --pack new.toml --json").stdout)
    assert (found["now"]["winner"], "idle" in found["change"]) == ("party", False)
    assert ["orc", f"{found['was']['combatants']['orc']['hp']} hp", "0 hp, down"] in found[
        "comparison"
    ]["fates"]
    simulated = json.loads(affray("simulate zap.toml --pack new.toml -n 3 --seed 1 --json").stdout)
    assert list(simulated["changes"]) == ["rules.abilities.zap"]
    assert affray("test a.jsonl --pack new.toml --update").exit_code == 0
    assert api.replay("a.jsonl").winner == "party"


def test_a_pack_that_changes_only_what_a_condition_does_each_round_changes_the_fight():
    pack = '[abilities.zap]\ndoes.effect = "hot"\n[effects.hot]\neach_round = [{ damage = %d }]'
    write("spells.toml", pack % 1)
    write("new.toml", pack % 15)
    write("zap.toml", ZAPPER)
    fight = api.Fight.start("zap.toml", seed=1)
    fight.declare("mira", ability="zap", targets=["orc"])
    for who in "orc", "mira", "orc":
        fight.declare(who)
    fight.save("a.jsonl")
    found = json.loads(affray("whatif a.jsonl --pack new.toml --json").stdout)
    assert [found[when]["combatants"]["orc"]["hp"] for when in ("was", "now")] == [14, 0]
    simulated = json.loads(affray("simulate zap.toml --pack new.toml -n 1 --json").stdout)
    assert list(simulated["changes"]) == ["rules.effects.hot"]


@pytest.mark.parametrize(("new", "left"), [("", 5), ('save = { kind = "any", needs = 1 }', 15)])
def test_a_key_that_is_deleted_from_a_pack_changes_the_fight(new, left):
    pack = "[abilities.zap]\ndoes.damage = 10\n%s"
    write("spells.toml", pack % 'save = { kind = "any", needs = 1, then = "half" }')
    write("new.toml", pack % new)
    write("zap.toml", ZAPPER)
    fight = api.Fight.start("zap.toml", seed=1)
    fight.declare("mira", ability="zap", targets=["orc"])
    fight.declare("orc")
    fight.save("a.jsonl")
    assert affray("test a.jsonl --pack spells.toml").stdout == "1 unchanged\n"
    assert affray("test a.jsonl --pack new.toml").exit_code == 1
    found = json.loads(affray("whatif a.jsonl --pack new.toml --json").stdout)
    assert found["now"]["combatants"]["orc"]["hp"] == left


def test_a_faulty_pack_is_named():
    write("new.toml", "abilitys = {}")
    assert "new.toml: unknown key 'abilitys'" in affray("test . --pack new.toml").stderr


def test_a_test_that_passes_only_under_the_first_common_rules_says_so_and_can_be_moved_on():
    blind = '{ effect = "blind", rounds = %d, target = "orc" }'
    blinded = f"[{blind % 9}, {blind % 1}]"
    write(
        "a.toml",
        f"revision = 1\n{DUEL}[[rounds]]\ngm = {blinded}\nexpect.combatants.orc.conditions = []\n",
    )
    affray("run a.toml -o a.jsonl")
    assert "2 pass only because they pin an older revision" in affray("test .").stdout
    assert affray("test . --revision latest").stdout.endswith("2 would change\n")
    assert "common rules are revision 2" in api.whatif("a.jsonl", revision="latest").change
    assert affray("test . --revision latest --update").stdout.endswith("2 updated\n")
    assert affray("test .").stdout == "2 passed\n"
    assert api.replay("a.jsonl").result()["combatants"]["orc"]["conditions"] == ["blind"]


def test_only_the_audit_minds_the_links_to_causes():
    two_blows("a.jsonl")
    Path("b.jsonl").write_bytes(
        b"".join(chain(map(without_causes, api.Fight.resume("a.jsonl").events)))
    )
    assert not api.audit("b.jsonl").sound
    assert affray("test b.jsonl").stdout == "1 passed\n"
    assert (api.diff("a.jsonl", "b.jsonl").relation, fight_departure("a.jsonl", "b.jsonl")) == (
        "same",
        None,
    )


def test_a_private_roll_is_no_departure_though_it_differs_in_each_run():
    def rolled():
        fight = api.Fight.start("fighter", seed=1)
        fight.gm(roll="10d100", private=True)
        return fight.lines

    one, other = rolled(), rolled()
    assert one != other
    assert fight_departure(one, other) is None
