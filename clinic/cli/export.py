"""The `clinic export` command, which writes analyses in other tools' formats."""

import argparse
from pathlib import Path

from clinic.cli.arguments import Commands
from clinic.core.errors import InputError

FORMATS = (
    "chat",
    "textgrid",
    "elan",
    "vtt",
    "xlsx",
    "fluent",
    "html",
    "letter",
    "features",
    "tasks",
    "scores",
    "answers",
    "words",
    "turns",
    "summary",
)


def register(commands: Commands) -> None:
    parser = commands.add_parser("export", help="write analyses in other tools' formats")
    add = parser.add_argument
    add(
        "analyses",
        nargs="+",
        type=Path,
        metavar="ANALYSIS",
        help="an analysis's JSON, or a results folder",
    )
    add("--format", nargs="+", required=True, type=str.lower, choices=FORMATS, dest="formats")
    add("--out", type=Path, required=True, metavar="DIR")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from clinic.cli.bars import tell
    from clinic.exports.formats import EXPORTS, workbook
    from clinic.exports.tables import SUMMARY
    from clinic.formats.dispatch import naming
    from clinic.formats.tables.writer import to_csv
    from clinic.results.analysis_json import read_analysis
    from clinic.results.output_folder import OutputFolder
    from clinic.results.records import analysis_files, own_files, read_records, unapplied_edits

    paths: list[Path] = []
    for given in arguments.analyses:
        paths += analysis_files(given) if given.is_dir() else [given]
        if warning := unapplied_edits(given):
            tell(warning)
    if not paths:
        raise InputError(f"{arguments.analyses[0]}: holds no results of `clinic analyze`")
    if len({path.stem.casefold() for path in paths}) < len(paths):
        raise InputError("two analyses have the same name; export them to different folders")
    results = own_files(read_records(arguments.out))
    folder, failed = OutputFolder(arguments.out, results, tell), False

    def write(name: str, content: bytes) -> None:
        # An export is there to be edited, so one that was is never replaced.
        folder.refuse_foreign([name], also_edited=name not in results)
        folder.write({name: content})

    formats = list(arguments.formats)
    if "summary" in formats and len(paths) > 1:
        formats.remove("summary")  # One table of them all is of more use than one for each.
        write("all_summary.csv", to_csv(*SUMMARY.collect(map(read_analysis, paths))))
    for path in paths:
        for export in (EXPORTS[name] for name in formats):
            try:
                analysis = read_analysis(path)
                with naming(path):
                    content = export.write(analysis)
                write(path.stem + export.ending, content)
            except InputError as error:
                tell(str(error))
                failed = True
    if "xlsx" in arguments.formats and len(paths) > 1 and not failed:
        write("all_features.xlsx", workbook(map(read_analysis, paths), with_words=False))
    return int(failed)
