"""Where hosted fights are kept: one small interface, and four stores chosen by URL."""

import os
import re
from pathlib import Path

from affray.events.errors import BadInput, import_extra, quoted, suggest
from affray.events.files import StrPath
from affray.events.stores.base import (
    Conflict,
    Entry,
    ManagedStore,
    Store,
    StoreUnavailable,
)
from affray.events.stores.listings import Filter, Listing

__all__ = [
    "DEFAULT_STORE",
    "Conflict",
    "Entry",
    "Filter",
    "Listing",
    "ManagedStore",
    "Store",
    "StoreUnavailable",
    "open_store",
]

DEFAULT_STORE = "sqlite:affray.db"

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+):(.*)", re.DOTALL)  # one letter is a drive
_DATABASE = re.compile(r"\.(db|sqlite3?)(\?|$)", re.IGNORECASE)
_CONNINFO = re.compile(r"\s*(host|hostaddr|port|dbname|user|password|service)\s*=")


def open_store(url: StrPath, *, create: bool = True, or_copy: bool = False) -> ManagedStore:
    """Open `memory:`, `file:FOLDER`, `sqlite:FILE` or `postgresql://…`.

    A plain path is an SQLite file if it ends in .db, .sqlite or .sqlite3, and otherwise a folder.
    With `or_copy`, which is for reading, a store that opening would disturb is copied.
    """
    return whole(_open(url, create=create, or_copy=or_copy))


def open_to_restore(url: StrPath) -> ManagedStore:
    """A store that this makes is refused by `open_store` until a restore into it has finished."""
    return _open(url, restoring=True)


def whole(store: ManagedStore) -> ManagedStore:
    """The store, unless a restore into it has not finished. Then it is closed."""
    try:
        if store._is_half_restored():
            problem = "a restore into this store has not finished; if it was stopped, run it again"
            raise BadInput(problem, file=store.name)
    except BaseException:
        store.close()
        raise
    return store


def _open(
    url: StrPath, *, create: bool = True, or_copy: bool = False, restoring: bool = False
) -> ManagedStore:
    text = os.fspath(url) if isinstance(url, str | os.PathLike) else None
    if not isinstance(text, str):
        raise BadInput(f"a store is named by a URL or a path, as in {DEFAULT_STORE}", "store")
    if _CONNINFO.match(text):  # or it would become a folder with the password in its name
        raise BadInput("name PostgreSQL by a URL, as in postgresql://USER@HOST/DATABASE", "store")
    if found := _SCHEME.fullmatch(text):
        scheme, rest = found[1].lower(), found[2]
    elif text in ("memory", ":memory:"):
        scheme, rest = "memory", ""
    else:
        scheme, rest = "sqlite" if _DATABASE.search(text) else "file", text

    match scheme:
        case "memory":
            from affray.events.stores.memory import MemoryStore

            return MemoryStore()
        case "file":
            from affray.events.stores.folder import FolderStore

            if rest.startswith("///"):
                from urllib.request import url2pathname  # it knows the platform's drives

                folder = _path(url2pathname(rest[2:]))
            else:
                folder = _path(rest.removeprefix("//"))
            if "?shared=" in folder.name and not folder.exists():  # it would be a new, empty store
                raise BadInput("a folder is always shared; leave out ?shared=true", "store")
            if or_copy and (copied := FolderStore.copy_to_read(folder)):
                return copied
            return FolderStore(folder, create=create, restoring=restoring)
        case "sqlite":
            from affray.events.stores.sqlite import SQLiteStore

            # As in SQLAlchemy, three slashes start a relative path and four an absolute one.
            name, _, option = re.sub("^///?", "", rest).partition("?")
            if option not in ("", "shared=true"):
                raise BadInput(f"unknown option {quoted(option)}; SQLite takes only ?shared=true")
            if name == ":memory:":
                raise BadInput("for a store in memory, use memory:")
            if or_copy and (copy := SQLiteStore.copy_to_read(_path(name))):
                return copy
            return SQLiteStore(_path(name), shared=bool(option), create=create, restoring=restoring)
        case "postgresql" | "postgres":
            import_extra("psycopg", "postgres")
            from affray.events.stores.postgres import PostgresStore

            store = PostgresStore(f"postgresql:{rest}")
            return store.open_to_read() if or_copy else store.open(create, restoring)
    kinds = ["file", "memory", "postgresql", "sqlite"]
    raise BadInput(f"unknown kind of store {quoted(scheme)}{suggest(scheme, kinds)}")


def _path(name: str) -> Path:
    if not name.strip():
        raise BadInput(f"the store has no path; give one, as in {DEFAULT_STORE}")
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (Path's own can raise)
