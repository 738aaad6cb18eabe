"""One row read as a monster, or as the reason why it cannot fight."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, combinations
from typing import TypeVar

from affray.bestiary import defences, stats
from affray.bestiary.cells import normalized
from affray.bestiary.monsters import Monster, Unreadable, assumed, unstarred
from affray.bestiary.omissions import unread
from affray.bestiary.phrases import attack_phrases, damage_phrases, split_damage
from affray.bestiary.powers import powers
from affray.bestiary.routine import HARMLESS, Routine, routine
from affray.bestiary.rows import Row
from affray.bestiary.sizes import first_size
from affray.bestiary.style import Habits, may_be_inches, round_of_a_turn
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
    "thac0": "THAC0",
    "damage": "Damage",
    "speed": "Movement",
}
_USUAL_SPEED = 30  # C1
_SIGNED = r"[+-] ?\d+"
# By overridden field: readable cells to use in place of the row's own.
_STAND_INS = {
    "weapons": {"damage": "1d6", "attacks": ""},
    "ac": {"ascending_ac": "10"},
    "hp": {"hp": "1"},
    "cr": {"cr": "0", "attack_bonus": "0"},
    "attack_bonus": {"attack_bonus": "0"},
    "speed": {"speed": "30'"},
}
OVERRIDABLE = _STAND_INS.keys()


def read_overridden(row: Row, habits: Habits, overridden: Collection[str]) -> Monster | Unreadable:
    """Read a row with as few as possible of its `overridden` cells replaced by stand-ins."""
    stand_ins = [cells for field, cells in _STAND_INS.items() if field in overridden]
    for number in range(len(stand_ins) + 1):
        for some in combinations(stand_ins, number):
            cells = {column: cell for one in some for column, cell in one.items()}
            if isinstance(read := read_monster(row, habits, cells), Monster):
                return read
    return read


def read_monster(
    row: Row, habits: Habits, stand_ins: dict[str, str] | None = None
) -> Monster | Unreadable:
    name = " ".join(row.cells.get("name", "").split())
    try:
        if row.fault:
            raise BadInput(row.fault)
        if not unstarred(name):
            raise BadInput("it has no name; add one")
        if len(name) > MAX_NAME:
            raise BadInput(f"its name is longer than {MAX_NAME} characters")
        return _Reading(row, habits, stand_ins or {}).monster(name)
    except BadInput as error:
        return Unreadable(name[:MAX_NAME], error.problem, row.place)


class _Reading:
    """One row being read, with the notes made on the way."""

    def __init__(self, row: Row, habits: Habits, stand_ins: dict[str, str]) -> None:
        self.row = row
        self.first_size = first_size(row)
        self.cells = row.cells | {"thac0": row.extra("thac0")} | self.first_size | stand_ins
        self.habits = habits
        self.old = habits.is_old(row)
        self.notes: list[str] = []
        self.left_out: list[str] = []

    def monster(self, name: str) -> Monster:
        if not any(cell.strip() for column, cell in self.cells.items() if column != "name"):
            raise BadInput("it has a name and no stats")
        if self.first_size:
            self.leave_out(
                "the sizes after the first in Hit Dice", normalized(self.row.cells["hit_dice"])
            )
        armor = self.armor()
        dice = self.strength()
        attack = self.attack()
        cr, hp, bonus = dice.cr, dice.hp, self.attack_bonus(dice, attack)
        speed = self.speed(armor.gave_descending)
        cap = attack.damage if isinstance(attack.damage, int) else 0
        for label, value, low, high in (
            ("AC", armor.ac, -MAX_STAT, MAX_STAT),
            ("CR", cr, 0, MAX_STAT),
            ("attack bonus", bonus or 0, -MAX_STAT, MAX_STAT),
            ("hit points", hp, 1, MAX_HP),
            ("damage", cap, 0, MAX_SIDES),
            ("speed", speed, 0, MAX_SPEED),
        ):
            if not low <= value <= high:
                raise BadInput(f"its {label} must be from {low:,} to {high:,}, not {quoted(value)}")
        morale, saves = self.morale(), self.saves(cr, armor.gave_descending)
        if attack.range:
            self.notes.append(f"it shoots, with a range of {attack.range}'")
        found = powers(self.row, attack.hits, self.habits.shared_prose)
        if not (attack.damage or any(found.by_blow) or attack is HARMLESS):
            raise BadInput("its attacks do no damage, and no ability fits their power; add dice")
        # What every blow carries is the monster's own, and goes with any weapon that it is given.
        common = [name for name in found.by_blow[0] if all(name in one for one in found.by_blow)]
        by_blow = tuple(tuple(name for name in one if name not in common) for one in found.by_blow)
        abilities = (*common, *found.abilities)
        every = dict.fromkeys(chain(abilities, *by_blow))
        self.notes += map(assumed, every)
        return Monster(
            name=name,
            ac=armor.ac,
            cr=cr,
            hp=hp,
            damage=attack.damage,
            speed=speed,
            weapon=attack.name,
            natural=attack.natural,
            left_out=(*attack.left_out, *self.left_out, *unread(self.row)),
            notes=tuple(self.notes),
            place=self.row.place,
            morale=morale,
            saves=saves,
            range=attack.range or None,
            routine=attack.each,
            abilities=abilities,
            blow_abilities=by_blow if any(by_blow) else (),
            tags=found.tags,
            hit_dice=dice.written,
            attack_bonus=bonus,
        )

    @contextmanager
    def cell(self, column: str) -> Iterator[str]:
        """The cell's plain text. An error raised meanwhile is told as that cell's."""
        written = self.cells.get(column, "")
        try:
            yield normalized(written)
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
        if armor.gave_descending or armor.ac > stats.UNARMORED:
            return armor
        if self.old:
            descending = stats.descending_armor(text)
            self.notes.append(f"AC {armor.ac} is taken as descending, which is {descending.ac}")
            return descending
        if armor.ac < stats.UNARMORED and self.habits.style != "new":
            if not self.habits.ascending:
                raise BadInput(
                    "may be descending; give the style as old (it descends) or new, "
                    "write it like 6 [13], or name the column Descending AC or Ascending AC"
                )
            self.notes.append(f"AC {armor.ac} is taken as ascending, like the others")
        return armor

    def strength(self) -> stats.HitDice:
        cr = self.read("cr", stats.rating)
        hp = self.read("hp", stats.hit_points)
        if others := re.search(r", \d+(?:, \d+)*", self.cells.get("hp", "").partition("(")[0]):
            self.leave_out("hit points", others[0].strip(", "))
        if (cr is None or hp is None) and (dice := self.read("hit_dice", stats.hit_dice)):
            self.leave_out("Hit Dice", dice.remark)
            return dice._replace(cr=dice.cr if cr is None else cr, hp=dice.hp if hp is None else hp)
        if hp is None:
            raise BadInput("it has no Hit Dice or hit points; add either")
        if cr is None:
            cr = max(self.read("attack_bonus", stats.attack_bonus) or 0, 0)
            self.notes.append("no Hit Dice, so CR " + ("is the attack bonus" if cr else "0"))
        return stats.HitDice(cr, hp)

    def attack_bonus(self, dice: stats.HitDice, attack: Routine) -> int | None:
        """What the block adds to its attack rolls, if it says."""
        if (given := self.read("attack_bonus", stats.attack_bonus)) is not None:
            return given
        if re.search(r"\d", thac0 := self.cells["thac0"]):
            return self.read("thac0", stats.thac0)
        if re.fullmatch(_SIGNED, normalized(self.cells.get("attacks", ""))):
            return self.read("attacks", stats.attack_bonus)
        # Newer games write `bite +3 (1d6)`. In an old block that is a magic weapon's plus.
        found = [re.match(rf"[^(]*[a-z] ({_SIGNED})\b", hit.said[0]) for hit in attack.hits]
        if all(found) and (not self.old or "melee" in attack.hits[0].said[0]):
            bonus, *others = (stats.attack_bonus(one[1]) for one in found if one)
            if set(others) - {bonus}:
                self.notes.append(f"its first attack's {bonus:+} is assumed for the others too")
            return bonus
        if not re.fullmatch(r"(?:by|as) (?:hd|hit dice)", thac0.lower()):
            self.leave_out("THAC0", thac0[:MAX_NAME])
        if (
            dice.attack_bonus is None
            and dice.written
            and (thac0 or (self.old and self.habits.gives_thac0))
        ):
            self.notes.append("its THAC0 is assumed to be that of its Hit Dice in B/X")
            return stats.bonus_in_bx(dice)
        return dice.attack_bonus

    def attack(self) -> Routine:
        written = self.read("attacks", str) or ""
        if re.fullmatch(r"none|no attacks?|0", self.read("damage", str) or written):
            self.leave_out("attacks", written * (written not in ("none", "no attack")))
            return HARMLESS
        damages = self.read("damage", damage_phrases) or []
        source = "damage" if damages else "attacks"
        with self.cell("attacks") as text:
            # Under "Attack", a signed figure is a bonus and says nothing of how many.
            text = re.sub(f"^{_SIGNED}$", "", text)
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

    def speed(self, descending: bool) -> int:
        move = self.read("speed", partial(stats.movement, in_threes=self.habits.in_threes))
        if move and self.old and may_be_inches(move):
            move = self.read("speed", partial(stats.movement, in_threes=True))
        if move is None:
            self.notes.append(f"no movement, so speed {_USUAL_SPEED}")
            return _USUAL_SPEED
        self.leave_out("movement", move.other_ways)
        if move.note:
            self.notes.append(move.note)
        if feet := round_of_a_turn(move, self.habits, old=self.old, descending=descending):
            self.notes.append(f"{move.feet}' is taken as a turn's move, {feet}' as a round's")
        return feet or move.feet

    def morale(self) -> int | None:
        written = self.row.extra("morale")
        score, remark = defences.morale(written) if self.habits.morale_on_2d6 else (None, written)
        self.leave_out("morale", remark)
        return score

    def saves(self, cr: int, descending: bool) -> dict[str, int] | None:
        found = defences.saves(self.row.extra("saves"), old=self.old or descending, cr=cr)
        self.leave_out("saves", found.remark)
        self.notes += filter(None, [found.note])
        return found.targets
