"""Where teams, sheets, checks, class changes, kernels and assistants meet."""

import shutil
import sqlite3
import threading
import time
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import nbmetaal as nm
from nbmetaal.widgets.downloads import labelled_rows
from tests.support import CLASSES, TARGET, drive, in_another_kernel, oracle_for, sorted_tickets, sorter_for, tickets

TEXTS, TRUTH = tickets(300, 0.1)
POOL, ORACLE = nm.prepare(TEXTS), oracle_for(TRUTH)
LABELS_ONLY = nm.Prices(generate=None, negate=None)
TERMS = {"target": TARGET, "prices": LABELS_ONLY}


def kernel(path=None, data=POOL, **settings):
    return in_another_kernel(data, path, **TERMS | settings)


def pair(path, **settings):
    return [kernel(path, **{"by": by, "team": ["one", "two"], "overlap": 1} | settings) for by in ("one", "two")]


def screeners(path, **settings):
    return pair(path, goal=nm.FindAll(0.8), **settings)


def press(panel, command, **details):
    panel._on_message(None, {"id": command, "do": command, "with": details}, None)
    return panel.view


def lines(panel, which="all"):
    return panel._lookups["answers"](which=which, query="", count=100)["lines"]


def report_of(session, folder):
    session.report(folder / "report.html")
    return (folder / "report.html").read_text(encoding="utf-8")


def filled(file, truth=TRUTH, texts=TEXTS):
    sheet = pd.read_csv(file)
    return sheet.assign(answer=truth[[texts.index(text) for text in sheet["text"]]])


# Dual screening


def test_whoever_starts_first_reads_as_one_would_alone_and_is_then_told_for_whom_they_wait(path, tmp_path):
    alone, (one, two) = kernel(goal=nm.FindAll(0.8)), screeners(path)
    while not alone.stop_signal().stop:
        assert drive(alone, ORACLE, 1)[0].row == drive(one, ORACLE, 1)[0].row
    signal, read = one.stop_signal(), alone.stop_signal().read
    assert not signal.stop and signal.waiting_for == {"two": read} and signal.at_least == 0
    assert f"waits for two to read {read} rows" in signal.reason and signal.reason in report_of(one, tmp_path)
    assert {task.row for task in drive(two, ORACLE, read)} == set(alone.labels()["row"])
    assert str(one.stop_signal()) == str(two.stop_signal()) == str(alone.stop_signal())


def test_the_faster_member_can_read_every_record_and_is_not_told_that_it_is_finished(path):
    one, two = screeners(path, data=TEXTS[:120])
    for _ in range(40):
        drive(one, ORACLE, 3), drive(two, ORACLE, 1)
    view = nm.Panel(one).view
    assert (one.votes()["by"] == "one").sum() == 120 == view["answers"]
    assert view["state"] == "waiting" and "two has 80 tasks" in view["item"]["text"]
    assert one.owed()["by"].tolist() == ["two"] * 80


def test_the_advice_waits_for_the_conflicts_that_could_change_it(path, tmp_path):
    one, two = screeners(path)
    doubted = set(np.flatnonzero(TRUTH)[:12].tolist())
    for _ in range(200):
        drive(one, ORACLE, 1), drive(two, lambda task: ORACLE(task) and task.row not in doubted, 1)
    signal = one.stop_signal()
    assert (signal.stop, signal.conflicts, signal.found) == (False, 12, 18) and "12 conflicts" in signal.reason
    assert "Records in conflict" in report_of(two, tmp_path)
    for row in sorted(doubted)[1:]:
        one.amend(row, True)
    assert (signal := two.stop_signal()).stop and "1 conflict without a ruling" in str(signal)


@pytest.mark.parametrize("is_on_show", [True, False])
def test_a_skip_leaves_the_record_to_the_colleague_and_in_ones_own_list(path, is_on_show):
    one, two = screeners(path)
    task = one.ask()
    if is_on_show:
        assert two.ask().row == task.row
    one.tell(task, nm.SKIP)
    assert drive(two, ORACLE, 1)[0].row == task.row
    assert (one.skipped()["row"].tolist(), len(two.skipped())) == ([task.row], 0)


