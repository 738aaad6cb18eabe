"""`--rounds`, which every command reads alike."""

import re

from affray.events.errors import BadInput, quoted

_RANGE = re.compile(r"([0-9]{1,9})?\s*(?:(-|–|\.\.|:|to)\s*([0-9]{1,9})?)?")


def read_rounds(text: str | None) -> tuple[int, int | None]:
    """The first and the last of 3, 3-5, 3- or -5. With no last, they run to the fight's end."""
    if text is None:
        return 1, None
    found = _RANGE.fullmatch(text.strip())
    if not found or not (found[1] or found[3]):
        raise BadInput(f"{quoted(text)} is not a round or a range such as 3-5", "--rounds")
    first = int(found[1] or 1)
    last = int(found[3]) if found[3] else None if found[2] else first
    if last is not None and first > last:
        raise BadInput(f"round {first} comes after round {last}; swap them", "--rounds")
    return first, last
