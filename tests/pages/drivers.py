"""Debian's Firefox and WebKit, which Playwright cannot drive, through their own WebDriver servers.

Each is given the test's server as its proxy. So any name leads there, and nowhere else.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx2

from tests.needs import need

PATIENCE = 90  # seconds


def eventually(look, what):
    """What `look` gives, once that is true."""
    deadline = time.monotonic() + PATIENCE
    while True:
        with suppress(OSError, httpx2.TransportError):
            if found := look():
                return found
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)


class Window:
    """`command(name, **fields)` gives a WebDriver command, by the name that Firefox has for it."""

    def __init__(self, command):
        self.command = command

    def visit(self, url):
        self.command("Navigate", url=url)

    def run(self, script, *arguments):
        return self.command("ExecuteScript", script=script, args=arguments)

    def find(self, selector, text=""):
        """The first that is shown and has this text, once there is one that can be used."""
        script = """return [...document.querySelectorAll(arguments[0])].find((node) =>
            node.getClientRects().length && node.textContent.includes(arguments[1])
            && node.getAttribute("aria-disabled") !== "true") ?? null"""
        return eventually(lambda: self.run(script, selector, text), f"{selector} with {text!r}")

    def click(self, selector, text=""):
        node = self.find(selector, text)
        self.run("arguments[0].scrollIntoView({block: 'center'})", node)
        self.command("ElementClick", id=next(iter(node.values())))

    def type(self, label, text):
        node = self.run("return arguments[0].control", self.find("label", label))
        self.command("ElementSendKeys", id=next(iter(node.values())), text=text)

    def click_at(self, x, y):
        moves = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.command(
            "PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": moves}]
        )


@contextmanager
def running(*command, home):
    env = os.environ | {"HOME": str(home)}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=env, start_new_session=True, **quiet) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def firefox(server, folder):
    program = need(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    preferences = {"marionette.port": 0, "network.proxy.type": 1, "dom.security.https_first": False}
    for scheme in "http", "ssl":
        preferences[f"network.proxy.{scheme}"] = "127.0.0.1"
        preferences[f"network.proxy.{scheme}_port"] = server.port
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    with running(program, "--headless", "--marionette", "--profile", folder, home=folder):
        port = eventually((folder / "MarionetteActivePort").read_text, "Firefox")
        with (
            socket.create_connection(("127.0.0.1", int(port))) as link,
            link.makefile("rb") as told,
        ):

            def receive():
                length = b"".join(iter(lambda: told.read(1) or b":", b":"))
                return json.loads(told.read(int(length)))

            def command(name, **fields):
                message = json.dumps([0, 1, f"WebDriver:{name}", fields]).encode()
                link.sendall(b"%d:%s" % (len(message), message))
                _, _, error, answer = receive()
                assert not error, error
                return answer.get("value")

            receive()
            command("NewSession")
            command("SetWindowRect", width=1360, height=900)
            yield Window(command)


_PATHS = {
    "Navigate": "url",
    "ExecuteScript": "execute/sync",
    "ElementClick": "element/{id}/click",
    "ElementSendKeys": "element/{id}/value",
    "PerformActions": "actions",
    "SetWindowRect": "window/rect",
}


@contextmanager
def webkit(server, folder):
    program = need(shutil.which("WebKitWebDriver"), "WebKit's driver (webkit2gtk-driver)")
    display = need(shutil.which("xvfb-run"), "xvfb-run")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/"
    with (
        running(
            display, "-a", "-s", "-screen 0 1400x1000x24", program, f"--port={port}", home=folder
        ),
        httpx2.Client(base_url=url, timeout=PATIENCE, trust_env=False) as http,
    ):

        def post(path, fields):
            response = http.post(path, json=fields)
            assert response.is_success, response.text
            return response.json()["value"]

        eventually(lambda: http.get("status"), "WebKit")
        proxy = {"proxyType": "manual", "httpProxy": f"127.0.0.1:{server.port}"}
        session = post("session", {"capabilities": {"alwaysMatch": {"proxy": proxy}}})["sessionId"]

        def command(name, **fields):
            return post(f"session/{session}/{_PATHS[name].format(**fields)}", fields)

        yield Window(command)
