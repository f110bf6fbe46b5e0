"""Store speakers' labels. The patient's follows that role, and anyone else's their name."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from clinic.core.transcript import Role
from clinic.measures.row import Cells
from clinic.sheets.labels import label_key
from clinic.workspace.recording import (
    ConflictError,
    Recording,
    require_recording,
    select,
    set_columns,
)


class SpeakerLabel(NamedTuple):
    label: str = ""
    person: str = ""
    """The code that links this speaker's visits."""


def stored_rows(db: sqlite3.Connection, key: str) -> list[Cells]:
    """Read a recording's rows of features.csv. It has none until it is analysed."""
    found = db.execute("SELECT rows FROM features WHERE recording = ?", (key,)).fetchone()
    return list(json.loads(found[0])) if found else []


def label_of(recording: Recording, row: Cells) -> SpeakerLabel:
    """Return the label of the speaker of one of the recording's rows."""
    if row["role"] == Role.PATIENT:
        return SpeakerLabel(recording.label, recording.details.patient)
    return _others(recording).get(str(row["speaker"]), SpeakerLabel())


def set_label(db: sqlite3.Connection, seen: Cells, label: str, person: str = "") -> None:
    """Label the speaker of a row of `History.features`, which must still be as it was `seen`.

    Without a `person`, they keep the code that they have.
    """
    recording, speaker = require_recording(db, str(seen["id"])), str(seen["speaker"])
    row = next((r for r in stored_rows(db, recording.id) if r["speaker"] == speaker), None)
    if row is None or row["role"] != seen["role"]:
        raise ConflictError
    now = label_of(recording, row)
    if label_key(now.label) not in (label_key(str(seen.get("label") or "")), label_key(label)):
        raise ConflictError
    if row["role"] == Role.PATIENT:
        set_columns(db, recording.id, label=label, patient=person or recording.patient)
    else:
        others = _others(recording) | {speaker: SpeakerLabel(label, person or now.person)}
        if not label:
            del others[speaker]
        set_columns(db, recording.id, other_labels=json.dumps(others))


def follow_speakers(
    db: sqlite3.Connection, key: str, before: Sequence[Cells], after: Sequence[Cells]
) -> None:
    """Keep labels with their speakers when one is renamed, or a labelled one becomes patient."""
    (recording,) = select(db, "id = ?", key)
    others, label = _others(recording), recording.label
    old, new = ({str(row["speaker"]) for row in rows} for rows in (before, after))
    if len(old - new) == len(new - old) == 1 and min(old - new) in others:
        others[min(new - old)] = others.pop(min(old - new))
    former, patient = _patient(before), _patient(after)
    if patient != former and patient in others:
        if former:
            others[former] = SpeakerLabel(label, recording.patient)
        label, person = others.pop(patient)
        set_columns(db, key, patient=person or recording.patient)
    set_columns(db, key, label=label, other_labels=json.dumps(others))


def _patient(rows: Sequence[Cells]) -> str:
    return next((str(row["speaker"]) for row in rows if row["role"] == Role.PATIENT), "")


def _others(recording: Recording) -> dict[str, SpeakerLabel]:
    return {name: SpeakerLabel(*own) for name, own in json.loads(recording.other_labels).items()}
