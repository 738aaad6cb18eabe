"""A client of the HTTP API, as small as a user would write."""

import gzip
import json
from base64 import b64encode
from contextlib import contextmanager

import httpx2

from tests.server.running import OPERATOR


def duel(hp=1000):
    """Ayla of the party against an orc of the raiders, side by side."""
    sword, spear = {"name": "sword", "damage": 4}, {"name": "spear", "damage": 6, "reach": 10}
    return {
        "ruleset": "greatswords",
        "combatants": [
            {"id": "ayla", "side": "party", "hp": hp, "cr": 2, "weapons": [sword, spear]},
            {"id": "orc", "side": "raiders", "hp": hp, "cr": 2, "weapons": [sword]},
        ],
    }


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def packed(content):
    """A file, as it is uploaded."""
    zipped = gzip.compress(content if isinstance(content, bytes) else content.encode())
    return b64encode(zipped).decode()


def client(url):
    return httpx2.Client(base_url=url, timeout=30, trust_env=False, verify=False)  # no TLS to load


def problem(response):
    assert response.headers["content-type"] == "application/json"
    assert response.json().keys() == {"code", "message"}
    return response.status_code, response.json()["code"]


def create(http, scenario=None, **options):
    body = {"scenario": scenario or duel(), **options}
    response = http.post("fights", json=body, headers=bearer(OPERATOR))
    assert response.status_code == 201, response.text
    return Table(http, response.json())


class Table:
    """One fight. `who` is a seat's name, "gm" or "spectator"."""

    def __init__(self, http, tokens):
        self.http, self.issued, self.id = http, tokens, tokens["fight"]
        self.tokens = tokens["seats"] | {role: tokens[role] for role in ("gm", "spectator")}

    def on(self, http):
        return Table(http, self.issued)

    def get(self, who, route="", **query):
        path = f"fights/{self.id}/{route}".rstrip("/")
        return self.http.get(path, params=query, headers=bearer(self.tokens[who]))

    def post(self, who, route, method="POST", /, **body):
        return self.http.request(
            method, f"fights/{self.id}/{route}", json=body, headers=bearer(self.tokens[who])
        )

    def send(self, who, kind, **fields):
        return self.post(who, "commands", type=kind, **fields)

    def view(self, who="gm", **query):
        return self.get(who, **query).raise_for_status().json()

    def attack(self, who, **fields):
        actor, target = ("ayla", "orc") if who == "party" else ("orc", "ayla")
        return self.send(who, "declare", actor=actor, declaration={"targets": [target]}, **fields)

    def play_round(self):
        for who in "party", "raiders":
            self.attack(who).raise_for_status()

    @contextmanager
    def stream(self, who, headers=(), **query):
        headers = bearer(self.tokens[who]) | dict(headers)
        path = f"fights/{self.id}/stream"
        with self.http.stream("GET", path, params=query, headers=headers) as response:
            assert response.status_code == 200, response.read()
            assert response.headers["content-type"].startswith("text/event-stream")
            yield events(response)


def events(response):
    unread = b""
    for chunk in response.iter_bytes():
        *frames, unread = (unread + chunk).split(b"\n\n")
        for frame in frames:
            fields = dict(line.decode().split(": ", 1) for line in frame.split(b"\n"))
            if "data" in fields:
                yield fields | {"data": json.loads(fields["data"])}


def views_until(stream, round):
    views = []
    while not views or views[-1]["round"] < round:
        views.append(next(stream)["data"])
    return views
