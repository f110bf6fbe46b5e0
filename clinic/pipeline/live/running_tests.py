"""The tests of a live recording, as the examiner's presses state them.

All times are seconds of the recording's own sound.
"""

from dataclasses import dataclass, field

from clinic.core.administrations import Test
from clinic.core.battery import Battery
from clinic.core.scores import test_label
from clinic.core.statements import Statements
from clinic.core.tasks import TimedTask
from clinic.scoring.norms import with_defaults

SLIP_SECONDS = 2
"""A test that is left sooner than this, with its clock not started, was pressed by mistake."""
OVERTIME_SECONDS = 5
"""A timed test ends by itself this long after its limit, so that late answers are still listed."""


def time_limit(test: Test) -> float | None:
    """Return the seconds that a test allows, which for fluency may be its rule set's."""
    return with_defaults(test).seconds


@dataclass
class RunningTests:
    """The tests given so far. They never overlap, and a press that makes no sense does nothing."""

    battery: Battery | None = None
    tasks: tuple[TimedTask, ...] = ()
    _history: list[tuple[TimedTask, ...]] = field(default_factory=list)

    @property
    def statements(self) -> Statements:
        return Statements(tasks=self.tasks, battery=self.battery)

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def current(self, now: float) -> TimedTask | None:
        """Return the test that is under way."""
        last = self.tasks[-1] if self.tasks else None
        return last if last and (last.end is None or now < last.end) else None

    def choose_battery(self, battery: Battery | None) -> None:
        """Change the battery. Tests that were given keep theirs, since it may hold their norms."""
        if battery or not self.tasks:
            self.battery = battery

    def begin(self, test: Test, now: float) -> None:
        """Begin a test, with its instruction, and end any other that is under way."""
        current = self.current(now)
        if not (current and current.test == test):
            self._change((*self._ended(now), TimedTask(test_label(test), now, None, test)))

    def start_clock(self, now: float) -> None:
        """Start the clock of the test that is under way, which also settles when that ends."""
        current = self.current(now)
        if not (current and current.test) or current.clock_start is not None:
            return
        limit = time_limit(current.test)
        end = now + limit + OVERTIME_SECONDS if limit else None
        self._change((*self.tasks[:-1], current._replace(clock_start=now, end=end)))

    def end(self, now: float) -> None:
        self._change(self._ended(now))

    def remove(self, start: float) -> None:
        """Take away the test that began at this time, as one that was never given."""
        self._change(tuple(task for task in self.tasks if task.start != start))

    def undo(self) -> None:
        """Take back the last press. A test that it ended goes on as if it had not been."""
        if self._history:
            self.tasks = self._history.pop()

    def _ended(self, now: float) -> tuple[TimedTask, ...]:
        """Return the tasks as they are once the one that is under way has ended."""
        current = self.current(now)
        if current is None:
            return self.tasks
        is_slip = current.clock_start is None and now - current.start < SLIP_SECONDS
        if is_slip or now <= current.start:
            return self.tasks[:-1]
        return (*self.tasks[:-1], current._replace(end=now))

    def _change(self, tasks: tuple[TimedTask, ...]) -> None:
        if tasks != self.tasks:
            self._history.append(self.tasks)
            self.tasks = tasks
