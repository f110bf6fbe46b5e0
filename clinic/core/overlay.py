"""From layers of marks to one `Tags` for each word: the user's layer, laid over another."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from clinic.core.layers import Layer, RepairMark, UserLayer, WordMarks
from clinic.core.marks import RepairPart, repair_parts
from clinic.core.transcript import Tags, Transcript, Word, shared_tags

_Value = TypeVar("_Value")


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
    streams = [_Stream(transcript, name, layer, user, anchors) for name in transcript.streams]
    touched = _find_touched(streams, layer, user, anchors, baseline.changed) if baseline else None
    for stream in streams:
        positions = stream.positions
        users_repairs |= {positions[onset]: mark for onset, mark in stream.marks.items()}
        places = range(len(positions)) if touched is None else sorted(stream.places_of(touched))
        ids = [transcript.words[positions[place]].id for place in places]
        stream.add_repairs(layer, set(ids))
        with_pos = [_marks_of(word, pos_layer, anchors) for word in ids]
        for place, each in zip(places, stream.tags(places, with_pos), strict=True):
            tags[positions[place]] = each
    return Overlay(tuple(tags), users_repairs)


def _find_touched(
    streams: Sequence["_Stream"],
    layer: Layer,
    user: UserLayer,
    anchors: Mapping[int, int],
    changed: frozenset[int],
) -> set[int]:
    """Find the ids of the words in each utterance that the user's layer or a change reaches."""
    ids = changed.union(user.edit_terms, user.rejected, user.utterance_ends)
    utterances = {layer.words[word].utterance for word in ids if word in layer.words}
    for stream in streams:
        utterances.update(stream.utterances_near(ids))
    added = (word for word in anchors if _marks_of(word, layer, anchors).utterance in utterances)
    return {*layer.words_in(utterances), *added}


def _marks_of(word: int, layer: Layer, anchors: Mapping[int, int]) -> WordMarks:
    return layer.words.get(word) or WordMarks(layer.words[anchors[word]].utterance)


class _ByPlace(dict[int, _Value]):
    """A value for each place in a stream, worked out when it is first read."""

    def __init__(self, work_out: Callable[[int], _Value]) -> None:
        self._work_out = work_out

    def __missing__(self, place: int) -> _Value:
        value = self[place] = self._work_out(place)
        return value


class _Stream:
    """One speaker's words, by their places among that speaker's. The user's repairs come first.

    It reads only the words that it is asked about, which after a correction are few.
    """

    def __init__(
        self,
        transcript: Transcript,
        speaker: str,
        layer: Layer,
        user: UserLayer,
        anchors: Mapping[int, int],
    ) -> None:
        self._transcript, self._user = transcript, user
        self.positions = positions = transcript.streams[speaker]

        def word_at(place: int) -> Word:
            return transcript.words[positions[place]]

        def is_edit_term(place: int) -> bool:
            word = word_at(place).id
            return user.edit_terms.get(word, _marks_of(word, layer, anchors).edit_term)

        self._word_at = word_at
        self._edit_terms = _ByPlace(is_edit_term)
        self._utterances = _ByPlace(
            lambda place: _marks_of(word_at(place).id, layer, anchors).utterance
        )
        self._unbroken: set[int] = set()
        """The places within the user's repairs, after which no utterance can end."""
        self._spans: dict[int, tuple[int, int]] = {}
        self.marks: dict[int, RepairMark] = {}
        """By onset, the mark that put a repair there."""
        for mark in user.repairs:
            if extent := self._extent(mark):
                self._place(mark, extent)
                self._unbroken.update(range(extent.first, extent.onset))
                # From its onset on, a repair may hold an utterance's end that the user put there.
                self._unbroken.update(
                    place
                    for place in range(extent.onset, extent.last)
                    if not user.utterance_ends.get(word_at(place).id)
                )

    def places_of(self, ids: Iterable[int]) -> Iterator[int]:
        """Yield these words' places, skipping removed words and other speakers'."""
        position_of, positions = self._transcript.positions, self.positions
        for position in (position_of[word] for word in ids if word in position_of):
            place = bisect_left(positions, position)
            if place < len(positions) and positions[place] == position:
                yield place

    def utterances_near(self, ids: Iterable[int]) -> Iterator[int]:
        """Yield the utterances of these words, of the user's repairs, and of their neighbours."""
        for place in self._unbroken.union(self.places_of(ids)):
            for near in range(max(place - 1, 0), min(place + 2, len(self.positions))):
                yield self._utterances[near]

    def add_repairs(self, layer: Layer, among: set[int]) -> None:
        """Add the layer's repairs among these ids, unless they contradict the user."""
        users = set(self._spans)
        settled = set(self.places_of(among & self._user.settled))
        for mark in [mark for mark in layer.repairs if not among.isdisjoint(mark.reparandum)]:
            extent = self._extent(mark)
            if extent is None or extent.onset in users:
                continue
            first, interruption, onset, last = astuple(extent)
            overruled = self._word_at(interruption).id in self._user.rejected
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
        while onset < len(self.positions) and self._edit_terms[onset]:
            onset += 1
        repair = self._find_places(mark.repair)
        if onset == len(self.positions) or (mark.repair and not repair):
            return None
        return _Extent(reparandum[0], reparandum[-1], onset, repair[-1] if repair else -1)

    def _find_places(self, ids: Sequence[int]) -> list[int]:
        """Return these words' places, skipping edit terms and other speakers' words."""
        return [place for place in self.places_of(ids) if not self._edit_terms[place]]

    def _place(self, mark: RepairMark, extent: _Extent) -> None:
        first, last = self._spans.get(extent.onset, (extent.first, extent.last))
        self._spans[extent.onset] = min(first, extent.first), max(last, extent.last)
        self.marks[extent.onset] = mark

    def _ends_utterance(self, place: int) -> bool:
        """Say whether an utterance ends here, as one does at each edge of the stream."""
        if not 0 <= place < len(self.positions) - 1:
            return True
        is_boundary = self._utterances[place] != self._utterances[place + 1]
        if self._user.utterance_ends:
            is_boundary = self._user.utterance_ends.get(self._word_at(place).id, is_boundary)
        return is_boundary and place not in self._unbroken

    def tags(self, places: Sequence[int], with_pos: Sequence[WordMarks]) -> Iterator[Tags]:
        texts = _ByPlace(lambda place: self._word_at(place).text)
        parts = repair_parts(self._spans, texts, self._edit_terms, self._transcript.language)
        fluent = RepairPart()
        for place, marks in zip(places, with_pos, strict=True):
            part = parts.get(place, fluent)
            probability = self.marks[place].probability if part.reach else None
            boundary = self._ends_utterance(place - 1), self._ends_utterance(place)
            yield shared_tags(
                marks.pos, self._edit_terms[place], *astuple(part), *boundary, probability
            )
