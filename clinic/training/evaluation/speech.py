"""How verbatim a transcript is, how true its times are, and whether it has the right speakers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from statistics import median

from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from clinic.core.lexicon import is_fragment, is_word
from clinic.core.transcript import TaggedTranscript, Word
from clinic.languages import ENGLISH
from clinic.training.corpora.recordings import ReferenceTranscript
from clinic.training.evaluation.counts import DetectionCounts, Metrics, ratio

PAUSE_SECONDS = 0.5
_FRAGMENT_SLACK_SECONDS = 0.3
_FILLER = "uh"
_SPELT_OUT = {
    "ok": "okay",
    "alright": "all right",
    "gonna": "going to",
    "wanna": "want to",
    "kinda": "kind of",
}


@dataclass(frozen=True)
class SpeechScore:
    """Counts for one recording; add scores to pool recordings."""

    errors: int = 0
    words: int = 0
    matched: int = 0
    right_speaker: int = 0
    fillers: DetectionCounts = field(default_factory=DetectionCounts)
    fragments: DetectionCounts = field(default_factory=DetectionCounts)
    repeats: DetectionCounts = field(default_factory=DetectionCounts)
    pauses: DetectionCounts = field(default_factory=DetectionCounts)
    repairs: DetectionCounts = field(default_factory=DetectionCounts)
    boundary_errors: tuple[float, ...] = ()

    def __add__(self, other: "SpeechScore") -> "SpeechScore":
        return SpeechScore(
            **{name: value + vars(other)[name] for name, value in vars(self).items()}
        )

    def figures(self) -> Metrics:
        return {
            "WER": ratio(self.errors, self.words),
            "fillers_true": self.fillers.true,
            "filler_recall": self.fillers.recall,
            "filler_precision": self.fillers.precision,
            "fragments_true": self.fragments.true,
            "fragments_written": self.fragments.found,
            "fragment_recall": self.fragments.recall,
            "repeats_true": self.repeats.true,
            "repeats_written": self.repeats.found,
            "F_repair_onsets": self.repairs.f1,
            "right_speaker": ratio(self.right_speaker, self.matched),
            "boundary_error_s": median(self.boundary_errors) if self.boundary_errors else None,
            "pause_precision": self.pauses.precision,
            "pause_recall": self.pauses.recall,
        }


def score_speech(reference: ReferenceTranscript, transcript: TaggedTranscript) -> SpeechScore:
    """Score a recognised transcript against a person's transcript of the same recording."""
    true = list(_normalise_words([word for word in reference.words if not is_fragment(word.text)]))
    found = list(_normalise_words([word for word in transcript.words if is_word(word.text)]))
    true_texts, found_texts = [word.text for word in true], [word.text for word in found]
    edits = Levenshtein.editops(true_texts, found_texts)
    pairs = [
        (true[block.a + i], found[block.b + i])
        for block in edits.as_matching_blocks()
        for i in range(block.size)
    ]
    onsets = (transcript.words[repair.onset].start or 0 for repair in transcript.repairs)
    labelled = reference.repair_onsets
    return SpeechScore(
        errors=len(edits),
        words=len(true),
        matched=len(pairs),
        right_speaker=count_right_speakers(
            [a.speaker for a, _ in pairs], [b.speaker for _, b in pairs]
        ),
        fillers=DetectionCounts(
            hits=sum(a.text == _FILLER for a, _ in pairs),
            found=found_texts.count(_FILLER),
            true=true_texts.count(_FILLER),
        ),
        fragments=_count_fragments(reference.words, transcript.words),
        repeats=DetectionCounts(found=_count_repeats(found_texts), true=_count_repeats(true_texts)),
        pauses=_count_pauses(reference.words, transcript),
        repairs=DetectionCounts()
        if labelled is None
        else DetectionCounts.in_windows(onsets, labelled),
        boundary_errors=tuple(
            abs(ours - theirs)
            for a, b in pairs
            for theirs, ours in ((a.start, b.start), (a.end, b.end))
            if ours is not None and theirs is not None
        ),
    )


def _normalise_words(words: Sequence[Word]) -> Iterator[Word]:
    """Drop case and punctuation, spell out numbers, and write every filler as the same word.

    No filler is deleted.
    """
    for word in words:
        for piece in _split_number(word.text):
            text = (
                _FILLER
                if ENGLISH.is_filled_pause(piece)
                else re.sub("[-']", "", ENGLISH.normalise(piece))
            )
            for part in _SPELT_OUT.get(text, text).split():
                yield replace(word, text=part)


def _split_number(text: str) -> list[str]:
    """Split a number, such as "39" or "thirty-nine", into its words. Other words stay whole."""
    pieces = re.split("[-_]", ENGLISH.spell_numbers(text))
    return (
        pieces
        if any(ENGLISH.normalise(piece) in ENGLISH.number_words for piece in pieces)
        else [text]
    )


def _count_fragments(true: Sequence[Word], found: Sequence[Word]) -> DetectionCounts:
    """Count the cut-off words. One is found if any is written at about its time."""
    theirs, ours = ([w.span for w in words if is_fragment(w.text)] for words in (true, found))
    hits = sum(
        any(a and b and a.overlap(b) > -_FRAGMENT_SLACK_SECONDS for b in ours) for a in theirs
    )
    return DetectionCounts(hits, len(ours), len(theirs))


def _count_repeats(texts: Sequence[str]) -> int:
    """Count the words that equal the one before. A decoding loop gives far too many."""
    return len(texts) - sum(1 for _ in groupby(texts))


def count_right_speakers(true: Sequence[str], found: Sequence[str]) -> int:
    """Count the words with the right speaker, under the best one-to-one matching of speakers."""
    if not true:
        return 0
    table = contingency_matrix(true, found)
    return int(table[linear_sum_assignment(table, maximize=True)].sum())


def _find_silences(times: Sequence[tuple[float | None, float | None]]) -> list[tuple[float, float]]:
    timed = sorted((start, end) for start, end in times if start is not None and end is not None)
    silences, latest = [], 0.0
    for (_, end), (start, _) in pairwise(timed):
        latest = max(latest, end)
        if start - latest >= PAUSE_SECONDS:
            silences.append((latest, start))
    return silences


def _count_pauses(words: Sequence[Word], transcript: TaggedTranscript) -> DetectionCounts:
    """Count the silences of all speakers. Two match if they share over half of their joint time."""
    true = _find_silences([(word.start, word.end) for word in words])
    if not true:
        return DetectionCounts()
    times = [(word.start, word.end) for word in transcript.words]
    times += [(span.start, span.end) for span in transcript.unintelligible]
    found = _find_silences(times)
    hits = sum(
        min(a[1], b[1]) - max(a[0], b[0]) > (max(a[1], b[1]) - min(a[0], b[0])) / 2
        for a in true
        for b in found
    )
    return DetectionCounts(hits, len(found), len(true))
