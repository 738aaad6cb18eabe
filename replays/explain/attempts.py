"""Rolls, facts and choices in runs, so that any ruleset's blow can be traced without its help.

An attempt is what passes between two combatants from a first roll up to a blow: to hit, to defend,
for damage. The log does not mark them, so they are told apart by who rolls, and for what.
"""

from msgspec import Struct

from affray.engine.telling.ledger import Entry
from affray.events.consequences import Fact, Rolled


class _Attempt(Struct, eq=False):
    who: str
    against: str
    first: Entry
    last: Entry
    words: list[str] = []  # the purposes and kinds in it
    figures: set[object] = set()  # any of which may be the blow's amount
    has_missed: bool = False
    has_landed: bool = False


class Attempts:
    """One round's."""

    def __init__(self) -> None:
        self._by_pair: dict[tuple[str, str], list[_Attempt]] = {}
        self._latest: _Attempt | None = None

    def previous(self, who: str, word: str, against: str, is_roll: bool) -> Entry | None:
        """The step that such a one would follow."""
        attempt = self._continued(who, word, against, is_roll)
        return attempt.last if attempt else None

    def add(self, entry: Entry, who: str, word: str, against: str) -> None:
        event = entry.event
        if not (attempt := self._continued(who, word, against, isinstance(event, Rolled))):
            attempt = _Attempt(who, "" if against == who else against, entry, entry)
            # A failed save goes on to what it did not stop.
            attempt.has_missed = getattr(event, "success", None) is False and word != "save"
            self._by_pair.setdefault((who, attempt.against), []).append(attempt)
        attempt.last, self._latest = entry, attempt
        attempt.words.append(word)
        if isinstance(event, Rolled) and event.success is None:
            attempt.figures.add(max(event.total, 1))
        elif isinstance(event, Fact):
            attempt.figures.update(event.values.values())

    def _continued(self, who: str, word: str, against: str, is_roll: bool) -> _Attempt | None:
        attempt = self._latest
        if not attempt or against in ("", who) or {who, against} != {attempt.who, attempt.against}:
            # One's own attempt goes on even if others have rolled since.
            own = self._by_pair.get((who, against)) if against not in ("", who) else None
            attempt = own[-1] if own else None
        if not attempt or attempt.has_landed or word == attempt.words[0]:
            return None
        return None if attempt.has_missed and is_roll else attempt

    def behind(
        self, source: str, victim: str, rule: str, amount: int | None = None, lands: bool = True
    ) -> list[Entry]:
        """The last steps of those that came to a blow. Once it `lands`, they come to no other."""
        found = [] if (main := self._between(source, victim, amount)) is None else [main]
        for who in {source, victim}:
            found += [
                alone
                for alone in self._by_pair.get((who, ""), ())
                if not alone.has_landed
                and (
                    alone is self._latest
                    or (main.first.line < alone.first.line if main else _rule_of(alone) == rule)
                )
            ]
        for attempt in found if lands else ():
            attempt.has_landed = True
        return [attempt.last for attempt in found]

    def _between(self, source: str, victim: str, amount: int | None) -> _Attempt | None:
        if source in ("", victim):
            return None
        own = self._by_pair.get((source, victim), [])
        waiting = [one for one in own if not (one.has_landed or one.has_missed)]
        # Several wait where blows land together.
        if fitting := [one for one in waiting if amount in one.figures]:
            return fitting[0]
        if waiting:
            return waiting[-1]
        if self._latest and {source, victim} == {self._latest.who, self._latest.against}:
            return self._latest
        return own[-1] if own and amount is None else None


def _rule_of(attempt: _Attempt) -> str:
    return str(getattr(attempt.last.event, "rule", ""))
