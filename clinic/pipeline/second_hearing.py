"""Listening again to the doubtful answers of fluency tests, once their cues are known.

The transcript stays as it was recognised. What is heard is kept with the test, for its marking.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path

from msgspec import structs

from clinic.core.administrations import AS_WRITTEN, NO_WORD, Reason, Score
from clinic.core.given_tests import GivenTest
from clinic.core.lexicon import is_word
from clinic.core.scores import FLUENCY_KINDS
from clinic.core.transcript import Span, Word
from clinic.core.version import Version
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.marking.fluency import choose_target, mark_fluency
from clinic.scoring.marking.talk import is_small_talk
from clinic.scoring.marking.vocabulary import Vocabulary, WordClass, vocabulary_of
from clinic.speech.audio import SAMPLE_RATE
from clinic.speech.recognisers.loading import load_network
from clinic.speech.recognisers.parakeet.recogniser import ParakeetNetwork
from clinic.speech.recognisers.weights import is_parakeet, locate
from clinic.speech.second_hearing import Listener
from clinic.speech.visit_sound import VisitSound

# The limits are in nats, and were chosen on the development half of tests/benchmarks/spoken_lists.
# There, a misheard member was seldom 7 under the written word, and any other word was 10 under.
_MISHEARD, _MISHEARD_SMALL_WORD = -6.5, -1.0
_HEARD_RIGHT = -9.0
# The least log-probability of a listed word, to stand for a real word and for a made-up one.
_BEHIND_A_WORD, _BEHIND_A_NON_WORD = -7.0, -9.0
_MIN_MADE_UP_LETTERS = 4  # A shorter one may be a filled pause.
_NOT_SAID = -15.0
_SAID_BEFORE = -3.0  # Few answers are repeats.
_MARGIN_S = 1.0
_MAX_REMARK_WORDS = 2  # A longer remark gave the recogniser enough context.
_SETTLED = (Reason.DISFLUENCY, Reason.LEFT_OUT, Reason.LATE, Reason.SUPPLIED)


def listen_again(version: Version, sound: VisitSound, model: str) -> Version:
    """Give each fluency test what a second hearing finds. Only Parakeet can give one."""
    recogniser = locate(model)
    if version.patient is None or not is_parakeet(recogniser):
        return version
    dialogue, tests = Dialogue(version.transcript, version.roles), []
    for given in version.tests:
        if given.test.kind in FLUENCY_KINDS:
            heard = _hear_test(version, dialogue, given, sound, recogniser)
            given = structs.replace(given, heard=heard)
        tests.append(given)
    return version.with_tests(tests)


def _hear_test(
    version: Version,
    dialogue: Dialogue,
    given: GivenTest,
    sound: VisitSound,
    recogniser: Path,
) -> dict[int, str]:
    speech, patient = version.speech, version.patient or ""
    vocabulary, administration = vocabulary_of(speech.language), given.administration(speech)
    target = choose_target(given.test, vocabulary, is_recognised=True)
    score = mark_fluency(
        dialogue, administration, patient, {}, is_recognised=True, left_out=version.left_out
    )
    whole = speech.span_of(administration.positions)
    if not (target and score and whole and (listed := target.list_likely_answers())):
        return {}
    doubtful = {speech.words[i].id for i in _find_doubtful_words(score, listed)}
    if not doubtful:
        return {}

    spoken = (speech.words[i] for answer in score.answers for i in answer.positions)
    words = [word for word in spoken if is_word(word.text)]
    listener = _make_listener(recogniser, sound, whole, words, listed)
    said = {answer.counts_as for answer in score.answers if answer.reason is Reason.VALID}
    heard = {}
    for number, word in enumerate(words):
        if word.id in doubtful:
            chances = listener.hear_listed(number)
            chances = {text: own + _SAID_BEFORE * (text in said) for text, own in chances.items()}
            verdict = _judge(word, listener.hear_written(number), chances, vocabulary)
            if verdict is not None:
                heard[word.id] = verdict
    return heard


def _find_doubtful_words(score: Score, listed: Sequence[str]) -> Iterator[int]:
    """Yield the position of each lone word, or word of a short remark, that is no likely answer."""
    likely = {text.lower() for text in listed}
    for answer in score.answers:
        is_likely = answer.text in likely or answer.counts_as in likely
        if answer.reason in _SETTLED or (is_likely and answer.reason is not Reason.NEAR_MISS):
            continue
        if len(answer.positions) <= (_MAX_REMARK_WORDS if answer.reason is Reason.REMARK else 1):
            yield from answer.positions


def _make_listener(
    recogniser: Path,
    sound: VisitSound,
    whole: Span,
    words: Sequence[Word],
    listed: Sequence[str],
) -> Listener:
    """Prepare to listen to one test, without going through the rest of the recording again."""
    start = max(int(whole.start - _MARGIN_S), 0)
    samples = slice(start * SAMPLE_RATE, round((whole.end + _MARGIN_S) * SAMPLE_RATE))
    track = VisitSound(sound.channels[:, samples], keeps_broadcast=True).mixed_track()
    moved = [replace(w, start=(w.start or 0) - start, end=(w.end or 0) - start) for w in words]
    network = load_network(recogniser)
    assert isinstance(network, ParakeetNetwork)
    return Listener(network, track, moved, listed)


def _judge(
    word: Word, as_written: float, chances: dict[str, float], vocabulary: Vocabulary
) -> str | None:
    """Return what a word was, by its hearings' log-probabilities, or None if that is unclear."""
    text = vocabulary.language.normalise(word.text)
    entry = vocabulary.look_up(text)
    best = max(chances, key=chances.__getitem__, default="")
    as_listed = chances.get(best, -inf)
    if max(as_written, as_listed) <= _NOT_SAID and entry.is_common:
        return NO_WORD
    is_rare = entry.word_class in (WordClass.UNKNOWN, WordClass.NAME) and not entry.is_common
    is_made_up = is_rare and len(text) >= _MIN_MADE_UP_LETTERS
    if is_made_up and as_listed >= _BEHIND_A_NON_WORD:
        return best
    margin = as_listed - as_written
    if margin >= (_MISHEARD_SMALL_WORD if is_small_talk(text, vocabulary) else _MISHEARD):
        return best if as_listed >= _BEHIND_A_WORD else None
    return AS_WRITTEN if margin < _HEARD_RIGHT and not is_made_up else None
