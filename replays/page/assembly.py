"""Putting the page's scripts, styles and data into one file."""

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from html import escape
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from string import Template

from affray.events.log import LogSource
from affray.events.text import inert
from affray.replays.page.content import Content, content_of
from affray.replays.posts import for_sending
from affray.replays.rerun.rereading import rereadable

PARTS = Path(__file__).with_name("parts")
"""The scripts and styles that the play page shares."""

_OWN = Path(__file__).with_name("replay")
_STYLES = ("theme", "base", "stage", "ground", "roster", "story")
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def replay_page(log: LogSource, parent: LogSource | None = None, *, side: str | None = None) -> str:
    """The HTML of a page that shows a log, its explanations and its audit, and holds its bytes.

    `log` is a path or the log's lines. An unsound log gives a page that shows the bad line.
    What is no log at all raises BadInput. What a what-if says of its `parent` is checked, if given.

    It holds what `side` may know, or all for "gm". With no `side`, the page of a fight that has
    secrets or a seed and is still going on is a spectator's.
    """
    with rereadable(log) as lines:
        return "".join(map(bytes.decode, page_chunks(for_sending(lines, side), parent)))


def page_chunks(log: LogSource, parent: LogSource | None = None) -> Iterator[bytes]:
    """The page in UTF-8, a piece at a time, for a file or a socket. Any error comes at once."""
    return chunks_of(content_of(log, parent))


def chunks_of(content: Content) -> Iterator[bytes]:
    """A release gives the same bytes on every platform, so that verify.html can compare them."""
    verdict = escape(inert(content.audit.verdict))
    parts = page_code(_OWN / "main.js") | {"verdict": verdict, "release": release()}
    before, after = (
        Template(half).substitute(parts).encode()
        for half in _read(_OWN / "replay.html").split("$data")
    )
    # With no `<` in it, nothing that a user wrote can end the element that holds the data.
    data = (chunk.replace(b"<", rb"\u003c") for chunk in content.as_json())
    return chain([before], data, [after])


@cache
def release() -> str:
    return version("affray")


@cache
def page_code(main: Path, *own_sheets: Path, also_allowed: str = "") -> dict[str, str]:
    """A page's one `script` and `style`, and a `policy` that allows no more but `also_allowed`."""
    script = "\n".join(_modules(main.resolve(), {}).values())
    sheets = [*(PARTS / f"{name}.css" for name in _STYLES), _OWN / "replay.css", *own_sheets]
    style = "\n".join(map(_read, sheets))
    policy = (
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"require-trusted-types-for 'script'; style-src {_csp_hash(style)}; "
        f"script-src {_csp_hash(script)} {also_allowed}"
    )
    return {"script": script, "style": style, "policy": policy}


def _modules(path: Path, found: dict[Path, str]) -> dict[Path, str]:
    """A module after those that it imports. They share one scope, so their names must differ."""
    if path not in found:
        text = _read(path)
        for imported in _IMPORT.findall(text):
            _modules((path.parent / imported).resolve(), found)
        found[path] = _EXPORT.sub("", _IMPORT.sub("", text))
    return found


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _csp_hash(code: str) -> str:
    return f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"
