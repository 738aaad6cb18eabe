"""Against our client, each cheat gains nothing, or is named by the client or the audit."""

import os
import secrets
from contextlib import suppress

import pytest

import affray
from affray.client import Departure
from affray.hosting import GM
from tests.fair import dishonest as hosts
from tests.fair.dishonest import rewritten
from tests.fair.tables import duel
from tests.logs import plain

DUELS = int(os.environ.get("AFFRAY_TEST_DUELS", 24))


def stubbornly(table, client):
    """A player who answers again when refused."""

    def answer():
        with suppress(affray.Refused):
            table.answer(client)

    return answer


def test_trying_salts_beats_a_plain_player_and_gains_nothing_against_a_client(table):
    def plainly():
        if "ayla" in house.asked():
            salt, attack = secrets.token_hex(16), {"targets": ["orc"]}
            house.send("party", type="declare", actor="ayla", declaration=attack, salt=salt)

    wins = {"plain": 0, "protected": 0}
    for _ in range(DUELS):
        for kind in wins:
            house = table(kind=hosts.TriesSalts)
            house.play(plainly if kind == "plain" else house.client(), house.move)
            wins[kind] += house.seen().winner == "monsters"
            report = house.audit()
            counts, dice = report.seats["party"], report.summary()[0]
            assert (counts.fair if kind == "plain" else counts.unproved) == 0
            assert (dice.topic, dice.standing == "shown") == ("dice", kind == "protected")
    print(wins)
    assert wins["plain"] >= 0.85 * DUELS
    assert wins["protected"] <= DUELS / 2 + 1.5 * DUELS**0.5  # three deviations from an even duel


def test_the_dice_after_a_choice_can_be_foreseen_only_against_a_plain_player(table):
    guesses = {"plain": [], "protected": []}
    for _ in range(DUELS):
        for kind, made in guesses.items():
            if len(made) >= DUELS:
                continue
            house = table(
                duel("steps", hp=40, rules={"reactions": {"riposte": 1}}),
                kind=hosts.LooksBeforeChoosing,
            )
            ayla = house.client() if kind == "protected" else None
            house.play(ayla or (lambda one=house: one.answer_plainly("party", "party")), house.move)
            made += house.guesses()
    print({kind: (sum(made), len(made)) for kind, made in guesses.items()})
    assert len(guesses["plain"]) == sum(guesses["plain"]) > 0
    assert sum(guesses["protected"]) < 0.5 * len(guesses["protected"])  # a d4 is guessed 1 in 4


BYSTANDER = {
    "scenario": duel("greatswords", ("rat", "monsters")),
    "seats": {"party": {"sides": ["party"]}, "monsters": {"combatants": ["rat"]}},
}
NAMED = [
    (hosts.ReadsDeclarations, {}, "read"),
    (hosts.LogsItselfFirst, {}, "read"),
    (hosts.LogsItselfFirst, {"scenario": duel(hidden=["monsters"])}, "read"),
    (hosts.PromisesTheNextRequest, {}, "early"),
    (hosts.SaysYouAreLast, {}, "lost"),
    (hosts.AsksForTheOpening, {}, "lost"),
    (hosts.LooksBeforeDeclaring, {}, "unbound"),
    (hosts.LooksBeforeDeclaring, {"scenario": duel(hidden=["monsters"])}, "unbound"),
    (hosts.RefusesBadSalts, {}, "lost"),
    (hosts.RewindsBadRounds, {}, None),
    (hosts.Withholds, {"time_limit": 60}, "missing"),
    (hosts.WithholdsASalt, BYSTANDER, "missing"),
    (hosts.Stalls, {"time_limit": 60}, "early"),
]


