"""Trains the model that proposes tasks, and prints its card's figures.

python models/tasks/make.py DATA_DIR
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.feature_extraction import DictVectorizer

from clinic.batch.inputs import find_visits
from clinic.core.options import Options
from clinic.core.tasks import TaskKind
from clinic.core.transcript import Role, Transcript, Word
from clinic.dialogue.sentences import Dialogue
from clinic.pipeline.run import run
from clinic.scoring.cues import ALWAYS, Cues, cues_of
from clinic.scoring.exchange import exchanges_in
from clinic.scoring.proposal import FORMAT, KINDS, SHIPPED, TaskModel, proposed_tasks
from clinic.system.files import write_files
from clinic.tagging.tagger import Tagger
from clinic.training.corpora.source import corpus_files
from clinic.training.corpora.unlabelled import cabnc_turns
from models.tasks.visits import FOLDER, SyntheticVisit, read_synthetic_visits

ROLES = {"Clinician": Role.CLINICIAN, "Patient": Role.PATIENT, "Relative": Role.OTHER}
CABNC_STRIDE, CABNC_TURNS = 25, 60
PIECE_EXCHANGES = 20  # A long conversation is cut up, so that a batch holds little padding.
MIN_VISITS_WITH_CUE = 5  # Each synthetic visit is there twice.
RIDGE, ITERATIONS = 1.6, 150
# Each cue is dropped at random, so that no one word is relied on, in each of a visit's copies.
DROPOUT, COPIES = 0.4, 4
FOLDS = 3


class Example(NamedTuple):
    dialogue: Dialogue
    turn_of: list[int]
    """The turn number of each word."""
    visit: SyntheticVisit
    cues: list[Cues]
    kinds: list[int]


def make_example(dialogue: Dialogue, visit: SyntheticVisit) -> Example:
    turn_of = [n for n, (_, text) in enumerate(visit.turns) for _ in text.split()]
    kind_at = {n: each.kind for each in visit.stretches for n in range(each.first, each.stop)}
    exchanges = list(exchanges_in(dialogue, dialogue.sentences))
    lasts = [(each.prompt[-1] if each.prompt else each.reply[0]).last for each in exchanges]
    kinds = [kind_at[turn_of[last]] if visit.stretches else TaskKind.CONVERSATION for last in lasts]
    return Example(dialogue, turn_of, visit, cues_of(exchanges), list(map(KINDS.index, kinds)))


def tag_visit(visit: SyntheticVisit, tagger: Tagger, roles: dict[str, Role]) -> Example:
    words = tuple(Word(word, who) for who, text in visit.turns for word in text.split())
    return make_example(Dialogue(tagger.tag_transcript(Transcript(words)), roles), visit)


def read_synthetic(tagger: Tagger) -> Iterator[list[Example]]:
    """Yield each synthetic visit as it was written, and without punctuation."""
    for path in sorted(FOLDER.glob("*.txt")):
        for visit in read_synthetic_visits(path):
            yield [tag_visit(each, tagger, ROLES) for each in (visit, visit.unpunctuated())]


def read_consultations(data: Path) -> Iterator[list[Example]]:
    """Yield PriMock57's consultations and the six interviews, none of which has a task."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in corpus_files(data / "primock57.tar.xz", "day*.TextGrid").items():
            Path(folder, name).write_bytes(content)
        for files in find_visits([Path(folder), *sorted(data.glob("interviews/*.txt"))]):
            (analysis,) = run(files, Options())
            yield [make_example(Dialogue(analysis.transcript, analysis.roles), SyntheticVisit())]


def read_everyday_talk(data: Path, tagger: Tagger) -> Iterator[list[Example]]:
    """Yield CABNC's everyday talk, with its first speaker as the clinician."""
    for content in list(corpus_files(data / "cabnc.tar.xz", "K*.cha").values())[::CABNC_STRIDE]:
        if turns := [turn for turn in cabnc_turns(content.decode()) if turn[1]][:CABNC_TURNS]:
            yield [tag_visit(SyntheticVisit(turns), tagger, {turns[0][0]: Role.CLINICIAN})]


