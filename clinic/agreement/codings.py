"""Compare two analyses of one recording, word by word."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment

from clinic.agreement.statistics import Concordance, Kappa, cohens_kappa, concordance
from clinic.core.analysis import Analysis
from clinic.core.lexicon import is_word
from clinic.measures.catalogue import MEASURES

CODES = ("edit_term", "reparandum", "repair_onset", "repair_kind", "utterance_end", "role", "task")
MIN_SHARED = 0.4
"""The share of the shorter coding's words that both must have to count as one recording."""
_CONTEXT_WORDS = 4  # On each side of a disagreement.

AlignedPositions = tuple[int | None, int | None]
"""A word's position in each coding; None where that one lacks it."""


class Disagreement(NamedTuple):
    recording: str
    start: float | None
    speaker: str
    word: str
    about: str
    """One of the `CODES`, or "word" where the two wrote different words."""
    a: str
    b: str
    context: str


@dataclass(frozen=True)
class Comparison:
    recordings: list[str]
    kappas: dict[str, Kappa]
    measures: dict[tuple[str, str], Concordance]
    """Keyed by the speakers' role in coding A (or "all") and the measure's name."""
    disagreements: list[Disagreement]
    left_out: list[str]


def compare(
    codings: Iterable[tuple[Analysis, Analysis]], left_out: Sequence[str] = ()
) -> Comparison:
    """Measure the agreement over pairs of analyses, each of one recording by coders A and B."""
    counts: dict[str, Counter[tuple[Hashable, Hashable]]] = {code: Counter() for code in CODES}
    values: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    recordings, disagreements, problems = [], [], list(left_out)
    for a, b in codings:
        pairs, partners = _pair_words_and_speakers(a, b)
        texts = [(_spelling(a, i), _spelling(b, j)) for i, j in pairs]
        shorter = min(sum(map(bool, side)) for side in zip(*texts, strict=True))
        if sum(ours == theirs for ours, theirs in texts) < MIN_SHARED * shorter:
            problems.append(f"{a.recording}: the two have too few words in common")
            continue
        recordings.append(a.recording)
        ours, theirs = _word_codes(a), _word_codes(b)
        for (i, j), (text_a, text_b) in zip(pairs, texts, strict=True):
            differing = [("word", text_a, text_b)] if text_a != text_b else []
            if i is not None and j is not None:
                for code, in_a, in_b in zip(CODES, ours[i], theirs[j], strict=True):
                    counts[code][in_a, in_b] += 1
                    if in_a != in_b:
                        differing.append((code, in_a, in_b))
            side, position = (b, j or 0) if i is None else (a, i)
            disagreements += [
                _describe_disagreement(a.recording, side, position, *each) for each in differing
            ]
        for role, name, both in _pair_measures(a, b, partners):
            values[role, name].append(both)
            values["all", name].append(both)
    kappas = {code: cohens_kappa(own) for code, own in counts.items()}
    measures = {key: concordance(np.array(own, dtype=float)) for key, own in values.items()}
    return Comparison(recordings, kappas, measures, disagreements, problems)


def _spelling(analysis: Analysis, position: int | None) -> str:
    if position is None:
        return ""
    transcript = analysis.transcript
    return transcript.language.normalise(transcript.words[position].text)


def _align(
    a: Analysis, ours: Sequence[int], b: Analysis, theirs: Sequence[int]
) -> Iterator[AlignedPositions]:
    """Pair the words of two codings by the fewest edits."""
    texts = [_spelling(a, i) for i in ours], [_spelling(b, j) for j in theirs]
    for kind, start, end, their_start, their_end in Levenshtein.opcodes(*texts).as_list():
        if kind == "delete":
            yield from ((i, None) for i in ours[start:end])
        elif kind == "insert":
            yield from ((None, j) for j in theirs[their_start:their_end])
        else:
            yield from zip(ours[start:end], theirs[their_start:their_end], strict=True)


def _pair_words_and_speakers(
    a: Analysis, b: Analysis
) -> tuple[list[AlignedPositions], dict[str, str]]:
    """Return the word pairs, and for each speaker of A the speaker of B who shares most words."""
    ours, theirs = (
        [i for i, word in enumerate(each.transcript.words) if is_word(word.text)] for each in (a, b)
    )
    pairs, names_a, names_b = list(_align(a, ours, b, theirs)), list(a.roles), list(b.roles)
    shared = np.zeros((len(names_a), len(names_b)))
    for i, j in pairs:
        if i is not None and j is not None:
            row = names_a.index(a.transcript.words[i].speaker)
            shared[row, names_b.index(b.transcript.words[j].speaker)] += 1
    matched = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    return pairs, {names_a[row]: names_b[column] for row, column in matched if shared[row, column]}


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
