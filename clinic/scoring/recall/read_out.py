"""Finding a word list in what the examiner read out, where no battery gives it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from clinic.core.administrations import Administration, TestKind
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.recall.speech import CLAUSE_ENDS, Term, read_terms
from clinic.scoring.recall.vocabulary import is_supported, small_words

MIN_WORDS = 3
DELAYED = "delayed"

WordList = tuple[str, ...]


def fill_word_lists(
    dialogue: Dialogue, administrations: Sequence[Administration], patient: str
) -> list[Administration]:
    """Give each word-list test that has no items the list that was read out, where that is sure.

    A trial takes a list that was clearly read out in any trial, if its own examiner said all of
    that list's words. A delayed recall takes the list of the earlier trials, if they all had one.
    """
    if not is_supported(dialogue.transcript.language):
        return list(administrations)
    read: dict[int, list[Term]] = {}
    for index, each in enumerate(administrations):
        if each.test.kind is TestKind.WORD_LIST and each.test.cue != DELAYED:
            terms = read_terms(dialogue, each.positions)
            read[index] = [term for term in terms if term.speaker != patient]
    sure = {index: _find_list(dialogue, terms) for index, terms in read.items()}

    filled = list(administrations)
    for index, each in enumerate(administrations):
        if each.test.kind is not TestKind.WORD_LIST or each.test.items:
            continue
        if index in read:
            said = {term.word for term in read[index]}
            lists = [words for words in sure.values() if words and said.issuperset(words)]
            items = max(lists, key=len, default=())
        else:
            lists = [filled[trial].test.items for trial in read if trial < index]
            items = lists[0] if len(set(map(frozenset, lists))) == 1 else ()
        filled[index] = replace(each, test=replace(each.test, items=items))
    return filled


def _find_list(dialogue: Dialogue, terms: Sequence[Term]) -> WordList:
    """Return the one list that stands clear of the talk around it, or no words."""
    runs = list(_find_runs(dialogue, terms))
    lists = {frozenset(words): words for words in runs if len(words) >= MIN_WORDS}
    if len(lists) != 1:
        return ()
    (words,) = lists.values()
    has_strays = any(word not in words for run in runs for word in run)
    if has_strays or len(set(words)) < len(words):
        return ()
    language = dialogue.transcript.language
    cardinals, list_nouns = language.settings.numbers.cardinals, small_words(language).list_nouns
    announced = {
        cardinals[number.word]
        for number, noun in pairwise(terms)
        if number.word in cardinals and noun.word in list_nouns
    }
    return words if announced <= {len(words)} else ()


def _find_runs(dialogue: Dialogue, terms: Sequence[Term]) -> Iterator[WordList]:
    """Yield each run of words that stand alone between marks of punctuation.

    A run that shares its sentence with other talk is yielded word by word, because that talk may
    hold more of the list, as in "We need rice, needle, lamp, soap".
    """
    language = dialogue.transcript.language
    small = small_words(language)
    not_items = language.conversational | small.remarks | language.number_words
    run: list[str] = []
    for sentence in _split_sentences(dialogue, terms):
        pieces = [[word for word in piece if word not in small.links] for piece in sentence]
        pieces = [piece for piece in pieces if not not_items.issuperset(piece)]
        alone = [piece[0] for piece in pieces if len(piece) == 1]
        if len(alone) == len(pieces):
            run += alone
            continue
        yield tuple(run)
        run = []
        if len(alone) > 1:  # One alone is more often a name, as in "Listen now, Mary".
            yield from ((word,) for word in alone)
    yield tuple(run)


def _split_sentences(dialogue: Dialogue, terms: Sequence[Term]) -> Iterator[list[list[str]]]:
    """Yield each sentence as the words between its commas. A colon ends a sentence too."""
    words = dialogue.transcript.words
    links = small_words(dialogue.transcript.language).links
    for _, own in groupby(terms, lambda term: term.sentence):
        sentence: list[list[str]] = [[]]
        for term in own:
            text = words[term.position].text
            if term.word in links and len(sentence) > 1 and len(sentence[-1]) == 1:
                sentence.append([])  # As in "apple, table and penny".
            sentence[-1].append(term.word)
            if text.endswith(":"):
                yield sentence
                sentence = [[]]
            elif text.endswith(CLAUSE_ENDS):
                sentence.append([])
        yield sentence
