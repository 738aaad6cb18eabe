"""Users' text, made safe to show."""

import re

# Controls, line breaks, direction overrides and half characters. Joiners stay: scripts need them.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    r"""`text` on one line, with whatever a terminal would obey spelt out, as `\n` or `\x1b`."""
    if text.isprintable():
        return text
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)
