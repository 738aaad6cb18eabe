"""A report's first lines: were the dice fair, was each move its player's, what did the GM do?"""

from collections.abc import Iterator, Sequence

from affray.engine.telling.words import counted, some
from affray.events.commands import Attend, Command
from affray.replays.audit.report import MOST_NAMED, Audit, Finding, Why
from affray.replays.story.salts import KEY_SHOWN
from affray.replays.story.sentences import said
from affray.replays.story.words import Cast

Findings = Iterator[Finding]

GIVERS = {"gm": "the GM", "bot": "a bot", "default": "the default"}
_DOUBTS: dict[Why, str] = {
    "missing": "a salt or an opening was missing, which chose between two throws",
    "stopped": "the GM stopped the round while salts were out",
    "lost": "the host refused or lost a command that this seat had sent",
    "unbound": "its salt was not over the fight as it then stood",
    "early": "its seal was opened early, so the host could read it",
    "read": "an opponent declared after the host could read this seat's declaration",
}
_UNFAIR = {
    "seed": "whoever knew or chose the seed could foresee them",
    "entered": "their faces were entered by hand",
    "borrowed": "a what-if borrows them",
    "committed": "no player signed a salt, so the host could have chosen them",
}


def summary(audit: Audit) -> Findings:
    if not audit.length:
        return
    seats = sorted(audit.first_keys, key=lambda seat: seat != audit.seat)
    if audit.seat is not None:
        yield _key(audit, audit.seat)
    yield from _dice(audit, seats)
    yield from _moves(audit, seats)
    yield from _gm(audit)


def numbered(noun: str, numbers: Sequence[int], total: int | None = None) -> str:
    """Such as "rounds 1, 2 and 5 more"."""
    distinct = sorted(set(numbers))
    first, total = distinct[:MOST_NAMED], total or len(distinct)
    more = f" and {total - len(first):,} more" if total > len(first) else ""
    return f"{noun}{'s' if total > 1 else ''} {', '.join(map(str, first))}{more}"


def before(audit: Audit) -> str:
    """Such as " before line 7", since an audit says nothing of what follows a bad line."""
    return f" before line {audit.line}" if audit.line else ""


def given_for_seat(command: Command, seat: str, name: Cast) -> str:
    """What a player is told of a command for their seat that is not theirs."""
    key = command.signed and command.signed.key
    if isinstance(command, Attend):
        device = f"the key {key}" if key else "no key"
        advice = " If it is the player's own, their first device can `endorse` that key."
        told = f"Another device, with {device}, has attended the seat {seat}."
        return told + advice if key else told
    if command.by != "seat":
        giver = GIVERS[command.by]
    elif command.seat != seat:
        giver = f"the seat {command.seat}"
    else:
        giver = f"the key {key[:KEY_SHOWN]}" if key else "a device with no key"
    return f"Given for the seat {seat} by {giver}: {said(command, name)}"


def _key(audit: Audit, seat: str) -> Finding:
    if audit.key_counts:
        return Finding("players", "shown", f"The key in this proof counts for the seat {seat}.")
    return Finding(
        "players",
        "unshown",
        f"The key in this proof is not the first of the seat {seat}, and that one has not endorsed "
        "it. Unless this device replaced a lost one, someone else took the seat first.",
    )


def _dice(audit: Audit, seats: list[str]) -> Findings:
    source = audit.sources[0]
    if source != "committed" or not seats:
        is_withheld = source == "committed" and audit.withheld
        why = "this copy lacks the signatures" if is_withheld else _UNFAIR.get(source, "")
        yield Finding("dice", "unshown", f"The dice are not proved fair to anyone: {why}.")
        return
    for seat in seats:
        counts, unproved = audit.seats[seat], audit.unproved_rounds.get(seat)
        rounds = counted(counts.fair + counts.unproved, "round")
        if unproved:
            text = f"The dice are proved fair to {seat} in {counts.fair:,} of {rounds}"
            yield Finding("dice", "unshown", f"{text}, and not in {numbered('round', unproved)}.")
        elif not counts.fair:
            yield Finding("dice", "note", f"No round has yet been finished to prove for {seat}.")
        else:
            text = f"The dice were provably fair to {seat} in every round: {rounds}{before(audit)}."
            text += "" if seat == audit.seat else " That holds for whoever has its first key."
            caveat = "" if audit.replayed else " The whole log must bear that out, once revealed."
            yield Finding("dice", "shown" if audit.sound else "note", text + caveat)
    if others := _without_keys(audit):
        text = f"Nothing proves the dice fair to {others}: this log has no signature of theirs."
        yield Finding("dice", "unshown", text)


def _without_keys(audit: Audit) -> str:
    """The seats that have no key, in words, or "" if there are none."""
    seats = [seat for seat in audit.seats if seat not in audit.first_keys]
    return some(seats, Cast(), MOST_NAMED) if seats else ""


def _moves(audit: Audit, seats: list[str]) -> Findings:
    for seat in seats:
        counts = audit.seats[seat]
        if counts.unsigned:
            lines = [one.line for one in audit.for_seats if one.seat == seat]
            where = f": see {numbered('line', lines)}" if lines else ", before it had a key"
            text = f"{counted(counts.unsigned, 'command')} for {seat} lacked its player's signature"
            yield Finding("players", "unshown", f"{text}{where}.")
        else:
            signed = counted(counts.signed, "command")
            text = f"Every move of {seat} was its player's own: it signed {signed}{before(audit)}."
            yield Finding("players", "shown" if audit.sound else "note", text)
    if (others := _without_keys(audit)) or not seats:
        whose = f"the moves of {others}" if seats else "the moves"
        yield Finding(
            "players", "unshown", f"No signature here shows that {whose} were the players' own."
        )


def _gm(audit: Audit) -> Findings:
    name = Cast(names=audit.names)
    for act in audit.secret_acts:
        told = " ".join([said(act.event, name), *act.changes])
        yield Finding("gm", "unshown", f"In secret, in round {act.round}: {told}", act.line)
    stood_in = {one.line for one in audit.for_seats if one.event.by == "gm"}
    listed = *audit.taken_over, *audit.conceded
    stood_in |= {one.line for one in listed if getattr(one.event, "by", "") == "gm"}
    unseen = " What it did in secret is not in a copy." if audit.copy else ""
    if openly := len(audit.gm) - len(audit.secret_acts) + len(stood_in):
        times = counted(openly, "time")
        yield Finding("gm", "note", f"The GM stepped in openly {times}{before(audit)}.{unseen}")
    elif audit.copy:
        yield Finding("gm", "note", f"The GM did not step in openly{before(audit)}.{unseen}")
    elif not (audit.secret_acts or audit.taken_over):  # only the GM can call in a bot
        yield Finding("gm", "shown", f"The GM did not step in{before(audit)}.")


def particulars(audit: Audit) -> Findings:
    """The lines behind each seat's verdict."""
    for seat, key in audit.first_keys.items():
        text = f"The first key of the seat {seat} is {key}."
        if not (seat == audit.seat and audit.key_counts):
            yield Finding("players", "note", f"{text} Only its player can say that it is theirs.")
    for doubt in audit.doubts:
        place = f"Line {doubt.line}: round {doubt.round} is unproved for {doubt.seat or 'everyone'}"
        yield Finding("dice", "unshown", f"{place}, as {_DOUBTS[doubt.why]}.", doubt.line)
    name = Cast(names=audit.names)
    for one in audit.for_seats:
        text = f"Line {one.line}, round {one.round}: {given_for_seat(one.event, one.seat, name)}"
        yield Finding("players", "note", text, one.line)
