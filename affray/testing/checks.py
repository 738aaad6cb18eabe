"""The checks of `check_ruleset`. Each tries one played fight on one part of Affray."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from string import Formatter
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from affray.engine.bots import BotView
from affray.engine.bots.erratic import erratic
from affray.engine.bots.sensible import sensible
from affray.engine.commands.opening import restarted
from affray.engine.commands.requests import menu_for
from affray.engine.dice.notation import parse_dice
from affray.engine.fold import evolve, first_state
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.odds import Unsolvable, check_claims
from affray.engine.state import HOLD
from affray.events.codec import ILL_FORMED, chain, encode, event_of
from affray.events.commands import (
    Act,
    Choose,
    Command,
    Declaration,
    Declare,
    Proceed,
    Roll,
    Seal,
    Start,
)
from affray.events.consequences import Fact, PhaseChanged, RollAsked, Rolled, TurnAsked
from affray.hosting import GM, SPECTATOR, Host
from affray.regression.extract import extract
from affray.regression.run import run
from affray.replays.audit import audit
from affray.replays.fight import Fight
from affray.replays.folding import replay
from affray.replays.luck import luck
from affray.replays.page import replay_page
from affray.replays.story import sentence
from affray.replays.whatif import whatif
from affray.scenarios import load_scenario
from affray.testing.explanations import check_explanations
from affray.testing.hiding import check_copies, check_discloses
from affray.testing.plans import FIGHT_ID, Player

_MOST_PLAYS = 2500
_DUEL_ROUNDS = 3
_MEMORY = (
    "A round may depend on its table alone: not on `random`, the clock, or anything kept from an "
    "earlier round but stats"
)


def require(holds: object, problem: str) -> None:
    if not holds:
        raise AssertionError(problem)


def _commands(fight: Fight, after: int = 1) -> list[tuple[int, Command]]:
    """The commands after the first `after` lines, each with the number of lines before it."""
    events = enumerate(fight.events[after:], after)
    return [(at, one) for at, one in events if isinstance(one, Command)]


def _again(fight: Fight) -> Iterator[tuple[Fight, Command]]:
    """A new fight that is given the same commands, as it stands before each."""
    twin = Fight.open(fight.state.start, fight.secret)
    for _, command in _commands(fight, len(twin.lines)):  # opening it may have proceeded
        yield twin, command
        twin.send(command, proceed=False)


def _require_same(twin: Fight, fight: Fight, what: str) -> None:
    for number, (now, was) in enumerate(zip(twin.lines, fight.lines, strict=False), 1):
        if now != was:
            told = [sentence(event_of(line)) for line in (was, now)]
            problem = f"{what} departs at line {number}.\nwas: {told[0]}\nnow: {told[1]}"
            raise AssertionError(f"{problem}\n{_MEMORY}")


def check_state(player: Player) -> None:
    """After each command, the live state is the fold of the log."""
    fight = player.fight
    twin, folded, done = Fight.open(fight.state.start, fight.secret), None, 0
    for command in [None, *(command for _, command in _commands(fight, len(twin.lines)))]:
        if command:
            twin.send(command, proceed=False)
        _require_same(twin, fight, "the fight, given the same commands again,")
        folded = folded or first_state(fight.state.start)
        for line in twin.lines[done:]:
            evolve(folded, event_of(line))
        done = len(twin.lines)
        for who in folded.combatants.values():
            live = asdict(twin.state.combatants[who.id])
            for name, value in asdict(who).items():
                require(
                    live[name] == value,
                    f"{who.id}'s {name} is {live[name]!r} in play, but {value!r} by the log. "
                    "Change state only through the table, as with `table.set_stat`",
                )
            require(0 <= who.hp <= who.max_hp, f"{who.id} has {who.hp} of {who.max_hp} hit points")
        require(folded == twin.state, "the state in play is not what the log says")


def check_dice(player: Player) -> None:
    """Entered faces go to the roll that was asked for, and no two dice share a label."""
    asked, answered, labels = None, False, set[tuple[Any, ...]]()
    for event in player.fight.events:
        if isinstance(event, PhaseChanged) and event.phase == "declare":
            labels.clear()
        elif isinstance(event, RollAsked):
            asked = event
        elif isinstance(event, Command):
            answered = isinstance(event, Roll)
        elif isinstance(event, Rolled):
            if asked and answered:
                wanted = asked.actor, asked.purpose, asked.against, asked.dice
                require(
                    wanted == (event.who, event.purpose, event.against, event.dice),
                    f"the faces of {asked.actor}'s {asked.purpose} roll of {asked.dice} went to "
                    f"{event.who}'s {event.purpose} roll of {event.dice}. {_MEMORY}",
                )
            answered = False
            dice = {
                (*event.label[:-1], event.die + n) for n in range(parse_dice(event.dice).number)
            }
            require(
                labels.isdisjoint(dice),
                f"two of {event.who}'s {event.purpose} rolls share a label, and so their faces. "
                "Leave out `die`",
            )
            labels |= dice


def check_audit(player: Player) -> None:
    report = audit(player.fight.lines)
    require(report.sound, f"line {report.line} is unsound: {report.problem}. {_MEMORY}")
    require(report.complete, "the audit finds the fight unfinished")


def check_resume(player: Player) -> None:
    """Resumed at any line, it writes the same lines, and does so for the next command too."""
    fight = player.fight
    commands = dict(_commands(fight))
    for length in range(1, len(fight.lines) + 1):
        resumed = Fight.resume(fight.lines[:length], secret=fight.secret)
        if len(resumed.lines) == length and length in commands:
            resumed.send(commands[length])
        _require_same(resumed, fight, f"the fight, resumed after line {length},")


def check_copy(player: Player) -> None:
    twin = player.fight
    for twin, command in _again(player.fight):
        copied = copy(twin)
        copied.send(command, proceed=False)
        _require_same(copied, player.fight, f"a copy made after line {len(twin.lines)}")
    _require_same(twin, player.fight, "a fight whose copies have played on")


def check_story(player: Player) -> None:
    """It is told, and replays, where the ruleset is not installed too."""
    fight = player.fight
    start, *events = fight.events
    assert isinstance(start, Start)
    stranger = replay(chain([replace(start, ruleset="not installed"), *events]))
    require(stranger.result() == fight.result(), "without the ruleset, it has another result")
    for event in events:
        if isinstance(event, Fact):
            names = {name for _, name, _, _ in Formatter().parse(event.text) if name}
            unknown = names - {"who", "against", *event.values}
            require(not unknown, f"{event.text!r} has no value for {sorted(unknown)}")
        for state in fight.state, stranger:
            require(sentence(event, state), f"{event} has no sentence")


def check_whatif(player: Player) -> None:
    """With nothing changed, the branch ends as its parent did, and is sound."""
    branched = whatif(player.fight.lines)
    require(not branched.difference, f"with no change, it differs: {branched.difference}")
    require(branched.now == branched.was, "with no change, it has another result")
    require(audit(branched.branch.lines).sound, "the branch is unsound")


def check_extract(player: Player) -> None:
    """The scenario has the faces entered, so this also compares the kinds of dice."""
    played = run(load_scenario(tomllib.loads(extract(player.fight.lines))))
    require(played, "\n".join(played.report()))


def check_menus(player: Player) -> None:
    """All that a menu offers can be logged, and it gives no hidden declaration away."""
    for twin, command in _again(player.fight):
        if not isinstance(command, Declare | Seal) or twin.pending[0].kind == "open":
            continue
        menu, blind = twin.menu(command.actor), twin.state.copy()
        if not isinstance(blind.asked, TurnAsked):  # by which time they are all public
            blind.this_round.declares.clear()
        require(
            menu == menu_for(blind, menu.actor),
            f"{menu.actor}'s menu depends on what others have declared, which is hidden from it",
        )
        for name, values in ruleset_of(blind).offers(blind.combatants[menu.actor]).items():
            for value in values:
                require(_is_loggable(name, value), f"a log cannot hold the {name} {value!r}")


def _is_loggable(option: str, value: object) -> bool:
    offered = HOLD.having(**{option: value})
    try:
        return msgspec.json.decode(encode(offered), type=Declaration) == offered
    except ILL_FORMED:
        return False


def check_bots(player: Player) -> None:
    """Wherever the fight waited for a declaration or a choice, each bot has a legal one."""
    for twin, command in _again(player.fight):
        if isinstance(command, Declare | Seal | Choose) and twin.pending[0].kind != "open":
            request = next(one for one in twin.pending if one.actor == command.actor)
            for bot in sensible, erratic:
                view = BotView(twin.state, twin.key_for("bots"), request)
                answer = (
                    bot(view, request) if view.has_enemies or request.kind == "choose" else HOLD
                )
                if isinstance(answer, Declaration):
                    twin.check(request.actor, answer, by="bot")
                else:
                    require(answer in request.options, f"a bot chooses {answer!r}")


def check_host(player: Player) -> None:
    """A host that keeps nothing in memory takes the same commands to the same end."""
    fight, plan = player.fight, player.plan
    if plan.dice == "committed":  # a host has a secret of its own, and so other faces
        return
    with Host("memory:", timer=False, cache=0) as host:
        host.create(
            player.scenario, fight=FIGHT_ID, dice=plan.dice, seed=player.seed, sealed=plan.sealed
        )
        for _, command in _commands(fight):
            if not isinstance(command, Proceed):
                host.send(FIGHT_ID, _giver(fight, command), _as_sent(command))
        msgspec.json.encode(host.view(FIGHT_ID, SPECTATOR))
        lines = host.export(FIGHT_ID, GM)
    require(audit(lines).sound, "the host's log is unsound")
    require(replay(lines).result() == fight.result(), "it has another result on a host")


def _giver(fight: Fight, command: Any) -> Any:
    return fight.state.combatants[command.actor].side if command.by == "seat" else GM


def _as_sent(command: Command) -> dict[str, Any]:
    sent: dict[str, Any] = msgspec.to_builtins(command)
    del sent["by"]
    sent.pop("blind", None)
    if isinstance(command, Act) and command.add:
        sent["add"] |= sent["add"].pop("stats", {})
    return sent


def check_hiding(player: Player) -> None:
    check_copies(player.fight)
    if player.fight.state.start.hidden:
        check_discloses(player.fight)


def check_odds(player: Player) -> None:
    """Exact odds, with the shortcuts that the ruleset claims, agree with playing every face."""
    fight = player.fight
    start = restarted(fight.state.start, rules={"max_rounds": _DUEL_ROUNDS})
    opening = Fight.open(start, fight.secret).state
    plans: dict[str, Declaration] = {}
    for _, command in _commands(fight):
        if isinstance(command, Declare) and command.by != "seat" and len(plans) < 2:
            plans.setdefault(command.actor, command.declaration)
    # Where both together have too many faces, the first is tried alone.
    for tried in plans, dict(list(plans.items())[:1]):
        with suppress(Unsolvable):
            problems = check_claims(opening, tried, most_plays=_MOST_PLAYS)
            require(not problems, "; ".join(problems))
            return


# In this order, since a fault that an early check finds would fail later ones less clearly.
CHECKS: dict[str, Callable[[Player], object]] = {
    "dice": check_dice,
    "state": check_state,
    "audit": check_audit,
    "copy": check_copy,
    "resume": check_resume,
    "menus": check_menus,
    "bots": check_bots,
    "story": check_story,
    "explain": lambda player: check_explanations(player.fight.lines),
    "luck": lambda player: luck(player.fight.lines),
    "page": lambda player: replay_page(player.fight.lines),
    "whatif": check_whatif,
    "extract": check_extract,
    "host": check_host,
    "hiding": check_hiding,
}
