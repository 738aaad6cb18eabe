"""`affray serve`."""

import os
import secrets
import sys
from ipaddress import ip_address

import click

from affray.cli.output import print_notes
from affray.cli.stores import store_option
from affray.events.errors import import_extra, located
from affray.events.files import read_text
from affray.events.receipts import HostKey
from affray.events.text import inert
from affray.hosting import Host

TOKEN_VARIABLE = "AFFRAY_OPERATOR_TOKEN"
_MAX_TOKEN_FILE = 1 << 20


@click.command(context_settings={"show_default": True})
@click.option("--host", "address", metavar="ADDRESS", default="127.0.0.1", help="Listen here.")
@click.option(
    "--port", metavar="N", type=click.IntRange(0, 65535), default=8000, help="0 finds a free one."
)
@store_option
@click.option("--token-file", metavar="FILE", help="Read the operator's token from here.")
@click.option("--key", metavar="FILE", help="Sign with this key, not one kept in the store.")
@click.option(
    "--rate",
    metavar="N",
    type=click.FloatRange(0),
    default=50,
    help="Requests a second for each token; 0 lifts the limit.",
)
@click.option(
    "--max-body", metavar="BYTES", type=click.IntRange(1), default=1 << 20, help="Largest request."
)
@click.option(
    "--max-connections", metavar="N", type=click.IntRange(2), default=10_000, help="Most in all."
)
@click.option(
    "--max-streams-each", metavar="N", type=click.IntRange(1), default=100, help="Most for a token."
)
@click.option(
    "--read-workers",
    metavar="N",
    type=click.IntRange(0, 64),
    default=2,
    help="Processes that make explanations and replay pages.",
)
@click.option("--access-log", is_flag=True, help="Log each request on stderr.")
def serve(
    address: str,
    port: int,
    url: str,
    token_file: str | None,
    key: str | None,
    rate: float,
    max_body: int,
    max_connections: int,
    max_streams_each: int,
    read_workers: int,
    access_log: bool,
) -> None:
    """Host fights over HTTP, with a page to play them on.

    Creating and managing fights needs the operator's token. It comes from --token-file or
    AFFRAY_OPERATOR_TOKEN; with neither, one is made and printed. Ctrl-C stops the server.
    """
    for module in "starlette", "uvicorn", "httptools":
        import_extra(module, "server")
    from affray.server import Limits, create_app, running

    given = _given_token(token_file)
    token = given or secrets.token_urlsafe(32)
    signer = None if key is None else HostKey.load(key)
    connections = running.allow_connections(max_connections)
    # Streams stay open, so they may not take the connections that commands need.
    streams = connections * 4 // 5
    limits = Limits(
        body=max_body,
        rate=rate,
        streams=streams,
        streams_each=max_streams_each,
        workers=read_workers,
    )

    # The port comes first, so that a mistake in it leaves no new store behind.
    with running.listen(address, port) as listener, Host(url, key=signer) as host:

        def announce() -> None:
            print(f"Serving on {running.url_of(listener)}")
            print(f"Store: {inert(host.store.name)}")
            if not given:
                print(f"Operator's token, until this server stops: {token}")
            sys.stdout.flush()
            if connections < max_connections:
                limit = f"this system's limit on open files allows only {connections:,} connections"
                print_notes(f"Warning: {limit}.")
            if not ip_address(listener.getsockname()[0]).is_loopback:
                print_notes(
                    "Warning: tokens will cross the network in the clear, unless a proxy adds TLS."
                )

        app = create_app(host, operator_token=token, limits=limits)
        running.run(app, listener, connections=connections, access_log=access_log, ready=announce)


def _given_token(file: str | None) -> str | None:
    from affray.server.access import check_operator_token

    if file is not None:
        with located(file=file):
            return check_operator_token(read_text(file, _MAX_TOKEN_FILE).strip())
    if TOKEN_VARIABLE in os.environ:
        with located(TOKEN_VARIABLE):
            return check_operator_token(os.environ[TOKEN_VARIABLE].strip())
    return None
