"""Which of an event's fields a player's copy may have, and whose figures they are."""

from typing import NamedTuple


class Fields(NamedTuple):
    """`figures` maps a field to those that name the combatants whose figures it is made of."""

    public: tuple[str, ...]
    figures: dict[str, tuple[str, ...]]


def disclosed(public: str, **figures: str) -> Fields:
    """Each keyword names the owners of some fields, as in `who_against="margin"`."""
    owners = {
        name: tuple(roles.split("_")) for roles, names in figures.items() for name in names.split()
    }
    return Fields(tuple(public.split()), owners)
