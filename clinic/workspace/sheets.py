"""Attaching a sheet: its labels, and what its other columns say of each visit."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from clinic.cohort.labels import Labels
from clinic.cohort.matching import LabelledRow, match_labels
from clinic.core.explanations import Cause
from clinic.measures.row import FeatureRow
from clinic.sheets.headings import Field
from clinic.sheets.names import name_key
from clinic.sheets.values import SEXES
from clinic.sheets.visits import DETAILS, read_visit
from clinic.workspace.history import screen_again
from clinic.workspace.labels import set_label
from clinic.workspace.recording import require_recording, set_columns
from clinic.workspace.store import Workspace

SEX_CODE = "sex_code"
"""The covariate for a sheet's sex where that is a number, such as 1 or 2, without a key."""


@dataclass
class Attached:
    """What attaching a sheet did, to tell the user."""

    labels: int = 0
    visits: int = 0
    """How many visits the sheet has a row for."""
    details: list[str] = field(default_factory=list)
    """The columns that gave the visits' details."""
    covariates: list[str] = field(default_factory=list)
    """The other columns that were kept."""
    replaced: list[str] = field(default_factory=list)
    """Each value that had been another, with what it was."""
    unmatched: list[str] = field(default_factory=list)


def attach(workspace: Workspace, labels: Labels, rows: Sequence[FeatureRow]) -> Attached:
    """Store all of a sheet or none of it. An empty cell leaves what the visit has.

    `rows` are the speakers' as the user saw them.
    """
    matches, problems = match_labels(rows, labels.labels, needs_label=False)
    count = sum(bool(match.label) for match in matches)
    labelled = {row.recording for row in rows if row.cell("label")}
    done = Attached(count, len({match.name for match in matches}))
    for problem in problems:
        # A visit that the sheet doesn't mention matters only if others got labels and it has none.
        if problem.code is not Cause.NO_LABEL or (count and problem.about not in labelled):
            done.unmatched.append(str(problem))
    with workspace.database.writing() as db:
        for match in matches:
            _store_label(db, match, done)
            if match.is_patient:
                _store_columns(db, match, done)
    return done


def _store_label(db: sqlite3.Connection, match: LabelledRow, done: Attached) -> None:
    seen = match.row.cells()
    set_label(db, seen, match.label or str(seen["label"]), match.code)
    for what, new in (("label", match.label), ("person", match.code)):
        if new and (old := str(seen[what])) and name_key(old) != name_key(new):
            done.replaced.append(f"{match.name}: the {what} was {old}")


def _store_columns(db: sqlite3.Connection, match: LabelledRow, done: Attached) -> None:
    """Store a patient's age, date and so on as the visit's details, and the rest as covariates."""
    filled = {name: text for name, text in match.covariates.items() if text}
    if filled.get(Field.SEX, "") not in SEXES:
        filled[SEX_CODE] = filled.pop(Field.SEX)
    texts = {DETAILS[Field(name)]: text for name, text in filled.items() if name in DETAILS}
    details = {name: value for name, value in read_visit(texts).cells().items() if name in texts}
    covariates = {name: text for name, text in filled.items() if name not in DETAILS}
    for name in filled:
        kept = done.details if name in DETAILS else done.covariates
        if name not in kept:
            kept.append(name)

    recording = require_recording(db, match.row.recording_id)
    changed = set()
    for before, now in (
        (recording.details.cells(), details),
        (recording.sheet_columns, covariates),
    ):
        for name in sorted(now):
            if now[name] != before.get(name):
                changed.add(name)
                if before.get(name) not in (None, ""):
                    done.replaced.append(f"{match.name}: the {name} was {before[name]}")
    stored = msgspec.json.encode(recording.sheet_columns | covariates).decode()
    set_columns(db, recording.id, covariates=stored, **details)
    if changed & {"age", "sex", "education"}:
        screen_again(db, recording.id)
