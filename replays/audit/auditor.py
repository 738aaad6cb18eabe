"""The audit: one pass over a log, up to its first bad line."""

import os
from itertools import islice

from affray.engine.state import Combatant
from affray.events.codec import HASH
from affray.events.commands import Command, Start
from affray.events.errors import BadInput, Refused, UnsoundLog
from affray.events.files import StrPath
from affray.events.log import LogReader, LogSource
from affray.events.receipts import Receipt, trailer_of
from affray.events.sheets import Sheet
from affray.replays.audit.copies import CopyCheck
from affray.replays.audit.kept import Kept, Unvouched
from affray.replays.audit.report import Audit
from affray.replays.audit.seats import FOLLOWED, FOLLOWED_UNSIGNED, Seats
from affray.replays.audit.signatures import Signatures
from affray.replays.audit.tally import TALLIED, Tally
from affray.replays.folding import OnlyACopy
from affray.replays.rerun import Difference, Rerun
from affray.replays.rerun.rereading import rereadable
from affray.replays.rerun.revealed import unchained
from affray.scenarios.carry_over import fault_in_join

_OF_INTEREST = frozenset({*FOLLOWED_UNSIGNED, *TALLIED})  # until a command is signed


def audit(
    log: LogSource,
    head: str | None = None,
    receipt: Receipt | StrPath | None = None,
    *,
    earlier: LogSource | None = None,
    copy: LogSource | None = None,
) -> Audit:
    """Check a log's chain, play its commands again, and compare every event.

    `log` is a path or the log's lines, and is streamed. A `head` or a `receipt` that someone
    kept also catches a log that was cut short or replaced. An unsound log is a result, and only
    what cannot be audited, such as a log of a newer format, raises BadInput. With the `earlier`
    log from which a roster was carried over, it checks that too.

    `log` may be a player's copy, or a proof, which brings its own receipt. With a `copy` or a proof
    that a player saved, a whole log must be what that player was shown, and was bound to.
    """
    kept = Kept(head, receipt, copy)
    report = Audit(file=os.fspath(log) if isinstance(log, str | os.PathLike) else "")
    with rereadable(log) as lines:
        rerun = None
        try:
            rerun = _checker(lines)
            kept.add(trailer_of(lines))
            _examine(rerun, kept, lines, report)
        except UnsoundLog as error:
            report.fail("chain", error.line, error.problem)
            if rerun and (found := _what_changed(rerun, lines, error.line)):
                report.problem = f"{error.problem}. Its {found.problem}"
                report.recorded, report.expected = found.recorded, found.expected
        except Unvouched as error:
            report.fail(error.check, error.line, error.problem)
            report.recorded = error.recorded
    if earlier is not None and rerun and report.sound:
        _check_join(rerun.state.start, earlier, report)
    return report


def _checker(log: LogSource) -> Rerun | CopyCheck:
    try:
        return Rerun(log)
    except OnlyACopy:
        return CopyCheck(log)


def _what_changed(rerun: Rerun | CopyCheck, log: LogSource, number: int) -> Difference | None:
    """What was edited in the line at which the chain broke, if that can be told."""
    recorded = unchained(next(islice(LogReader(log).raw_lines(), number - 1, None), b""))
    return rerun.compare_damaged(number, recorded) if recorded else None


def _check_join(start: Start, earlier: LogSource, report: Audit) -> None:
    if not start.follows:
        raise BadInput("this fight carries nobody over from another", "earlier", report.file)
    if problem := fault_in_join(start, earlier):
        report.fail("rules", 1, problem)
    report.joined = not problem


def _note_start(start: Start, report: Audit) -> None:
    report.ruleset, report.revision, report.sources = start.ruleset, start.revision, start.dice
    report.fight, report.host_key, report.sealed = start.fight, start.host_key, start.sealed
    report.parent = start.parent.head if start.parent else None
    report.follows = start.follows.head if start.follows else None
    report.replayed, report.copy = not start.copy, bool(start.copy)
    unseen = (one.side for one in start.copy.outlines) if start.copy else start.hidden
    report.hidden = tuple(dict.fromkeys(unseen))
    report.reserves = tuple(sheet.id for sheet in start.roster if sheet.reserve)


def _examine(rerun: Rerun | CopyCheck, kept: Kept, log: LogSource, report: Audit) -> None:
    """Show each sound line to the checks that need it, and fill in the report."""
    state, start = rerun.state, rerun.state.start
    _note_start(start, report)
    tally, tally_for = Tally(report, rerun), TALLIED.get
    seats, follow_for = Seats(report, state, kept.seat, kept.keys), FOLLOWED_UNSIGNED.get
    length, last, signatures = 0, b"", None
    try:
        for number, line, event in kept.watch(rerun, start, report) if kept else rerun:
            if not signatures and type(event) not in _OF_INTEREST:  # most lines
                length, last = length + 1, line
                continue
            follow = follow_for(type(event))
            if follow and not signatures and getattr(event, "signed", None):
                signatures, follow_for = Signatures(state, log, length), FOLLOWED.get
            if signatures:
                try:
                    signatures.take(line, event)
                except Refused as refusal:
                    raise Unvouched(refusal.message, number, "signature", event) from None
            if follow:
                follow(seats, number, event)
            length, last = length + 1, line
            if count := tally_for(type(event)):
                count(tally, number, event)
                report.copy |= isinstance(event, Command) and event.binds != ""
    finally:
        report.length, report.head = length, last[HASH].decode()
        report.round, report.reformatted = state.round, rerun.reformatted
        everyone: list[Sheet | Combatant] = [*start.roster, *state.combatants.values()]
        report.names = {one.id: one.name for one in everyone if one.name not in ("", one.id)}
        seats.finish()
    if found := rerun.difference:
        report.fail("rules", found.line, found.problem)
        report.recorded, report.expected = found.recorded, found.expected
    else:
        kept.finish(log, report)
        report.mid_command = rerun.mid_command
        report.ended = state.ended is not None and not rerun.mid_command
        report.complete = report.ended and report.replayed
