"""The `clinic evaluate` command, which scores the tagger or the speech stage."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from clinic.cli.arguments import Commands, add_decoding, add_speech_options, add_tagger, positive
from clinic.core.errors import InputError

Sections = Iterator[tuple[str, dict[str, float | None]]]
_SECTIONS = (
    "gold by_class calibration no_timings stretched long_pauses with_fragments utterances "
    "incremental watson answers"
).split()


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
    for option, corpus in (
        ("--swda", "the benchmark's calls as SwDA has them, with punctuation"),
        ("--ami", "AMI's meetings"),
        ("--gum", "GUM's documents"),
        ("--disfl-qa", "Disfl-QA's questions"),
        ("--cabnc", "CABNC's older speakers: ordinary words that are taken for edit terms"),
        ("--primock", "PriMock57's consultations: the same"),
    ):
        tagger.add_argument(option, type=Path, metavar="PATH", help=f"also on {corpus}")
    tagger.add_argument(
        "--synthetic", type=Path, metavar="DIR", help="the synthetic answers; a checkout has them"
    )
    tagger.add_argument("--only", nargs="+", choices=_SECTIONS, help="of the rest, these alone")
    tagger.add_argument("--conversations", type=positive, metavar="N", help="the first N only")
    add_decoding(tagger)
    tagger.set_defaults(
        run=lambda arguments: _print_sections(_score_tagger(arguments), as_json=arguments.json)
    )

    speech = kinds.add_parser(
        "speech", help="on recordings with a .json or .txt transcript beside each"
    )
    speech.add_argument("recordings", nargs="+", type=Path)
    add_speech_options(speech)
    speech.set_defaults(
        run=lambda arguments: _print_sections(_score_speech(arguments), as_json=arguments.json)
    )

    for each in (tagger, speech):
        add_tagger(each)
        each.add_argument("--json", action="store_true", help="print one JSON object")


def _score_tagger(arguments: argparse.Namespace) -> Sections:
    from clinic.tagging.tagger import Tagger
    from clinic.training.corpora import ami, disfl_qa, gum, unlabelled
    from clinic.training.corpora.answers import HOW_TO_GIVE, find_answers, read_answers
    from clinic.training.corpora.benchmark import Benchmark
    from clinic.training.evaluation.answers import score_answers, score_questions
    from clinic.training.evaluation.edit_terms import score_ordinary_words
    from clinic.training.evaluation.tagger import card_sections, score_punctuated_calls, score_sides
    from clinic.training.teacher.reader import Teacher
    from clinic.training.teacher.storage import is_teacher

    tagger: Tagger | Teacher
    if is_teacher(Path(arguments.tagger)):
        tagger = Teacher(Path(arguments.tagger))
    else:
        tagger = Tagger.load(arguments.tagger, arguments.decoding)
    split, wanted = arguments.split, arguments.only or _SECTIONS
    answers = []
    if "answers" in wanted:
        if folder := find_answers(arguments.synthetic):
            answers = read_answers(split, folder)
        elif arguments.only:
            raise InputError(f"the synthetic answers are not installed; {HOW_TO_GIVE}")
        else:
            print(f"clinic: to score the synthetic answers too, {HOW_TO_GIVE}", file=sys.stderr)
    benchmark = Benchmark.read(arguments.corpus, split, arguments.conversations)
    for name, figures in card_sections(tagger, benchmark).items():
        if name in wanted:
            yield name, figures()
    if answers:
        yield "answers", score_answers(tagger, answers)
    if arguments.swda:
        yield "punctuated", score_punctuated_calls(tagger, benchmark, arguments.swda)
    if arguments.ami:
        yield "ami", score_sides(tagger, ami.read_meetings(arguments.ami, split))
    if arguments.gum:
        yield "gum", score_sides(tagger, gum.read_documents(arguments.gum, split))
    if arguments.disfl_qa:
        yield "disfl_qa", score_questions(tagger, disfl_qa.read_pairs(arguments.disfl_qa, split))
    for name, read in (("cabnc", unlabelled.read_cabnc), ("primock", unlabelled.read_primock)):
        if source := getattr(arguments, name):
            streams = read(source, split)
            yield name, score_ordinary_words(streams, [tagger.tag(tokens) for tokens in streams])


def _score_speech(arguments: argparse.Namespace) -> Sections:
    from clinic.pipeline.run import analyze
    from clinic.training.corpora.recordings import read_reference
    from clinic.training.evaluation.speech import SpeechScore, score_speech

    options = {name: getattr(arguments, name) for name in ("speakers", "asr_model", "tagger")}
    total = SpeechScore()
    for path in arguments.recordings:
        reference, transcript = read_reference(path), analyze(path, **options).transcript
        score = score_speech(reference, transcript)
        total += score
        yield path.stem, score.figures() | {"speakers": len(transcript.streams)}
    if len(arguments.recordings) > 1:
        yield "all", total.figures()


def _print_sections(
    sections: Iterable[tuple[str, dict[str, float | None]]], *, as_json: bool
) -> None:
    if as_json:
        print(json.dumps(dict(sections), indent=1))
        return
    for title, figures in sections:
        lines = (
            f"  {name:26} {round(value, 3)}" for name, value in figures.items() if value is not None
        )
        print(title, *lines, sep="\n", flush=True)
