"""The forms in which a line can open a turn, and which of them a file uses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clinic.formats.notes import is_event
from clinic.formats.stamps import STAMP
from clinic.formats.wording import (
    MAX_NAME_CHARACTERS,
    drop_brackets,
    ends_sentence,
    is_boilerplate,
    is_capitalised,
    is_clause,
    is_conversational,
    is_field_value,
    is_heading,
    is_name,
    is_note_label,
    names_role,
)

_SECONDS = r"\d{1,5}\.\d{1,3}s?"
_LEAD = rf"""
    (?: (?:[•·▪/|-]|>>?)\s+ | >> )?
    (?: \d{{1,6}}[.)]\s+ | (?i:turn|line|utterance)\ \d{{1,6}} [\s.:–-]+ )?
    (?: (?P<early>{STAMP} | {_SECONDS} (?:[\s>–-]+ {_SECONDS})? (?=\s) ) (?:\s*+[-–—|:])? \s*+ )?+
"""
_LABEL = rf"(?P<label> (?:[^:：\t?!;。？！；] ){{1,{MAX_NAME_CHARACTERS}}}? )"
_LATE = rf"(?: \s*+ (?:[-–—|,•·@]\s*+)? (?P<late>{STAMP}) )"
_SPEECH = r"(?P<speech>.*)"
_SPEECH_NOT_TIME = rf"\s*+ (?!{STAMP}$) {_SPEECH}"
# A sentence's end, or part of an interjection such as "(Ann: yes)" or "//Ann: yes//".
_NOT_IN_LABEL = re.compile(
    r"\b(?!(?:dr|mrs?|ms|prof|no)\.)(?:[a-z]{2,}|[A-Z][a-z]{4,})\. \W*\w|:(?!\d\d)|//"
)
_SAMPLE_LINES = 2000  # Spread over the file. More would not change which form leads.
_SPEAKERS_SHARE = 1 / 3  # Of all labels. No field or remark comes so often.
_LONE_LABEL_WEIGHT = 0.3  # Of a name that comes once, beside one that recurs.


class Opening(NamedTuple):
    """The start of a turn."""

    label: str
    speech: str
    """What follows on the same line."""
    has_stamp: bool


class LabelForm(NamedTuple):
    """One way of setting a speaker's label apart from the speech."""

    description: str
    pattern: re.Pattern[str]

    def opening(self, text: str) -> Opening | None:
        """Split a line into a label and speech, if it has this form. The label may be anything."""
        match = self.pattern.fullmatch(text)
        if not match:
            return None
        label = " ".join(match["label"].strip("*_#<> ").split())
        if not any(character.isalnum() for character in label):
            return None
        if label[0] in "[(" and label[-1] in "])" and not drop_brackets(label):
            label = label[1:-1].strip()
            if is_event(label):
                return None
        if any(label.count(left) != label.count(right) for left, right in ("()", "[]", "{}")):
            return None  # The mark is inside a note.
        if _NOT_IN_LABEL.search(label):
            return None
        if label[0] in "[(":
            label = drop_brackets(label)
        parts = match.groupdict()
        has_stamp = bool(parts["early"] or parts.get("late"))
        return Opening(label, (parts.get("speech") or "").strip(), has_stamp)


def _form(description: str, pattern: str) -> LabelForm:
    return LabelForm(description, re.compile(_LEAD + pattern, re.VERBOSE))


COLON = _form(
    "a name, a colon and speech",
    rf"{_LABEL} {_LATE}? \s*+ (?:(?<!\d)|(?!:\d\d)) [:：] (?!//) (?:\*\*|__)? {_SPEECH}",
)
OWN_LINE = _form(
    "a name on a line of its own, with speech below",
    rf"{_LABEL} (?: {_LATE} {_LATE.replace('?P<late>', '?:')}? )? \**",
)
BRACKETS = _form(
    "a name in brackets, and speech",
    rf"(?P<label> \[[^][]{{1,80}}] | \([^()]{{1,80}}\) ) {_SPEECH_NOT_TIME}",
)
DASH = _form("a name, a dash and speech", rf"{_LABEL} (?:\ -+\ |\ ?[–—>=|]) {_SPEECH_NOT_TIME}")
FULL_STOP = _form(
    "a name, a full stop and speech",
    rf"(?P<label> [A-Z]\d? | (?!Prof|Miss)\w{{4,20}} ) [.)-] \s {_SPEECH}",
)
SPACE = _form(
    "a name, a space and speech", r"(?P<label> \w{1,20} (?:\ \d\d?)? ) \ (?P<speech> [A-Z].* )"
)
SEMICOLON = _form("a name, a semicolon and speech", rf"{_LABEL} ; {_SPEECH}")
TAB = _form("a name, a tab and speech", rf"{_LABEL} (?:\t|\ \ ) {_SPEECH_NOT_TIME}")
FORMS = (
    COLON,
    _form("a name, a time and speech", rf"{_LABEL} {_LATE} (?:\s+[-–—])? \s+ (?P<speech>\S.*)"),
    TAB,
    SEMICOLON,
    DASH,
    BRACKETS,
    OWN_LINE,
    FULL_STOP,
    SPACE,
)
"""Every form of label. Of two that fit a file equally well, the earlier is taken."""


