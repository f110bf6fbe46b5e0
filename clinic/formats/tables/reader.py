"""Tables with a row for each word or each turn, and tables of speaker turns without text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, dropwhile, islice, pairwise
from pathlib import Path

from clinic.core.account import Omissions
from clinic.core.errors import InputError, NotATranscriptError
from clinic.core.transcript import Role
from clinic.formats.document import Draft, Passage
from clinic.formats.labels.openings import COLON, Opening, key_of, recurring_speakers, speaker_of
from clinic.formats.labels.passages import assign_speakers, read_inner_labels, read_leading_labels
from clinic.formats.limits import WordCounter, check_speakers, check_words
from clinic.formats.tables.answer_lists import read_answer_lists
from clinic.formats.tables.cells import (
    TITLE_ROWS,
    Grid,
    GridRow,
    column_key,
    cut_text_into_grids,
    is_workbook,
    read_workbook_grids,
    rows_under,
)
from clinic.formats.tables.codes import YES, has_codes, read_codes
from clinic.formats.tables.columns import (
    ColumnFinder,
    Columns,
    fill_down,
    has_kind,
    is_header,
    names_two_kinds,
    speaker_label,
    split_span,
)
from clinic.formats.tables.speaker_columns import find_speaker_columns, stack_turns
from clinic.formats.tables.times import Timing, add_times
from clinic.formats.text import read_text, tidy_spaces
from clinic.formats.wording import (
    MAX_NAME_CHARACTERS,
    ends_sentence,
    is_boilerplate,
    is_clause,
    is_conversational,
    is_field_value,
    is_heading,
    is_note_label,
    mostly,
)

_NO_TABLE = (
    'it has no header row with "word" or "text", and "speaker" or "start", or no speech below it'
)
_LONGEST_LABEL_WORDS = 3  # Of a speaker's cell that has the small words of speech.
_OVERLAPPING_SHARE = 0.2  # Of a speaker's rows. Overlap with themselves is otherwise a rare slip.
_LONGEST_NAME_OR_TIME = 40  # Characters, in all but a few tables.


def read_speech_table(path: Path) -> dict[str, Draft]:
    """Read a CSV, TSV or Excel file, by each recording's name or under "" if it has only one."""
    if lists := read_answer_lists(path):
        return lists
    if not is_workbook(path):
        table = find_speech_table(cut_text_into_grids(read_text(path)))
        if table is None:
            raise NotATranscriptError(_NO_TABLE)
        return table.read_drafts(Omissions())

    tables, others = [], Omissions()
    for sheet in read_workbook_grids(path):
        if first := next(sheet.rows, None):
            table = find_speech_table([sheet._replace(rows=chain([first], sheet.rows))])
            if table:
                tables.append(table)
            else:
                others.add("sheets without a table of speech", sheet.place)
    if any(has_codes(table.headings) for table in tables):
        # In our own workbook, the sheet of turns repeats that of words.
        tables = [table for table in tables if "takes_floor" not in table.headings]
    if not tables:
        raise NotATranscriptError(_NO_TABLE)
    check_words(sum(table.count_words() for table in tables))
    if len(tables) == 1:
        return tables[0].read_drafts(others)
    return {
        f"{table.sheet.name}_{name}" if name else table.sheet.name: draft
        for table in tables
        for name, draft in table.read_drafts(others).items()
    }


