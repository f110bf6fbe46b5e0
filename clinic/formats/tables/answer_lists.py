"""Fluency lists with a row for each answer, as SNAFU and forager keep them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, zip_longest
from pathlib import Path

from clinic.core.account import Omissions
from clinic.core.administrations import Test, TestKind
from clinic.core.errors import InputError, NotATranscriptError
from clinic.core.tasks import TaskKind, TimedTask
from clinic.core.transcript import Role
from clinic.core.visit import Visit
from clinic.formats.document import Draft, Passage, split_words
from clinic.formats.limits import check_words
from clinic.formats.tables.cells import read_table
from clinic.formats.tables.columns import has_kind
from clinic.formats.text import number
from clinic.formats.wording import mostly

_SPEAKER = "Participant"
_PERSON = ("id", "sid", "subject", "subject_id", "participant", "participant_id")
_ANSWER = ("item", "entry")
_LIST = ("listnum", "timepoint", "list")
_CATEGORY = ("category",)
_TIMES = {"seconds": 1.0, "rtstart": 0.001}
"""The headings of each answer's time since the list began, with their units in seconds."""
_INTERVAL = "rt"  # Milliseconds since the answer before.
_LONGEST_ANSWER = 3  # Words, in most answers. A questionnaire's items are longer.
_MAX_AGE = 120

_Row = tuple[int, Mapping[str, str]]


def read_answer_lists(path: Path) -> dict[str, Draft] | None:
    """Read each list as a recording of its own. Return None if the table is of another kind."""
    try:
        table = read_table(path, _is_header, "answers")
    except NotATranscriptError:
        return None
    person, answer, numbered, category = (
        _find_column(table.columns, headings) for headings in (_PERSON, _ANSWER, _LIST, _CATEGORY)
    )
    rows = [(line, cells) for line, cells in table.rows if split_words(cells[answer])]
    texts = [cells[answer] for _, cells in rows]
    check_words(sum(len(text.split()) for text in texts))
    if not texts or not mostly(map(_looks_like_answer, texts)):
        return None

    lists: dict[tuple[str, ...], list[_Row]] = {}
    for line, cells in rows:
        if not cells[person]:
            raise InputError(f"row {line}: it doesn't say whose answer this is")
        key = (cells[person], cells.get(numbered, ""), cells.get(category, "").casefold())
        lists.setdefault(key, []).append((line, cells))
    lists_by_person = Counter(who for who, *_ in lists)
    drafts = {}
    for (who, list_number, cue), own in lists.items():
        parts = (who, list_number, cue) if lists_by_person[who] > 1 else (who,)
        drafts["_".join(filter(None, parts))] = _make_draft(own, answer, who, cue)
    return drafts if len(drafts) > 1 else {"": drafts.popitem()[1]}


def _is_header(columns: Sequence[str]) -> bool:
    has_speech = any(has_kind(column, "word", "text") for column in set(columns) - set(_ANSWER))
    return (
        bool(_find_column(columns, _PERSON) and _find_column(columns, _ANSWER)) and not has_speech
    )


def _find_column(columns: Sequence[str], headings: Sequence[str]) -> str:
    return next((heading for heading in headings if heading in columns), "")


def _looks_like_answer(text: str) -> bool:
    return len(text.split()) <= _LONGEST_ANSWER and not any(map(str.isdigit, text))


def _make_draft(rows: Sequence[_Row], column: str, who: str, cue: str) -> Draft:
    times = _read_times(rows)
    words = []
    for (line, cells), time in zip_longest(rows, times or ()):
        *first, last = split_words(cells[column].replace("_", " ")) or [cells[column]]
        # The full stop keeps each row an answer of its own. Only its onset is known.
        texts = [*first, last.rstrip(",.") + "."]
        words += [Passage(_SPEAKER, text, time, time, f"row {line}") for text in texts]
    draft = Draft.of_words(words)
    draft.roles = {_SPEAKER: Role.PATIENT}
    draft.visit = Visit(who, age=_read_age(rows[0]))
    start = 0.0 if times else None
    draft.tasks = (TimedTask(TaskKind.CATEGORY.value, 1, None, _test_of(cue), start, by_turn=True),)
    return draft.with_account("a row for each answer in a fluency test", Omissions())


def _test_of(cue: str) -> Test | None:
    letter = cue.removeprefix("letter").strip(" _-")
    if len(letter) == 1 and letter.isalpha():
        return Test(TestKind.LETTER, letter.upper())
    return Test(TestKind.CATEGORY, cue.replace("_", " ")) if cue else None


def _read_times(rows: Sequence[_Row]) -> list[float] | None:
    """Return each answer's seconds since its list began, or None if the table has no times."""
    for column, unit in (*_TIMES.items(), (_INTERVAL, 0.001)):
        if not any(cells.get(column) for _, cells in rows):
            continue
        values = [_read_number(row, column) for row in rows]
        if all(value is None for value in values):
            continue
        times = []
        for (line, _), value in zip(rows, values, strict=True):
            if value is None or value < 0:
                raise InputError(
                    f'row {line}: its "{column}" is no time, as its list\'s others are'
                )
            times.append(value * unit)
        times = [round(time, 3) for time in (accumulate(times) if column == _INTERVAL else times)]
        if times != sorted(times):
            raise InputError(
                f"row {rows[0][0]}: the times of this list go backwards; if it is several lists, "
                'number them in a column headed "listnum"'
            )
        return times
    return None


def _read_number(row: _Row, column: str) -> float | None:
    line, cells = row
    try:
        return number(cells.get(column, ""))
    except ValueError:
        raise InputError(f'row {line}: its "{column}" is not a number') from None


def _read_age(row: _Row) -> float | None:
    try:
        age = _read_number(row, "age")
    except InputError:
        return None  # It is asked for later, if norms need it.
    return age if age and 0 < age <= _MAX_AGE else None
