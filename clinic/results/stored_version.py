"""A version as the analysis JSON has it: lists with an entry for each word, in order."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
from msgspec import UNSET, Struct, structs

from clinic.core.analysis import Analysis, Speaker
from clinic.core.chat_codes import ChatCodes
from clinic.core.facts import Facts
from clinic.core.given_tests import GivenTest, ReleasedTasks
from clinic.core.layers import Layer, LayerName, UserLayer
from clinic.core.tasks import Task
from clinic.core.transcript import NO_ID, RepairKind, Span, Tags, Transcript, Word
from clinic.core.version import Version, with_ids
from clinic.languages import Language
from clinic.measures.catalogue import VALUE_NAMES


class _Word(Struct, omit_defaults=True, gc=False):
    """A `Word`, of which the empty fields are not written."""

    text: str
    speaker: str = ""
    start: float | None = None
    end: float | None = None
    passage: Span | None = None
    pitch_hz: float | None = None
    level_db: float | None = None
    id: int = NO_ID
    chat: ChatCodes | None = None


class _Tags(Struct, omit_defaults=True, gc=False):
    """A `Tags`, of which the empty fields are not written."""

    pos: str = ""
    edit_term: bool = False
    reach: int = 0
    in_repair: bool = False
    closes: RepairKind | None = None
    starts_utterance: bool = False
    ends_utterance: bool = False
    probability: float | None = None


class _StoredTask(Struct):
    name: str
    first: int
    last: int


class StoredVersion(Struct, kw_only=True):
    """A version and its speakers' results. Whole numbers that stand for words are positions."""

    roles_guessed: bool
    speakers: tuple[Speaker, ...]
    tasks: tuple[_StoredTask, ...] = ()
    stretches: tuple[_StoredTask, ...] | None = None
    """The named stretches. Before version 3 there are only the `tasks`."""
    administrations: tuple[GivenTest, ...] | None = None
    """These name words by id. None while the tasks are as release 0.2.0 stored them."""
    checked: tuple[int, ...]
    left_out: tuple[int, ...]
    shows_overlap: bool
    unintelligible: tuple[Span, ...]
    words: tuple[_Word, ...]
    tags: tuple[_Tags, ...]
    other_tags: tuple[_Tags, ...] | None
    surprisal: tuple[float | None, ...]

    def __post_init__(self) -> None:
        # A measure that is newer than the analysis is empty, like any that couldn't be measured.
        self.speakers = tuple(
            replace(speaker, measures=dict.fromkeys(VALUE_NAMES) | speaker.measures)
            for speaker in self.speakers
        )

    @staticmethod
    def of(analysis: Analysis) -> "StoredVersion":
        version, transcript = analysis.version, analysis.transcript
        other = next((name for name in version.layers if name != version.counted_from), None)
        return StoredVersion(
            roles_guessed=analysis.roles_guessed,
            speakers=tuple(map(_with_sentences, analysis.speakers)),
            tasks=_stored_tasks(version.tasks),
            stretches=_stored_tasks(version.runs_of(version.stretch_names)),
            administrations=None if version.released else version.tests,
            checked=tuple(sorted(version.checked)),
            left_out=tuple(sorted(version.left_out)),
            shows_overlap=transcript.shows_overlap,
            unintelligible=transcript.unintelligible,
            words=msgspec.convert(transcript.words, tuple[_Word, ...], from_attributes=True),
            tags=_stored_tags(transcript.tags),
            other_tags=_stored_tags(version.tags_by_layer[other]) if other else None,
            surprisal=transcript.surprisal,
        )

    def first_version(self, counted_from: LayerName, facts: Facts, language: Language) -> Version:
        """Build the version that edits start from, in which a word's id is its position."""
        words = tuple(Word(*structs.astuple(word)) for word in self.words)
        speech = Transcript(words, self.unintelligible, self.shows_overlap, language=language)
        if any(word.id != position for position, word in enumerate(words)):
            speech = with_ids(speech)
        roles = {speaker.name: speaker.role for speaker in self.speakers}
        if roles.keys() != speech.streams.keys():
            raise ValueError("the speakers are not those of the words")
        layers = self._layers(speech, counted_from)
        stretches = self.tasks if self.stretches is None else self.stretches
        first = Version(
            speech,
            layers,
            roles,
            facts,
            counted_from,
            _checked_marks(layers[counted_from], counted_from, frozenset(self.checked)),
            left_out_ids=frozenset(self.left_out),
            stretch_names={
                i: task.name
                for task in stretches
                for i in range(len(words))[task.first : task.last + 1]
            },
            released=ReleasedTasks() if self.administrations is None else None,
        )
        return first.with_tests(self.administrations or ())

    def counted_tags(self) -> tuple[Tags, ...]:
        return _tags(self.tags)

    def _layers(self, speech: Transcript, counted_from: LayerName) -> dict[LayerName, Layer]:
        counted = self.counted_tags()
        other = _tags(self.other_tags) if self.other_tags else None
        tagger, marks = (counted, other) if counted_from is LayerName.TAGGER else (other, counted)
        if tagger is None:
            return {counted_from: Layer.of(speech, counted, self.surprisal)}
        layers = {LayerName.TAGGER: Layer.of(speech, tagger, self.surprisal)}
        if marks is not None:
            without_pos = [replace(each, pos="") for each in marks]
            layers[LayerName.TRANSCRIBER] = Layer.of(speech, without_pos)
        return layers


