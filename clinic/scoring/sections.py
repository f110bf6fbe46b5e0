"""A version divided by its tasks, with each part's measures."""

import weakref
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from clinic.core.scores import FLUENCY_KINDS
from clinic.core.tasks import TaskKind
from clinic.core.version import Version
from clinic.dialogue.sentences import Dialogue
from clinic.measures.catalogue import Values, measure
from clinic.measures.conversation import Conversation
from clinic.measures.sample import Sample


@dataclass(frozen=True)
class Section:
    """One administration, or all the other stretches that have one name, or the conversation."""

    name: str
    kind: TaskKind
    positions: Sequence[int]
    key: int | None
    """That of its administration, if it is one."""
    whole: Conversation
    kept: Mapping[str, Values] | None = None
    """In a shared copy, the measures that each speaker's real words gave."""

    @cached_property
    def conversation(self) -> Conversation:
        return self.whole.part(self.positions)

    @property
    def speakers(self) -> list[str]:
        """The speakers who have any counted words in it."""
        return list(self.conversation.streams)

    def measures(self, speaker: str) -> Values:
        if self.kept is not None:
            return dict(self.kept[speaker])
        return measure(Sample(self.conversation, speaker))


@dataclass(frozen=True)
class Sections:
    """A visit as a whole, and by task in order of first appearance."""

    whole: Conversation
    parts: Sequence[Section]

    @classmethod
    def of(cls, version: Version) -> "Sections":
        """Divide a version, or return the last result if that was of this very version.

        A correction, and then each part of its page, needs the same silences and findings.
        """
        if sections := _latest.get(id(version)):
            return sections
        _latest.clear()
        sections = _latest[id(version)] = cls._divide(version)
        # A deleted visit's words must not stay in memory, and a later version may get this id.
        weakref.finalize(version, _latest.pop, id(version), None)
        return sections

    @classmethod
    def _divide(cls, version: Version) -> "Sections":
        tests = [(given, given.positions(version.speech)) for given in version.tests]
        listing = {i for given, own in tests if given.test.kind in FLUENCY_KINDS for i in own}
        whole = Conversation(
            Dialogue(version.transcript, version.roles),
            version.left_out,
            listing,
            verdicts=version.finding_verdicts,
        )
        parts = [
            Section(given.task_name, given.task_kind, list(own), given.key, whole)
            for given, own in tests
        ]
        in_tests, conversation = {own for _, own in tests}, TaskKind.CONVERSATION.value
        by_name: dict[str, list[int]] = defaultdict(list)
        stop = 0
        for name, own in version.tasks:
            by_name[conversation] += range(stop, own.start)
            if own not in in_tests:
                by_name[name] += own
            stop = max(stop, own.stop)
        by_name[conversation] += range(stop, len(version.speech.words))
        parts += [
            Section(name, TaskKind.CONVERSATION, own, None, whole)
            for name, own in by_name.items()
            if own
        ]
        parts.sort(key=lambda part: part.positions[0])
        if version.shared:
            kept = zip(parts, version.shared.task_measures, strict=True)
            parts = [replace(part, kept=own) for part, own in kept]
        return cls(whole, parts)

    @cached_property
    def connected_speech(self) -> Conversation:
        """The visit without its word lists, counting and repeated sentences."""
        parts = (part for part in self.parts if part.kind.is_connected_speech)
        return self.whole.part([position for part in parts for position in part.positions])


_latest: dict[int, Sections] = {}  # By the id of its version, which can't be hashed.
