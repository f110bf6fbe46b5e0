"""Score a tagger, or the rules that stand in for one, against DUEL's transcribers."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np

from clinic.core.lexicon import strip_punctuation
from clinic.core.transcript import TaggedTranscript, Tags, Transcript, Word
from clinic.formats.duel import DuelWord
from clinic.tagging.features import token_streams
from clinic.training.corpora.duel import Session, sides_of
from clinic.training.evaluation.counts import DetectionCounts, Metrics
from clinic.training.evaluation.tags import (
    TagSource,
    rate_correlations,
    score_by_class,
    score_calibration,
    score_tags,
)

TagSides = Callable[[Transcript], list[Sequence[Tags]]]
"""A function that gives the tags of each of a transcript's speakers."""


def tag_each_side(tagger: TagSource) -> TagSides:
    return lambda transcript: [tagger.tag(each) for each in token_streams(transcript).values()]


def side_tags(tagged: TaggedTranscript) -> list[Sequence[Tags]]:
    return [[tagged.tags[position] for position in each] for each in tagged.streams.values()]


def score_sessions(sessions: Sequence[Session], tag: TagSides) -> Metrics:
    """Score the sessions as their TextGrids have them, in utterances with times."""
    return _score(sessions, [tag(session.transcript()) for session in sessions])


def score_bare_words(sessions: Sequence[Session], tag: TagSides) -> Metrics:
    """Score the sessions as turns of bare words: without utterances, times or any marks."""

    def bare(transcript: Transcript) -> Transcript:
        words = (Word(strip_punctuation(word.text), word.speaker) for word in transcript.words)
        return Transcript(tuple(words), language=transcript.language)

    return _score(sessions, [tag(bare(session.transcript())) for session in sessions])


def score_timed_words(sessions: Sequence[Session], tag: TagSides) -> Metrics:
    """Score bare words with times, which are made by sharing each utterance's among its letters."""
    return _score(sessions, [tag(_with_word_times(session.transcript())) for session in sessions])


def _with_word_times(transcript: Transcript) -> Transcript:
    words: list[Word] = []
    for passage, group in groupby(transcript.words, lambda word: word.passage):
        assert passage
        texts = [strip_punctuation(word.text) for word in group]
        letters = [0, *accumulate(map(len, texts))]
        times = np.interp(letters, (0, letters[-1]), (passage.start, passage.end)).tolist()
        words += [
            Word(text, passage.speaker, *span)
            for text, span in zip(texts, pairwise(times), strict=True)
        ]
    return Transcript(tuple(words), language=transcript.language)


def _score(sessions: Sequence[Session], by_session: Sequence[list[Sequence[Tags]]]) -> Metrics:
    sides = [side for session in sessions for side in sides_of(session)]
    found = [tags for each in by_session for tags in each]
    filled_pauses = DetectionCounts()
    # A French or Mandarin speaker is in three sessions.
    true_by_speaker: dict[tuple[int, str], list[Tags]] = defaultdict(list)
    found_by_speaker: dict[tuple[int, str], list[Tags]] = defaultdict(list)
    speakers = [(each, speaker) for each in sessions for speaker in each.transcript().streams]
    for (session, speaker), side, tags in zip(speakers, sides, found, strict=True):
        words, language = session.sides[speaker].words, session.language
        possible = (n for n, word in enumerate(words) if language.may_be_filled_pause(word.text))
        filled_pauses += DetectionCounts.of(
            [n for n in possible if tags[n].edit_term],
            [n for n, w in enumerate(words) if isinstance(w, DuelWord) and w.is_filled_pause],
        )
        true_by_speaker[session.pair, speaker] += side.tags
        found_by_speaker[session.pair, speaker] += tags
    return {
        "words": sum(len(side.tokens) for side in sides),
        "speakers": len(true_by_speaker),
        **score_tags(sides, found),
        **rate_correlations([*true_by_speaker.values()], [*found_by_speaker.values()]),
        "F_filled_pause": filled_pauses.f1,
        **score_by_class(sides, found),
        **score_calibration(sides, found),
    }
