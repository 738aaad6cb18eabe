"""A seat's check of all that its host shows it, against what it has sent and seen."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from affray.client.device import Device, Sent
from affray.engine.commands.declarations import check_declaration
from affray.engine.fold import evolve
from affray.engine.hiding.copying import copy_of
from affray.engine.state import State
from affray.events.codec import BODY, HASH, ILL_FORMED, LINE, encode, event_of, link
from affray.events.commands import Attend, Command, Concede, Declaration, Event, Rule, Salt, Start
from affray.events.consequences import Asked, Ended
from affray.events.errors import AffrayError, BadInput, UnsoundLog
from affray.events.files import write_whole
from affray.events.log import is_receipt
from affray.events.receipts import Receipt, proof_of, receipt_in
from affray.events.text import inert
from affray.hosting.answers import View
from affray.replays.audit import audit
from affray.replays.audit.summary import given_for_seat
from affray.replays.folding import UNFOLDABLE, replay
from affray.replays.story import sentence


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
        self._folded: tuple[State, int, bytes] | None = None  # after so many lines, to this one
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
        self._follow(new, events, view)
        if view.position == view.length:
            device.kept.receipt = prompt.receipt
            withheld = [*(one.event for one in view.meanwhile), *prompt.commands]
            for event in withheld:
                self._notice(event, view)
            if view.head:
                self._require_present(withheld, view)
            if view.head and view.outcome != "ongoing":
                self._audit(self.proof())

    def _follow(self, new: list[bytes], events: list[Event], view: View) -> None:
        device, faults = self._device, []
        device.lines += new
        device.kept.first = device.lines[0][HASH].decode() if device.lines else ""
        for number, event in enumerate(events, len(device.lines) - len(new) + 1):
            if isinstance(event, Command) and self._is_mine(event):
                if sent := self._sent_as(event):
                    device.kept.sent.remove(sent)
                    self._notice_if_unbound(event)
                else:
                    faults.append(f"line {number}: {sentence(event)}")
            else:
                self._notice(event, view)
        if faults:
            raise Departure(f"this seat did not give, or was refused, {faults[0]}")

    def _is_mine(self, command: Command) -> bool:
        signed = command.signed
        if command.by != "seat" or command.seat != self._device.kept.seat or not signed:
            return False
        return signed.withheld or signed.key == self._key()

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
            self._notify(given_for_seat(event, kept.seat))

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
        """Each command that was accepted is in a line, or is withheld with its request's."""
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
            said = " ".join(map(sentence, lost))
            raise Departure(f"the host's log lacks what it accepted from this seat: {said}", lost)

    def _last_request(self) -> float:
        """All answers to earlier requests than this one are in the lines."""
        for event in map(event_of, reversed(self._device.lines)):
            if isinstance(event, Asked | Ended):
                return event.request if isinstance(event, Asked) else float("inf")
        return 0

    def take_up(self, lines: list[bytes]) -> Departure:
        """Go back to where the host's `lines` part from those that were kept, and say so."""
        device, pairs = self._device, zip(self._device.lines, lines, strict=False)
        same = next((n for n, (a, b) in enumerate(pairs) if a != b), None)
        same = min(len(lines), len(device.lines)) if same is None else same
        if not same or same == len(device.lines):
            return Departure("the host shows another fight than the one that this seat has seen")
        evidence = device.path.with_name(
            f"{device.path.name}.{device.lines[-1][HASH][:16].decode()}.jsonl"
        )
        write_whole(evidence, self.proof(), overwrite=True, mode=0o600)
        lost = [event_of(line) for line in device.lines[same:]]
        commands = [sentence(one) for one in lost if isinstance(one, Command)]
        problem = (
            f"the host has lost or changed lines {same + 1} to {len(device.lines)}, which it had "
            f"shown to this seat; {evidence} is the proof of them. {' '.join(commands[:12])}"
        )
        device.lines, device.kept.receipt = device.lines[:same], None
        for sent in device.kept.sent:
            sent.is_accepted = False
        return Departure(problem.strip(), lost, str(evidence))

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
        lines = self._device.lines
        if not lines:
            return False
        with suppress(BadInput, UnsoundLog):
            state, length, last = self._folded or (replay(lines[:1]), 1, lines[0])
            if lines[length - 1 : length] != [last]:
                state, length = replay(lines[:1]), 1
            self._folded = None
            try:
                _fold(state, map(event_of, lines[length:]))
                self._folded = state, len(lines), lines[-1]
                if view.meanwhile:
                    _fold(state := state.copy(), (one.event for one in view.meanwhile))
            except UNFOLDABLE:
                raise Departure("the host's log makes no sense; audit this seat's proof") from None
            check_declaration(state, actor, declaration, "seat")
            return True
        return False


def _fold(state: State, events: Iterable[Event]) -> None:
    for event in events:
        evolve(state, event)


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
