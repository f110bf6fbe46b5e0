"""Describing each English word: its class, what it is a form of, and how it sounds."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path

from clinic.languages import ENGLISH
from clinic.scoring.marking.vocabulary import WordClass, WordEntry, without_accents
from models.categories.wordnet import Key, WordNet

FUNCTION_WORDS = ENGLISH.words.function
SPELLING_DICTIONARIES = ("american-english-huge", "british-english-huge")
ORDINARY_WORDS = {"first", "second"}  # Numbers that examiners take as words.
# WordNet's topics: animal, artifact, body, food, object, plant and substance.
THING_TOPICS = (5, 6, 8, 13, 17, 20, 27)
NAME_SHARE = 0.9  # Of a word's uses in mid-sentence, those with a capital.
MIN_NAME_USES = 3
COMMON_USES = 2
DERIVATIONS = ("+", "\\")
MAIN_SENSES = 3  # In one of its first so many senses, a word must derive from its root.
MIN_ROOT_LETTERS = 3
CLEAR_SUFFIXES = ("ly", "ness", "ful", "less", "ship", "hood")
SUFFIXES = (
    *CLEAR_SUFFIXES,
    *"er or y ish ery ment able ion ation al ist ous ity en ive ance ence ic dom".split(),
)
COMPOUND_CLASSES = (WordClass.THING, WordClass.NOUN, WordClass.PLURAL, WordClass.NAME)
CLASS_OF_PART = {
    "noun": WordClass.NOUN,
    "verb": WordClass.VERB,
    "adj": WordClass.ADJECTIVE,
    "adv": WordClass.ADVERB,
}


def read_spelling_dictionary(folder: Path) -> set[str]:
    """Read SCOWL's American and British words and names, with their capitals."""
    texts = ((folder / name).read_text("utf-8") for name in SPELLING_DICTIONARIES)
    return {without_accents(word) for text in texts for word in text.split()}


def list_rare_words(dictionary: Collection[str], entries: Mapping[str, WordEntry]) -> list[str]:
    """List a dictionary's words that have no entry, or that only a rare name's entry hides."""
    rare_name = WordEntry(WordClass.NAME)
    words = (word for word in dictionary if re.fullmatch("[a-z]{3,}", word))
    return sorted(word for word in words if entries.get(word, rare_name) == rare_name)


