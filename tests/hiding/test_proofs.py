"""What a player keeps binds the host, and is checked once the fight is revealed."""

import json
import re

import msgspec
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

import affray
from affray.cli import main
from affray.engine.fight import CoreFight
from affray.events.codec import event_of
from affray.events.commands import Act, Command
from affray.hosting import GM, SPECTATOR, Host, import_fight
from tests import logs
from tests.hiding.ambushes import but_for_commitments, cave, clash, copy_for
from tests.hosting.tables import SALT, duel, refused

END = {"type": "gm", "end": True}


@pytest.fixture
def host():
    with Host("memory:", timer=False) as host:
        yield host


def attack(host, fight, rounds=1, foe="ogre"):
    for _ in range(rounds):
        plan = {"actor": "ayla", "declaration": {"targets": [foe]}, "salt": SALT}
        host.send(fight, "party", {"type": "declare", **plan})


@pytest.fixture
def fight(host):
    fight = host.create(cave(), bots={"monsters": "sensible"}).fight
    attack(host, fight, 2)
    return fight


def played_again(host, fight, start=None, insert=None):
    """A sound log that a dishonest host could make, with its own secret."""
    with host._cache.holding(fight) as hosted:
        secret = hosted.settings.secret
    commands = [e for e in map(event_of, host.export(fight, GM)) if isinstance(e, Command)]
    forged = CoreFight.open(start(commands[0]) if start else commands[0], secret)
    for number, command in enumerate(commands[1:], 1):
        if insert and number == insert[0]:
            forged.send(insert[1])
        forged.send(command)
    assert affray.audit(forged.lines).sound
    return forged.lines


def test_reveal_makes_a_fight_final_and_opens_it_to_all(host, fight):
    host.send(fight, GM, {"type": "gm", "note": "hush", "private": True})
    with refused("not_ended"):
        host.reveal(fight)
    host.send(fight, GM, END)
    with host.subscribe(fight, "party") as stream:
        before = stream.get(0)
        assert (before.hidden, before.combatants["ogre"].hp) == (("monsters",), None)
        assert host.reveal(fight) == host.reveal(fight) == host.finalize(fight)
        after = stream.get(0)
    assert (after.revealed, after.final, after.events, after.hidden) == (True, True, [], ())
    assert after.combatants["ogre"].max_hp == 731
    assert host.export(fight, SPECTATOR) == host.export(fight, GM)
    assert any("hush" in told.sentence for told in host.view(fight, "party").events)
    assert len(host.results()) == 1


def test_a_final_fight_keeps_its_secrets_unless_it_is_to_reveal_them(host):
    for option, hp in ("auto_finalize", None), ("auto_reveal", 731):
        fight = host.create(cave(hidden=[]), hidden=["monsters"], **{option: True}).fight
        host.send(fight, GM, END)
        view = host.view(fight, "party")
        assert (view.final, view.combatants["ogre"].hp) == (True, hp)


@pytest.mark.parametrize("who", ["party", "monsters", SPECTATOR])
def test_the_whole_log_meets_every_earlier_receipt_head_and_proof(host, fight, who):
    kept = []
    for _ in range(3):
        kept.append((host.view(fight, who).head, host.receipt(fight, who), host.proof(fight, who)))
        host.send(fight, GM, {"type": "gm", "roll": "1d6", "private": True})
        attack(host, fight)
    host.send(fight, GM, END), host.reveal(fight)
    whole = host.export(fight, who)
    for head, receipt, proof in kept:
        alone = affray.audit(proof)
        assert (alone.sound, alone.copy, alone.receipt_line) == (True, True, len(proof) - 1)
        assert alone.rolls.verified
        report = affray.audit(whole, head, receipt, copy=proof)
        assert report.complete
        assert report.head_line == report.receipt_line == report.copy_line > 1


