import json
import os
import re
import subprocess
import sys
from importlib.metadata import version

import pytest
from click.testing import CliRunner

from affray.cli import COMMANDS, main

PROGRAM = """
import sys, types, click
from affray.cli import COMMANDS, main
from affray.cli.output import *; from affray.cli.progress import progress
from affray.events.errors import *

@click.command("import")
def probe():
    {}

sys.modules["affray.cli.probe"] = types.ModuleType("probe")
sys.modules["affray.cli.probe"].probe = probe
COMMANDS["import"] = ("probe", "")
main(["import"])
"""
PLAIN_ENV = {key: value for key, value in os.environ.items() if not re.search("COLOR|TTY_", key)}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and terminals")


def run(body, encoding="utf-8", **streams):
    """A real process, whose one command is `body`."""
    return subprocess.run(
        [sys.executable, "-c", PROGRAM.format(body)],
        env=PLAIN_ENV | {"PYTHONIOENCODING": encoding, "TERM": "xterm"},
        encoding=encoding,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
    )


def test_help_lists_every_command_and_loads_none():
    done = subprocess.run(
        [sys.executable, "-v", "-m", "affray", "--help"], capture_output=True, text=True, check=True
    )
    assert re.findall(r"^  ([a-z]+)  ", done.stdout, re.MULTILINE) == list(COMMANDS)
    loaded = set(re.findall(r"^import '([\w.]+)'", done.stderr, re.MULTILINE))
    assert {name for name in loaded if name.startswith("affray.cli.")} == {"affray.cli.output"}
    assert not loaded & {"rich", "msgspec", "transitions", "affray.engine"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_exists(name):
    result = CliRunner().invoke(main, [name, "--help"], catch_exceptions=False)
    assert result.stdout.startswith(f"Usage: affray {name} ")


def test_version():
    assert CliRunner().invoke(main, ["--version"]).stdout == f"affray {version('affray')}\n"


def test_a_misspelt_command():
    result = CliRunner().invoke(main, ["Audti"])
    assert result.exit_code == 2
    assert "did you mean 'audit'?" in result.stderr


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        ("UnsoundLog('torn', 3, 'a')", 1, "Error: a: line 3: torn\n"),
        ("BadInput('low', 'hp', 'a')", 2, "Error: a: hp: low\n"),
        (r"AffrayError('\x1b[2J')", 2, "Error: \\x1b[2J\n"),
        ("OSError(28, 'No space')", 2, "Error: [Errno 28] No space\n"),
        ("KeyboardInterrupt", 130, "\nInterrupted.\n"),
        ("click.Abort", 130, "\nInterrupted.\n"),
    ],
)
def test_an_error_is_one_message_and_loses_no_output(error, status, message):
    done = run(f"print('so far'); raise {error}")
    assert (done.returncode, done.stdout, done.stderr) == (status, "so far\n", message)


@posix
@pytest.mark.parametrize("body", ["print(1)", "print('x' * 99999)", "console().print(1)"])
def test_a_closed_pipe_is_quiet_and_no_finding(body):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = run(body, stdout=pipe)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize(
    ("encoding", "shown"),
    [("ascii", r"\xe9 -2 -> \u9b3c"), ("cp1252", r"é -2 -> \u9b3c"), ("utf-8", "é −2 → 鬼")],
)
def test_any_encoding(encoding, shown):
    text = "é −2 → 鬼"
    done = run(f"t = {text!a}; print(t); console().print(t); print_json([t + chr(155)])", encoding)
    plain, rich, data = done.stdout.splitlines()
    assert (plain, rich, json.loads(data)) == (shown, shown, [text + "\x9b"])
    assert data.isascii()


def test_piped_output_is_plain_and_unwrapped():
    text = "[red]Bob[/] :smile: 12 " * 30 + "end"
    done = run(f"with progress('Work', 1) as done: console().print({text!r}, style='red'); done(1)")
    assert (done.stdout, done.stderr) == (text + "\n", "")


@posix
def test_progress_shows_on_a_terminal_and_leaves_results_in_their_pipe():
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", 0) as screen, os.fdopen(terminal) as terminal:
        done = run("with progress('[b]Work', 3) as done: print('result'); done(3)", stderr=terminal)
        shown = screen.read(4096)
    assert done.stdout == "result\n"
    assert b"[b]Work" in shown
    assert b"3/3" in shown
