"""An audit as a page shows it."""

import re
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from affray.engine.kit.registry import MissingRuleset
from affray.events.codec import encode
from affray.events.errors import UnsoundLog
from affray.replays.audit import Audit, Finding, audit
from affray.replays.diff import brief, fields_apart
from affray.replays.page.lines import Lines, folded_length

Tone = Literal["good", "doubt", "bad"]

_MOST_DIFFERENCES = 12
_OTHER_NAMES = re.compile("; (did you mean|choose from) .*")  # no advice to the reader of a log


class Verdict(Struct):
    """A log is not `audited` without its ruleset. It is then `sound` if its chain holds.
    It counts as a `copy` only if what is hidden kept the rules from being played again.

    Each of the `differences` is a value's path, what the bad line has, and what is `expected`.
    The `badge` is the verdict in brief, and only a `good` tone gets a tick. The `first` lines are
    what the GM did in secret, and then the dice, the players' moves and the GM's open acts.
    """

    sound: bool
    complete: bool
    verdict: str
    tone: Tone
    badge: str
    line: int | None = None
    problem: str | None = None
    expected: str | None = None
    differences: list[tuple[str, str, str]] = []
    first: list[Finding] = []
    findings: list[Finding] = []
    audited: bool = True
    copy: bool = False


def verdict_of(lines: Lines, **kept: Any) -> Verdict:
    """`kept` are the arguments of `audit` that the log is held to, such as a receipt."""
    try:
        report = audit(lines, **kept)
    except MissingRuleset as missing:
        return _unaudited(missing, folded_length(lines)[1])
    recorded, expected = report.recorded, report.expected
    apart = fields_apart(recorded, expected) if recorded and expected else ()
    first = sorted(report.summary(), key=lambda one: not (one.topic == "gm" and one.line))
    tone, badge = _in_brief(report, first)
    return Verdict(
        tone=tone,
        badge=badge,
        sound=report.sound,
        complete=report.complete,
        verdict=report.verdict + " (a what-if)" * bool(report.sound and report.parent),
        line=report.line,
        problem=report.problem,
        expected=encode(expected).decode() if expected else None,
        differences=[(one.path, brief(one.a), brief(one.b)) for one in apart[:_MOST_DIFFERENCES]],
        first=first,
        findings=report.findings(),
        copy=not report.replayed,
    )


def _in_brief(report: Audit, first: list[Finding]) -> tuple[Tone, str]:
    if not report.sound:
        return "bad", f"unsound at line {report.line}" if report.line else "not vouched for"
    if not report.replayed:
        return "doubt", "a copy, not yet proved"
    if report.parent:
        return "doubt", "sound, a what-if"
    if report.secret_acts:
        return "doubt", "sound, with secret GM acts"
    if not report.complete:
        return "doubt", "sound, not complete"
    if any(one.topic == "dice" and one.standing != "shown" for one in first):
        return "doubt", "sound, dice unproved"
    if any(one.standing == "unshown" for one in first):
        return "doubt", "sound, moves unsigned"
    return "good", "sound and fair"


def _unaudited(missing: MissingRuleset, damage: UnsoundLog | None) -> Verdict:
    """What shows without the ruleset."""
    cause = _OTHER_NAMES.sub("", missing.problem)
    unshown = Finding("rules", "unshown", f"No rule, die or receipt was checked, since {cause}.")
    verdict = Verdict(True, False, f"not audited: {cause}", "doubt", "rules not checked")
    if damage:
        line, problem, badge = damage.line, damage.problem, f"unsound at line {damage.line}"
        verdict = Verdict(False, False, f"{badge}: {problem}", "bad", badge, line, problem)
        verdict.findings = [Finding("chain", "failed", f"Line {line}: {problem}.", line)]
    return replace(verdict, findings=[*verdict.findings, unshown], audited=False)
