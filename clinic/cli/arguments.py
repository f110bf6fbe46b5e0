"""Pieces that several subcommands share."""

import argparse
from typing import TypeAlias

from clinic.files import DEFAULT_TAGGER

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_tagger(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tagger", default=DEFAULT_TAGGER, metavar="NAME|DIR", help="a folder from `clinic train`"
    )


def add_speech_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--speakers", type=positive, metavar="N", help="in a recording, 1 to 4 (default: estimated)"
    )
    parser.add_argument(
        "--asr-model",
        metavar="NAME|DIR",
        help="Whisper model (default: small.en, or large-v3-turbo with CUDA)",
    )
