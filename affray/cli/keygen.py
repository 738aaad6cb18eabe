"""`affray keygen`."""

import click

from affray.cli.output import force_option, json_option, print_json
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
