"""Data sets, a simulated crowd, and the protocols that rerun the papers."""

from nbmetaal.experiments.crowd import Crowd
from nbmetaal.experiments.download import MissingDataError
from nbmetaal.experiments.grids import Experiment, experiment, grid
from nbmetaal.experiments.nads import load_nads, load_nads_generate
from nbmetaal.experiments.protocol import Problem, f1_auc, nads_problem, simulate
from nbmetaal.experiments.results import Results, load_results
from nbmetaal.experiments.runner import run_experiment

__all__ = [
    "Crowd",
    "Experiment",
    "MissingDataError",
    "Problem",
    "Results",
    "experiment",
    "f1_auc",
    "grid",
    "load_nads",
    "load_nads_generate",
    "load_results",
    "nads_problem",
    "run_experiment",
    "simulate",
]
