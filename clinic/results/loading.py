"""A folder of results as the library gives it: analyses by name, and tables as data frames."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.exports.tables import (
    ANSWERS,
    FEATURES,
    SCORES,
    SUMMARY,
    TASKS,
    TURNS,
    WORDS,
    ResultTable,
)
from clinic.results.analysis_json import read_analysis
from clinic.results.records import analysis_files, unapplied_edits

if TYPE_CHECKING:
    from pandas import DataFrame

_NAMES_SHOWN = 3


class Results(Mapping[str, Analysis]):
    """Each recording's analysis by its name. Nothing is read before it is asked for.

    The tables are made from the analyses, so a name such as 007 stays as it is.
    """

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = {path.stem: path for path in paths}

    def __getitem__(self, name: str) -> Analysis:
        return read_analysis(self._paths[name])

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __repr__(self) -> str:
        names = [*self][:_NAMES_SHOWN] + (["..."] if len(self) > _NAMES_SHOWN else [])
        return f"<Results of {len(self)}: {', '.join(names)}>"

    @cached_property
    def features(self) -> "DataFrame":
        """The table of features.csv, with a row for each recording and speaker."""
        return self._frame(FEATURES)

    @cached_property
    def tasks(self) -> "DataFrame":
        """The table of tasks.csv, with a row for each recording, task and speaker."""
        return self._frame(TASKS)

    @cached_property
    def words(self) -> "DataFrame":
        """The table of words.csv, with a row for each word."""
        return self._frame(WORDS)

    @cached_property
    def scores(self) -> "DataFrame":
        """The table of scores.csv, with a row for each test that was given."""
        return self._frame(SCORES)

    @cached_property
    def answers(self) -> "DataFrame":
        """The table of answers.csv, with a row for each answer."""
        return self._frame(ANSWERS)

    @cached_property
    def turns(self) -> "DataFrame":
        """The table of turns.csv, with a row for each turn."""
        return self._frame(TURNS)

    @cached_property
    def summary(self) -> "DataFrame":
        """The table of summary.csv, which has the main columns of `features`."""
        return self._frame(SUMMARY)

    def _frame(self, table: ResultTable) -> "DataFrame":
        from pandas import DataFrame

        header, rows = table.collect(self.values())
        frame = DataFrame(([row.get(name) for name in header] for row in rows), columns=header)
        # A measure that nobody has is still a number.
        return frame.astype(dict.fromkeys(frame.columns[frame.isna().all()], float))


def load(path: str | Path) -> Results:
    """Open a folder that `clinic analyze` wrote, a folder of analyses' JSON files, or one such."""
    path = Path(path)
    if path.is_file():
        return Results([path])
    if not path.is_dir():
        raise InputError(f"{path}: no such folder")
    # The app's downloads have no batch's records beside them.
    paths = analysis_files(path) or sorted(path.glob("*.json"))
    if not paths:
        raise InputError(f"{path}: holds no results of `clinic analyze`")
    if warning := unapplied_edits(path):
        warnings.warn(warning, stacklevel=2)
    return Results(paths)
