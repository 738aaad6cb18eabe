"""The application inside another, its files, and its health."""

import asyncio
import re
import signal
from pathlib import Path
from queue import SimpleQueue
from threading import Event

import httpx2
import pytest

from affray import BadInput
from affray.events.stores import StoreUnavailable
from affray.hosting import Host
from affray.replays.page import PARTS
from affray.server import create_app, health
from affray.server.pages import STATIC
from tests.postgres import Cluster
from tests.server.clients import Table, bearer, client, create, problem, views_until
from tests.server.running import OPERATOR, serving, started


def test_it_works_when_mounted_and_lets_the_outer_server_stop():
    with started(Path(__file__).with_name("mounted.py")) as server, client(server.url) as http:
        assert http.get("openapi.json").json()["servers"] == [{"url": "/game/combat"}]
        page = http.get(server.url.rstrip("/"), follow_redirects=True)
        assert page.url == server.url
        links = re.findall(r'(?:src|href)="([^":#]+)"', page.text)
        assert {http.get(page.url.join(link)).status_code for link in links} == {200}
        for headers in {}, bearer(OPERATOR):
            assert problem(http.get("fights", headers=headers)) == (403, "no_operator")
        assert problem(http.get("nowhere")) == (404, "not_found")

        table = Table(http, http.post(page.url.join("/start")).json())
        with table.stream("spectator") as stream:
            events = [e["event"] for view in views_until(stream, round=2) for e in view["events"]]
            assert {e["by"] for e in events if e["type"] == "declare"} == {"default"}
            assert server.stop() == -signal.SIGTERM  # as uvicorn ends, once it has shut down
            assert {event["event"] for event in stream} <= {"view"}
        assert "Application shutdown complete" in server.stderr


def test_the_pages_files_are_served_under_a_strict_policy(http):
    page = http.get("")
    assert page.content == (STATIC / "index.html").read_bytes()
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    for prefix, folder in ("static", STATIC), ("static/parts", PARTS):
        for file in [path for path in folder.rglob("*.*") if path.suffix != ".ts"]:
            response = http.get(f"{prefix}/{file.relative_to(folder).as_posix()}")
            assert response.content == file.read_bytes()
            assert ("javascript" in response.headers["content-type"]) == (file.suffix == ".js")
    for path in "static/%2e%2e/app.py", "static/parts/..%2fassembly.py", "static/%00":
        assert problem(http.get(path)) == (404, "not_found")


def test_no_answer_is_cached_or_sniffed(http, table):
    for response in table.get("gm"), table.get("gm", "log"), http.get("nowhere"):
        assert response.headers["cache-control"] == "no-store"
        assert response.headers["x-content-type-options"] == "nosniff"


def ask(app, path, times=1, **more):
    async def get():
        transport = httpx2.ASGITransport(app, raise_app_exceptions=False)
        async with httpx2.AsyncClient(transport=transport, base_url="http://affray.test") as http:
            return [await http.get(path, **more) for _ in range(times)]

    return asyncio.run(get())


@pytest.fixture
def host():
    with Host("memory:", timer=False) as host:
        yield host


def test_the_hosts_own_bots_are_listed():
    with Host("memory:", timer=False, bots={"coward": lambda *given: None}) as host:
        [answer] = ask(create_app(host), "/bots")
    assert {"sensible", "coward"} <= set(answer.json())


def test_a_store_that_hangs_is_unhealthy_and_is_asked_only_once(host, monkeypatch):
    asked, freed = SimpleQueue(), Event()
    monkeypatch.setattr(health, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(host.store, "fights", lambda limit: asked.put(1) or freed.wait())
    answers = ask(create_app(host), "/health", times=3)
    asked.get(timeout=30)  # its thread may have been slow to start
    freed.set()
    assert list(map(problem, answers)) == [(503, "store_unavailable")] * 3
    assert asked.empty()


@pytest.mark.parametrize(
    ("error", "told"),
    [(StoreUnavailable, (503, "store_unavailable")), (KeyError, (500, "internal"))],
)
def test_a_failure_tells_the_client_nothing_of_the_server(host, monkeypatch, error, told):
    def fail(*arguments):
        raise error("/srv/private/fights.db")

    monkeypatch.setattr(host.store, "fights", fail)
    [answer] = ask(create_app(host, operator_token=OPERATOR), "/fights", headers=bearer(OPERATOR))
    assert problem(answer) == told
    assert "private" not in answer.text


@pytest.mark.parametrize("token", ["", "short", "sixteen letters, with spaces", b"x" * 20])
def test_a_weak_operators_token_is_refused(host, token):
    with pytest.raises(BadInput, match="operator's token"):
        create_app(host, operator_token=token)


def test_a_lost_database_fails_health_and_commands_until_it_is_back(request):
    cluster = Cluster()
    request.addfinalizer(cluster.remove)
    cluster.start()
    with serving(cluster.url) as server, client(server.url) as http:
        table = create(http)
        assert http.get("health").json() == {"status": "ok"}
        with table.stream("gm") as stream:
            next(stream)
            cluster.crash()
            assert problem(http.get("health")) == (503, "store_unavailable")
            assert problem(table.attack("party", id="one")) == (503, "store_unavailable")
            cluster.start()
            assert http.get("health").status_code == 200
            assert table.attack("party", id="one").status_code == 200
            assert next(stream)["data"]["combatants"]["ayla"]["declared"]
        assert table.get("gm", "log").text.count('"id":"one"') == 1
