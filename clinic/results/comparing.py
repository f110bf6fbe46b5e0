"""Comparing two folders of results, whose recordings are paired by name."""

from collections.abc import Iterator
from pathlib import Path

from clinic.agreement import codings
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.progress import Progress, silent
from clinic.results.loading import Results, load
from clinic.results.records import unapplied_edits
from clinic.sheets.names import name_key


def compare(a: str | Path, b: str | Path, progress: Progress = silent) -> codings.Comparison:
    """Measure how far two codings agree. Each is whatever `clinic.load` opens."""
    for path in (a, b):
        # They would seem to agree on everything that the coder changed.
        if problem := unapplied_edits(Path(path)):
            raise InputError(problem)
    ours, theirs = load(a), load(b)
    names, unpaired = _pair_names(ours, theirs)

    def pairs() -> Iterator[tuple[Analysis, Analysis]]:
        for done, (in_a, in_b) in enumerate(names):
            progress("Comparing", done / len(names))
            yield ours[in_a], theirs[in_b]

    return codings.compare(pairs(), unpaired)


def _pair_names(a: Results, b: Results) -> tuple[list[tuple[str, str]], list[str]]:
    """Pair the recordings by name, and give a line for each that has no partner."""
    if len(a) == len(b) == 1:
        return list(zip(a, b, strict=True)), []
    pairs = {name: name for name in a if name in b}
    # The recordings of a table, such as a coder's words.csv, have its name in front of theirs.
    for key in (lambda _, name: name_key(name), _key_within_table):
        free: dict[str, list[str]] = {}
        for name in set(b).difference(pairs.values()):
            free.setdefault(key(b, name), []).append(name)
        for name in [name for name in a if name not in pairs]:
            if len(free.get(own := key(a, name), ())) == 1:
                pairs[name] = free.pop(own)[0]
    problems = [f"{name}: only A has it" for name in a if name not in pairs]
    problems += [f"{name}: only B has it" for name in sorted(set(b).difference(pairs.values()))]
    return [(name, pairs[name]) for name in a if name in pairs], problems


def _key_within_table(results: Results, name: str) -> str:
    return name_key(results[name].provenance.part or name.removesuffix(".words"))
