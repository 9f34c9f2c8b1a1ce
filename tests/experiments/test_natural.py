import pytest

from nbmetaal.experiments.natural import natural_problem


@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize(("name", "third"), [("roll_dice", 50), ("Kitchenham_2010", 15)])
def test_a_third_of_the_positives_goes_to_each_part_and_no_row_to_two(name, third):
    problem = natural_problem(name, seed=0)
    assert len(problem.written) == problem.truth.sum() == problem.test_truth.sum() == third
    parts = [*problem.written, *problem.pool.inputs, *problem.test.inputs]
    assert len(set(parts)) == len(parts)
    assert "_" not in problem.target
