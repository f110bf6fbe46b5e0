"""The Batteries page, and the box in which other pages choose a battery."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import streamlit as st

from clinic.core.battery import Battery
from clinic.core.errors import ClinicError, InputError
from clinic.core.scores import test_label
from clinic.report.html import parts
from clinic.scoring.battery import load_battery, shipped_batteries, write_battery
from clinic.ui import battery_editor
from clinic.ui.battery_draft import BatteryDraft, new_key
from clinic.ui.battery_editor import DRAFT
from clinic.ui.common import (
    attempt,
    file_name,
    html,
    reporting_errors,
    show_refusal,
)
from clinic.ui.server import workspace
from clinic.workspace.batteries import Batteries

_UPLOADER = "battery-uploader"
_NO_BATTERY = "none"
_MAX_UPLOAD_MB = 1


def page() -> None:
    if draft := st.session_state.get(DRAFT):
        battery_editor.show(draft)
        return
    own, shipped = st.columns([4, 5], gap="large")
    with own:
        st.subheader("Your batteries", anchor=False)
        st.caption("A battery is the tests that you give, in their order.")
        for key, battery in _list_own().items():
            _show_own(key, battery)
        st.button("New battery", type="primary", on_click=lambda: _open(BatteryDraft()))
        _show_upload()
    with shipped:
        st.subheader("Batteries that come with clinic", anchor=False)
        st.caption("Choose one as it is for an upload or on Live, or start your own from it.")
        for key, battery in _list_shipped().items():
            _show_shipped(key, battery)


def choose_battery(key: str) -> Battery | None:
    """Show a select box of all the batteries, and return the chosen one."""
    own, shipped = _list_own(), _list_shipped()
    labels = {_NO_BATTERY: "None"} | {name: battery.name for name, battery in own.items()}
    labels |= {name: f"{battery.name} (built in)" for name, battery in shipped.items()}
    chosen = st.selectbox(
        "Battery",
        labels,
        format_func=labels.__getitem__,
        key=key,
        persist_state="session",
        help="The tests that you give. Make your own on the Batteries page.",
    )
    return (own | shipped).get(chosen)


def _list_own() -> dict[str, Battery]:
    batteries = Batteries(workspace()).all()
    return dict(sorted(batteries.items(), key=lambda pair: pair[1].name.casefold()))


@cache
def _list_shipped() -> dict[str, Battery]:
    return {name: load_battery(name) for name in shipped_batteries()}


def _describe(battery: Battery) -> None:
    html(parts.caption(battery.name, " · ".join(map(test_label, battery.tests))))


def _show_own(key: str, battery: Battery) -> None:
    with st.container(border=True, key=f"battery-card-{key}"):
        _describe(battery)
        with st.container(horizontal=True):
            st.button("Edit", f"edit-{key}", on_click=_open_stored, args=(key, battery))
            st.button("Copy", f"copy-{key}", on_click=_open_copy, args=(battery,))
            name = f"{file_name(battery.name)}.toml"
            st.download_button(
                "Download", write_battery(battery), name, key=f"download-{key}", on_click="ignore"
            )
            st.button(
                "Delete",
                f"delete-{key}",
                on_click=attempt,
                args=(Batteries(workspace()).put_in_bin, key),
                kwargs={"done": f"{battery.name} was moved to the bin."},
            )


def _show_shipped(key: str, battery: Battery) -> None:
    with st.container(
        border=True,
        key=f"battery-card-{key}",
        horizontal=True,
        vertical_alignment="center",
        wrap=False,
    ):
        _describe(battery)
        st.button("Start from this", f"copy-{key}", on_click=_open_copy, args=(battery,))


def _show_upload() -> None:
    key = st.session_state.setdefault(_UPLOADER, new_key())
    upload = st.file_uploader("Or open a battery's file", key=key, max_upload_size=_MAX_UPLOAD_MB)
    show_refusal(_UPLOADER)
    if upload is None:
        return
    with reporting_errors(_UPLOADER):
        try:
            battery = Batteries(workspace()).read_upload(upload.getvalue(), Path(upload.name).stem)
        except ClinicError as error:
            raise InputError(f"the file can't be used: {error.for_app}") from error
        _open(BatteryDraft.copy_of(battery))
    del st.session_state[_UPLOADER]  # A new key empties the box, for the next or a mended file.
    st.rerun()


def _open(draft: BatteryDraft) -> None:
    st.session_state[DRAFT] = draft


def _open_copy(battery: Battery) -> None:
    _open(replace(BatteryDraft.copy_of(battery), name=f"{battery.name} (copy)"))


def _open_stored(key: str, seen: Battery) -> None:
    """Edit the latest form of a battery, which another tab may have saved since it was listed."""
    battery = Batteries(workspace()).all().get(key, seen)
    _open(replace(BatteryDraft.copy_of(battery), key=key, seen=battery))
