"""Train a model on a study's labelled rows, and validate it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from clinic.cohort import comparisons
from clinic.cohort.classifier import Classifier
from clinic.cohort.clinicians import are_clinicians
from clinic.cohort.covariates import (
    LANGUAGE,
    USUAL,
    Covariate,
    adjusted_for,
    covariate_of,
    covariates_of,
    name_among,
)
from clinic.cohort.dataset import (
    Dataset,
    labelled_rows,
    languages_of,
    rows_with_targets,
    select,
    table_values,
)
from clinic.cohort.fitting import svm
from clinic.cohort.fitting.models import Learner
from clinic.cohort.fitting.permutation import permutation_test
from clinic.cohort.fitting.samples import MEASURED
from clinic.cohort.fitting.scores import CROSS_VALIDATED, Figures, decision_figures
from clinic.cohort.fitting.stacking import fit_stacked
from clinic.cohort.fitting.validation import Validation
from clinic.cohort.matching import LabelledRow
from clinic.cohort.membership import TrainingRow
from clinic.cohort.people import people_notes, refuse_shared_names
from clinic.cohort.plan import FUSION, STACKED, SVM, USUAL_PREVALENCE, Plan, Study
from clinic.cohort.predictions import Scored, score_test_set, scored_rows
from clinic.cohort.results import Folds
from clinic.cohort.sites import figures_by_site, number_sites
from clinic.cohort.staleness import StudyRecord
from clinic.cohort.table_one import covariate_columns, describe
from clinic.core.explanations import Cause, Explanation
from clinic.core.method import MARKS, Source
from clinic.core.progress import Progress, Tick, part_of, silent
from clinic.core.transcript import Role
from clinic.measures.catalogue import MEASURES
from clinic.measures.row import select_task
from clinic.scoring.columns import SCORES
from clinic.sheets.labels import listing

_ENOUGH_WORDS = 100  # A model asks for no more, however long its training samples were.
# With under a dozen people, no interval can exclude chance, but a permutation test still can.
# It is one-sided, so this is as strict as the lower end of a 95% interval.
_CLEAR_P = 0.025
_PERMUTATIONS = 49  # With these, p can fall to .02.
_FEW_PEOPLE, _PERMUTATIONS_IF_FEW = 13, 119  # Among so few, a shuffle may repeat the true labels.
_MAX_PERMUTED_ROWS = 300  # Above this the test is slow, and the interval tells as much.
# The share of the time that encoding the speech takes, for the progress bar.
_READING_SHARES = {SVM: 0.6, STACKED: 0.8, FUSION: 0.3}


@dataclass(frozen=True)
class Trained:
    """A model with all that its training found."""

    classifier: Classifier
    """The model that was fitted on everyone."""
    results: Figures
    """The contents of validation.json."""
    predictions: Sequence[Scored]
    """Each training row's answer, from the fold that left its person out."""
    test_predictions: Sequence[Scored]
    record: StudyRecord


