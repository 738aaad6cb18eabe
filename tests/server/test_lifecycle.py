"""A fight's life over HTTP: labels, the clock, finality, results, deletion and backups."""

import asyncio
import resource
import sys
from uuid import uuid4

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

import affray
from affray.hosting import GM, Host, import_fight
from affray.server import create_app
from tests.needs import need
from tests.postgres import postgres_url
from tests.server.clients import bearer, client, create, problem
from tests.server.running import OPERATOR, serving


def operate(http, method, path, **more):
    return http.request(method, path, headers=bearer(OPERATOR), **more)


def listed(http, **query):
    return [one["fight"] for one in operate(http, "GET", "fights", params=query).json()]


def results_of(http, table):
    feed = operate(http, "GET", "results", params={"limit": 1000}).json()
    return [result for result in feed if result["fight"] == table.id]


def test_a_conceded_fight_is_made_final_once_and_takes_no_more_commands(http):
    table = create(http, labels={"account": "7"})
    assert problem(table.post("gm", "finalize")) == (409, "not_ended")
    assert problem(table.send("party", "concede", side="raiders")) == (403, "not_yours")
    table.send("raiders", "concede", side="raiders").raise_for_status()
    assert problem(table.post("party", "finalize")) == (403, "gm_only")
    assert results_of(http, table) == []

    final = {"fight": table.id, "head": table.view()["head"]}
    assert table.post("gm", "finalize").json() == final
    assert operate(http, "POST", f"fights/{table.id}/finalize").json() == final
    assert table.view("spectator")["final"]
    assert problem(table.send("gm", "gm", rewind=1)) == (409, "final")
    [result] = results_of(http, table)
    assert result.items() >= (final | {"winner": "party", "labels": {"account": "7"}}).items()
    after = operate(http, "GET", "results", params={"after": result["cursor"] - 1, "limit": 1})
    assert after.json() == [result]


def test_survivors_are_carried_over_twice_only_if_that_is_asked_for(http):
    table = create(http, auto_finalize=True)
    table.send("raiders", "concede", side="raiders").raise_for_status()
    wolf = {"id": "wolf", "side": "beasts", "hp": 5}
    new = {"scenario": {"ruleset": "greatswords", "combatants": [wolf]}, "carry_over": table.id}
    assert operate(http, "POST", "fights", json=new).status_code == 201
    assert problem(operate(http, "POST", "fights", json=new)) == (409, "already_carried")
    assert operate(http, "POST", "fights", json=new | {"carry_over_again": True}).status_code == 201


def test_a_body_that_an_upgrade_has_cost_is_named_as_such():
    with Host("memory:", timer=False) as host:
        app = httpx2.ASGITransport(create_app(host, operator_token=OPERATOR))
        headers = bearer(OPERATOR) | {"Upgrade": "h2c"}
        asked = httpx2.AsyncClient(transport=app).post("http://app/fights", headers=headers)
        assert "--http h11" in asyncio.run(asked).json()["message"]


def test_the_gm_alone_runs_the_clock(http):
    table = create(http, time_limit=600, paused=True)
    assert (table.view()["paused"], table.view()["deadline"]) == (True, None)
    assert problem(table.send("party", "clock", paused=False)) == (403, "gm_only")
    table.send("gm", "clock", paused=False, time_limit=900).raise_for_status()
    view = table.view("party")
    assert (view["paused"], view["time_limit"], view["deadline"] is None) == (False, 900, False)


def test_fights_are_found_and_deleted_by_their_labels(http):
    guild = str(uuid4())
    one, two = (create(http, labels={"guild": guild, "a[b]&c": name}) for name in ("ann", "é=?"))
    mine = {"labels[guild]": guild}
    assert listed(http, **mine) == sorted([one.id, two.id])
    assert listed(http, **mine, **{"labels[a[b]&c]": "é=?"}) == [two.id]
    assert listed(http, **mine, outcome="won") == listed(http, **mine, final="true") == []
    assert guild not in one.get("gm").text + one.get("gm", "log").text

    changes = {"guild": None, "tier": "gold"}
    changed = operate(http, "PATCH", f"fights/{one.id}/labels", json=changes)
    assert changed.json() == {"a[b]&c": "ann", "tier": "gold"}
    assert operate(http, "DELETE", "fights", params=mine).json() == [two.id]
    assert (one.get("gm").status_code, two.get("gm").status_code) == (200, 404)


@pytest.mark.parametrize(
    "query",
    ["", "lables[a]=b", "labels=a", "limit=1", "labels[a]=b&labels[a]=c", "final=true&final=false"],
)
def test_a_filter_that_is_absent_or_unclear_deletes_nothing(http, table, query):
    assert problem(operate(http, "DELETE", f"fights?{query}")) == (400, "bad_input")
    assert table.get("gm").status_code == 200


@pytest.mark.parametrize("query", ["export=attic", "final=true"])
def test_a_deletion_with_a_condition_that_it_would_ignore_is_refused(http, table, query):
    assert problem(operate(http, "DELETE", f"fights/{table.id}?{query}")) == (400, "bad_input")
    assert table.get("gm").status_code == 200


