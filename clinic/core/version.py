"""One state of a conversation: its words, and all that is said of them. An edit gives the next."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from clinic.core.facts import Fact, Facts, Standing, set_fact, standing_of
from clinic.core.given_tests import GivenTest, ReleasedTasks
from clinic.core.layers import Layer, LayerName, UserLayer
from clinic.core.overlay import Baseline, Overlay, overlay
from clinic.core.sharing import Identifier, SharedCopy
from clinic.core.signs import Sign
from clinic.core.statements import Topic
from clinic.core.tasks import Task
from clinic.core.transcript import Role, TaggedTranscript, Tags, Transcript

Verdict = tuple[Sign, int, bool]
"""What a user said of a finding: its sign, one of its words, and whether it is one."""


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
    stretch_names: Mapping[int, str] = field(default_factory=dict)
    """The name that a user or the file gave to each word's task, where they gave one."""
    tests: tuple[GivenTest, ...] = ()
    """The administrations, in order. No two share a word."""
    last_test_key: int = 0
    """The highest key that any test has had, so that a removed test's is not used again."""
    released: ReleasedTasks | None = None
    """Set while the tasks are as release 0.2.0 stored them. The `tests` are then derived."""
    anchors: Mapping[int, int] = field(default_factory=dict)
    """For each word that was ever added, the word of the first version that it was added at."""
    changed_ids: frozenset[int] = frozenset()
    """The words that were ever added, removed, respelt, moved or tagged again."""
    judged_findings: tuple[Verdict, ...] = ()
    """In the order given. They name words by id."""
    comment: str = ""
    """The clinician's own, for the note."""
    name_verdicts: Mapping[str, Identifier | None] = field(default_factory=dict)
    """By normalised phrase, what a user says it gives away. None means that it may be shared."""
    shared: SharedCopy | None = None
    """Set in a version that was made for sharing. Such a version can't be corrected."""
    shared_tags: tuple[Tags, ...] = ()
    """Its tags as they were. A repair's kind can't be told from words that have been replaced."""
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

    def with_tests(self, tests: Iterable[GivenTest]) -> "Version":
        """Return the version with these administrations, in place of those that it has."""
        ordered = tuple(sorted(tests, key=lambda given: self.speech.positions[given.first]))
        last_key = max([self.last_test_key, *(given.key for given in ordered)])
        return replace(self, tests=ordered, last_test_key=last_key)

    @property
    def patient(self) -> str | None:
        return next((name for name, role in self.roles.items() if role is Role.PATIENT), None)

    @property
    def tasks_proposed(self) -> bool:
        """Whether clinic looked for the tests itself, and a person has yet to state them all."""
        are_stated = self.tests and all(given.standing is Standing.STATED for given in self.tests)
        return self.standing(Topic.TASKS) is not Standing.STATED and not are_stated

    @cached_property
    def transcript(self) -> TaggedTranscript:
        """The words with the tags that are counted."""
        known = self._pos_layer.words
        bits = [
            known[word.id].surprisal if word.id in known else None for word in self.speech.words
        ]
        return TaggedTranscript.of(self.speech, self.shared_tags or self._counted.tags, bits)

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

    @property
    def finding_verdicts(self) -> list[Verdict]:
        """The `judged_findings` whose words are still there, by position."""
        if self.shared:
            return list(self.shared.finding_verdicts)
        at = self.speech.positions
        return [
            (sign, at[word], is_one) for sign, word, is_one in self.judged_findings if word in at
        ]

    @cached_property
    def checked(self) -> frozenset[int]:
        """The positions of the words whose tags the user set or accepted."""
        return self._positions_of(self.user.checked)

    @property
    def shown_stretch_names(self) -> Mapping[int, str]:
        """The `stretch_names`, unless they are only what release 0.2.0 proposed."""
        is_old_proposal = self.released and self.standing(Topic.TASKS) is not Standing.STATED
        return {} if is_old_proposal else self.stretch_names

    @cached_property
    def named_stretches(self) -> tuple[Task, ...]:
        """Each run of words that a user or the file gave one name, with any tests in it."""
        return self.runs_of(self.shown_stretch_names)

    @cached_property
    def task_names(self) -> Mapping[int, str]:
        """The task of each word that is in one: its test's name, or else its stretch's."""
        return {word: name for name, own in self.tasks for word in self.ids_at(own)}

    @cached_property
    def tasks(self) -> tuple[Task, ...]:
        """Each administration, and each named stretch around them, in order."""
        tests = [Task(given.task_name, given.positions(self.speech)) for given in self.tests]
        if not self.shown_stretch_names:
            return tuple(tests)
        in_tests = {word: "" for _, own in tests for word in self.ids_at(own)}
        others = self.runs_of({**self.shown_stretch_names, **in_tests})
        return tuple(sorted([*tests, *others], key=lambda task: task.positions.start))

    def runs_of(self, names_by_id: Mapping[int, str]) -> tuple[Task, ...]:
        """Group the words into runs of one name, leaving out those that have none."""
        if not names_by_id:
            return ()
        names = [names_by_id.get(word.id, "") for word in self.speech.words]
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
