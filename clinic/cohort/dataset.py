"""Choosing the rows and columns that a model learns from, and saying why others were left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clinic.cohort.blocks.speech import SOUND
from clinic.cohort.blocks.summaries import as_sequence, summarise
from clinic.cohort.clinicians import are_clinicians, identify_clinicians, pass_to_clinicians
from clinic.cohort.fitting.samples import MEASURED, MIN_PEOPLE, Array, Cohort
from clinic.cohort.matching import LabelledRow, match_labels
from clinic.cohort.people import names_question, patient_code, people_by_names, people_of
from clinic.cohort.plan import FUSION, Plan, Study
from clinic.cohort.sites import number_sites, refuse_unusable_sites
from clinic.core.errors import InputError
from clinic.core.explanations import Cause, Explanation
from clinic.core.progress import Tick, in_parts
from clinic.core.remedies import Remedy
from clinic.core.transcript import Role
from clinic.formats.text import number
from clinic.measures.row import FeatureRow, select_task
from clinic.screening.features import DEFAULT_FEATURES, FEATURE_SETS
from clinic.sheets.labels import label_key
from clinic.sheets.values import is_in_range

MIN_WORDS = 30
MAX_ROWS = 10_000
MAX_FUSION_ROWS = 3000
"""Fusion keeps each row's word vectors in memory, at up to 1 MB a row."""
_LISTED = 12  # Labels in a message.

_BY_SOUND = frozenset(("uhs_per_100_words", "ums_per_100_words"))


@dataclass(frozen=True)
class Dataset:
    """The rows and columns that a model learns from."""

    matches: Sequence[LabelledRow]
    """The labelled row behind each row of the cohort."""
    people: Sequence[str]
    """The name of each row's person."""
    cohort: Cohort
    features: list[str]
    """The names of its first columns."""
    left_out: list[Explanation]
    notes: list[Explanation]


class _Block(NamedTuple):
    summary: Array
    sequence: NDArray[np.float16]
    """Empty unless the model is fusion."""


def labelled_rows(
    study: Study, task: str, speaker: Role = Role.PATIENT
) -> tuple[list[LabelledRow], list[Explanation]]:
    """Match the study's labels to its rows, and explain each that is left without a partner."""
    if not task and len({row.task for row in study.rows}) > 1:
        raise InputError("this table has rows for several tasks; say which to train on")
    rows = study.rows
    if task:
        rows = list({(row.recording, row.speaker): row for row in rows}.values())
    matches, problems = match_labels(rows, study.labels.labels)
    if speaker is Role.CLINICIAN:
        matches, without_clinician = pass_to_clinicians(matches, rows)
        problems += without_clinician
    if are_clinicians(matches):
        matches, unnamed = identify_clinicians(matches)
        problems += unnamed
    if not task:
        return matches, problems
    own = {(row.recording, row.speaker): row for row in select_task(study.rows, task)}
    found = []
    for match in matches:
        if row := own.get((match.row.recording, match.row.speaker)):
            found.append(replace(match, row=replace(row, visit=match.row.visit)))
        else:
            problems.append(Explanation(Cause.LACKS_TASK, (task,), match.name))
    return found, problems


def rows_with_targets(study: Study, plan: Plan) -> tuple[list[LabelledRow], list[Explanation]]:
    """Keep the labelled rows that are in either class or, for a regression, have a number."""
    matches, problems = labelled_rows(study, plan.task, plan.speaker)
    if not matches and any(each.code is Cause.LACKS_EXAMINER for each in problems):
        raise InputError(
            "it is not known which visits had the same clinician; give each visit its examiner, "
            "in a column of that name"
        )
    if not matches:
        raise InputError(
            f"no label matches a recording; for one, {problems[0]}" if problems else "no rows"
        )
    if len(matches) > MAX_ROWS:
        raise InputError(f"there are more than the limit of {MAX_ROWS:,} labelled rows")
    classes = set() if plan.target else _classes(matches, plan)
    kept = []
    for match in matches:
        if plan.target and target_of(match, plan) is None:
            problems.append(Explanation(Cause.LACKS_TARGET, (plan.target,), match.name))
        elif not plan.target and label_key(match.label) not in classes:
            problems.append(Explanation(Cause.NEITHER_CLASS, (match.label,), match.name))
        else:
            kept.append(match)
    # In one order, so that the order of a table's rows changes nothing.
    return sorted(kept, key=lambda each: (each.name, each.row.speaker)), problems


def languages_of(matches: Sequence[LabelledRow]) -> list[str]:
    return sorted({match.row.language for match in matches})


