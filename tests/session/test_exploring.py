"""Groups, like rows, whole words, labels in bulk and changes of the classes, on synthetic texts."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nbmetaal as nm

KINDS = {"fox": "a red fox ran in the wood", "loan": "the bank refused my loan", "rain": "heavy rain and wind today"}
TEXTS = [f"{text} {number}" for text in KINDS.values() for number in range(100, 140)]
CLASSES = {"fox": "a fox", "loan": "a loan"}
ONLY_LABELS = nm.Prices(generate=None, negate=None)


def open_session(data=TEXTS, path=None, **settings):
    return nm.Session(data, path, **{"prices": ONLY_LABELS} | settings)


def labels_of(session):
    return dict(session.labels()[["row", "label"]].to_numpy().tolist())


# Groups and likeness


def test_groups_hold_every_row_once_with_their_words_and_what_is_answered():
    session = open_session([*TEXTS, TEXTS[0].upper(), ""], labels={0: True, 1: True})
    groups = session.groups(3)
    assert sorted(row for rows in groups["rows"] for row in rows) == list(range(121))
    assert groups["size"].tolist() == [41, 40, 40] and groups["answered"].tolist() == [3, 0, 0]
    assert set(groups["rows"][0]) == {*range(40), 120}
    assert "fox" in groups["words"][0] and "the" not in groups["words"][0] and "fox" in groups["examples"][0][0]


@pytest.mark.parametrize("learner", [nm.learners.BagOfWords(), nm.learners.Default(dense=False)])
def test_exploring_does_not_depend_on_the_learner(learner):
    session = open_session(learner=learner)
    assert session.groups(3)["size"].tolist() == [40, 40, 40]
    assert session.similar("mortgage refused")["row"].between(40, 79).all()


@pytest.mark.parametrize("form", ["table", "array", "sparse"])
def test_rows_of_numbers_have_groups_and_like_rows(form):
    numbers = np.random.default_rng(0).normal(size=(90, 2)) + np.repeat([[0, 30], [30, 0], [-30, -30]], 30, axis=0)
    table = pd.DataFrame(numbers, columns=["x0", "x1"]).assign(land=["NL"] * 30 + ["BE"] * 60)
    data = {"table": table, "array": numbers, "sparse": sparse.csr_matrix(numbers)}[form]
    session = open_session(data, **{"features": list(table)} if form == "table" else {})
    groups = session.groups(3)
    first = next(group for group in groups.itertuples() if 0 in group.rows)
    assert sorted(first.rows) == list(range(30)) and (session.similar(0)["row"] < 30).all()
    assert form == "sparse" or "high x1" in first.words
    with pytest.raises(ValueError, match="no text"):
        session.similar("a fox")


def test_a_rare_kind_of_text_keeps_a_group_of_its_own():
    texts = [
        f"{text} {number}" for text, size in zip(KINDS.values(), (400, 100, 12), strict=True) for number in range(size)
    ]
    assert open_session(texts).groups(3)["size"].tolist() == [400, 100, 12]


def test_more_groups_than_rows_and_bad_counts():
    assert len(open_session(["a fox", "a loan"]).groups(20)) == 2
    for count in (0, -1, 2.5, "3"):
        with pytest.raises(ValueError, match="number of groups"):
            open_session().groups(count)


def test_similar_rows_leave_out_the_row_and_its_repeats():
    session = open_session([*TEXTS, TEXTS[50]], labels={51: True})
    alike = session.similar(120, limit=39)
    assert set(alike["row"]) == set(range(40, 80)) - {50}
    assert list(alike) == list(session.search("loan")) and alike["label"].sum() == 1
    assert len(session.similar(0)) == 20 and len(session.similar(0, None)) == 119 and session.similar(" ").empty


def test_groups_of_banking77_are_pure(real_data):
    table = pd.read_csv(real_data / "banking77-train.csv")
    groups = open_session(table[["text"]]).groups(64)
    assert sum(table["category"][rows].value_counts().max() for rows in groups["rows"]) >= 0.55 * len(table)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("pin", [0, 3]),
        ("PIN?", [0, 3]),
        ("top*", [1, 2, 3]),
        ("up top", [2, 3]),
        ('"top up"', [2]),
        ("“top up” failed", [2]),
        ('"up top', []),
        ("c#", [4]),
        ("don't", [4]),
    ],
)
def test_search_finds_whole_words_and_phrases(query, rows):
    texts = ["My PIN, again", "topping", "top up failed", "up to the top: pin", "I don’t write C#", "c is fine"]
    assert open_session(texts).search(query)["row"].tolist() == rows


# Labels in bulk


@pytest.mark.parametrize(
    ("settings", "label", "other"),
    [({}, True, False), ({"target": CLASSES}, "fox", "none"), ({"target": CLASSES, "multilabel": True}, ["fox"], [])],
)
def test_a_list_is_one_step_with_one_undo(path, settings, label, other):
    session = open_session([*TEXTS, TEXTS[3]], path, **settings)
    session.amend(5, other)
    assert session.amend(np.array([3, 5, 8, 120]), label) and not session.amend([3, 5], label)
    assert not session.amend([], label)
    assert (labels_of(session), session.spent) == (dict.fromkeys([3, 5, 8], label), 0.09)
    session = open_session([*TEXTS, TEXTS[3]], path)
    assert session.undoable().items == 3 and session.undo()
    assert (labels_of(session), session.spent) == ({5: other}, 0.03)
    assert session.redo() and session.amend([3, 8, 9], None) and labels_of(session) == {5: label}
    assert session.undo() and len(labels_of(session)) == 3


@pytest.mark.parametrize("rows", [[1, 2, 999], [1, "a fox"], [True, False], range(11)])
def test_a_list_is_stored_whole_or_not_at_all(rows):
    session = open_session(budget=0.3)
    with pytest.raises(ValueError, match=r"position|budget"):
        session.amend(rows, True)
    assert session.labels().empty


def test_labels_in_bulk_travel_in_a_copy_and_in_a_merge(path, tmp_path):
    session = open_session(by="one")
    session.amend([1, 2, 3], True)
    (copy := tmp_path / "copy.nbmetaal").write_bytes(session.to_bytes())
    other = open_session(path=path, by="two")
    assert other.merge(copy) == 3 and all(each.in_bulk for each in other.history.examples.values())


def test_rows_share_the_time_that_they_took_and_a_break_is_not_charged():
    session = open_session(minutes=10)
    session.amend(range(12), True, seconds=8)
    assert session.spent * 60 == pytest.approx(8, abs=0.01) and session.prices.label == 0.1
    session.amend(range(12, 24), True, seconds=600)
    assert session.spent * 60 == pytest.approx(8 + 12 * 6, abs=0.01)


@pytest.mark.parametrize("team", [{}, {"by": "one", "team": ["one", "two"]}])
@pytest.mark.parametrize("first", ["check", "bulk"])
def test_a_check_asks_rows_that_were_labelled_in_bulk_and_so_finds_their_faults(team, first):
    covered = []
    for seed in range(10):
        session = open_session(target="a fox", seed=seed, **team)
        steps = {"check": partial(session.audit, 60), "bulk": partial(session.amend, range(80), True)}  # half are wrong
        for step in sorted(steps, key=lambda name: name != first):
            steps[step]()
        assert session.estimate().checks == 0 and session.estimate().table.precision is None
        assert session.run(lambda task: task.row < 40, tasks=60, progress=False) == 60
        marked = session.table().eval("label.fillna(prediction)").fillna(False).to_numpy(bool)
        estimate, truth = session.estimate(), marked[:40].sum() / marked.sum()
        assert estimate.checks == 60 and estimate.table.precision.high < 0.95
        covered.append(estimate.table.precision.low <= truth <= estimate.table.precision.high)
    assert sum(covered) >= 8  # a 95% interval misses three times in ten with a chance of 1%


def test_labels_in_bulk_do_not_settle_a_classifier():
    problem = nm.demo.problem(1000, 4)
    session = open_session(problem.pool)
    for start in range(0, 900, 100):
        for label in (True, False):
            session.amend(start + np.flatnonzero(problem.truth[start : start + 100] == label), label)
    assert session.model() and session.stop_signal().stop is None


def test_rows_that_are_swept_away_prove_nothing_about_what_is_left_to_find():
    session = open_session(target="a fox", goal=nm.FindAll())
    session.amend(0, True)
    for _ in range(5):
        session.amend([task.row for task in session.tasks()], False)
    session.amend(range(1, 120), False)
    assert not session.stop_signal().stop
    session.run(lambda task: task.row < 40, progress=False)
    assert session.stop_signal().stop and session.stop_signal().found >= 38


def test_positives_in_bulk_are_confirmed_only_when_nothing_else_holds_up_the_stop():
    problem = nm.demo.problem(400, 4)
    session, asked = open_session(problem.pool, target=nm.demo.TARGET, goal=nm.FindAll(0.8)), []
    session.amend(swept := np.flatnonzero(problem.truth)[:60], True)
    assert session.stop_signal().found == 60
    while not session.stop_signal().stop:
        asked.append((task := session.ask()).row)
        session.tell(task, problem.truth[task.row])
    assert not set(asked[:20]) & set(swept) and len(asked) < 300


# The classes


def test_a_session_with_no_target_gets_classes_and_each_change_can_be_undone(path):
    session = open_session(path=path)
    session.ask()
    session.set_classes(CLASSES)
    session.amend([0, 1], "fox")
    session.amend([40], "loan")
    session.set_classes({"both": "a fox or a loan"}, renamed={"fox": "both", "loan": "both"})
    assert set(labels_of(session).values()) == {"both"} and session.ask()
    assert session.undo() and labels_of(session) == {0: "fox", 1: "fox", 40: "loan"}
    session.tell(session.ask(), "loan")
    assert open_session(path=path).settings.target == CLASSES


def test_the_cell_that_opened_a_session_does_not_revert_its_classes(path):
    session = open_session(path=path, target=CLASSES)
    session.set_classes(changed := {"vixen": "a fox", "loan": "a loan", "rain": "rain"})
    assert open_session(path=path, target=CLASSES).settings.target == changed
    assert "snow" in open_session(path=path, target=changed | {"snow": "snow"}).settings.target


def test_a_change_that_a_sheet_was_written_under_stays(tmp_path):
    session = open_session(target=CLASSES)
    session.set_classes(KINDS)
    revision = session.revision
    session.set_classes(KINDS)
    assert session.revision == revision
    session.write_tasks(tmp_path / "tasks.csv", 2)
    assert not session.undo() and session.settings.target == KINDS


@pytest.mark.parametrize("target", [{}, {"none": ""}, 7, {"wolf": "a wolf"}])
def test_classes_that_cannot_be_change_nothing(target):
    session = open_session(target=CLASSES, labels={0: "fox"})
    with pytest.raises(ValueError, match=r"target|class"):
        session.set_classes(target)
    assert session.settings.target == CLASSES


def test_a_new_class_works_beside_a_test_set_and_an_assistant():
    oracle = nm.Assistant(lambda task: "fox" if "fox" in task.text else "none", write=False, limit=30)
    session = open_session(target=CLASSES, test=(TEXTS[:2], ["fox", "fox"]), assistant=oracle)
    session.set_classes(KINDS)
    assert session.run(lambda task: list(KINDS)[task.row // 40], tasks=20, progress=False) == 20
    assert not session.can_stop()


def test_old_nones_that_the_model_takes_for_a_new_class_return_and_say_why():
    session = open_session(target=CLASSES, labels={0: "fox", 40: "loan"} | dict.fromkeys(range(80, 93), "none"))
    session.set_classes(CLASSES | {"rain": "rain"})
    session.amend(range(100, 120), "rain")
    reasons = {}
    for _ in range(25):
        task = session.ask()
        reasons[task.row] = task.reason
        session.tell(task, list(KINDS)[task.row // 40])
    assert all(reasons[row].startswith("This row was answered before “rain” was a class") for row in range(80, 93))


# Checks


def test_a_check_that_is_ended_early_keeps_its_answers():
    session = open_session(labels={0: True, 50: False})
    session.audit(80)
    session.run(lambda task: task.row < 40, tasks=30, progress=False)
    assert (session.end_audit(), session.end_audit()) == (50, 0)
    assert session.estimate().checks == session.history.audits[0].outcome["checks"] == 30
    assert session.ask().source != "Audit"


def test_a_row_that_an_ended_check_gave_up_counts_once_in_the_next():
    session = open_session(labels={0: True, 50: False})
    for count in (5, 113):
        session.audit(118)
        session.run(lambda task: task.row < 40, tasks=count, progress=False)
        session.end_audit()
    assert session.estimate().checks == 118


@pytest.mark.parametrize("seed", range(8))
def test_at_random_a_list_is_one_undo_and_no_check_counts_it(path, seed):
    rng = np.random.default_rng(seed)
    settings = {
        "goal": nm.FindAll() if seed & 1 else None,
        "multilabel": bool(seed & 2),
        "learner": nm.learners.BagOfWords(),
    }
    team = {"by": "one", "team": ["one", "two"], "overlap": 1} if seed & 4 else {}
    session, told = open_session(path=path, target=CLASSES, **settings, **team), 0
    for number in range(40):
        names, rows = list(session.settings.target), rng.choice(120, 5).tolist()
        label, step, before = str(rng.choice([*names, "none"])), rng.integers(7), labels_of(session)
        if step < 2 and (session.amend, session.vote)[step](rows, label):
            after = labels_of(session)
            assert session.undo() and labels_of(session) == before
            assert session.redo() and labels_of(session) == after
        elif step == 2:
            session.audit(25) if rng.random() < 0.6 else session.end_audit()
        elif step == 3:
            merged = {names[0]: names[1]} if len(names) > 2 else {}
            kept = {name: text for name, text in session.settings.target.items() if name not in merged}
            session.set_classes(kept if merged else kept | {f"class {number}": f"kind {number}"}, merged)
        elif step == 4 and team:
            session.vote(rows, label, by="two")
        elif task := session.ask():
            told += task.source == "Audit"  # after a class is added, two checks may ask one row
            session.tell(task, label)
    assert session.estimate().checks <= told and str(session.stop_signal())
    assert session.labels().equals(open_session(path=path, **team).labels())


def test_a_table_of_categories_alone_has_a_group_for_each_kind_of_row():
    kinds = [(country, plan) for country in ("NL", "DE", "FR", "UK") for plan in ("free", "pro")]
    session = nm.Session(pd.DataFrame(kinds * 50, columns=["country", "plan"]), None)
    assert session.groups(8)["size"].tolist() == [50] * 8
