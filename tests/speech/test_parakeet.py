"""The real Parakeet: against its makers' code, on synthetic recordings, and its converted file."""

import os
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

import clinic
from clinic.core.errors import InputError, ModelError
from clinic.core.lexicon import is_word
from clinic.languages import ENGLISH
from clinic.speech.activity import Track
from clinic.speech.audio import FULL_SCALE, SAMPLE_RATE
from clinic.speech.recognisers.loading import load_recogniser
from clinic.speech.recognisers.parakeet import weights
from clinic.speech.recognisers.parakeet.recogniser import ParakeetNetwork, ParakeetRecogniser
from clinic.speech.recognisers.parakeet.rescoring import WindowDraft, spell_out_numbers
from clinic.speech.recognisers.precision import Precision
from clinic.speech.recognisers.recogniser import find_wordless_speech, recognise
from clinic.speech.recognisers.weights import PARAKEET, locate
from clinic.speech.visit_sound import read_sound
from clinic.speech.windows import pack_windows
from tests.builders import CASES, typed, write
from tests.speech.sound import cut, save

pytestmark = pytest.mark.slow
NOT_TOKENS = list(range(8193, 8198))  # The outputs that are durations.
DRUGS = "mirtazapine levothyroxine bisoprolol clopidogrel quetiapine amitriptyline".split()


def sound(name):
    return CASES / "sound" / f"{name}.opus"


def heard(name, **options):
    return clinic.analyze(sound(name), **options)


def said(words):
    return " ".join(ENGLISH.normalise(word.text) for word in words)


def track_of(name):
    return read_sound(sound(name)).mixed_track()


@pytest.fixture(scope="module")
def network():
    """The network in float32, as on a processor without the int8 kernels."""
    return ParakeetNetwork(locate(PARAKEET), Precision())


