"""Labels that are not written as the rest of their file's are. `keys` are those of its speakers."""

import re
from collections.abc import Container

from clinic.formats.labels.openings import (
    BRACKETS,
    COLON,
    FORMS,
    FULL_STOP,
    OWN_LINE,
    SEMICOLON,
    SPACE,
    LabelForm,
    Opening,
    is_tag,
    key_of,
)
from clinic.formats.wording import ends_sentence, is_capitalised, is_name, names_role

# Labels that also begin many a sentence.
_ALSO_WORDS = ("i", "a", "you", "me")
_LONGEST_LABEL_WORDS = 6
# A colon after nothing, or after a guess such as "Wife?" or "??".
_UNSURE_LABEL = re.compile(r"(?:[^:.]{0,30}[?!][)\]]?)? ?:")


def find_slipped_label(line: str, keys: Container[str]) -> Opening | None:
    """Find a known speaker's label with another mark after it than usual, as in `D; Yes`."""
    for form in FORMS:
        opening = form.opening(line)
        if form is SPACE or not opening:
            continue
        # The semicolon is the colon's key without Shift.
        if key_of(opening.label) not in keys and not (
            form is SEMICOLON and _is_role(opening.label)
        ):
            continue
        if form is FULL_STOP and len(opening.label) > 2:
            continue  # "Doctor. I can't sleep" may be said to one.
        if form is OWN_LINE and not opening.has_stamp and ends_sentence(line):
            continue  # "Doctor." is an answer.
        is_word = key_of(opening.label) in _ALSO_WORDS and form is not COLON
        if not is_word or line.startswith(f"{opening.label};"):
            return opening
    return None


def _is_role(label: str) -> bool:
    return names_role(label) and is_capitalised(label) and not label.isdigit()


def find_bare_label(line: str, keys: Container[str]) -> str:
    """Find a known speaker's label that has no mark after it, as in `P Yes`. Else return ""."""
    words = line.split(maxsplit=_LONGEST_LABEL_WORDS)
    for count in range(1, len(words)):
        start = " ".join(words[:count])
        key = key_of(start.rstrip(";.-–—>"))
        is_word = key in _ALSO_WORDS and not (
            words[1][0].isupper() and start.removesuffix(".").isalpha()
        )
        if key in keys and not is_word:
            return start
    return ""


def may_open_turn(line: str) -> bool:
    """True if the line begins with what could be a new speaker's label, in any form."""
    if _UNSURE_LABEL.match(line):
        return True
    openings = ((form, form.opening(line)) for form in FORMS)
    return any(opening and _is_likely(form, opening, line) for form, opening in openings)


def _is_likely(form: LabelForm, opening: Opening, line: str) -> bool:
    label = opening.label
    if len(label) == 1 or label.isdigit():
        return False  # "I - I went".
    if is_tag(form, opening, line):
        return False
    if form is SPACE:
        return names_role(label) and label not in ("Mr", "Mrs", "Ms", "Miss", "Dr", "Prof")
    if form is FULL_STOP:
        return names_role(label)
    if form is OWN_LINE and not opening.has_stamp:
        return names_role(label) and len(label.split()) <= 2 and not ends_sentence(line)
    if form is BRACKETS:
        is_square = "[" in line[: line.find(label)]
        is_person = names_role(label) or (is_square and is_name(label))
        return is_person and is_capitalised(label) and opening.speech[:1].isupper()
    return names_role(label) or (is_name(label) and not opening.speech[:1].islower())
