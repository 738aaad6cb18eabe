"""The client in ordinary life: sleeping, posting, several devices, bad lines and lost ones."""

import json
import stat
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

import httpx2
import pytest

import affray
from affray.client import Client, Departure, Unreachable
from affray.hosting import GM, import_fight
from affray.regression.extract import extract
from affray.replays.whatif import whatif
from tests.corpus.test_corpus import HERE as CORPUS
from tests.fair.tables import Table, attack, duel
from tests.rules.table import refused
from tests.server.running import OPERATOR, serving

LONG = duel(hp=100)
BOTS = {"bots": {"monsters": "sensible"}}


def test_a_missing_salt_holds_the_table_for_two_seconds_and_only_once(table):
    seats = {"ann": {"combatants": ["ayla"]}, "ben": {"combatants": ["bo"]}}
    table = table(duel("greatswords", ("bo", "party"), hp=100), seats=seats, paused=True, **BOTS)
    ann, _asleep = table.client("ann"), table.client("ben")
    table.gm(target="bo", remove=True)
    ann.declare("ayla", targets=["orc"])
    with refused("busy"):
        table.gm(target="orc", heal=1)
    table.pass_time(1.9)
    assert (table.seen().round, table.seen().deadline, table.seen().yours) == (1, None, [])
    table.pass_time(0.1)
    ann.declare("ayla", targets=["orc"])
    assert table.seen().round == 3
    assert table.audit().unproved_rounds == {"ann": [1], "ben": [1, 2]}


@pytest.mark.parametrize("sealed", [False, True])
def test_by_post_nothing_is_lost_and_the_last_to_declare_has_a_fair_round(table, sealed):
    table = table(LONG, sealed=sealed)
    for seat, actor, target in ("party", "ayla", "orc"), ("monsters", "orc", "ayla"):
        with table.client(seat) as client:
            client.declare(actor, targets=[target])
    assert (table.seen().round, len(table.events("rolled"))) == (2, 2)
    assert table.audit().unproved_rounds == {"party": [1], "monsters": []}


def test_a_client_that_was_killed_opens_its_seal_when_it_runs_again(table):
    table = table(LONG)
    killed = table.client()
    killed.declare("ayla", targets=["orc"])
    table.answer_plainly("monsters")
    again = table.client()
    assert (again.key, table.seen().round, again.notices) == (killed.key, 2, [])
    assert table.audit().seats["party"].fair == 1
    assert {stat.S_IMODE(file.stat().st_mode) for file in table.folder.iterdir()} == {0o600}


def test_a_new_fight_waits_for_its_seats_but_not_for_a_plain_program(table):
    own_turns = duel("classic", rules={"turns": "own"})
    waiting, plain, timed = table(own_turns), table(own_turns), table(own_turns, time_limit=5)
    assert waiting.client().view().prompt.waiting_for == ("monsters",)
    assert not waiting.events("rolled")
    assert plain.host.view(plain.fight, "party").pending[0].kind == "declare"
    timed.pass_time(5)
    assert timed.seen().pending[0].kind == "declare"


def test_a_second_device_counts_once_the_first_has_endorsed_it(table):
    table = table(LONG, **BOTS)
    phone, laptop = table.client(), table.client(device="laptop")
    table.play(laptop, rounds=1)
    phone.view()
    assert laptop.key in phone.notices[0]
    phone.endorse(laptop.key)
    laptop.endorse(phone.key)
    table.play(laptop, rounds=2)
    table.play(phone, rounds=3)
    for report in table.audit(), affray.audit(phone.proof()), affray.audit(laptop.proof()):
        assert report.unproved_rounds == {"party": [1]}


def test_a_lost_device_is_replaced_and_its_seal_given_up(table):
    table = table(LONG)
    table.client().declare("ayla", targets=["orc"])
    table.answer_plainly("monsters")
    new = table.client(device="new", token=table.host.invite(table.fight, "party"))
    assert [one.kind for one in new.wait(timeout=0).yours] == ["open"]
    new.forfeit("ayla")
    table.pass_time(2)
    table.play(new, partial(table.answer_plainly, "monsters"), rounds=2)
    report = affray.audit(new.proof())
    assert (report.sound, report.key_counts, report.seats["party"].fair) == (True, False, 0)


def test_a_new_link_on_the_same_device_keeps_its_key(table):
    table = table(LONG, **BOTS)
    http = httpx2.Client(transport=httpx2.MockTransport(table.handle))
    keys = set()
    for _ in range(2):
        token = table.host.invite(table.fight, "party")
        with Client(f"http://table/#fight={table.fight}&token={token}", http=http) as client:
            keys.add(client.key)
    assert len(keys) == 1


