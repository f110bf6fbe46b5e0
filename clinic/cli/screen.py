"""`clinic screen`: its arguments. Training is in `clinic.cli.models`."""

from pathlib import Path

from clinic.cli import models
from clinic.cli.arguments import Commands

_ROWS = "FEATURES.csv|RESULTS"


def register(commands: Commands) -> None:
    parser = commands.add_parser("screen", help="train and apply a model, or fit a reference group")
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    _register_train(actions)

    predict = actions.add_parser(
        "predict", help="print a CSV of a model's answers for the patients"
    )
    predict.add_argument("model", type=Path, metavar="DIR")
    predict.add_argument("features_file", type=Path, metavar=_ROWS)
    predict.add_argument("--all-speakers", action="store_true", help="whatever their role")
    predict.set_defaults(run=models.predict)

    repeat = actions.add_parser("repeat", help="train a model again, exactly as its manifest says")
    repeat.add_argument("model", type=Path, metavar="DIR")
    repeat.add_argument("--out", type=Path, required=True, metavar="DIR")
    repeat.set_defaults(run=models.repeat)

    reference = actions.add_parser("reference", help="fit a reference group on your own controls")
    reference.add_argument("features_file", type=Path, metavar=_ROWS)
    reference.add_argument("--name", required=True)
    reference.add_argument("--description", default="", help="who they are; every report shows it")
    reference.add_argument("--out", type=Path, required=True, metavar="DIR")
    reference.set_defaults(run=models.reference)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _register_train(actions: Commands) -> None:
    train = actions.add_parser("train", help="train and validate a model on a labelled cohort")
    train.set_defaults(run=models.train)
    train.add_argument("features_file", metavar=_ROWS)
    train.add_argument("--out", type=Path, required=True, metavar="DIR")
    goal = train.add_mutually_exclusive_group(required=True)
    goal.add_argument(
        "--positive", nargs="+", default=(), metavar="VALUE", help="the label to find"
    )
    goal.add_argument(
        "--target", default="", metavar="COLUMN", help="a number to estimate, as mmse"
    )

    add = train.add_argument_group("labels").add_argument
    add(
        "--labels",
        nargs="+",
        default=(),
        metavar="LABELS",
        help="tables, a folder of CHAT files, or the word folders (default: the columns that "
        "the results have from the sheet of visits)",
    )
    add("--negative", nargs="+", default=(), metavar="VALUE", help="with more than two labels")
    add("--label-column", metavar="NAME", help="if it isn't called label, dx, diagnosis or group")
    add("--person-column", metavar="NAME", help="the column that links one person's visits")
    add(
        "--not-person",
        nargs="+",
        default=(),
        metavar="NAME",
        help="columns that look like the person's, but are not",
    )

    add = train.add_argument_group("model").add_argument
    add(
        "--model",
        choices=("svm", "stacked", "fusion"),
        default="svm",
        type=str.lower,
        help="svm (the default) reads measures. The others read sound and words: stacked suits "
        "small cohorts, and fusion is the published network",
    )
    add(
        "--features",
        type=_names,
        action="extend",
        default=[],
        metavar="NAME,...",
        help="for the SVM: disfluency (the default), interactional, combined, language, "
        "word_finding, voice, scores, embedding, or any columns",
    )
    add("--branch", choices=("sound", "words"), help="for stacked or fusion, with one alone")
    add(
        "--encoder",
        choices=("english", "multilingual"),
        type=str.lower,
        help="reads the words (default: english if every row is, and else multilingual)",
    )
    add("--task", default="", metavar="NAME", help="use this task alone, such as picture")
    add(
        "--speaker",
        choices=("patient", "clinician"),
        default="patient",
        type=str.lower,
        help="whose speech to study; a clinician's takes the patient's label, and each examiner "
        "is one person",
    )
    add(
        "--prevalence",
        type=float,
        metavar="SHARE",
        help="where it will be used (default: the cohort's own, and 0.1 for PPV and NPV)",
    )

    add = train.add_argument_group("validation").add_argument
    add(
        "--covariates",
        type=_names,
        action="extend",
        metavar="NAME,...",
        help="to compare speech with and adjust for (default: age, sex and education)",
    )
    add("--leave-out", default="", metavar="COLUMN", help="such as site: test on each in turn")
    add("--test", metavar=_ROWS, help="a separate set of other people to score")
    add("--test-labels", nargs="+", metavar="LABELS", help="if --labels doesn't have theirs")
    add(
        "--permutations",
        type=int,
        metavar="N",
        help="the most shuffles in the permutation test (default: 49, where that is quick)",
    )
    add("--seed", type=int, default=0, metavar="N")
