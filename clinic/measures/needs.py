"""What a measure needs of a transcript and its language. Where that is lacking, it is empty."""

from enum import StrEnum

from clinic.dialogue.columns import WordColumns
from clinic.languages import Language


class Need(StrEnum):
    """Something that a measure needs. The values are the codes for why a measure is empty."""

    WORD_TIMES = "word_times"
    TURN_TIMES = "turn_times"
    RECORDING = "recording"
    WRITTEN_STUTTERING = "written_stuttering"
    TAGGER = "tagger"
    PARTS_OF_SPEECH = "parts_of_speech"
    LANGUAGE_MODEL = "language_model"
    FILLERS = "fillers"
    REPEATS = "repeats"
    UH_AND_UM = "uh_and_um"
    WORD_LISTS = "word_lists"
    SYLLABLES = "syllables"
    CLARIFICATION_MODEL = "clarification_model"


DESCRIPTIONS = {
    Need.WORD_TIMES: "each word's time, as a recording gives",
    Need.TURN_TIMES: "each turn's own start and end, or each word's",
    Need.RECORDING: "the recording, and not only a transcript",
    Need.WRITTEN_STUTTERING: "a transcript in which stuttering is written out",
    Need.TAGGER: "a disfluency tagger for the language",
    Need.PARTS_OF_SPEECH: "parts of speech for the language",
    Need.LANGUAGE_MODEL: "a tagger that predicts the language's next word",
    Need.FILLERS: "a list of the language's filled pauses",
    Need.REPEATS: "a tagger for the language, or a list of its filled pauses",
    Need.UH_AND_UM: 'a language whose filled pauses are like "uh" and "um"',
    Need.WORD_LISTS: "the language's function words and word-finding phrases",
    Need.SYLLABLES: "a way to count the language's syllables",
    Need.CLARIFICATION_MODEL: "a model of the language's requests for clarification",
}
"""Each need in words that complete the sentence "It needs ..."."""


def lacking_in_language(language: Language) -> frozenset[Need]:
    """Find what no transcript in this language can have."""
    words, phrases = language.words, language.phrases
    word_lists = (
        words.function,
        phrases.word_search,
        phrases.empty_word,
        phrases.opens_not_knowing,
    )
    is_met = {
        Need.TAGGER: bool(language.models.tagger),
        Need.PARTS_OF_SPEECH: bool(language.models.tagger and language.settings.parts_of_speech),
        Need.LANGUAGE_MODEL: language.models.taggers_predict_words,
        Need.FILLERS: bool(language.fillers),
        Need.REPEATS: bool(language.models.tagger or language.fillers),
        Need.UH_AND_UM: language.fillers >= {"uh", "um"},
        Need.WORD_LISTS: all(word_lists),
        Need.SYLLABLES: bool(language.settings.spelling.vowel),
        Need.CLARIFICATION_MODEL: bool(language.models.clarification),
    }
    return frozenset(need for need in is_met if not is_met[need])


def lacking_in(columns: WordColumns) -> frozenset[Need]:
    """Find what a transcript, or its language, lacks."""
    transcript, texts = columns.transcript, columns.texts.counts()
    words, language = transcript.words, transcript.language
    is_met = {
        Need.WORD_TIMES: transcript.has_word_times,
        Need.TURN_TIMES: transcript.has_turn_times,
        Need.RECORDING: any(word.level_db is not None or word.pitch_hz for word in words),
        # Recognisers and most typists never write it, so its absence alone means nothing.
        Need.WRITTEN_STUTTERING: any(any(language.stuttering(text)) for text in texts),
    }
    return lacking_in_language(language).union(need for need in is_met if not is_met[need])
