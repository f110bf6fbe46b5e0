"""From layers of marks to one `Tags` for each word: the user's layer, laid over another."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from clinic.core.layers import Layer, RepairMark, UserLayer, WordMarks
from clinic.core.marks import RepairPart, repair_parts
from clinic.core.transcript import Tags, Transcript, Word, shared_tags
from clinic.languages import Language


class Overlay(NamedTuple):
    tags: tuple[Tags, ...]
    users_repairs: dict[int, RepairMark]
    """The marks of the user's layer that stand, by the positions of their onsets."""


class Baseline(NamedTuple):
    """A layer's tags in the first version. They still hold for utterances that nothing touched."""

    tags: Sequence[Tags]
    """By word id."""
    changed: frozenset[int]
    """The ids of the words that were since added, removed, respelt, moved or tagged again."""

    def tags_for(self, transcript: Transcript) -> list[Tags]:
        """List the first tags of a later version's words. A changed word has blank ones."""
        first, first_count, blank = self.tags, len(self.tags), Tags()
        tags = [first[word.id] if word.id < first_count else blank for word in transcript.words]
        for word in filter(transcript.positions.__contains__, self.changed):
            tags[transcript.positions[word]] = blank
        return tags


class _Extent(Struct, frozen=True, gc=False):
    """Where a repair lies in its speaker's stream."""

    first: int
    interruption: int
    """The reparandum's last word."""
    onset: int
    last: int
    """The repair's last word; -1 for a delete."""


def overlay(
    transcript: Transcript,
    layer: Layer,
    user: UserLayer,
    pos_layer: Layer,
    anchors: Mapping[int, int],
    baseline: Baseline | None = None,
) -> Overlay:
    """Work out each word's tags from a layer, with the user's marks overruling it.

    `pos_layer` gives the POS tags. A word that `layer` lacks joins its anchor's utterance.
    `baseline` changes nothing in the result, and saves most of the work in a long transcript.
    """
    tags = baseline.tags_for(transcript) if baseline else [Tags()] * len(transcript.words)
    users_repairs: dict[int, RepairMark] = {}
    for positions in transcript.streams.values():
        words = [transcript.words[i] for i in positions]
        stream = _Stream(words, _marks(words, layer, anchors), user, transcript.language)
        users_repairs |= {positions[onset]: mark for onset, mark in stream.marks.items()}
        touched = stream.touched(layer, baseline.changed) if baseline else range(len(words))
        stream.add_repairs(layer, {words[place].id for place in touched})
        with_pos = _marks([words[place] for place in touched], pos_layer, anchors)
        for place, each in zip(touched, stream.tags(touched, with_pos), strict=True):
            tags[positions[place]] = each
    return Overlay(tuple(tags), users_repairs)


def _marks(words: Sequence[Word], layer: Layer, anchors: Mapping[int, int]) -> list[WordMarks]:
    known = layer.words
    return [known.get(word.id) or WordMarks(known[anchors[word.id]].utterance) for word in words]


class _Stream:
    """One speaker's words, by their places among that speaker's. The user's repairs come first."""

    def __init__(
        self, words: Sequence[Word], marks: Sequence[WordMarks], user: UserLayer, language: Language
    ) -> None:
        self._words, self._user, self._language = words, user, language
        self._places = {word.id: place for place, word in enumerate(words)}
        self._edit_terms = [each.edit_term for each in marks]
        for word in self._places.keys() & user.edit_terms.keys():
            self._edit_terms[self._places[word]] = user.edit_terms[word]
        self._utterances = [each.utterance for each in marks]
        self._unbroken: set[int] = set()
        """The places within the user's repairs, after which no utterance can end."""
        self._spans: dict[int, tuple[int, int]] = {}
        self.marks: dict[int, RepairMark] = {}
        """By onset, the mark that put a repair there."""
        for mark in user.repairs:
            if extent := self._extent(mark):
                self._place(mark, extent)
                self._unbroken.update(range(extent.first, max(extent.onset, extent.last)))

    def touched(self, layer: Layer, changed: frozenset[int]) -> list[int]:
        """List the places in each utterance that the user's layer or a change reaches."""
        ids = changed.union(self._user.edit_terms, self._user.rejected)
        utterances = {layer.words[word].utterance for word in ids if word in layer.words}
        for place in self._unbroken.union(
            self._places[word] for word in ids if word in self._places
        ):
            utterances.update(self._utterances[max(place - 1, 0) : place + 2])
        return [place for place, own in enumerate(self._utterances) if own in utterances]

    def add_repairs(self, layer: Layer, among: set[int]) -> None:
        """Add the layer's repairs among these ids, unless they contradict the user."""
        users = set(self._spans)
        settled = {self._places[word] for word in among & self._user.settled}
        for mark in [mark for mark in layer.repairs if not among.isdisjoint(mark.reparandum)]:
            extent = self._extent(mark)
            if extent is None or extent.onset in users:
                continue
            first, interruption, onset, last = astuple(extent)
            overruled = self._words[interruption].id in self._user.rejected
            overruled |= not settled.isdisjoint(range(first, max(onset, last) + 1))
            # An utterance that is abandoned, not resumed, holds no repair.
            if not overruled and not any(map(self._ends_utterance, range(first, onset))):
                self._place(mark, extent)

    def _extent(self, mark: RepairMark) -> _Extent | None:
        """Locate a repair. Return None if nothing is left of its reparandum or its repair."""
        reparandum = self._find_places(mark.reparandum)
        if not reparandum:
            return None
        onset = reparandum[-1] + 1
        while onset < len(self._words) and self._edit_terms[onset]:
            onset += 1
        repair = self._find_places(mark.repair)
        if onset == len(self._words) or (mark.repair and not repair):
            return None
        return _Extent(reparandum[0], reparandum[-1], onset, repair[-1] if repair else -1)

    def _find_places(self, ids: Sequence[int]) -> list[int]:
        """Return these words' places, skipping edit terms and other speakers' words."""
        places = self._places
        return [places[i] for i in ids if i in places and not self._edit_terms[places[i]]]

    def _place(self, mark: RepairMark, extent: _Extent) -> None:
        first, last = self._spans.get(extent.onset, (extent.first, extent.last))
        self._spans[extent.onset] = min(first, extent.first), max(last, extent.last)
        self.marks[extent.onset] = mark

    def _ends_utterance(self, place: int) -> bool:
        """Say whether an utterance ends here, as one does at each edge of the stream."""
        if not 0 <= place < len(self._words) - 1:
            return True
        is_boundary = self._utterances[place] != self._utterances[place + 1]
        return is_boundary and place not in self._unbroken

    def tags(self, places: Sequence[int], with_pos: Sequence[WordMarks]) -> Iterator[Tags]:
        texts = [word.text for word in self._words] if self._spans else []
        parts = repair_parts(self._spans, texts, self._edit_terms, self._language)
        fluent = RepairPart()
        for place, marks in zip(places, with_pos, strict=True):
            part = parts.get(place, fluent)
            probability = self.marks[place].probability if part.reach else None
            boundary = self._ends_utterance(place - 1), self._ends_utterance(place)
            yield shared_tags(
                marks.pos, self._edit_terms[place], *astuple(part), *boundary, probability
            )
