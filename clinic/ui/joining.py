"""The offers to make one visit of a day's parts, or of a recording and its transcript."""

from collections.abc import Sequence

import streamlit as st

from clinic.report.html import parts
from clinic.report.wording import listed
from clinic.ui.common import attempt, html, show_refusal
from clinic.ui.server import workspace
from clinic.workspace import joining
from clinic.workspace.recording import Recording

_SHOWN_OFFERS = 3
_UNDO = "Undo in Review separates them again."


def offer_transcripts(offers: Sequence[joining.TranscriptOffer] | None = None) -> None:
    """Ask whether transcripts that came apart from a recording are of that visit."""
    if offers is None:
        offers = joining.find_transcript_offers(workspace())
    # Always one element, so that what follows keeps its place and its state.
    with st.container():
        for offer in offers[-_SHOWN_OFFERS:]:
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
                kwargs={"done": f"They are being analysed as one visit. {_UNDO}", "form": key},
            )
            arguments = joining.keep_apart, workspace(), offer.keys
            st.button("No", f"apart-{key}", on_click=attempt, args=arguments)
        show_refusal(key)


def offer_parts(day: Sequence[Recording]) -> None:
    """Offer to join these recordings, which have one patient code and one date."""
    names = {each.id: each.name for each in joining.in_likely_order(day)}
    key = f"parts-{'-'.join(names)}"

    def join() -> None:
        done = f"The parts are being analysed as one visit. {_UNDO}"
        attempt(joining.join, workspace(), st.session_state[key], done=done, form=key)

    with st.container(border=True, key=f"offer-{key}"):
        title = f"{listed(names.values())} have the same date, {day[0].details.date}"
        detail = "If they are parts of one visit, join them. Your corrections are carried over."
        html(parts.caption(title, detail))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.multiselect("Parts, in their order", names, names, names.__getitem__, key=key)
            st.button("Join into one visit", f"join-{key}", on_click=join)
        show_refusal(key)
