"""What the actions of `clinic screen` do."""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from clinic.core.errors import ClinicError, InputError, ModelError

if TYPE_CHECKING:
    from clinic.cohort.classifier import Classifier
    from clinic.cohort.manifest import StudyFiles
    from clinic.cohort.plan import Plan, Study
    from clinic.core.explanations import Staleness
    from clinic.results.output_folder import OutputFolder


def _output(path: Path, names: Sequence[str], load: Callable[[Path], object]) -> "OutputFolder":
    """Open the folder for a model's files. They may be replaced if `load` can read them."""
    from clinic.cli.bars import tell
    from clinic.results.output_folder import OutputFolder

    try:
        load(path)
        return OutputFolder(path, names, tell)
    except ModelError:
        return OutputFolder(path, (), tell)


def train(arguments: argparse.Namespace) -> None:
    from clinic.batch.study import absolute
    from clinic.cohort.manifest import StudyFiles
    from clinic.cohort.plan import Plan
    from clinic.core.transcript import Role
    from clinic.formats.tables.cells import column_key
    from clinic.sheets.labels import ColumnChoices

    if arguments.test_labels and not arguments.test:
        raise InputError("--test-labels needs --test")
    if arguments.target and arguments.label_column:
        raise InputError("--target names the column itself, so leave out --label-column")
    plan = Plan(
        arguments.positive,
        arguments.negative,
        column_key(arguments.target),
        arguments.model,
        features=[column_key(name) for name in arguments.features],
        branches=[arguments.branch] if arguments.branch else [],
        task=arguments.task,
        covariates=arguments.covariates,
        prevalence=arguments.prevalence,
        seed=arguments.seed,
        permutations=arguments.permutations,
        name=arguments.out.resolve().name,
        leave_out=column_key(arguments.leave_out),
        speaker=Role(arguments.speaker),
        encoder=arguments.encoder or "",
    )
    columns = ColumnChoices(arguments.label_column, arguments.person_column, arguments.not_person)
    files, test = absolute(StudyFiles(arguments.features_file, arguments.labels, columns)), None
    if arguments.test:
        labels = arguments.test_labels or arguments.labels
        test = absolute(StudyFiles(arguments.test, labels, columns))
    _train(files, test, plan, arguments.out)


def repeat(arguments: argparse.Namespace) -> None:
    from clinic.batch.study import checksums
    from clinic.cli.bars import tell
    from clinic.cohort.classifier import Classifier
    from clinic.cohort.manifest import FILE_NAME, FORMAT, installed_versions

    before = FORMAT.read(arguments.model / FILE_NAME)
    if before.study is None:
        raise InputError("this model was trained in the app; press Train again there")
    now = checksums(list(filter(None, (before.study, before.test))), before.plan)
    if changed := [
        path for path in {**before.checksums, **now} if before.checksums.get(path) != now.get(path)
    ]:
        raise InputError(f"{changed[0]}: is not as it was, so the run can't be repeated exactly")
    versions = installed_versions(Classifier.load(arguments.model))
    for name, version in before.versions.items():
        if versions.get(name) != version:
            tell(f"{name} was {version} and is now {versions.get(name)}, so the figures may differ")
    _train(before.study, before.test, before.plan, arguments.out)


def _study(files: "StudyFiles", plan: "Plan") -> "Study":
    from clinic.batch.study import read_study
    from clinic.cohort.labels import FILE_NAMES
    from clinic.sheets.labels import PersonColumnError

    try:
        return read_study(files, plan)
    except PersonColumnError as error:
        if FILE_NAMES in error.columns:
            raise InputError(
                f"{error}. Add --person-column {FILE_NAMES} if they are, or "
                f"--not-person {FILE_NAMES} if not"
            ) from None
        first, *rest = (column or '""' for column in error.columns)
        raise InputError(
            f"{error}. Add --person-column {first} if that is the person, or "
            f"--not-person {' '.join([first, *rest])} if not"
        ) from None


