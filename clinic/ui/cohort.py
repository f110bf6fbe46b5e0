"""The Cohort page: every speaker in the workspace, to plot, sort, label and export."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import streamlit as st

from clinic.core.plurals import counted
from clinic.core.transcript import Role
from clinic.exports.formats import dictionary_csv
from clinic.exports.tables import FEATURES, SUMMARY, ResultTable, sheet_columns_of
from clinic.formats.tables.cells import Cell
from clinic.formats.tables.writer import to_csv
from clinic.languages import get_language
from clinic.measures.catalogue import MEASURES, MeasureGroup
from clinic.measures.needs import DESCRIPTIONS
from clinic.measures.row import Cells, FeatureRow
from clinic.report.cohort_figures import cohort_figure, scatter_figure
from clinic.report.wording import feature_label, plain_definition
from clinic.ui import address, agreement, coders, cohort_table
from clinic.ui.common import chart, empty, go_to, nothing_yet, selected_point
from clinic.ui.label_upload import attach_labels
from clinic.ui.server import workspace
from clinic.workspace.views import shown_rows, with_answers

_TABS = ("Speakers", "Machine against corrected", "Coders")
_GROUPS = {
    "label": "Label",
    "role": "Role",
    "reference_screen": "Screen",
    "sex": "Sex",
    "examiner": "Examiner",
    "patient": "Patient code",
}
_MEASURES = {name: feature_label(name) for name in MEASURES}
_NOTHING = "nothing"
_DETAILS = {_NOTHING: "Nothing", "age": "Age", "education": "Years of education"}
_SEARCHED = ("recording", "patient", "visit", "label")
_RESERVED = ("id", "label", "person")  # The page's own cells in each row.
_MAX_GROUPS = 30
_SHOWN_FROM_SHEET = 4  # Columns, until the user chooses.
_USUAL_COLUMNS = [f"{name}_per_100_words" for name in ("edit_terms", "word_searches")]


def page() -> None:
    everyone = shown_rows(workspace())
    if not everyone:
        nothing_yet("The cohort is empty. Each visit that you add appears here.")
        return
    speakers, corrections, by_coders = st.tabs(_TABS, key="cohort-tab", on_change="rerun")
    with speakers:
        _speakers(everyone)
    with corrections:
        agreement.show(everyone)
    if by_coders.open:  # It reads two whole analyses, which the other tabs needn't wait for.
        with by_coders:
            coders.show()


def _speakers(everyone: Sequence[Cells]) -> None:
    visits = (each.details for each in workspace().recordings())
    own = [name for name in sheet_columns_of(visits) if name not in _RESERVED]
    labels = {name: feature_label(name) for name in own}
    numeric = {name: labels[name] for name in own if _holds_numbers(everyone, name)}
    groups = {name: labels[name] for name in own if _holds_groups(everyone, name)}
    places = st.columns([4, 4, 2, 3, 3])
    with places[0]:
        name = address.choice("Measure", "measure", _MEASURES | numeric, "repairs_per_100_words")
    with places[1]:
        against = address.choice("Plot against", "against", _DETAILS | numeric | _MEASURES)
    with places[2]:
        usual = "label" if any(row["label"] for row in everyone) else "role"
        by = address.choice("Group by", "by", _GROUPS | groups, usual)
    with places[3]:
        roles = address.choices(
            "Roles", "role", {r.value: r.value for r in Role}, ["patient"], "All"
        )
    with places[4]:
        text = address.text("Find", "find", "Name, code, date, label or site").strip().casefold()
    rows = [
        row
        for row in everyone
        if row["role"] in (roles or list(Role))
        and any(text in str(row.get(c) or "").casefold() for c in (*_SEARCHED, *groups))
    ]
    # Always one element, so that the table keeps its place, and with it its order and focus.
    with st.container():
        _plot(_in_one_language(rows), name, against, by)
    with st.container(horizontal=True):
        downloads = (
            ("Main measures (CSV)", partial(_csv, SUMMARY, rows, own), SUMMARY.file_name),
            ("Download these speakers (CSV)", partial(_csv, FEATURES, rows, own), "features.csv"),
            ("Data dictionary (CSV)", partial(dictionary_csv, own), "dictionary.csv"),
        )
        for label, write, file_name in downloads:
            st.download_button(label, write, file_name, on_click="ignore")
        if st.button("Attach labels from a table"):
            attach_labels([FeatureRow.parse(cells) for cells in everyone])
    shown = [
        *[name for name in own if name in groups | numeric][:_SHOWN_FROM_SHEET],
        *_USUAL_COLUMNS,
    ]
    more = address.choices("More columns", "column", labels | _MEASURES, shown, "None")
    plotted = [each for each in (name, against) if each in MEASURES or each in numeric]
    # The table always has the number of words.
    measures = [each for each in dict.fromkeys([*plotted, *more]) if each != "words"]
    from_sheet = [each for each in own if each in measures]
    measures = [each for each in measures if each not in own]
    cohort_table.show(everyone, rows, from_sheet, measures, filters=repr((roles, text)))


def _values(rows: Sequence[Cells], name: str) -> set[Cell]:
    return {row.get(name) for row in rows} - {None}


def _holds_numbers(rows: Sequence[Cells], name: str) -> bool:
    values = _values(rows, name)
    return bool(values) and not any(isinstance(value, str) for value in values)


def _holds_groups(rows: Sequence[Cells], name: str) -> bool:
    return 0 < len(_values(rows, name)) <= _MAX_GROUPS


def _in_one_language(rows: Sequence[Cells]) -> Sequence[Cells]:
    """Ask which language to plot if there are several, since their measures can't be compared."""
    codes = [code for code, _ in Counter(str(row["language"]) for row in rows).most_common()]
    if len(codes) < 2:
        return rows
    names = {code: get_language(code).name for code in codes}
    chosen = address.choice("Language of the plot", "language", names)
    return [row for row in rows if row["language"] == chosen]


