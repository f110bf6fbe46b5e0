"""The words of a recall test as plain terms, with talk about the speaker's own life told apart."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from clinic.core.administrations import Administration, Doubt
from clinic.core.lexicon import is_fragment, is_unintelligible
from clinic.dialogue.sentences import Dialogue
from clinic.languages import Language
from clinic.scoring.marking.clock import Clock
from clinic.scoring.marking.fluency import MAX_WORDS
from clinic.scoring.recall.vocabulary import is_supported, small_words, split_word

CLAUSE_ENDS = tuple(",.;:?!…—")


@dataclass(frozen=True)
class Term:
    """A spoken word, or a part of one such as the "not" of "isn't"."""

    position: int
    speaker: str
    word: str
    stem: str
    sentence: int
    """Terms of one sentence have the same number."""
    is_personal: bool = False
    """It is part of talk about the speaker's own life, such as "I fell last week"."""


def read_terms(
    dialogue: Dialogue, positions: range, left_out: Collection[int] = frozenset()
) -> list[Term]:
    """List every speaker's terms among these words, without filled pauses and cut-off words."""
    words, language = dialogue.transcript.words, dialogue.transcript.language
    terms: list[Term] = []
    was_of_family = False
    for number, sentence in enumerate(dialogue.within(positions)):
        own = [
            Term(position, sentence.speaker, part, language.stem(part), number)
            for position, word in zip(sentence.positions, sentence.words, strict=True)
            if position not in left_out and not is_fragment(words[position].text)
            for part in split_word(word, language)
        ]
        continues = was_of_family and terms[-1].speaker == sentence.speaker
        own = _mark_personal(own, language, after_family=continues)
        if own:
            opening = _opening(own, language)
            is_about_oneself = opening.word in small_words(language).speaker
            was_of_family = opening.is_personal and own[-1].is_personal and not is_about_oneself
        terms += own
    return terms


def _opening(sentence: Sequence[Term], language: Language) -> Term:
    """Return a sentence's first term, passing over words such as "and" and "well"."""
    openers = language.words.sentence_openers
    return next((term for term in sentence if term.word not in openers), sentence[0])


def _mark_personal(sentence: list[Term], language: Language, *, after_family: bool) -> list[Term]:
    """Mark a sentence's terms from an "I" or a "my" to its end, or to a word such as "but".

    After a sentence such as "My wife has a stool", one that opens with "she" is about her too.
    """
    small = small_words(language)
    is_personal = False
    if sentence and after_family:
        is_personal = _opening(sentence, language).word in small.third_person
    marked = []
    for index, term in enumerate(sentence):
        if term.word in small.speaker or term.word in small.possessives:
            is_personal = _turns_personal(sentence[index:], language, is_personal)
        elif term.word in small.resumes:
            is_personal = False
        marked.append(replace(term, is_personal=is_personal))
    return marked


def _turns_personal(terms: Sequence[Term], language: Language, is_personal: bool) -> bool:
    """Say whether the talk is personal after the "I" or "my" that these terms begin with."""
    small = small_words(language)
    if " ".join(term.word for term in terms[:2]) in small.shared_view:
        return is_personal
    for term in terms[1:]:
        if term.word in small.frames or term.stem in small.frames:
            return False
        if term.word in small.links and term.word not in language.words.articles:
            break  # As in "like I do, and the water is running".
        if term.word not in language.words.function:
            return True
    return is_personal


def can_mark(dialogue: Dialogue, administration: Administration) -> bool:
    """Say whether recall can be marked in this language, and the stretch can be one test."""
    is_short_enough = len(administration.positions) <= MAX_WORDS
    return is_short_enough and is_supported(dialogue.transcript.language)


def start_clock(
    dialogue: Dialogue, administration: Administration, patient: str, *, not_before: int
) -> Clock:
    """Start a test's clock after its instruction, and no sooner than the position `not_before`.

    An examiner who begins a test with a button reads out its list or story after that. The clock
    runs to the test's end, since an examiner may well thank the patient and then ask for more.
    """
    limit_s = administration.test.seconds or math.inf
    clock = Clock.of(dialogue, administration, patient, limit_s)
    if not_before > clock.running.start:
        later = replace(administration, instruction_end=not_before - 1, clock_start=None)
        clock = Clock.of(dialogue, later, patient, limit_s)
    return replace(clock, running=range(clock.running.start, administration.positions.stop))


def find_speech_doubts(dialogue: Dialogue, positions: range, patient: str) -> tuple[Doubt, ...]:
    """Doubt a score if some of the patient's speech among these words was not made out."""
    transcript = dialogue.transcript
    own = (transcript.words[i] for i in positions if transcript.words[i].speaker == patient)
    whole = transcript.span_of(positions)
    unheard = (span for span in transcript.unintelligible if span.speaker == patient)
    if any(is_unintelligible(word.text) for word in own) or (
        whole and any(span.overlap(whole) > 0 for span in unheard)
    ):
        return (Doubt.UNINTELLIGIBLE,)
    return ()
