"""The files that a command is given."""

import os
from pathlib import Path

from affray.events.errors import BadInput, suggest
from affray.events.files import using
from affray.events.lenient import spelt
from affray.replays.samples import SAMPLES, sample_path


def find_scenario(name: str) -> str | Path:
    """The file of that name or, where there is none, the sample."""
    if os.path.lexists(name) and not os.path.isdir(name):  # noqa: PTH112  (it never raises)
        return name
    if spelt(name, SAMPLES) in SAMPLES:
        return sample_path(name)
    if name.replace("-", "").isalnum() and not os.path.lexists(name):
        raise BadInput(f"there is no such file or sample{suggest(name, SAMPLES)}", file=name)
    return name


def check_distinct(output: str, source: str) -> None:
    """Not even --force lets a command write over what it reads."""
    with using(output):
        if Path(output).exists() and Path(source).exists() and Path(output).samefile(source):
            raise BadInput("this is the file that is being read; name another")
