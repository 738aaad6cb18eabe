"""The routes of fights. Each is one call to the host, which alone decides who may see what."""

from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from affray.engine.commands.requests import Menu
from affray.engine.preview import Preview
from affray.engine.previews import Previews
from affray.events.lenient import convert
from affray.events.limits import Name, Whole, Word
from affray.events.receipts import Receipt
from affray.hosting.answers import Accepted, Checked, Tokens, View
from affray.hosting.commands import DeclareCommand, HostCommand, Invitation, NewFight, SeatChanges
from affray.replays.explain import Explanation
from affray.server.downloads import HTML, LOG, log_download, page_download
from affray.server.endpoints import JSON, Call, Endpoints

COMMANDS = "/fights/{fight}/commands"
WHOLE_LOG = 5  # the cost of an answer that reads every line


class Invited(Struct, frozen=True):
    """The host keeps only its hash, so it is given once."""

    token: str


class ViewQuery(Struct):
    after: Annotated[Whole, Meta(description="The `position` of the last view.")] = 0
    prompt: Annotated[bool, Meta(description="Add what a protected seat's client needs.")] = False


class MenuQuery(Struct):
    actor: Name
    weapon: Annotated[Word, Meta(description="Another than the one in hand.")] = ""


class PreviewsQuery(Struct):
    actor: Name
    draw: Annotated[bool, Meta(description="False gives only the checks.")] = True


class LineQuery(Struct):
    line: Annotated[int, Meta(ge=1, le=2**53 - 1)]


FIGHTS = Endpoints()
route = FIGHTS.route


@route("POST", COMMANDS, "viewer", body=HostCommand, answer=Accepted, changes=True)
async def send_command(call: Call) -> object:
    """Send a command. It is stored for good before the answer comes."""
    return await call.host.aio.send(call.fight, call.who, call.body, token=call.token)


@route("POST", "/fights", "operator", body=NewFight, answer=Tokens, status=201)
async def create_fight(call: Call) -> object:
    """Create a fight, and get its tokens."""
    new = await run_in_threadpool(call.read, NewFight)
    return await call.host.aio.create(**asdict(new))


@route("GET", "/fights/{fight}", "viewer", query=ViewQuery, answer=View)
async def get_view(call: Call) -> object:
    """See the fight, with a page of its events."""
    query = call.query
    return await call.host.aio.view(call.fight, call.who, query.after, prompt=query.prompt)


@route(
    "GET",
    "/fights/{fight}/stream",
    "viewer",
    query=ViewQuery,
    answer=View,
    media="text/event-stream",
)
async def stream_views(call: Call) -> object:
    """Follow the fight as server-sent events.

    Each `view` event holds a View, and has its `position` as its id. Resume with `after`, or with
    the header `Last-Event-ID`, which wins. A `problem` event holds a Problem, and is the last.
    """
    last = call.request.headers.get("last-event-id")
    after = convert(last, Whole, "Last-Event-ID") if last else call.query.after
    confirm = partial(call.services.access.confirm, call.fight, call.token)
    run = call.services.streams.run
    return partial(run, call.fight, call.who, after, confirm, prompt=call.query.prompt)


@route("GET", "/fights/{fight}/menu", "viewer", query=MenuQuery, answer=Menu)
async def get_menu(call: Call) -> object:
    """See what one of your combatants may declare."""
    return await call.host.aio.menu(call.fight, call.who, call.query.actor, call.query.weapon)


@route("POST", "/fights/{fight}/check", "viewer", body=DeclareCommand, answer=Checked)
async def check_declaration(call: Call) -> object:
    """Check a declaration without making it."""
    return await call.host.aio.check(call.fight, call.who, call.body)


@route("POST", "/fights/{fight}/preview", "viewer", body=DeclareCommand, answer=Preview, cost=2)
async def preview_declaration(call: Call) -> object:
    """Check a declaration, and learn its path, reach and area if everyone else holds."""
    return await call.host.aio.preview(call.fight, call.who, call.body)


@route(
    "GET",
    "/fights/{fight}/previews",
    "viewer",
    query=PreviewsQuery,
    answer=Previews,
    cost=WHOLE_LOG,
)
async def get_previews(call: Call) -> object:
    """Get the checks and previews of all declarations at once, to look up one that you seal."""
    return await call.host.aio.previews(call.fight, call.who, call.query.actor, call.query.draw)


@route("GET", "/fights/{fight}/log", "viewer", media=LOG, cost=WHOLE_LOG)
async def get_log(call: Call) -> object:
    """Download the lines of the log that you may read."""
    return log_download(await call.host.aio.export(call.fight, call.who), f"{call.fight}.jsonl")


@route("GET", "/fights/{fight}/receipt", "viewer", answer=Receipt)
async def get_receipt(call: Call) -> object:
    """Get the host's signature on the length and head of the log that you may read."""
    return await call.host.aio.receipt(call.fight, call.who)


@route("GET", "/fights/{fight}/proof", "viewer", media=LOG, cost=WHOLE_LOG)
async def get_proof(call: Call) -> object:
    """Download the log that you may read, with the receipt for just that as its last line."""
    lines = await call.host.aio.proof(call.fight, call.who)
    return log_download(lines, f"{call.fight}.proof.jsonl")


@route(
    "GET",
    "/fights/{fight}/explanation",
    "viewer",
    query=LineQuery,
    answer=Explanation,
    cost=WHOLE_LOG,
)
async def explain_line(call: Call) -> object:
    """Learn why a line of the log came out as it did."""
    found = await call.services.reads.explanation(call.fight, call.who, call.query.line)
    return Response(found, media_type=JSON)


@route("GET", "/fights/{fight}/replay", "viewer", media=HTML, cost=10 * WHOLE_LOG)
async def get_replay(call: Call) -> object:
    """Download the replay page. It is made to be passed on, so it holds only the public log."""
    return page_download(await call.services.reads.page(call.fight), f"{call.fight}.html")


@route("POST", "/fights/{fight}/tokens", "manager", body=Invitation, answer=Invited, status=201)
async def replace_token(call: Call) -> object:
    """Make a token for a seat, the spectators or the GM. The one that it replaces is revoked."""
    asked = call.read(Invitation)
    # Not from memory, or a GM's token that another server has just revoked could make a new one.
    await call.services.access.confirm(call.fight, call.token, cached=False)
    return Invited(await call.host.aio.invite(call.fight, asked.who, asked.holds))


@route("PATCH", "/fights/{fight}/seats", "manager", body=SeatChanges, answer=dict[str, str])
async def change_seats(call: Call) -> object:
    """Make or change seats, or remove them with null. The answer has the new tokens, by seat."""
    await call.services.access.confirm(call.fight, call.token, cached=False)
    return await call.host.aio.seat(call.fight, call.read(SeatChanges))
