"""Good inputs for each target, from which the fuzzer sets out."""

import json
import re
import tomllib
from functools import cache
from pathlib import Path

import msgspec

from affray.engine.commands.seals import seal_of
from affray.events.commands import Command, Declaration
from affray.events.errors import import_extra
from affray.events.receipts import HostKey
from affray.regression.extract import extract
from affray.replays.whatif import whatif
from affray.scenarios.packs import shipped_pack
from affray.scenarios.samples import SAMPLES, sample_path
from tests.cli.play.table import duel, greatswords
from tests.fights import SECRET, hosted, played
from tests.logs import plain

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*.toml"))
_LONGEST = 90


def _json(documents):
    return [json.dumps(document).encode() for document in documents]


@cache
def _fights():
    """Short random fights, of which each has an event or a field that none before it has."""
    seen, fights = set(), []
    for number in range(150):
        fight = played(number)
        shapes = {(event["type"], key) for event in plain(fight.lines) for key in event}
        shapes |= {(fight.state.rules.name, fight.state.start.dice, fight.state.start.sealed)}
        if len(fight.lines) <= _LONGEST and not shapes <= seen:
            seen |= shapes
            fights.append(fight)
    return fights


def _toml():
    files = [*CASES, *map(sample_path, SAMPLES)]
    return [file.read_text("utf-8") for file in files] + [extract(f.lines) for f in _fights()]


def scenario_files():
    texts = _toml()[::3]
    tables = list(map(tomllib.loads, texts))
    dump = import_extra("yaml", "yaml").safe_dump
    texts += [json.dumps(table, indent=1) for table in tables]
    texts += [dump(table, default_flow_style=None) for table in tables]
    texts += [
        f"```toml\n{texts[0]}\n```",
        "%YAML 1.1\n---\nruleset: !!str steps\nseed: 0x1F\nmeta: {on: 2020-01-02, at: 1:30}\n"
        "combatants:\n- &a {id: a, side: x, hp: 1_0}\n- {<<: *a, id: b, side: z, name: ~}\n",
    ]
    return [text.encode() for text in texts] + [texts[0].encode("utf-16")]


def scenarios():
    return _json([*map(tomllib.loads, _toml()), greatswords(criticals=True)])


def packs():
    """Each has a few of the shipped pack's abilities, with all that they name."""
    basic, seeds = shipped_pack("basic"), []
    names = list(basic["abilities"])
    for first in range(0, len(names), 3):
        forbidden = "magic_missile", "wand_of_cold"  # or a ban on their kinds would be refused
        wanted, pack = {*names[first : first + 3], *forbidden}, {}
        while pack != (pack := _entries(basic, wanted)):
            wanted |= set(re.findall(r'"(\w+)"', json.dumps(pack)))
        seeds.append(pack)
    return _json(seeds)


def _entries(pack, names):
    tables = "abilities", "effects"
    return {table: {k: v for k, v in pack[table].items() if k in names} for table in tables}


def dice():
    return [
        text.encode()
        for text in (
            "d20",
            "2D4",
            "1d6 + 1",
            "12",
            "+3",
            "3d8−2",
            "１ｄ６",
            "2d6+1d4+3",
            "(2d6-1)×10",
            "d%",
        )
    ]


def log_files():
    lines = hosted(1).lines
    whole, objects = b"".join(lines), list(map(json.loads, lines))
    return [
        whole,
        b"".join(hosted(1, dice="entered", secret=None, sealed=True).lines),
        whole.replace(b"\n", b"\r\n\r\n"),
        whole.replace(b'"hp":60', b'"hp":60.0'),
        whole.decode().encode("utf-16"),
        "\n".join(json.dumps(one, indent=2, sort_keys=True) for one in objects).encode(),
    ]


def logs():
    branch = whatif(hosted(2).lines, stats={"orc": {"hp": 9}}).branch
    return _json(map(plain, [*(fight.lines for fight in [*_fights(), branch]), *_frozen()]))


@cache
def _frozen():
    """With keys, seals, salts and signatures, own turns, zones and summons, and a player's copy."""
    names = "greatswords-signed-1.jsonl", "classic-own-turns-1.jsonl", "greatswords-hidden-2.copy"
    corpus = Path(__file__).parents[1] / "corpus"
    return [(corpus / name).read_bytes().splitlines(keepends=True) for name in names]


