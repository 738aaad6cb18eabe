"""A protected seat plays a monster of a hidden side that it has charmed."""

import affray

STAVES = [{"name": "claw", "damage": "1d4"}, {"name": "staff", "damage": "1d4"}]
HAG = {"id": "hag", "side": "monsters", "hp": 770, "weapons": STAVES}
FIGHT = {
    "ruleset": "classic",
    "hidden": ["monsters"],
    "packs": ["basic"],
    "abilities": {"lure": {"does": {"effect": "lured", "rounds": 9}}},
    "effects": {"lured": {"joins": True}},
    "combatants": [
        {"id": "ayla", "side": "party", "hp": 900, "abilities": "lure"},
        HAG | {"abilities": {"striking": 5, "magic_missile": 5}},
        {"id": "orc", "side": "monsters", "hp": 770, "abilities": "always_hit"},
    ],
}


def hold(table, actor):
    table.host.send(table.fight, "monsters", {"type": "declare", "actor": actor})


def test_its_declarations_and_choices_are_the_charmer_s_own_and_every_round_is_fair(table):
    table = table(FIGHT)
    ann = table.client("party")
    for actor in "hag", "orc":
        hold(table, actor)
    ann.declare("ayla", ability="lure", targets=["hag"])
    for declaration in {"ability": "magic_missile"}, {"weapon": "staff"}:
        hold(table, "orc")
        ann.declare("ayla")
        ann.declare("hag", targets=["orc"], **declaration)
        ann.view()  # which opens its seals
    ann.choose("hag", "use")
    report = affray.audit(ann.proof())
    assert (report.sound, report.seats["party"].unsigned) == (True, 0)
    assert (report.round, report.unproved_rounds) == (4, {"party": []})
    assert "magic missile" in affray.replay_page(ann.proof()).lower()
    for line in range(1, len(ann.lines) + 1):
        assert affray.explain(ann.lines, line)
