"""Compare two analyses of one recording: word by word, and by their measures and scores."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from clinic.agreement.pairing import Pairing
from clinic.agreement.scores import is_same_test, pair_answers, pair_tests
from clinic.agreement.statistics import Concordance, Kappa, cohens_kappa, concordance
from clinic.core.analysis import Analysis
from clinic.core.scores import ScoredTest
from clinic.measures.catalogue import MEASURES

CODES = ("edit_term", "reparandum", "repair_onset", "repair_kind", "utterance_end", "role", "task")
ANSWER_MARK = "answer_mark"
"""The one code that answers get, and not words."""
_CONTEXT_WORDS = 4  # On each side of a disagreement.


class Disagreement(NamedTuple):
    recording: str
    start: float | None
    speaker: str
    word: str
    about: str
    """One of the `CODES` or `ANSWER_MARK`; or "word", "test" or "score" where those differ."""
    a: str
    b: str
    context: str


class ScoreAgreement(NamedTuple):
    """Agreement on the scores of one test."""

    same_score: int
    """How many times both gave exactly the same score."""
    concordance: Concordance


@dataclass(frozen=True)
class Comparison:
    """How far two codings of some recordings agree."""

    recordings: list[str]
    kappas: dict[str, Kappa]
    measures: dict[tuple[str, str], Concordance]
    """Keyed by the speakers' role in coding A (or "all") and the measure's name."""
    disagreements: list[Disagreement]
    left_out: list[str]
    scores: dict[tuple[str, str], ScoreAgreement]
    """Keyed by the test's kind and cue."""

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.recordings)}: {len(self.disagreements)} disagreements>"


@dataclass
class _Tally:
    """What has been found in the recordings so far."""

    codes: dict[str, Counter[tuple[Hashable, Hashable]]] = field(
        default_factory=lambda: defaultdict(Counter, {code: Counter() for code in CODES})
    )
    measures: dict[tuple[str, str], list[tuple[float, float]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    scores: dict[tuple[str, str], list[tuple[float, float]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    disagreements: list[Disagreement] = field(default_factory=list)

    def add_words(self, a: Analysis, b: Analysis, pairing: Pairing) -> None:
        ours, theirs = _word_codes(a), _word_codes(b)
        for i, j in pairing.words:
            text_a, text_b = pairing.spellings((i, j))
            differing = [("word", text_a, text_b)] if text_a != text_b else []
            if i is not None and j is not None:
                for code, in_a, in_b in zip(CODES, ours[i], theirs[j], strict=True):
                    self.codes[code][in_a, in_b] += 1
                    if in_a != in_b:
                        differing.append((code, in_a, in_b))
            side, position = (b, j or 0) if i is None else (a, i)
            self.disagreements += [
                _describe_disagreement(a.recording, side, position, *each) for each in differing
            ]

    def add_tests(self, a: Analysis, b: Analysis, pairing: Pairing) -> None:
        def differ(side: Analysis, position: int, about: str, in_a: str, in_b: str) -> None:
            found = _describe_disagreement(a.recording, side, position, about, in_a, in_b)
            self.disagreements.append(found)

        for ours, theirs in pair_tests(pairing, a.scores, b.scores):
            if not (ours and theirs and is_same_test(ours, theirs)):
                labels = (each.label if each else "" for each in (ours, theirs))
                side, test = (a, ours) if ours else (b, theirs)
                assert test is not None
                differ(side, test.first, "test", *labels)
                continue
            if ours.correct != theirs.correct:
                differ(a, ours.first, "score", _score_text(ours), _score_text(theirs))
            if ours.correct is not None and theirs.correct is not None:
                key = ours.test.kind.value, ours.test.cue
                self.scores[key].append((ours.correct, theirs.correct))
            for _, position, in_a, in_b in pair_answers(pairing, ours, theirs):
                self.codes[ANSWER_MARK][in_a.value, in_b.value] += 1
                if in_a is not in_b:
                    differ(a, position, ANSWER_MARK, in_a.value, in_b.value)


def compare(
    codings: Iterable[tuple[Analysis, Analysis]], left_out: Sequence[str] = ()
) -> Comparison:
    """Measure the agreement over pairs of analyses, each of one recording by coders A and B."""
    tally, recordings, problems = _Tally(), [], list(left_out)
    for a, b in codings:
        pairing = Pairing.of(a.transcript, b.transcript)
        if not pairing.is_one_recording:
            problems.append(f"{a.recording}: the two have too few words in common")
            continue
        recordings.append(a.recording)
        tally.add_words(a, b, pairing)
        tally.add_tests(a, b, pairing)
        for role, name, both in _pair_measures(a, b, pairing.speakers):
            tally.measures[role, name].append(both)
            tally.measures["all", name].append(both)
    kappas = {code: cohens_kappa(own) for code, own in tally.codes.items()}
    measures = {key: concordance(np.array(own, float)) for key, own in tally.measures.items()}
    scores = {
        key: ScoreAgreement(sum(a == b for a, b in own), concordance(np.array(own, float)))
        for key, own in sorted(tally.scores.items())
    }
    return Comparison(recordings, kappas, measures, tally.disagreements, problems, scores)


def _score_text(score: ScoredTest) -> str:
    return f"{score.label}: {'no score' if score.correct is None else score.correct}"


def _word_codes(analysis: Analysis) -> list[tuple[str, ...]]:
    """Return each word's codes, in the order of `CODES`."""
    transcript, roles, tasks = analysis.transcript, analysis.roles, analysis.version.task_names
    kinds = {repair.onset: repair.kind.value for repair in transcript.repairs}
    codes: list[tuple[str, ...]] = []
    for i, (word, tags) in enumerate(zip(transcript.words, transcript.tags, strict=True)):
        marks = tags.edit_term, i in transcript.reparandum_words, i in kinds, tags.ends_utterance
        edit_term, reparandum, onset, ends = ("yes" if mark else "no" for mark in marks)
        role, task = str(roles.get(word.speaker, "")), tasks.get(word.id, "conversation")
        codes.append(
            (edit_term, reparandum, onset, kinds.get(i, "none"), ends, role, task.casefold())
        )
    return codes


def _describe_disagreement(
    name: str, side: Analysis, position: int, about: str, a: str, b: str
) -> Disagreement:
    """Describe a disagreement with its time, its speaker and the words around it."""
    words = side.transcript.words
    word = words[position]
    near = range(max(position - _CONTEXT_WORDS, 0), position + _CONTEXT_WORDS + 1)
    context = " ".join(
        f"[{each.text}]" if i == position else each.text
        for i, each in zip(near, words[near.start : near.stop], strict=False)
    )
    start = word.around.start if word.around else None
    return Disagreement(name, start, word.speaker, word.text, about, a, b, context)


def _pair_measures(
    a: Analysis, b: Analysis, partners: dict[str, str]
) -> Iterator[tuple[str, str, tuple[float, float]]]:
    """Yield the role, the measure's name and both values, for each pair of matched speakers."""
    theirs = {speaker.name: speaker.measures for speaker in b.speakers}
    for speaker in (each for each in a.speakers if each.name in partners):
        for name in MEASURES:
            in_a, in_b = speaker.measures.get(name), theirs[partners[speaker.name]].get(name)
            if in_a is not None and in_b is not None:
                yield speaker.role.value, name, (in_a, in_b)
