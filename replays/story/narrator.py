"""A round's events as a story: one beat for each thing that a table would say aloud.

It leaves out the bookkeeping, tells a roll with what it came to, and joins what belongs together:
a walker's steps, the blows that land at once, and a crowd that does one thing. Unless every line is
asked for, all that came to nothing is one beat, and so are the plans that are as they were before.
"""

from collections.abc import Container, Hashable
from typing import NamedTuple

from affray.engine.hiding.standins import filled
from affray.engine.kit.options import NONE
from affray.engine.round.actions import action_of
from affray.engine.telling.words import die_name, listed, worked
from affray.events import commands as asks
from affray.events import consequences as did
from affray.events.codec import encode
from affray.events.commands import Event
from affray.events.text import inert
from affray.replays.story import abilities, changes
from affray.replays.story.abridging import Abridger, missed, repeated
from affray.replays.story.commands import is_late
from affray.replays.story.sentences import TOLD, Tone, said
from affray.replays.story.words import Wording, owners


class Beat(NamedTuple):
    """`line` is that of the first event in it."""

    line: int
    text: str
    tone: Tone = "plain"


_TONES = {kind: told.tone for kind, told in TOLD.items() if told.tone}
_HEARD = {*_TONES, did.PhaseChanged, did.ChoiceAsked, did.TurnAsked, asks.Seal}
_CROWD = 3  # so many who do the same are told as one
_DOINGS = (asks.Declare, did.Moved, did.StatusChanged)

Lines = list[tuple[int, Event]]


