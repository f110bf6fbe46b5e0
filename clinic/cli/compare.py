"""`clinic compare`"""

import argparse
from pathlib import Path

from clinic.cli.arguments import Commands
from clinic.core.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser("compare", help="measure how far two codings of recordings agree")
    for name in ("a", "b"):
        hint = "a folder of results or of analyses, or one analysis's JSON"
        parser.add_argument(name, type=Path, metavar=f"RESULTS_{name.upper()}", help=hint)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from clinic.cli.bars import stage_bar, tell
    from clinic.cohort.classifier import FILE_NAME
    from clinic.exports.agreement_files import REPORT_FILE, agreement_files
    from clinic.results.comparing import compare
    from clinic.results.output_folder import OutputFolder
    from clinic.results.records import own_files, read_records

    if own_files(read_records(arguments.out)) or (arguments.out / FILE_NAME).exists():
        raise InputError(f"{arguments.out}: holds other results; choose another --out folder")
    with stage_bar() as progress:
        comparison = compare(arguments.a, arguments.b, progress)
    for line in comparison.left_out:
        tell(f"left out {line}")
    if not comparison.recordings:
        raise InputError("the two have no recording in common; each needs the same name in both")
    titles = (path.resolve().name for path in (arguments.a, arguments.b))
    OutputFolder(arguments.out, (), tell).write(agreement_files(comparison, *titles))
    kappas = comparison.kappas.items()
    figures = [f"{code} {own.kappa:.2f}" for code, own in kappas if own.kappa is not None]
    print(f"{len(comparison.recordings)} compared; kappa: {', '.join(figures)}")
    if scores := comparison.scores.values():
        same, total = sum(s.same_score for s in scores), sum(s.concordance.speakers for s in scores)
        print(f"{same} of {total} test scores are the same")
    print(f"see {arguments.out / REPORT_FILE}")
