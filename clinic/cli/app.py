"""The commands that start and supply the app: `clinic app`, `import` and `fetch`."""

import argparse
import os
from collections import Counter
from pathlib import Path

from clinic.cli.arguments import Commands, positive
from clinic.core.errors import InputError

_LAST_PORT = 65_535


def _parse_port(text: str) -> int:
    if positive(text) > _LAST_PORT:
        raise argparse.ArgumentTypeError(f"a port is a number from 1 to {_LAST_PORT}")
    return int(text)


def register(commands: Commands) -> None:
    app = commands.add_parser("app", help="open the app in your browser")
    app.add_argument(
        "--port", type=_parse_port, metavar="N", help="default: 8501, or the next free one"
    )
    app.add_argument("--no-browser", action="store_true", help="only print the link")
    app.add_argument(
        "--allow-host", metavar="NAME", help="the name of a login proxy in front of the app"
    )
    app.set_defaults(run=_run_app)

    importer = commands.add_parser("import", help="bring results of `clinic analyze` into the app")
    importer.add_argument("results", type=Path, metavar="DIR")
    importer.set_defaults(run=_run_import)

    for parser in (app, importer):
        parser.add_argument(
            "--workspace", type=Path, metavar="DIR", help="default: in your data folder"
        )

    fetch = commands.add_parser(
        "fetch", help="download the speech models now, to work offline later"
    )
    fetch.add_argument("--asr-model", metavar="NAME")
    fetch.add_argument(
        "--all",
        action="store_true",
        help="also Whisper for other languages, and the text models of sharing and training",
    )
    fetch.set_defaults(run=_run_fetch)


def _run_app(arguments: argparse.Namespace) -> None:
    from clinic.ui.middleware import HOST_VARIABLE
    from clinic.ui.server import serve
    from clinic.workspace.store import FOLDER_VARIABLE

    # In the environment, as they are for `streamlit run app.py`.
    for name, value in (
        (FOLDER_VARIABLE, arguments.workspace),
        (HOST_VARIABLE, arguments.allow_host),
    ):
        if value:
            os.environ[name] = str(value)
    serve(arguments.port, open_browser=not arguments.no_browser)


def _run_import(arguments: argparse.Namespace) -> int:
    from clinic.cli.bars import tell
    from clinic.results.analysis_json import read_analysis
    from clinic.results.records import unapplied_edits
    from clinic.workspace.importing import ImportChange, import_analysis, results_in
    from clinic.workspace.store import Workspace

    found = list(results_in(arguments.results))
    if not found:
        raise InputError(f"{arguments.results}: holds no results of `clinic analyze`")
    if warning := unapplied_edits(arguments.results):
        tell(warning)
    workspace, counts = Workspace(arguments.workspace), Counter[ImportChange]()
    workspace.tidy()
    for path, record, part in found:
        try:
            analysis = read_analysis(path)
        except InputError as error:
            tell(str(error))
            continue
        imported = import_analysis(workspace, analysis, record, part)
        counts[imported.change] += 1
        for remark in imported.remarks:
            tell(remark)
    shown = (
        change for change in ImportChange if counts[change] or change is not ImportChange.UPDATED
    )
    print(", ".join(f"{counts[change]} {change}" for change in shown))
    return int(counts.total() < len(found))


def _run_fetch(arguments: argparse.Namespace) -> None:
    from clinic.cli.bars import stage_bar
    from clinic.speech.recognisers.weights import (
        LIVE_MODELS,
        MULTILINGUAL_WHISPER,
        choose_model,
        locate,
    )
    from clinic.speech.transcribe import fetch_models
    from clinic.system.hub import TEXT_MODELS, fetch_text_model

    with stage_bar() as progress:
        fetch_models(choose_model(arguments.asr_model), progress)
        for name in LIVE_MODELS:
            locate(name, progress)
        if arguments.all:
            locate(MULTILINGUAL_WHISPER, progress)
            for repository in TEXT_MODELS:
                progress(f"Downloading {repository}", 0)
                fetch_text_model(repository)
    print(f"The {'speech and text' if arguments.all else 'speech'} models are on this machine.")
