"""Rows read as monsters."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct

from affray.bestiary import stats
from affray.bestiary.phrases import attack_phrases, damage_phrases, split_damage
from affray.bestiary.routine import Routine, routine
from affray.bestiary.table import Row
from affray.bestiary.typed import plain
from affray.events.errors import BadInput, quoted
from affray.events.limits import MAX_HP, MAX_NAME, MAX_SIDES, MAX_SPEED, MAX_STAT

T = TypeVar("T")

_LABELS = {
    "ascending_ac": "Armor Class",
    "ac": "Armor Class",
    "descending_ac": "Armor Class",
    "hit_dice": "Hit Dice",
    "hp": "HP",
    "cr": "CR",
    "attack_bonus": "Attack Bonus",
    "attacks": "Attacks",
    "damage": "Damage",
    "speed": "Movement",
}
_USUAL_SPEED = 30  # C1
# For each field, cells that can always be read, in place of those that an override makes needless.
_STAND_INS = {
    "weapons": {"damage": "1d6", "attacks": ""},
    "ac": {"ascending_ac": "10"},
    "hp": {"hp": "1"},
    "cr": {"cr": "0"},
    "speed": {"speed": "30'"},
}
OVERRIDABLE = _STAND_INS.keys()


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

    def fields(self) -> dict[str, Any]:
        """The fields of a scenario's combatant."""
        return {
            "name": unstarred(self.name),
            "hp": self.hp,
            "ac": self.ac,
            "cr": self.cr,
            "speed": self.speed,
            "weapons": [{"name": self.weapon, "damage": self.damage, "natural": self.natural}],
        }


class Unreadable(Struct, frozen=True):
    name: str
    error: str
    place: str


def read_monsters(rows: list[Row]) -> list[Monster | Unreadable]:
    habits = _habits(rows)
    return [_read(row, habits) for row in rows]


def read_despite(rows: list[Row], index: int, overridden: Collection[str]) -> Monster | Unreadable:
    """A row, passing over as few as it must of the cells whose fields are overridden."""
    row, habits = rows[index], _habits(rows)
    stand_ins = [cells for field, cells in _STAND_INS.items() if field in overridden]
    for number in range(len(stand_ins) + 1):
        for some in combinations(stand_ins, number):
            cells = row.cells | {column: cell for one in some for column, cell in one.items()}
            if isinstance(read := _read(row._replace(cells=cells), habits), Monster):
                return read
    return read


class _Habits(NamedTuple):
    """What a lone cell cannot tell, but its column can."""

    ascending: bool  # a bare AC below 10 is poor armor, not good
    per_turn: bool  # in `60' (20')`, the second figure is the speed
    in_threes: bool  # moves of 6, 9 and 12 are not in feet


def _habits(rows: list[Row]) -> _Habits:
    def column(name: str, read: Callable[[str], T]) -> Iterator[T]:
        for row in rows:
            with suppress(BadInput):
                yield read(plain(row.cells.get(name, "")))

    bare = [armor.ac for armor in column("ac", stats.armor) if not armor.twofold]
    moves = list(column("speed", stats.movement))
    pairs = [move for move in moves if move.second]
    figures = {move.bare for move in moves if move.bare}
    # Feet come in fives, and inches and metres in threes or halves of three.
    threes = sum(figure * 2 % 3 == 0 and figure % 5 != 0 for figure in figures)
    thirds = sum(move.third is not None for move in pairs)
    return _Habits(
        sum(ac > stats.UNARMORED for ac in bare) >= sum(ac < stats.UNARMORED for ac in bare),
        thirds * 2 > len(pairs) and any(move.surely_per_turn for move in pairs),
        threes > max(1, sum(figure % 5 == 0 and figure % 3 != 0 for figure in figures)),
    )


def _read(row: Row, habits: _Habits) -> Monster | Unreadable:
    name = " ".join(row.cells.get("name", "").split())
    try:
        if row.fault:
            raise BadInput(row.fault)
        if not unstarred(name):
            raise BadInput("it has no name; add one")
        if len(name) > MAX_NAME:
            raise BadInput(f"its name is longer than {MAX_NAME} characters")
        return _Reading(row, habits).monster(name)
    except BadInput as error:
        return Unreadable(name[:MAX_NAME], error.problem, row.place)


