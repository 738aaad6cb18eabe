"""`affray stdio`."""

import sys
from contextlib import closing
from threading import Lock

import click

from affray.cli.output import print_json
from affray.cli.stores import store_option
from affray.events.errors import BadInput
from affray.events.limits import MAX_SCENARIO_BYTES
from affray.hosting import Host, HostKey, Problem
from affray.hosting.calls import Calls


@click.command()
@store_option
@click.option("--key", metavar="FILE", help="Sign receipts with this key, not the store's own.")
def stdio(url: str, key: str | None) -> None:
    """Host fights for another program: a JSON call a line in, and a JSON answer a line out.

    \b
    {"ref": 1, "op": "create", "scenario": "troll"}
    {"ref": 2, "op": "view", "fight": "…", "token": "…"}

    The calls are create, fights, invite, seat, send, check, view, menu, export, receipt, proof,
    explain, subscribe, unsubscribe, label, finalize, reveal, results, delete, delete_matching,
    backup, health and metrics.
    A bad line gets an error line. It stops at the end of its input.
    """
    lock = Lock()

    def write(message: object) -> None:
        with lock:
            print_json(message)
            sys.stdout.flush()

    read = sys.stdin.buffer.readline
    signer = None if key is None else HostKey.load(key)
    with Host(url, key=signer) as host, closing(Calls(host, write)) as calls:
        while line := read(MAX_SCENARIO_BYTES + 1):
            if len(line) > MAX_SCENARIO_BYTES:
                while line and not line.endswith(b"\n"):
                    line = read(MAX_SCENARIO_BYTES)
                error = BadInput(f"this line is beyond the limit of {MAX_SCENARIO_BYTES >> 20} MiB")
                write({"ref": None, "error": Problem.of(error)})
            elif line := line.removeprefix(b"\xef\xbb\xbf").strip():
                calls.answer(line)
