import asyncio

import affray
from affray.hosting import GM, Host
from affray.server import streams
from affray.server.limits import Limits
from tests.postgres import postgres_url
from tests.server.clients import bearer, client, create, problem, views_until
from tests.server.running import serving


def lines(views):
    return [event["line"] for view in views for event in view["events"]]


def test_a_stream_gives_each_line_once_and_resumes_from_its_id(table):
    with table.stream("spectator") as stream:
        first = next(stream)
        table.play_round()
        seen = [first["data"], *views_until(stream, round=2)]
    assert (first["event"], first["id"]) == ("view", str(first["data"]["position"]))
    table.play_round()
    whole = list(range(1, table.view("spectator")["length"] + 1))

    position = seen[-1]["position"]
    with table.stream("spectator", after=position) as stream:
        assert lines(seen + views_until(stream, round=3)) == whole
    # A browser connects again to the same URL, so the header must win.
    with table.stream("spectator", {"Last-Event-ID": str(position)}, after=0) as stream:
        assert lines(seen + views_until(stream, round=3)) == whole


def test_text_cannot_forge_an_event(table):
    note = "one\n\nevent: problem\r\ndata: {}\u2028two"
    with table.stream("spectator") as stream:
        next(stream)
        table.send("gm", "gm", note=note)
        assert next(stream)["data"]["events"][0]["event"]["note"] == note


def test_a_bad_position_is_refused_before_the_stream_starts(http, table):
    headers = bearer(table.tokens["gm"]) | {"Last-Event-ID": "soon"}
    assert problem(http.get(f"fights/{table.id}/stream", headers=headers)) == (400, "bad_input")


def test_asking_only_for_the_headers_leaves_the_connection_free(http, table):
    response = http.head(f"fights/{table.id}/stream", headers=bearer(table.tokens["gm"]))
    assert response.status_code == 200
    assert table.view()["round"] == 1


def test_a_quiet_stream_is_kept_alive(monkeypatch):
    monkeypatch.setattr(streams, "HEARTBEAT_SECONDS", 0.01)

    async def follow(host):
        sent, all_streams = [], streams.Streams(host, Limits())

        async def send(message):
            sent.append(message.get("body"))
            if sent.count(b": still here\n\n") == 3:
                all_streams.close()

        scope = {"type": "http", "method": "GET"}
        fight, never = host.create("troll").fight, asyncio.Event().wait
        await all_streams.run(fight, GM, 0, lambda: asyncio.sleep(0), scope, never, send)
        return sent

    with Host("memory:") as host:
        sent = asyncio.run(follow(host))
    assert sum(b"event: view" in (body or b"") for body in sent) == 1
    assert sent[-2:] == [b": still here\n\n", b""]


def test_two_servers_share_one_postgresql():
    with (
        postgres_url() as url,
        serving(url) as one,
        serving(url) as two,
        client(one.url) as first,
        client(two.url) as second,
    ):
        here = create(first)
        there = here.on(second)
        with there.stream("raiders") as stream:
            next(stream)
            here.attack("party", id="once")
            assert next(stream)["data"]["combatants"]["ayla"]["declared"]
            here.attack("raiders")
            assert views_until(stream, round=2)[-1]["head"] == here.view("raiders")["head"]
        assert there.attack("party", id="once").json()["round"] == 1  # the first answer again
        assert there.get("gm", "receipt").json() == here.get("gm", "receipt").json()

        timed = create(first, time_limit=1).on(second)
        with timed.stream("gm") as stream:
            events = [e["event"] for view in views_until(stream, round=2) for e in view["events"]]
        late = [event["actor"] for event in events if event.get("by") == "default"]
        assert late[:2] == ["ayla", "orc"]
        assert affray.audit(timed.get("gm", "log").content.splitlines(keepends=True)).sound
