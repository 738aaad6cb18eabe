"""An audit as a page shows it."""

import re
from typing import Any

from msgspec import Struct

from affray.engine.kit.registry import MissingRuleset
from affray.events.codec import encode
from affray.events.errors import UnsoundLog
from affray.replays.audit import Finding, audit
from affray.replays.diff import brief, fields_apart
from affray.replays.page.lines import Lines, folded_length

_MOST_DIFFERENCES = 12
_OTHER_NAMES = re.compile("; (did you mean|choose from) .*")  # no advice to the reader of a log


class Verdict(Struct):
    """A log is not `audited` without its ruleset. It is then `sound` if its chain holds.
    It counts as a `copy` only if what is hidden kept the rules from being played again.

    Each of the `differences` is a value's path, what the bad line has, and what is `expected`.
    """

    sound: bool
    complete: bool
    verdict: str
    line: int | None = None
    problem: str | None = None
    expected: str | None = None
    differences: list[tuple[str, str, str]] = []
    findings: list[Finding] = []
    audited: bool = True
    copy: bool = False
    whatif: bool = False


def verdict_of(lines: Lines, **kept: Any) -> Verdict:
    """`kept` are the arguments of `audit` that the log is held to, such as a receipt."""
    try:
        report = audit(lines, **kept)
    except MissingRuleset as missing:
        return _unaudited(missing, folded_length(lines)[1])
    recorded, expected = report.recorded, report.expected
    apart = fields_apart(recorded, expected) if recorded and expected else ()
    return Verdict(
        sound=report.sound,
        complete=report.complete,
        verdict=report.verdict + " (a what-if)" * bool(report.sound and report.parent),
        line=report.line,
        problem=report.problem,
        expected=encode(expected).decode() if expected else None,
        differences=[(one.path, brief(one.a), brief(one.b)) for one in apart[:_MOST_DIFFERENCES]],
        findings=report.findings(),
        copy=not report.replayed,
        whatif=report.parent is not None,
    )


def _unaudited(missing: MissingRuleset, damage: UnsoundLog | None) -> Verdict:
    """What shows without the ruleset."""
    cause = _OTHER_NAMES.sub("", missing.problem)
    unshown = Finding("rules", "unshown", f"No rule, die or receipt was checked, since {cause}.")
    if not damage:
        return Verdict(True, False, f"not audited: {cause}", findings=[unshown], audited=False)
    line, problem = damage.line, damage.problem
    findings = [Finding("chain", "failed", f"Line {line}: {problem}.", line), unshown]
    verdict = f"unsound at line {line}: {problem}"
    return Verdict(False, False, verdict, line, problem, findings=findings, audited=False)
