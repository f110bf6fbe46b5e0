"""Who speaks in a file of passages: captions, a table's rows, a recogniser's segments."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from clinic.core.account import Omissions
from clinic.core.errors import InputError
from clinic.formats.document import Passage, split_words
from clinic.formats.labels.inner_labels import split_at_labels
from clinic.formats.labels.openings import (
    BRACKETS,
    COLON,
    DASH,
    LabelForm,
    choose_form,
    find_openings,
    key_of,
    recurring_speakers,
    speaker_of,
)
from clinic.formats.notations import refuse_jefferson, refuse_salt
from clinic.formats.wording import is_clause, is_heading, is_name, mostly

NOBODYS = "speech that the file gives to no speaker"


def read_leading_labels(
    passages: Sequence[Passage], forms: Sequence[LabelForm] = (COLON, BRACKETS, DASH)
) -> list[Passage] | None:
    """Take speakers from names that open the text, as in Zoom's captions. Else return None."""
    texts = [passage.text for passage in passages]
    form = choose_form(texts, forms)
    if form is None:
        return None
    openings = find_openings(form, texts)
    labels = [opening.label for opening in openings if opening]
    speakers, counts = recurring_speakers(openings), Counter(map(key_of, labels))
    first = next((o for o, text in zip(openings, texts, strict=True) if split_words(text)), None)
    is_usual = mostly(openings)
    opens_file = first is not None and (key_of(first.label) in speakers or is_name(first.label))
    if not (is_usual or opens_file or (form is COLON and speakers)):
        return None
    labelled = []
    for passage, opening in zip(passages, openings, strict=True):
        if opening is None or (key_of(opening.label) not in speakers and is_clause(opening.label)):
            labelled.append(passage)
        elif key_of(opening.label) in speakers or is_name(opening.label):
            speaker = speaker_of(opening.label, counts)
            labelled.append(passage._replace(speaker=speaker, text=opening.speech))
        elif form is not COLON:
            labelled.append(passage)
        elif is_usual and not is_heading(opening.label):
            labelled.append(passage._replace(speaker=opening.label, text=opening.speech))
        else:
            raise InputError(
                f"{passage.place}: what stands before the colon may be a speaker or speech; "
                "begin with the speaker's name"
            )
    return labelled


def read_inner_labels(passages: Sequence[Passage]) -> list[Passage]:
    """Check captions or rows as typed turns are checked, and split them where another speaks."""
    refuse_salt(passages)
    refuse_jefferson(passages)
    return split_at_labels([[passage] for passage in passages])


def assign_speakers(
    passages: Sequence[Passage], omissions: Omissions, *, names_all: bool = False
) -> list[Passage]:
    """Settle whose the passages without a speaker are.

    Where a file names a speaker only when another takes over, they go on from the piece before.
    Where it names one for every piece it can, they are nobody's, and are left out. Its names show
    which, unless the format is known to be of the second kind, as `names_all` says.
    """
    named = [passage.speaker for passage in passages if passage.speaker]
    if len(named) in (0, len(passages)):
        return list(passages)
    unnamed = sum(1 for p in passages if not p.speaker and split_words(p.text))
    # The same name again, with or without unnamed pieces between, would be needless.
    needless = sum(key_of(a) == key_of(b) for a, b in pairwise(named))
    names_all |= needless > 0 and 2 * needless >= min(unnamed, len(named) - 1)
    kept, speaker = [], ""
    for passage in passages:
        speaker = passage.speaker or speaker
        if passage.speaker or not split_words(passage.text):
            kept.append(passage._replace(speaker=speaker or named[0]))
        elif speaker and not names_all:
            kept.append(passage._replace(speaker=speaker))
        else:
            omissions.add(NOBODYS, passage.place)
    return kept
