"""Synthetic memory-clinic visits, with the task that each turn is in. A language model wrote them.

A line "=== 01" begins a visit, and a line such as "# animals 9 2 1" a stretch of its turns.
"""

from dataclasses import dataclass, field
from pathlib import Path

from clinic.core.tasks import TaskKind

FOLDER = Path(__file__).with_name("visits")


@dataclass
class Stretch:
    """The turns of a visit that belong to one task, or to conversation."""

    kind: TaskKind
    details: list[str]
    """Maybe "cookie", or a fluency task's correct answers, repeats and intrusions."""
    first: int
    stop: int = 0
    """`first` and `stop` are turn numbers, and `stop` is exclusive."""


@dataclass
class SyntheticVisit:
    turns: list[tuple[str, str]] = field(default_factory=list)
    """The speaker and the text of each."""
    stretches: list[Stretch] = field(default_factory=list)


def read_synthetic_visits(path: Path) -> list[SyntheticVisit]:
    visits: list[SyntheticVisit] = []
    for line in filter(None, path.read_text("utf-8").splitlines()):
        if line.startswith("==="):
            visits.append(visit := SyntheticVisit())
        elif line.startswith("#"):
            kind, *details = line[1:].split()
            visit.stretches.append(Stretch(TaskKind(kind), details, len(visit.turns)))
        else:
            speaker, _, text = line.partition(": ")
            visit.turns.append((speaker, text))
            visit.stretches[-1].stop = len(visit.turns)
    return visits
