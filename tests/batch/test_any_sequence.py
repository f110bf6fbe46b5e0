"""Whatever a user does, in whatever order, no visit is lost or doubled, and nor is a stated fact.

Each test plays a seeded sequence of actions on a folder of transcripts, its results and a
workspace, and after each action compares both with a plain list of what should be there.
"""

import io
import random
from dataclasses import dataclass, field

import pytest

import clinic
from clinic.core.transcript import Role
from clinic.core.visit import Visit
from clinic.pipeline.corrections.editor import Editor
from clinic.workspace import reruns
from clinic.workspace.intake import add_upload
from clinic.workspace.recording import files_of
from clinic.workspace.worker import work
from tests.builders import read_csv, word_table, write_csv

NAMES = ["REC001", "REC002", "a", "b"]
WORDS = """we went to the garden and my daughter came on Sunday with her dog then I lost keys in
shed but found them under a chair after lunch it was raining so stayed home""".split()
SCRIPT = "How have you been since the last visit, and what did you do at the weekend?"
STEPS = 22


@dataclass
class Talk:
    """One visit. Its number is among its words, so it is known again under any name."""

    number: int
    answers: list[list[str]]
    in_batch: set[str] | None = None
    """The facts that were stated to the batch; None while the batch has not seen it."""
    imported: set[str] = field(default_factory=set)
    in_app: set[str] | None = None

    @property
    def truth(self):
        """What the user states, if they do. Neighbouring visits differ in all of it."""
        return {
            "code": f"P{self.number}",
            "patient": f"Speaker {1 + self.number % 3}",
            "speakers": 1 + self.number % 4,
            "start": 1 + self.number / 100,
            "task": f"story {self.number}",
        }

    def save(self, path):
        second, third = map(" ".join, self.answers)
        opening = f"Room {self.number} please. {SCRIPT}"
        return word_table(
            path, [("Speaker 1", opening), ("Speaker 2", second), ("Speaker 3", third)]
        )


def number_of(analysis):
    return int(analysis.version.speech.words[1].text)


def facts_in(analysis):
    stated = analysis.provenance.statements
    facts = {
        "code": analysis.visit.patient,
        "patient": analysis.patient.name if stated.roles or analysis.edits else None,
        "speakers": stated.speakers,
        "start": stated.start,
        "task": stated.tasks and analysis.tasks[0].name,
    }
    return {name: value for name, value in facts.items() if value}


