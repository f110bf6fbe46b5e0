"""The processor time of corrections on 50,000 words, and of a ten-line transcript, against 0.2.0.

    git worktree add ../release 29e210f
    python -m tests.benchmarks.corrections ../release primock57.tar.xz

A correction is what the app does for a click: the edit, measuring and screening, and saving.
The two checkouts take turns, and each figure is a median, so a busy machine affects both alike.
"""

import gc
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import accumulate, count, cycle
from pathlib import Path
from statistics import median
from typing import Any

from praatio.utilities.textgrid_io import parseTextgridStr

Turns = list[tuple[str, str]]

WORDS = 50_000
REPEATS = 5
STRIDE_WORDS = 613  # Between one correction and the next, so that none is made twice.
FLUENCY_TESTS = {
    "Name as many animals as you can in one minute.": "Dog, cat, um, horse, cow, lion, cat, zebra.",
    "Now tell me as many words as you can that begin with the letter F.": "Fish, fog, uh, farm.",
    "Now tell me as many words as you can that begin with the letter S.": "Sun, sand, soap, sit.",
}
# Each gets an editor, and the position of a patient's word that their next word follows.
CORRECTIONS: dict[str, Callable[[Any, int], Any]] = {
    "reject tags": lambda editor, at: editor.reject([at]),
    "accept tags": lambda editor, at: editor.accept([at]),
    "mark a filler": lambda editor, at: editor.mark_edit_term([at]),
    "mark a repair": lambda editor, at: editor.mark_repair([at], replaced=True),
    "fix a word": lambda editor, at: editor.rewrite([at], "resting"),
    "add words": lambda editor, at: editor.rewrite([at], "resting at home"),
    "delete a word": lambda editor, at: editor.rewrite([at], ""),
    "move a word": lambda editor, at: editor.move([at], "Doctor"),
    "leave out": lambda editor, at: editor.leave_out([at], out=True),
    "confirm a role": lambda editor, _: editor.set_role("Patient", "patient"),
    "move to a third speaker": lambda editor, at: editor.move([at], "Daughter"),
    "swap the roles": lambda editor, _: editor.set_role("Patient", "clinician"),
    "name a task": lambda editor, at: editor.name_task([at, at + 1], "story"),
}
FIRST = "add words, first after opening"
RENAME = "rename a speaker"
FROM_OPENING = (FIRST, "swap the roles", "name a task")
"""These are made on the visit as it is opened, while its tests are still only proposed."""


class OpenVisit:
    """A visit in a workspace, in whichever checkout this process imports."""

    def __init__(self, source: Path, folder: Path) -> None:
        from clinic import analyze
        from clinic.workspace.importing import import_analysis
        from clinic.workspace.store import Workspace

        is_release = find_spec("clinic.corrections") is not None
        corrections = "clinic.corrections" if is_release else "clinic.pipeline.corrections"
        self._editor = import_module(f"{corrections}.editor").Editor
        sections = "clinic.tasks.sections" if is_release else "clinic.scoring.sections"
        self._sections = import_module(sections).Sections
        workspace = Workspace(folder)
        self._history, self._key = workspace.history, import_analysis(workspace, analyze(source)).id
        self._revisions = count(1)
        self._open()
        gc.freeze()  # As the app does.
        gc.set_threshold(100_000)

    def _open(self) -> None:
        """Read the visit without any correction, and find its silences, as Review does."""
        self._analysis = self._history.first(self._key)
        self._sections.of(self._analysis.version).whole.silences  # noqa: B018

    def time_correction(self, name: str) -> float:
        """Make and save one correction, and return its seconds of processor time."""
        if name in FROM_OPENING:
            self._open()
        revision = next(self._revisions)
        at = self._find_word(revision * STRIDE_WORDS % (WORDS - STRIDE_WORDS))
        start = time.process_time()
        editor = self._editor(self._analysis)
        if name == RENAME:
            old, new = ("Doctor", "Dr") if "Doctor" in self._analysis.roles else ("Dr", "Doctor")
            self._analysis = editor.rename(old, new)
        else:
            self._analysis = CORRECTIONS["add words" if name == FIRST else name](editor, at)
        self._history.save_edit(self._key, revision, self._analysis)
        return time.process_time() - start

    def _find_word(self, start: int) -> int:
        words, tags = self._analysis.transcript.words, self._analysis.transcript.tags

        def is_plain(i: int) -> bool:
            is_patients = words[i].speaker == "Patient"
            return is_patients and words[i].text.isalpha() and not tags[i].edit_term

        return next(i for i in count(start) if is_plain(i) and is_plain(i + 1))


