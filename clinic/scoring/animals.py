"""Which words name an animal."""

from collections.abc import Sequence
from functools import cache

from clinic.languages import ENGLISH
from clinic.system.files import MODELS

MAX_NAME_WORDS = 3
_FULL_NAMES = {
    "budgie": "budgerigar",
    "chimp": "chimpanzee",
    "croc": "crocodile",
    "doggy": "dog",
    "doggie": "dog",
    "gator": "alligator",
    "hippo": "hippopotamus",
    "rhino": "rhinoceros",
    "roo": "kangaroo",
}


@cache
def _names() -> frozenset[str]:
    return frozenset((MODELS / "animals" / "animals.txt").read_text("utf-8").splitlines())


def animal_named(words: Sequence[str]) -> str | None:
    """The animal that these normalised words name, in one spelling: "hippopotamus" for "hippos"."""
    *first, last = " ".join(words).replace("-", " ").split() or [""]
    # The singular comes first, since WordNet also lists some plurals, such as "cows".
    forms = ENGLISH.lemma(last), last
    name = next((each for form in forms if (each := _spaced(first, form))), None)
    return name and _FULL_NAMES.get(name, name).replace(" ", "")


def _spaced(first: Sequence[str], last: str) -> str | None:
    name = " ".join([*first, last])
    return name if name in _names() else None
