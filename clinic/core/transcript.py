"""Frozen values that all stages share. Times are in seconds, and may be absent."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from clinic.core.chat_codes import ChatCodes
from clinic.core.errors import InputError
from clinic.core.lexicon import is_fragment, is_word
from clinic.languages import ENGLISH, Language
from clinic.languages.memo import Memo

NO_ID = -1
"""The id of a word that is not yet part of an analysis."""
_MIN_TIMED_SHARE = 0.9
_MAX_ABUTTING_SHARE = 0.8  # Of the changes of speaker.
_ABUTTING_SECONDS = 0.015


class Role(StrEnum):
    PATIENT = "patient"
    CLINICIAN = "clinician"
    OTHER = "other"


def without_rival_patients(roles: Mapping[str, Role]) -> dict[str, Role]:
    """Copy the speakers' roles, leaving out the patient's if several speakers have it."""
    if list(roles.values()).count(Role.PATIENT) > 1:
        return {name: role for name, role in roles.items() if role is not Role.PATIENT}
    return dict(roles)


class RepairKind(StrEnum):
    REPEAT = "repeat"
    SUBSTITUTION = "substitution"
    DELETE = "delete"


def repair_kind(reparandum: Sequence[str], repair: Sequence[str], language: Language) -> RepairKind:
    """Work out a repair's kind from its words, so that the two can never disagree."""
    if not repair:
        return RepairKind.DELETE
    same = len(reparandum) == len(repair) and all(map(language.repeats, reparandum, repair))
    return RepairKind.REPEAT if same else RepairKind.SUBSTITUTION


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a recording, with its speaker where that is known."""

    start: float
    end: float
    speaker: str = ""

    @property
    def duration(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Span") -> float:
        """Return the seconds in common or, where there are none, minus the gap between them."""
        return min(self.end, other.end) - max(self.start, other.start)


@dataclass(frozen=True, slots=True)
class Word:
    """A spoken word as it was written down, with its case and punctuation."""

    text: str
    speaker: str = ""
    start: float | None = None
    end: float | None = None
    passage: Span | None = None
    """The turn or caption that holds the word, where only that was timed."""
    pitch_hz: float | None = None
    level_db: float | None = None
    id: int = NO_ID
    """Names the word within its analysis, whatever is added, removed or respelt around it."""
    chat: ChatCodes | None = None

    def said_by(self, speaker: str) -> "Word":
        """Copy the word, and give the copy to another speaker."""
        times, sound = (self.start, self.end, self.passage), (self.pitch_hz, self.level_db)
        return Word(self.text, speaker, *times, *sound, self.id, self.chat)

    @property
    def span(self) -> Span | None:
        if self.start is None or self.end is None:
            return None
        return Span(self.start, self.end, self.speaker)

    @property
    def around(self) -> Span | None:
        """The narrowest stretch that is known to hold the word."""
        return self.span or self.passage


@dataclass(frozen=True)
class Transcript:
    """A conversation's words in the order spoken, and the speech that yielded no words."""

    words: tuple[Word, ...]
    unintelligible: tuple[Span, ...] = ()
    shows_overlap: bool = True
    """False where the words came from one microphone, and so one speaker at a time."""
    language: Language = field(default=ENGLISH, kw_only=True)
    memo: Memo = field(default_factory=Memo, kw_only=True, compare=False)
    """What was worked out from its words. An edit hands it on to the next version."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.words):,} words by {', '.join(self.streams)}>"

    @cached_property
    def streams(self) -> dict[str, list[int]]:
        """The positions of each speaker's words, speakers in order of first appearance.

        CHAT's "xxx" and a table's punctuation or "[cough]" stay in `words`, but are in no stream.
        """
        streams: dict[str, list[int]] = defaultdict(list)
        for position, word in enumerate(self.words):
            if is_word(word.text):
                streams[word.speaker].append(position)
        return dict(streams)

    @cached_property
    def positions(self) -> dict[int, int]:
        """Each word's position, by its id."""
        return {word.id: position for position, word in enumerate(self.words)}

    @cached_property
    def spans(self) -> list[Span | None]:
        """Each word's `span`, made once."""
        return [word.span for word in self.words]

    @cached_property
    def arounds(self) -> list[Span | None]:
        """Each word's own span or, if it has no times, that of its turn or caption."""
        return [span or word.passage for span, word in zip(self.spans, self.words, strict=True)]

    @cached_property
    def has_word_times(self) -> bool:
        """Whether the words are timed. Aligners miss the odd word, so nine in ten are enough.

        Some aligners time no fragment or filled pause at all, so those don't count against it.
        """
        texts = [word.text for word in self.words if word.start is None or word.end is None]
        if len(texts) == len(self.words):
            return False
        untimed = list(filter(is_word, texts))
        timed = sum(map(len, self.streams.values())) - len(untimed)
        is_filled_pause = self.language.is_filled_pause
        missed = sum(not (is_fragment(text) or is_filled_pause(text)) for text in untimed)
        return timed > 0 and timed >= _MIN_TIMED_SHARE * (timed + missed)

    @cached_property
    def has_turn_times(self) -> bool:
        """Whether it is known when each turn starts and ends, from its words or as a whole.

        Where nearly every turn ends just as the next starts, as captions often do, the ends are
        only the next starts, and would hide every gap.
        """
        if self.has_word_times:
            return True
        spoken = [word for word in self.words if is_word(word.text)]
        timed = [(word.speaker, span) for word in spoken if (span := word.around)]
        if not timed or len(timed) < _MIN_TIMED_SHARE * len(spoken):
            return False
        abutting = [
            abs(second.start - first.end) < _ABUTTING_SECONDS
            or (first.start, first.end) == (second.start, second.end)
            for (speaker, first), (next_speaker, second) in pairwise(timed)
            if speaker != next_speaker
        ]
        return sum(abutting) <= _MAX_ABUTTING_SHARE * len(abutting)

    def span_of(self, positions: Iterable[int]) -> Span | None:
        """Return the time from the first of these words to the last, if any has a time."""
        spans = [span for position in positions if (span := self.arounds[position])]
        return Span(min(s.start for s in spans), max(s.end for s in spans)) if spans else None

    def between(self, start: float, end: float | None) -> list[int]:
        """Find the words whose middles, or else their passages' middles, lie in a time range."""
        if not any(word.around for word in self.words):
            raise InputError("it has no times, so a time range can't be measured")
        inside, clock = [], 0.0
        for position, word in enumerate(self.words):
            if span := word.around:
                clock = (span.start + span.end) / 2
            if start <= clock and (end is None or clock < end):
                inside.append(position)
        return inside

    def turns(self) -> Iterator[tuple[str, list[int]]]:
        """Yield each run of one speaker's words, as the speaker and the words' positions."""
        for speaker, run in groupby(range(len(self.words)), lambda i: self.words[i].speaker):
            yield speaker, list(run)