def read_consultations(archive: Path, folder: Path) -> Turns:
    """Join PriMock57's consultations into one talk, without the transcribers' tags."""
    shutil.unpack_archive(archive, folder, filter="data")
    passages = []
    for path in folder.rglob("day*.TextGrid"):
        consultation, _, speaker = path.stem.rpartition("_")
        (tier,) = parseTextgridStr(path.read_text())["tiers"]
        for start, _, text in tier["entries"]:
            if words := re.sub(r"<[^>]*>", "", text).split():
                passages.append((consultation, float(start), speaker.title(), " ".join(words)))
    return [(speaker, text) for *_, speaker, text in sorted(passages)]


def fill_visit(turns: Turns) -> Turns:
    """Cut or repeat the turns to make `WORDS` words."""
    totals = accumulate(len(text.split()) for _, text in cycle(turns))
    length = next(number for number, total in enumerate(totals, 1) if total >= WORDS)
    return [turns[number % len(turns)] for number in range(length)]


def write_typed(path: Path, turns: Turns) -> Path:
    path.write_text("".join(f"{speaker}: {text}\n" for speaker, text in turns))
    return path


def write_visits(archive: Path, folder: Path) -> dict[str, Path]:
    """Write the long visits. Their words' times are synthetic."""
    from tests.builders import TURNS, word_table

    talk = fill_visit(read_consultations(archive, folder))
    tests = [
        turn
        for instruction, answers in FLUENCY_TESTS.items()
        for turn in (("Doctor", instruction), ("Patient", answers), ("Doctor", "Stop. Thank you."))
    ]
    return {
        "PriMock57, typed": write_typed(folder / "typed.txt", talk),
        "PriMock57, timed": word_table(folder / "timed.csv", talk),
        "PriMock57, timed, with fluency tests": word_table(folder / "tests.csv", talk + tests),
        "One passage repeated, timed": word_table(folder / "repeated.csv", fill_visit(TURNS)),
    }


def environment_of(checkout: Path) -> dict[str, str]:
    return os.environ | {"PYTHONPATH": str(checkout.resolve()), "OMP_NUM_THREADS": "1"}


@contextmanager
def open_in(checkout: Path, source: Path) -> Iterator[Callable[[str], float]]:
    """Open a visit in a process of this checkout, and yield a function that times a correction."""
    command, pipe = [sys.executable, "-P", __file__, str(source)], subprocess.PIPE
    with subprocess.Popen(
        command, env=environment_of(checkout), stdin=pipe, stdout=pipe, text=True
    ) as process:

        def time_correction(name: str) -> float:
            assert process.stdin is not None
            assert process.stdout is not None
            print(name, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield time_correction


def serve(source: Path) -> None:
    """Answer each correction's name on the standard input with its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        visit = OpenVisit(source, Path(folder))
        for name in sys.stdin:
            print(visit.time_correction(name.strip()), flush=True)


def time_process(checkout: Path, arguments: Sequence[str]) -> float:
    """Run Python in an empty folder, and return its seconds of processor time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        command, environment = [sys.executable, "-P", *arguments], environment_of(checkout)
        subprocess.run(command, env=environment, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(name: str, ours: Callable[[], float], releases: Callable[[], float]) -> None:
    pairs = [(ours(), releases()) for _ in range(REPEATS)]
    new, old = map(median, zip(*pairs, strict=True))
    print(f"  {name}: {new:.3f} s against {old:.3f} s, a ratio of {new / old:.2f}", flush=True)


def compare_checkouts(here: Path, release: Path, archive: Path, folder: Path) -> None:
    from tests.builders import TURNS

    for title, source in write_visits(archive, folder).items():
        print(title)
        with open_in(here, source) as ours, open_in(release, source) as releases:
            for name in (*CORRECTIONS, FIRST, RENAME):
                compare(name, partial(ours, name), partial(releases, name))

    print("A ten-line transcript, as a whole process")
    short = str(write_typed(folder / "short.txt", (TURNS * 3)[:10]))
    for name, arguments in {
        "the command": ("-m", "clinic", "analyze", short, "--out", "results"),
        "the library": ("-c", "import clinic, sys; clinic.analyze(sys.argv[1])", short),
    }.items():
        compare(name, *(partial(time_process, each, arguments) for each in (here, release)))


if __name__ == "__main__":
    paths = [Path(argument) for argument in sys.argv[1:]]
    if len(paths) == 1:
        serve(*paths)
    else:
        with tempfile.TemporaryDirectory() as temporary:
            compare_checkouts(Path(__file__).parents[2], paths[0], paths[1], Path(temporary))