@torch.inference_mode()
def test_our_network_computes_what_transformers_does(network):
    from transformers import ParakeetFeatureExtractor, ParakeetForTDT

    samples = (cut(0, 5) / FULL_SCALE).astype(np.float32)
    inputs = ParakeetFeatureExtractor(128)(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
    theirs = ParakeetForTDT.from_pretrained(locate(PARAKEET)).eval()
    states = theirs.get_audio_features(**inputs).pooler_output[0]
    ours = network.encoder(samples)
    assert torch.cosine_similarity(ours, states).mean() > 0.99

    blank = network.transducer.blank
    written = theirs.generate(
        **inputs, max_new_tokens=200, decoder_start_token_id=blank, suppress_tokens=NOT_TOKENS
    )
    # A shorter window in the same batch must change nothing.
    emissions, _ = network.transducer.decode(
        [states, states[:20]], network.tokens.allow_only("a-zA-Z")
    )
    expected = [token for token in written.sequences[0].tolist() if token != blank]
    assert len(expected) > 10
    assert [each.token for each in emissions] == expected


@torch.inference_mode()
def test_digits_become_the_reading_that_was_said(network):
    track = track_of("numbers")
    (window,) = pack_windows(track, track.speech)
    encoding = network.encoder(window.samples())
    (emissions,) = network.transducer.decode([encoding], network.tokens.allow_only("a-zA-Z"))
    draft = WindowDraft(network.transducer, network.tokens, encoding, emissions, ENGLISH)
    original = draft.text(0, len(emissions))
    for spoken, digits in (("two hundred and fifty dollars", "$250"), ("nineteen forty", "1940")):
        words = draft.find_words()
        spans = ((first, stop) for first, _ in words for _, stop in words)
        first, stop = next(span for span in spans if draft.text(*span) == spoken)
        draft.rewrite(first, stop, digits)
        if digits.isdigit():  # Parakeet writes a space before digits, which the tokeniser doesn't.
            space = network.tokens.pieces.index(" ")
            emissions.insert(first, emissions[first]._replace(token=space, duration=0))
    assert "1940" in draft.text(0, len(emissions))
    spell_out_numbers(draft)
    assert draft.text(0, len(emissions)) == original


def test_speech_that_it_misses_is_marked_and_no_pause(network, monkeypatch):
    only_blanks = torch.full((8193,), -torch.inf)
    only_blanks[network.transducer.blank] = 0
    monkeypatch.setattr(network.tokens, "allow_only", lambda _: only_blanks)
    recogniser, track = ParakeetRecogniser(network), Track.of(cut(0, 3))
    words = recognise(track, recogniser, check_language=False)
    assert not words
    assert (
        sum(end - start for start, end in find_wordless_speech(track, words)) >= track.speech.sum()
    )


def test_a_visit_with_laughter_has_its_words_its_filler_and_two_notes():
    analysis = heard("laughter")
    measures = analysis.patient.measures
    assert (measures["words"], measures["filled_pauses"], measures["repeats"]) == (37, 1, 1)
    notes = [(w.start, w.end) for w in analysis.transcript.words if w.text == "[laughter]"]
    assert np.array(notes) == pytest.approx(np.array([(8.8, 10.2), (18.6, 20)]), abs=0.2)
    assert analysis.provenance.recipe.recogniser.name == PARAKEET


def test_spelled_letters_are_words_and_no_fragments():
    analysis = heard("spell_table")
    assert "t a b l e e l b a t" in said(analysis.transcript.words)
    assert all(speaker.measures["fragments"] == 0 for speaker in analysis.speakers)
    assert (analysis.patient.measures["words"], analysis.patient.measures["repairs"]) == (10, 0)


def test_each_word_of_a_slow_list_is_heard_at_its_time():
    words = [word for word in heard("slow_animals").transcript.words if 6 < word.start < 20]
    assert [word.start for word in words] == pytest.approx([6.5, 8.1, 10.1, 13.6, 18], abs=0.15)
    assert said(words[1:]) == "horse sheep camel tiger"  # This voice's "dog" is heard as "dark".


@pytest.mark.parametrize(("end", "last"), [(5.0, "well"), (5.3, "my"), (5.9, "memory")])
def test_a_recording_that_stops_in_a_sentence_gets_no_guessed_word(tmp_path, end, last):
    words = clinic.analyze(save(tmp_path / "a.wav", cut(0, end)), speakers=2).transcript.words
    assert said(word for word in words if is_word(word.text)).split()[-1] == last


def test_old_spellings_give_way_to_the_usual_ones(sample):
    assert "brings you in today well um it's my memory i i keep" in said(sample.transcript.words)


def test_listed_drugs_are_heard_and_others_are_not_invented():
    others = ["metformin", "lisinopril", "amlodipine", "citalopram", "olanzapine", "Farmer", "李"]
    analysis = clinic.analyze(sound("pharmacy"), vocabulary=[*DRUGS, *others])
    words = said(analysis.transcript.words).split()
    assert [word for word in words if word in (*DRUGS, *map(str.lower, others))] == DRUGS
    assert analysis.provenance.recipe.recogniser != heard("pharmacy").provenance.recipe.recogniser


def test_a_recording_in_spanish_is_refused():
    track = track_of("switch")
    frames = np.arange(len(track.speech))
    spanish = replace(track, speech=track.speech & (frames > 630) & (frames < 1320))
    with pytest.raises(InputError, match="seems to be Spanish"):
        recognise(spanish, load_recogniser(locate(PARAKEET)))


def test_a_typed_transcript_gets_the_times_of_the_recognised_words(tmp_path):
    recognised = heard("clean").transcript
    turns = [" ".join(recognised.words[i].text for i in own) for _, own in recognised.turns()]
    text = typed(list(zip("DPDPDP", turns, strict=True))).replace("glasses", "specs")
    words = clinic.analyze(sound("clean"), write(tmp_path / "a.txt", text)).transcript.words
    assert "specs" in said(words)
    assert [w.start for w in words] == pytest.approx([w.start for w in recognised.words], abs=0.1)


def test_whisper_takes_no_vocabulary():
    with pytest.raises(InputError, match="only the Parakeet"):
        clinic.analyze(sound("pharmacy"), asr_model="tiny.en", vocabulary=DRUGS)


@pytest.fixture
def small_model(tmp_path, monkeypatch):
    """A folder with one layer's weights, an empty shared folder and no folder of the user's."""
    for name in ("model", "shared"):
        (tmp_path / name).mkdir()
    save_file({"a.weight": torch.eye(4)}, tmp_path / "model" / "model.safetensors")
    monkeypatch.setenv("CLINIC_MODELS", str(tmp_path / "shared"))
    monkeypatch.setattr(weights, "user_folder", lambda: tmp_path / "own")
    return tmp_path / "model"


def test_weights_are_converted_once_and_again_if_cut_short_or_changed(small_model):
    path = weights.convert_once(small_model)
    made = path.stat()
    assert list(path.parent.iterdir()) == [path]
    assert made.st_mode == write(small_model / "plain.txt", "").stat().st_mode
    again = weights.convert_once(small_model).stat()
    assert (again.st_ino, again.st_mtime_ns) == (made.st_ino, made.st_mtime_ns)
    assert path.parent.name == "shared"
    path.write_bytes(path.read_bytes()[:-3])
    assert load_file(weights.convert_once(small_model))["a.weight.values"].trace() == 4 * 127
    save_file({"a.weight": -torch.eye(4)}, small_model / "model.safetensors")
    assert load_file(weights.convert_once(small_model))["a.weight.values"].trace() == -4 * 127


def test_a_read_only_shared_folder_leaves_the_conversion_to_the_user(small_model, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # Root may write anywhere.
    assert weights.convert_once(small_model).parent.name == "own"


def test_a_damaged_model_is_explained(small_model):
    (small_model / "config.json").write_text('{"model_type": "parakeet_tdt"}')
    with pytest.raises(ModelError, match="not a whole Parakeet model"):
        load_recogniser(small_model)
