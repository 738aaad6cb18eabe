"""A plan of a whole fight, and playing it.

A plan is drawn before the fight starts, and its numbers pick among whatever is legal when their
time comes. So any part of it can be dropped and the rest still plays, which is what shrinks well.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, cycle
from random import Random
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from affray.engine.commands.requests import Request, default_for, is_legal
from affray.engine.commands.seals import seal_of
from affray.engine.dice.notation import parse_dice, sides_of
from affray.engine.kit.ruleset import ruleset_of
from affray.engine.state import HOLD, Combatant
from affray.events.commands import (
    Act,
    Choose,
    Command,
    Concede,
    Declaration,
    Declare,
    Deed,
    Roll,
    Rule,
    Seal,
)
from affray.events.consequences import DeclarationsAsked
from affray.events.errors import AffrayError, Refused
from affray.events.orders import Orders
from affray.replays.fight import DiceMode, Fight
from affray.scenarios import Scenario, ScenarioSource, load_scenario

T = TypeVar("T")

FIGHT_ID = "fight"
SQUARES, WIDTH = 24, 8  # of the ground that is used
_SECRET = b"the secret of a test's fights"
_MOST_COMMANDS = 2000  # in one round

# The first is the simplest, and what is given more often is drawn more often.
ACTIONS = (
    *("hold", *["attack"] * 8, *["own"] * 3, *["use"] * 5),
    *("move", "move", "retreat", "recover", "other", "time_out", "open", "open", "shut"),
)
ACTS = (
    *("note", "damage", "heal", "set", "place", "effect", "effect", "lift", "remove"),
    *["fell"] * 3,
    *("give", "take", "bring_back", "roll", "add", "rewind", "rewind", "end", "concede"),
    *("orders", "square", "open", "shut", "enter", "private"),
)


class Move(NamedTuple):
    """A declaration. Each of its `extras` picks an option and a value, and stays if it is legal."""

    action: str
    target: int
    extras: Sequence[tuple[int, int]]


class PlannedAct(NamedTuple):
    """What the GM tries `after` so many declarations or, `at_pause`, so many other answers."""

    at_pause: bool
    after: int
    act: str
    target: int
    number: int


class RoundPlan(NamedTuple):
    """`moves` are dealt round among those who declare. `luck` settles entered faces and choices."""

    moves: Sequence[Move]
    luck: int
    gm_acts: Sequence[PlannedAct]


class Plan(NamedTuple):
    scenario: ScenarioSource
    rounds: Sequence[RoundPlan]
    dice: DiceMode
    seed: int
    sealed: bool


def _picked(things: Sequence[T], number: int) -> T:
    return things[number % len(things)]


class Player:
    """Gives every command of a plan's fight. If one raises an error, it is kept as `failed`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.failed: Command | None = None
        self.scenario = _unscripted(load_scenario(plan.scenario), len(plan.rounds))
        # Some fights with entered dice have a seed too, which rolls what is not entered.
        is_seeded = plan.dice == "seed" or (plan.dice == "entered" and plan.seed % 4 == 3)
        self.seed = plan.seed if is_seeded else None
        self.fight = Fight.start(
            self.scenario,
            dice=plan.dice,
            seed=self.seed,
            sealed=plan.sealed,
            secret=_SECRET + b"%d" % plan.seed if plan.dice == "committed" else None,
            fight_id=FIGHT_ID,
        )
        self._state = self.fight.state
        self._sealed: dict[str, Declare] = {}

    def play(self) -> Fight:
        """After a rewind the rounds run out, and are then used again without the GM."""
        rounds = self.plan.rounds
        for planned in chain(rounds, cycle([one._replace(gm_acts=()) for one in rounds])):
            if self.fight.over:
                break
            self._play_round(planned)
        return self.fight

    def _play_round(self, planned: RoundPlan) -> None:
        fight, state = self.fight, self._state
        this_round, moves = state.this_round, cycle(planned.moves)
        number, asked = state.round, Counter[tuple[str, ...]]()
        gm_acts = sorted(planned.gm_acts)
        answers = Counter[bool]()  # at pauses, and not
        for _ in range(_MOST_COMMANDS):
            at_pause = not isinstance(state.asked, DeclarationsAsked)
            now = at_pause, answers[at_pause]
            if gm_acts and (fight.over or gm_acts[0][:2] <= now):
                self._step_in(gm_acts.pop(0))
            elif fight.over:
                return
            else:
                request = fight.pending[0]
                answers[at_pause] += 1
                asked[label := (request.actor, request.purpose, request.against)] += 1
                luck = Random(repr((planned.luck, label, asked[label])))
                self._send(self._answer(request, moves, luck))
            if state.round != number or (state.this_round is not this_round and not fight.over):
                return
        raise AffrayError(f"round {number} is not over after {_MOST_COMMANDS:,} commands")

    def _send(self, command: Command) -> None:
        self.failed = command
        self.fight.send(command)
        self.failed = None

    def _answer(self, request: Request, moves: Iterator[Move], luck: Random) -> Command:
        state, actor = self._state, request.actor
        match request.kind:
            case "declare" | "seal" if (move := next(moves)).action != "time_out":
                declaration = self._declaration(state.combatants[actor], move)
                salt = f"{actor} {state.round}" if state.start.sealed or state.commitment else ""
                # Only a player's `other` waits for a ruling.
                by: Any = "seat" if declaration.action == "other" else "gm"
                self._sealed[actor] = declare = Declare(actor, declaration, salt, by=by)
                if request.kind == "declare":
                    return declare
                return Seal(actor, seal_of(FIGHT_ID, state.round, actor, declaration, salt), by=by)
            case "open":
                return self._sealed[actor]
            case "choose":
                return Choose(actor, luck.choice(request.options), by="gm")
            case "roll" if self.seed is None or luck.random() < 0.7:
                return Roll(actor, _faces(request.dice, luck), by="gm")
            case "rule":
                whom, effect = luck.choice(state.ids), luck.choice(state.rules.effect_names())
                deeds: list[dict[str, Any]] = [{"damage": 3}, {"heal": 3}, {"effect": effect}]
                return Rule(actor, (Deed(target=whom, **luck.choice(deeds)),), by="gm")
        default = default_for(state, request)
        assert default
        return default

    def _declaration(self, actor: Combatant, move: Move) -> Declaration:
        state = self._state
        everyone = [state.combatants[who] for who in state.ids]
        foes = [who.id for who in everyone if who.in_fight and who.side != actor.side]
        foe = _picked(foes or [actor.id], move.target)  # they may all be in reserve
        tries = (*self._ways(actor, move, foe), Declaration(targets=(foe,)))
        declaration = next((one for one in tries if is_legal(state, actor.id, one)), HOLD)
        offers: dict[str, Sequence[Any]] = {
            **ruleset_of(state).offers(actor),
            "weapon": [weapon.name for weapon in actor.weapons],
            "targets": [(who,) for who in foes],
            "modifier": [2, -2],
            "stay": [True],
        }
        for option, number in move.extras:
            name = _picked([name for name in offers if offers[name]], option)
            if isinstance(value := _picked(offers[name], number), tuple):
                value = (declaration.option(name) or ()) + value
            if is_legal(state, actor.id, changed := declaration.having(**{name: value})):
                declaration = changed
        return declaration

    def _ways(self, actor: Combatant, move: Move, foe: str) -> list[Declaration]:
        """Declarations of the move's action, of which one may be legal."""
        state, to = self._state, square(move.target)
        aims: list[dict[str, Any]] = [
            {"targets": (foe,)},
            {"targets": (_picked(state.sides[actor.side], move.target),)},
            {},
            {"to": to},
        ]
        match move.action:
            case "hold":
                return [HOLD]
            case "attack":
                return []
            case "move":
                return [Declaration("move", to=to)]
            case "open" | "shut":
                doors = self.fight.menu(actor.id).doors.get(move.action, ()) if state.map else ()
                return [Declaration(move.action, to=door) for door in doors]
            case "own":
                own = list(state.rules.actions)
                return [Declaration(_picked(own, move.target), **aim) for aim in aims if own]
            case "use" if state.rules.abilities:
                usable = list(self.fight.menu(actor.id).abilities)
                return [
                    Declaration(ability=_picked(usable, move.target), **aim)
                    for aim in aims
                    if usable
                ]
        return [Declaration(move.action)]

    def _step_in(self, planned_act: PlannedAct) -> None:
        with suppress(Refused):
            self._send(self._act(planned_act))
        self.failed = None

    def _act(self, planned_act: PlannedAct) -> Command:
        state, number = self._state, planned_act.number
        # Most can go wrong with those whom a waiting roll or choice is about.
        involved = [getattr(state.asked, role, "") for role in ("against", "actor")] * 2
        who = state.combatants[_picked([*filter(None, involved), *state.ids], planned_act.target)]
        if planned_act.act == "concede":
            return Concede(who.side, by="gm")
        faces = _faces("1d6", Random(number)) if "entered" in state.start.dice else None
        amount = {"faces": faces} if number % 4 == 3 else {}
        points = "1d6" if amount else number + 1
        sheet = _picked(state.start.roster, planned_act.target)
        newcomer = replace(sheet, id=f"new{len(state.ids)}", at=None, reserve=False)
        newcomer = replace(newcomer, hp=sheet.hp or 1, down=False)
        stat = _picked(["hp", "speed", *who.stats], number // 4)
        doors = [*(state.map.squares("+/") if state.map else ())] or [square(number)]
        aimed: Mapping[str, dict[str, Any]] = {
            "damage": {"damage": points, **amount},
            "fell": {"damage": who.hp or 1},
            "heal": {"heal": points, **amount},
            "set": {"set": {stat: number % 4 * (10 if stat == "speed" else 3)}},
            "place": {"place": square(number)},
            "effect": {"effect": _picked(["disarm", *state.rules.effects], number)},
            "lift": {"lift": _picked([*who.conditions] or ["stun"], number)},
            "remove": {"remove": True},
            "give": {"give": _picked(["key", *state.rules.abilities], number)},
            "take": {"take": _picked(who.items or ["key"], number)},
            "bring_back": {"bring_back": True},
            "orders": {"orders": Orders(retreat_below=number + 1)},
        }
        others: Mapping[str, dict[str, Any]] = {
            "note": {"note": "it rains"},
            "roll": {"roll": "1d6", "faces": faces},
            "private": {"private": True} | ({"roll": "1d6"} if number % 2 else {"note": "hush"}),
            "enter": {"enter": sheet.id},
            "add": {"add": newcomer},
            "rewind": {"rewind": max(state.round - number % 3, 1)},
            "end": {"end": True},
            "square": {"square": square(number), "mark": _picked("#.+~=>", planned_act.target)},
            "open": {"open": _picked(doors, number)},
            "shut": {"shut": _picked(doors, number)},
        }
        fields = others.get(planned_act.act) or aimed[planned_act.act] | {"target": who.id}
        return Act("GM", by="gm", **fields)


def _unscripted(scenario: Scenario, rounds: int) -> Scenario:
    rules = scenario.rules | {"max_rounds": rounds}
    plain = replace(scenario, rules=rules, seed=None, rounds=None, expect={})
    plain.setup  # noqa: B018  (once it has one, it is not read again)
    return plain


def _faces(dice: str, luck: Random) -> tuple[int, ...]:
    """The highest and lowest come up often, since rules make much of them."""
    parsed, faces = parse_dice(dice), list[int]()
    while due := sides_of(parsed, faces)[len(faces) :]:  # a die that explodes asks for another
        faces.append(luck.choice((1, due[0], due[0], *[luck.randint(1, due[0])] * 5)))
    return tuple(faces)


def square(number: int) -> tuple[int, int]:
    return number % WIDTH, number // WIDTH
