"""Release 0.2.0's marking of the Cookie Theft's 23 information units (Croisile et al. 1996).

The units are theirs. The words that count as a mention of each are this project's.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from clinic.dialogue.sentences import Dialogue, Sentence
from clinic.scoring.release_0_2_0.words import FUNCTION_WORDS

_BOY = r"(boy|son|brother|lad|laddie|young (fellow|fella|man)|johnny|junior)"
_GIRL = r"(girl|daughter|sister|lass|lassie)"
_WOMAN = r"(woman|mother|mum|mom|mam|mummy|mommy|mama|lady|housewife|wife)"
_COOKIE = r"(cookie|biscuit|bickie|bikkie)"
_CHILDREN = r"(children|kids|boy|girl|son|daughter|them|behind her)"
_WATER = r"(water|sink|tap|faucet|basin)"
_UNAWARE = (
    r"(oblivious|unaware|unconcerned|indifferent|ignor\w+|"
    r"(not|\w+n't|no) (\w+ ){0,3}(notic\w+|aware|attention|realis\w+|realiz\w+|bothered|car(e|ing)|"
    r"concerned|watching|see|seen))"
)
_UNITS = {
    "boy": _BOY,
    "girl": _GIRL,
    "woman": _WOMAN,
    "kitchen": "kitchen",
    "outside": r"(outside|outdoors|garden|yard|backyard|lawn|path|driveway|tree|bush|shrub|grass)",
    "cookie": _COOKIE,
    "jar": rf"(jar|{_COOKIE} (tin|barrel|box))",
    "stool": r"(stool|footstool|stepstool)",
    "sink": r"(sink|basin)",
    "plate": r"(plate|a dish)",
    "dishcloth": r"(dish ?cloth|dish ?rag|dishtowel|towel|cloth|rag)",
    "water": r"(water|puddle)",
    "window": "window",
    "cupboard": r"(cupboard|cabinet|shelf|shelves)",
    "dishes": r"(dishes|cup|saucer|bowl|crockery|washing[ -]up|pots)",
    "curtains": r"(curtain|drape)",
    "boy taking or stealing": r"(steal\w*|stole\w*|pinch\w+|nick\w+|raid\w+|swip\w+|helping "
    rf"(him|them)sel\w+|(tak|took|get|got|grab|reach|sneak)\w* (\w+ ){{0,4}}({_COOKIE}|jar))",
    "boy or stool falling": r"((?<!water is )(?<!water's )fall(ing|en)?|fell|tipping|tip over|"
    r"toppl\w+|tumbl\w+|wobbl\w+|tilt\w+|overbalanc\w+|losing his balance|going over)",
    "woman drying or washing dishes": r"(drying|dries|washing|washes|wiping|wipes|"
    r"doing (the |her )?(dishes|pots))",
    "water overflowing": r"(overflow\w*|overrun\w*|flood\w*|spill\w*|(run|pour|flow|splash)\w* "
    rf"(all )?(over|out|onto|on|down)|{_WATER}('s| is)? (running|pouring))",
    "girl doing something": rf"{_GIRL}('s)? (\w+ ){{0,5}}(reach|ask|laugh|giggl|want|wait|hold|"
    r"point|shush|hush|tell|say|beg|eat|hand|finger)\w*",
    "woman unconcerned by the overflow": rf"({_UNAWARE} (\w+ ){{0,6}}({_WATER}|overflow\w*|flood)|"
    rf"{_WATER}\b.*\b{_UNAWARE}|daydream\w*|miles away|world of her own)",
    "woman indifferent to the children": rf"({_UNAWARE} (\w+ ){{0,6}}{_CHILDREN}|behind her back|"
    r"her back (\w+ )?(turned|to))",
}
_PATTERNS = {unit: re.compile(rf"\b{words}(e?s|'s)?\b") for unit, words in _UNITS.items()}
UNIT_COUNT = len(_UNITS)

# Any two of these make it the Cookie Theft. Other pictures have boys, women and water too.
_TELLING_UNITS = frozenset(
    ("cookie", "jar", "stool", "sink", "water overflowing", "woman drying or washing dishes")
)
_MANY_UNITS = 5  # Or one of those, among so many.
# The Boston Diagnostic Aphasia Examination's own words for this picture.
_ITS_INSTRUCTION = re.compile(
    r"everything (that )?you (can )?see (going on|happening)|cookie theft"
)
_NEAR_MISSES = re.compile(
    r"(one|thing|stuff|chair|table|ladder|step|floor|kid|child|children|people|picture|house|hand|"
    r"tap|mess|lot|bit|side|top)s?"
)
_MAX_STRANGE_NOUNS = 2  # More show another scene, even after that instruction.


@dataclass(frozen=True)
class PictureScore:
    mentions: dict[str, Sequence[int]]
    """By unit, the positions of its first mention."""

    @property
    def missed(self) -> list[str]:
        return [unit for unit in _UNITS if unit not in self.mentions]


def units_in(sentences: Sequence[Sentence]) -> dict[str, Sequence[int]]:
    first_mentions = {
        unit: next((found for each in sentences for found in each.matches(pattern)), None)
        for unit, pattern in _PATTERNS.items()
    }
    return {unit: positions for unit, positions in first_mentions.items() if positions}


def telling_units(sentences: Sequence[Sentence]) -> int:
    """Count the units that these mention that other pictures seldom have."""
    return len(_TELLING_UNITS.intersection(units_in(sentences)))


def score_picture(
    dialogue: Dialogue, sentences: Sequence[Sentence], name: str, speaker: str
) -> PictureScore | None:
    """Mark one speaker in the task `name`. Return None unless the picture is the Cookie Theft."""
    own = [sentence for sentence in sentences if sentence.speaker == speaker]
    is_known = "cookie" in name.casefold() or _sounds_like_it(sentences)
    if not is_known and any(_ITS_INSTRUCTION.search(sentence.text) for sentence in sentences):
        # Someone who can name nothing in it must get a low score, not none.
        is_known = name == "picture" and len(_strange_nouns(dialogue, own)) <= _MAX_STRANGE_NOUNS
    return PictureScore(units_in(own)) if is_known else None


def _sounds_like_it(sentences: Sequence[Sentence]) -> bool:
    telling = telling_units(sentences)
    return telling >= 2 or (telling == 1 and len(units_in(sentences)) >= _MANY_UNITS)


def _strange_nouns(dialogue: Dialogue, sentences: Sequence[Sentence]) -> set[str]:
    """Find the nouns that name nothing in the Cookie Theft."""
    return {
        word
        for sentence in sentences
        for position, word in zip(sentence.positions, sentence.words, strict=True)
        if dialogue.transcript.tags[position].pos in ("NN", "NNS") and word not in FUNCTION_WORDS
        if not any(each.fullmatch(word) for each in (_NEAR_MISSES, *_PATTERNS.values()))
    }
