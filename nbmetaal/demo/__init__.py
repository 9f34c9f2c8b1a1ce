"""A built-in data set that needs no network: synthetic messages to a bank, of which a few report fraud."""

from nbmetaal.demo.compose import GUIDELINES, TARGET, crowd, messages, problem

__all__ = ["GUIDELINES", "TARGET", "crowd", "messages", "problem"]
