"""Two hosted fights whose secrets differ, and whose play does not, look the same to a player."""

from functools import cache

import pytest

import affray
from affray.engine import D20
from affray.engine.kit.registry import RULESETS
from affray.hosting import GM, SPECTATOR, Host, HostKey, Problem
from tests.hiding.ambushes import but_for_commitments, cave
from tests.hosting.tables import SALT, Clock

KEY = HostKey.derive(bytes(32))
# It is so strong that it is never hit, but by a natural 20, and always does all that it can.
MIGHTY = {"ac": 100, "cr": 50, "attack": 100, "dodge": 100, "initiative": 5}
MIGHTIER = {"ac": 237, "cr": 61, "attack": 173, "dodge": 211, "initiative": 9, "speed": 45}
ASSASSIN = {"id": "assassin", "side": "guild", "hp": 9, "reserve": True}
SECRETS = {
    "plain": {"ogre": MIGHTY},
    "figures": {"ogre": MIGHTIER | {"hp": 977}},
    "belongings": {
        "ogre": MIGHTY
        | {"items": ["crown", "crown"], "meta": {"weakness": "music"}, "tags": ["giant"]}
        | {"weapons": [{"name": "club", "damage": "1d10"}, {"name": "knife", "damage": "1d4"}]},
        "meta": {"plot": "the ogre is the king"},
    },
    "abilities": {
        "ogre": MIGHTY | {"abilities": {"gaze": 0}, "orders": {"retreat_below": 2}},
        "abilities": {"gaze": {"range": 30, "does": [{"effect": "petrified"}]}},
        "effects": {"petrified": {"helpless": True}},
    },
    "reserves": {"ogre": MIGHTY, "others": [ASSASSIN], "hidden": ["monsters", "guild"]},
    "acts": {
        "ogre": MIGHTY,
        "acts": [
            {"note": "the ogre is the king", "private": True},
            {"target": "ogre", "set": {"speed": 5}, "reason": "too easy"},
            {"target": "monsters", "give": "crown"},
            {"roll": "1d20", "private": True},
            {"target": "ogre", "orders": {"retreat_below": 2}},
        ],
    },
}
MISTAKES = [
    {"type": "declare", "actor": "ayla", "declaration": {"targets": ["assassin"]}},
    {"type": "declare", "actor": "ayla", "declaration": {"targets": ["ogre"], "maneuver": "pet"}},
    {"type": "declare", "actor": "ayla", "declaration": {"ability": "gaze"}},
    {"type": "declare", "actor": "ayla", "request": 99},
    {"type": "choose", "actor": "ayla", "answer": "none"},
    {"type": "concede", "side": "guild"},
]


class Player:
    """It asks for all that it can after every step, and keeps the answers."""

    def __init__(self, host, fight):
        self.host, self.fight, self.given = host, fight, []
        self.stream = host.subscribe(fight, "party")

    def ask(self, method, *arguments, who="party"):
        try:
            answer = getattr(self.host, method)(self.fight, who, *arguments)
        except affray.AffrayError as error:
            answer = Problem.of(error)
        self.given.append((method, but_for_commitments(answer)))
        return answer

    def listen(self):
        while view := self.stream.get(0):
            self.given.append(("stream", but_for_commitments(view)))

    def look(self):
        self.listen()
        for who in "party", SPECTATOR:
            for method in "view", "export", "proof":
                self.ask(method, who=who)
        self.ask("menu", "ayla")
        self.ask(
            "preview", {"type": "declare", "actor": "ayla", "declaration": {"targets": "ogre"}}
        )
        for mistake in MISTAKES:
            assert isinstance(self.ask("send", mistake), Problem)
            self.ask("check", mistake)

    def attack(self):
        view = self.ask("view")
        plan = {"actor": "ayla", "declaration": {"targets": ["ogre"]}, "salt": SALT}
        command = {"type": "declare", **plan, "request": view.request}
        if view.sealed:
            seal = {"type": "seal", "actor": "ayla", "seal": self.ask("check", command).seal}
            command["request"] = self.ask("send", seal).request
        assert not isinstance(self.ask("send", command), Problem)
        while self.ask("view").yours[0].kind == "choose":
            self.ask("send", {"type": "choose", "actor": "ayla", "answer": "none"})


