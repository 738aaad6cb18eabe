"""An audit in words: what it has shown, and what it has not."""

from affray.engine.telling.words import counted, listed, some
from affray.events.commands import Choose, Concede, Declare, Forfeit, Seal
from affray.events.consequences import Unopened
from affray.replays.audit.report import MOST_NAMED, Audit, Finding, Listed
from affray.replays.audit.summary import GIVERS, Findings, before, numbered, particulars, summary
from affray.replays.story.sentences import said
from affray.replays.story.words import Cast


def findings(audit: Audit) -> Findings:
    if audit.failed:
        place = f"Line {audit.line}" if audit.line else "Not vouched for"
        yield Finding(audit.failed, "failed", f"{place}: {audit.problem}.", audit.line)
    if audit.length:
        for topic in summary, _soundness, _dice, particulars, _secrets, _carry_over:
            yield from topic(audit)
        for topic in _seals, _players, _gm, _end, _vouching:
            yield from topic(audit)


def _soundness(audit: Audit) -> Findings:
    events, so_far = counted(audit.length, "event"), before(audit)
    yield Finding("chain", "shown", f"The hash chain holds over {events}{so_far}.")
    if audit.reformatted:
        yield Finding("chain", "note", "The file was reformatted, and no value was changed by it.")
    if not audit.replayed:
        yield Finding("rules", "shown", f"The sums and hit points that it has add up{so_far}.")
        yield Finding(
            "rules",
            "unshown",
            "The rules cannot be played again from a copy, so nothing shows yet that its hits, "
            "misses, moves and falls are theirs.",
        )
        return
    yield Finding(
        "rules",
        "shown",
        f"Every event{so_far} is what {audit.ruleset}, revision {audit.revision}, gives for the "
        "commands and the faces.",
    )


def _secrets(audit: Audit) -> Findings:
    if audit.copy and audit.replayed:
        text = "This is a player's copy. It lacks only the GM's `meta`, and any private acts."
        yield Finding("secrets", "note", text)
        return
    if audit.copy:
        figures = f"The figures of {listed(audit.hidden)}, any" if audit.hidden else "Any"
        yield Finding(
            "secrets",
            "unshown",
            f"{figures} reserves and the GM's private acts are left out. The host is bound to "
            "them: keep this copy, and once the fight is revealed, audit the whole log together "
            "with it.",
        )
        return
    if audit.hidden:
        hidden = f"The figures of {listed(audit.hidden)} were hidden from other players."
        yield Finding("secrets", "note", hidden)
    if audit.reserves:
        named = some(audit.reserves, Cast(names=audit.names), MOST_NAMED)
        yield Finding("secrets", "shown", f"The first line has {named} in reserve.", 1)


def _carry_over(audit: Audit) -> Findings:
    if audit.joined:
        yield Finding("roster", "shown", "Those carried over start as the earlier fight left them.")
    elif audit.follows and audit.sound:
        text = f"Some are carried over from the log with head {audit.follows}. Audit both together."
        yield Finding("roster", "unshown", text)


def _dice(audit: Audit) -> Findings:
    rolls = audit.rolls
    if audit.parent:
        yield Finding(
            "dice",
            "unshown",
            f"This is a what-if, with {counted(rolls.borrowed, 'roll')} borrowed: it proves "
            f"nothing about fairness. The log that it names as its parent has head {audit.parent}.",
        )
    if rolls.private:
        private = counted(rolls.private, "private roll")
        yield Finding("dice", "note", f"{private} came from the log's secret key, its blind.")
        yield Finding("dice", "unshown", "Whoever knew the blind could foresee the private rolls.")
    if rolls.seeded and not audit.replayed:
        seeded = counted(rolls.seeded, "roll")
        yield Finding("dice", "unshown", f"{seeded} cannot be checked: the seed is left out.")
    elif rolls.seeded:
        yield Finding("dice", "note", f"{counted(rolls.seeded, 'roll')} came from the open seed.")
    if rolls.entered:
        yield Finding(
            "dice",
            "unshown",
            f"{counted(rolls.entered, 'roll')} had faces entered by hand, taken on trust.",
        )
    if "committed" in audit.sources:
        yield from _committed(audit)
    elif not (rolls.seeded or rolls.entered or rolls.private or rolls.borrowed or audit.parent):
        yield Finding("dice", "note", f"No dice were rolled{before(audit)}.")


def _committed(audit: Audit) -> Findings:
    rolls = audit.rolls
    if rolls.verified:
        mixed = f", mixed with {counted(audit.salts, 'salt')}" if audit.salts else ""
        yield Finding(
            "dice",
            "note",
            f"{counted(rolls.verified, 'roll')} came from keys that the host committed to before "
            f"declarations{mixed}.",
        )
    if audit.early_rolls:
        yield Finding(
            "dice",
            "unshown",
            f"{counted(audit.early_rolls, 'roll')} came during declarations, before any salt was "
            "mixed in, so the host could foresee or choose the faces.",
        )
    if rolls.unrevealed:
        yield Finding(
            "dice",
            "unshown",
            f"{counted(rolls.unrevealed, 'roll')} cannot be checked: the key is not yet revealed.",
        )
    if rolls.foreseeable:
        yield Finding(
            "dice",
            "unshown",
            f"{counted(rolls.foreseeable, 'roll')} came from a key that was public already, and "
            f"could be foreseen: a rewind replayed {numbered('round', audit.foreseeable_rounds)}.",
        )
    if audit.redrawn_rounds:
        rounds = numbered("round", audit.redrawn_rounds)
        yield Finding(
            "dice",
            "unshown",
            f"A rewind during declarations drew new dice for {rounds}. The host could have seen "
            "the old ones, and thrown them away.",
        )
    if audit.first_keys:
        return  # where seats have keys, the summary covers the salts
    if audit.unsalted_rounds:
        new = "new " if audit.repeated_salts else ""
        yield Finding(
            "dice",
            "unshown",
            f"No player's {new}salt went into {numbered('round', audit.unsalted_rounds)}, so the "
            "host could have chosen those dice.",
        )
    if audit.empty_salts:
        yield Finding("dice", "note", f"{counted(audit.empty_salts, 'declaration')} had no salt.")
    if audit.repeated_salts:
        repeated = counted(audit.repeated_salts, "salt")
        yield Finding("dice", "note", f"{repeated} repeated the one before, and could be foreseen.")


