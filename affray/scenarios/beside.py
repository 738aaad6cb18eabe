"""Where the files are that a scenario names."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path, PureWindowsPath

from affray.events.errors import BadInput, quoted

_is_confined = ContextVar("is_confined", default=False)


@contextmanager
def confined() -> Iterator[None]:
    """For an uploaded scenario, which may read only the files that came with it."""
    token = _is_confined.set(True)
    try:
        yield
    finally:
        _is_confined.reset(token)


def beside(file: str, name: str) -> Path:
    """The file that the scenario in `file` calls `name`."""
    folder = Path(file).parent
    if not _is_confined.get():
        return folder / name
    last = PureWindowsPath(name).name  # which splits at either kind of slash
    for path in sorted(folder.iterdir(), key=lambda path: path.name != last):
        if path.name.casefold() == last.casefold():
            return path
    raise BadInput(f"it names the file {quoted(name)}; choose that together with the scenario")
