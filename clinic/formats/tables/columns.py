"""Which of a table's columns hold the speaker, the times and the speech.

A heading says what a column may be, and its contents decide. Columns are referred to by index.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from clinic.core.errors import InputError
from clinic.formats.headings import HEADINGS
from clinic.formats.labels.openings import COLON
from clinic.formats.stamps import LEADING_STAMP, TRAILING_STAMP, is_stamp
from clinic.formats.tables.cells import GridRow
from clinic.formats.text import number
from clinic.formats.wording import (
    is_conversational,
    is_heading,
    is_name,
    mostly,
    names_role,
    sounds_spoken,
)

_SAMPLE_ROWS = 2000  # From the top. Every row is checked later, as it is read.
_SINGLE_WORD_SHARE = 0.7  # Of the cells under "word"; some hold "New York".
_FEW_ROWS = 10  # Too few to show that names recur, or that every row is a single word.
CONVERSATIONAL_SHARE = 0.25  # Of the cells of a column that no heading calls speech.
_NUMERIC = re.compile(r"[-+#]?[\d.,:' ]*\d(?:e[-+]?\d+)?[.)%s]?", re.IGNORECASE)

_SPAN = re.compile(
    r"[\[(]? (?P<start>\d[\d:.,]*) \s* (?:-->|[-–—]|to) \s* (?P<end>\d+[:.,][\d:.,]+) [\])]?",
    re.VERBOSE,
)
_DECIMAL = re.compile(r"\d{1,6}[.,]\d+")

_UNIT = r"(?:_?(?:in_)?(?P<unit>s|secs?|seconds|ms|msecs?|millis|milliseconds|mins?|minutes))?"
_CLOCK_FORM = r"(?:_(?:hh?_)?mm?_ss(?:_ms)?)?"
_TIME = rf"(?:_?time(?:stamp|code)?)?{_CLOCK_FORM}{_UNIT}"
_UNIT_ENDINGS = {
    "start": _TIME,
    "end": _TIME,
    "length": _CLOCK_FORM + _UNIT,
    "time": _CLOCK_FORM + _UNIT,
}
_PATTERNS = {
    kind: re.compile(f"(?:{headings.source}){_UNIT_ENDINGS.get(kind, '')}")
    for kind, headings in HEADINGS.table.items()
}
_PLAIN_HEADINGS = ("speaker", "text", "utterance", "dialogue", "speech", "content", "word", "words")
_LONGEST_HEADING_WORDS = 4
# The columns of text in our own words.csv, besides those that any table may have.
_OUR_COLUMNS = ("pos", "disfluency_tag", "utterance_tag", "patient", "visit")


@dataclass(frozen=True)
class Columns:
    """The index of each column whose meaning is known."""

    speech: int | None
    holds_words: bool = False
    """A row is one word, and not a turn."""
    speaker: int | None = None
    start: int | None = None
    end: int | None = None
    length: int | None = None
    span: int | None = None
    """The column that holds both times, as in "0:01 - 0:03"."""
    unit: str = ""
    """The unit of time that the headings state: "s", "ms", "min" or ""."""
    recording: tuple[int, ...] = ()
    """The columns that together tell the table's recordings apart."""
    role: int | None = None
    task: int | None = None
    left_out: int | None = None
    unused: tuple[int, ...] = ()
    """The columns that hold other text."""


def has_kind(heading: str, *kinds: str) -> bool:
    """Tell whether a heading is one of those that headings.toml gives for these kinds of column."""
    return any(_PATTERNS[kind].fullmatch(heading) for kind in kinds)


def names_two_kinds(headings: Sequence[str]) -> bool:
    """True for a row that names two of speaker, time and speech."""
    groups = (("speaker", "person"), ("start", "time"), ("word", "text"))
    named = [{h for h in headings if has_kind(h, *kinds)} for kinds in groups]
    return sum(map(bool, named)) >= 2 and len(set().union(*named)) >= 2


