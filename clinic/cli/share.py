"""The `clinic share` command, which writes results that can leave the clinic."""

import argparse
from pathlib import Path

from clinic.cli.arguments import Commands
from clinic.cli.export import FORMATS


def register(commands: Commands) -> None:
    parser = commands.add_parser("share", help="write results without names, codes or true dates")
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS", help="a results folder, or an analysis's JSON")
    add("--out", type=Path, required=True, metavar="DIR", help="a new folder, or an earlier share")
    add(
        "--sound",
        action="store_true",
        help="add the recordings, with the names silenced. A voice still identifies",
    )
    add("--format", nargs="+", default=[], type=str.lower, choices=FORMATS, dest="formats")
    add("--names", type=Path, metavar="FILE", help="more names to replace, one on each line")
    add(
        "--keep-column",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a sheet's column that identifies nobody, to share as it is; may be repeated",
    )
    add(
        "--code-examiners",
        action="store_true",
        help="give examiners pseudonyms, in place of leaving them out",
    )
    add("--key", type=Path, metavar="DIR", help="the key's folder (default: within RESULTS)")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from clinic.cli.bars import stage_bar
    from clinic.formats.text import read_text
    from clinic.sharing.run import share

    names = read_text(arguments.names).splitlines() if arguments.names else []
    with stage_bar() as progress:
        report = share(
            arguments.results,
            arguments.out,
            sound=arguments.sound,
            formats=arguments.formats,
            names=names,
            keep_columns=arguments.keep_column,
            code_examiners=arguments.code_examiners,
            key=arguments.key,
            progress=progress,
        )
    print(report)
