"""The Share page: results without names, as an archive that can leave the clinic."""

import threading
from dataclasses import dataclass, field

import streamlit as st

from clinic.exports.formats import EXPORTS
from clinic.report.html import parts
from clinic.sharing.report import VOICE_WARNING, ShareReport
from clinic.sharing.run import Choices
from clinic.ui.common import html, nothing_yet, showing_errors
from clinic.ui.server import workspace
from clinic.workspace.recording import Recording
from clinic.workspace.sharing import ShareJob

_INTRODUCTION = (
    "This makes a copy of the results that can leave the clinic. Names, places, addresses and "
    "numbers are replaced, codes get pseudonyms, and dates are shifted. Tags, times, measures and "
    "scores stay as they are. The Names tab in Review shows what is replaced in each visit."
)
_KEY_ADVICE = "The key says who each pseudonym is. Keep it in the clinic, and never send it along."
_FORMATS = ("chat", "textgrid", "elan", "vtt", "xlsx", "fluent", "letter")
_OUTDATED = "The visits or the choices have changed since the last share, so prepare it again."


@dataclass
class _Latest:
    """The latest share. Every tab sees the same one, also after a reload."""

    job: ShareJob | None = None
    picked: list[str] = field(default_factory=list)
    """The ids of the visits that were picked for it. None at all stands for every visit."""
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_busy(self) -> bool:
        return self.job is not None and not self.job.outcome.done()


_latest = _Latest()


def page() -> None:
    recordings = {each.id: each for each in workspace().recordings() if each.revision}
    if not recordings:
        nothing_yet("There is nothing to share yet.")
        return
    job, is_busy = _latest.job, _latest.is_busy
    if job:
        _restore_form([key for key in _latest.picked if key in recordings], job.choices)
    form, outcome = st.columns(2, gap="large")
    with form:
        st.subheader("Share without names", anchor=False)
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
        if st.button("Prepare the shared results", type="primary", disabled=is_busy):
            _start(picked, chosen, choices)
    if job is None or job.outcome.cancelled():
        return
    with outcome, showing_errors():
        if is_busy:
            _wait(job)
        elif (job.recordings, job.choices) != (chosen, choices):
            # A recording's row changes with each correction.
            html(parts.paragraph(_OUTDATED))
        else:
            _show_outcome(*job.outcome.result())


def _restore_form(picked: list[str], choices: Choices) -> None:
    """Fill an empty form as it was for the latest share, since leaving the page clears it."""
    values = {
        "share-visits": picked,
        "share-names": "\n".join(choices.names),
        "share-formats": list(choices.formats),
        "share-columns": list(choices.keep_columns),
        "share-examiners": choices.code_examiners,
        "share-sound": choices.sound,
    }
    for key, value in values.items():
        st.session_state.setdefault(key, value)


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
    examiners = st.checkbox(
        "Give examiners pseudonyms, in place of leaving them out", key="share-examiners"
    )
    sound = st.checkbox("Include the sound", key="share-sound")
    if sound:
        html(parts.box(VOICE_WARNING, "elevated"))
    return Choices(sound, formats, names.strip().splitlines(), kept, examiners)


def _start(picked: list[str], chosen: list[Recording], choices: Choices) -> None:
    with _latest.lock:
        if not _latest.is_busy:  # Or a double click, or a second tab, would begin another.
            _latest.job, _latest.picked = ShareJob(workspace(), chosen, choices), picked
    st.rerun()


@st.fragment(run_every=1)
def _wait(job: ShareJob) -> None:
    if job.outcome.done():
        st.rerun()
    st.progress(job.done, job.stage)
    st.caption("You can use other pages meanwhile. The archive will be waiting here.")
    if st.button("Cancel"):
        job.outcome.cancel()
        st.rerun()


def _show_outcome(archive: bytes, report: ShareReport) -> None:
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