def signed_plays():
    """Each step is a seat, a command, and what to change in `signed` before it is signed."""
    seal = seal_of("f", 1, "ayla", Declaration(targets=("orc",)), "s")
    ayla = {"type": "declare", "actor": "ayla", "declaration": {"targets": ["orc"]}, "salt": "s"}
    orc = {"type": "declare", "actor": "orc", "declaration": {"targets": ["ayla"]}}
    attend, salt, salted = {"type": "attend", "holds": ["ayla"]}, {"type": "salt"}, {"salt": "s"}
    begin = [["party", attend, {}], ["monsters", attend | {"endorses": "1" * 64}, {"sides": []}]]
    plays = [
        [["party", {"type": "seal", "actor": "ayla", "seal": seal}, {}], ["monsters", orc, salted]],
        [["party", ayla, {"number": 9}], ["gm", {"type": "gm", "roll": "1d6"}, None]],
        [
            ["party", ayla, {"key": None}],
            ["monsters", orc, {"withheld": False}],
            ["tick", {}, None],
        ],
    ]
    more = [["party", ayla, salted], ["party", salt, salted], ["monsters", salt, salted]]
    more += [["gm", {"type": "gm", "rewind": 1}, None], ["party", attend, {"pledge": None}]]
    return _json([hidden, *begin, *play, *more] for play in plays for hidden in ([], ["monsters"]))


def bestiaries():
    rows = [
        ["Name", "AC", "HD", "Attacks", "Damage", "Move", "HP", "Attack bonus"],
        ["Mudling", "14 (12)", "1-1", "1 spear", "1d6 or by weapon", "20' Swim 35'", "", "+1"],
        [
            "Heron, Giant*",
            "5 [14]",
            "3+1**",
            "2 claws, 1 bite",
            "1d4/1d4/1d8",
            "120' (40')",
            "",
            "",
        ],
        ["Eel", "12", "½", "two claws and a bite", "claw 1d4; bite: 1d6", "Fly 60 ft.", "4", ""],
        ["eel", "13", "2 to 4", "3 (2 claws, 1 bite)", "1d4 (x2)/1d8", "9 m", "9 (2d8)", ""],
        ["Wisp", "18", "1d4 hp", "2 × claw (1d4 + paralysis), 1 × bite (1-6)", "", '12"', "", ""],
        ["Ogre", "11", "7d10 + 21", "1 slam", "5 (1d6 + 2) bludgeoning each", "40/20", "59", "6"],
    ]
    tables = [[rows[0], row] for row in rows[1:]] + [rows]
    texts = ["\n".join(mark.join(row) for row in table) for table in tables for mark in "\t|"]
    texts += ["\r\n".join(",".join(f'"{cell}"' for cell in row) for row in rows[:4])]
    texts += ["sep=;\nMonsters\nMonster;DAC;CR;HP;Dmg\nRat;7;1;2,5;2-8\n"]
    objects = [dict(zip(rows[0], row, strict=True)) for row in rows[1:3]]
    bat = {"ac": [{"value": 12}], "hp": 3, "damage": ["1d4", 2], "speed": {"walk": 5, "fly": 30}}
    return [text.encode() for text in texts] + _json([objects, {"monsters": objects}, {"Bat": bat}])


def stat_blocks():
    texts = [
        'Mudlings (3): AC 6; MV 6"; HD 1-1; hp 4, 2, 3; #AT 2;\nD 1-6/1-4; SA poison; ML 7',
        "Two newts (AC 12, HD 1, #At 1 sling (range 90), Dam 1d4, Mv 30', Sv F1) hide here.",
        "## Wyrms\nAll hiss.\n**Ash**: AC2[17],HD7**,[2×claw(1d4)+bite(1d6×10)]/breath,"
        "THAC0 13[+6],MV90'/240'fly,F7,ML8(10),C,XP900; 50'cone fire;undead",
        "Eel\nArmor Class: 13 to 15 (s)   Morale: 8\nHit Dice: 2 to 4\nAttacks: 1 bite,\n1 weapon\n"
        "Damage: 1d4 + paralysis, 1d6, by weapon\nSave As: Fighter: 2 to 4\nXP: 2 HD 75; 4 HD 240\n"
        "\nEels are undead. They take half damage from blades.\nName: Elver\nAC: 7\nHD: 4 or 5",
        '# Herons\n- **Hide:** Only [silver](/a_(b) "c") or magic harms them.\n\n## Grey Heron\n\n'
        "| Armour Class | 6 [13] |\n| --- | --- |\n| Hit Dice | 2 / 4 (9 / 18hp) |\n"
        "| Attacks | 1 × beak (1d6 / 2d6) |\n| Movement | 60’ (20’) |\n"
        "| Saving Throws | D12 W13 P14 B15 S16 (2) |\n\n### Powers\n- Regenerates<br>1 hp",
    ]
    return [text.encode() for text in texts]


