"""All the features at once, at random, against a plain model of who was told that what is saved.

NBMETAAL_WALKS sets the number of seeds. A failing walk prints its steps.
"""

import itertools
import os
import random
import shutil
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import pytest

import nbmetaal as nm
from tests.support import COMMON, in_another_kernel

WALKS, STEPS = int(os.environ.get("NBMETAAL_WALKS", 40)), 70
ASKED_OF_SEVERAL = ("Shared", "Audit", "Third-Reading")  # a check asks the rows that it draws, whoever else owes them
TOPICS = ["fraud", "fee", "lost", "refund", "parcel", "password", "hello", "manual", "colour", "size"]
FIRST_ROWS, ALL_ROWS, LIMIT = 60, 80, 15
_rng = random.Random(0)
TOPIC_OF = {
    f"{topic} {topic} {' '.join(_rng.sample(COMMON, 2))} ref{row}": topic
    for row, topic in enumerate(_rng.choices(TOPICS, k=ALL_ROWS))
}
TEXTS = list(TOPIC_OF)
POOLS = {rows: nm.prepare(TEXTS[:rows]) for rows in (FIRST_ROWS, ALL_ROWS)}


@dataclass
class Version:
    """The classes, each with the topics that belong to it, and how they came from the version before."""

    topics: dict
    renamed: dict = field(default_factory=dict)
    asks_anew: bool = False


@dataclass(eq=False)
class Entry:
    """Something that a session has acknowledged."""

    what: str  # "vote", "ruling", "skip" or "check"
    via: str
    version: int
    cost: float = 0.0
    by: str | None = None
    text: str | None = None
    names: frozenset = frozenset()
    is_check: bool = False


@dataclass(eq=False)
class File:
    path: object
    version: int = 0
    entries: list = field(default_factory=list)
    undos: list = field(default_factory=list)  # each is [entry], and an entry stands while it is in none
    redone: list = field(default_factory=list)

    @property
    def standing(self):
        undone = [undo[0] for undo in self.undos if not any(undo is each for each in self.redone)]
        return [entry for entry in self.entries if entry not in undone]


@dataclass(eq=False)
class Member:
    name: str | None
    file: File
    rows: int = FIRST_ROWS
    session: nm.Session = None
    screen: nm.Task = None  # the task on show, which only the member's own doings can withdraw
    last_undo: list = None
    sheets: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    dies: bool = False


def _is_taken(session, sheet, by):
    return bool(session.read_answers(sheet, by=by).taken)


