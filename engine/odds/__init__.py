"""Exact odds, found by playing the engine's own rules on every face that can matter."""

from affray.engine.odds.budget import Unsolvable
from affray.engine.odds.checking import check_claims
from affray.engine.odds.duel import DuelOdds, duel_odds
from affray.engine.odds.options import Option, rank_options
from affray.engine.odds.round import Prospect, RoundOdds, round_odds

__all__ = [
    "DuelOdds",
    "Option",
    "Prospect",
    "RoundOdds",
    "Unsolvable",
    "check_claims",
    "duel_odds",
    "rank_options",
    "round_odds",
]
