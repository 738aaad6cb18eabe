"""Build verify.html: python -m verify.build [-o FILE]"""

import json
import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from string import Template

import click

from affray.replays.page.assembly import page_code
from verify.packages import PINS, ROOT, BuildError, fetched, own_wheel

HERE = Path(__file__).parent
CACHE = ROOT / "build" / "verify"

# The worker and Pyodide's modules are made in the page. There is no `connect-src`.
_ALLOWED = "blob: data: 'wasm-unsafe-eval'"


def build(cache: Path = CACHE) -> bytes:
    version, wheel = own_wheel()
    packages = [*(fetched(pin, cache) for pin in PINS), wheel]
    inside = {
        "worker": (HERE / "worker.js").read_text(encoding="utf-8"),
        "packages": [b64encode(package).decode() for package in packages],
    }
    page = Template((HERE / "verify.html").read_text(encoding="utf-8")).substitute(
        page_code(HERE / "main.js", HERE / "verify.css", also_allowed=_ALLOWED),
        inside=json.dumps(inside).replace("<", r"\u003c"),
        version=version,
        packages=", ".join(re.sub("==|@", " ", pin.command[-1]) for pin in PINS),
    )
    return page.encode()


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="dist/verify.html",
    show_default=True,
)
def main(output: Path) -> None:
    """Build the auditor from this checkout and pinned packages, and print its SHA-256."""
    try:
        page = build()
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(page)
    except (BuildError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"{sha256(page).hexdigest()}  {output}")


if __name__ == "__main__":
    main()