def test_a_seat_that_comes_to_know_a_hidden_side_keeps_its_key(table):
    table = table(duel("greatswords", ("rat", "monsters"), hp=100, hidden=["monsters"]), **BOTS)
    ayla = table.client()
    table.play(ayla, rounds=1)
    ayla.close()
    holds = {"sides": ["party"], "combatants": ["rat"]}
    ayla = table.client(token=table.host.seat(table.fight, {"party": holds})["party"])
    table.play(ayla, rounds=3)
    assert "now knows other hidden sides" in ayla.notices[0]
    assert (table.audit().seats["party"].fair, affray.audit(ayla.proof()).sound) == (3, True)


def test_a_fight_of_an_older_format_is_played_unprotected(table):
    table = table(LONG, **BOTS)
    old = (CORPUS / "greatswords-seed-1.jsonl").read_bytes().splitlines(keepends=True)[:3]
    table.fight, table.tokens = import_fight(table.host.store, old)
    side, *others = table.tokens.seats
    for other in others:
        table.send(type="bot", target=other, bot="sensible")
    ayla = table.client(side)
    table.play(ayla, rounds=1)
    assert any(one["by"] == "seat" for one in table.events("declare"))
    assert "unprotected" in ayla.notices[0]
    with refused("unsupported"):
        table.send(side, type="attend", signed={})


def test_a_seat_with_a_key_takes_plain_commands_only_after_saying_so(table):
    table = table(LONG, **BOTS)
    ayla = table.client()
    with refused("unsigned"):
        table.answer_plainly("party", "party")
    table.send("party", type="attend", signed={})
    table.answer_plainly("party", "party")
    ayla.view()
    assert "no key" in ayla.notices[0]
    assert table.audit().seats["party"].unsigned == 2


def test_what_is_illegal_is_refused_unseen_and_spoils_nothing(table):
    table = table(LONG)
    ayla = table.client()
    sent = len(table.posts)
    with refused("bad_target"):
        ayla.declare("ayla", targets=["ayla"])
    with refused("not_asked"):
        ayla.choose("ayla", "none")
    with refused("unknown_option"):
        ayla.declare("ayla", acton="hold")
    assert len(table.posts) == sent


def test_an_answer_to_a_round_that_is_over_is_stale(table):
    table = table(LONG, time_limit=5, **BOTS)
    ayla = table.client()
    ayla.wait()
    table.pass_time(5)
    table.pass_time(2)
    with refused("stale"):
        ayla.declare("ayla", action="retreat")
    assert "by the default" in ayla.notices[0]


@pytest.mark.parametrize("options", [{"dice": "seed"}, {"dice": "seed", "hidden": ["monsters"]}])
def test_with_an_open_seed_moves_are_signed_and_no_round_is_fair(table, options):
    table = table(**options)
    ayla, orc = table.client("party"), table.client("monsters")
    table.play(ayla, orc)
    ayla.wait()
    counts = affray.audit(ayla.proof()).seats["party"]
    assert (counts.fair, counts.unsigned, counts.signed > 1, ayla.notices) == (0, 0, True, [])


@pytest.mark.parametrize("sealed", [False, True])
def test_a_correction_gives_signed_moves_again_as_the_gms(table, sealed):
    table = table(LONG, dice="entered", sealed=sealed)
    ayla, orc = table.client("party"), table.client("monsters")
    ayla.declare("ayla", targets=["orc"])
    orc.declare("orc", targets=["ayla"])
    ayla.roll("ayla", [3])
    orc.roll("orc", [4])
    line = next(
        one.line for one in table.host.view(table.fight, GM).events if one.event.type == "rolled"
    )
    table.send(type="correct", line=line, faces=[19])
    assert (ayla.view().round, [one["faces"] for one in table.events("rolled")[2:]]) == (
        2,
        [[19], [4]],
    )
    assert "by the GM" in ayla.notices[0]
    assert table.audit().sound


@pytest.mark.parametrize("scenario", [duel("steps"), duel("classic", rules={"turns": "own"})])
@pytest.mark.parametrize("sealed", [False, True])
def test_a_protected_fight_can_be_told_explained_extracted_and_played_otherwise(
    table, scenario, sealed
):
    table = table(scenario, sealed=sealed)
    table.play(table.client("party"), table.client("monsters"))
    lines = table.host.export(table.fight, GM)
    result = affray.replay(lines).result()
    assert affray.run(affray.load_scenario(tomllib.loads(extract(lines)))).fight.result() == result
    assert whatif(lines, stats={"ayla": {"speed": 31}}).branch.result() == result
    for line in range(1, min(len(lines), 40)):
        assert affray.explain(lines, line)


class Flaky(Table):
    """Every third request is lost, on its way there or back."""

    tries = count()

    def handle(self, request):
        if (number := next(self.tries) % 6) == 0:
            raise httpx2.ConnectError("no route")
        answer = super().handle(request)
        return httpx2.Response(502) if number == 3 else answer


