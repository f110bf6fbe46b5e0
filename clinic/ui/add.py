"""The Add page: new recordings and transcripts, and the queue."""

import io
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

import streamlit as st

from clinic.batch.inputs import Job, group_jobs
from clinic.files import SAMPLE_RECORDING
from clinic.formats.readers import ENDINGS
from clinic.ui import jobs
from clinic.ui.common import remember, reporting_errors, speakers_input
from clinic.ui.server import workspace
from clinic.workspace.store import State

_RECENT = 6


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
    speakers = speakers_input()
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
    if was_busy and not any(each.state in jobs.BUSY for each in recordings):
        st.rerun()
    if not recordings:
        st.info("Nothing here yet. Add a recording, or try the sample to see what you get.")
    finished = [each for each in reversed(recordings) if each.state == State.DONE]
    unfinished = sorted(
        (r for r in recordings if r.state != State.DONE), key=lambda r: r.state != State.RUNNING
    )
    for recording in [*unfinished[: 4 * _RECENT], *finished[:_RECENT]]:
        jobs.show(recording)
    if len(unfinished) > 4 * _RECENT:
        st.caption(f"{len(unfinished) - 4 * _RECENT} more are waiting.")
