"""Where two codings differ, as decisions that a person can take one at a time.

A repair that only B has is several differing codes for kappa, but one dispute.
"""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, TypeVar

from clinic.agreement.pairing import AlignedPositions, Pairing
from clinic.agreement.scores import is_same_test, pair_answers, pair_tests
from clinic.core.administrations import Test
from clinic.core.analysis import Analysis
from clinic.core.plurals import counted
from clinic.core.scores import ScoredTest, test_label
from clinic.core.tasks import task_label
from clinic.core.transcript import Repair, Role, TaggedTranscript

Item = TypeVar("Item")


class About(StrEnum):
    """What a dispute is about, in the order in which they are best settled."""

    WORDS = "words"
    SPEAKER = "speaker"
    ROLE = "role"
    EDIT_TERM = "edit_term"
    REPAIR = "repair"
    UTTERANCE_END = "utterance_end"
    LEFT_OUT = "left_out"
    TASK = "task"
    ANSWER = "answer"
    SCORE = "score"


class CodedTask(NamedTuple):
    """A task with its words, and its test if the coding says which that is."""

    name: str
    positions: range
    test: Test | None = None

    @property
    def label(self) -> str:
        return test_label(self.test) if self.test else task_label(self.name)


@dataclass(frozen=True)
class Coding:
    """What one coder says of a visit."""

    transcript: TaggedTranscript
    roles: Mapping[str, Role]
    left_out: frozenset[int]
    tasks: Sequence[CodedTask]
    scores: Sequence[ScoredTest] = ()
    is_export: bool = False
    """It was exported from A, so names, punctuation and letter case differ only where edited."""

    @classmethod
    def of(cls, analysis: Analysis) -> "Coding":
        tests = {score.positions: score.test for score in analysis.scores}
        tasks = [CodedTask(name, own, tests.get(own)) for name, own in analysis.tasks]
        return cls(analysis.transcript, analysis.roles, analysis.left_out, tasks, analysis.scores)


