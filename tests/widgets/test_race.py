import pytest

import nbmetaal as nm
from nbmetaal.experiments import f1_auc, simulate


def problem(skew):
    return nm.demo.problem(400, skew)


def test_a_race_is_the_same_run_as_a_simulation():
    policy = nm.policies.MBCB(batch=10)
    race = nm.Race([policy, nm.policies.GL(batch=10)], problem=problem, skew=9, budget=2)
    results = race.finish()
    curve, session = simulate(problem(9), budget=2, policy=policy)
    assert race.sessions["MB-CB"].labels().equals(session.labels())
    last = results.groupby("policy").last()
    assert last.loc["MB-CB", "f1"] == curve["f1"].iloc[-1]
    assert last.loc["GL", "writing"] == pytest.approx(1)
    assert {trace.name for trace in race.figure.data} == {"MB-CB", "GL"}
    winner = max(race.sessions, key=lambda name: f1_auc(results[results["policy"] == name], 2))
    starred = [note.text for note in race.figure.layout.annotations if "★" in note.text]
    assert starred and all(f"★ {winner}<" in text for text in starred)


def test_sliders_start_again_with_their_values():
    race = nm.Race(problem=problem, skew=9, budget=2)
    race.step(2)
    race.controls["exploration"].value, race.controls["generate"].value, race.controls["skew"].value = 0.01, 0.5, 1
    session = race.sessions["MB-CB"]
    assert (race.steps, session.spent) == (0, 0)
    assert (session.settings.policy.exploration, session.prices.generate) == (0.01, 0.5)
    assert session.pool is problem(1).pool


def test_policies_keep_their_own_exploration_until_the_slider_moves():
    policies = {"bold": nm.policies.MBCB(exploration=10), "careful": nm.policies.MBCB(exploration=0)}
    race = nm.Race(policies, problem=problem, skew=9)
    assert [session.settings.policy.exploration for session in race.sessions.values()] == [10, 0]


def test_a_slider_that_fails_says_why():
    race = nm.Race(problem=lambda skew: problem(skew if skew == 9 else -1), skew=9)
    race.controls["skew"].value = 1
    assert "skew of 1 to 999" in race._status.value


@pytest.mark.parametrize(
    ("policies", "cause"),
    [([], "list of policies"), (nm.policies.MBCB(), "list of policies"), ([nm.policies.GL()] * 2, "same name")],
)
def test_a_mistake_is_named(policies, cause):
    with pytest.raises(ValueError, match=cause):
        nm.Race(policies)