def test_a_second_reader_who_skips_has_not_read(path, tmp_path):
    one, two = screeners(path)
    drive(one, lambda task: ORACLE(task) and task.row % 2 == 0), drive(two, lambda task: nm.SKIP)
    signal = one.stop_signal()
    assert not signal.stop and signal.at_least < 0.1 and "one of the two readers skipped" in report_of(one, tmp_path)
    for row in two.skipped()["row"].tolist():
        two.amend(row, TRUTH[row])
    assert one.stop_signal().stop


def test_three_screeners_on_files_of_their_own_read_no_record_three_times(tmp_path):
    team = [kernel(tmp_path / by, by=by, team=[*"abc"], overlap=1, goal=nm.FindAll(0.8)) for by in "abc"]
    while not team[0].stop_signal().stop:
        assert sum(len(drive(member, ORACLE, count)) for member, count in zip(team, (30, 20, 12), strict=True))
        for member in team:
            member.merge(*(other.path for other in team))
    assert set(team[0].votes()["row"].value_counts()) == {2} and team[0].stop_signal().found >= 24


def test_the_budget_keeps_enough_for_the_second_readings(path):
    one, two = screeners(path, budget=3)
    assert (len(drive(one, ORACLE)), len(drive(two, ORACLE)), one.stop_signal().read_once) == (50, 50, 0)


def test_a_members_unnamed_sheet_holds_that_members_votes(path, tmp_path):
    one, two = screeners(path)
    drive(two, ORACLE, 30)
    one.write_tasks(file := tmp_path / "tasks.csv", size=20)
    assert (one.read_answers(filled(file)).taken, one.agreement().rows) == (20, 20)
    with pytest.raises(ValueError, match="team= that leaves them out"):
        one.hand_back("two")


def test_a_visitor_who_only_opens_a_panel_holds_nobody_up(path):
    one, two = screeners(path)
    kernel(path, by="three").ask()
    while not one.stop_signal().stop:
        assert drive(one, ORACLE, 5) and drive(two, ORACLE, 5)
    assert one.stop_signal().read < 250


def test_screeners_on_files_of_their_own_owe_each_others_records_after_a_merge(tmp_path):
    one, two = screeners(tmp_path / "one")[0], screeners(tmp_path / "two", seed=3)[1]
    drive(one, ORACLE, 200), drive(two, ORACLE, 60)
    two.merge(one.path)
    assert 140 <= two.stop_signal().waiting_for["two"] < 150
    while "two" in two.stop_signal().waiting_for:
        drive(two, ORACLE, 1)
    one.merge(two.path)
    while not one.stop_signal().stop:
        drive(one, ORACLE, 1), two.merge(one.path)
        drive(two, ORACLE, two.stop_signal().waiting_for.get("two", 0)), one.merge(two.path)
    assert one.stop_signal().read < 215 and set(one.votes()["row"].value_counts()) == {2}


# Teams and sheets


@pytest.mark.parametrize("overlap", [0.5, 1])
def test_a_row_on_show_that_a_colleague_answers_takes_a_second_vote(path, overlap):
    one, two = pair(path, overlap=overlap)
    for _ in range(40):
        task = one.ask()
        drive(two, ORACLE, 3)
        two.vote(task.row, False)
        one.tell(task, True)
    assert (one.votes()["by"] == "one").sum() == 40


def test_a_ruling_is_marked_with_its_author_and_a_click_changes_only_ones_own_vote(path):
    one, two = pair(path)
    one.vote(5, True), two.vote(5, False), kernel(path, by="three").amend(5, True)
    panel = nm.Panel(two)
    assert [(line["label"], line["votes"]) for line in lines(panel)] == [(False, [["Ruling by three", "Yes"]])]
    press(panel, "amend", name=5, answer=True)
    assert "ruling stands" in press(panel, "amend", name=5, answer=False)["notice"]
    assert two.answers()[["label", "by", "status"]].to_numpy().tolist() == [[True, "three", "ruled"]]


def test_the_owner_is_not_asked_a_sheets_rows_and_its_cost_is_kept_for_it(tmp_path):
    session = kernel(budget=50 * 0.03)
    session.write_tasks(file := tmp_path / "tasks.csv", size=20)
    asked = drive(session, ORACLE)
    assert len(asked) == 30 and not {task.text for task in asked} & set(filled(file)["text"])
    with pytest.raises(ValueError, match="kept for the sheets"):
        session.add("my card was stolen")
    assert nm.Panel(session).view["held"] == ["tasks.csv"]
    assert (session.read_answers(filled(file)).taken, len(session.labels()), session.spent) == (20, 50, 1.5)


