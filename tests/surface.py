"""The public surface: what the code has, and what `surface.txt` says that it must keep."""

import inspect
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import get_args, get_type_hints

import click
from starlette.testclient import TestClient

from affray.cli import main
from affray.hosting import Host
from affray.server import create_app
from affray.server.errors import CODES

ROOT = Path(__file__).parents[1]
MODULES = (
    "affray",
    "affray.client",
    "affray.engine",
    "affray.hosting",
    "affray.server",
    "affray.testing",
)


def names():
    return {module: import_module(module).__all__ for module in MODULES}


@cache
def commands():
    context = click.Context(main)
    return {
        name: [
            flag
            for option in main.get_command(context, name).params
            if isinstance(option, click.Option)
            for flag in (*option.opts, *option.secondary_opts)
        ]
        for name in main.list_commands(context)
    }


@cache
def routes():
    with Host("memory:") as host, TestClient(create_app(host)) as client:
        paths = client.get("/openapi.json").json()["paths"]
    return [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]


@cache
def error_codes():
    sources = [
        *ROOT.glob("e*/**/*.py"),
        *ROOT.glob("replays/**/*.py"),
        *ROOT.glob("affray/**/*.py"),
    ]
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    raised = re.findall(r'(?:Refused\(\s*|    code = )"([a-z_]+)"', text)
    return sorted({*raised, *(code for codes in CODES.values() for code in codes)})


def promised():
    """Each owner in `surface.txt`, with each of its names."""
    for line in Path(__file__).with_name("surface.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            owner, _, promises = line.partition(":")
            yield from ((owner, name) for name in promises.split() or [""])


def exists(owner, name):
    if owner.startswith("$"):
        flags = commands().get(owner.split()[-1])
        return flags is not None and name in ("", *flags)
    if owner.isupper():
        return f"{owner} {name}" in routes()
    if owner == "error":
        return name in error_codes()
    path, is_called, fields = owner.partition("()")
    value = resolve_name(path)
    if name.endswith("="):
        return name[:-1] in inspect.signature(value).parameters
    if is_called:
        value = _class_in(value.__annotations__["return"])
        for field in fields.split(".")[1:]:
            value = _class_in(get_type_hints(value)[field])
    return hasattr(value, name) or _is_set_in(value, name)


def _class_in(hint):
    """Of such as `Roll | None`, `tuple[Roll, ...]` or `dict[str, Roll]`."""
    parts = [part for part in get_args(hint) if part not in (str, type(None), ...)]
    return _class_in(parts[0]) if parts else hint


def _is_set_in(cls, name):
    """Whether a class leaves it to be set on an instance or a subclass."""
    own = [base for base in getattr(cls, "__mro__", ()) if base.__module__.startswith("affray")]
    source = "".join(map(inspect.getsource, own))
    return bool(re.search(rf"self\.{name}( =|:|,) |^    {name}: ", source, re.MULTILINE))