def test_ten_more_hit_points_in_the_first_line_are_caught_there(host, fight):
    def tougher(start):
        ayla, ogre = start.roster
        return replace(start, roster=(ayla, replace(ogre, hp=741, max_hp=741)))

    forged = played_again(host, fight, tougher)
    assert affray.audit(forged, receipt=host.receipt(fight, "party")).failed == "receipt"
    report = affray.audit(forged, copy=host.export(fight, "party"))
    assert (report.failed, report.line) == ("copy", 1)


@pytest.mark.parametrize("stats", [{"speed": 5}, {"max_hp": 9000}], ids=["unseen", "seen"])
def test_a_secret_act_that_is_slipped_in_afterwards_is_caught_at_its_line(host, fight, stats):
    act = Act("GM", target="ogre", set=stats, by="gm")
    forged = played_again(host, fight, insert=(4, act))
    report = affray.audit(forged, copy=host.proof(fight, "party"))
    assert (report.failed, report.line) == ("copy", *logs.lines_of(forged, "gm"))
    assert report.recorded == act


def test_another_story_is_caught_at_its_line(host, fight):
    whole, events = host.export(fight, GM), logs.plain(host.export(fight, "party"))
    index = next(n for n, event in enumerate(events) if event.get("of") == "judged")
    events[index]["shown"]["damage"] += 50
    report = affray.audit(whole, copy=logs.hashed(events))
    assert (report.failed, report.line) == ("copy", logs.lines_of(whole, "judged")[0])
    assert "`damage`" in report.problem


def test_a_log_that_stops_before_the_saved_copy_was_cut(host, fight):
    report = affray.audit(host.export(fight, GM)[:9], copy=host.export(fight, "party"))
    assert (report.failed, report.line) == ("copy", 10)


def test_no_hash_of_the_whole_log_reaches_a_player(host, fight):
    given = msgspec.json.encode(host.view(fight, "party")) + b"".join(host.proof(fight, "party"))
    whole = host.export(fight, GM)
    assert not any(line[9:73] in given for line in whole)
    assert event_of(whole[0]).blind.encode() not in given


def test_a_receipt_cannot_be_passed_off_as_another_sides(host, fight):
    receipt = host.receipt(fight, "party")
    assert receipt.sides == ()
    assert not replace(receipt, sides=("monsters",)).verify()
    assert not replace(receipt, sides=None).verify()
    with pytest.raises(affray.BadInput, match="another player's copy"):
        affray.audit(host.export(fight, "monsters"), receipt=receipt)


@pytest.mark.parametrize("kind", ["rolled", "partial"])
def test_a_copy_alone_shows_a_changed_face(host, fight, kind):
    events = logs.plain(host.export(fight, "party"))
    index = next(n for n, e in enumerate(events) if e["type"] == kind and "faces" in str(e))
    roll = events[index].get("shown", events[index])
    roll["faces"] = [roll["faces"][0] % 20 + 1]
    report = affray.audit(logs.hashed(events))
    assert (report.sound, report.line) == (False, index + 1)


@pytest.mark.parametrize(
    "junk", [{"of": "start"}, {"of": "rolled", "shown": {"faces": "x"}}, {"shown": {"nope": 1}}]
)
def test_a_copy_with_a_senseless_line_is_unsound(host, fight, junk):
    events = logs.plain(host.export(fight, "party"))
    index = next(n for n, event in enumerate(events) if event["type"] == "partial")
    events[index] |= junk
    assert affray.audit(logs.hashed(events)).line == index + 1


def test_a_copy_cannot_be_imported(host, fight):
    with pytest.raises(affray.BadInput, match="a player's copy"):
        import_fight(host.store, host.export(fight, "party"), fight="again")


def test_an_imported_log_keeps_its_private_note(host):
    local = affray.Fight.start(duel(), seed=1)
    local.gm(note="hush", private=True), local.gm(end=True)
    fight, _ = import_fight(host.store, local.lines)
    assert b"hush" not in b"".join(host.export(fight, "party"))


