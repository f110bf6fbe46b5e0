"""Say which test a task's name states, as a sheet, a table's column or a CHAT gem has it."""

import re
from collections.abc import Iterable

from clinic.core.administrations import Test, TestKind
from clinic.languages import ENGLISH, Language
from clinic.scoring.finding.cues import CueReader
from clinic.scoring.finding.model import model_for

_PLACEHOLDERS = {
    "{letter}": r"(?P<letter>[^\W\d])",
    "{number}": r"(?P<number>\d+)",
    "{category}": r"(?P<category>.+)",
    "{anything}": r"(?P<anything>.+)",
}


def find_named_test(name: str, language: Language = ENGLISH) -> Test | None:
    """Return the test that a name wholly names, with its cue if the name has one.

    "Animal naming" and "Letter F" name tests. "History" doesn't, although it holds "story".
    """
    model = model_for(language)
    if model is None:
        return None
    plain = _strip_name(name, ())
    bare = _strip_name(name, model.wording.name_padding)
    for text in dict.fromkeys([plain, bare]):
        for kind, templates in model.wording.test_names.items():
            for template in templates:
                cue = _match_template(template, text, CueReader(model, language))
                if cue is not None:
                    return Test(TestKind(kind), cue)
    return None


def names_conversation(name: str, language: Language = ENGLISH) -> bool:
    """Say whether a name, such as "History", states that its stretch is no test."""
    model = model_for(language)
    return model is not None and _strip_name(name, ()) in model.wording.conversation_names


def _strip_name(name: str, padding: Iterable[str]) -> str:
    """Return a name in lower case, without its punctuation or these phrases."""
    text = " " + " ".join(re.findall(r"[^\W_]+", name.casefold())) + " "
    for phrase in sorted(padding, key=len, reverse=True):
        text = text.replace(f" {phrase} ", " ")
    return text.strip()


def _match_template(template: str, text: str, reader: CueReader) -> str | None:
    """Return the cue that a name has by this template, or None if it doesn't fit the template."""
    words, _, cue = template.partition("=")
    pattern = " ".join(_PLACEHOLDERS.get(word) or re.escape(word) for word in words.split())
    if not (found := re.fullmatch(pattern, text)):
        return None
    parts = found.groupdict()
    if "category" in parts:
        return reader.name_category(parts["category"])
    if "anything" in parts:
        return reader.name_category(parts["anything"]) or parts["anything"]
    if "number" in parts:
        return f"trial {int(parts['number'])}"
    return cue or parts.get("letter", "").upper()
