"""Plays the cases that follow from some numbers, and prints a line of JSON for each.

It uses only what was public in release 1.0.0, so that both that release and today's code run it.
With `--interrupt` the fight is also replaced by copies and resumed logs, and audited at its end.
"""

import contextlib
import copy
import json
import random
import sys
import traceback
from fractions import Fraction

import msgspec

import affray
from tests.differential import choices, old_rulesets

SECRET = b"a secret that only tests may know"
# What a menu held in 1.0.0. It may have gained fields since.
MENU = "actor weapon weapons actions targets in_reach max_targets max_steps options goes_with"
BUILT_IN = ["greatswords", "steps"]
OLD = [one.name for one in vars(old_rulesets).values() if getattr(one, "name", "")[:4] == "old-"]
RULESETS = BUILT_IN * 5 + OLD
# Odds under a `play` of one's own, or terms that read hit points, were wrong in 1.0.0.
SOLVABLE = [*BUILT_IN, "old-tuned-steps"]


class Player:
    """Gives one fight random commands, and notes all that it is told."""

    def __init__(self, number, ruleset, interrupt):
        self.rng = rng = random.Random(number)
        self.ruleset, self.notes, self.sealed = ruleset, [], {}
        self.interruptions = random.Random(f"interruptions {number}")
        self.interruption_rate = self.interruptions.choice([0, 0.05, 0.3]) if interrupt else 0
        self.act_rate = rng.choice([0, 0.1, 0.3])
        dice = rng.choice(["seed", "committed", "entered", "entered", "entered"])
        self.seeded = dice != "entered" or rng.random() < 0.7
        source = {"secret": SECRET} if dice == "committed" else {"seed": number}
        self.fight = affray.Fight.start(
            choices.scenario(rng, ruleset),
            dice=dice,
            sealed=rng.random() < 0.2,
            fight_id=rng.choice(["", "f1"]),
            **(source if self.seeded else {}),
        )

    def play(self):
        rng = self.rng
        by_bots = self.seeded and rng.random() < 0.3
        for _ in range(rng.randint(0, 40) if by_bots else 150):
            if not self.fight.over:
                self.turn()
            elif rng.random() < 0.2:
                self.give("gm", rewind=rng.randint(1, self.fight.state.round), reason="again")
            else:
                break
        if by_bots and not self.fight.over:
            # A seal that a bot did not make is forfeited, so this ends from any pause.
            bots = rng.choice(["sensible", "random", {"red": "random"}])
            self.note(f"play_out {bots}", lambda: affray.play_out(self.fight, bots))

    def turn(self):
        rng, state = self.rng, self.fight.state
        request = rng.choice(self.fight.pending)
        actor, by = request.actor, rng.choice(["gm", "seat"])
        if rng.random() < self.act_rate / (3 if request.kind in ("declare", "seal") else 1):
            for _ in range(rng.choice([1, 1, 2, 4])):
                self.give("gm", **choices.act(rng, self.ruleset, self.fight.state, request))
        elif rng.random() < 0.04 or request.kind == "proceed":
            self.give("default", request)
        elif rng.random() < 0.02:
            self.give(
                *rng.choice([("roll", actor, [1]), ("choose", actor, "none"), ("rule", actor)])
            )
            self.give("declare", actor, request=request.id - 1)
        elif request.kind in ("declare", "seal"):
            self.declare(request, by)
        elif request.kind == "open":
            self.give("declare", actor, **self.sealed[actor])
            if any(one.id == request.id and one.actor == actor for one in self.fight.pending):
                self.give("default", request)
        elif request.kind == "choose":
            self.give("choose", actor, rng.choice(request.options), by=by)
        elif request.kind == "roll":
            faces = choices.faces(rng, request.dice) if rng.random() < 0.8 else None
            self.give("roll", actor, faces, request=request.id)
        else:
            self.give("rule", actor, choices.deeds(rng, state))

    def declare(self, request, by):
        rng, actor = self.rng, request.actor
        if rng.random() < 0.1:  # perhaps in place of an earlier declaration
            actor = rng.choice(sorted(self.fight.state.combatants))
        try:
            menu = self.fight.menu(actor)
            if rng.random() < 0.3:
                menu = self.fight.menu(actor, rng.choice(menu.weapons))
        except affray.Refused as refusal:
            self.notes.append([f"menu {actor}", refusal.code])
            return
        self.notes.append([f"menu {actor}", str([getattr(menu, key) for key in MENU.split()])])
        fields = choices.declaration(rng, self.fight.state, menu, by) | {"by": by}
        if request.kind == "seal" or self.fight.secret:
            fields["salt"] = f"salt {rng.random()}"
        if self.give(request.kind, actor, **fields):
            self.sealed[actor] = fields

    def give(self, method, *args, **fields):
        length = len(self.fight.lines)
        what = f"{method} {args[0].actor if method == 'default' else args} {fields}"
        accepted = self.note(what, lambda: getattr(self.fight, method)(*args, **fields))
        if self.interruptions.random() < self.interruption_rate:
            self.interrupt(length)
        return accepted

    def note(self, what, command):
        try:
            command()
            code = ""
        except affray.Refused as refusal:
            code = refusal.code
        pending = [[one.id, one.kind, one.actor, one.purpose] for one in self.fight.pending]
        self.notes.append([what, code, self.fight.head, pending])
        return not code

    def interrupt(self, length):
        """`length` is the log's before the last command."""
        rng, fight = self.interruptions, self.fight
        how = rng.choice(["copy", "copy", "resume", "resume inside the command"])
        if how == "copy":
            self.fight, other = rng.sample([fight, copy.copy(fight)], 2)
            for request in other.pending[:1]:  # which must not touch the one that is kept
                with contextlib.suppress(affray.Refused):
                    other.default(request)
        else:
            whole = len(fight.lines)
            kept = whole if how == "resume" else rng.randint(min(length + 1, whole), whole)
            self.fight = affray.Fight.resume(fight.lines[:kept], secret=fight.secret)


