"""Who may do what, and that nothing hidden comes out of any route."""

import re

import pytest

from affray.hosting import GM, Host
from affray.server.fights import FIGHTS
from tests.server.clients import bearer, client, create, duel, problem
from tests.server.running import OPERATOR, serving

OF_A_FIGHT = [each for each in FIGHTS if "{fight}" in each.path]


@pytest.fixture(scope="module", params=["file:{}", "sqlite:{}/fights.db?shared=true"])
def shared(request, tmp_path_factory):
    """A client of a server, and another host of that server's store."""
    url = request.param.format(tmp_path_factory.mktemp("shared"))
    with serving(url) as server, client(server.url) as http, Host(url, timer=False) as other:
        yield http, other


@pytest.mark.parametrize("endpoint", FIGHTS, ids=lambda each: each.handler.__name__)
def test_every_route_of_fights_needs_its_token_in_the_header(http, table, endpoint):
    path, good = endpoint.path.format(fight=table.id), table.tokens["gm"]
    wrong = [create(http).tokens["gm"], good[:-1], good + "x"]
    wrong += {"operator": [good], "viewer": [OPERATOR], "manager": []}[endpoint.needs]
    for headers in (
        {},
        {"Authorization": good},
        {"Authorization": b"Bearer \xff"},
        *map(bearer, wrong),
    ):
        response = http.request(endpoint.method, path, headers=headers, params={"token": good})
        assert problem(response) == (401, "bad_token")
        assert response.headers["www-authenticate"] == "Bearer"


def test_a_token_acts_only_for_its_own_combatants(table):
    for who in "raiders", "spectator":
        assert problem(table.send(who, "declare", actor="ayla")) == (403, "not_yours")
        assert problem(table.post(who, "check", type="declare", actor="ayla")) == (403, "not_yours")
        assert problem(table.get(who, "menu", actor="ayla")) == (403, "not_yours")
    assert table.send("gm", "declare", actor="ayla").status_code == 200


def test_only_the_gm_rules(table):
    cover = {"targets": ["orc"], "modifier": 2}
    for response in (
        table.send("party", "gm", target="orc", damage=5),
        table.send("party", "rule", actor="ayla"),
        table.send("party", "bot", target="raiders", bot="random"),
        table.send("party", "declare", actor="ayla", declaration=cover),
        table.post("party", "tokens", role="gm"),
    ):
        assert problem(response) == (403, "gm_only")
    table.send("gm", "gm", target="orc", damage=5)
    assert table.view()["combatants"]["orc"]["hp"] == 995


def test_a_new_token_revokes_the_old_and_ends_its_stream(table):
    with table.stream("party") as stream:
        next(stream)
        new = table.post("gm", "tokens", seat="party").json()["token"]
        assert [(e["event"], e["data"]["code"]) for e in stream] == [("problem", "bad_token")]
    assert problem(table.get("party")) == (401, "bad_token")
    table.tokens["party"] = new
    assert table.view("party")["seat"] == "party"


def test_a_token_that_another_server_revoked_reads_nothing_and_makes_no_other(tmp_path):
    store = f"file:{tmp_path}"
    with serving(store) as server, client(server.url) as http, Host(store) as other:
        for ask in (
            lambda table: table.get("gm"),
            lambda table: table.get("gm", "log"),
            lambda table: http.head(
                f"fights/{table.id}/stream", headers=bearer(table.tokens["gm"])
            ),
            lambda table: table.post("gm", "tokens", role="gm"),
        ):
            table = create(http)
            other.invite(table.id, GM)
            assert ask(table).status_code == 401


def test_the_operator_can_replace_a_lost_gm_token(http, table):
    made = http.post(f"fights/{table.id}/tokens", json={"role": "gm"}, headers=bearer(OPERATOR))
    table.tokens["gm"] = made.json()["token"]
    assert table.view()["role"] == "gm"


