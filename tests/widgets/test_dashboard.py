import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbmetaal as nm
from nbmetaal.report.charts import thinned
from nbmetaal.widgets.live import differences

DEMO = (400, 4)


def session_of(policy, tasks=0, path=None, **settings):
    session = nm.Session(nm.demo.problem(*DEMO).pool, path, policy=policy, **settings)
    session.run(nm.demo.crowd(*DEMO), tasks=tasks, progress=False)
    return session


def series_of(source, title):
    (chart,) = (chart for chart in nm.Dashboard(source).charts() if chart.title == title)
    return {(series.name, series.style): series for series in chart.series}


def patched(figure, edits):
    """What the page does with a patch."""
    figure = {"root": copy.deepcopy(figure)}
    for path, value, *kept in edits:
        *steps, key = ["root", *path]
        parent = figure
        for step in steps:
            parent = parent[step]
        parent[key] = parent[key][: kept[0]] + value if kept else value
    return figure["root"]


def test_mbcb_charts_show_hand_worked_numbers():
    session = session_of(nm.policies.MBCB(batch=10))
    for label in [True] + [False] * 9:
        session.tell(session.ask(), label)
    session.tell(session.ask(), "My card was stolen")
    costs = series_of(session, "Cost per positive")
    assert costs["Label-Active", "steps"].x == pytest.approx([0.3, 0.45])
    assert costs["Label-Active", "steps"].y == costs["Label-Active", "dotted"].y == pytest.approx([0.3, 0.3])
    assert costs["Generate-Positive", "steps"].y[-1] == 0.15
    spent = {name: bar.x[0] for (name, _), bar in series_of(session, "Spending").items()}
    assert spent == pytest.approx({"Label-Active": 0.3, "Generate-Positive": 0.15})
    assert series_of(session, "Arm choice")["Generate-Positive", "lane"].x[:2] == pytest.approx([0.3, 0.45])
    found = series_of(session, "Positives found")["Label-Active", "steps"]
    assert (found.x, found.y) == (pytest.approx([0, 0.03, 0.45]), [0, 1, 1])
    assert [line.y[-1] for line in series_of(session, "Training set").values()] == [1, 3]


@pytest.mark.parametrize("name", ["Auto", "MBCB", "Thompson", "GLHybrid", "GenModify", "Single", "ALBL", "COMB", "LSA"])
def test_every_policy_draws_from_the_start_and_the_same_from_its_file(name, path):
    session = session_of(getattr(nm.policies, name)(), path=path, target=nm.demo.TARGET)
    live = nm.Dashboard(session)
    assert live.figure.data
    session.run(nm.demo.crowd(*DEMO), tasks=12, progress=False)
    session.close()
    before = path.read_bytes()
    assert nm.Dashboard(path).charts() == live.charts()
    assert any(trace.x for trace in live.figure.data)
    assert path.read_bytes() == before


@pytest.mark.parametrize("policy", [nm.policies.ALBL(), nm.policies.COMB()], ids=["ALBL", "COMB"])
def test_blenders_show_probabilities_and_rewards(policy):
    session = session_of(policy, 20, labels={row: bool(nm.demo.problem(*DEMO).truth[row]) for row in range(30)})
    lines = series_of(session, "Each strategy's probability").values()
    assert sum(line.y[-1] for line in lines) == pytest.approx(1)
    rewards = [past.outcome["reward"] for past in session.history.rounds if past.outcome]
    assert series_of(session, "Reward")["Reward", "line"].y == [reward for reward in rewards if reward is not None]


@pytest.mark.parametrize("policy", [nm.policies.ALBL(), nm.policies.FixedBlend()], ids=["ALBL", "fixed"])
def test_a_blender_that_draws_a_strategy_shows_which_one_chose_each_row(policy):
    session = session_of(policy, 15, learner=nm.learners.BagOfWords())
    lanes = series_of(session, "Strategy followed").values()
    for past in session.history.rounds[:15]:
        middle = past.spent - past.cost / 2
        spans = [(lane.name, *ends) for lane in lanes for ends in zip(lane.x[::3], lane.x[1::3], strict=True)]
        (name,) = (name for name, start, end in spans if start < middle < end)
        assert past.reason.startswith("Drawn at random" if name == "Random" else f"{name} ranks")


def test_gl_hybrid_shows_the_curve_that_it_switches_by_and_no_cost():
    session = session_of(nm.policies.GLHybrid(batch=2, threshold=9), 16, learner=nm.learners.BagOfWords())
    outcomes = [past.outcome for past in session.history.rounds[:6]]
    assert series_of(session, "Cross-validated F1")["F1", "line"].y == [outcome["f1"] for outcome in outcomes]
    slope = series_of(session, "Slope of that F1")
    assert (slope["slope", "line"].y, set(slope["threshold", "dotted"].y)) == ([outcomes[-1]["slope"]], {9})
    dashboard = nm.Dashboard(session)
    assert "That happened with 1.80 spent" in dashboard.base["parts"][1]["caption"]
    assert "Cost per positive" not in [chart.title for chart in dashboard.charts()]


