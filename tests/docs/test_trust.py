"""The manual's derivation of the dice, which uses only `hmac` and `hashlib`, against the engine."""

import math
import re
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

import affray
from affray.engine.dice import sources as dice
from affray.events.ed25519 import is_signed
from affray.events.receipts import HostKey
from affray.hosting import GM
from tests.fair.tables import Table, duel
from tests.fights import DUEL, SECRET, hosted, played, playing
from tests.hiding.ambushes import cave, copy_for
from tests.logs import plain

PAGE = (Path(__file__).parents[2] / "docs" / "trust.md").read_text(encoding="utf-8")
VECTORS = re.findall(r"^\| `(\w+[(.].+)` \| `([0-9a-f]+)` \|$", PAGE, re.M)
DERIVATION = {}
exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1], DERIVATION)
manual = SimpleNamespace(**DERIVATION)


def test_the_vectors():
    key = manual.round_key(bytes(range(32)), "f1", 1)
    names = DERIVATION | {"key": key, "salts": {"ayla": "ayla 1", "orc": "orc 1"}}
    names |= {"secret": bytes(range(32)), "public": lambda secret: HostKey.derive(secret).public}
    names["signature"] = lambda secret, message: HostKey.derive(secret).signature(message)
    names["command"] = eval(re.search(r'`({"type": "salt".+?)`', PAGE)[1], names)
    assert len(VECTORS) == 19
    assert [(code, str(eval(code, names))) for code, _ in VECTORS] == VECTORS


def test_the_engine_rejects_a_number_that_would_favour_low_faces():
    assert dice.face(dice.seed_key("7"), (1, "", "ayla", "critical", "orc", 133602), 10000) == 2162


@pytest.mark.parametrize("options", [{"dice": "committed"}, {"seed": 7}])
def test_bindings_and_private_rolls_follow_from_the_manual(options):
    fight = affray.Fight.start(cave(), **options)
    _, rolled = fight.gm(roll="1d100", private=True)
    blind = fight.state.start.blind or "seed 7"
    label = 1, "", "", "private", "", 0
    assert rolled.faces == (manual.face(manual.blind_key(blind), label, 100),)
    fight.declare("ayla")
    assert plain(copy_for(fight.lines))[-1]["binds"] == manual.binds(blind, fight.head)


def check_by_the_manual(lines):
    """Work out every key, seal and face of a log. Returns how many faces there were."""
    start, *events = plain(lines)
    fight, reused, faces = start.get("fight", ""), {}, 0
    for event in events:
        match event:
            case {"type": "committed", "round": number}:
                key = manual.round_key(SECRET, fight, number)
                assert event["commitment"] == manual.commitment(key)
            case {"type": "phase_changed", "phase": "declare", "round": now}:
                turn, salts, seals, labels = "", {}, {}, set()
                rolling = manual.seed_key(start["seed"]) if "seed" in start else reused.get(now)
            case {"type": "seal", "actor": actor}:
                seals[actor] = event["seal"]
            case {"type": "declare", "actor": actor}:
                salts[actor] = event.get("salt", "")
                seal = manual.seal(fight, now, actor, event.get("declaration", {}), salts[actor])
                assert seals.get(actor) == (seal if start.get("sealed") else None)
            case {"type": "mixed"}:
                assert event["salts"] == manual.mixed(salts)
                rolling = manual.dice_key(key, event["salts"])
            case {"type": "turn_began"}:
                turn = event["who"]
            case {"type": "rolled", "who": who, "purpose": purpose, "against": against}:
                sides = int(event["dice"].partition("d")[2])
                for die, shown in enumerate(event["faces"], event.get("die", 0)):
                    label = (now, turn, who, purpose, against, die)
                    assert label not in labels
                    assert shown == manual.face(rolling, label, sides)
                    labels.add(label)
                    faces += 1
            case {"type": "revealed"}:
                assert (event["key"], event["dice_key"]) == (key.hex(), rolling.hex())
                reused[now], rolling = rolling, None  # nothing is rolled once the key is out
    return faces


@pytest.mark.parametrize("source", ["seed", "committed"])
@pytest.mark.parametrize("ruleset", ["greatswords", "steps"])
def test_every_face_of_random_fights_follows_from_the_manual(ruleset, source):
    fights = (played(number, ruleset=ruleset, dice=source) for number in range(20))
    assert sum(check_by_the_manual(fight.lines) for fight in fights) > 100


