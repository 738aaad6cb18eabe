"""Affray: a combat engine for tabletop-style games in which a fight is its log."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from affray import events as events
    from affray.analysis.odds import duel_odds as duel_odds
    from affray.analysis.odds import rank_options as rank_options
    from affray.analysis.odds import round_odds as round_odds
    from affray.analysis.simulation import balance as balance
    from affray.analysis.simulation import play_trial as play_trial
    from affray.analysis.simulation import simulate as simulate
    from affray.bestiary import read_bestiary as read_bestiary
    from affray.engine.bots import BotView as BotView
    from affray.engine.bots import play_out as play_out
    from affray.engine.bots import sensible as sensible
    from affray.engine.bots import tactician as tactician
    from affray.engine.commands.requests import Menu as Menu
    from affray.engine.commands.requests import Request as Request
    from affray.engine.kit.registry import register as register
    from affray.engine.kit.ruleset import Ruleset as Ruleset
    from affray.engine.odds import Unsolvable as Unsolvable
    from affray.engine.state import State as State
    from affray.events.commands import Declaration as Declaration
    from affray.events.errors import AffrayError as AffrayError
    from affray.events.errors import BadInput as BadInput
    from affray.events.errors import MissingExtra as MissingExtra
    from affray.events.errors import Refused as Refused
    from affray.events.errors import UnsoundLog as UnsoundLog
    from affray.events.receipts import Receipt as Receipt
    from affray.events.sheets import Sheet as Sheet
    from affray.events.sheets import Weapon as Weapon
    from affray.regression.extract import extract as extract
    from affray.regression.run import Run as Run
    from affray.regression.run import run as run
    from affray.replays.audit import Audit as Audit
    from affray.replays.audit import audit as audit
    from affray.replays.diff import diff as diff
    from affray.replays.explain import explain as explain
    from affray.replays.fight import Fight as Fight
    from affray.replays.folding import replay as replay
    from affray.replays.luck import luck as luck
    from affray.replays.page import replay_page as replay_page
    from affray.replays.story import sentence as sentence
    from affray.replays.whatif import compare as compare
    from affray.replays.whatif import whatif as whatif
    from affray.scenarios import Scenario as Scenario
    from affray.scenarios import load_scenario as load_scenario

# Each name is imported when it is first used, so that `affray --help` and pytest start quickly.
_HOMES = {
    "AffrayError": "events.errors",
    "Audit": "replays.audit",
    "BadInput": "events.errors",
    "BotView": "engine.bots",
    "Declaration": "events.commands",
    "Fight": "replays.fight",
    "Menu": "engine.commands.requests",
    "MissingExtra": "events.errors",
    "Receipt": "events.receipts",
    "Refused": "events.errors",
    "Request": "engine.commands.requests",
    "Ruleset": "engine.kit.ruleset",
    "Run": "regression.run",
    "Scenario": "scenarios",
    "Sheet": "events.sheets",
    "State": "engine.state",
    "Unsolvable": "engine.odds",
    "UnsoundLog": "events.errors",
    "Weapon": "events.sheets",
    "audit": "replays.audit",
    "balance": "analysis.simulation",
    "compare": "replays.whatif",
    "diff": "replays.diff",
    "duel_odds": "analysis.odds",
    "explain": "replays.explain",
    "extract": "regression.extract",
    "load_scenario": "scenarios",
    "luck": "replays.luck",
    "play_out": "engine.bots",
    "play_trial": "analysis.simulation",
    "rank_options": "analysis.odds",
    "read_bestiary": "bestiary",
    "register": "engine.kit.registry",
    "replay": "replays.folding",
    "replay_page": "replays.page",
    "round_odds": "analysis.odds",
    "run": "regression.run",
    "sensible": "engine.bots",
    "sentence": "replays.story",
    "simulate": "analysis.simulation",
    "tactician": "engine.bots",
    "whatif": "replays.whatif",
}

if not TYPE_CHECKING:  # or a checker would take any misspelt name for one of these
    __all__ = sorted([*_HOMES, "events"])

    def __getattr__(name):
        if name == "__version__":
            return import_module("importlib.metadata").version("affray")
        if name in ("events", "pettingzoo"):
            return import_module(f"affray.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'affray' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"affray.{_HOMES[name]}"), name)
        return value

    def __dir__():
        return __all__
