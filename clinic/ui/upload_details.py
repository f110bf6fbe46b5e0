"""The details of the visits in an upload: boxes for a single visit, and a table for several.

What is typed is kept under the ids of the uploaded files. It therefore stays with its own file
when others are added or removed, and a file that is removed takes its details with it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from clinic.core.errors import InputError
from clinic.core.plurals import counted
from clinic.core.statements import MAX_SPEAKERS
from clinic.core.visit import Visit
from clinic.sheets.dates import orders_of
from clinic.sheets.visits import read_visit
from clinic.ui import details, grid
from clinic.ui.common import notice, speakers_input

_SPEAKERS = "speakers"
_NAMES = (*details.LABELS, _SPEAKERS)
_SPEAKER_COUNTS = [str(count) for count in range(1, MAX_SPEAKERS + 1)]
_WIDTHS = {"patient": 10, "visit": 10, "age": 3, "sex": 6, "education": 3, "examiner": 8}
_COLUMNS = (
    grid.Column("files", "Files"),
    *(grid.Column(name, label, _WIDTHS[name]) for name, label in details.LABELS.items()),
    grid.Column(_SPEAKERS, "People speaking", characters=3),
)


@dataclass(frozen=True)
class NewVisit:
    """The uploaded files that make up one visit."""

    name: str
    files: Sequence[UploadedFile]

    @property
    def file_ids(self) -> list[str]:
        return [file.file_id for file in self.files]

    @property
    def title(self) -> str:
        return ", ".join(file.name for file in self.files)


@dataclass
class TypedDetails:
    """The details that were typed for one upload, kept until Analyse is pressed."""

    key: str
    """The start of its widgets' keys."""
    by_file: dict[str, dict[str, str]] = field(default_factory=dict)
    unassigned: dict[str, str] = field(default_factory=dict)
    """What was typed before any file was chosen."""
    files_in_boxes: list[str] | None = None
    """The files whose details the boxes hold: none yet, or None while there are no boxes."""
    box_resets: int = 0

    def texts(self, visit: NewVisit) -> dict[str, str]:
        """Return the visit's details as typed. Its first file that has a detail decides."""
        texts = dict.fromkeys(_NAMES, "")
        for file_id in reversed(visit.file_ids):
            texts |= {name: text for name, text in self.by_file.get(file_id, {}).items() if text}
        return texts

    def keep(self, file_ids: Sequence[str], texts: dict[str, str]) -> None:
        for file_id in file_ids:
            self.by_file.setdefault(file_id, {}).update(texts)

    def box_key(self, name: str) -> str:
        return f"{self.key}-{self.box_resets}-{name}"


def show(drafts: TypedDetails, visits: Sequence[NewVisit]) -> None:
    """Ask for the details of each of these visits, or for those of a file that is yet to come."""
    _keep_boxes(drafts)
    if len(visits) > 1:
        _show_table(drafts, visits)
    else:
        _show_boxes(drafts, visits[0] if visits else NewVisit("", []))


def read_details(
    drafts: TypedDetails, visits: Sequence[NewVisit]
) -> list[tuple[Visit, int | None]]:
    """Return each visit's details and number of speakers. Raise `InputError` if any is wrong."""
    answers, date_orders = [], _date_orders(drafts, visits)
    for visit in visits:
        texts = drafts.texts(visit)
        if wrong := _find_problems(texts, date_orders):
            in_table = "Nothing was added yet. Correct the marked cells, and press Analyse again."
            raise InputError(in_table if len(visits) > 1 else " ".join(wrong.values()))
        speakers = texts.pop(_SPEAKERS)
        answers.append((read_visit(texts, date_orders), int(speakers) if speakers else None))
    return answers


def _date_orders(drafts: TypedDetails, visits: Sequence[NewVisit]) -> list[str]:
    """Read the dates as a sheet's column: one 28/02/2025 shows that all have the day first."""
    return orders_of(drafts.texts(visit)["visit"] for visit in visits)


def _find_problems(texts: dict[str, str], date_orders: Sequence[str]) -> dict[str, str]:
    wrong = details.find_problems(texts, date_orders)
    if texts[_SPEAKERS] not in ("", *_SPEAKER_COUNTS):
        wrong[_SPEAKERS] = f"People speaking is a number from 1 to {MAX_SPEAKERS}, or left empty."
    return wrong


def _keep_boxes(drafts: TypedDetails) -> None:
    """Store the boxes' texts under the files for which the boxes were drawn."""
    keys = {name: drafts.box_key(name) for name in _NAMES}
    if drafts.files_in_boxes is None or any(key not in st.session_state for key in keys.values()):
        return
    texts = {name: str(st.session_state[key] or "") for name, key in keys.items()}
    if drafts.files_in_boxes:
        drafts.keep(drafts.files_in_boxes, texts)
    else:
        drafts.unassigned = texts


def _show_boxes(drafts: TypedDetails, visit: NewVisit) -> None:
    # The boxes stay as they are when the first file arrives, or a companion of it: the user may
    # be typing in one. For any other visit they are replaced.
    before = drafts.files_in_boxes
    if before == []:
        drafts.keep(visit.file_ids, drafts.unassigned)
    elif before is None or set(before).isdisjoint(visit.file_ids):
        drafts.box_resets += 1
    drafts.files_in_boxes, drafts.unassigned = visit.file_ids, {}

    texts = drafts.texts(visit)
    names = list(details.LABELS)
    for column, name in zip(st.columns(2), names[:2], strict=True):
        details.show_box(column, name, texts[name], drafts.box_key(name), " (optional)")
    with st.expander("More about the visit"):
        columns = st.columns(2)
        for number, name in enumerate(names[2:]):
            details.show_box(columns[number % 2], name, texts[name], drafts.box_key(name))
    count = int(texts[_SPEAKERS]) if texts[_SPEAKERS] in _SPEAKER_COUNTS else None
    speakers_input(drafts.box_key(_SPEAKERS), count)
    _keep_boxes(drafts)


def _show_table(drafts: TypedDetails, visits: Sequence[NewVisit]) -> None:
    def save(edit: grid.CellEdit) -> None:
        drafts.keep(edit.row.split(), {edit.column: edit.text})

    drafts.files_in_boxes = None
    rows, date_orders = [], _date_orders(drafts, visits)
    titles = Counter(visit.title for visit in visits)
    for visit in visits:
        title, texts = visit.title, drafts.texts(visit)
        if titles[title] > 1:  # A dictaphone gives every card's first recording the same name.
            title += f" ({sum(file.size for file in visit.files):,} bytes)"
        problems = _find_problems(texts, date_orders)
        rows.append(
            grid.EditableRow(" ".join(visit.file_ids), title, texts | {"files": title}, problems)
        )
    with st.container():
        st.caption(
            f"These are {counted(len(visits), 'visit')}, each with its own optional details."
        )
        if typed := ", ".join(filter(None, drafts.unassigned.values())):
            notice(f"What you typed before choosing the files was given to none of them: {typed}.")
    grid.show(f"{drafts.key}-table", _COLUMNS, rows, save, view=" ".join(row.id for row in rows))
