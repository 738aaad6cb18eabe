"""The vocabulary of a log. Every event's class is here by name, as in `affray.events.Rolled`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from affray.events.commands import *  # noqa: F403
    from affray.events.consequences import *  # noqa: F403
else:
    # Loaded on first use, since the command line imports this package only for its errors.
    def __getattr__(name):
        if name[:1].isupper():
            for home in ("commands", "consequences"):
                if found := getattr(import_module(f"affray.events.{home}"), name, None):
                    return found
        raise AttributeError(f"module 'affray.events' has no attribute {name!r}")
