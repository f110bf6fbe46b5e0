"""The Add page: new recordings and transcripts, and the queue."""

import io
import json
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

import streamlit as st

from clinic.batch.inputs import Job, group_jobs
from clinic.files import SAMPLE_RECORDING
from clinic.formats.readers import ENDINGS
from clinic.options import MAX_SPEAKERS
from clinic.report.html import tag
from clinic.report.transcript import marked_text
from clinic.ui.common import go_to, html, remember, reporting_errors, sentence
from clinic.ui.server import workspace
from clinic.workspace.store import Recording, State

_RECENT = 6
_ACTIVE = (State.QUEUED, State.RUNNING)


def page() -> None:
    form, queue = st.columns([2, 3], gap="large")
    with form:
        st.subheader("Add a conversation", anchor=False)
        _form()
    with queue:
        st.subheader("Recent", anchor=False)
        busy = bool(workspace().recordings(*_ACTIVE))
        st.fragment(_queue, run_every=1 if busy else None)(busy)


def _form() -> None:
    # New keys empty the widgets, and let Streamlit free the uploads that it holds in memory.
    turn = st.session_state.setdefault("uploads", 0)
    upload_tab, record_tab = st.tabs(["Upload", "Record"])
    uploads = upload_tab.file_uploader(
        "Recordings or transcripts",
        accept_multiple_files=True,
        key=f"files{turn}",
        help=(
            "A recording and a transcript of the same name go together. Known kinds: "
            f"{' '.join(sorted(ENDINGS))}"
        ),
    )
    recorded = record_tab.audio_input("Record from the microphone", key=f"microphone{turn}")
    record_tab.caption("A recording is kept once you stop it and press Analyse.")
    left, right = st.columns(2)
    patient = left.text_input(
        "Patient code (optional)", key=f"patient{turn}", help="Links a person's visits."
    )
    visit = right.date_input("Visit date (optional)", None, date(1950, 1, 1), key=f"visit{turn}")
    speakers = st.selectbox(
        "People speaking",
        [None, *range(1, MAX_SPEAKERS + 1)],
        format_func=lambda n: str(n or "Work it out"),
    )
    files: list[tuple[str, io.BufferedIOBase]] = [(upload.name, upload) for upload in uploads]
    if recorded:
        files.append((f"Recorded {datetime.now():%Y-%m-%d %H.%M}.wav", recorded))
    with st.container(horizontal=True):
        if st.button("Analyse", type="primary", disabled=not files):
            _add(files, patient=patient.strip(), visit=str(visit or ""), speakers=speakers)
        if st.button("Try the synthetic sample"):
            _add([(SAMPLE_RECORDING.name, io.BytesIO(SAMPLE_RECORDING.read_bytes()))])
    st.caption(
        "Everything stays on this computer. The first recording fetches the speech models, about "
        "1.3 GB."
    )


def _add(files: Sequence[tuple[str, io.BufferedIOBase]], **details: Any) -> None:
    # Two uploads may have one name, so each repeat is given a folder of its own.
    names = [Path(name).name for name, _ in files]
    paths = [Path(str(names[:n].count(name)), name) for n, name in enumerate(names)]
    contents = dict(zip(paths, files, strict=True))
    with reporting_errors():
        for job in group_jobs(Job(path.stem, (path,), "", found=False) for path in paths):
            added = workspace().add_files(
                job.stem, [contents[path] for path in job.files], **details
            )
            if not added.is_new and (known := workspace().recording(added.id)):
                changes = {"state": State.QUEUED, "speakers": details.get("speakers")}
                if not workspace().update(known.id, State.FAILED, State.CANCELLED, **changes):
                    remember(
                        f"{job.stem} is already here as {known.name}, so it was not added again."
                    )
        st.session_state["uploads"] += 1
    st.rerun()


def _queue(was_busy: bool) -> None:
    recordings = workspace().recordings()
    if was_busy and not any(each.state in _ACTIVE for each in recordings):
        st.rerun()
    if not recordings:
        st.info("Nothing here yet. Add a recording, or try the sample to see what you get.")
    finished = [each for each in reversed(recordings) if each.state == State.DONE]
    unfinished = sorted(
        (r for r in recordings if r.state != State.DONE), key=lambda r: r.state != State.RUNNING
    )
    for recording in [*unfinished[: 4 * _RECENT], *finished[:_RECENT]]:
        with st.container(border=True, key=f"job-{recording.id}"):
            _entry(recording)
    if len(unfinished) > 4 * _RECENT:
        st.caption(f"{len(unfinished) - 4 * _RECENT} more are waiting.")


def _entry(recording: Recording) -> None:
    status = {
        "queued": "Waiting",
        "running": recording.stage,
        "done": "Ready",
        "cancelled": "Cancelled",
        "failed": f"Not analysed. {sentence(recording.error)}",
    }[recording.state]
    if recording.state == State.RUNNING and (left := recording.seconds_left):
        status += f", about {left / 60:.0f} min left" if left > 90 else f", about {left:.0f} s left"
    with st.container(horizontal=True, vertical_alignment="center"):
        html(tag("strong", recording.name) + tag("div", status, classes="quiet"))
        if recording.state == State.DONE:
            if st.button("Open", key=f"open-{recording.id}", type="primary"):
                go_to("review", id=recording.id)
        elif recording.state in _ACTIVE:
            if st.button("Cancel", key=f"cancel-{recording.id}"):
                workspace().update(recording.id, *_ACTIVE, state=State.CANCELLED, preview="[]")
                st.rerun()
        else:
            if st.button("Try again", key=f"retry-{recording.id}"):
                workspace().update(recording.id, State.FAILED, State.CANCELLED, state=State.QUEUED)
                st.rerun()
            # With an earlier result and its corrections, deleting is left to the Review page.
            if not recording.revision and st.button("Delete", key=f"delete-{recording.id}"):
                workspace().delete(recording.id)
                st.rerun()
    if recording.state == State.RUNNING:
        st.progress(recording.done)
        if preview := json.loads(recording.preview):
            html(
                tag("p", "The latest words, before the speakers are told apart:", classes="quiet")
                + marked_text(preview)
            )
