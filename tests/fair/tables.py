"""A host and its players' clients in one thread, with no socket between them."""

import json

import httpx2
import msgspec

import affray
from affray.client import Client
from affray.hosting import GM, Host, Problem
from tests.hosting.tables import Clock

FIGHTERS = {
    "greatswords": {"hp": 20, "ac": 14, "cr": 3, "weapons": [{"name": "sword", "damage": 8}]},
    "steps": {"hp": 14, "weapons": [{"name": "sword", "damage": "1d6"}]},
    "classic": {"hp": 12, "ac": 11, "weapons": [{"name": "sword", "damage": "1d8"}]},
}


def duel(ruleset="greatswords", *more, hp=None, **keys):
    """`ayla` of the party and `orc` of the monsters, who are alike. `more` are (id, side)."""
    everyone = [("ayla", "party"), ("orc", "monsters"), *more]
    figures = FIGHTERS[ruleset] | ({"hp": hp} if hp else {})
    combatants = [{"id": who, "side": side, **figures} for who, side in everyone]
    return {"ruleset": ruleset, "combatants": combatants, **keys}


def attack(view, actor):
    side = view.combatants[actor].side
    enemies = (one for one in view.combatants.values() if one.side != side)
    return {"targets": [next(one.id for one in enemies if one.status == "standing")]}


def choice(asked):
    """One that leads to a roll, if any does."""
    return "riposte" if "riposte" in asked.options else asked.options[0]


class Table:
    """An honest host of one fight. A dishonest one overrides `look` or `receive`."""

    def __init__(self, folder, scenario=None, **options):
        self.folder, self.clock, self.clients = folder, Clock(), []
        self.host = Host("memory:", clock=self.clock, timer=False)
        self.tokens = self.host.create(scenario or duel(), **options)
        self.fight = self.tokens.fight
        self.hosts, self.posts = [self.host], []

    def close(self):
        self.look, self.receive = Table.look.__get__(self), Table.receive.__get__(self)
        for client in self.clients:
            client.close()
        for host in self.hosts:
            host.close()

    # The server

    def look(self, seat, after):
        return self.host.view(self.fight, seat, after, prompt=True)

    def receive(self, seat, command):
        return self.host.send(self.fight, seat, command)

    def handle(self, request):
        route = request.url.path.removeprefix(f"/fights/{self.fight}")
        host, fight = self.host, self.fight
        try:
            seat = host.identify(fight, request.headers["authorization"].split()[1])
            if route in ("/log", "/proof"):
                lines = (host.export if route == "/log" else host.proof)(fight, seat)
                return httpx2.Response(200, content=b"".join(lines))
            if route == "/commands":
                self.posts.append(command := json.loads(request.content))
                answer = self.receive(seat, command)
            elif route == "/check":
                answer = host.check(fight, seat, request.content)
            elif route == "":
                answer = self.look(seat, int(request.url.params["after"]))
            else:
                raise affray.Refused("not_found", "there is no stream here")
        except affray.AffrayError as error:
            return httpx2.Response(409, content=msgspec.json.encode(Problem.of(error)))
        return httpx2.Response(200, content=msgspec.json.encode(answer))

    # The players

    def client(self, seat="party", device="phone", token=None):
        http = httpx2.Client(transport=httpx2.MockTransport(lambda request: self.handle(request)))
        file, token = self.folder / f"{seat}-{device}.json", token or self.tokens.seats[seat]
        client = Client("http://table", self.fight, token, file=file, http=http, patience=0.3)
        self.clients.append(client)
        return client

    def send(self, who=GM, **command):
        return self.host.send(self.fight, who, command)

    def gm(self, **act):
        return self.send(type="gm", **act)

    def seen(self, who=GM):
        return self.host.view(self.fight, who, None, prompt=True)

    def pass_time(self, seconds):
        self.clock.now += int(seconds * 1000)
        self.host.tick()

    def answer(self, client):
        """Do the protocol's part, and give one answer if any is asked."""
        view = client.view()
        if asked := next((one for one in view.yours if one.kind != "open"), None):
            if asked.kind == "choose":
                client.choose(asked.actor, choice(asked))
            else:
                client.declare(asked.actor, **attack(view, asked.actor))

    def answer_plainly(self, who, side="monsters"):
        """As a program does that knows nothing of signatures."""
        view = self.seen(who)
        for asked in view.yours:
            if view.combatants[asked.actor].side != side:
                continue
            if asked.kind == "choose":
                self.send(who, type="choose", actor=asked.actor, answer=choice(asked))
            elif asked.kind == "declare":
                declared = attack(view, asked.actor)
                self.send(who, type="declare", actor=asked.actor, declaration=declared)

    def play(self, *players, rounds=100):
        """Each is a client, or a function. They take turns until that many rounds are over."""
        for _ in range(400):
            for player in players:
                if (view := self.seen()).outcome != "ongoing" or view.round > rounds:
                    return
                player() if callable(player) else self.answer(player)
        raise AssertionError(f"the fight is stuck at {view.pending}")

    def audit(self):
        return affray.audit(self.host.export(self.fight, GM))

    def snapshot(self):
        """Another host, with the store as it is now."""
        self.folder.mkdir(exist_ok=True)
        self.host.backup(path := self.folder / f"{len(self.hosts)}.db")
        self.hosts.append(Host(path, clock=self.clock, timer=False))
        return self.hosts[-1]

    def events(self, kind):
        events = (json.loads(line)["event"] for line in self.host.export(self.fight, GM))
        return [event for event in events if event["type"] == kind]