def train(
    study: Study, plan: Plan, progress: Progress = silent, test: Study | None = None
) -> Trained:
    """Train and validate a model. Nothing is learnt from the `test` set, which is scored last."""
    whole = partial(progress, "Training and validating")
    whole(0)
    reading = _READING_SHARES[plan.model] if plan.blocks else 0.0
    if plan.blocks:
        languages = languages_of(rows_with_targets(study, plan)[0])
        plan = replace(plan, encoder=plan.encoder_for(languages))
    dataset = select(study, plan, part_of(whole, 0, reading))
    if test:
        refuse_shared_names(dataset.matches, labelled_rows(test, plan.task, plan.speaker)[0])
    tick = part_of(whole, reading, 1)
    covariates = covariates_of(dataset.matches, study.labels.label_columns, plan.covariates or ())
    adjusting = {name: covariates[name] for name in adjusted_for(covariates, plan.covariates)}
    if spoken := covariate_of([match.row.language for match in dataset.matches]):
        # Every measure differs between languages, so a mixed cohort is always adjusted for them.
        covariates[LANGUAGE] = adjusting[LANGUAGE] = spoken
    cohort, learner, random = dataset.cohort, _learner(plan), np.random.default_rng(plan.seed)

    validation = Validation.run(cohort, learner, plan.seed, part_of(tick, 0, 0.05))
    results = _performance(validation, plan)
    if plan.leave_out:
        sites = number_sites(dataset.matches, plan.leave_out)[0]
        results["sites"] = figures_by_site(validation, sites)
    shuffles = _count_permutations(plan, results, len(dataset.matches))
    results |= permutation_test(validation, learner, shuffles, random, part_of(tick, 0.05, 0.6))
    results["beats_chance"] = _beats_chance(results)
    classifier = _classifier(dataset, validation, plan, beats_chance=results["beats_chance"])
    results = _description(dataset, classifier, plan) | results
    results["importance"] = validation.importance(
        classifier.inputs, random, part_of(tick, 0.6, 0.65)
    )
    results |= _compare_with_rivals(
        study, dataset, plan, covariates, adjusting, part_of(tick, 0.65, 0.95)
    )
    results |= _tables(dataset, covariates, adjusting)
    results["notes"] = [
        *study.labels.notes,
        *_column_notes(study.labels.other_columns, covariates),
        *people_notes([m.row for m in dataset.matches], [m.code for m in dataset.matches]),
        *dataset.notes,
    ]
    folds = [row.fold + 1 for row in classifier.training_rows]
    predictions = scored_rows(dataset.matches, dataset.people, classifier, validation.scores, folds)
    columns = dict.fromkeys([*USUAL, *covariates, plan.leave_out])
    details = [name for name in columns if name not in ("", plan.target)]
    test_matches, tested = list[LabelledRow](), list[Scored]()
    if test:
        scoring = part_of(tick, 0.95, 1)
        results["test"], test_matches, tested = score_test_set(classifier, test, plan, scoring)
        details.append("visit")  # Its date may decide which set a row is in.
    record = StudyRecord.of(dataset.features, details, dataset.matches, test_matches)
    return Trained(classifier, results, predictions, tested, record)


def _learner(plan: Plan) -> Learner:
    if plan.model == FUSION:
        from clinic.cohort.fitting.fusion import fit_fusion  # It imports torch.

        return fit_fusion
    if plan.model == STACKED:
        return fit_stacked
    # A radial machine would store some people's own embeddings, which tell what they said.
    return svm.LINEAR if plan.blocks else svm.RADIAL


def _performance(validation: Validation, plan: Plan) -> Figures:
    cohort, results = validation.cohort, validation.figures() | validation.curves()
    if cohort.is_regression:
        results["predicting_the_mean"] = validation.mean_baseline()
    else:
        prevalence = plan.prevalence or USUAL_PREVALENCE
        scored = cohort.target, validation.scores, cohort.person
        results |= decision_figures(*scored, CROSS_VALIDATED, prevalence)
        results["positive_people"] = cohort.people_by_class[1]
        results["negative_people"] = cohort.people_by_class[0]
    return results


def _is_ahead_of_chance(results: Figures) -> bool:
    if "auc" in results:
        return bool(results["auc"] > 0.5)
    return bool(results["rmse"] < results["predicting_the_mean"]["rmse"])


def _interval_excludes_chance(results: Figures) -> bool:
    if "auc" in results:
        return bool(results["auc_interval"][0] > 0.5)
    return bool(results["r_interval"][0] > 0)


def _count_permutations(plan: Plan, results: Figures, rows: int) -> int:
    if plan.permutations is not None:
        return plan.permutations
    is_open = _is_ahead_of_chance(results) and not _interval_excludes_chance(results)
    # Every shuffle trains fusion's networks anew, which is worth it only where the test decides.
    if rows > _MAX_PERMUTED_ROWS or (plan.model == FUSION and not is_open):
        return 0
    return _PERMUTATIONS_IF_FEW if results["people"] <= _FEW_PEOPLE else _PERMUTATIONS


def _beats_chance(results: Figures) -> bool:
    p = results["permutation_p"]
    is_clear = _interval_excludes_chance(results) or (p is not None and p <= _CLEAR_P)
    return _is_ahead_of_chance(results) and is_clear


