"""Controllers: what to ask next, and what to train on."""

from nbmetaal.policies.balanced import make_balanced
from nbmetaal.policies.base import Policy
from nbmetaal.policies.baselines import GL, GenModify, GenRand, LabelActive, LabelRandom, RoundRobin
from nbmetaal.policies.gl_hybrid import GLHybrid
from nbmetaal.policies.mbcb import MBCB, Thompson

__all__ = [
    "GL",
    "MBCB",
    "GLHybrid",
    "GenModify",
    "GenRand",
    "LabelActive",
    "LabelRandom",
    "Policy",
    "RoundRobin",
    "Thompson",
    "make_balanced",
]


def default_policy() -> Policy:
    return MBCB()
