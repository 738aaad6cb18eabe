"""What a host keeps beside a fight's log, in the private note of each entry."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct

from affray.events.commands import Act
from affray.hosting.answers import Accepted
from affray.hosting.corrections import Again
from affray.hosting.seating import Seating


class Settings(Struct, frozen=True, omit_defaults=True):
    """What was chosen at creation, and what the GM and the operator have changed since.

    While the clock is paused, the request `paused_at` has `time_left` milliseconds.
    """

    secret: bytes | None = None
    time_limit: int | None = None
    created: int | None = None
    labels: dict[str, str] = {}
    auto_finalize: bool = False
    final: bool = False
    auto_reveal: bool = False
    revealed: bool = False
    abandon_after: int | None = None
    paused: bool = False
    paused_at: int = 0
    time_left: int | None = None
    again: tuple[Again, ...] = ()  # since a face was corrected
    joining: tuple[Act, ...] = ()  # the rest of a group, while hit points wait for salts

    def __repr__(self) -> str:
        return "<Settings>"


class Answer(Struct, frozen=True, array_like=True):
    """What a command with an id was told. `digest` tells a retry from another command."""

    sender: str
    id: str
    digest: bytes
    accepted: Accepted


class Note(Struct, frozen=True, omit_defaults=True):
    """The first has settings and seating, and a later one whatever has changed.

    `attended` is the last round in which a seat or the GM gave a command. The entry's deadline
    counts the time `since`. A random `stamp` tells the entry from every other.
    """

    settings: Settings | None = msgspec.field(default=None, name="terms")
    seating: Seating | None = None
    answers: Sequence[Answer] = ()
    attended: int | None = None
    since: int | None = None
    stamp: bytes = b""


decode_note = msgspec.json.Decoder(Note).decode


def merged(notes: Iterable[Note]) -> Note:
    """One note that says what these say."""
    settings = seating = attended = since = None
    answers: list[Answer] = []
    for note in notes:
        settings, seating = note.settings or settings, note.seating or seating
        attended = attended if note.attended is None else note.attended
        answers += note.answers
        since = note.since
    return Note(settings, seating, answers, attended, since)
