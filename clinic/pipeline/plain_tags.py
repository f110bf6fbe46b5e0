"""Tags for a language that has no tagger: filled pauses, exact repeats and utterance ends."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from clinic.core.marks import Bracket, Marked, tags_of
from clinic.core.recipe import Component
from clinic.core.transcript import TaggedTranscript, Tags, Transcript
from clinic.languages import Language
from clinic.languages.hesitation import find_exact_repeats, find_filled_pauses

NO_TAGGER = Component("none")
"""What a recipe names in place of a tagger, where the tags came from `tag_plainly`."""


def tag_plainly(transcript: Transcript) -> TaggedTranscript:
    """Mark filled pauses and exact repeats, and end an utterance with each sentence and turn.

    No word gets a part of speech. A language whose fillers we don't know gets no repeats either,
    since many languages double a word to change its meaning.
    """
    language, words = transcript.language, transcript.words
    turn_of = {i: n for n, (_, positions) in enumerate(transcript.turns()) for i in positions}
    tags = [Tags()] * len(words)
    for stream in transcript.streams.values():
        marked: list[Marked] = []
        for _, turn in groupby(stream, lambda i: (turn_of[i], words[i].passage)):
            marked += _mark_turn([words[i].text for i in turn], language)
        repeats = list(_mark_repeats(marked, language)) if language.fillers else []
        for position, own in zip(stream, tags_of(marked, repeats, language), strict=True):
            tags[position] = own
    return TaggedTranscript.of(transcript, tags)


def _mark_turn(texts: Sequence[str], language: Language) -> list[Marked]:
    marked = [
        Marked(text, edit_term=is_filler, ends_utterance=language.ends_sentence(text))
        for text, is_filler in zip(texts, find_filled_pauses(texts, language), strict=True)
    ]
    marked[-1].ends_utterance = True
    return marked


def _mark_repeats(marked: Sequence[Marked], language: Language) -> Iterator[Bracket]:
    sentence: list[Marked] = []
    for word in marked:
        if not word.edit_term:
            sentence.append(word)
        if word.ends_utterance:
            for start, length in find_exact_repeats([each.text for each in sentence], language):
                onset = start + length
                yield Bracket(sentence[start:onset], sentence[onset : onset + length])
            sentence = []
