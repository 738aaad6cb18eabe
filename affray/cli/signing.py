"""`affray keygen` and `affray receipt`."""

from collections import deque
from typing import cast

import click

from affray.cli.options import check_distinct
from affray.cli.output import force_option, json_option, print_json
from affray.engine.hiding.copying import sides_of_copy
from affray.events.commands import Command, Start
from affray.events.errors import BadInput
from affray.events.log import LogReader
from affray.events.receipts import HostKey
from affray.events.text import inert


@click.command()
@click.option(
    "-o", "--output", metavar="FILE", default="host.key", show_default=True, help="The key's file."
)
@force_option
@json_option
def keygen(output: str, force: bool, as_json: bool) -> None:
    """Make an Ed25519 key for signing receipts.

    The file holds the private key, and only you can read it. Give players the public key, which is
    printed.
    """
    key = HostKey.generate()
    key.save(output, overwrite=force)
    if as_json:
        print_json({"file": output, "host_key": key.public})
    else:
        print(f"Wrote the private key to {inert(output)}. Keep it secret.")
        print(f"Public key: {key.public}")


@click.command()
@click.argument("log")
@click.option("--key", metavar="FILE", required=True, help="The key that `affray keygen` made.")
@click.option("-o", "--output", metavar="FILE", help="Write the receipt here, not to stdout.")
@force_option
@json_option
def receipt(log: str, key: str, output: str | None, force: bool, as_json: bool) -> None:
    """Sign a log's fight id, length and head.

    Whoever keeps the receipt can catch a log that was cut short or replaced, with
    `affray audit LOG --receipt FILE`. Signing checks the hash chain, but not the rules.
    """
    signer = HostKey.load(key)
    reader = LogReader(log)
    lines = iter(reader)
    _, first, event = next(lines)
    start = cast("Start", event)
    if start.host_key not in (None, signer.public):
        raise BadInput(f"the log names another host's key, {start.host_key}; use that", file=key)
    last_command = deque((line for _, line, event in lines if isinstance(event, Command)), maxlen=1)
    sides = sides_of_copy([first, *last_command])
    signed = signer.sign(start.fight, reader.length, reader.head, sides)
    if output is not None:
        check_distinct(output, log, key)
        signed.save(output, overwrite=force)
    if as_json or output is None:
        print_json(signed)
    else:
        print(f"Wrote {inert(output)}: {signed.length:,} events, head {signed.head}")
