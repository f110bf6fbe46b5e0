"""What a piece of a transcript sounds like: a person's name, a heading, or something said.

These are only clues. The readers weigh them with where and how often the piece comes in its file.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from clinic.formats.headings import HEADINGS, ROLES
from clinic.formats.speech_clues import CLUES, OTHER_CLUES, TALK_WORDS
from clinic.languages.segmenting import has_chinese

MAX_NAME_CHARACTERS = 80

_MOST_ROLE_WORDS = 6
_CHINESE_NAME = 4  # Characters, at most.
_TOKEN = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_QUALIFIER = re.compile(r"\([^()]*\)|\[[^][]*]")
_ENDS_SENTENCE = re.compile(r"""[.?!…–—/。？！؟।-]["'”’»«“」）)\]*]{0,3}$""")

_ROLES = (ROLES.patients | ROLES.clinicians | ROLES.companions | ROLES.speakers) - ROLES.weak
_SPOKEN = TALK_WORDS | frozenset(
    """he he's him his she she's her it they they're them their this that these those there here
    am is are was were be been being do does did have has had can could would should said say says
    told tell asked ask go goes went come came got get know think thought mean like look listen see
    what what's when where which who why how but because if so then now just not no never always
    well right good fine sure really actually basically honestly anyway maybe about around again
    also only very all nothing something thing things first second third last next finally one two
    three morning afternoon evening today yesterday tomorrow monday tuesday wednesday thursday
    friday saturday sunday example reason remember until after before""".split()
).union(*(clues.spoken for clues in OTHER_CLUES))
# Chinese has no spaces, so these words are looked for anywhere: 医生 in 王医生.
_CHINESE_CLUE = re.compile(
    f"({'|'.join(sorted(filter(has_chinese, _ROLES | _SPOKEN), key=len, reverse=True))})"
)
_SPEAKER_CODE = re.compile(r"[A-Z]{1,2}[ _-]?\d{1,3}|[A-Z]|\d{1,3}|Me|Them|You")
_HEADING = re.compile(
    r"(?: (?:\w+['’]?s?\ ){0,3}"
    f"(?:{HEADINGS.cover.fields.source})"
    r"""
      | (?:date|place|length|duration|type|reason|name|number|time|purpose)\ (?:of|for)\ .*
      | \w+ed\ (?:by|on|at|from|with)
      | (?:grand\ |sub)?totals?(?:\ words)? | word\ count
      | (?:appointment|clinic|consultation|created|end|exported|generated|hospital|interview
          |meeting|part|recorded|recording|section|session|start|tape|task|test|visit)(?:\ \w\w?)?
    )(?:\ ?[#]|\ ?\(.*\))?""",
    re.IGNORECASE | re.VERBOSE,
)
_NOTE_LABEL = re.compile(r"\b(?:notes?|comments?|n\.?b)\b", re.IGNORECASE)
_DATE = re.compile(r"\d{1,4}[./-]\d\d?[./-]\d{2,4}|(?<!\S)(?:19|20)\d\d\b")
_BOILERPLATE = re.compile(
    r"""\W{0,80} (?:
        (?:transcribed|typed|checked|reviewed|proofread|generated|exported|captioned|subtitles)
            \ (?:by|on|with|using)\b.*
      | (?:end|start|beginning)\ of\ (?:the\ )?
            (?:audio|call|consultation|file|interview|meeting|recording|session|tape|transcript).*
      | (?:audio|interview|meeting|recording|session|tape|transcript|transcription)
            \ (?:end(?:s|ed)|start(?:s|ed)|begins|stop(?:s|ped)|paused|resume[sd])\b.*
      | .{1,80}\ (?:started|stopped)\ (?:the\ )?(?:transcription|recording)\W?
      | .{1,80}\ (?:joined|left)\ the\ (?:meeting|call)\W?
      | (?P<to_reader> this\ (?:\w+\ )?transcript | thank\ you\ for\ (?:using|choosing) )\b.*
      | page\ \d+(?:\ (?:of|/)\ \d+)?\W{0,80}
      | (?-i:ENDS?|THE\ END)\W{0,80}
    ) | [-–]\ ?\d+\ ?[-–]""",
    re.IGNORECASE | re.VERBOSE,
)
_PAPERWORK = re.compile(
    r"""transcri|confidential|copyright|©|https?://|www\.|anonymi[sz]|verbatim
    |\b(?:recording|document|interview|file|audio|duration|word\ count|all\ rights)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NARRATION = re.compile(
    r"(?:the )?(?:patient|participant|interviewe[er]|examiner|clinician)\b", re.IGNORECASE
)
_SECTION = re.compile(
    r"\#+\ |\W{0,5}(?:part|section|task|test|tape|side|chapter)\ (?:\d|[A-Z]\b|[IVX]+\b)",
    re.IGNORECASE | re.VERBOSE,
)


def _tokens(text: str) -> list[str]:
    tokens = _TOKEN.findall(text.replace("’", "'"))
    if not has_chinese(text):
        return tokens
    return [piece for token in tokens for piece in _CHINESE_CLUE.split(token) if piece]


def _asks(text: str) -> bool:
    return "?" in text or "？" in text or "؟" in text


def drop_brackets(label: str) -> str:
    """Remove what is in brackets from a label such as "Ann Lee (Memory Clinic)"."""
    return " ".join(_QUALIFIER.sub(" ", label).split())


@lru_cache(maxsize=1 << 12)
def names_role(label: str) -> bool:
    """True for "Doctor", "Patient's wife", "Speaker 2" or "P": labels that only speakers have."""
    if (
        is_clause(label)
        or is_heading(label)
        or len(drop_brackets(label).split()) > _MOST_ROLE_WORDS
    ):
        return False
    words = (token.lower().removesuffix("'s").rstrip("0123456789") for token in _tokens(label))
    return not _ROLES.isdisjoint(words) or _SPEAKER_CODE.fullmatch(label) is not None


def ends_with_role(text: str) -> bool:
    return any(token.lower() in _ROLES for token in _tokens(text)[-1:])


@lru_cache(maxsize=1 << 12)
def is_clause(label: str) -> bool:
    """True for words that run into a colon in mid-speech, such as "So the thing is"."""
    if _SPEAKER_CODE.fullmatch(label) or "@" in label:
        return False
    tokens = _tokens(drop_brackets(label))
    if any(token.lower() in _ROLES for token in tokens):
        tokens = [t for t in tokens if t.lower() not in ("one", "two", "three", "first", "second")]
    if len(tokens) > 1 and any(t in _SPOKEN and t not in ROLES.name_particles for t in tokens):
        return True
    words = {token.lower() for token in tokens if not token.isdigit()}
    return (
        bool(words)
        and words <= _SPOKEN | CLUES.links
        and not re.fullmatch(r"[A-Z. ]{1,5}\.", label)
    )


@lru_cache(maxsize=1 << 12)
def is_capitalised(label: str) -> bool:
    """True if it is written as names are: "Jan de Vries", "LEE, Ann (ward 3)", "P01"."""
    parts = drop_brackets(label).split()
    if not parts or len(label) > MAX_NAME_CHARACTERS or not _tokens(label):
        return False
    if has_chinese(label) and re.search("[，。、！？]", label):
        return False
    return not parts[-1].islower() and all(
        not p.islower() or p in ROLES.name_particles for p in parts
    )


@lru_cache(maxsize=1 << 12)
def is_heading(label: str) -> bool:
    """True for the name of a field on a cover page, such as "DOB" or "Date of interview"."""
    if len(label) > MAX_NAME_CHARACTERS or not _HEADING.fullmatch(label):
        return False
    *before, last = label.split()
    # Page is a surname too, and "by that time" is speech.
    is_person = last.lower() in ("page", "key", "place") and bool(before)
    return not is_person and _SPOKEN.isdisjoint(word.lower() for word in before)


def is_note_label(label: str) -> bool:
    """True for the label of a typist's own remark, which may be worded as speech is."""
    return _NOTE_LABEL.search(label) is not None


def is_name(label: str) -> bool:
    """True if the label, taken alone, looks like a speaker's."""
    if names_role(label):
        return True
    looks_right = is_capitalised(label) or "@" in label
    return looks_right and not (is_clause(label) or is_heading(label) or _DATE.search(label))


def ends_sentence(text: str) -> bool:
    return _ENDS_SENTENCE.search(text[-8:].rstrip()) is not None


def is_conversational(text: str) -> bool:
    """True for a question, a greeting, a filler, or talk of "I" and "you"."""
    return _asks(text) or any(token.lower() in TALK_WORDS for token in _tokens(text))


def sounds_spoken(text: str) -> bool:
    """True if it has any of the small words that speech is full of, and titles lack."""
    return _asks(text) or any(token.lower() in _SPOKEN for token in _tokens(text))


def is_field_value(text: str) -> bool:
    """True for a name, a code or a date, as a cover page has them after "Patient:"."""
    if sounds_spoken(text):
        return False
    name, *others = re.split("[,，、]", text)
    if has_chinese(text):  # It has no capitals, so only its length shows a name.
        return not ends_sentence(text) and len(re.sub(r"[\W\d]", "", text)) <= _CHINESE_NAME
    if others and ends_sentence(text) and " " not in name and not _is_first_name(others):
        return False  # "Cat, dog, horse." is a list.
    if len(_tokens(text)) > 1:
        return is_capitalised(name) and not ends_sentence(text.removesuffix("."))
    return any(character.isdigit() for character in text) and not ends_sentence(text)


def _is_first_name(parts: list[str]) -> bool:
    """True for what follows the comma in "Brown, John" or in "Brown, John, 78"."""
    return is_capitalised(parts[0]) and all(re.search(r"\d", part) for part in parts[1:])


def is_boilerplate(line: str) -> bool:
    """True for what programs and typists add, such as "Page 2 of 3" or "End of recording"."""
    match = _BOILERPLATE.fullmatch(line)
    return match is not None and (bool(match["to_reader"]) or not is_conversational(line))


def is_about_the_file(line: str) -> bool:
    """True for a remark on the document, as a footer has, such as "Strictly confidential"."""
    return _PAPERWORK.search(line) is not None and not is_conversational(line)


def is_narration(line: str) -> bool:
    """True for a typist's account of the visit, such as "The patient is shown the picture"."""
    return _NARRATION.match(line) is not None and not is_conversational(line)


def is_section_title(line: str) -> bool:
    """True for "Part 2", "Task 1: animals" or "# History"."""
    return _SECTION.match(line) is not None and not is_conversational(line)


def mostly(facts: Iterable[object]) -> bool:
    """True if more than half are true."""
    truths = [bool(fact) for fact in facts]
    return 2 * sum(truths) > len(truths)
