"""Data sets, a simulated crowd, and the protocols that rerun the papers."""

from nbmetaal.experiments.crowd import Crowd
from nbmetaal.experiments.download import MissingDataError
from nbmetaal.experiments.edited import load_ld, load_ld_edits, load_paired_reviews
from nbmetaal.experiments.grids import Experiment, experiment, grid
from nbmetaal.experiments.intents import load_banking, load_recorded
from nbmetaal.experiments.live import learning_curves, needs_data
from nbmetaal.experiments.nads import load_nads, load_nads_generate
from nbmetaal.experiments.natural import load_screening
from nbmetaal.experiments.protocol import Problem, f1_auc, nads_problem, simulate
from nbmetaal.experiments.results import Results, load_results
from nbmetaal.experiments.runner import run_experiment
from nbmetaal.experiments.uci import load_digit_pair, load_uci, table_problem

__all__ = [
    "Crowd",
    "Experiment",
    "MissingDataError",
    "Problem",
    "Results",
    "experiment",
    "f1_auc",
    "grid",
    "learning_curves",
    "load_banking",
    "load_digit_pair",
    "load_ld",
    "load_ld_edits",
    "load_nads",
    "load_nads_generate",
    "load_paired_reviews",
    "load_recorded",
    "load_results",
    "load_screening",
    "load_uci",
    "nads_problem",
    "needs_data",
    "run_experiment",
    "simulate",
    "table_problem",
]
