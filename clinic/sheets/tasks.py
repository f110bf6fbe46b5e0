"""The rows of TASKS.csv: when each task of a recording starts and ends."""

from pathlib import Path
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.core.tasks import TimedTask
from clinic.readers.dispatch import reading
from clinic.readers.table import read_table
from clinic.readers.text import seconds
from clinic.sheets.visits import RECORDING_HEADINGS

_HEADINGS = {
    "recording": RECORDING_HEADINGS,
    "task": ("task", "task_name", "test", "section", "gem"),
    "start": ("start", "start_s", "start_time", "start_seconds", "from", "begin", "onset"),
    "end": ("end", "end_s", "end_time", "end_seconds", "to", "stop", "offset"),
}


class TaskRow(NamedTuple):
    number: int
    recording: str
    task: TimedTask


def read_task_sheet(path: Path) -> list[TaskRow]:
    """An empty start or end is the recording's own, and an empty recording is that above."""
    with reading(path):
        table = read_table(
            path,
            lambda columns: all(not set(columns).isdisjoint(each) for each in _HEADINGS.values()),
            "`recording`, `task`, `start` and `end`",
        )
        columns = [str(table.column(headings)) for headings in _HEADINGS.values()]
        rows: list[TaskRow] = []
        for number, cells in table.rows:
            recording, name, start, end = (cells[column] for column in columns)
            recording = recording or (rows[-1].recording if rows else "")
            try:
                if not recording:
                    raise InputError("it names no recording")
                rows.append(TaskRow(number, recording, timed_task(name, start, end)))
            except InputError as error:
                raise InputError(f"row {number}: {error}") from None
        return rows


def timed_task(name: str, start: str, end: str) -> TimedTask:
    """From what a user typed. The times are in seconds or as m:ss."""
    try:
        return TimedTask.checked(name, seconds(start), seconds(end))
    except ValueError:
        raise InputError("a task's start and end must be seconds or m:ss") from None
