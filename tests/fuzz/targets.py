"""One target for each parser. It is given bytes in an empty folder, and may raise AffrayError."""

import json
from collections.abc import Callable
from contextlib import chdir, closing, suppress
from functools import cache
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
from click.testing import CliRunner

import affray
from affray.bestiary import STYLES, parse_bestiary, read_bestiary
from affray.cli import main
from affray.engine.dice.notation import parse_dice
from affray.engine.fair.salting import pledge_of
from affray.events.codec import event_of
from affray.events.commands import Command
from affray.events.documents import read_document
from affray.events.receipts import HostKey, Receipt
from affray.hosting import GM, Host
from affray.hosting.calls import Calls
from tests.cli.play.table import duel, greatswords
from tests.fair import tables
from tests.fights import SECRET, hosted
from tests.fuzz import seeds
from tests.fuzz.mutations import Values, Words
from tests.logs import rehash

# A vast fight takes long by right, and would pass for a hang.
_CROWD = 12
_ROUNDS = 30


def _file(name, data):
    Path(name).write_bytes(data)
    return name


def _affray(*words, typed=b""):
    return CliRunner().invoke(main, words, input=typed, catch_exceptions=False)


def _honest(lines):
    """What Affray wrote, it must find sound."""
    audit = affray.audit(lines)
    assert audit.sound, audit.problem


def _play(document):
    if isinstance(document, str):  # which would be taken for a path
        return
    loaded = affray.load_scenario(document)
    if len(loaded.ids) <= _CROWD:
        if loaded.rounds is None and loaded.setup.rules.max_rounds > _ROUNDS:
            loaded = msgspec.structs.replace(loaded, rules=loaded.rules | {"max_rounds": _ROUNDS})
        run = affray.run(loaded, seed=1 if loaded.seed is None else None)
        run.report()
        _honest(run.fight.lines)


def scenario_file(data):
    for name in "fight", "fight.toml", "fight.json", "fight.yaml":
        with suppress(affray.AffrayError):
            document = read_document(_file(name, data))
            if not isinstance(document, str):
                affray.load_scenario(document)


def scenario(data):
    _play(json.loads(data))


def pack(data):
    """Everyone has every ability of it, and a bot uses them at random."""
    written = json.loads(data)
    roster = [{"id": side, "side": side, "hp": 9, "count": 2} for side in ("red", "blue")]
    document = {"ruleset": "classic", "packs": [written], "combatants": roster, "bot": "random"}
    rules = affray.load_scenario(document).setup.rules
    own = (
        name for name, one in rules.abilities.items() if {"enters", "ends"}.isdisjoint(one.moments)
    )
    names = list(own)[:8]
    armed = [one | {"abilities": names} for one in roster]
    _play(document | {"combatants": armed, "rules": {"max_rounds": 4}})


def dice(data):
    parsed = parse_dice(data.decode(errors="surrogateescape"))
    assert str(parsed) == str(parse_dice(str(parsed)))


def log_file(data):
    log = _file("fight.jsonl", data)
    for read in affray.replay, affray.audit, affray.Fight.resume:
        for source in log, data.split(b"\n"):
            with suppress(affray.AffrayError):
                read(source)
    affray.diff(log, _signed().lines)


def _read_every_way(lines, other):
    log, other = _file("a.jsonl", b"".join(lines)), _file("b.jsonl", b"".join(other))
    is_sound = _affray("audit", log).exit_code == 0
    _affray("diff", log, other)
    readers = [["replay"], ["extract"], ["explain", "--round", "1"]]
    # Odds take ten times as long as the rest, and the page has them only for a sound log.
    if with_odds := Path(log).stat().st_size % 8 == 0:
        readers.append(["luck"])
    if with_odds or not is_sound:
        readers.append(["replay", "--html", "page.html", "--force"])
    start = event_of(lines[0]) if is_sound else None
    if not start or start.rules["max_rounds"] <= _ROUNDS:
        who = start.roster[0].id if start else "a"
        readers.append(["whatif", "--stat", who, "speed=10", "--seed", "1"])
    for words in readers:
        result = _affray(*words, log)
        if is_sound:
            assert result.exit_code != 1, result.stderr
            assert "audit it" not in result.stderr, result.stderr
    if with_odds:
        _affray("play", log, typed=b"auto\n" * 4)


def _resumed(lines):
    return affray.Fight.resume(lines, secret=SECRET if b'"committed"' in lines[0] else None)


def log(data):
    """A forgery with a faultless chain, and then the honest log that its commands would write."""
    events = json.loads(data)
    bodies = (json.dumps(event, separators=(",", ":"), ensure_ascii=False) for event in events)
    forged = rehash(body.encode(errors="surrogatepass") for body in bodies) or [b""]
    honest = forged
    with suppress(affray.AffrayError):
        _resumed(forged)
    with suppress(affray.AffrayError):
        fight = _resumed(forged[:1])
        for line in forged[1:]:
            with suppress(affray.Refused, msgspec.DecodeError, UnicodeError):
                if isinstance(command := event_of(line), Command):
                    fight.send(command)
        honest = list(fight.lines)
    _read_every_way(forged, honest)
    if honest != forged and len(data) % 2:
        _read_every_way(honest, forged)


def bestiary(data):
    for name in "monsters.csv", "monsters.json":
        with suppress(affray.AffrayError):
            read = read_bestiary(_file(name, data))
            for reference in read.references()[:_CROWD]:
                with suppress(affray.AffrayError):
                    read.fields(reference, full=len(data) % 3 > 0)
    _affray("bestiary", "monsters.csv", *["--json"] * (len(data) % 2))


