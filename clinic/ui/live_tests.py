"""The server's side of Live's tests: it takes the examiner's presses, and says what to show."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from clinic.core.tasks import TimedTask
from clinic.core.transcript import Word
from clinic.pipeline.live.running_count import RunningCount, count_correct
from clinic.pipeline.live.running_tests import RunningTests, time_limit
from clinic.scoring.battery import parse_battery
from clinic.workspace.recorder import Recorder

_SETTLING_SECONDS = 20  # For this long after a test, its words and their speakers may still change.


class Press(msgspec.Struct):
    """A message from live.js. It comes right after the sound that was heard before the press."""

    action: Literal["battery", "begin", "clock", "end", "remove", "undo"]
    battery: str = ""
    """The text of the battery's file, as the page shows it; empty for none."""
    test: int = 0
    """The place in that battery of the test to begin."""
    start: float = 0
    """When the test to remove began."""


class Examination:
    """One live recording's tests, with their running counts."""

    def __init__(self) -> None:
        self._tests = RunningTests()
        self._words: dict[int, Word] = {}
        self._heard = 0.0
        self._counts: dict[TimedTask, RunningCount | None] = {}

    def take_press(self, message: str, recorder: Recorder) -> dict[str, Any]:
        """Act on a press and store the result. Return the tests, as the page is to show them."""
        press, tests, now = msgspec.json.decode(message, type=Press), self._tests, recorder.seconds
        if press.action == "battery":
            tests.choose_battery(parse_battery(press.battery) if press.battery else None)
        elif press.action == "begin" and tests.battery:
            tests.begin(tests.battery.tests[press.test], now)
        elif press.action == "clock":
            tests.start_clock(now)
        elif press.action == "end":
            tests.end(now)
        elif press.action == "remove":
            tests.remove(press.start)
        elif press.action == "undo":
            tests.undo()
        recorder.state(tests.statements)
        return {"given": list(map(self._describe, tests.tasks)), "canUndo": tests.can_undo}

    def _describe(self, task: TimedTask) -> dict[str, Any]:
        listed = self._tests.battery.tests if self._tests.battery else ()
        return {
            "label": task.name,
            "start": task.start,
            "end": task.end,
            "clockStart": task.clock_start,
            "limit": time_limit(task.test) if task.test else None,
            "places": [place for place, test in enumerate(listed) if test == task.test],
        }

    def take_words(self, update: Mapping[str, Any]) -> dict[str, Any] | None:
        """Apply one of the listener's updates, and return the tests' counts if there are any."""
        for change in update["changes"]:
            if change.get("removed"):
                del self._words[change["position"]]
            else:
                word = Word(change["word"], change["speaker"], change["start"], change["end"])
                self._words[change["position"]] = word
        words = [self._words[position] for position in sorted(self._words)]
        counts = {}
        for task in self._tests.tasks:
            is_settled = task.end is not None and self._heard > task.end + _SETTLING_SECONDS
            if task in self._counts and (is_settled or not update["changes"]):
                counts[task] = self._counts[task]
            else:
                counts[task] = count_correct(words, task)
        self._counts, self._heard = counts, update["heard"]
        known = [{"start": task.start} | own._asdict() for task, own in counts.items() if own]
        return {"counts": known} if counts else None