def _with_sentences(speaker: Speaker) -> Speaker:
    """Put the sentence beside each of a speaker's codes, for other programs to read."""
    screen, prediction = speaker.screen, speaker.prediction
    if screen.explanation:
        screen = structs.replace(screen, stored_note=screen.note)
    if prediction and prediction.abstention is not UNSET:
        prediction = structs.replace(
            prediction,
            stored_abstention=prediction.abstained,
            stored_staleness=prediction.outdated,
        )
    return replace(speaker, screen=screen, prediction=prediction)


def without_sentences(speaker: Speaker) -> Speaker:
    """Drop the sentences that were written beside codes. Those of earlier releases stay."""
    screen, prediction = speaker.screen, speaker.prediction
    if screen.explanation:
        screen = structs.replace(screen, stored_note=UNSET)
    if prediction and prediction.abstention is not UNSET:
        prediction = structs.replace(prediction, stored_abstention=UNSET, stored_staleness=UNSET)
    return replace(speaker, screen=screen, prediction=prediction)


def _stored_tasks(tasks: Sequence[Task]) -> tuple[_StoredTask, ...]:
    return tuple(_StoredTask(name, own[0], own[-1]) for name, own in tasks)


def _stored_tags(tags: Sequence[Tags]) -> tuple[_Tags, ...]:
    return msgspec.convert(tags, tuple[_Tags, ...], from_attributes=True)


def _tags(stored: Sequence[_Tags]) -> tuple[Tags, ...]:
    return tuple(Tags(*structs.astuple(each)) for each in stored)


def _checked_marks(layer: Layer, name: LayerName, checked: frozenset[int]) -> UserLayer:
    """Rebuild the user's layer from all that release 0.1.0 stored of it: the checked words."""
    if not checked:
        return UserLayer()
    repairs = []
    for mark in layer.repairs:
        # A delete's onset is none of its words, and may lie some edit terms further on.
        last = mark.repair[-1] if mark.repair else _next_fluent(layer, mark.reparandum[-1])
        if not checked.isdisjoint(range(mark.reparandum[0], last + 1)):
            by_person = name is LayerName.TRANSCRIBER or mark.reparandum[-1] in checked
            repairs.append(structs.replace(mark, by_person=by_person))
    edit_terms = {word: layer.words[word].edit_term for word in checked & layer.words.keys()}
    return UserLayer(edit_terms, tuple(repairs), checked)


def _next_fluent(layer: Layer, word: int) -> int:
    """Find the next word of the same utterance that is not an edit term."""
    utterance = layer.words[word].utterance
    later = (i for i, own in layer.words.items() if i > word and own.utterance == utterance)
    return next((i for i in later if not layer.words[i].edit_term), word)