def is_header(headings: Sequence[str]) -> bool:
    """True for a row that names two kinds of column, or plainly names one."""
    if names_two_kinds(headings):
        return True
    filled = [heading for heading in headings if heading]
    are_short = all(heading.count("_") < _LONGEST_HEADING_WORDS for heading in filled)
    return len(filled) > 1 and are_short and not set(filled).isdisjoint(_PLAIN_HEADINGS)


def speaker_label(cell: str) -> str:
    """Return a speaker's cell without a colon, or a time that shares the cell."""
    if ":" not in cell:
        return cell
    label = " ".join(cell.split()).removesuffix(":")
    return TRAILING_STAMP.sub("", LEADING_STAMP.sub("", label)).strip(" :")


class ColumnFinder:
    """A table's headings and contents. Without a header, each heading is ""."""

    def __init__(self, headings: Sequence[str], rows: Sequence[GridRow]) -> None:
        self.headings, self.rows = headings, rows
        sample = rows[:_SAMPLE_ROWS]
        # A row with a single cell is often a footer or a remark, and says nothing of its column.
        fuller = [row for row in sample if sum(map(bool, row.cells)) > 1]
        if 2 * len(fuller) > len(sample):
            sample = fuller
        self.values = [[r.cells[i] for r in sample if r.cells[i]] for i in range(len(headings))]

    def _headed(self, *kinds: str) -> list[int]:
        return [i for i, heading in enumerate(self.headings) if has_kind(heading, *kinds)]

    def _unknown(self) -> list[int]:
        known = self._headed(*_PATTERNS)
        return [i for i in range(len(self.headings)) if i not in known and self.values[i]]

    def _named(self, heading: str) -> int | None:
        return self.headings.index(heading) if heading in self.headings else None

    def _share(self, column: int, test: Callable[[str], object]) -> float:
        values = self.values[column]
        return sum(1 for value in values if test(value)) / len(values) if values else 0

    def _is_text(self, column: int) -> bool:
        return self._share(column, lambda v: not (_NUMERIC.fullmatch(v) or is_stamp(v))) > 0.1

    def _changes(self, column: int) -> int:
        return sum(a != b for a, b in pairwise(self.values[column]))

    def speech_columns(self) -> Columns | None:
        """Find the columns of a table of speech. Return None if it holds no speech."""
        speech, holds_words = self._find_speech()
        if speech is None or "reference_screen" in self.headings:  # That is our features.csv.
            return None
        start, end, length, span = self._find_times()
        speaker = self._speaker(besides=(speech, start, end, span))
        is_headed = has_kind(self.headings[speech], "word", "text")
        if speaker is None:
            is_timed = is_headed and (start, span) != (None, None)
            is_speech = is_timed or self._share(speech, _has_label) > 0.5
        else:
            is_speech = is_headed or self._is_conversation(speaker)
        if not is_speech:
            return None
        role = self._named("role") if self._named("role") != speaker else None
        task, left_out = self._named("task"), self._named("left_out")
        used = {speech, speaker, start, end, length, span, role, task, left_out}
        recording = self._find_recording(speaker, start, besides=used)
        used |= {*recording, *self._headed("recording")}
        if "disfluency_tag" in self.headings:
            used |= set(map(self._named, _OUR_COLUMNS))
            # Those from a sheet of visits change only where the recording does.
            changes = sum(map(self._changes, recording))
            used |= {i for i in range(len(self.headings)) if self._changes(i) <= changes}
        unused = tuple(i for i in range(len(self.headings)) if i not in used and self._is_text(i))
        return Columns(
            speech=speech,
            holds_words=holds_words,
            speaker=speaker,
            start=start,
            end=end,
            length=length,
            span=span,
            unit=self._unit(start if span is None else span),
            recording=recording,
            role=role,
            task=task,
            left_out=left_out,
            unused=unused,
        )

    def turn_columns(self) -> Columns:
        """Find the columns of a table that says who speaks when, but not what."""
        start, end, length, span = self._find_times()
        speaker = self._speaker(besides=(start, end, span))
        return Columns(None, False, speaker, start, end, length, span, self._unit(start))

    def _is_conversation(self, speaker: int | None) -> bool:
        """Tell whether a column has roles or recurring names. A cover has each field once."""
        if speaker is None:
            return False
        labels = list(map(speaker_label, self.values[speaker]))
        return len(set(labels)) < len(labels) or mostly(map(names_role, labels)) or len(labels) == 2

    def _find_speech(self) -> tuple[int | None, bool]:
        """Find the column of speech, and whether its rows are single words."""
        single = {i: self._share(i, lambda v: " " not in v) for i in self._headed("word", "text")}
        texts = [i for i in single if self._is_text(i)]
        for column in self._headed("word"):
            if column in texts and single[column] >= _SINGLE_WORD_SHARE:
                return column, True
        if not texts:
            texts = [i for i in self._unknown() if self._is_text(i)]
            texts = [i for i in texts if self._share(i, is_conversational) >= CONVERSATIONAL_SHARE]
        texts = [i for i in texts if self._share(i, sounds_spoken) > 0] or texts
        texts = [i for i in texts if "verbatim" in self.headings[i]] or texts
        if not texts:
            return None, False
        first, *others = texts
        if differing := [i for i in others if self.values[i] != self.values[first]]:
            if not any(self.headings):
                return None, False
            raise InputError(
                f"{_list_columns([first, *differing])} may each be the speech; "
                'head the verbatim one "text" and any other "notes"'
            )
        is_long = len(self.values[first]) >= _FEW_ROWS
        return first, is_long and single.get(first) == 1

    def _speaker(self, besides: Iterable[int | None]) -> int | None:
        def free(columns: list[int]) -> list[int]:
            return [i for i in columns if i not in taken and self.values[i]]

        taken = set(besides)
        plain, others = free(self._headed("speaker")), free(self._headed("person"))
        if varied := [i for i in plain if self._changes(i)]:
            return next((i for i in varied if self._is_text(i)), varied[0])
        if plain:
            return plain[0]
        named = [i for i in free(self._unknown()) if self._holds_speakers(i)]
        # A participant's code stays the same while the speakers take turns.
        best = max(others, key=self._changes, default=None)
        if best is not None and all(self._changes(best) >= self._changes(i) for i in named):
            return best
        if len(named) > 1 and not any(self.headings):
            named = [i for i in named if self._share(i, names_role) > 0.5]
        elif len(named) > 1:
            raise InputError(
                f'{_list_columns(named)} may each be the speaker; head one of them "speaker"'
            )
        return named[0] if len(named) == 1 else None

    def _holds_speakers(self, column: int) -> bool:
        labels = list(map(speaker_label, self.values[column]))
        names = set(labels)
        if len(names) < 2 or mostly(map(_NUMERIC.fullmatch, labels)):
            return False
        if mostly(map(names_role, labels)):
            return True
        recur = 2 * len(names) <= len(labels)
        if mostly(is_name(label) or (recur and is_heading(label)) for label in labels):
            return recur or len(labels) <= _FEW_ROWS
        # Beside a header, a few recurring words in lower case are more likely someone's codes.
        return recur and not any(self.headings) and not mostly(map(sounds_spoken, labels))

    def _find_times(self) -> tuple[int | None, int | None, int | None, int | None]:
        """Find the columns of the start, the end, the length, and both times in one."""
        start, end, length = (
            next((i for i in self._headed(kind) if not self._is_names(i)), None)
            for kind in ("start", "end", "length")
        )
        if start is not None:
            return start, end, length if end is None else None, None
        loose = self._headed("time") + self._unknown()
        clocks = [i for i in loose if self._share(i, is_stamp) > 0.5]
        if spans := [i for i in loose if self._share(i, split_span) > 0.5]:
            return None, None, None, spans[0]
        if timed := [i for i in self._headed("time") if not self._is_text(i)]:
            return timed[0], end, length if end is None else None, None
        if len(clocks) == 2 and end is None:
            return clocks[0], clocks[1], None, None
        decimals = [i for i in self._unknown() if self._share(i, _DECIMAL.fullmatch) == 1]
        if len(decimals) >= 2 and self._are_start_and_end(*decimals[:2]):
            return decimals[0], decimals[1], None, None
        return None, None, None, None

    def _are_start_and_end(self, first: int, second: int) -> bool:
        starts, ends = ([number(v) or 0 for v in self.values[i]] for i in (first, second))
        if len(starts) != len(ends) or starts != sorted(starts):
            return False
        return all(start < end for start, end in zip(starts, ends, strict=True))

    def _is_names(self, column: int) -> bool:
        """True where "From" and "To" head people, and not times."""
        return self.headings[column] in ("from", "to", "in", "out") and self._is_text(column)

    def _unit(self, column: int | None) -> str:
        heading = "" if column is None else self.headings[column]
        match = _PATTERNS["start"].fullmatch(heading) or _PATTERNS["time"].fullmatch(heading)
        if not match or not (unit := match["unit"]):
            return ""
        if unit.startswith("min"):
            return "min"
        return "s" if unit.startswith("s") else "ms"

    def _find_recording(
        self, speaker: int | None, start: int | None, besides: set[int | None]
    ) -> tuple[int, ...]:
        """Find the columns that split the rows into recordings. Refuse one that only may."""
        found: list[int] = []
        speakers = fill_down(self.rows, speaker)
        keys: list[tuple[str, ...]] = [()] * len(self.rows)
        named = self._headed("recording")
        for column in named + self._headed("person") + self._unknown():
            if column in besides or column in found:
                continue
            values = fill_down(self.rows, column)
            if len(set(values)) < 2:
                continue
            finer = [(*key, value) for key, value in zip(keys, values, strict=True)]
            if len(set(finer)) == len(set(keys)):
                continue
            is_plain = column in named and not found and not self._is_counter(values)
            if not is_plain and not _are_conversations(finer, speakers):
                continue
            if column in self._unknown():
                if start is not None:
                    continue  # Pooled recordings are caught by their times.
                raise InputError(
                    f"column {column + 1} groups the rows as recordings would; head it "
                    '"recording" if it names them, or else "notes"'
                )
            found.append(column)
            keys = finer
        return tuple(found)

    def _is_counter(self, values: Sequence[str]) -> bool:
        """Tell whether each row has its own value, as where each utterance has a sound file."""
        return len(set(values)) == len(values) and "recording" not in self.headings


