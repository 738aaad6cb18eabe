"""Starting a hosted fight."""

import secrets

from msgspec.structs import replace

from affray.events.documents import parse_document
from affray.events.errors import BadInput, Refused, quoted
from affray.events.receipts import HostKey
from affray.events.stores import Store
from affray.events.stores.base import check_id
from affray.hosting import play
from affray.hosting.answers import Tokens
from affray.hosting.bots import Context
from affray.hosting.commands import NewFight
from affray.hosting.hosted import HostedFight
from affray.hosting.notes import Settings
from affray.hosting.seating import Seating, usual_seats
from affray.hosting.sequels import claim_survivors
from affray.hosting.uptime import Uptime
from affray.replays.fight import Fight, fresh_blind, fresh_seed
from affray.scenarios import ScenarioSource, load_scenario
from affray.scenarios.samples import SAMPLES, sample_path


def fresh_id() -> str:
    return secrets.token_hex(8)


def create_fight(
    store: Store,
    uptime: Uptime,
    scenario: ScenarioSource,
    new: NewFight,
    key: HostKey | None,
    context: Context,
) -> tuple[HostedFight, Tokens]:
    name = new.fight or fresh_id()
    check_id(name)
    if new.dice == "committed" and new.seed is not None:
        raise BadInput('committed dice have no seed; leave it out, or ask for "seed" dice', "seed")
    if new.abandon_after and not new.time_limit:
        raise BadInput("rounds pass by themselves only with a `time_limit`", "abandon_after")
    if new.labels:
        store.check_labels()
    seed = new.seed
    if seed is None and new.dice != "committed" and _has_published_seed(scenario):
        seed = fresh_seed()
    source = _from_text(scenario) if isinstance(scenario, str) else scenario
    earlier = _final_fight(store, new.carry_over) if new.carry_over else None
    loaded = load_scenario(source, carry_over=earlier.lines if earlier else None)
    fight = Fight.start(
        loaded if new.hidden is None else replace(loaded, hidden=new.hidden),
        seed=seed,
        dice=new.dice,
        sealed=new.sealed,
        fight_id=name,
        host_key=key.public if key else None,
    )
    if not fight.state.start.blind:  # players always get a copy, whose commitments need one
        fight = Fight.open(replace(fight.state.start, blind=fresh_blind()))
    seats = new.seats
    if seats is None:
        seats = usual_seats(fight.state, loaded.seats, earlier.seating.seats if earlier else {})
    seating = Seating.around(fight.state, seats).with_bots(fight.state, new.bots, context.own_bots)
    seating, tokens = seating.inviting_all(name)
    hosted = HostedFight(store, name, uptime)
    settings = Settings(
        secret=fight.secret,
        time_limit=new.time_limit,
        created=context.now,
        labels=new.labels,
        auto_finalize=new.auto_finalize,
        auto_reveal=new.auto_reveal,
        abandon_after=new.abandon_after,
        paused=new.paused,
    )
    if follows := fight.state.start.follows:
        lines = earlier.lines if earlier else ()
        claim_survivors(store, follows, name, again=new.carry_over_again, earlier=lines)
    play.begin(hosted, fight, settings, seating, context)
    return hosted, tokens


def _final_fight(store: Store, fight: str) -> HostedFight:
    """Only a final fight is carried over, since any other could still be rewound."""
    earlier = HostedFight(store, fight)
    earlier.refresh()
    if not earlier.settings.final:
        raise Refused("not_final", f"finalize the fight {quoted(fight)} before carrying it over")
    return earlier


def _has_published_seed(scenario: ScenarioSource) -> bool:
    """Any player can read a sample, and could foresee its dice and its bots."""
    is_sample = isinstance(scenario, str) and scenario in SAMPLES
    return is_sample and load_scenario(sample_path(str(scenario))).seed is not None


def _from_text(text: str) -> ScenarioSource:
    """Text comes from clients, so nothing in it may name a file."""
    if text in SAMPLES:
        return sample_path(text)
    document = None if _is_one_word(text) else parse_document(text)
    if not isinstance(document, dict):
        raise BadInput(
            f"give a scenario as TOML, JSON or YAML, or name a sample ({', '.join(SAMPLES)}). "
            "Text is never a path: in Python, give a file as a pathlib.Path",
            "scenario",
        )
    return document


def _is_one_word(text: str) -> bool:
    return not any(mark in text for mark in "\n={")