def test_two_unnamed_sheets_have_different_rows_and_one_that_cannot_be_written_holds_none(tmp_path):
    session = kernel()
    for name in ("nowhere/tasks.csv", "tasks.doc"):
        with pytest.raises((OSError, ValueError)):
            session.write_tasks(tmp_path / name, size=20)
    assert not session.owed()["on_sheet"].any()
    texts = [
        session.write_tasks(tmp_path / name, size=20) and set(filled(tmp_path / name)["text"])
        for name in ("a.csv", "b.csv")
    ]
    assert len(texts[0] | texts[1]) == 40


def test_a_colleagues_sheet_stands_beside_the_owners_answer_by_name(tmp_path):
    session = kernel(by="owner")
    session.write_tasks(file := tmp_path / "tasks.csv", size=4)
    sheet = filled(file).assign(answer=False)
    rows = [TEXTS.index(text) for text in sheet["text"]]
    session.vote(rows[0], True), session.vote(rows[1], False), session.vote(rows[2], True)
    session.read_answers(sheet, by="colleague")
    session.amend(rows[2], True)
    line = next(line for line in lines(nm.Panel(session)) if line["name"] == rows[0])
    assert (line["label"], line["votes"]) == (True, [["colleague", "No"]])
    session.export(tmp_path / "out.csv"), session.export(tmp_path / "out.csv")
    for table in (pd.read_csv(tmp_path / "out.csv"), labelled_rows(session).set_index(np.sort(rows))):
        assert table["label_status"][rows].tolist() == ["conflict", "agreed", "ruled", "one vote"]
        assert table["labelled_by"][rows].tolist() == ["colleague; owner", "colleague; owner", "owner", "colleague"]
    assert nm.prepare(tmp_path / "out.csv").columns == {"text": ["text"]}


STOLEN = [f"Someone stole {n} pounds from my account" for n in range(300)]
STOLEN += [f"What time does branch {n} open" for n in range(1200)]
IS_STOLEN = np.arange(1500) < 300


@pytest.mark.parametrize("order", ["abc", "cab"])
def test_one_sheet_proves_nothing_about_the_others_rows(tmp_path, order):
    session = kernel(data=STOLEN, target="money was stolen", goal=nm.FindAll(recall=0.8))
    assert session.write_tasks(tmp_path / "s.csv", size=500, names=["a", "b", "c"]) == 1500
    for name in order:
        assert not session.stop_signal().stop
        session.read_answers(filled(tmp_path / f"s-{name}.csv", IS_STOLEN, STOLEN))
        signal = session.stop_signal()
        assert signal.at_least <= signal.found / 300 and set(signal.waiting_for) == set(order[order.index(name) + 1 :])
    assert signal.stop


def test_the_easy_rows_of_a_sheet_prove_nothing_and_the_rest_are_asked_first_once_it_is_handed_back(tmp_path):
    session = kernel(goal=nm.FindAll(0.8))
    session.write_tasks(file := tmp_path / "tasks.csv", size=250)
    session.read_answers(filled(file).query("not answer"))
    assert not session.stop_signal().stop
    assert session.hand_back("tasks.csv") == filled(file)["answer"].sum() and not session.stop_signal().stop
    assert session.ask().source == "Passed-Over"
    drive(session, ORACLE, 30)
    assert session.stop_signal().stop


def test_a_members_sheet_holds_the_second_readings_that_they_owe(path, tmp_path):
    one, _ = screeners(path)
    read = {task.text for task in drive(one, ORACLE, 30)}
    one.write_tasks(tmp_path / "s.csv", size=30, names=["two"])
    assert set(filled(tmp_path / "s-two.csv")["text"]) == read
    one.read_answers(filled(tmp_path / "s-two.csv"))
    assert (one.agreement().rows, one.stop_signal().read_once) == (30, 0)


