"""The `clinic live` command, which transcribes and tags sound as it arrives."""

import argparse
import json
import sys
from pathlib import Path

from clinic.cli.arguments import (
    Commands,
    add_decoding,
    add_language,
    add_speech_options,
    add_tagger,
    positive,
)
from clinic.core.errors import InputError
from clinic.system.files import take_standard_input


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "live",
        help="transcribe and tag sound as it arrives",
        description="Writes a JSON line of changed words, tags and rates about twice a second.",
    )
    add = parser.add_argument
    add("source", nargs="?", default="-", metavar="FILE", help="default: standard input")
    add("--raw", type=positive, metavar="RATE", help="standard input is bare mono 16-bit samples")
    add("--fast", action="store_true", help="don't play the file in real time")
    add_speech_options(parser, "for English, the largest Whisper that keeps up")
    add_language(parser, "en")
    add_tagger(parser)
    add_decoding(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    piped = arguments.source == "-"
    if piped and sys.stdin.isatty():
        raise InputError("give a recording, or pipe sound to standard input")
    if arguments.raw and not piped:
        raise InputError("--raw is for standard input")

    from clinic.cli.bars import stage_bar
    from clinic.pipeline.live.listener import describe_update
    from clinic.pipeline.live.sources import listen

    names = ("speakers", "asr_model", "tagger", "decoding", "language")
    options = {name: getattr(arguments, name) for name in names}
    source = take_standard_input() if piped else Path(arguments.source)
    with stage_bar() as progress:
        for update in listen(
            source, raw_rate=arguments.raw, fast=arguments.fast, progress=progress, **options
        ):
            print(json.dumps(describe_update(update)), flush=True)
