"""Query strategies: scores over the pool, where higher means "ask this first"."""

from nbmetaal.strategies.base import Strategy
from nbmetaal.strategies.committee import Committee
from nbmetaal.strategies.expected_error import ExpectedError
from nbmetaal.strategies.farthest_first import FarthestFirst
from nbmetaal.strategies.quire import Quire
from nbmetaal.strategies.representative import Representative
from nbmetaal.strategies.simple import MostLikelyPositive, Random, Uncertainty

__all__ = [
    "Committee",
    "ExpectedError",
    "FarthestFirst",
    "MostLikelyPositive",
    "Quire",
    "Random",
    "Representative",
    "Strategy",
    "Uncertainty",
]
