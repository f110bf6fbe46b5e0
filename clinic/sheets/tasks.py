"""The rows of TASKS.csv: when each task of a recording starts and ends."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.core.tasks import TimedTask
from clinic.formats.dispatch import reading
from clinic.sheets.headings import Field
from clinic.sheets.sheet import header_with, read_sheet
from clinic.sheets.values import read_time

_NAMES = (Field.RECORDING, Field.TASK)
_TURN_COLUMNS = ("first_turn", "last_turn")
_TURN = re.compile(r"turn\s*(\d{1,6})(\.0)?", re.IGNORECASE)


class TaskRow(NamedTuple):
    number: int
    recording: str
    task: TimedTask


def read_task_sheet(path: Path) -> list[TaskRow]:
    """Read TASKS.csv. An empty time is the recording's own, an empty recording the one above.

    A task is given by its turns in the columns `first_turn` and `last_turn`, or as "turn 3".
    """
    with reading(path):
        has_times = header_with(*([each] for each in (*_NAMES, Field.START, Field.END)))
        has_names = header_with(*([each] for each in _NAMES))

        def is_header(columns: Sequence[str]) -> bool:
            has_turns = has_names(columns) and set(_TURN_COLUMNS) <= set(columns)
            return has_turns or has_times(columns)

        sheet = read_sheet(path, [is_header], "recording, task, start and end")
        recordings, names = (str(sheet.column_of(each)) for each in _NAMES)
        columns = [sheet.column_of(each) for each in (Field.START, Field.END)]
        time_columns = [column for column in columns if column and all(columns)]
        turns = [_take_turns(cells, time_columns) for _, cells in sheet.table.rows]
        times = sheet.times(time_columns) or [[None] * len(turns)] * 2
        sheet.refuse_mistakes()
        rows: list[TaskRow] = []
        for (number, cells), own, start, end in zip(sheet.table.rows, turns, *times, strict=True):
            recording = cells[recordings] or (rows[-1].recording if rows else "")
            try:
                if not recording:
                    raise InputError("it names no recording")
                task = timed_task(cells[names], own[0] or start, own[1] or end)
                rows.append(TaskRow(number, recording, task))
            except InputError as error:
                raise InputError(f"row {number}: {error.problem}", error.remedy) from None
        return rows


def _take_turns(cells: dict[str, str], time_columns: Sequence[str]) -> list[str]:
    """Return a row's first and last turn as "turn 3" or "", and clear them from among its times."""
    turns = [cells.get(column, "") for column in _TURN_COLUMNS]
    turns = [turn and "turn " + turn.casefold().removeprefix("turn") for turn in turns]
    for index, column in enumerate(time_columns):
        if _read_turn(cells[column]) is not None:
            turns[index], cells[column] = cells[column], ""
    return turns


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
        raise InputError("a task's start and end must be seconds, m:ss or as turn 3") from None
    return TimedTask.checked(name, times[0], times[1])


def _read_turn(cell: float | str | None) -> int | None:
    found = _TURN.fullmatch(cell.strip()) if isinstance(cell, str) else None
    return int(found[1]) if found else None
