"""The routes with which a page builds a fight: what is installed, and reading a GM's files."""

import inspect
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from affray.bestiary import Unreadable, read_bestiary
from affray.engine.kit.options import Condition
from affray.engine.kit.registry import every_ruleset
from affray.engine.kit.ruleset import Ruleset
from affray.events.errors import BadInput
from affray.events.lenient import convert
from affray.events.limits import Name, Word
from affray.hosting import GM, View
from affray.hosting.commands import parse_json
from affray.scenarios import load_scenario
from affray.scenarios.packs import PACKS, shipped_pack
from affray.scenarios.samples import SAMPLES, sample_path
from affray.server.drafts import Draft, as_toml, draft_of, read_upload, uploaded
from affray.server.endpoints import Call, Endpoints
from affray.server.trials import Trial, trial_of

T = TypeVar("T")

TOML = "application/toml"
Files = Annotated[
    dict[Name, bytes], Meta(min_length=1, max_length=1000, description="Each gzipped, by name.")
]


class Described(Struct, frozen=True):
    """A stat or a rule option has a `default`. Any option may have fixed `values`."""

    about: str
    default: Any = None
    values: tuple[Any, ...] = ()


class RulesetInfo(Struct, frozen=True):
    """Its latest revision: its stats, its rule options, and the options of its declarations.

    `sheet_only` are the stats that serve to work out others, such as a level.
    """

    name: str
    about: str
    stats: dict[str, Described]
    rules: dict[str, Described]
    declares: dict[str, Described]
    sheet_only: tuple[str, ...]


class PackInfo(Struct, frozen=True):
    """`abilities` has a line on each that no condition gives, and `rules` the options it sets."""

    name: str
    about: str
    abilities: dict[str, str]
    rules: dict[str, Any]


class Upload(Struct, frozen=True, forbid_unknown_fields=True):
    files: Files


class BestiaryUpload(Upload, frozen=True):
    """One file of stat blocks, or several Markdown pages."""

    style: Literal["old", "new"] | None = None


class StatBlock(Struct, frozen=True):
    """`fields` are a combatant's. There are none if it has an `error`.

    `caveats` say what of it is assumed or left out, for a GM who has put it in a fight.
    """

    name: str
    fields: dict[str, Any]
    error: str
    notes: tuple[str, ...]
    left_out: tuple[str, ...]
    caveats: list[str] = []


class Finished(Struct, frozen=True, forbid_unknown_fields=True):
    """`carry_over` is the id of the fight that the scenario starts from."""

    scenario: dict[str, Any]
    carry_over: Word = ""


LOBBY = Endpoints()
route = LOBBY.route


@route("GET", "/rulesets", "nobody", answer=list[RulesetInfo])
async def list_rulesets(call: Call) -> object:
    """List the rulesets that are installed, as they describe themselves."""
    latest = {ruleset.name: ruleset for ruleset in await run_in_threadpool(every_ruleset)}
    return [_described(ruleset) for ruleset in latest.values()]


def _described(ruleset: type[Ruleset]) -> RulesetInfo:
    def option(field: msgspec.inspect.Field) -> Described:
        about = (getattr(field.type, "extra_json_schema", None) or {}).get("description", "")
        kind = field.type.type if isinstance(field.type, msgspec.inspect.Metadata) else field.type
        values = kind.values if isinstance(kind, msgspec.inspect.LiteralType) else ()
        default = field.default if isinstance(field.default, int | str) else None
        return Described(about, default, values)

    info = msgspec.inspect.type_info(ruleset)
    assert isinstance(info, msgspec.inspect.StructType)
    about = ruleset.__doc__ or inspect.getdoc(inspect.getmodule(ruleset)) or ""
    return RulesetInfo(
        name=ruleset.name,
        about=about.strip().partition("\n")[0],
        stats={stat: Described(ruleset.help.get(stat, ""), n) for stat, n in ruleset.stats.items()},
        rules={field.name: option(field) for field in info.fields},
        declares={
            name: Described(one.about, values=one.values) for name, one in ruleset.declares.items()
        },
        sheet_only=ruleset.sheet_only,
    )