def target_of(match: LabelledRow, plan: Plan) -> bool | float | None:
    """Return a row's class, or a regression's number, which is None if it is unknown."""
    if not plan.target:
        return label_key(match.label) in map(label_key, plan.positive)
    if not is_in_range(plan.target, match.label):
        return None
    try:
        return number(match.label)
    except ValueError:
        raise InputError(
            f"{match.name}: its {plan.target} is {match.label[:30]}, which is not a number"
        ) from None


def _classes(matches: Sequence[LabelledRow], plan: Plan) -> set[str]:
    spellings = {label_key(match.label): match.label for match in matches}
    present = ", ".join(sorted(spellings.values())[:_LISTED])
    positive, negative = set(map(label_key, plan.positive)), set(map(label_key, plan.negative))
    if absent := (positive | negative) - spellings.keys():
        raise InputError(f"no row has the label {min(absent)}; the labels are {present}")
    others = spellings.keys() - positive
    if not others:
        raise InputError(f"there is only one class: every row is labelled {present}")
    if len(others) > 1 and not negative:
        raise InputError(f"there are more than two labels ({present}); say which are negative")
    return positive | (negative or others)


def select(study: Study, plan: Plan, tick: Tick) -> Dataset:
    """Choose the inputs that most rows have, and then the rows that have them all."""
    matches, problems = rows_with_targets(study, plan)
    if not study.labels.has_checked_names and (codes := people_by_names(matches)):
        raise InputError(
            f"{names_question(codes)}. Give each visit its patient code on the Cohort page, by "
            "typing it or by attaching a table"
        )
    if plan.leave_out and not any(match.text_of(plan.leave_out) for match in matches):
        raise InputError(f"neither the labels nor the visits have a column {plan.leave_out}")
    features, usable, notes = _features(matches, plan, problems), [], []
    for match in matches:
        if objection := _objection(match, features, plan):
            problems.append(objection)
        else:
            usable.append(match)
    if not usable:
        raise InputError(f"no labelled row has sure roles, {MIN_WORDS} words and all the features")
    _refuse_too_few(usable, plan)  # Before the slow part as well as after it.
    encoded = _encode_blocks(usable, study, plan, tick)
    blocks = [name for name in plan.blocks if np.mean([name in each for each in encoded]) > 0.5]
    if SOUND in set(plan.blocks) - set(blocks):
        if plan.branches:
            raise InputError(f"most rows lack sound. Such a row {Explanation(Cause.LACKS_SOUND)}")
        notes.append(Explanation(Cause.WORDS_ALONE))
    kept, rows = [], []
    for match, own in zip(usable, encoded, strict=True):
        if absent := [name for name in blocks if name not in own]:
            code = Cause.LACKS_SOUND if SOUND in absent else Cause.LACKS_WORDS
            problems.append(Explanation(code, about=match.name))
        else:
            kept.append(match)
            rows.append(own)
    _refuse_too_few(kept, plan)
    values = {MEASURED: table_values([match.row for match in kept], features)} if features else {}
    values |= {name: np.array([own[name].summary for own in rows]) for name in blocks}
    people, cohort = cohort_of(kept, plan)
    if plan.model == FUSION:
        sequences = {name: [own[name].sequence for own in rows] for name in blocks}
        cohort = replace(cohort, sequences=sequences)
    return Dataset(kept, people, cohort.with_blocks(values), features, problems, notes)


def table_values(rows: Sequence[FeatureRow], names: Sequence[str]) -> Array:
    """Build the (row, column) array of these columns, with NaN for what is missing."""
    return np.array([[row.value(name) for name in names] for row in rows], dtype=float)


def cohort_of(matches: Sequence[LabelledRow], plan: Plan) -> tuple[list[str], Cohort]:
    """Name each row's person, and build a cohort that has targets but no values yet."""
    people = people_of([match.row for match in matches], [match.code for match in matches])
    target = np.array([target_of(match, plan) for match in matches])
    person = np.unique(people, return_inverse=True)[1]
    cohort = Cohort(np.zeros((len(matches), 0)), target, person)
    if plan.leave_out:
        cohort = replace(cohort, site=number_sites(matches, plan.leave_out)[1])
    if are_clinicians(matches):
        patients = [patient_code(match.row) or match.name for match in matches]
        cohort = replace(cohort, patient=np.unique(patients, return_inverse=True)[1])
    return people, cohort


