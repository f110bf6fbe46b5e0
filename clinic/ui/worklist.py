"""The first page: the queue, the visits that still need a clinician, and the upload beside them."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

import streamlit as st

from clinic.core.plurals import counted
from clinic.report.html import parts
from clinic.ui import add, jobs, joining
from clinic.ui.common import empty, html, reporting_errors, showing_errors
from clinic.ui.server import workspace
from clinic.workspace.recording import State
from clinic.workspace.worklist import ListedVisit, Worklist


class _Section(StrEnum):
    QUEUE = "In the queue"
    TO_DO = "To do"
    DONE = "Done"


_CARDS_AT_FIRST = {_Section.QUEUE: 3, _Section.TO_DO: 6, _Section.DONE: 3}
_MORE_CARDS = 24  # For each press of Show more.
_LAYOUT, _JUST_CLOSED, _SEARCH = "worklist-layout", "worklist-just-closed", "worklist-search"
_SEARCH_PIXELS = 260


def page() -> None:
    visits = add.chosen_visits()
    # Several visits have a table for their details, which needs the room.
    listed, form = st.columns([2, 5] if len(visits) > 1 else [8, 5], gap="large")
    with listed:
        joining.offer_transcripts()
        busy = bool(workspace().recordings(*jobs.BUSY))
        st.fragment(_show_visits, run_every=1 if busy else None)(busy)
    with form, st.container(key="adding"):
        add.show(visits)


@showing_errors()
def _show_visits(was_busy: bool) -> None:
    visits = {each.recording.id: each for each in Worklist(workspace()).visits()}
    if was_busy and not any(each.recording.state in jobs.BUSY for each in visits.values()):
        st.rerun()
    for section, keys in _lay_out(_find(visits.values(), _sought_text())).items():
        # Always one element, so that the next section keeps its place.
        with st.container(gap="xsmall", key=f"section-{section.name}"):
            listed = [visits[key] for key in keys if key in visits]
            if listed or section is _Section.TO_DO:
                _show_section(section, listed, len(visits))


def _sought_text() -> str:
    return str(st.session_state.get(_SEARCH, "")).strip().casefold()


def _find(visits: Iterable[ListedVisit], text: str) -> list[ListedVisit]:
    """Keep the visits with this text in their title, and the queue, so that an upload is seen."""
    return [
        each
        for each in visits
        if text in each.recording.title.casefold() or _section_of(each) is _Section.QUEUE
    ]


def _section_of(visit: ListedVisit) -> _Section:
    if visit.recording.state != State.DONE or visit.recording.stopped:
        return _Section.QUEUE
    return _Section.TO_DO if visit.is_open else _Section.DONE


def _lay_out(visits: Sequence[ListedVisit]) -> dict[_Section, list[str]]:
    """Return the ids in each section. No card moves while a Details form is open.

    Streamlit would draw a card that moved anew, and so lose what is being typed in its form.
    """
    layout: dict[_Section, list[str]] = st.session_state.get(_LAYOUT, {})
    shown = (key for section, keys in layout.items() for key in keys[: _count_shown(section)])
    if any(map(jobs.is_details_open, shown)):
        return layout
    layout = {section: [] for section in _Section}
    for visit in visits:
        layout[_section_of(visit)].append(visit.recording.id)
    # The queue is in the order of its work, with the running job first.
    running = {each.recording.id for each in visits if each.recording.state == State.RUNNING}
    layout[_Section.QUEUE].reverse()
    layout[_Section.QUEUE].sort(key=lambda key: key not in running)
    st.session_state[_LAYOUT] = layout
    return layout


def _count_shown(section: _Section) -> int:
    return int(st.session_state.get(f"shown-{section.name}", _CARDS_AT_FIRST[section]))


def _show_section(section: _Section, visits: Sequence[ListedVisit], in_workspace: int) -> None:
    """Draw a section with its `visits`. `in_workspace` counts those of all sections, unfiltered."""
    with st.container(horizontal=True, vertical_alignment="center"):
        html(parts.heading(section, counted(len(visits), "visit") if visits else ""))
        may_be_hidden = in_workspace > min(_CARDS_AT_FIRST.values())
        if section is _Section.TO_DO and (may_be_hidden or _sought_text()):
            st.text_input(
                "Find a visit",
                key=_SEARCH,
                type="search",
                placeholder="Find a name, code or date",
                label_visibility="collapsed",
                live=True,
                width=_SEARCH_PIXELS,
            )
    if not in_workspace:
        empty("Nothing here yet. Add a recording, or try the sample.")
    elif not visits and _sought_text():
        empty("No visit that is still to do has that name, code or date.")
    elif not visits:
        empty("No visit is waiting for you.")
    shown = _count_shown(section)
    for visit in visits[:shown]:
        jobs.show(visit.recording, visit.progress)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        if len(visits) > shown:
            st.button(
                f"Show more ({len(visits) - shown:,} left)",
                f"show-more-{section.name}",
                type="tertiary",
                on_click=st.session_state.update,
                args=({f"shown-{section.name}": shown + _MORE_CARDS},),
            )
        if section is _Section.TO_DO:
            _offer_to_close_all(visits)


def _offer_to_close_all(visits: Sequence[ListedVisit]) -> None:
    """Let the user clear a long list, such as a study's imported visits, and take that back."""
    if closed := st.session_state.get(_JUST_CLOSED):
        label = f"Put {counted(len(closed), 'visit')} back on the list"
        st.button(label, "reopen-all", type="tertiary", on_click=_reopen, args=(closed,))
    if len(visits) > _CARDS_AT_FIRST[_Section.TO_DO]:
        seen = {each.recording.id: each.progress.results for each in visits if each.progress}
        with st.popover("Mark all as done", type="tertiary", key="ask-close-all"):
            html(parts.paragraph("Their tests stay unconfirmed, and their questions open."))
            # The key changes with the list, so a visit that has just arrived is not among them.
            key = f"close-all-{hash(frozenset(seen.items()))}"
            st.button(
                f"Mark {counted(len(seen), 'visit')} as done", key, on_click=_close, args=(seen,)
            )


def _close(seen: dict[str, str]) -> None:
    with reporting_errors():
        st.session_state[_JUST_CLOSED] = Worklist(workspace()).close(seen)


def _reopen(keys: Sequence[str]) -> None:
    with reporting_errors():
        Worklist(workspace()).reopen(*keys)
        st.session_state.pop(_JUST_CLOSED, None)
