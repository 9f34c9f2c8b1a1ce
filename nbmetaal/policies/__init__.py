"""Controllers: what to ask next, and what to train on."""

from nbmetaal.policies.albl import ALBL, ALBLTrain
from nbmetaal.policies.arms import LabelBoundary, SearchTarget
from nbmetaal.policies.auto import Auto
from nbmetaal.policies.balanced import make_balanced
from nbmetaal.policies.base import Policy
from nbmetaal.policies.baselines import GL, GenModify, GenRand, LabelActive, LabelRandom, RoundRobin
from nbmetaal.policies.comb import COMB
from nbmetaal.policies.fixed_blend import FixedBlend
from nbmetaal.policies.gl_hybrid import GLHybrid
from nbmetaal.policies.lsa import LSA
from nbmetaal.policies.mbcb import MBCB, Thompson
from nbmetaal.policies.screen import Screen
from nbmetaal.policies.single import Single

__all__ = [
    "ALBL",
    "COMB",
    "GL",
    "LSA",
    "MBCB",
    "ALBLTrain",
    "Auto",
    "FixedBlend",
    "GLHybrid",
    "GenModify",
    "GenRand",
    "LabelActive",
    "LabelBoundary",
    "LabelRandom",
    "Policy",
    "RoundRobin",
    "Screen",
    "SearchTarget",
    "Single",
    "Thompson",
    "make_balanced",
]
