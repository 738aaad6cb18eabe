"""The base of all that a log holds."""

from msgspec import Struct

Term = tuple[str, int, str]  # one part of a sum: what, how much, and by which rule


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A field at its default is left out of the log, so a default must never be changed."""
