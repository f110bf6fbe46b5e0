"""A recording's analysis as its steps give it, and changing it by an edit, Undo or Redo."""

import json
import sqlite3
import zlib
from collections import Counter
from dataclasses import replace

import msgspec

from clinic.core.analysis import Analysis
from clinic.core.edits import Comment, Edit
from clinic.core.errors import InputError
from clinic.core.screens import Verdict
from clinic.exports.rows import Row, feature_rows
from clinic.pipeline.corrections.carry import carry_over
from clinic.pipeline.corrections.losses import Loss, Losses
from clinic.pipeline.corrections.replay import undone, with_edits
from clinic.results import analysis_json
from clinic.sheets.labels import label_key
from clinic.workspace import steps
from clinic.workspace.database import Database
from clinic.workspace.labels import follow_speakers, label_of, stored_rows
from clinic.workspace.recording import ConflictError, Recording, present, select, set_columns


class History:
    """A `revision` is that of the analysis which the user saw. A change to any other is refused."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def latest(self, key: str) -> Analysis | None:
        """None until the recording has been analysed."""
        with self._database.reading() as db:
            db.execute("BEGIN")  # So that no other process writes between the queries.
            recording, stored = present(db, key), steps.since_last_analysis(db, key)
        return _analysis(recording, stored) if stored else None

    def first(self, key: str) -> Analysis:
        """The machine's own."""
        query = "SELECT content FROM steps WHERE recording = ? AND number = 0"
        with self._database.reading() as db:
            recording, (content,) = present(db, key), db.execute(query, (key,)).fetchone()
        return _analysis(replace(recording, comment=None), [content])

    def can_undo(self, key: str) -> bool:
        with self._database.reading() as db:
            return steps.count(db, key) > 1

    def next_undo(self, key: str) -> Edit | str | None:
        """Return the edit that Undo would take back, or the name of a step that is no edit."""
        with self._database.reading() as db:
            step = steps.to_undo(db, key)
        return step.summary if step else None

    def next_redo(self, key: str) -> Edit | str | None:
        """Return the edit that Redo would make again, or the name of a step that is no edit."""
        with self._database.reading() as db:
            step = steps.to_redo(db, key)
        return step.summary if step else None

    def losses(self, key: str) -> Losses:
        """Return what could not be carried over to the present analysis from earlier ones."""
        losses: Counter[Loss] = Counter()
        with self._database.reading() as db:
            for (stored,) in db.execute("SELECT losses FROM steps WHERE recording = ?", (key,)):
                losses.update(msgspec.json.decode(stored, type=dict[Loss, int]))
        return dict(losses)

    def forget_losses(self, key: str) -> None:
        with self._database.writing() as db:
            db.execute("UPDATE steps SET losses = '{}' WHERE recording = ?", (key,))

    def check(self, key: str, revision: int) -> None:
        with self._database.reading() as db:
            _check(db, key, revision)

    def save_edit(self, key: str, revision: int, edited: Analysis) -> None:
        """Stores the last edit of `edited`."""
        with self._database.writing() as db:
            _check(db, key, revision)
            steps.add_edit(db, key, edited.edits[-1])
            if isinstance(edited.edits[-1], Comment):
                set_columns(db, key, comment=None)
            _changed(db, key, edited)

    def undo(self, key: str, revision: int, shown: Analysis | None = None) -> Analysis:
        """Returns what is left. `shown`, the analysis at `revision`, saves reading it again."""
        with self._database.writing() as db:
            recording, step = _check(db, key, revision), steps.to_undo(db, key)
            if step is None:
                raise InputError("there is nothing to undo")
            steps.undo(db, step)
            if shown and shown.edits and shown.edits[-1] == step.summary:
                left = recording.filed(undone(shown))
            else:
                left = _analysis(present(db, key), steps.since_last_analysis(db, key))
            _changed(db, key, left, labels_are_set=step.restores is not None)
        return left

    def redo(self, key: str, revision: int) -> Analysis:
        """Take the last undone step again, and return the analysis after it."""
        with self._database.writing() as db:
            _check(db, key, revision)
            step = steps.to_redo(db, key)
            if step is None:
                raise InputError("there is nothing to redo")
            steps.redo(db, step)
            latest = _analysis(present(db, key), steps.since_last_analysis(db, key))
            _changed(db, key, latest, labels_are_set=step.restores is not None)
        return latest

    def features(self, patient: str | None = None) -> list[Row]:
        """Every speaker's latest row, with the recording's `id` and their `label` and `person`.

        Labels that differ only in letter case are all spelt as the first of them is.
        """
        rows: list[Row] = []
        spellings: dict[str, str] = {}
        with self._database.reading() as db:
            for recording in select(db, "deleted IS NULL"):
                # SQLite would ignore the case of English letters only.
                if patient and recording.details.patient.casefold() != patient.casefold():
                    continue
                shared: Row = {"id": recording.id, "recording": recording.name}
                shared |= {"path": recording.path, **recording.details.cells()}
                for row in stored_rows(db, recording.id):
                    label, person = label_of(recording, row)
                    label = spellings.setdefault(label_key(label), label)
                    # Rows that release 0.2.0 stored lack this cell.
                    signs = row.get("word_finding_screen", Verdict.NOT_ASSESSED.value)
                    shared["word_finding_screen"] = signs
                    rows.append({**row, **shared, "label": label, "person": person})
        return rows


