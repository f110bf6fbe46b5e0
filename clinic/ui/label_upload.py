"""The dialog that attaches labels from a user's table to the workspace's speakers."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from clinic.core.errors import ClinicError, InputError
from clinic.files import staged, writing_to
from clinic.screening.features import Row
from clinic.screening.label_sheet import ColumnChoices, PersonColumnError, listing
from clinic.screening.labels import Labels, read_labels
from clinic.ui.common import file_name, notice, remember, reporting_errors
from clinic.ui.server import workspace
from clinic.workspace.sheets import attach

_NOBODY = "None: they hold something else"
_LISTED = 20  # Recordings in a message.


@st.dialog("Attach labels")
def attach_labels(rows: Sequence[Row]) -> None:
    upload = st.file_uploader(
        "A table with recording and label, and optionally person, date, age, mmse and so on",
        ["csv", "tsv", "txt", "xlsx"],
    )
    if not upload:
        return
    try:
        labels = _settled(upload, rows)
    except ClinicError as error:
        notice(f"{error}.", problem=True)
        return
    if labels and st.button("Attach", type="primary"):
        with reporting_errors():
            _attach(labels, rows)
        st.rerun()


def _settled(upload: UploadedFile, rows: Sequence[Row]) -> Labels | None:
    """None while the user has yet to say which column names the person."""
    try:
        return _read(upload, rows, ColumnChoices())
    except PersonColumnError as question:
        notice(f"{question}.", problem=True)
        answer = st.selectbox(
            "Which column names the person?",
            [*question.columns, _NOBODY],
            None,
            lambda column: column or "The one without a heading",
            key=f"person-column-{upload.file_id}",
        )
        if answer is None:
            return None
        if answer == _NOBODY:
            return _read(upload, rows, ColumnChoices(not_person=question.columns))
        return _read(upload, rows, ColumnChoices(person=answer))


def _read(upload: UploadedFile, rows: Sequence[Row], choices: ColumnChoices) -> Labels:
    """Messages and notes have the upload's own name, not that of its temporary copy."""
    # ADReSS's tables tell their group by their names, so the copy keeps what it can of that.
    name = file_name(Path(upload.name).stem) + Path(upload.name).suffix.lower()
    folder = workspace().folder
    with writing_to(folder), staged(folder, {name: upload.getvalue()}) as aside:
        try:
            labels = read_labels([str(aside / name)], rows, choices=choices)
        except InputError as error:
            error.args = (str(error).replace(str(aside / name), upload.name),)
            raise
    labels.notes = [upload.name + note.removeprefix(name) for note in labels.notes]
    return labels


def _attach(labels: Labels, rows: Sequence[Row]) -> None:
    done = attach(workspace(), labels, rows)
    kept = {*done.details, *done.covariates}
    columns = {
        "Kept as the visits' details": done.details,
        "Kept as covariates": done.covariates,
        "Not used": [column for column in labels.other_columns if column not in kept],
    }
    account = " ".join(f"{what}: {listing(own)}." for what, own in columns.items() if own)
    remember(f"{done.labels} labels attached. {'; '.join(labels.notes)}. {account}")
    problems = {"Not read": done.unread, "Replaced": done.replaced, "Not matched": done.unmatched}
    for what, lines in problems.items():
        if lines:
            remember(f"{what} ({len(lines)}): {'; '.join(lines[:_LISTED])}.", problem=True)
