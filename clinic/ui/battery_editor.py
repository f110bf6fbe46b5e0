"""The form in which a battery is edited."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clinic.core.administrations import Test, TestKind
from clinic.core.errors import ClinicError, InputError
from clinic.core.scores import FLUENCY_KINDS, KIND_LABELS
from clinic.scoring.battery import KINDS_WITH_ITEMS, MAX_TESTS
from clinic.scoring.marking.categories import category_names
from clinic.scoring.marking.rules import DEFAULT_RULES, rule_sets
from clinic.scoring.norms import NO_NORMS, norms_offered, shipped_norms
from clinic.ui.battery_draft import BatteryDraft, DraftTest, new_key
from clinic.ui.common import notice, plain, refusal, remember, sentence
from clinic.ui.server import workspace
from clinic.workspace.batteries import Batteries, BatteryConflictError

DRAFT = "battery-draft"
"""The session's key of the draft that is open. It stays while the user looks at other pages."""
_CUE_HINTS = {
    TestKind.CATEGORY: "As in: animals",
    TestKind.LETTER: "One letter",
    TestKind.WORD_LIST: "trial 1, trial 2, delayed",
    TestKind.STORY: "immediate or delayed",
    TestKind.PICTURE: "As in: cookie theft",
}
_WITHOUT_ITEMS = {
    TestKind.WORD_LIST: "With no words here, clinic has to take them from what is read out.",
    TestKind.STORY: "With no units here, the score has to be typed in.",
    TestKind.PICTURE: "With no units here, only the Cookie Theft is scored.",
}


def show(draft: BatteryDraft) -> None:
    st.subheader("Edit the battery" if draft.seen else "New battery", anchor=False)
    st.text_input("Name of the battery", draft.name, width=420, **_bind(draft, "name"))
    results = draft.read_tests()
    numbers = {key: number for number, key in enumerate(results, 1)}
    for test in draft.tests:
        with st.container(border=True, key=f"battery-test-{test.key}"):
            if test.is_removed:
                _show_removed(test)
            else:
                _show_test(draft, test, numbers[test.key], results[test.key])
    st.button(
        "Add a test",
        "battery-add",
        disabled=len(results) >= MAX_TESTS,
        on_click=lambda: draft.tests.append(DraftTest()),
    )
    with st.bottom:  # Always in view, and so is the reason why a save was refused.
        _show_saving(draft)


def _bind(owner: BatteryDraft | DraftTest, name: str) -> dict[str, Any]:
    """Return the arguments with which a widget writes its value to one field of a draft."""
    key = f"battery-{owner.key}-{name}"
    return {"key": key, "on_change": lambda: setattr(owner, name, st.session_state[key])}


def _select(
    place: DeltaGenerator, label: str, test: DraftTest, name: str, options: Mapping[Any, str]
) -> None:
    """Show a select box. A choice that is not on offer stays, so that saving can refuse it."""
    chosen = getattr(test, name)
    labels = dict(options)
    labels.setdefault(chosen, chosen)
    binding = _bind(test, name)
    st.session_state[binding["key"]] = chosen  # Its label may have changed with the kind or cue.
    place.selectbox(label, list(labels), format_func=labels.__getitem__, **binding)