def _seals(audit: Audit) -> Findings:
    if not (audit.sealed or audit.seals_opened or audit.unopened):
        has_plain_salts = "committed" in audit.sources and not audit.first_keys
        grinding = " and picked a salt to suit" if has_plain_salts else ""
        yield Finding(
            "seals",
            "unshown",
            f"Declarations were not sealed: whoever ran the fight could have read them{grinding}.",
        )
        return
    opened = counted(audit.seals_opened, "declaration")
    yield Finding("seals", "shown", f"{opened} matched a seal that was posted beforehand.")
    dice = " Either can change the round's dice." if "committed" in audit.sources else ""
    name = Cast(names=audit.names)
    for entry in audit.unopened:
        assert isinstance(entry.event, Unopened)
        yield Finding(
            "seals",
            "unshown",
            f"{_place(entry)}: {name(entry.event.who)}'s seal was never opened. The log cannot say "
            f"whether the player held the opening back, or the host dropped it.{dice}",
            entry.line,
        )


def _players(audit: Audit) -> Findings:
    if audit.defaults:
        yield Finding(
            "players",
            "note",
            f"The default was taken at {numbered('line', audit.default_lines, audit.defaults)}, "
            "where the log has no answer.",
            audit.default_lines[0],
        )
    listed_already, name = {one.line for one in audit.for_seats}, Cast(names=audit.names)
    for entry in (one for one in audit.taken_over if one.line not in listed_already):
        command = entry.event
        assert isinstance(command, Declare | Seal | Forfeit | Choose)
        yield Finding(
            "players",
            "note",
            f"{_place(entry)}: {GIVERS[command.by]} took over from {name(command.actor)}'s player: "
            f"{said(command, name)}",
            entry.line,
        )
    for entry in audit.conceded:
        assert isinstance(entry.event, Concede)
        giver = GIVERS.get(entry.event.by, "a player")
        conceded = f"{_place(entry)}: {giver} conceded for the side {entry.event.side}."
        yield Finding("players", "note", conceded, entry.line)
    if audit.replaced:
        what = counted(audit.replaced, "seal" if audit.sealed else "declaration")
        yield Finding("players", "note", f"{what} replaced an earlier one.")
    yield Finding(
        "players",
        "unshown",
        "The roster and the options are taken as given: each player must check their own.",
    )


def _gm(audit: Audit) -> Findings:
    unseen, name = set(audit.unseen_acts), Cast(names=audit.names)
    for entry in audit.gm:
        place = _place(entry) + (", kept from the player" if entry.line in unseen else "")
        yield Finding("gm", "note", f"{place}: {said(entry.event, name)}", entry.line)


def _place(entry: Listed) -> str:
    return f"Line {entry.line}, round {entry.round}"


def _end(audit: Audit) -> Findings:
    if audit.ended:
        yield Finding("end", "shown", "The log reaches the end of the fight.")
    elif audit.mid_command:
        yield Finding(
            "end",
            "unshown",
            f"The log stops in round {audit.round}, in the middle of a command: it was cut short.",
        )
    elif audit.sound:
        yield Finding(
            "end",
            "unshown",
            f"The log stops in round {audit.round}: the fight goes on, or was left, or the log "
            "was cut short.",
        )


def _vouching(audit: Audit) -> Findings:
    if audit.head_line:
        yield Finding(
            "receipt",
            "shown",
            f"The head that was kept vouches for lines 1 to {audit.head_line}.",
            audit.head_line,
        )
    if audit.receipt_line:
        yield Finding(
            "receipt",
            "shown",
            f"The key {audit.signer} signed for lines 1 to {audit.receipt_line}.",
            audit.receipt_line,
        )
        named = "The log names that key" if audit.host_key else "The log names no key"
        yield Finding("receipt", "unshown", f"{named}. Only the host can say that it is theirs.")
    if audit.copy_line:
        agrees = f"The copy that was saved is what lines 1 to {audit.copy_line} show to its player."
        yield Finding("copy", "shown", agrees, audit.copy_line)
    if not audit.sound:
        return
    if not (audit.head_line or audit.receipt_line or audit.copy_line):
        yield Finding(
            "receipt",
            "unshown",
            "Only a head or a receipt that someone kept can show that this is the log that was "
            "played, and not one cut short or written afresh.",
        )
    elif audit.vouched < audit.length:
        later = counted(audit.length - audit.vouched, "later event")
        yield Finding("receipt", "unshown", f"Nothing that was kept vouches for {later}.")