def test_a_first_private_act_in_an_open_fight(host):
    fight = host.create(duel(), bots={"raiders": "sensible"}).fight
    attack(host, fight, foe="orc")
    view, early = host.view(fight, "party"), host.proof(fight, "party")
    host.send(fight, GM, {"type": "gm", "note": "hush", "private": True})
    assert (host.view(fight, "party"), host.proof(fight, "party")) == (view, early)
    attack(host, fight, 2, "orc")
    host.send(fight, GM, {"type": "gm", "rewind": 2}), host.send(fight, GM, END)
    late = host.proof(fight, "party")
    assert b"hush" not in b"".join(late)
    report = affray.audit(late)
    assert (report.sound, report.copy, report.replayed) == (True, True, True)
    assert all(affray.audit(host.export(fight, GM), copy=proof).complete for proof in (early, late))


def test_a_blow_is_explained_while_an_open_seed_is_hidden(host):
    fight = host.create(duel(), dice="seed", seed="sesame", bots={"raiders": "sensible"}).fight
    attack(host, fight, foe="orc")
    with refused("hidden"):
        host.proof(fight, "party")
    for told in host.view(fight, "party").events:
        explained = host.explain(fight, "party", told.line)
        assert explained.sentence == told.sentence
        assert b"sesame" not in msgspec.json.encode(explained)
    with refused("bad_input"):  # the bot's next declaration
        host.explain(fight, "party", told.line + 1)


@pytest.mark.parametrize("form", ["plain", "windows", "pretty", "points"])
def test_the_command_takes_a_proof_however_it_was_saved(host, form, tmp_path):
    fight = host.create(duel(), bots={"raiders": "sensible"}).fight
    attack(host, fight, foe="orc")
    lines = host.proof(fight, "party")
    text = b"".join(lines).decode()
    if form == "points":
        text = re.sub(r'"(length|round)":\d+', r"\g<0>.0", text)
    if form == "pretty":
        text = "".join(json.dumps(json.loads(line), indent=2) + "\n" for line in lines)
    path = tmp_path / "f.proof.jsonl"
    path.write_bytes(
        (text + "\n").replace("\n", "\r\n").encode("utf-16") if form == "windows" else text.encode()
    )
    result = CliRunner().invoke(main, ["audit", str(path), "--json"])
    report = json.loads(result.stdout)
    assert (result.exit_code, report["vouched"], report["length"]) == (
        0,
        len(lines) - 1,
        len(lines) - 1,
    )


def test_a_proof_that_was_cut_or_added_to_is_unsound(host, fight):
    *lines, receipt = host.proof(fight, GM)
    assert affray.audit([*lines[:-1], receipt]).failed == "receipt"
    assert affray.audit([*lines[:-1], receipt, lines[-1]]).line == len(lines) + 1


@pytest.mark.parametrize("dice", ["seed", "committed"])
def test_a_face_changed_in_an_editor_is_shown_beside_the_true_one(dice):
    lines = clash(affray.Fight.start(cave(hidden=[]), dice=dice), 2).lines
    number = logs.lines_of(lines, "rolled")[0]
    true = event_of(lines[number - 1])
    face, other = true.faces[0], true.faces[0] % 20 + 1
    lines[number - 1] = lines[number - 1].replace(b"[%d]" % face, b"[%d]" % other)
    report = affray.audit(lines)
    assert (report.failed, report.line, report.expected) == ("chain", number, true)
    assert report.problem.endswith(f"has `faces` [{other}] where the rules give [{face}]")


@pytest.mark.parametrize("hidden", [[], ["monsters"]])
def test_knowing_the_seed_and_every_secret_does_not_give_a_players_head(hidden):
    fights = [clash(affray.Fight.start(cave(hidden=hidden), seed=3)) for _ in range(2)]
    for fight in fights:
        fight.gm(note="hush", private=True)
        clash(fight)
    one, other = (copy_for(fight.lines) for fight in fights)
    assert one[-1] != other[-1]
    assert but_for_commitments(one) == but_for_commitments(other)
