"""What a tier's name says: whose it is, and what kind of thing it holds."""

import re
from enum import Enum, auto
from typing import NamedTuple

from clinic.formats.headings import HEADINGS


class TierKind(Enum):
    WORDS = auto()
    UTTERANCES = auto()
    SPEAKERS = auto()
    """It says who speaks on another tier."""
    ANNOTATION = auto()
    UNSTATED = auto()
    """As for a tier that is only called after its speaker."""


_KIND_WORDS = {
    TierKind.ANNOTATION: HEADINGS.tiers.annotation,
    TierKind.WORDS: HEADINGS.tiers.words,
    TierKind.UTTERANCES: HEADINGS.tiers.utterances,
}
_PATTERNS = {
    kind: re.compile(rf"(?<![^\W_])(?:{names.source})(?![^\W_])", re.IGNORECASE)
    for kind, names in _KIND_WORDS.items()
}
_SPEAKERS = re.compile(HEADINGS.tiers.speakers.source, re.IGNORECASE)
# After these the whole name before the dash is the speaker's, as in our exports and MFA's.
_ENDINGS = {
    "words": TierKind.WORDS,
    "utterances": TierKind.UTTERANCES,
    "edit terms": TierKind.ANNOTATION,
}
_PROFESSION = re.compile(
    r"(?:speech|language)[\w &-]{0,20}?(?:therap|patholog|clinic)[a-z]*", re.IGNORECASE
)
_MAUS_WORDS = "ORT-MAU"  # The words, aligned by WebMAUS's phone tier.
_SEPARATORS = " -–_@()[]:%.\"'"


class TierName(NamedTuple):
    speaker: str
    """What is left without the words for its kind."""
    kind: TierKind


def parse_name(name: str) -> TierName:
    """Split a name such as "Ann - words" or "words@Ann" into its speaker and its kind."""
    name = " ".join(name.split())
    speaker, _, ending = name.rpartition(" - ")
    if speaker and ending in _ENDINGS:
        return TierName(speaker, _ENDINGS[ending])
    if _SPEAKERS.fullmatch(name):
        return TierName(name, TierKind.SPEAKERS)
    # A speech-language pathologist is a speaker, whatever those words mean elsewhere.
    profession = _PROFESSION.search(name)
    rest = name.replace(profession[0], "\n") if profession else name.replace(_MAUS_WORDS, "ort")
    kinds = [kind for kind, pattern in _PATTERNS.items() if pattern.search(rest)]
    if not kinds:
        return TierName(name, TierKind.UNSTATED)
    for kind in kinds:
        rest = _PATTERNS[kind].sub("", rest)
    speaker = rest.strip(_SEPARATORS).replace("\n", profession[0] if profession else "")
    return TierName(speaker, kinds[0])