def _show_test(
    draft: BatteryDraft, test: DraftTest, number: int, result: Test | InputError
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Test {number}**", width="stretch")
        _small_button("Move up", test, lambda: draft.move(test, -1), disabled=number == 1)
        is_last = number == len(draft.kept_tests)
        _small_button("Move down", test, lambda: draft.move(test, 1), disabled=is_last)
        _small_button("Remove", test, lambda: setattr(test, "is_removed", True))
    kind, cue, name, seconds, rules, norms, change = st.columns([5, 5, 4, 3, 5, 6, 3.4])
    _select(kind, "Kind", test, "kind", KIND_LABELS)
    cue.text_input(
        "Cue",
        test.cue,
        placeholder=_CUE_HINTS.get(test.kind),
        help=_describe_categories() if test.kind is TestKind.CATEGORY else None,
        **_bind(test, "cue"),
    )
    name.text_input("Name", test.name, placeholder="Optional", **_bind(test, "name"))
    limit = "No limit"
    if test.kind in FLUENCY_KINDS:
        limit = f"{rule_sets()[test.rules or DEFAULT_RULES[test.kind]].seconds:g}"
        _select(rules, "Rules", test, "rules", _offer_rules(test.kind))
    seconds.text_input("Seconds", test.seconds, placeholder=limit, **_bind(test, "seconds"))
    checked = result if isinstance(result, Test) else Test(test.kind, test.cue.strip())
    _select(norms, "Norms", test, "norms", _offer_norms(draft, checked))
    change.text_input(
        "Reliable change",
        test.reliable_change,
        placeholder="None",
        **_bind(test, "reliable_change"),
    )
    if test.kind in KINDS_WITH_ITEMS:
        _show_items(test, result)
    if draft.refusal and isinstance(result, InputError):
        notice(sentence(str(result)), problem=True)


def _show_items(test: DraftTest, result: Test | InputError) -> None:
    is_list = test.kind is TestKind.WORD_LIST
    label = "Words, in the order read out" if is_list else "Units, one on each line"
    hint = "barrel, harbour | harbor, ice cream" if is_list else "a baker | makes bread\nfrom Sligo"
    st.text_area(label, test.items, placeholder=f"As in: {hint}", **_bind(test, "items"))
    if test.items.strip() or isinstance(result, InputError):
        st.caption("A | separates ways of saying the same thing.")
    elif result.items:
        st.caption(f"It uses the {len(result.items)} of the earlier test.")
    else:
        st.caption(_WITHOUT_ITEMS[test.kind])


def _show_removed(test: DraftTest) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        what = f"{KIND_LABELS[test.kind]} {test.cue}"
        st.markdown(f"Removed: {plain(what)}", width="stretch")
        _small_button("Put back", test, lambda: setattr(test, "is_removed", False))


def _small_button(
    label: str, test: DraftTest, action: Callable[[], None], *, disabled: bool = False
) -> None:
    key = f"battery-{test.key}-{label}"
    st.button(label, key, type="tertiary", on_click=action, disabled=disabled)


def _describe_categories() -> str:
    return f"Any category will do. Clinic knows the members of: {', '.join(category_names())}."


def _offer_rules(kind: TestKind) -> dict[str, str]:
    fitting = {name: rules.label for name, rules in rule_sets().items() if kind in rules.kinds}
    return {"": f"Default ({fitting[DEFAULT_RULES[kind]]})"} | fitting


def _offer_norms(draft: BatteryDraft, test: Test) -> dict[str, str]:
    sources = {norms.name: norms.source for norms in (*draft.norms, *shipped_norms())}
    offered = {name: sources[name] for name in norms_offered(test, draft.norms)}
    return {"": "Default"} | offered | {NO_NORMS: "No percentile"}


def _show_saving(draft: BatteryDraft) -> None:
    # These act after the boxes' callbacks, which may come in the same run as the click.
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Save the battery", "battery-save", type="primary"):
            _save(draft)
        with st.popover("Cancel", key=f"battery-cancel-{draft.key}"):
            st.button("Discard my changes", "battery-discard", on_click=_close)
        is_conflict = isinstance(draft.refusal, BatteryConflictError)
        if is_conflict and st.button("Save as a new battery", "battery-save-new"):
            draft.key, draft.seen = new_key(), None
            _save(draft)
        if draft.refusal:
            refusal(sentence(f"not saved: {draft.refusal}"))


def _save(draft: BatteryDraft) -> None:
    try:
        Batteries(workspace()).save(draft.key, draft.read(), draft.seen)
    except ClinicError as error:
        draft.refusal = error
    else:
        remember(f"{draft.name.strip()} was saved. You can choose it for an upload and on Live.")
        _close()
    st.rerun()


def _close() -> None:
    st.session_state.pop(DRAFT, None)
