"""Settling a visit's language: what a user stated, else what its file states, else a proposal."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, TypeVar

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.facts import Fact, Standing
from clinic.core.statements import Topic
from clinic.core.transcript import Transcript
from clinic.formats.document import Document
from clinic.languages import ENGLISH, Language, find_language, get_language
from clinic.languages.identification import foreign_words
from clinic.languages.proposal import Proposal, propose_language
from clinic.pipeline.models import ModelSet

_Result = TypeVar("_Result")
_MOSTLY_FOREIGN = 0.9  # Of a transcript's words. With fewer, the others are still measured.
_STATED = Fact(Topic.LANGUAGE, Standing.STATED)


class SpokenLanguage(NamedTuple):
    """A visit's language, and how sure that is."""

    language: Language
    fact: Fact = _STATED
    foreign: frozenset[int] = frozenset()
    """The positions of the typed words in another language, which the file doesn't leave out."""

    @classmethod
    def of(cls, proposal: Proposal) -> "SpokenLanguage":
        standing = Standing.PROPOSED if proposal.is_sure else Standing.OPEN
        probability = proposal.probability and round(proposal.probability, 3)
        return cls(proposal.language, Fact(Topic.LANGUAGE, standing, probability))

    @classmethod
    def of_recording(cls, stated: str | None, earlier: Analysis | None) -> "SpokenLanguage":
        """Choose the language in which to begin recognising a recording."""
        if stated:
            return cls(get_language(stated))
        if earlier and earlier.provenance.source == "recognised":
            for fact in earlier.version.facts:
                if fact.topic is Topic.LANGUAGE and fact.standing is not Standing.STATED:
                    return cls(earlier.transcript.language, fact)
        return cls.of(Proposal(ENGLISH))

    def applied_to(self, document: Document) -> Document:
        """Return the document in this language, with its foreign words left out."""
        transcript = replace(document.transcript, language=self.language)
        return replace(document, transcript=transcript, left_out=document.left_out | self.foreign)


def settle_typed_language(
    document: Document, stated: str | None, english: ModelSet
) -> SpokenLanguage:
    """Settle a transcript's language, and find its stretches in another.

    Refuse a transcript that has next to nothing in the language that was stated for it.
    """
    transcript = document.transcript
    find_foreign = cache(partial(_find_foreign_words, transcript, english))
    if language := get_language(stated) if stated else document.language:
        spoken = SpokenLanguage(language)
    else:
        spoken = SpokenLanguage.of(propose_language(transcript, lambda: find_foreign(ENGLISH)))
    foreign = find_foreign(spoken.language)
    if len(foreign) > _MOSTLY_FOREIGN * sum(map(len, transcript.streams.values())):
        if spoken.fact.standing is Standing.STATED:
            raise InputError(f"it is not in {spoken.language.name}; state the right language")
        return spoken._replace(fact=replace(spoken.fact, standing=Standing.OPEN))
    return spoken._replace(foreign=foreign - document.left_out)


def recognise_in_its_language(
    recognise: Callable[[Language], _Result], expected: SpokenLanguage
) -> tuple[SpokenLanguage, _Result]:
    """Recognise a recording, and begin again if its first minutes are in another language.

    So English costs no time for identification. A language that was stated is never replaced.
    """
    from clinic.speech.recognisers.whisper.language import OtherLanguageError

    try:
        return expected, recognise(expected.language)
    except OtherLanguageError as other:
        if expected.fact.standing is Standing.STATED:
            raise
        if (language := find_language(other.code)) is None:
            raise InputError(f"{other}, and that can't be analysed") from None
        spoken = SpokenLanguage.of(Proposal(language, other.probability))
    return spoken, recognise(language)


def _find_foreign_words(
    transcript: Transcript, english: ModelSet, language: Language
) -> frozenset[int]:
    if language is ENGLISH:
        # The tagger's vocabulary is loaded anyway, and has the small words of talk.
        knows = english.tagger.model.featurise.knows
    elif language.has_word_list:
        knows = language.knows
    else:
        return frozenset()
    return foreign_words(replace(transcript, language=language), knows)
