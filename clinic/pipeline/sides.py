"""Finding the recordings that each hold one speaker of one conversation, as Zoom saves them.

Analysed alone, the doctor's file would be a visit in which the doctor is the patient.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from clinic.formats.inputs import SoundFiles, VisitFiles, joined

_SAME_SECONDS = 0.1  # Encoders pad the same sound to slightly different lengths.
_MAX_FILES = 10  # More files of one length are a study with a timed task.


def find_equal_lengths(seconds: Mapping[int, float | None]) -> Iterator[list[int]]:
    """Yield each small group of the numbers whose recordings are equally long."""
    groups: list[list[int]] = []
    previous = -_SAME_SECONDS
    for length, number in sorted((each, n) for n, each in seconds.items() if each):
        if length - previous >= _SAME_SECONDS:
            groups.append([])
        groups[-1].append(number)
        previous = length
    yield from (sorted(group) for group in groups if 1 < len(group) <= _MAX_FILES)


def join_sides(
    visits: Sequence[VisitFiles], stored_at: Callable[[Path], Path] = Path
) -> list[VisitFiles]:
    """Make one visit of the lone recordings of a folder whose sound shows them to be its sides.

    A mix of the sides joins them, also from the folder above theirs, where Zoom puts it.
    `stored_at` gives the place of a file that isn't at its path, such as an upload.
    """
    folders: dict[Path, list[int]] = defaultdict(list)
    for number, visit in enumerate(visits):
        if len(visit.paths) == 1 and visit.recording:
            folders[visit.paths[0].resolve().parent].append(number)
    result = dict(enumerate(visits))
    paths = [stored_at(visit.paths[0]) for visit in visits]
    # The innermost folders go first, before their mixes can be taken for visits.
    for folder in sorted(folders, reverse=True):
        if len(folders[folder]) < 2:
            continue
        from clinic.speech.audio import stated_seconds

        near = [*folders[folder], *folders.get(folder.parent, ())]
        for group in find_equal_lengths({n: stated_seconds(paths[n]) for n in near}):
            own = [number for number in group if number in folders[folder]]
            if len(own) < 2 or not _are_sides([paths[n] for n in own]):
                continue
            with_mixes = len(own) < len(group) and _are_sides([paths[n] for n in group])
            sides = group if with_mixes else own
            for number in sides:
                folders[visits[number].paths[0].resolve().parent].remove(number)
                del result[number]
            result[min(sides)] = joined([visits[number] for number in sides])
    return [result[number] for number in sorted(result)]


def _are_sides(paths: Sequence[Path]) -> bool:
    from clinic.speech.visit_sound import are_sides

    return are_sides(SoundFiles.at(*paths))
