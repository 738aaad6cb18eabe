"""A monster as it was read, and the fields of a combatant that it gives."""

from collections.abc import Collection
from itertools import chain
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray.bestiary.powers import is_among
from affray.engine.telling.words import plain
from affray.events.errors import BadInput


class Monster(Struct, frozen=True):
    """A row as it fights. `left_out` is what it says beyond that, and `notes` what was assumed."""

    name: str
    ac: int
    cr: int
    hp: int
    damage: int | str
    speed: int
    weapon: str
    natural: bool
    left_out: tuple[str, ...]
    notes: tuple[str, ...]
    place: str
    morale: int | None = None
    saves: dict[str, int] | None = None
    range: int | None = None
    routine: tuple[int | str, ...] = ()
    abilities: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    blow_abilities: tuple[tuple[str, ...], ...] = ()  # of each blow, where they differ
    hit_dice: str = ""
    attack_bonus: int | None = None

    def powers(self) -> list[str]:
        """Its abilities, with those of single blows."""
        return list(dict.fromkeys(chain(self.abilities, *self.blow_abilities)))

    def with_only(self, known: Collection[str], *, is_armed: bool = False) -> "Monster":
        """Without the abilities that a fight's pack lacks. `is_armed` if it is given a weapon."""
        lacking = [name for name in self.powers() if name not in known]
        by_blow = tuple(tuple(name for name in one if name in known) for one in self.blow_abilities)
        kept = replace(
            self,
            abilities=tuple(name for name in self.abilities if name in known),
            blow_abilities=by_blow if any(by_blow) and not is_armed else (),
        )
        if lacking and not (self.damage or is_armed):
            raise BadInput(
                f"its blows only carry {plain(lacking[0])}, which these rules lack; give `weapons`"
            )
        lost = [name for name in self.powers() if name not in kept.powers()]
        notes = (note for note in self.notes if note not in map(assumed, lost))
        left_out = dict.fromkeys([*map(plain, lost), *self.left_out])
        return replace(kept, left_out=tuple(left_out), notes=tuple(notes))

    def omissions(self) -> list[str]:
        """What is `left_out`, but for the block's words for powers that it was given."""
        return [one for one in self.left_out if not is_among(one, (*self.powers(), *self.tags))]

    def caveats(self) -> list[str]:
        """For the GM, before it fights: a line of what is assumed, and one of what is left out."""
        guesses = [note for note in self.notes if "assumed" in note]
        lost = self.omissions()
        lines = "; ".join(guesses), lost and f"left out: {'; '.join(lost)}"
        return [f"{unstarred(self.name)}: {line}" for line in lines if line]

    def fields(self, *, full: bool = True) -> dict[str, Any]:
        """The fields of a scenario's combatant. Without `full`, only those that need no pack."""
        weapon: dict[str, Any] = {
            "name": self.weapon,
            "damage": self.damage,
            "natural": self.natural,
        }
        if self.range:
            weapon["range"] = self.range
        fields = {
            "name": unstarred(self.name),
            "hp": self.hp,
            "ac": self.ac,
            "cr": self.cr,
            "speed": self.speed,
            "weapons": [weapon],
        }
        if not full:
            return fields
        if self.routine:
            weapon["damage"] = list(self.routine) if len(self.routine) > 1 else self.routine[0]
        for number, names in enumerate(self.blow_abilities, 1):
            for name in names:
                weapon.setdefault("blows", {}).setdefault(name, []).append(number)
                weapon["abilities"] = list(weapon["blows"])
        if self.attack_bonus is not None:
            fields["attack_bonus"] = self.attack_bonus
        more = {
            "hit_dice": self.hit_dice,
            "morale": self.morale,
            "saves": dict(self.saves or {}),
            "tags": list(self.tags),
            "abilities": list(self.abilities),
        }
        return fields | {key: value for key, value in more.items() if value}


class Unreadable(Struct, frozen=True):
    name: str
    error: str
    place: str


def assumed(ability: str) -> str:
    """The note for a power that was given the figures of one of the pack's abilities."""
    return f"the ability {plain(ability)} is assumed"


def unstarred(name: str) -> str:
    """Books star the name of a monster that needs special weapons."""
    return name.replace("*", "").strip()
