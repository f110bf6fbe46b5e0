"""Pairing the tests of two codings, and the answers in them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clinic.agreement.pairing import Pairing
from clinic.core.administrations import Mark
from clinic.core.scores import ScoredTest


class PairedAnswer(NamedTuple):
    """One answer, or one unit of a story or a picture, with the mark that each coding gave it."""

    text: str
    position: int
    """In A, of its first word; for a unit that A has no words for, of the test's first word."""
    a: Mark
    b: Mark


def pair_tests(
    pairing: Pairing, ours: Sequence[ScoredTest], theirs: Sequence[ScoredTest]
) -> list[tuple[ScoredTest | None, ScoredTest | None]]:
    """Pair the tests that share most words. One without a partner is paired with None."""
    shared = [
        (sum(i in a.positions for i in pairing.to_a(b.positions)), m, n)
        for m, a in enumerate(ours)
        for n, b in enumerate(theirs)
    ]
    partners: dict[int, int] = {}
    for count, m, n in sorted(shared, key=lambda each: -each[0]):
        if count and m not in partners and n not in partners.values():
            partners[m] = n
    pairs = [(a, theirs[partners[m]] if m in partners else None) for m, a in enumerate(ours)]
    return [*pairs, *((None, b) for n, b in enumerate(theirs) if n not in partners.values())]


def is_same_test(a: ScoredTest, b: ScoredTest) -> bool:
    return (a.test.kind, a.test.cue.casefold()) == (b.test.kind, b.test.cue.casefold())


def pair_answers(pairing: Pairing, a: ScoredTest, b: ScoredTest) -> Iterator[PairedAnswer]:
    """Pair one test's answers. Words that neither coding takes for an answer are passed over."""
    if a.has_units:
        marks = {answer.counts_as: answer.mark for answer in b.answers}
        for unit in (each for each in a.answers if each.counts_as in marks):
            position = unit.positions[0] if unit.positions else a.first
            yield PairedAnswer(unit.counts_as, position, unit.mark, marks[unit.counts_as])
        return
    ours = {each.positions[0]: each for each in a.answers if each.positions}
    theirs = {found[0]: each for each in b.answers if (found := pairing.to_a(each.positions[:1]))}
    for position in sorted(ours.keys() | theirs.keys()):
        if position not in pairing.in_b or position not in a.positions:
            continue  # The two differ in the words, or in the test's extent.
        both = ours.get(position), theirs.get(position)
        in_a, in_b = (answer.mark if answer else Mark.NO_ANSWER for answer in both)
        if (in_a, in_b) != (Mark.NO_ANSWER, Mark.NO_ANSWER):
            text = ours[position].text if in_a is not Mark.NO_ANSWER else theirs[position].text
            yield PairedAnswer(text, position, in_a, in_b)
