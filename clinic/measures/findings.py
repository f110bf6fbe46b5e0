"""A finding: one occurrence of something that is counted and quoted, such as a word search."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clinic.core.signs import Sign
from clinic.core.version import Verdict
from clinic.dialogue.sentences import Dialogue, Sentence


class Finding(NamedTuple):
    """One occurrence of a sign, with the words that show it."""

    sign: Sign
    speaker: str
    """The speaker whose count it adds to. Someone else may have said the words, for them."""
    positions: Sequence[int]
    quote: range
    """The positions of what to show and play."""


def make_finding(sentence: Sentence, sign: Sign, positions: Sequence[int] = ()) -> Finding:
    """Make a finding that quotes a sentence. By default, all its words show the sign."""
    own = sentence.positions or [sentence.last]  # "Um?" has only a filled pause.
    return Finding(sign, sentence.speaker, positions or own, range(own[0], sentence.last + 1))


def apply_verdicts(
    found: Iterable[Finding], verdicts: Iterable[Verdict], dialogue: Dialogue
) -> list[Finding]:
    """Lay a user's verdicts over what was found, and return the findings in the order spoken.

    A verdict says whether the word at a position is part of a finding of some sign.
    """
    kept = list(found)
    for sign, position, is_one in verdicts:
        there = [each for each in kept if each.sign == sign and position in each.positions]
        if not is_one:
            kept = [each for each in kept if each not in there]
        elif not there:
            sentence = next((each for each in dialogue.sentences if each.last >= position), None)
            if sentence and (added := make_finding(sentence, sign)) not in kept:
                kept.append(added)
    return sorted(kept, key=lambda finding: finding.positions[0])
