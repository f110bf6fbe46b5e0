"""The `clinic train` command, which trains a tagger."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clinic.cli.arguments import Commands, add_language, positive
from clinic.core.errors import InputError
from clinic.core.options import DEFAULT_TAGGER, TAGGERS
from clinic.system.files import tagger_folder

if TYPE_CHECKING:
    from clinic.tagging.model import TaggerModel
    from clinic.training.corpora.labels import LabelledSide
    from clinic.training.mixture import Corpus
    from clinic.training.trainer import TrainingSettings

_TASKS = ("disfluency", "utterance", "pos", "language")
_TEACHER = "teacher"


def _share(text: str) -> float:
    if not 0 <= float(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 0 and less than 1")
    return float(text)


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "train",
        help="train a tagger on Switchboard and other corpora, or on DUEL",
        description="Train a tagger. The same command again resumes a run that was cut short.",
    )
    add = parser.add_argument
    add(
        "corpus",
        type=Path,
        help="folder with SwDA, its word alignments and the benchmark; or with --language, DUEL",
    )
    add_language(parser, "en")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--loss", choices=("naive", "uncertainty"))
    add("--epochs", type=positive, metavar="N", help="at most; the learning rate falls over them")
    add("--patience", type=positive, metavar="N", help="stop after N epochs without gain")
    add("--dropout", type=_share, metavar="SHARE")
    add("--seed", type=positive, metavar="N")

    add = parser.add_argument_group("the network").add_argument
    add("--tagger", choices=(*TAGGERS, _TEACHER), help=f"default: {DEFAULT_TAGGER}")
    add("--encoder", metavar="NAME", help="the teacher's pretrained model (default: roberta-base)")
    add("--paper", action="store_true", help="the multi-task network as published")
    add("--tasks", nargs="+", choices=_TASKS)
    add("--cell", choices=("lstm", "elman"))
    add("--no-timings", action="store_true", help="ignore word times and the other speaker's turns")
    add("--from", dest="start", metavar="NAME|DIR", help="train this tagger further")

    add = parser.add_argument_group("the data").add_argument
    add("--conversations", type=positive, metavar="N", help="of Switchboard, the first N only")
    add("--synthetic", type=Path, metavar="DIR", help="the synthetic answers; a checkout has them")
    add("--ami", type=Path, metavar="PATH", help="AMI's disfluency annotations")
    add("--gum", type=Path, metavar="PATH", help="GUM's spoken documents")
    add("--disfl-qa", type=Path, metavar="PATH")
    add("--teacher", metavar="NAME|DIR", help="also learn from this teacher's or tagger's output")
    add("--primock", type=Path, metavar="PATH", help="PriMock57's transcripts")
    add("--cabnc", type=Path, metavar="PATH")
    add("--analyses", type=Path, metavar="PATH", help="JSON files of analyses, for their words")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    if not options.teacher and (options.primock or options.cabnc or options.analyses):
        raise InputError("--primock, --cabnc and --analyses have no labels, so they need --teacher")
    if options.language not in (None, "en"):
        _train_on_duel(options)
    elif options.tagger == _TEACHER:
        _train_teacher(options)
    else:
        _train_tagger(options)
    print(f"wrote {options.out}")


def _train_tagger(options: argparse.Namespace) -> None:
    from clinic.tagging.storage import load_model
    from clinic.training.corpora.benchmark import Benchmark
    from clinic.training.teacher.teaching import add_lessons, open_teacher
    from clinic.training.trainer import train

    if options.encoder:
        raise InputError("--encoder goes with --tagger teacher")
    start = load_model(tagger_folder(options.start)) if options.start else None
    if start and start.language.code != "en":
        raise InputError(f"{options.start} is not English; give --language {start.language.code}")
    settings = _continued_settings(options, start) if start else _new_tagger_settings(options)
    settings = replace(settings, **_given(options, "loss", "epochs", "patience", "dropout", "seed"))
    teacher = open_teacher(options.teacher) if options.teacher else None
    answers = _synthetic_answers(options)
    development = Benchmark.read(options.corpus, "heldout").sides
    corpora = _read_corpora(options, answers)
    if teacher:
        _print_now("the teacher is reading the corpora")
        corpora = [add_lessons(corpus, teacher) for corpus in corpora]
        settings = replace(settings, teacher=teacher.training)
    train(corpora, development, settings, options.out, _print_now, start, answers)


def _train_on_duel(options: argparse.Namespace) -> None:
    from clinic.languages import get_language
    from clinic.tagging.storage import load_model
    from clinic.training.corpora.duel import check_language
    from clinic.training.multilingual.duel import train_on_duel

    english = "encoder conversations synthetic ami gum disfl_qa teacher".split()
    if _given(options, *english):
        raise InputError("with --language, the only corpus is DUEL, and there is no teacher")
    language = get_language(options.language)
    check_language(language)
    start = load_model(tagger_folder(options.start or f"{DEFAULT_TAGGER}-{language.code}"))
    if start.language is not language:
        raise InputError(f"{options.start} is for {start.language.name}, not {language.name}")
    given = _given(options, "loss", "epochs", "patience", "dropout", "seed")
    settings = replace(_continued_settings(options, start), **given)
    train_on_duel(options.corpus, start, settings, options.out, _print_now)


def _train_teacher(options: argparse.Namespace) -> None:
    from clinic.training.teacher.network import TeacherShape
    from clinic.training.teacher.training import TeacherSettings, train_teacher

    flags = options.paper, options.no_timings
    if any(flags) or _given(options, *"start teacher tasks cell loss patience dropout".split()):
        raise InputError("a teacher takes only --encoder, --epochs, --seed and labelled corpora")
    shape = TeacherShape(**_given(options, "encoder"))
    settings = TeacherSettings(shape, **_given(options, "epochs", "seed"))
    answers = _synthetic_answers(options)
    # A pretrained encoder learns the synthetic answers at one sight.
    corpora = [
        replace(corpus, uses=min(corpus.uses, 1)) if corpus.is_turns else corpus
        for corpus in _read_corpora(options, answers)
    ]
    train_teacher(corpora, settings, options.out, _print_now, answers)


def _given(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return the values of those options that the user gave, by name."""
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def _print_now(line: str) -> None:
    print(line, flush=True)


