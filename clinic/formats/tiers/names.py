"""What a tier's name says: whose it is, and what kind of thing it holds."""

import re
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    WORDS = auto()
    UTTERANCES = auto()
    SPEAKERS = auto()
    """It says who speaks on another tier."""
    ANNOTATION = auto()
    UNSTATED = auto()
    """As for a tier that is only called after its speaker."""


_KIND_WORDS = {
    Kind.ANNOTATION: (
        "phones?|phonemes?|phon|phonetic|phonology|ipa|sampa|segments|syllables?|syll|kan|kas|mau|"
        "mas|translations?|ft[a-z]?|gls|gloss(?:es)?|ge|mb|pos|mor|morph(?:emes?|ology)?|"
        "gra|lemmas?|"
        "\\w*language|markers?|comments?|notes?|remarks?|observations?|chunks?|events?|noises?|"
        "laughter|gestures?|gaze|tones?|pitch|prosody|intonation|silences?|pauses?|repairs|"
        "d[iy]sfluenc(?:y|ies)|fillers|errors?|codes?|coding|scores?|tags?|ref|ids?|tasks?|topics?|"
        "sections?|phases?|(?:speech|dialog(?:ue)?)[ _-]?acts?"
    ),
    Kind.WORDS: "words?|wor|tokens?|ort",
    Kind.UTTERANCES: (
        "utterances?|utts?|phrases?|sentences?|ortho(?:graphy|graphic)?|transcript(?:ion)?s?|text|"
        "txt?|trn|speech|turns?|default"
    ),
}
_PATTERNS = {
    kind: re.compile(rf"(?<![^\W_])(?:{names})(?![^\W_])", re.IGNORECASE)
    for kind, names in _KIND_WORDS.items()
}
_SPEAKERS = re.compile(
    r"(speaker|spk|talker|participant|role)s?([ _-]?(ids?|names?))?|who|diari[sz]ation",
    re.IGNORECASE,
)
# After these the whole name before the dash is the speaker's, as in our exports and MFA's.
_ENDINGS = {"words": Kind.WORDS, "utterances": Kind.UTTERANCES, "edit terms": Kind.ANNOTATION}
_PROFESSION = re.compile(
    r"(?:speech|language)[\w &-]{0,20}?(?:therap|patholog|clinic)[a-z]*", re.IGNORECASE
)
_MAUS_WORDS = "ORT-MAU"  # The words, aligned by WebMAUS's phone tier.
_SEPARATORS = " -–_@()[]:%.\"'"


class Name(NamedTuple):
    speaker: str
    """What is left without the words for its kind."""
    kind: Kind


def parse_name(name: str) -> Name:
    """("Ann", WORDS) for "Ann - words" and for "words@Ann"."""
    name = " ".join(name.split())
    speaker, _, ending = name.rpartition(" - ")
    if speaker and ending in _ENDINGS:
        return Name(speaker, _ENDINGS[ending])
    if _SPEAKERS.fullmatch(name):
        return Name(name, Kind.SPEAKERS)
    # A speech-language pathologist is a speaker, whatever those words mean elsewhere.
    profession = _PROFESSION.search(name)
    rest = name.replace(profession[0], "\n") if profession else name.replace(_MAUS_WORDS, "ort")
    kinds = [kind for kind, pattern in _PATTERNS.items() if pattern.search(rest)]
    if not kinds:
        return Name(name, Kind.UNSTATED)
    for kind in kinds:
        rest = _PATTERNS[kind].sub("", rest)
    speaker = rest.strip(_SEPARATORS).replace("\n", profession[0] if profession else "")
    return Name(speaker, kinds[0])
