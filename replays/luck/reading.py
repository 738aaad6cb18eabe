"""A log's attacks, each with the odds that it had, and the faces that were rolled."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from math import fsum

from affray.engine.abilities.striking import DECIDED
from affray.engine.dice.notation import parse_dice, shown, sides_of
from affray.engine.fold import evolve
from affray.engine.kit.claims import Claims, claims_of
from affray.engine.odds.attack import attack_key, attack_odds
from affray.engine.odds.budget import Unsolvable
from affray.engine.odds.groups import is_common
from affray.engine.odds.throws import totals_of
from affray.engine.round.asking import D20
from affray.engine.state import Combatant, State
from affray.events.commands import Event
from affray.events.consequences import Damaged, Rolled
from affray.events.log import LogSource
from affray.replays.folding import UNPLAYABLE, only_a_copy, opened, read_log, unfoldable
from affray.replays.standing import StandingRounds, round_opened

_MOST_WEIGHED = 1_000  # the highest total of an ability's dice


class Odds:
    """The chance of each amount of damage. Attacks that are alike share one."""

    def __init__(self, exact: dict[int, Fraction]) -> None:
        self.chances = {amount: float(chance) for amount, chance in exact.items()}
        self.mean = float(sum(amount * chance for amount, chance in exact.items()))
        self.variance = fsum((n - self.mean) ** 2 * chance for n, chance in self.chances.items())


@dataclass(slots=True)
class Attack:
    """`hp` is what the target had. An ability's damage dice count as one, for `others` too."""

    line: int
    round: int
    who: str
    against: str
    hp: int
    odds: Odds
    faces: tuple[int, ...] = ()
    damage: int = 0
    others: list[str] = field(default_factory=list)

    @property
    def swing(self) -> float:
        chances = self.odds.chances.items()
        done = min(self.damage, self.hp)
        return fsum((done - min(amount, self.hp)) * chance for amount, chance in chances)


@dataclass(slots=True)
class _Round:
    attacks: list[Attack] = field(default_factory=list)
    saves: list[Attack] = field(default_factory=list)  # as attacks that do 1 damage if made
    faces: list[tuple[str, int, int]] = field(default_factory=list)  # who, sides and face
    unweighed: int = 0  # attacks with too many dice to work out


