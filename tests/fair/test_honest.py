"""With an honest host and connected players, each round is fair and each move is its player's."""

from functools import partial

import pytest

import affray
from affray.hosting import GM
from tests.fair.tables import duel
from tests.hosting.tables import refused

FIGHTS = {
    "blind": duel(),
    "choices": duel("steps", rules={"reactions": {"riposte": 1}}),
    "own turns": duel("classic", rules={"turns": "own"}),
    "hidden": duel("steps", rules={"reactions": {"riposte": 1}}, hidden=["monsters"]),
    "rolled hit points": duel("classic", hp="4d8")
    | {
        "combatants": [
            *duel("classic", hp="4d8")["combatants"],
            {"id": "wolf", "side": "monsters", "hp": "2d8", "reserve": 2},
        ]
    },
    "hidden hit points": duel("classic", hp="4d8", hidden=["monsters"]),
    "both hidden": duel("steps", hidden=["monsters", "party"], meta={"plan": "secret"}),
}
each_fight = pytest.mark.parametrize("scenario", FIGHTS.values(), ids=FIGHTS)


def assert_all_fair(table, *clients):
    whole = table.audit()
    assert whole.sound, whole.verdict
    ends = table.events("ended")
    rounds = ends[-1]["rounds"] if ends else whole.round - 1
    for client in clients:
        own = affray.audit(client.proof())
        assert (own.sound, own.key_counts, client.notices) == (True, True, [])
        for report in own, whole:
            counts = report.seats[own.seat]
            assert (counts.fair, counts.unproved, counts.unsigned) == (rounds, 0, 0)


@each_fight
@pytest.mark.parametrize("sealed", [False, True])
def test_two_players(table, scenario, sealed):
    table = table(scenario, sealed=sealed)
    ayla, orc = table.client("party"), table.client("monsters")
    table.play(ayla, orc, rounds=4)
    assert_all_fair(table, ayla, orc)


@each_fight
@pytest.mark.parametrize("sealed", [False, True])
def test_against_bots(table, scenario, sealed):
    table = table(scenario, bots={"monsters": "random"}, sealed=sealed)
    ayla = table.client()
    table.play(ayla, rounds=4)
    assert_all_fair(table, ayla)
    assert not [seal for seal in table.events("seal") if seal["actor"] == "ayla"]


@each_fight
@pytest.mark.parametrize("rival", [GM, "monsters"])
def test_against_a_plain_program(table, scenario, rival):
    table = table(scenario)
    ayla = table.client()
    table.host.view(table.fight, rival)
    table.play(ayla, partial(table.answer_plainly, rival), rounds=4)
    assert_all_fair(table, ayla)
    if rival is not GM:
        assert table.audit().seats["monsters"].fair == table.audit().seats["monsters"].signed == 0


def test_friends_and_one_who_cannot_declare(table):
    scenario = duel("classic", ("bo", "party"), ("cy", "party"), hp=100)
    seats = {"ann": {"combatants": ["ayla", "cy"]}, "ben": {"combatants": ["bo"]}}
    table = table(scenario, seats=seats, bots={"monsters": "sensible"})
    ann, ben = table.client("ann"), table.client("ben")
    ann.declare("ayla", targets=["orc"])
    assert ben.view().declarations["ayla"].targets == ("orc",)
    table.play(ann, ben, rounds=1)
    table.gm(target="bo", damage=100)
    table.play(ann, ben, rounds=3)
    assert_all_fair(table, ann, ben)


def test_a_declaration_against_a_player_is_sealed_and_the_last_is_one_command(table):
    table = table(duel(hp=100))
    ayla, orc = table.client("party"), table.client("monsters")
    del table.posts[:]
    ayla.declare("ayla", action="retreat")
    assert "retreat" not in str(table.posts)
    orc.declare("orc", targets=["ayla"])
    ayla.view()
    steps = [(post["type"], post["actor"], "salt" in post["signed"]) for post in table.posts]
    assert steps == [("seal", "ayla", False), ("declare", "orc", True), ("declare", "ayla", True)]


