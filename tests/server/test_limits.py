import socket
import time
from contextlib import ExitStack, suppress

import pytest

from affray import BadInput
from affray.server import Limits, limits
from affray.server.errors import TooFast
from tests.server.clients import bearer, client, create, problem
from tests.server.running import serving, started

CLOSE = b"Connection: close\r\n\r\n"


def until(status, ask):
    """The first of at most 200 answers that has this status."""
    for _ in range(200):
        if (response := ask()).status_code == status:
            return response
        time.sleep(0.01)
    pytest.fail(f"no answer had the status {status}")


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=30)


def test_a_client_may_burst_for_five_seconds_and_then_keeps_to_the_rate():
    now = 100.0
    throttle = limits.Throttle(2, lambda: now)
    for _ in range(10):
        throttle.charge("ayla")
    with pytest.raises(TooFast):
        throttle.charge("ayla")
    throttle.charge("bob")

    now += 1
    throttle.charge("ayla")
    throttle.charge("ayla", 7)
    with pytest.raises(TooFast) as refused:
        throttle.charge("ayla")
    assert refused.value.retry_after == 3  # six requests over, at two a second


def test_only_so_many_clients_are_remembered(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CLIENTS", 2)
    throttle = limits.Throttle(1)
    for name in "abac":
        throttle.charge(name)
    assert [name in throttle for name in "abc"] == [True, False, True]


@pytest.mark.parametrize("rate", [-1, float("nan"), float("inf"), "fast"])
def test_a_limit_is_a_number(rate):
    with pytest.raises(BadInput, match="rate"):
        Limits(rate=rate)


def test_one_who_floods_slows_nobody_else():
    with serving("memory:", "--rate", "0.5") as server, client(server.url) as http:
        table = create(http)
        table.view("raiders")
        refused = until(429, lambda: table.get("party"))
        assert problem(refused) == (429, "too_fast")
        assert int(refused.headers["retry-after"]) >= 1
        assert table.get("spectator").status_code == 200

        guesses = (bearer(f"guess-{number}") for number in range(200))
        until(429, lambda: http.get(f"fights/{table.id}", headers=next(guesses)))
        until(429, lambda: http.get("samples"))
        assert table.get("raiders").status_code == 200
        assert http.get("health").status_code == 200
        assert create(http).id != table.id


@pytest.fixture(scope="module")
def small():
    options = "--max-body", "1000", "--max-connections", "5", "--max-streams-each", "2"
    with serving("memory:", "--rate", "0", *options) as server:
        yield server


def test_a_body_is_limited_whether_or_not_it_states_its_length(small):
    with client(small.url) as http:
        table = create(http)
        path, headers = f"fights/{table.id}/commands", bearer(table.tokens["party"])
        command = b'{"type": "declare", "actor": "ayla"}'
        for body in command.ljust(1001), iter([command, b" " * 500, b" " * 500]), b" " * 3_000_000:
            assert problem(http.post(path, content=body, headers=headers)) == (413, "too_large")
        assert http.post(path, content=command.ljust(1000), headers=headers).status_code == 200


def test_streams_are_limited_and_leave_room_for_commands(small):
    with client(small.url) as http, ExitStack() as held:
        table = create(http)
        kept = [held.enter_context(table.stream("party")) for _ in range(2)]
        assert problem(table.get("party", "stream")) == (503, "busy")
        kept += [held.enter_context(table.stream("raiders")) for _ in range(2)]
        assert problem(table.get("gm", "stream")) == (503, "busy")
        assert table.attack("party").status_code == 200
        held.close()
        path, headers = f"fights/{table.id}/stream", bearer(table.tokens["party"])
        until(200, lambda: http.head(path, headers=headers))


def test_connections_are_limited(small):
    with client(small.url) as http:
        with ExitStack() as held:
            for _ in range(5):
                held.enter_context(connect(small))
            assert problem(http.get("health")) == (503, "busy")
        until(200, lambda: http.get("health"))


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (b"/bots HTTP/1.1\r\nX-Long: " + b"a" * 65_000 + b"\r\n\r\n", 200),
        (b"/bots HTTP/1.1\r\nX-Long: " + b"a" * 65_536 + b"\r\n\r\n", 431),
        (b"/bots HTTP/1.1\r\nX-Long: " + b"a" * 100_000 + b"\r\n\r\n", 431),
        (b"/bots HTTP/1.1\r\n" + b"X-Many: b\r\n" * 9_000 + b"\r\n", 431),
        (b"/bots?" + b"q" * 40_000 + b" HTTP/1.1\r\nX-Long: " + b"a" * 40_000 + b"\r\n\r\n", 431),
        (b"/bots HTTP/1.1\r\nX-Unfinished: " + b"a" * 100_000, 431),
    ],
    ids=["within", "just over", "long", "many", "with the query", "unfinished"],
)
def test_headers_are_limited(shared_server, head, status):
    with connect(shared_server) as connection:
        connection.sendall(b"GET " + head)
        assert connection.recv(100).startswith(b"HTTP/1.1 %d " % status)