@cache
def played(ruleset, kind, **options):
    secrets, clock = dict(SECRETS[kind]), Clock()
    acts, ogre, others = secrets.pop("acts", ()), secrets.pop("ogre"), secrets.pop("others", ())
    with Host("memory:", key=KEY, clock=clock, timer=False) as host:
        scenario, bots = cave(ruleset, ogre, *others, **secrets), {"monsters": "sensible"}
        host.create(scenario, fight="f", dice="seed", seed=5, bots=bots, time_limit=60, **options)
        player = Player(host, "f")
        for number in range(6):
            clock.now += 1000
            player.listen()
            for act in acts[number : number + 1]:
                host.send("f", GM, {"type": "gm", **act})
            if number == 3:
                host.send("f", GM, {"type": "gm", "target": "ogre", "damage": 3})
                host.send("f", GM, {"type": "gm", "roll": "1d20"})
            if number == 5:
                host.send("f", GM, {"type": "gm", "rewind": 2})
            player.look()
            player.attack()
        for line in range(1, len(host.export("f", "party")), 7):
            player.ask("explain", line)
        return player.given, but_for_commitments(host.export("f", GM))


def assert_alike(ruleset, kind, **options):
    (one, whole), (other, other_whole) = (played(ruleset, k, **options) for k in ("plain", kind))
    assert whole != other_whole
    for mine, theirs in zip(one, other, strict=True):
        assert mine == theirs


@pytest.mark.parametrize("kind", list(SECRETS)[1:])
@pytest.mark.parametrize("ruleset", ["greatswords", "steps", "classic"])
def test_a_player_is_given_the_same(ruleset, kind):
    assert_alike(ruleset, kind)


def test_a_secret_act_does_not_show_in_a_sealed_fight():
    assert_alike("greatswords", "acts", sealed=True)


@pytest.fixture(scope="module")
def gossip():
    @affray.register
    class Gossip(affray.Ruleset, frozen=True):
        """It lets the figures of a target into every roll, fact, choice and refusal."""

        name = "gossip"
        revision = 1
        stats = {"ac": 10}

        def check(self, state, actor, weapon, declaration):
            ac = state.combatants["ogre"].stats["ac"]
            if declaration.note == "always" or (declaration.note and ac > 50):
                raise affray.Refused("bad_target", f"its AC is {ac}")

        def play_round(self, table):
            for who, declared in table.declared():
                for target in map(table.state.combatants.get, declared.targets):
                    armor = [("ac", -target.stats["ac"], "X1")]
                    yield from table.roll(who, "jab", target, D20, armor, "X1", needs=armor)
                    yield from table.roll(who, "aura", None, D20, armor, "X1")
                    if target.hp > 800 and target.side == "monsters":
                        yield from table.tell("hale", who, f"It has {target.hp} hp.", "X2")
                    if who.side == "monsters" and (mood := f"hp{who.hp}"):
                        yield from table.choose(who, "mood", None, (mood,), mood, "X3")
                    yield from table.wound(target, 1, who, "X1")

    yield "gossip"
    del RULESETS["gossip"]


def test_a_plug_in_that_promises_nothing_gives_nothing_away(gossip):
    assert_alike(gossip, "figures")
    assert any('"faces"' in answer for _, answer in played(gossip, "figures")[0])


@pytest.mark.parametrize(("note", "told"), [("always", "its AC is 10"), ("?", "hidden from you")])
def test_a_plug_ins_refusal_names_no_hidden_figure(gossip, note, told):
    command = {"type": "declare", "actor": "ayla", "declaration": {"note": note}}
    with Host("memory:", timer=False) as host:
        fight = host.create(cave(gossip, MIGHTIER)).fight
        for ask in host.send, host.check:
            with pytest.raises(affray.Refused, match=told):
                ask(fight, "party", command)
