"""Forwards to `clinic.sheets.tasks`."""

from clinic.sheets.tasks import TaskRow, timed_task

__all__ = ["TaskRow", "timed_task"]