def test_the_gm_can_give_one_combatant_a_seat(table):
    made = table.post("gm", "tokens", seat="Bea", holds={"combatants": ["ayla"]})
    table.tokens["Bea"] = made.json()["token"]
    assert table.send("Bea", "declare", actor="ayla").status_code == 200


def everything(table, who):
    """What every route of a fight tells one viewer, errors and headers included."""
    lines = table.view()["length"] + 2
    asked = {
        "": [table.get(who, after=after) for after in range(lines)],
        "explanation": [table.get(who, "explanation", line=line) for line in range(1, lines)],
        "menu": [table.get(who, "menu", actor=actor) for actor in ("ayla", "orc")],
        "previews": [table.get(who, "previews", actor=actor) for actor in ("ayla", "orc")],
        "tokens": [table.post(who, "tokens", seat="party")],
        "seats": [table.post(who, "seats", "PATCH", party=None)],
        **{route: [table.get(who, route)] for route in ("log", "proof", "receipt", "replay")},
    }
    for route in "check", "preview", "commands":
        asked[route] = [table.post(who, route, type="declare", actor="ayla")]
    told = {
        (route, index): f"{got.status_code} {got.headers['content-length']} {got.text}"
        for route, responses in asked.items()
        for index, got in enumerate(responses)
    }
    with table.stream(who) as stream:
        told["stream", 0] = str(next(stream))
    assert {f"/fights/{{fight}}/{route}".rstrip("/") for route, _ in told} == {
        each.path for each in OF_A_FIGHT
    }
    return told


@pytest.mark.parametrize("who", ["raiders", "spectator"])
def test_a_hidden_declaration_changes_no_answer(table, who):
    table.play_round()
    table.attack("party")
    before = everything(table, who)
    secret = {"action": "other", "note": "a potion of giant strength"}
    table.send("party", "declare", actor="ayla", declaration=secret, salt="ayla's own salt")
    after = everything(table, who)

    assert {key: after[key] for key in before} == before
    hidden = table.get("gm", "log").text.splitlines()[table.view(who)["length"] :]
    assert len(hidden) == 2
    told = "".join(after.values())
    for word in "potion", "own salt", *(line[9:73] for line in hidden), *table.tokens.values():
        assert word not in told

    table.attack("raiders")
    assert "potion" in table.get(who, "log").text


def test_the_replay_page_is_public_even_when_the_gm_asks(table):
    table.send("party", "declare", actor="ayla", declaration={"action": "other", "note": "potion"})
    assert "potion" in table.get("gm", "log").text
    assert table.get("gm", "replay").text == table.get("spectator", "replay").text


def test_a_live_fights_seed_is_the_gms_alone(http):
    table = create(http, duel(), dice="seed", seed="the-open-seed")
    table.play_round()
    assert "the-open-seed" not in "".join(everything(table, "raiders").values())
    assert problem(table.get("raiders", "log")) == (403, "hidden")
    assert "the-open-seed" in table.get("gm", "log").text


def test_tokens_are_long_and_all_different(http):
    tokens = [token for _ in range(5) for token in create(http).tokens.values()]
    assert len(set(tokens)) == 20
    assert all(re.fullmatch(r"[\w.-]{22,}", token) for token in tokens)


@pytest.mark.parametrize("endpoint", OF_A_FIGHT, ids=lambda each: each.handler.__name__)
def test_a_token_revoked_on_another_server_gets_nothing(shared, endpoint):
    http, other = shared
    table = create(http)  # so this server has just seen the token
    other.invite(table.id, GM)
    route = endpoint.path.partition("{fight}")[2].strip("/")
    if endpoint.method == "GET":
        actor = {"actor": "ayla"}
        query = {"menu": actor, "previews": actor, "explanation": {"line": 99}}.get(route, {})
        answer = table.get("gm", route, **query)
    else:
        body = {"role": "gm"} if route == "tokens" else {"type": "declare", "actor": "ayla"}
        answer = table.post("gm", route, endpoint.method, **body)
    assert problem(answer) == (401, "bad_token")
    assert other.store.versions([table.id]) == {table.id: 2}
