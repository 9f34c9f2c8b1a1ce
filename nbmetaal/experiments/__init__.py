"""Data sets, a simulated crowd, and the protocols that rerun the papers."""

from nbmetaal.experiments.crowd import Crowd
from nbmetaal.experiments.download import MissingDataError
from nbmetaal.experiments.nads import load_nads, load_nads_generate
from nbmetaal.experiments.protocol import Problem, f1_auc, nads_problem, simulate

__all__ = [
    "Crowd",
    "MissingDataError",
    "Problem",
    "f1_auc",
    "load_nads",
    "load_nads_generate",
    "nads_problem",
    "simulate",
]
