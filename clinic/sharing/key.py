"""The key to a share: each pseudonym and each shift of dates. It never leaves the clinic."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from fractions import Fraction
from itertools import groupby
from math import floor
from pathlib import Path

from msgspec import Struct

from clinic.core.stored import StoredFormat
from clinic.formats.tables.writer import csv_rows
from clinic.system.files import write_files, writing_to

KEY_FILE = "key.json"
READABLE_FILE = "key.csv"
_CONSONANTS = "BCDFGHJKLMNPQRSTVWXZ"  # They spell no name.
_STEM_LETTERS = 4
_DIGITS = 5
_SHIFT_DAYS = range(30, 366)


class Key(Struct):
    """Whatever it has once been asked for, it answers in the same way ever after."""

    stem: str
    """Random letters in every pseudonym, so that several sites' shares can be put together."""
    pseudonyms: dict[str, dict[str, str]] = {}
    """By kind, such as "patient", each original's pseudonym."""
    days_earlier: dict[str, int] = {}
    """By the pseudonym of a patient, or else of a recording without one."""
    names: dict[str, str] = {}
    """By its pseudonym, each recording's name when it was last shared."""

    def enrol(self, kind: str, originals: Iterable[str]) -> None:
        """Give each new original a pseudonym that sorts as it does, so that rows keep their order.

        The digits are read as a decimal fraction: one between 00003 and 00004 gets 000031.
        """
        known = self.pseudonyms.setdefault(kind, {})
        prefix = kind[0].upper() + self.stem
        ordered = sorted({*known, *originals})
        runs = [list(run) for _, run in groupby(ordered, known.__contains__)]
        for n, run in enumerate(runs):
            if run[0] in known:
                continue
            low, high = Fraction(0), Fraction(1)
            if n > 0:
                low = Fraction(f"0.{known[runs[n - 1][-1]].removeprefix(prefix)}")
            if n + 1 < len(runs):
                high = Fraction(f"0.{known[runs[n + 1][0]].removeprefix(prefix)}")
            width = _DIGITS
            while floor(low * 10**width) + len(run) >= high * 10**width:
                width += 1
            for number, original in enumerate(run, floor(low * 10**width) + 1):
                known[original] = f"{prefix}{number:0{width}}"

    def label(self, kind: str, original: str) -> str:
        """Return the pseudonym of something whose order doesn't matter, such as a site."""
        known = self.pseudonyms.setdefault(f"label: {kind}", {})
        return known.setdefault(original, f"{kind}_{self.stem.lower()}{len(known) + 1}")

    def shift(self, owner: str, day: str) -> str:
        """Move a date such as 2025-02-28 back by its owner's number of days."""
        days = self.days_earlier.setdefault(owner, secrets.choice(_SHIFT_DAYS))
        return (date.fromisoformat(day) - timedelta(days)).isoformat()

    def csv(self) -> bytes:
        rows = (
            (kind, self.names.get(pseudonym, original), pseudonym, self.days_earlier.get(pseudonym))
            for kind, known in self.pseudonyms.items()
            for original, pseudonym in known.items()
        )
        return csv_rows([("kind", "original", "pseudonym", "days_earlier"), *rows])

    def save(self, folder: Path) -> None:
        write_files(folder, {KEY_FILE: FORMAT.encode(self), READABLE_FILE: self.csv()})
        for name in (KEY_FILE, READABLE_FILE):
            (folder / name).chmod(0o600)


FORMAT = StoredFormat("sharing key", Key, version=1)


@contextmanager
def open_key(folder: Path) -> Iterator[Key]:
    """Read the key in a folder, or make one, and keep other shares from it meanwhile.

    A damaged key is an error, since a new one would give every patient another pseudonym.
    """
    from filelock import FileLock

    with writing_to(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / "key.lock", mode=0o600):
        if (folder / KEY_FILE).exists():
            yield FORMAT.read(folder / KEY_FILE)
        else:
            yield Key("".join(secrets.choice(_CONSONANTS) for _ in range(_STEM_LETTERS)))
