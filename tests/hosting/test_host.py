"""Creating fights, and commanding them."""

import asyncio
import gc
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import affray
from affray.events.codec import event_of
from affray.hosting import (
    GM,
    SPECTATOR,
    Accepted,
    DeclareCommand,
    Host,
    HostKey,
    Seat,
    export_fight,
    import_fight,
)
from affray.hosting.hosted import HostedFight
from affray.scenarios.samples import sample_path
from tests.hosting.tables import SALT, attack, duel, logged, play_round, refused
from tests.postgres import DURABLE, store_url


def test_a_request_in_a_view_says_where_its_menu_is(host):
    host.create(duel(), fight="ambush")
    [request] = host.view("ambush", "party").yours
    with pytest.raises(affray.Refused, match=r"call `host\.menu") as raised:
        _ = request.menu
    assert raised.value.code == "not_asked"
    assert host.menu("ambush", "party", request.actor).targets == ("orc",)


def test_a_fight_has_committed_dice_and_a_seat_for_each_side(host):
    tokens = host.create(duel(seed=7), fight="ambush")
    start = event_of(host.export("ambush", GM)[0])
    assert (start.fight, start.dice, start.seed) == ("ambush", ("committed",), None)
    holders = {tokens.gm: GM, tokens.spectator: SPECTATOR}
    holders |= {tokens.seats["party"]: "party", tokens.seats["raiders"]: "raiders"}
    assert {token: host.identify("ambush", token) for token in holders} == holders
    assert tokens.gm not in repr(tokens)


@pytest.mark.parametrize(
    "scenario",
    [
        "troll",
        sample_path("troll"),
        sample_path("troll").read_text(),
        affray.load_scenario(sample_path("troll")),
        json.dumps(duel()),
        "\ufeffruleset: steps\ncombatants:\n- {id: a, side: a, hp: 1}\n- {id: b, side: b, hp: 1}",
    ],
    ids=["sample", "path", "toml", "typed", "json", "yaml"],
)
def test_a_scenario_comes_in_any_form(host, scenario):
    assert len(host.view(host.create(scenario).fight, GM).pending) == 2


def test_a_scenario_from_the_wire_reads_no_file(host, tmp_path):
    (table := tmp_path / "monsters.csv").write_text("name,ac,hd,damage\nOrc,13,1,1d6\n")
    borrowing = duel(bestiary=str(table))
    borrowing["combatants"][1] = {"from": "Orc", "side": "raiders"}
    for scenario in borrowing, json.dumps(borrowing):
        with pytest.raises(affray.BadInput, match="only a scenario in a file"):
            host.create(scenario)
    path = str(sample_path("troll"))
    for scenario in path, json.dumps(path), f"--- {path}\n":
        with pytest.raises(affray.BadInput, match="never a path"):
            host.create(scenario)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fight": "../up"}, "cannot be a stored fight's id"),
        ({"dice": "loaded"}, "dice"),
        ({"seed": 7}, "committed dice have no seed"),
        ({"time_limit": 0}, "time_limit"),
        ({"bots": {"pirates": "random"}}, "pirates"),
        ({"bots": {"party": "clever"}}, "clever"),
        ({"seats": {"a": {"sides": ["pirates"]}}}, "no side 'pirates'"),
        ({"seats": {"a": {"combatants": ["orc"]}, "b": {"combatants": ["orc"]}}}, "seat 'a' too"),
    ],
)
def test_bad_options_create_nothing(host, options, words):
    with pytest.raises(affray.BadInput, match=words):
        host.create(duel(), **options)
    assert host.fights() == []


def test_an_id_is_taken_once_and_fights_are_listed_by_page(host):
    for name in "cab":
        host.create(duel(), fight=name)
    host.send("b", GM, {"type": "gm", "end": True})
    with refused("conflict"):
        host.create(duel(), fight="a")
    assert [(row.fight, row.ended) for row in host.fights(limit=2)] == [("a", False), ("b", True)]
    assert [row.fight for row in host.fights(after="b")] == ["c"]


def test_the_host_says_who_gave_a_command_and_when(host, fight, clock):
    host.send(fight, "party", DeclareCommand("ayla", salt="pepper", id="one"))
    accepted = host.send(fight, GM, json.dumps(attack("orc")).encode())
    assert accepted == Accepted(round=2, phase="declare", request=2)
    assert [(d.by, d.seat, d.id, d.salt, d.time) for d in logged(host, fight, "declare")] == [
        ("seat", "party", "one", "pepper", clock.now),
        ("gm", "", "", "", clock.now),
    ]


