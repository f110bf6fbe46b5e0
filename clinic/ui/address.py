"""Choices that are kept in the page's address, so that Back and a reload bring them back.

The address is what counts: a widget is set from it on each run, and writes to it when changed.
"""

import secrets
from collections.abc import Mapping, Sequence
from typing import Final

import streamlit as st

EXACT_SEARCH: Final = "contains"
"""Streamlit's usual search is fuzzy, so that "P-003" would also offer "P-008, 2025-03-14"."""
_NONE = "-"  # An address can't hold an empty list.
# A typed name or code must not enter a browser's history, so the address has a token for it.
_texts: dict[str, str] = {}


def choice(label: str, name: str, options: Mapping[str, str], default: str = "") -> str:
    """Show a select box, and return the chosen key of `options`, whose values are the labels."""
    candidates = (st.query_params.get(name), default, *options)
    st.session_state[_key(name)] = next(each for each in candidates if each in options)
    chosen: str = st.selectbox(
        label,
        options,
        format_func=options.__getitem__,
        key=_key(name),
        on_change=_keep,
        args=[name],
        filter_mode=EXACT_SEARCH,
    )
    return chosen


def choices(
    label: str, name: str, options: Mapping[str, str], default: Sequence[str], hint: str = ""
) -> list[str]:
    """Show a multiple choice, and return the chosen keys. `hint` shows while there are none."""
    wanted = st.query_params.get_all(name) or default
    st.session_state[_key(name)] = [each for each in wanted if each in options]
    return st.multiselect(
        label,
        options,
        format_func=options.__getitem__,
        placeholder=hint or None,
        key=_key(name),
        on_change=_keep,
        args=[name],
    )


def text(label: str, name: str, hint: str) -> str:
    """Show a text box, and return what was typed. That is forgotten when the app is stopped."""

    def keep() -> None:
        token = st.query_params[name] = secrets.token_hex(4)
        _texts[token] = st.session_state[_key(name)]

    wanted = _texts.get(st.query_params.get(name, ""), "")
    if st.session_state.get(_key(name), "") != wanted:
        st.session_state[_key(name)] = wanted
    return st.text_input(label, key=_key(name), placeholder=hint, on_change=keep)


def _key(name: str) -> str:
    return f"address-{name}"


def _keep(name: str) -> None:
    st.query_params[name] = st.session_state[_key(name)] or _NONE
