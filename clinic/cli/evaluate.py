"""`clinic evaluate`"""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from clinic.cli.arguments import Commands, add_decoding, add_speech_options, add_tagger, positive

Sections = Iterator[tuple[str, dict[str, float | None]]]
_SECTIONS = (
    "gold by_class no_timings stretched long_pauses with_fragments incremental watson".split()
)


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "evaluate", help="score the tagger or the speech stage on labelled data"
    )
    kinds = parser.add_subparsers(required=True, metavar="WHAT")

    tagger = kinds.add_parser("tagger", help="on the Switchboard benchmark")
    tagger.add_argument("corpus", type=Path, help="folder with the benchmark, packed or not")
    tagger.add_argument(
        "--split", choices=("test", "heldout"), default="test", help="tune on heldout only"
    )
    tagger.add_argument(
        "--ami", type=Path, metavar="DIR", help="also on AMI's disfluency annotations"
    )
    tagger.add_argument("--only", nargs="+", choices=_SECTIONS, help="these figures alone")
    tagger.add_argument("--conversations", type=positive, metavar="N", help="the first N only")
    add_decoding(tagger)
    tagger.set_defaults(run=lambda arguments: _show(_tagger(arguments), as_json=arguments.json))

    speech = kinds.add_parser(
        "speech", help="on recordings with a .json or .txt transcript beside each"
    )
    speech.add_argument("recordings", nargs="+", type=Path)
    add_speech_options(speech)
    speech.set_defaults(run=lambda arguments: _show(_speech(arguments), as_json=arguments.json))

    for each in (tagger, speech):
        add_tagger(each)
        each.add_argument("--json", action="store_true", help="print one JSON object")


def _tagger(arguments: argparse.Namespace) -> Sections:
    from clinic.corpora.ami import read_meetings
    from clinic.corpora.benchmark import Benchmark
    from clinic.evaluation.tagger import on_sides, sections
    from clinic.tagging.tagger import Tagger

    tagger = Tagger.load(arguments.tagger, arguments.decoding)
    benchmark = Benchmark.read(arguments.corpus, arguments.split, arguments.conversations)
    for name, figures in sections(tagger, benchmark).items():
        if name in (arguments.only or _SECTIONS):
            yield name, figures()
    if arguments.ami:
        yield "ami", on_sides(tagger, read_meetings(arguments.ami))


def _speech(arguments: argparse.Namespace) -> Sections:
    from clinic.corpora.recordings import read_reference
    from clinic.evaluation.speech import SpeechScore, score_speech
    from clinic.pipeline import analyze

    options = {name: getattr(arguments, name) for name in ("speakers", "asr_model", "tagger")}
    total = SpeechScore()
    for path in arguments.recordings:
        reference, transcript = read_reference(path), analyze(path, **options).transcript
        score = score_speech(reference, transcript)
        total += score
        yield path.stem, score.figures() | {"speakers": len(transcript.streams)}
    if len(arguments.recordings) > 1:
        yield "all", total.figures()


def _show(sections: Iterable[tuple[str, dict[str, float | None]]], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(dict(sections), indent=1))
        return
    for title, figures in sections:
        lines = (
            f"  {name:26} {round(value, 3)}" for name, value in figures.items() if value is not None
        )
        print(title, *lines, sep="\n", flush=True)
