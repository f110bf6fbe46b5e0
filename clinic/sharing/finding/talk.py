"""The words that are searched for identifiers, laid out for the finders."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from clinic.core.lexicon import strip_punctuation
from clinic.core.sharing import Identifier
from clinic.languages import Language
from clinic.sharing.finding.capitals import SURNAME_SHARE, bare_word, capitals_of
from clinic.sharing.finding.cues import cues_of

Found = dict[int, Identifier]
"""What each word that must be replaced is, by its place."""

_ORDINARY_SHARE = 0.25  # A word that has a capital more often than this may be a name.


class Talk:
    """Written words in order, each with its speaker. A place is an index into them."""

    def __init__(self, texts: Sequence[str], speakers: Sequence[str], language: Language) -> None:
        self.speakers, self.language = speakers, language
        self.texts = _without_shouting(texts, speakers)
        self.words = [bare_word(text, language) for text in texts]
        self.cues, self.capitals = cues_of(language), capitals_of(language)

    def turns(self) -> Iterator[list[int]]:
        """Yield the places of each run of one speaker's words."""
        for _, run in groupby(range(len(self.words)), self.speakers.__getitem__):
            yield list(run)

    @cached_property
    def streams(self) -> list[list[int]]:
        """Each speaker's places without filled pauses, so that neither breaks up a number."""
        streams = defaultdict(list)
        for place, word in enumerate(self.words):
            if word not in self.language.fillers:
                streams[self.speakers[place]].append(place)
        return list(streams.values())

    def has_capital(self, place: int) -> bool:
        return strip_punctuation(self.texts[place])[:1].isupper()

    def opens_sentence(self, place: int) -> bool:
        if place == 0 or self.speakers[place] != self.speakers[place - 1]:
            return True
        return self.language.ends_sentence(self.texts[place - 1])

    def has_telling_capital(self, place: int) -> bool:
        """Say whether a word has a capital that its place in the sentence doesn't explain."""
        return self.has_capital(place) and not self.opens_sentence(place)

    def is_small(self, place: int) -> bool:
        """Say whether a word is one such as "the" or "okay", which names nothing."""
        return self.words[place] in self.language.conversational

    def may_name(self, place: int) -> bool:
        """Say whether a word could be a name at all. A title, a weekday or a drug can't."""
        word, cues = self.words[place], self.cues
        if word in cues.small_names:
            return True
        is_title = word in cues.titles or word in cues.weak_titles
        has_letters = any(map(str.isalpha, word))
        is_harmless = word in cues.harmless or word in cues.eponyms or cues.drug.is_all_of(word)
        return has_letters and not (self.is_small(place) or is_title or is_harmless)

    def may_be_surname(self, place: int) -> bool:
        """Say whether an everyday word is also someone's name now and then, as "brown" is."""
        word = self.words[place]
        return word in self.cues.small_names or self.capitals.usage(word).share >= SURNAME_SHARE

    def continues_name(self, before: int, place: int) -> bool:
        """Say whether a word may be the rest of the name that the one before it begins."""
        is_broken = not self.texts[before][-1].isalnum()
        if is_broken or self.words[before] != self.language.normalise(self.texts[before]):
            return False
        if self.words[place] in self.cues.eponyms:
            return True
        if not self.may_name(place) or self.opens_sentence(place):
            return False
        if self.has_capital(before):
            return self.has_capital(place)
        return not self.is_small(place) and self.may_be_surname(place)

    def is_ordinary(self, word: str) -> bool:
        """Say whether a bare word is in everyday use, and seldom a name."""
        is_small = word in self.language.conversational
        return is_small or self.capitals.usage(word).share < _ORDINARY_SHARE

    def is_near(self, cues: Collection[str], place: int, before: int, after: int = 0) -> bool:
        """Say whether anyone says one of these words within so many of this place."""
        return any(word in cues for word in self.words[max(place - before, 0) : place + after + 1])


def _without_shouting(texts: Sequence[str], speakers: Sequence[str]) -> list[str]:
    """Put the words of any speaker who is written wholly in capitals into lower case."""
    quiet = {speaker for text, speaker in zip(texts, speakers, strict=True) if text != text.upper()}
    return [
        text if speaker in quiet else text.lower()
        for text, speaker in zip(texts, speakers, strict=True)
    ]