@pytest.mark.parametrize("one_file", [True, False])
def test_each_member_keeps_their_own_check(tmp_path, one_file):
    one, two = pair(tmp_path / "one", overlap=0)[0], pair(tmp_path / ("one" if one_file else "two"), overlap=0)[1]
    one.audit(30), two.audit(30)
    one.merge(two.path), two.merge(one.path)
    rows = [{task.row for task in drive(each, ORACLE, 30) if task.source == "Audit"} for each in (one, two)]
    assert list(map(len, rows)) == [27, 27] and len(rows[0] & rows[1]) < 15


def test_a_check_counts_only_as_far_as_its_first_open_question():
    session = kernel()
    drive(session, ORACLE, 30)
    session.audit(60)
    tasks = session.tasks()
    for task in tasks[:25] + tasks[26:]:
        session.tell(task, ORACLE(task))
    assert (session.estimate().checks, session.estimate().outdated) == (25, 0)
    drive(session, ORACLE, 1)
    assert session.estimate().checks == 54
    drive(session, ORACLE, 6)  # the second readings
    assert session.estimate().checks == 60


def test_alpha_takes_none_for_an_answer_like_any_other():
    session = kernel(target=["a", "b"])
    for by, answers in {"one": ["a", "b", "none", "none"], "two": ["b", "a", "none", "none"]}.items():
        for row, answer in enumerate(answers):
            session.vote(row, answer, by=by)
    assert session.agreement().alpha == pytest.approx(0.3)


# Synced folders


@pytest.mark.parametrize(
    "name", ["test (conflicted copy 2024-05-01).nbmetaal", "test.sync-conflict-1.nbmetaal", "test-PC.nbmetaal"]
)
def test_a_conflicted_copy_is_noticed_until_it_is_merged(path, name, recwarn):
    drive(kernel(path), ORACLE, 3)
    shutil.copy(path, path.with_name("test backup.nbmetaal"))
    drive(colleague := kernel(path.with_name("test of a colleague.nbmetaal")), ORACLE, 3)
    colleague.merge(path)
    drive(kernel(shutil.copy(path, path.with_name(name))), ORACLE, 4)
    recwarn.clear()
    session = kernel(path)
    (warning,) = (str(each.message) for each in recwarn)
    assert warning.startswith(name) and "4 answers" in warning and "merge(" in warning and warning in session.reading
    assert session.merge(path.with_name(name)) == 4 and "copy" not in session.reading


def test_a_stale_journal_from_another_copy_costs_no_answer(path, tmp_path):
    session = kernel(path)
    drive(session, ORACLE, 10)
    other = shutil.copy(path, tmp_path / "elsewhere")
    drive(session, ORACLE, 40)
    session.close()
    with closing(sqlite3.connect(other, isolation_level=None)) as db:
        db.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE events SET data = zeroblob(9000)")
        shutil.copy(f"{other}-journal", f"{path}-journal")
        torn = [shutil.copy(f"{other}{end}", tmp_path / f"torn{end}") for end in ("", "-journal")]
    assert len(kernel(path).labels()) == 50
    assert len(kernel(torn[0]).labels()) == 10  # a file that is torn still needs its own


# Class changes, a file each

SORTED, ANSWERS = sorted_tickets(500)


def sorters(folder, target):
    return [kernel(folder / by, SORTED, target=target, by=by, team=["one", "two"]) for by in ("one", "two")]


def reopened(session, **settings):
    return in_another_kernel(SORTED, session.path, by=session.journal.by, **settings)


@pytest.mark.parametrize("renamed", [{"fee": "charge"}, {"fraud": "gone", "lost": "gone"}])
@pytest.mark.parametrize("both", [True, False])
def test_files_merge_after_a_class_was_renamed_or_merged(tmp_path, renamed, both):
    one, two = sorters(tmp_path, CLASSES)
    drive(one, sorter_for(ANSWERS), 10), drive(two, sorter_for(ANSWERS), 40)
    change = {"target": {renamed.get(name, name): text for name, text in CLASSES.items()}, "renamed": renamed}
    one, two = reopened(one, **change), reopened(two, **change) if both else two
    assert one.merge(two.path) == 40
    labels = one.labels()
    assert labels["label"].tolist() == [renamed.get(ANSWERS[row], ANSWERS[row]) for row in labels["row"]]