class World:
    def __init__(self, seed, folder):
        rng = self.rng = random.Random(seed)
        self.folder, self.log, self.numbers = folder, [], itertools.count()
        self.kind = rng.choice(["one", "several", "multilabel"])
        first = {"positive": {"fraud", "fee"}} if self.kind == "one" else {name: {name} for name in TOPICS[:3]}
        self.versions = [Version(first)]
        names = ["a", "b", "c"][: rng.randint(1, 3)]
        self.settings = {"seed": seed, "budget": rng.choice([None, None, 1.5]), "multilabel": self.kind == "multilabel"}
        self.settings |= {"team": names, "overlap": rng.choice([0, 0.3, 1, 1])} if len(names) > 1 else {}
        self.is_finding, self.errs, self.has_assistant = (rng.random() < share for share in (0.5, 0.4, 0.25))
        self.settings |= {"goal": nm.FindAll(0.7)} if self.is_finding else {}
        if not (self.is_finding or self.has_assistant or rng.random() < 0.2):
            policy = rng.choice([nm.policies.MBCB(batch=4), nm.policies.LabelActive(batch=3), nm.policies.ALBL()])
            self.settings |= {"policy": policy, "learner": nm.learners.BagOfWords()}
        one_file = File(folder / "all.nbmetaal") if rng.random() < 0.5 else None
        self.members = [Member(name, one_file or File(folder / f"{name}.nbmetaal")) for name in names]
        self.log.append((self.kind, self.settings, "one file" if one_file else "a file each"))
        for member in self.members:
            self.open(member, **self.settings, target=self.target(0))
            if rng.random() < 0.5:
                self.die(member)

    # The truth

    def target(self, version):
        described = {name: " or ".join(sorted(each)) for name, each in self.versions[version].topics.items()}
        return described["positive"] if self.kind == "one" else described

    def truth(self, text, version):
        return frozenset(name for name, topics in self.versions[version].topics.items() if TOPIC_OF[text] in topics)

    def opinion(self, text, version):
        if self.errs and self.rng.random() < 0.15:
            return frozenset(self.rng.sample(sorted(self.versions[version].topics), self.rng.randint(0, 1)))
        return self.truth(text, version)

    def answer(self, names):
        return {"one": bool(names), "several": min(names, default="none"), "multilabel": sorted(names)}[self.kind]

    def today(self, entry, version):
        """The entry's classes under a later version's names, or None if that asks another question."""
        names = entry.names
        for later in self.versions[entry.version + 1 : version + 1]:
            if later.asks_anew:
                return None
            names = frozenset(later.renamed.get(name, name) for name in names)
        return names

    # What members do

    def open(self, member, **settings):
        def assist(task):
            member.calls.append((task.text, member.file.version))
            if member.dies:
                raise KeyboardInterrupt  # the kernel dies with the call under way
            return self.answer(self.truth(task.text, member.file.version))

        if self.has_assistant:
            settings["assistant"] = nm.Assistant(assist, name=f"{member.name} model", limit=LIMIT, write=False)
        member.session = in_another_kernel(POOLS[member.rows], member.file.path, by=member.name, **settings)

    def record(self, member, act, what, version=None, **details):
        """Do something that may cost, and note it unless it changed nothing or the budget refused it."""
        session, before = member.session, member.session.spent
        try:
            if act() is False:
                return
        except ValueError as error:
            if self.settings["budget"] and "budget" in str(error):
                return
            raise
        assert session.spent == before or session.spent <= (self.settings["budget"] or 1e9)
        version = member.file.version if version is None else version
        member.file.entries.append(Entry(what, member.name, version, session.spent - before, **details))
        member.last_undo = None

    def look(self, member):
        member.screen = task = member.session.ask()
        asks_anew = any(version.asks_anew for version in self.versions)  # then an undo can reopen a row on a sheet
        if task and task.kind == "label" and task.source not in ASKED_OF_SEVERAL and not asks_anew:
            owed = member.session.owed().query(f"kind == 'label' and source not in {ASKED_OF_SEVERAL}")
            assert task.row not in set(owed[owed["by"].isin([name for name, *_ in member.sheets])]["row"].dropna())

    def respond(self, member):
        session = member.session
        if member.screen is None:
            self.look(member)
        task, member.screen = member.screen, None
        if task is None:
            return
        if self.rng.random() < 0.08:
            text = task.text if task.kind == "label" else None
            self.record(member, lambda: session.tell(task, nm.SKIP), "skip", by=member.name, text=text)
        elif task.kind == "label":
            names = self.opinion(task.text, member.file.version)
            details = {"by": member.name, "text": task.text, "names": names, "is_check": task.source == "Audit"}
            self.record(member, lambda: session.tell(task, self.answer(names)), "vote", **details)
        else:
            text, names = f"written {next(self.numbers)}", [task.target or "positive"] * (task.kind == "generate")
            self.record(member, lambda: session.tell(task, text), "vote", by=member.name, text=text, names=set(names))

    def work(self, member):
        for _ in range(self.rng.randint(2, 8)):
            self.respond(member)

    def volunteer(self, member):
        conflicts = member.session.conflicts()["row"].dropna().tolist()
        row, what = self.rng.choice(conflicts or range(member.rows)), self.rng.choice(["vote", "ruling"])
        names, call = self.opinion(TEXTS[row], member.file.version), {"vote": "vote", "ruling": "amend"}[what]
        details = {"by": member.name, "text": TEXTS[row], "names": names}
        self.record(member, lambda: getattr(member.session, call)(row, self.answer(names)), what, **details)
        member.screen = None

    def check(self, member):
        owed = self.colleagues_checks(member)
        with suppress(ValueError):  # no row or budget is left
            self.record(member, lambda: member.session.audit(self.rng.randint(4, 22)), "check")
        assert self.colleagues_checks(member) == owed
        member.screen = None

    def colleagues_checks(self, member):
        checks = member.session.owed().query("source == 'Audit' and not on_sheet")
        return checks[checks["by"].notna() & (checks["by"] != member.name)]["row"].tolist()

    def undo(self, member):
        own = [entry for entry in member.file.standing if entry.via == member.name]
        named = member.session.undoable()
        assert member.session.undo() == bool(own) == bool(named)
        if own:
            assert own[-1].text is None or named.text == own[-1].text
            member.file.undos.append([own[-1]])
            member.last_undo = member.file.undos[-1]
        member.screen = None

    def redo(self, member):
        if member.last_undo:
            with suppress(ValueError):  # a colleague has spent the budget
                if member.session.redo():
                    member.file.redone.append(member.last_undo)
        member.last_undo = member.screen = None

    def write_sheets(self, member):
        number, path = next(self.numbers), self.folder / "sheets"
        names = self.rng.choice([None, [f"x{number}", f"y{number}"]])
        path.mkdir(exist_ok=True)
        with suppress(ValueError):  # nothing is left to ask
            member.session.write_tasks(path / f"s{number}.csv", size=self.rng.choice([3, 8, 15, 50]), names=names)
        for file in sorted(path.glob(f"s{number}[-.]*")):
            table = pd.read_csv(file, keep_default_na=False).query("kind == 'label'")
            member.sheets.append(
                (table["by"].iloc[0] if "by" in table and len(table) else file.name, table, member.file.version)
            )
        member.screen = None

    def return_a_sheet(self, member):
        """Some of its rows, and perhaps only the negatives among them."""
        if not member.sheets:
            return
        name, table, version = member.sheets.pop(self.rng.randrange(len(member.sheets)))
        share, only_negatives = self.rng.choice([0.5, 1]), self.rng.random() < 0.4
        for line in table.itertuples():
            names = self.opinion(line.text, version)
            if self.rng.random() < share and not (only_negatives and names):
                cell = ("yes" if names else "no") if self.kind == "one" else ";".join(sorted(names)) or "none"
                sheet = pd.DataFrame({"id": [line.id], "answer": [cell]})
                details = {"by": name, "text": line.text, "names": names, "is_check": True}
                self.record(member, partial(_is_taken, member.session, sheet, name), "vote", version, **details)
        member.screen = member.screen if self.settings.get("team") else None
        self.claims_hold(member)

    def hand_back(self, member):
        owed = member.session.owed().query("source != 'Second reading'")["by"].dropna()
        if others := sorted(set(owed) - {member.name}):
            assert member.session.hand_back(name := self.rng.choice(others))
            assert name not in set(member.session.owed().query("source != 'Second reading'")["by"])

    def change_classes(self, member):
        """A member who is behind makes the same change that the colleagues have made."""
        file = member.file
        if file.version == len(self.versions) - 1:
            self.versions.append(self.next_version(self.versions[-1].topics))
        if self.versions[-1] is None:
            self.versions.pop()
            return
        file.version += 1
        self.open(
            member, target=self.target(file.version), renamed=self.versions[file.version].renamed, allow_change="target"
        )
        for each in self.members:
            each.screen = None if each.file is file else each.screen

    def next_version(self, topics):
        free, names = [each for each in TOPICS[:6] if each not in set().union(*topics.values())], sorted(topics)
        way, name = (
            self.rng.choice(["widen"] if self.kind == "one" else ["widen", "add", "rename", "merge"]),
            self.rng.choice(names),
        )
        new = f"class{next(self.numbers)}"
        if way in ("widen", "add") and free:
            grown = {name: topics[name] | {free[0]}} if way == "widen" else {new: {free[0]}}
            return Version(topics | grown, asks_anew=True)
        if way == "rename" or (way == "merge" and len(names) > 2):
            parts = [name] if way == "rename" else names[:2]
            kept = {each: topics[each] for each in names if each not in parts}
            return Version(kept | {new: set().union(*(topics[each] for each in parts))}, dict.fromkeys(parts, new))
        return None

    def grow(self, member):
        member.rows = ALL_ROWS
        self.open(member)

    def die(self, member):
        """Nothing is closed or saved. With an assistant, a call is under way."""
        if self.has_assistant:
            member.dies = True
            with suppress(KeyboardInterrupt):
                member.session.assist(2)
            member.dies = False
        self.open(member)

    def merge(self, member):
        other = self.rng.choice(self.members).file
        if other is not member.file and other.version <= member.file.version:
            member.session.merge(other.path)
            self.join(member.file, other)
            member.last_undo = None

    def join(self, file, other):
        for name in ("entries", "undos", "redone"):
            own = getattr(file, name)
            own += [each for each in getattr(other, name) if not any(each is known for known in own)]

    # What must hold

    def holds(self, member):
        session, file = member.session, member.file
        standing, votes = file.standing, session.votes().query("rank != 'assistant'")
        assert session.spent == pytest.approx(sum(entry.cost for entry in standing))
        answers = [entry for entry in standing if entry.what in ("vote", "ruling")]
        assert set(votes["text"]) == {entry.text for entry in answers}
        stored = {(line.text, line.by): line.label for line in votes.query("rank == 'person'").itertuples()}
        last = {(entry.text, entry.by): entry for entry in answers if entry.what == "vote"}
        assert stored.keys() <= last.keys()
        for voice, entry in last.items():
            if (names := self.today(entry, file.version)) is not None:
                assert stored.get(voice, "lost") == self.answer(names)
        ruled = {
            entry.text for entry in answers if entry.what == "ruling" and self.today(entry, file.version) is not None
        }
        assert ruled <= set(votes.query("rank == 'ruling'")["text"])
        assert len(member.calls) <= LIMIT and len(set(member.calls)) == len(member.calls)

    def claims_hold(self, member):
        session, version = member.session, member.file.version
        standing = member.file.standing
        by_class = {"positive": session.estimate()} if self.kind == "one" else session.estimate()
        if not any(self.today(each, version) is not None for each in standing if each.what == "check"):
            assert min(estimate.checks for estimate in by_class.values()) == 0
        if self.is_finding:
            self.advice_holds(member)

    def advice_holds(self, member):
        session, version, standing = member.session, member.file.version, member.file.standing
        current = [each for each in standing if each.text and self.today(each, version) is not None]
        for name, signal in (
            {"positive": session.stop_signal()} if self.kind == "one" else session.stop_signal()
        ).items():
            positives = {text for text in TEXTS[: member.rows] if name in self.truth(text, version)}
            if not self.errs and not any(each.asks_anew for each in self.versions[: version + 1]):
                assert (
                    signal.at_least * len(positives)
                    <= len(positives & {each.text for each in current if each.what != "skip"}) + 1e-9
                )
            if self.settings.get("overlap") == 1:
                once = self.read_once(current, member) - {each.text for each in standing if each not in current}
                yeses = {each.text for each in standing if each.names} & set(TEXTS)
                assert not (signal.stop and once) and signal.at_least * signal.most <= len(yeses - once) + 1e-9

    def read_once(self, entries, member):
        readers = {text: {each.by for each in entries if each.text == text} for text in TEXTS[: member.rows]}
        ruled = {each.text for each in entries if each.what == "ruling"}
        return {text for text, names in readers.items() if len(names) == 1 and text not in ruled}

    def merges_agree(self):
        for member in self.members:
            while member.file.version < len(self.versions) - 1:
                self.change_classes(member)
        files, results = list(dict.fromkeys(member.file for member in self.members)), []
        for number, (first, *others) in enumerate(itertools.permutations(files)):
            whole = File(shutil.copy(first.path, self.folder / f"merged{number}"), first.version)
            member = Member("visitor", whole, ALL_ROWS)
            member.session = session = nm.Session(POOLS[ALL_ROWS], whole.path, by="visitor")
            for file in (first, *others):
                session.merge(file.path)
                self.join(whole, file)
            self.holds(member)
            self.claims_hold(member)
            answers = session.answers().query("source != 'assistant'")[["text", "label", "by", "cost"]]
            claims = str(session.stop_signal()) if self.is_finding else ""
            results.append(
                (answers.to_dict("list"), session.conflicts().to_dict("list"), str(session.estimate()), claims)
            )
        assert all(result == results[0] for result in results)

    def finishing_reads_everything(self):
        """Whatever has happened, a team on one file that takes its sheets back can finish."""
        if self.settings["budget"] or len({member.file for member in self.members}) > 1:
            return
        for member in self.members:
            self.grow(member)
        session = self.members[0].session
        for name in set(session.owed().query("on_sheet")["by"]):
            session.hand_back(name)
        while any(member.session.ask() for member in self.members):
            for member in self.members:
                member.screen = None
                self.work(member)
            if self.is_finding:
                self.advice_holds(self.members[0])
        entries = self.members[0].file.standing
        assert set(TEXTS) <= {entry.text for entry in entries}
        if self.settings.get("overlap") == 1 and not any(each.asks_anew for each in self.versions):
            assert not self.read_once(entries, self.members[0])


