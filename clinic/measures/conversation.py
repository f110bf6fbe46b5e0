"""The counted part of a conversation: its turns, silences and signs of word-finding trouble."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from clinic.core.signs import Sign
from clinic.core.transcript import Role, TaggedTranscript
from clinic.core.version import Verdict
from clinic.dialogue.columns import Flags, run_edges
from clinic.dialogue.sentences import Dialogue
from clinic.measures.clarification import find_requests
from clinic.measures.findings import Finding, apply_verdicts
from clinic.measures.needs import Need, lacking_in
from clinic.measures.silences import Silence, SilenceKind, SilenceRules
from clinic.measures.turns import Timeline, build_timeline
from clinic.measures.word_finding import find_signs


@dataclass(frozen=True)
class Conversation:
    """A dialogue without the words that are `left_out` of every measure."""

    dialogue: Dialogue
    left_out: Collection[int] = ()
    listing: Collection[int] = ()
    """The positions within fluency tasks, where the floor stays with whoever is listing."""
    whole: "Conversation | None" = field(default=None, repr=False)
    """The conversation from which this one was cut by `part`, if it was."""
    verdicts: Sequence[Verdict] = field(default=(), kw_only=True)
    """What a user said of findings. These name words by position."""

    @classmethod
    def of(
        cls, transcript: TaggedTranscript, roles: Mapping[str, Role], left_out: Collection[int] = ()
    ) -> "Conversation":
        return cls(Dialogue(transcript, roles), left_out)

    def part(self, positions: Collection[int]) -> "Conversation":
        """Cut the conversation down to these words, with the silences that follow them."""
        if len(positions) == len(self.transcript.words):
            return self
        outside = np.flatnonzero(~self.dialogue.columns.flag_at(positions) | self._is_left_out)
        return Conversation(self.dialogue, set(outside.tolist()), self.listing, self)

    @property
    def transcript(self) -> TaggedTranscript:
        return self.dialogue.transcript

    @cached_property
    def _is_left_out(self) -> Flags:
        return self.dialogue.columns.flag_at(self.left_out)

    @cached_property
    def is_counted(self) -> Flags:
        """True at the position of each word that is not left out."""
        return self.dialogue.columns.is_word & ~self._is_left_out

    @cached_property
    def streams(self) -> dict[str, list[int]]:
        """The positions of the counted words of each speaker who has any."""
        streams, is_said_by = self.transcript.streams, self.dialogue.columns.is_said_by
        if not self.left_out:
            return streams
        counted = {name: np.flatnonzero(self.is_counted & is_said_by(name)) for name in streams}
        return {name: own.tolist() for name, own in counted.items() if len(own)}

    @cached_property
    def counted(self) -> set[int]:
        return set(np.flatnonzero(self.is_counted).tolist())

    @cached_property
    def timelines(self) -> list[Timeline]:
        """A timeline for each stretch between the words that are left out."""
        # A note that is left out, such as "[Spanish]", ends a stretch as a word does.
        counted = np.flatnonzero(self.is_counted)
        edges = run_edges(self._is_left_out.cumsum()[counted])
        columns = self.dialogue.columns
        return [build_timeline(columns, counted[first:stop]) for first, stop in pairwise(edges)]

    @cached_property
    def findings(self) -> list[Finding]:
        if self.whole:
            found = self.whole.findings
        else:
            proposed = [*find_signs(self.dialogue), *find_requests(self.dialogue)]
            found = apply_verdicts(proposed, self.verdicts, self.dialogue)
        return [finding for finding in found if finding.positions[0] not in self.left_out]

    def count(self, sign: Sign, speaker: str) -> int:
        return self._signs[sign, speaker]

    @cached_property
    def _signs(self) -> Counter[tuple[Sign, str]]:
        return Counter((finding.sign, finding.speaker) for finding in self.findings)

    @property
    def silences(self) -> list[Silence]:
        """Every silence; or none without word times, since those within a turn are then unknown."""
        return self._known_silences if self.transcript.has_word_times else []

    @cached_property
    def _known_silences(self) -> list[Silence]:
        if self.whole:
            return [each for each in self.whole._known_silences if each.last_word in self.counted]
        searches = {each.quote[-1] for each in self.findings if each.sign == Sign.WORD_SEARCH}
        rules = SilenceRules(self.dialogue, searches, self.listing)
        return [silence for each in self.timelines for silence in rules.between(each.sounds)]

    @cached_property
    def lacks(self) -> frozenset[Need]:
        """What some measures need, and the transcript or its language doesn't have."""
        return self.whole.lacks if self.whole else lacking_in(self.dialogue.columns)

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
        for silence in self._known_silences:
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
