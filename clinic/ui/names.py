"""Review's Names tab: what sharing would replace in a visit, to add to or take from."""

from collections import defaultdict
from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.plurals import counted
from clinic.core.sharing import Identifier
from clinic.pipeline.corrections.editor import Editor
from clinic.report.html import parts
from clinic.sharing.finding.search import Mention, phrase_of
from clinic.sharing.identifiers import (
    Identifiers,
    find_identifiers,
    known_names,
    why_no_words,
)
from clinic.sharing.wording import name_stand_ins, replace_identifiers
from clinic.ui import editing
from clinic.ui.common import html, reporting_errors, show_refusal, showing_errors
from clinic.workspace.recording import Recording

_PURPOSE = "When this visit is shared, these words are replaced. Nothing changes in your own copy."
_CONTEXT_WORDS = 4
# In the session: the visit to search. That waits to be asked for, since it takes seconds.
_IS_WANTED = "names-wanted"


def show(recording: Recording, analysis: Analysis) -> None:
    if analysis.version.shared:
        html(parts.paragraph("This is a shared copy, whose names have been replaced already."))
        return
    if reason := why_no_words(analysis):
        html(parts.paragraph(f"{reason}, so no word of this visit is shared."))
        return
    html(parts.paragraph(_PURPOSE))
    if st.session_state.get(_IS_WANTED) != recording.id:
        wanted = {_IS_WANTED: recording.id}
        st.button("Find the names", on_click=st.session_state.update, args=(wanted,))
        return
    with showing_errors():
        with st.spinner("Finding the names. The first time, this downloads a model."):
            found = find_identifiers(analysis)
        _show_form(recording, analysis, found)
        _show_found(recording, analysis, found)
        _show_kept(recording, analysis)
        with st.expander("Read the words as they would be shared"):
            html(_shared_words_html(analysis, found))


def _show_form(recording: Recording, analysis: Analysis, found: Identifiers) -> None:
    key, language = f"add-name-{recording.id}", analysis.version.speech.language

    def add(editor: Editor) -> Analysis:
        phrase = phrase_of(language.tokens(st.session_state[f"{key}-text"]), language)
        if phrase and f" {phrase} " not in f" {phrase_of(found.texts, language)} ":
            raise InputError("those words are not in this visit. Spell them as the transcript does")
        return editor.mark_name(phrase, Identifier(st.session_state[f"{key}-kind"]))

    def save() -> None:
        with reporting_errors(key):
            editing.apply(recording.id, recording.revision, add)
            st.session_state[f"{key}-text"] = ""

    with st.form(key, border=False):
        text, kind, button = st.columns([5, 3, 2], vertical_alignment="bottom", gap="xsmall")
        text.text_input("Words that were missed", key=f"{key}-text")
        kind.selectbox("They are", list(Identifier), format_func=str.title, key=f"{key}-kind")
        button.form_submit_button("Add", on_click=save)
        show_refusal(key)


def _show_found(recording: Recording, analysis: Analysis, found: Identifiers) -> None:
    stand_ins = name_stand_ins(found.mentions)
    by_phrase = defaultdict(list)
    for mention in found.mentions:
        if not analysis.left_out.issuperset(mention.places):
            by_phrase[mention.phrase].append(mention)
    if not by_phrase:
        html(parts.paragraph("Nothing was found."))
    for phrase, mentions in by_phrase.items():
        said = " ".join(found.texts[place] for place in mentions[0].places).strip(".,?!")
        times = f", {counted(len(mentions), 'time')}" if len(mentions) > 1 else ""
        title = parts.caption(
            f"{said} → {stand_ins[phrase]}{times}", _quote(found.texts, mentions[0])
        )
        _show_row(recording, title, phrase, "Keep", None)


def _show_kept(recording: Recording, analysis: Analysis) -> None:
    for phrase, kind in analysis.version.name_verdicts.items():
        if kind is None:
            title = parts.caption(phrase, "You chose to keep this, so it is shared as it is.")
            _show_row(recording, title, phrase, "Replace", Identifier.NAME)


def _show_row(
    recording: Recording, title: Markup, phrase: str, action: str, kind: Identifier | None
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        html(title)
        st.button(
            action,
            f"{action}-{recording.id}-{recording.revision}-{phrase}",
            on_click=editing.correct,
            args=(recording.id, recording.revision, lambda editor: editor.mark_name(phrase, kind)),
        )


def _quote(texts: Sequence[str], mention: Mention) -> str:
    first, last = mention.places[0], mention.places[-1]
    return f"… {' '.join(texts[max(first - _CONTEXT_WORDS, 0) : last + _CONTEXT_WORDS + 1])} …"


def _shared_words_html(analysis: Analysis, found: Identifiers) -> Markup:
    wording = replace_identifiers(analysis, found, known_names(analysis))
    paragraphs = []
    for _, positions in analysis.version.speech.turns():
        words = (
            Markup("<mark>{}</mark>").format(wording.texts[position])
            if position in wording.replaced
            else wording.texts[position]
            for position in positions
        )
        paragraphs.append(parts.paragraph(Markup(" ").join(words)))
    if wording.comment:
        paragraphs.append(parts.paragraph(f"Comment: {wording.comment}"))
    return Markup().join(paragraphs)