def stat_blocks(data):
    """Pasted text. Morale and saves are within what their dice can show."""
    with suppress(affray.AffrayError):
        read = parse_bestiary(data, style=(None, *STYLES)[len(data) % 3])
        for reference in read.references()[:_CROWD]:
            with suppress(affray.AffrayError):
                fields = read.fields(reference, {"weapons": []} if len(data) % 2 else {}, full=True)
                assert 2 <= fields.get("morale", 2) <= 12
                assert all(2 <= target <= 20 for target in fields.get("saves", {}).values())


def _host(clock=lambda: 0):
    return Host("memory:", key=HostKey.derive(SECRET[:32]), clock=clock, timer=False)


def wire(data):
    """Calls as `affray stdio` takes them, a second apart. A bad one gets an answer too."""
    tokens, answers = {}, []

    def write(answer):
        answers.append(json.loads(msgspec.json.encode(answer)))
        if isinstance(made := answers[-1].get("result"), dict) and "spectator" in made:
            tokens.update(made["seats"], gm=made["gm"], spectator=made["spectator"])

    with _host(lambda: 1000 * len(answers)) as host:
        with closing(Calls(host, write)) as calls:
            for call in json.loads(data):
                if isinstance(call, dict):
                    if call.get("op") not in ("fights", "unsubscribe"):
                        call.setdefault("fight", "f")
                    if "token" in call:
                        call["token"] = tokens.get(str(call["token"]), call["token"])
                before = len(answers)
                calls.answer(json.dumps(call).encode())
                assert len(answers) > before
                host.tick()
        _honest(list(host.export("f", GM)))


def wire_line(data):
    """One line of `affray stdio`, which is also sent as a command."""
    with _host() as host:
        host.create(duel(), fight="f", dice="seed", seed=1)
        with closing(Calls(host, msgspec.json.encode)) as calls:
            calls.answer(data)
        commands = [data]
        with suppress(ValueError, RecursionError):
            commands.append(json.loads(data))
        for command in commands:
            for who in GM, "party":
                for give in host.check, host.send:
                    with suppress(affray.AffrayError):
                        give("f", who, command)


def signed(data):
    """Seats whose signatures are true, over anything. All that a host takes of it must be sound."""
    written, key, numbers = json.loads(data), HostKey.derive(SECRET[:32]), count(1)
    hidden, *steps = written if isinstance(written, list) and written else [[]]
    with _host() as host:
        host.create(
            tables.duel("steps", hidden=hidden, rules={"reactions": {"riposte": 1}}), fight="f"
        )
        for step in steps[:_ROUNDS]:
            match step:
                case ["tick", *_]:
                    host.tick(10_000)
                case [str(seat), dict(command), dict(changes)]:
                    with suppress(affray.AffrayError):
                        view = host.view("f", seat, None, prompt=True)
                        fields = {"key": key.public, "number": next(numbers), "head": view.head}
                        fields |= {"request": view.request, "pledge": pledge_of("s")}
                        fields |= {"bound": view.prompt.bound} | changes
                        command |= {"signed": {k: v for k, v in fields.items() if v is not None}}
                        message = ["affray command", "f", seat, command]
                        text = json.dumps(message, separators=(",", ":"), sort_keys=True)
                        if fields["key"]:
                            command["signed"]["signature"] = key.signature(text.encode())
                        host.send("f", seat, command)
                case [who, command, _]:
                    with suppress(affray.AffrayError):
                        host.send("f", GM if who == "gm" else who, command)
        for who in GM, "party", "monsters":
            _honest(host.proof("f", who))
            affray.audit(host.proof("f", who)).findings()


@cache
def _signed():
    return hosted(1, host_key=HostKey.derive(SECRET[:32]).public)


def receipt(data):
    loaded = Receipt.load(_file("receipt.json", data))
    audit = affray.audit(_signed().lines, receipt=loaded)
    audit.findings()
    assert not loaded.verify() or (loaded.head, loaded.fight) == (_signed().head, "f1")


_TABLES = [
    (greatswords(criticals=True, split_defense=True, max_rounds=_ROUNDS), []),
    (duel("steps"), []),
    (duel("greatswords"), ["--dice", "entered"]),
    (duel("steps"), ["--dice", "entered", "--bot", "raiders"]),
]


def typed(data):
    first, _, lines = data.partition(b"\n")
    table, options = _TABLES[len(first) % len(_TABLES)]
    fight = _file("fight.json", json.dumps(table).encode())
    result = _affray("play", fight, *options, typed=b"\n".join(lines.split(b"\n")[:60]))
    assert result.exit_code == 0, result.output[-300:]
    _honest("fight.jsonl")


class Target(NamedTuple):
    read: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]
    mutator: type[Words | Values]

    def run(self, data):
        with TemporaryDirectory() as folder, chdir(folder):
            self.read(data)


TARGETS = {
    "scenario-file": Target(scenario_file, seeds.scenario_files, Words),
    "scenario": Target(scenario, seeds.scenarios, Values),
    "pack": Target(pack, seeds.packs, Values),
    "dice": Target(dice, seeds.dice, Words),
    "log-file": Target(log_file, seeds.log_files, Words),
    "log": Target(log, seeds.logs, Values),
    "bestiary": Target(bestiary, seeds.bestiaries, Words),
    "stat-blocks": Target(stat_blocks, seeds.stat_blocks, Words),
    "wire-line": Target(wire_line, seeds.wire_lines, Words),
    "wire": Target(wire, seeds.conversations, Values),
    "signed": Target(signed, seeds.signed_plays, Values),
    "receipt": Target(receipt, seeds.receipts, Words),
    "typed": Target(typed, seeds.typed, Words),
}