def _train(files: "StudyFiles", test: "StudyFiles | None", plan: "Plan", out: Path) -> None:
    from clinic.batch.study import checksums
    from clinic.cli.bars import stage_bar, tell
    from clinic.cohort import train as cohort
    from clinic.cohort.classifier import PATIENT_DATA, Classifier
    from clinic.cohort.manifest import Manifest
    from clinic.exports.model_files import ALL_FILES, FIRST_FILES, REPORT_FILE, model_files
    from clinic.report.validation import headlines

    folder = _output(out, FIRST_FILES, Classifier.load)
    folder.refuse_foreign(ALL_FILES)
    study, test_study = _study(files, plan), _study(test, plan) if test else None
    inputs = checksums(list(filter(None, (files, test))), plan)
    with stage_bar() as progress:
        trained = cohort.train(study, plan, progress, test_study)
    manifest = Manifest.of(plan, trained.classifier, trained.record)
    manifest = replace(manifest, study=files, test=test, checksums=inputs)
    contents = model_files(trained, manifest)
    folder.write(contents)
    for name in set(ALL_FILES) - contents.keys():
        folder.remove(name, disposable=False)
    for line in trained.results["notes"]:
        tell(str(line))
    for line in trained.results["left_out"]:
        tell(f"left out {line}")
    for line in trained.results.get("test", {}).get("left_out", ()):
        tell(f"left out of the test set {line}")
    tell(f"{out}: {PATIENT_DATA}")
    print(*headlines(trained.results), f"see {out / REPORT_FILE}", sep="\n")


def predict(arguments: argparse.Namespace) -> None:
    from clinic.batch.study import speech_beside, table_of
    from clinic.cli.bars import stage_bar
    from clinic.cohort.classifier import Classifier
    from clinic.formats.tables.cells import Cell
    from clinic.formats.tables.writer import csv_rows
    from clinic.measures.row import select_task
    from clinic.screening.features import read_features

    classifier = replace(Classifier.load(arguments.model), staleness=warn_if_stale(arguments.model))
    table = table_of(arguments.features_file, classifier.task)
    rows = read_features(table, needs_dates=False)
    rows = [row for row in rows if arguments.all_speakers or row.role == classifier.speaker]
    if not rows:
        raise InputError(f"{table}: no row is a {classifier.speaker}'s; try --all-speakers")
    if not classifier.task and len({row.task for row in rows}) > 1:
        raise InputError(f"{table}: this model is for whole visits, so give it features.csv")
    speech_of = speech_beside(table) if classifier.blocks else None
    usable = select_task(rows, classifier.task, may_lack=True) if classifier.task else rows
    own = {(row.recording, row.speaker): row for row in usable}
    speakers = [(row.recording, row.speaker) for row in rows]
    lines: list[Sequence[Cell]] = [
        ("recording", "speaker", "probability", "abstained", "note", "estimate", "out_of_fold")
    ]
    if classifier.task:
        wanted = [(who, own.get(who)) for who in dict.fromkeys(speakers)]
    else:
        wanted = list(zip(speakers, rows, strict=True))
    with stage_bar() as progress:
        for who, row in wanted:
            progress("Predicting", (len(lines) - 1) / len(wanted))
            answer = classifier.abstain_for_task()
            if row:
                answer = classifier.predict(row, partial(speech_of, row) if speech_of else None)
            cells = answer.probability, answer.abstained, str(answer), answer.estimate
            lines.append((*who, *cells, int(answer.out_of_fold)))
    sys.stdout.buffer.write(csv_rows(lines))


def warn_if_stale(folder: Path) -> "Staleness | None":
    """Print and return what has become of the rows of the model in `folder`, if anything."""
    from clinic.cli.bars import tell
    from clinic.cohort.classifier import Classifier

    classifier = Classifier.load(folder)
    staleness = _staleness(folder, classifier) or classifier.staleness
    if staleness:
        tell(f"{folder}: {staleness}")
    return staleness


def _staleness(folder: Path, classifier: "Classifier") -> "Staleness | None":
    from clinic.batch.study import read_study
    from clinic.cohort.manifest import FILE_NAME, FORMAT
    from clinic.cohort.staleness import find_staleness
    from clinic.core.explanations import Staleness

    if not (folder / FILE_NAME).exists():
        return None
    try:
        manifest = FORMAT.read(folder / FILE_NAME)
        # The files are absent for a model from the app, or from another machine.
        if not (manifest.study and Path(manifest.study.features).exists()):
            return None
        study = read_study(manifest.study, manifest.plan)
        test = read_study(manifest.test, manifest.plan) if manifest.test else None
        return find_staleness(classifier, manifest.record, study, test)
    except ClinicError:
        return Staleness(is_unchecked=True)


def reference(arguments: argparse.Namespace) -> None:
    from clinic.batch.study import table_of
    from clinic.cli.bars import tell
    from clinic.core.reference import FILE_NAME, Reference
    from clinic.screening.controls import own_reference
    from clinic.screening.features import read_features

    rows = read_features(table_of(arguments.features_file, ""))
    group, left_out = own_reference(rows, arguments.name, arguments.description)
    for line in left_out:
        tell(f"left out {line}")
    _output(arguments.out, [FILE_NAME], Reference.load).write({FILE_NAME: group.dumps()})
    print(f"use it with: clinic analyze --reference {arguments.out}")
