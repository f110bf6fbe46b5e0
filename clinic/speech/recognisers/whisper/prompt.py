"""The text that Whisper is given before each window."""

from clinic.languages import ENGLISH, Language
from clinic.speech.recognisers.conventions import conventions_of

PROMPT = (
    "Okay. And, um, is it, uh, is it f- far? "
    "Well, um, I th- I think the, the garden is, uh, qui- quite big."
)
"""Whisper writes in the style of what it is told came before. Without this it tidies speech.

It takes three cut-off words for Whisper to write any. After a question it more often passes over
a window's first sentence, so the text ends with a statement.
"""

LIVE_PROMPT = (
    "Well, um, I think the, the garden is, uh, qui- quite big. Okay. And, um, is it, uh, is it far?"
)
"""The prompt for live tagging, whose small models drop repeated words when given `PROMPT`."""


def prompt_for(language: Language) -> str:
    """Return the prompt for a recording in this language, which may have none."""
    return PROMPT if language is ENGLISH else conventions_of(language).prompt


def live_prompt(language: Language) -> str:
    return LIVE_PROMPT if language is ENGLISH else prompt_for(language)
