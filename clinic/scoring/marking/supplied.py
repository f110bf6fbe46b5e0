"""Finding the answers that someone other than the patient said during a test."""

from collections.abc import Iterator
from itertools import groupby

from clinic.core.administrations import Reason
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.marking.items import find_items
from clinic.scoring.marking.parsing import Target
from clinic.scoring.marking.vocabulary import ends_with_any, vocabulary_of


def find_supplied(
    dialogue: Dialogue, positions: range, running: range, patient: str, target: Target
) -> dict[str, int]:
    """Return where each answer was first said by another speaker, by the answer's identity."""
    words = dialogue.transcript.words
    supplied: dict[str, int] = {}
    for speaker, turn in groupby(positions, lambda i: words[i].speaker):
        if speaker != patient:
            for identity, position in _supplied_in_turn(dialogue, list(turn), running, target):
                supplied.setdefault(identity, position)
    return supplied


def _supplied_in_turn(
    dialogue: Dialogue, turn: list[int], running: range, target: Target
) -> Iterator[tuple[str, int]]:
    """Yield any member of the category, but a word with the letter only if it is offered as one.

    An instruction for S is full of words such as "say" and "start", which the patient may use.
    """
    vocabulary = vocabulary_of(dialogue.transcript.language)
    language, phrases = vocabulary.language, vocabulary.phrases
    said: list[str] = []
    in_examples = False
    for item in find_items(dialogue, turn, target):
        words, position = [token.word for token in item.tokens], item.tokens[0].position
        if item.reading is None or not item.reading.fits or words[0] in language.conversational:
            said += words
            is_link = all(word in phrases.lead_ins for word in words)
            in_examples = ends_with_any(said, phrases.examples) or (in_examples and is_link)
            continue
        is_member = item.reading.member is not None and item.reading.reason is Reason.VALID
        is_offered = position in running and item.is_answer
        if is_member or is_offered or in_examples:
            yield item.reading.identity, position
        said += words
