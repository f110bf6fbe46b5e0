"""Our decoding loop against openai-whisper's own, on its multilingual base model."""

import re
from dataclasses import replace

import numpy as np
import pytest
import torch
import whisper

from clinic.languages import ENGLISH
from clinic.speech.activity import Track
from clinic.speech.recognisers.precision import Int8Linear, Int8Weights, Precision, batched_matmul
from clinic.speech.recognisers.recogniser import find_wordless_speech, recognise
from clinic.speech.recognisers.weights import locate
from clinic.speech.recognisers.whisper.encoder import Encoder
from clinic.speech.recognisers.whisper.engine import Engine
from clinic.speech.recognisers.whisper.prompt import PROMPT
from clinic.speech.recognisers.whisper.recogniser import WhisperRecogniser
from clinic.speech.recognisers.whisper.weights import Weights
from clinic.speech.windows import AudioWindow
from tests.speech.sound import cut, hiss


@pytest.fixture(scope="module")
def engine():
    return Engine(Weights.load(locate("base")), Precision())


def window_of(start, end, noise=0):
    track = Track.of((cut(start, end) + hiss(end - start, noise)).astype(np.int16))
    return AudioWindow(track, np.arange(len(track.speech)))


def test_a_batch_gives_whispers_own_tokens(engine):
    weights = Weights.load(locate("base"))
    model = whisper.Whisper(weights.dimensions)
    for part in ("encoder", "decoder"):
        getattr(model, part).load_state_dict(getattr(weights, part).state_dict())
    # The first window ends first, so that the second changes its row in the cache.
    windows = [window_of(0, 3), window_of(3, 13)]
    options = whisper.DecodingOptions(
        language="en", prompt=PROMPT, without_timestamps=True, fp16=False
    )
    for window, ours in zip(windows, engine.decode(windows, PROMPT), strict=True):
        mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(window.samples()))
        theirs = model.decode(mel, options)
        assert ours.tokens == theirs.tokens


@pytest.mark.parametrize("floats", [torch.float32, torch.bfloat16])
def test_merged_frames_and_given_words_change_nothing(engine, floats):
    merging = Engine(Weights.load(locate("base")), Precision(floats=floats, merge_frames=True))
    windows = [window_of(0, 3), window_of(0, 8)]
    wholes = engine.decode(windows, PROMPT)
    continued = merging.decode(windows, PROMPT, engine.tokenizer.decode(wholes[0].tokens[:4]))
    assert continued[0].tokens == wholes[0].tokens
    ours, theirs = (np.stack(each[0].attention).ravel() for each in (continued, wholes))
    assert np.corrcoef(ours, theirs)[0, 1] > 0.9


@pytest.mark.parametrize(
    ("model", "noise", "is_whole"),
    [("small.en", 0, False), ("small.en", 400, True), ("base", 0, True)],
)
def test_in_noise_and_for_the_smallest_sizes_only_the_padding_is_merged(model, noise, is_whole):
    encoder = Encoder(Weights.load(locate(model)), Precision(merge_frames=True))
    with torch.inference_mode():
        sizes = encoder(window_of(0, 8, noise)).sizes
    assert sizes.sum() == 1500
    assert len(sizes) < 700
    assert (sizes[:400] == 1).all() == is_whole


@pytest.mark.parametrize("rows", [1, 3])
@pytest.mark.parametrize("inner", [64, 1003])
def test_a_bfloat16_product_is_the_exact_one_rounded(rows, inner):
    torch.manual_seed(0)
    left, right = torch.randn(3, 4, rows, inner).bfloat16(), torch.randn(3, 4, inner, 70).bfloat16()
    exact = (left.double() @ right.double()).bfloat16()
    torch.testing.assert_close(batched_matmul(left, right), exact, rtol=0.01, atol=1e-3)


@pytest.mark.parametrize(("has_vnni", "packed"), [(False, False), (True, True), (True, False)])
def test_int8_is_close_to_float_with_each_kernel(monkeypatch, has_vnni, packed):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_vnni": has_vnni})
    # Eight bits would overflow on a processor that only pretends to have VNNI.
    monkeypatch.setattr("clinic.speech.recognisers.precision._UINT8_MAX", 127)
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(768, 768).requires_grad_(False), torch.randn(2, 5, 768)
    inputs[0, 0] *= 100
    weights = Int8Weights.quantise(layer.weight.chunk(2))
    error = Int8Linear(weights, layer.bias, packed=packed)(inputs) - layer(inputs)
    assert (error.norm(dim=2) / layer(inputs).norm(dim=2)).max() < 0.03


def spoiling(engine, monkeypatch, spoil, times):
    """Whisper's faults can't be had on demand, so its first answers are spoilt."""
    real, calls = engine.decode, iter(range(times))

    def decode(windows, prompt):
        found = real(windows, prompt)
        return found if next(calls, None) is None else list(map(spoil, found))

    monkeypatch.setattr(engine, "decode", decode)


def written(hypothesis, tokens):
    steps = len(tokens)
    attention = (hypothesis.attention + hypothesis.attention[-1:] * steps)[: steps + 1]
    return replace(hypothesis, tokens=tokens, log_probabilities=[0] * steps, attention=attention)


@pytest.mark.parametrize("extra", [" today" * 30, f" {PROMPT}"], ids=["loop", "leaked prompt"])
def test_invented_words_are_decoded_again(engine, monkeypatch, extra):
    tokens = engine.tokenizer.encode(extra)
    spoiling(engine, monkeypatch, lambda h: written(h, h.tokens + tokens), 1)
    words = recognise(Track.of(cut(0, 3)), WhisperRecogniser(engine))
    assert " ".join(word.text for word in words).endswith("What brings you in today?")


@pytest.mark.parametrize("kept", [slice(3), slice(10, None)], ids=["stops early", "starts late"])
def test_a_window_that_whisper_passes_over_is_decoded_in_halves(engine, monkeypatch, kept):
    track = Track.of(cut(0, 12))

    def spoil(whole):
        return written(replace(whole, attention=whole.attention[kept]), whole.tokens[kept])

    spoiling(engine, monkeypatch, spoil, 1)
    heard = " ".join(
        ENGLISH.normalise(word.text) for word in recognise(track, WhisperRecogniser(engine))
    )
    assert heard.startswith("good morning what brings you in today")
    assert re.search("um it's my memory i i keep losing things and u[hm] my daughter", heard)


def test_speech_that_yields_no_words_is_marked(engine, monkeypatch):
    spoiling(engine, monkeypatch, lambda h: written(h, []), 99)
    track = Track.of(cut(0, 3))
    stretches = find_wordless_speech(track, recognise(track, WhisperRecogniser(engine)))
    assert sum(end - start for start, end in stretches) >= track.speech.sum() > 50
