"""A built-in data set that needs no network: synthetic messages to a bank, of which a few report fraud."""

from nbmetaal.demo.compose import (
    CLASSES,
    GUIDELINES,
    TARGET,
    crowd,
    messages,
    practice,
    problem,
    ticket_classes,
    ticket_crowd,
    tickets,
)

__all__ = [
    "CLASSES",
    "GUIDELINES",
    "TARGET",
    "crowd",
    "messages",
    "practice",
    "problem",
    "ticket_classes",
    "ticket_crowd",
    "tickets",
]