def test_against_the_gm_a_declaration_is_open(table):
    table = table(duel(hp=100))
    ayla = table.client()
    table.play(ayla, partial(table.answer_plainly, GM), rounds=1)
    ayla.declare("ayla", action="hold")
    assert table.seen().declarations["ayla"].action == "hold"


@pytest.mark.parametrize("act", [{"roll": "1d20"}, {"target": "ayla", "damage": "1d4"}])
@pytest.mark.parametrize("scenario", [duel(hp=100), FIGHTS["own turns"]])
def test_the_gms_dice_are_salted_too(table, scenario, act):
    table = table(scenario, bots={"monsters": "sensible"})
    ayla = table.client()
    before = ayla.view()
    rolls = len(table.events("rolled"))
    if before.outcome == "ongoing":
        table.gm(**act)
        assert len(table.events("rolled")) == rolls
        ayla.view()
        assert len(table.events("rolled")) > rolls
    table.play(ayla, rounds=2)
    assert_all_fair(table, ayla)


def test_secret_acts_between_moves_spoil_nothing_and_are_told_at_the_reveal(table):
    table = table(duel(hp=29, hidden=["monsters"]), bots={"monsters": "sensible"})
    ayla = table.client()
    ayla.view()
    table.gm(target="orc", set={"max_hp": 55, "hp": 55})
    table.gm(roll="1d6", private=True)
    table.play(ayla, rounds=1)
    table.gm(end=True)
    assert_all_fair(table, ayla)
    assert not any("55" in one.text for one in affray.audit(ayla.proof()).summary()[1:])
    table.host.reveal(table.fight)
    assert ayla.wait().revealed
    (notice,) = ayla.notices
    assert notice.startswith("The whole log matches")
    assert "goes from 29 to 55" in notice
    assert affray.audit(ayla.proof()).complete


def test_a_fight_that_is_revealed_as_it_ends(table):
    table = table(FIGHTS["hidden"], bots={"monsters": "sensible"}, auto_reveal=True)
    ayla = table.client()
    table.play(ayla)
    ayla.wait()
    assert ayla.notices == ["The whole log matches all that this seat was shown."]
    assert affray.audit(ayla.proof()).seats["party"].unproved == 0


def test_a_round_that_is_played_again_is_unproved_and_has_the_same_faces(table):
    table = table(duel("classic", hp=200, rules={"turns": "own"}), bots={"monsters": "sensible"})
    ayla = table.client()
    table.play(ayla, rounds=2)
    table.gm(rewind=2)
    table.play(ayla, rounds=4)
    report = table.audit()
    assert report.sound
    assert report.unproved_rounds["party"] == [2, 3]  # initiative had been rolled for the third
    rolls, number = {}, 0
    for event in map(affray.events.codec.event_of, table.host.export(table.fight, GM)):
        number = event.round if event.type == "phase_changed" else number
        if event.type == "rolled":
            rolls.setdefault((number, event.label), set()).add(event.faces)
    assert all(len(faces) == 1 for faces in rolls.values())
    assert affray.audit(ayla.proof()).seats["party"] == report.seats["party"]


@each_fight
def test_a_host_may_restart_between_any_two_steps(table, scenario):
    table = table(scenario)
    ayla, orc = table.client("party"), table.client("monsters")

    def restart():
        table.host._cache.drop(table.fight)

    table.play(ayla, restart, orc, restart, rounds=3)
    assert_all_fair(table, ayla, orc)


IMPS = {"id": "imp", "side": "monsters", "hp": "2d6", "count": 3}


def rolled_hit_points(table):
    return [one["who"] for one in table.events("rolled") if one["dice"] == "2d6"]


@pytest.mark.parametrize("sealed", [False, True])
@pytest.mark.parametrize("rules", [{}, {"turns": "own"}])
def test_a_group_with_dice_for_hit_points_joins_at_one_command(table, rules, sealed):
    table = table(
        duel("classic", hp=200, rules=rules), bots={"monsters": "sensible"}, sealed=sealed
    )
    ayla = table.client()
    ayla.view()
    table.gm(add=IMPS)
    table.host._cache.drop(table.fight)
    ayla.view()
    assert rolled_hit_points(table) == ["imp-1", "imp-2", "imp-3"]
    table.play(ayla, rounds=2)
    assert_all_fair(table, ayla)
    assert not table.events("forfeit")