def fight_case(number, interrupt):
    ruleset = RULESETS[number % len(RULESETS)]
    player = Player(number, ruleset, interrupt)
    case = {"ruleset": ruleset, "notes": player.notes}
    try:
        player.play()
        if interrupt and not (audit := affray.audit(player.fight.lines)).sound:
            case["fault"] = f"the audit says unsound: {audit}"
    except Exception:
        case["fault"] = traceback.format_exc()
    return case | {"lines": [line.decode() for line in player.fight.lines]}


def odds_case(number, interrupt):
    rng = random.Random(number)
    ruleset = SOLVABLE[number % len(SOLVABLE)]
    duel = choices.scenario(rng, ruleset, most=2, most_hp=6)
    # A ranking tries every mix of options, so there are few, and no dice that explode.
    costly = ("exploding", "split_defense", "maneuvers", "styles", "goals", "reactions")
    duel["rules"] = {key: value for key, value in duel["rules"].items() if key not in costly}
    for one in duel["combatants"]:
        one["weapons"] = one["weapons"][:1]
    fight = affray.Fight.start(duel, seed=number)
    affray.play_out(fight, "random")
    questions = {
        "round_odds": lambda: affray.round_odds(duel),
        "duel_odds": lambda: affray.duel_odds(duel),
        "rank_options": lambda: affray.rank_options(duel),
        "luck": lambda: affray.luck(fight.lines),
    }
    notes = []
    for name, question in questions.items():
        try:
            notes.append([name, question()])
        except affray.AffrayError as error:
            notes.append([name, type(error).__name__])
    return {"ruleset": ruleset, "notes": notes, "lines": [line.decode() for line in fight.lines]}


def _plain(value):
    if isinstance(value, Fraction):
        return float(value)
    raise NotImplementedError(type(value))


if __name__ == "__main__":
    kind, first, last, *flags = sys.argv[1:]
    print(json.dumps(affray.__file__))
    for each in range(int(first), int(last)):
        found = {"fight": fight_case, "odds": odds_case}[kind](each, "--interrupt" in flags)
        print(msgspec.json.encode(found, enc_hook=_plain).decode(), flush=True)