def test_after_both_widen_a_class_no_earlier_check_or_no_counts_in_the_merged_file(tmp_path):
    narrow, wide = np.isin(ANSWERS, ["fraud"]), np.isin(ANSWERS, ["fraud", "lost"])
    one, two = sorters(tmp_path, TARGET)
    for row in range(200):
        two.vote(row, narrow[row])
    two.audit(60)
    drive(two, oracle_for(narrow), 60)
    one, two = (reopened(each, target=f"{TARGET}, or {CLASSES['lost']}", allow_change="target") for each in (one, two))
    drive(one, oracle_for(wide), 30)
    one.merge(two.path)
    assert (one.estimate().checks, one.estimate().prevalence) == (0, None)
    two.merge(one.path)
    drive(two, oracle_for(wide), 80)
    table = two.table()
    assert np.mean(table["label"].fillna(table["prediction"])[wide]) > 0.9


def test_a_sheet_answers_the_classes_as_they_were_when_it_was_written(path, tmp_path):
    session = kernel(path, SORTED, target=CLASSES)
    session.write_tasks(file := tmp_path / "tasks.csv", size=30)
    sheet = filled(file, np.array(ANSWERS), SORTED)
    session = reopened(session, target={"fraud": TARGET, "charge": CLASSES["fee"], "lost": CLASSES["lost"]})
    assert (session.read_answers(sheet).taken, session.read_answers(sheet).repeated) == (30, 30)
    assert session.labels()["label"].tolist() == sheet["answer"].replace("fee", "charge").tolist()


def test_a_colleagues_old_cell_does_not_undo_a_new_name(path):
    kernel(path, SORTED, target=CLASSES, by="one", team=["one", "two"])
    kernel(path, SORTED, target={"fraud": TARGET, "charge": CLASSES["fee"], "lost": CLASSES["lost"]}, by="one")
    with pytest.raises(ValueError, match="'fee' has been renamed 'charge'"):
        kernel(path, SORTED, target=CLASSES, by="two")


def test_the_remark_names_the_class_that_has_no_positive():
    texts = [f"a fee on statement {row}" if row % 2 else f"hello number {row}" for row in range(200)]
    session = kernel(data=texts, target=["fee", "lost"])
    reasons = [task.reason for task in drive(session, lambda task: "fee" if task.row % 2 else "none", 80)]
    assert any("is of the class 'lost'" in reason for reason in reasons) and "no positives" not in " ".join(reasons)


# Two kernels on one file


def test_undo_takes_back_what_its_notice_names_and_the_lists_hold_both_kernels_answers(path):
    here, there = kernel(path), kernel(path)
    panel = nm.Panel(here)
    for _ in range(2):
        last = panel.view["row"]
        press(panel, "answer", ticket=panel.view["ticket"], answer=False)
    theirs = [task.row for task in drive(there, ORACLE, 3)]
    assert len(lines(panel)) == len(labelled_rows(here)) == 5
    press(panel, "refresh")
    assert TEXTS[last][:20] in press(panel, "undo", ticket=panel.view["ticket"])["notice"]
    assert last not in set(there.labels()["row"]) and set(theirs) < set(there.labels()["row"])


def test_an_undo_that_names_its_step_is_refused_once_that_is_not_the_last(path):
    there, here = kernel(path), kernel(path)
    drive(there, ORACLE, 2)
    meant = here.undoable()
    drive(there, ORACLE, 1)
    with pytest.raises(nm.StaleTaskError):
        here.undo(meant)
    assert len(here.labels()) == 3


def test_a_budget_is_set_again_after_another_kernel_has_changed_it(path):
    panel, there = nm.Panel(kernel(path)), kernel(path)
    press(panel, "budget", budget="0.12")
    there.set_budget(5)
    press(panel, "budget", budget="0.12")
    assert there.settings.budget == 0.12


@pytest.mark.parametrize("first", ["one", None])
def test_undo_under_a_second_name_leaves_the_first_persons_answers(path, first):
    with kernel(path, by=first) as session:
        drive(session, ORACLE, 3)
    session = kernel(path, by="two")
    session.tell(session.ask(), True, by="a colleague who dictates")
    assert session.undo() and not session.undo() and len(session.labels()) == 3


def test_an_idle_panel_follows_another_kernel(path):
    panel = nm.Panel(kernel(path))
    kernel(path).amend(0, True)
    deadline = time.monotonic() + 60
    while not panel.view.get("stale") and time.monotonic() < deadline:
        time.sleep(0.05)
    assert panel.view["stale"] and press(panel, "refresh")["answers"] == 1