_ENDINGS = {
    RepairKind.REPEAT: "rpnRep",
    RepairKind.SUBSTITUTION: "rpnSub",
    RepairKind.DELETE: "rpnDel",
}


@dataclass(frozen=True, slots=True)
class Tags:
    """What the tagger says of one word. Distances count the same speaker's words."""

    pos: str = ""
    edit_term: bool = False
    reach: int = 0
    """At a repair's first word, how many words back its reparandum starts; else 0."""
    in_repair: bool = False
    closes: RepairKind | None = None
    """At a repair's last word, its kind."""
    starts_utterance: bool = False
    ends_utterance: bool = False
    probability: float | None = field(default=None, compare=False)
    """At the first word of a repair that a tagger found, the chance that a repair does begin
    there. It is None for a person's marks, and for a tagger that was never calibrated. Tags that
    differ only in this are equal.
    """

    @property
    def disfluency(self) -> str:
        """The tag in the paper's notation: f, e, rpS-2, rpMid, rpnSub, rpS-1_rpnRep ..."""
        if not self.in_repair:
            return "e" if self.edit_term else "f"
        onset = [f"rpS-{self.reach}"] if self.reach else []
        ending = [_ENDINGS[self.closes]] if self.closes else []
        return "_".join(onset + ending) or "rpMid"

    @property
    def utterance(self) -> str:
        """The tag in the paper's notation: .w-, -w-, -w. or .w."""
        return f"{'.' if self.starts_utterance else '-'}w{'.' if self.ends_utterance else '-'}"


