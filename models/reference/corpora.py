"""The speakers behind the shipped reference group, as rows of features."""

import csv
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from clinic.batch.inputs import find_visits
from clinic.core.analysis import Analysis
from clinic.core.options import Options
from clinic.core.reference import COUNTS
from clinic.core.transcript import TaggedTranscript, Tags, Word
from clinic.measures.catalogue import MEASURES
from clinic.measures.conversation import Conversation
from clinic.measures.sample import Sample
from clinic.pipeline.run import run
from clinic.tagging.features import Token
from clinic.tagging.tagger import Tagger
from clinic.training.corpora.labels import labelled_sides
from clinic.training.corpora.source import corpus_files
from clinic.training.corpora.swda import read_conversations
from clinic.training.corpora.unlabelled import CABNC_ID, cabnc_turns

Counts = dict[str, Any]
"""One speaker's counts and details, under the column names of features.csv."""

CABNC_WORDS = (300, 8000)  # The fewest that a speaker must have, and the most that are read.
ADULT_AGE = 18


def counted(sample: Sample, names: Sequence[str] = COUNTS) -> Counts:
    return {name: MEASURES[name].compute(sample) for name in ("words", *names)}


def stream_counts(texts: Sequence[str], tags: Sequence[Tags]) -> Counts:
    transcript = TaggedTranscript(tuple(map(Word, texts)), tags=tuple(tags))
    return counted(Sample(Conversation.of(transcript, {}), ""))


def switchboard(source: Path, tagger: Tagger) -> Iterator[Counts]:
    """Count each side outside the training conversations, with `is_test`, its sex and its age."""
    files = corpus_files(source, "swbd_disf_test_ranges.text", "swda-metadata.csv")
    test = files["swbd_disf_test_ranges.text"].decode().split()
    rows = csv.DictReader(files["swda-metadata.csv"].decode().splitlines())
    calls = {row["conversation_no"]: row for row in rows}
    for number, sides in read_conversations(source, "4???"):
        call = calls[number]
        for side in labelled_sides(number, sides):
            caller = "from_caller" if side.name.endswith("A") else "to_caller"
            texts, tags = [token.text for token in side.tokens], tagger.tag(side.tokens)
            yield stream_counts(texts, tags) | {
                "is_test": number in test,
                "opening": stream_counts(texts[:200], tags[:200]),
                "sex": call[f"{caller}_sex"].lower(),
                "age": 1900 + int(call["talk_day"][:2]) - int(call[f"{caller}_birth_year"]),
            }


def primock(source: Path, tagger: str) -> Iterator[Analysis]:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in corpus_files(source, "day*.TextGrid").items():
            Path(folder, name).write_bytes(content)
        for files in find_visits([Path(folder)]):
            yield from run(files, Options(tagger=tagger))


def patients_name(analysis: Analysis) -> str:
    if analysis.patient is None:
        raise ValueError(f"{analysis.recording} has no patient")
    return analysis.patient.name


def patients_part(analysis: Analysis, first: int, stop: int | None) -> Sample:
    """Take the stretch of the patient's own words from `first` to before `stop`."""
    own = analysis.transcript.streams[patients_name(analysis)][first:stop]
    whole = Conversation.of(analysis.transcript, analysis.roles, analysis.left_out)
    return Sample(whole.part(own), patients_name(analysis))


def cabnc(source: Path, tagger: Tagger) -> Iterator[Counts]:
    """Count the first words of each adult whose age is known."""
    texts: dict[str, list[str]] = defaultdict(list)
    people: dict[str, tuple[int, str]] = {}
    for content in corpus_files(source, "K*.cha").values():
        people |= {who: (int(age), sex) for who, age, sex in CABNC_ID.findall(content.decode())}
        for speaker, text in cabnc_turns(content.decode()):
            texts[speaker] += text.split()
    least, most = CABNC_WORDS
    for speaker, (age, sex) in people.items():
        if age >= ADULT_AGE and len(own := texts[speaker][:most]) >= least:
            yield stream_counts(own, tagger.tag(list(map(Token, own)))) | {"age": age, "sex": sex}