def train_model(examples: Sequence[Example]) -> TaskModel:
    """Fit the CRF by conditional maximum likelihood, with a ridge penalty."""
    seen = Counter(name for each in examples for name in {n for own in each.cues for n in own})
    random, pieces = np.random.default_rng(0), []

    def thinned(cues: Cues) -> Cues:
        common = (name for name in sorted(cues) if seen[name] >= MIN_VISITS_WITH_CUE)
        kept = {name: cues[name] / (1 - DROPOUT) for name in common if random.random() > DROPOUT}
        return kept | {ALWAYS: 1}

    for each in examples:
        is_synthetic = bool(each.visit.stretches)
        step = len(each.kinds) if is_synthetic else PIECE_EXCHANGES
        starts = [*range(0, len(each.kinds), step)] * (COPIES if is_synthetic else 1)
        pieces += [(each.cues[n : n + step], each.kinds[n : n + step]) for n in starts]
    vectoriser = DictVectorizer(dtype=np.float32)
    matrix = vectoriser.fit_transform(thinned(cues) for own, _ in pieces for cues in own).tocoo()
    inputs = torch.sparse_coo_tensor(
        torch.tensor([matrix.row.tolist(), matrix.col.tolist()]),
        matrix.data,
        matrix.shape,
        check_invariants=True,
    ).coalesce()
    truth = torch.nn.utils.rnn.pad_sequence([torch.tensor(kinds) for _, kinds in pieces], True, -1)
    # Beside each kind's own weights, some are shared: for any task, and for going on with any.
    parameters = torch.zeros(matrix.shape[1], 2 * len(KINDS) + 2, requires_grad=True)
    is_task = (torch.arange(len(KINDS)) > 0).float()
    for_any_task = torch.block_diag(is_task, is_task)  # type: ignore[no-untyped-call]
    shared = torch.cat([torch.eye(2 * len(KINDS)), for_any_task])
    optimiser = torch.optim.LBFGS([parameters], max_iter=ITERATIONS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = torch.zeros(*truth.shape, 2 * len(KINDS))
        scores[truth >= 0] = torch.sparse.mm(inputs, parameters @ shared)
        total = negative_log_likelihood(scores, truth) + RIDGE * parameters.square().sum()
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    rows = (parameters @ shared).detach().double().round(decimals=2).tolist()
    return TaskModel(dict(zip(vectoriser.feature_names_, rows, strict=True)))


def negative_log_likelihood(scores: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """Run the forward algorithm. `truth` is (visit, exchange), and -1 after a visit's end."""
    own, staying = scores.chunk(2, dim=2)
    transitions = own[:, :, None] + torch.diag_embed(staying)
    visits, last = torch.arange(len(truth)), torch.zeros(len(truth), dtype=torch.long)
    totals = torch.where(torch.arange(len(KINDS)) == 0, 0, -1e4).expand(len(truth), -1)
    right = torch.zeros(len(truth))
    for step, kinds in zip(transitions.unbind(1), truth.T, strict=True):
        goes_on = kinds >= 0
        totals = torch.where(goes_on[:, None], (totals[:, :, None] + step).logsumexp(dim=1), totals)
        right, last = right + goes_on * step[visits, last, kinds], kinds
    return (totals.logsumexp(dim=1) - right).sum()


def tally(each: Example, model: TaskModel) -> Counter[str]:
    tasks = proposed_tasks(each.dialogue, model)
    if not each.visit.stretches:
        return Counter(conversations=1, with_a_false_task=bool(tasks))
    found = [(name, each.turn_of[own[0]], each.turn_of[own[-1]] + 1) for name, own in tasks]
    return Counter(
        tasks=len(each.visit.tasks), found=sum(t.is_among(found) for t in each.visit.tasks)
    )


def main(data: Path) -> None:
    tagger = Tagger.load()
    corpora = {
        "synthetic": list(read_synthetic(tagger)),
        "consultations": list(read_consultations(data)),
        "everyday": list(read_everyday_talk(data, tagger)),
    }
    cross_validate(corpora)
    model = train_model([each for groups in corpora.values() for group in groups for each in group])
    write_files(SHIPPED.parent, {SHIPPED.name: FORMAT.encode(model)})


def cross_validate(corpora: dict[str, list[list[Example]]]) -> None:
    totals = {name: Counter[str]() for name in corpora}
    for fold in range(FOLDS):
        others = (g for own in corpora.values() for n, g in enumerate(own) if n % FOLDS != fold)
        model = train_model([each for group in others for each in group])
        for name, groups in corpora.items():
            for each in (each for group in groups[fold::FOLDS] for each in group):
                totals[name].update(tally(each, model))
    print(totals)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
