"""What the engine refuses of protected seats. It checks no signature, so these are made up."""

import pytest

import affray
from affray.engine.commands.decide import awaiting
from affray.engine.commands.seals import seal_of
from affray.engine.fair.checks import MAX_KEYS
from affray.engine.fair.salting import pledge_of
from affray.engine.fair.signing import Seen, check_signature
from affray.engine.round.phases import stage_of
from affray.events.commands import Attend, Concede, Declare, Salt, Seal, Signed
from tests.fair.tables import duel
from tests.rules.table import refused

HOLD = affray.Declaration()
ATTACK = affray.Declaration(targets=("ayla",))


class Seats:
    """Both seats have attended, and each salt is its seat's name."""

    def __init__(self, scenario=None):
        self.fight, self.number = affray.Fight.start(scenario or duel(hp=99), dice="committed"), 0
        for seat in "party", "monsters":
            self.send(seat, Attend)

    def send(self, seat, kind, *fields, **signed):
        self.number += 1
        usual = {"key": "1" * 64, "signature": "1" * 128, "number": self.number}
        signed = Signed(**usual | {"pledge": pledge_of(seat)} | signed)
        return self.fight.send(kind(*fields, by="seat", seat=seat, signed=signed))

    def seal(self):
        self.send("party", Seal, "ayla", seal_of("", 1, "ayla", HOLD, "s"))


@pytest.mark.parametrize(
    ("code", "kind", "fields", "signed"),
    [
        ("bad_signature", Declare, ["ayla"], {"signature": None}),
        ("bad_signature", Declare, ["ayla"], {"key": "2" * 64}),
        ("bad_signature", Declare, ["ayla"], {"number": 1}),
        ("malformed", Declare, ["ayla"], {"withheld": True}),
        ("not_asked", Declare, ["ayla"], {"salt": "party"}),
        ("not_asked", Concede, ["party"], {"salt": "party"}),
        ("not_asked", Salt, [], {}),
    ],
)
def test_a_signed_command_is_refused(code, kind, fields, signed):
    with refused(code):
        Seats().send("party", kind, *fields, **signed)


def test_only_a_seat_attends_and_only_with_what_it_signed():
    for command in Attend(by="seat", seat="ann"), Attend(by="gm", signed=Signed()):
        with refused("malformed"):
            Seats().fight.send(command)


def test_a_device_with_no_key_must_attend_again_after_one_that_has():
    seats, keyless = Seats(), {"key": None, "signature": None}
    seats.send("party", Attend, **keyless)
    seats.send("party", Declare, "ayla", **keyless)
    seats.send("party", Attend)
    with refused("unsigned"):
        seats.send("party", Declare, "ayla", **keyless)


def test_a_seat_has_only_so_many_keys():
    seats = Seats()
    for number in range(1, MAX_KEYS):
        seats.send("party", Attend, key=f"{number:064}")
    with refused("too_many_declarations"):
        seats.send("party", Attend, key="f" * 64)


def test_once_a_salt_is_out_nothing_is_decided_and_no_pledge_is_changed():
    seats = Seats()
    seats.seal()
    seats.send("monsters", Declare, "orc", ATTACK, salt="free")
    with refused("busy"):
        seats.fight.gm(target="orc", heal=1)
    seats.send("party", Declare, "ayla", HOLD, "s", pledge=pledge_of("searched for"))
    seats.send("latecomer", Attend)
    state = seats.fight.state
    assert (stage_of(state), awaiting(state)) == ("salt", "the players' salts")
    assert seats.fight.pending[0].options == ("party",)
    for code, seat, salt in (
        ("bad_seal", "party", "searched for"),
        ("not_asked", "latecomer", "latecomer"),
        ("not_asked", "monsters", "monsters"),
        ("malformed", "party", ""),
    ):
        with refused(code):
            seats.send(seat, Salt, salt=salt)
    with refused("busy"):
        seats.fight.concede("monsters")
    seats.fight.gm(note="a note is never refused")
    salted = seats.send("party", Salt, salt="party")[1]
    assert salted.seats == ("monsters", "party")


def test_the_gm_may_step_in_among_openings_until_a_salt_is_out():
    seats = Seats()
    seats.seal()
    seats.send("monsters", Declare, "orc", ATTACK)
    seats.fight.gm(target="orc", damage="1d4")
    for seat in "party", "monsters":
        seats.send(seat, Salt, salt=seat)
    seats.send("party", Declare, "ayla", HOLD, "s")
    assert seats.fight.pending[0].options == ("monsters", "party")


def test_nobody_declares_before_the_hit_points_are_rolled():
    started = affray.Fight.start(duel("classic", hp="4d8"), dice="committed")
    fight = affray.Fight.take_up([(started.lines[0], started.state.start)], started.secret)
    assert fight.pending[0].kind == "proceed"
    with refused("not_asked"):
        fight.declare("ayla")


def test_a_newcomer_to_a_crowd_has_its_hit_points_salted_and_all_are_asked_again():
    seats = Seats(duel("classic", *((f"rat{n}", "monsters") for n in range(100))))
    seats.fight.gm(add={"id": "imp", "side": "monsters", "hp": "2d6"})
    seats.fight.default(seats.fight.pending[0])
    assert len(seats.fight.pending) == 103


def test_a_keyless_salt_must_still_be_for_this_request_and_these_lines():
    fight = Seats().fight
    for request, head in (2, fight.head), (1, "0" * 64):
        command = Salt(by="seat", signed=Signed(request=request, head=head, salt="s"))
        with refused("stale"):
            check_signature(fight.state, command, Seen(fight.lines, 1))


def test_a_head_from_before_the_last_contest_is_stale():
    fight = affray.Fight.start(duel(hp=99), dice="committed")
    old = fight.head
    for who in "ayla", "orc":
        fight.declare(who)
    seen = Seen(fight.lines, 2)
    check_signature(
        fight.state, Salt(by="seat", signed=Signed(None, 0, 2, fight.head, salt="s")), seen
    )
    with refused("stale"):
        check_signature(
            fight.state, Salt(by="seat", signed=Signed(None, 0, 2, old, salt="s")), seen
        )
