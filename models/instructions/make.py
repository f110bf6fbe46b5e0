"""Train the instruction model.

    python -m models.instructions.make DATA_DIR WORK_DIR

WORK_DIR keeps what is slow to compute between runs. It also gets a model named for each writer of
scored visits, which was trained without that writer's, for tests/benchmarks/spoken_tests.py.
"""

import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from random import Random

import torch

from clinic.scoring.finding.model import InstructionModel
from clinic.scoring.finding.network import NETWORK_COUNT, Ensemble, InstructionNetwork
from clinic.scoring.finding.vocabulary import WORDING_FILE, WordVectors
from models.instructions.composing import Composer
from models.instructions.examples import (
    DATA,
    FOLDER,
    WORDING,
    Passage,
    label_conversation,
    label_scored_visit,
    read_written_visits,
    split_words,
)
from models.instructions.phrases import read_categories
from models.instructions.talk import FOLDS, read_real_talk
from models.instructions.training import make_example, train_network
from models.instructions.vectors import distil_vectors
from tests.scoring.visits.loader import WRITERS, read_visits

COMPOSED_VISITS, EPOCHS, LEARNING_RATE = 9000, 3, 5e-3
REHEARSED_VISITS, SCORED_COPIES, TUNING_RATE = 900, 4, 6e-4
PIECE_TURNS, PASSAGE_TURNS = 24, 4  # Real talk is cut up, to train on alone and to mix in.
COMMON_WORDS = 150  # The commonest words are seldom anyone's answer.
TEMPERATURE = 1.0


def make_vectors(cache: Path) -> WordVectors:
    """Distil a vector for the teacher's words, and for those of the synthetic data."""
    text = " ".join(path.read_text("utf-8") for path in sorted(DATA.rglob("*.txt")))
    words = split_words(text.translate(str.maketrans("(){}|", "     ")))
    words += split_words((DATA / "phrases.txt").read_text("utf-8").replace("|", " ")) * 3
    words += [
        *WORDING.letters
    ] * 20  # These copies put the instructions' words among the commonest.
    return WordVectors(*distil_vectors(words, cache / "teacher.npz"))


def list_ordinary_words(passages: Sequence[Passage]) -> list[str]:
    counts = Counter(word for passage in passages for line in passage for word in line.words)
    ranked = [word for word, _ in counts.most_common()[COMMON_WORDS:]]
    return [word for word in ranked if word.isalpha() and len(word) > 2]


def cut_talk(talks: Sequence[Passage], turns: int) -> list[Passage]:
    pieces = [talk[first : first + turns] for talk in talks for first in range(0, len(talk), turns)]
    return [piece for piece in pieces if any(line.words for line in piece)]


def train_models(data: Path, work: Path) -> None:
    """Train on the composed, written and real visits, and then briefly with the scored ones too."""
    vectors = make_vectors(work)
    written = list(read_written_visits())
    corpora = read_real_talk(data, work / "talk.json").values()
    talks = [label_conversation(t) for own in corpora for n, t in enumerate(own) if n % FOLDS]
    passages = [passage for visit in written for passage in visit if passage]
    mixed_in = passages + cut_talk(talks, PASSAGE_TURNS)[::5]
    fixed = [list(chain(*visit)) for visit in written] * 2 + cut_talk(talks, PIECE_TURNS) * 2
    scored = {
        writer.name: [
            make_example(list(chain(*label_scored_visit(visit))), vectors)
            for visit in read_visits(writer)
        ]
        for writer in WRITERS
    }

    tuned: dict[str | None, list[InstructionNetwork]] = defaultdict(list)
    for seed in range(NETWORK_COUNT):
        composer = Composer(mixed_in, list_ordinary_words(passages), seed=seed)
        visits = fixed + [composer.compose_visit() for _ in range(COMPOSED_VISITS)]
        examples = [make_example(visit, vectors) for visit in visits]
        torch.manual_seed(seed)
        network = InstructionNetwork(vectors.matrix.shape[1])
        network = train_network(
            network, examples, vectors, epochs=EPOCHS, learning_rate=LEARNING_RATE
        )
        rehearsed = Random(seed).sample(examples, REHEARSED_VISITS)
        for left_out in (None, *scored):
            kept = [example for name in scored if name != left_out for example in scored[name]]
            mixed = rehearsed + kept * SCORED_COPIES
            tuned[left_out].append(
                train_network(network, mixed, vectors, epochs=1, learning_rate=TUNING_RATE)
            )

    for left_out, networks in tuned.items():
        folder = work / left_out if left_out else FOLDER
        ensemble = Ensemble(networks)
        InstructionModel(ensemble, vectors, WORDING, read_categories(), TEMPERATURE).save(folder)
        if left_out:
            shutil.copy(FOLDER / WORDING_FILE, folder)


def main(data: Path, work: Path) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    work.mkdir(parents=True, exist_ok=True)
    train_models(data, work)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
