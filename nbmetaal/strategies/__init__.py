"""Query strategies: scores over the pool, where higher means "ask this first"."""

from nbmetaal.strategies.base import Strategy
from nbmetaal.strategies.simple import MostLikelyPositive, Random, Uncertainty

__all__ = ["MostLikelyPositive", "Random", "Strategy", "Uncertainty"]
