import copy
import pickle

import pytest

import affray
from affray.engine.dice import sources as dice
from affray.events.codec import chain
from affray.events.commands import Choose, Declaration, Declare, Proceed, Roll, Rule, Seal
from affray.events.consequences import Damaged, Rolled
from tests.fights import SECRET
from tests.rules.table import BOW, SPEAR, SWORD, ayla, bo, greatswords, orc, refused, steps, waiting


def duel(play=greatswords, **options):
    return affray.Fight.start(play.load([ayla(), orc()]), **options)


def both_attack(fight, **options):
    return fight.declare("ayla", targets=["orc"], **options) + fight.declare("orc", targets="ayla")


def faces(fight):
    return [event.faces for event in fight.events if isinstance(event, Rolled)]


def test_a_command_returns_the_events_that_it_logged():
    fight = duel(seed=7)
    before = fight.events
    events = both_attack(fight)
    assert fight.events[len(before) :] == events
    assert fight.events[-1] == events[-1]
    assert before == fight.events[:3], "an earlier list of events does not grow"


def test_a_seed_is_text_and_a_fresh_one_is_recorded():
    assert duel(seed=7).lines == duel(seed="7").lines
    first, second = duel(), duel()
    assert first.state.start.seed != second.state.start.seed
    again = duel(seed=first.state.start.seed)
    assert both_attack(again) == both_attack(first)


def test_with_entered_dice_the_fight_waits_for_each_roll():
    fight = duel(dice="entered")
    both_attack(fight)
    (request,) = fight.pending
    assert (request.kind, request.actor, request.against, request.dice) == (
        "roll", "ayla", "orc", "1d20",
    )  # fmt: skip
    for wrong in ([21], [0], [], [3, 4], None):
        with refused("bad_faces"):
            fight.roll("ayla", wrong)
    with refused("bad_faces"):
        fight.default(request)
    with refused("not_asked"):
        fight.roll("orc", [17])
    fight.roll("ayla", [17])
    fight.roll("orc", 3)
    assert fight.state.combatants["orc"].hp == 13


def test_a_roll_left_to_the_seed_shows_the_face_that_the_seed_alone_gives():
    seeded, mixed = duel(seed=7), duel(seed=7, dice="entered")
    both_attack(seeded)
    both_attack(mixed)
    mixed.roll("ayla", [1])
    mixed.default(mixed.pending[0])
    assert faces(mixed) == [(1,), faces(seeded)[1]]


@pytest.mark.parametrize("options", [{"seed": 1}, {"dice": "committed"}])
def test_a_fight_that_rolls_its_own_dice_refuses_entered_faces(options):
    with refused("not_asked"):
        duel(**options).roll("ayla", [20])


def test_a_stale_answer_is_refused():
    fight = duel(seed=1)
    old = fight.pending[0]
    fight.declare("ayla", request=old.id)
    fight.declare("orc", request=old.id)
    with refused("stale"):
        fight.declare("ayla", request=old.id)
    with refused("stale"):
        _ = old.menu


def test_check_declares_nothing():
    fight = duel(seed=1)
    lines = list(fight.lines)
    fight.check("ayla", targets=["orc"], force=True)
    with refused("needs_weapon"):
        fight.check("ayla", targets=["orc"], interpose=True)
    with refused("gm_only"):
        fight.check("ayla", targets=["orc"], modifier=2, by="seat")
    assert fight.lines == lines


@pytest.mark.parametrize(
    ("code", "command"),
    [
        ("unknown_option", lambda fight: fight.declare("ayla", target="orc")),
        ("malformed", lambda fight: fight.declare("ayla", to=[1.5, 2])),
        ("malformed", lambda fight: fight.declare("ayla", modifier=2**70)),
        ("malformed", lambda fight: fight.declare("ayla", action="other", note="\ud800")),
        ("malformed", lambda fight: fight.declare(None)),
        ("malformed", lambda fight: fight.declare("ayla", by="nobody")),
        ("malformed", lambda fight: fight.declare("ayla", salt=b"\xff" * 400)),
        ("malformed", lambda fight: fight.send(Declare("ayla", object(), by="gm"))),
        ("malformed", lambda fight: fight.send(Damaged("orc", 9, 0, "", "gm", "C12"))),
        ("malformed", lambda fight: fight.declare("ayla", targets="orc", by="default")),
        ("not_asked", lambda fight: fight.send(fight.state.start)),
        ("not_asked", lambda fight: fight.send(Proceed(by="gm"))),
        ("not_asked", lambda fight: fight.send(Seal("ayla", "0" * 64, by="seat"))),
        ("not_asked", lambda fight: fight.choose("ayla", "follow")),
        ("not_asked", lambda fight: fight.rule("ayla")),
        ("gm_only", lambda fight: fight.send(Rule("ayla", by="seat"))),
        ("unknown_combatant", lambda fight: fight.choose("nobody", "follow")),
    ],
)
def test_a_refusal_leaves_state_and_log_as_they_were(code, command):
    fight = duel(seed=1)
    lines, state = list(fight.lines), fight.state.copy()
    with refused(code):
        command(fight)
    assert (fight.lines, fight.state) == (lines, state)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, MemoryError, affray.Refused("odd", "")])
