import hashlib

import affray
from affray.engine.commands.seals import seal_of
from affray.events.commands import Declaration, Forfeit, Seal
from affray.events.consequences import Lapsed, Rolled, Unopened
from tests.rules.table import ayla, greatswords, orc, rat, refused, waiting


def sealed(*roster):
    scenario = greatswords.load(list(roster) or [ayla(), orc()])
    fight = affray.Fight.start(scenario, seed=1, sealed=True, fight_id="f")
    fight.seal("ayla", targets=["orc"], salt="a")
    return fight


def rollers(events):
    return [event.who for event in events if isinstance(event, Rolled)]


def test_a_seal_is_the_hash_of_sorted_compact_json():
    text = '["affray seal","f",2,"åsa",{"defend":true,"targets":["orc"]},"salt"]'
    made = seal_of("f", 2, "åsa", Declaration(targets=("orc",), defend=True), "salt")
    assert made == hashlib.sha256(text.encode()).hexdigest()


def test_nobody_opens_until_all_have_sealed():
    fight = sealed()
    with refused("not_asked"):
        fight.declare("ayla", targets=["orc"], salt="a")
    fight.seal("orc", salt="o")
    assert waiting(fight) == [("open", "ayla"), ("open", "orc")]
    with refused("not_asked"):
        fight.seal("orc", targets=["ayla"], salt="o")
    fight.declare("orc", salt="o")
    with refused("not_asked"):
        fight.declare("orc", salt="o")
    with refused("not_asked"):
        fight.send(Forfeit("orc", by="seat"))
    assert rollers(fight.declare("ayla", targets=["orc"], salt="a")) == ["ayla"]


def test_an_opening_must_match_its_seal():
    fight = sealed()
    fight.seal("orc", salt="o")
    for change in ({"salt": "b"}, {"salt": "a", "force": True}):
        with refused("bad_seal"):
            fight.declare("ayla", targets=["orc"], **change)


def test_a_seal_needs_a_salt():
    with refused("bad_seal"):
        sealed().seal("orc", salt="")


def test_a_copied_seal_cannot_be_opened_by_another():
    fight = sealed()
    fight.seal("ayla", salt="a")
    fight.send(Seal("orc", fight.state.this_round.seals["ayla"], by="seat"))
    with refused("bad_seal"):
        fight.declare("orc", salt="a")


def test_a_seal_never_opened_is_logged_and_holds():
    fight = sealed()
    fight.seal("orc", targets=["ayla"], salt="o")
    fight.declare("orc", targets=["ayla"], salt="o")
    events = fight.default(fight.pending[0])
    assert Unopened("ayla") in events
    assert rollers(events) == ["orc"]


def test_an_illegal_declaration_is_not_made_legal_by_its_seal():
    fight = sealed()
    with refused("bad_target"):
        fight.seal("orc", targets=["orc"], salt="o")
    fight.send(Seal("orc", seal_of("f", 1, "orc", Declaration(targets=("orc",)), "o"), by="seat"))
    with refused("bad_target"):
        fight.declare("orc", targets=["orc"], salt="o")


def test_what_was_legal_when_sealed_opens_after_the_gm_steps_in():
    fight = sealed(ayla(), orc(), rat())
    fight.gm(remove=True, target="orc")
    fight.default(fight.pending[0])
    events = fight.declare("ayla", targets=["orc"], salt="a")
    assert Lapsed("ayla", "attack", "target_gone", "C6", "orc") in events