def test_a_group_joins_though_a_seat_sleeps(table):
    table = table(duel(hp=100))
    table.client()
    table.gm(add=IMPS)
    table.pass_time(2)
    assert rolled_hit_points(table) == ["imp-1", "imp-2", "imp-3"]


def test_a_group_that_cannot_all_join_is_refused_whole(table):
    scenario = duel("classic", ground={"per_square": 1, "rows": "....\n...."})
    for x, who in enumerate(scenario["combatants"]):
        who["at"] = [x, 0]
    table = table(scenario)
    table.client()
    before = table.seen().length
    with refused("bad_act"):
        table.gm(add=IMPS | {"count": 50})
    assert table.seen().length == before


def test_a_rewind_takes_back_those_of_a_group_who_are_still_to_join(table):
    table = table(duel(hp=100))
    ayla = table.client()
    table.gm(add=IMPS)
    table.gm(rewind=1)
    assert set(ayla.view().combatants) == {"ayla", "orc"}


@pytest.mark.parametrize("sleeps", [False, True])
def test_a_bot_seals_again_after_the_gms_salted_dice(table, sleeps):
    table = table(duel(hp=100), bots={"monsters": "sensible"}, sealed=True)
    ayla = table.client()
    table.gm(target="ayla", damage="1d4")
    table.pass_time(2 * sleeps)
    table.play(ayla, rounds=1)
    assert [one["actor"] for one in table.events("declare")] == ["ayla", "orc"]


def killed_with_a_seal(table):
    table.client().declare("ayla", targets=["orc"])
    table.answer_plainly("monsters")


@pytest.mark.parametrize("limit", [None, 86_400])
def test_a_killed_clients_seal_holds_the_table_for_a_minute(table, limit):
    killed_with_a_seal(table := table(duel(hp=100), time_limit=limit))
    table.pass_time(59)
    assert [one.kind for one in table.seen().pending] == ["open"]
    table.pass_time(1)
    table.pass_time(2)  # for its salt
    assert table.seen().round == 2
    assert table.audit().unproved_rounds["party"] == [1]


def test_the_gm_can_pause_the_clock_for_a_killed_client(table):
    killed_with_a_seal(table := table(duel(hp=100)))
    table.send(type="clock", paused=True)
    table.pass_time(3600)
    table.play(ayla := table.client(), rounds=1)
    assert_all_fair(table, ayla)


@pytest.mark.parametrize("first", [0, 1])
def test_two_devices_may_each_seal_and_attend_before_they_are_endorsed(table, first):
    table = table(duel("classic", ("bo", "party"), hp=100))
    devices = phone, laptop = table.client(), table.client(device="laptop")
    phone.endorse(laptop.key)
    laptop.endorse(phone.key)
    phone.declare("ayla", targets=["orc"])
    laptop.declare("bo", targets=["orc"])
    table.answer_plainly("monsters")
    for device in devices[first], devices[1 - first], *devices:
        device.notices.clear()
        device.view()
    assert table.seen().round == 2
    assert_all_fair(table, phone, laptop)


@pytest.mark.parametrize(
    ("prompt", "seconds", "is_fair"), [(True, 9, True), (True, 10, False), (False, 2, False)]
)
def test_a_seat_whose_stream_is_open_has_ten_seconds_for_its_salt(table, prompt, seconds, is_fair):
    table = table(duel("classic", hp=100))
    ayla = table.client()
    with table.host.subscribe(table.fight, "party", prompt=prompt):
        table.gm(target="ayla", damage="1d4")
        table.pass_time(seconds)
    assert (not table.events("rolled")) == is_fair
    table.play(ayla, partial(table.answer_plainly, "monsters"), rounds=1)
    assert table.audit().seats["party"].fair == is_fair
