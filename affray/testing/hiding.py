"""Checks that players' copies of a fight are sound, and that a ruleset leaks no hidden stat."""

from contextlib import suppress

from msgspec.structs import replace

from affray.engine.commands.opening import restarted
from affray.engine.hiding.blinds import starts_with_secrets
from affray.engine.hiding.copying import copy_of
from affray.engine.hiding.standins import filled
from affray.events.codec import event_of
from affray.events.commands import Command, Event, Proceed
from affray.events.consequences import Fact, Partial, Rolled
from affray.events.errors import BadInput, Refused
from affray.replays.audit import audit
from affray.replays.explain import explanations
from affray.replays.fight import Fight
from affray.replays.story import sentence


def check_copies(fight: Fight) -> None:
    """Each viewer's copy is sound, can be explained, and matches the whole log."""
    start = fight.state.start
    for sides in (), *((side,) for side in start.hidden):
        whose = f"the copy of {sides[0]}" if sides else "a spectator's copy"
        copy = _copy(fight, sides)
        for report in audit(copy), audit(fight.lines, copy=copy):
            if not report.sound:
                raise AssertionError(f"{whose} is {report.verdict}")
        if not (starts_with_secrets(start) or start.seed is not None or audit(copy).complete):
            raise AssertionError(f"{whose} cannot be audited in full, though nothing is hidden")
        explanations(copy)


def check_discloses(fight: Fight) -> None:
    """With other hidden stats, the first thing that players see differ is no term and no fact."""
    start = fight.state.start
    roster = [
        replace(one, stats={k: v + 1 if isinstance(v, int) else v for k, v in one.stats.items()})
        if one.side in start.hidden
        else one
        for one in start.roster
    ]
    try:
        twin = Fight.open(restarted(start, roster=roster), fight.secret)
    except (BadInput, Refused):  # a stat was at its limit
        return
    with suppress(Refused):  # from there on it is another fight
        for event in fight.events[1:]:
            if isinstance(event, Command) and not isinstance(event, Proceed):
                twin.send(event)
    for one, other in zip(_seen(fight), _seen(twin), strict=False):
        if _subject(one) and _subject(one) == _subject(other) and _said(one) != _said(other):
            raise AssertionError(
                "this gives a hidden stat away, though `discloses` promises that it does not.\n"
                f"with one value: {sentence(one)}\nwith another: {sentence(other)}"
            )
        if one != other:
            return


def _copy(fight: Fight, sides: tuple[str, ...]) -> list[bytes]:
    return list(copy_of(zip(fight.lines, fight.events, strict=True), sides))


def _seen(fight: Fight) -> list[Event]:
    """A spectator's consequences."""
    events = map(event_of, _copy(fight, ()))
    return [
        filled(one) if isinstance(one, Partial) else one for one in events if not _is_command(one)
    ]


def _is_command(event: Event) -> bool:
    return isinstance(event, Command) or (isinstance(event, Partial) and event.of == "gm")


def _subject(event: Event) -> object:
    if isinstance(event, Rolled):
        return event.label, event.faces
    return isinstance(event, Fact) and (event.kind, event.who, event.against)


def _said(event: Event) -> object:
    if isinstance(event, Rolled):
        return event.terms, event.needs
    return isinstance(event, Fact) and (event.text, event.values)
