"""Starting a hosted fight."""

import secrets

from affray.events.documents import parse_document
from affray.events.errors import BadInput
from affray.events.receipts import HostKey
from affray.events.stores import Store
from affray.events.stores.base import check_id
from affray.hosting import play
from affray.hosting.answers import Tokens
from affray.hosting.commands import NewFight
from affray.hosting.hosted import HostedFight, Terms
from affray.hosting.seating import Seating
from affray.replays.fight import Fight, fresh_seed
from affray.scenarios import ScenarioSource, load_scenario
from affray.scenarios.samples import SAMPLES, sample_path


def fresh_id() -> str:
    return secrets.token_hex(8)


def create_fight(
    store: Store, scenario: ScenarioSource, new: NewFight, key: HostKey | None, now: int
) -> tuple[HostedFight, Tokens]:
    name = new.fight or fresh_id()
    check_id(name)
    if new.dice == "committed" and new.seed is not None:
        raise BadInput('committed dice have no seed; leave it out, or ask for "seed" dice', "seed")
    seed = new.seed
    if seed is None and new.dice != "committed" and _has_published_seed(scenario):
        seed = fresh_seed()
    fight = Fight.start(
        _from_text(scenario) if isinstance(scenario, str) else scenario,
        seed=seed,
        dice=new.dice,
        sealed=new.sealed,
        fight_id=name,
        host_key=key.public if key else None,
    )
    seating = Seating.around(fight.state, new.seats).with_bots(fight.state, new.bots)
    seating, tokens = seating.inviting_all(name)
    hosted = HostedFight(store, name)
    play.begin(hosted, fight, Terms(fight.secret, new.time_limit), seating, now)
    return hosted, tokens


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
