"""`clinic train`"""

import argparse
from dataclasses import replace
from pathlib import Path

from clinic.cli.arguments import Commands, positive

_TASKS = ("disfluency", "utterance", "pos", "language")


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "train",
        help="train a tagger on Switchboard",
        description="Train a tagger. The same command again resumes a run that was cut short.",
    )
    add = parser.add_argument
    add("corpus", type=Path, help="folder with SwDA, its word alignments and the benchmark")
    add("--out", type=Path, required=True, metavar="DIR")
    add(
        "--paper",
        action="store_true",
        help="the network as published: no copy features or revision",
    )
    add("--tasks", nargs="+", choices=_TASKS, default=_TASKS)
    add("--cell", choices=("lstm", "elman"), default="lstm")
    add("--no-timings", action="store_true", help="ignore word times and the other speaker's turns")
    add("--loss", choices=("naive", "uncertainty"))
    add("--epochs", type=positive, metavar="N", help="at most; the learning rate falls over them")
    add("--patience", type=positive, metavar="N", help="stop after N epochs without gain")
    add("--conversations", type=positive, metavar="N", help="train on the first N only")
    add("--seed", type=positive, metavar="N")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from clinic.corpora.benchmark import Benchmark
    from clinic.tagging.network import PAPER, Architecture, Task
    from clinic.training.trainer import Settings, read_training_sides, train

    architecture = replace(
        PAPER if options.paper else Architecture(),
        tasks=tuple(task for task in Task if task in options.tasks),
        cell=options.cell,
        timings=not options.no_timings,
    )
    given = {name: getattr(options, name) for name in ("loss", "epochs", "patience", "seed")}
    settings = Settings(architecture, **{name: value for name, value in given.items() if value})
    development = Benchmark.read(options.corpus, "heldout").sides
    sides = read_training_sides(options.corpus, options.conversations)
    train(sides, development, settings, options.out, lambda line: print(line, flush=True))
    print(f"wrote {options.out}")
