"""The Add page: new recordings and transcripts, and the queue."""

import io
from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from clinic.core.visit import Visit
from clinic.files import SAMPLE_RECORDING
from clinic.inputs import VisitFiles, grouped
from clinic.readers.dispatch import ENDINGS
from clinic.readers.unread import why_unread
from clinic.ui import details, jobs
from clinic.ui.common import notice, remember, reporting_errors, showing_errors, speakers_input
from clinic.ui.server import workspace
from clinic.workspace.intake import add_upload
from clinic.workspace.recording import State

_RECENT, _WAITING = 6, 24  # Cards that are shown at first.


def page() -> None:
    form, queue = st.columns([2, 3], gap="large")
    with form:
        st.subheader("Add a conversation", anchor=False)
        _form()
    with queue:
        st.subheader("Recent", anchor=False)
        busy = bool(workspace().recordings(*jobs.BUSY))
        st.fragment(_queue, run_every=1 if busy else None)(busy)


def _form() -> None:
    # New keys empty the widgets, and let Streamlit free the uploads that it holds in memory.
    turn = st.session_state.setdefault("uploads", 0)
    uploads = st.file_uploader(
        "Recordings or transcripts",
        accept_multiple_files=True,
        key=f"files{turn}",
        help=(
            "A recording and a transcript of the same name go together. Known kinds: "
            f"{' '.join(sorted(ENDINGS))}"
        ),
    )
    live = st.session_state["pages"]["live"]
    st.page_link(live, label="Or record from the microphone", icon=":material/mic:")
    visit_key = f"visit{turn}"
    details.boxes(details.MAIN, visit_key, Visit(), " (optional)")
    with st.expander("More about the visit"):
        details.boxes(details.FURTHER, visit_key, Visit())
    speakers = speakers_input()
    files: list[tuple[str, io.BufferedIOBase]] = [(upload.name, upload) for upload in uploads]
    with st.container(horizontal=True):
        if st.button("Analyse", "analyse", type="primary", disabled=not files) and files:
            with reporting_errors():
                _add(files, details.entered(visit_key), speakers)
                st.session_state["uploads"] += 1
            st.rerun()
        if st.button("Try the synthetic sample"):
            with reporting_errors():
                _add([(SAMPLE_RECORDING.name, io.BytesIO(SAMPLE_RECORDING.read_bytes()))], Visit())
            st.rerun()
    # These stay until the next upload, since a passing message goes when the queue ends.
    with st.container():
        for refusal in st.session_state.get("refused-uploads", ()):
            notice(f"{refusal}.", problem=True)
    with st.container(key="uploading"):
        st.caption("Press Analyse once every file has arrived.")
    st.caption(
        "Everything stays on this computer. The first recording fetches the speech models, about "
        "1.3 GB."
    )


def _add(
    files: Sequence[tuple[str, io.BufferedIOBase]], visit: Visit, speakers: int | None = None
) -> None:
    # These are set apart first, or visit.doc would be taken for the recording of visit.docx.
    refusals = [why_unread(Path(Path(name).name)) for name, _ in files]
    st.session_state["refused-uploads"] = list(filter(None, refusals))
    files = [file for file, refusal in zip(files, refusals, strict=True) if not refusal]
    # Two uploads may have one name, so each repeat is given a folder of its own.
    names = [Path(name).name for name, _ in files]
    paths = [Path(str(names[:n].count(name)), name) for n, name in enumerate(names)]
    contents = dict(zip(paths, files, strict=True))
    for group in grouped(map(VisitFiles.single, paths)):
        own = [contents[path] for path in group.paths]
        if remark := add_upload(workspace(), group.name, own, visit, speakers).remark:
            remember(remark)


@showing_errors()
def _queue(was_busy: bool) -> None:
    recordings = workspace().recordings()
    if was_busy and not any(each.state in jobs.BUSY for each in recordings):
        st.rerun()
    if not recordings:
        st.info("Nothing here yet. Add a recording, or try the sample to see what you get.")
    finished = [each for each in reversed(recordings) if each.state == State.DONE]
    unfinished = sorted(
        (r for r in recordings if r.state != State.DONE), key=lambda r: r.state != State.RUNNING
    )
    more = st.session_state.get("more-jobs", 0)
    shown = [*unfinished[: _WAITING + more], *finished[: _RECENT + more]]
    for recording in shown:
        jobs.show(recording)
    if hidden := len(recordings) - len(shown):
        st.button(
            f"Show more ({hidden} left)",
            "show-more",
            on_click=st.session_state.update,
            args=({"more-jobs": more + _WAITING},),
        )
