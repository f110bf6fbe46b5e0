"""The Bin page: whatever was deleted, to restore or to erase."""

from collections.abc import Callable, Sequence
from datetime import datetime

import streamlit as st

from clinic.core.plurals import counted
from clinic.report.html import parts
from clinic.ui import player
from clinic.ui.common import attempt, empty, html, remember, reporting_errors
from clinic.ui.server import workspace
from clinic.workspace.batteries import Batteries
from clinic.workspace.bin import Bin
from clinic.workspace.models import Models
from clinic.workspace.references import References

_Restore = Callable[[str], str | None]
"""Restores the item with this key. It returns the item's name, where that may have changed."""


def page() -> None:
    recordings = sorted(Bin(workspace()).recordings(), key=lambda each: -(each.deleted or 0))
    models = Models(workspace()).all(in_bin=True)
    groups = References(workspace()).all(in_bin=True)
    batteries = Batteries(workspace()).all(in_bin=True)
    st.subheader("Bin", anchor=False)
    if not (recordings or models or groups or batteries):
        empty("The bin is empty. What you delete waits here until you empty it.")
        return
    seen = [each.id for each in recordings], list(models), list(groups), list(batteries)
    # The key names what is listed, so that a click can never erase what came into the bin later.
    key = f"empty-{hash(repr(seen))}"
    with st.popover("Empty the bin", key=key):
        items = counted(sum(map(len, seen)), "item")
        st.write(f"{items} will be removed from this computer. That can't be undone.")
        st.button(
            "Delete for good",
            f"confirm-{key}",
            type="primary",
            on_click=attempt,
            args=(_erase, *seen),
        )
    for recording in recordings:
        # Several may have one name, and then these tell them apart.
        when = f"deleted {datetime.fromtimestamp(recording.deleted or 0):%Y-%m-%d %H:%M}"
        detail = ", ".join(filter(None, ["Recording", str(recording.details), when]))
        _show_item(recording.id, recording.name, detail, Bin(workspace()).restore)
    for model_key, model in models.items():
        _show_item(model_key, model.name, "Model", Models(workspace()).restore)
    for group_key, group in groups.items():
        detail = f"Reference group, made on {group.made}" if group.made else "Reference group"
        _show_item(group_key, group.name, detail, References(workspace()).restore)
    for battery_key, battery in batteries.items():
        _show_item(battery_key, battery.name, "Battery", Batteries(workspace()).restore)


def _show_item(key: str, name: str, detail: str, restore: _Restore) -> None:
    with st.container(border=True, key=f"card-{key}", horizontal=True, vertical_alignment="center"):
        html(parts.caption(name, detail))
        st.button("Restore", f"restore-{key}", on_click=_restore, args=(restore, key, name))


def _restore(restore: _Restore, key: str, name: str) -> None:
    with reporting_errors():
        new_name = restore(key) or name
        if new_name == name:
            remember(f"{name} is back.")
        else:
            remember(f"{name} is back as {new_name}, since another recording has its name now.")


def _erase(
    recordings: Sequence[str],
    models: Sequence[str],
    groups: Sequence[str],
    batteries: Sequence[str],
) -> None:
    Bin(workspace()).erase(recordings)
    Models(workspace()).erase(models)
    References(workspace()).erase(groups)
    Batteries(workspace()).erase(batteries)
    player.forget()
