"""The folder that a share is written to. It holds that share, and nothing else."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clinic.core.errors import InputError
from clinic.results.folder import Output
from clinic.results.output_folder import STATE, OutputFolder
from clinic.results.records import read_records
from clinic.system.files import remove_abandoned, writing_to

_MARK = "shared"
_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")  # Left by opening the folder.
_README = """These results were written by `clinic share`. `clinic.load` opens them, and
dictionary.csv explains every column.

Tags, times, measures and scores are those of the real words.

- Recordings and patients have pseudonyms. Their key stays with the clinic.
- All the dates of one patient are earlier than the real ones, by the same number of days.
- An age of 90 means 90 or more.
- Person1, Place2, Number1 and the like stand for words that could identify someone. Their
  numbers hold within one visit.
- "withheld" stands for a word that was left out, or is in a language without a name recogniser.
- A label that is not plain has a pseudonym, such as site_bcdf1, which holds in every visit.

Names are found by a model, which misses some. What people tell of their lives can identify them
too, and so can a voice. Treat these files as personal data.
"""


def check_folder(out: Path) -> None:
    """Refuse a folder that holds anything but an earlier share, just as it was written."""
    folder = OutputFolder(out, (), print)
    if not out.exists():
        return
    # Only the records of `clinic analyze` have a path.
    is_share = (out / STATE / _MARK).exists() and not any(each.path for each in read_records(out))
    with writing_to(out):
        if is_share:
            remove_abandoned(out)
        for path in sorted(path for path in out.iterdir() if path.name not in _FILE_BROWSERS):
            if not is_share:
                raise InputError(f"{out}: holds other files; choose an empty or a new folder")
            if path.name != STATE and not folder.is_unchanged(path.name):
                raise InputError(
                    f"{path}: was added or changed since the last share, and would leave the "
                    "clinic unchecked; move it, or choose a new folder"
                )


@contextmanager
def emptied(out: Path) -> Iterator[Output]:
    """Remove any earlier share, which may hold names that have been found since, and begin anew."""
    check_folder(out)
    folder = OutputFolder(out, (), print)
    folder.write_state(_MARK, b"")
    with folder.locked():
        with writing_to(out):
            for path in (*out.iterdir(), *(out / STATE).glob("*.json")):
                if path.name != STATE:
                    path.unlink()
            for path in (out / STATE).iterdir():
                if path.is_dir():
                    shutil.rmtree(path)
        output = Output(out, print)
        output.folder.write({"README.txt": _README.encode()})
        yield output