def find_speech_table(
    readings: Iterable[Grid], *, only_plain: bool = False
) -> "SpeechTable | None":
    """Find the first of these readings of one grid in which it is a table of speech.

    With `only_plain` it must be one beyond doubt, since the text could be typed turns too.
    """
    unheaded = []
    for sheet in readings:
        top = list(islice(sheet.rows, TITLE_ROWS))
        for index, row in enumerate(top):
            headings, below = [column_key(cell) for cell in row.cells], top[index + 1 :]
            may_be_grid = not only_plain or (
                sheet.separator == "\t" and _has_width(below, len(headings))
            )
            if may_be_grid and (columns := find_speaker_columns(row, below)):
                rows = rows_under(headings, chain(below, sheet.rows), _row_of(sheet))
                table = _table(sheet, *stack_turns(row, rows, columns), top[:index])
                return table and replace(table, has_speaker_columns=True)
            if not is_header(headings):
                continue
            is_plain = sheet.separator == "\t" or names_two_kinds(headings)
            if not only_plain or (is_plain and _has_width(below, len(headings))):
                return _table(sheet, headings, chain(below, sheet.rows), top[:index])
        unheaded.append((sheet, top))
    # Commas are common in speech, so the rarer separators are tried first.
    for sheet, top in reversed(unheaded):
        width = max((len(row.cells) for row in top), default=0)
        if only_plain:
            has_colons = any(cell.endswith(":") for row in top for cell in row.cells)
            below_title = list(dropwhile(lambda row: len(row.cells) == 1, top))
            is_even = all(len(row.cells) == width for row in below_title)
            is_grid = sheet.separator == "\t" and width > 2 and is_even and not has_colons
        else:
            is_grid = width > 1 and (not sheet.separator or _has_width(top, width))
        if is_grid and _table(sheet, [""] * width, top):
            return _table(sheet, [""] * width, chain(top, sheet.rows))
    return None


def _has_width(rows: Iterable[GridRow], width: int) -> bool:
    return mostly(len(row.cells) == width for row in rows)


def _table(
    sheet: Grid, headings: list[str], below: Iterable[GridRow], titles: Sequence[GridRow] = ()
) -> "SpeechTable | None":
    rows, counter = [], WordCounter()
    for row in rows_under(headings, below, _row_of(sheet)):
        rows.append(row)
        check_words(len(rows))
        # Before the columns are known, only a long cell is sure to be speech.
        longest = max(row.cells, key=len)
        if len(longest) > _LONGEST_NAME_OR_TIME:
            counter.add(longest)
    columns = ColumnFinder(headings, rows).speech_columns()
    return SpeechTable(sheet, headings, rows, columns, titles) if columns else None


def _row_of(sheet: Grid) -> str:
    return f"{sheet.place} row".lstrip()


