"""The files that a command is given."""

from pathlib import Path

from affray.events.errors import BadInput
from affray.events.files import using


def check_distinct(output: str, source: str) -> None:
    """Not even --force lets a command write over what it reads."""
    with using(output):
        if Path(output).exists() and Path(source).exists() and Path(output).samefile(source):
            raise BadInput("this is the file that is being read; name another")
