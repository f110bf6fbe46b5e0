"""Match a transcript's words with the words that were recognised in its recording.

Either may hold much that the other lacks. Common words then agree by chance all along the longer
one, so only phrases count as evidence, and only where several lie close together.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Levenshtein

from clinic.core.errors import InputError
from clinic.languages import ENGLISH

# All in words.
_PHRASE = 3  # So many equal words in a row count as evidence.
_MAX_GAP = 30  # The longest gap between two phrases of one span.
_MAX_SURPLUS = 6  # More typed words than heard ones in a gap, or fewer, and they are not the same.
_REACH = 10  # How far beyond its outermost phrases a span is followed.
_MIN_CLUSTER_WORDS = 12  # Unrelated consultations share many shorter stock phrases.
_MIN_PIECE = 5  # Agreeing words between two uneven gaps. Fewer may be a phrase that was said twice.
_AMPLE = 100  # So many agreeing words are more than a doctor's usual greeting.
_MIN_AGREEMENT = 0.4
"""The share of the shorter side's words that must agree, where the evidence is ample."""
_MIN_BRIEF_AGREEMENT = 0.7
"""The share that must agree where evidence is scant. Two consultations may open alike."""


class PositionPair(NamedTuple):
    """A position among the transcript's words, and one among the recognised ones."""

    typed: int
    heard: int


class MatchedSpan(NamedTuple):
    """A stretch that is the same speech in both, from `start` up to but without `end`."""

    start: PositionPair
    end: PositionPair

    @property
    def typed(self) -> slice:
        return slice(self.start.typed, self.end.typed)

    @property
    def heard(self) -> slice:
        return slice(self.start.heard, self.end.heard)


def typed_positions(typed: Sequence[str], heard: Sequence[str]) -> list[list[int | None]]:
    """Map each heard word to its typed position or None, then any typed words missed after it.

    Typed words that can't be shown to be in the recording are in no list. Raises `InputError` if
    the two are not of the same conversation.
    """
    ours, theirs = ([ENGLISH.normalise(text) for text in texts] for texts in (typed, heard))
    positions: list[list[int | None]] = [[] for _ in heard]
    for passage in _match_ignoring_fillers(typed, heard):
        first = passage.start
        for step in Levenshtein.opcodes(ours[passage.typed], theirs[passage.heard]):
            own = range(first.typed + step.src_start, first.typed + step.src_end)
            is_inside = passage.start.typed < own.start and own.stop < passage.end.typed
            if step.tag in ("equal", "replace"):
                for at, position in enumerate(own, first.heard + step.dest_start):
                    positions[at].append(position)
            elif step.tag == "delete" and is_inside and len(own) <= _MAX_SURPLUS:
                positions[first.heard + step.dest_start - 1] += own
    return [own or [None] for own in positions]


def _match_ignoring_fillers(typed: Sequence[str], heard: Sequence[str]) -> list[MatchedSpan]:
    """Find the spans that are the same speech in both, as positions among all their words."""
    # Typists leave out fillers, and recognisers miss them, so they are no evidence.
    kept = [
        [i for i, text in enumerate(own) if not ENGLISH.is_filled_pause(text)]
        for own in (typed, heard)
    ]
    ours, theirs = (
        [ENGLISH.normalise(texts[i]) for i in own]
        for texts, own in zip((typed, heard), kept, strict=True)
    )

    def restored(at: PositionPair, *, is_end: bool) -> PositionPair:
        """The position among all words. A passage keeps the fillers that end either side."""
        positions = []
        for index, own, texts in zip(at, kept, (typed, heard), strict=True):
            if is_end:
                positions.append(len(texts) if index == len(own) else own[index - 1] + 1)
            else:
                positions.append(own[index] if index else 0)
        return PositionPair(*positions)

    return [
        MatchedSpan(restored(start, is_end=False), restored(end, is_end=True))
        for start, end in _match_spans(ours, theirs)
    ]


def _match_spans(typed: list[str], heard: list[str]) -> list[MatchedSpan]:
    """Find the spans that agree, or raise `InputError` if too few of the words do."""

    def agreeing(passage: MatchedSpan) -> int:
        return LCSseq.similarity(typed[passage.typed], heard[passage.heard])

    whole = MatchedSpan(PositionPair(0, 0), PositionPair(len(typed), len(heard)))
    shorter, longer = sorted(_sizes(whole))
    if _are_even(whole) and longer <= 2 * shorter:  # Both are too short to hold many phrases.
        passages = [whole]
    else:
        passages = []
        for cluster in _cluster_spans(list(_phrase_words(typed, heard))):
            pieces = [passage for passage in cluster if agreeing(passage) >= _MIN_PIECE]
            if sum(map(agreeing, pieces)) >= _MIN_CLUSTER_WORDS:
                passages += pieces
        passages = _widen_spans(passages, typed, heard)
    agreed = sum(map(agreeing, passages))
    share = _MIN_AGREEMENT if agreed >= _AMPLE else _MIN_BRIEF_AGREEMENT
    if not agreed or agreed < share * shorter:
        raise InputError(
            f"the transcript does not match the recording: of its {len(typed):,} words and the "
            f"{len(heard):,} that were heard, {agreed:,} agree. Check that they belong together, "
            "or analyse one alone"
        )
    return passages


