"""The counted part of a conversation: its turns, silences and signs of word-finding trouble."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby

from clinic.core.transcript import Role, TaggedTranscript
from clinic.dialogue.sentences import Dialogue
from clinic.measures.needs import Need, lacking_in
from clinic.measures.silences import Silence, SilenceKind, SilenceRules
from clinic.measures.turns import Timeline, build_timeline
from clinic.measures.word_finding import Finding, Sign, find_signs


@dataclass(frozen=True)
class Conversation:
    """A dialogue without the words that are `left_out` of every measure."""

    dialogue: Dialogue
    left_out: Collection[int] = ()
    listing: Collection[int] = ()
    """The positions within fluency tasks, where the floor stays with whoever is listing."""
    whole: "Conversation | None" = field(default=None, repr=False)
    """The conversation from which this one was cut by `part`, if it was."""

    @classmethod
    def of(
        cls, transcript: TaggedTranscript, roles: Mapping[str, Role], left_out: Collection[int] = ()
    ) -> "Conversation":
        return cls(Dialogue(transcript, roles), left_out)

    def part(self, positions: Collection[int]) -> "Conversation":
        """Cut the conversation down to these words, with the silences that follow them."""
        if len(positions) == len(self.transcript.words):
            return self
        outside = set(range(len(self.transcript.words))).difference(positions)
        return Conversation(self.dialogue, outside.union(self.left_out), self.listing, self)

    @property
    def transcript(self) -> TaggedTranscript:
        return self.dialogue.transcript

    @cached_property
    def streams(self) -> dict[str, list[int]]:
        """The positions of the counted words of each speaker who has any."""
        streams = self.transcript.streams
        if not self.left_out:
            return streams
        counted = {
            name: [i for i in own if i not in self.left_out] for name, own in streams.items()
        }
        return {name: own for name, own in counted.items() if own}

    @cached_property
    def counted(self) -> set[int]:
        return set(chain.from_iterable(self.streams.values()))

    @cached_property
    def timelines(self) -> list[Timeline]:
        """A timeline for each stretch between the words that are left out."""
        # A note that is left out, such as "[Spanish]", ends a stretch as a word does.
        spoken = sorted(self.counted.union(self.left_out))
        blocks = (list(run) for out, run in groupby(spoken, self.left_out.__contains__) if not out)
        return [build_timeline(self.transcript, block) for block in blocks]

    @cached_property
    def findings(self) -> list[Finding]:
        found = self.whole.findings if self.whole else find_signs(self.dialogue)
        return [finding for finding in found if finding.positions[0] not in self.left_out]

    def count(self, sign: Sign, speaker: str) -> int:
        return self._signs[sign, speaker]

    @cached_property
    def _signs(self) -> Counter[tuple[Sign, str]]:
        return Counter((finding.sign, finding.speaker) for finding in self.findings)

    @cached_property
    def silences(self) -> list[Silence]:
        if self.whole:
            return [each for each in self.whole.silences if each.last_word in self.counted]
        searches = {each.quote[-1] for each in self.findings if each.sign is Sign.WORD_SEARCH}
        rules = SilenceRules(self.dialogue, searches, self.listing)
        return [silence for each in self.timelines for silence in rules.between(each.sounds)]

    @cached_property
    def lacks(self) -> frozenset[Need]:
        """What some measures need, and the transcript or its language doesn't have."""
        return self.whole.lacks if self.whole else lacking_in(self.transcript)

    @cached_property
    def minutes(self) -> float:
        return sum(each.seconds for each in self.timelines) / 60

    def lengths(self, *kinds: SilenceKind, speaker: str | None = None) -> list[float]:
        """List the seconds of each silence of these kinds: one speaker's, or everyone's."""
        return [length for kind in kinds for length in self._lengths.get((kind, speaker), ())]

    @cached_property
    def _lengths(self) -> dict[tuple[SilenceKind, str | None], list[float]]:
        """The silences' lengths by kind and speaker. The speaker None has everyone's."""
        lengths: dict[tuple[SilenceKind, str | None], list[float]] = defaultdict(list)
        for silence in self.silences:
            kind, span = silence.kind, silence.span
            lengths[kind, span.speaker].append(length := span.duration)
            lengths[kind, None].append(length)
        return lengths

    def speaking_seconds(self, speaker: str | None = None) -> float:
        seconds = self._speaking_seconds
        return sum(seconds.values()) if speaker is None else seconds.get(speaker, 0)

    @cached_property
    def _speaking_seconds(self) -> dict[str, float]:
        seconds: dict[str, float] = defaultdict(float)
        for each in self.timelines:
            for span in each.stretches:
                seconds[span.speaker] += span.end - span.start
        return seconds
