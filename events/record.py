"""The base of all that a log holds."""

from msgspec import Struct


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Defaults are left out of its bytes, so a default never changes."""
