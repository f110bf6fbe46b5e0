"""A battery while it is being edited. It holds what was typed, whether or not that can be read."""

import re
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from clinic.core.administrations import Test, TestKind
from clinic.core.battery import Battery, Norms
from clinic.core.errors import InputError
from clinic.core.scores import FLUENCY_KINDS
from clinic.formats import text
from clinic.scoring.battery import KINDS_WITH_ITEMS, check_test, inherit_items


def new_key() -> str:
    return secrets.token_hex(8)


@dataclass
class DraftTest:
    """One test's boxes. Their widgets are named by `key`, so they follow it when it moves."""

    kind: TestKind = TestKind.CATEGORY
    cue: str = ""
    name: str = ""
    seconds: str = ""
    rules: str = ""
    norms: str = ""
    items: str = ""
    reliable_change: str = ""
    is_removed: bool = False
    """A removed test keeps its place until the battery is saved, so that it can be put back."""
    key: str = field(default_factory=new_key)

    @classmethod
    def of(cls, test: Test, earlier: Sequence[Test]) -> "DraftTest":
        """Fill the boxes from a test.

        A list that it shares with an earlier test is left out, so that it follows changes there.
        """
        items = test.items
        with suppress(InputError):  # Without its items, it could recall several tests.
            if inherit_items(replace(test, items=()), earlier) == test:
                items = ()
        return cls(
            kind=test.kind,
            cue=test.cue,
            name=test.name,
            seconds=_write_number(test.seconds),
            rules=test.rules,
            norms=test.norms,
            items="\n".join(items),
            reliable_change=_write_number(test.reliable_change),
        )

    def read(self, earlier: Sequence[Test], own_norms: Sequence[Norms]) -> Test:
        """Return the test that the boxes describe, or raise `InputError`."""
        separator = r"[\n,;\t]" if self.kind is TestKind.WORD_LIST else r"\n"
        test = Test(
            self.kind,
            self.cue,
            self.name,
            _read_number(self.seconds, text.seconds, "time limit"),
            self.rules if self.kind in FLUENCY_KINDS else "",
            self.norms,
            tuple(re.split(separator, self.items)) if self.kind in KINDS_WITH_ITEMS else (),
            _read_number(self.reliable_change, text.number, "reliable change"),
        )
        return inherit_items(check_test(test, own_norms), earlier)


@dataclass
class BatteryDraft:
    """The boxes of a whole battery."""

    name: str = ""
    tests: list[DraftTest] = field(default_factory=lambda: [DraftTest()])
    norms: tuple[Norms, ...] = ()
    """The clinic's own tables, which come from a file and are kept as they are."""
    key: str = field(default_factory=new_key)
    """The key under which it is saved."""
    seen: Battery | None = None
    """What was stored under that key when the editing began."""
    refusal: Exception | None = None
    """Why the last attempt to save it failed."""

    @classmethod
    def copy_of(cls, battery: Battery) -> "BatteryDraft":
        """Begin a new battery with the content of another."""
        tests = [DraftTest.of(test, battery.tests[:n]) for n, test in enumerate(battery.tests)]
        return cls(battery.name, tests, battery.norms)

    @property
    def kept_tests(self) -> list[DraftTest]:
        return [test for test in self.tests if not test.is_removed]

    def move(self, test: DraftTest, steps: int) -> None:
        """Swap a test with the one that is so many places later, if there is one."""
        kept = self.kept_tests
        if test in kept and 0 <= (place := kept.index(test) + steps) < len(kept):
            here, there = self.tests.index(test), self.tests.index(kept[place])
            self.tests[here], self.tests[there] = self.tests[there], self.tests[here]

    def read_tests(self) -> dict[str, Test | InputError]:
        """Return each kept test, or else what is wrong with it, by its key."""
        results: dict[str, Test | InputError] = {}
        for draft in self.kept_tests:
            earlier = [each for each in results.values() if isinstance(each, Test)]
            try:
                results[draft.key] = draft.read(earlier, self.norms)
            except InputError as error:
                results[draft.key] = error
        return results

    def read(self) -> Battery:
        """Return the battery that the boxes describe, or raise `InputError` for its first fault."""
        tests = []
        for number, result in enumerate(self.read_tests().values(), 1):
            if isinstance(result, InputError):
                raise InputError(f"test {number}: {result}")
            tests.append(result)
        if not tests:
            raise InputError("a battery needs at least one test")
        return Battery(self.name, tuple(tests), self.norms)


def _write_number(value: float | None) -> str:
    return "" if value is None else str(value).removesuffix(".0")


def _read_number(typed: str, read: Callable[[str], float | None], what: str) -> float | None:
    try:
        return read(typed)
    except ValueError:
        raise InputError(f"its {what} must be a number") from None