def test_an_exception_in_mid_round_leaves_state_and_log_as_they_were(failure, monkeypatch):
    fight, undisturbed = duel(steps, seed=1), duel(steps, seed=1)
    fight.declare("ayla", targets=["orc"])
    lines, state = list(fight.lines), fight.state.copy()
    held, held_orc = fight.state, fight.state.combatants["orc"]
    throws = iter([20, 1, 8])  # Ayla has done her damage when the dice give out

    def face(*_):
        if (thrown := next(throws, None)) is None:
            raise failure
        return thrown

    with monkeypatch.context() as patch:
        patch.setattr(dice, "face", face)
        with pytest.raises(failure if isinstance(failure, type) else type(failure)):
            fight.declare("orc", targets=["ayla"])
    assert (fight.lines, fight.state) == (lines, state)
    assert held is fight.state
    assert held_orc is fight.state.combatants["orc"]
    fight.declare("orc", targets=["ayla"])
    both_attack(undisturbed)
    assert fight.lines == undisturbed.lines


def test_a_default_must_be_the_default():
    fight = duel(dice="entered", seed=1)
    both_attack(fight, force=True)
    with refused("malformed"):
        fight.send(Roll("ayla", (20,), by="default"))
    fight.roll("ayla", 9)
    fight.roll("orc", 2)
    with refused("malformed"):
        fight.send(Choose("ayla", "n", by="default"))
    assert fight.default(fight.pending[0])[0] == Choose("ayla", "e", by="default")


def test_a_default_does_not_replace_a_declaration():
    fight = duel(seed=1)
    late = fight.pending[0]
    fight.declare("ayla", targets=["orc"])
    with refused("malformed"):
        fight.default(late)


def test_the_default_declaration_holds_and_the_default_ruling_does_nothing():
    fight = duel(seed=1)
    fight.declare("ayla", action="other", note="a prayer", by="seat")
    assert fight.default(fight.pending[0])[0] == Declare("orc", Declaration(), by="default")
    (ruling,) = fight.pending
    assert (ruling.kind, ruling.note) == ("rule", "a prayer")
    with refused("not_asked"):
        _ = ruling.menu
    assert fight.default(ruling)[0] == Rule("ayla", by="default")
    assert fight.state.round == 2


def test_nothing_is_taken_after_the_end():
    fight = duel(seed=1)
    fight.gm(end=True)
    assert fight.pending == []
    for command in (fight.declare, fight.check):
        with refused("fight_over"):
            command("ayla")


def test_pending_is_a_list_of_the_moment():
    fight = greatswords.start([ayla(), bo(), orc()])
    before = fight.pending
    fight.declare("bo")
    assert [request.actor for request in before[1:]] == ["bo", "orc"]
    assert waiting(fight) == [("declare", "ayla"), ("declare", "orc")]
    assert repr(before) == repr(list(before))
    assert pickle.loads(pickle.dumps(before[0])) == before[0]


def test_a_greatswords_menu_offers_what_the_rules_allow():
    fight = greatswords.start(
        [ayla(0, 0, cr=3, weapons=[SPEAR, BOW]), orc(2, 0), orc(9, 0) | {"id": "far"}],
        split_defense=True,
    )
    menu = fight.pending[0].menu
    assert menu.actions == ("attack", "hold", "move", "retreat", "recover", "other")
    assert (menu.targets, menu.in_reach) == (("far", "orc"), ("orc",))
    assert (menu.weapons, menu.max_targets, menu.max_steps) == (("spear", "bow"), 4, 6)
    assert menu.options["defend"] == (True, 1, 2)
    assert menu.options["interpose"] == (True,)
    assert "on_critical" not in menu.options
    assert (menu.goes_with["force"], menu.goes_with["direction"]) == (("attack",), ("retreat",))
    assert "retreat" not in menu.goes_with["defend"]
    archery = fight.menu("ayla", "bow")
    assert (archery.max_targets, set(archery.options)) == (1, {"defend", "direction"})
    assert "move" not in fight.menu("orc").actions, "the spear threatens it"


def test_a_steps_menu_offers_what_the_rules_allow():
    fight = steps.start([ayla(weapons=[SWORD]), orc(weapons=[])])
    armed, unarmed = (request.menu for request in fight.pending)
    assert set(armed.options["goals"]) == {"disarm", "stun", "maim", "hobble", "close"}
    assert armed.options["defense"] == ("dodge", "parry", "counter")
    assert (unarmed.weapons, unarmed.options["defense"]) == (("unarmed",), ("dodge", "counter"))