shared_tags = lru_cache(maxsize=1 << 12)(Tags)
"""Make `Tags` through a cache. Words have few distinct tags, so this is quicker."""


@dataclass(frozen=True, slots=True)
class Repair:
    """`[reparandum + {interregnum} repair]`, as word positions.

    Edit terms are in neither the reparandum nor the repair. A delete has no repair words, and
    its onset is the word that follows it.
    """

    kind: RepairKind
    onset: int
    reparandum: tuple[int, ...]
    interregnum: tuple[int, ...]
    repair: tuple[int, ...]
    probability: float | None = field(default=None, compare=False)
    """The tagger's calibrated chance that this is a repair; None where a person marked it."""

    @property
    def last(self) -> int:
        """The position of the repair's last word, or of a delete's onset."""
        return self.repair[-1] if self.repair else self.onset


def find_repairs(tags: Sequence[Tags], stream: Sequence[int]) -> Iterator[Repair]:
    """Yield the finished repairs of the speaker whose words are at the positions `stream`."""
    onset = 0
    for last, position in enumerate(stream):
        if tags[position].reach:
            onset = last
        if kind := tags[position].closes:
            before = stream[onset - tags[stream[onset]].reach : onset]
            reparandum = tuple([i for i in before if not tags[i].edit_term])
            interregnum = tuple(before[before.index(reparandum[-1]) + 1 :])
            after = () if kind is RepairKind.DELETE else stream[onset : last + 1]
            repair = tuple([i for i in after if not tags[i].edit_term])
            probability = tags[stream[onset]].probability
            yield Repair(kind, stream[onset], reparandum, interregnum, repair, probability)


def mark_classes(tags: Sequence[Tags], streams: Sequence[Sequence[int]]) -> list[str]:
    """List each word's style classes, such as "edit interregnum", even from unfinished tags."""
    classes = [["edit"] if each.edit_term else [] for each in tags]
    for stream in streams:
        for repair in find_repairs(tags, stream):
            parts = {
                "reparandum": repair.reparandum,
                "interregnum": repair.interregnum,
                "repair": repair.repair,
            }
            for name, positions in (parts | {repair.kind.value: (repair.onset,)}).items():
                for position in positions:
                    classes[position].append(name)
    return [" ".join(dict.fromkeys(own)) for own in classes]


@dataclass(frozen=True, repr=False)
class TaggedTranscript(Transcript):
    """A transcript with one `Tags` for each word."""

    tags: tuple[Tags, ...] = ()
    surprisal: tuple[float | None, ...] = ()
    """Each word's surprisal in bits, given the speaker's earlier words; empty if not computed."""

    @classmethod
    def of(
        cls, transcript: Transcript, tags: Sequence[Tags], surprisal: Sequence[float | None] = ()
    ) -> "TaggedTranscript":
        """Join a transcript with its words' tags."""
        tagged = cls(
            transcript.words,
            transcript.unintelligible,
            transcript.shows_overlap,
            tuple(tags),
            tuple(surprisal),
            language=transcript.language,
            memo=transcript.memo,
        )
        # These depend on the words alone, so a correction of tags doesn't work them out again.
        vars(tagged).update(streams=transcript.streams, has_word_times=transcript.has_word_times)
        return tagged

    @cached_property
    def utterances(self) -> tuple[tuple[int, ...], ...]:
        """Each utterance's word positions, in order of their first words."""
        found = []
        for stream in self.streams.values():
            ends = [n for n, i in enumerate(stream[:-1], 1) if self.tags[i].ends_utterance]
            found += [tuple(stream[a:b]) for a, b in pairwise([0, *ends, len(stream)])]
        return tuple(sorted(found))

    @cached_property
    def repairs(self) -> tuple[Repair, ...]:
        found = (r for stream in self.streams.values() for r in find_repairs(self.tags, stream))
        return tuple(sorted(found, key=lambda repair: repair.onset))

    @cached_property
    def reparandum_words(self) -> frozenset[int]:
        return frozenset(i for repair in self.repairs for i in repair.reparandum)
