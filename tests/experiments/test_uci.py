import numpy as np
import pytest

from nbmetaal.experiments import load_digit_pair, load_uci, table_problem
from nbmetaal.experiments.uci import UCI_TABLES


def test_every_table_loads_with_two_classes(real_data):
    sizes = {name: (*load_uci(name)[0].shape, load_uci(name)[1].sum()) for name in UCI_TABLES}
    assert sizes["wdbc"] == (569, 30, 212)
    assert sizes["vehicle"] == (846, 18, 429)
    assert all(0.25 < positives / rows < 0.75 for rows, _, positives in sizes.values())


def test_a_problem_is_standardised_by_its_pool_alone():
    problem = table_problem(*load_digit_pair(3, 8), seed=0)
    assert (len(problem.pool), len(problem.test)) == (214, 143)
    assert problem.truth.sum() + problem.test_truth.sum() == 174
    assert not np.isin(problem.test.keys, problem.pool.keys).any()
    assert problem.pool.inputs.mean(axis=0) == pytest.approx(0)
    assert problem.test.inputs.mean(axis=0) != pytest.approx(0)


def test_an_unknown_task_is_refused():
    with pytest.raises(ValueError, match="wdbc"):
        load_uci("iris")
    with pytest.raises(ValueError, match="two different digits"):
        load_digit_pair(3, 3)
