"""Trying answers out on the engine's own rules, and finding the best with little work.

Noise is the enemy. So every answer is tried on the same dice, those dice are spread evenly over
their faces, and the first answer is left only on evidence.
"""

from collections.abc import Callable, Sequence
from itertools import permutations
from math import sqrt
from typing import TypeVar

from affray.engine.bots.scoring import Scorer
from affray.engine.bots.view import BotView, snapshot_of
from affray.engine.commands.requests import Request, default_for, first_request
from affray.engine.dice.notation import AnyDice, Dice, sides_of
from affray.engine.dice.sources import DiceSource, Throw, keyed_hash
from affray.engine.fold import evolve
from affray.engine.forks import play_on
from affray.engine.state import HOLD, State
from affray.events.codec import encode
from affray.events.commands import Choose, Command, Declaration, Declare

Answer = Declaration | str
A = TypeVar("A", Declaration, str)
Policy = Callable[[BotView, Request], Answer]

BATCH = 4  # rollouts, among which each die shows a face from each quarter of its range
_ORDERS = list(permutations(range(BATCH)))
_GOLDEN = 0.6180339887498949
_EVIDENCE = 0.5  # standard errors by which an answer must beat the first


class Rollouts:
    """Of one request, with all later answers left to `policy`. They look so many `rounds` ahead."""

    def __init__(self, view: BotView, request: Request, policy: Policy, rounds: int) -> None:
        self._snapshot, self._policy, self._actor = snapshot_of(view), policy, request.actor
        state = self._snapshot.state
        self._score = Scorer(state, view.me.side)
        self._last_round = state.round + rounds
        self._key = keyed_hash(b"rollouts", encode(view.pick(range(1 << 62))))
        self._spreads: dict[tuple[object, ...], bytes] = {}
        self._scores: dict[Answer, list[float]] = {}
        self.played = 0
        # What the others declare blind is the same in every rollout.
        others = [
            Request(request.id, "declare", who) for who in state.awaited if who != self._actor
        ]
        for command in [self._command(state, other) for other in others]:
            evolve(state, command)

    def best(self, answers: Sequence[A], most: int, batches: int = 1, slight: float = 0) -> list[A]:
        """Those that beat the first, best first, as far as about `most` rollouts can tell.

        All get so many `batches`. Then the worse half is dropped, with any that promises no
        more than a `slight` gain, and the rest get twice as many.
        """
        try:
            return self._best(answers, most, batches, slight)
        except Exception:
            if not self._snapshot.state.start.copy:
                raise
            return []  # stand-ins do not lead here, or a plug-in counts on what they lack

    def _best(self, answers: Sequence[A], most: int, batches: int, slight: float) -> list[A]:
        first, rivals = answers[0], list(answers[1:])
        most, samples = most + self.played, 0
        if min(self._tried(first, BATCH * batches)) > 1 - slight:
            return []
        while rivals:
            more = max((most - self.played) // (len(rivals) + 1) // BATCH, 0)
            if samples and not more:
                break
            samples += BATCH * max(min(more // 2, samples // BATCH or batches), 1)
            gains = {rival: self._gain(rival, first, samples) for rival in rivals}
            rivals.sort(key=lambda rival: -gains[rival][0])
            hopeful = [rival for rival in rivals if sum(gains[rival]) > slight]
            rivals = hopeful[: max((len(rivals) + 1) // 2, 2)]
            if len(rivals) == 1 and gains[rivals[0]][0] > 3 * gains[rivals[0]][1]:
                break
            if samples > 2 * BATCH and all(gains[rival][1] < 2 * slight for rival in rivals):
                break
        return [rival for rival in rivals if gains[rival][0] > slight + _EVIDENCE * gains[rival][1]]

    def are_alike(self) -> bool:
        """Whether no answer has made any difference."""
        return all(len(set(scores)) == 1 for scores in zip(*self._scores.values(), strict=False))

    def _gain(self, rival: Answer, first: Answer, samples: int) -> tuple[float, float]:
        """By how much it is better, and the standard error of that."""
        pairs = zip(self._tried(rival, samples), self._tried(first, samples), strict=False)
        gains = [ours - theirs for ours, theirs in pairs]
        mean = sum(gains) / len(gains)
        return mean, sqrt(sum((gain - mean) ** 2 for gain in gains)) / len(gains)

    def _tried(self, answer: Answer, samples: int) -> list[float]:
        scores = self._scores.setdefault(answer, [])
        scores += [self._play(answer, sample) for sample in range(len(scores), samples)]
        return scores

    def _play(self, answer: Answer, sample: int) -> float:
        self.played += 1
        table = self._snapshot.table(_SpreadDice(self._key, self._spreads, sample))
        state = table.state
        play_on(table, _as_command(self._actor, answer))
        while (request := first_request(state)) and state.round < self._last_round:
            play_on(table, self._command(state, request))
        return self._score(state)

    def _command(self, state: State, request: Request) -> Command:
        if request.kind not in ("declare", "choose"):
            default = default_for(state, request)
            assert default
            return default
        view = BotView(state, b"", request)
        is_lull = request.kind == "declare" and not view.has_enemies
        return _as_command(request.actor, HOLD if is_lull else self._policy(view, request))


def _as_command(actor: str, answer: Answer) -> Command:
    if isinstance(answer, str):
        return Choose(actor, str(answer), by="bot")
    return Declare(actor, answer, by="bot")


class _SpreadDice(DiceSource):
    """Latin hypercube sampling. A die is known by its roller and purpose, whoever it is against."""

    def __init__(self, key: bytes, spreads: dict[tuple[object, ...], bytes], sample: int) -> None:
        super().__init__(key)
        self._spreads = spreads
        self._batch, self._place = divmod(sample, BATCH)
        self._thrown: dict[tuple[object, ...], int] = {}

    def throw(
        self, state: State, who: str, purpose: str, against: str, dice: AnyDice, die: int
    ) -> Throw:
        label = state.round, who, purpose
        if type(dice) is Dice and dice.number == 1:
            return (self._face(label, dice.sides),), "seed"
        faces: tuple[int, ...] = ()
        while len(faces) < len(sides := sides_of(dice, faces)):  # a die may explode
            faces += (self._face(label, sides[len(faces)]),)
        return faces, "seed"

    def _face(self, label: tuple[object, ...], sides: int) -> int:
        self._thrown[label] = number = self._thrown.get(label, 0) + 1
        label = (*label, number, self._batch // 30)
        if not (spread := self._spreads.get(label)):
            spread = self._spreads[label] = keyed_hash(self._key, encode(label))
        quarter = _ORDERS[spread[2 + self._batch % 30] % len(_ORDERS)][self._place]
        within = ((spread[0] * 256 + spread[1]) / 65536 + self._batch * _GOLDEN) % 1
        return int((quarter + within) / BATCH * sides) + 1
