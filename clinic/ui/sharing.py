"""The Share page: results without names, as an archive that can leave the clinic."""

import streamlit as st

from clinic.exports.formats import EXPORTS
from clinic.report.html import parts
from clinic.sharing.report import VOICE_WARNING
from clinic.sharing.run import Choices
from clinic.ui.common import html, in_view, nothing_yet
from clinic.ui.server import workspace
from clinic.workspace.recording import Recording
from clinic.workspace.sharing import share_recordings

_INTRODUCTION = (
    "This makes a copy of the results that can leave the clinic. Names, places, addresses and "
    "numbers are replaced, codes get pseudonyms, and dates are shifted. Tags, times, measures and "
    "scores stay as they are. The Names tab in Review shows what is replaced in each visit."
)
_KEY_ADVICE = "The key says who each pseudonym is. Keep it in the clinic, and never send it along."
_FORMATS = ("chat", "textgrid", "elan", "vtt", "xlsx", "fluent", "letter")
_PREPARED = "prepared-share"  # In the session: what it was made from, the archive and the report.


def page() -> None:
    recordings = {each.id: each for each in workspace().recordings() if each.revision}
    if not recordings:
        nothing_yet("There is nothing to share yet.")
        return
    form, outcome = st.columns(2, gap="large")
    with form:
        html(parts.paragraph(_INTRODUCTION))
        picked = st.multiselect(
            "Visits",
            recordings,
            format_func=lambda key: recordings[key].title,
            placeholder="All",
            key="share-visits",
        )
        chosen = [each for each in recordings.values() if each.id in picked or not picked]
        choices = _ask_choices(chosen)
        is_wanted = st.button("Prepare the shared results", type="primary")
    # A recording's row changes with each correction, so an archive from before is not offered.
    made_from = chosen, choices
    with outcome:
        if is_wanted:
            bar = in_view().progress(0.0, "Finding names")

            def advance(stage: str, done: float) -> None:
                bar.progress(done, stage)

            archive, report = share_recordings(workspace(), chosen, choices, advance)
            st.session_state[_PREPARED] = made_from, archive, report
            bar.empty()
        if _PREPARED in st.session_state and st.session_state[_PREPARED][0] != made_from:
            del st.session_state[_PREPARED]
        if _PREPARED in st.session_state:
            _show_outcome()


def _ask_choices(recordings: list[Recording]) -> Choices:
    names = st.text_area("More names to replace, one on each line", key="share-names")
    formats = st.multiselect(
        "Formats besides the tables and reports",
        _FORMATS,
        format_func=lambda name: EXPORTS[name].label,
        placeholder="None",
        key="share-formats",
    )
    columns = {name for each in recordings for name, _ in each.details.columns}
    kept = []
    if columns:
        kept = st.multiselect(
            "Columns that identify nobody, to share as they are",
            sorted(columns),
            placeholder="Only scores and plain words",
            key="share-columns",
        )
    examiners = st.checkbox("Give examiners pseudonyms, in place of leaving them out")
    sound = st.checkbox("Include the sound", key="share-sound")
    if sound:
        html(parts.box(VOICE_WARNING, "elevated"))
    return Choices(sound, formats, names.splitlines(), kept, examiners)


def _show_outcome() -> None:
    _, archive, report = st.session_state[_PREPARED]
    st.download_button(
        "Download the shared results (ZIP)",
        archive,
        "shared.zip",
        on_click="ignore",
        type="primary",
    )
    for remark in report.remarks():
        html(parts.paragraph(remark))
    with st.expander("The key"):
        html(parts.paragraph(_KEY_ADVICE))
        st.download_button(
            "Download the key (CSV)", report.key.read_bytes, "private_key.csv", on_click="ignore"
        )
