"""The permutation test: the model's whole validation is repeated with shuffled targets."""

import numpy as np

from clinic.cohort.fitting.models import Learner
from clinic.cohort.fitting.samples import Cohort, Random
from clinic.cohort.fitting.scores import Figures, HeldOut
from clinic.cohort.fitting.validation import Validation, fit_folds, hold_out, split
from clinic.core.progress import Tick, no_tick

_SHUFFLES_PER_MATCH = 20  # Shuffling stops once so many have matched that p must be above .05.


def permutation_test(
    validation: Validation, learner: Learner, count: int, random: Random, tick: Tick = no_tick
) -> Figures:
    """Estimate how often shuffled targets do as well as the true ones, from up to `count` shuffles.

    It stops early where many do, with the sequential p-value of Besag and Clifford (1991).
    """
    if not count:
        return {"permutation_p": None, "permutations": 0}
    cohorts = validation.cohort.permutations(count, random)
    true = next(cohorts)
    if not np.array_equal(true.target, validation.cohort.target):
        # A shuffle gives each person one target for all their visits, and like must face like.
        validation = Validation.run(true, learner, int(random.integers(2**32)))
    observed, matches = validation.held_out, 0
    for done, shuffled in enumerate(cohorts, 1):
        matches += _does_as_well(shuffled, learner, observed, random)
        if matches > count // _SHUFFLES_PER_MATCH and done < count:
            return {"permutation_p": matches / done, "permutations": done}
        tick(done / count)
    return {"permutation_p": (matches + 1) / (count + 1), "permutations": count}


def _does_as_well(cohort: Cohort, learner: Learner, observed: HeldOut, random: Random) -> bool:
    """Validate the learner on a shuffled cohort, for as long as it could still match `observed`."""
    folds, goal = split(cohort, random), observed.score()
    perfect = cohort.target if cohort.is_regression else np.where(cohort.target, np.inf, -np.inf)
    # Until a fold is fitted it counts as perfect, so the score can only fall from here.
    scores = [perfect[fold.unseen] for fold in folds]
    for number, (_, own) in enumerate(fit_folds(cohort, folds, learner, random)):
        scores[number] = own
        found = hold_out(cohort, folds, scores)
        if found.score() < goal:
            return False
    return cohort.is_regression or found.score() > goal or _margin(found) >= _margin(observed)


def _margin(held_out: HeldOut) -> float:
    """Return the distance between the classes' mean scores. It settles a tie between two AUCs."""
    return float(held_out.scores[held_out.target].mean() - held_out.scores[~held_out.target].mean())
