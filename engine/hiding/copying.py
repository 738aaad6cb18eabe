"""A player's copy of a log: what some sides may know of it, with a hash chain of its own.

It has its own line and request numbers, so that what is left out leaves no gap. Each of its
commands `binds` the host to the whole log so far. Of a fight that starts with no secret it lacks
only `meta` and private acts, so an audit can play it again, unless it must lack the seed too.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from hashlib import sha256
from typing import Any, TypeVar

from msgspec.structs import replace

from affray.engine.commands.groups import members
from affray.engine.fold import ASSIGNMENTS, evolve, first_state
from affray.engine.hiding.blinds import binding, binding_key, starts_with_secrets
from affray.engine.hiding.content import (
    TABLES,
    borne_by,
    content_known,
    only,
    with_all_they_name,
)
from affray.engine.hiding.disclosing import promise_of
from affray.engine.hiding.fields import (
    ACTS_ON_FIGURES,
    FIELDS,
    OPEN_ACTS,
    UNSEEN,
    WORKINGS,
)
from affray.engine.hiding.links import Relinker
from affray.engine.hiding.meta import RevealedLog, without_meta
from affray.engine.hiding.orders import OrdersSeen
from affray.engine.hiding.parts import always_whole, partial, withheld, without
from affray.engine.hiding.sight import (
    NO_SEAL,
    choice_seen,
    declaration_seen,
    start_seen,
    turn_seen,
    unseen_by,
)
from affray.engine.hiding.standins import health_of, outline_of
from affray.engine.state import State
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.codec import BODY, HASH, LINE, encode, event_of
from affray.events.commands import Act, Command, Event, Start
from affray.events.copies import Learned, Outlined, Partial

E = TypeVar("E", bound=Event)
Lines = list[tuple[bytes, Event]]

# After these, someone may have an ability or an effect that was not known.
_TEACHING = frozenset(
    {did.ConditionGained, did.ItemsChanged, did.Robbed, did.Joined, did.ZoneChanged}
)
# These can change an outline in a way that the copy would not otherwise show.
_OUTLINING: dict[type[Event], Any] = {
    **dict.fromkeys((did.Damaged, did.Healed, did.StatSet), "health"),
    did.Wielded: "weapon",
    did.StatusChanged: "status",
    did.Restored: "restored",
}
# Even with only public fields, these may have to be changed, or left out.
_LOOKED_AT = frozenset(
    {did.DeclarationsAsked, did.RollAsked, did.RulingAsked, did.TurnAsked, did.Rewound}
    | {did.SaltsAsked, did.Ordered, did.Fact, did.Shaken, did.Remembered, *UNSEEN, *_TEACHING}
)


class Copier:
    """Give `take` each line of a whole log, the first included. `sides` are the viewer's own.

    A host keeps back the copy of an open fight with a seed until the end, so that one has the seed,
    unless it is to be `seedless`.
    """

    def __init__(self, start: Start, sides: Collection[str], *, seedless: bool = False) -> None:
        self.length = 0
        self.request = 0
        self._state = state = first_state(start)
        self._unseen = unseen_by(start, sides)
        self._sides = tuple(sorted(set(start.hidden) - self._unseen))
        self._hidden = {who.id for who in state.combatants.values() if who.side in self._unseen}
        self._promise = promise_of(state.rules)
        self._has_secrets = starts_with_secrets(start)
        everything = {(table, name) for table in TABLES for name in start.rules.get(table, ())}
        self._known = content_known(state, self._unseen) if self._has_secrets else everything
        hides_seed = start.seed is not None and (seedless or not start.blind)
        self._is_playable = not (self._has_secrets or hides_seed)
        self._is_old = start.format < 3
        # With no key, the copy so far is the whole log itself: an old one's is, up to a secret.
        self._key = b"" if self._is_old and self._is_playable else binding_key(state)
        self._revealed, self._links = RevealedLog(), Relinker(self._hidden)
        self._head = b""
        self._openings: dict[int, int] = {}  # the line at which each round last opened
        self._asked: Event | None = None  # the last request that was shown
        self._quiet_act: Partial | None = None  # shown only if something visible comes of it
        self._is_unseen = False  # whether the last command is that, or is private
        self._passing = always_whole() - _LOOKED_AT

    def take(self, line: bytes, event: Event) -> Lines:
        """The lines that this one adds to the copy: often one, and perhaps none."""
        return self.take_all([line], [event])

    def take_all(
        self, lines: Iterable[bytes], events: Iterable[Event], revealed: list[bytes] | None = None
    ) -> Lines:
        """`revealed` is extended with the lines of the log that the copy binds the host to."""
        state, passing, head, copied = self._state, self._passing, self._head, []
        for line, event in zip(lines, events, strict=True):
            # Before format 3, copies were bound to the whole log, `meta` and all.
            kind, bound = type(event), line if self._is_old else self._revealed.take(line, event)
            if revealed is not None:
                revealed.append(bound)
            if kind in passing and not self._is_unseen:
                if assign := ASSIGNMENTS.get(kind):  # `evolve`, without the call
                    assign(state, event)
                shown: Sequence[Event] = (event,)
            elif kind in WORKINGS and not (self._is_unseen or _is_private_roll(event)):
                shown = (self._cut(event),)  # and nothing here reads what their fold keeps
            elif isinstance(event, Command):
                shown = self._take_command(event, bound[HASH])
            else:
                shown = self._consequence(event)
            if not self._is_old:
                shown = self._links.take(event, shown)
            for one in shown if self._key else (event,):
                body = line[BODY] if one is event else encode(one)
                head = sha256(head + body).hexdigest().encode()  # `link`, without the call
                copied.append((LINE % (head, body), one))
            if kind is did.PhaseChanged and state.phase == "declare":
                self._openings[state.round] = self.length + len(copied)
        self._head = head
        self.length += len(copied)
        return copied

    # Commands

    def _take_command(self, command: Command, head: bytes) -> list[Event]:
        is_private, self._quiet_act = isinstance(command, Act) and command.private, None
        shown = [] if is_private else self._command(without_meta(command), head)
        evolve(self._state, command)
        if is_private:
            self._key = binding_key(self._state)
        self._is_unseen = is_private or self._quiet_act is not None
        return shown

    def _command(self, command: Command, head: bytes) -> list[Event]:
        state, binds = self._state, binding(self._key, head)
        if isinstance(command, Start):
            return [replace(self._start(command), binds=binds)]
        is_hidden = self._acts_unseen(getattr(command, "actor", ""))
        changes: dict[str, Any] = {"binds": binds}
        if is_hidden or command.by != "seat":
            changes["id"] = ""
        unshown: list[Event] = []  # what stands for it if it is left out
        if (signed := command.signed) and (is_hidden or signed.sides != self._sides):
            # Its signature and its head could be guessed against. The dice need the rest.
            changes["signed"] = asks.Signed(pledge=signed.pledge, salt=signed.salt, withheld=True)
            unshown.append(asks.Salt(by="seat", seat=command.seat, time=command.time, **changes))
            if isinstance(command, asks.Attend):
                changes |= {"holds": (), "endorses": None}
        match command:
            case asks.Declare():
                if is_hidden:
                    changes["declaration"] = declaration_seen(command.declaration, state.rules)
            case asks.Seal() if is_hidden:
                if command.actor in state.this_round.seals:
                    return unshown  # a bot seals again when a secret of its own changes its mind
                changes["seal"] = NO_SEAL
            case asks.Choose() if is_hidden:
                assert isinstance(state.asked, did.ChoiceAsked)
                if not choice_seen(state.asked, state.rules):
                    return unshown
            case Act() if not is_open(state, command, self._unseen):
                shown = {"by": command.by, "author": command.author, "binds": binds}
                self._quiet_act = Partial("gm", shown)
                return []
        if type(command) not in FIELDS:
            return []
        return [self._with_orders_seen(replace(without(command, ()), **changes))]

    def _acts_unseen(self, actor: str) -> bool:
        """One who is charmed onto a side in view has its commands shown, as they are signed."""
        return actor in self._hidden and self._state.combatants[actor].side in self._unseen

    def _start(self, start: Start) -> Start:
        if self._is_playable:
            return replace(start, blind="")
        seen, everyone = start_seen(start, self._unseen, self._known), self._state.combatants
        assert seen.copy
        present = [sheet for sheet in start.roster if not sheet.reserve]
        outlines = [outline_of(everyone[one.id]) for one in present if one.id in self._hidden]
        roster = tuple(one for one in present if one.id not in self._hidden)
        copy = replace(seen.copy, outlines=tuple(outlines))
        return self._with_orders_seen(replace(seen, roster=roster, copy=copy))

    def _with_orders_seen(self, event: E) -> E:
        if self._is_old or not self._has_secrets:
            return event
        return OrdersSeen(self._state).event(event)

    # Consequences

    def _consequence(self, event: Event) -> list[Event]:
        """Fold the event, and give what the copy shows for it, which may depend on both states."""
        state, kind = self._state, type(event)
        if isinstance(event, did.Asked):
            shown = self._request(event)
            evolve(state, event)
        elif kind in _OUTLINING and (name := event.who) in self._hidden:  # type: ignore[attr-defined]
            who, why = state.combatants[name], _OUTLINING[kind]
            look = health_of if why == "health" else outline_of
            was = look(who)
            evolve(state, event)
            shown = self._shown(event)
            if look(who) != was and event not in shown:
                shown.append(Outlined(outline_of(who), why))
        else:
            evolve(state, event)
            is_private = self._is_unseen and not self._quiet_act
            shown = [] if is_private else self._shown(event)
        if shown and kind in _TEACHING and self._has_secrets:
            shown[:0] = self._learned(event)
        if shown and self._quiet_act:
            shown.insert(0, self._quiet_act)
            self._quiet_act, self._is_unseen = None, False
        return shown

    def _request(self, asked: did.Asked) -> list[Event]:
        state, last = self._state, self._asked
        is_choice = isinstance(asked, did.ChoiceAsked) and self._acts_unseen(asked.actor)
        if type(asked) not in FIELDS or (is_choice and not choice_seen(asked, state.rules)):  # type: ignore[arg-type]
            return []
        if isinstance(asked, did.TurnAsked) and asked.actor in self._hidden:
            asked = turn_seen(asked, state.rules)
        if self._quiet_act:  # after which the same is asked again
            if isinstance(last, did.DeclarationsAsked):
                last = replace(last, actors=tuple(sorted(state.awaited)), also=False)
            if self._cut(replace(asked, request=self.request)) == last:
                return []
        self.request += 1
        self._asked = self._cut(replace(asked, request=self.request))
        return [self._asked]

    def _shown(self, event: Event) -> list[Event]:
        hidden, kind = self._hidden, type(event)
        if kind not in FIELDS or (kind in UNSEEN and event.who in hidden):  # type: ignore[attr-defined]
            return []
        match event:
            case did.Rolled(source="private"):
                return []  # a hidden side's hit points
            case did.Damaged():
                if event.who in hidden and self._is_slaying(event):
                    return [partial(event, ("hp", "kinds", "amount"))]  # the amount tells its hp
            case did.Joined(sheet=sheet) if sheet.side in self._unseen:
                hidden.add(sheet.id)
                return [Outlined(outline_of(self._state.combatants[sheet.id]), "joined")]
            case did.ZoneChanged() if event.zone < 0 and self._has_secrets:
                return []  # one that lay ready
            case did.Remembered() if self._has_secrets:
                return []  # a ruleset may remember anything of anyone
            case did.Restored() if self._has_secrets:
                event = self._with_orders_seen(replace(event, memory={}))
            case did.Joined() | did.OrdersChanged():
                event = self._with_orders_seen(without_meta(event))
            case did.Rewound():
                hidden.difference_update(event.gone)
                shaken = {side: by for side, by in event.shaken.items() if self._sees_shaken(side)}
                line, memory = (
                    self._openings[event.round],
                    {} if self._has_secrets else event.memory,
                )
                event = replace(event, line=line, shaken=shaken, memory=memory)
            case did.Fact() if hidden and event.kind not in self._promise.facts:
                return []
            case did.Lapsed(why="unaffected" | "trigger_limit") if event.who in hidden:
                return []  # an ability that does nothing is not seen
            case did.Shaken() if not self._sees_shaken(event.side):
                return []
            case did.Robbed() if hidden & {event.who, event.source}:
                return [partial(event), *self._items_moved(event)]
        return [self._cut(event)]

    def _cut(self, event: Event) -> Event:
        hidden, is_promised = self._hidden, self._promise.rolls
        return without(event, withheld(event, hidden, is_promised=is_promised) if hidden else ())

    def _is_slaying(self, blow: did.Damaged) -> bool:
        state = self._state
        if ability := state.rules.abilities.get(blow.ability):
            deeds = ability.does
        else:
            deeds = state.this_round.rulings.get(blow.source) or state.declaration(blow.source).does
        return bool(deeds) and any(deed.slay for deed in deeds)

    def _items_moved(self, theft: did.Robbed) -> Iterator[Event]:
        for name, more in (theft.who, -1), (theft.source, 1):
            if name not in self._hidden:
                count = self._state.combatants[name].items.count(theft.item)
                yield did.ItemsChanged(name, theft.item, count - more, count, theft.rule)

    def _sees_shaken(self, side: str) -> bool:
        """A side is shaken only in a fight that has abilities."""
        return side not in self._unseen and any(table == "abilities" for table, _ in self._known)

    def _learned(self, event: Event) -> list[Event]:
        state = self._state
        if isinstance(event, did.Joined):
            names: Iterable[str] = [event.sheet.id]
        else:
            names = (getattr(event, role, "") for role in ("who", "source"))
        borne = [
            entry
            for name in names
            if name in state.combatants
            for entry in borne_by(state.combatants[name], self._unseen)
        ]
        if isinstance(event, did.ZoneChanged):
            borne.append(("effects", event.effect))
        if not (new := with_all_they_name(state.rules, borne) - self._known):
            return []
        self._known |= new
        return [Learned(**only({table: state.start.rules.get(table, {}) for table in TABLES}, new))]


def _is_private_roll(event: Event) -> bool:
    return type(event) is did.Rolled and event.source == "private"


def is_open(state: State, act: Act, unseen: Collection[str]) -> bool:
    """Whether an act is shown to a player from whom these sides are hidden."""
    if act.add:
        return act.add.side not in unseen
    if any(getattr(act, kind) is not None for kind in ACTS_ON_FIGURES):
        everyone = state.combatants
        named = [everyone[act.target]] if act.target in everyone else ()
        targets = named or members(list(everyone.values()), act.target)
        return all(who.side not in unseen for who in targets)
    return any(getattr(act, kind) not in (None, False) for kind in OPEN_ACTS)


def sides_of_copy(lines: Sequence[bytes]) -> tuple[str, ...] | None:
    """The hidden sides whose figures a copy has, or None if these lines are of a whole log."""
    start = event_of(lines[0])
    assert isinstance(start, Start)
    if start.copy:
        return start.copy.sides
    last = next(event for event in map(event_of, reversed(lines)) if isinstance(event, Command))
    return () if last.binds else None


def copy_of(
    log: Iterable[tuple[bytes, Event]], sides: Collection[str], *, seedless: bool = False
) -> Iterator[bytes]:
    copier = None
    for line, event in log:
        if copier is None:
            assert isinstance(event, Start)
            copier = Copier(event, sides, seedless=seedless)
        yield from (copied for copied, _ in copier.take(line, event))
