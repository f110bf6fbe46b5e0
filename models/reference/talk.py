"""Ordinary speakers in three kinds of talk, for calibrating the word-finding screen.

Word-finding is found in the exchange between speakers, so each conversation is kept whole.
"""

import csv
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from clinic.core.lexicon import is_word
from clinic.core.signs import Sign
from clinic.core.transcript import TaggedTranscript, Transcript, Word
from clinic.measures.conversation import Conversation
from clinic.measures.sample import Sample
from clinic.screening.counts import SIGNS
from clinic.screening.screen import MIN_WORDS
from clinic.tagging.tagger import Tagger
from clinic.training.corpora.source import corpus_files
from clinic.training.corpora.swda import parse_side
from clinic.training.corpora.unlabelled import CABNC_ID, cabnc_turns
from models.reference.corpora import Counts, counted

# None of the corpora has a companion at a consultation, to answer for a patient.
COMPARED_SIGNS = tuple(sign for sign in SIGNS if sign != Sign.ANSWERED_BY_ANOTHER)
OPENINGS = {f"first {words} words": words for words in (100, 200, 400)}
WHOLE, JOINED = "one conversation", "all conversations joined"
LENGTHS = (*OPENINGS, WHOLE, JOINED)
OLDER = 60  # Years.
_MOST_CONVERSATIONS = 6  # Of one CABNC speaker. A few people recorded most of the corpus.


@dataclass(frozen=True)
class Talk:
    transcript: TaggedTranscript
    people: Mapping[str, str]
    """For each speaker who is to be screened, the corpus's lasting name for that person."""


def is_held_out(person: str) -> bool:
    """Tell whether a person is in the half on which nothing is fitted or tuned."""
    return zlib.crc32(person.encode()) % 2 == 1


def switchboard_talk(source: Path, tagger: Tagger) -> Iterator[Talk]:
    """Tag each call outside the tagger's training set."""
    (metadata,) = corpus_files(source, "swda-metadata.csv").values()
    calls = {row["conversation_no"]: row for row in csv.DictReader(metadata.decode().splitlines())}
    for name, content in corpus_files(source, "sw_*_4???.utt.csv").items():
        number = name.removesuffix(".utt.csv").rpartition("_")[2]
        words = tuple(
            Word(word.text, row["caller"])
            for row in csv.DictReader(content.decode().splitlines())
            for word in parse_side([(row["text"], "")]).words
            if is_word(word.text)
        )
        people = {"A": calls[number]["from_caller"], "B": calls[number]["to_caller"]}
        yield Talk(tagger.tag_transcript(Transcript(words)), people)


def older_cabnc_talk(source: Path, tagger: Tagger) -> Iterator[Talk]:
    """Tag the first conversations in which each CABNC speaker of 60 or over says enough."""
    taken = Counter[str]()
    for content in corpus_files(source, "K*.cha").values():
        chat = content.decode()
        older = [who for who, age, _ in CABNC_ID.findall(chat) if int(age) >= OLDER]
        if not older:
            continue
        words = [Word(text, who) for who, turn in cabnc_turns(chat) for text in turn.split()]
        spoken = Counter(word.speaker for word in words)
        chosen = [w for w in older if spoken[w] >= MIN_WORDS and taken[w] < _MOST_CONVERSATIONS]
        if chosen:
            taken.update(chosen)
            yield Talk(tagger.tag_transcript(Transcript(tuple(words))), {w: w for w in chosen})


def sign_rows(talks: Sequence[Talk]) -> Iterator[Counts]:
    """Count each speaker's signs at each of the `LENGTHS` that they reach."""
    for length, own_talks in ((WHOLE, talks), (JOINED, joined_by_person(talks))):
        for talk in own_talks:
            # No sign that is compared depends on who is the patient.
            whole = Conversation.of(talk.transcript, {})
            for speaker, person in talk.people.items():
                own = talk.transcript.streams.get(speaker, [])
                parts = {length: whole} if len(own) >= MIN_WORDS else {}
                if length == WHOLE:
                    parts |= {n: whole.part(own[:i]) for n, i in OPENINGS.items() if i < len(own)}
                for name, part in parts.items():
                    counts = counted(Sample(part, speaker), COMPARED_SIGNS)
                    yield {"person": person, "length": name} | counts


def joined_by_person(talks: Iterable[Talk]) -> Iterator[Talk]:
    """Join the conversations of each person who has several, to stand for a very long visit."""
    by_person: dict[str, list[tuple[TaggedTranscript, str]]] = defaultdict(list)
    for talk in talks:
        for speaker, person in talk.people.items():
            by_person[person].append((talk.transcript, speaker))
    for person, conversations in by_person.items():
        if len(conversations) == 1:
            continue
        words = tuple(
            Word(word.text, person if word.speaker == speaker else f"with {word.speaker}")
            for transcript, speaker in conversations
            for word in transcript.words
        )
        tags = tuple(tag for transcript, _ in conversations for tag in transcript.tags)
        yield Talk(TaggedTranscript(words, tags=tags), {person: person})
