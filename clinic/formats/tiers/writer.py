"""An analysis as timed intervals, in the tiers that Praat and ELAN show."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.lexicon import UNINTELLIGIBLE, is_unintelligible, is_word
from clinic.core.transcript import Span, TaggedTranscript
from clinic.formats.export_notes import one_line, printable, stated_roles
from clinic.formats.tiers.contents import Interval, Tier
from clinic.formats.tiers.own_tiers import (
    LEFT_OUT,
    ROLE_IN_DOUBT,
    TASKS,
    VISIT,
    TierPart,
    left_out_label,
)

_DECIMALS = 3  # ELAN's times are whole milliseconds.


class _Piece(NamedTuple):
    """An interval, with the positions of the words in it."""

    start: float
    end: float
    text: str
    positions: Sequence[int] = ()


def spoken_lines(transcript: TaggedTranscript) -> list[tuple[Span, str]]:
    """List timed utterances, or passages where only those have times, in time order."""
    lines = [
        (Span(piece.start, piece.end, speaker), piece.text)
        for speaker in transcript.streams
        for piece in _add_unintelligible(_utterances(transcript, speaker), transcript, speaker)
    ]
    return sorted(lines, key=lambda line: line[0].start)


def task_intervals(analysis: Analysis) -> list[Interval]:
    """Make an interval for each timed stretch of a task."""
    groups = ((positions, one_line(name)) for name, positions in analysis.tasks)
    return _intervals(_make_pieces(analysis.transcript, groups, keep_untimed=False))


def build_tiers(analysis: Analysis) -> list[Tier]:
    """Make the tiers: each speaker's speech, role and left-out words, the tasks and the visit."""
    transcript, roles = analysis.transcript, stated_roles(analysis)
    parts = {speaker: _speech(transcript, speaker) for speaker in transcript.streams}
    tiers = [
        _tier(speaker, part, _intervals(pieces))
        for speaker, own in parts.items()
        for part, pieces in own.items()
    ]
    end = max(interval.end for tier in tiers for interval in tier.intervals)
    for speaker, own in parts.items():
        role = str(roles.get(speaker, ROLE_IN_DOUBT))
        tiers.append(_tier(speaker, TierPart.ROLE, [Interval(0, end, role)]))
        if left_out := list(_left_out(own.get(TierPart.WORDS, own[TierPart.UTTERANCES]), analysis)):
            tiers.append(_tier(speaker, TierPart.LEFT_OUT, left_out))
    if tasks := task_intervals(analysis):
        tiers.append(Tier(TASKS, tasks))
    if visit := one_line(str(analysis.visit)):
        tiers.append(Tier(VISIT, [Interval(0, end, visit)]))
    return tiers


def _tier(speaker: str, part: TierPart, intervals: Sequence[Interval]) -> Tier:
    return Tier(part.of(one_line(speaker)), intervals, one_line(speaker))


def _intervals(pieces: Iterable[_Piece]) -> list[Interval]:
    return [Interval(piece.start, piece.end, piece.text) for piece in pieces]


def _speech(transcript: TaggedTranscript, speaker: str) -> dict[TierPart, list[_Piece]]:
    """Make a speaker's utterances and, given word times, their words, repairs and edit terms."""
    stream, utterances = transcript.streams[speaker], _utterances(transcript, speaker)
    parts = {TierPart.UTTERANCES: _add_unintelligible(utterances, transcript, speaker)}
    if not transcript.has_word_times:
        return parts
    words = _make_pieces(transcript, (([i], _text(transcript, [i])) for i in stream))
    parts[TierPart.WORDS] = _add_unintelligible(words, transcript, speaker)
    # Chained repairs share words, and a tier's intervals can't, so each marks its reparandum.
    repairs = [r for r in transcript.repairs if transcript.words[r.onset].speaker == speaker]
    marks = sorted((r.reparandum, r.kind.value) for r in repairs)
    parts[TierPart.REPAIRS] = _make_pieces(transcript, marks, keep_untimed=False)
    runs = groupby(stream, lambda i: transcript.tags[i].edit_term)
    edit_terms = (list(run) for is_edit_term, run in runs if is_edit_term)
    labelled = ((run, _text(transcript, run)) for run in edit_terms)
    parts[TierPart.EDIT_TERMS] = _make_pieces(transcript, labelled, keep_untimed=False)
    return parts


