"""Command-line options that several subcommands share."""

import argparse
from typing import TypeAlias

from clinic.core.options import DEFAULT_TAGGER, TAGGERS
from clinic.tagging.decodings import DECODINGS, DEFAULT_DECODING

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def positive(text: str) -> int:
    """Parse an argument that must be a whole number of 1 or more."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_tagger(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tagger",
        default=DEFAULT_TAGGER,
        metavar="NAME|DIR",
        help=f"{', '.join(TAGGERS)}, or a folder from `clinic train` (default: %(default)s). "
        "Speech in another language gets that language's own tagger",
    )


def add_decoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--decoding",
        choices=DECODINGS,
        default=DEFAULT_DECODING,
        help="how the transformer tags the newest words (default: %(default)s)",
    )


def add_speech_options(parser: argparse.ArgumentParser, model: str = "parakeet") -> None:
    parser.add_argument(
        "--speakers", type=positive, metavar="N", help="in a recording, 1 to 4 (default: estimated)"
    )
    parser.add_argument(
        "--asr-model",
        metavar="NAME|DIR",
        help=f"recogniser: parakeet or a Whisper size (default: {model})",
    )


def add_language(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--language",
        type=_parse_language,
        metavar="CODE",
        help=f"the spoken language: en, fr, de, zh, es, pt or another's code (default: {default})",
    )


def _parse_language(text: str) -> str:
    from clinic.core.errors import InputError
    from clinic.languages import get_language

    try:
        return get_language(text).code
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