def _list_columns(columns: Sequence[int]) -> str:
    """Name columns by their numbers, since a heading may be a patient's name."""
    *others, last = (str(column + 1) for column in columns)
    return f"columns {', '.join(others)} and {last}"


def _has_label(cell: str) -> bool:
    opening = COLON.opening(cell.partition("\n")[0])
    return opening is not None and is_name(opening.label)


def _are_conversations(keys: Sequence[tuple[str, ...]], speakers: Sequence[str]) -> bool:
    """True if the rows of each key stand together, and most such blocks have several speakers."""
    blocks = [
        {speaker for _, speaker in block}
        for _, block in groupby(zip(keys, speakers, strict=True), lambda pair: pair[0])
    ]
    return len(blocks) == len(set(keys)) and mostly(len(block) > 1 for block in blocks)


def fill_down(rows: Sequence[GridRow], column: int | None) -> list[str]:
    """List a column's values. An empty cell repeats the one above, as merged cells do."""
    values, value = [], ""
    for row in rows:
        value = (row.cells[column] if column is not None else "") or value
        values.append(value)
    return values


def split_span(cell: str) -> tuple[str, str] | None:
    """Split a cell such as "0:01 - 0:03" into its two times."""
    match = _SPAN.fullmatch(cell)
    return (match["start"], match["end"]) if match else None
