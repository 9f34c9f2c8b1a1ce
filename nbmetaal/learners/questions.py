"""Which answers would tell the model most (MacKay, Neural Computation 4, 1992, on data selection)."""

from __future__ import annotations

import numpy as np

from nbmetaal.core.arrays import Floats, Ints


def most_telling(covariance: Floats, chances: Floats, count: int) -> Ints:
    """One at a time, the row whose answer takes most variance from all these rows, each as far as it is undecided.

    >>> twins_and_another = np.array([[9.0, 9, 0], [9, 9, 0], [0, 0, 6]])
    >>> most_telling(twins_and_another, np.full(3, 0.5), 2).tolist()
    [0, 2]
    """
    undecided = np.maximum(chances * (1 - chances), 1e-6).astype(covariance.dtype)
    taken_from_all, variances = undecided @ covariance**2, covariance.diagonal().copy()
    # What the answers so far would leave of the covariance is `covariance - learned.T @ learned`.
    learned = np.zeros((min(count, len(chances)), len(chances)), dtype=covariance.dtype)
    chosen: list[int] = []
    for place in range(len(learned)):
        gains = taken_from_all / (noisy := variances + 1 / undecided)
        gains[chosen] = -np.inf
        chosen.append(best := int(gains.argmax()))
        earlier = learned[:place]
        learned[place] = moved = (covariance[best] - earlier[:, best] @ earlier) / np.sqrt(noisy[best])
        weighed = undecided * moved
        taken_from_all += moved * (moved * (moved @ weighed) - 2 * (covariance @ weighed - earlier @ weighed @ earlier))
        variances -= moved**2
    return np.array(chosen, dtype=int)
