"""A seat's check of all that its host shows it, against what it has sent and seen."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import cast

from msgspec.structs import replace

from affray.client.device import Device, Sent
from affray.client.following import Follower
from affray.engine.commands.declarations import check_declaration
from affray.engine.hiding.copying import copy_of
from affray.engine.state import State
from affray.events.causes import without_causes
from affray.events.codec import BODY, HASH, ILL_FORMED, LINE, AnyEvent, encode, event_of, link
from affray.events.commands import Attend, Command, Concede, Declaration, Event, Rule, Salt, Start
from affray.events.consequences import Asked, Ended, Rewound
from affray.events.errors import AffrayError, BadInput, UnsoundLog
from affray.events.files import write_whole
from affray.events.log import is_receipt
from affray.events.receipts import Receipt, proof_of, receipt_in
from affray.events.text import inert
from affray.hosting.answers import View
from affray.replays.audit import audit
from affray.replays.audit.summary import given_for_seat
from affray.replays.story.sentences import said
from affray.replays.story.words import Cast, names_in


class Departure(AffrayError):
    """The host's log is not what this seat sent or saw.

    If lines were only `lost`, as in a restore or a failover, the client has taken up the log as it
    now is, and can go on. `evidence` is then the proof that it held before.
    """

    code = "departure"

    def __init__(self, problem: str, lost: Iterable[Event] = (), evidence: str = "") -> None:
        super().__init__(inert(problem))
        self.lost, self.evidence = list(lost), evidence


class Witness:
    """`key` gives the device's public key, and `notify` tells its player something."""

    def __init__(
        self, device: Device, key: Callable[[], str], notify: Callable[[str], None]
    ) -> None:
        self._device, self._key, self._notify = device, key, notify
        self._noticed: set[bytes] = set()
        self._follower = Follower()
        self._audited = b""

    def proof(
        self, lines: list[bytes] | None = None, receipt: Receipt | None = None
    ) -> list[bytes]:
        kept = self._device.kept
        lines, receipt = (lines, receipt) if lines else (self._device.lines, kept.receipt)
        if not receipt:
            return lines[:]
        return proof_of(lines[: receipt.length], receipt, kept.seat, [self._key(), *kept.endorsed])

    def goes_on(self, view: View) -> bool:
        """Whether a view that was asked for from this seat's last line extends its lines."""
        assert view.prompt
        lines, new = self._device.lines, view.prompt.lines
        if not lines:
            return True
        if new:
            first = new[0].encode()
            return first[HASH] == link(lines[-1][HASH], first[BODY])
        return (view.length, view.head) == (len(lines), lines[-1][HASH].decode())

    def take(self, view: View) -> None:
        assert view.prompt
        device, prompt = self._device, view.prompt
        new = [line.encode() for line in prompt.lines]
        events = _chained(new, device.lines)
        if view.position == view.length and view.head:
            self._check_receipt(device.lines[:1] or new, (device.lines[-1:] + new)[-1:], view)
        device.kept.seat = device.kept.seat or view.seat or ""
        is_all = view.position == view.length
        device.kept.receipt = prompt.receipt if is_all else device.kept.receipt
        self._follow(new, events, view)
        withheld = [*(one.event for one in view.meanwhile), *prompt.commands]
        for event in withheld if view.head else (*(one.event for one in view.events), *withheld):
            self._notice(event, view)
        if view.head:
            self._require_borne_out(events, view)
        if view.head and is_all:
            self._require_present(withheld, view)
            self._require_true(view)
            if view.outcome != "ongoing":
                self._audit(self.proof())

    def _follow(self, new: list[bytes], events: list[Event], view: View) -> None:
        device, faults = self._device, []
        device.lines += new
        device.kept.first = device.kept.first or fingerprint_of(device.lines)
        for number, event in enumerate(events, len(device.lines) - len(new) + 1):
            if isinstance(event, Command) and self._is_mine(event):
                if sent := self._sent_as(event):
                    device.kept.sent.remove(sent)
                    self._notice_if_unbound(event)
                else:
                    faults.append(f"line {number}: {self._told([event])}")
            else:
                self._notice(event, view)
        if faults:
            raise Departure(f"this seat did not give, or was refused, {faults[0]}")

    def _cast(self) -> Cast:
        names: dict[str, str] = {}
        for line in self._device.lines:
            names |= names_in(event_of(line))
        return Cast(names=names)

    def _told(self, events: Iterable[Event]) -> str:
        name = self._cast()
        return " ".join(said(event, name) for event in events)

    def _is_mine(self, command: Command) -> bool:
        signed = command.signed
        if command.by != "seat" or command.seat != self._device.kept.seat or not signed:
            return False
        return signed.key == self._key()

    def _sent_as(self, logged: Event) -> Sent | None:
        if not (isinstance(logged, Command) and logged.signed):
            return None
        signed = replace(logged.signed, veil=None, sides=())
        sent = replace(logged, time=None, binds="", signed=signed)
        return next((one for one in self._device.kept.sent if one.command == sent), None)

    def _notice_if_unbound(self, command: Command) -> None:
        if command.signed and command.signed.salt and not command.signed.veil:
            self._notify("The fight changed as your salt went in, so that round is unproved.")

    def _notice(self, event: Event, view: View) -> None:
        """Tell the player of what anyone else does for their seat."""
        kept = self._device.kept
        holds = kept.holds or ()
        if not isinstance(event, Command) or isinstance(event, Salt | Rule):
            return
        key, sides = event.signed and event.signed.key, _sides_of(view, holds)
        if event.by == "seat" and event.seat == kept.seat:
            is_others = key not in (self._key(), *kept.endorsed)
        else:
            is_others = getattr(event, "actor", None) in holds
            is_others |= isinstance(event, Concede) and event.side in sides
        # A device is told of once, however often it comes and goes.
        name = encode(key if isinstance(event, Attend) else replace(event, id="", binds=""))
        if is_others and name not in self._noticed:
            self._noticed.add(name)
            self._notify(given_for_seat(event, kept.seat, self._cast()))

    def _check_receipt(self, first: list[bytes], last: list[bytes], view: View) -> None:
        assert view.prompt
        start = event_of(first[0]) if first else None
        if not isinstance(start, Start) or last[0][HASH].decode() != view.head:
            raise Departure("the host's view is not of the lines that it has sent")
        if not (receipt := view.prompt.receipt):
            if self._device.kept.receipt:
                raise Departure("the host no longer signs for its log")
            return
        due = start.fight, len(self._device.lines) + len(view.prompt.lines), view.head
        is_apt = (receipt.fight, receipt.length, receipt.head) == due
        is_new = receipt != self._device.kept.receipt
        if not (is_apt and receipt.host_key == start.host_key) or (is_new and not receipt.verify()):
            raise Departure(
                "the host's receipt is not its signature over the lines that it has sent"
            )

    def _require_present(self, withheld: Sequence[Event], view: View) -> None:
        """Raise Departure unless each accepted command is in a line, or among those `withheld`."""
        kept, lost = self._device.kept, []
        shown, reached = list(map(self._sent_as, withheld)), self._last_request()
        for sent in kept.sent[:]:
            assert sent.command.signed
            request = sent.command.signed.request
            is_gone = sent.is_accepted and view.request <= request and sent not in shown
            if is_gone or request < reached:
                kept.sent.remove(sent)
                lost += [sent.command] if sent.is_accepted else []
        if lost:
            told = self._told(lost)
            raise Departure(f"the host's log lacks what it accepted from this seat: {told}", lost)

    def _last_request(self) -> float:
        """The last request in this seat's lines. They must have all answers to earlier ones."""
        for event in map(event_of, reversed(self._device.lines)):
            if isinstance(event, Asked | Ended):
                return event.request if isinstance(event, Asked) else float("inf")
        return 0

    def take_up(self, lines: list[bytes]) -> None:
        """Go back to where the host's `lines` part from those that were kept, and say so."""
        device, pairs = self._device, zip(self._device.lines, lines, strict=False)
        same = next((n for n, (a, b) in enumerate(pairs) if a != b), None)
        same = min(len(lines), len(device.lines)) if same is None else same
        is_reseated = not same and _is_for_other_sides(device.lines, lines)
        if not (same or is_reseated) or same == len(device.lines):
            raise Departure("the host shows another fight than the one that this seat has seen")
        evidence = device.path.with_name(
            f"{device.path.name}.{device.lines[-1][HASH][:16].decode()}.jsonl"
        )
        write_whole(evidence, self.proof(), overwrite=True, mode=0o600)
        lost = [event_of(line) for line in device.lines[same:]]
        commands = self._told([one for one in lost if isinstance(one, Command)][:12])
        problem = (
            f"the host has lost or changed lines {same + 1} to {len(device.lines)}, which it had "
            f"shown to this seat; {evidence} is the proof of them. {commands}"
        )
        device.lines, device.kept.receipt, device.kept.meanwhile = device.lines[:same], None, []
        for sent in device.kept.sent:
            sent.is_accepted = False
        if not is_reseated:
            raise Departure(problem.strip(), lost, str(evidence))
        self._notify(f"This seat now knows other hidden sides. Its earlier proof is {evidence}.")

    def take_revealed(self, proof: list[bytes], view: View) -> list[bytes]:
        """Check the whole log against all that this seat was shown, and give it as its proof."""
        device, lines = self._device, [line for line in proof if not is_receipt(line)]
        events = _chained(lines, [])
        whole = self.proof(lines, receipt_in(proof))
        if self._audit(whole, copy=self.proof() or None) and device.lines:
            start = event_of(device.lines[0])
            assert isinstance(start, Start)
            copy = copy_of(zip(lines, events, strict=True), start.copy.sides if start.copy else ())
            rest = list(copy)[len(device.lines) :]
            self._follow(rest, list(map(event_of, rest)), view)
            self._require_present([], view)
        return whole

    def _audit(self, proof: list[bytes], copy: list[bytes] | None = None) -> bool:
        """Returns whether it is new, and sound."""
        if proof[-1] == self._audited:
            return False
        try:
            report = audit(proof, copy=copy)
        except BadInput as error:  # such as a ruleset that is not installed here
            self._audited = proof[-1]
            self._notify(f"The log cannot be audited here: {error}")
            return False
        if not report.sound:
            raise Departure(f"the host's log is {report.verdict}")
        self._audited = proof[-1]
        if copy:
            secrets = [one.text for one in report.summary() if one.topic == "gm" and one.line]
            matches = "The whole log matches all that this seat was shown."
            self._notify(" ".join([matches, *secrets]))
        return True

    def check(self, view: View, actor: str, declaration: Declaration) -> bool:
        """Refuse a declaration as the host would, unseen. Returns whether that could be done."""
        state = self._state(view)
        if not state or state.combatants[actor].hidden:  # a charmed one, whose sheet the copy lacks
            return False
        check_declaration(state, actor, declaration, "seat")
        return True

    def _state(self, view: View) -> State | None:
        lines, meanwhile = self._device.lines, [one.event for one in view.meanwhile]
        try:
            return self._follower.state(lines, meanwhile) if lines else None
        except UnsoundLog as error:
            raise Departure(f"the host's log is unsound at {error}") from None

    def _require_true(self, view: View) -> None:
        """A player decides by the view, so it must be what the lines say."""
        assert view.prompt
        if not (state := self._state(view)):
            return
        known = [who for who in state.combatants.values() if not who.hidden]
        # A view also has the figures of a hidden one whom this side has charmed.
        hidden = {who.id for who in state.combatants.values() if who.hidden}
        shown = {who.id: who.hp for who in view.combatants.values() if who.id not in hidden}
        told = view.prompt.fight, view.prompt.signs, view.round, shown
        start = state.start
        if told != (start.fight, start.format > 2, state.round, {who.id: who.hp for who in known}):
            raise Departure("the host's view is not what its lines say")

    def _require_borne_out(self, events: list[Event], view: View) -> None:
        """What was shown as having happened `meanwhile` must come again, in the lines."""
        kept, awaited = self._device.kept, deque(self._device.kept.meanwhile)
        is_all = view.position == view.length
        meanwhile = [_unnumbered(one.event) for one in view.meanwhile if is_all]
        for event in (*map(_unnumbered, events), *meanwhile) if awaited else ():
            if awaited and encode(event) == encode(awaited[0]):
                awaited.popleft()
        kept.meanwhile = cast("list[AnyEvent]", meanwhile if is_all else list(awaited))
        if is_all and awaited:
            told = self._told(awaited)
            raise Departure(
                f"the host has lost or changed what it showed this seat: {told}", awaited
            )


