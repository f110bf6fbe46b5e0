"""Turning the text that a user typed over some words into an edit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import count

from msgspec import structs

from clinic.core.analysis import Analysis
from clinic.core.edits import Rewrite, Stretch
from clinic.core.errors import InputError
from clinic.core.lexicon import is_word
from clinic.core.transcript import Span, Word
from clinic.core.version import Version
from clinic.formats.document import split_words
from clinic.formats.notes import split_at_unintelligible
from clinic.languages.segmenting import is_segmented


def plan_rewrite(version: Version, selected: Sequence[Word], text: str) -> Rewrite:
    """Make the edit that replaces one speaker's words by a text, in which "xxx" may stand."""
    old, speech = list(selected), version.speech
    new = _match_texts(version, old, _split(text))
    if new == old:
        raise InputError("change the words in the box first")
    gained = sum(is_word(word.text) for word in new) - sum(is_word(word.text) for word in old)
    if sum(map(len, speech.streams.values())) + gained == 0:
        raise InputError("a transcript can't be left without any words")
    is_filled_pause = speech.language.is_filled_pause
    were_pauses = {word.id for word in old if is_filled_pause(word.text)}
    edit_terms = {
        word.id: is_filled_pause(word.text)
        for word in new
        if is_filled_pause(word.text) != (word.id in were_pauses)
    }
    # Only the part that differs is stored, with a word beside it for added ones to join.
    while len(old) > 1 and len(new) > 1 and old[:2] == new[:2]:
        del old[0], new[0]
    while len(old) > 1 and len(new) > 1 and old[-2:] == new[-2:]:
        del old[-1], new[-1]
    new = [
        word if word.passage or word.id in speech.positions else replace(word, passage=_span(old))
        for word in new
    ]
    return Rewrite(Stretch(old[0].id, old[-1].id), tuple(new), edit_terms)


def without_outdated_marks(edit: Rewrite, before: Analysis, after: Analysis) -> Rewrite:
    """Have an edit drop the user's mark of each answer or unit whose words it changes.

    `after` is the analysis that the edit gives as it stands.
    """
    was, now = dict(_marked_answers(before)), dict(_marked_answers(after))
    outdated = [place for place, text in now.items() if was.get(place, text) != text]
    return structs.replace(
        edit,
        unmarked=tuple(name for _, name in outdated if isinstance(name, int)),
        unmarked_units=tuple((key, name) for key, name in outdated if isinstance(name, str)),
    )


def _marked_answers(analysis: Analysis) -> Iterator[tuple[tuple[int, int | str], str]]:
    """Yield each marked answer as its test's key with its unit or first word, and its text."""
    tests = {given.key: given for given in analysis.version.tests}
    for scored in analysis.scores:
        given = tests[scored.key]
        for answer in scored.answers:
            if scored.has_units:
                if answer.counts_as in given.units:
                    yield (given.key, answer.counts_as), answer.text
            elif (word := analysis.transcript.words[answer.positions[0]].id) in given.marks:
                yield (given.key, word), answer.text


def _split(text: str) -> list[str]:
    is_spaced, texts = is_segmented([text]), list[str]()
    for words, unintelligible in split_at_unintelligible(text):
        texts += split_words(words, is_spaced=is_spaced)
        if unintelligible:
            texts.append(unintelligible)
    return texts


def _match_texts(version: Version, old: Sequence[Word], texts: Sequence[str]) -> list[Word]:
    """Match each text to the old word that it stands for, or else make a new word.

    An "xxx" is never the same word as one that it replaces, or is replaced by, since it can have
    no tags. It only takes over the time, which so becomes no pause.
    """
    normalise, ids = version.speech.language.normalise, count(version.next_id)
    spellings = [normalise(word.text) for word in old], list(map(normalise, texts))
    matcher, new = SequenceMatcher(None, *spellings, autojunk=False), []
    for change, first, stop, new_first, new_stop in matcher.get_opcodes():
        for place, n in enumerate(range(new_first, new_stop), first):
            # The last text stands for all the old words that are left.
            replaced = old[place : stop if n == new_stop - 1 else min(place + 1, stop)]
            if not replaced or is_word(replaced[0].text) != is_word(texts[n]):
                new.append(Word(texts[n], old[0].speaker, passage=_span(replaced), id=next(ids)))
            elif change == "equal" or not replaced[0].chat:
                new.append(replace(replaced[0], text=texts[n]))
            else:  # What a transcriber said of the old spelling no longer holds.
                codes = replace(replaced[0].chat, scoped=())
                new.append(replace(replaced[0], text=texts[n], chat=codes))
    return new


def _span(words: Sequence[Word]) -> Span | None:
    spans = [span for word in words if (span := word.around)]
    return replace(spans[0], end=spans[-1].end) if spans else None