def add_analysis(db: sqlite3.Connection, key: str, analysis: Analysis) -> None:
    """As a new step, and a further one for each of its edits, so that they can be undone."""
    steps.add_whole(db, key, analysis.unedited or analysis)
    for edit in analysis.edits:
        steps.add_edit(db, key, edit)
    _changed(db, key, analysis)


def replace_analysis(
    db: sqlite3.Connection, key: str, analysis: Analysis, *, count_given: bool = False
) -> Losses:
    """Store a visit's new analysis with the user's work carried over, as one step to undo.

    Returns what could not be carried. `count_given` is as in `carry_over`. Undo restores the files
    that the visit has at this moment, so give it any new ones afterwards.
    """
    (recording,), stored = select(db, "id = ?", key), steps.since_last_analysis(db, key)
    if not stored:
        add_analysis(db, key, analysis)
        return {}
    carried = carry_over(_analysis(recording, stored), analysis, count_given=count_given)
    # Labels go by a speaker's name, which the new analysis may have given to someone else.
    labels = json.loads(recording.other_labels)
    kept = {carried.speakers[name]: labels[name] for name in labels if name in carried.speakers}
    losses = dict(carried.losses)
    if len(kept) < len(labels):
        losses[Loss.LABEL] = len(labels) - len(kept)
    steps.add_whole(db, key, carried.analysis, losses, restores=steps.filing_of(db, key))
    set_columns(db, key, other_labels=json.dumps(kept))
    _changed(db, key, carried.analysis, labels_are_set=True)
    return losses


def _changed(
    db: sqlite3.Connection, key: str, latest: Analysis, *, labels_are_set: bool = False
) -> None:
    """Bring the recording's row and features up to date with its `latest` analysis."""
    (recording,) = select(db, "id = ?", key)
    rows = feature_rows(recording.filed(latest))
    if not labels_are_set:
        follow_speakers(db, key, stored_rows(db, key), rows)
    db.execute("REPLACE INTO features VALUES (?, ?)", (key, json.dumps(rows)))
    set_columns(db, key, stated=msgspec.json.encode(latest.provenance.stated_visit).decode())
    db.execute("UPDATE recordings SET revision = revision + 1 WHERE id = ?", (key,))


def screen_again(db: sqlite3.Connection, key: str) -> None:
    """Brings a recording's rows up to date with its patient's age and sex."""
    if stored := steps.since_last_analysis(db, key):
        (recording,) = select(db, "id = ?", key)
        rows = feature_rows(_analysis(recording, stored))
        db.execute("REPLACE INTO features VALUES (?, ?)", (key, json.dumps(rows)))


def _check(db: sqlite3.Connection, key: str, revision: int) -> Recording:
    recording = present(db, key)
    if recording.revision != revision:
        raise ConflictError
    return recording


def _analysis(recording: Recording, stored: list[bytes]) -> Analysis:
    try:
        whole, *later = map(zlib.decompress, stored)
        edits = [msgspec.json.decode(each, type=Edit) for each in later]
        # The recording's comment goes on last, over any among the edits.
        first = replace(recording, comment=None).filed(analysis_json.loads(whole))
        return recording.filed(with_edits(first, edits))
    except (zlib.error, ValueError, LookupError) as error:
        raise InputError(f"the stored analysis of {recording.name} is damaged") from error
