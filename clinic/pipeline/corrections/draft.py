"""A new analysis that is being given the corrections of an earlier one."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from clinic.core.analysis import Analysis
from clinic.core.edits import Edit, Stretch, replayed
from clinic.core.facts import Fact, Standing
from clinic.core.statements import Topic
from clinic.core.transcript import Transcript
from clinic.core.version import Version
from clinic.pipeline.corrections.counterparts import match_words
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.losses import Loss
from clinic.pipeline.corrections.replay import reassessed, with_edits

_FOUND_SHARE = 0.5  # Of a task or a left-out stretch, this much must be found word for word.


class DraftAnalysis:
    """Collects edits and losses. Most edits are measured only once, in `finish`."""

    def __init__(self, analysis: Analysis, old_speech: Transcript) -> None:
        self._analysis = analysis
        self._edits: list[Edit] = []
        self._reopened: list[Fact] = []
        self.version = analysis.version
        self.ids = match_words(old_speech, self.version.speech)
        """The id here of each word of the earlier analysis that has a counterpart."""
        self.losses: Counter[Loss] = Counter()

    def positions(self, old_ids: Iterable[int]) -> list[int]:
        """Return the present positions of these earlier words, skipping any that are gone."""
        here = self.version.speech.positions
        ids = (self.ids[word] for word in old_ids if word in self.ids)
        return [here[word] for word in ids if word in here]

    def find_edges(self, old: Version, positions: range) -> tuple[int | None, int | None]:
        """Find an old stretch's start and stop by its outermost words, or by their neighbours."""
        last = len(old.speech.words) - 1

        def find(position: int, offset: int) -> int | None:
            found = self.positions(old.ids_at([position]))
            return found[0] + offset if found else None

        start, stop = find(positions[0], 0), find(positions[-1], 1)
        if start is None:
            start = find(positions[0] - 1, 1) if positions[0] > 0 else 0
        if stop is None:
            end = len(self.version.speech.words)
            stop = find(positions[-1] + 1, 0) if positions[-1] < last else end
        return start, stop

    def find_stretch(self, old: Version, positions: range) -> range:
        """Find a stretch of which some words may differ. The range is empty if too many do."""
        found = self.positions(old.ids_at(positions))
        if len(found) < _FOUND_SHARE * len(positions):
            return range(0)
        start, stop = self.find_edges(old, positions)
        return range(found[0] if start is None else start, found[-1] + 1 if stop is None else stop)

    def stretch(self, first: int, last: int) -> Stretch:
        """Name the words from one position to another."""
        return Stretch(*self.version.ids_at([first, last]))

    def add(self, edit: Edit) -> None:
        self._edits.append(edit)
        self.version = replayed(self.version, [edit])

    def make(self, change: Callable[[Editor], Analysis]) -> None:
        """Add an edit that needs the editor's checks or the tagger. May raise `InputError`."""
        self.add(change(Editor(replace(self._analysis, version=self.version))).edits[-1])

    def ask_again(self, topic: Topic) -> None:
        """Make an open question of something that the user had stated."""
        self._reopened.append(Fact(topic, Standing.OPEN))
        self.version = self.version.with_fact(self._reopened[-1])

    def finish(self) -> Analysis:
        """Return the new analysis, measured with all the edits."""
        if not self._reopened:
            return with_edits(self._analysis, self._edits)
        # A question is no edit, so it goes into the version that the edits start from.
        unedited = self._analysis.unedited or self._analysis
        first = unedited.version
        for fact in self._reopened:
            first = first.with_fact(fact)
        unedited = reassessed(replace(unedited, version=first))
        return with_edits(unedited, [*self._analysis.edits, *self._edits])