def test_a_bound_below_zero_is_explained():
    session = session_of(nm.policies.MBCB(batch=10), 45, learner=nm.learners.BagOfWords())
    assert min(series_of(session, "Cost per positive")["Label-Active", "dotted"].y) < 0
    assert "below zero" in nm.Dashboard(session).base["parts"][1]["caption"]


def test_an_arm_has_one_name_and_a_sum_one_place_in_all_charts():
    session = nm.Session(nm.demo.problem(*DEMO).pool, None, target=nm.demo.TARGET)
    session.run(nm.demo.crowd(*DEMO, error_rate=0.1), tasks=150, progress=False)
    parts = nm.Dashboard(session).base["parts"]
    names = {trace.get("name") for part in parts for trace in part["data"]}
    assert {"Second looks", "Doubtful rows"} <= names
    assert not [name for name in names if name and ("Second-Look" in name or "Label-Active" in name)]
    assert len({tuple(part["narrow"][axis]["range"]) for part in parts for axis in ("xaxis", "xaxis2")}) == 1


def test_lsa_shows_its_weights_and_the_experience_that_they_began_from():
    earlier = session_of(nm.policies.LSA(), 25)
    session = session_of(nm.policies.LSA(experience=earlier.experience()), 25)
    lines = series_of(session, "Each strategy's weight")
    began = next(past.numbers["experience"] for past in session.history.rounds if "experience" in past.numbers)
    assert {name: line.y[0] for (name, style), line in lines.items() if style == "dotted"} == began
    assert {name for name, style in lines if style == "line"} == set(began)


def test_a_test_set_adds_the_true_curve_and_a_check_adds_its_interval():
    problem = nm.demo.problem(*DEMO)
    session = session_of(nm.policies.MBCB(batch=30), 120, test=(problem.test, problem.test_truth))
    session.ask()
    f1 = session.score(problem.test, problem.test_truth)["f1"]
    assert series_of(session, "On the test set")["F1", "line"].y[-1] == pytest.approx(f1)
    session.audit(100)
    session.run(nm.demo.crowd(*DEMO), tasks=100, progress=False)
    session.ask()
    recall = session.estimate().recall
    assert series_of(session, "Estimated quality")["recall", "marks"].spans == [(recall.low, recall.high)]


def test_spending_and_lanes_keep_what_a_cleared_label_cost():
    session = session_of(nm.policies.LabelRandom(), 10)
    session.amend(int(session.labels()["row"][0]), None)
    assert series_of(session, "Spending")["Label-Random", "bar"].x == pytest.approx([session.spent]) == [0.3]
    assert series_of(session, "Arm choice")["Label-Random", "lane"].x[:2] == pytest.approx([0, 0.3])


def test_arm_choice_shows_every_turn():
    session = nm.Session([f"row {n}" for n in range(300)], None, learner=nm.learners.BagOfWords())
    for turn in range(250):
        session.amend(turn, False)
        session.add(f"example {turn}")
    lanes = [trace for trace in nm.Dashboard(session).figure.data if trace.type == "scatter" and trace.line.width == 14]
    widths = [sum(lane.x[1::3]) - sum(lane.x[::3]) for lane in lanes]
    assert widths == pytest.approx([250 * 0.03, 250 * 0.15], rel=0.01)


def test_a_live_and_a_saved_dashboard_have_the_same_colours(path):
    session = session_of(nm.policies.MBCB(batch=5), path=path, learner=nm.learners.BagOfWords())
    live = nm.Dashboard(session)
    for _ in range(3):
        session.run(nm.demo.crowd(*DEMO), tasks=4, progress=False)
        live.refresh()
    assert live.figure == nm.Dashboard(path).figure


@pytest.mark.parametrize("name", ["Auto", "MBCB", "ALBL", "LSA"])
def test_early_axes_begin_near_zero_and_no_share_passes_its_whole(name):
    session = session_of(getattr(nm.policies, name)(), learner=nm.learners.BagOfWords())
    for _ in range(3):
        layout = nm.Dashboard(session).figure.layout
        for axis in (layout[key] for key in layout if key[1:5] == "axis"):
            low, high = axis.range
            if "%" in (axis.tickformat or ""):
                assert 0 <= low < high <= 1.04
            elif axis.anchor.startswith("y"):
                assert low == 0 and high <= max(1, 2 * session.spent)
        session.run(nm.demo.crowd(*DEMO), tasks=1, progress=False)


def test_a_plain_figure_brings_its_own_paper_and_ink():
    layout = nm.Dashboard(session_of(nm.policies.LabelRandom(), 3)).figure.layout
    assert (layout.paper_bgcolor, layout.font.color) == ("white", "#222")


