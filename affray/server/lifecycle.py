"""The routes of whoever runs a game: finding fights, paying them out, deleting and backing up."""

from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, BinaryIO

import msgspec
from msgspec import Meta, Struct
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from affray.events.limits import Name, Text, Whole, Word
from affray.hosting import Filter, Finalized, Host, Listing, Result, Tombstone, export_fight
from affray.server.downloads import PIECE_BYTES, Download
from affray.server.endpoints import JSON, Call, Endpoints

METRICS = "text/plain"
SQLITE = "application/vnd.sqlite3"

PageSize = Annotated[int, Meta(ge=1, le=1_000)]
LabelChanges = dict[Name, Text | None]


class FightsQuery(Filter, frozen=True):
    after: Annotated[Word, Meta(description="The last id of the page before.")] = ""
    limit: PageSize = 100


class ResultsQuery(Struct):
    after: Annotated[Whole, Meta(description="The `cursor` of the last result that you took.")] = 0
    limit: PageSize = 100


class Exported(Struct, frozen=True):
    """The text of the two files that `affray import LOG --private FILE` reads."""

    log: str
    private: str


LIFECYCLE = Endpoints()
route = LIFECYCLE.route


@route("GET", "/fights", "operator", query=FightsQuery, answer=list[Listing])
async def list_fights(call: Call) -> object:
    """List a page of the fights that match every filter, in order of id."""
    return await call.host.aio.fights(**msgspec.structs.asdict(call.query))


@route("PATCH", "/fights/{fight}/labels", "operator", body=LabelChanges, answer=dict[str, str])
async def change_labels(call: Call) -> object:
    """Set some of a fight's private labels, or remove them with null. The answer has them all."""
    return await call.host.aio.label(call.fight, call.read(LabelChanges))


@route("POST", "/fights/{fight}/finalize", "manager", answer=Finalized)
async def finalize_fight(call: Call) -> object:
    """Make an ended fight final, and add its result to the feed. To do it again is harmless."""
    return await call.host.aio.finalize(call.fight, token=call.gm_token)


@route("POST", "/fights/{fight}/reveal", "manager", answer=Finalized)
async def reveal_fight(call: Call) -> object:
    """Make an ended fight final, if it is not yet, and open its whole log to all who watch it."""
    return await call.host.aio.reveal(call.fight, token=call.gm_token)


@route("GET", "/results", "operator", query=ResultsQuery, answer=list[Result | Tombstone])
async def list_results(call: Call) -> object:
    """Read the feed of final fights, in order. A deleted one has only its cursor and id."""
    return await call.host.aio.results(call.query.after, call.query.limit)


@route("DELETE", "/fights/{fight}", "operator", status=204)
async def delete_fight(call: Call) -> object:
    """Erase a fight's log, secrets, tokens and labels. Its id is never used again."""
    await call.host.aio.delete(call.fight)
    call.services.reads.forget()
    return Response(status_code=204)


@route("DELETE", "/fights", "operator", query=Filter, answer=list[str])
async def delete_fights(call: Call) -> object:
    """Erase the fights that match every filter, and list their ids. It needs a filter."""
    deleted = await call.host.aio.delete_matching(**msgspec.structs.asdict(call.query))
    call.services.reads.forget()
    return deleted


@route("GET", "/fights/{fight}/export", "operator", answer=Exported)
async def export_one(call: Call) -> object:
    """Get a fight's whole log, and the secrets with which another store can go on with it."""

    def exported() -> bytes:
        lines, private = export_fight(call.host.store, call.fight)
        return msgspec.json.encode(Exported(b"".join(lines).decode(), private.decode()))

    return Response(await run_in_threadpool(exported), media_type=JSON)


@route("GET", "/backup", "operator", media=SQLITE)
async def get_backup(call: Call) -> object:
    """Download the whole store as an SQLite file, secrets and all, while play goes on."""
    return partial(_send_backup, call.host)


async def _send_backup(host: Host, scope: Scope, receive: Receive, send: Send) -> None:
    with TemporaryDirectory(prefix="affray-backup-") as folder:  # which only its owner can read
        path = Path(folder, "affray.db")
        await host.aio.backup(path)
        with path.open("rb") as file:
            download = Download(_pieces_of(file), path.stat().st_size, path.name, SQLITE)
            await download(scope, receive, send)


async def _pieces_of(file: BinaryIO) -> AsyncIterator[bytes]:
    while piece := await run_in_threadpool(file.read, 4 * PIECE_BYTES):
        yield piece


@route("GET", "/metrics", "operator", media=METRICS)
async def get_metrics(call: Call) -> object:
    """Read this process's metrics, in Prometheus's text format."""
    return Response(await call.host.aio.metrics(), media_type=f"{METRICS}; version=0.0.4")
