"""Nothing that a seat or a spectator can get depends on another side's hidden declaration."""

import random
import re

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import affray
from affray.engine.bots import command_for, find_bot
from affray.engine.commands.requests import Request
from affray.events.stores import open_store
from affray.hosting import GM, SPECTATOR, Host, export_fight, import_fight
from affray.hosting.views import PAGE
from affray.scenarios.samples import sample_path
from tests.fights import random_act, random_scenario
from tests.hiding.ambushes import copy_for
from tests.hosting.tables import SALT, Clock, attack, duel, kinds, logged, play_round, refused


def answer(call, *arguments):
    try:
        return call(*arguments)
    except affray.AffrayError as error:
        return error.code, str(error)


def all_there_is_to_learn(host, who):
    """As JSON. Every call is one that leaves the fight as it is."""
    view = host.view("f", who)
    learnt = [view, host.view("f", who, view.length + 1), host.fights()]
    learnt += [answer(host.export, "f", who), answer(host.receipt, "f", who)]
    for actor in view.combatants:
        hold = {"type": "declare", "actor": actor, "salt": SALT}
        learnt += [answer(host.menu, "f", who, actor), answer(host.check, "f", who, hold)]
        learnt.append(answer(host.send, "f", who, hold | {"request": 0}))
    return msgspec.json.encode(learnt)


def any_declaration(host, actor, rng):
    if rng.random() < 0.2:
        return {"action": "other", "note": "x" * rng.randint(0, 99)}
    state = affray.replay(host.export("f", GM))
    request = Request(state.request, "declare", actor)
    command = command_for(find_bot("random"), state, rng.randbytes(32), request)
    return msgspec.to_builtins(command.declaration)


def gm_acts(host, rng):
    """Acts that leave the fight in declare, with `a` and `b` still in it."""
    for _ in range(rng.randint(0, 3)):
        act = random_act(rng, affray.replay(host.export("f", GM)))
        if "add" in act:
            act["add"] |= act["add"].pop("stats")
        if act.keys() & {"heal", "place", "add", "note", "rewind"} or act.get("effect") == "blind":
            yield answer(host.send, "f", GM, {"type": "gm", **act})


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    public=st.integers(),
    secrets=st.tuples(st.integers(), st.integers()),
    dice=st.sampled_from(["committed", "seed", "entered"]),
    sealed=st.booleans(),
    opened=st.booleans(),
)
def test_any_two_hidden_declarations_look_the_same(public, secrets, dice, sealed, opened):
    """Red's `a` declares one way in one world, and another way in the other."""
    with Host("memory:", clock=Clock(), timer=False) as first:
        scenario = random_scenario(random.Random(public))
        first.create(scenario, fight="f", dice=dice, sealed=sealed, time_limit=60)
        lines, private = export_fight(first.store, "f")
        key = first.store.keep("host key", b"")

    def world(secret):
        store, rng, seals = open_store("memory:"), random.Random(secret), []
        store.keep("host key", key)
        import_fight(store, lines, private=private)
        with Host(store, clock=Clock(), timer=False) as host:
            # How often it changes its mind is hidden too, unless it posts seals for all to see.
            for _ in range(1 if sealed else rng.randint(1, 3)):
                declare = {"type": "declare", "actor": "a", "salt": rng.randbytes(16).hex()}
                declare |= {"declaration": any_declaration(host, "a", rng), "id": str(rng.random())}
                if sealed:
                    seals.append(host.check("f", "red", declare).seal)
                host.send("f", "red", seal("a", seals[0]) if sealed else declare)
            if sealed and opened:
                for request in host.view("f", GM).pending:
                    host.send("f", GM, seal(request.actor, "0" * 64))
                host.send("f", "red", declare)
            acts = list(gm_acts(host, random.Random(public)))
            learnt = [all_there_is_to_learn(host, who) for who in ("blue", SPECTATOR)]
            if sealed:  # a seal is salted, and so is each hash and signature that covers one
                copy = copy_for(host.export("f", GM))
                covering = [line[9:73].decode() for line in copy[len(lines) :]]
                covering += re.findall('"binds":"(\\w+)"', b"".join(copy).decode())
                learnt = [without(each, [*seals, *covering]) for each in learnt]
            return learnt, acts

    assert world(secrets[0]) == world(secrets[1])


def seal(actor, digest):
    return {"type": "seal", "actor": actor, "seal": digest}


def without(learnt, hashes):
    def plain(value):
        if isinstance(value, dict):
            return {key: plain(each) for key, each in value.items() if key != "signature"}
        return [plain(each) for each in value] if isinstance(value, list) else value

    view, later, listed, log, *rest = msgspec.json.decode(learnt)
    if log[0] != "hidden":
        log = [line.decode() for line in msgspec.convert(log, list[bytes])]
    text = str(plain([view, later, listed, log, *rest]))
    for each in hashes:
        text = text.replace(each, "HASH")
    return text


def test_others_learn_only_that_someone_has_declared(host, fight):
    opening = host.export(fight, SPECTATOR)
    host.send(fight, "party", attack("ayla"))
    for who in "raiders", SPECTATOR:
        view = host.view(fight, who)
        assert (view.combatants["ayla"].declared, view.declarations) == (True, {})
        assert [request.actor for request in view.pending] == ["orc"]
        assert host.export(fight, who) == opening
        assert view.length == host.receipt(fight, who).length == len(opening)
        assert not any(vars(request) for request in view.pending)
    for who in "party", GM:
        assert host.view(fight, who).declarations["ayla"].targets == ("orc",)


