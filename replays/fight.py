"""The public `Fight`: the engine's, plus the randomness and files that the engine may not use."""

import os
from collections.abc import Mapping
from copy import copy
from itertools import chain
from typing import Any, Literal, Self

from msgspec.structs import replace

from affray.engine.commands.listing import declarations_for
from affray.engine.commands.opening import dice_source_for, opening
from affray.engine.fight import CoreFight
from affray.engine.forks import Fork, Snapshot
from affray.engine.hiding.blinds import needs_blind, starts_with_secrets
from affray.events.commands import Act, Command, Declaration, Event, Source, Start
from affray.events.errors import BadInput, Refused, UnsoundLog, located
from affray.events.files import StrPath, write_whole
from affray.events.lenient import convert
from affray.events.limits import Digest, Labels, Word
from affray.events.log import LogSource, split_torn
from affray.events.sheets import Sheet
from affray.replays.folding import UNPLAYABLE, opened, read_log, unfoldable
from affray.replays.logfiles import mode_for
from affray.scenarios import ScenarioSource, load_scenario, seed_text
from affray.scenarios.roster import newcomers

DiceMode = Literal["seed", "entered", "committed"]

_SECRET_BYTES = 32


def fresh_seed() -> str:
    return os.urandom(8).hex()


def fresh_blind() -> str:
    return os.urandom(_SECRET_BYTES).hex()


class Fight(CoreFight):
    """A fight that is being played. `pending` says what it waits for.

    Each command returns its events or raises `Refused`, and takes `request=` to refuse a stale
    answer. A refusal or any other exception leaves state and log as they were.
    """

    secret: bytes | None = None
    """With committed dice, what `resume` needs. Keep it from the log and the players."""

    @classmethod
    def start(
        cls,
        scenario: ScenarioSource,
        *,
        seed: str | int | None = None,
        dice: DiceMode = "seed",
        sealed: bool = False,
        secret: bytes | None = None,
        fight_id: str = "",
        host_key: str | None = None,
    ) -> Self:
        """Open a scenario's first round. Its script, if it has one, is not played.

        - `seed` dice come from `seed`, the scenario's, or a fresh one.
        - With `entered` dice the fight waits for each roll. Given a seed, it can roll some too.
        - `committed` dice come from `secret`, or from a fresh one, and the players' salts.
        """
        scenario = load_scenario(scenario)
        mode: Source = convert(dice, DiceMode, "dice")  # type: ignore[arg-type]
        if mode == "committed":
            if seed is not None:
                raise BadInput("committed dice take a `secret`; a seed would be public", "seed")
            secret = os.urandom(_SECRET_BYTES) if secret is None else _checked(secret)
        elif secret is not None:
            raise BadInput('a secret goes with dice="committed"', "secret")
        elif seed is None:
            seed = fresh_seed() if scenario.seed is None and mode == "seed" else scenario.seed
        start = opening(
            *scenario.setup,
            dice=(mode, "seed") if mode == "entered" and seed is not None else (mode,),
            seed=None if seed is None else seed_text(seed),
            sealed=convert(sealed, bool, "sealed"),
            fight=convert(fight_id, Word, "fight_id"),
            host_key=None if host_key is None else convert(host_key, Digest, "host_key"),
            follows=scenario.follows,
            meta=convert(scenario.meta, Labels, "meta"),
            hidden=scenario.hidden,
        )
        if starts_with_secrets(start) or secret:
            start = replace(start, blind=_new_blind(start, secret))
        try:
            fight = cls.open(start, secret)
        except Refused as refusal:
            raise BadInput(refusal.message, file=scenario.file) from None
        fight.secret = secret
        return fight

    @classmethod
    def resume(
        cls, log: LogSource, *, secret: bytes | None = None, drop_torn: bool = False
    ) -> Self:
        """Go on from a log: a path, or its lines. It checks the chain, but it is no audit.

        `drop_torn` leaves out a last line that a crash cut short. The file is not changed.
        """
        reader = read_log(log, to_play=True)
        with located(file=reader.name):
            if drop_torn:
                reader = read_log(split_torn(log)[0], to_play=True)
            entries = iter(reader)
            number, _, start = first = next(entries)
            opened(start, number)
            try:
                lines = ((line, event) for _, line, event in chain([first], entries))
                fight = cls.take_up(lines, None if secret is None else _checked(secret))
                if fight.pending and fight.pending[0].kind == "proceed":
                    fight.default(fight.pending[0])
            except (BadInput, UnsoundLog):
                raise
            except UNPLAYABLE as error:
                raise unfoldable(reader.length) from error
        fight.secret = secret
        return fight

    def send(
        self, command: Command, *, request: int | None = None, proceed: bool = True
    ) -> list[Event]:
        if type(command) is Act and needs_blind(self.state, command):
            command = replace(command, blind=_new_blind(self.state.start, self.secret))
        return CoreFight.send(self, command, request=request, proceed=proceed)

    def gm(self, *, author: str = "GM", request: int | None = None, **act: Any) -> list[Event]:
        """Step in (C12), as in `gm(heal=4, target="ayla", reason="a potion")`.

        `add` takes a Sheet, or a combatant as a scenario writes it. Each of a `count` is an act.
        """
        if not isinstance(act.get("add"), Mapping | Sheet):
            return super().gm(author=author, request=request, **act)
        joiners = newcomers(self.state, act["add"])
        events = []
        # Several are tried on a copy first, so that all join or none does.
        for fight in (copy(self), self) if joiners[1:] else (self,):
            events = [
                event
                for index, joiner in enumerate(joiners)
                for event in CoreFight.gm(
                    fight,
                    author=author,
                    request=None if index else request,
                    **act | {"add": joiner},
                )
            ]
        return events

    def declarations(self, actor: str) -> list[Declaration]:
        """Distinct ones that `actor` may make now. This is much quicker than `menu`."""
        return declarations_for(self.state, actor)

    def fork(self, *, seed: str | int | None = None) -> Fork:
        """A fight that goes on from here with fresh dice and no log, to try something out."""
        return Fork(Snapshot(self.state), fresh_seed() if seed is None else seed_text(seed))

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write the log, whole. A file that holds anything but this fight so far is kept."""
        overwrite = overwrite or self._grew_from(path)
        write_whole(path, self.lines, overwrite=overwrite, mode=mode_for(self.lines))

    def _grew_from(self, path: StrPath) -> bool:
        """Whether the file holds the first lines of this log, and nothing else."""
        try:
            if not os.path.isfile(path):  # noqa: PTH113  (it takes any value without raising)
                return False
            with open(path, "rb") as file:  # noqa: PTH123
                saved = [file.read(len(line)) for line in self.lines]
                rest = file.read(1)
        except (OSError, TypeError):
            return False
        same = all(old in (new, b"") for old, new in zip(saved, self.lines, strict=True))
        return same and bool(saved[0]) and not rest


def _new_blind(start: Start, secret: bytes | None) -> str:
    """From the secret if there is one, so that the same secret gives the same log."""
    return dice_source_for(start, secret).key_for("blind").hex() if secret else fresh_blind()


def _checked(secret: object) -> bytes:
    if not isinstance(secret, bytes) or len(secret) < _SECRET_BYTES // 2:
        raise BadInput(f"give at least {_SECRET_BYTES // 2} random bytes", "secret")
    return secret
