"""The form beside the worklist, which adds recordings and transcripts."""

import io
import secrets
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from clinic.core.battery import Battery
from clinic.core.errors import ClinicError, InputError
from clinic.core.plurals import counted
from clinic.formats.dispatch import ENDINGS
from clinic.formats.unread import why_unread
from clinic.report.html import parts
from clinic.system.files import SAMPLE_RECORDING
from clinic.ui import batteries, language, recognition, upload_details
from clinic.ui.common import html, refusal, remember, reporting_errors, show_refusal
from clinic.ui.server import workspace
from clinic.ui.upload_details import NewVisit, TypedDetails
from clinic.workspace.intake import add_upload, grouped_uploads

_DRAFTS, _REFUSALS, _GROUPS = "upload-drafts", "refused-uploads", "upload-groups"


def chosen_visits() -> list[NewVisit]:
    """Return the visits that the files in the upload box make up."""
    if _DRAFTS not in st.session_state:
        _start_new_upload()
    uploads = st.session_state.get(st.session_state[_DRAFTS].key) or []
    usable = [upload for upload in uploads if not _why_refused(upload)]
    return _group_into_visits(usable, join=bool(st.session_state.get(_join_key(usable))))


def _start_new_upload() -> None:
    # New keys empty the widgets, and let Streamlit free the uploads that it holds in memory.
    st.session_state[_DRAFTS] = TypedDetails(f"upload-{secrets.token_hex(4)}")


def _why_refused(upload: UploadedFile) -> str:
    """Return the reason for which a file can't be part of any visit, or "" if it can."""
    name = Path(upload.name).name
    if not upload.size:
        return f"{name}: the file is empty; copy or export it again"
    return why_unread(Path(name))


def _join_key(uploads: Sequence[UploadedFile]) -> str:
    """Name the box that joins these very files. Other files get a new, empty one."""
    return "join-" + "-".join(sorted(upload.file_id for upload in uploads))


def _group_into_visits(uploads: Sequence[UploadedFile], *, join: bool) -> list[NewVisit]:
    """Group the files into visits. That is done once for each set of files, since it reads them."""
    wanted = [upload.file_id for upload in uploads], join
    grouped_for, groups = st.session_state.get(_GROUPS, (None, []))
    if grouped_for != wanted:
        files = [(upload.name, upload) for upload in uploads]
        groups = grouped_uploads(workspace(), files, join=join)
        groups.sort(key=lambda group: min(group[1]))  # In the order in which they were chosen.
        st.session_state[_GROUPS] = wanted, groups
    return [NewVisit(name, [uploads[index] for index in indexes]) for name, indexes in groups]


def show(visits: Sequence[NewVisit]) -> None:
    drafts: TypedDetails = st.session_state[_DRAFTS]
    html(parts.heading("Add a visit"))
    uploads = st.file_uploader(
        "Recordings or transcripts",
        accept_multiple_files=True,
        key=drafts.key,
        help=(
            "A recording and a transcript of the same name go together. Known kinds: "
            f"{' '.join(sorted(ENDINGS))}"
        ),
    )
    live = st.session_state["pages"]["live"]
    st.page_link(live, label="Or record from the microphone", icon=":material/mic:")
    # Each is always one element, so that what follows keeps its place.
    with st.container():
        _offer_to_join(visits)
    with st.container():
        upload_details.show(drafts, visits)
    left, right = st.columns(2)
    with left:
        battery = batteries.choose_battery(f"battery-{drafts.key}")
    with right:
        spoken = language.choose(f"language-{drafts.key}", unstated="Work it out")
    refusals = list(filter(None, map(_why_refused, uploads)))
    with st.container(horizontal=True):
        if st.button("Analyse", "analyse", type="primary", disabled=not uploads) and uploads:
            with reporting_errors(drafts.key):
                st.session_state[_REFUSALS] = refusals + _queue_visits(
                    drafts, visits, battery, spoken
                )
                _start_new_upload()
            st.rerun()
        if st.button("Try the synthetic sample"):
            with reporting_errors():
                _add_sample()
            st.rerun()
    show_refusal(drafts.key)
    # These stay until the next upload.
    with st.container():
        for reason in refusals if uploads else st.session_state.get(_REFUSALS, ()):
            refusal(f"{reason}.")
    with st.container(key="uploading"):
        st.caption("Press Analyse once every file has arrived.")
    recognition.show()
    st.caption(
        "Everything stays on this computer. The first recording fetches the speech models, about "
        "2.8 GB."
    )


def _offer_to_join(visits: Sequence[NewVisit]) -> None:
    """Let the user say that the files are one visit, or say that they are taken for one."""
    files = [file for visit in visits for file in visit.files]
    key = _join_key(files)
    if len(visits) > 1 or st.session_state.get(key):
        st.checkbox(
            "These files are one visit",
            key=key,
            help=(
                "For a recording in several parts, or with a file for each speaker. Parts need "
                "the same name with a number, such as visit 1 and visit 2."
            ),
        )
    elif len(files) > 1:
        st.caption(
            f"These {counted(len(files), 'file')} belong together, and are analysed as one visit."
        )


def _queue_visits(
    drafts: TypedDetails, visits: Sequence[NewVisit], battery: Battery | None, spoken: str | None
) -> list[str]:
    """Queue each visit with its own details, and return the reasons for which any was refused.

    If all were, raise `InputError`, so that the form keeps the files and what was typed.
    """
    refusals, remarks = [], []
    stated = upload_details.read_details(drafts, visits)
    # Streamlit can interrupt a run at any call to it, so this loop makes none.
    for visit, (details, speakers) in zip(visits, stated, strict=True):
        files = [(file.name, file) for file in visit.files]
        try:
            added = add_upload(workspace(), visit.name, files, details, speakers, battery, spoken)
            remarks.append(added.remark)
        except ClinicError as error:
            reason = error.for_app
            refusals.append(reason if visit.title in reason else f"{visit.title}: {reason}")
    if refusals and len(refusals) == len(visits):
        raise InputError(f"nothing was added. {'. '.join(refusals)}")
    for remark in filter(None, remarks):
        remember(remark, lasting=True)
    return refusals


def _add_sample() -> None:
    files = [(SAMPLE_RECORDING.name, io.BytesIO(SAMPLE_RECORDING.read_bytes()))]
    if remark := add_upload(workspace(), SAMPLE_RECORDING.stem, files).remark:
        remember(remark, lasting=True)
