"""One state of a conversation: its words, and all that is said of them. An edit gives the next."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from clinic.core.facts import Fact, Facts, Standing, set_fact, standing_of
from clinic.core.layers import Layer, LayerName, UserLayer
from clinic.core.overlay import Baseline, Overlay, overlay
from clinic.core.statements import Topic
from clinic.core.tasks import Mark, Task
from clinic.core.transcript import Role, TaggedTranscript, Tags, Transcript


def with_ids(transcript: Transcript) -> Transcript:
    """Give each word its position as its id, as a first version needs."""
    words = tuple(replace(word, id=n) for n, word in enumerate(transcript.words))
    return Transcript(
        words, transcript.unintelligible, transcript.shows_overlap, language=transcript.language
    )


@dataclass(frozen=True)
class Version:
    """One state of a conversation. Fields name words by id, and properties by position."""

    speech: Transcript
    layers: Mapping[LayerName, Layer]
    roles: Mapping[str, Role]
    facts: Facts = ()
    """Whether the roles, the tasks and so on are stated, proposed or open."""
    counted_from: LayerName = LayerName.TAGGER
    """The layer that lies under the user's."""
    user: UserLayer = field(default_factory=UserLayer)
    left_out_ids: frozenset[int] = frozenset()
    task_names: Mapping[int, str] = field(default_factory=dict)
    """The task of each word that is in one."""
    anchors: Mapping[int, int] = field(default_factory=dict)
    """For each word that was ever added, the word of the first version that it was added at."""
    changed_ids: frozenset[int] = frozenset()
    """The words that were ever added, removed, respelt, moved or tagged again."""
    answer_marks: Mapping[int, Mark] = field(default_factory=dict)
    """What a user says that each fluency answer counts as, by its first word."""
    comment: str = ""
    """The clinician's own, for the note."""
    first: "Version | None" = field(default=None, compare=False)
    """The version that the edits began from; None in that one itself."""

    def __repr__(self) -> str:
        return f"<Version: {len(self.speech.words):,} words, counted from {self.counted_from}>"

    def standing(self, topic: Topic, subject: str = "") -> Standing:
        """Return whether this fact is stated, proposed or open."""
        return standing_of(self.facts, topic, subject)

    def with_fact(self, fact: Fact) -> "Version":
        return replace(self, facts=set_fact(self.facts, fact))

    def with_stated(self, topic: Topic, subject: str = "") -> "Version":
        """Record that a person has stated or confirmed this fact."""
        return self.with_fact(Fact(topic, Standing.STATED, subject=subject))

    @property
    def tasks_proposed(self) -> bool:
        """Whether the tasks are clinic's own proposal, which nobody has changed or confirmed."""
        return self.standing(Topic.TASKS) is not Standing.STATED

    @cached_property
    def transcript(self) -> TaggedTranscript:
        """The words with the tags that are counted."""
        known = self._pos_layer.words
        bits = [
            known[word.id].surprisal if word.id in known else None for word in self.speech.words
        ]
        return TaggedTranscript.of(self.speech, self._counted.tags, bits)

    @cached_property
    def tags_by_layer(self) -> dict[LayerName, tuple[Tags, ...]]:
        """What each layer says without the user's."""
        is_untouched = self.user == UserLayer()
        return {
            name: self._counted.tags
            if is_untouched and name is self.counted_from
            else self._overlay(name, UserLayer()).tags
            for name in self.layers
        }

    @cached_property
    def repairs_by_person(self) -> frozenset[int]:
        """The positions of the onsets of the counted repairs that a person marked."""
        users, is_transcribers = (
            self._counted.users_repairs,
            self.counted_from is not LayerName.TAGGER,
        )
        onsets = (repair.onset for repair in self.transcript.repairs)
        return frozenset(
            i for i in onsets if (users[i].by_person if i in users else is_transcribers)
        )

    @cached_property
    def left_out(self) -> frozenset[int]:
        """The positions of the words that no measure counts."""
        return self._positions_of(self.left_out_ids)

    @cached_property
    def checked(self) -> frozenset[int]:
        """The positions of the words whose tags the user set or accepted."""
        return self._positions_of(self.user.checked)

    @cached_property
    def tasks(self) -> tuple[Task, ...]:
        if not self.task_names:
            return ()
        names = [self.task_names.get(word.id, "") for word in self.speech.words]
        runs = (list(run) for name, run in groupby(range(len(names)), names.__getitem__) if name)
        return tuple(Task(names[run[0]], range(run[0], run[-1] + 1)) for run in runs)

    @property
    def next_id(self) -> int:
        """An id that no word has, or has ever had."""
        return 1 + max(*self.speech.positions, *self._pos_layer.words, *self.anchors)

    def ids_at(self, positions: Sequence[int]) -> tuple[int, ...]:
        return tuple(self.speech.words[i].id for i in positions)

    def _positions_of(self, ids: Collection[int]) -> frozenset[int]:
        positions = self.speech.positions
        return frozenset(positions[word] for word in ids if word in positions)

    @cached_property
    def _counted(self) -> Overlay:
        return self._overlay(self.counted_from, self.user)

    @property
    def _pos_layer(self) -> Layer:
        """The layer with the parts of speech: the tagger's, unless only another was stored."""
        return self.layers.get(LayerName.TAGGER, self.layers[self.counted_from])

    def _overlay(self, name: LayerName, user: UserLayer) -> Overlay:
        baseline = (
            Baseline(self.first.tags_by_layer[name], self.changed_ids) if self.first else None
        )
        return overlay(
            self.speech, self.layers[name], user, self._pos_layer, self.anchors, baseline
        )