def _sent(command):
    """A logged command as a client gives it."""
    fields = msgspec.to_builtins(command)
    del fields["by"]
    if "add" in fields:
        fields["add"] |= fields["add"].pop("stats")
    return {"op": "send", "token": "gm", "command": fields}


def conversations():
    """Calls to a host. The target fills in the fight, and the token for a seat's name."""
    talks = []
    for fight in _fights():
        start, *commands = [event for event in fight.events if isinstance(event, Command)]
        roster = [sheet | sheet.pop("stats") for sheet in msgspec.to_builtins(start.roster)]
        scenario = {"ruleset": start.ruleset, "rules": start.rules, "combatants": roster}
        create = {"op": "create", "scenario": scenario, "sealed": start.sealed, "seed": 1}
        create["dice"] = "entered" if "entered" in start.dice else "seed"
        talks.append([create, *map(_sent, commands[:12])])
    attack = {"type": "declare", "actor": "ayla", "declaration": {"targets": ["orc"]}}
    attack |= {"id": "first", "salt": "a salt of more than sixteen characters"}
    seats = {"ann": {"combatants": ["ayla"]}, "bo": {"sides": ["raiders"]}}
    calls = [
        {"op": "subscribe", "ref": 1, "token": "spectator", "after": 0},
        {"op": "menu", "token": "ann", "actor": "ayla", "weapon": "sword"},
        {"op": "check", "token": "ann", "command": attack},
        {"op": "send", "token": "ann", "command": attack | {"request": 2}},
        {"op": "send", "token": "ann", "command": attack},
        {"op": "send", "token": "gm", "command": {"type": "bot", "target": "orc", "bot": "random"}},
        {"op": "invite", "seat": "cy", "holds": {"sides": ["raiders"]}},
        {"op": "invite", "role": "spectator"},
        {"op": "view", "token": "ann", "after": 2, "ref": "look"},
        {"op": "export", "token": "gm"},
        {"op": "receipt", "token": "ann"},
        {"op": "unsubscribe", "ref": 1},
        {"op": "fights", "after": "a", "limit": 5},
    ]
    for options in {}, {"sealed": True}, {"bots": {"raiders": "sensible"}, "time_limit": 1}:
        create = {"op": "create", "scenario": duel(), "seats": seats, "dice": "seed", "seed": 1}
        talks.append([create | options, *calls])
    talks.append([{"op": "create", "scenario": json.dumps(duel()), "seats": seats}, *calls])
    return _json(talks)


def wire_lines():
    calls = [call for talk in conversations()[-2:] for call in json.loads(talk)]
    commands = [call.get("command") for talk in conversations() for call in json.loads(talk)]
    by_shape = {tuple(command): command for command in commands if command}
    return _json([*calls, *by_shape.values()])


def receipts():
    key = HostKey.derive(SECRET[:32])
    fight = hosted(1, host_key=key.public)
    receipt = msgspec.json.encode(key.sign("f1", len(fight.lines), fight.head))
    return [receipt, msgspec.json.format(receipt), receipt.decode().encode("utf-16")]


def typed():
    """The first line picks the table: its length says which."""
    games = [
        "attack orc defend\nhold\nlook\nhelp\n1\n2\nauto\nas orc ayla defend\nlook raiders\nquit",
        "orc force\nayla\n14\n3 + 5\n1\n20\n\nw\nnorth east\nas ayla attack 1 2\nretreat\nrecover",
        "move 3 4\nother waves does heal ayla 3\nattack goblin-1, goblin-2 with sword defend 2\n"
        "orc disarm heavy parry\norc maneuver grapple modifier -2\nsnatch gold ring\nback",
        "gm damage orc 5 because it fell\ngm heal ayla 3\n\ngm set ayla hp=4\n\ngm place w 2 1\n\n"
        "gm effect ayla blind for 2 rounds\n\ngm lift blind from ayla\n\ngm note Thunder: loud",
        "gm add wolf side Raiders hp 7 ac 13 weapon bite d6 reach 10 natural at 3 4\n\n"
        "gm add orc-2 like orc\n\ngm remove orc because it ran\ngm rewind 1\n\ngm end draw\n",
        "author Lee\ngm\n2\n9\norc\n3\nfiat\ngm add\nwolf\nraiders\n7\nac 13\n\n"
        'bot raiders\nhuman orc\nbot party=random\nattack "Grey Wolf"\nother\n1\ndamage orc 3',
    ]
    return [f"{'.' * table}\n{game}\n".encode() for game in games for table in range(4)]
