"""Synthetic tables of features."""

import random

from tests.builders import write_csv

KINDS = (
    *("edit_terms", "uhs", "ums", "repeats", "substitutions", "deletes", "fragments"),
    *("filled_pauses", "repairs"),
)


def write_features(path, names, person_of=str, **columns):
    """Write a patient's row for each name. One person's rows have nearly the same counts.

    `columns` has further columns, each with a cell for each name.
    """
    header = ["recording", "speaker", "role", "words", *KINDS]
    rows = [[*header, *(f"{kind}_per_100_words" for kind in KINDS), *columns]]
    for index, name in enumerate(names):
        own, noise = random.Random(person_of(name)), random.Random(name)
        counts = [own.randrange(10, 60) + noise.randrange(2) for _ in KINDS]
        more = [cells[index] for cells in columns.values()]
        rows.append([name, "P", "patient", 1000, *counts, *(n / 10 for n in counts), *more])
    return write_csv(path, rows)
