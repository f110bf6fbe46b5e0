"""The dialog that attaches labels from a user's table to the workspace's speakers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from clinic.cohort.labels import FILE_NAMES, Labels, read_labels
from clinic.cohort.matching import match_labels
from clinic.cohort.people import people_by_names
from clinic.core.errors import ClinicError, InputError
from clinic.core.explanations import Explanation
from clinic.core.plurals import counted
from clinic.measures.row import FeatureRow
from clinic.sheets.labels import ColumnChoices, Label, PersonColumnError, listing
from clinic.system.files import staged, writing_to
from clinic.ui.common import file_name, notice, refusal, remember, showing_errors
from clinic.ui.server import workspace
from clinic.workspace.sheets import SEX_CODE, attach

_NOBODY = "None: they hold something else"
_SAME_PERSON = "Yes. Take their patient codes from their names"
_DIFFERENT_PEOPLE = "No. Each is a different person, whose patient code is the recording's name"
_CODED_SEX = (
    "The table gives the sex as numbers, without saying which is which, so it is kept as a "
    'covariate only. To fill in the visits\' sex, head its column as in "Sex (1=M, 2=F)".'
)
_LISTED = 20  # Recordings in a message.


@st.dialog("Attach labels")
def attach_labels(rows: Sequence[FeatureRow]) -> None:
    upload = st.file_uploader(
        "A table with the recording or patient code, and any of label, date, age, MMSE and so on",
        ["csv", "tsv", "txt", "xlsx"],
    )
    if not upload:
        return
    try:
        labels = _settled(upload, rows)
    except ClinicError as error:
        refusal(f"{error.for_app}.")
        return
    if labels and st.button("Attach", type="primary"):
        # After an error the dialog stays open, with the table and the answers.
        with showing_errors():
            _attach(labels, rows)
            st.rerun()


def _settled(upload: UploadedFile, rows: Sequence[FeatureRow]) -> Labels | None:
    """Read the table, or return None while the user has yet to say who is one person."""
    choices = ColumnChoices()
    while True:
        try:
            return _read(upload, rows, choices)
        except PersonColumnError as question:
            notice(f"{question.for_app}.", problem=True)
            if FILE_NAMES in question.columns:
                return _ask_about_names(upload, rows, choices)
            answer = st.selectbox(
                "Which column names the person?",
                [*question.columns, _NOBODY],
                None,
                lambda column: column or "The one without a heading",
                key=f"person-column-{upload.file_id}-{len(choices.not_person)}",
            )
            if answer is None:
                return None
            if answer == _NOBODY:
                choices = replace(choices, not_person=[*choices.not_person, *question.columns])
            else:
                choices = replace(choices, person=answer)


def _ask_about_names(
    upload: UploadedFile, rows: Sequence[FeatureRow], choices: ColumnChoices
) -> Labels | None:
    """Ask whether the recordings' names link people. Either answer is kept as patient codes."""
    answer = st.radio(
        "Are such recordings one person's?",
        [_SAME_PERSON, _DIFFERENT_PEOPLE],
        None,
        key=f"person-names-{upload.file_id}",
    )
    if answer is None:
        return None
    if answer == _SAME_PERSON:
        return _read(upload, rows, replace(choices, person=FILE_NAMES))
    labels = _read(upload, rows, replace(choices, not_person=[*choices.not_person, FILE_NAMES]))
    uncoded = people_by_names(match_labels(rows, labels.labels)[0])
    labels.labels += [Label(recording, "", person=recording) for recording in uncoded]
    return labels


def _read(upload: UploadedFile, rows: Sequence[FeatureRow], choices: ColumnChoices) -> Labels:
    """Read an uploaded table. Messages have its own name, not that of its temporary copy."""
    # ADReSS's tables tell their group by their names, so the copy keeps what it can of that.
    name = file_name(Path(upload.name).stem) + Path(upload.name).suffix.lower()
    folder = workspace().folder
    with writing_to(folder), staged(folder, {name: upload.getvalue()}) as aside:
        try:
            labels = read_labels([str(aside / name)], rows, choices=choices)
        except InputError as error:
            error.args = (error.problem.replace(str(aside / name), upload.name),)
            raise

    def rename(note: Explanation) -> Explanation:
        return replace(note, values=tuple(upload.name if v == name else v for v in note.values))

    labels.notes = list(map(rename, labels.notes))
    labels.odd_cells = list(map(rename, labels.odd_cells))
    return labels


def _attach(labels: Labels, rows: Sequence[FeatureRow]) -> None:
    done = attach(workspace(), labels, rows)
    kept = {*done.details, *done.covariates, *(["sex"] if SEX_CODE in done.covariates else [])}
    columns = {
        "Kept as the visits' details": done.details,
        "Kept as covariates": done.covariates,
        "Not used": [column for column in labels.other_columns if column not in kept],
    }
    account = " ".join(f"{what}: {listing(own)}." for what, own in columns.items() if own)
    notes = "; ".join(map(str, labels.notes))
    if not done.visits:
        remember("Nothing was attached, since no row of the table fits a visit.", problem=True)
    elif done.labels:
        remember(f"{counted(done.labels, 'label')} attached. {notes}. {account}")
    else:
        visits = counted(done.visits, "visit")
        remember(f"Attached to {visits}, without labels. {notes}. {account}")
    for line in labels.odd_cells:
        remember(f"{line}.", problem=True)
    if SEX_CODE in done.covariates:
        remember(_CODED_SEX, problem=True)
    for what, lines in {"Replaced": done.replaced, "Not matched": done.unmatched}.items():
        if lines:
            remember(f"{what} ({len(lines)}): {'; '.join(lines[:_LISTED])}.", problem=True)