def _classifier(
    dataset: Dataset, validation: Validation, plan: Plan, *, beats_chance: bool
) -> Classifier:
    cohort, features = dataset.cohort, dataset.features
    rows, measured = [match.row for match in dataset.matches], cohort.values[:, : len(features)]
    folds = np.argmax([fold.test for fold in validation.folds], axis=0).tolist()
    blocks = {name: width for name, width in cohort.blocks if name != MEASURED}
    classifier = Classifier(
        plan.name,
        " or ".join(plan.positive),
        features,
        _learner(plan)(cohort, np.random.default_rng(plan.seed)),
        0.0 if plan.target else plan.prevalence or cohort.positive_share,
        measured.min(axis=0).tolist(),
        measured.max(axis=0).tolist(),
        min_words=int(min(_ENOUGH_WORDS, *(row.words for row in rows))),
        methods=sorted({row.method.without_recogniser() for row in rows if row.method.source}),
        language="+".join(languages_of(dataset.matches)),
        demonstration=any(row.method.source is Source.SIMULATED for row in rows),
        target=plan.target,
        task=plan.task,
        blocks=blocks,
        encoder=plan.encoder if blocks else "",
        timed=sorted({row.has_times for row in rows}),
        beats_chance=beats_chance,
        fold_machines=validation.machines,
        training_rows=[
            TrainingRow.of(match.row, features, match.code, fold=fold)
            for match, fold in zip(dataset.matches, folds, strict=True)
        ],
        recognisers=sorted({row.method.recogniser for row in rows} - {""}),
        speaker=Role.CLINICIAN if are_clinicians(dataset.matches) else Role.PATIENT,
    )
    return replace(classifier, furthest=classifier.distances(cohort.values))


def _description(dataset: Dataset, classifier: Classifier, plan: Plan) -> Figures:
    rows = [match.row for match in dataset.matches]
    folds = Folds.LEAVE_ONE_OUT if dataset.cohort.leaves_one_out else Folds.TEN
    return {
        "demonstration": classifier.demonstration,
        "model": plan.model,
        "positive": classifier.positive,
        "target": plan.target,
        "task": plan.task,
        "features": dataset.features,
        "blocks": list(classifier.blocks),
        "language": classifier.language,
        "methods": classifier.methods,
        "taggers": sorted({row.tagger_name for row in rows if row.method.counter != MARKS} - {""}),
        "recognisers": sorted({row.recogniser_name for row in rows if row.method.recogniser}),
        "rows": len(dataset.matches),
        "folds": Folds.LEAVE_SITE_OUT if plan.leave_out else folds,
        "leave_out": plan.leave_out,
        "speaker": classifier.speaker,
        "left_out": dataset.left_out,
    }


def _compare_with_rivals(
    study: Study,
    dataset: Dataset,
    plan: Plan,
    covariates: dict[str, Covariate],
    adjusting: dict[str, Covariate],
    tick: Tick,
) -> Figures:
    rows = select_task(study.rows, plan.task) if plan.task else study.rows
    # A site that is left out is new to the model, so its name can predict nothing.
    left_out = name_among(covariates, plan.leave_out)
    others = {name: covariate for name, covariate in covariates.items() if name != left_out}
    baselines = list(comparisons.baselines(dataset, rows, others))
    parts = [] if plan.model == SVM else list(comparisons.parts_of_fusion(dataset, _learner(plan)))
    results: Figures = {
        "baselines": comparisons.validate_rivals(baselines, plan.seed, part_of(tick, 0, 0.5)),
        "comparisons": comparisons.validate_rivals(parts, plan.seed, part_of(tick, 0.5, 0.7)),
        "covariates": list(adjusting),
    }
    if adjusting:
        values = np.hstack([covariate.values for covariate in adjusting.values()])
        results["beyond_covariates"] = comparisons.beyond_covariates(
            dataset.cohort, values, _learner(plan), plan.seed, part_of(tick, 0.7, 1)
        )
    return results


def _tables(
    dataset: Dataset, covariates: dict[str, Covariate], adjusting: dict[str, Covariate]
) -> Figures:
    # A count grows with the length of the visit, and its rate is there.
    counts = {name for name, measure in MEASURES.items() if measure.unit == "count"}
    names = [name for name in (*MEASURES, *SCORES) if name not in counts - {"words", "turns"}]
    names = list(dict.fromkeys([*names, *dataset.features]))
    values = table_values([match.row for match in dataset.matches], names)
    columns = dict(zip(names, values.T, strict=True))
    own = {name: columns[name] for name in dataset.features}
    return {
        "groups": describe(dataset.cohort, own, adjusting),
        "table_1": describe(dataset.cohort, covariate_columns(covariates) | columns, adjusting),
    }


def _column_notes(columns: Sequence[str], covariates: Collection[str]) -> Iterator[Explanation]:
    if used := [column for column in columns if column in covariates]:
        yield Explanation(Cause.COLUMNS_AS_COVARIATES, (listing(used),))
    if unused := [column for column in columns if column not in covariates]:
        yield Explanation(Cause.COLUMNS_NOT_USED, (listing(unused),))