class WordDescriber:
    """Combines WordNet, two dictionaries, and a corpus's counts of each spelling."""

    def __init__(self, wordnet: WordNet, spellings: Counter[str], dictionary: set[str]) -> None:
        self.wordnet, self.spellings, self.dictionary = wordnet, spellings, dictionary
        self.pronounced = {word for word, _ in ENGLISH.dictionary}
        self.common_senses = cache(self._common_senses)

    def describe_all(self) -> dict[str, WordEntry]:
        spoken = {word.lower() for word, uses in self.spellings.items() if uses >= COMMON_USES}
        irregular = {form for forms in self.wordnet.irregular.values() for form in forms}
        words = {*self.wordnet.senses, *self.pronounced, *spoken, *irregular, *FUNCTION_WORDS}
        words |= {plural_of(w) for w in self.wordnet.senses if self._is_countable(w)}
        entries = {word: self._describe(word) for word in sorted(words) if _is_plain(word)}
        return {word: entry for word, entry in entries.items() if entry}

    def _is_countable(self, word: str) -> bool:
        return " " not in word and not word.endswith("s") and "noun" in self.common_senses(word)

    def _common_senses(self, word: str) -> dict[str, list[Key]]:
        """Return a word's senses by part of speech, without those in which it is a name."""
        senses = {
            part: [key for key in keys if word in self.wordnet.synsets[key].names]
            for part, keys in self.wordnet.senses.get(word, {}).items()
        }
        return {part: keys for part, keys in senses.items() if keys}

    def _describe(self, word: str) -> WordEntry | None:
        singular, base = self._find_singular(word), self._find_base(word)
        word_class = self._classify(word, singular, base)
        if word_class is None or (" " in word and word_class not in COMPOUND_CLASSES):
            return None
        lemma = singular or base or word
        uses = self.wordnet.uses[lemma].total() + self.spellings[word] + self.spellings[lemma]
        if word_class is WordClass.NAME:
            is_attested = self.spellings[word.title()] > 0 or word in self.wordnet.senses
            return WordEntry(word_class, is_attested)
        root = self._find_root(lemma)
        return WordEntry(word_class, uses >= COMMON_USES, singular, base, root * (root != word))

    def _classify(self, word: str, singular: str, base: str) -> WordClass | None:
        if word in ENGLISH.number_words - ORDINARY_WORDS or re.fullmatch("(b|tr)illion", word):
            return WordClass.NUMBER
        if word in FUNCTION_WORDS:
            return WordClass.OTHER
        if self._is_mostly_a_name(word, singular or base or word):
            return WordClass.NAME
        if singular and self._main_class(singular) in (WordClass.NOUN, WordClass.THING):
            return WordClass.PLURAL
        if self.common_senses(word) and (not base or self._main_class(word) is WordClass.THING):
            return self._main_class(word)
        if base or singular:
            return self._class_of_form(word, base or singular)
        if self.spellings[word] >= max(COMMON_USES, self.spellings[word.title()]):
            return WordClass.OTHER
        # What else the pronouncing dictionary holds is nearly all surnames.
        is_listed = word in self.wordnet.senses or word in self.pronounced
        return WordClass.NAME if is_listed or self.spellings[word.title()] else None

    def _is_mostly_a_name(self, word: str, lemma: str) -> bool:
        as_name, as_word = self.spellings[word.title()], self.spellings[word]
        if as_name < MIN_NAME_USES or as_name < NAME_SHARE * (as_name + as_word):
            return False
        if word not in self.dictionary:
            return True
        # Frank, Bill and Robin are words too, and get the benefit of the doubt.
        senses = self.common_senses(lemma)
        every = self.wordnet.senses.get(lemma, {})
        as_common = sum(
            times
            for (part, topic), times in self.wordnet.uses[lemma].items()
            if any(self.wordnet.synsets[key].topic == topic for key in senses.get(part, ()))
        )
        is_first_a_name = "noun" in every and every["noun"][0] not in senses.get("noun", ())
        is_only_a_name = word in self.wordnet.senses and not self.common_senses(word)  # James.
        return not senses or is_only_a_name or (is_first_a_name and not as_common)

    def _main_class(self, word: str) -> WordClass | None:
        senses = self.common_senses(word)
        if not senses:
            return None
        uses = Counter[str]()
        for (part, _), times in self.wordnet.uses[word].items():
            uses[part] += times
        part = max(senses, key=uses.__getitem__)
        if part == "noun" and self.wordnet.synsets[senses[part][0]].topic in THING_TOPICS:
            return WordClass.THING
        return CLASS_OF_PART[part]

    def _class_of_form(self, word: str, base: str) -> WordClass:
        if word.endswith("ing"):
            return WordClass.GERUND
        if word.endswith("s"):
            is_verb = "noun" not in self.common_senses(base)
            return WordClass.VERB if is_verb else WordClass.PLURAL
        return WordClass.ADJECTIVE if word.endswith(("er", "est")) else WordClass.PAST

    def _find_singular(self, word: str) -> str:
        if word in FUNCTION_WORDS or word.endswith("ss"):
            return ""
        stems = [self.wordnet.irregular["noun"].get(word, ""), *_without(word, "s")]
        stems += [stem for stem in _without(word, "es") if re.search("([sxzoy]|[cs]h)$", stem)]
        stems += [word[:-3] + "man"] if word.endswith("men") else []
        return self._first_with(word, stems, "noun")

    def _find_base(self, word: str) -> str:
        """Return the verb or adjective that a word is an inflection of, or else ""."""
        verbs = [self.wordnet.irregular["verb"].get(word, "")]
        if "verb" not in self.common_senses(word) and word not in FUNCTION_WORDS:
            verbs += [stem for end in ("s", "es", "ed", "ing") for stem in _without(word, end)]
        if verb := self._first_with(word, verbs, "verb"):
            return verb
        if self._main_class(word) is WordClass.THING:  # A liver is not more live.
            return ""
        stems = [stem for end in ("er", "est") for stem in _without(word, end)]
        graded = (WordClass.ADJECTIVE, WordClass.ADVERB)
        return self._first_with(word, [s for s in stems if self._main_class(s) in graded], "adj")

    def _first_with(self, word: str, stems: list[str], part: str) -> str:
        fitting = (stem for stem in stems if stem != word and part in self.common_senses(stem))
        return next((stem for stem in fitting if len(stem) > 1), "")

    def _find_root(self, word: str) -> str:
        """Take off suffixes while the meaning stays related: "lover", but not "flower"."""
        for suffix in SUFFIXES:
            for stem in _without(word, suffix):
                if len(stem) < MIN_ROOT_LETTERS or len(stem) >= len(word):
                    continue
                is_like = suffix == "ish" and self._main_class(word) is WordClass.ADJECTIVE
                is_clear = (suffix in CLEAR_SUFFIXES or is_like) and stem not in FUNCTION_WORDS
                if self.common_senses(stem) and (is_clear or self._is_related(word, stem)):
                    return self._find_root(stem)
        return word

    def _is_related(self, word: str, stem: str) -> bool:
        for keys in self.common_senses(word).values():
            synset = self.wordnet.synsets[keys[0]]
            pointers = [p for key in keys[:MAIN_SENSES] for p in self.wordnet.synsets[key].pointers]
            related = [key for symbol, key in pointers if symbol in DERIVATIONS]
            if any(stem in self.wordnet.synsets[key].names for key in related):
                return True
            if re.search(rf"\b{stem}(s|e?d|ing)?\b", synset.definition):
                return True
        return False


def plural_of(noun: str) -> str:
    """Return a noun's regular plural."""
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if re.search("([sxz]|[cs]h)$", noun) else "s")


def _is_plain(word: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z'-]*( [a-z'-]+)?", word)) and not word.endswith("-")


def _without(word: str, ending: str) -> Iterator[str]:
    """Yield each spelling that a word may have had before this ending was put on it."""
    if not word.endswith(ending) or len(word) <= len(ending) + 1:
        return
    stem = word.removesuffix(ending)
    if ending[0] not in "aeiouy":
        yield stem
    else:
        # A short stem would have doubled its last letter, so "hoping" is from "hope".
        is_short = re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", stem)
        yield from [stem + "e"] if is_short and ending != "es" else [stem, stem + "e"]
        if stem[-1] == stem[-2]:
            yield stem[:-1]
    if stem.endswith("i"):
        yield stem[:-1] + "y"
