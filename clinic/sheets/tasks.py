"""The rows of TASKS.csv: when each task of a recording starts and ends."""

import re
from pathlib import Path
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.core.tasks import TimedTask
from clinic.formats.dispatch import reading
from clinic.sheets.headings import Field
from clinic.sheets.sheet import header_with, read_sheet
from clinic.sheets.values import read_time

_FIELDS = (Field.RECORDING, Field.TASK, Field.START, Field.END)
_TURN = re.compile(r"turn\s*(\d{1,6})", re.IGNORECASE)


class TaskRow(NamedTuple):
    number: int
    recording: str
    task: TimedTask


def read_task_sheet(path: Path) -> list[TaskRow]:
    """Read TASKS.csv. An empty time is the recording's own, an empty recording the one above."""
    with reading(path):
        is_header = header_with(*([each] for each in _FIELDS))
        sheet = read_sheet(path, [is_header], "recording, task, start and end")
        recordings, names, *time_columns = (str(sheet.column_of(each)) for each in _FIELDS)
        starts, ends = sheet.times(time_columns)
        sheet.refuse_mistakes()
        rows: list[TaskRow] = []
        for (number, cells), start, end in zip(sheet.table.rows, starts, ends, strict=True):
            recording = cells[recordings] or (rows[-1].recording if rows else "")
            try:
                if not recording:
                    raise InputError("it names no recording")
                rows.append(TaskRow(number, recording, TimedTask.checked(cells[names], start, end)))
            except InputError as error:
                raise InputError(f"row {number}: {error}") from None
        return rows


def timed_task(name: str, start: float | str | None, end: float | str | None) -> TimedTask:
    """Make a task from what a user gave: seconds, m:ss, or its first and last turn as "turn 3"."""
    turns = [_read_turn(each) for each in (start, end)]
    if any(turn is not None for turn in turns):
        if any(turn is None and given for turn, given in zip(turns, (start, end), strict=True)):
            raise InputError("give both a task's start and its end as turns, or both as times")
        return TimedTask.of_turns(name, *turns)
    try:
        times = [read_time(each) if isinstance(each, str) else each for each in (start, end)]
    except InputError:
        raise InputError("a task's start and end must be seconds or m:ss") from None
    return TimedTask.checked(name, times[0], times[1])


def _read_turn(cell: float | str | None) -> int | None:
    found = _TURN.fullmatch(cell.strip()) if isinstance(cell, str) else None
    return int(found[1]) if found else None
