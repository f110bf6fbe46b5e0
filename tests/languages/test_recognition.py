"""A recording gets its own language unasked."""

import pytest

import clinic
from clinic.core.errors import InputError
from clinic.core.facts import Standing
from clinic.core.statements import Topic


@pytest.mark.slow
def test_a_real_german_voice_is_recognised_as_german(data):
    clip = data / "languages" / "fleurs" / "fleurs-de-005.ogg"
    analysis = clinic.analyze(clip)
    assert analysis.transcript.language.code == "de"
    assert analysis.version.standing(Topic.LANGUAGE) is Standing.PROPOSED
    assert {"um", "Sandbänke", "Lebensräume"} < {word.text for word in analysis.transcript.words}
    assert analysis.speakers[0].measures["filled_pauses"] == 0
    with pytest.raises(InputError, match="seems to be German, not French"):
        clinic.analyze(clip, language="fr")


def test_whispers_mandarin_is_split_into_words_that_know_their_tokens():
    from whisper.tokenizer import get_tokenizer

    from clinic.speech.recognisers.whisper.words import split_words

    tokenizer = get_tokenizer(True, language="zh")
    tokens = tokenizer.encode("呃，我想去医院。")
    words = split_words(tokens, tokenizer)
    assert [text for text, _ in words] == ["呃，", "我", "想", "去", "医院。"]
    assert tokenizer.decode([tokens[i] for i in words[-1][1]]) == "医院"
