"""The last step in making each English tagger: teach it numbers, and keep what it knew.

python -m models.multitask.refine DATA START OUT [--talk SHARE] [--numbers USES]

The tagger START is trained for one short epoch, in which the synthetic numbers are frequent. On
the conversations it is its own teacher, since labels alone would undo its teacher's lessons.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from random import Random

from clinic.system.files import tagger_folder
from clinic.tagging.model import TaggerModel
from clinic.tagging.storage import load_model
from clinic.training import mixture
from clinic.training.corpora.answers import read_answers, read_numbers
from clinic.training.corpora.benchmark import Benchmark
from clinic.training.mixture import Corpus
from clinic.training.teacher.stand_in import StandInTeacher
from clinic.training.teacher.teaching import add_lessons
from clinic.training.trainer import further_settings, train

CALLS = 300
DROPOUT, LEARNING_RATE = 0.1, 1e-3
SHARES = {
    "Switchboard": 1.0,
    "AMI": 0.2,
    "GUM": 1.0,
    "Disfl-QA": 0.08,
    "PriMock57": 1.0,
    "CABNC": 0.1,
    "Synthetic answers": 0.7,
}
"""The share of each corpus's sides in the epoch, before --talk scales them all."""


def read_corpora(data: Path) -> list[Corpus]:
    return [
        mixture.load_switchboard(data / "switchboard", CALLS),
        mixture.load_ami(data / "ami" / "disfluency-annotations.tar.xz"),
        mixture.load_gum(data / "gum.tar.xz"),
        mixture.load_disfl_qa(data / "disfl-qa"),
        mixture.load_primock(data / "primock57.tar.xz"),
        mixture.load_cabnc(data / "cabnc.tar.xz"),
    ]


def thin_out(corpus: Corpus, share: float) -> Corpus:
    """Keep a share of a corpus's sides, so that the others need no lessons."""
    kept = Random(1).sample(corpus.sides, max(round(share * len(corpus.sides)), 1))
    return replace(corpus, sides=kept, uses=1)


def refine(start: TaggerModel, data: Path, out: Path, talk: float, number_uses: float) -> None:
    answers, teacher = read_answers("train"), StandInTeacher(start)
    corpora = [
        add_lessons(thin_out(corpus, talk * SHARES[corpus.name]), teacher)
        for corpus in (*read_corpora(data), mixture.synthetic_answers(answers))
    ]
    numbers = mixture.synthetic_answers(read_numbers("train"))
    corpora.append(replace(numbers, name="Synthetic numbers", uses=number_uses))
    settings = replace(
        further_settings(start),
        epochs=1,
        learning_rate=LEARNING_RATE,
        dropout=DROPOUT,
        prophecies=0,
        teacher=teacher.training,
    )
    development = Benchmark.read(data / "switchboard", "heldout").sides
    train(corpora, development, settings, out, print, start, answers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("start")
    parser.add_argument("out", type=Path)
    parser.add_argument("--talk", type=float, default=1, help="a share of the usual corpora")
    parser.add_argument("--numbers", type=float, default=3, help="uses of each synthetic number")
    given = parser.parse_args()
    refine(load_model(tagger_folder(given.start)), given.data, given.out, given.talk, given.numbers)