@dataclass(frozen=True)
class SpeechTable:
    """A grid whose columns are known."""

    sheet: Grid
    headings: list[str]
    rows: list[GridRow]
    columns: Columns
    titles: Sequence[GridRow] = ()
    """The rows above the header."""
    has_speaker_columns: bool = False
    """The file has a column for each speaker, from which these rows were made."""

    def read_drafts(self, of_file: Omissions) -> dict[str, Draft]:
        """Make a draft for each recording, or one under "". Each account begins with `of_file`."""
        speech = self.columns.speech
        check_words(self.count_words())
        names = [fill_down(self.rows, column) for column in self.columns.recording]
        recordings: dict[str, list[GridRow]] = {}
        for row, *parts in zip(self.rows, *names, strict=True):
            if _cell(row, speech) and not all(parts):
                raise InputError(f"{self._place(row)}: it names no recording, as later rows do")
            recordings.setdefault("_".join(parts), []).append(row)
        spoken = {k: v for k, v in recordings.items() if any(_cell(row, speech) for row in v)}
        if len(spoken) <= 1:
            spoken = {"": self.rows}
        return {name: self._draft(rows, of_file) for name, rows in spoken.items()}

    def count_words(self) -> int:
        return sum(len(_cell(row, self.columns.speech).split()) for row in self.rows)

    def read_turns(self) -> list[Passage]:
        """Read who speaks when, where the table has no speech."""
        speaker = self.columns.speaker
        rows = [Passage(_cell(row, speaker), "", place=self._place(row)) for row in self.rows]
        return self._timed(rows, self.rows)[0]

    def _place(self, row: GridRow) -> str:
        return f"{_row_of(self.sheet)} {row.number}"

    def _draft(self, rows: list[GridRow], of_file: Omissions) -> Draft:
        columns, omissions = self.columns, Omissions()
        omissions.extend(of_file)
        for row in self.titles:
            omissions.add("rows above the header", self._place(row))
        for column in columns.unused:
            place = f"{self.sheet.place} column {column + 1}".lstrip()
            omissions.add("columns that are neither speaker, time nor speech", place)
        rows = list(self._keep_speech(rows, omissions))
        passages, unit = self._timed(list(self._passages(rows)), rows)
        if columns.speaker is None and not columns.holds_words:
            passages = read_leading_labels(passages) or passages
        passages = assign_speakers(passages, omissions)
        _check_one_recording(passages)
        if columns.holds_words:
            draft = Draft.of_words(passages)
            if has_codes(self.headings):
                cells = {self._place(row): row.cells for row in rows}
                places = (passage.place for passage in passages if passage.text.strip())
                for word, place in zip(draft.words, places, strict=True):
                    named = dict(zip(self.headings, cells[place], strict=True))
                    word.codes = read_codes(named, place)
        else:
            draft = Draft.of_passages(read_inner_labels(passages))
        draft.roles = self._read_roles(rows)
        return draft.with_account(self._layout(unit), omissions)

    def _keep_speech(self, rows: list[GridRow], omissions: Omissions) -> Iterator[GridRow]:
        """Keep the rows that hold speech, and account for the others."""
        columns, has_begun = self.columns, False
        for row in rows:
            label, text = _cell(row, columns.speaker), _cell(row, columns.speech)
            if not columns.holds_words and not (label + text).strip("-: ") and label:
                continue  # The rule below a header in Markdown.
            if not text:
                if sum(map(bool, row.cells)) == 1 or len(label) > MAX_NAME_CHARACTERS:
                    omissions.add("rows without speech", self._place(row))
            elif not columns.holds_words and self._is_remark(row, is_above=not has_begun):
                omissions.add("rows of headings and remarks", self._place(row))
            else:
                has_begun |= bool(label) or columns.speaker is None
                yield row

    def _is_remark(self, row: GridRow, *, is_above: bool) -> bool:
        label = speaker_label(_cell(row, self.columns.speaker))
        text = _cell(row, self.columns.speech)
        if not label:
            return is_boilerplate(text)
        if is_above and not any(self.headings):
            is_unknown_header = sum(label in other.cells for other in self.rows[:TITLE_ROWS]) == 1
            is_word = " " not in text and not ends_sentence(text) and len(self.rows) > 2
            if is_field_value(text) or (is_unknown_header and is_word):
                return True
        if not is_heading(label) or key_of(label) in self._speakers:
            return False
        return is_note_label(label) or not (is_conversational(text) or ends_sentence(text))

    @cached_property
    def _speakers(self) -> set[str]:
        """The keys of the labels that are speakers' beyond doubt."""
        speaker, speech = self.columns.speaker, self.columns.speech
        return recurring_speakers(
            Opening(speaker_label(_cell(row, speaker)), _cell(row, speech), has_stamp=False)
            for row in self.rows
        )

    def _passages(self, rows: list[GridRow]) -> Iterator[Passage]:
        columns = self.columns
        labels = [speaker_label(_cell(row, columns.speaker)) for row in rows]
        counts = Counter(map(key_of, labels))
        speakers = {label: speaker_of(label, counts) for label in set(labels)}
        check_speakers(len({key_of(speaker) for speaker in speakers.values() if speaker}))
        for row, label in zip(rows, labels, strict=True):
            place, text = self._place(row), _cell(row, columns.speech)
            if len(label) > MAX_NAME_CHARACTERS or (
                label.count(" ") >= _LONGEST_LABEL_WORDS and is_clause(label)
            ):
                raise InputError(f"{place}: it has speech where the other rows have the speaker")
            if not columns.holds_words:
                text = tidy_spaces(text.replace("&nbsp;", " "))
            if ":" in text and columns.speaker is not None and not columns.holds_words:
                text = _drop_own_label(text, label, counts, place)
            yield Passage(
                speakers[label],
                text,
                place=place,
                task=_cell(row, columns.task),
                left_out=_cell(row, columns.left_out).lower() in YES,
            )

    def _timed(self, passages: list[Passage], rows: list[GridRow]) -> tuple[list[Passage], str]:
        columns = self.columns
        indices: tuple[int | None, ...] = (columns.start, columns.end, columns.length)
        if columns.span is not None:
            indices = (columns.span,) * 3
            cells = (_cell(row, columns.span) for row in rows)
            timings = [Timing(*(split_span(cell) or (cell, "")), "") for cell in cells]
        elif columns.start is None or (indices[1:] == (None, None) and not columns.holds_words):
            return passages, ""  # A turn's start alone measures nothing.
        else:
            timings = [Timing(*(_cell(row, index) for index in indices)) for row in rows]
        return add_times(passages, timings, columns.unit, Timing(*map(self._name_column, indices)))

    def _name_column(self, column: int | None) -> str:
        """Name a column for the user. Only a heading that we know is sure to be no speech."""
        if column is None:
            return ""
        heading = self.headings[column]
        kinds = ("speaker", "person", "word", "text", "start", "end", "length", "time", "recording")
        return f'"{heading}"' if has_kind(heading, *kinds) else f"column {column + 1}"

    def _read_roles(self, rows: list[GridRow]) -> dict[str, Role]:
        """Read the roles that a `role` column states, for the speakers who have only one."""
        columns = self.columns
        guess = self.headings.index("role_is_guess") if "role_is_guess" in self.headings else None
        stated = {
            (speaker_label(_cell(row, columns.speaker)), _cell(row, columns.role).lower())
            for row in rows
            if _cell(row, columns.role) and _cell(row, guess).lower() not in YES
        }
        counts = Counter(speaker for speaker, _ in stated)
        roles = {role.value: role for role in Role} | {"doctor": Role.CLINICIAN}
        return {name: roles[role] for name, role in stated if role in roles and counts[name] == 1}

    def _layout(self, unit: str) -> str:
        columns = self.columns
        if self.has_speaker_columns:
            parts = ["a column for each speaker"]
        else:
            parts = [f"a row for each {'word' if columns.holds_words else 'turn'}"]
            parts.append(f"speech in {self._name_column(columns.speech)}")
            if columns.speaker is not None:
                parts.append(f"the speaker in {self._name_column(columns.speaker)}")
        if unit:
            parts.append(f"times in {unit}")
        if columns.recording:
            parts.append(
                f"the recording in {' and '.join(map(self._name_column, columns.recording))}"
            )
        return ", ".join(parts)


