import pandas as pd

from nbmetaal.experiments import figures, grid

TABLE = pd.DataFrame(list(grid(policy=["a"], data=["x", "y", "z"], answers=[1, 2], seed=[0, 1]))).assign(f1=range(12))


def test_a_given_range_holds_for_every_panel():
    first, *others = figures.lines(TABLE, "answers", "f1", "", panels="data", range_y=[0, 100]).select_yaxes()
    assert first.range == (0, 100)
    assert [axis.matches for axis in others] == ["y", "y"]


def test_panels_otherwise_have_scales_of_their_own():
    axes = figures.lines(TABLE, "answers", "f1", "", panels="data").select_yaxes()
    assert [axis.matches for axis in axes] == [None] * 3
