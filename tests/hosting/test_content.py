"""Abilities, packs, orders and carry-over in a hosted fight."""

import affray
from affray.hosting import GM, SPECTATOR
from tests.hosting.tables import duel, logged, refused


def test_bots_play_the_crypt_to_its_end(host):
    fight = host.create("crypt", bots={"party": "sensible", "monsters": "sensible"}).fight
    while host.tick():  # a long fight takes more than one slice
        pass
    assert host.view(fight, SPECTATOR).outcome != "ongoing"
    assert affray.audit(host.export(fight, GM)).complete


def test_a_view_has_the_title_and_what_each_can_do(host):
    view = host.view(host.create("crypt").fight, "party")
    assert view.title == "The crypt"
    assert view.combatants["mira"].abilities == {"magic_missile": 2, "sleep": 1}
    assert view.combatants["ghoul-1"].abilities == {"paralysis": None}
    assert view.combatants["lyse"].tags == ("elf",)


def test_a_pack_may_be_inline_and_never_a_file(host):
    scenario = duel(packs=[{"abilities": {"zap": {"range": 30, "does": [{"damage": 3}]}}}])
    scenario["combatants"][0]["abilities"] = {"zap": 1}
    fight = host.create(scenario).fight
    zap = {"ability": "zap", "targets": ["orc"]}
    host.send(fight, "party", {"type": "declare", "actor": "ayla", "declaration": zap})
    host.send(fight, "raiders", {"type": "declare", "actor": "orc"})
    everyone = host.view(fight, "party").combatants
    assert (everyone["orc"].hp, everyone["ayla"].abilities) == (497, {"zap": 0})
    with refused("bad_input"):
        host.create(duel(packs=["ours.toml"]))


def test_a_hosted_bot_follows_the_orders_that_the_gm_gives(host):
    fight = host.create(duel()).fight
    host.send(fight, GM, {"type": "gm", "target": "orc", "orders": {"retreat_below": 501}})
    host.send(fight, GM, {"type": "bot", "target": "raiders", "bot": "sensible"})
    view = host.view(fight, GM)
    assert view.combatants["orc"].orders.retreat_below == 501
    declared = view.declarations["orc"]
    assert declared.action == "retreat" or declared.disengage


def test_all_of_a_count_join_in_one_command_or_none_does(host, other):
    fight = host.create(duel()).fight
    wolves = {"type": "gm", "add": {"id": "wolf", "count": 2, "side": "Raiders", "hp": 4}}
    host.send(fight, GM, wolves)
    host.send(fight, GM, wolves)
    joined = [(event.sheet.id, event.sheet.side) for event in logged(other, fight, "joined")]
    assert joined == [(f"wolf-{number}", "raiders") for number in (1, 2, 3, 4)]
    with refused("bad_act"):
        host.send(fight, GM, {"type": "gm", "add": wolves["add"] | {"at": [0, 0]}})
    assert len(host.view(fight, GM).combatants) == 6


def test_survivors_are_carried_over_from_a_final_fight(host):
    first = host.create(duel()).fight
    host.send(first, GM, {"type": "gm", "target": "ayla", "damage": 40})
    host.send(first, GM, {"type": "gm", "end": True, "winner": "party"})
    wolf = {"ruleset": "greatswords", "combatants": [{"id": "wolf", "side": "wild", "hp": 9}]}
    with refused("not_final"):
        host.create(wolf, carry_over=first)
    with refused("unknown_fight"):
        host.create(wolf, carry_over="no-such-fight")
    host.finalize(first)
    second = host.create(wolf, carry_over=first).fight
    assert host.view(second, "party").combatants["ayla"].hp == 460
    assert affray.audit(host.export(second, GM), earlier=host.export(first, GM)).joined