@dataclass(frozen=True)
class Dispute:
    """One difference. All its positions are A's."""

    about: About
    positions: tuple[int, ...]
    a: str
    b: str
    """Like `a`, what that coding has there, in words for a reader."""
    wanted: str = ""
    """B's text, speaker, role, mark or score; or for a yes-or-no code, "1" or ""."""
    subject: str = ""
    """The answer, unit or test that it concerns."""
    test_key: int = 0
    surplus: tuple[Repair, ...] = ()
    """The repairs of A that B lacks."""
    repairs: tuple[Repair, ...] = ()
    tasks: tuple[CodedTask, ...] = ()
    """Like `repairs`, what B has in place of A's."""

    def key(self, analysis: Analysis) -> str:
        """Name it by a checksum that lasts through other edits of A, and quotes no speech."""
        facts = self.about, analysis.version.ids_at(self.positions), self.a, self.b, self.subject
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Disputes:
    """Finds the disputes between an analysis, A, and another coding of it, B."""

    analysis: Analysis
    b: Coding

    @cached_property
    def pairing(self) -> Pairing:
        both = self.analysis.transcript, self.b.transcript
        ours, theirs = ([i in t.reparandum_words for i in range(len(t.words))] for t in both)
        return Pairing.of(*both, (ours, theirs))

    def find(self, *kinds: About) -> list[Dispute]:
        """List the disputes of these kinds, or else of all, in the order of `About`."""
        finders = {
            About.WORDS: self._words,
            About.SPEAKER: self._speakers,
            About.ROLE: self._roles,
            About.EDIT_TERM: self._edit_terms,
            About.REPAIR: self._repairs,
            About.UTTERANCE_END: self._utterance_ends,
            About.LEFT_OUT: self._left_out,
            About.TASK: self._tasks,
            About.ANSWER: self._answers,
            About.SCORE: self._scores,
        }
        return [dispute for kind in kinds or About for dispute in finders[kind]()]

    def _text(self, positions: Iterable[int]) -> str:
        return " ".join(self.analysis.transcript.words[i].text for i in positions)

    def _is_same_word(self, pair: AlignedPositions) -> bool:
        i, j = pair
        if i is None or j is None:
            return False
        text = self.b.transcript.words[j].text
        # A spreadsheet writes these two in capitals by itself.
        if self.b.is_export and text not in ("TRUE", "FALSE"):
            return text == self._text([i])
        return len(set(self.pairing.spellings(pair))) == 1

    def _words(self) -> Iterator[Dispute]:
        words, pairs = self.analysis.transcript.words, self.pairing.words
        runs: list[list[int]] = []  # Indexes of pairs, with A's words in one stretch of one turn.
        last = None
        for n, (i, _) in enumerate(pairs):
            if self._is_same_word(pairs[n]):
                continue
            goes_on = bool(runs) and runs[-1][-1] == n - 1
            if goes_on and i is not None and last is not None:
                goes_on = i == last + 1 and words[i].speaker == words[last].speaker
            if not goes_on:
                runs.append([])
                last = None
            runs[-1].append(n)
            last = last if i is None else i
        for run in runs:
            ours = tuple(i for n in run if (i := pairs[n][0]) is not None)
            theirs = [self.b.transcript.words[j] for n in run if (j := pairs[n][1]) is not None]
            text = " ".join(word.text for word in theirs)
            if ours:
                yield Dispute(About.WORDS, ours, self._text(ours), text, text)
                continue
            # Added words join a neighbour, of their own speaker if there is one.
            beside = [pairs[n] for n in (run[0] - 1, run[-1] + 1) if 0 <= n < len(pairs)]
            own = [
                p for p in beside if self.b.transcript.words[p[1] or 0].speaker == theirs[0].speaker
            ]
            anchor = (own or beside)[0]
            position, is_after = anchor[0] or 0, run[0] > 0 and anchor == pairs[run[0] - 1]
            old = self._text([position])
            text = f"{old} {text}" if is_after else f"{text} {old}"
            yield Dispute(About.WORDS, (position,), old, text, text)

    @cached_property
    def _names_in_a(self) -> dict[str, str]:
        """A's name for each speaker of B. One whom A lacks gets a name that is free."""
        names = {name: name for name in self.b.transcript.streams}
        if self.b.is_export:
            return names
        names = {name: f"{name} (B)" if name in self.analysis.roles else name for name in names}
        return names | {theirs: ours for ours, theirs in self.pairing.speakers.items()}

    def _runs(
        self, about: About, ours: Callable[[int], str], theirs: Callable[[int], str]
    ) -> Iterator[Dispute]:
        """Yield a dispute for each run of one speaker's words whose codes differ alike."""
        words = self.analysis.transcript.words
        differing = [(i, j) for i, j in sorted(self.pairing.in_b.items()) if ours(i) != theirs(j)]

        def run_of(numbered: tuple[int, tuple[int, int]]) -> Hashable:
            n, (i, j) = numbered
            return i - n, words[i].speaker, ours(i), theirs(j)

        for _, group in groupby(enumerate(differing), run_of):
            run = [pair for _, pair in group]
            a, b = ours(run[0][0]), theirs(run[0][1])
            labels = _LABELS.get(about, {})
            yield Dispute(about, tuple(i for i, _ in run), labels.get(a, a), labels.get(b, b), b)

    def _speakers(self) -> Iterator[Dispute]:
        ours, theirs = self.analysis.transcript.words, self.b.transcript.words
        names = self._names_in_a
        return self._runs(
            About.SPEAKER, lambda i: ours[i].speaker, lambda j: names[theirs[j].speaker]
        )

    def _roles(self) -> Iterator[Dispute]:
        # The patient comes first, since setting that role often settles the others.
        for speaker, role in sorted(self.b.roles.items(), key=lambda each: each[1] != Role.PATIENT):
            name = self._names_in_a.get(speaker, "")
            if (ours := self.analysis.roles.get(name)) not in (None, role):
                first = self.analysis.transcript.streams[name][0]
                yield Dispute(About.ROLE, (first,), str(ours), str(role), str(role), subject=name)

    def _flags(
        self, about: About, flag: Callable[[TaggedTranscript, int], bool]
    ) -> Iterator[Dispute]:
        ours, theirs = self.analysis.transcript, self.b.transcript
        return self._runs(about, lambda i: "1" * flag(ours, i), lambda j: "1" * flag(theirs, j))

    def _edit_terms(self) -> Iterator[Dispute]:
        return self._flags(About.EDIT_TERM, lambda each, i: each.tags[i].edit_term)

    def _utterance_ends(self) -> Iterator[Dispute]:
        # A speaker's last word always ends one, so a difference there is one of words.
        last_words = {stream[-1] for stream in self.analysis.transcript.streams.values()}
        found = self._flags(About.UTTERANCE_END, lambda each, i: each.tags[i].ends_utterance)
        return (dispute for dispute in found if last_words.isdisjoint(dispute.positions))

    def _left_out(self) -> Iterator[Dispute]:
        ours, theirs = self.analysis.left_out, self.b.left_out
        return self._runs(
            About.LEFT_OUT, lambda i: "1" * (i in ours), lambda j: "1" * (j in theirs)
        )

    def _repairs(self) -> Iterator[Dispute]:
        to_a, words, theirs = self.pairing.to_a, self.analysis.transcript.words, []
        for each in self.b.transcript.repairs:
            onset, reparandum, repair = map(to_a, ([each.onset], each.reparandum, each.repair))
            if onset and reparandum:  # Otherwise the words have to be settled first.
                theirs.append(Repair(each.kind, onset[0], reparandum, (), repair))
        ours = self.analysis.transcript.repairs
        shared = set(map(repair_edges, ours)) & set(map(repair_edges, theirs))
        sided = [(is_b, r) for is_b, own in enumerate((ours, theirs)) for r in own]
        differing = [(is_b, r) for is_b, r in sided if repair_edges(r) not in shared]

        def extent(item: tuple[int, Repair]) -> range:
            return range(item[1].reparandum[0], item[1].last + 1)

        for speaker in self.analysis.roles:
            own = [item for item in differing if words[item[1].onset].speaker == speaker]
            for span, group in _overlapping(own, extent):
                a, b = (tuple(r for is_b, r in group if is_b == side) for side in (0, 1))
                in_a, in_b = map(self._describe_repairs, (a, b))
                yield Dispute(About.REPAIR, tuple(span), in_a, in_b, surplus=a, repairs=b)

    def _describe_repairs(self, repairs: Sequence[Repair]) -> str:
        described = (
            f"{_REPAIR_LABELS[each.kind]}: {self._text(each.reparandum)}"
            + (f" → {self._text(each.repair)}" if each.repair else "")
            for each in repairs
        )
        return "; ".join(described) or "no repair"

    def _tasks(self) -> Iterator[Dispute]:
        ours, theirs = Coding.of(self.analysis).tasks, []
        for task in self.b.tasks:
            if found := self.pairing.to_a(task.positions):
                theirs.append(task._replace(positions=range(min(found), max(found) + 1)))

        def by_word(tasks: Iterable[CodedTask]) -> dict[int, str]:
            # An export names a word's task, but not which test that is.
            return {
                i: (task.name if self.b.is_export else task.label).casefold()
                for task in tasks
                for i in task.positions
                if i in self.pairing.in_b
            }

        sided = [(is_b, task) for is_b, own in enumerate((ours, theirs)) for task in own]
        for span, group in _overlapping(sided, lambda item: item[1].positions):
            a, b = (tuple(task for is_b, task in group if is_b == side) for side in (0, 1))
            if by_word(a) != by_word(b):
                yield Dispute(About.TASK, tuple(span), _describe(a), _describe(b), tasks=b)

    def _same_tests(self) -> Iterator[tuple[ScoredTest, ScoredTest]]:
        for a, b in pair_tests(self.pairing, self.analysis.scores, self.b.scores):
            if a and b and is_same_test(a, b):
                yield a, b

    def _answers(self) -> Iterator[Dispute]:
        for a, b in self._same_tests():
            for text, position, ours, theirs in pair_answers(self.pairing, a, b):
                if ours is not theirs:
                    labels = ours.replace("_", " "), theirs.replace("_", " ")
                    yield Dispute(About.ANSWER, (position,), *labels, theirs, text, a.key)

    def _scores(self) -> Iterator[Dispute]:
        """Yield the differences in a score that no difference in its answers accounts for."""
        for a, b in self._same_tests():
            marks_differ = any(each.a is not each.b for each in pair_answers(self.pairing, a, b))
            if b.correct in (None, a.correct) or (marks_differ and not (a.is_typed or b.is_typed)):
                continue
            ours, theirs = "no score" if a.correct is None else str(a.correct), str(b.correct)
            yield Dispute(About.SCORE, (a.first,), ours, theirs, theirs, a.label, a.key)


