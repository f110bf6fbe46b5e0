"""Labelled visits to train on. Where a label is not known exactly, a turn is allowed several."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from clinic.core.administrations import TestKind
from clinic.core.lexicon import is_word
from clinic.core.transcript import Role, Transcript
from clinic.languages import ENGLISH
from clinic.scoring.finding.chain import KINDS, OUTSIDE, Phase, states_of
from clinic.scoring.finding.turns import LONG_SILENCE_S, split_turns
from clinic.scoring.finding.vocabulary import load_wording
from tests.scoring.visits.loader import ROLES, ScoredVisit

FOLDER = Path(__file__).parent
DATA = FOLDER / "data"
WORDING = load_wording(FOLDER)
UNKNOWN = -1
NO_TEST = frozenset([OUTSIDE])
_AFTER_A_TEST = NO_TEST.union(states_of(KINDS, [Phase.ANSWERS]))
_MIN_TOLD_WORDS = 10  # Of a patient's turn that surely tells a story or describes a picture.
_MIN_STORY_WORDS = 30  # Of an examiner's turn that reads a story out.


@dataclass(frozen=True)
class Line:
    """Some words of one speaker, with their labels."""

    role: Role
    words: list[str]
    states: frozenset[int]
    """The states of the chain that it may be in."""
    is_cue: list[int] = field(default_factory=list)
    """For each word 1, 0 or `UNKNOWN`. Empty if none is known."""
    beginning: int | None = None
    """In a line that opens a test, the number of the instruction's first word."""
    is_delayed: int = UNKNOWN
    silence_before_s: float = 0.0

    @property
    def cue_labels(self) -> list[int]:
        return self.is_cue or [UNKNOWN] * len(self.words)


Passage = list[Line]


def split_words(text: str) -> list[str]:
    return [ENGLISH.normalise(word) for word in text.split() if is_word(word)]


def join_turns(lines: Iterable[Line]) -> Passage:
    """Join the lines that the model would read as one turn."""
    turns: Passage = []
    for line in (line for line in lines if line.words):
        waited = line.role is Role.CLINICIAN and line.silence_before_s >= LONG_SILENCE_S
        if not turns or turns[-1].role is not line.role or waited:
            turns.append(line)
            continue
        earlier = turns.pop()
        if line.beginning is not None:
            labelled = replace(line, beginning=len(earlier.words) + line.beginning)
            is_cue = [0 if line.is_cue else UNKNOWN] * len(earlier.words) + line.cue_labels
        else:
            opens = earlier.beginning is not None
            labelled = earlier if opens else replace(earlier, states=earlier.states | line.states)
            is_cue = earlier.cue_labels + line.cue_labels
        words, silence = earlier.words + line.words, earlier.silence_before_s
        turns.append(replace(labelled, words=words, is_cue=is_cue, silence_before_s=silence))
    return turns


def label_conversation(turns: Iterable[tuple[Role, str]]) -> Passage:
    return [Line(role, split_words(text), NO_TEST) for role, text in turns]


def label_test(lines: Passage, kinds: Sequence[TestKind], *, may_be_several: bool) -> Passage:
    """Label a test of one of `kinds`, of which only the first and last lines are known.

    The instruction may end anywhere before the patient's longest line.
    """
    opening = next((n for n, line in enumerate(lines) if line.role is Role.CLINICIAN), None)
    if opening is None:
        return [replace(line, states=_AFTER_A_TEST) for line in lines]
    replies = [len(line.words) * (line.role is Role.PATIENT) for line in lines]
    longest = max(range(opening, len(lines)), key=lambda n: (replies[n], n))
    is_told = kinds[0] in (TestKind.STORY, TestKind.PICTURE)
    labelled = [replace(line, states=_AFTER_A_TEST) for line in lines[:opening]]
    first = frozenset(states_of(kinds, [Phase.OPENING]))
    labelled.append(replace(lines[opening], states=first, beginning=0))
    for number, line in enumerate(lines[opening + 1 :], opening + 1):
        phases = [Phase.ANSWERS]
        if number != longest and not (is_told and replies[number] >= _MIN_TOLD_WORDS):
            phases += [Phase.INSTRUCTION, Phase.OPENING] if may_be_several else [Phase.INSTRUCTION]
        labelled.append(replace(line, states=frozenset(states_of(kinds, phases))))
    return labelled


def allow_closing(passage: Passage) -> Passage:
    """Let the examiner's first line after a test, such as "Thank you", belong to that test."""
    if passage and passage[0].role is Role.CLINICIAN and passage[0].states == NO_TEST:
        return [replace(passage[0], states=_AFTER_A_TEST), *passage[1:]]
    return passage


def read_written_visits() -> Iterator[list[Passage]]:
    """Yield the passages of each visit in data/visits.

    A line "=== 01" begins a visit. A line such as "# other word_list" begins a passage, and names
    the kinds that its tests may have.
    """
    for path in sorted((DATA / "visits").glob("*.txt")):
        for visit in path.read_text("utf-8").split("===")[1:]:
            passages, had_story = [], False
            for passage in visit.split("\n# ")[1:]:
                header, *rows = passage.strip().splitlines()
                turns = (row.partition(": ") for row in rows)
                lines = label_conversation((ROLES[who], text) for who, _, text in turns)
                if header != "conversation":
                    kinds = [TestKind(name) for name in header.split()]
                    lines = label_test(lines, kinds, may_be_several=header != "category")
                if header == "story":
                    lines, had_story = _label_delay(lines, had_story=had_story), True
                passages.append(allow_closing(lines))
            yield passages


def _label_delay(story: Passage, *, had_story: bool) -> Passage:
    said = sum(len(line.words) for line in story[:3] if line.role is Role.CLINICIAN)
    is_delayed = 0 if said >= _MIN_STORY_WORDS else 1 if had_story else UNKNOWN
    return [replace(story[0], is_delayed=is_delayed), *story[1:]] if story else story


def label_scored_visit(visit: ScoredVisit) -> list[Passage]:
    """Return the passages of a visit that comes with its examiner's scores."""
    breaks = {visit.lines.index(number) for number in set(visit.lines)}
    turns = split_turns(Transcript(visit.words), ROLES, breaks)

    def lines_between(first: int, stop: int) -> Passage:
        return [
            Line(turn.role, turn.words, NO_TEST, silence_before_s=turn.silence_before_s)
            for turn in turns
            if first <= visit.lines[turn.positions[0]] < stop
        ]

    passages, done = [], 0
    for given in visit.tests:
        passages.append(allow_closing(lines_between(done, given.first_line)))
        lines = lines_between(max(done, given.first_line), given.last_line + 1)
        lines = label_test(lines, [given.kind], may_be_several=False)
        if lines and given.kind in (TestKind.WORD_LIST, TestKind.STORY):
            lines[0] = replace(lines[0], is_delayed=int(given.cue == "delayed"))
        passages.append(lines)
        done = given.last_line + 1
    passages.append(allow_closing(lines_between(done, visit.lines[-1] + 1)))
    return [passage for passage in passages if passage]