def _unnumbered(event: Event) -> Event:
    if isinstance(event, Rewound):
        event = replace(event, line=0)
    return replace(event, binds="") if isinstance(event, Command) else without_causes(event)


def fingerprint_of(lines: Sequence[bytes]) -> str:
    """What all copies of one fight's log share, and no other fight's."""
    start = _chained(list(lines[:1]), [])
    return getattr(start[0], "binds", "") or lines[0][HASH].decode() if start else ""


def _is_for_other_sides(kept: list[bytes], lines: list[bytes]) -> bool:
    if fingerprint_of(kept) != fingerprint_of(lines):
        return False
    was, now = (getattr(event_of(log[0]), "copy", None) for log in (kept, lines))
    return bool(was and now and was.sides != now.sides)


def _sides_of(view: View, held: Iterable[str]) -> set[str]:
    return {view.combatants[who].side for who in held if who in view.combatants}


def _chained(new: list[bytes], earlier: list[bytes]) -> list[Event]:
    head, events = earlier[-1][HASH] if earlier else b"", []
    for number, line in enumerate(new, len(earlier) + 1):
        head = link(head, line[BODY])
        with suppress(*ILL_FORMED):
            events.append(event_of(line))
            if line == LINE % (head, line[BODY]):
                continue
        raise Departure(f"line {number} of the host's log is damaged, or breaks its hash chain")
    return events
