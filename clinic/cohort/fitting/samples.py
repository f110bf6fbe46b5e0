"""A cohort's feature matrix, and cross-validation splits that keep each person on one side."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Random = np.random.Generator

MEASURED = "measures"
"""The name of the feature block whose columns come from the table of measures."""
LEAVE_ONE_OUT_UP_TO = 40
"""The most people for whom a classifier is validated by leaving one out at a time."""
MIN_PEOPLE = 5
"""The fewest people in each class. A regression needs twice as many in all."""
OUTER_FOLDS, INNER_FOLDS = 10, 4


@dataclass(frozen=True)
class Cohort:
    """The features and targets of some visits, with the person whom each row belongs to."""

    values: Array
    """The features, as (row, column)."""
    target: NDArray[Any]
    """Booleans for two classes, or the numbers of a regression."""
    person: Numbers
    """Each row's person, numbered from 0."""
    blocks: tuple[tuple[str, int], ...] = ()
    """Each run of columns that belong together, as its name and width. By default there is one."""

    def __getitem__(self, rows: Flags | Numbers) -> "Cohort":
        person = np.unique(self.person[rows], return_inverse=True)[1]
        return Cohort(self.values[rows], self.target[rows], person, self.blocks)

    @property
    def is_regression(self) -> bool:
        return self.target.dtype != bool

    @property
    def people(self) -> int:
        return int(self.person.max()) + 1

    @property
    def person_targets(self) -> NDArray[Any]:
        """Each person's mean target. With two classes, a person is positive if any visit is."""
        means = self.person_means(self.target)
        return means if self.is_regression else means > 0

    def person_means(self, column: NDArray[Any]) -> Array:
        return np.bincount(self.person, column) / np.bincount(self.person)

    @property
    def is_enough(self) -> bool:
        """Whether there are enough people, with enough variety in the target, to fit a model."""
        if not len(self.person):
            return False
        if self.is_regression:
            return self.people >= 2 * MIN_PEOPLE and bool(np.ptp(self.person_targets))
        return bool(np.bincount(self.person_targets, minlength=2).min() >= MIN_PEOPLE)

    @property
    def columns(self) -> dict[str, slice]:
        """The columns of each feature block, by the block's name."""
        return block_columns(self.blocks or [(MEASURED, self.values.shape[1])])

    def only(self, names: Collection[str]) -> "Cohort":
        """Return a copy that has only the named feature blocks."""
        kept = {name: self.values[:, at] for name, at in self.columns.items() if name in names}
        return self.with_blocks(kept)

    def joined(self, name: str, values: Array) -> "Cohort":
        """Return a copy with one more feature block."""
        own = {each: self.values[:, at] for each, at in self.columns.items()}
        return self.with_blocks(own | {name: values})

    def with_blocks(self, blocks: dict[str, Array]) -> "Cohort":
        """Return a copy with these feature blocks in place of its own."""
        widths = tuple((name, values.shape[1]) for name, values in blocks.items())
        return replace(self, values=np.hstack(list(blocks.values())), blocks=widths)

    def weights(self) -> Array:
        """Weight the rows so that each person counts once, and both classes count equally."""
        once = 1 / np.bincount(self.person)[self.person]
        if self.is_regression:
            return np.asarray(once)
        totals = np.bincount(self.target, once, minlength=2)
        return np.asarray(once / totals[self.target.astype(int)] * self.people / 2)

    def sample(self, rows: int, random: Random) -> "Cohort":
        """Draw whole people, equally from each class, if there are more than `rows` rows."""
        if len(self.person) <= rows:
            return self
        order, visits = random.permutation(self.people), np.bincount(self.person)
        strata = [order]
        if not self.is_regression:
            strata = [order[self.person_targets[order] == side] for side in (False, True)]
        chosen = []
        for people in strata:
            fitting = int((np.cumsum(visits[people]) <= rows / len(strata)).sum())
            chosen.append(people[: max(fitting, 2 * MIN_PEOPLE)])
        return self[np.isin(self.person, np.concatenate(chosen))]

    def folds(self, count: int, random: Random) -> list[tuple[Flags, Flags]]:
        """Split the people into stratified folds. Returns (training, test) row masks."""
        order = random.permutation(self.people)
        order = order[np.argsort(self.person_targets[order], kind="stable")]
        places = np.argsort(order)
        if self.is_regression:
            # Each run of neighbours is dealt in a new order, or the first fold would be the lowest.
            deals = np.tile(np.arange(count), (self.people // count + 1, 1))
            places = random.permuted(deals, axis=1).ravel()[places]
        fold = (places % count)[self.person]
        return [(fold != n, fold == n) for n in range(count)]

    @property
    def leaves_one_out(self) -> bool:
        return self.people <= LEAVE_ONE_OUT_UP_TO and not self.is_regression

    def outer_folds(self, random: Random) -> Iterator[tuple[Flags, Flags]]:
        """Yield the training and test row masks for the outer loop of nested cross-validation."""
        if not self.leaves_one_out:
            yield from self.folds(OUTER_FOLDS, random)
            return
        # Leaving one person out tips the training set against their class, which drags the AUC
        # below chance. Leaving out one of the other class as well keeps every fold's mix equal.
        classes = self.person_targets
        for person in range(self.people):
            other = random.choice(np.flatnonzero(classes != classes[person]))
            yield ~np.isin(self.person, (person, other)), self.person == person


def block_columns(blocks: Collection[tuple[str, int]]) -> dict[str, slice]:
    """Return each feature block's columns, given the blocks' names and widths in order."""
    columns, start = {}, 0
    for name, width in blocks:
        columns[name] = slice(start, start + width)
        start += width
    return columns
