"""The `clinic correct` command, which applies a coder's edits to a folder of results."""

import argparse
from pathlib import Path

from clinic.cli.arguments import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("correct", help="apply a coder's edits of words.csv or ELAN files")
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS", help="the folder that they were exported from")
    add(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="an edited words.csv, ELAN file or TextGrid, or a folder of them",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="may be RESULTS itself")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from clinic.batch.correcting import correct
    from clinic.cli.bars import stage_bar, tell

    with stage_bar() as progress:
        report = correct(arguments.results, *arguments.files, out=arguments.out, progress=progress)
    for line in (*report.problems, *report.remarks):
        tell(line)
    print(f"{report.headline}; results are in {arguments.out}")
    return int(bool(report.problems))
