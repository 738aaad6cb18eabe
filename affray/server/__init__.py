"""Fights over HTTP: a Starlette application on top of a Host."""

from affray.events.errors import import_extra

import_extra("starlette", "server")  # for its message, before the imports below can fail

from affray.server.app import create_app  # noqa: E402
from affray.server.limits import Limits  # noqa: E402

__all__ = ["Limits", "create_app"]