def _cell(row: GridRow, column: int | None) -> str:
    return "" if column is None else row.cells[column]


def _drop_own_label(text: str, label: str, counts: Counter[str], place: str) -> str:
    """Remove the speaker's own name from a cell of speech, and refuse another speaker's."""
    lines = re.split(r"\n|(?<=[.?!]) ", text)
    for index, line in enumerate(lines):
        opening = COLON.opening(line.strip())
        if opening and key_of(opening.label) == key_of(label):
            lines[index] = opening.speech
        elif opening and key_of(opening.label) in counts:
            raise InputError(
                f"{place}: its speech has another speaker's name; give each turn a row"
            )
    return " ".join(lines)


def _check_one_recording(passages: Sequence[Passage]) -> None:
    """Refuse speakers who talk over themselves throughout, as in several pooled recordings."""
    rows = [
        (p.speaker, p.span, n) for n, p in enumerate(passages) if p.span and p.span.duration > 0
    ]
    rows.sort(key=lambda row: (row[0], row[1].start))
    again = [
        max(m, n)
        for (speaker, a, m), (other, b, n) in pairwise(rows)
        if speaker == other and abs(m - n) > 1 and 2 * a.overlap(b) > min(a.duration, b.duration)
    ]
    if len(again) > max(1, _OVERLAPPING_SHARE * len(rows)):
        raise InputError(
            f"{passages[min(again)].place}: its times were used before; if the table holds several "
            'recordings, name them in a column headed "recording"'
        )
