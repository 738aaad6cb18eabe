import json
import random
import re

import pytest

import affray
from affray.cli.telling import StoryPrinter, tell
from affray.replays.explain import account, explanations
from tests.cli.terminal import cli, told, written
from tests.fights import played
from tests.logs import bodies, rehash
from tests.scripts import BOTH, case, duel, exchange, log_of


def test_a_round_is_told_with_its_arithmetic_and_bars():
    assert told(duel(exchange(14, 14), orc={"hp": 12})) == (
        "The greatswords rules; dice entered at the table.\n"
        "\n"
        "  Ayla  party  ████████████ 20/20  AC 15, CR 3; sword d8\n"
        "  Orc   foes   ████████████ 12/12  AC 14, CR 1; axe 6\n"
        "\n"
        "Round 1\n"
        "    4  Ayla attacks Orc.\n"
        "    5  Orc attacks Ayla.\n"
        "\n"
        "    9  Ayla rolls 14 + 3 CR = 17 against Orc's AC 14: successful, for 3 damage.\n"
        "   12  Orc rolls 14 + 1 CR = 15 against Ayla's AC 15: unsuccessful.\n"
        "   16  Orc takes 3 damage from Ayla, leaving 9 hp.\n"
        "\n"
        "       Ayla  party  ████████████ 20/20\n"
        "       Orc   foes   █████████░░░  9/12\n"
        "\n"
        "The fight goes on after 1 round.\n"
    )


def test_the_published_riposte():
    story = cli("run", case("s08-riposte")).stdout
    assert "with 2 + 3 attack = 5, and bob parries with 14 + 4 parry = 18." in story
    assert "A margin of −13 is 5 steps down: rung −4, for no damage." in story
    assert "bob makes a free attack on troll with 10 + 4 attack = 14" in story


def test_exploding_dice_are_told_with_their_roll():
    story = cli("run", case("g14-two-dice")).stdout
    assert "and 15 more (2d4: 4 + 4 = 8, then 4 + 3 = 7)." in story


def test_steps_blows_and_crowds_are_told_as_one():
    orcs = [f"orc-{number}" for number in (1, 2, 3)]
    scripted = {
        "declare": dict.fromkeys(orcs, BOTH["orc"]),
        "dice": dict(zip(orcs, (15, 16, 17), strict=True)),
    }
    story = told(duel(scripted, ayla={"at": [0, 0]}, orc={"at": [5, 0], "count": 3}))
    assert story.count("walks") == 1
    assert "Orc 1 walks 20 ft toward Ayla, to [1, 0]. So do Orc 2 and Orc 3." in story
    assert "Ayla takes 1 damage from Orc 1, 2 from Orc 2 and 3 from Orc 3, leaving 14 hp." in story


def test_a_large_fight_shows_bars_only_for_those_whom_the_round_changed():
    scripted = {"declare": {"ayla": {"targets": "orc-7"}}, "dice": {"ayla": 14}}
    after = told(duel(scripted, orc={"count": 20})).partition("Round 1")[2]
    assert re.findall(r"(\w+ \d+) +foes +█", after) == ["Orc 7"]
    assert "Standing: 20 of foes and 1 of party." in after


def test_two_of_one_name_are_told_apart():
    assert "Ayla (ayla) attacks Ayla (orc)." in told(duel(exchange(2, 2), orc={"name": "Ayla"}))


@pytest.mark.parametrize("terminal", [False, True])
def test_names_cannot_drive_the_terminal(terminal):
    name = "[red]:bat:\x1b]0;x\x07\r"
    scenario = duel(
        exchange(
            19, 19, gm={"note": name, "author": name}, expect={"combatants": {"orc": {"hp": 1}}}
        ),
        orc={"name": name, "side": name, "weapons": {"name": name, "damage": 6}},
        meta={"title": name},
        seed=name,
    )
    for words, status in [
        (["run", written(scenario), "-o", "fight.jsonl"], 1),
        (["replay", "fight.jsonl"], 0),
        (["explain", "fight.jsonl", "--round", 1], 0),
    ]:
        shown = cli(*words, status=status, terminal=terminal).stdout_bytes.decode()
        plain = re.sub(r"\x1b\[[\d;]*m", "", shown)
        assert (plain != shown) is terminal
        assert not re.search(r"[\x00-\x09\x0b-\x1f]", plain.replace("\r\n", "\n"))
        assert r"[red]:bat:\x1b]0;x\x07\r" in plain


def test_a_terminal_wraps_under_the_margin():
    shown = re.sub(r"\x1b\[[\d;]*m", "", cli("run", "fighter", terminal=True).stdout)
    assert max(map(len, shown.splitlines())) <= 60
    assert "\n       successful, for 3 damage.\n" in shown
    assert "14/14  AC 15, CR 3; sword d8\n" in shown
    shown = re.sub(r"\x1b\[[\d;]*m", "", cli("run", "troll", terminal=True).stdout)
    assert f"20/20  attack 6, dodge 2,\n{' ' * 39}initiative 2" in shown


def test_a_live_fight_keeps_declarations_back_until_contest(capsys):
    fight, printer = affray.Fight.start(duel(), dice="entered"), StoryPrinter()
    printer.follow(fight.events)
    printer.follow(fight.declare("ayla", defend=True))
    printer.follow(fight.declare("ayla", targets="orc"))
    assert "Ayla attacks" not in capsys.readouterr().out
    printer.follow(fight.declare("orc"))
    printer.follow(fight.roll("ayla", 14))
    story = capsys.readouterr().out
    assert "Ayla attacks Orc." in story
    assert "defends" not in story
    assert "leaving 17 hp" in story


def test_a_log_is_told_as_it_is_read(capsys):
    def lines():
        yield from log_of(duel(exchange(14, 2), exchange(2, 2)))[:-3]
        assert "leaving 17 hp" in capsys.readouterr().out

    tell(lines())
    assert "Round 2" in capsys.readouterr().out


@pytest.mark.parametrize("number", range(20))
def test_any_fight_is_told_and_so_is_any_forgery_of_it_that_folds(number, capsys):
    log, rng = played(number).lines[:250], random.Random(number)
    tell(log)
    assert "Round 1" in capsys.readouterr().out
    events = [json.loads(body) for body in bodies(log)]
    spoilt = {int: [0, -7], str: ["", "{x}\x1b"], list: [[]]}
    for _ in range(12):
        forged = [dict(event) for event in events]
        for event in rng.sample(forged[1:], min(len(forged) - 1, 2)):
            key = rng.choice(sorted(event.keys() - {"type"}))
            event[key] = rng.choice(spoilt.get(type(event[key]), [event[key]]))
        del forged[rng.randrange(1, len(forged))]
        lines = rehash(json.dumps(event).encode() for event in forged)
        try:
            tell(lines)
            shown = [*explanations(lines), *account(lines)]
        except affray.UnsoundLog:
            continue
        texts = [text for one in shown for text in (*one.rules, *(r.text for r in one.reasons))]
        assert "\x1b" not in capsys.readouterr().out + "".join(texts)
