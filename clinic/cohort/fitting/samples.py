"""A cohort's feature matrix, and cross-validation splits that keep each person on one side."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Random = np.random.Generator
Sequences = Mapping[str, Sequence[NDArray[np.float16]]]
"""By block, each row's (step, input) values in the order in which they were spoken."""

MEASURED = "measures"
"""The name of the feature block whose columns come from the table of measures."""
LEAVE_ONE_OUT_UP_TO = 40
"""The most people for whom a classifier is validated by leaving one out at a time."""
MIN_PEOPLE = 5
"""The fewest people in each class. A regression needs twice as many in all."""
MIN_TRAINING_PEOPLE = MIN_PEOPLE - 1
"""The same for the training side of a fold."""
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
    site: Numbers | None = None
    """Each row's site as a number, if validation is to leave out one site at a time."""
    patient: Numbers | None = None
    """Each row's patient as a number, if the people are clinicians.

    The targets are then their patients', so one person may well have rows of both classes.
    """
    sequences: Sequences = field(default_factory=dict)
    """The steps that some blocks summarise. Only the fusion network reads them."""

    def __getitem__(self, rows: Flags | Numbers) -> "Cohort":
        return Cohort(
            self.values[rows],
            self.target[rows],
            np.unique(self.person[rows], return_inverse=True)[1],
            self.blocks,
            None if self.site is None else self.site[rows],
            None if self.patient is None else self.patient[rows],
            {
                name: [steps[row] for row in np.arange(len(steps))[rows]]
                for name, steps in self.sequences.items()
            },
        )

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
    def positive_share(self) -> float:
        """The share of the positive class, with each person counted once."""
        return float(self.person_means(self.target).mean())

    @property
    def people_by_class(self) -> tuple[int, int]:
        """How many people have a negative row, and how many have a positive one."""
        negative, positive = self.person[~self.target], self.person[self.target]
        return len(np.unique(negative)), len(np.unique(positive))

    def has_people(self, least: int) -> bool:
        """Tell whether each class has so many people, or a regression twice as many who differ."""
        if not len(self.person):
            return False
        if self.is_regression:
            return self.people >= 2 * least and bool(np.ptp(self.target))
        return min(self.people_by_class) >= least

    @property
    def is_enough(self) -> bool:
        """Whether there are enough people to fit a model, and to validate it."""
        if not self.has_people(MIN_PEOPLE):
            return False
        folds = self.outer_folds(np.random.default_rng(0))
        return all(self[training].has_people(MIN_TRAINING_PEOPLE) for training, _ in folds)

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
        sequences = {name: steps for name, steps in self.sequences.items() if name in blocks}
        values = np.hstack(list(blocks.values()))
        return replace(self, values=values, blocks=widths, sequences=sequences)

    def with_shuffled(self, name: str, columns: slice, random: Random) -> "Cohort":
        """Return a copy in which one feature or block has been shuffled among the rows."""
        order, values = random.permutation(len(self.person)), self.values.copy()
        values[:, columns] = values[order, columns]
        sequences = dict(self.sequences)
        if name in sequences:
            sequences[name] = [sequences[name][row] for row in order]
        return replace(self, values=values, sequences=sequences)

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
        order = order[np.argsort(self.person_means(self.target)[order], kind="stable")]
        places = np.argsort(order)
        if self.is_regression:
            # Each run of neighbours is dealt in a new order, or the first fold would be the lowest.
            deals = np.tile(np.arange(count), (self.people // count + 1, 1))
            places = random.permuted(deals, axis=1).ravel()[places]
        fold = (places % count)[self.person]
        return [(fold != n, fold == n) for n in range(count)]

    @property
    def leaves_one_out(self) -> bool:
        is_small = self.people <= LEAVE_ONE_OUT_UP_TO and not self.is_regression
        return is_small and self.site is None

    def outer_folds(self, random: Random) -> Iterator[tuple[Flags, Flags]]:
        """Yield the training and test row masks for the outer loop of nested cross-validation."""
        if self.site is not None:
            yield from self.site_folds()
        elif self.leaves_one_out:
            yield from self._leave_one_out(random)
        else:
            for _, test in self.folds(OUTER_FOLDS, random):
                yield self.strangers_to(test), test

    def site_folds(self) -> Iterator[tuple[Flags, Flags]]:
        """Yield the training and test row masks that leave out each site, in order."""
        assert self.site is not None
        for site in np.unique(self.site):
            test = self.site == site
            yield self.strangers_to(test), test

    def _leave_one_out(self, random: Random) -> Iterator[tuple[Flags, Flags]]:
        # A partner from the other class is left out as well. That keeps every fold's mix of classes
        # equal, and gives the AUC a pair of people whom one model scores without having seen them.
        partners = self._pair_people(random)
        for person in range(self.people):
            pair = np.isin(self.person, (person, partners[person]))
            yield self.strangers_to(pair), self.person == person

    def _pair_people(self, random: Random) -> Numbers:
        """Deal each person a partner of the other class, evenly and without repeating a pair.

        Someone with rows of both classes is their own partner.
        """
        shares, partners = self.person_means(self.target), np.arange(self.people)
        negative, positive = (random.permutation(np.flatnonzero(shares == n)) for n in (0, 1))
        if len(negative) and len(positive):
            partners[negative] = np.resize(positive, len(negative))
            partners[positive] = np.resize(np.roll(negative, -1), len(positive))
        return partners

    def strangers_to(self, rows: Flags) -> Flags:
        """Mark the rows that share neither a person nor a patient with any of these."""
        strangers = ~np.isin(self.person, self.person[rows])
        if self.patient is not None:
            strangers &= ~np.isin(self.patient, self.patient[rows])
        return strangers

    def permutations(self, count: int, random: Random) -> Iterator["Cohort"]:
        """Yield the cohort with its true targets, and then `count` times with them shuffled.

        Targets are shuffled among the people of each site. Where a clinician's patients differ in
        the target, theirs are shuffled among those patients.
        """
        owner = self.person
        pool = np.zeros_like(owner) if self.site is None else self.site
        if self.patient is not None:
            varies = np.array([len(set(self.target[owner == n])) > 1 for n in range(self.people)])
            pool = np.where(varies[owner], pool.max() + 1 + owner, pool)
            pairs = np.column_stack([owner, np.where(varies[owner], self.patient, 0)])
            owner = np.unique(pairs, axis=0, return_inverse=True)[1].ravel()
        targets = replace(self, person=owner).person_targets
        pool_of_owner = pool[np.unique(owner, return_index=True)[1]]
        yield replace(self, target=targets[owner])
        for _ in range(count):
            shuffled = targets.copy()
            for each in np.unique(pool_of_owner):
                members = pool_of_owner == each
                shuffled[members] = random.permutation(targets[members])
            yield replace(self, target=shuffled[owner])


def block_columns(blocks: Collection[tuple[str, int]]) -> dict[str, slice]:
    """Return each feature block's columns, given the blocks' names and widths in order."""
    columns, start = {}, 0
    for name, width in blocks:
        columns[name] = slice(start, start + width)
        start += width
    return columns
