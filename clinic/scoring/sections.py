"""A version divided by its tasks, with each part's measures and scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from clinic.core.tasks import Mark, TaskKind, kind_named
from clinic.core.version import Version
from clinic.dialogue.sentences import Dialogue, Sentence
from clinic.measures.catalogue import Values, measure
from clinic.measures.conversation import Conversation
from clinic.measures.sample import Sample
from clinic.scoring.fluency import FluencyScore, score_fluency
from clinic.scoring.picture import UNIT_COUNT, PictureScore, score_picture
from clinic.scoring.proposal import kind_of

SCORES = {
    "picture_units": f"Of the Cookie Theft's {UNIT_COUNT} information units, those mentioned.",
    "picture_units_per_100_words": "`picture_units` over the speaker's `words`, times 100.",
    "fluency_correct": "Different animals, or words with the letter, within the minute.",
    "fluency_repeats": "Answers that had been given already.",
    "fluency_intrusions": "Answers that don't fit the category or the letter.",
    **{
        f"fluency_correct_{start}_to_{start + 15}_s": "Those correct in that part of the minute."
        for start in (0, 15, 30, 45)
    },
}
"""The names and definitions of what `Section.scores` can give."""
_QUARTERS = tuple(SCORES)[-4:]


def knows_tasks(version: Version) -> bool:
    """Say whether clinic can find and score tasks in this version's language."""
    return bool(version.speech.language.models.test_finder)


@dataclass(frozen=True)
class Section:
    """All the stretches that have one task's name, or the conversation outside any."""

    name: str
    kind: TaskKind
    positions: Sequence[int]
    version: Version
    whole: Conversation

    @cached_property
    def conversation(self) -> Conversation:
        return self.whole.part(self.positions)

    @property
    def speakers(self) -> list[str]:
        """The speakers who have any counted words in it."""
        return list(self.conversation.streams)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return self.whole.dialogue.within(self.conversation.counted)

    def measures(self, speaker: str) -> Values:
        return measure(Sample(self.conversation, speaker))

    def fluency(self, speaker: str) -> FluencyScore | None:
        if not (self.kind.is_fluency and knows_tasks(self.version)):
            return None
        at = self.version.speech.positions
        marks = {at[word]: mark for word, mark in self.version.answer_marks.items() if word in at}
        return score_fluency(self.whole.dialogue, self.sentences, self.kind, speaker, marks)

    def picture(self, speaker: str) -> PictureScore | None:
        if self.kind is not TaskKind.PICTURE or not knows_tasks(self.version):
            return None
        return score_picture(self.whole.dialogue, self.sentences, self.name, speaker)

    def scores(self, speaker: str) -> Values:
        """Return the `SCORES` that apply to this kind of task."""
        if picture := self.picture(speaker):
            units, words = len(picture.mentions), len(self.conversation.streams.get(speaker, ()))
            rate = round(100 * units / words, 4) if words else None
            return {"picture_units": units, "picture_units_per_100_words": rate}
        if not (fluency := self.fluency(speaker)):
            return {}
        return {
            "fluency_correct": fluency.count(Mark.CORRECT),
            "fluency_repeats": fluency.count(Mark.REPEAT),
            "fluency_intrusions": fluency.count(Mark.INTRUSION),
            **dict(zip(_QUARTERS, fluency.by_quarter(Mark.CORRECT) or (), strict=False)),
        }


@dataclass(frozen=True)
class Sections:
    """A visit as a whole, and by task in order of first appearance."""

    whole: Conversation
    parts: Sequence[Section]

    @classmethod
    def of(cls, version: Version) -> "Sections":
        dialogue = Dialogue(version.transcript, version.roles)
        by_name: dict[str, list[int]] = defaultdict(list)
        for position, word in enumerate(version.speech.words):
            by_name[version.task_names.get(word.id, TaskKind.CONVERSATION.value)].append(position)

        def find_kind(name: str) -> TaskKind:
            if kind := kind_named(name):
                return kind
            if not knows_tasks(version):
                return TaskKind.CONVERSATION
            return kind_of(dialogue, dialogue.within(set(by_name[name])))

        kinds = {name: find_kind(name) for name in by_name}
        listing = {i for name, own in by_name.items() if kinds[name].is_fluency for i in own}
        whole = Conversation(dialogue, version.left_out, listing)
        parts = [Section(name, kinds[name], own, version, whole) for name, own in by_name.items()]
        return cls(whole, parts)

    @cached_property
    def connected_speech(self) -> Conversation:
        """The visit without its word lists, counting and repeated sentences."""
        parts = (part for part in self.parts if part.kind.is_connected_speech)
        return self.whole.part([position for part in parts for position in part.positions])