def _phrase_words(typed: list[str], heard: list[str]) -> Iterator[PositionPair]:
    """Yield the word pairs of the longest sequence of phrases that both have in the same order."""
    phrases = [
        [tuple(words[i : i + _PHRASE]) for i in range(len(words) - _PHRASE + 1)]
        for words in (typed, heard)
    ]
    shared = set(phrases[0]) & set(phrases[1])
    starts = [[i for i, phrase in enumerate(own) if phrase in shared] for own in phrases]
    ours, theirs = ([own[i] for i in at] for own, at in zip(phrases, starts, strict=True))
    last = PositionPair(-1, -1)
    for block in LCSseq.opcodes(ours, theirs).as_matching_blocks():
        for step, word in product(range(block.size), range(_PHRASE)):
            pair = PositionPair(starts[0][block.a + step] + word, starts[1][block.b + step] + word)
            if pair.typed > last.typed and pair.heard > last.heard:
                last = pair
                yield pair


def _sizes(stretch: MatchedSpan) -> tuple[int, int]:
    return stretch.end.typed - stretch.start.typed, stretch.end.heard - stretch.start.heard


def _are_even(stretch: MatchedSpan) -> bool:
    """Whether its typed and its heard words may be the same speech, badly recognised."""
    typed, heard = _sizes(stretch)
    return max(typed, heard) <= _MAX_GAP and abs(typed - heard) <= _MAX_SURPLUS


def _cluster_spans(pairs: Sequence[PositionPair]) -> list[list[MatchedSpan]]:
    """Join matched words into spans, which end at an uneven gap, and group nearby spans."""
    clusters: list[list[MatchedSpan]] = []
    for pair in pairs:
        word = MatchedSpan(pair, PositionPair(pair.typed + 1, pair.heard + 1))
        gap = MatchedSpan(clusters[-1][-1].end, pair) if clusters else None
        if gap is None or max(_sizes(gap)) > _MAX_GAP:
            clusters.append([word])
        elif _are_even(gap):
            clusters[-1][-1] = clusters[-1][-1]._replace(end=word.end)
        else:
            clusters[-1].append(word)
    return clusters


def _widen_spans(
    passages: Sequence[MatchedSpan], typed: list[str], heard: list[str]
) -> list[MatchedSpan]:
    """Extend each span into the gaps beside it, as far as the words still agree."""
    edges = [
        PositionPair(0, 0),
        *(edge for each in passages for edge in each),
        PositionPair(len(typed), len(heard)),
    ]
    for number in range(0, len(edges) if passages else 0, 2):
        gap = MatchedSpan(edges[number], edges[number + 1])
        ours, theirs = typed[gap.typed], heard[gap.heard]
        is_first, is_last = number == 0, number == len(edges) - 2
        # At either end, typed words beyond the heard ones may be where the recording was cut.
        is_same = (is_first or is_last) and _are_even(gap) and len(ours) <= min(len(theirs), _REACH)
        after = PositionPair(0, 0)
        if not is_first:
            after = PositionPair(*_sizes(gap)) if is_same else _agreeing_start(ours, theirs)
            edges[number] = PositionPair(
                gap.start.typed + after.typed, gap.start.heard + after.heard
            )
        if not is_last:
            rest = ours[after.typed :][::-1], theirs[after.heard :][::-1]
            before = PositionPair(*_sizes(gap)) if is_same else _agreeing_start(*rest)
            edges[number + 1] = PositionPair(
                gap.end.typed - before.typed, gap.end.heard - before.heard
            )
    return [MatchedSpan(*ends) for ends in pairwise(edges)][1::2]


def _agreeing_start(typed: Sequence[str], heard: Sequence[str]) -> PositionPair:
    """Find the lengths of the longest prefixes that end alike and of which half or more agrees."""
    ends = (
        PositionPair(i, j)
        for (i, ours), (j, theirs) in product(
            enumerate(typed[:_REACH], 1), enumerate(heard[:_REACH], 1)
        )
        if ours == theirs and 2 * Levenshtein.distance(typed[:i], heard[:j]) <= max(i, j)
    )
    return max(ends, key=min, default=PositionPair(0, 0))