def _utterances(transcript: TaggedTranscript, speaker: str) -> list[_Piece]:
    words = transcript.words
    groups: list[Sequence[int]]
    if transcript.has_word_times:
        groups = [u for u in transcript.utterances if words[u[0]].speaker == speaker]
    else:
        own = (
            i
            for i, word in enumerate(words)
            if word.speaker == speaker and (is_word(word.text) or is_unintelligible(word.text))
        )
        groups = [list(run) for _, run in groupby(own, lambda i: words[i].around)]
    return _make_pieces(transcript, ((group, _text(transcript, group)) for group in groups))


def _add_unintelligible(
    pieces: Sequence[_Piece], transcript: TaggedTranscript, speaker: str
) -> list[_Piece]:
    """Add "xxx" wherever the speaker's unintelligible speech lies between the pieces."""
    spans = [span for span in transcript.unintelligible if span.speaker == speaker]
    spans.sort(key=lambda span: span.start, reverse=True)
    merged: list[_Piece] = []
    for piece in (*pieces, None):
        while spans and (piece is None or spans[-1].start < piece.start):
            span = spans.pop()
            start = max(round(span.start, _DECIMALS), merged[-1].end if merged else 0)
            end = round(min(span.end, piece.start) if piece else span.end, _DECIMALS)
            if start < end:
                merged.append(_Piece(start, end, UNINTELLIGIBLE))
        if piece:
            merged.append(piece)
    return merged


def _left_out(pieces: Sequence[_Piece], analysis: Analysis) -> Iterator[Interval]:
    """Make an interval over each run of pieces that is left out, and over each that partly is."""
    words = analysis.transcript.words

    def label(piece: _Piece) -> str:
        spoken = [i for i in piece.positions if is_word(words[i].text)]
        numbers = [n for n, i in enumerate(spoken, 1) if i in analysis.left_out]
        if not numbers:
            return ""
        return LEFT_OUT if len(numbers) == len(spoken) else left_out_label(numbers)

    for text, group in groupby(pieces, label):
        run = list(group)
        if text == LEFT_OUT:
            yield Interval(run[0].start, run[-1].end, text)
        elif text:
            yield from (Interval(piece.start, piece.end, text) for piece in run)


def _text(transcript: TaggedTranscript, positions: Sequence[int]) -> str:
    return " ".join(printable(transcript.words[i].text) for i in positions)


def _make_pieces(
    transcript: TaggedTranscript,
    groups: Iterable[tuple[Sequence[int], str]],
    *,
    keep_untimed: bool = True,
) -> list[_Piece]:
    """Make pieces that don't overlap. A label with no time of its own joins its neighbour's."""
    pieces: list[_Piece] = []
    waiting: list[str] = []
    waiting_positions: list[int] = []
    for positions, label in groups:
        spans = [span for i in positions if (span := transcript.words[i].around)]
        if not spans and not keep_untimed:
            continue
        previous_end = pieces[-1].end if pieces else 0
        start = max(round(min((s.start for s in spans), default=0), _DECIMALS), previous_end)
        end = round(max((s.end for s in spans), default=0), _DECIMALS)
        if end > start:
            text = " ".join([*waiting, label])
            pieces.append(_Piece(start, end, text, [*waiting_positions, *positions]))
            waiting, waiting_positions = [], []
        elif pieces:
            last = pieces[-1]
            pieces[-1] = last._replace(
                text=f"{last.text} {label}", positions=[*last.positions, *positions]
            )
        else:
            waiting.append(label)
            waiting_positions += positions
    if waiting and keep_untimed:
        raise InputError("this format needs times, and the transcript has none")
    return pieces
