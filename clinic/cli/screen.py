"""`clinic screen`"""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clinic.cli.arguments import Commands
from clinic.core.errors import InputError, ModelError

if TYPE_CHECKING:
    from clinic.storage.output_folder import OutputFolder


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "screen", help="train and apply a classifier, or fit your own reference"
    )
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    train = actions.add_parser("train", help="train and validate an SVM on a labelled cohort")
    add = train.add_argument
    add("features_file", type=Path, metavar="FEATURES.csv")
    add(
        "--labels",
        nargs="+",
        required=True,
        metavar="LABELS",
        help="tables, a folder of CHAT files, or the word folders",
    )
    add("--positive", nargs="+", required=True, metavar="VALUE")
    add(
        "--negative",
        nargs="+",
        default=(),
        metavar="VALUE",
        help="where there are more than two labels",
    )
    add("--label-column", metavar="NAME", help="if it isn't called label, dx, diagnosis or group")
    add("--person-column", metavar="NAME", help="the column that links one person's visits")
    add(
        "--not-person",
        nargs="+",
        default=(),
        metavar="NAME",
        help="columns that look like the person's, but are not",
    )
    add("--features", choices=("disfluency", "interactional", "combined"), default="disfluency")
    add(
        "--prevalence",
        type=float,
        default=0.1,
        metavar="SHARE",
        help="for PPV and NPV (default: 0.1)",
    )
    add("--out", type=Path, required=True, metavar="DIR")
    train.set_defaults(run=_train)

    predict = actions.add_parser("predict", help="print a CSV of probabilities for the patients")
    predict.add_argument("model", type=Path, metavar="DIR")
    predict.add_argument("features_file", type=Path, metavar="FEATURES.csv")
    predict.add_argument("--all-speakers", action="store_true", help="whatever their role")
    predict.set_defaults(run=_predict)

    reference = actions.add_parser("reference", help="fit a reference group on your own controls")
    reference.add_argument("features_file", type=Path, metavar="FEATURES.csv")
    reference.add_argument("--name", required=True)
    reference.add_argument("--description", default="", help="who they are; every report shows it")
    reference.add_argument("--out", type=Path, required=True, metavar="DIR")
    reference.set_defaults(run=_reference)


def _output(path: Path, names: Sequence[str], load: Callable[[Path], object]) -> "OutputFolder":
    """The folder for a model's files. Those of a model that `load` can read there are clinic's."""
    from clinic.cli.bars import tell
    from clinic.storage.output_folder import OutputFolder

    try:
        load(path)
        folder = OutputFolder(path, names, tell)
    except ModelError:
        folder = OutputFolder(path, (), tell)
    folder.refuse_foreign(names)
    return folder


def _train(arguments: argparse.Namespace) -> None:
    from clinic.cli.bars import stage_bar, tell
    from clinic.report.html import DEMONSTRATION
    from clinic.report.validation import REPORT_FILE, RESULTS_FILE, model_files
    from clinic.screening.classifier import FILE_NAME, Classifier
    from clinic.screening.cohort import Plan, train_classifier
    from clinic.screening.features import read_features
    from clinic.screening.label_sheet import ColumnChoices, PersonColumnError
    from clinic.screening.labels import read_labels

    folder = _output(arguments.out, (FILE_NAME, RESULTS_FILE, REPORT_FILE), Classifier.load)
    rows = read_features(arguments.features_file)
    choices = ColumnChoices(arguments.label_column, arguments.person_column, arguments.not_person)
    try:
        labels = read_labels(arguments.labels, rows, arguments.positive, choices)
    except PersonColumnError as error:
        first, *rest = (column or '""' for column in error.columns)
        raise InputError(
            f"{error}. Add --person-column {first} if that is the person, or "
            f"--not-person {' '.join([first, *rest])} if not"
        ) from None
    name = arguments.out.resolve().name
    plan = Plan(
        arguments.positive, arguments.negative, arguments.features, arguments.prevalence, name
    )
    with stage_bar() as progress:
        classifier, results = train_classifier(rows, labels, plan, progress)
    folder.write(model_files(classifier, results))
    for line in results["notes"]:
        tell(line)
    for line in results["left_out"]:
        tell(f"left out {line}")
    if classifier.demonstration:
        print(DEMONSTRATION)
    low, high = results["auc_interval"]
    print(f"AUC {results['auc']:.2f} ({low:.2f} to {high:.2f}) on {results['people']} people")
    print(f"see {arguments.out / REPORT_FILE}")


def _predict(arguments: argparse.Namespace) -> None:
    from clinic.readers.table import Cell
    from clinic.screening.classifier import Classifier
    from clinic.screening.features import has_role, read_features
    from clinic.writers.table import csv_rows

    classifier = Classifier.load(arguments.model)
    lines: list[list[Cell]] = [["recording", "speaker", "probability", "abstained", "note"]]
    for row in read_features(arguments.features_file):
        if arguments.all_speakers or has_role(row, "patient"):
            answer = classifier.predict(row)
            lines.append(
                [
                    row["recording"],
                    row.get("speaker"),
                    answer.probability,
                    answer.abstained,
                    str(answer),
                ]
            )
    if len(lines) == 1:
        raise InputError(f"{arguments.features_file}: no row is a patient's; try --all-speakers")
    sys.stdout.buffer.write(csv_rows(lines))


def _reference(arguments: argparse.Namespace) -> None:
    from clinic.cli.bars import tell
    from clinic.screening.controls import own_reference
    from clinic.screening.features import read_features
    from clinic.screening.reference import FILE_NAME, Reference

    rows = read_features(arguments.features_file)
    reference, left_out = own_reference(rows, arguments.name, arguments.description)
    for line in left_out:
        tell(f"left out {line}")
    _output(arguments.out, [FILE_NAME], Reference.load).write({FILE_NAME: reference.dumps()})
    print(f"use it with: clinic analyze --reference {arguments.out}")
