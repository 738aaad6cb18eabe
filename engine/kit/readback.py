"""Checking that a plug-in's events can be read back from a log, before any is acknowledged."""

import json
import re

from affray.engine.kit.options import Events
from affray.engine.state import State
from affray.events.codec import ILL_FORMED, decode, encode
from affray.events.commands import Command, Event, Start
from affray.events.consequences import ChoiceAsked, RollAsked, Rolled
from affray.events.errors import AffrayError, BadInput, quoted
from affray.events.limits import MAX_NAME

_LONG_NUMBER = re.compile(rb"[0-9]{16}")


def check_readable(state: State, happening: Events) -> Events:
    """The events of one command, each checked before it is folded."""
    command = next(happening)
    if isinstance(command, Start):
        _check_options(command)
    yield command
    for event in happening:
        if problem := _problem(state, event):
            raise AffrayError(
                f"the ruleset {state.rules.name} gave {quoted(event)}, which a log cannot hold: "
                f"{problem}. Nothing has changed"
            )
        yield event


def _check_options(start: Start) -> None:
    for option, value in start.rules.items():
        try:
            json.loads(encode(value), parse_int=_check_whole, parse_float=_refuse_fraction)
        except ValueError as error:
            raise BadInput(f"a log cannot hold this: {error}", f"rules.{option}") from None


def _refuse_fraction(digits: str) -> None:
    raise ValueError(f"{digits} is a float; make the option a whole number, such as a percentage")


def _problem(state: State, event: object) -> str:
    if not isinstance(event, Event):
        return "it is no event; is a `yield` meant to be a `yield from`?"
    if isinstance(event, Command):
        return "only people give commands"
    if not type(event).__module__.startswith("affray."):
        return "a reader would not know its class; record it with `table.tell`"
    try:
        body = encode(event)
        if encode(decode(body)) != body:
            return "it would be read as something else"
        if _LONG_NUMBER.search(body):
            json.loads(body, parse_int=_check_whole)
    except ILL_FORMED as error:
        return str(error)
    source = () if isinstance(event, Rolled) else ("source",)  # a roll's is that of its dice
    for role in ("who", "actor", "against", *source):
        if (who := getattr(event, role, "")) and who not in state.combatants:
            return f"there is no combatant {quoted(who)}"
    if isinstance(event, RollAsked | ChoiceAsked) and not event.actor:
        return "nobody could answer it; name the combatant who rolls or chooses"
    if isinstance(event, ChoiceAsked) and not all(
        0 < len(one) <= MAX_NAME for one in event.options
    ):
        return f"each option is a word of up to {MAX_NAME} characters"
    return ""


def _check_whole(digits: str) -> None:
    if abs(int(digits)) >= 2**53:
        raise ValueError(f"{digits} is not below 2^53, so JavaScript would misread it")
