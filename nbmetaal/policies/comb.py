"""COMB: online choice of active learning algorithms (Baram, El-Yaniv and Luz 2004), on EXP4."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import entr, softmax

from nbmetaal.core.arrays import Floats, highest
from nbmetaal.core.rounds import Round
from nbmetaal.policies.blender import Bandit, horizon
from nbmetaal.policies.rewards import answered
from nbmetaal.state import State
from nbmetaal.strategies.base import scaled

SHARPNESS = 100
LEAST_ADVICE = 0.05


def exp4_chances(log_weights: Floats, advice: Floats, horizon: int) -> tuple[Floats, Floats]:
    """Each row's chance, and what a reward of 1 for that row adds to each log weight. `advice` is experts × rows."""
    experts, rows = advice.shape
    gamma = min(1, math.sqrt(rows * math.log(experts) / ((math.e - 1) * horizon)))
    chances = (1 - gamma) * softmax(log_weights) @ advice + gamma / rows
    return chances, gamma * advice / (chances * rows)


def entropy_reward(before: float, after: float) -> float:
    """From 0 to 1, and one half for no change."""
    return (math.exp(after) - math.exp(before) + math.e - 1) / (2 * math.e - 2)


def prediction_entropy(state: State) -> float:
    """In bits: how evenly the model splits the unlabelled rows."""
    if state.model is None or not state.open.any():
        return 0.0
    share = state.model.predictions(state.pool)[state.open].mean()
    return float(entr(share) + entr(1 - share)) / math.log(2)


@dataclass(frozen=True)
class COMB(Bandit, stored_as="policies.COMB"):
    """Draw a row from the strategies' weighted advice, and reward them if the predictions grow more balanced.

    That reward assumes classes of about equal size.

    Examples
    --------
    >>> session = nm.Session([[x] for x in range(50)], None, policy=nm.policies.COMB(), budget=0.3)
    >>> session.run(lambda task: task.row > 20, progress=False)
    10
    """

    algorithm: ClassVar[str] = "COMB"

    def pick(self, state: State, count: int) -> tuple[list[int], str, dict[str, Any]]:
        memory, rng = self.memory(state), state.rng("comb")
        advice = softmax(SHARPNESS * np.array([scaled(member, state) for member in self.members]), axis=1)
        kept = advice.max(axis=0) >= LEAST_ADVICE
        # In a large pool a smooth score is spread too thin to pass that bar, and its strategy would never be heard.
        for opinion in advice:
            kept[highest(opinion, count, state.rng("ties"))] = True
        rows, advice = np.flatnonzero(state.open)[kept], advice[:, kept]
        advice /= advice.sum(axis=1, keepdims=True)
        log_weights = np.array(memory["log_weights"])
        chances, gains = exp4_chances(log_weights, advice, horizon(state, memory["queries"]))
        places = rng.choice(len(rows), count, replace=False, p=chances)
        draws = [{"key": state.pool.key(rows[at]), "chance": chances[at], "gains": gains[:, at]} for at in places]
        shares = softmax(log_weights)
        keenest = int((shares * advice[:, places].sum(axis=1)).argmax())
        reason = (
            f"Of {self.name}'s strategies, {self.names[keenest]} speaks most for this "
            f"{'row' if count == 1 else 'batch'}. It holds {shares[keenest]:.0%} of the weight."
        )
        numbers = {"probabilities": self.named(shares), "entropy": prediction_entropy(state), "draws": draws}
        return rows[places].tolist(), reason, numbers

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        memory = self.memory(state)
        log_weights, reward = np.array(memory["log_weights"]), None
        if (draws := answered(state, finished)) and state.model:
            reward = entropy_reward(finished.numbers["entropy"], prediction_entropy(state))
            log_weights += reward * np.sum([draw["gains"] for draw in draws], axis=0)
        return {
            "reward": reward,
            "probabilities": self.named(softmax(log_weights)),
            "log_weights": log_weights.tolist(),
            "queries": memory["queries"] + len(finished.answers),
        }
