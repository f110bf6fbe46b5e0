"""The other models that a cohort's own is set beside, each on the same people and folds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clinic.cohort.blocks.speech import SOUND, TAGS, WORDS
from clinic.cohort.clinicians import are_clinicians
from clinic.cohort.covariates import Covariate, covariate_of
from clinic.cohort.dataset import Dataset, table_values
from clinic.cohort.fitting.models import Learner
from clinic.cohort.fitting.samples import Array, Cohort
from clinic.cohort.fitting.scores import Figures, gain_figures
from clinic.cohort.fitting.stacking import fit_stacked
from clinic.cohort.fitting.svm import RADIAL
from clinic.cohort.fitting.validation import Validation
from clinic.core.progress import Tick, in_parts, part_of
from clinic.core.transcript import Role
from clinic.measures.row import FeatureRow
from clinic.screening.features import DEFAULT_FEATURES, FEATURE_SETS

COVARIATES = "covariates"
MAX_RIVAL_ROWS = 3000
"""A larger cohort's other models get a sample of its people, or each would take minutes."""
PARTS_OF_FUSION = {
    "sound alone": {SOUND},
    "words alone": {WORDS},
    "words with tags": {WORDS, TAGS},
}


class Rival(NamedTuple):
    """Another model to validate on the same people."""

    name: str
    cohort: Cohort
    """Its inputs, with NaN in the rows that lack them."""
    learner: Learner = RADIAL


def validate_rivals(rivals: Sequence[Rival], seed: int, tick: Tick) -> dict[str, Figures]:
    """Validate each rival that has enough people, and return its figures by its name."""
    figures = {}
    for rival, own in in_parts(rivals, tick):
        if cohort := _complete(rival.cohort, seed):
            figures[rival.name] = Validation.run(cohort, rival.learner, seed, own).figures()
    return figures


def _complete(cohort: Cohort, seed: int) -> Cohort | None:
    known = cohort[np.flatnonzero(~np.isnan(cohort.values).any(axis=1))]
    return known.sample(MAX_RIVAL_ROWS, np.random.default_rng(seed)) if known.is_enough else None


def _with_values(dataset: Dataset, values: Array) -> Cohort:
    return replace(dataset.cohort, values=values, blocks=(), sequences={})


def baselines(
    dataset: Dataset, rows: Sequence[FeatureRow], covariates: Mapping[str, Covariate]
) -> Iterator[Rival]:
    """Yield the baselines, which use nothing of how the labelled person speaks."""
    own = [match.row for match in dataset.matches]
    yield Rival("recording length", _with_values(dataset, table_values(own, ["words"])))
    partner, title = Role.CLINICIAN, "interviewer alone"
    if are_clinicians(dataset.matches):
        partner, title = Role.PATIENT, "patient alone"
    by_recording = {row.recording: row for row in rows if row.role == partner}
    partners = [
        FeatureRow() if row.role == partner else by_recording.get(row.recording, FeatureRow())
        for row in own
    ]
    names = [name for name in dataset.features if not name.startswith("conversation_")]
    values = table_values(partners, names or FEATURE_SETS[DEFAULT_FEATURES])
    yield Rival(title, _with_values(dataset, values))
    if kinds := covariate_of([f"{row.method} {row.has_times}" for row in own]):
        yield Rival("kind of transcript", _with_values(dataset, kinds.values))
    for name, covariate in covariates.items():
        yield Rival(name, _with_values(dataset, covariate.values))


def parts_of_fusion(dataset: Dataset, learner: Learner) -> Iterator[Rival]:
    """Yield fusion or the stacked model with fewer of its blocks, and then the simpler models."""
    present = set(dataset.cohort.columns)
    for name, blocks in PARTS_OF_FUSION.items():
        if blocks < present:
            yield Rival(name, dataset.cohort.only(blocks), learner)
    if learner is not fit_stacked:
        yield Rival("stacked model", replace(dataset.cohort, sequences={}), fit_stacked)
    values = table_values([match.row for match in dataset.matches], FEATURE_SETS[DEFAULT_FEATURES])
    yield Rival("SVM on disfluency rates", _with_values(dataset, values))


def beyond_covariates(
    cohort: Cohort, covariates: Array, learner: Learner, seed: int, tick: Tick
) -> Figures | None:
    """Validate the covariates `alone` and `with_speech`, and measure the `gain` between them."""
    both = _complete(cohort.joined(COVARIATES, covariates), seed)
    if both is None:
        return None
    alone = Validation.run(both.only([COVARIATES]), learner, seed, part_of(tick, 0, 0.5))
    with_speech = Validation.run(both, learner, seed, part_of(tick, 0.5, 1))
    random = np.random.default_rng(seed)
    gain = gain_figures(alone.held_out, with_speech.held_out, random)
    return {"alone": alone.figures(), "with_speech": with_speech.figures(), **gain}