def _refuse_too_few(matches: Sequence[LabelledRow], plan: Plan) -> None:
    cohort = cohort_of(matches, plan)[1]
    who = "clinicians" if are_clinicians(matches) else "people"
    if plan.target and not cohort.has_people(MIN_PEOPLE):
        raise InputError(
            f"too few {who}: a regression needs {2 * MIN_PEOPLE} who differ in {plan.target}, "
            f"and there are {cohort.people}"
        )
    if not cohort.has_people(MIN_PEOPLE):
        negative, positive = cohort.people_by_class
        raise InputError(
            f"too few {who}: each class needs {MIN_PEOPLE}, and there are {positive} with "
            f"{' or '.join(plan.positive)} and {negative} without"
        )
    if plan.leave_out:
        refuse_unusable_sites(cohort, number_sites(matches, plan.leave_out)[0], plan.leave_out)
    if not cohort.is_enough:
        raise InputError(
            f"too few {who} are left to train on, once a fold leaves out every visit of its "
            "own people and of their patients"
        )


def _features(matches: Sequence[LabelledRow], plan: Plan, problems: list[Explanation]) -> list[str]:
    """List the plan's columns. A set does without the few measures that most rows lack."""
    features = []
    for name in plan.feature_names:
        wanted = FEATURE_SETS.get(name, (name,))
        usual = _usual_columns(matches, wanted)
        if _BY_SOUND.issubset(wanted) and _BY_SOUND.isdisjoint(usual):
            # Only English has "uh" and "um". Other languages' filled pauses count as one kind.
            usual += _usual_columns(matches, ["filled_pauses_per_100_words"])
        if name not in FEATURE_SETS and not usual:
            raise InputError(
                f"most rows have no number in a column {name}, and it is none of the sets: "
                f"{', '.join(FEATURE_SETS)} or embedding"
            )
        if not usual or (len(usual) < len(wanted) / 2 and name not in (DEFAULT_FEATURES, "scores")):
            raise InputError(
                f"most rows lack the {name} features. Pauses and turns need word times, voice "
                "needs the recording, and scores need a picture or fluency task"
            )
        if name != "scores":
            rare = (each for each in wanted if each not in usual)
            problems += [Explanation(Cause.RARE_FEATURE, about=each) for each in rare]
        features += usual
    if plan.target in features:
        raise InputError(f"{plan.target} can't be both the target and a feature")
    return list(dict.fromkeys(features))


def _usual_columns(matches: Sequence[LabelledRow], names: Sequence[str]) -> list[str]:
    """Keep the columns that most rows of each language have."""
    present = ~np.isnan(table_values([match.row for match in matches], names))
    spoken = np.array([match.row.language for match in matches])
    shares = np.min([present[spoken == code].mean(axis=0) for code in set(spoken)], axis=0)
    return [name for name, share in zip(names, shares, strict=True) if share > 0.5]


def _objection(match: LabelledRow, features: Sequence[str], plan: Plan) -> Explanation | None:
    """Say why a labelled row can't be trained on, if so."""
    if match.may_be_anothers:
        return Explanation(Cause.ROLES_UNCONFIRMED, about=match.name)
    if plan.leave_out and not match.text_of(plan.leave_out):
        return Explanation(Cause.LACKS_TARGET, (plan.leave_out,), match.name)
    # In a word list, saying little is the very finding.
    is_list = match.row.task_kind and match.row.task_kind.is_fluency
    if match.row.words < MIN_WORDS and not is_list:
        return Explanation(Cause.ROW_TOO_SHORT, (MIN_WORDS,), match.name)
    missing = [name for name in features if match.row.value(name) is None]
    return Explanation(Cause.LACKS_FEATURE, (missing[0],), match.name) if missing else None


def _encode_blocks(
    matches: Sequence[LabelledRow], study: Study, plan: Plan, tick: Tick
) -> list[dict[str, _Block]]:
    if not plan.blocks:
        return [{}] * len(matches)
    if study.speech_of is None:
        raise InputError(
            "this model needs the words themselves, and not only a table", Remedy.GIVE_RESULTS
        )
    if plan.model == FUSION and len(matches) > MAX_FUSION_ROWS:
        raise InputError(f"fusion's limit is {MAX_FUSION_ROWS:,} rows; use the stacked model")
    encoded = []
    for match, _ in in_parts(matches, tick):
        blocks = {}
        for name, steps in study.speech_of(match.row).steps(plan.blocks, plan.encoder).items():
            sequence = as_sequence(name, steps) if plan.model == FUSION else np.empty(0, np.float16)
            blocks[name] = _Block(summarise(name, steps), sequence)
        encoded.append(blocks)
    return encoded