def test_each_signature_salt_and_face_of_a_protected_fight_follows_from_the_manual(tmp_path):
    table = Table(tmp_path, duel("classic", hp=50, rules={"turns": "own"}))
    table.play(table.client("party"), table.client("monsters"), rounds=2)
    lines, copy = (table.host.export(table.fight, who) for who in (GM, "party"))
    table.close()
    events, pledges, salts, faces = plain(lines), {}, {}, 0
    keys = iter(bytes.fromhex(one["key"]) for one in events if one["type"] == "revealed")
    for number, event in enumerate(events):
        if not event.get("signed"):
            anchor = number
        match event:
            case {"signed": signed, "seat": seat}:
                sent = {name: event[name] for name in event.keys() - {"by", "seat", "id", "time"}}
                sent["signed"] = {
                    name: signed[name] for name in signed.keys() - {"signature", "veil"}
                }
                message = manual.message(table.fight, seat, sent)
                assert is_signed(signed["key"], signed["signature"], message)
                if "salt" in signed:
                    assert manual.pledge(salts.setdefault(seat, signed["salt"])) == pledges[seat]
                    ticket, (whole, own) = (
                        signed["bound"][:32],
                        (log[anchor][9:73].decode() for log in (lines, copy)),
                    )
                    assert signed["veil"] == manual.veil(events[0]["blind"], ticket, whole)
                    assert signed["bound"] == manual.bound(ticket, signed["veil"], own)
                pledges[seat] = signed["pledge"]
            case {"type": "committed", "round": now}:
                key, turn = next(keys, None), ""
            case {"type": "mixed", "salts": digest}:
                pass
            case {"type": "salted"}:
                digest, salts = manual.salted(digest, salts), {}
                assert event["salts"] == digest
            case {"type": "turn_began", "who": turn}:
                pass
            case {"type": "turn_asked"}:
                salts = {}
            case {"type": "rolled", "who": who, "purpose": purpose, "against": against} if key:
                label = now, turn, who, purpose, against, event.get("die", 0)
                sides = int(event["dice"].partition("d")[2])
                assert event["faces"] == [manual.face(manual.dice_key(key, digest), label, sides)]
                faces += 1
    assert faces >= 8


def test_names_and_salts_in_any_script():
    names = ['Å"\\\n\x7f', "鬼\u2028😀", "\uffff", "😀"]
    roster = [{"id": who, "side": str(n % 2), "hp": 9} for n, who in enumerate(names)]
    scenario = DUEL | {"combatants": roster}
    fight = hosted(0, scenario, sealed=True, fight_id="é\t")
    for move in fight.seal, fight.declare:
        for n, who in enumerate(names):
            move(who, targets=[names[n - 1]], salt=who, defend=True, action="attack")
    assert check_by_the_manual(fight.lines) == 4


def assert_uniform(counts, cells):
    """Chi-squared is within four standard deviations of its mean, by Wilson and Hilferty."""
    assert set(counts) == set(cells)
    expected, freedom = counts.total() / len(cells), len(cells) - 1
    chi_squared = sum((count - expected) ** 2 / expected for count in counts.values())
    spread = 2 / (9 * freedom)
    assert abs(((chi_squared / freedom) ** (1 / 3) - 1 + spread) / math.sqrt(spread)) < 4


@pytest.mark.parametrize("sides", [2, 3, 6, 20, 100])
def test_faces_are_uniform_over_labels(sides):
    key = dice.seed_key(f"d{sides}")
    faces = Counter(dice.face(key, (n, "", "a", "combat", "b", 0), sides) for n in range(10_000))
    assert_uniform(faces, range(1, sides + 1))


def test_one_players_salt_is_enough_to_make_two_dice_uniform_and_independent():
    def pair(salt):
        key = dice.dice_key(b"the host's pick", dice.salts_digest({"a": salt, "b": "fixed"}))
        return tuple(dice.face(key, (1, "", "a", "damage", "b", die), 6) for die in (0, 1))

    pairs = [(one, other) for one in range(1, 7) for other in range(1, 7)]
    assert_uniform(Counter(pair(str(salt)) for salt in range(10_000)), pairs)


@pytest.mark.parametrize("number", range(15))
def test_no_key_is_out_while_it_can_still_decide_a_roll(number):
    for fight in playing(number, dice="committed"):
        state = fight.state
        seen = b"".join(fight.lines) + repr([fight, state, fight.pending]).encode()
        unplayed = {state.round + 1} if fight.over else {state.round, state.round + 1}
        for coming in unplayed - state.reused_keys.keys():
            assert manual.round_key(SECRET, "", coming).hex().encode() not in seen
        assert SECRET not in seen
        assert SECRET.hex().encode() not in seen


def test_each_field_of_an_audit_is_in_the_manual():
    report = affray.audit(hosted(1).lines)
    for field in *report.__struct_fields__, *report.rolls.__struct_fields__:
        assert f"`{field}`" in PAGE
