"""A language's model-written phrases, and the fluent lists that are made from them."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from msgspec import Struct

from clinic.languages import Language
from clinic.languages.data import read_data
from clinic.languages.fluency import fluency_words

_ITEMS = (3, 14)  # The least and the most in a list.
_LEAD_IN_SHARE, _FILLER_SHARE = 0.2, 0.15


class Phrases(Struct, frozen=True, forbid_unknown_fields=True):
    """A file of models/multilingual/data. A phrase that is listed twice is likelier."""

    fillers: tuple[str, ...]
    editing: tuple[str, ...]
    """What a speaker says between a slip and its correction."""
    markers: tuple[str, ...]
    """Edit terms that also come where nothing is repaired."""
    replies: tuple[str, ...]
    """Whole utterances such as "yes", which are often said twice and then are no repair."""
    lead_ins: tuple[str, ...]
    """What may come before an item of a list."""
    train: str
    """Turns in the markup of the English synthetic answers, one on each line."""
    test: str
    """Fluent turns, which are never trained on."""
    translations: str
    """Entries such as "the: der die das", between semicolons: an English word, and its likes."""


def read_phrases(folder: Path, language: Language) -> Phrases:
    return read_data(folder / f"{language.code}.toml", Phrases)


def invent_lists(phrases: Phrases, language: Language, count: int, random: Random) -> Iterator[str]:
    """Yield turns that hold no repair: animals, words with one initial, digits and counting."""
    animals = sorted(set(fluency_words(language).members.values()))

    def spelt(number: int) -> str:
        return language.spell_numbers(str(number)).replace("_", " ").strip()

    for _ in range(count):
        length, write = random.randint(*_ITEMS), random.choice((str, spelt))
        first, step = random.randint(20, 100), random.choice((1, -1, -3, -7))
        initial = random.choice(animals)[0]
        alike = [animal for animal in animals if animal[0] == initial]
        named = (
            random.sample(animals, length),
            random.sample(animals, length),
            random.sample(alike, min(length, len(alike))),
        )
        numbers = (
            [write(random.randrange(10)) for _ in range(length)],
            [write(n) for n in range(first, 0 if step < 0 else first + length, step)[:length]],
        )
        items = random.choice((*named, *numbers))
        usual = random.choice(("", "", *phrases.lead_ins)) if items in named else ""
        said = []
        for item in items:
            if random.random() < _FILLER_SHARE:
                said.append(f"{{{random.choice(phrases.fillers)}}}")
            is_led_in = items in named and random.random() < _LEAD_IN_SHARE
            said.append(f"{random.choice(phrases.lead_ins) if is_led_in else usual} {item},")
        yield " ".join(said).removesuffix(",") + "."