class Reading:
    """The attacks, saves and faces of one log. Give `see` each event."""

    def __init__(self, file: str, state: State) -> None:
        self.file = file
        self.ruleset = state.rules.name
        self._claims = claims_of(state.rules)
        self.parent = state.start.parent
        self.hashes: list[int] = []  # each line's `short_hash`
        self.combatants: list[Combatant] = []
        self._rounds = StandingRounds(lambda _: _Round())
        self._unsettled: dict[tuple[str, str], Attack] = {}  # whose damage is yet to be known
        self._areas: dict[tuple[str, str], Attack] = {}  # by user and ability
        self._known: dict[Hashable, Odds | None] = {}

    @property
    def can_tell(self) -> bool:
        """Whether its ruleset is installed, and says how to weigh an attack."""
        return type(self._claims).opens_attack is not Claims.opens_attack

    @property
    def unweighed(self) -> int:
        return sum(played.unweighed for played in self._rounds.values())

    def attacks(self) -> Iterator[Attack]:
        return (attack for played in self._rounds.values() for attack in played.attacks)

    def saves(self) -> Iterator[Attack]:
        return (save for played in self._rounds.values() for save in played.saves)

    def faces(self) -> Counter[tuple[str, int, int]]:
        return Counter(face for played in self._rounds.values() for face in played.faces)

    def see(self, line: int, event: Event, state: State) -> None:
        """`state` is as it was before the event."""
        self._rounds.follow(event)
        if isinstance(event, Rolled):
            self._rolled(line, event, state)
        elif round_opened(event):
            self._unsettled.clear()
            self._areas.clear()
        elif isinstance(event, Damaged) and (
            area := self._areas.get((event.source, event.ability))
        ):
            self._caught(area, state.combatants[event.who])
        if not self._unsettled or (isinstance(event, Rolled) and not _is_rulesets(event)):
            return
        settled = self._claims.attack_settled(state, event)
        if settled and (attack := self._unsettled.pop(settled[:2], None)):
            attack.damage = settled[2]
            self._rounds.current.attacks.append(attack)

    def _rolled(self, line: int, roll: Rolled, state: State) -> None:
        dice, who, against = parse_dice(roll.dice), roll.who, roll.against
        if not dice.can_show(roll.faces) or any(
            one and one not in state.combatants for one in (who, against)
        ):
            raise unfoldable(line, self.file)
        faces = zip(sides_of(dice, roll.faces), roll.faces, strict=True)
        self._rounds.current.faces += [(who, sides, face) for sides, face in faces]
        if not _is_rulesets(roll):
            if roll.purpose == "save":
                save = Attack(line, state.round, who, against, 1, _save_odds(roll), roll.faces)
                save.damage = int(bool(roll.success))
                self._rounds.current.saves.append(save)
            elif roll.purpose == "damage" and roll.ability:
                self._ability_rolled(line, roll, state)
            return
        if self._claims.opens_attack(roll) and _takes_no_luck(state, roll):
            self._unsettled.pop((who, against), None)
        elif self._claims.opens_attack(roll) and (odds := self._odds(roll, state)):
            hp = state.combatants[against].hp
            self._unsettled[who, against] = Attack(line, state.round, who, against, hp, odds)
        if (pair := self._claims.attack_of(roll)) and (attack := self._unsettled.get(pair)):
            attack.faces += roll.faces

    def _ability_rolled(self, line: int, roll: Rolled, state: State) -> None:
        """An ability's damage is weighed as it was rolled, before any save or ward."""
        dice, more = parse_dice(roll.dice), sum(term[1] for term in roll.terms)
        if dice.maximum > _MOST_WEIGHED:
            self._rounds.current.unweighed += 1
            return
        if (key := (roll.dice, more)) not in self._known:
            ways = Counter[int]()
            for faces, count in totals_of(dice):
                ways[max(shown(dice, faces) + more, 0)] += count
            self._known[key] = Odds({n: Fraction(count, ways.total()) for n, count in ways.items()})
        odds = self._known[key]
        assert odds
        attack = Attack(line, state.round, roll.who, "", 0, odds, roll.faces, max(roll.total, 0))
        if roll.against:
            self._caught(attack, state.combatants[roll.against])
        else:
            self._areas[roll.who, roll.ability] = attack

    def _caught(self, attack: Attack, victim: Combatant) -> None:
        """An ability's first victim is its target, and any more are its `others`."""
        if attack.against:
            attack.others.append(victim.id)
        else:
            attack.against, attack.hp = victim.id, victim.hp
            self._rounds.current.attacks.append(attack)

    def _odds(self, roll: Rolled, state: State) -> Odds | None:
        if (key := attack_key(state, roll)) not in self._known:
            try:
                self._known[key] = Odds(attack_odds(state, roll))
            except Unsolvable:
                self._known[key] = None
        self._rounds.current.unweighed += self._known[key] is None
        return self._known[key]


def _takes_no_luck(state: State, attack: Rolled) -> bool:
    """Whether an ability decides the attack, or it can do no damage."""
    weapon = state.combatants[attack.who].weapon
    blow = attack.die % len(weapon.routine) + 1 if state.rules.plays_routines else 0
    return weapon.is_harmless(blow) or any(term[2] == DECIDED for term in attack.needs)


def _save_odds(save: Rolled) -> Odds:
    lowest_face = sum(term[1] for term in save.needs) - sum(term[1] for term in save.terms)
    chance = Fraction(min(max(D20.sides + 1 - lowest_face, 0), D20.sides), D20.sides)
    return Odds({0: 1 - chance, 1: chance})


def _is_rulesets(roll: Rolled) -> bool:
    """Whether the ruleset asked for it, and not the GM, an ability or a ruled action."""
    return bool(roll.who) and not is_common(roll)


def short_hash(head: str) -> int:
    """The first 60 bits, which take little memory."""
    return int(head[:15], 16)


def read_fight(source: LogSource) -> Reading:
    reader = read_log(source)
    entries = iter(reader)
    number, _, start = next(entries)
    state = opened(start, number, reader.name)
    if state.start.copy:
        raise only_a_copy(reader.name)
    reading = Reading(reader.name, state)
    reading.hashes.append(short_hash(reader.head))
    for number, _, event in entries:
        reading.hashes.append(short_hash(reader.head))
        try:
            reading.see(number, event, state)
            evolve(state, event)
        except UNPLAYABLE as error:
            raise unfoldable(number, reader.name) from error
    reading.combatants = list(state.combatants.values())
    return reading
