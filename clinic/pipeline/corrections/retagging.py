"""Tagging again the utterances whose words an edit changes, and no others."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import TypeVar

from msgspec import structs

from clinic.core.edits import Move, Rename, Rewrite
from clinic.core.layers import Layer, LayerName, RepairMark
from clinic.core.lexicon import is_word
from clinic.core.recipe import Recipe
from clinic.core.transcript import Transcript, Word
from clinic.core.version import Version
from clinic.languages.memo import count_shared_ends
from clinic.measures.turns import SILENCE_SECONDS
from clinic.pipeline.models import tagger_for
from clinic.pipeline.plain_tags import NO_TAGGER, tag_plainly

_CONTEXT = 100  # Words on each side that the tagger reads along with changed ones.

WordChange = TypeVar("WordChange", bound=Rewrite | Move | Rename)


def with_retagging(edit: WordChange, version: Version, recipe: Recipe) -> WordChange:
    """Tag the utterances that an edit changes, and store their tags in the edit."""
    if LayerName.TAGGER not in version.layers:
        return edit
    speech = edit.apply(version).speech
    stale = _stale_words(version.speech, speech, version.layers[LayerName.TAGGER])
    if not stale:
        return edit
    positions = [speech.positions[word] for word in stale]
    words = speech.words[max(min(positions) - _CONTEXT, 0) : max(positions) + _CONTEXT]
    window = Transcript(words, language=speech.language)
    if recipe.tagger == NO_TAGGER:
        tagged, substitute = tag_plainly(window), None
    else:
        tagger, substitute = tagger_for(recipe)
        speakers = {speech.words[position].speaker for position in positions}
        tagged = tagger.tag_transcript(window, speakers=speakers)
    fresh = _crop_layer(Layer.of(window, tagged.tags, tagged.surprisal), stale)
    real = (mark for mark in fresh.repairs if not _spans_a_join(mark, version.speech, speech))
    fresh = structs.replace(fresh, repairs=tuple(real))
    return structs.replace(edit, retagged=fresh, substitute=substitute)


def _spans_a_join(mark: RepairMark, before: Transcript, after: Transcript) -> bool:
    """Say whether a repair crosses a sentence's end or a pause where two speakers were joined.

    A question and its answer share words, so in one stream they look like a revision.
    """
    first = after.positions[mark.reparandum[0]]
    speaker = after.words[first].speaker
    last = after.positions[(mark.repair or mark.reparandum)[-1]]
    words = list(_said_by(speaker, after.words[first : last + 1]))
    if not mark.repair:
        words += islice(_said_by(speaker, after.words[last + 1 :]), 1)
    for word, following in pairwise(each for each in words if each.id in before.positions):
        were = {before.words[before.positions[each.id]].speaker for each in (word, following)}
        gap = following.start - word.end if following.start and word.end else 0
        if len(were) > 1 and (word.text.endswith((".", "?", "!")) or gap >= SILENCE_SECONDS):
            return True
    return False


def _stale_words(before: Transcript, after: Transcript, layer: Layer) -> set[int]:
    """Find the ids of the words in each utterance that has lost, gained or changed one."""
    head, tail = count_shared_ends(before.words, after.words)
    old, new = (each.words[head : len(each.words) - tail] for each in (before, after))
    changed: set[int] = set()
    for speaker in {word.speaker for word in (*old, *new)}:
        previous = list(islice(_said_by(speaker, reversed(before.words[:head])), 1))
        following = list(islice(_said_by(speaker, before.words[head + len(old) :]), 1))
        was, now = ([*previous, *_said_by(speaker, part), *following] for part in (old, new))
        changed.update(_changed_words(was, now), _changed_words(now, was))
    utterances = {layer.words[word].utterance for word in changed if word in layer.words}
    stale = changed.union(layer.words_in(utterances))
    return stale & after.positions.keys()


def _said_by(speaker: str, words: Iterable[Word]) -> Iterator[Word]:
    return (word for word in words if word.speaker == speaker and is_word(word.text))


def _changed_words(ours: list[Word], theirs: list[Word]) -> Iterator[int]:
    """Yield the ids of respelt words, and of words only in `ours` with their neighbours."""
    texts = {word.id: word.text for word in theirs}
    for place, word in enumerate(ours):
        if word.id not in texts:
            yield from (each.id for each in ours[max(place - 1, 0) : place + 2])
        elif texts[word.id] != word.text:
            yield word.id


def _crop_layer(layer: Layer, ids: set[int]) -> Layer:
    """Cut a layer down to these words. An utterance that began earlier begins with the first."""
    firsts: dict[int, int] = {}
    words = {
        word: structs.replace(marks, utterance=firsts.setdefault(marks.utterance, word))
        for word, marks in layer.words.items()
        if word in ids
    }
    return Layer(words, tuple(mark for mark in layer.repairs if ids.issuperset(mark.reparandum)))
