"""A replay page that someone sent, compared with the page that the log inside it gives."""

import re
from html.parser import HTMLParser
from typing import Any, Literal, NamedTuple

import msgspec

from affray.events.errors import BadInput
from affray.events.log import LogSource
from affray.replays.page.assembly import chunks_of, release
from affray.replays.page.content import content_of, name_for

_RELEASE = re.compile(r'<meta name="generator" content="Affray ([\w.+]{1,30})">')
_PARTS = {
    "audit": "its verdict",
    "lines": "its story",
    "reasons": "its explanations",
    "rules": "its explanations",
    "luck": "its luck report",
    "whatif": "what it says of a parent",
}
_LONGEST_QUOTE = 200


class Compared(NamedTuple):
    """`why` says how it differs, or why it is `unknown` whether it does."""

    page: Literal["same", "differs", "unknown"]
    why: str = ""


class _Data(msgspec.Struct):
    log: bytes
    name: str = ""


class SentPage:
    """`html` has plain newlines, which is how a browser reads any."""

    def __init__(self, html: str) -> None:
        self._html = html.strip()
        try:
            self._fields = _fields_in(html)
            data = msgspec.convert(self._fields, _Data)
        except (ValueError, RecursionError) as error:
            raise BadInput(
                "this is not a replay page with one log in it; ask for the log itself"
            ) from error
        self.log, self._name = data.log, data.name

    def compare(self, parent: LogSource | None = None) -> Compared:
        """It is the `same` only if every character is. A what-if's may tell of its `parent`."""
        named = _RELEASE.search(self._html)
        if not named or named[1] != release():
            maker = f"Affray {named[1]}" if named else "an earlier release"
            return Compared("unknown", f"it is from {maker}, and this is Affray {release()}")
        for beside in (None, parent) if parent else (None,):
            try:
                content = content_of([self.log], beside)
            except BadInput as error:
                return Compared("unknown", error.problem)
            content.name = name_for(self._name)
            if (html := b"".join(chunks_of(content)).decode().strip()) == self._html:
                return Compared("same")
        if not content.audit.audited:
            return Compared("unknown", "its ruleset is not here")
        own = _fields_in(html)
        apart = [key for key in own if self._fields.get(key) != own[key]]
        if apart == ["whatif"] and content.whatif and not parent:
            return Compared(
                "unknown", "what it says of its parent needs that log, as what you kept"
            )
        return Compared("differs", _difference(self._fields, own, apart))


def _difference(sent: dict[str, Any], own: dict[str, Any], apart: list[str]) -> str:
    if "restored" in apart:
        return "It shows another fight than the log inside it."
    told = sent["lines"] if isinstance(sent.get("lines"), list) else []
    for said, (line, sentence, *_) in zip(told, own["lines"], strict=False):
        match said:
            case [_, str(words), *_] if words != sentence:
                quote = words[:_LONGEST_QUOTE]
                return f"At line {line} it says “{quote}”, and its log gives “{sentence}”"
    parts = dict.fromkeys(_PARTS[key] for key in apart if key in _PARTS)
    if not parts:
        return "Its text or its code was changed, as it also is when a browser saves a page again."
    return f"These were changed: {', '.join(parts)}."


class _DataScripts(HTMLParser):
    """Gathers the text of each script with the id `data`."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []
        self._is_inside = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_inside = tag == "script" and ("id", "data") in attrs
        self.found += [""] * self._is_inside

    def handle_endtag(self, tag: str) -> None:
        self._is_inside = False

    def handle_data(self, data: str) -> None:
        if self._is_inside:
            self.found[-1] += data


def _fields_in(html: str) -> dict[str, Any]:
    scripts = _DataScripts()
    scripts.feed(html)
    [data] = scripts.found
    return msgspec.json.decode(data, type=dict[str, Any])
