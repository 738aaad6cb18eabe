"""The base of all that a log holds."""

from msgspec import Struct

Term = tuple[str, int, str]  # one part of a sum: what, how much, and by which rule


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Defaults are left out of its bytes, so a default never changes."""