def _plot(rows: Sequence[Cells], name: str, against: str, by: str) -> None:
    names = [name] if against == _NOTHING else [name, against]
    plotted = [row for row in rows if all(row.get(each) is not None for each in names)]
    absent = [each for each in names if all(row.get(each) is None for row in rows)]
    if not rows:
        empty("No speaker matches these filters.")
    elif absent:
        label = _DETAILS.get(absent[0]) or feature_label(absent[0])
        empty(f"{label}: none of these speakers has it. {_needs(absent[0])}")
    elif not plotted:
        empty("None of these speakers has both.")
    else:
        if against == _NOTHING:
            figure = cohort_figure(plotted, name, by)
        else:
            figure = scatter_figure(plotted, against, name, by)
        chart(figure, "cohort", clickable=True, saved_as=name)
        if recording := selected_point("cohort"):
            go_to("review", id=recording)
        lacking = counted(len(rows) - len(plotted), "speaker has", "speakers have")
        no_point = f" {lacking} no value, and so no point." if len(plotted) < len(rows) else ""
        st.caption(
            f"Click a point to open its recording.{no_point} "
            "In the table, click a patient code or a label to change it."
        )


def _needs(name: str) -> str:
    if name not in MEASURES:
        return "Enter it under Details in Review, or attach a table."
    if MEASURES[name].group is MeasureGroup.VOICE:
        return "It needs the recording, and not only a transcript."
    if MEASURES[name].group is MeasureGroup.STUTTERING:
        return "It needs a transcript in which stuttering is written out."
    if MEASURES[name].group is MeasureGroup.INTERACTION and MEASURES[name].needs:
        return f"It needs {DESCRIPTIONS[MEASURES[name].needs[0]]}. {plain_definition(name)}"
    return plain_definition(name)


def _csv(table: ResultTable, rows: list[Cells], sheet_columns: Sequence[str]) -> bytes:
    answered = with_answers(workspace(), rows)
    return to_csv(table.header(["label", *sheet_columns], answered), answered)
