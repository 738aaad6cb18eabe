"""A combatant in a line of text: its hit points as a bar, its weapons and its conditions."""

from collections.abc import Iterator, Sequence

from affray.cli.figures import padded
from affray.cli.output import Rows, Span
from affray.engine.hiding.standins import health_of
from affray.engine.state import Combatant, State
from affray.engine.telling.words import (
    afflicted,
    counted,
    die_name,
    listed,
    number,
    plain,
    stat_name,
)
from affray.events.limits import MAX_ROUNDS
from affray.events.sheets import Weapon
from affray.events.text import inert
from affray.replays.story.words import Cast

_BAR = 12
_WIDEST_NAME = 28


def print_standing(state: State) -> None:
    """Everyone's hit points, as bars."""
    rows = Rows()
    for spans in bars(Cast(state), list(state.combatants.values())):
        rows.row(*spans, margin="  ", hang=True)


def bars(name: Cast, shown: Sequence[Combatant], stats: bool = False) -> Iterator[list[Span]]:
    """A row for each, by side. It ends with its conditions or, with `stats`, its figures."""
    if not shown:
        return
    sides: dict[str, int] = {}
    shown = sorted(shown, key=lambda who: sides.setdefault(who.side, len(sides)))
    columns = zip(
        shown,
        padded([name(who.id) for who in shown], _WIDEST_NAME),
        padded([who.side for who in shown], _WIDEST_NAME),
        strict=True,
    )
    width = max(len(_health(who)) for who in shown)
    for who, called, side in columns:
        share = min(max(who.hp / max(who.max_hp, 1), 0), 1)
        # Anyone with a point left shows some bar, and anyone hurt shows some gap.
        full = min(max(round(share * _BAR), share > 0), _BAR - (share < 1))
        colour = "green" if share > 0.5 else "yellow" if share > 0.25 else "red"
        yield [
            (f"{called}  ", "" if who.stands else "dim"),
            (f"{side}  ", "dim"),
            ("█" * full, colour if who.stands else "dim"),
            ("░" * (_BAR - full), "dim"),
            (f" {_health(who):>{width}}  ", ""),
            (inert(_figures(who)), "dim") if stats else (inert(_conditions(who)), "yellow"),
        ]


def _health(who: Combatant) -> str:
    return health_of(who) if who.hidden else f"{who.hp}/{who.max_hp}"


def _figures(who: Combatant) -> str:
    if who.hidden:
        return who.weapon.name
    stats = [f"{stat_name(stat)} {number(value)}" for stat, value in who.stats.items() if value]
    parts = stats, map(_weapon, who.weapons), _powers(who)
    return "; ".join(filter(None, map(", ".join, parts)))


def _powers(who: Combatant) -> Iterator[str]:
    for ability in who.abilities:
        yield plain(ability) + (f" × {who.uses[ability]}" if who.uses.get(ability, 1) != 1 else "")
    if who.morale:
        yield f"morale {who.morale}"
    yield from map(afflicted, sorted(who.conditions))


def _dice(weapon: Weapon) -> str:
    blows = enumerate(weapon.routine, 1)
    return die_name(tuple(0 if weapon.is_harmless(blow) else dice for blow, dice in blows))


def _weapon(weapon: Weapon) -> str:
    reach = f" ({weapon.reach} ft)" if weapon.reach > 5 else ""
    far = f" (range {weapon.range} ft)" if weapon.range else reach
    powers = f" with {listed(map(plain, weapon.abilities))}" if weapon.abilities else ""
    return f"{weapon.name} {_dice(weapon)}{far}{powers}"


def _status(who: Combatant) -> str:
    """Why it is not standing, or nothing."""
    if who.dying:
        return "dying"
    if who.hidden and who.rises:
        return "still stirring"
    if who.stands:
        return ""
    return f"down until the end of round {who.rises}" if who.rises else who.status


def _conditions(who: Combatant) -> str:
    dropped = [f"{counted(len(who.dropped), 'weapon')} dropped"] if who.dropped else []
    return _status(who) or ", ".join([*map(afflicted, sorted(who.conditions)), *dropped])


def weapon_text(weapon: Weapon, bearer: Combatant) -> str:
    facts = [f"range {weapon.range} ft"] if weapon.range else []
    facts += [f"reach {weapon.reach} ft"] * (weapon.reach > 5)
    facts += [f"{plain(weapon.ammo)} ×{bearer.items.count(weapon.ammo)}"] * bool(weapon.ammo)
    facts += map(plain, (*weapon.tags, *weapon.abilities))
    return f"{weapon.name} {_dice(weapon)}" + (f" ({', '.join(facts)})" if facts else "")


def hit_points(who: Combatant, *, with_most: bool = True) -> str:
    if who.hidden:
        return health_of(who)
    return f"{who.hp}/{who.max_hp} hp" if with_most else f"{who.hp} hp"


def circumstances(who: Combatant) -> list[str]:
    """Its status, or else its conditions with their ends, and the weapons that it dropped."""
    if status := _status(who):
        return [status]
    conditions = (
        afflicted(name) + ("" if last >= MAX_ROUNDS else f" through round {last}")
        for name, (_, last) in who.conditions.items()
    )
    return [*conditions, *(f"dropped {who.weapons[slot].name}" for slot in who.dropped)]