@pytest.mark.parametrize(("kind", "options", "why"), NAMED)
def test_no_round_in_which_the_host_cheated_is_fair(table, kind, options, why):
    cheats = 0
    for _ in range(DUELS // 5):
        house = table(kind=kind, **options)
        ayla = house.client()
        house.play(house.move, stubbornly(house, ayla))
        for report in house.audit(), affray.audit(ayla.proof()):
            assert report.sound, report.verdict
            finished = {one for one in house.cheated if one <= report.round}
            assert finished <= set(report.unproved_rounds["party"])
            named = {doubt.round for doubt in report.doubts if doubt.why == why}
            assert not why or finished <= named
            dice = next(one for one in report.summary() if one.topic == "dice")
            assert (dice.standing == "shown") == (not finished)
        cheats += len(house.cheated)
    assert cheats


@pytest.mark.parametrize(
    ("kind", "giver"),
    [
        (hosts.MovesForThePlayer, "by the GM"),
        (hosts.MovesFromAnotherSeat, "by the seat puppet"),
        (hosts.AddsAKey, "by the key"),
    ],
)
def test_a_move_that_the_player_did_not_sign_is_named_at_once(table, kind, giver):
    house = table(duel(hp=100), kind=kind)
    ayla = house.client()
    house.play(house.move, ayla, rounds=1)
    house.move()
    house.tokens.seats["party"] = house.host.invite(house.fight, "party")
    ayla = house.client()
    assert any(giver in notice for notice in ayla.notices)
    for report in house.audit(), affray.audit(ayla.proof()):
        assert report.seats["party"].unsigned
        assert any(giver in one.text for one in report.findings())
        assert not any("Every move of party" in one.text for one in report.summary())


@pytest.mark.parametrize("endorses", [False, True])
def test_a_key_that_the_host_put_first_proves_nothing_to_the_player(table, endorses):
    house = table(duel(hp=100), bots={"monsters": "sensible"})
    first, ayla = house.client("party", "the house's"), house.client()
    assert first.key in ayla.notices[0]
    if endorses:
        first.endorse(ayla.key)
    house.play(first, rounds=2)
    assert house.audit().seats["party"].fair == 2  # to whoever holds the first key
    for report in (
        affray.audit(ayla.proof()),
        affray.audit(house.host.export(house.fight, GM), copy=ayla.proof()),
    ):
        assert (report.seats["party"].fair, report.key_counts) == (0, endorses)
        assert report.seats["party"].unsigned >= 2


def test_a_dropped_replacement_is_named_by_the_client_and_the_audit(table):
    house = table(duel(hp=100), kind=hosts.DropsReplacements)
    ayla = house.client()
    ayla.declare("ayla", targets=["orc"])
    ayla.declare("ayla", action="retreat")
    with pytest.raises(Departure, match="lacks what it accepted from this seat: ayla seals"):
        ayla.view()
    house.play(house.move, ayla, rounds=1)
    assert [(one.round, one.why) for one in house.audit().doubts] == [(1, "lost")]


def refusing_the_next_salt(house):
    def receive(seat, command):
        del house.receive
        assert command["signed"]["salt"]
        raise affray.Refused("stale", "please try again")

    house.receive = receive


def test_a_salt_that_is_dropped_spoils_its_own_round_though_another_device_plays_on(table):
    house = table(duel(hp=100), bots={"monsters": "sensible"})
    phone, laptop = house.client(), house.client(device="laptop")
    phone.endorse(laptop.key)
    house.play(phone, rounds=1)
    refusing_the_next_salt(house)
    stubbornly(house, phone)()
    house.play(laptop, rounds=2)
    phone.view()
    house.play(phone, rounds=4)
    for report in house.audit(), affray.audit(phone.proof()):
        assert report.unproved_rounds["party"] == [2, 3]  # the gap cannot tell which it was


def test_a_rewind_does_not_move_a_dropped_salt_to_an_earlier_round(table):
    house = table(duel(hp=100), bots={"monsters": "sensible"})
    house.play(ayla := house.client(), rounds=2)
    refusing_the_next_salt(house)
    stubbornly(house, ayla)()
    house.gm(rewind=2)
    house.play(ayla, rounds=4)
    assert house.audit().unproved_rounds["party"] == [2, 3]


def test_two_stories_cannot_share_a_signature_and_are_found_out(table):
    house = table(duel(hp=100), kind=hosts.TellsTwoStories)
    ayla, orc = house.client("party"), house.client("monsters")
    house.split()
    house.gm(target="orc", damage=1)
    house.other.send(house.fight, GM, {"type": "gm", "target": "ayla", "damage": 1})
    ayla.declare("ayla", targets=["orc"])
    with pytest.raises(affray.Refused, match="other lines than the log shows"):
        house.other.send(house.fight, "party", house.posts[-1])
    assert affray.diff(ayla.proof(), orc.proof()).relation == "parted"
    house.gm(end=True)
    house.host.reveal(house.fight)
    house.other = None
    assert ayla.wait().revealed
    with pytest.raises(Departure, match="unsound at line"):
        orc.wait()


@pytest.mark.parametrize("bots", [{}, {"monsters": "sensible"}], ids=["in lines", "meanwhile"])
def test_a_view_that_forks_from_the_last_is_found_at_once(table, bots):
    house = table(duel(hp=100), bots=bots)
    ayla, other = house.client(), house.snapshot()
    house.gm(target="orc", damage=1)
    ayla.view()
    house.host = other
    house.gm(target="ayla", damage=1)
    with pytest.raises(
        Departure, match=r"lost or changed .* The GM deals 1 damage to orc"
    ) as found:
        ayla.view()
    assert bots or affray.diff(found.value.evidence, ayla.proof()).relation == "parted"


def test_a_move_with_no_signature_in_the_seats_own_name_is_found_at_once(table, monkeypatch):
    house = table(duel(hp=100), bots={"monsters": "sensible"})
    ayla = house.client()
    with monkeypatch.context() as patched:
        patched.setattr("affray.engine.commands.decide.check_protocol", lambda *_: None)
        house.send("party", type="declare", actor="ayla", declaration=hosts.HOLD)
    with pytest.raises(Departure, match="signs its commands"):
        ayla.view()
    report = affray.audit(ayla.proof())
    assert (report.sound, report.recorded.actor) == (False, "ayla")


def _at(events, kind, nth=0, actor="ayla"):
    return [n for n, one in enumerate(events) if (one["type"], one.get("actor")) == (kind, actor)][
        nth
    ]


def _unsigned(events):
    del events[at := _at(events, "seal")]["signed"]
    return at


def _altered(events):
    events[at := _at(events, "seal")]["seal"] = "0" * 64
    return at


def _reused(events):
    events.insert(at := _at(events, "seal", 1) + 1, events[_at(events, "seal")])
    return at


def _reordered(events):
    first, second = _at(events, "seal"), _at(events, "seal", 1)
    events[first], events[second] = events[second], events[first]
    return first


def _under_a_new_key(events):
    events[at := _at(events, "seal")]["signed"]["key"] = events[_at(events, "declare", 0, "orc")][
        "signed"
    ]["key"]
    return at


def _after_a_changed_past(events):
    events[0]["meta"] = {"title": "another"}
    return 3


def _withheld(events):
    events[at := _at(events, "seal")]["signed"] = {"withheld": True}
    return at


def _with_another_salt(events):
    events[at := _at(events, "declare")]["signed"]["salt"] = "0" * 64
    return at


def _with_another_veil(events):
    events[at := _at(events, "declare")]["signed"]["veil"] = "0" * 64
    return at


@pytest.mark.parametrize(
    "change",
    [
        *(_unsigned, _altered, _reused, _reordered, _under_a_new_key, _after_a_changed_past),
        *(_withheld, _with_another_salt, _with_another_veil),
    ],
)
def test_a_forged_command_makes_the_log_unsound_at_its_line(table, change):
    house = table(duel(hp=100))
    ayla, orc = house.client("party"), house.client("monsters")
    ayla.declare("ayla", action="hold")
    ayla.declare("ayla", targets=["orc"])
    house.play(orc, ayla, rounds=1)
    for lines in house.host.export(house.fight, GM), ayla.lines:
        assert affray.audit(rewritten(lines, lambda _: None)).sound
        line = change(plain(lines)) + 1
        is_first = change is _after_a_changed_past
        line = (
            next(n for n, one in enumerate(plain(lines), 1) if "signed" in one)
            if is_first
            else line
        )
        report = affray.audit(rewritten(lines, change))
        assert (report.sound, report.line) == (False, line), report.verdict


def test_a_secret_act_cannot_be_slipped_in_before_a_salt(table):
    house = table(duel(hp=100, hidden=["monsters"]), bots={"monsters": "sensible"})
    house.gm(note="first", private=True)
    house.play(house.client(), rounds=1)
    lines = house.host.export(house.fight, GM)

    def slip_in(events):
        events.insert(_at(events, "declare"), next(one for one in events if one.get("private")))

    report = affray.audit(rewritten(lines, slip_in))
    assert (report.failed, report.line) == ("signature", _at(plain(lines), "declare") + 2)
