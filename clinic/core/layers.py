"""Disfluency marks, in a layer for each of those who make them. Marks name words by their ids."""

from collections.abc import Collection, Sequence
from enum import StrEnum

from msgspec import Struct

from clinic.core.transcript import RepairKind, Tags, Transcript


class LayerName(StrEnum):
    """The layers that can lie under the user's. The values are those of `counted_from`."""

    TAGGER = "tagger"
    TRANSCRIBER = "marks"


class WordMarks(Struct, frozen=True, array_like=True, gc=False):
    utterance: int
    """The id of the word that began its utterance. Removing that word moves no boundary."""
    edit_term: bool = False
    pos: str = ""
    surprisal: float | None = None
    """In bits."""


class RepairMark(Struct, frozen=True, omit_defaults=True, gc=False):
    """The ids of a repair's words, without edit terms. A delete has no `repair` words."""

    reparandum: tuple[int, ...]
    repair: tuple[int, ...] = ()
    probability: float | None = None
    by_person: bool = False
    """In the user's layer: false for a tagger's repair that is only kept there from harm."""


class Layer(Struct, frozen=True):
    """All that the tagger or the transcriber says of some words."""

    words: dict[int, WordMarks] = {}
    repairs: tuple[RepairMark, ...] = ()

    @classmethod
    def of(
        cls,
        transcript: Transcript,
        tags: Sequence[Tags],
        surprisal: Sequence[float | None] = (),
    ) -> "Layer":
        """Build a layer from one `Tags` for each word."""
        words, repairs = {}, []
        for stream in transcript.streams.values():
            ids, own = [transcript.words[i].id for i in stream], [tags[i] for i in stream]
            utterance = ids[0]
            for n, position in enumerate(stream):
                if n and own[n - 1].ends_utterance:
                    utterance = ids[n]
                bits = surprisal[position] if surprisal else None
                words[ids[n]] = WordMarks(utterance, own[n].edit_term, own[n].pos, bits)
            repairs += _repair_marks(ids, own)
        return cls(words, tuple(repairs))

    def words_in(self, utterances: Collection[int]) -> list[int]:
        """List the ids of these utterances' words, removed ones included."""
        return [word for word, marks in self.words.items() if marks.utterance in utterances]

    def updated(self, fresh: "Layer") -> "Layer":
        """Replace the marks of the words that `fresh` covers by its own."""
        covered = fresh.words.keys()
        kept = [mark for mark in self.repairs if covered.isdisjoint(mark.reparandum)]
        return Layer(self.words | fresh.words, (*kept, *fresh.repairs))


def _repair_marks(ids: Sequence[int], tags: Sequence[Tags]) -> list[RepairMark]:
    """Collect one speaker's repairs. Tags that don't add up to a whole repair give none."""

    def without_edit_terms(first: int, stop: int) -> tuple[int, ...]:
        return tuple(ids[n] for n in range(max(first, 0), stop) if not tags[n].edit_term)

    marks, onset = [], None
    for last, each in enumerate(tags):
        if each.reach:
            onset = last
        if each.closes and onset is not None:
            reparandum = without_edit_terms(onset - tags[onset].reach, onset)
            repair = () if each.closes is RepairKind.DELETE else without_edit_terms(onset, last + 1)
            if reparandum:
                marks.append(RepairMark(reparandum, repair, tags[onset].probability))
            onset = None
    return marks


class UserLayer(Struct, frozen=True):
    """What the user said, which holds whichever layer lies under it and however that changes."""

    edit_terms: dict[int, bool] = {}
    repairs: tuple[RepairMark, ...] = ()
    settled: frozenset[int] = frozenset()
    """The words that can be in no repair but those of this layer."""
    rejected: frozenset[int] = frozenset()
    """The last reparandum word of each rejected repair. No other layer's repair follows one."""
    utterance_ends: dict[int, bool] = {}
    """Whether an utterance ends with a word, for each word of which the user has said so."""

    @property
    def checked(self) -> frozenset[int]:
        """The words whose tags the user set or accepted."""
        return self.settled.union(word for word, marked in self.edit_terms.items() if marked)