@pytest.mark.parametrize(
    "cut_after", [b"1.1\r\nUpg", b"\nUpgrade", b"\nUpgrade:", b"\r\n\r\n", b"}"]
)
def test_an_offer_to_upgrade_is_declined_and_the_body_is_read(shared_server, table, cut_after):
    body = b'{"type": "gm", "note": "hello"}'
    request = (
        f"POST /fights/{table.id}/commands HTTP/1.1\r\nUpgrade: h2c\r\nConnection: Upgrade\r\n"
        f"Authorization: Bearer {table.tokens['gm']}\r\nContent-Length: {len(body)}\r\n\r\n"
    ).encode() + body
    cut = request.index(cut_after) + len(cut_after)
    with connect(shared_server) as connection:
        connection.sendall(request[:cut])
        time.sleep(0.05)
        connection.sendall(request[cut:] + request + b"GET /bots HTTP/1.1\r\n" + CLOSE)
        assert connection.makefile("rb").read().count(b"HTTP/1.1 200 ") == 3


def test_a_body_that_looks_like_an_upgrade_header_is_left_alone(shared_server):
    body = b"a\nupgrade: h2c"
    with connect(shared_server) as connection:
        head = b"GET /bots HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % len(body)
        connection.sendall(head + body + b"GET /bots HTTP/1.1\r\n" + CLOSE)
        assert connection.makefile("rb").read().count(b"HTTP/1.1 200 ") == 2


def test_the_limits_are_those_of_each_request_and_not_of_its_connection(http, table):
    for _ in range(150):
        assert http.get("bots", headers={"X-Long": "a" * 1000}).status_code == 200
    chunks = iter([b'{"type": "declare", "actor": "ayla"}', *[b" "] * 30_000])
    headers = bearer(table.tokens["party"])
    assert http.post(f"fights/{table.id}/commands", content=chunks, headers=headers).is_success


def test_requests_cannot_be_queued_without_end(shared_server):
    def answered(requests):
        request, heard = b"GET /bots HTTP/1.1\r\n", b""
        with connect(shared_server) as connection, suppress(ConnectionResetError):
            connection.sendall((request + b"\r\n") * (requests - 1) + request + CLOSE)
            while chunk := connection.recv(1 << 16):
                heard += chunk
        return heard.count(b"HTTP/1.1 200 ")

    assert answered(50) == 50
    assert answered(1000) < 1000


def test_a_request_that_never_finishes_is_dropped_but_a_stream_is_not():
    impatient = (
        "from affray.server import connections; connections.REQUEST_SECONDS = 2;"
        "from affray.cli import main; main()"
    )
    with (
        started("-c", impatient, "serve", "--store", "memory:", "--port", "0") as server,
        client(server.url) as http,
    ):
        table = create(http)
        half = (
            f"POST /fights/{table.id}/commands HTTP/1.1\r\nContent-Length: 99\r\n"
            f"Authorization: Bearer {table.tokens['gm']}\r\n\r\n{{"
        )
        with table.stream("gm") as stream, ExitStack() as held:
            next(stream)
            stalled = [held.enter_context(connect(server)) for _ in range(3)]
            stalled[1].sendall(half[:20].encode())
            stalled[2].sendall(half.encode())
            assert [connection.recv(100) for connection in stalled] == [b""] * 3
            refused = held.enter_context(connect(server))
            refused.sendall(b"POST /fights HTTP/1.1\r\nContent-Length: 2\r\n\r\n")
            assert refused.recv(100).startswith(b"HTTP/1.1 401 ")
            refused.sendall(b"{}")
            assert refused.makefile("rb").read().endswith(b"}")  # the rest, and then the end
            table.attack("party")
            assert next(stream)["event"] == "view"
        server.stop()
        assert server.stderr == ""
