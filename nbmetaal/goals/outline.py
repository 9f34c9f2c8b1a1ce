"""The advice to stop under `FindAll` from a session file alone, whose rounds list the table's keys."""

from __future__ import annotations

import numpy as np

from nbmetaal.core.arrays import Ints
from nbmetaal.core.samples import Frame
from nbmetaal.core.stored import rebuild
from nbmetaal.core.team import part_of
from nbmetaal.goals.find_reading import Reading
from nbmetaal.goals.find_signal import FindSignal
from nbmetaal.journal import ClassView, History
from nbmetaal.journal.owing import read_once
from nbmetaal.learners.reliability import consensus
from nbmetaal.pool import Pool, TextPool


class Outline(TextPool):
    """A table of which only the keys are known: in full for rows that came up, and their leading bits for the rest."""

    def __init__(self, keys: Ints) -> None:
        Pool.__init__(self, np.full(len(keys), "", dtype=object), keys)


def saved_signals(saved: History) -> list[FindSignal]:
    """One for each class, or none if the file does not list the table that it was last opened on."""
    if (keys := _keys(saved)) is None:
        return []
    pool, goal = Outline(keys), rebuild(saved.settings["goal"])
    history = History(saved.live, pool.locate)
    views = (ClassView(history, name, consensus(history)) for name in history.classes.names)
    readings = (Reading.of(view, pool, list(view.examples.values()), read_once(history)) for view in views)
    return [FindSignal(reading, goal.recall, goal.confidence) for reading in readings]


def _keys(history: History) -> Ints | None:
    ranked = [past for past in history.rounds if "ranked" in past.numbers]
    frames = {past.numbers["ranked"]: past.numbers["frame"] for past in ranked if "frame" in past.numbers}
    if not ranked or ranked[-1].event < history.renewed or (listed := frames.get(ranked[-1].numbers["ranked"])) is None:
        return None
    frame, sizes = Frame(*listed), ranked[-1].numbers.get("parts")
    if ranked[-1].numbers.get("team") and not sizes:
        return None
    asked = (each.key for past in history.ledger.rounds.values() for each in past.slots)
    named = {*asked, *history.set_aside, *(each.key for each in history.examples.values())}
    known = np.array(sorted(int(key, 16) for key in named if key), dtype=np.uint64)
    known = known[frame.holds(known)]
    others = frame.keys()
    others = others[(others > 0) & ~np.isin(others, known >> frame.lost_bits << frame.lost_bits)]
    if sizes:  # the lost bits say whose part a row is in, so they are chosen to give each part its size
        left = np.maximum(np.array(sizes) - np.bincount(part_of(known, len(sizes)), minlength=len(sizes)), 0)
        parts = np.resize(np.repeat(np.arange(len(sizes)), left), len(others))
        others += ((parts - part_of(others, len(sizes))) % len(sizes)).astype(np.uint64)
    return np.concatenate([known, others])
