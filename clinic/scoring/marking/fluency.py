"""Marking one administration of a category or letter fluency test."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from types import MappingProxyType

from clinic.core.administrations import (
    NO_WORD,
    Administration,
    Answer,
    Doubt,
    Mark,
    Reason,
    Score,
    Test,
    TestKind,
)
from clinic.core.lexicon import is_unintelligible, is_word
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.marking.category_target import CategoryTarget
from clinic.scoring.marking.clock import Clock
from clinic.scoring.marking.items import Item, find_items, split_items
from clinic.scoring.marking.letter_target import LetterTarget
from clinic.scoring.marking.marker import Marker
from clinic.scoring.marking.parsing import Target
from clinic.scoring.marking.rules import rules_for
from clinic.scoring.marking.settling import make_fluency_score
from clinic.scoring.marking.sounds import last_syllables
from clinic.scoring.marking.supplied import find_supplied
from clinic.scoring.marking.vocabulary import Vocabulary, vocabulary_of
from clinic.scoring.marking.word_by_word import mark_word_by_word

MAX_WORDS = 3000
"""A stretch with more words is no fluency test: five fast minutes have under a thousand."""
_MIN_FOREIGN_ANSWERS = 4


def mark_fluency(
    dialogue: Dialogue,
    administration: Administration,
    patient: str,
    users_marks: Mapping[int, Mark],
    *,
    is_recognised: bool,
    left_out: Collection[int] = frozenset(),
) -> Score | None:
    """Mark every word that the patient says once the test's clock has started.

    `users_marks` are by an answer's first position, and overrule the marks given here. Words in
    `left_out` get no credit. With `is_recognised`, words are judged by their sound.

    Return None where no honest score can be given: without a cue, in a language that has no tables,
    or where most of the answers are left out or are in another language.
    """
    test, transcript = administration.test, dialogue.transcript
    vocabulary, heard = vocabulary_of(transcript.language), administration.heard
    if not vocabulary.folder.is_dir() and len(administration.positions) <= MAX_WORDS:
        given = dialogue, administration, patient, users_marks
        return mark_word_by_word(*given, is_recognised=is_recognised, left_out=left_out)
    target = choose_target(test, vocabulary, is_recognised=is_recognised, heard=heard)
    if target is None or len(administration.positions) > MAX_WORDS:
        return None
    rules = rules_for(test)
    clock = Clock.of(dialogue, administration, patient, test.seconds or rules.seconds)
    after_start = range(clock.running.start, administration.positions.stop)
    spoken = [i for i in after_start if transcript.words[i].speaker == patient]
    kept = [i for i in spoken if i not in left_out]
    said = [i for i in kept if heard.get(i) != NO_WORD]
    items = list(split_items(find_items(dialogue, said, target), users_marks, target))
    if 2 * len(kept) < len(spoken) or _is_another_language(items, users_marks):
        return None

    supplied = find_supplied(dialogue, administration.positions, clock.running, patient, target)
    marker = Marker(rules, clock, vocabulary, supplied, users_marks)
    answers = marker.mark_all(items)
    groups = [
        _groups_of(item, test.kind, vocabulary)
        for item, answer in zip(items, answers, strict=True)
        if answer.mark is not Mark.NO_ANSWER
    ]
    in_items = {position for answer in answers for position in answer.positions}
    others = [i for i in spoken if i not in in_items]
    answers += _mark_other_words(dialogue, others, clock, users_marks, left_out)
    answers.sort(key=lambda answer: answer.positions[0])
    return make_fluency_score(answers, groups, transcript, patient, rules, clock)


def choose_target(
    test: Test,
    vocabulary: Vocabulary,
    *,
    is_recognised: bool,
    heard: Mapping[int, str] = MappingProxyType({}),
) -> Target | None:
    """Return what a test asks for, or None if it can't be marked. `heard` is a second hearing's."""
    cue = test.cue.strip()
    if not cue or not vocabulary.folder.is_dir():
        return None
    if test.kind is TestKind.CATEGORY:
        return CategoryTarget(cue, vocabulary, heard, is_recognised=is_recognised)
    if test.kind is TestKind.LETTER and len(cue) == 1 and cue.isalpha():
        return LetterTarget(cue, vocabulary, heard, is_recognised=is_recognised)
    return None


def _is_another_language(items: Sequence[Item], users_marks: Mapping[int, Mark]) -> bool:
    """Say whether most answers are words that the dictionary lacks, and that nobody has marked."""
    readings = [item.reading for item in items if item.is_answer and item.reading]
    unknown = sum(
        reading.doubt is Doubt.UNKNOWN_WORD or reading.reason is Reason.UNKNOWN_WORD
        for reading in readings
    )
    is_marked = any(item.tokens[0].position in users_marks for item in items)
    return unknown >= _MIN_FOREIGN_ANSWERS and 2 * unknown > len(readings) and not is_marked


def _mark_other_words(
    dialogue: Dialogue,
    positions: Sequence[int],
    clock: Clock,
    users_marks: Mapping[int, Mark],
    left_out: Collection[int],
) -> Iterator[Answer]:
    """List the filled pauses, cut-off words, left-out words and speech that nobody made out."""
    for position in positions:
        text = dialogue.transcript.words[position].text
        mark, reason, doubt = Mark.NO_ANSWER, Reason.DISFLUENCY, None
        if position in left_out:
            reason = Reason.LEFT_OUT
        elif position in users_marks:
            mark, reason = users_marks[position], Reason.BY_PERSON
        elif is_unintelligible(text):
            reason = Reason.UNKNOWN_WORD
            doubt = None if clock.is_late(position) else Doubt.UNINTELLIGIBLE
        if is_word(text) or is_unintelligible(text):
            word = dialogue.transcript.language.normalise(text)
            yield Answer([position], word, mark, reason, clock.seconds(position), doubt=doubt)


def _groups_of(item: Item, kind: TestKind, vocabulary: Vocabulary) -> Collection[Hashable]:
    """Return what an answer may share with its neighbours in a cluster."""
    if kind is TestKind.LETTER:
        word = item.tokens[0].word
        return {word[:2], last_syllables(word, vocabulary.language)} - {()}
    return item.reading.member.groups if item.reading and item.reading.member else ()
