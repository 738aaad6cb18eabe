"""`affray diff`."""

from collections.abc import Iterator

import click

from affray.cli.output import json_option, print_json, say
from affray.cli.progress import progress
from affray.engine.telling.words import counted
from affray.events.commands import Start
from affray.replays import diff as logs
from affray.replays.story.sentences import said
from affray.replays.story.words import Cast

_MOST_FIELDS = 20


@click.command()
@click.argument("a")
@click.argument("b")
@json_option
def diff(a: str, b: str, as_json: bool) -> None:
    """Show where two logs of one fight first differ.

    Events are compared, but not their formatting or their links to causes. This does not say which
    log is right: `affray audit` checks each. The exit status is 1 unless they are the same.
    """
    with progress("Comparing"):
        found = logs.diff(a, b)
    if as_json:
        print_json(found)
    else:
        for line in _told(found):
            say(line, wrap=False)
    raise click.exceptions.Exit(0 if found.relation == "same" else 1)


def _whose(fork: logs.Fork) -> tuple[str, ...] | None:
    """The hidden sides that a copy knows, or None for a whole log."""
    return fork.event.copy.sides if isinstance(fork.event, Start) and fork.event.copy else None


def _told(found: logs.Diff) -> Iterator[str]:
    shared = counted(found.shared, "event")
    if found.relation == "same":
        yield f"The logs are the same: {shared}."
        return
    if found.relation == "prefix":
        yield f"One log is the start of the other. They share {shared}, into round {found.round}."
    elif found.shared:
        yield f"The logs share {shared}, and part in round {found.round}."
    elif found.a.event and found.b.event and _whose(found.a) != _whose(found.b):
        yield "One log is a player's copy, and the other is not that player's, so they must differ."
        yield "To hold a whole log to a copy, run `affray audit LOG --copy COPY`."
        return
    else:
        yield "The logs differ from their first line."
    yield ""
    name = Cast(names=found.names)
    for label, fork in ("A", found.a), ("B", found.b):
        if fork.event:
            yield f"{label}  {fork.file}, line {fork.line}: {said(fork.event, name)}"
        elif fork.damaged:
            yield f"{label}  {fork.file}, line {fork.line}: {fork.damaged}"
        else:
            yield f"{label}  {fork.file} ends after line {fork.line - 1}."
    if found.fields:
        yield ""
    for field in found.fields[:_MOST_FIELDS]:
        yield f"   {field.path}: A has {logs.brief(field.a)}, B has {logs.brief(field.b)}"
    if len(found.fields) > _MOST_FIELDS:
        yield f"   and {len(found.fields) - _MOST_FIELDS:,} more; --json has them all"
