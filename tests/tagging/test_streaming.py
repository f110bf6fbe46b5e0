"""The promises of the streaming interface, on the shipped LSTM and on untrained networks."""

import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from clinic.core.errors import InputError
from clinic.core.transcript import find_repairs
from clinic.tagging.features import Token
from clinic.tagging.model import TaggerModel
from clinic.tagging.network import PAPER, Architecture, RecurrentNetwork
from clinic.tagging.step import SingleWordForward
from clinic.tagging.tagger import Tagger
from clinic.tagging.transformer import EncoderShape, Transformer
from clinic.tagging.windowed import AFTER, BLOCK

WORDS = ["I", "I", "the", "uh", "erm", "you", "know", "went", "sh-", "to", "42", "zorbly", "and"]


@st.composite
def streams(draw, max_size=40):
    tokens, clock = [], 0.0
    timed = draw(st.booleans())
    size = draw(st.integers(1, max_size))
    for word in draw(st.lists(st.sampled_from(WORDS), min_size=size, max_size=size)):
        start = clock + draw(st.sampled_from([0, 0, 0.2, 4]))
        clock = start + draw(st.sampled_from([0, 0.1, 0.3]))
        others = draw(st.sampled_from([0, 0, 0, 1, 20]))
        tokens.append(Token(word, *((start, clock) if timed else (None, None)), others))
    return tokens


@pytest.fixture(scope="module", params=["shipped", "untrained", "wait0", "wait2"])
def any_tagger(request, tagger):
    """Random weights ask for every ill-formed sequence that the decoder must refuse."""
    if request.param == "shipped":
        return tagger
    torch.manual_seed(0)
    if request.param == "untrained":
        network = RecurrentNetwork(
            Architecture(embedding_size=8, hidden_size=8, draft_size=8), 4, 2
        )
        heads, decoding = network.heads, "wait0"
    else:
        network = Transformer(EncoderShape(layers=1, hidden_size=8, inner_size=8, heads=2), 4, 2)
        torch.nn.init.normal_(network.cues_out.weight)
        heads, decoding = [network.head], request.param
    for head in heads:
        head.weight.data *= 30
    return Tagger(
        TaggerModel(network.eval(), ["<unknown>", "i", "the", "you"], ["NN", "VB"]), decoding
    )


def fed(tagger, tokens):
    stream = tagger.stream()
    return stream, [stream.add(*token) for token in tokens]


@settings(max_examples=25)
@given(streams(70))
def test_streaming_equals_batch(any_tagger, tokens):
    stream, _ = fed(any_tagger, tokens)
    stream.finish()
    assert stream.tags == any_tagger.tag(tokens)


@pytest.mark.parametrize("shape", [Architecture(), PAPER, Architecture(timings=False)])
@torch.inference_mode()
def test_a_single_step_gives_the_networks_numbers(shape):
    torch.manual_seed(0)
    model = TaggerModel(
        RecurrentNetwork(shape, 3, 2).eval(), ["<unknown>", "i", "the"], ["NN", "VB"]
    )
    if shape.vector_size:
        model.network.vectors.normal_(std=0.4)
    features = model.featurise([Token(word, n, n + 0.5) for n, word in enumerate(WORDS * 2)])
    memory = model.network.blank_memory()
    step, inputs = (
        SingleWordForward(model.network),
        [torch.from_numpy(array)[None] for array in features[:3]],
    )
    whole, states, _ = model.network(*inputs, memory)
    memory = model.network(*(each[:, :1] for each in inputs), memory)[2]
    for n in range(1, len(features.words)):
        assert step.can_follow(memory)
        scores, state, memory = step(features.part(n, n + 1), memory)
        expected = [each[:, n : n + 1] for each in (*whole, states)]
        torch.testing.assert_close([*scores, state], expected)


def test_streaming_equals_batch_across_its_blocks(tagger):
    tokens = [Token(word) for word in "so I I went to the uh to the shop".split() * 110]
    stream, _ = fed(tagger, tokens)
    stream.finish()
    assert stream.tags == tagger.tag(tokens)


@settings(max_examples=15)
@given(streams(45), streams(10), streams(10))
def test_later_words_never_change_a_settled_tag(any_tagger, start, one, other):
    stream, _ = fed(any_tagger, start)
    settled = stream.tags[: stream.settled]
    network = any_tagger.model.network
    most_open = (
        network.shape.lookahead if isinstance(network, RecurrentNetwork) else BLOCK + AFTER - 1
    )
    assert len(start) - len(settled) <= most_open
    assert any_tagger.tag(start + other)[: len(settled)] == settled
    for token in one:
        before = stream.settled
        assert all(change.position >= before for change in stream.add(*token))


@settings(max_examples=15)
@given(streams(35), streams(20), streams(10))
def test_rolling_back_equals_never_having_seen_the_words(any_tagger, start, wrong, rest):
    stream, steps = fed(any_tagger, start + wrong)
    steps.append(stream.rollback(len(wrong)))
    clean, _ = fed(any_tagger, start)
    assert (stream.tags, stream.settled) == (clean.tags, clean.settled)
    for token in rest:
        steps.append(stream.add(*token))
        assert steps[-1] == clean.add(*token)

    shown = {change.position: change.tags for changes in steps for change in changes}
    assert [tags for _, tags in sorted(shown.items()) if tags] == clean.tags


def test_rolling_back_further_than_the_snapshots(tagger):
    tokens = [Token(word) for word in "well I I think so".split() * 60]
    stream, _ = fed(tagger, tokens)
    stream.rollback(290)
    assert stream.tags == fed(tagger, tokens[:10])[0].tags
    with pytest.raises(InputError, match="11 words of 10"):
        stream.rollback(11)


@settings(max_examples=60)
@given(streams(60))
def test_no_repair_is_ill_formed(any_tagger, tokens):
    tags = any_tagger.tag(tokens)
    repairs = list(find_repairs(tags, range(len(tags))))
    assert len(repairs) == sum(tag.reach > 0 for tag in tags)
    assert [tag.starts_utterance for tag in tags] == [
        t.ends_utterance for t in tags[-1:] + tags[:-1]
    ]
    for repair in repairs:
        first, last = repair.reparandum[0], max(repair.repair, default=repair.onset)
        assert first >= 0
        assert not any(tag.ends_utterance for tag in tags[first:last])  # C1 to C3.
        assert all(tags[i].edit_term for i in repair.interregnum)
    for token, tag in zip(tokens, tags, strict=True):
        assert tag.edit_term or token.text not in ("uh", "erm")


def test_reset_forgets_everything(tagger):
    stream, _ = fed(tagger, [Token("I"), Token("I")])
    stream.reset()
    assert stream.add("yes") == tagger.stream().add("yes")


def test_surprisal_is_that_of_the_streams_prediction(tagger):
    tokens = [Token(word) for word in "I have a lot of".split() * 205]
    _, nats = tagger.tag_with_surprisal(tokens)
    predicted = dict(fed(tagger, tokens[:-1])[0].next_words())
    assert len(nats) == len(tokens) - 1
    assert nats[-1] == pytest.approx(-math.log(predicted["of"]), abs=1e-3)


def test_the_next_word_is_predicted(tagger):
    stream, _ = fed(tagger, [Token(word) for word in "I have a lot".split()])
    assert stream.next_words(1)[0][0] == "of"