class User:
    def __init__(self, seed, folder, run, workspace):
        self.chance, self.folder, self.run, self.workspace = (
            random.Random(seed),
            folder,
            run,
            workspace,
        )
        self.talks, self.files = [], {}
        self.rows = {"visits": {}, "tasks": {}}
        """The rows of each sheet by name. Nobody clears out those that have gone stale."""
        self.changes = {}
        """By a talk's number, what was done to its file since the last batch."""
        self.add()
        self.rerun()

    def path(self, name):
        return self.folder / "in" / f"{name}.csv"

    def new_talk(self):
        answers = [self.chance.choices(WORDS, k=40) for _ in range(2)]
        self.talks.append(Talk(len(self.talks), answers))
        return self.talks[-1]

    def change_a_word(self, talk):
        self.chance.choice(talk.answers)[self.chance.randrange(40)] = self.chance.choice(WORDS)

    def pick_file(self):
        return self.chance.choice(sorted(self.files.items()))

    def note(self, talk, change):
        """A file that is renamed and corrected at once can't be known again, so run in between."""
        if self.changes.get(talk.number, change) != change:
            self.rerun()
        self.changes[talk.number] = change

    def add(self):
        """Adds a file, or overwrites one with another patient's."""
        name = self.chance.choice(NAMES)
        self.files[name] = self.new_talk()
        self.files[name].save(self.path(name))

    def correct(self):
        name, talk = self.pick_file()
        self.note(talk, "corrected")
        self.change_a_word(talk)
        talk.save(self.path(name))

    def rename(self):
        """Swaps two files where the new name is taken."""
        names = [self.pick_file()[0], self.chance.choice(NAMES)]
        talks = [self.files.get(name) for name in names]
        for talk in filter(None, talks):
            self.note(talk, "renamed")
        for name, talk in zip(names, reversed(talks), strict=True):
            self.files.pop(name, None)
            self.path(name).unlink(missing_ok=True)
            if talk:
                self.files[name] = talk
                talk.save(self.path(name))

    def analyze(self, names, *options):
        self.run("analyze", *map(self.path, names), "--out", self.folder / "out", *options)
        for talk in map(self.files.get, names):
            talk.in_batch = talk.in_batch or set()
            self.changes.pop(talk.number, None)

    def rerun(self):
        options = []
        headers = {
            "visits": ("recording", "patient"),
            "tasks": ("recording", "task", "start", "end"),
        }
        for kind, rows in self.rows.items():
            if rows:
                lines = [headers[kind], *((name, *cells) for name, cells in rows.items())]
                options += [f"--{kind}", write_csv(self.folder / f"{kind}.csv", lines)]
        self.analyze(sorted(self.files), *options)

    def answer(self):
        name, talk = self.pick_file()
        fact = self.chance.choice(["patient", "speakers", "start"])
        self.analyze([name], f"--{fact}", talk.truth[fact])
        talk.in_batch.add(fact)

    def withdraw(self):
        name, talk = self.pick_file()
        self.analyze([name], "--forget", "range")
        talk.in_batch.discard("start")

    def write_row(self):
        self.rerun()
        _, talk = self.pick_file()
        results = clinic.load(self.folder / "out")
        (name,) = (name for name, each in results.items() if number_of(each) == talk.number)
        kind, fact, more = self.chance.choice([("visits", "code", ()), ("tasks", "task", (8, 100))])
        cells = (talk.truth[fact], *more)
        others = {key: own for key, own in self.rows[kind].items() if own != cells}
        self.rows[kind] = others | {name: cells}
        self.rerun()
        talk.in_batch.add(fact)

    def bring(self):
        self.rerun()
        self.run("import", self.folder / "out", "--workspace", self.workspace.folder)
        for talk in (talk for talk in self.talks if talk.in_batch is not None):
            talk.imported, talk.in_app = set(talk.in_batch), talk.in_app or set()

    def send(self, talk, name):
        content = io.BytesIO(talk.save(self.folder / "upload.csv").read_bytes())
        code = self.chance.choice(["", talk.truth["code"]])
        add_upload(self.workspace, name, [(f"{name}.csv", content)], Visit(code))
        talk.in_app = (talk.in_app or set()) | ({"code"} if code else set())

    def recordings(self):
        work(self.workspace)
        found = [
            (each, self.workspace.history.latest(each.id)) for each in self.workspace.recordings()
        ]
        return [(self.talks[number_of(analysis)], each, analysis) for each, analysis in found]

    def upload_new(self):
        self.send(self.new_talk(), self.chance.choice(NAMES))

    def upload_from_folder(self):
        self.rerun()
        name, talk = self.pick_file()
        if talk.in_app is None:
            self.send(talk, name)

    def upload_again(self):
        """Uploads a correction, and at once a copy of it under another name."""
        if own := [each for each in self.recordings() if each[0].in_batch is None]:
            talk, recording, _ = self.chance.choice(own)
            with self.workspace.database.reading() as db:
                (stored,) = files_of(db, recording.id)
            self.change_a_word(talk)
            self.send(talk, stored.file.name.removesuffix(".csv"))
            self.send(talk, self.chance.choice(NAMES))

    def answer_in_app(self):
        if found := self.recordings():
            talk, recording, analysis = self.chance.choice(found)
            edited = Editor(analysis).set_role(talk.truth["patient"], Role.PATIENT)
            self.workspace.history.save_edit(recording.id, recording.revision, edited)
            talk.in_app.add("patient")

    def rerun_in_app(self):
        """Without its files, an imported visit can't be analysed again."""
        for _, recording, _ in self.recordings()[-2:]:
            with self.workspace.database.writing() as db:
                if all(each.stored_as for each in files_of(db, recording.id)):
                    reruns.queue(db, recording.id, reruns.RerunPlan())

    def check(self):
        def expected(talk, facts):
            return talk.number, {name: talk.truth[name] for name in facts}

        results = clinic.load(self.folder / "out")
        found = sorted(((number_of(a), facts_in(a)) for a in results.values()), key=lambda e: e[0])
        assert found == [expected(t, t.in_batch) for t in self.talks if t.in_batch is not None]
        rows = read_csv(self.folder / "out" / "features.csv")
        assert sorted(row["recording"] for row in rows) == sorted([*results] * 3)

        recordings = sorted(self.recordings(), key=lambda each: each[0].number)
        assert [recording.error for _, recording, _ in recordings if recording.error] == []
        assert [(talk.number, facts_in(analysis)) for talk, _, analysis in recordings] == [
            expected(t, t.in_app | t.imported) for t in self.talks if t.in_app is not None
        ]


BATCH = [
    "add",
    "correct",
    "rename",
    "rerun",
    "answer",
    "answer",
    "withdraw",
    "write_row",
    "write_row",
]
APP = ["upload_new", "upload_from_folder", "upload_again", "answer_in_app", "rerun_in_app", "bring"]


@pytest.mark.parametrize(
    ("actions", "seed"),
    [(BATCH, 0), (BATCH, 1), (BATCH + APP * 2, 0), (BATCH + APP * 2, 2), (BATCH + APP * 2, 4)],
)
def test_no_visit_and_no_stated_fact_goes_astray(tmp_path, run, workspace, actions, seed):
    user, done = User(seed, tmp_path, run, workspace), []
    for _ in range(STEPS):
        done.append(user.chance.choice(actions))
        try:
            getattr(user, done[-1])()
            user.check()
        except AssertionError as error:
            error.add_note(f"after {', '.join(done)}")
            raise
