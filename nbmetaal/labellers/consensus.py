"""From an item's votes to its label."""

from __future__ import annotations

from collections.abc import Sequence

from nbmetaal.core.votes import RANKS, Label, Vote


def label_of(votes: Sequence[Vote]) -> Label:
    """For each class the votes of the highest rank decide: by majority, and in a tie the latest.

    Only a labeller's last word counts, and only the last ruling. The confidence is the least share
    of those votes that any of the verdicts has.

    >>> label_of([Vote("one", {"fee": True}, "person"), Vote("two", {"fee": False}, "ruling")]).says
    {'fee': False}
    """
    if len(votes) == 1:
        return Label(votes[0].says, 1.0, votes[0])
    says, confidence, deciding = {}, 1.0, []
    for name in dict.fromkeys(name for vote in votes for name in vote.says):
        counted = _counted([vote for vote in votes if name in vote.says])
        yes = sum(vote.says[name] for vote in counted) / len(counted)
        says[name] = counted[0].says[name] if yes == 0.5 else yes > 0.5
        confidence = min(confidence, max(yes, 1 - yes))
        deciding += [vote for vote in counted if vote.says[name] == says[name]]
    return Label(says, confidence, next(vote for vote in reversed(votes) if vote in deciding))


def _counted(votes: list[Vote]) -> list[Vote]:
    """The votes that count, the latest first."""
    rank = max((vote.rank for vote in votes), key=RANKS.index)
    last_words: dict[str | None, Vote] = {}
    for vote in reversed(votes):
        if vote.rank == rank:
            last_words.setdefault(None if rank == "ruling" else vote.by, vote)
    return list(last_words.values())