class Narrator:
    """Give it each event with `hear`, and `take` the beats at least once a round."""

    def __init__(self, name: Wording, *, every_line: bool = False) -> None:
        self._name = name
        self._abridger = None if every_line else Abridger(name)
        self._told: dict[int, Event | Beat] = {}  # by line, in the order of telling
        self._plans: dict[str, tuple[int, Event]] = {}
        self._walks: dict[str, tuple[int, did.Moved]] = {}
        self._rolls: dict[tuple[str, str, str], list[tuple[int, did.Rolled]]] = {}
        self._shaken: dict[int, Event] = {}  # held back until something comes of it
        self._asked: did.ChoiceAsked | None = None
        self._turn = ""  # who is to declare in mid-round
        self._held: tuple[str, int] | None = None  # who last held on its turn, and at which line
        self._halted: set[str] = set()  # whose walk was told to have been stopped
        self._short: dict[int, did.Lapsed] = {}  # by the line of a walk that fell short, why

    def open_plans(self) -> None:
        """Tell the declarations, which are held back until contest."""
        self._told.update(sorted(self._plans.values(), key=lambda plan: plan[0]))
        self._plans = {}

    def hear(self, line: int, event: Event) -> None:
        if type(event) in owners():
            self._hear_own(line, event)
        elif isinstance(event, did.Partial):
            if (kind := type(filled(event))) is not did.ChoiceAsked:
                self._told[line] = Beat(line, said(event, self._name), _TONES.get(kind, "plain"))
        elif type(event) in _HEARD and not _is_bookkeeping(event):
            self._hear_common(line, event)
        if self._abridger:
            self._abridger.hear(line, event)

    def _hear_own(self, line: int, event: Event) -> None:
        """A ruleset may tell its own event together with the rolls behind it."""
        teller = self._name.teller_for(event)
        beats = teller.beats(line, event, lambda *key: self._rolls.pop(key, []), self._name)
        if not beats:
            tone: Tone = "quiet" if isinstance(event, teller.asides) else "plain"
            self._told[line] = Beat(line, said(event, self._name), tone)
        for at, text in beats.items():
            if text:
                self._told[at] = Beat(at, inert(text))
            else:
                self._told.pop(at, None)

    def _hear_common(self, line: int, event: Event) -> None:
        if self._shaken and not isinstance(event, asks.Choose):
            if getattr(event, "ability", ""):
                self._told.update(self._shaken)
            self._shaken = {}
        match event:
            case did.TurnAsked():
                self._turn = event.actor
                self._walks.pop(event.actor, None)
                self._halted.discard(event.actor)
            case asks.Declare() if event.actor == self._turn:
                self._hear_turn(line, event)
            case asks.Declare() | asks.Forfeit():
                self._plans[event.actor] = line, event
            case did.PhaseChanged(phase="contest"):
                self.open_plans()
            case did.PhaseChanged():
                self._plans, self._turn = {}, ""
            case asks.Seal():
                self._plans.pop(event.actor, None)
            case did.ChoiceAsked():
                self._asked = event
            case asks.Choose() if self._asked and self._asked.ability:
                text = inert(abilities.decided(event, self._asked, self._name))
                self._told[line] = Beat(line, text, "quiet" if event.answer == NONE else "plain")
            case did.Shaken():
                self._shaken = {line: event}
            case did.ConditionGained() if rolls := self._rolls.get(_duration_of(event)):
                at, roll = rolls.pop(0)  # all in a step are rolled, and then land in that order
                del self._told[at]
                dice = f"({die_name(roll.dice)}: {worked(roll, self._name)})."
                self._told[line] = Beat(
                    line, f"{said(event, self._name)[:-1]} {inert(dice)}", "effect"
                )
            case did.Rolled():
                key = event.who, did.labelled(event.purpose, event.ability), event.against
                self._rolls.setdefault(key, []).append((line, event))
                self._told[line] = event
            case did.Moved(gait="walk"):
                if event.who in self._walks:
                    line, earlier = self._walks[event.who]
                    event = changes.joined_steps(earlier, event)
                self._walks[event.who] = line, event
                self._told[line] = event
            case did.Lapsed(what="walk") | did.Lapsed(what="attack", why="too_far"):
                self._fall_short(line, event)
            case _:
                self._told[line] = event

    def _hear_turn(self, line: int, declare: asks.Declare) -> None:
        """Of one who is asked twice running, a first answer of nothing is not told."""
        if self._held == (declare.actor, next(reversed(self._told), None)):
            self._told.popitem()
        self._held = (declare.actor, line) if action_of(declare.declaration) == "hold" else None
        self._told[line] = Beat(line, said(declare, self._name), "plan")

    def _fall_short(self, line: int, lapse: did.Lapsed) -> None:
        """Told with the walk, if that was stopped or has only just been told."""
        at, walk = self._walks.get(lapse.who, (0, None))
        if lapse.who in self._halted:
            return
        if lapse.what == "walk":
            self._halted.add(lapse.who)
        if walk and (lapse.what == "walk" or at == line - 1):
            self._told[at] = Beat(at, inert(changes.fell_short(walk, lapse, self._name)))
            self._short[at] = lapse
        else:
            self._told[line] = lapse

    def _fold_repeats(self, abridger: Abridger) -> None:
        repeats = {at: who for at, who in abridger.repeats.items() if at in self._told}
        abridger.repeats = {  # those that are held back until contest
            at: abridger.repeats[at] for at, _ in self._plans.values() if at in abridger.repeats
        }
        if len(repeats) >= _CROWD:
            self._fold(repeats.keys(), repeated(repeats.values(), self._name), "plan")

    def _fold_failures(self, abridger: Abridger) -> None:
        """Misses and short walks go with the lapses only where there is a crowd of them."""
        misses, abridger.misses = abridger.misses, []
        misses = misses if len(misses) >= _CROWD else []
        short = {at: one for at, one in self._short.items() if changes.is_fruitless(one)}
        short = short if len(short) >= _CROWD else {}
        lapses = {
            line: one
            for line, item in self._told.items()
            if isinstance(one := short.get(line, item), did.Lapsed) and changes.is_fruitless(one)
        }
        texts = [missed(misses, self._name)] if misses else []
        if lapses:
            folded = [(one, line in short) for line, one in lapses.items()]
            texts.append(changes.came_to_nothing(folded, self._name))
        if misses or len(lapses) > 1:
            lines = {*lapses, *(line for miss in misses for line in miss.lines)}
            self._fold(lines, " ".join(texts), "quiet")

    def _fold(self, lines: Container[int], text: str, tone: Tone) -> None:
        """Tell these lines as one, in the last one's place."""
        *earlier, last = (line for line in self._told if line in lines)
        for line in earlier:
            del self._told[line]
        self._told[last] = Beat(last, inert(text), tone)

    def take(self) -> list[Beat]:
        if self._abridger:
            self._fold_repeats(self._abridger)
            self._fold_failures(self._abridger)
        told, self._told, self._walks, self._rolls = self._told, {}, {}, {}
        self._halted, self._short = set(), {}
        beats: list[Beat] = []
        alike: dict[Hashable, Lines] = {}  # within a run of events of one type
        kind = None
        for line, item in told.items():
            if type(item) is not kind:
                beats += self._joined(alike)
                alike, kind = {}, type(item)
            if isinstance(item, Beat):
                beats.append(item)
            else:
                alike.setdefault(_likeness(item) or line, []).append((line, item))
        return beats + self._joined(alike)

    def _joined(self, alike: dict[Hashable, Lines]) -> list[Beat]:
        name, beats = self._name, []
        for (line, first), *others in alike.values():
            tone = _tone(first)
            if isinstance(first, did.Damaged):
                hurts = [first, *(e for _, e in others if isinstance(e, did.Damaged))]
                beats.append(Beat(line, inert(changes.damaged(hurts, name)), tone))
            elif isinstance(first, did.Lapsed) and first.why == "unaffected":
                lapses = [first, *(e for _, e in others if isinstance(e, did.Lapsed))]
                beats.append(Beat(line, inert(changes.unaffected(lapses, name)), tone))
            elif len(others) + 1 >= _CROWD:
                rest = listed(
                    name(getattr(e, "who", "") or getattr(e, "actor", "")) for _, e in others
                )
                too = "So do" if isinstance(first, _DOINGS) else "Likewise for"
                beats.append(Beat(line, f"{said(first, name)} {too} {inert(rest)}.", tone))
            else:
                beats += [Beat(at, said(e, name), tone) for at, e in [(line, first), *others]]
        return sorted(beats)