def test_allies_in_other_seats_see_each_others_declarations(host):
    scenario = duel()
    scenario["combatants"].append({"id": "bea", "side": "party", "hp": 5, "ac": 9})
    seats = {name: {"combatants": [name]} for name in ("ayla", "bea", "orc")}
    fight = host.create(scenario, seats=seats).fight
    host.send(fight, "ayla", attack("ayla"))
    assert [list(host.view(fight, seat).declarations) for seat in seats] == [["ayla"], ["ayla"], []]


def test_everything_is_public_from_contest_on(host, fight):
    host.send(fight, "party", {"type": "declare", "actor": "ayla"})
    host.send(fight, GM, {"type": "gm", "damage": 3, "target": "orc"})
    during = host.view(fight, "raiders")
    assert during.combatants["orc"].hp == 497
    assert kinds(during.meanwhile) == ["gm", "damaged", "declarations_asked"]
    assert {told.line for told in during.meanwhile} == {None}
    play_round(host, fight)
    after = host.view(fight, "raiders", during.position)
    assert kinds(after.events)[:5] == ["declare", "gm", "damaged", "declarations_asked", "declare"]
    assert (after.meanwhile, after.length) == ([], len(host.export(fight, GM)))
    assert [told.line for told in during.events + after.events] == [*range(1, after.length + 1)]


def test_a_rewind_keeps_declarations_hidden_and_the_end_does_not(host, fight):
    opening = host.export(fight, SPECTATOR)
    host.send(fight, "party", attack("ayla"))
    for _ in range(2):
        host.send(fight, GM, {"type": "gm", "rewind": 1})
    assert host.export(fight, "raiders") == opening
    meanwhile = host.view(fight, "raiders").meanwhile
    assert max(getattr(told.event, "line", 0) for told in meanwhile) <= len(opening)
    host.send(fight, GM, {"type": "gm", "end": True})
    assert affray.audit(host.export(fight, "raiders")).complete


@pytest.mark.parametrize("dice", ["seed", "entered"])
def test_no_view_holds_a_seed_or_a_hash_of_it(host, dice):
    fight = host.create(duel(), dice=dice, seed="open sesame").fight
    for who in "party", SPECTATOR, GM:
        assert b"sesame" not in msgspec.json.encode(host.view(fight, who))
    assert host.view(fight, "party").head is None
    for call in host.export, host.receipt:
        with refused("hidden"):
            call(fight, "party")
    host.send(fight, GM, {"type": "gm", "end": True})
    assert b"sesame" in host.export(fight, "party")[0]


def test_only_the_gms_view_holds_meta(host):
    scenario = duel(meta={"table": "private 1"})
    scenario["combatants"][0]["meta"] = {"account": "private 2"}
    fight = host.create(scenario).fight
    host.send(fight, "party", attack("ayla"))
    newcomer = {"id": "bea", "side": "party", "hp": 5, "ac": 9, "meta": {"account": "private 3"}}
    host.send(fight, GM, {"type": "gm", "add": newcomer})
    assert b"private" not in msgspec.json.encode(host.view(fight, "party"))
    view = host.view(fight, GM)
    assert (view.meta, view.combatants["bea"].meta) == (scenario["meta"], newcomer["meta"])


def test_a_view_is_the_viewers_own_copy(host, fight):
    view = host.view(fight, GM)
    pristine = msgspec.json.encode(view)
    view.combatants["orc"].stats["ac"] = 99
    view.rules["effects"].clear()
    assert msgspec.json.encode(host.view(fight, GM)) == pristine


def test_a_long_log_comes_by_pages(host, fight):
    for _ in range(PAGE):
        host.send(fight, GM, {"type": "gm", "note": "it rains"})
    first = host.view(fight, SPECTATOR)
    second = host.view(fight, SPECTATOR, first.position)
    assert (len(first.events), first.position, second.position) == (PAGE, PAGE, first.length)
    assert second.events[-1].sentence == affray.sentence(second.events[-1].event)
    assert host.view(fight, SPECTATOR, None).events == []
    with refused("bad_input"):
        host.view(fight, SPECTATOR, -1)


def test_a_bots_second_seal_does_not_show_that_it_kept_its_mind(host):
    fight = host.create(duel(), sealed=True, bots={"orc": "sensible"}).fight
    first = host.view(fight, "party").seals["orc"]
    host.send(fight, GM, {"type": "gm", "damage": 1, "target": "ayla"})
    assert host.view(fight, "party").seals["orc"] != first
    host.send(fight, GM, {"type": "gm", "note": "it rains"})
    host.send(fight, "party", {"type": "forfeit", "actor": "ayla"})
    assert [opened.declaration.targets for opened in logged(host, fight, "declare")] == [("ayla",)]


def test_after_a_rewind_a_bots_seal_cannot_be_guessed_with_its_old_salt(host):
    fight = host.create(duel(), sealed=True, bots={"orc": "sensible"}).fight
    for _ in range(2):
        host.send(fight, "party", {"type": "forfeit", "actor": "ayla"})
        host.send(fight, GM, {"type": "gm", "rewind": 1})
    first, second = logged(host, fight, "declare")
    assert first.declaration == second.declaration
    assert first.salt != second.salt


@pytest.mark.parametrize("dice", ["seed", "entered"])
def test_a_hosted_sample_does_not_use_its_published_seed(host, dice):
    def seed(**options):
        return logged(host, host.create("troll", dice=dice, **options).fight, "start")[0].seed

    assert len({seed(), seed(), affray.load_scenario(sample_path("troll")).seed, None}) == 4
    assert seed(seed=5) == "5"