def _synthetic_answers(options: argparse.Namespace) -> "list[LabelledSide]":
    from clinic.training.corpora.answers import HOW_TO_GIVE, find_answers, read_answers

    if options.paper:
        if options.synthetic:
            raise InputError("--paper trains without synthetic data, so it takes no --synthetic")
        return []
    if folder := find_answers(options.synthetic):
        return read_answers("train", folder)
    print(
        "clinic: training without the synthetic answers and splices, which teach corrections "
        f"and lists. To train as the shipped tagger was, {HOW_TO_GIVE}",
        file=sys.stderr,
    )
    return []


def _new_tagger_settings(options: argparse.Namespace) -> "TrainingSettings":
    from clinic.tagging.network import PAPER, Architecture, TaggingTask
    from clinic.training.trainer import PUBLISHED, TRANSFORMER, TrainingSettings

    if options.tagger in (None, DEFAULT_TAGGER):
        settings, shape = (
            (PUBLISHED, PAPER) if options.paper else (TrainingSettings(), Architecture())
        )
        shape = replace(shape, cell=options.cell or shape.cell, timings=not options.no_timings)
        settings = replace(settings, architecture=shape)
    elif options.paper or options.cell or options.no_timings or "language" in (options.tasks or ()):
        raise InputError(
            "--paper, --cell, --no-timings and the language task are for the multitask tagger"
        )
    else:
        settings = TRANSFORMER
    if options.tasks:
        tasks = tuple(task for task in TaggingTask if task in options.tasks)
        settings = replace(settings, architecture=replace(settings.architecture, tasks=tasks))
    return settings


def _continued_settings(options: argparse.Namespace, start: "TaggerModel") -> "TrainingSettings":
    from clinic.training.trainer import further_settings

    if options.tagger or options.paper or options.tasks or options.cell or options.no_timings:
        raise InputError("--from keeps that tagger's network, so it takes no other network option")
    return further_settings(start)


def _read_corpora(options: argparse.Namespace, answers: "list[LabelledSide]") -> "list[Corpus]":
    from clinic.training import mixture

    corpora = [mixture.load_switchboard(options.corpus, options.conversations)]
    if answers:
        corpora.append(mixture.synthetic_answers(answers))
    for source, read in (
        (options.ami, mixture.load_ami),
        (options.gum, mixture.load_gum),
        (options.disfl_qa, mixture.load_disfl_qa),
        (options.primock, mixture.load_primock),
        (options.cabnc, mixture.load_cabnc),
        (options.analyses, mixture.load_analyses),
    ):
        if source:
            corpora.append(read(source))
    return corpora