def test_lost_connections_accuse_nobody_and_spoil_no_round(table, monkeypatch):
    monkeypatch.setattr("affray.client.connection._FIRST_PAUSE", 0)
    table = table(duel("steps"), kind=Flaky)
    ayla, orc = table.client("party"), table.client("monsters")
    table.play(ayla, orc)
    assert ayla.notices == orc.notices == []
    assert table.audit().unproved_rounds == {"party": [], "monsters": []}


def test_a_host_that_is_gone_leaves_the_proof(table):
    table = table(LONG, **BOTS)
    ayla = table.client()
    table.play(ayla, rounds=2)
    ayla.view()
    table.handle = lambda request: httpx2.Response(503)
    with pytest.raises(Unreachable):
        ayla.view()
    assert affray.audit(ayla.proof()).seats["party"].fair == 2
    del table.handle


@pytest.mark.parametrize("restarts", [False, True])
def test_after_a_restore_the_client_says_what_was_lost_and_goes_on(table, restarts):
    table = table(LONG, **BOTS)
    ayla = table.client()
    table.play(ayla, rounds=1)
    backup = table.snapshot()
    table.play(ayla, rounds=3)
    before, table.host = ayla.proof(), backup
    ayla = table.client() if restarts else ayla
    with pytest.raises(Departure, match="ayla attacks orc") as found:
        ayla.view()
    assert affray.diff(found.value.evidence, before).relation == "same"
    table.play(ayla, rounds=4)
    report = affray.audit(ayla.proof())
    assert (report.sound, report.unproved_rounds) == (True, {"party": [2]})


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda prompt: prompt["lines"].append(prompt["lines"].pop().replace("1", "2")), "chain"),
        (lambda prompt: prompt["receipt"].update(signature="0" * 128), "receipt"),
        (lambda prompt: prompt.update(receipt=None), "no longer signs"),
        (lambda prompt: prompt["lines"].pop(), "not of the lines"),
        (lambda prompt: prompt.update(signs=False), "not what its lines say"),
    ],
)
def test_a_view_that_does_not_hold_is_not_taken(table, spoil, problem):
    def handle(request):
        view = json.loads(Table.handle(table, request).content)
        spoil(view["prompt"])
        return httpx2.Response(200, json=view)

    table = table(LONG, **BOTS)
    ayla = table.client()
    table.gm(target="orc", damage=1)
    table.send(type="bot", target="orc")
    table.gm(end=True)
    table.handle = handle
    with pytest.raises(Departure, match=problem):
        ayla.view()
    del table.handle
    assert ayla.wait().outcome == "draw"


@pytest.mark.parametrize(
    "link", ["", "http://table/", "table/#fight=f&token=t", "http://t/#fight=f&token=é"]
)
def test_a_link_that_is_cut_is_refused(link):
    with pytest.raises(affray.BadInput):
        Client(link)


def create(server, scenario, **options):
    headers = {"Authorization": f"Bearer {OPERATOR}"}
    made = httpx2.post(
        f"{server.url}fights", json={"scenario": scenario, **options}, headers=headers
    ).json()
    return {
        seat: f"{server.url}#fight={made['fight']}&token={token}"
        for seat, token in made["seats"].items()
    }


def play(client, rounds=100):
    while (view := client.wait()).outcome == "ongoing" and view.round <= rounds:
        for asked in view.yours:
            if asked.kind == "choose":
                client.choose(asked.actor, asked.options[0])
            else:
                client.declare(asked.actor, **attack(view, asked.actor))


def test_two_players_on_two_servers_of_which_one_restarts(tmp_path):
    store = f"sqlite:{tmp_path / 'fights.db'}?shared=true"
    with serving(store) as steady, ThreadPoolExecutor() as pool:
        with serving(store) as first:
            links = create(first, duel("steps", hp=1000, rules={"max_rounds": 6}))
            clients = [
                Client(links["party"]),
                Client(links["monsters"].replace(first.url, steady.url)),
            ]
            list(pool.map(partial(play, rounds=3), clients))
        playing = [pool.submit(play, client) for client in clients]
        with serving(store, port=first.port):
            for client, done in zip(clients, playing, strict=True):
                done.result(60)
                report = affray.audit(client.proof())
                assert (report.complete, client.notices) == (True, [])
                assert report.seats[report.seat].fair == 6
                client.close()


def test_a_program_that_exits_opens_its_seal():
    program = (
        "import sys, affray.client as c; c.Client(sys.argv[1]).declare('ayla', action='retreat')"
    )
    with serving() as server:
        links = create(server, LONG)
        subprocess.run([sys.executable, "-c", program, links["party"]], check=True)
        with Client(links["monsters"]) as orc:
            orc.declare("orc", action="hold")
            assert "ayla retreats." in [one.sentence for one in orc.wait().events]