_LABELS = {
    About.EDIT_TERM: {"1": "a filler or aside", "": "no filler or aside"},
    About.UTTERANCE_END: {"1": "the utterance ends here", "": "the utterance goes on"},
    About.LEFT_OUT: {"1": "left out", "": "counted"},
}
_REPAIR_LABELS = {"repeat": "repetition", "substitution": "revision", "delete": "false start"}


def repair_edges(repair: Repair) -> tuple[int, int, int | None]:
    """Return the first and last words taken back, and the repair's last unless it is a delete."""
    return repair.reparandum[0], repair.reparandum[-1], repair.repair[-1] if repair.repair else None


def _describe(tasks: Sequence[CodedTask]) -> str:
    return (
        "; ".join(f"{task.label}, {counted(len(task.positions), 'word')}" for task in tasks)
        or "no task"
    )


def _overlapping(
    items: Iterable[Item], extent: Callable[[Item], range]
) -> list[tuple[range, list[Item]]]:
    """Group the items whose extents overlap, and return each group with its whole extent."""
    groups: list[tuple[range, list[Item]]] = []
    for item in sorted(items, key=lambda item: extent(item).start):
        own = extent(item)
        if groups and own.start < groups[-1][0].stop:
            span, members = groups.pop()
            groups.append((range(span.start, max(span.stop, own.stop)), [*members, item]))
        else:
            groups.append((own, [item]))
    return groups