def key_of(label: str) -> str:
    """Return the form by which labels are compared, whatever their capitals."""
    return label.casefold().rstrip(".")


def recurring_speakers(openings: Iterable[Opening | None]) -> set[str]:
    """Find the keys of the labels that need no other evidence: roles, and names that recur."""
    found = [opening for opening in openings if opening]
    said = defaultdict(list)
    for opening in found:
        said[key_of(opening.label)].append(opening.speech)
    speakers = set()
    for label in {opening.label for opening in found}:
        own = said[key_of(label)]
        recurs = len(own) > 1 and (not is_heading(label) or _takes_turns(label, own, len(found)))
        is_initials = label.isupper() and len(label) <= 3 and label not in ("OK", "NO", "YES")
        if names_role(label) or (recurs and (is_initials or not is_clause(label))):
            speakers.add(key_of(label))
    return speakers


def _takes_turns(label: str, said: Sequence[str], labels_in_file: int) -> bool:
    """Tell a speaker who is called "Source" or "Page" from a field that comes on every page."""
    if 2 * sum(map(is_conversational, said)) >= len(said) and not is_note_label(label):
        return True
    are_values = all(
        text and (is_field_value(text) or is_capitalised(text)) and not ends_sentence(text)
        for text in said
    )
    return len(said) > _SPEAKERS_SHARE * labels_in_file and not are_values


def find_openings(form: LabelForm, texts: Sequence[str]) -> list[Opening | None]:
    """Find how each line would open a turn in this form, or None where it has no label."""
    found = [form.opening(text) for text in texts]
    return [each if each and _may_label(form, each) else None for each in found]


def _may_label(form: LabelForm, opening: Opening) -> bool:
    label = opening.label
    if form is COLON:
        return True
    if form is FULL_STOP:
        return names_role(label)
    if form is SPACE:
        return names_role(label) and label != "I"
    if is_clause(label) and not label.isupper():
        return False
    if form is OWN_LINE and not opening.has_stamp:
        # Any short answer has this form, so the label must be written as a name is.
        is_sentence = label.endswith((".", ",", "…", "-")) and label[-2:-1].islower()
        if is_sentence or label.isdigit() or is_boilerplate(label):
            return False
        return is_name(label) or (label.isupper() and len(label) <= 3) or len(label.split()) <= 2
    return True


def choose_form(texts: Sequence[str], forms: Sequence[LabelForm] = FORMS) -> LabelForm | None:
    """Choose the form in which most lines have a speaker's label, or None if no line has one."""
    if len(texts) > _SAMPLE_LINES:
        # In runs, because a fixed step could fall between the labels every time.
        run, runs = _SAMPLE_LINES // 10, range(0, len(texts), len(texts) // 10)
        texts = [text for start in runs for text in texts[start : start + run]]
    scores = [_score(form, texts) for form in forms]
    return forms[scores.index(max(scores))] if max(scores) > 0 else None


def _score(form: LabelForm, texts: Sequence[str]) -> float:
    openings = [each for each in find_openings(form, texts) if each]
    speakers = recurring_speakers(openings)
    score = 0.0
    for each in openings:
        # Without a colon or a time, only its capitals set a name apart from a repeated answer.
        is_marked = form is COLON or each.has_stamp or is_capitalised(each.label)
        if key_of(each.label) in speakers and (is_marked or names_role(each.label)):
            score += 1
        elif is_name(each.label):
            score += _LONE_LABEL_WEIGHT
    return score


def speaker_of(label: str, counts: Counter[str]) -> str:
    """Remove a label's number or remark in brackets, where the file has it without too."""
    number, _, rest = label.partition(" ")
    if number.isdigit() and key_of(rest) in counts:
        return rest
    bare = drop_brackets(label)
    if bare == label or not bare:
        return label
    remark = label.removeprefix(bare).strip(" ()[]")
    if key_of(remark) in counts and key_of(bare) not in counts and counts[key_of(label)] == 1:
        return remark  # "Interviewer (I):" introduces the label "I".
    is_other_person = names_role(remark) and names_role(bare) and not remark.startswith("to ")
    return bare if key_of(bare) in counts and not is_other_person else label


def is_tag(form: LabelForm, opening: Opening, line: str) -> bool:
    """True where a tag such as <UNSURE> only looks like the label in `<Doctor> Hello`."""
    is_in_angles = line.startswith("<") or "<" in opening.label
    return form is DASH and is_in_angles and not names_role(opening.label)