@pytest.mark.parametrize(
    "options",
    [
        {"dice": "loaded"},
        {"dice": "committed", "seed": 1},
        {"dice": "committed", "secret": b"short"},
        {"secret": SECRET},
        {"seed": 1.5},
        {"host_key": "abc"},
        {"fight_id": "x" * 500},
    ],
)
def test_a_fight_is_not_started_with_options_that_cannot_be_used(options):
    with pytest.raises(affray.BadInput):
        duel(**options)


@pytest.mark.parametrize("secret", [None, b"another secret, just as long as it"])
@pytest.mark.parametrize("rounds", [0, 1])
def test_committed_dice_resume_only_with_their_secret(secret, rounds):
    fight = duel(dice="committed", secret=SECRET)
    for _ in range(rounds):
        both_attack(fight)
    with pytest.raises(affray.BadInput, match="secret"):
        affray.Fight.resume(fight.lines, secret=secret)


def test_the_secret_and_hidden_declarations_are_in_no_repr():
    fight = duel(dice="committed", secret=SECRET)
    fight.declare("ayla", action="other", note="ambush")
    shown = repr((fight, fight.state, fight.pending, fight.events))
    assert "ambush" not in shown
    assert SECRET not in shown.encode() + b"".join(fight.lines)


def test_resuming_refuses_a_last_command_whose_events_are_not_the_rules():
    fight = duel(seed=1)
    both_attack(fight)
    with pytest.raises(affray.UnsoundLog) as error:
        affray.Fight.resume(chain([*fight.events, Damaged("orc", 1, 1, "", "gm", "C12")]))
    assert error.value.line == len(fight.lines) + 1


def test_a_log_with_a_command_that_does_not_fit_is_unsound():
    lines = chain([*duel(seed=1).events, Declare("nobody", by="gm")])
    with pytest.raises(affray.UnsoundLog, match="line 4"):
        affray.Fight.resume(lines)


def test_saving_again_extends_its_own_log_and_keeps_any_other_file(tmp_path):
    path, fight = tmp_path / "duel.jsonl", duel(seed=1)
    fight.save(path)
    both_attack(fight)
    fight.save(path)
    assert affray.Fight.resume(path).lines == fight.lines
    for other in (duel(seed=1), duel(seed=2)):
        with pytest.raises(affray.BadInput, match="exists"):
            other.save(path)
    assert path.read_bytes() == b"".join(fight.lines)
    other.save(path, overwrite=True)
    assert affray.replay(path) == other.state


@pytest.mark.parametrize("sealed", [False, True])
def test_a_declaration_is_the_same_however_it_is_given(sealed):
    def lines(*given, **fields):
        fight = duel(seed=7, sealed=sealed)
        fight.check("ayla", *given, **fields)
        (fight.seal if sealed else fight.declare)("ayla", *given, salt="pepper", **fields)
        return fight.lines

    named = lines(targets=["orc"], defend=True)
    assert lines(Declaration(targets=("orc",), defend=True)) == named
    assert lines(Declaration(targets="orc"), defend=True) == named
    assert lines(targets={"orc": 1}.keys(), defend=True) == named
    with refused("malformed"):
        lines("retreat")


@pytest.mark.parametrize("sealed", [False, True])
def test_an_id_may_be_a_number_and_a_bots_one_target_needs_no_list(sealed):
    scenario = greatswords.load([ayla() | {"id": 1}, orc() | {"id": 2}])
    fight = affray.Fight.start(scenario, seed=7, sealed=sealed)
    if not sealed:
        assert fight.declare(1, targets=[2])[0].actor == "1"
    affray.play_out(fight, lambda view, _: Declaration(targets=view.enemies()[0].id))
    assert fight.state.outcome == "won"
    assert affray.audit(fight.lines).sound


def test_what_is_no_requests_id_is_not_called_stale():
    fight = duel(seed=7)
    for request in "1", fight.pending[0], True:
        with refused("malformed"):
            fight.declare("ayla", request=request)


@pytest.mark.parametrize("play", [greatswords, steps])
def test_a_copy_goes_on_by_itself(play):
    fight = duel(play, dice="entered", seed=7)
    both_attack(fight)
    fight.roll(fight.pending[0].actor)
    twin, lines = copy.copy(fight), list(fight.lines)
    affray.play_out(twin)
    twin.gm(rewind=1)
    assert (fight.lines, fight.state) == (lines, affray.replay(lines))
    affray.play_out(fight)
    fight.gm(rewind=1)
    assert fight.lines == twin.lines


@pytest.mark.parametrize("kind", [dict, affray.Sheet])
def test_one_who_joins_a_side_in_another_case_is_no_third_side(kind):
    fight = duel(seed=7)
    side = fight.state.combatants["orc"].side
    fight.gm(add=kind(id="wolf", side=f" {side.upper()}", hp=3))
    assert fight.state.sides[side] == ["orc", "wolf"]
