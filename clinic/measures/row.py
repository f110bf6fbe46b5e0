"""One speaker's measures in a visit or a task, which screens, models and exports all read.

An analysis gives its rows directly. A table of cells is parsed once, by `FeatureRow.parse`.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from clinic.core.analysis import Analysis, Speaker
from clinic.core.errors import InputError
from clinic.core.method import RELEASED_LANGUAGE, Method
from clinic.core.scores import ScoredTest
from clinic.core.tasks import TaskKind
from clinic.core.transcript import Role
from clinic.core.visit import Visit
from clinic.formats.tables.cells import Cell, column_key
from clinic.formats.text import number
from clinic.measures.catalogue import VALUE_NAMES
from clinic.scoring.columns import SCORES, score_cells
from clinic.scoring.sections import Sections

Cells = Mapping[str, Cell]
"""A row of a table, by its columns' names."""
SCREENED_PREFIX = "screened_"
"""Begins the name of a column that has a count in connected speech alone."""

_MEASURE_NAMES = frozenset((*VALUE_NAMES, *SCORES))
_TASK_KINDS = {kind.value: kind for kind in TaskKind}
_LANGUAGE_CODE = re.compile("[a-z]{2}", re.IGNORECASE)
_LISTED_TASKS = 12  # In a message.


@dataclass(frozen=True, kw_only=True)
class FeatureRow:
    """One row of features.csv or, if it has a `task`, of tasks.csv. Empty fields are unknown."""

    recording: str = ""
    recording_id: str = ""
    """The recording's key in a workspace."""
    path: str = ""
    speaker: str = ""
    role: str = Role.PATIENT.value
    """A `Role`'s value. A user's table may have other roles, such as "carer"."""
    task: str = ""
    task_kind: TaskKind | None = None
    score: ScoredTest | None = None
    """The administration that the task is. A row that was read from a table has none."""
    visit: Visit = field(default_factory=Visit)
    language: str = RELEASED_LANGUAGE
    method: Method = field(default_factory=Method)
    tagger_name: str = ""
    recogniser_name: str = ""
    """The names of the method's two models, which a methods paragraph cites."""
    in_doubt: bool = False
    """Whether these words may be someone else's."""
    looks_tidied: bool = False
    measures: Mapping[str, float | None] = field(default_factory=dict)
    """The catalogue's measures and a task's scores, with None for what can't be measured."""
    screened: Mapping[str, float | None] = field(default_factory=dict)
    """The words and counts in connected speech, which a reference group is compared with."""
    extra: Cells = field(default_factory=dict)
    """Every other column, such as a user's own. A model can be trained on any of them."""

    @classmethod
    def of(cls, analysis: Analysis, speaker: Speaker) -> "FeatureRow":
        """Return a speaker's row for the whole visit."""
        stream = analysis.transcript.streams[speaker.name]
        agreement = analysis.agreement(speaker.name)
        extra: Cells = {
            **{f"{name}_percentile": rank for name, rank in speaker.screen.percentiles.items()},
            **{f"{name}_agreement": score for name, score in agreement.items()},
            "words_left_out": len(analysis.left_out.intersection(stream)),
        }
        return _row(analysis, speaker, speaker.measures, extra, screened=speaker.screen.counts)

    @classmethod
    def parse(cls, cells: Cells) -> "FeatureRow":
        """Read a row of features.csv or tasks.csv. A row without a role is the patient's."""
        measures, screened, extra = {}, {}, {}
        for column, cell in cells.items():
            if column in _MEASURE_NAMES:
                measures[column] = _as_number(cell)
            elif column.removeprefix(SCREENED_PREFIX) in _MEASURE_NAMES:
                screened[column.removeprefix(SCREENED_PREFIX)] = _as_number(cell)
            else:
                extra[column] = cell

        def take(column: str) -> str:
            cell = extra.pop(column, None)
            return "" if cell is None else str(cell)

        # A user's own column of this name, as in "English", stays among the extra ones.
        has_code = _LANGUAGE_CODE.fullmatch(str(cells.get("language") or ""))
        return cls(
            recording=take("recording"),
            recording_id=str(cells.get("id") or ""),  # In a user's table, `id` is their own.
            path=take("path"),
            speaker=take("speaker"),
            role=take("role").lower() or Role.PATIENT.value,
            task=take("task"),
            task_kind=_TASK_KINDS.get(take("task_kind")),
            visit=Visit(
                patient=take("patient"),
                date=take("visit"),
                age=_as_number(take("age")),
                sex=take("sex").lower(),
                education=_as_number(take("education")),
                examiner=take("examiner"),
            ),
            language=take("language").lower() if has_code else RELEASED_LANGUAGE,
            tagger_name=str(cells.get("tagger") or "").rpartition(" ")[0],
            recogniser_name=str(cells.get("recogniser") or "").rpartition(" ")[0],
            method=Method.parse(*map(take, ("source", "counted_from", "tagger", "recogniser"))),
            in_doubt=take("role_is_doubtful").startswith("1"),
            looks_tidied=take("looks_tidied").startswith("1"),
            measures=measures,
            screened=screened,
            extra=extra,
        )

    @property
    def is_patient(self) -> bool:
        return self.role == Role.PATIENT

    @property
    def number(self) -> int | None:
        """Its test's order in the visit."""
        return self.score.number if self.score else None

    @property
    def is_confirmed(self) -> bool:
        return bool(self.score and self.score.is_confirmed)

    @property
    def test_label(self) -> str:
        return self.score.label if self.score else ""

    @property
    def rules_label(self) -> str:
        return self.score.rules_label if self.score else ""

    @property
    def has_times(self) -> bool:
        """Whether its words were timed."""
        return self.measures.get("speaking_seconds") is not None

    @property
    def words(self) -> float:
        return self.value("words") or 0

    def value(self, column: str) -> float | None:
        """Return the number in any column, as a model takes it, or None if there is none.

        Where silences were measured and none of a kind was found, their mean length is 0.
        """
        value = _as_number(self.cell(column))
        if value is None:
            has_turn_times = self.has_times or self.measures.get("floor_share") is not None
            return 0.0 if column.endswith("_mean_seconds") and has_turn_times else None
        return float(value)

    def cell(self, column: str) -> Cell:
        """Return what a table would have in a column that a user names."""
        if column in _MEASURE_NAMES:
            return self.measures.get(column)
        if column in self.extra:
            return self.extra[column]
        if column.startswith(SCREENED_PREFIX):
            return self.screened.get(column.removeprefix(SCREENED_PREFIX))
        return (dict(self.visit.columns) | self._identity_cells()).get(column)

    def cells(self) -> dict[str, Cell]:
        """Return the row by column name. The `method` is left out, as it has only checksums."""
        screened = {SCREENED_PREFIX + name: count for name, count in self.screened.items()}
        return {**self._identity_cells(), **self.measures, **screened, **self.extra}

    def _identity_cells(self) -> dict[str, Cell]:
        return {
            "id": self.recording_id,
            "recording": self.recording,
            "path": self.path or None,
            "speaker": self.speaker,
            "role": self.role,
            "task": self.task,
            "task_kind": self.task_kind and self.task_kind.value,
            **self.visit.cells(),
            "language": self.language,
            "role_is_doubtful": int(self.in_doubt),
            "looks_tidied": int(self.looks_tidied),
        }


