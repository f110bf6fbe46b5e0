"""The words that release 0.2.0 took for animals. They come from WordNet (animals.LICENSE)."""

import gzip
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from clinic.scoring.release_0_2_0.words import singulars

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
    listed = gzip.decompress(Path(__file__).with_name("animals.txt.gz").read_bytes())
    return frozenset(listed.decode().splitlines())


def animal_named(words: Sequence[str]) -> str | None:
    """Return the animal that these normalised words name: "hippopotamus" for "hippos"."""
    *first, last = " ".join(words).replace("-", " ").split() or [""]
    # The singular comes first, since WordNet also lists some plurals, such as "cows".
    name = next((each for form in singulars(last) if (each := _spaced(first, form))), None)
    return name and _FULL_NAMES.get(name, name).replace(" ", "")


def _spaced(first: Sequence[str], last: str) -> str | None:
    name = " ".join([*first, last])
    return name if name in _names() else None