# The assistant


def test_a_call_counts_from_when_it_is_sent(path):
    sent, hanging, never = [], threading.Semaphore(0), threading.Event()

    def dying(task):
        sent.append(task.row)
        if len(sent) > 10:
            hanging.release(), never.wait()
        return ORACLE(task)

    kernel(path, assistant=nm.Assistant(dying, limit=50, concurrency=4)).ask(wait=False)
    assert all(hanging.acquire(timeout=60) for _ in range(4))
    session = kernel(path, assistant=nm.Assistant(lambda task: sent.append(task.row) or ORACLE(task), limit=50))
    session.assist()
    assert len(sent) == len(set(sent)) == 50
    assert "46 of 50" in session.assistant_status and "4 more calls got no reply" in session.assistant_status


def test_its_written_examples_can_be_withdrawn_reworded_and_relabelled(path):
    texts, truth = tickets(600, 0.005)
    session = nm.Session(texts, path, target=TARGET, assistant=nm.Assistant(oracle_for(truth), limit=60))
    session.assist()
    written = session.votes().query("row.isna()")["text"].tolist()
    assert session.amend(written[0], None) and session.amend(written[1], "my card was stolen")
    assert session.amend(written[2], False) and written[0].encode() not in session.to_bytes()
    votes = session.votes().query("row.isna()").set_index("text")
    assert not {*written[:2]} & {*votes.index} and session.spent == 0
    assert votes.loc[["my card was stolen", written[2]], ["label", "rank"]].to_numpy().tolist() == [
        [True, "ruling"],
        [False, "ruling"],
    ]
    assert all(session.undo() for _ in range(3)) and session.votes().query("row.isna()")["text"].tolist() == written


def test_with_twenty_classes_it_starts_with_two_hundred_answers():
    calls, names = [], [*CLASSES, *(f"topic {number}" for number in range(17))]
    helper = nm.Assistant(lambda task: calls.append(task) or ANSWERS[task.row], write=False)
    kernel(data=SORTED, target=dict.fromkeys(names, "") | CLASSES, assistant=helper).ask()
    assert len(calls) == 200


# Refusals


def test_under_find_all_the_options_of_auto_apply_or_are_refused():
    session = kernel(goal=nm.FindAll(), policy=nm.policies.Auto(batch=1))
    drive(session, ORACLE, 120)
    assert len(session.history.rounds) == 120
    with pytest.raises(ValueError, match="arms="):
        kernel(goal=nm.FindAll(), policy=nm.policies.Auto([nm.primitives.LabelRandom()]))


@pytest.mark.parametrize(
    "fault", [{"start": [1, 2]}, {"test": (["a"], [True, False])}, {"labels": {999: True}}], ids=str
)
def test_a_refused_opening_changes_no_file_and_creates_none(path, tmp_path, fault):
    session, before = nm.Session(POOL, path, target="fraud", budget=5), path.read_bytes()
    for file in (path, tmp_path / "new.nbmetaal"):
        with pytest.raises(ValueError):
            nm.Session(POOL, file, target="fees", allow_change="target", budget=50, **fault)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path] and not session.closed


@pytest.mark.parametrize(
    "limit", [{"tasks": 12.5}, {"tasks": -1}, {"tasks": "12"}, {"rounds": 1.5}, {"until": np.nan}], ids=str
)
def test_a_run_with_a_limit_that_could_never_be_met_is_refused(limit):
    session = kernel(budget=5)
    with pytest.raises(ValueError, match=next(iter(limit))):
        session.run(ORACLE, **limit)
    assert session.spent == 0


def test_a_row_on_show_takes_its_answer_after_a_colleague_has_confirmed_the_earlier_ones(path):
    one, two = pair(path, overlap=0)
    for member in (one, two):
        drive(member, ORACLE, 60)
    one.set_classes(f"{TARGET}, in other words")
    drive(two, ORACLE, len(two.open_tasks()))
    on_show = two.ask()
    drive(one, ORACLE, 60)
    assert on_show.source == "Revisit" and on_show.row not in {task.row for task in two.open_tasks()}
    two.tell(on_show, not TRUTH[on_show.row])
    assert two.table()["label"][on_show.row] != TRUTH[on_show.row]
