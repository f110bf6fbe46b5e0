"""The instruction model: its files, and what it says of a visit's turns.

models/instructions/README.md says how it was trained, and how often it is right.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from clinic.core.administrations import TestKind
from clinic.core.errors import ModelError
from clinic.core.stored import StoredFormat
from clinic.core.transcript import Role
from clinic.languages import Language
from clinic.scoring.finding.chain import (
    OUTSIDE,
    STATE_COUNT,
    Floats,
    Phase,
    rule_out_states,
    states_of,
)
from clinic.scoring.finding.features import describe_words, list_followed_letters
from clinic.scoring.finding.turns import RoleTurn
from clinic.scoring.finding.vocabulary import Wording, WordVectors, load_wording
from clinic.system.files import MODELS, write_files

if TYPE_CHECKING:
    from clinic.scoring.finding.network import Ensemble

SETTINGS_FILE, VECTORS_FILE = "instructions.json", "vectors.safetensors"
WEIGHTS_FILE = "weights.safetensors"
# Log-odds for an opening: where the reply takes up a letter that was said, where that letter is not
# the last one ("And S." is too short to go by alone), and where the examiner waits out a silence.
_LETTER_FOLLOWED, _NEW_LETTER_FOLLOWED, _SILENT_TEST = 1.0, 4.0, 2.5
_MIN_SILENT_TEST_S = 40.0
# Log-odds for talk, where a reply has none of the vocabulary's commonest words (a bare list).
_BARE_LIST, _MIN_LIST_WORDS, _SMALL_WORDS = -1.0, 5, 60
VECTOR_STEPS = 200
"""A word vector is stored as bytes, in steps of one over this."""


@dataclass(frozen=True)
class KnownCategory:
    """A category that the model was trained on."""

    cue: str
    weight: float
    """How often it is asked for, beside the others."""
    wordings: list[str]
    """The ways that examiners say it, in normalised words."""
    members: list[str]
    """Enough of its members to tell which category a list of answers is likeliest from."""


@dataclass(frozen=True)
class _Settings:
    temperature: float
    categories: list[KnownCategory]
    words: list[str]


_FORMAT = StoredFormat("instruction model", _Settings, version=1, error=ModelError)


@dataclass(frozen=True)
class ReadTurn:
    """A turn with what the model says of it."""

    turn: RoleTurn
    scores: Floats
    """For each state of the chain, in logarithms."""
    is_delayed: float
    """The probability that it asks for a list or a story that was given earlier."""
    is_cue: Floats
    """For each word, the probability that it names the letter or the category."""
    beginning: int
    """The position at which the instruction begins, if this turn opens a test."""


@dataclass(frozen=True)
class InstructionModel:
    ensemble: "Ensemble"
    vectors: WordVectors
    wording: Wording
    categories: list[KnownCategory]
    temperature: float
    """Divides the network's scores, which are too confident of unfamiliar wording."""

    def read(self, turns: Sequence[RoleTurn]) -> list[ReadTurn]:
        if not turns:
            return []
        features = describe_words(turns, self.vectors, self.wording.letters)
        outputs = self.ensemble.mean_outputs(features, self.vectors)
        scores = outputs.states.double().numpy() / self.temperature + rule_out_states(turns)
        scores += self._weigh_answers(turns)
        is_delayed = outputs.is_delayed.sigmoid().tolist()
        # Words are numbered across all turns, and are divided where each later turn starts.
        later_starts = np.cumsum(features.turn_lengths[:-1], dtype=int)
        is_cue = np.split(outputs.is_cue.sigmoid().double().numpy(), later_starts)
        begins = np.split(outputs.begins.numpy(), later_starts)
        return [
            ReadTurn(turn, scores[n], is_delayed[n], is_cue[n], turn.positions[begins[n].argmax()])
            for n, turn in enumerate(turns)
        ]

    def _weigh_answers(self, turns: Sequence[RoleTurn]) -> Floats:
        """Return (turn, state) log-odds by which the answers, or their absence, confirm a test."""
        odds, current = np.zeros((len(turns), STATE_COUNT)), set[str]()
        opens_letter, opens_category = states_of(
            [TestKind.LETTER, TestKind.CATEGORY], [Phase.OPENING]
        )
        for number, followed in enumerate(list_followed_letters(turns, self.wording.letters)):
            if followed and followed.isdisjoint(current):
                odds[number, opens_letter] = _NEW_LETTER_FOLLOWED if current else _LETTER_FOLLOWED
            current = followed or current
        for number, later in enumerate(turns[1:]):
            if later.is_examiners and later.silence_before_s >= _MIN_SILENT_TEST_S:
                odds[number, [opens_letter, opens_category]] = _SILENT_TEST
        for number, turn in enumerate(turns):
            if turn.role is Role.PATIENT and len(turn.words) >= _MIN_LIST_WORDS:
                is_common = self.vectors.rows(turn.words) < _SMALL_WORDS
                odds[number, OUTSIDE] = 0 if is_common.any() else _BARE_LIST
        return odds

    def save(self, folder: Path) -> None:
        settings = _Settings(self.temperature, self.categories, list(self.vectors.words))
        steps = np.round(self.vectors.matrix[:-1] * VECTOR_STEPS).clip(-127, 127).astype(np.int8)
        contents = {
            SETTINGS_FILE: _FORMAT.encode(settings),
            VECTORS_FILE: save({"vectors": np.ascontiguousarray(steps)}),
            WEIGHTS_FILE: self.ensemble.to_bytes(),
        }
        write_files(folder, contents)


def model_for(language: Language) -> InstructionModel | None:
    """Return a language's instruction model, or None if it has none."""
    name = language.models.test_finder
    return load_model(MODELS / name) if name else None


@cache
def load_model(folder: Path) -> InstructionModel:
    """Read the instruction model in a folder."""
    # Importing torch takes a second, which reading a stored result shouldn't have to wait for.
    from clinic.scoring.finding.network import Ensemble

    settings = _FORMAT.read(folder / SETTINGS_FILE)
    try:
        matrix = (load_file(folder / VECTORS_FILE)["vectors"] / VECTOR_STEPS).astype(np.float32)
        ensemble = Ensemble.load(folder / WEIGHTS_FILE, matrix.shape[1])
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise ModelError(f"{folder}: the instruction model's weights are damaged") from error
    vectors = WordVectors(settings.words, matrix)
    return InstructionModel(
        ensemble, vectors, load_wording(folder), settings.categories, settings.temperature
    )