class _Reading:
    """One row being read, with the notes made on the way."""

    def __init__(self, row: Row, habits: _Habits) -> None:
        self.row = row
        self.habits = habits
        self.notes: list[str] = []
        self.left_out: list[str] = []

    def monster(self, name: str) -> Monster:
        if not any(cell.strip() for column, cell in self.row.cells.items() if column != "name"):
            raise BadInput("it has a name and no stats")
        armor = self.armor()
        cr, hp = self.strength()
        attack = self.attack()
        speed = self.speed(per_turn=armor.twofold)
        cap = attack.damage if isinstance(attack.damage, int) else 0
        for label, value, low, high in (
            ("AC", armor.ac, -MAX_STAT, MAX_STAT),
            ("CR", cr, 0, MAX_STAT),
            ("hit points", hp, 1, MAX_HP),
            ("damage", cap, 0, MAX_SIDES),
            ("speed", speed, 0, MAX_SPEED),
        ):
            if not low <= value <= high:
                raise BadInput(f"its {label} must be from {low:,} to {high:,}, not {quoted(value)}")
        return Monster(
            name=name,
            ac=armor.ac,
            cr=cr,
            hp=hp,
            damage=attack.damage,
            speed=speed,
            weapon=attack.name,
            natural=attack.natural,
            left_out=(*attack.left_out, *self.left_out),
            notes=tuple(self.notes),
            place=self.row.place,
        )

    @contextmanager
    def cell(self, column: str) -> Iterator[str]:
        """The cell's plain text. An error raised meanwhile is told as that cell's."""
        written = self.row.cells.get(column, "")
        try:
            yield plain(written)
        except BadInput as error:
            raise BadInput(
                f"{_LABELS[column]} {quoted(written.strip())} {error.problem}"
            ) from error

    def read(self, column: str, reader: Callable[[str], T]) -> T | None:
        with self.cell(column) as text:
            return reader(text) if text else None

    def leave_out(self, label: str, remark: str) -> None:
        if remark:
            self.left_out.append(f"{label} {remark}")

    def armor(self) -> stats.Armor:
        armor = (
            self.read("ascending_ac", stats.armor)
            or self.read("ac", self.either_armor)
            or self.read("descending_ac", stats.descending_armor)
        )
        if not armor:
            raise BadInput("it has no Armor Class; add one")
        self.leave_out("AC", armor.remark)
        return armor

    def either_armor(self, text: str) -> stats.Armor:
        armor = stats.armor(text)
        if armor.ac < stats.UNARMORED and not armor.twofold:
            if not self.habits.ascending:
                raise BadInput(
                    "may be descending; write it like 6 [13], "
                    "or name the column Descending AC or Ascending AC"
                )
            self.notes.append(f"AC {armor.ac} is taken as ascending, like the others")
        return armor

    def strength(self) -> tuple[int, int]:
        cr = self.read("cr", stats.rating)
        hp = self.read("hp", stats.hit_points)
        if (cr is None or hp is None) and (dice := self.read("hit_dice", stats.hit_dice)):
            self.leave_out("Hit Dice", dice.remark)
            return dice.cr if cr is None else cr, dice.hp if hp is None else hp
        if hp is None:
            raise BadInput("it has no Hit Dice or hit points; add either")
        if cr is None:
            cr = self.read("attack_bonus", stats.rating)
            self.notes.append("no Hit Dice, so CR " + ("is the attack bonus" if cr else "0"))
        return cr or 0, hp

    def attack(self) -> Routine:
        damages = self.read("damage", damage_phrases) or []
        source = "damage" if damages else "attacks"
        with self.cell("attacks") as text:
            # Under "Attack", a signed figure is a bonus and says nothing of how many.
            text = re.sub(r"^[+-] ?\d+$", "", text)
            if not damages:
                text, damage = split_damage(text)
                damages = damage_phrases(damage)
            attacks = attack_phrases(text, with_damage=not damages)
        if not attacks and not damages:
            raise BadInput("it has no damage; add some, like 1d6")
        with self.cell(source):
            found = routine(attacks, damages)
        counted = any(phrase.count for choice in attacks + damages for phrase in choice)
        if not counted and len(damages) > 1 and isinstance(found.damage, int):
            self.notes.append("no number of attacks, so each damage counts as written")
        return found

    def speed(self, per_turn: bool) -> int:
        move = self.read("speed", partial(stats.movement, in_threes=self.habits.in_threes))
        if move is None:
            self.notes.append(f"no movement, so speed {_USUAL_SPEED}")
            return _USUAL_SPEED
        self.leave_out("movement", move.other_ways)
        if move.note:
            self.notes.append(move.note)
        if move.third and (per_turn or self.habits.per_turn or move.surely_per_turn):
            self.notes.append(f"{move.feet}' is taken as a turn's move, {move.third}' as a round's")
            return move.third
        return move.feet


def unstarred(name: str) -> str:
    """Books star the name of a monster that needs special weapons."""
    return name.replace("*", "").strip()
