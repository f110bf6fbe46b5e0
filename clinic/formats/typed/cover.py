"""Where a typed transcript's cover ends, though it may have lines like "Patient: John Brown"."""

from clinic.formats.labels.openings import COLON, FULL_STOP, OWN_LINE, Opening, key_of
from clinic.formats.markup import has_markup
from clinic.formats.typed.layout import Layout
from clinic.formats.wording import (
    ends_sentence,
    is_boilerplate,
    is_capitalised,
    is_conversational,
    is_field_value,
    is_name,
    mostly,
    names_role,
    sounds_spoken,
)

_MOST_LINES_A_TURN = 12  # On average, unless roles or times show that they are turns.


def find_first_turn(layout: Layout) -> int | None:
    """Find the index of the line that begins the conversation, or None if the file holds none."""
    if layout.form is not COLON and not _is_talk(layout):
        return None
    for index, opening in enumerate(layout.openings):
        if opening and _begins_conversation(layout, index, opening):
            return index
    return None


def _is_talk(layout: Layout) -> bool:
    """Tell whether a file whose labels have no colon holds a conversation.

    Lists and licences have short words before a tab, a dash or a full stop too.
    """
    said = list(map(layout.first_speech, layout.turn_lines))
    if layout.form is FULL_STOP and not any("?" in text for text in said):
        return False
    if not any(sounds_spoken(text) or ends_sentence(text) for text in said):
        return False
    has_plain_labels = layout.stamps_open or any(map(names_role, layout.speakers))
    return has_plain_labels or len(layout.lines) <= _MOST_LINES_A_TURN * len(layout.turn_lines)


def _begins_conversation(layout: Layout, index: int, opening: Opening) -> bool:
    said, key = layout.first_speech(index), key_of(opening.label)
    if key in layout.speakers and has_markup(opening.speech):
        return True
    if not said or is_boilerplate(layout.lines[index].text):
        return False
    if key not in layout.speakers:
        return is_name(opening.label) and _is_lone_speaker(layout, index, said)
    if is_conversational(said):
        return True
    is_title = key == "subject" and layout.counts[key] == 1
    if is_title or is_field_value(said) or _is_above_value(layout, index):
        return False
    if ends_sentence(said) or sounds_spoken(said) or layout.is_wrapped_below(index):
        return True
    is_legend = names_role(said) and is_capitalised(said)  # "D: Doctor" explains a label.
    return not (layout.is_punctuated or is_legend)


def _is_above_value(layout: Layout, index: int) -> bool:
    """True if the next line is a cover's field, and not an answer by someone called "Source"."""
    if not layout.is_field(index + 1):
        return False
    is_sentence = ends_sentence(layout.first_speech(index))
    return not (is_sentence and is_conversational(layout.first_speech(index + 1)))


def _is_lone_speaker(layout: Layout, index: int, said: str) -> bool:
    """Tell whether a name that comes only once, as a field's does, is a speaker's."""
    is_below_field = index > 0 and layout.openings[index - 1] and not layout.lines[index].after_gap
    if layout.is_field(index + 1) or (is_below_field and layout.form is not OWN_LINE):
        return False
    if is_conversational(said):
        return True
    if is_field_value(said):
        return False
    if layout.is_timed(index):
        return ends_sentence(said) or sounds_spoken(said)
    if layout.form is OWN_LINE:
        return False  # A title has this form too.
    if not layout.speakers:
        return all(layout.openings)
    is_set_apart = any(line.after_gap for line in layout.lines[index + 1 : index + 2])
    are_all_apart = mostly(layout.lines[i].after_gap for i in layout.turn_lines[1:])
    return ends_sentence(said) and (not is_set_apart or (are_all_apart and index == 0))
