"""Exact odds, found by playing the engine's own rules on every face that can matter."""

from affray.engine.odds.duel import DuelOdds, duel_odds
from affray.engine.odds.options import Option, rank_options
from affray.engine.odds.round import Prospect, RoundOdds, round_odds
from affray.engine.odds.tree import Unsolvable

__all__ = [
    "DuelOdds",
    "Option",
    "Prospect",
    "RoundOdds",
    "Unsolvable",
    "duel_odds",
    "rank_options",
    "round_odds",
]
