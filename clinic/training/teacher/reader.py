"""A trained teacher reads streams of words, and gives its logits for each, or its tags."""

import hashlib
import io
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit, log_softmax, logsumexp

from clinic.core.transcript import Tags
from clinic.languages import ENGLISH, Language
from clinic.system.files import write_files
from clinic.tagging.decoder import (
    FILLER_SCORES,
    FixedLagDecoder,
    SettledPrefix,
    WordScores,
    joint_emissions,
)
from clinic.tagging.features import Token
from clinic.tagging.scheme import BOUNDARY_TAGS, ONSETS, Part
from clinic.training.lessons import BOUNDARY, PART, REACH, Lessons, blank_lessons, split_lessons
from clinic.training.precision import has_bfloat16
from clinic.training.teacher.network import Pieces
from clinic.training.teacher.storage import WEIGHTS, load_teacher
from clinic.training.teacher.windows import window_batches

_WINDOW = 126  # Pieces.
_ONSET_BIAS, _DELETE_BIAS = 1.0, 1.0  # As a tagger's, chosen on Switchboard's held-out file.
_IS_ONSET = np.array([part in ONSETS for part in Part])
_CACHE = "lessons"


class Teacher:
    """The teacher in a folder that `clinic train --tagger teacher` wrote, reading one language."""

    def __init__(self, folder: Path, language: Language = ENGLISH) -> None:
        self._folder, self._language = folder, language
        self._network, self.training = load_teacher(folder)
        if has_bfloat16():
            self._network.to(torch.bfloat16)

    def teach(self, streams: Sequence[Sequence[Token]]) -> list[Lessons]:
        """Return each stream's logits. They are kept in the teacher's folder for the next run."""
        digest = hashlib.sha256(self._checksum + repr(streams).encode()).hexdigest()
        path = self._folder / _CACHE / f"{digest[:16]}.npy"
        if not path.exists():
            buffer = io.BytesIO()
            np.save(buffer, self._read(streams))
            write_files(path.parent, {path.name: buffer.getvalue()})
        return split_lessons(np.load(path), streams)

    def tag(self, tokens: Sequence[Token]) -> list[Tags]:
        """Return the tags of one speaker's tokens, without parts of speech."""
        return decode_lessons(tokens, self._read([tokens]), self._language)

    @cached_property
    def _checksum(self) -> bytes:
        return hashlib.sha256((self._folder / WEIGHTS).read_bytes()).digest()

    @torch.inference_mode()
    def _read(self, streams: Sequence[Sequence[Token]]) -> Lessons:
        """Compute the logits of all the words. The streams are joined, so no window is padded."""
        pieces = Pieces.join([self._network.split(tokens, self._language) for tokens in streams])
        owners = pieces.word_positions()
        lessons = blank_lessons(owners[-1] + 1)
        for rows, has_context in window_batches(len(owners), _WINDOW):
            with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16()):
                part, boundary, reach, repaired = self._network(pieces.windows(rows))
            logits = torch.cat([part, boundary, reach, repaired[:, None]], dim=1).numpy()
            is_word = pieces.starts_word[rows]
            kept = has_context[is_word]
            lessons[owners[rows][is_word][kept]] = logits[kept]
        return lessons


def decode_lessons(tokens: Sequence[Token], lessons: Lessons, language: Language) -> list[Tags]:
    """Turn the teacher's logits into the best tags that obey the scheme's grammar."""
    logits = lessons.astype(np.float32)
    part, boundary = log_softmax(logits[:, PART], axis=1), log_softmax(logits[:, BOUNDARY], axis=1)
    onset = expit(logsumexp(part[:, _IS_ONSET], axis=1) - logsumexp(part[:, ~_IS_ONSET], axis=1))
    part[:, _IS_ONSET] += _ONSET_BIAS
    part[:, Part.ONSET_DELETE] += _DELETE_BIAS
    fillers = np.array([language.is_filled_pause(token.text) for token in tokens])
    emissions = joint_emissions(part, boundary) + FILLER_SCORES * fillers[:, None]

    no_preference = (np.zeros((size, size), np.float32) for size in (len(Part), BOUNDARY_TAGS))
    start = SettledPrefix()
    path = FixedLagDecoder(*no_preference).path(start.state, emissions, final=True)
    scores = WordScores(emissions, logits[:, REACH], np.zeros(len(path), np.int64), onset)
    return start.to_tags(tokens, path, scores, [""], language)[0]