def rows_by_task(analysis: Analysis) -> list[FeatureRow]:
    """Return a row for each task and each speaker in it. A silent patient has one too."""
    sections, rows = Sections.of(analysis.version), []
    scores = {score.key: score for score in analysis.scores}
    for section in sections.parts:
        score = None if section.key is None else scores[section.key]
        if not (score or section.speakers):
            continue
        span = analysis.transcript.span_of(section.positions)
        extra: Cells = {
            "start": span.start if span else None,
            "end": span.end if span else None,
            "number": score.number if score else None,
            "cue": score.test.cue if score else None,
        }
        for speaker in analysis.speakers:
            is_patient = speaker.role is Role.PATIENT
            if not (is_patient or speaker.name in section.speakers):
                continue
            # An analysis of release 0.1.0 lacks the newer measures, so it is measured again.
            is_whole = len(sections.parts) == 1 and speaker.measures["word_searches"] is not None
            measures = speaker.measures if is_whole else section.measures(speaker.name)
            if is_patient and score:
                measures = measures | score_cells(score, measures["words"])
            row = _row(analysis, speaker, measures, extra, section.name, section.kind)
            rows.append(replace(row, score=score))
    return rows


def select_task(
    rows: Sequence[FeatureRow], task: str, *, may_lack: bool = False
) -> list[FeatureRow]:
    """Pick each speaker's one row for the task of this name, or else of this kind.

    Where a visit has several, as it has for F, A and S, their cue picks one: "letter F".
    Raises `InputError` if nobody has such a row, unless they `may_lack` it.
    """
    wanted, by_speaker = column_key(task), defaultdict(list)
    for row in rows:
        by_speaker[row.recording, row.speaker].append(row)
    found = []
    for own in by_speaker.values():
        named = [row for row in own if column_key(row.task) == wanted]
        # A few words of talk around a test may have the same name as the test.
        named = [row for row in named if row.extra.get("number")] or named
        fitting = named or [row for row in own if row.task_kind == wanted]
        fitting = fitting or [row for row in own if column_key(_name_with_cue(row)) == wanted]
        if len(fitting) == 1:
            found += fitting
    if found or may_lack:
        return found
    if tasks := sorted({_name_with_cue(row) for row in rows} - {""}):
        listed = ", ".join(tasks[:_LISTED_TASKS])
        raise InputError(f"no recording has one task {task}; the tasks are {listed}")
    raise InputError("this table has no tasks; give tasks.csv, or the folder of results")


def _name_with_cue(row: FeatureRow) -> str:
    """Return a task's name, with its test's cue where a visit may have several of that name."""
    has_few_cues = row.task_kind in (TaskKind.ANIMALS, TaskKind.PICTURE)
    cue = "" if has_few_cues or row.task != row.task_kind else row.extra.get("cue")
    return f"{row.task} {cue}" if cue else row.task


def _row(
    analysis: Analysis,
    speaker: Speaker,
    measures: Mapping[str, float | None],
    extra: Cells,
    task: str = "",
    task_kind: TaskKind | None = None,
    screened: Mapping[str, float] | None = None,
) -> FeatureRow:
    recipe = analysis.provenance.recipe
    return FeatureRow(
        recording=analysis.recording,
        path=str(analysis.provenance.settings.get("path", "")),
        speaker=speaker.name,
        role=speaker.role.value,
        task=task,
        task_kind=task_kind,
        visit=analysis.visit,
        language=analysis.transcript.language.code,
        method=Method.of(analysis.provenance),
        tagger_name=recipe.tagger.name,
        recogniser_name=recipe.recogniser.name if recipe.recogniser else "",
        in_doubt=analysis.in_doubt,
        looks_tidied=analysis.looks_tidied,
        measures=measures,
        screened=screened or {},
        extra=extra,
    )


def _as_number(cell: Cell) -> float | None:
    """Return a cell's number, or None if it is empty or holds other text."""
    if not isinstance(cell, str):
        return cell
    try:
        return number(cell)
    except ValueError:
        return None
