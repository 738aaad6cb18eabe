"""All of a combatant's previews at once agree with those that are asked for one by one."""

import pytest

import affray
from affray.engine import previews as listing
from affray.engine.hiding.sight import state_seen
from affray.engine.preview import Previewer, preview
from affray.engine.previews import previews
from affray.events.errors import Refused
from tests.pages.casts import fighter, hall

PIKE = {"name": "pike", "damage": 8, "reach": 10}


def start(scenario, **terms):
    return affray.Fight.start(scenario, seed=1, sealed=True, **terms)


def look_up(found, **fields):
    """As the docstring of `Previews` says."""
    wanted = affray.Declaration().having(**fields)
    key = ("action", "ability", "targets", "to", "weapon")
    extras = ("stay", "interpose", "disengage", "direction", "defend", "force", "beleaguer")
    fits = [
        one
        for one in found.answers
        if all(getattr(one.declaration, name) == getattr(wanted, name) for name in key)
        and all(one.declaration.option(name) in (False, "", wanted.option(name)) for name in extras)
    ]
    return fits[-1]


def squares(found, index):
    return [(x + step, y) for x, y, length in found.shapes[index] for step in range(length)]


def test_each_answer_is_the_preview_of_its_declaration():
    fight = start(hall(abilities=["fireball", "magic_missile"]))
    found = previews(fight, "mira", fight.state)
    assert {one.declaration.action for one in found.answers} >= {"move", "use", "open", "retreat"}
    for answer in (one for one in found.answers if one.drawing):
        alone, drawn = preview(fight, "mira", answer.declaration, fight.state), answer.drawing
        assert (drawn.path, drawn.arrives, drawn.caught) == (
            alone.path,
            alone.arrives,
            alone.caught,
        )
        assert (squares(found, drawn.reach), squares(found, drawn.area)) == (
            alone.reach,
            alone.area,
        )
    assert "wall" in look_up(found, action="move", to=(0, 0)).refusal
    assert look_up(found, action="move", to=(3, 2)).drawing.path == [(1, 2), (2, 2), (3, 2)]
    blast = look_up(found, action="use", ability="fireball", to=(6, 2))
    assert blast.drawing.caught == ["orc-1", "orc-2", "orc-3"]


def test_options_and_weapons_change_a_path_and_a_refusal():
    guard = fighter("guard", "keep", at=[0, 0], weapons=[{"name": "axe", "damage": 8}, PIKE])
    orcs = fighter("orc", "horde", count=2, at=[5, 0])
    fight = start({"ruleset": "greatswords", "combatants": [guard, orcs]})
    found = previews(fight, "guard", fight.state)
    one, both = ({"action": "attack", "targets": ids} for ids in [("orc-1",), ("orc-1", "orc-2")])
    assert look_up(found, **one).drawing.path[-1] == (4, 0)
    assert look_up(found, **one, weapon="pike").drawing.path[-1] == (3, 0)
    assert look_up(found, **one, weapon="pike", interpose=True).drawing.path == [(0, 0)]
    assert look_up(found, **one, stay=True, force=True).drawing.path == [(0, 0)]
    assert not look_up(found, **one, disengage=True, direction="n").refusal
    assert "reach for a sweep" in look_up(found, **both, weapon="pike").refusal
    assert not look_up(found, **both, weapon="pike", interpose=True).refusal


def test_without_drawing_it_only_checks_and_the_checks_have_a_limit(monkeypatch):
    fight = start(hall())
    found = previews(fight, "mira", fight.state, draw=False)
    assert not any(one.drawing for one in found.answers)
    assert look_up(found, action="move", to=(0, 0)).refusal
    monkeypatch.setattr(listing, "MOST_CHECKS", 3)
    assert len(previews(fight, "mira", fight.state).answers) <= 4


def test_what_depends_on_a_secret_is_legal_and_undrawn(monkeypatch):
    def refuse(self, declared):
        raise Refused("hidden", "it depends")

    monkeypatch.setattr(Previewer, "preview", refuse)
    fight = start(hall() | {"hidden": ["horde"]})
    answer = look_up(previews(fight, "mira", state_seen(fight.state, ("party",))), action="hold")
    assert (answer.refusal, answer.drawing) == ("", None)


@pytest.mark.parametrize(("to", "is_listed"), [((10, 10), True), ((11, 0), False)])
def test_open_ground_is_listed_nearby(to, is_listed):
    two = [fighter("ayla", "party", at=[0, 0]), fighter("orc", "horde", at=[40, 0])]
    fight = start({"ruleset": "classic", "combatants": two})
    found = previews(fight, "ayla", fight.state, draw=False)
    assert any(one.declaration.to == to for one in found.answers) is is_listed


def test_there_are_none_once_the_fight_is_over():
    fight = start(hall())
    fight.concede("horde")
    with pytest.raises(Refused, match="no declaration is asked"):
        previews(fight, "mira", fight.state)


def test_a_teleport_is_listed_by_its_square_and_by_its_rider():
    fight = start(hall(abilities=["teleport"]))
    found = previews(fight, "mira", fight.state)
    jump = {"action": "use", "ability": "teleport"}
    assert not look_up(found, **jump, to=(9, 2)).refusal
    assert not look_up(found, **jump, targets=("mira",)).refusal
    assert "open square" in look_up(found, **jump, to=(0, 0)).refusal


def test_on_open_ground_a_far_square_is_answered_for_unless_that_depends_on_the_square():
    mage = fighter("mira", "party", at=[0, 0], abilities=["fireball", "blink"])
    blink = {"blink": {"whom": "self", "does": {"teleport": 100}}}
    scenario = {"ruleset": "classic", "packs": ["basic"], "abilities": blink}
    fight = start(scenario | {"combatants": [mage, fighter("orc", "horde", at=[5, 0])]})
    beyond = [one for one in previews(fight, "mira", fight.state).answers if one.beyond]
    kinds = {(one.declaration.action, one.declaration.ability, one.refusal) for one in beyond}
    assert kinds == {("move", "", ""), ("use", "fireball", "")}
    for one in beyond:
        preview(fight, "mira", one.declaration.having(to=(-90, 70)), fight.state)
    walled = start(hall())
    assert not any(one.beyond for one in previews(walled, "mira", walled.state).answers)
