"""Read real conversations in which no test is given."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from clinic.batch.inputs import find_visits
from clinic.core.options import Options
from clinic.core.transcript import Role
from clinic.pipeline.run import run
from clinic.training.corpora.source import corpus_files
from clinic.training.corpora.unlabelled import cabnc_turns

CABNC_STRIDE, CABNC_TURNS = 6, 60
FOLDS = 3
"""The first of every so many conversations is kept out of training."""

Talk = list[tuple[Role, str]]
"""The role and the text of each turn."""


def read_real_talk(data: Path, cache: Path) -> dict[str, list[Talk]]:
    """Return the conversations of each corpus. `cache` is a file that keeps them between runs."""
    if not cache.exists():
        corpora = {"consultations": [*_read_consultations(data)], "everyday": [*_read_cabnc(data)]}
        cache.write_bytes(msgspec.json.encode(corpora))
    return msgspec.json.decode(cache.read_bytes(), type=dict[str, list[Talk]])


def _read_consultations(data: Path) -> Iterator[Talk]:
    """Yield PriMock57's consultations and the six interviews."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in corpus_files(data / "primock57.tar.xz", "day*.TextGrid").items():
            Path(folder, name).write_bytes(content)
        for files in find_visits([Path(folder), *sorted(data.glob("interviews/*.txt"))]):
            (analysis,) = run(files, Options())
            words = analysis.transcript.words
            yield [
                (analysis.roles.get(speaker, Role.OTHER), " ".join(words[i].text for i in own))
                for speaker, own in analysis.transcript.turns()
            ]


def _read_cabnc(data: Path) -> Iterator[Talk]:
    """Yield the openings of everyday talk, with the first two speakers as examiner and patient."""
    for content in list(corpus_files(data / "cabnc.tar.xz", "K*.cha").values())[::CABNC_STRIDE]:
        turns = [turn for turn in cabnc_turns(content.decode()) if turn[1]][:CABNC_TURNS]
        speakers = dict.fromkeys(speaker for speaker, _ in turns)
        if len(speakers) > 1:
            roles = dict(zip(speakers, (Role.CLINICIAN, Role.PATIENT), strict=False))
            yield [(roles.get(speaker, Role.OTHER), text) for speaker, text in turns]
