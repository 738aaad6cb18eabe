"""`greatswords` in words. A roll stands for a round's fighting, so it never hits or misses (G2)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace

from affray.engine import ground
from affray.engine.round.actions import attacked
from affray.engine.state import State
from affray.engine.telling.teller import Has, TakeRolls, Teller
from affray.engine.telling.words import (
    COMPASS,
    Names,
    Remark,
    die_name,
    inflict,
    listed,
    made_of,
    number,
    plain,
    some,
    term_rows,
    worked,
)
from affray.events.commands import Declaration, Event
from affray.events.consequences import Lapsed, Moved, Rolled, StatusChanged
from affray.events.greatswords import Beleaguered, Chased, Contested, Disengaged, Judged

TITLES = {
    "G1": "Stats",
    "G2": "Damage stat",
    "G3": "Combat roll",
    "G4": "Contest phase",
    "G5": "Contested rolls",
    "G6": "Defend",
    "G7": "Resolve phase",
    "G8": "Sweep",
    "G9": "Beleaguer",
    "G10": "Interpose",
    "G11": "Retreat",
    "G12": "Disengage",
    "G13": "Force and maneuvers",
    "G14": "Criticals and fumbles",
    "G15": "Combinations",
    "G16": "Aftermath",
}

_PHRASES = {
    "purpose.combat": "against {other}",
    "purpose.resist": "to resist {other}",
    "purpose.critical": "for a critical on {other}",
    "choice.force": "where to push {other}",
    "choice.follow": "whether to follow {other}",
    "answer.follow": "to follow",
    "answer.stay": "to stay",
    **{f"answer.{way}": f"to push {word}" for way, word in COMPASS.items()},
    "cause.combat": "{source}",
    "cause.critical": "{source}",
    "cause.maneuver": "{source}",
    "cause.fumble": "the fumble",
    "gait.set_back": "is set back {far} by {other}",
    "gait.force": "is forced {far} {way} by {other}",
    "gait.disengage": "steps {far} clear of {other}",
    "gait.run": "runs {far} {way}",
    "gait.follow": "follows {other} for {far}",
    "blocked.set_back": "be set back",
    "blocked.force": "be forced",
    "blocked.disengage": "step clear",
    "hindrance.contest_lost": "no target was beaten",
    "hindrance.still_threatened": "an enemy that was not beaten still threatens",
    "hindrance.already_disarmed": "{target} has dropped one weapon this round already",
    "label.G6.defend": "defending",
    "label.G11.retreat": "on a runner",
    "term.G3.cr": "Combat Rating",
    "term.G3.weapon": "the weapon's bonus",
    "term.G6.defend": "Combat Rating moved from rolls to AC, by defending",
    "term.G8.sweep": "sweep, for the targets beyond the first",
    "term.G9.beleaguer": "beleaguer, for the others in the group",
    "term.G11.retreat": "against one who retreats",
    "term.G11.shield": "no shield, while retreating",
}
_MOST_NAMED = 8
_CONTESTS = {
    "interpose": "interposes against",
    "disengage": "tries to disengage from",
    "force": "tries to force",
    "maneuver": "tries a maneuver on",
}
# In a story, and in an explanation.
_BARS = {
    "fumble": ("a fumble", "A natural 1 is a fumble, which does no damage and wins no contest."),
    "fended_off": ("fended off", "The roll was fended off, so it does no damage, however good."),
    "maneuver": ("a maneuver", "A roll for a maneuver does no damage."),
    "beyond_reach": (
        "beyond reach",
        "A roll from beyond reach, made only to disengage, does no damage.",
    ),
}
_GAITS = {
    "set_back": "One who walked up to an interposer, and was fended off, steps back.",
    "force": "The winner of a force contest may move the loser one square.",
    "run": "A runner goes as far as its speed allows, or until an enemy bars the way.",
    "follow": "A follower goes as far as the runner did, or until an enemy bars the way.",
}
_FLIGHT = "One who retreats while not in melee, or in the round after disengaging, has fled."


def _way(direction: str) -> str:
    return f" {COMPASS.get(direction, direction)}" if direction else ""


def _beleaguered(event: Beleaguered, name: Names) -> str:
    many = len(event.group) > _MOST_NAMED
    group = f"{len(event.group):,} of {event.side}" if many else listed(map(name, event.group))
    return f"{group} beleaguer {name(event.who)}."


def _chased(event: Chased, name: Names) -> str:
    pursuers = listed(map(name, event.pursuers))
    return f"{name(event.who)} turns to run{_way(event.direction)}, and {pursuers} can follow."


def _contested(contest: Contested, name: Names) -> str:
    if contest.winner:
        end = "wins" if contest.winner == contest.who else "loses"
    else:
        end = "ties" if contest.total == contest.opposed else "neither wins, for a fumble"
    tries = f"{name(contest.who)} {_CONTESTS[contest.kind]} {name(contest.against)}"
    if contest.helpless:
        return f"{tries}, who is helpless, and {end}."
    return f"{tries}, and {end}: {number(contest.total)} to {number(contest.opposed)}."


def _judged(
    verdict: Judged, name: Names, roll: Rolled | None = None, extra: Sequence[Rolled] = ()
) -> str:
    total = worked(roll, name) if roll else number(verdict.total)
    armor = f"{name(verdict.against)}'s AC {made_of(verdict.ac, verdict.armor, name)}"
    return f"{name(verdict.who)} rolls {total} against {armor}: {_success(verdict, extra, name)}."


def _success(verdict: Judged, extra: Sequence[Rolled], name: Names) -> str:
    if verdict.barred:
        return f"{_BARS[verdict.barred][0]}, so no damage"
    if not verdict.damage and not verdict.critical:
        return "unsuccessful"
    done = f"{verdict.damage} damage"
    if verdict.total - verdict.ac > verdict.cap:
        done += f" (capped, from {verdict.total - verdict.ac})"
    if not verdict.critical:
        return f"successful, for {done}"
    if not (verdict.extra or extra):
        return f"a critical, for {done}"
    each = ", then ".join(worked(roll, name) for roll in extra)
    dice = f" ({die_name(extra[0].dice)}: {each})" if extra else ""
    return f"a critical, for {done} and {verdict.extra} more{dice}"


def _judged_in_part(verdict: Judged, has: Has, name: Names) -> str:
    roll = f"{name(verdict.who)}'s {number(verdict.total) if has('total') else 'roll'}"
    armor = f"'s AC {made_of(verdict.ac, verdict.armor, name)}" if has("ac") else ""
    result = _success(replace(verdict, total=0, ac=0, cap=0), (), name)
    return f"{roll} against {name(verdict.against)}{armor} is {result}."


def _contested_in_part(contest: Contested, has: Has, name: Names) -> str:
    end = {contest.who: "wins", contest.against: "loses"}.get(contest.winner, "neither wins")
    return f"{name(contest.who)} {_CONTESTS[contest.kind]} {name(contest.against)}, and {end}."


def _judgement(verdict: Judged, name: Names) -> Iterator[Remark]:
    total, ac = number(verdict.total), number(verdict.ac)
    yield f"{name(verdict.against)}'s AC is {ac}{':' if verdict.armor[1:] else '.'}", "G1"
    if verdict.armor[1:]:
        yield from term_rows(verdict.armor, name)
    if verdict.barred:
        yield _BARS[verdict.barred][1], verdict.rule
        return
    margin = verdict.total - verdict.ac
    if margin <= 0:
        yield f"{total} is not above AC {ac}, so the roll does {verdict.damage} damage.", "G3"
    else:
        cap = f"{'over' if margin > verdict.cap else 'within'} the cap"
        working = f"{total} less AC {ac} is {margin}, {cap} of {verdict.cap} ({verdict.weapon})"
        yield f"{working}: {verdict.damage} damage.", verdict.rule
    if verdict.extra:
        yield f"A natural 20 is a critical, and adds {verdict.extra} past the cap.", "G14"
    elif verdict.critical:
        yield "A natural 20 is a critical; here it adds no damage.", "G14"


def _natural_twenty(verdict: Judged, state: State, causes: Sequence[Event]) -> Iterator[Remark]:
    is_twenty = any(isinstance(one, Rolled) and one.faces == (20,) for one in causes)
    if verdict.critical and (effect := state.declaration(verdict.who).on_critical):
        yield f"The declared effect, {plain(effect)}, comes in place of the extra damage.", "G14"
    elif is_twenty and not getattr(state.rules, "criticals", True):
        yield "A natural 20 adds nothing here, as the option `criticals` is off.", "G14"


def _lapse(lapse: Lapsed, state: State, causes: Sequence[Event], name: Names) -> Iterator[Remark]:
    declared = state.declaration(lapse.who)
    if lapse.why == "too_far" and state.rules.walking:
        if declared.interpose or declared.disengage or attacked(declared)[1:]:
            yield "One who sweeps, interposes or disengages does not walk.", "G4h"
    elif lapse.why == "still_threatened" and causes and (who := state.combatants.get(lapse.who)):
        contests = [one for one in causes if isinstance(one, Contested)]
        beaten = {contest.against for contest in contests if contest.winner == who.id}
        left = some(sorted({*ground.threats(state, who.side, who.at)} - beaten), name)
        yield f"It takes beating every enemy that threatens, and so {left} too.", "G16h"


class GreatswordsTeller(Teller):
    phrases = _PHRASES
    published = TITLES
    sentences: ClassVar = {
        Beleaguered: _beleaguered,
        Contested: _contested,
        Judged: _judged,
        Disengaged: lambda event, name: f"{name(event.who)} disengages.",
        Chased: _chased,
    }
    partial_sentences: ClassVar = {Contested: _contested_in_part, Judged: _judged_in_part}
    asides = (Beleaguered, Chased, Disengaged)

    def verb(self, declared: Declaration) -> str:
        if declared.action == "retreat":
            return f"retreats{_way(declared.direction)}"
        if attacked(declared)[1:]:
            return "sweeps"
        return "beleaguers" if declared.beleaguer else ""

    def clauses(self, declared: Declaration) -> Mapping[str, str]:
        return {
            "defend": "defends"
            + ("" if declared.defend is True else f" with {declared.defend} CR"),
            "beleaguer": "",
            "interpose": "interposes",
            "disengage": f"tries to disengage{_way(declared.direction)}",
            "force": "tries to force a step",
            "maneuver": f"tries to {inflict(declared.maneuver)}",
            "on_critical": f"will {inflict(declared.on_critical)} on a critical",
            "direction": "",
        }

    def beats(self, line: int, event: Event, take: TakeRolls, name: Names) -> Mapping[int, str]:
        """A verdict takes its roll's place, so that the contests that it decided come after."""
        if not isinstance(event, Judged):
            return {}
        extra = dict(take(event.who, "critical", event.against))
        rolls = take(event.who, "combat", event.against)
        line, roll = rolls[0] if rolls else (line, None)
        return dict.fromkeys(extra, "") | {line: _judged(event, name, roll, [*extra.values()])}

    def working(self, event: Event, name: Names) -> Iterable[Remark]:
        return _judgement(event, name) if isinstance(event, Judged) else ()

    def remarks(
        self, event: Event, state: State, causes: Sequence[Event], name: Names
    ) -> Iterator[Remark]:
        match event:
            case Judged():
                yield from _natural_twenty(event, state, causes)
            case Rolled(purpose="critical") if event.die:
                yield "It is rolled again, as the last exploded.", event.rule
            case Contested(helpless=True):
                yield "One who is helpless makes no roll to resist.", event.rule
            case Contested():
                yield "Only the higher total wins a contest, whatever the AC.", event.rule
            case Moved() if event.gait in _GAITS:
                yield _GAITS[event.gait], event.rule
            case StatusChanged(rule="G11h"):
                yield _FLIGHT, event.rule
            case Lapsed():
                yield from _lapse(event, state, causes, name)


TELLER = GreatswordsTeller()