def test_texts_and_names_are_neither_html_nor_tex():
    session = nm.Session(["<a href='x'>$x$</a>", "other"], None, labels={0: True})
    (trace,) = (trace for trace in nm.Dashboard(session).figure.data if trace.text)
    assert trace.text[1] == "&lt;a href='x'&gt;&#36;x&#36;&lt;/a&gt;"


def test_a_running_cell_is_followed_but_no_key_waits_for_the_figure(monkeypatch):
    monkeypatch.setattr("nbmetaal.widgets.dashboard.PUSH_EVERY", -1)
    session = session_of(nm.policies.LabelRandom())
    bench = nm.Workbench(session)
    dashboard, base = bench.dashboard, bench.dashboard.base
    for _ in range(3):
        answer = {"ticket": bench.panel.view["ticket"], "answer": True}
        bench.panel._handle_custom_msg({"id": "x", "do": "answer", "with": answer}, [])
    assert (session.spent, dashboard.changes, dashboard.base, dashboard.patch) == (0.09, 1, base, {})
    session.run(nm.demo.crowd(*DEMO), tasks=1, progress=False)
    assert "0.12" in json.dumps([dashboard.base, dashboard.patch])


def test_updates_average_a_few_kilobytes_and_add_up_to_the_figure():
    session = session_of(nm.policies.MBCB(batch=2), 250)
    dashboard, sent = nm.Dashboard(session), []
    dashboard.observe(lambda change: sent.append(len(json.dumps(change.new))), ["base", "patch"])
    for _ in range(60):
        session.run(nm.demo.crowd(*DEMO), tasks=1, progress=False)
        dashboard.refresh()
        edits = dashboard.patch["edits"] if dashboard.patch.get("number") == dashboard.base["number"] else []
        assert patched(dashboard.base, edits)["parts"] == dashboard._drawn()["parts"]
    assert sum(sent) / 60 < 4000


JSON = st.recursive(
    st.none() | st.integers(2, 4),
    lambda parts: st.lists(parts, max_size=3) | st.dictionaries(st.sampled_from("ab"), parts),
)


@given(JSON, JSON)
def test_differences_turn_one_value_into_the_other(old, new):
    assert patched(old, differences(old, new)) == new


@pytest.mark.parametrize("length", [0, 1, 100, 101, 5000])
def test_thinning_keeps_both_ends(length):
    points = thinned(range(length))
    assert min(length, 50) <= len(points) <= 101
    assert points[:1] + points[-1:] == ([0, length - 1] if length else [])


def test_a_missing_or_foreign_file_is_refused_and_left_alone(tmp_path):
    with pytest.raises(FileNotFoundError, match="no session file"):
        nm.Dashboard(tmp_path / "absent.nbmetaal")
    (tmp_path / "table.csv").write_text("text\n" + "a row\n" * 50)
    with pytest.raises(ValueError, match="not an nbmetaal session"):
        nm.Dashboard(tmp_path / "table.csv")
    assert [file.name for file in tmp_path.iterdir()] == ["table.csv"]


def tables_of(source):
    return {table["title"]: table["rows"][1:] for table in nm.Dashboard(source).base["tables"]}


def test_several_classes_show_their_finds_and_what_was_taken_for_what(path):
    texts = [f"the {kind} ran {n}" for kind in ("fox", "wolf", "hare") for n in range(20)]
    prices = nm.Prices(generate=None, negate=None)
    session = nm.Session(texts, path, target={"fox": "a fox", "wolf": "a wolf"}, prices=prices)
    session.run(lambda task: "wolf", tasks=2, progress=False)
    assert tables_of(path) == tables_of(session)
    assert tables_of(session) == {
        "Classes": [["fox", "0", "?", "?"], ["wolf", "2", "?", "?"]],
        "Taken for one another": [["fox", "wolf", "2"]],
    }
    assert series_of(session, "Positives found")["wolf", "steps"].y[-1] == 2


def test_each_labeller_has_a_share_a_cost_and_a_reliability():
    session, truth = session_of(nm.policies.LabelRandom()), nm.demo.problem(*DEMO).truth
    for row in range(60):
        for by in ("one", "two", "three"):
            session.vote(row, row % 2 == 0 if by == "three" else truth[row], by=by)
    one, _, three = tables_of(session)["Who answered"]
    assert one[:4] == ["one", "60", "33%", "1.80"]
    assert int(one[4][:-1]) > 85 and int(three[4][:-1]) < 70


def test_finding_all_leads_with_found_against_read_and_the_bound():
    session = session_of(nm.policies.Auto(), 50, target=nm.demo.TARGET, goal=nm.FindAll())
    dashboard, signal = nm.Dashboard(session), session.stop_signal()
    (line,) = dashboard.charts()[0].series
    assert (line.x[-1], line.y[-1]) == (signal.read, signal.found)
    assert f"at least {dashboard.base['headlines'][1]['figure']} " in signal.reason