@route("GET", "/packs", "nobody", answer=list[PackInfo])
async def list_packs(call: Call) -> object:
    """List the packs of abilities that a scenario can name."""
    return [_pack_info(name) for name in PACKS]


def _pack_info(name: str) -> PackInfo:
    pack = shipped_pack(name)
    effects = convert(pack["effects"], dict[str, Condition]).values()
    given = {one for effect in effects for one in (*effect.abilities, *effect.remedies)}
    lines = {one: entry["about"] for one, entry in pack["abilities"].items() if one not in given}
    return PackInfo(name, pack["about"], lines, pack.get("rules", {}))


@route("GET", "/samples/{name}/draft", "nobody", answer=Draft, cost=5)
async def draft_sample(call: Call) -> object:
    """Get a sample to change. It has no seed, since any player could look that up."""
    name = call.named(SAMPLES, "sample")
    draft = await run_in_threadpool(lambda: draft_of(load_scenario(sample_path(name))))
    draft.scenario.pop("seed", None)
    return Draft(draft.scenario, [])


@route("POST", "/drafts", "operator", body=Upload, answer=Draft)
async def draft_upload(call: Call) -> object:
    """Read a scenario together with the bestiaries, packs and earlier log that it names."""
    return await run_in_threadpool(lambda: read_upload(_read_strictly(call.body, Upload).files))


@route("POST", "/drafts/bestiary", "operator", body=BestiaryUpload, answer=list[StatBlock])
async def read_stat_blocks(call: Call) -> object:
    """Read stat blocks, in any form that a bestiary may have."""

    def read() -> list[StatBlock]:
        upload = _read_strictly(call.body, BestiaryUpload)
        with uploaded(upload.files) as folder:
            first, *others = folder.iterdir()
            if others and any(path.suffix.lower() != ".md" for path in (first, *others)):
                raise BadInput("choose one file, or else only Markdown pages")
            bestiary = read_bestiary(folder if others else first, style=upload.style)
        return [
            StatBlock(name or row.place, {}, row.error, (), ())
            if isinstance(row, Unreadable)
            else StatBlock(name, row.fields(full=True), "", row.notes, row.left_out, row.caveats())
            for name, row in zip(bestiary.references(), bestiary.rows, strict=True)
        ]

    return await run_in_threadpool(read)


@route("POST", "/drafts/trial", "operator", body=Finished, answer=Trial)
async def try_draft(call: Call) -> object:
    """Get the figures that a draft would be played with, and the fields that are at fault."""
    return await run_in_threadpool(lambda: trial_of(*_read_finished(call)))


@route("POST", "/drafts/toml", "operator", body=Finished, media=TOML)
async def write_draft(call: Call) -> object:
    """Check a draft, and get it as a scenario's file."""

    def write() -> str:
        scenario, earlier = _read_finished(call)
        load_scenario(scenario, carry_over=earlier)
        return as_toml(scenario)

    return Response(await run_in_threadpool(write), media_type=TOML)


@route("GET", "/fights/{fight}/overview", "operator", answer=View)
async def get_overview(call: Call) -> object:
    """See a fight as its GM does, without its events."""
    return await call.host.aio.view(call.fight, GM, None, prompt=True)


def _read_finished(call: Call) -> tuple[dict[str, Any], list[bytes] | None]:
    """A scenario, and the log that it is carried over from."""
    done = _read_strictly(call.body, Finished)
    return done.scenario, call.host.export(done.carry_over, GM) if done.carry_over else None


def _read_strictly(body: bytes, kind: type[T]) -> T:
    """Unlike `Call.read`, this takes bytes in base64, and nothing as people type it."""
    try:
        return msgspec.convert(parse_json(body), kind)
    except msgspec.ValidationError as error:
        raise BadInput(str(error)) from None