def test_only_the_operator_manages_the_store(http, table):
    fight = f"fights/{table.id}"
    routes = [("DELETE", fight), ("DELETE", "fights?final=false"), ("PATCH", f"{fight}/labels")]
    routes += [("GET", path) for path in ("results", "backup", "metrics", f"{fight}/export")]
    for method, path in routes:
        for headers in {}, bearer(table.tokens["gm"]):
            assert problem(http.request(method, path, headers=headers)) == (401, "bad_token")


def test_a_deleted_fight_is_gone_from_every_server():
    with (
        postgres_url() as url,
        serving(url) as one,
        serving(url) as two,
        client(one.url) as first,
        client(two.url) as second,
    ):
        here = create(first, auto_finalize=True, labels={"account": "7"})
        there = here.on(second)
        here.send("party", "concede", side="party").raise_for_status()
        there.get("gm", "explanation", line=1).raise_for_status()
        with here.stream("gm") as near, there.stream("spectator") as far:
            next(near), next(far)
            assert operate(first, "DELETE", f"fights/{here.id}").status_code == 204
            for stream in near, far:
                [last] = stream
                assert (last["event"], last["data"]["code"]) == ("problem", "unknown_fight")
        for table in here, there:
            answers = [
                table.get("gm", route) for route in ("", "log", "receipt", "replay", "stream")
            ]
            answers += [table.get("gm", "explanation", line=1), table.attack("party")]
            answers += [table.post("gm", "finalize"), table.post("gm", "tokens", role="gm")]
            answers += [operate(table.http, "DELETE", f"fights/{table.id}")]
            assert set(map(problem, answers)) == {(404, "unknown_fight")}
        assert results_of(second, there) == [{"cursor": 1, "fight": here.id}]
        again = operate(second, "POST", "fights", json={"scenario": "troll", "fight": here.id})
        assert problem(again) == (409, "conflict")


def test_a_backup_and_an_export_of_a_running_server_play_on_elsewhere(tmp_path):
    with serving(f"sqlite:{tmp_path}/live.db") as server, client(server.url) as http:
        table = create(http)
        table.attack("party")
        (tmp_path / "copy.db").write_bytes(operate(http, "GET", "backup").content)
        exported = operate(http, "GET", f"fights/{table.id}/export").json()
        table.attack("raiders").raise_for_status()
    with Host(f"sqlite:{tmp_path}/copy.db") as restored, Host("memory:") as other:
        lines = exported["log"].encode().splitlines(keepends=True)
        import_fight(other.store, lines, private=exported["private"].encode())
        for host in restored, other:
            who = host.identify(table.id, table.tokens["raiders"])
            assert host.send(table.id, who, {"type": "declare", "actor": "orc"}).round == 2
            assert affray.audit(host.export(table.id, GM)).sound


def test_metrics_count_commands_and_streams():
    with serving() as server, client(server.url) as http:
        table = create(http)
        table.play_round()
        table.send("party", "declare", actor="orc")
        with table.stream("gm") as stream:
            next(stream)
            text = operate(http, "GET", "metrics").text
    samples = [one for family in text_string_to_metric_families(text) for one in family.samples]
    found = {(one.name, *one.labels.values()): one.value for one in samples}
    commands = {key[1]: n for key, n in found.items() if key[0] == "affray_commands_total" and n}
    assert sorted(commands.values()) == [1, 2]
    assert found["affray_command_seconds_count",] == 3
    assert (found["affray_open_fights",], found["affray_streams",]) == (1, 1)


def test_health_fails_while_the_disk_takes_no_writes(tmp_path):
    need(sys.platform == "linux", "a limit on another process's files")
    with serving(f"sqlite:{tmp_path}/fights.db") as server, client(server.url) as http:
        table = create(http)
        assert http.get("health").status_code == 200
        usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        assert problem(table.attack("party", id="one")) == (503, "store_unavailable")
        assert problem(http.get("health")) == (503, "store_unavailable")
        assert not table.view()["combatants"]["ayla"]["declared"]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
        assert http.get("health").status_code == 200
        assert table.attack("party", id="one").status_code == 200


def test_a_hidden_fight_is_proved_once_it_is_revealed(http):
    table = create(http, hidden=["raiders"])
    assert table.view("party")["combatants"]["orc"]["hp"] is None
    download = table.get("party", "proof")
    assert f"{table.id}.proof.jsonl" in download.headers["content-disposition"]
    proof = download.content.splitlines()
    assert affray.audit(proof).receipt_line
    assert table.get("party", "explanation", line=1).is_success
    assert table.get("party", "replay").is_success
    assert problem(table.post("gm", "reveal")) == (409, "not_ended")
    table.send("gm", "gm", end=True).raise_for_status()
    assert problem(table.post("party", "reveal")) == (403, "gm_only")
    assert table.post("gm", "reveal").json() == {"fight": table.id, "head": table.view()["head"]}
    whole = table.get("spectator", "log").content.splitlines()
    assert affray.audit(whole, copy=proof).complete