def _is_bookkeeping(event: Event) -> bool:
    match event:
        case did.ConditionLost(why="not_standing" | "gm") | did.Lapsed(what="turn"):
            return True  # the fall or the act has been told
        case did.Outlined():
            return event.why == "weapon" or (event.why, event.outline.health) == ("health", "down")
        case did.GroundChanged(who=""):
            return True  # the GM's act has been told
        case did.ItemsChanged(rule="C2"):
            return event.count > 0  # only the last arrow is news
        case did.Used(left=None):
            return event.when != "used"  # whatever comes of a trigger names it
    return False


def _duration_of(gained: did.ConditionGained) -> tuple[str, str, str]:
    """The key of the roll for how long it lasts."""
    return gained.source, did.labelled("duration", gained.ability), gained.who


def _tone(event: Event) -> Tone:
    is_drain = isinstance(event, did.StatSet) and event.rule != "C12"
    return "effect" if is_drain else _TONES[type(event)]


def _likeness(event: Event) -> Hashable:
    """What the events that can be told as one have in common."""
    match event:
        case asks.Declare():
            return encode(event.declaration), is_late(event)  # encoded, or true would equal 1
        case did.Damaged():
            return (event.who,)
        case did.Moved(gait="walk"):
            return event.other, event.steps, event.to
        case did.Lapsed(why="unaffected"):
            return event.why, event.who, event.ability
        case did.ConditionGained() if event.ability:
            return event.effect, event.first, event.last, event.source, event.ability
        case did.ConditionLost(why="expired"):
            return (event.effect,)
        case did.Skipped(rule="C7") | did.Compelled():
            return (event.why,)
        case did.StatusChanged(status="down" | "fled"):
            return event.status, event.rule, event.rises
    return None
