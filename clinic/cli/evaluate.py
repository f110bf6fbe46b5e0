"""The `clinic evaluate` command, which scores the tagger or the speech stage."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from clinic.cli.arguments import (
    Commands,
    add_decoding,
    add_language,
    add_speech_options,
    add_tagger,
    positive,
)
from clinic.core.errors import InputError
from clinic.core.options import DEFAULT_TAGGER

if TYPE_CHECKING:
    from clinic.languages import Language
    from clinic.training.evaluation.tags import TagSource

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

    tagger = kinds.add_parser("tagger", help="on the Switchboard benchmark, or on DUEL")
    tagger.add_argument(
        "corpus",
        type=Path,
        help="folder with the benchmark, packed or not; or with --language, DUEL",
    )
    add_language(tagger, "the tagger's")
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
    from clinic.languages import ENGLISH, get_language
    from clinic.tagging.tagger import Tagger
    from clinic.training.teacher.reader import Teacher
    from clinic.training.teacher.storage import is_teacher

    language, name = get_language(arguments.language or ENGLISH.code), arguments.tagger
    if name == DEFAULT_TAGGER and language is not ENGLISH:
        name = f"{DEFAULT_TAGGER}-{language.code}"
    tagger: Tagger | Teacher
    if is_teacher(Path(name)):
        tagger = Teacher(Path(name), language)
    else:
        tagger = Tagger.load(name, arguments.decoding)
        own = tagger.model.language
        if arguments.language and own is not language:
            raise InputError(f"the tagger {name} is for {own.name}, not {language.name}")
        language = own
    if language is ENGLISH:
        return _score_in_english(tagger, arguments)
    return _score_on_duel(tagger, language, arguments)


def _score_on_duel(
    tagger: "TagSource", language: "Language", arguments: argparse.Namespace
) -> Sections:
    """Score the tuning pairs, or else every other pair that the tagger has not been trained on."""
    from clinic.pipeline.plain_tags import tag_plainly
    from clinic.tagging.tagger import Tagger
    from clinic.training.corpora.duel import read_sessions
    from clinic.training.evaluation import duel
    from clinic.training.multilingual.duel import seen_pairs

    english = "swda ami gum disfl_qa cabnc primock synthetic only conversations".split()
    if any(getattr(arguments, name) for name in english):
        raise InputError(f"a tagger for {language.name} takes no option but --split and --json")
    if arguments.split == "heldout":
        sessions = read_sessions(arguments.corpus, language, "heldout")
    else:
        seen = seen_pairs(tagger.model) if isinstance(tagger, Tagger) else []
        sessions = read_sessions(arguments.corpus, language)
        sessions = [each for each in sessions if each.split != "heldout" and each.pair not in seen]
        if not sessions:
            raise InputError(
                f"{arguments.corpus}: the tagger was trained or tuned on all its pairs"
            )
    tag = duel.tag_each_side(tagger)
    yield "gold", duel.score_sessions(sessions, tag)
    yield "bare_words", duel.score_bare_words(sessions, tag)
    yield "timed_words", duel.score_timed_words(sessions, tag)
    yield "rules", duel.score_sessions(sessions, lambda each: duel.side_tags(tag_plainly(each)))


def _score_in_english(tagger: "TagSource", arguments: argparse.Namespace) -> Sections:
    from clinic.training.corpora import ami, disfl_qa, gum, unlabelled
    from clinic.training.corpora.answers import (
        HOW_TO_GIVE,
        find_answers,
        read_answers,
        read_numbers,
    )
    from clinic.training.corpora.benchmark import Benchmark
    from clinic.training.evaluation.answers import score_answers, score_questions
    from clinic.training.evaluation.edit_terms import score_ordinary_words
    from clinic.training.evaluation.tagger import card_sections, score_punctuated_calls, score_sides

    split, wanted = arguments.split, arguments.only or _SECTIONS
    synthetic = {}
    if "answers" in wanted:
        if folder := find_answers(arguments.synthetic):
            synthetic["answers"] = read_answers(split, folder)
            synthetic["numbers"] = read_numbers(split, folder)
        elif arguments.only:
            raise InputError(f"the synthetic answers are not installed; {HOW_TO_GIVE}")
        else:
            print(f"clinic: to score the synthetic answers too, {HOW_TO_GIVE}", file=sys.stderr)
    benchmark = Benchmark.read(arguments.corpus, split, arguments.conversations)
    for name, figures in card_sections(tagger, benchmark).items():
        if name in wanted:
            yield name, figures()
    for name, turns in synthetic.items():
        if turns:
            yield name, score_answers(tagger, turns)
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
