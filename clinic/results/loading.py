"""A folder of results as the library gives it: analyses by name, and tables as data frames."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.exports.tables import ANSWERS, FEATURES, SCORES, TASKS, WORDS, ResultTable
from clinic.results.analysis_json import read_analysis
from clinic.results.records import analysis_files
from clinic.sheets.names import name_key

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

    def _frame(self, table: ResultTable) -> "DataFrame":
        from pandas import DataFrame

        rows = (row for analysis in self.values() for row in table.cells(analysis))
        frame = DataFrame(rows, columns=list(table.columns))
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
    return Results(paths)


def paired(a: Results, b: Results) -> tuple[list[tuple[str, str]], list[str]]:
    """Pair the recordings of two results by name, and give a line for each that has no partner."""
    if len(a) == len(b) == 1:
        return list(zip(a, b, strict=True)), []
    by_key: dict[str, list[str]] = {}
    for name in (name for name in b if name not in a):
        by_key.setdefault(name_key(name), []).append(name)
    pairs = {}
    for name in a:
        if name in b:
            pairs[name] = name
        elif len(by_key.get(name_key(name), ())) == 1:
            pairs[name] = by_key.pop(name_key(name))[0]
    problems = [f"{name}: only A has it" for name in a if name not in pairs]
    problems += [f"{name}: only B has it" for names in by_key.values() for name in names]
    return list(pairs.items()), problems
