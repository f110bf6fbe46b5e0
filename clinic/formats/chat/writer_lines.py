"""Dividing a transcript into CHAT's lines, with bullets that keep to CHAT's rules."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from clinic.core.lexicon import UNINTELLIGIBLE, is_unintelligible, is_word
from clinic.core.transcript import Span, TaggedTranscript, Word
from clinic.core.version import Version

_SELF_OVERLAP_MS = 500  # The most that TalkBank's validator allows between a speaker's lines.

Entry = tuple[int | None, Word]
"""A word and its position. An "xxx" that stands for an unintelligible span has none."""


@dataclass
class MainLine:
    entries: list[Entry]
    task: str = ""
    continues: bool = False
    """Its utterance began on an earlier line."""
    breaks_off: bool = False
    """Its utterance goes on in a later line."""
    bullet_ms: tuple[int, int] | None = None
    shares_bullet: bool = False
    """It lies in the timed passage whose bullet is on an earlier line."""

    @property
    def speaker(self) -> str:
        return self.entries[0][1].speaker

    @property
    def span(self) -> Span | None:
        spans = [span for _, word in self.entries if (span := word.around)]
        if not spans:
            return None
        return Span(min(s.start for s in spans), max(s.end for s in spans), self.speaker)


def divide_into_lines(version: Version) -> list[MainLine]:
    """Divide a transcript into main lines, each with its task and its bullet."""
    transcript = version.transcript
    lines = []
    for positions in _cut_utterances(version):
        spoken = [i for i in positions if is_word(transcript.words[i].text)]
        line = MainLine([(i, transcript.words[i]) for i in positions])
        line.task = version.task_names.get(transcript.words[positions[0]].id, "")
        if spoken:
            line.continues = not transcript.tags[spoken[0]].starts_utterance
            line.breaks_off = not transcript.tags[spoken[-1]].ends_utterance
        lines.append(line)
    lines = _add_unintelligible(lines, transcript)
    _add_bullets(lines)
    return lines


def _cut_utterances(version: Version) -> list[list[int]]:
    """Cut the utterances where a task begins or ends, since a gem holds whole lines.

    They are also cut after a transcriber's own terminator or postcode, which must end a line.
    Without word times only the lines' order tells who spoke when, so an utterance is then also
    cut where another speaker comes in, and where a timed passage ends.
    """
    transcript = version.transcript
    words, utterance_of = transcript.words, _utterance_numbers(transcript)

    def line(position: int) -> object:
        passage = None if transcript.has_word_times else words[position].passage
        return utterance_of[position], version.task_names.get(words[position].id, ""), passage

    order = sorted(utterance_of)
    if transcript.has_word_times:
        order.sort(key=utterance_of.__getitem__)
    lines: list[list[int]] = []
    for _, run in groupby(order, line):
        has_ended = True
        for position in run:
            if has_ended:
                lines.append([])
            lines[-1].append(position)
            has_ended = bool((codes := words[position].chat) and codes.ends_line)
    return sorted(lines)


def _utterance_numbers(transcript: TaggedTranscript) -> dict[int, int]:
    """Number each position's utterance. An "xxx" joins the one beside it, or makes its own."""
    numbers = {i: n for n, utterance in enumerate(transcript.utterances) for i in utterance}
    words, unfinished = transcript.words, dict[str, int]()
    for speaker, turn in transcript.turns():
        waiting: list[int] = []
        previous = None
        for i in turn:
            if i in numbers:
                numbers |= dict.fromkeys(waiting, numbers[i])
                waiting, previous = [], i
                unfinished[speaker] = numbers[i]
                if transcript.tags[i].ends_utterance:
                    del unfinished[speaker]
            elif not is_unintelligible(words[i].text):
                continue
            elif speaker in unfinished:
                numbers[i] = unfinished[speaker]
            elif previous is not None and not words[previous].text.endswith(tuple(".?!")):
                numbers[i] = numbers[previous]
            elif words[i].text.endswith(tuple(".?!")):
                numbers |= dict.fromkeys([*waiting, i], -1 - i)
                waiting, previous = [], None
            else:
                waiting.append(i)
        numbers |= dict.fromkeys(waiting, -1 - turn[-1])
    return numbers


def _add_unintelligible(lines: list[MainLine], transcript: TaggedTranscript) -> list[MainLine]:
    """Add an "xxx" for each span that has none: within its speaker's line, or on its own."""
    written = {word.around for word in transcript.words if is_unintelligible(word.text)}
    timed: dict[str, list[tuple[Span, MainLine]]] = defaultdict(list)
    for line in lines:
        if span := line.span:
            timed[line.speaker].append((span, line))
    alone = []
    for span in sorted(transcript.unintelligible, key=lambda span: span.start):
        if span in written:
            continue
        own = timed[span.speaker]
        index = bisect_left(own, span.start, key=lambda each: each[0].start) - 1
        if transcript.has_word_times and index >= 0 and span.start < own[index][0].end:
            _insert(own[index][1], Word(UNINTELLIGIBLE, span.speaker, span.start, span.end))
        else:
            alone.append(span)
    return list(_merged(lines, alone))


def _insert(line: MainLine, word: Word) -> None:
    later = (
        index
        for index, (_, other) in enumerate(line.entries)
        if other.start is not None and word.start is not None and other.start > word.start
    )
    line.entries.insert(next(later, len(line.entries)), (None, word))


def _merged(lines: Sequence[MainLine], unintelligible: Sequence[Span]) -> Iterator[MainLine]:
    waiting, task = list(reversed(unintelligible)), ""
    for line in lines:
        span = line.span
        while waiting and span and waiting[-1].start < span.start:
            yield _wordless(waiting.pop(), task if task == line.task else "")
        yield line
        task = line.task
    yield from (_wordless(span, "") for span in reversed(waiting))


def _wordless(span: Span, task: str) -> MainLine:
    return MainLine([(None, Word(UNINTELLIGIBLE, span.speaker, passage=span))], task)


def _add_bullets(lines: Sequence[MainLine]) -> None:
    """Give the lines bullets that start in order, have a length, and hardly overlap.

    A passage's time can't be divided among its utterances, so its first line has all of it.
    """
    latest_start, latest = 0, dict[str, tuple[Span, int]]()
    for line in lines:
        if (span := line.span) is None:
            continue
        previous, previous_end = latest.get(line.speaker, (None, 0))
        start, end = max(round(span.start * 1000), latest_start), round(span.end * 1000)
        if start < previous_end - _SELF_OVERLAP_MS:
            start = previous_end
        if span == previous:
            line.shares_bullet = True
        elif start < end:
            line.bullet_ms = start, end
            latest_start, latest[line.speaker] = start, (span, end)