WEIGHTS = {
    "work": 8,
    "respond": 4,
    "look": 5,
    "volunteer": 3,
    "check": 1.5,
    "undo": 3,
    "redo": 1.5,
    "write_sheets": 1.5,
}
WEIGHTS |= {"return_a_sheet": 2, "hand_back": 0.7, "change_classes": 1, "grow": 0.4, "die": 1.5, "merge": 2}
WEIGHTS |= {"claims_hold": 2}


@pytest.mark.parametrize("seed", range(WALKS))
def test_no_answer_is_lost_merges_agree_limits_hold_and_claims_are_earned(seed, tmp_path, monkeypatch):
    monkeypatch.setattr("nbmetaal.controller.checks.LEAST_FOR_REREADS", 4)  # so that these small checks have some
    monkeypatch.setattr("nbmetaal.controller.checks.REREAD_EVERY", 6)
    warnings.filterwarnings("ignore", "This table lacks|The merged files|Some of the sheet|The assistant")
    world = World(seed, tmp_path)
    try:
        for step in world.rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=world.rng.randint(STEPS // 4, STEPS)):
            member = world.rng.choice(world.members)
            world.log.append((member.name, step))
            getattr(world, step)(member)
            world.holds(member)
        world.merges_agree()
        world.finishing_reads_everything()
    except BaseException:
        print(*world.log, *world.versions, sep="\n")
        raise