RULED = {"action": "other", "does": [{"target": "orc", "damage": 99}]}


@pytest.mark.parametrize(
    ("who", "command", "code"),
    [
        ("party", attack("orc"), "not_yours"),
        ("party", {"type": "forfeit", "actor": "orc"}, "not_yours"),
        (SPECTATOR, attack("orc"), "not_yours"),
        ("gm", attack("orc"), "unknown_seat"),
        (None, attack("orc"), "unknown_seat"),
        ("party", attack("nobody"), "unknown_combatant"),
        ("party", {"type": "gm", "end": True}, "gm_only"),
        (SPECTATOR, {"type": "gm", "end": True}, "gm_only"),
        ("party", {"type": "rule", "actor": "ayla"}, "gm_only"),
        ("party", {"type": "bot", "target": "raiders", "bot": "random"}, "gm_only"),
        ("party", attack("ayla", declaration=RULED), "gm_only"),
        ("party", attack("ayla", declaration={"target": "orc"}), "unknown_option"),
        ("party", attack("ayla", by="gm"), "malformed"),
        ("party", attack("ayla", seat="raiders"), "malformed"),
        ("party", attack("ayla", time=1), "malformed"),
        ("party", attack("ayla", salt="\ud800"), "malformed"),
        ("party", attack("ayla", request=0), "stale"),
        ("party", DeclareCommand(["ayla"]), "malformed"),
        ("party", {"type": "start"}, "malformed"),
        ("party", {"type": []}, "malformed"),
        ("party", b"\xff{", "malformed"),
        ("party", b"[" * 100_000, "malformed"),
        ("party", 7, "malformed"),
        (GM, {"type": "gm", "add": {"id": "x", "side": "x", "hp": 1, "count": 0}}, "bad_act"),
        (GM, {"type": "gm", "add": {"from": "Orc", "bestiary": "monsters.csv"}}, "bad_act"),
        (GM, {"type": "gm", "add": {"id": "\ud800"}}, "malformed"),
        (GM, {"type": "gm", "add": {"id": object()}}, "malformed"),
        (GM, b'{"type":"gm","add":{"id":%b}}' % (b"[" * 99 + b"]" * 99), "malformed"),
        (GM, {"type": "bot", "target": "pirates", "bot": "random"}, "unknown_option"),
        (GM, {"type": "bot", "target": "party", "bot": "random", "request": 0}, "stale"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_refused_command_changes_nothing(host, fight, who, command, code):
    before = host.view(fight, GM)
    with refused(code):
        host.send(fight, who, command)
    assert (host.view(fight, GM), host.store.versions([fight])) == (before, {fight: 1})


def test_a_token_belongs_to_one_fight(host, fight):
    stranger = host.create(duel()).gm
    for token in stranger, "", "\ud800", None:
        with refused("bad_token"):
            host.identify(fight, token)
    for name in "nowhere", "../up", None, []:
        with refused("unknown_fight"):
            host.identify(name, stranger)


def test_a_side_named_gm_is_only_a_seat(host):
    scenario = duel()
    scenario["combatants"][0]["side"] = "gm"
    tokens = host.create(scenario)
    with refused("gm_only"):
        seat = host.identify(tokens.fight, tokens.seats["gm"])
        host.send(tokens.fight, seat, {"type": "gm", "end": True})


def test_a_retry_gets_the_first_answer_from_any_host(host, other, fight):
    other.view(fight, GM)
    first = host.send(fight, "party", attack("ayla", id="1", request=1))
    host.send(fight, "raiders", attack("orc", id="1"))  # ids are a seat's own
    for retrier in host, other:
        assert retrier.send(fight, "party", attack("ayla", id="1", request=1)) == first
        with refused("id_reused"):
            retrier.send(fight, "party", attack("ayla", id="1", salt="other"))
        with refused("stale"):
            retrier.send(fight, "party", attack("ayla", id="2", request=1))
    assert (first.round, len(logged(host, fight, "declare"))) == (1, 2)


def test_a_host_that_is_behind_decides_on_the_latest_state(host, other, fight):
    other.view(fight, GM)
    play_round(host, fight)
    assert other.send(fight, "party", attack("ayla", request=2)).round == 2
    assert host.send(fight, "raiders", attack("orc", request=2)).round == 3
    assert affray.audit(other.export(fight, GM)).sound


def test_two_who_declare_at_once_both_succeed(host, other, fight):
    with ThreadPoolExecutor(2) as pool:
        for request in range(1, 21):
            sent = [
                pool.submit(host.send, fight, "party", attack("ayla", request=request)),
                pool.submit(other.send, fight, "raiders", attack("orc", request=request)),
            ]
            assert sorted(each.result().round for each in sent) == [request, request + 1]


@pytest.mark.parametrize("kind", DURABLE)
def test_everything_survives_a_restart(kind, tmp_path, clock):
    with store_url(kind, tmp_path) as url:
        with Host(url, clock=clock, timer=False) as host:
            tokens = host.create(duel(), time_limit=30, bots={"raiders": "sensible"})
            fight = tokens.fight
            host.invite(fight, SPECTATOR)
            first = host.send(fight, "party", attack("ayla", id="1"))
            view, receipt = host.view(fight, "party"), host.receipt(fight, "party")
        with Host(url, clock=clock, timer=False) as host:
            assert host.view(fight, host.identify(fight, tokens.seats["party"])) == view
            assert host.receipt(fight, "party") == receipt
            assert host.send(fight, "party", attack("ayla", id="1")) == first
            assert host.tick(clock.now + 30_000) == [fight]
            assert host.view(fight, "party").round == 3
            assert affray.audit(host.export(fight, "party"), receipt=receipt).sound


def test_the_store_holds_no_token(host):
    tokens = host.create(duel())
    [entry] = host.store.read(tokens.fight)
    stored = (entry.note + b"".join(entry.lines)).decode()
    assert not any(t in stored for t in (tokens.gm, tokens.spectator, *tokens.seats.values()))


def test_receipts_come_only_from_the_key_that_the_log_names(host, fight):
    key = HostKey.generate()
    with Host(host.store, key=key, timer=False) as signer:
        receipt = signer.receipt(signer.create(duel()).fight, SPECTATOR)
        assert (receipt.host_key, receipt.verify()) == (key.public, True)
        with refused("no_receipt"):
            signer.receipt(fight, GM)


def test_newcomers_go_to_their_sides_seat_and_a_new_side_can_be_invited(host, fight):
    for name, side in ("bea", "party"), ("wolf", "beasts"):
        host.send(fight, GM, {"type": "gm", "add": {"id": name, "side": side, "hp": 5, "ac": 9}})
    host.send(fight, "party", attack("bea"))
    assert host.view(fight, GM).combatants["wolf"].seat is None
    token = host.invite(fight, "beasts")
    host.send(fight, host.identify(fight, token), attack("wolf"))
    host.invite(fight, "guest", Seat(combatants=("bea",)))
    host.send(fight, "guest", attack("bea"))
    with refused("not_yours"):
        host.send(fight, "party", attack("bea"))
    with refused("bad_input"):
        host.invite(fight, "pirates")


def test_a_new_token_revokes_the_old(host, other):
    tokens = host.create(duel())
    other.identify(tokens.fight, tokens.gm)
    new = host.invite(tokens.fight, GM)
    for each in host, other:
        with refused("bad_token"):
            each.identify(tokens.fight, tokens.gm)
        assert each.identify(tokens.fight, new) is GM


def test_a_token_that_another_host_replaced_lands_no_command(host, other):
    tokens = host.create(duel())
    fight, old = tokens.fight, tokens.seats["party"]
    seat = other.identify(fight, old)
    new = host.invite(fight, "party")
    with refused("bad_token"):
        other.send(fight, seat, attack("ayla"), token=old)
    assert logged(host, fight, "declare") == []
    other.send(fight, seat, attack("ayla"), token=new)


def test_a_menu_and_a_check_are_for_ones_own(host, fight):
    assert host.menu(fight, "party", "ayla").targets == ("orc",)
    assert host.check(fight, "party", attack("ayla")).seal is None
    with refused("not_yours"):
        host.menu(fight, "party", "orc")
    for command, code in [
        (attack("orc"), "not_yours"),
        (attack("ayla", declaration={"targets": ["ayla"]}), "bad_target"),
        (attack("ayla", declaration=RULED), "gm_only"),
        (attack("ayla", request=0), "stale"),
        ({"type": "forfeit", "actor": "ayla"}, "malformed"),
    ]:
        with refused(code):
            host.check(fight, "party", command)
    assert logged(host, fight, "declare") == []


def test_a_sealed_round(host):
    fight = host.create(duel(), sealed=True).fight
    with refused("malformed"):
        host.check(fight, "party", attack("ayla", salt="short"))
    for seat, actor in ("party", "ayla"), ("raiders", "orc"):
        seal = host.check(fight, seat, attack(actor, salt=SALT)).seal
        host.send(fight, seat, {"type": "seal", "actor": actor, "seal": seal})
    # Before it opens its own, a player can hold the host to every seal.
    assert host.receipt(fight, "party").length == len(host.export(fight, GM))
    with refused("bad_seal"):
        host.send(fight, "party", attack("ayla", salt=SALT + "!"))
    host.send(fight, "party", attack("ayla", salt=SALT))
    assert host.view(fight, "raiders").declarations == {}
    assert host.send(fight, "raiders", {"type": "forfeit", "actor": "orc"}).round == 2
    assert [event.who for event in logged(host, fight, "unopened")] == ["orc"]


def test_only_the_gm_is_asked_for_a_ruling(host, fight):
    host.send(fight, "party", attack("ayla", declaration={"action": "other", "note": "a spell"}))
    host.send(fight, "raiders", attack("orc"))
    assert host.view(fight, "party").yours == []
    assert [request.note for request in host.view(fight, GM).yours] == ["a spell"]
    host.send(fight, GM, {"type": "rule", "actor": "ayla", "does": RULED["does"]})
    assert host.view(fight, "party").combatants["orc"].hp == 500 - 99


def test_memory_is_bounded_and_a_dropped_fight_comes_back():
    with Host("memory:", cache=3, timer=False) as host:
        fights = [host.create(duel()).fight for _ in range(12)]
        for fight in fights:
            host.subscribe(fight, GM).get()
            with refused("unknown_fight"):
                host.view(f"no-{fight}", GM)
        gc.collect()
        held = [each.name for each in gc.get_objects() if isinstance(each, HostedFight)]
        assert sum(name.removeprefix("no-") in fights for name in held) == 3
        assert [play_round(host, fight).round for fight in fights] == [2] * 12


def test_asyncio(host):
    async def play():
        tokens = await host.aio.create(duel())
        seats = [await host.aio.identify(tokens.fight, token) for token in tokens.seats.values()]
        sends = map(host.aio.send, [tokens.fight] * 2, seats, [attack("ayla"), attack("orc")])
        await asyncio.gather(*sends)
        with refused("bad_token"):
            await host.aio.identify(tokens.fight, "guess")
        return await host.aio.view(tokens.fight, SPECTATOR)

    assert asyncio.run(play()).round == 2


def test_a_seat_cannot_grow_a_log_without_end(host, other, fight, monkeypatch):
    monkeypatch.setattr("affray.hosting.permissions.MAX_DECLARATIONS", 3)
    for number in range(3):
        last = host.send(fight, "party", attack("ayla", id=str(number)))
    for each in host, other:
        with refused("too_many_declarations"):
            each.send(fight, "party", attack("ayla"))
        assert each.send(fight, "party", attack("ayla", id="2")) == last
    host.send(fight, "raiders", attack("orc"))
    assert play_round(host, fight).round == 3


def test_a_command_may_be_json_text(host, fight):
    host.send(fight, "party", '{"type": "declare", "actor": "ayla"}')
    assert [declared.actor for declared in logged(host, fight, "declare")] == ["ayla"]
    for text in "ayla", '{"type": "gm", "note": "\ud800"}':
        with refused("malformed"):
            host.send(fight, GM, text)


def test_a_closed_host_says_so_to_asyncio(host, fight):
    host.close()
    with refused("store_unavailable"):
        asyncio.run(host.aio.view(fight, GM))


def test_a_wrong_argument_is_refused_at_once(host, fight):
    async def never_awaited(view): ...

    for mistake in (
        lambda: Host(None),
        lambda: Host("memory:", key="host.key"),
        lambda: Host("memory:", clock=5),
        lambda: host.subscribe(fight, GM, callback=never_awaited),
        lambda: host.subscribe(fight, GM, callback="print"),
        lambda: export_fight(host, fight),
        lambda: import_fight("memory:", host.export(fight, GM)),
    ):
        with refused("bad_input"):
            mistake()


def test_a_subscription_is_closed_by_async_with(host, fight):
    async def follow():
        async with await host.aio.subscribe(fight, GM) as views:
            return views, await views.aget()

    views, view = asyncio.run(follow())
    assert (views.closed, view.round) == (True, 1)
