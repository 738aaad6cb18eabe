import os
import signal
import socket
import subprocess
import sys

import pytest

from affray.events.receipts import HostKey
from tests.server.clients import bearer, client, create, views_until
from tests.server.running import OPERATOR, serving, started


def refusal(folder, *options, python=("-m", "affray"), token=OPERATOR):
    done = subprocess.run(
        [sys.executable, *python, "serve", "--port", "0", *map(str, options)],
        cwd=folder,
        env=os.environ | {"AFFRAY_OPERATOR_TOKEN": token},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert not (folder / "affray.db").exists()
    return done.stderr


def test_it_listens_on_loopback_and_prints_the_token_that_it_made():
    with serving(token=None) as server, client(server.url) as http:
        assert server.url == f"http://127.0.0.1:{server.port}/"
        server.process.stdout.readline()
        token = server.process.stdout.readline().split()[-1]
        assert http.get("fights", headers=bearer(token)).json() == []
        assert http.get("fights", headers=bearer(OPERATOR)).status_code == 401


def test_given_secrets_are_used_and_no_token_is_ever_printed(tmp_path):
    token, key = "a-token-that-came-from-a-file", HostKey.generate()
    (tmp_path / "token").write_text(f"{token}\r\n", encoding="utf-16")
    key.save(tmp_path / "key")
    options = "--token-file", tmp_path / "token", "--key", tmp_path / "key", "--access-log"
    with serving("memory:", *options) as server, client(server.url) as http:
        made = http.post("fights", json={"scenario": "troll"}, headers=bearer(token)).json()
        path = f"fights/{made['fight']}/receipt"
        assert http.get(path, headers=bearer(made["gm"])).json()["host_key"] == key.public
        http.get(path, params={"token": made["gm"]})
        server.stop()
        printed = server.process.stdout.read() + server.stderr
    assert f'"GET /{path} HTTP/1.1" 401' in printed
    assert token not in printed
    assert made["gm"] not in printed


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_cleanly_with_streams_open_and_goes_on_after_a_restart(tmp_path, stop):
    store = f"sqlite:{tmp_path}/fights.db"
    with serving(store) as server, client(server.url) as http:
        table = create(http)
        table.attack("party")
        with table.stream("party") as one, table.stream("raiders") as two:
            position = next(one)["data"]["position"]
            next(two)
            server.process.send_signal(stop)
            assert list(one) == list(two) == []  # httpx2 raises if a stream is cut, not ended
        assert (server.process.wait(30), server.stderr) == (0, "")
    assert [file.name for file in tmp_path.iterdir()] == ["fights.db"]
    kept = (tmp_path / "fights.db").read_bytes()
    assert not any(token.encode() in kept for token in (OPERATOR, *table.tokens.values()))

    with serving(store, port=server.port) as server, client(server.url) as http:
        table = table.on(http)
        table.attack("raiders")
        with table.stream("party", after=position) as stream:
            assert views_until(stream, round=2)[0]["events"][0]["line"] == position + 1


def test_a_client_that_has_stalled_does_not_spoil_the_shutdown():
    hasty = (
        "from affray.server import connections, running; connections.GRACE_SECONDS = 0.2;"
        "from affray.cli import main; main()"
    )
    with (
        started("-c", hasty, "serve", "--store", "memory:", "--port", "0") as server,
        socket.create_connection(("127.0.0.1", server.port), timeout=30) as stalled,
    ):
        head = f"Authorization: Bearer {OPERATOR}\r\nContent-Length: 9\r\nExpect: 100-continue"
        stalled.sendall(f"POST /fights HTTP/1.1\r\n{head}\r\n\r\n".encode())
        assert stalled.recv(100).startswith(b"HTTP/1.1 100 ")
        assert (server.stop(), server.stderr) == (0, "")


def test_a_busy_port_is_a_clear_error(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        assert f"port {port} of 127.0.0.1 is in use" in refusal(tmp_path, "--port", port)


@pytest.mark.parametrize("module", ["starlette", "uvicorn", "httptools"])
def test_a_missing_extra_gets_the_install_line(tmp_path, module):
    without = f"import sys; sys.modules[{module!r}] = None; from affray.cli import main; main()"
    assert 'pip install ".[server]"' in refusal(tmp_path, python=("-c", without))


def test_bad_options_are_clear_errors(tmp_path):
    assert "AFFRAY_OPERATOR_TOKEN: the operator's token must" in refusal(tmp_path, token="")
    assert "absent: there is no such file" in refusal(tmp_path, "--token-file", "absent")
    assert "unknown kind of store" in refusal(tmp_path, "--store", "mysql://x")
    assert "is not an address" in refusal(tmp_path, "--host", "." * 70)
