"""A recording's analysis as its steps give it, and changing it by an edit, Undo or Redo."""

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from clinic.core.analysis import Analysis
from clinic.core.edits import Comment, Edit
from clinic.core.errors import InputError
from clinic.exports.rows import feature_rows
from clinic.measures.row import Cells, FeatureRow
from clinic.pipeline.corrections.carry import carry_over
from clinic.pipeline.corrections.losses import Loss, Losses
from clinic.pipeline.corrections.replay import undone, with_edits
from clinic.results import analysis_json
from clinic.workspace import steps
from clinic.workspace.database import Database
from clinic.workspace.features import FeatureTable, SpeakerRow
from clinic.workspace.labels import follow_speakers, stored_rows
from clinic.workspace.progress import read_progress, store_progress
from clinic.workspace.recording import (
    ConflictError,
    Recording,
    require_recording,
    select,
    set_columns,
)


class History:
    """Reads and changes the recordings' analyses.

    A `revision` is that of the analysis which the user saw. A change to any other is refused.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._features = FeatureTable(database)

    def latest(self, key: str) -> Analysis | None:
        """Return a recording's present analysis, or None until it has been analysed."""
        with self._database.reading() as db:
            db.execute("BEGIN")  # So that no other process writes between the queries.
            recording, stored = require_recording(db, key), steps.since_last_analysis(db, key)
        return _analysis(recording, stored) if stored else None

    def first(self, key: str) -> Analysis:
        """Return a recording's first analysis, before any correction."""
        query = "SELECT content FROM steps WHERE recording = ? AND number = 0"
        with self._database.reading() as db:
            recording, (content,) = require_recording(db, key), db.execute(query, (key,)).fetchone()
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
        """Store the last edit of `edited`."""
        with self._database.writing() as db:
            _check(db, key, revision)
            steps.add_edit(db, key, edited.edits[-1])
            if isinstance(edited.edits[-1], Comment):
                set_columns(db, key, comment=None)
            _record_change(db, key, edited)

    def save_edits(self, key: str, revision: int, edited: Analysis, count: int) -> None:
        """Store the last `count` edits of `edited` as one step, which one Undo takes back."""
        if count == 1:
            self.save_edit(key, revision, edited)
        elif count:
            with self._database.writing() as db:
                _check(db, key, revision)
                steps.add_whole(db, key, edited)
                _record_change(db, key, edited)

    def undo(self, key: str, revision: int, shown: Analysis | None = None) -> Analysis:
        """Take back the last step, and return the analysis that is left.

        `shown`, the analysis at `revision`, saves reading it again.
        """
        with self._database.writing() as db:
            recording, step = _check(db, key, revision), steps.to_undo(db, key)
            if step is None:
                raise InputError("there is nothing to undo")
            steps.undo(db, step)
            if shown and shown.edits and shown.edits[-1] == step.summary:
                left = recording.with_details(undone(shown))
            else:
                left = _analysis(require_recording(db, key), steps.since_last_analysis(db, key))
            _record_change(db, key, left, labels_are_set=step.restores is not None)
        return left

    def redo(self, key: str, revision: int) -> Analysis:
        """Take the last undone step again, and return the analysis after it."""
        with self._database.writing() as db:
            _check(db, key, revision)
            step = steps.to_redo(db, key)
            if step is None:
                raise InputError("there is nothing to redo")
            steps.redo(db, step)
            latest = _analysis(require_recording(db, key), steps.since_last_analysis(db, key))
            _record_change(db, key, latest, labels_are_set=step.restores is not None)
        return latest

    def speaker_rows(self, patient: str | None = None) -> list[SpeakerRow]:
        """Return the rows that are kept in memory: all, or those of the patient with this code."""
        return list(self._features.read(patient))

    def features(self) -> list[Cells]:
        """Return every speaker's cells of features.csv, with `id`, `label` and `person` added.

        Labels that differ only in letter case are all spelt as the first of them is.
        """
        return [dict(row.cells) for row in self._features.read()]

    def rows(self) -> list[FeatureRow]:
        """Return the same rows as `features`, typed for a screen or a model."""
        return [row.typed for row in self._features.read()]


def add_analysis(db: sqlite3.Connection, key: str, analysis: Analysis) -> None:
    """Store an analysis as a step, and each of its edits as another, so that they can be undone."""
    steps.add_whole(db, key, analysis.unedited or analysis)
    for edit in analysis.edits:
        steps.add_edit(db, key, edit)
    _record_change(db, key, analysis)


