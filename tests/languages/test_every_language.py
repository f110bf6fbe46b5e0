"""What every language must do. Each folder in clinic/languages is tested, and so is a toy."""

import pickle
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict

from clinic.core.transcript import Role, TaggedTranscript, Tags, Word
from clinic.dialogue.roles import assign_roles
from clinic.languages import get_language, language_codes
from clinic.measures.catalogue import MEASURES, measure
from clinic.measures.conversation import Conversation
from clinic.measures.needs import lacking_in_language
from clinic.measures.sample import Sample
from clinic.system.files import MODELS, tagger_folder

UNIVERSAL_TAGS = set(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)


@pytest.fixture(params=[*language_codes(), "xx"])
def language(request, toy):
    return get_language(request.param)


def test_it_has_its_codes_and_one_object(language):
    assert re.fullmatch("[a-z]{2}", language.code)
    assert re.fullmatch("[a-z]{3}", language.settings.iso_639_3)
    assert get_language(language.code.upper()) is language
    assert pickle.loads(pickle.dumps(language)) is language


def test_each_filler_is_one_however_it_is_punctuated(language):
    assert language.fillers
    for filler in language.fillers:
        assert language.normalise(f"{filler.capitalize()},") == filler
        assert language.is_filled_pause(f"{filler}...")
    assert not any(map(language.is_filled_pause, language.words.function | language.number_words))


def test_its_lists_hold_only_normalised_words(language):
    words = language.number_words.union(*asdict(language.words).values())
    assert [word for word in words if language.normalise(word) != word] == []


def test_no_phrase_is_found_in_an_empty_sentence(language):
    assert [name for name, each in asdict(language.phrases).items() if each.is_in("")] == []


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=st.text(max_size=20) | st.text("aeghimnrsuä-'’.,?↫≠^:0123 ", max_size=12))
def test_its_functions_take_any_text(language, text):
    assert "".join(language.tokens(text)) == "".join(text.split())
    word = language.normalise(text)
    assert word == word.lower()
    assert language.repeats(text, text)
    assert bool(language.lemma(word)) == bool(language.stem(word)) == bool(word)
    assert language.syllables(text) >= any(map(str.isalpha, word))
    assert min(language.stuttering(text)) >= 0
    if language.settings.numbers.num2words:
        assert not re.search(r"\d", language.spell_numbers(text))


def test_its_parts_of_speech_are_universal(language):
    for tag in language.settings.parts_of_speech:
        (part,) = language.parts_of_speech(tag)
        assert part.tag in UNIVERSAL_TAGS
    assert language.parts_of_speech("?")[0].tag == "X"


def test_the_taggers_and_reference_groups_that_it_names_exist(language):
    from clinic.tagging.storage import load_model

    for tagger in language.models.taggers:
        assert load_model(tagger_folder(tagger)).language is language
        if language.models.reference:
            assert (MODELS / language.models.reference / tagger).is_dir()


def test_a_measure_is_empty_where_the_language_lacks_what_it_needs(language):
    filler = min(language.fillers)
    said = [("A", "Kala?"), ("B", "Miro"), ("B", filler), ("B", "tavu.")]
    words = tuple(Word(text, who, n, n + 0.4) for n, (who, text) in enumerate(said))
    tags = tuple(Tags("NN", edit_term=text == filler) for _, text in said)
    transcript = TaggedTranscript(words, tags=tags, language=language)
    roles = assign_roles(transcript, {"B": Role.PATIENT}, {}).roles
    values = measure(Sample(Conversation.of(transcript, roles), "B"))

    assert [values[n] for n in ("words", "turns", "filled_pauses", "short_pauses")] == [3, 1, 1, 2]
    for name, each in MEASURES.items():
        if each.why_empty(lacking_in_language(language)):
            assert values[name] is None, name
