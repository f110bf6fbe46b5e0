"""Reading words as an answer in a category test."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from msgspec import structs
from rapidfuzz import process
from rapidfuzz.distance import Indel

from clinic.core.administrations import AS_WRITTEN, Doubt, Reason
from clinic.languages import Language
from clinic.scoring.marking.categories import (
    Coverage,
    Member,
    category_named,
    load_category,
    name_key,
)
from clinic.scoring.marking.parsing import ANY_WORD, Reading
from clinic.scoring.marking.sounds import (
    Sound,
    exact_sounds,
    is_hum,
    rough_sounds,
    sound_endings,
    spell_by_sound,
)
from clinic.scoring.marking.talk import is_small_talk
from clinic.scoring.marking.tokens import Break, ListWord
from clinic.scoring.marking.vocabulary import Vocabulary, WordClass

# The chance that an answer is one particular name of each sort.
_EVERYDAY_MEMBER = 1 / 200
_RARE_MEMBER = 1 / 10_000
_UNLISTED_MEMBER = 1 / 6000
# Against the chance of the two apart. So "cat fish" is one answer only where commas say so.
_TWO_MEMBERS_AS_ONE = 0.2
_UNLISTED_PAIR = 0.015  # The same for two that WordNet doesn't join, such as "lion cub".
_UNLISTED_PAIR_OF_GOODS = 0.15  # Such names are common in a shop: "porridge oats".
# The chance of a misspelling, against the right spelling.
_SAME_SOUND, _SIMILAR_SOUND, _OTHER_FIRST_SOUND, _MISPRONOUNCED = 0.3, 0.1, 0.03, 0.05
_HEARD_AGAIN = 0.5
# The share of answers that are outside the category and of each class.
_OUTSIDER_SHARE = {
    WordClass.THING: 0.04,
    WordClass.PLURAL: 0.02,
    WordClass.NOUN: 0.01,
    WordClass.NAME: 0.02,
    WordClass.UNKNOWN: 0.04,
}
_OTHER_SHARE = 0.001
# The share of answers that have a word of each class before their noun, as "grey squirrel" has.
_MODIFIER_SHARE = {
    WordClass.ADJECTIVE: 0.1,
    WordClass.NAME: 0.1,
    WordClass.THING: 0.015,
    WordClass.NOUN: 0.05,
    WordClass.GERUND: 0.1,
    WordClass.PAST: 0.1,
}
_DESCRIBED = 0.005  # As in "a big dog".
_NEAR_SPELLING = 0.72  # The least share of letters that a mispronunciation keeps, in their order.
_NEAR_SPELLING_LETTERS = 5
_SAME_WORD = 0.8  # A word that keeps this share could hardly be anything else.


def _chance_of(member: Member) -> float:
    return _EVERYDAY_MEMBER if member.is_everyday else _RARE_MEMBER


def _measure_likeness(said: str, name: str, **_: object) -> float:
    """Return the share of letters that are kept in order, or 1 if some only changed places."""
    return 1.0 if sorted(said) == sorted(name) else Indel.normalized_similarity(said, name)


def _make_kind_of(member: Member, name: str) -> Member:
    kinds = (member.name, *member.kinds)
    return structs.replace(member, name=name, is_everyday=False, kinds=kinds)


class CategoryTarget:
    """Reads words as members of the category that a cue names, or as something else."""

    topic_share = 0.25

    def __init__(
        self, cue: str, vocabulary: Vocabulary, heard: Mapping[int, str], *, is_recognised: bool
    ) -> None:
        self._vocabulary, self._language = vocabulary, vocabulary.language
        self._name = category_named(cue, self._language)
        self._category = load_category(self._name, self._language)
        self._cue_words = {vocabulary.singular(self._language.normalise(w)) for w in cue.split()}
        self._is_recognised, self._heard = is_recognised, heard

    def list_likely_answers(self) -> list[str]:
        return sorted({member.name for member in self._everyday.values()})

    def read(self, tokens: Sequence[ListWord]) -> Reading | None:
        words = [token.word for token in tokens]
        heard = self._heard.get(tokens[0].position) if len(tokens) == 1 else None
        if heard and (member := self._category.member(heard.split())):
            return Reading(_EVERYDAY_MEMBER * _HEARD_AGAIN, Reason.NEAR_MISS, member.name, member)
        if member := self._category.member(words):
            return self._read_member(words, member)
        if len(tokens) == 1:
            if len(words[0]) == 1 or is_hum(words[0]):
                return None  # Some people go through the alphabet, letter by letter.
            near_miss = self._read_by_sound(tokens[0]) or self._read_mispronounced(tokens[0])
            return near_miss or self._read_unlisted(tokens[0])
        return self._read_compound(words) or self._read_modified(tokens)

    def _read_member(self, words: Sequence[str], member: Member) -> Reading | None:
        chance = _chance_of(member)
        if len(words) > 1:
            is_spelt_so = member.has_space or self._look_up(words).is_noun
            if not is_spelt_so and not self._language.conversational.isdisjoint(words):
                return None  # "Do do" is no dodo.
            parts = [part for word in words if (part := self._category.member([word]))]
            if len(parts) == len(words) and not (member.is_everyday and is_spelt_so):
                # Neighbours in a list are mostly of one group, so "tiger shark" is one answer.
                are_related = not set(parts[0].groups).isdisjoint(parts[-1].groups)
                if are_related or not is_spelt_so:
                    chance = _TWO_MEMBERS_AS_ONE * _EVERYDAY_MEMBER**2
        doubt = Doubt.UNKNOWN_WORD if member.is_ambiguous else None
        return Reading(chance, Reason.VALID, member.name, member, doubt)

    def _read_by_sound(self, token: ListWord) -> Reading | None:
        """Read a recognised word as the member that it sounds like."""
        if not self._is_recognised:
            return None
        word = self._vocabulary.singular(token.word)
        for sound in exact_sounds(word, self._language):
            if member := self._by_exact_sound.get(sound):
                chance = _EVERYDAY_MEMBER * _SAME_SOUND
                return Reading(chance, Reason.SOUNDS_THE_SAME, member.name, member)
        if not self._may_be_misheard(token):
            return None
        is_small = is_small_talk(word, self._vocabulary)
        for sound in rough_sounds(word, self._language):
            # A small word is nearly always itself: "but" is no bat.
            is_opener = word in self._language.words.sentence_openers
            if (member := self._by_rough_sound.get(sound)) and (is_opener or not is_small):
                chance = _EVERYDAY_MEMBER * _SIMILAR_SOUND
                return Reading(chance, Reason.NEAR_MISS, member.name, member, Doubt.MISHEARD)
        # A lone "there" may be the bear, and would otherwise pass for talk without a doubt.
        if is_small and token.break_before is Break.FULL:
            for sound in sound_endings(word, self._language):
                if member := self._by_ending.get(sound):
                    chance = _EVERYDAY_MEMBER * _OTHER_FIRST_SOUND
                    return Reading(chance, Reason.NEAR_MISS, member.name, member, Doubt.MISHEARD)
        return None

    def _may_be_misheard(self, token: ListWord) -> bool:
        return self._is_recognised and self._heard.get(token.position) != AS_WRITTEN

    def _read_mispronounced(self, token: ListWord) -> Reading | None:
        word = self._vocabulary.singular(token.word)
        entry = self._vocabulary.look_up(word)
        if member := self._find_broken_name(token.after_fragment, word):
            return Reading(_EVERYDAY_MEMBER * _MISPRONOUNCED, Reason.VALID, member.name, member)
        is_unknown = entry.word_class is WordClass.UNKNOWN and not token.is_capitalised
        if self._is_recognised:  # A recogniser writes what it doesn't know as a name.
            is_unknown = (
                entry.word_class in (WordClass.UNKNOWN, WordClass.NAME) and not entry.is_common
            )
        if not is_unknown or len(word) < _NEAR_SPELLING_LETTERS:
            return None
        nearest = process.extractOne(
            name_key(word),
            list(self._everyday),
            scorer=_measure_likeness,
            processor=spell_by_sound,
            score_cutoff=_NEAR_SPELLING,
        )
        if nearest is None:
            return None
        member = self._everyday[nearest[0]]
        doubt = None
        if nearest[1] < _SAME_WORD:
            doubt = Doubt.MISHEARD if self._is_recognised else Doubt.UNKNOWN_WORD
        chance = _EVERYDAY_MEMBER * _MISPRONOUNCED
        return Reading(chance, Reason.NEAR_MISS, member.name, member, doubt)

    def _find_broken_name(self, fragment: str, rest: str) -> Member | None:
        """Return the member that was said in two parts, as in "hippopot- potamus"."""
        for end in range(len(fragment), len(fragment) // 2, -1):
            is_overlap = rest.startswith(fragment[end:])
            if is_overlap and (member := self._category.member([fragment[:end] + rest])):
                return member
        return None

    def _read_unlisted(self, token: ListWord) -> Reading | None:
        """Read one word that names no listed member."""
        entry, word = self._vocabulary.look_up(token.word), self._vocabulary.singular(token.word)
        if is_small_talk(token.word, self._vocabulary) or self._names_the_category(word):
            return None
        word_class = WordClass.NAME if token.is_capitalised else entry.word_class
        if self._category.coverage is not Coverage.FULL and not self._is_unrelated(word):
            return self._read_unchecked(word, word_class)
        chance = _OUTSIDER_SHARE.get(word_class, _OTHER_SHARE) * ANY_WORD
        if word_class is WordClass.UNKNOWN:
            # In a list of animals, a word that no dictionary has is mostly a local name for one.
            return Reading(chance, Reason.UNCHECKED, word, doubt=Doubt.UNKNOWN_WORD)
        reason = Reason.NAME if word_class is WordClass.NAME else Reason.NOT_IN_CATEGORY
        if self._may_be_misheard(token):
            # People seldom stray from the category, so "hair" among fruits is likelier a pear.
            return Reading(chance, reason, word, doubt=Doubt.MISHEARD)
        is_plainly_wrong = entry.is_common or word_class is WordClass.THING
        return Reading(chance, reason, word, doubt=None if is_plainly_wrong else Doubt.UNKNOWN_WORD)

    def _is_unrelated(self, word: str) -> bool:
        """Say whether a common word names nothing like a member, in any of its senses."""
        entry, related = self._vocabulary.look_up(word), self._category.related
        is_plain = entry.is_common and entry.word_class not in (WordClass.NAME, WordClass.OTHER)
        return is_plain and bool(related) and word not in related

    def _read_compound(self, words: Sequence[str]) -> Reading | None:
        """Read a noun of two words that the dictionary has, such as "frying pan"."""
        word_class = self._look_up(words)
        if word_class is WordClass.UNKNOWN or words[0] in self._language.words.function:
            return None
        name = self._singular_name(words)
        if head := self._category.member(words[-1:]):
            if self._category.coverage is Coverage.FULL:
                return None
            # Cooking oil is an oil.
            return Reading(_UNLISTED_MEMBER, Reason.VALID, name, _make_kind_of(head, name))
        if self._category.coverage is not Coverage.FULL:
            return self._read_unchecked(name, word_class)
        return Reading(_OTHER_SHARE * ANY_WORD, Reason.NOT_IN_CATEGORY, name)

    def _read_modified(self, tokens: Sequence[ListWord]) -> Reading | None:
        """Read an answer with a word before it, such as "Exmoor pony" or "big dog"."""
        modifier, head = tokens[0].word, self.read(tokens[1:])
        if head is None or modifier in self._language.conversational or modifier == tokens[1].word:
            return None
        if modifier in self._vocabulary.phrases.descriptions:
            return replace(head, chance=head.chance * _DESCRIBED)
        word_class = self._vocabulary.look_up(modifier).word_class
        if word_class is WordClass.NAME and tokens[0].is_capitalised is False:
            return None
        if word_class not in _MODIFIER_SHARE or head.reason is Reason.NEAR_MISS:
            return None
        share = _MODIFIER_SHARE[word_class] * ANY_WORD
        if own := self._category.member([modifier]):
            is_open = self._category.coverage is Coverage.OPEN
            share = _chance_of(own) * (_UNLISTED_PAIR_OF_GOODS if is_open else _UNLISTED_PAIR)
        chance, name = head.chance * share, f"{modifier} {head.identity}"
        member = _make_kind_of(head.member, name) if head.member else None
        reading = replace(head, chance=chance, identity=name, member=member)
        if (
            self._category.coverage is Coverage.FULL
            and self._look_up([modifier, tokens[-1].word]).is_noun
        ):
            # The dictionary knows the two as one thing, but not as a member: a teddy bear.
            return replace(reading, doubt=Doubt.UNKNOWN_WORD)
        return reading

    def _read_unchecked(self, name: str, word_class: WordClass) -> Reading:
        """Credit an answer that a list which is not full lacks."""
        chance = _UNLISTED_MEMBER / (10 if " " in name else 1)
        if self._category.members:
            chance = 3 * _OUTSIDER_SHARE.get(word_class, _OTHER_SHARE) * ANY_WORD
        is_trusted = self._category.coverage is Coverage.OPEN and word_class is WordClass.UNKNOWN
        return Reading(
            chance, Reason.UNCHECKED, name, doubt=None if is_trusted else Doubt.UNCHECKED
        )

    def _names_the_category(self, word: str) -> bool:
        if self._name is None:
            return word in self._cue_words
        return category_named(word, self._language) == self._name

    def _singular_name(self, words: Sequence[str]) -> str:
        return " ".join([*words[:-1], self._vocabulary.singular(words[-1])])

    def _look_up(self, words: Sequence[str]) -> WordClass:
        return self._vocabulary.look_up(self._singular_name(words)).word_class

    @cached_property
    def _everyday(self) -> dict[str, Member]:
        return {key: each for key, each in self._category.members.items() if each.is_everyday}

    @cached_property
    def _by_exact_sound(self) -> dict[Sound, Member]:
        return self._index_by(exact_sounds)

    @cached_property
    def _by_rough_sound(self) -> dict[Sound, Member]:
        return self._index_by(rough_sounds)

    @cached_property
    def _by_ending(self) -> dict[Sound, Member]:
        return self._index_by(sound_endings)

    def _index_by(self, sounds_of: Callable[[str, Language], list[Sound]]) -> dict[Sound, Member]:
        """Index the everyday members by sound. Of two that sound alike, the commoner is kept."""
        names = sorted(self._everyday, key=lambda name: self._vocabulary.look_up(name).is_common)
        return {
            sound: self._everyday[name]
            for name in names
            for sound in sounds_of(name, self._language)
        }