def replace_analysis(
    db: sqlite3.Connection,
    key: str,
    analysis: Analysis,
    *,
    count_given: bool = False,
    absorbs: Sequence[str] = (),
    has_parts: bool = False,
) -> Losses:
    """Store a visit's new analysis with the user's work carried over, as one step to undo.

    Returns what could not be carried. `count_given` is as in `carry_over`. Undo restores the files
    that the visit has at this moment, so give it any new ones afterwards.

    The visit takes the comments of the recordings that it `absorbs`, and the details that it lacks.
    If it `has_parts`, they are those parts, and the work on them is carried over too.
    """
    (recording,), stored = select(db, "id = ?", key), steps.since_last_analysis(db, key)
    if not stored:
        add_analysis(db, key, analysis)
        return {}
    losses: Counter[Loss] = Counter()
    before = _analysis(recording, stored)
    others = [each for other in absorbs for each in select(db, "id = ? AND deleted IS NULL", other)]
    comments = [before.version.comment]
    for other in others:
        if its_steps := steps.since_last_analysis(db, other.id):
            earlier = _analysis(other, its_steps)
            comments.append(earlier.version.comment)
            if has_parts:
                analysis, lost, _ = carry_over(earlier, analysis)
                losses.update(lost)
    carried = carry_over(before, analysis, count_given=count_given)
    # Labels go by a speaker's name, which the new analysis may have given to someone else.
    labels = json.loads(recording.other_labels)
    kept = {carried.speakers[name]: labels[name] for name in labels if name in carried.speakers}
    losses.update(carried.losses)
    if len(kept) < len(labels):
        losses[Loss.LABEL] = len(labels) - len(kept)
    details = recording.details_to_take(others)
    if any(comments[1:]):
        details["comment"] = "\n\n".join(dict.fromkeys(filter(None, comments)))
    point = steps.read_restore_point(db, key, absorbs)
    point.details = {name: (getattr(recording, name), new) for name, new in details.items()}
    steps.add_whole(db, key, carried.analysis, dict(losses), restores=point)
    set_columns(db, key, other_labels=json.dumps(kept), **details)
    _record_change(db, key, carried.analysis, labels_are_set=True)
    return dict(losses)


def _record_change(
    db: sqlite3.Connection, key: str, latest: Analysis, *, labels_are_set: bool = False
) -> None:
    """Bring the recording's row, features and progress up to date with its `latest` analysis."""
    (recording,) = select(db, "id = ?", key)
    shown = recording.with_details(latest)
    store_progress(db, key, shown)
    rows = feature_rows(shown)
    if not labels_are_set:
        follow_speakers(db, key, stored_rows(db, key), rows)
    db.execute("REPLACE INTO features VALUES (?, ?)", (key, json.dumps(rows)))
    set_columns(db, key, stated=msgspec.json.encode(latest.provenance.stated_visit).decode())
    db.execute("UPDATE recordings SET revision = revision + 1 WHERE id = ?", (key,))


def screen_again(db: sqlite3.Connection, key: str) -> None:
    """Bring a recording's rows and progress up to date with its patient's details."""
    if stored := steps.since_last_analysis(db, key):
        (recording,) = select(db, "id = ?", key)
        analysis = _analysis(recording, stored)
        db.execute("REPLACE INTO features VALUES (?, ?)", (key, json.dumps(feature_rows(analysis))))
        # A sheet of ages must not put an earlier release's visits on the worklist.
        if read_progress(db, key):
            store_progress(db, key, analysis)


def _check(db: sqlite3.Connection, key: str, revision: int) -> Recording:
    recording = require_recording(db, key)
    if recording.revision != revision:
        raise ConflictError
    return recording


def _analysis(recording: Recording, stored: list[bytes]) -> Analysis:
    try:
        whole, *later = map(zlib.decompress, stored)
        edits = [msgspec.json.decode(each, type=Edit) for each in later]
        # The recording's comment goes on last, over any among the edits.
        first = replace(recording, comment=None).with_details(analysis_json.loads(whole))
        return recording.with_details(with_edits(first, edits))
    except (zlib.error, ValueError, LookupError) as error:
        raise InputError(f"the stored analysis of {recording.name} is damaged") from error
