"""The offers to make one visit of a day's parts, or of a recording and its transcript."""

from collections.abc import Sequence
from typing import Literal

import streamlit as st

from clinic.report.html import parts
from clinic.report.wording import listed
from clinic.ui.common import attempt, html, show_refusal
from clinic.ui.server import workspace
from clinic.workspace import joining
from clinic.workspace.recording import Recording

_SHOWN_OFFERS = 3
_UNDO = "Undo in Review separates them again."
_JOINED = f"They become one visit. {_UNDO}"
_APART = (
    "They stay two visits. To join them after all, give them the same patient code and date, and "
    "open the Patient page."
)


def offer_transcripts() -> None:
    """Ask whether the latest transcripts that came apart from a recording are of that visit."""
    # Always one element, so that what follows keeps its place and its state.
    with st.container():
        for offer in joining.find_transcript_offers(workspace())[-_SHOWN_OFFERS:]:
            _offer_transcript(offer)


def _offer_transcript(offer: joining.TranscriptOffer) -> None:
    key = f"transcript-{offer.sound.id}-{offer.transcript.id}"
    question = f"Is {offer.transcript.path} the transcript of the recording {offer.sound.title}?"
    detail = f"If so, they become one visit, with the typed words timed to the sound. {_UNDO}"
    with st.container(border=True, key=f"offer-{key}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            html(parts.caption(question, detail))
            st.button(
                "Yes, join them",
                f"join-{key}",
                type="primary",
                on_click=attempt,
                args=(joining.join, workspace(), offer.keys),
                kwargs={"done": _JOINED, "form": key},
            )
            arguments = joining.keep_apart, workspace(), offer.keys
            st.button(
                "No", f"apart-{key}", on_click=attempt, args=arguments, kwargs={"done": _APART}
            )
        show_refusal(key)


def offer_day(day: Sequence[Recording]) -> None:
    """Offer to join these recordings, which have one patient code and one date."""
    keys = sorted(each.id for each in day)
    offers = joining.find_transcript_offers(workspace())
    if offer := next((each for each in offers if sorted(each.keys) == keys), None):
        _offer_transcript(offer)
    elif keys in joining.kept_apart(workspace()):
        _ask_for_order(day, f"Join the recordings of {day[0].details.date}", "tertiary")
    else:
        _offer_parts(day)


def _offer_parts(day: Sequence[Recording]) -> None:
    keys = [each.id for each in day]
    names = listed(f'"{each.name}"' for each in joining.in_likely_order(day))
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        detail = f"They have the same date, {day[0].details.date}."
        html(parts.caption(f"Do {names} belong to one visit?", detail))
        _ask_for_order(day, "Join them", "secondary")
        arguments = joining.keep_apart, workspace(), keys
        st.button("No", f"apart-{'-'.join(keys)}", on_click=attempt, args=arguments)


def _ask_for_order(
    day: Sequence[Recording], label: str, look: Literal["secondary", "tertiary"]
) -> None:
    """Show a button that asks which of the recordings to join, and in which order."""
    names = {each.id: each.name for each in joining.in_likely_order(day)}
    key = f"parts-{'-'.join(names)}"

    def join() -> None:
        attempt(joining.join, workspace(), st.session_state[key], done=_JOINED, form=key)

    with st.popover(label, type=look, key=f"offer-{key}"):
        st.multiselect("Parts, in their order", names, names, names.__getitem__, key=key)
        html(parts.remark(f"They are analysed again, with your corrections. {_UNDO}"))
        st.button("Join into one visit", f"join-{key}", type="primary", on_click=join)
        show_refusal(key)
