"""An explanation as rows of plain text."""

from affray.events.text import inert
from affray.replays.explain.tracing import Explanation


def columns(explanation: Explanation) -> list[tuple[str, str]]:
    """Each reason's text, after a margin that holds its line, where that changes, and its rule."""
    width = len(str(max(reason.line for reason in explanation.reasons)))
    rows, last = [], 0
    for reason in explanation.reasons:
        line = "" if reason.line == last else f"line {reason.line:>{width}}"
        indent = "  " if reason.text.startswith(("+", "−", "=", "0 ")) else ""
        rows.append((f"  {line:<{width + 5}}  {inert(reason.rule):<4}  {indent}", reason.text))
        last = reason.line
    return rows


def working(explanation: Explanation) -> list[str]:
    return [margin + text for margin, text in columns(explanation)]
