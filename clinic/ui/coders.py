"""The Cohort page's tab for coders: their files, their agreement, and settling differences."""

from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from clinic.agreement.codings import compare
from clinic.agreement.disputes import Dispute
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.plurals import counted
from clinic.pipeline.corrections.returned import RETURNED_ENDINGS
from clinic.report.agreement import dispute_html
from clinic.system.files import staged, writing_to
from clinic.ui import address, agreement
from clinic.ui.common import attempt, file_name, go_to, html, remember, reporting_errors
from clinic.ui.server import workspace
from clinic.workspace.coders import Coders, HandedIn, Outcome

_TITLES = "the coding in this app", "the second coding"
_SHOWN_DISPUTES = 10
_SHOWN_PROBLEMS = 10
_UPLOADS = "coders-uploads"  # Counts them, so that a new box replaces one whose files were used.


def show() -> None:
    coders = Coders(workspace())
    _upload(coders)
    recordings = {each.id: each.name for each in coders.recordings()}
    if not recordings:
        return
    st.subheader("Agreement", anchor=False)
    st.caption("A is the coding in this app, and B the second. Measure before you settle anything.")
    if st.button(f"Measure the agreement in {counted(len(recordings), 'recording')}"):
        agreement.show_comparison(compare(map(coders.codings, recordings)), *_TITLES)
    st.subheader("Settle", anchor=False)
    _settle(coders, address.choice("Recording to settle", "settle", recordings))


def _upload(coders: Coders) -> None:
    uploads = st.file_uploader(
        "One coder's files: an edited table of words, ELAN files, TextGrids, or analyses as JSON",
        [*RETURNED_ENDINGS, ".json"],
        accept_multiple_files=True,
        key=f"coder-files-{st.session_state.get(_UPLOADS, 0)}",
    )
    if not uploads:
        return
    with st.container(horizontal=True):
        if st.button("Apply as corrections", help="Undo in Review takes them back."):
            _hand_in(coders, uploads, coders.apply, "{corrections} made in {recordings}.")
        if st.button("Keep as a second coding", help="This changes no recording."):
            _hand_in(
                coders, uploads, coders.keep_as_second, "A second coding of {recordings} was kept."
            )


def _hand_in(
    coders: Coders, uploads: Sequence[UploadedFile], use: Callable[[HandedIn], Outcome], done: str
) -> None:
    with reporting_errors():
        handed_in = _read(coders, uploads)
        outcome = use(handed_in)
        st.session_state[_UPLOADS] = st.session_state.get(_UPLOADS, 0) + 1
        corrections = counted(outcome.corrections, "correction")
        remember(
            done.format(corrections=corrections, recordings=counted(len(handed_in), "recording"))
        )
        if outcome.problems:
            more = len(outcome.problems) - _SHOWN_PROBLEMS
            listed = "; ".join(outcome.problems[:_SHOWN_PROBLEMS])
            remember(f"Not applied: {listed}{f'; and {more} more' * (more > 0)}.", problem=True)
    st.rerun()


def _read(coders: Coders, uploads: Sequence[UploadedFile]) -> HandedIn:
    """Read the uploads. Messages have their own names, and not their temporary copies' paths."""
    files = {
        file_name(Path(each.name).stem) + Path(each.name).suffix.lower(): each.getvalue()
        for each in uploads
    }
    if len(files) < len(uploads):
        raise InputError("two of the files have the same name; give one coder's at a time")
    with writing_to(workspace().folder), staged(workspace().folder, files) as aside:
        try:
            return coders.read([aside / name for name in files])
        except InputError as error:
            raise InputError(f"in {error.for_app.replace(f'{aside}/', '')}") from None


def _settle(coders: Coders, key: str) -> None:
    ours, disputes, kept = coders.disputes(key)
    with st.container(horizontal=True, vertical_alignment="center"):
        left = (
            f"{counted(len(disputes), 'disagreement')} to settle." if disputes else "All settled."
        )
        st.text(left + (f" A was kept in {kept}." if kept else ""))
        if kept:
            st.button(
                "Open them again", f"open-{key}", on_click=attempt, args=(coders.open_again, key)
            )
        if st.button("Open in Review", f"review-{key}"):
            go_to("review", id=key)
    for name, dispute in list(disputes.items())[:_SHOWN_DISPUTES]:
        _dispute(coders, key, name, dispute, ours)


def _dispute(coders: Coders, key: str, name: str, dispute: Dispute, ours: Analysis) -> None:
    with st.container(border=True, key=f"dispute-{key}-{name}"):
        text, buttons = st.columns([4, 1], vertical_alignment="center")
        with text:
            html(dispute_html(dispute, ours))
        # The keys name the dispute, so that no click can reach the one that moves up after it.
        with buttons, st.container(horizontal=True):
            for label, decide in (("Keep A", coders.keep_a), ("Use B", coders.use_b)):
                widget = f"{decide.__name__}-{key}-{name}"
                st.button(label, widget, on_click=attempt, args=(decide, key, name))
