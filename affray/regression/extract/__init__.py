"""From a log to a scenario that plays to the same result, to keep as a test."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from affray.events.consequences import Rolled
from affray.events.errors import BadInput, Refused, located
from affray.events.lenient import convert
from affray.events.limits import MAX_ROUNDS, MAX_SCENARIO_BYTES, RoundNumber
from affray.events.log import LogSource
from affray.regression.extract import layout
from affray.regression.extract.staging import staged
from affray.regression.extract.toml import assignment, comment
from affray.regression.extract.transcript import Played, Result, Transcript
from affray.regression.script import Script
from affray.replays.rerun.rereading import rereadable
from affray.replays.whatif.comparison import own_meta
from affray.scenarios import load_scenario


def extract(log: LogSource, first: int = 1, last: int | None = None) -> str:
    """The text of a TOML scenario with a log's rounds, their dice, GM acts and `expect`.

    It has been played, and gave the log's rolls and results. Where a roster and the GM's acts
    cannot set the stage for round `first`, it begins earlier.
    """
    file = os.fspath(log) if isinstance(log, str | os.PathLike) else ""
    first = convert(first, RoundNumber, "rounds")
    last = None if last is None else convert(last, RoundNumber, "rounds")
    if last and first > last:
        raise BadInput(f"round {first} comes after round {last}; swap them", "rounds")
    with located(file=file), rereadable(log) as source:
        earlier = 0
        while True:
            transcript = Transcript(source, max(first - earlier, 1), last or MAX_ROUNDS)
            _check_has(transcript, last or first)
            # Some rules go one way in odd rounds, and another in even ones.
            for idle in (0, 1) if transcript.rounds[0].number % 2 == 0 else (0,):
                draft = _Draft(transcript, idle)
                remarks = map(comment, draft.remarks(Path(file).name, first))
                text = "\n".join([*remarks, *draft.lines(), ""])
                if len(text.encode()) > MAX_SCENARIO_BYTES:
                    raise BadInput("this is too long for one scenario; take fewer rounds")
                if not (fault := draft.fault_in(text)):
                    return text
            if draft.first == 1:
                raise BadInput(f"the rules do not give this log ({fault}); audit it")
            earlier = earlier * 2 or 1


def transcribe(log: LogSource) -> str:
    """The whole log as a scenario that has not been played, or "" if it has no round yet."""
    transcript = Transcript(log, 1, MAX_ROUNDS)
    return "\n".join([*_Draft(transcript).lines(), ""]) if transcript.rounds else ""


def _check_has(transcript: Transcript, number: int) -> None:
    if transcript.length < 1:
        raise BadInput("no round has been played in this log yet")
    if number > transcript.length or not transcript.rounds:
        raise BadInput(f"there is no round {number}; give from 1 to {transcript.length}")


class _Draft:
    """A transcript as a scenario's text. `idle` rounds, in which all hold, come first."""

    def __init__(self, transcript: Transcript, idle: int = 0) -> None:
        self._transcript, self._rounds = transcript, transcript.rounds
        self.first, self._last = self._rounds[0].number, self._rounds[-1].number
        self._reaches_end = self._last == transcript.length
        self._idle = idle
        self._skipped = self.first - 1 - self._idle

    def remarks(self, name: str, wanted: int) -> Iterator[str]:
        first, last, transcript = self.first, self._last, self._transcript
        span = f"Round {first}" if first == last else f"Rounds {first} to {last}"
        yield f"{span} of {name or 'a recorded fight'}."
        if first < wanted:
            yield f"Round {wanted} depends on more than a roster can say, so this begins earlier."
        if transcript.rewinds:
            lines = ", ".join(map(str, transcript.rewinds))
            yield f"What the GM rewound is left out (line {lines})."
        if transcript.is_cut and self._reaches_end:
            yield "The log is cut short in the next round, which is left out."

    def lines(self) -> Iterator[str]:
        start, ended = self._transcript.start, self._transcript.ended
        yield assignment("ruleset", value=start.ruleset)
        yield assignment("revision", value=start.revision)
        if start.sealed and any(one.acts_in_order()[1] for one in self._rounds):
            yield assignment("sealed", value=True)
        if start.hidden:
            yield assignment("hidden", value=start.hidden)
        if meta := own_meta(start):
            yield assignment("meta", value=meta)
        rules = dict(start.rules)
        if ended and ended.why == "max_rounds" and self._reaches_end:
            rules["max_rounds"] = ended.rounds - self._skipped
        if rules.get("ground"):
            rules["ground"] = rules["ground"] | {"rows": self._rounds[0].rows}
        is_later = self.first > 1
        sheets, staging = staged(self._rounds[0], self._idle) if is_later else (start.roster, [])
        yield from layout.setup(replace(start, rules=rules, roster=tuple(sheets)))
        if self._idle:
            yield from ("", f"[[rounds]]  {comment('all hold, so that the next round is even')}")
        for played in self._rounds:
            where = f"round {played.number}, lines {played.line} to {played.last_line}"
            if len(staging) == 1:
                where += "; the GM's first act sets the stage"
            elif staging:
                where += f"; the GM's first {len(staging)} acts set the stage"
            yield from ("", f"[[rounds]]  {comment(where)}")
            yield from layout.script(played, staging)
            yield from layout.changes(played)
            staging = []
        if self._reaches_end and self._transcript.acts_after_end:
            yield from ("", f"[[rounds]]  {comment('after the end')}")
            yield from layout.acts(self._transcript.acts_after_end)
        yield from ("", "[expect]", *layout.expectation(self._result(self._rounds[-1])))

    def _result(self, played: Played) -> Result:
        return played.after | {"rounds": played.after["rounds"] - self._skipped}

    def fault_in(self, text: str) -> str:
        """How the scenario fails to play as the log did, or "" if it does not."""
        try:
            script = Script(load_scenario(tomllib.loads(text)))
            seen = 0
            for number, _ in script:
                events, seen = script.fight.events[seen:], len(script.fight.lines)
                if 0 < number - self._idle <= len(self._rounds):
                    played = self._rounds[number - self._idle - 1]
                    rolls = [event for event in events if isinstance(event, Rolled)]
                    if _sums(rolls) != _sums(played.rolls):
                        return f"round {played.number} has other rolls"
                    if script.fight.result() != self._result(played):
                        return f"round {played.number} has another result"
        except (BadInput, Refused) as error:
            return str(error)
        return ""


def _sums(rolls: Sequence[Rolled]) -> list[object]:
    return [(roll.label, roll.faces, roll.terms, roll.needs) for roll in rolls]
